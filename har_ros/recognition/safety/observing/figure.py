"""The few points of a body that tell a fall, worked out from whichever joints there are."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist, isnan
from typing import NamedTuple

from har_ros.skeleton import Joint as J
from har_ros.tracking.posture import Point, PosturePoints, middle, slope

#: One body's 20 levelled joints as plain floats, which are many times faster than an array.
Joints = Sequence[Point]

# Lengths without a unit are in statures: shares of the person's own height.
#: How far up the spine these are from the hips.
_HEAD, _NECK, _SHOULDERS, _TORSO = 0.41, 0.29, 0.26, 0.145
#: Two points on the spine show its direction if they are this far apart.
_LEAST_SPAN = 0.1


class Figure(NamedTuple):
    """A body whose head, neck and hips are seen or inferred. The other points may be NaN.

    Attributes:
        feet: Midway between the ankles.
        knee_z: Of the higher knee.
        trunk_seen: False if only hips and legs are, so that the trunk is taken to be upright.
    """

    points: PosturePoints
    feet: Point
    low_hand_z: float
    high_hand_z: float
    knee_z: float
    trunk_seen: bool

    @classmethod
    def of(cls, joints: Joints, stature_m: float) -> Figure | None:
        """None if too few joints are left to place the trunk."""
        points, trunk_seen = PosturePoints.among(joints), True
        if isnan(points.head[2] + points.neck[2] + points.hips[2]):
            spine = _spine(joints, points.hips)
            if _span(spine) < _LEAST_SPAN:
                if 0 not in spine or isnan(points.leg[1][2]):
                    return None
                # The lower hip, since that shows someone who lies on their side.
                x, y, z = spine[0]
                z = min(z, joints[J.LEFT_HIP][2], joints[J.RIGHT_HIP][2])
                spine, trunk_seen = {0: (x, y, z), _NECK: (x, y, z + _NECK * stature_m)}, False
            head, neck, hips = (_along(spine, at, stature_m) for at in (_HEAD, _NECK, 0))
            points = PosturePoints(head, neck, hips, points.leg)
        return cls(
            points,
            middle(joints[J.LEFT_ANKLE], joints[J.RIGHT_ANKLE]),
            *_low_and_high(joints[J.LEFT_WRIST][2], joints[J.RIGHT_WRIST][2]),
            _low_and_high(joints[J.LEFT_KNEE][2], joints[J.RIGHT_KNEE][2])[1],
            trunk_seen,
        )

    @property
    def numbers(self) -> tuple[float, ...]:
        """Head, trunk, hips and feet; then the heights of the hands, knee and lower ankle."""
        head, neck, hips, (_, _, ankle) = self.points
        limbs = self.low_hand_z, self.high_hand_z, self.knee_z, ankle[2]
        return *head, *middle(neck, hips), *hips, *self.feet, *limbs

    @property
    def trunk_z(self) -> float:
        """Midway between neck and hips."""
        return (self.points.neck[2] + self.points.hips[2]) / 2

    @property
    def chest_z(self) -> float:
        """Midway between the middle of the trunk and the head."""
        return (self.trunk_z + self.points.head[2]) / 2

    @property
    def leg_slope(self) -> float:
        hip, _, ankle = self.points.leg
        return slope(hip, ankle)

    @property
    def trunk_slope(self) -> float:
        return slope(self.points.neck, self.points.hips)


def _low_and_high(a: float, b: float) -> tuple[float, float]:
    return (b, b) if isnan(a) else (a, a) if isnan(b) else (a, b) if a < b else (b, a)


def _spine(joints: Joints, hips: Point) -> dict[float, Point]:
    """The points that are seen on the spine, by how far up it they are."""
    left, right = joints[J.LEFT_SHOULDER], joints[J.RIGHT_SHOULDER]
    seen = {
        0: joints[J.PELVIS] if isnan(hips[2]) else hips,
        _TORSO: joints[J.TORSO],
        _NECK: joints[J.NECK],
        _HEAD: joints[J.HEAD],
    }
    spine = {at: point for at, point in seen.items() if not isnan(point[2])}
    # One shoulder lies well off the spine, so it is the last resort.
    shoulders = middle(left, right)
    if not isnan(left[2] + right[2]) or (_span(spine) < _LEAST_SPAN and not isnan(shoulders[2])):
        spine[_SHOULDERS] = shoulders
    return spine


def _span(spine: dict[float, Point]) -> float:
    return max(spine, default=0) - min(spine, default=0)


def _along(spine: dict[float, Point], at: float, stature_m: float) -> Point:
    """The point so far up the spine, reached from the nearest that is seen."""
    if at in spine:
        return spine[at]
    # A head nods, so it shows the trunk's direction only if nothing else does.
    trunk = {share: point for share, point in spine.items() if share != _HEAD}
    line = trunk if _span(trunk) >= _LEAST_SPAN else spine
    low, high = line[min(line)], line[max(line)]
    nearest = min(spine, key=lambda share: abs(share - at))
    step = (at - nearest) * stature_m / (dist(low, high) or 1)
    return [p + step * (b - a) for p, a, b in zip(spine[nearest], low, high, strict=True)]
