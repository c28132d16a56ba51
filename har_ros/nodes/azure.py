"""The driver's `azure` source: the official Azure Kinect driver's markers."""

import time

from visualization_msgs.msg import MarkerArray

from har_ros.errors import RecordingError
from har_ros.nodes import qos
from har_ros.nodes.node import ERROR, HarNode
from har_ros.nodes.origin import ReplayDetector
from har_ros.nodes.skeleton_publisher import SkeletonPublisher
from har_ros.sensors import State, Status
from har_ros.skeleton.azure_markers import AzureMarkers

_SILENCE_S = 2.0


class AzureBridge:
    """Republishes each marker array as a skeleton frame, while the driver is active."""

    def __init__(self, node: HarNode, publisher: SkeletonPublisher) -> None:
        self._node, self._publisher, self._topic = node, publisher, node.value("azure_topic")
        self._markers, self._detector = AzureMarkers(), ReplayDetector(node, self._topic)
        self._state, self._heard_at = State.STARTING, time.monotonic()
        node.listen(MarkerArray, self._topic, self._on_markers, qos.NEWEST_IN)

    @property
    def status(self) -> Status:
        if time.monotonic() - self._heard_at < _SILENCE_S:
            return Status(self._state)
        if self._node.count_publishers(self._node.resolve_topic_name(self._topic)):
            return Status(State.UNPLUGGED, f"{self._topic} is silent; check the sensor's cable")
        return Status(
            State.NO_SENSOR,
            f"nothing publishes {self._topic}; start the Azure Kinect driver with "
            "body_tracking_enabled:=true",
        )

    def _on_markers(self, message: MarkerArray) -> None:
        self._heard_at = time.monotonic()
        try:
            frame = self._markers.frame(message, self._node.now_ns())
            self._publisher.send(frame, replayed=self._detector.replayed(frame.stamp_ns))
            self._state = State.of(frame)
        except RecordingError as error:
            self._state = State.READ_ERROR
            self._node.fault("refused", f"refused markers: {error}", ERROR)
