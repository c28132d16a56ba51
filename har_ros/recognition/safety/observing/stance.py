"""Whether one body is down on the floor, up, or in between.

Lengths without a unit are in statures, and heights are above the person's floor.
"""

from typing import NamedTuple

from har_ros.recognition.safety.observing.figure import Figure
from har_ros.recognition.safety.observing.floor_height import TILT_ERROR, Floor
from har_ros.tracking.posture import BENDING, LYING, SITTING

#: Head this far above the ankles: standing at full height.
TALL = 0.78
#: Knees and wrists below these are on the floor.
PLANTED_KNEE, PLANTED_HAND = 0.11, 0.16
#: A chest or hips below these put someone down, and they stay so until a little above them.
_LYING_CHEST, _STAYING_DOWN = 0.19, 0.04
_FLOOR_SITTING_HIPS, _FLOOR_SITTING_CHEST = 0.1, 0.4
#: Trackers prop up someone who lies facing them, and hang the legs far below the floor.
_HANGING_FEET, _HANGING_CHEST = 0.22, 0.3
_SEAT_HIPS, _RISEN_HIPS = 0.19, 0.38
#: The slopes of a trunk on hands and knees, and of one that lies.
_CRAWLING_TRUNK, FLAT_TRUNK = 0.45, 0.55
#: Trackers prop up people who lie on a sofa, so a trunk at this slope, or a foot up, is rest too.
_RECLINED_TRUNK, _RAISED_FEET = 0.8, 0.1


class Stance(NamedTuple):
    """One judgement. Kneeling and crouching are neither `down` nor `up`.

    Attributes:
        down: Lying, sitting or crawling on the floor.
        up: Standing, or on furniture.
        flat: Lying, on whatever it may be.
        reclined: Lying, leaning back, or with a foot up.
        may_be_down: Not `down`, but they would be if the floor were as high as it may be.
    """

    down: bool = False
    up: bool = False
    flat: bool = False
    reclined: bool = False
    may_be_down: bool = False


_STANDING = Stance(up=True)


def is_tall(figure: Figure, stature_m: float) -> bool:
    return figure.points.head[2] - figure.points.leg[2][2] > TALL * stature_m


def stance_of(
    figure: Figure, floor: Floor, stature_m: float, *, was_down: bool, may_be_carer: bool
) -> Stance:
    """Judge a body. `may_be_carer`: they are beside someone who is down."""
    if is_tall(figure, stature_m):
        return _STANDING

    def height(z: float) -> float:
        return (z - floor.z) / stature_m

    points, trunk_slope = figure.points, figure.trunk_slope
    ankle, posture = points.leg[2], points.posture(floor.z)
    hips, chest = height(points.hips[2]), height(figure.chest_z)
    slack = _STAYING_DOWN if was_down else 0

    hanging = height(ankle[2]) < -_HANGING_FEET and chest < _HANGING_CHEST
    error = floor.error_m / stature_m if floor.shown else 0
    likely_error = min(error, TILT_ERROR) if trunk_slope < FLAT_TRUNK else 0
    lying = chest < _LYING_CHEST + slack + likely_error or hanging
    seated = hips < _FLOOR_SITTING_HIPS + slack and chest < _FLOOR_SITTING_CHEST + slack
    # Hidden knees count as planted, if the hips are no higher than a thigh is long.
    on_all_fours = (
        trunk_slope < _CRAWLING_TRUNK
        and hips < _RISEN_HIPS - _STAYING_DOWN
        and height(figure.high_hand_z) < PLANTED_HAND + slack
        and not height(figure.knee_z) > PLANTED_KNEE + slack
    )
    down = lying or seated or (on_all_fours and not may_be_carer)
    on_furniture = (
        hips > _SEAT_HIPS
        and posture in (SITTING, LYING)
        and not (on_all_fours or height(figure.knee_z) < PLANTED_KNEE)
    )
    feet_z = 2 * figure.feet[2] - ankle[2]
    return Stance(
        down,
        not down and (hips > _RISEN_HIPS or on_furniture),
        trunk_slope < FLAT_TRUNK and posture != BENDING,
        posture != BENDING
        and (trunk_slope < _RECLINED_TRUNK or points.hips[2] - feet_z < _RAISED_FEET * stature_m),
        not down and (not floor.shown or chest < _LYING_CHEST + error),
    )
