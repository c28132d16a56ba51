"""What the nodes that take `skeletons` share: one tracker a process, and one id a person."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import scipy.optimize  # noqa: F401  The tracker's first use of it would hold frames up.
from rclpy.qos import DurabilityPolicy, QoSProfile

from har_ros.msg import PersonIds, SkeletonFrame
from har_ros.nodes import messages
from har_ros.nodes.frame_publisher import FrameEnvelope
from har_ros.nodes.origin import ReplayDetector
from har_ros.nodes.parameters import Setting, levelling_settings
from har_ros.nodes.stage import Stage
from har_ros.skeleton import MAX_BODIES
from har_ros.skeleton.messages import SkeletonMessages
from har_ros.tracking import LevellingSettings, Tracker

#: A node that restarts learns who is who at once.
_KEPT = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class _SkeletonStream:
    """One topic's frames, for all the active `nodes` of this process that read it alike.

    Attributes:
        trackers: For live frames and for replayed ones, which may come mixed.
    """

    def __init__(self, levelling: LevellingSettings) -> None:
        self.nodes: list[SkeletonStage] = []
        self.messages = SkeletonMessages()
        self.trackers = {replayed: Tracker(levelling) for replayed in (False, True)}
        self.latest = self.trackers[False]


@cache
def _stream(topic: str, lossless: bool, levelling: LevellingSettings) -> _SkeletonStream:
    return _SkeletonStream(levelling)


class SkeletonStage(Stage):
    """A node whose `on_frame` gets envelopes with a `TrackedFrame`."""

    def __init__(self, name: str, settings: Sequence[Setting]) -> None:
        super().__init__(name, settings, SkeletonFrame, "skeletons")

    def configure(self) -> None:
        super().configure()
        topic = self.resolve_topic_name(self.topic)
        self._stream = _stream(topic, self.lossless, levelling_settings(self))
        self._detector = ReplayDetector(self, self.topic)

    def activate(self) -> None:
        super().activate()
        self._stream.nodes.append(self)
        self.until_deactivate.callback(self._stream.nodes.remove, self)
        self._ids = self.advertise(PersonIds, "person_ids", _KEPT, self.until_deactivate)
        self.listen(PersonIds, "person_ids", self._on_person_ids, _KEPT)

    def receive(self, message: SkeletonFrame | FrameEnvelope) -> None:
        nodes = sorted(self._stream.nodes, key=lambda node: -node.inbox_frames)
        # The node that drops the fewest frames tracks them, and passes each on to the others.
        if nodes[:1] == [self]:
            self.queue(message, partial(self._read_for, nodes[1:], message))

    def _read_for(self, others: Sequence[Stage], message: Any) -> FrameEnvelope:
        read = cache(partial(self.read, message))
        try:
            return read()
        finally:
            for node in others:
                node.queue(message, read)

    def read(self, message: SkeletonFrame | FrameEnvelope) -> FrameEnvelope:
        frame, sequence, last, replayed = (
            message if isinstance(message, FrameEnvelope) else self._decode(message)
        )
        replayed = replayed or self._detector.replayed(frame.stamp_ns)
        tracker = self._stream.latest = self._stream.trackers[replayed]
        tracked = tracker.track(frame)
        if last:
            tracker.reset()
        return FrameEnvelope(tracked, sequence, last, replayed)

    def tick(self, whole_second: bool) -> None:
        super().tick(whole_second)
        # In a lossless replay every tracker sees every frame, so they agree anyway.
        if self.people and len(self._stream.nodes) == 1 and not self.lossless:
            self._ids.publish(
                messages.from_person_ids(self._stream.latest.person_ids(), self.stage)
            )

    def _on_person_ids(self, message: PersonIds) -> None:
        if message.stage != self.stage:
            for tracker in self._stream.trackers.values():
                tracker.offer(messages.to_person_ids(message), wins_ties=message.stage == "safety")

    def _decode(self, message: SkeletonFrame) -> FrameEnvelope:
        before = self._stream.messages.dropped_bodies
        frame = self._stream.messages.frame(message)
        if count := self._stream.messages.dropped_bodies - before:
            text = f"left out bodies that repeat an id or are beyond the first {MAX_BODIES}"
            for node in self._stream.nodes:
                node.fault("refused_bodies", text, count=count)
        replayed = message.origin == SkeletonFrame.ORIGIN_REPLAY
        return FrameEnvelope(frame, message.sequence, message.end_of_stream, replayed)
