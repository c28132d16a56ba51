"""Standing, sitting, bending or lying, from the slopes of the trunk and the legs."""

from collections.abc import Sequence
from math import dist, isnan, nan
from typing import NamedTuple

from har_ros.skeleton import UNKNOWN, Floats, Joint
from har_ros.tracking.tilt import USUAL_MOUNT_M

STANDING, SITTING, BENDING, LYING = "standing", "sitting", "bending", "lying"

Point = Sequence[float]

# Slopes are the sine of the angle to the floor: 1 is upright and 0 flat.
_UPRIGHT_TRUNK = 0.82
FLAT_TRUNK = 0.55
_STEEP_LEG = 0.72
#: Hips this many trunk lengths above the floor are on straight legs, and this few on the floor.
_STANDING_HIPS, _GROUNDED_HIPS = 1.3, 0.5
#: Shares of a person's height.
_HEAD_TO_ANKLE, _HEAD_TO_HIPS = 0.89, 0.44
_SHORTEST_M, _TALLEST_M = 0.9, 2.3


class PosturePoints(NamedTuple):
    """The few points of a levelled body that tell its posture. Lost ones are NaN.

    They are plain floats, which for one body are many times faster than arrays.
    """

    head: Point
    neck: Point
    hips: Point
    #: Hip, knee and ankle of the leg that reaches further down.
    leg: tuple[Point, Point, Point]

    @classmethod
    def of(cls, body: Floats) -> "PosturePoints":
        """From one body's joints, `(20, 3)`."""
        return cls.among(body.tolist())

    @classmethod
    def among(cls, joints: Sequence[Point]) -> "PosturePoints":
        """From one body's joints as plain floats."""
        left = joints[Joint.LEFT_HIP : Joint.LEFT_ANKLE + 1]
        right = joints[Joint.RIGHT_HIP : Joint.RIGHT_ANKLE + 1]
        hips = middle(left[0], right[0])
        lower = isnan(right[1][2]) or left[1][2] + left[2][2] < right[1][2] + right[2][2]
        hip, knee, ankle = left if lower else right
        return cls(joints[Joint.HEAD], joints[Joint.NECK], hips, (hip, knee, ankle))

    @property
    def stature_m(self) -> float:
        """The person's height, from the lengths of their bones."""
        hip, knee, ankle = self.leg
        upper_m = dist(self.head, self.neck) + dist(self.neck, self.hips)
        whole_m = upper_m + dist(hip, knee) + dist(knee, ankle)
        size_m = upper_m / _HEAD_TO_HIPS if isnan(whole_m) else whole_m / _HEAD_TO_ANKLE
        return min(max(size_m, _SHORTEST_M), _TALLEST_M)

    def posture(self, floor_z: float | None) -> str:
        """One of the four, or `unknown` if the trunk is lost. Squatting counts as sitting."""
        hip, knee, ankle = self.leg
        trunk, thigh = slope(self.neck, self.hips), slope(hip, knee)
        if isnan(trunk):
            return UNKNOWN
        trunk_m = dist(self.neck, self.hips)
        if isnan(thigh):
            # Hidden legs. Levelled positions are about the sensor, which gives a rough floor.
            hips_m = self.hips[2] - (-USUAL_MOUNT_M if floor_z is None else floor_z)
            on_legs = hips_m > _STANDING_HIPS * trunk_m
        elif floor_z is not None and self.hips[2] - floor_z < _GROUNDED_HIPS * trunk_m:
            on_legs = False  # Trackers hang the legs of someone on the floor below it.
        else:
            on_legs = thigh > _STEEP_LEG
        if on_legs:
            return STANDING if trunk > _UPRIGHT_TRUNK else BENDING
        if trunk > FLAT_TRUNK:
            return SITTING
        folded = dist(self.neck, knee) < 1.2 * trunk_m and not slope(knee, ankle) < _STEEP_LEG
        return BENDING if folded else LYING


def middle(left: Point, right: Point) -> Point:
    """Midway between two joints, or the one that is not lost."""
    if isnan(left[2] + right[2]):
        return right if isnan(left[2]) else left
    return (left[0] + right[0]) / 2, (left[1] + right[1]) / 2, (left[2] + right[2]) / 2


def slope(upper: Point, lower: Point) -> float:
    """The sine of a segment's angle to the floor; NaN if it is lost or has no length."""
    return (upper[2] - lower[2]) / (dist(upper, lower) or nan)


def postures(positions: Floats, floor_z: float | None = None) -> list[str]:
    """The posture of each levelled body `(N, 20, 3)`, given the floor's z if it is known."""
    return [PosturePoints.of(body).posture(floor_z) for body in positions]
