"""The driver's side of a source that is another program's topic."""

import time
from importlib import import_module
from typing import Any

from har_ros.errors import RecordingError
from har_ros.nodes import qos
from har_ros.nodes.node import ERROR, HarNode
from har_ros.nodes.origin import ReplayDetector
from har_ros.nodes.skeleton_publisher import SkeletonPublisher
from har_ros.sensors import State, Status
from har_ros.sensors.sources import TopicSource

_SILENCE_S = 2.0


class TopicBridge:
    """Republishes each message as a skeleton frame, while the driver is active."""

    def __init__(self, node: HarNode, publisher: SkeletonPublisher, source: TopicSource) -> None:
        self._node, self._publisher, self._topic = (
            node,
            publisher,
            node.value(source.topic_parameter),
        )
        self._convert, self._advice = source.converter(), source.advice
        self._detector = ReplayDetector(node, self._topic)
        self._state, self._heard_at = State.STARTING, time.monotonic()
        module, name = source.message_type
        node.listen(
            getattr(import_module(module), name), self._topic, self._on_message, qos.NEWEST_IN
        )

    @property
    def status(self) -> Status:
        if time.monotonic() - self._heard_at < _SILENCE_S:
            return Status(self._state)
        if self._node.count_publishers(self._node.resolve_topic_name(self._topic)):
            return Status(State.UNPLUGGED, f"{self._topic} is silent; check the sensor's cable")
        return Status(State.NO_SENSOR, f"nothing publishes {self._topic}; {self._advice}")

    def _on_message(self, message: Any) -> None:
        self._heard_at = time.monotonic()
        try:
            frame = self._convert(message, self._node.now_ns())
            self._publisher.send(frame, replayed=self._detector.replayed(frame.stamp_ns))
            self._state = State.of(frame)
        except RecordingError as error:
            self._state = State.READ_ERROR
            self._node.fault("refused", f"refused a message on {self._topic}: {error}", ERROR)
