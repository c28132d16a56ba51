"""The job that finds what the nodes would report, as far as the recording has been read."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from har_ros.models import load_model
from har_ros.recognition import Activity, Event, RecognizerSettings, Update
from har_ros.recognition.pipeline import run_tracked
from har_ros.recognition.safety import SafetySettings
from har_ros.skeleton import UNKNOWN
from har_ros.tracking import LevellingSettings, TrackedFrame, Tracker
from har_ros.views.history_text import headline
from har_ros.views.page.review.job import Send
from har_ros.views.page.review.store import CHUNK_NS, Chunk, Store


class Predictor(NamedTuple):
    """A model's name or file, and the settings that `har recognize` takes."""

    model: str
    settings: RecognizerSettings
    safety: SafetySettings
    levelling: LevellingSettings


class Finding(NamedTuple):
    """A `prediction` or an `alert`, in the page's time. `person` is the recording's own id."""

    kind: str
    start_ns: int
    end_ns: int
    label: str
    person: int | None
    confidence: float
    detail: str = ""


def predict(send: Send, store: Store, predictor: Predictor) -> None:
    """Send each `Finding`, and now and then the page's time that has been reached."""
    model, tracker = load_model(predictor.model), Tracker(predictor.levelling)
    for zero_ns, chunks in groupby(store.follow(), lambda chunk: chunk.zero_ns):
        stretch = _Stretch(send, zero_ns)
        frames = stretch.tracked(chunks, tracker)
        for it in run_tracked(frames, model, predictor.settings, predictor.safety, stretch.see):
            if not isinstance(it, Event):
                stretch.report(
                    "alert",
                    it.start_ns,
                    it.end_ns,
                    headline(it.kind),
                    it.person,
                    it.confidence,
                    it.detail,
                )
            elif it.end_ns is not None:
                stretch.report(
                    "prediction", it.start_ns, it.end_ns, it.label, it.person, it.confidence
                )
        stretch.finish()


class _Stretch:
    """Frames whose stamps go on without starting again."""

    def __init__(self, send: Send, zero_ns: int) -> None:
        self._send, self._zero_ns, self._stamp_ns = send, zero_ns, zero_ns
        #: For each of the tracker's people, the stamps at which the sensor gave them a new id.
        self._ids: dict[int, list[tuple[int, int]]] = {}
        self._unknown: dict[int, Activity] = {}

    def tracked(self, chunks: Iterable[Chunk], tracker: Tracker) -> Iterator[TrackedFrame]:
        for chunk in chunks:
            for frame in map(tracker.track, chunk.frames()):
                for person, id_ in zip(frame.people, frame.raw.ids, strict=True):
                    ids = self._ids.setdefault(person, [])
                    if not ids or ids[-1][1] != id_:
                        ids.append((frame.stamp_ns, id_))
                yield frame

    def see(self, update: Update) -> None:
        """`unknown` gives no events, but it is where a new label is most likely needed."""
        now = {it.person: it for it in update.activities}
        for person, old in self._unknown.items():
            if person not in now:
                self._report_unknown(old, self._stamp_ns)
            elif now[person].since_ns != old.since_ns or now[person].label != UNKNOWN:
                self._report_unknown(old, min(now[person].since_ns, self._stamp_ns))
        self._unknown = {person: it for person, it in now.items() if it.label == UNKNOWN}
        if update.stamp_ns // CHUNK_NS != self._stamp_ns // CHUNK_NS:
            self._send(update.stamp_ns - self._zero_ns)
        self._stamp_ns = update.stamp_ns

    def finish(self) -> None:
        self.see(Update(self._stamp_ns, [], []))

    def report(
        self,
        kind: str,
        start_ns: int,
        end_ns: int,
        label: str,
        person: int,
        confidence: float,
        detail: str = "",
    ) -> None:
        ids = self._ids.get(person)
        at = bisect_right(ids or [], (start_ns + end_ns) // 2, key=lambda entry: entry[0])
        id_ = ids[max(at - 1, 0)][1] if ids else None
        times_ns = start_ns - self._zero_ns, end_ns - self._zero_ns
        self._send(Finding(kind, *times_ns, label, id_, float(confidence), detail))

    def _report_unknown(self, it: Activity, end_ns: int) -> None:
        if end_ns > it.since_ns:
            self.report("prediction", it.since_ns, end_ns, UNKNOWN, it.person, it.confidence)
