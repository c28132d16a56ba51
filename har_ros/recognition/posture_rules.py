"""Rules out the activities that someone's posture contradicts.

Posture is an estimate too, so a rule bars only what is surely wrong. The rules go by the names of
the shipped labels, and leave any other label alone.
"""

from collections import deque
from collections.abc import Iterable
from math import inf, isnan
from typing import NamedTuple

from har_ros.skeleton import UNKNOWN, to_ns
from har_ros.tracking.posture import BENDING, LYING, SITTING, STANDING, PosturePoints

_ON_FLOOR = "sitting on the floor"
_OFF_LEGS = (SITTING, _ON_FLOOR, LYING)
#: The postures that rule an activity out, once they have lasted for `_STEADY_NS`.
_NEVER_WHILE = {
    **dict.fromkeys(("walk", "carry"), _OFF_LEGS),
    **dict.fromkeys(("cook", "use_computer", "vacuum", "write_on_board"), (_ON_FLOOR, LYING)),
    **dict.fromkeys(("sit_down", "stand_up"), (LYING,)),
    "lie_down": (STANDING,),
}
_DOWN, _UP = -1, 1
#: What must have gone down or up within `_RECENT_NS`, unless the posture itself has.
_NEEDS = {
    "sit_down": ("hips_z", _DOWN),
    "stand_up": ("hips_z", _UP),
    "lie_down": ("neck_z", _DOWN),
    "get_up": ("neck_z", _UP),
    "pick_up": ("neck_z", _DOWN),
}
_LEVELS = {LYING: 0, _ON_FLOOR: 1, SITTING: 1, BENDING: 2, STANDING: 3}
_STEADY_NS, _RECENT_NS = to_ns(0.6), to_ns(4.0)
#: More than a tracker's jitter, and less than any seat is below the hips.
_LEAST_TRAVEL_M = 0.1
#: Hips this near to the floor are on it: a low sofa has them at 0.45 m.
_FLOOR_SEAT_M = 0.25
_ANKLE_HEIGHT_M = 0.08


class _Sample(NamedTuple):
    stamp_ns: int
    posture: str
    level: float
    hips_z: float
    neck_z: float


class PostureRules:
    """Follows one person's posture from decision to decision."""

    def __init__(self) -> None:
        self._samples = deque[_Sample]()
        self._stood_on_z: float | None = None
        #: The last of `sit_down` and `stand_up`, until the body shows that it has been undone.
        self._done: str | None = None
        self._farthest_m = -inf

    def see(self, stamp_ns: int, points: PosturePoints, floor_z: float | None) -> str:
        """Take the person's next pose, and give its posture."""
        shown = posture = points.posture(floor_z)
        _, knee, ankle = points.leg
        if posture == STANDING and not isnan(ankle[2]):
            self._stood_on_z = ankle[2] - _ANKLE_HEIGHT_M
        ground_z = self._stood_on_z if floor_z is None else floor_z
        if (
            posture == SITTING
            and ground_z is not None
            and points.hips[2] < ground_z + _FLOOR_SEAT_M
        ):
            posture = _ON_FLOOR
        elif posture != LYING and isnan(knee[2]):
            posture = UNKNOWN  # Without legs, sitting is told from standing by a guess.
        level = _LEVELS.get(posture, float("nan"))
        self._samples.append(_Sample(stamp_ns, posture, level, points.hips[2], points.neck[2]))
        while self._samples[0].stamp_ns < stamp_ns - _RECENT_NS:
            self._samples.popleft()
        return shown

    def barred(self, current: str) -> set[str]:
        """The labels that can neither start nor go on now. `current` is the one going on."""
        now = self._samples[-1]
        steady = {s.posture for s in self._samples if s.stamp_ns >= now.stamp_ns - _STEADY_NS}
        barred = {label for label, postures in _NEVER_WHILE.items() if steady.issubset(postures)}
        barred |= {label for label, need in _NEEDS.items() if not self._went(*need)}
        if now.posture == LYING:
            barred.discard("lie_down")
        self._alternate(current, now)
        return barred | {self._done} if self._done and self._done != current else barred

    def _went(self, part: str, direction: int) -> bool:
        travel_m = _largest_rise(direction * getattr(sample, part) for sample in self._samples)
        if travel_m >= _LEAST_TRAVEL_M:
            return True
        return _largest_rise(direction * sample.level for sample in self._samples) > 0

    def _alternate(self, current: str, now: _Sample) -> None:
        """Nobody sits down twice without rising, but the rise itself may have gone unreported."""
        if current in ("sit_down", "stand_up"):
            self._done, self._farthest_m = current, -inf
        if self._done:
            _, direction = _NEEDS[self._done]
            self._farthest_m = max(self._farthest_m, direction * now.hips_z)
            came_back = self._farthest_m - direction * now.hips_z > 2 * _LEAST_TRAVEL_M
            shows_it = now.posture in (_OFF_LEGS if direction == _UP else (STANDING,))
            if current != self._done and (came_back or shows_it):
                self._done = None


def _largest_rise(values: Iterable[float]) -> float:
    """From any value to a later one. NaN is passed over."""
    lowest, rise = inf, 0.0
    for value in values:
        if value < lowest:
            lowest = value
        elif value - lowest > rise:
            rise = value - lowest
    return rise
