"""Where the floor is under one person, whether or not the sensor knows."""

from collections import deque
from math import dist, inf, isnan
from statistics import median
from typing import NamedTuple

from har_ros.recognition.safety.observing.figure import Figure
from har_ros.tracking.posture import Point, slope

# Lengths without a unit are in statures: shares of the person's own height.
ANKLE_HEIGHT = 0.04
_STANDING_HIPS = 0.49
_FEET_DOWN, _SHIFTING = 0.12, 0.06
#: Slopes.
_UPRIGHT_TRUNK, _STEEP_SHIN, _STEEP_LEG = 0.7, 0.85, 0.4
#: Two floors further apart than this are not the same floor.
_SAME_FLOOR_M = 0.25
#: A tilt that nothing has shown makes level ground look as steep as this at most.
_STEEPEST_GROUND = 0.3
#: The same, for a tilt that was taken from people standing.
TILT_ERROR = 0.1
#: From where someone last stood to where a new track begins.
_USUAL_WAY_M = 1.0
#: Legs seen to reach down this many more times than not belong to someone on a seat.
_SURE_VOTES = 5
#: Upright hips that have gone this far along or up belong to someone who is not on the floor.
_WALKED_M, _RISEN_M = 0.8, 0.25
#: A sensor is about a metre up, and most look down a little, which brings the floor nearer.
_GUESSED_DEPTH_M = 0.85


class FloorClues(NamedTuple):
    """What is known of the floor apart from the person, among the levelled positions.

    Attributes:
        given_z: From a floor plane, the settings or the sensor's pose.
        learnt_z: From the feet of the last person who stood.
        up_known: Without it, a given height says little of where the floor is.
    """

    sensor_z: float
    given_z: float | None
    learnt_z: float | None
    up_known: bool


class Floor(NamedTuple):
    """The floor's height.

    Attributes:
        guessed: It is an assumption, that not even the feet of someone seated bear out.
        error_m: It may be this much higher here, by an error in the tilt. It is infinite until
            the floor has been shown: trackers hang the legs of someone on the floor below it, so
            that they cannot be told from someone on a chair.
    """

    z: float
    guessed: bool = False
    error_m: float = 0.0

    @property
    def shown(self) -> bool:
        return self.error_m < inf


class FloorEstimator:
    """Remembers where one person's feet last bore their weight."""

    def __init__(self) -> None:
        self._standing_z: deque[float] = deque(maxlen=3)
        self._seated: tuple[float, float] | None = None
        self._first_hips: Point | None = None
        self._highest_hips: Point | None = None
        self._stood_at: Point | None = None
        self._has_stood, self._seat_votes = False, 0

    def floor(self, figure: Figure, stature_m: float, tall: bool, clues: FloorClues) -> Floor:
        """Take in a new measurement."""
        sole_z = figure.points.leg[2][2] - ANKLE_HEIGHT * stature_m
        if tall:
            self._standing_z.append(sole_z)
            self._stood_at = figure.points.hips[:2]
        if self._standing_z:
            feet_z = median(self._standing_z)
            if clues.given_z is None or abs(clues.given_z - feet_z) > _SAME_FLOOR_M:
                away_m = dist(self._stood_at, figure.points.neck[:2]) if self._stood_at else 0
                return Floor(feet_z, False, TILT_ERROR * away_m)
        if clues.given_z is not None and (clues.up_known or self._standing_z):
            return Floor(clues.given_z)

        if figure.trunk_slope > _UPRIGHT_TRUNK:
            self._see_upright(figure, sole_z, stature_m)
        error_m = 0 if self._has_stood or clues.learnt_z is not None else inf
        if clues.given_z is not None:
            return Floor(clues.given_z, False, error_m)
        if (
            self._seated
            and self._seat_votes > 0
            and (clues.learnt_z is None or self._seated[0] > clues.learnt_z - _SAME_FLOOR_M)
        ):
            return Floor(self._seated[0], False, error_m)
        if clues.learnt_z is not None:
            return Floor(clues.learnt_z, False, TILT_ERROR * _USUAL_WAY_M)
        if self._highest_hips:
            floor_z = self._highest_hips[2] - _STANDING_HIPS * stature_m
            return Floor(floor_z, not self._has_stood, error_m)
        return Floor(clues.sensor_z - _GUESSED_DEPTH_M, True, inf)

    def stand_on(self, floor_z: float) -> None:
        """Take this for the floor until they next stand."""
        self._standing_z, self._stood_at = deque([floor_z], self._standing_z.maxlen), None

    def _see_upright(self, figure: Figure, sole_z: float, stature_m: float) -> None:
        hips = figure.points.hips
        if isnan(sole_z):
            # The floor is no lower than if they had stood when at their highest.
            top = self._highest_hips or hips
            if hips[2] >= top[2] - _STEEPEST_GROUND * dist(hips[:2], top[:2]):
                self._highest_hips = hips
        elif _legs_reach_down(figure):
            self._seat_votes += 1
            self._see_seated(hips[2], sole_z, stature_m)
        else:
            if self._seat_votes < _SURE_VOTES:
                self._seat_votes = max(self._seat_votes - 1, -_SURE_VOTES)
            return
        first = self._first_hips = self._first_hips or hips
        self._has_stood |= dist(hips[:2], first[:2]) > _WALKED_M or hips[2] > first[2] + _RISEN_M

    def _see_seated(self, hips_z: float, sole_z: float, stature_m: float) -> None:
        if hips_z - sole_z > (_FEET_DOWN + ANKLE_HEIGHT) * stature_m:
            # Feet that are lifted, or that sink as the hips leave the seat, are not on the floor.
            floor_z, seat_z = self._seated or (sole_z, hips_z)
            shift_m = _SHIFTING * stature_m
            if hips_z > seat_z - shift_m and sole_z < floor_z + shift_m:
                self._seated = ((floor_z + sole_z) / 2, 0.9 * seat_z + 0.1 * hips_z)


def _legs_reach_down(figure: Figure) -> bool:
    """As they do from a seat. Those of someone who sits on the floor lie along it."""
    _, knee, ankle = figure.points.leg
    return ankle[2] < knee[2] and (
        slope(knee, ankle) > _STEEP_SHIN or figure.leg_slope > _STEEP_LEG
    )
