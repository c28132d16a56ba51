"""The job that reads a recording into the store."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from har_ros.errors import RecordingError
from har_ros.recordings import ReadOptions, open_recording
from har_ros.recordings.labels import LabelCollector
from har_ros.recordings.labels.rows import LabelRow, with_parts
from har_ros.skeleton import MAX_STEP_NS, Frame
from har_ros.tracking.levelling import Leveller
from har_ros.views.page.review.job import Send
from har_ros.views.page.review.movement import MovementMeter
from har_ros.views.page.review.store import CHUNK_NS, Chunk, Store


class Stored(NamedTuple):
    """One more chunk is in the store. Times are the page's, and `part` is as in `LabelRow`.

    Attributes:
        frames: How many it holds.
        people, speeds: As `MovementMeter` gives them.
        person_names: Those that are new.
        has_labels: Whether the recording itself has labels up to here.
    """

    slot: int
    zero_ns: int
    start_ns: int
    end_ns: int
    part: int
    frames: int
    people: list[int]
    speeds: list[int]
    person_names: dict[int, str]
    has_labels: bool


class OwnLabels(NamedTuple):
    """Those of the recording itself, once it is all read."""

    rows: list[LabelRow]


class _Placed(NamedTuple):
    zero_ns: int
    time_ns: int
    part: int
    frame: Frame


def read(send: Send, path: Path, options: ReadOptions, store: Store) -> None:
    """Send a `Chunk` of the first frame alone, then `Stored` for each chunk, then `OwnLabels`."""
    recording = replace(open_recording(path, options), side_file=None)
    collector, meter, leveller = LabelCollector(), MovementMeter(), Leveller(options.levelling)
    placed = _placed(collector.passing(recording.frames()))
    named, has_labels, number = 0, False, -1
    for number, (_, group) in enumerate(groupby(placed, lambda it: it.time_ns // CHUNK_NS)):
        first = next(group)
        if not number:  # something to show at once
            level = Leveller(options.levelling).level(first.frame)
            send(Chunk.of(first.zero_ns, [0], [first.frame], [level]))
        _, times_ns, _, frames = zip(first, *group, strict=True)
        chunk = Chunk.of(first.zero_ns, times_ns, frames, list(map(leveller.level, frames)))
        store.put(number, chunk)
        names = dict(islice(recording.person_names.items(), named, None))
        named += len(names)
        has_labels = has_labels or any(any(frame.labels) for frame in frames)
        extent = first.zero_ns, times_ns[0], times_ns[-1], first.part, len(frames)
        send(Stored(chunk.slot, *extent, *meter.measure(chunk), names, has_labels))
    if number < 0:
        raise RecordingError(f"{recording.name} holds no frames")
    send(OwnLabels([row for row in collector.rows if row.label]))


def _placed(frames: Iterable[Frame]) -> Iterator[_Placed]:
    """Where the stamps start again, the page's time goes on in the next chunk."""
    zero_ns = first_ns = None
    time_ns = 0
    for part, frame in with_parts(frames):
        stamp_ns = frame.stamp_ns
        if zero_ns is None or first_ns is None:
            zero_ns = first_ns = stamp_ns
        elif (back_ns := zero_ns + time_ns - stamp_ns) > 0 and (
            back_ns > MAX_STEP_NS or stamp_ns <= first_ns
        ):
            zero_ns, first_ns = stamp_ns - (time_ns // CHUNK_NS + 1) * CHUNK_NS, stamp_ns
        time_ns = max(time_ns, stamp_ns - zero_ns)
        yield _Placed(zero_ns, time_ns, part, frame)
