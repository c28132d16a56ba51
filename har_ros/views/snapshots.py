"""A thinned-out view of a recording, with people as the pipeline levels and numbers them."""

from typing import NamedTuple

from har_ros.skeleton import Floats, Frame, StampGuard, Step, to_ns
from har_ros.tracking.levelling import Leveller, LevellingSettings
from har_ros.tracking.tracks import Tracker


class Snapshot(NamedTuple):
    """One frame: stable ids, levelled `(N, 20, 3)` poses, and the recording's own labels."""

    stamp_ns: int
    people: list[int]
    poses: Floats
    labels: tuple[str, ...]
    floor_z: float | None


class Photographer:
    """Follows every frame, so that ids match those of events, and keeps one in each period."""

    def __init__(self, levelling: LevellingSettings | None = None) -> None:
        self.period_ns = to_ns(0.1)
        self._leveller = Leveller(levelling or LevellingSettings())
        self._guard = StampGuard()
        self._tracker = Tracker()
        self._period: int | None = None

    def see(self, frame: Frame) -> Snapshot | None:
        """Take the next raw frame, and return it as a snapshot if it is the first of its period."""
        level = self._leveller.level(frame)
        step = self._guard.step(frame.stamp_ns)
        if step is Step.DROP:
            return None
        if step is Step.RESTART:
            self._tracker.reset()
        poses = level.bodies.positions
        people, _ = self._tracker.update(frame.stamp_ns, frame.ids, poses)
        if frame.stamp_ns // self.period_ns == self._period:
            return None
        self._period = frame.stamp_ns // self.period_ns
        floor_z = None if level.floor is None else -level.floor[3]
        # A copy, because a view would keep the reader's whole block of frames alive.
        return Snapshot(frame.stamp_ns, people, poses.copy(), frame.labels, floor_z)
