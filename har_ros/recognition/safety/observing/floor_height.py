"""Where the floor is under one person, whether or not the sensor knows."""

from collections import deque
from math import dist, isnan
from statistics import median
from typing import NamedTuple

from har_ros.tracking.posture import Point, PosturePoints, slope
from har_ros.tracking.tilt import USUAL_MOUNT_M

# Lengths without a unit are in statures: shares of the person's own height.
_ANKLE_HEIGHT, _STANDING_HIPS = 0.04, 0.47
_FEET_DOWN, _SHIFTING = 0.12, 0.06
_UPRIGHT_TRUNK = 0.7
#: Two floors further apart than this are not the same floor.
_SAME_FLOOR_M = 0.25
#: A tilt that nothing has shown makes level ground look as steep as this at most.
_STEEPEST_GROUND = 0.3


class Room(NamedTuple):
    """What is known of the floor apart from the person, among the levelled positions.

    Attributes:
        given_z: From a floor plane, the settings or the sensor's pose.
        learnt_z: From the feet of the last person who stood.
    """

    sensor_z: float
    given_z: float | None
    learnt_z: float | None


class FloorEstimator:
    """Remembers where one person's feet last bore their weight."""

    def __init__(self) -> None:
        self._standing_z: deque[float] = deque(maxlen=3)
        self._seated: tuple[float, float] | None = None
        self._highest_hips: Point | None = None

    def floor_z(
        self, points: PosturePoints, stature_m: float, tall: bool, room: Room
    ) -> tuple[float, bool]:
        """Take in a new look. Returns the floor's z, and whether that is only a guess."""
        sole_z = points.leg[2][2] - _ANKLE_HEIGHT * stature_m
        if tall:
            self._standing_z.append(sole_z)
        if self._standing_z:
            feet_z = median(self._standing_z)
            if room.given_z is None or abs(room.given_z - feet_z) > _SAME_FLOOR_M:
                return feet_z, False
        if room.given_z is not None:
            return room.given_z, False

        if slope(points.neck, points.hips) > _UPRIGHT_TRUNK:
            self._see_upright(points.hips, sole_z, stature_m)
        # Trackers hang the legs of someone on the floor below it, which looks like sitting.
        if self._seated and (
            room.learnt_z is None or self._seated[0] > room.learnt_z - _SAME_FLOOR_M
        ):
            return self._seated[0], False
        if room.learnt_z is not None:
            return room.learnt_z, False
        if self._highest_hips:
            return self._highest_hips[2] - _STANDING_HIPS * stature_m, True
        return room.sensor_z - USUAL_MOUNT_M, True

    def stand_on(self, floor_z: float) -> None:
        """Take this for the floor until they next stand."""
        self._standing_z = deque([floor_z], self._standing_z.maxlen)

    def _see_upright(self, hips: Point, sole_z: float, stature_m: float) -> None:
        if isnan(sole_z):
            # Hidden legs: the floor is no lower than if they had stood when at their highest.
            top = self._highest_hips or hips
            if hips[2] >= top[2] - _STEEPEST_GROUND * dist(hips[:2], top[:2]):
                self._highest_hips = hips
        elif hips[2] - sole_z > (_FEET_DOWN + _ANKLE_HEIGHT) * stature_m:
            # Feet that are lifted, or that sink as the hips leave the seat, are not on the floor.
            floor_z, seat_z = self._seated or (sole_z, hips[2])
            shift_m = _SHIFTING * stature_m
            if hips[2] > seat_z - shift_m and sole_z < floor_z + shift_m:
                self._seated = ((floor_z + sole_z) / 2, 0.9 * seat_z + 0.1 * hips[2])
