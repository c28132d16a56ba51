"""The driver's side of `source:=image`: the subscriptions to a camera driver's topics."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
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
        self._unheard: list[tuple[str, dict[str, Any], Callable[[Any, int], None]]] = [
            (info, {CAMERA_INFO_TYPE: CameraInfo}, self._images.add_info),
            *([(depth, _IMAGES, self._images.add_depth)] if depth else []),
            (self._topic, _IMAGES, self._on_colour),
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
        """Subscribe to each topic once it has a publisher, who tells its type."""
        for entry in list(self._unheard):
            topic, types, take = entry
            publishers = self._node.get_publishers_info_by_topic(topic)
            if known := [end for end in publishers if end.topic_type in types]:
                self._unheard.remove(entry)
                self._listen(types[known[0].topic_type], topic, take)

    def read(self, timeout_s: float) -> Frame | None:
        return self._images.read(timeout_s)

    def close(self) -> None:
        """The node ends the subscriptions."""

    def _resolved(self, topic: str) -> str:
        try:
            return str(self._node.resolve_topic_name(topic))
        except (InvalidTopicNameException, RuntimeError) as error:
            raise SensorError(f"{topic!r} is not the name of a topic") from error

    def _listen(self, message_type: Any, topic: str, take: Callable[[Any, int], None]) -> None:
        node = self._node
        node.listen(message_type, topic, lambda m: take(m, node.now_ns()), qos.NEWEST_IN)

    def _on_colour(self, message: Any, arrival_ns: int) -> None:
        self._heard_at = time.monotonic()
        self._replayed = self._detector.replayed(stamp_of(message, arrival_ns))
        self._images.add_colour(message, arrival_ns)

    def _why_silent(self) -> Status:
        types = {end.topic_type for end in self._node.get_publishers_info_by_topic(self._topic)}
        if types & _IMAGES.keys():
            return Status(State.UNPLUGGED, f"{self._topic} is silent; check the camera's cable")
        if types:
            return Status(State.READ_ERROR, f"{self._topic} is a {min(types)}, which is no image")
        graph = self._node.get_topic_names_and_types()
        others = [name for name, kinds in graph if _IMAGES.keys() & kinds and name != self._topic]
        advice = f"set image_topic, as to {others[0]}" if others else "start the camera's driver"
        return Status(State.NO_SENSOR, f"nothing publishes {self._topic}; {advice}")
