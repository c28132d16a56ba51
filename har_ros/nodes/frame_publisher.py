"""Publishes frames, or hands them straight over when every subscriber is in this process."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.publisher import Publisher

from har_ros.recognition import Activity

#: For each full topic name, the inboxes of this process's nodes that subscribe to it.
LOCAL_INBOXES: defaultdict[str, list[Callable[[Any], None]]] = defaultdict(list)


class FrameEnvelope(NamedTuple):
    """A frame as the core has it, with the fields that only its message would carry."""

    frame: Any
    sequence: int
    end_of_stream: bool
    replayed: bool = False


class LabelledFrame(NamedTuple):
    """What an `ActivityList` says of one frame."""

    stamp_ns: int
    frame_id: str
    observing: bool
    activities: list[Activity]


class FramePublisher:
    """rclpy has no intra-process path, and a trip through DDS costs more than most frames do."""

    def __init__(self, publisher: Publisher, to_message: Callable[[FrameEnvelope], Any]) -> None:
        self._publisher, self._to_message = publisher, to_message
        self._inboxes = LOCAL_INBOXES[publisher.topic_name]

    def send(self, envelope: FrameEnvelope) -> None:
        if self._inboxes and self._publisher.get_subscription_count() <= len(self._inboxes):
            for receive in self._inboxes:
                receive(envelope)
        else:
            self._publisher.publish(self._to_message(envelope))
