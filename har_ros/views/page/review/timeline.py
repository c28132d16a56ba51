"""Between the page's time and the times of a side file's rows."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from har_ros.errors import HarError
from har_ros.recordings.labels.editing import LabelFile
from har_ros.recordings.labels.rows import LabelRow
from har_ros.recordings.labels.time_cells import NS_PER_MS
from har_ros.skeleton import Integers, is_date
from har_ros.views.page.review.reading import Stored
from har_ros.views.page.review.store import Store


class Label(NamedTuple):
    """In the page's time. `person` is the recording's own id, or None for everyone."""

    start_ns: int
    end_ns: int
    label: str
    person: int | None


@dataclass
class Stretch:
    """Frames whose stamps go on without starting again. `part` is that of the first."""

    zero_ns: int
    start_ns: int
    end_ns: int
    part: int


class _Entry(NamedTuple):
    start_ns: int
    first_frame: int
    part: int


class Timeline:
    """What has been read so far."""

    def __init__(self, store: Store) -> None:
        self.stretches: list[Stretch] = []
        self.is_whole = False
        #: The chunk in each slot.
        self.numbers: dict[int, int] = {}
        self._store, self._frames = store, 0
        self._chunks: list[_Entry] = []
        self._times_ns = lru_cache(4096)(self._read_times_ns)

    @property
    def end_ns(self) -> int:
        return self.stretches[-1].end_ns if self.stretches else 0

    def add(self, stored: Stored) -> None:
        self.numbers[stored.slot] = len(self._chunks)
        self._chunks.append(_Entry(stored.start_ns, self._frames, stored.part))
        self._frames += stored.frames
        if not self.stretches or self.stretches[-1].zero_ns != stored.zero_ns:
            self.stretches.append(Stretch(stored.zero_ns, stored.start_ns, 0, stored.part))
        self.stretches[-1].end_ns = stored.end_ns

    def chunks_between(self, start_ns: int, end_ns: int) -> range:
        """The numbers of the chunks that hold a stretch of time."""
        first, last = (
            max(bisect_right(self._chunks, ns, key=lambda it: it.start_ns) - 1, 0)
            for ns in (start_ns, end_ns)
        )
        return range(first, last + 1)

    def labels(self, row: LabelRow, counts_frames: bool, origin_ns: int) -> list[Label]:
        """Where a row lies. One that names no part holds in each."""
        if counts_frames:
            if row.start >= self._frames:
                return []
            return [Label(self._time_of(row.start), self._time_of(row.end), row.label, row.person)]
        stretches = self.stretches
        if row.part:
            at = bisect_right(stretches, row.part, key=lambda it: it.part)
            stretches = stretches[max(at - 1, 0) : at]
        labels = []
        for it in stretches:
            start_ns, end_ns = (ns + origin_ns - it.zero_ns for ns in (row.start, row.end))
            is_open = it is self.stretches[-1] and not self.is_whole
            start_ns, end_ns = (
                max(start_ns, it.start_ns),
                end_ns if is_open else min(end_ns, it.end_ns),
            )
            if start_ns <= end_ns:
                labels.append(Label(start_ns, end_ns, row.label, row.person))
        return labels

    def row(self, label: Label, counts_frames: bool, origin_ns: int) -> LabelRow:
        """The row for a label, cut to the stretch that it starts in."""
        if label.end_ns > self.end_ns and not self.is_whole:
            raise HarError("that part of the recording is still being read")
        stretch = next((it for it in self.stretches if label.start_ns <= it.end_ns), None)
        if not stretch or label.end_ns < max(label.start_ns, stretch.start_ns):
            raise HarError("a label must lie within the recording, and end after it starts")
        start_ns, end_ns = max(label.start_ns, stretch.start_ns), min(label.end_ns, stretch.end_ns)
        if counts_frames:
            start, end = self._frames_before(start_ns), self._frames_before(end_ns + 1) - 1
            return LabelRow(start, max(start, end), label.label, label.person)
        part = self._part_at(start_ns) if len(self.stretches) > 1 else None
        if part and origin_ns:
            raise HarError(
                "the recording's time starts again, so its labels need dates; give --labels NEW.csv"
            )
        # Rounded outwards, so that the frames at both ends belong to it.
        start, end = (ns + stretch.zero_ns - origin_ns for ns in (start_ns, end_ns))
        return LabelRow(
            start - start % NS_PER_MS, end + -end % NS_PER_MS, label.label, label.person, part=part
        )

    def origin_ns(self, file: LabelFile) -> int:
        """The stamp from which a file's times count."""
        first_ns = self.stretches[0].zero_ns if self.stretches else 0
        are_stamps = any(is_date(row.end) or row.part for row in file.rows)
        needs_parts = not file.rows and len(self.stretches) > 1
        return first_ns if is_date(first_ns) and not (are_stamps or needs_parts) else 0

    def _read_times_ns(self, number: int) -> Integers:
        return self._store.get(number).times_ns

    def _time_of(self, frame: int) -> int:
        frame = min(max(frame, 0), self._frames - 1)
        number = bisect_right(self._chunks, frame, key=lambda it: it.first_frame) - 1
        return int(self._times_ns(number)[frame - self._chunks[number].first_frame])

    def _frames_before(self, time_ns: int) -> int:
        (number,) = self.chunks_between(time_ns, time_ns)
        within = int(np.searchsorted(self._times_ns(number), time_ns))
        return self._chunks[number].first_frame + within

    def _part_at(self, time_ns: int) -> int:
        (number,) = self.chunks_between(time_ns, time_ns)
        chunk = self._store.get(number)
        stamps_ns = np.array(chunk.column("stamp_ns"))[chunk.times_ns <= time_ns]
        return self._chunks[number].part + int((np.diff(stamps_ns) < 0).sum())
