"""Sit-to-stands, timed from the hips' height, so that they need no model and no label."""

from collections import deque
from itertools import pairwise

import numpy as np

from har_ros.skeleton import MAX_STEP_NS, Floats, Integers, Span, to_ns
from har_ros.tracking.posture import LYING, SITTING, STANDING

_LONGEST_NS = to_ns(15)
#: The hips are fully up once someone has stood this long without rising this much further.
_SETTLE_NS, _STILL_RISING_M = to_ns(0.6), 0.02
_LEAST_RISE_M = 0.2
#: The least time seated, for someone seen sitting down and for someone first seen sitting.
_SEATED_NS, _FOUND_SEATED_NS = to_ns(1.0), to_ns(0.25)
#: The clock runs between these shares of the rise; nearer its ends, jitter would set the time.
_TIMED_SHARES = (0.05, 0.95)


class RiseTimer:
    """Follows one person, and keeps in `rises` each time that they got up from sitting."""

    def __init__(self) -> None:
        self.rises: list[Span] = []
        self._recent: deque[tuple[int, float, str]] = deque()
        self._stood_ns: int | None = None
        self._stood_z = 0.0

    def see(self, stamp_ns: int, hip_z: float, posture: str) -> None:
        """Take the next sight of the person."""
        if self._recent and not 0 < stamp_ns - self._recent[-1][0] <= MAX_STEP_NS:
            self.finish()
        if np.isnan(hip_z):
            return
        self._recent.append((stamp_ns, hip_z, posture))
        while stamp_ns - self._recent[0][0] > _LONGEST_NS:
            self._recent.popleft()
        if posture != STANDING:
            self._stood_ns = None
        elif self._stood_ns is None or hip_z > self._stood_z + _STILL_RISING_M:
            self._stood_ns, self._stood_z = stamp_ns, hip_z
        elif stamp_ns - self._stood_ns >= _SETTLE_NS:
            self.finish()
            self._recent.append((stamp_ns, hip_z, posture))

    def finish(self) -> None:
        """Time the rise that has just ended, if there is one, and start afresh."""
        if self._stood_ns is not None and self._has_sat():
            self._time(*map(np.array, zip(*self._recent, strict=True)))
        self._recent.clear()
        self._stood_ns = None

    def _has_sat(self) -> bool:
        """Someone who picks something up passes through sitting, but does not stay there."""
        postures = [posture for _, _, posture in self._recent]
        steps = pairwise(self._recent)
        seated_ns = sum(after[0] - ns for (ns, _, posture), after in steps if posture == SITTING)
        least_ns = _FOUND_SEATED_NS if postures[0] == SITTING else _SEATED_NS
        return seated_ns >= least_ns and postures.count(SITTING) > postures.count(LYING)

    def _time(self, stamps_ns: Integers, heights: Floats, postures: np.ndarray) -> None:
        seated_z = np.percentile(heights[postures == SITTING], 25)
        rise_m = np.median(heights[-3:]) - seated_z
        low, high = seated_z + rise_m * np.array(_TIMED_SHARES)
        last = len(heights) - 1
        if rise_m >= _LEAST_RISE_M and heights[last] > low:
            first = np.flatnonzero(heights <= low)[-1]
            last = min(np.flatnonzero(heights[first:] >= high) + first, default=last)
            self.rises.append(Span(int(stamps_ns[first]), int(stamps_ns[last]), "sit-to-stand"))
