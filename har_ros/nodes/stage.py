"""What the three nodes that take frames share: the inbox, the watchdog and replay progress."""

import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.duration import Duration
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

from har_ros.errors import ModelError, RecordingError
from har_ros.msg import ReplayProgress
from har_ros.nodes import qos
from har_ros.nodes.frame_publisher import LOCAL_INBOXES, FrameEnvelope
from har_ros.nodes.node import ERROR, OK, WARN, HarNode, explain
from har_ros.nodes.origin import UNKNOWN_NODE
from har_ros.nodes.parameters import Setting
from har_ros.skeleton import NS_PER_S, StampGuard, Step

_FRAMES_PER_PROGRESS = qos.LOSSLESS_WINDOW // 3
#: A stamp further than this from the clock is a recording's, and says nothing about latency.
_LONGEST_LATENCY_NS = 60 * NS_PER_S
DELIVERY_TIMEOUT = Duration(seconds=5)


class Stage(HarNode):
    """A node that takes one topic of frames."""

    #: Older frames are dropped, which bounds the delay to half a second at 30 Hz.
    inbox_frames = 15

    def __init__(self, name: str, settings: Sequence[Setting], frame_type: Any, topic: str) -> None:
        super().__init__(name, settings)
        self.stage, self._frame_type, self.topic = name, frame_type, topic
        self._subscribed: list[str] = []

    def read(self, message: Any) -> FrameEnvelope:
        """Unpack a message or an envelope, or refuse it with `RecordingError`."""
        raise NotImplementedError

    def on_frame(self, envelope: FrameEnvelope) -> None:
        """Deal with one frame. `ModelError` says that no frame of this source will do."""
        raise NotImplementedError

    def flush(self) -> None:
        """Frames have ended or stopped: publish what was pending, and start afresh."""

    def output(self, message_type: Any, topic: str, profile: QoSProfile) -> Publisher:
        """A publisher whose subscribers a replay can wait for."""
        self._outputs[topic] = self.advertise(message_type, topic, profile, self.until_cleanup)
        return self._outputs[topic]

    def configure(self) -> None:
        self.lossless: bool = self.value("lossless")
        self._outputs: dict[str, Publisher] = {}
        self._progress = self.advertise(
            ReplayProgress, "replay_progress", qos.REPORTS, self.until_cleanup
        )

    def activate(self) -> None:
        #: Whether usable frames are arriving, and on the steady clock when the last one did.
        self.observing, self._last_frame_at = False, time.monotonic()
        self._timeout_s = self.value("frame_timeout_s")
        self._inbox: deque[tuple[Any, Callable[[], FrameEnvelope], float]] = deque(
            maxlen=None if self.lossless else self.inbox_frames
        )
        self._draining_soon = False
        self._guard = StampGuard()
        self._sequence = 0
        self._finished, self._error = False, ""
        self._slowest_s = 0.0
        self._latency_ns: int | None = None
        self.until_deactivate.callback(self._end_stream)
        self.until_deactivate.callback(self._inbox.clear)
        profile = qos.FRAMES_LOSSLESS if self.lossless else qos.FRAMES_IN
        self.listen(self._frame_type, self.topic, self.receive, profile)
        if not self.lossless:
            neighbours = LOCAL_INBOXES[self.resolve_topic_name(self.topic)]
            neighbours.append(self.receive)
            self.until_deactivate.callback(neighbours.remove, self.receive)

    def tick(self, whole_second: bool) -> None:
        silent = time.monotonic() - self._last_frame_at > self._timeout_s
        # A lossless result must not depend on how long a frame takes to come.
        if silent and self.observing and not self.lossless and not self._inbox:
            self.get_logger().warning(f"frames on {self.topic} have stopped")
            self._end_stream()
        if self._progress.get_subscription_count():
            self._subscribed = [name for name, out in self._outputs.items() if self._is_read(out)]
            # A paced replay starts on this report, and does not send its first frames again.
            if self.lossless or self.count_publishers(self.topic):
                self._report_progress()

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        values: dict[str, object] = {"slowest_frame_ms": round(self._slowest_s * 1e3, 1)}
        self._slowest_s = 0.0
        if not self.observing:
            return WARN, f"no frames on {self.resolve_topic_name(self.topic)}", values
        if self._latency_ns is not None and abs(self._latency_ns) < _LONGEST_LATENCY_NS:
            values["latency_ms"] = round(self._latency_ns / 1e6, 1)
        self._latency_ns = None
        return OK, "running", values

    def receive(self, message: Any) -> None:
        """Take a message or, from any thread, an envelope."""
        self.queue(message, partial(self.read, message))

    def queue(self, message: Any, read: Callable[[], FrameEnvelope]) -> None:
        """Keep a message until the executor is free to `read` it.

        The executor's own queue has no bound: if the work were done here, an overload would make
        that grow, and the timers would wait behind it.
        """
        if len(self._inbox) == self._inbox.maxlen and not message.sequence:
            self._dropped(1)
        self._inbox.append((message, read, time.monotonic()))
        if not self._draining_soon:
            self._draining_soon = True
            self.soon(self._drain)

    def _drain(self) -> None:
        self._draining_soon = False
        for _ in range(len(self._inbox) if self.active else 0):
            message, read, arrived_at = self._inbox.popleft()
            self._follow_sequence(message.sequence)
            if self._take(read):
                self._slowest_s = max(self._slowest_s, time.monotonic() - arrived_at)
                if self._latency_ns is None:
                    self._latency_ns = self.now_ns() - (self._guard.last_ns or 0)
            if message.end_of_stream:
                self._finish_stream()
            elif self.lossless and self._sequence % _FRAMES_PER_PROGRESS == 0:
                self._report_progress()

    def _follow_sequence(self, sequence: int) -> None:
        if sequence == 1:
            self._error = ""
            if self.observing and self._sequence > 1:
                self._end_stream()
        elif sequence > self._sequence + 1 and (self._sequence or self.lossless):
            self._dropped(sequence - self._sequence - 1)
        self._sequence, self._finished = sequence, False

    def _dropped(self, count: int) -> None:
        text = f"dropped frames of {self.topic}: the machine or the link is overloaded"
        self.fault("dropped", text, count=count)
        if self.lossless:
            self._error = "it has missed frames; was it restarted?"

    def _take(self, read: Callable[[], FrameEnvelope]) -> bool:
        """Deal with a frame, and say whether it was of use."""
        try:
            envelope = read()
            self.on_frame(envelope)
        except RecordingError as error:
            self.fault("refused", f"refused a frame: {error}")
        except Exception as error:  # in one process, the other nodes must outlive this one's fault
            self._error = explain(error)
            known = isinstance(error, ModelError)
            self.fault("errors", self._error if known else traceback.format_exc(), ERROR)
        else:
            return self._note_frame(envelope.frame.stamp_ns, len(envelope.frame.people))
        return False

    def _note_frame(self, stamp_ns: int, people: int) -> bool:
        if self._guard.step(stamp_ns) is Step.DROP:
            self.fault("out_of_order", "skipped a frame whose stamp repeats or steps back")
            return False
        self.observing, self._last_frame_at = True, time.monotonic()
        self.counts["frames"] += 1
        self.people = people
        return True

    def _end_stream(self) -> None:
        self.observing, self.people, self._guard = False, 0, StampGuard()
        self.flush()

    def _finish_stream(self) -> None:
        self._end_stream()
        if self.lossless:
            for publisher in self._outputs.values():
                publisher.wait_for_all_acked(DELIVERY_TIMEOUT)
        self._finished = True
        self._report_progress()

    def _is_read(self, output: Publisher) -> bool:
        """Whether a user's program has subscribed. The `care` node always does."""
        readers = self.get_subscriptions_info_by_topic(output.topic_name)
        ours = sum(reader.node_name in ("care", UNKNOWN_NODE) for reader in readers)
        return min(len(readers), output.get_subscription_count()) > ours

    def _report_progress(self) -> None:
        if not self._progress.get_subscription_count():
            return
        report = ReplayProgress(
            stage=self.stage,
            lossless=self.lossless,
            subscribed=self._subscribed,
            sequence=self._sequence,
            finished=self._finished,
            error=self._error,
        )
        report.header.stamp = self.get_clock().now().to_msg()
        self._progress.publish(report)
