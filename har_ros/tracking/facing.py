"""The direction that each person faces."""

from math import atan2, hypot, nan

import numpy as np

from har_ros.skeleton import Joint
from har_ros.skeleton import quaternions as quat
from har_ros.tracking.posture import FLAT_TRUNK
from har_ros.tracking.tracker import TrackedFrame

_TRUNK = np.array(
    [Joint.NECK, Joint.LEFT_HIP, Joint.RIGHT_HIP, Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]
)
#: Trackers fold the shoulders together when they see someone from the side.
_SHORTEST_M = 0.1


def facings_rad(frame: TrackedFrame) -> tuple[float, ...]:
    """For each person, counter-clockwise from the x axis of the frame that `places` gives.

    It is where the chest points. If the trunk is flat, it is the way from the hips to the head,
    since trackers cannot tell how someone who lies is rolled. NaN if the joints do not show it.

    >>> from har_ros.sensors.simulated import Person, simulate
    >>> from har_ros.tracking import Tracker
    >>> (facing_rad,) = facings_rad(Tracker().track(simulate([Person()])[0]))
    >>> round(abs(facing_rad))  # towards the sensor
    3
    """
    if not frame.people:
        return ()
    trunks, pose = frame.raw.bodies.positions.take(_TRUNK, 1), frame.raw.sensor_pose
    if pose and not pose.stale:
        trunks = trunks @ quat.to_matrix(np.array(pose.orientation)).T
    heights = frame.bodies.positions[..., 2].take(_TRUNK[:3], 1)
    return tuple(map(_facing_rad, trunks.tolist(), heights.tolist()))


def _facing_rad(trunk: list[list[float]], heights: list[float]) -> float:
    neck, left_hip, right_hip, left, right = trunk
    x = neck[0] - (left_hip[0] + right_hip[0]) / 2
    y = neck[1] - (left_hip[1] + right_hip[1]) / 2
    length_m = hypot(x, y, neck[2] - (left_hip[2] + right_hip[2]) / 2)
    if not heights[0] - (heights[1] + heights[2]) / 2 < FLAT_TRUNK * length_m:
        x, y = left[1] - right[1], right[0] - left[0]
    return atan2(y, x) if hypot(x, y) > _SHORTEST_M else nan
