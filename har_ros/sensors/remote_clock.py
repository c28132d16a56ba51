"""Putting the stamps of a device or of another machine on the local clock."""

import time
from collections.abc import Callable

from har_ros.skeleton import StampGuard, Step, to_ns

#: Two clocks part by at most one part in this many; quartz does ten times better.
_DRIFT = 1000
_CONTRADICTION_NS = to_ns(0.005)
_UNINTERRUPTED_NS = to_ns(0.001)


class RemoteClock:
    """Estimates this machine's steady clock minus a remote one, from bounds on that offset.

    A remote reading that arrives here bounds the offset from above, and a local reading that
    arrives there bounds it from below. Delay only loosens a bound, so the tightest ones count,
    and they are let go only as fast as clocks can drift: a spell of congestion moves nothing.

    Attributes:
        round_trips: How many lower bounds have been seen since the last fresh start.
    """

    def __init__(self) -> None:
        self.round_trips = 0
        self._observed_ns: int | None = None
        self._upper_ns = self._lower_ns = 0

    def observe(self, now_ns: int, remote_ns: int, lower_ns: int | None = None) -> None:
        """Take a remote reading that has just arrived, and a lower bound if there is one."""
        upper_ns = now_ns - remote_ns
        if lower_ns is not None and lower_ns > upper_ns + _CONTRADICTION_NS:
            lower_ns = None  # an echo of this machine's clock before it rebooted
        if self._observed_ns is not None:
            slack_ns = (now_ns - self._observed_ns) // _DRIFT
            self._upper_ns = min(self._upper_ns + slack_ns, upper_ns)
            self._lower_ns -= slack_ns
            self._raise_lower(lower_ns)
        jumped = self.round_trips and self._lower_ns > self._upper_ns + _CONTRADICTION_NS
        if self._observed_ns is None or jumped:
            self._upper_ns, self.round_trips = upper_ns, 0
            self._raise_lower(lower_ns)
        self._observed_ns = now_ns

    def to_steady_ns(self, remote_ns: int) -> int:
        """A remote time on `time.perf_counter_ns`, which unlike `monotonic` is fine on Windows."""
        lower_ns = self._lower_ns if self.round_trips else self._upper_ns
        return remote_ns + (self._upper_ns + lower_ns) // 2

    def _raise_lower(self, lower_ns: int | None) -> None:
        if lower_ns is not None:
            self._lower_ns = max(self._lower_ns, lower_ns) if self.round_trips else lower_ns
            self.round_trips += 1


class LocalClock:
    """Turns steady times into rising stamps on the caller's clock, which may be set meanwhile."""

    def __init__(self, now_ns: Callable[[], int]) -> None:
        self._now_ns, self._guard = now_ns, StampGuard()
        self._offset_ns = now_ns() - time.perf_counter_ns()

    def stamp_ns(self, steady_ns: int) -> int | None:
        """The stamp, or None if it would step back."""
        before_ns, now_ns, after_ns = time.perf_counter_ns(), self._now_ns(), time.perf_counter_ns()
        if after_ns - before_ns < _UNINTERRUPTED_NS:
            self._offset_ns = now_ns - (before_ns + after_ns) // 2
        stamp_ns = steady_ns + self._offset_ns
        return None if self._guard.step(stamp_ns) is Step.DROP else stamp_ns
