"""Skeletons from the `MarkerArray` of the Azure Kinect ROS driver, live or from a bag."""

from collections import defaultdict
from itertools import compress
from typing import Any

import numpy as np

from har_ros.errors import RecordingError
from har_ros.skeleton import MAX_BODIES, Frame
from har_ros.skeleton.layouts import AZURE
from har_ros.skeleton.messages import stamp_to_ns

MARKER_ARRAY_TYPE = "visualization_msgs/msg/MarkerArray"

_JOINTS = 32
_OLD_SDK_JOINTS = 26
#: The driver numbers its markers `body * 100 + joint`.
_IDS_PER_BODY = 100
_MM_PER_M = 1000


class AzureMarkers:
    """Turns one topic's messages, rclpy's or rosbags' alike, into frames.

    An empty array has no stamp, and the driver's stamps may be far from the time of arrival: a
    bag may be recorded on another machine. So an empty room is dated from the last stamp seen.
    """

    def __init__(self) -> None:
        self._stamp_minus_arrival_ns = 0

    def frame(self, message: Any, arrival_ns: int) -> Frame:
        """Convert one message, or raise `RecordingError` if it does not hold whole bodies."""
        if not len(message.markers):
            stamp_ns = arrival_ns + self._stamp_minus_arrival_ns
            return Frame(stamp_ns, layout=AZURE.name)
        ids, poses = _poses_by_body(message.markers)
        stamp_ns = stamp_to_ns(message.markers[0].header.stamp)
        self._stamp_minus_arrival_ns = stamp_ns - arrival_ns
        with np.errstate(over="ignore", invalid="ignore"):
            bodies = AZURE.to_bodies(poses[..., :3] * _MM_PER_M, poses[..., 3:])
        present = bodies.present
        return Frame(stamp_ns, tuple(compress(ids, present)), bodies[present], AZURE.name)


def _poses_by_body(markers: Any) -> tuple[list[int], np.ndarray]:
    """Body ids, and `(bodies, 32, 7)` of position and wxyz quaternion in the SDK's joint order."""
    if len(markers) > MAX_BODIES * _JOINTS:
        raise RecordingError(
            f"{len(markers)} markers in one array are more than {MAX_BODIES} Azure Kinect bodies"
        )
    joints_of = defaultdict(list)
    for marker in markers:
        body, joint = divmod(int(marker.id), _IDS_PER_BODY)
        p, q = marker.pose.position, marker.pose.orientation
        joints_of[body].append((joint, p.x, p.y, p.z, q.w, q.x, q.y, q.z))
    ids = sorted(joints_of)
    for body in ids:
        joints_of[body].sort()
        _check_body(body, [row[0] for row in joints_of[body]])
    return ids, np.array([joints_of[body] for body in ids])[..., 1:]


def _check_body(body: int, joints: list[int]) -> None:
    if joints == list(range(_OLD_SDK_JOINTS)):
        raise RecordingError(
            f"body {body} has {_OLD_SDK_JOINTS} joints, as early Azure Kinect Body Tracking "
            f"SDKs gave; update the SDK to one that gives {_JOINTS}"
        )
    if body < 0 or joints != list(range(_JOINTS)):
        raise RecordingError(
            f"these markers are not Azure Kinect bodies: expected ids body * 100 + joint with "
            f"joints 0 to {_JOINTS - 1} once each, but body {body} has {len(joints)} markers"
        )
