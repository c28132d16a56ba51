"""From bodies as a tracker numbers them to frames, a block at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from har_ros.recordings.tables.cells import MAX_STAMP_NS
from har_ros.skeleton import MAX_BODIES, Floats, Frame
from har_ros.skeleton.layouts import Layout

_BLOCK_FRAMES = 256


class TrackerFrame(NamedTuple):
    """One frame in the tracker's own axes and units.

    Attributes:
        bodies: Each id with `(joints, 8)`: position, quaternion and tracking state.
    """

    stamp_ns: int
    bodies: list[tuple[int, Floats]]
    floor: Sequence[float] | None = None


def to_frames(layout: Layout, reported: Iterable[TrackerFrame]) -> Iterator[Frame]:
    """Convert frames, or raise `ValueError` for one that no tracker gives."""
    remaining = iter(reported)
    while block := list(islice(remaining, _BLOCK_FRAMES)):
        for frame in block:
            _check(layout, frame)
        joints = [joints for frame in block for _, joints in frame.bodies]
        values = np.reshape(joints, (len(joints), len(layout.slots), 8))
        bodies = layout.to_bodies(values[..., :3], values[..., 3:7], values[..., 7])
        present, start = bodies.present, 0
        for frame in block:
            rows = slice(start, start := start + len(frame.bodies))
            ids = tuple(compress((person for person, _ in frame.bodies), present[rows]))
            floor = layout.floor(frame.floor) if frame.floor else None
            yield Frame(frame.stamp_ns, ids, bodies[rows][present[rows]], layout.name, floor=floor)


def _check(layout: Layout, frame: TrackerFrame) -> None:
    if abs(frame.stamp_ns) > MAX_STAMP_NS:
        raise ValueError("a frame's time is too large")
    if len(frame.bodies) > MAX_BODIES:
        raise ValueError(f"a frame has over {MAX_BODIES} bodies")
    if len(dict(frame.bodies)) < len(frame.bodies):
        raise ValueError("two bodies of one frame have the same id")
    for person, joints in frame.bodies:
        if not 0 <= person < 2**64:
            raise ValueError("a body's id is negative or too large")
        if len(joints) != len(layout.slots):
            raise ValueError(f"a body has {len(joints)} joints instead of {len(layout.slots)}")
