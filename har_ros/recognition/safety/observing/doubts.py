"""Why someone in view could be on the floor unnoticed."""

from math import dist, hypot, inf, isnan
from typing import NamedTuple

from har_ros.recognition.safety.observing.figure import Joints
from har_ros.skeleton import Joint
from har_ros.tracking.posture import Point, middle


class Doubt(NamedTuple):
    """A cause in a fixed sentence, which is reported after `patience_s` or before `on_floor`."""

    text: str
    patience_s: float = 2.0


TOO_FEW_JOINTS = Doubt(
    "too few of someone's joints are tracked to place their trunk; move the sensor so that it sees "
    "more of them"
)
PINNED_HIPS = Doubt(
    "the hips never move, as in hip-centred coordinates, so falls cannot be seen; give positions "
    "relative to the sensor"
)
NOT_METRES = Doubt("a body is tens of metres tall; give positions in metres")
#: It is most often of someone on a chair, so it waits as long as it can.
NO_FLOOR = Doubt(
    "someone may be on the floor, but nothing has shown where the floor is; walk about in full "
    "view, or set sensor_height_m and sensor_pitch_deg",
    inf,
)
#: For a flat trunk, which may stand before a turned sensor. A reach for something is shorter.
NO_UP = NO_FLOOR._replace(patience_s=4.0)

#: No sensor sees hips this close to itself.
_AT_SENSOR_M = 0.2
#: Hips that keep within the first while the head moves by the second are held by the coordinates.
_FIXED_M, _SWAY_M = 0.002, 0.25


class PinnedHips:
    """Tells whether one person's joints are given relative to their own hips."""

    def __init__(self) -> None:
        self.found = False
        self._first: tuple[Point, Point] | None = None
        self._at_sensor = self._fixed = True
        self._swayed = False

    @property
    def ruled_out(self) -> bool:
        return not (self._at_sensor or self._fixed)

    def see(self, joints: Joints) -> None:
        """Take the joints as the sensor gave them."""
        hips, head = middle(joints[Joint.LEFT_HIP], joints[Joint.RIGHT_HIP]), joints[Joint.HEAD]
        if isnan(hips[2]):
            return
        self._first = first_hips, first_head = self._first or (hips, head)
        self._at_sensor &= hypot(*hips) < _AT_SENSOR_M
        self._fixed &= dist(hips, first_hips) < _FIXED_M
        self._swayed |= dist(head, first_head) > _SWAY_M
        self.found = self._at_sensor or (self._fixed and self._swayed)
