"""The ten pictures a second that are enough to draw a recording."""

from typing import NamedTuple

from har_ros.skeleton import Floats, Step, to_ns
from har_ros.tracking import TrackedFrame

_PERIOD_NS = to_ns(0.1)


class Snapshot(NamedTuple):
    """One frame: people's ids, levelled `(N, 20, 3)` poses, and the recording's own labels."""

    stamp_ns: int
    people: tuple[int, ...]
    poses: Floats
    labels: tuple[str, ...]


def next_snapshot(frame: TrackedFrame, last: Snapshot | None) -> Snapshot | None:
    """The frame as a snapshot, unless `last` is from the same tenth of a second."""
    too_soon = last and last.stamp_ns // _PERIOD_NS == frame.stamp_ns // _PERIOD_NS
    if too_soon or frame.step is Step.DROP:
        return None
    poses = frame.bodies.positions
    return Snapshot(frame.stamp_ns, frame.people, poses, frame.raw.labels)
