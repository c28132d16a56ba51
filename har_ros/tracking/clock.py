"""A clock that follows a stream's stamps, but not their steps."""

from collections import deque

from har_ros.skeleton import StampGuard, Step, to_ns

#: A longer jump ahead may as well be a clock that was set, so it counts as one frame.
_LONGEST_PAUSE_NS = to_ns(3)
_SLOWEST_NS = to_ns(30)
_ONE_FRAME_NS = to_ns(1 / 30)
#: Stamps are out of order while this many of the last 30 are, or while they keep jumping back.
_DISORDER_FRAMES = 6
_DISORDER_JUMPS_NS = to_ns(5)


class StreamClock:
    """Judges each stamp as `StampGuard` does, and adds up the time that has surely passed.

    Attributes:
        now_ns: From 0; it rises with every frame that is not dropped.
    """

    def __init__(self) -> None:
        self.now_ns = 0
        self.reset()

    def reset(self) -> None:
        """Take the next stamp as the first of another stream."""
        self._guard = StampGuard()
        self._late: deque[bool] = deque(maxlen=30)
        self._jumps_back_ns: deque[int] = deque(maxlen=2)
        self._passed_ns = 0
        self._ids: tuple[int, ...] = ()

    @property
    def stamp_ns(self) -> int:
        """That of the last frame that was not dropped."""
        return self._guard.last_ns or 0

    @property
    def out_of_order(self) -> bool:
        """Whether the stamps look like those of two publishers with different clocks."""
        return self._late.count(True) >= _DISORDER_FRAMES or self._recent_jumps_back() > 1

    def step(self, stamp_ns: int, ids: tuple[int, ...]) -> Step:
        """Take the next frame's stamp and ids."""
        last_ns = self._guard.last_ns
        step = self._guard.step(stamp_ns)
        # A frame that merely comes twice loses nothing.
        self._late.append(step is Step.DROP and (stamp_ns, ids) != (last_ns, self._ids))
        if step is Step.DROP:
            return step
        self._ids, passed_ns = ids, 0 if last_ns is None else stamp_ns - last_ns
        if passed_ns < 0:
            self._jumps_back_ns.append(self.now_ns)
        ahead = step is Step.RESTART and passed_ns > 0 and not self._recent_jumps_back()
        # Where every frame comes after a like gap, the sensor is slow and its clock is right.
        paused = ahead and passed_ns <= max(
            _LONGEST_PAUSE_NS, 2 * min(self._passed_ns, _SLOWEST_NS)
        )
        self._passed_ns = passed_ns
        self.now_ns += passed_ns if step is Step.CONTINUE or paused else _ONE_FRAME_NS
        return step

    def _recent_jumps_back(self) -> int:
        return sum(self.now_ns - at_ns < _DISORDER_JUMPS_NS for at_ns in self._jumps_back_ns)
