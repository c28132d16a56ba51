"""The driver's side of `source:=image`: the subscriptions to a camera driver's topics."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from har_ros.errors import SensorError
from har_ros.nodes import qos
from har_ros.nodes.node import HarNode
from har_ros.nodes.origin import ReplayDetector
from har_ros.recordings.rosbag.names import CAMERA_INFO_TYPE, IMAGE_TYPES
from har_ros.recordings.video import open_finder
from har_ros.recordings.video.image_messages import info_topic_of, stamp_of
from har_ros.sensors import State, Status
from har_ros.sensors.camera.images import ImageSource
from har_ros.skeleton import Frame

_IMAGES = dict(zip(IMAGE_TYPES, (Image, CompressedImage), strict=True))
_SILENCE_S = 3.0


class _Input:
    """A subscription that takes its type and its reliability from the topic's publishers."""

    def __init__(
        self, node: HarNode, topic: str, types: dict[str, Any], take: Callable[[Any, int], None]
    ) -> None:
        self._node, self._topic, self._types = node, topic, types
        self._callback = lambda message: take(message, node.now_ns())
        self._subscription: Subscription | None = None
        self._offered: tuple[str, bool] | None = None

    def follow_publishers(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        if not (ends := [end for end in publishers if end.topic_type in self._types]):
            return
        kind = min(end.topic_type for end in ends)
        reliable = all(end.qos_profile.reliability == ReliabilityPolicy.RELIABLE for end in ends)
        if (kind, reliable) != self._offered:
            if self._subscription:
                self._node.destroy_subscription(self._subscription)
            profile = qos.PICTURES_IN if reliable else qos.NEWEST_IN
            self._subscription = self._node.listen(
                self._types[kind], self._topic, self._callback, profile
            )
            self._offered = kind, reliable


class ImageBridge:
    """A `Source`. The executor only hands messages over, so the pose network holds up no alert."""

    def __init__(self, node: HarNode) -> None:
        self._node = node
        self._topic = self._resolved(node.value("image_topic"))
        depth = node.value("depth_topic") and self._resolved(node.value("depth_topic"))
        info = self._resolved(node.value("camera_info_topic") or info_topic_of(self._topic))
        if depth == self._topic:
            raise SensorError(
                "image_topic is for colour and depth_topic for depth; they are the same"
            )
        self._images = ImageSource(open_finder(node.value("fov_deg") or None), self._topic, depth)
        self._inputs = [
            _Input(node, info, {CAMERA_INFO_TYPE: CameraInfo}, self._images.add_info),
            *([_Input(node, depth, _IMAGES, self._images.add_depth)] if depth else []),
            _Input(node, self._topic, _IMAGES, self._on_colour),
        ]
        self._detector, self._replayed = ReplayDetector(node, self._topic), False
        self._heard_at = time.monotonic()
        self.subscribe()

    @property
    def status(self) -> Status:
        status = self._images.status
        if time.monotonic() - self._heard_at > _SILENCE_S:
            status = self._why_silent()
        return Status(status.state, status.detail, dict(self._images.counters), self._replayed)

    def subscribe(self) -> None:
        """For the driver to call now and then, since cameras come and go."""
        for each in self._inputs:
            each.follow_publishers()

    def read(self, timeout_s: float) -> Frame | None:
        return self._images.read(timeout_s)

    def close(self) -> None:
        """The node ends the subscriptions."""

    def _resolved(self, topic: str) -> str:
        try:
            return str(self._node.resolve_topic_name(topic))
        except (InvalidTopicNameException, RuntimeError) as error:
            raise SensorError(f"{topic!r} is not the name of a topic") from error

    def _on_colour(self, message: Any, arrival_ns: int) -> None:
        self._heard_at = time.monotonic()
        self._replayed = self._detector.replayed(stamp_of(message, arrival_ns))
        self._images.add_colour(message, arrival_ns)

    def _why_silent(self) -> Status:
        types = {end.topic_type for end in self._node.get_publishers_info_by_topic(self._topic)}
        if types & _IMAGES.keys():
            advice = "check the camera's cable, or whether its driver fills another topic"
            return Status(State.UNPLUGGED, f"{self._topic} is silent; {advice}")
        if types:
            return Status(State.READ_ERROR, f"{self._topic} is a {min(types)}, which is no image")
        graph = self._node.get_topic_names_and_types()
        others = [name for name, kinds in graph if _IMAGES.keys() & kinds and name != self._topic]
        advice = f"set image_topic, as to {others[0]}" if others else "start the camera's driver"
        return Status(State.NO_SENSOR, f"nothing publishes {self._topic}; {advice}")
