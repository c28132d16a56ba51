"""From one person's landmarks to points in metres: right, down and away from the camera."""

import math
from collections.abc import Callable

import numpy as np

from har_ros.skeleton import NS_PER_S, Floats
from har_ros.skeleton import quaternions as quat
from har_ros.vision.depth import measured_depths
from har_ros.vision.landmarks import BODY, CHAIN, TRUNK, Landmarks, Mark
from har_ros.vision.picture import Lens

#: The network makes everyone about 1.6 m tall, and this makes them 1.7 m.
_USUAL_SIZE = 1.06
_CHAIN = np.array([m.pair for m in CHAIN])
#: The network leans people towards the camera: usually by this, and always within these.
_USUAL_LEAN_RAD, _LEANS_RAD = math.radians(9), (math.radians(-5), math.radians(24))
_LEAN_SAMPLES = 60
_STRAIGHT_COS, _UPRIGHT_COS = math.cos(math.radians(20)), math.cos(math.radians(40))
_DOWN = np.array([0.0, 1.0, 0.0])
_ACCELERATION_M_S2 = 3.0
_COAST_S = 0.5
_NEAREST_M = 0.2
_DEPTH_SMOOTHING_S = 0.04

#: Gives the room's vertical, if that is between two pitches of the camera.
RoomDown = Callable[[tuple[float, float]], Floats | None]


class Lifter:
    """Remembers one person's range, size and floor, and how far the network leans them."""

    def __init__(self) -> None:
        self._range = _RangeFilter()
        self._lean_rad, self._lean_samples, self._size = _USUAL_LEAN_RAD, 0, _USUAL_SIZE
        self._down = _DOWN
        self._ankles_below_m: float | None = None
        self._offsets: Floats | None = None
        self._last_ns = 0

    def lift(
        self, marks: Landmarks, lens: Lens, depth_m: Floats | None, room: RoomDown, now_ns: int
    ) -> Floats:
        """`(33, 3)`, each point on the ray through its pixel."""
        step_s, self._last_ns = (now_ns - self._last_ns) / NS_PER_S, now_ns
        rays, clarity = lens.rays(marks.pixels), marks.clarity
        range_m, offsets = _fit(marks, rays)
        heights = range_m * (rays[TRUNK, 1].mean() - rays[:, 1])
        upright = clarity > 0.65 and marks.peaks[Mark.ANKLE.pair].max() > 0.5
        if upright:
            self._learn_lean(rays * (range_m + offsets)[:, None], room)
        offsets = (offsets + math.tan(self._lean_rad) * heights) * self._size
        range_m *= self._size

        depths = None if depth_m is None else measured_depths(depth_m, marks, offsets)
        if depths is not None:
            measured_m = float(depths[TRUNK].mean())
            if clarity > 0.65:
                self._size *= (measured_m / range_m) ** 0.2
            range_m, offsets, error_m = measured_m, depths - measured_m, 0.02
        else:
            error_m = range_m * (0.03 + 3 * max(0.8 - clarity, 0) ** 2) if clarity else math.inf
        range_m = self._range.update(range_m, error_m, step_s)

        if self._offsets is not None:
            offsets += (
                (self._offsets - offsets) * _DEPTH_SMOOTHING_S / (_DEPTH_SMOOTHING_S + step_s)
            )
        self._offsets = offsets
        points = rays * np.maximum(range_m + offsets, _NEAREST_M)[:, None]
        if upright and self._learn_floor(points):
            return points
        return points if depths is not None else self._above_floor(points, marks)

    def _learn_lean(self, points: Floats, room: RoomDown) -> None:
        """Someone who stands is parallel to the room's upright edges."""
        chain = points[_CHAIN].mean(1)
        line = quat.unit(chain[-1] - chain[0])
        straight = (quat.unit(np.diff(chain, axis=0)) @ line).min() > _STRAIGHT_COS
        if not straight or abs(line[0]) > 0.2:
            return
        pitch_rad = math.atan2(line[2], line[1])
        down = room((pitch_rad - _LEANS_RAD[1], pitch_rad - _LEANS_RAD[0]))
        self._lean_samples = min(self._lean_samples + 1, _LEAN_SAMPLES)
        if down is None:
            pitch_rad -= self._lean_rad
            seen = np.array([0, math.cos(pitch_rad), math.sin(pitch_rad)])
            self._down = quat.unit(self._down + (seen - self._down) / self._lean_samples)
            return
        lean_rad = np.clip(pitch_rad - math.atan2(down[2], down[1]), *_LEANS_RAD)
        self._lean_rad += (lean_rad - self._lean_rad) / self._lean_samples
        self._down = down

    def _learn_floor(self, points: Floats) -> bool:
        """Whether trunk and shins are upright, so that the lower ankle shows the floor."""
        trunk, _, shins = quat.unit(np.diff(points[_CHAIN].mean(1), axis=0)) @ self._down
        if min(trunk, shins) < _UPRIGHT_COS:
            return False
        below_m = float((points[Mark.ANKLE.pair] @ self._down).max())
        known_m = below_m if self._ankles_below_m is None else self._ankles_below_m
        self._ankles_below_m = known_m + 0.2 * (below_m - known_m)
        return True

    def _above_floor(self, points: Floats, marks: Landmarks) -> Floats:
        """A body that would reach through the floor is nearer than it seemed."""
        if self._ankles_below_m is None or self._ankles_below_m < 0.3:
            return points
        floor_m = self._ankles_below_m + 0.03
        below_m = points[BODY] @ self._down * marks.inside[BODY]
        if (lowest_m := float(np.sort(below_m)[-3])) <= floor_m:
            return points
        nearer = max(floor_m / lowest_m, 0.8)
        self._range.metres *= nearer
        return points * nearer


class _RangeFilter:
    """A Kalman filter of range and speed."""

    def __init__(self) -> None:
        self.metres, self._speed = math.nan, 0.0
        self._covariance = np.eye(2)

    def update(self, measured_m: float, error_m: float, step_s: float) -> float:
        if math.isnan(self.metres):
            self.metres, self._covariance = measured_m, np.diag([min(error_m, 1) ** 2, 0.5])
            return measured_m
        step_s = min(step_s, _COAST_S)
        motion = np.array([[1, step_s], [0, math.exp(-step_s / _COAST_S)]])
        push = _ACCELERATION_M_S2 * np.array([step_s**2 / 2, step_s])
        state = motion @ (self.metres, self._speed)
        covariance = motion @ self._covariance @ motion.T + np.outer(push, push)
        gain = covariance[0] / (covariance[0, 0] + error_m**2)
        self.metres, self._speed = (state + gain * (measured_m - state[0])).tolist()
        self._covariance = covariance - np.outer(gain, covariance[0])
        return self.metres


def _fit(marks: Landmarks, rays: Floats) -> tuple[float, Floats]:
    """The depth at which the network's body fills its pixels, and each point's beyond that."""
    view = quat.unit(rays[TRUNK].mean(0))
    body = quat.rotate(quat.between(np.array([0.0, 0.0, 1.0]), view), marks.metres)
    body -= body[TRUNK].mean(0)
    weights = 0.02 + marks.peaks[BODY] * marks.inside[BODY]
    flat, seen = body[BODY, :2] - rays[BODY, :2] * body[BODY, 2:], rays[BODY, :2]
    spreads = [weights @ ((p - weights @ p / weights.sum()) ** 2).sum(1) for p in (flat, seen)]
    return math.sqrt(spreads[0] / max(spreads[1], 1e-9)), body[:, 2]
