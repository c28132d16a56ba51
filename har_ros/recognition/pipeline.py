"""Every stage of the live nodes in one loop, for recordings."""

from collections.abc import Iterable, Iterator
from itertools import islice

from har_ros.features.stage import FeatureStage
from har_ros.models import Model
from har_ros.recognition.recognizer import Recognizer, RecognizerSettings
from har_ros.recognition.records import Event
from har_ros.recognition.safety import Alert, SafetyMonitor, SafetySettings
from har_ros.skeleton import Frame
from har_ros.tracking.levelling import LevellingSettings

_BLOCK_FRAMES = 256


def run_pipeline(
    frames: Iterable[Frame],
    model: Model | None,
    settings: RecognizerSettings | None = None,
    levelling: LevellingSettings | None = None,
) -> Iterator[Event | Alert]:
    """Yield the events and alerts that the nodes would publish. With no model, alerts alone."""
    levelling = levelling or LevellingSettings()
    stage, monitor = FeatureStage(levelling), SafetyMonitor(SafetySettings(levelling=levelling))
    recognizer = Recognizer(model, settings) if model else None
    remaining = iter(frames)
    while block := list(islice(remaining, _BLOCK_FRAMES)):
        if recognizer:
            for update in recognizer.push(stage.process(block)):
                yield from update.events
        for frame in block:
            yield from monitor.push(frame)
    if recognizer:
        yield from recognizer.flush()
    yield from monitor.flush()
