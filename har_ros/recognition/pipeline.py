"""Every stage of the live nodes in one loop, for recordings."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from har_ros.features import describe_frames
from har_ros.models import Model
from har_ros.recognition.recognizer import Recognizer, RecognizerSettings
from har_ros.recognition.records import Event, Update
from har_ros.recognition.safety import Alert, SafetyMonitor, SafetySettings
from har_ros.skeleton import Frame
from har_ros.tracking import LevellingSettings, TrackedFrame, Tracker

_BLOCK_FRAMES = 256


def run_pipeline(
    frames: Iterable[Frame],
    model: Model | None,
    settings: RecognizerSettings | None = None,
    levelling: LevellingSettings | None = None,
    safety: SafetySettings | None = None,
) -> Iterator[Event | Alert]:
    """Yield the events and alerts that the nodes would publish. With no model, alerts alone.

    Example:
        >>> from har_ros.models import load_model
        >>> from har_ros.sensors.simulated import Person, simulate
        >>> started, ended = run_pipeline(simulate([Person(["wave"])]), load_model())
        >>> ended.person, ended.label
        (1, 'wave')
    """
    tracker = Tracker(levelling or (safety.levelling if safety else None))
    return run_tracked(map(tracker.track, frames), model, settings, safety)


def run_tracked(
    frames: Iterable[TrackedFrame],
    model: Model | None,
    settings: RecognizerSettings | None = None,
    safety: SafetySettings | None = None,
    on_update: Callable[[Update], None] = lambda _: None,
) -> Iterator[Event | Alert]:
    """`run_pipeline` for a caller that looks at the tracked frames, or at each one's update.

    As on `activities`, a frame in which nobody could have been seen gives no update.
    """
    monitor = SafetyMonitor(safety)
    recognizer = Recognizer(model, settings) if model else None
    for block in in_blocks(frames):
        if recognizer:
            blind = {frame.stamp_ns for frame in block if frame.raw.blind_reason}
            for update in recognizer.push(describe_frames(block)):
                if update.stamp_ns not in blind:
                    on_update(update)
                yield from update.events
        for frame in block:
            yield from monitor.push_tracked(frame)
    if recognizer:
        yield from recognizer.flush()
    yield from monitor.flush()


def in_blocks(frames: Iterable[TrackedFrame]) -> Iterator[list[TrackedFrame]]:
    """As many frames at a time as make their features cheap."""
    remaining = iter(frames)
    while block := list(islice(remaining, _BLOCK_FRAMES)):
        yield block
