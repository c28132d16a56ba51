"""Where the sensor is when it takes a frame: from TF, or from odometry and a mounting pose."""

from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rclpy.time import Time
from transforms3d.euler import euler2quat

from har_ros.errors import SensorError
from har_ros.nodes import qos
from har_ros.nodes.node import HarNode
from har_ros.skeleton import MAX_STEP_NS, Floats, SensorPose, to_ns
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.messages import stamp_to_ns

#: The span over which the sensor's speed is taken, to carry its last pose on to a newer frame.
_SPEED_SPAN_NS = to_ns(0.05)
_ODOMETRY_KEPT = 500
#: Until the first pose comes. With none at all, the sensor would be taken to stand still.
UNKNOWN_POSE = SensorPose("unknown", (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), stale=True)


class _Sample(NamedTuple):
    stamp_ns: int
    position: Floats
    orientation: Floats

    @classmethod
    def of(cls, stamp: Any, p: Any, q: Any) -> "_Sample":
        orientation = quat.unit(np.array([q.x, q.y, q.z, q.w]))
        sample = cls(stamp_to_ns(stamp), np.array([p.x, p.y, p.z]), orientation)
        if not np.isfinite([*sample.position, *orientation]).all():
            raise SensorError("the robot's pose holds NaN or a zero quaternion")
        return sample

    def towards(self, later: "_Sample", stamp_ns: int) -> "_Sample":
        """The pose at a stamp between the two samples, or a little beyond either."""
        share = (stamp_ns - self.stamp_ns) / max(later.stamp_ns - self.stamp_ns, 1)
        aim = later.orientation * np.copysign(1, self.orientation @ later.orientation)
        return _Sample(
            stamp_ns,
            self.position + share * (later.position - self.position),
            quat.unit(self.orientation + share * (aim - self.orientation)),
        )

    def as_pose(self, fixed_frame: str, stale: bool) -> SensorPose:
        position, orientation = self.position.tolist(), self.orientation.tolist()
        return SensorPose(fixed_frame, tuple(position), tuple(orientation), stale)


def _pose_at(samples: Sequence[_Sample], stamp_ns: int, max_age_ns: int, frame: str) -> SensorPose:
    """Interpolate, or carry the newest sample on: a frame often arrives before its pose does."""
    after = min(bisect_left(samples, stamp_ns, key=lambda s: s.stamp_ns), len(samples) - 1)
    later = samples[after]
    before = bisect_left(samples, later.stamp_ns - _SPEED_SPAN_NS, key=lambda s: s.stamp_ns)
    earlier = samples[max(after - 1 if later.stamp_ns >= stamp_ns else before - 1, 0)]
    nearest = min(earlier, later, key=lambda sample: abs(sample.stamp_ns - stamp_ns))
    if abs(nearest.stamp_ns - stamp_ns) > max_age_ns:
        return nearest.as_pose(frame, stale=True)
    return earlier.towards(later, stamp_ns).as_pose(frame, stale=False)


class OdometryPoses:
    """For a sensor fixed to a base that publishes `nav_msgs/Odometry`."""

    def __init__(self, node: HarNode) -> None:
        from nav_msgs.msg import Odometry

        self._node, self._topic = node, node.value("odometry_topic")
        self._max_age_ns = to_ns(node.value("max_pose_age_s"))
        self._mount_position = np.array(node.value("mount_xyz"))
        self._mount_orientation = np.roll(euler2quat(*np.radians(node.value("mount_rpy_deg"))), -1)
        self._target, self._fixed_frame = node.value("target_frame"), ""
        self._samples: deque[_Sample] = deque(maxlen=_ODOMETRY_KEPT)
        node.listen(Odometry, self._topic, self._on_odometry, qos.FRAMES_IN)

    def lookup(self, stamp_ns: int, frame_id: str) -> SensorPose:
        """The pose at a stamp. Raises `SensorError` while none has ever been known."""
        if not (samples := tuple(self._samples)):
            raise SensorError(f"no usable odometry has arrived on {self._topic}")
        return _pose_at(samples, stamp_ns, self._max_age_ns, self._fixed_frame)

    def _on_odometry(self, message: Any) -> None:
        pose, frame = message.pose.pose, message.header.frame_id
        try:
            if not frame or frame != (self._target or frame):
                raise SensorError(f"its frame is '{frame}', but target_frame is '{self._target}'")
            base = _Sample.of(message.header.stamp, pose.position, pose.orientation)
        except SensorError as error:
            self._node.fault("odometry_refused", f"refused odometry on {self._topic}: {error}")
            return
        if self._samples and base.stamp_ns <= self._samples[-1].stamp_ns:
            self._samples.clear()  # a looping bag or a restarted base
        self._fixed_frame = frame
        self._samples.append(
            _Sample(
                base.stamp_ns,
                base.position + quat.rotate(base.orientation, self._mount_position),
                quat.multiply(base.orientation, self._mount_orientation),
            )
        )


class TfPoses:
    """For a sensor anywhere in the TF tree, such as on a head that turns."""

    def __init__(self, node: HarNode) -> None:
        try:
            import tf2_ros
        except ImportError as error:
            raise SensorError(
                "target_frame needs tf2_ros, which is not installed; install it, or set "
                "odometry_topic, mount_xyz and mount_rpy_deg"
            ) from error
        self._target = node.value("target_frame")
        self._max_age_ns = to_ns(node.value("max_pose_age_s"))
        self._tf_error = tf2_ros.TransformException
        self._buffer = tf2_ros.Buffer()
        self._last: _Sample | None = None
        self._last_stamp_ns = 0
        listener = tf2_ros.TransformListener(self._buffer, node)
        node.until_deactivate.callback(listener.unregister)

    def lookup(self, stamp_ns: int, frame_id: str) -> SensorPose:
        """The pose at a stamp. Raises `SensorError` while none has ever been known."""
        if stamp_ns < self._last_stamp_ns - MAX_STEP_NS:
            self._buffer.clear()  # a looping bag: TF would ignore everything as too old
        self._last_stamp_ns = stamp_ns
        try:
            self._last = self._sample(frame_id, 0)
            # A chain of static transforms has the stamp 0, and holds at any time.
            if self._last.stamp_ns == 0 or self._last.stamp_ns >= stamp_ns:
                return self._sample(frame_id, stamp_ns).as_pose(self._target, stale=False)
            earlier = self._sample(frame_id, self._last.stamp_ns - _SPEED_SPAN_NS)
            return _pose_at([earlier, self._last], stamp_ns, self._max_age_ns, self._target)
        except self._tf_error as error:
            if self._last is None:
                raise SensorError(f"TF has no pose of {frame_id}: {error}") from error
            return self._last.as_pose(self._target, stale=True)

    def _sample(self, frame_id: str, stamp_ns: int) -> _Sample:
        at = Time(nanoseconds=max(stamp_ns, 0))
        found = self._buffer.lookup_transform(self._target, frame_id, at)
        return _Sample.of(found.header.stamp, found.transform.translation, found.transform.rotation)


def open_poses(node: HarNode) -> OdometryPoses | TfPoses | None:
    """The source of poses that the driver's parameters ask for, until it is deactivated."""
    if node.value("odometry_topic"):
        return OdometryPoses(node)
    return TfPoses(node) if node.value("target_frame") else None
