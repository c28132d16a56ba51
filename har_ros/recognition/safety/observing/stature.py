"""How tall one person is, and whether anyone can be."""

from collections import deque
from math import dist, isnan, nan
from statistics import median

from har_ros.recognition.safety.observing.figure import Joints
from har_ros.skeleton import Joint as J
from har_ros.tracking.posture import PosturePoints

#: A skeleton that has never been of a size between these is a pet or a tracker's mistake.
SMALLEST_M, LARGEST_M = 0.8, 2.7
USUAL_STATURE_M = 1.6
#: With their usual lengths, as shares of a person's height.
_BONES = (
    (J.HEAD, J.NECK, 0.12),
    (J.NECK, J.TORSO, 0.145),
    (J.LEFT_SHOULDER, J.RIGHT_SHOULDER, 0.2),
    *((root, root + 1, 0.155) for root in (J.LEFT_SHOULDER, J.RIGHT_SHOULDER)),
    *((root, root + 1, 0.14) for root in (J.LEFT_ELBOW, J.RIGHT_ELBOW)),
    *((root, root + 1, 0.23) for root in (J.LEFT_HIP, J.RIGHT_HIP, J.LEFT_KNEE, J.RIGHT_KNEE)),
)
#: Once there are this many samples, only one in `_THINNING` more is taken.
_SAMPLES, _THINNING = 25, 5


def size_m(joints: Joints) -> float:
    """The height of a person with these bones, however impossible; NaN if no bone is whole."""
    length_m = shares = 0.0
    for start, end, share in _BONES:
        if not isnan(bone_m := dist(joints[start], joints[end])):
            length_m, shares = length_m + bone_m, shares + share
    return length_m / shares if shares else nan


class Stature:
    """The median of the heights that a person's bones have given.

    Attributes:
        metres: At least the usual height until the legs were seen, as the rest says little.
    """

    def __init__(self) -> None:
        self.metres = USUAL_STATURE_M
        self._samples_m: deque[float] = deque(maxlen=_SAMPLES)
        self._seen, self._legs_seen = 0, False

    def see(self, joints: Joints) -> None:
        self._seen += 1
        if len(self._samples_m) == _SAMPLES and self._seen % _THINNING:
            return
        points = PosturePoints.among(joints)
        if isnan(height_m := points.stature_m) and isnan(height_m := size_m(joints)):
            return
        self._legs_seen |= not isnan(points.leg[2][2])
        self._samples_m.append(min(max(height_m, SMALLEST_M), LARGEST_M))
        self.metres = max(median(self._samples_m), 0 if self._legs_seen else USUAL_STATURE_M)
