"""Sit-to-stands, timed from the first lean forward until the hips are up."""

from collections.abc import Iterator
from math import dist

import numpy as np

from har_ros.recognition.mobility.series import STEP_S, runs, sampled
from har_ros.skeleton import NS_PER_S, Floats, Integers, Joint, mid_hip, to_ns
from har_ros.tracking.posture import LYING, SITTING, STANDING, postures

#: Less is no rise, and more is one from the floor.
_LEAST_RISE_M, _MOST_RISE_M = 0.15, 0.65
#: The hips are fully up once they rise no more than this in so many steps.
_STILL_RISING_M, _SETTLE_STEPS, _LEAST_SETTLE_STEPS = 0.02, 6, 2
#: Someone who picks something up passes through sitting, but does not stay there.
_SEATED_STEPS, _FOUND_SEATED_STEPS = 10, 3
#: After lying, someone on a bed's edge sits for this long. Someone on all fours only seems to.
_SAT_UP_STEPS = 20
#: Hips on a seat are this far behind the feet, and those that squat are not. They come forward by
#: as much, and beyond the second figure the person is walking in a crouch.
_SEAT_BEHIND_M, _FARTHEST_M = 0.16, 1.0
#: The seat's height is taken from the last of the sitting.
_SEAT_STEPS = 30
#: The hips are off the seat, and up, at these shares of the rise. Jitter hides its very ends.
_SHARES = np.array([0.2, 0.95])
#: Someone leans while their neck goes forward by this much in a span of time. The span is a
#: share of the time that the hips take, so that a slow rise is timed like a quick one.
_LEANING_M, _LEAN_SHARE, _LEAST_LEAN_STEPS = 0.03, 0.6, 4
#: Nobody leaves a seat faster.
_QUICKEST_S = 0.7


def rises(stamps_ns: Integers, bodies: Floats, floor_z: float | None) -> Iterator[tuple[int, int]]:
    """The start and end of each rise that levelled `bodies`, `(T, 20, 3)`, show whole."""
    times_s = (stamps_ns - stamps_ns[:1]) / NS_PER_S
    heights = sampled(times_s, mid_hip(bodies)[:, 2:])[:, 0]
    if not (heights - np.fmin.accumulate(heights) >= _LEAST_RISE_M).any():
        return
    necks = sampled(times_s, bodies[:, Joint.NECK, :2])
    rows = times_s.searchsorted(np.arange(len(heights)) * STEP_S)
    for seated, stood in _sittings(np.array(postures(bodies[rows], floor_z))):
        seat_z = float(np.percentile(heights[seated[-_SEAT_STEPS:]], 25))
        top = _settled(heights, stood)
        if top and (timed_s := _timed_s(heights[: top + 1], necks, seat_z)):
            start_s, end_s = timed_s
            if _left_a_seat(*bodies[times_s.searchsorted(timed_s)]):
                yield int(stamps_ns[0]) + to_ns(start_s), int(stamps_ns[0]) + to_ns(end_s)


def _left_a_seat(before: Floats, after: Floats) -> bool:
    hips, ankles = mid_hip(before)[:2], before[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE], :2].mean(0)
    squatted = dist(hips, ankles) < _SEAT_BEHIND_M
    return not squatted and _SEAT_BEHIND_M < dist(hips, mid_hip(after)[:2]) < _FARTHEST_M


def _sittings(stances: np.ndarray) -> Iterator[tuple[Integers, int]]:
    """The steps of each time seated, and the step at which the person then stands."""
    down = 0
    for stood, end in runs(stances == STANDING):
        seated = down + np.flatnonzero(stances[down:stood] == SITTING)
        least = _FOUND_SEATED_STEPS if down == 0 and stances[0] == SITTING else _SEATED_STEPS
        lay = (stances[down:stood] == LYING).sum()
        longest = max((b - a for a, b in runs(stances[down:stood] == SITTING)), default=0)
        if len(seated) >= least and len(seated) > lay and (not lay or longest >= _SAT_UP_STEPS):
            yield seated, stood
        down = end


def _settled(heights: Floats, stood: int) -> int | None:
    """The step at which the hips are fully up; None if that is not seen."""
    for step in range(stood, len(heights) - _LEAST_SETTLE_STEPS):
        ahead = heights[step : step + _SETTLE_STEPS + 1]
        if ahead.max() <= heights[step] + _STILL_RISING_M * (len(ahead) - 1) / _SETTLE_STEPS:
            return step + int(ahead.argmax())
    return None


def _timed_s(heights: Floats, necks: Floats, seat_z: float) -> tuple[float, float] | None:
    """The start and end of the rise that ends at the last of these heights."""
    rise_m = heights[-1] - seat_z
    if not _LEAST_RISE_M <= rise_m <= _MOST_RISE_M:
        return None
    off_z, up_z = seat_z + rise_m * _SHARES
    off = int(np.flatnonzero(heights <= off_z)[-1])
    up = off + np.flatnonzero(heights[off:] >= up_z)[0]
    leant = _leant(necks[: off + 1], max(round(_LEAN_SHARE * int(up - off)), _LEAST_LEAN_STEPS))
    if leant is None or np.isnan(heights[off:up]).any():
        return None
    up_s = STEP_S * (up + float(np.interp(up_z, heights[up - 1 : up + 1], (-1, 0))))
    return (STEP_S * leant, up_s) if up_s - STEP_S * leant >= _QUICKEST_S else None


def _leant(necks: Floats, span_steps: int) -> int | None:
    """The step at which the lean that ends with these positions began; None if it is not seen."""
    moves = necks - necks[np.maximum(np.arange(len(necks)) - span_steps, 0)]
    forward_m = moves @ moves[-1] / (np.hypot(*moves[-1]) + 1e-9)
    step = int(np.flatnonzero(~(forward_m >= _LEANING_M))[-1])
    return None if step == 0 or np.isnan(forward_m[step]) else max(step - span_steps // 2, 0)
