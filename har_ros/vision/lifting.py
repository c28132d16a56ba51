"""From one person's landmarks to points in metres: right, down and away from the camera."""

import math

import numpy as np

from har_ros.skeleton import NS_PER_S, Floats
from har_ros.skeleton import quaternions as quat
from har_ros.vision.depth import measured_depths
from har_ros.vision.landmarks import BODY, CLEAR, FAINT, TRUNK, Landmarks, Mark
from har_ros.vision.picture import Lens
from har_ros.vision.ranging import RangeFilter
from har_ros.vision.standing import RoomDown, Standing

#: The network makes everyone about 1.6 m tall, and this makes them 1.7 m.
_USUAL_SIZE = 1.06
_DEPTH_ERROR_M, _NEAREST_M = 0.02, 0.2
#: Someone upright may set off at any time. Other people's hips move in range only about as much
#: as they are seen to move across the picture.
_WALKING_M_S2, _RESTING_M_S2, _ACCELERATION_PER_SPEED = 3.0, 0.3, 3.0
#: Smoothing of the depths within a body, and of the bearings of one that is hardly made out.
_DEPTH_LAG_S, _FAINT_LAG_S = 0.04, 0.1
_MOST_NEARER = 0.8


class Lifter:
    """Places one person, look after look."""

    def __init__(self) -> None:
        self._standing, self._size = Standing(), _USUAL_SIZE
        self._range: RangeFilter | None = None
        self._rays: Floats = np.zeros((33, 3))
        self._offsets_m: Floats = np.zeros(33)
        self._last_ns = 0

    def lift(
        self, marks: Landmarks, lens: Lens, depth_m: Floats | None, room: RoomDown, now_ns: int
    ) -> Floats:
        """`(33, 3)`, each point on the ray through its pixel."""
        rays, clarity = lens.rays(marks.pixels), marks.clarity
        range_m, offsets_m = _fit(marks, rays)
        stands = (
            clarity > CLEAR
            and marks.peaks[Mark.ANKLE.pair].max() > 0.5
            and self._standing.learn_lean(rays * (range_m + offsets_m)[:, None], room)
        )
        heights_m = range_m * (rays[TRUNK, 1].mean() - rays[:, 1])
        offsets_m = self._size * (offsets_m + math.tan(self._standing.lean_rad) * heights_m)
        range_m *= self._size
        error_m = range_m * (0.03 + 1.5 * max(0.8 - clarity, 0) ** 2) if clarity else math.inf

        depths_m = None if depth_m is None else measured_depths(depth_m, marks, offsets_m)
        if depths_m is not None:
            measured_m = float(depths_m[TRUNK].mean())
            if clarity > CLEAR:
                self._size *= (measured_m / range_m) ** 0.2
            range_m, offsets_m, error_m = measured_m, depths_m - measured_m, _DEPTH_ERROR_M

        if self._range is None:
            self._range = RangeFilter(range_m, error_m)
        else:
            step_s = (now_ns - self._last_ns) / NS_PER_S
            faintness = min(max((CLEAR - clarity) / (CLEAR - FAINT), 0), 1)
            rays = _smoothed(self._rays, rays, faintness * _FAINT_LAG_S, step_s)
            offsets_m = _smoothed(self._offsets_m, offsets_m, _DEPTH_LAG_S, step_s)
            self._range.update(range_m, error_m, step_s, self._acceleration(marks, rays, step_s))
        self._rays, self._offsets_m, self._last_ns = rays, offsets_m, now_ns

        points = rays * np.maximum(self._range.metres + offsets_m, _NEAREST_M)[:, None]
        if stands:
            self._standing.learn_floor(points)
        elif depths_m is None:
            nearer = max(self._standing.above_floor(points, marks), _MOST_NEARER)
            self._range.metres *= nearer
            points *= nearer
        return points

    def _acceleration(self, marks: Landmarks, rays: Floats, step_s: float) -> float:
        if marks.is_upright or self._range is None:
            return _WALKING_M_S2
        turn = np.linalg.norm((rays - self._rays)[Mark.HIP.pair].mean(0))
        speed_m_s = float(turn) * self._range.metres / step_s
        return min(_RESTING_M_S2 + _ACCELERATION_PER_SPEED * speed_m_s, _WALKING_M_S2)


def _smoothed(last: Floats, new: Floats, lag_s: float, step_s: float) -> Floats:
    return new + (last - new) * lag_s / (lag_s + step_s)


def _fit(marks: Landmarks, rays: Floats) -> tuple[float, Floats]:
    """The depth at which the network's body fills its pixels, and each point's beyond that."""
    view = quat.unit(rays[TRUNK].mean(0))
    body = quat.rotate(quat.between(np.array([0.0, 0.0, 1.0]), view), marks.metres)
    body -= body[TRUNK].mean(0)
    weights = 0.02 + marks.peaks[BODY] * marks.inside[BODY]
    flat, seen = body[BODY, :2] - rays[BODY, :2] * body[BODY, 2:], rays[BODY, :2]
    spreads = [weights @ ((p - weights @ p / weights.sum()) ** 2).sum(1) for p in (flat, seen)]
    return math.sqrt(spreads[0] / max(spreads[1], 1e-9)), body[:, 2]
