"""Why someone in view could be on the floor unnoticed."""

from math import dist, hypot, isnan

from har_ros.recognition.safety.observing.figure import Figure, Joints
from har_ros.recognition.safety.observing.stance import FLAT_TRUNK
from har_ros.skeleton import Joint, to_ns
from har_ros.tracking.posture import Point, middle

TOO_FEW_JOINTS = (
    "too few of someone's joints are tracked to place their trunk; move the sensor so that it sees "
    "more of them"
)
PINNED_HIPS = (
    "the hips never move, as in hip-centred coordinates, so falls cannot be seen; give positions "
    "relative to the sensor"
)
NOT_METRES = "a body is tens of metres tall; give positions in metres"
NO_FLOOR = (
    "someone lies or sits with level legs, and nothing has shown where the floor is; set "
    "sensor_height_m and sensor_pitch_deg, or stand in full view"
)
NO_UP = (
    "nothing has shown which way is up, so lying cannot be told from standing; set "
    "sensor_pitch_deg and sensor_height_m, or walk about in full view"
)

#: No sensor sees hips this close to itself.
_AT_SENSOR_M = 0.2
#: Hips that keep within the first while the head moves by the second are held by the coordinates.
_FIXED_M, _SWAY_M = 0.002, 0.25
_LEVEL_LEG = 0.2
#: Bending down to reach something takes no longer.
_REACH_NS = to_ns(2)


class FloorDoubt:
    """Tells whether one person is posed as on a floor, while the floor's height is a guess."""

    def __init__(self, stamp_ns: int) -> None:
        self._clear_ns = stamp_ns

    def see(self, stamp_ns: int, figure: Figure | None, up_known: bool) -> str:
        """The doubt, if any. `figure` is None if it is settled whether they are down."""
        if figure is None or not (
            figure.trunk_slope < FLAT_TRUNK or abs(figure.leg_slope) < _LEVEL_LEG
        ):
            self._clear_ns = stamp_ns
        if stamp_ns - self._clear_ns < _REACH_NS:
            return ""
        return NO_FLOOR if up_known else NO_UP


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
