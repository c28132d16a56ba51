"""A row of labels, whichever program wrote it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from har_ros.skeleton import Frame


@dataclass(slots=True)
class LabelRow:
    """A stretch of time, both ends included. None stands for every person, or every part.

    A recording's parts are counted from 1, and a new one starts wherever its time steps back.

    Attributes:
        start, end: Nanoseconds, or the numbers of frames in a file that counts those.
        line: Where it is in its file.
    """

    start: int
    end: int
    label: str
    person: int | None = None
    subject: str = ""
    part: int | None = None
    line: int = 0


def with_parts(frames: Iterable[Frame]) -> Iterator[tuple[int, Frame]]:
    """Each frame with the number of its part."""
    part, last_ns = 1, None
    for frame in frames:
        part += last_ns is not None and frame.stamp_ns < last_ns
        last_ns = frame.stamp_ns
        yield part, frame
