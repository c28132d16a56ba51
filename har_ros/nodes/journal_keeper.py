"""The part of the `care` node that keeps the journal, and answers the `history` service."""

import struct
import time
from concurrent.futures import Future

from rclpy.serialization import deserialize_message
from rclpy.task import Future as RosFuture

from har_ros.care.journal import FILE_NAME, Collector, JournalWriter, Occurrences
from har_ros.care.journal.collector import MOST_SKEW_NS
from har_ros.care.journal.entries import MS_PER_S, NS_PER_MS
from har_ros.errors import HarError
from har_ros.msg import ActivityEvent, ActivityList
from har_ros.nodes import messages, qos
from har_ros.nodes.frame_publisher import LOCAL_INBOXES, FrameEnvelope
from har_ros.nodes.live_alerts import LiveAlerts
from har_ros.nodes.node import ERROR, HarNode, explain
from har_ros.nodes.origin import ReplayDetector
from har_ros.recognition.safety import Alert
from har_ros.skeleton import NS_PER_S, to_ns
from har_ros.skeleton.messages import set_stamp, stamp_to_ns
from har_ros.srv import History

#: Labels and postures are decided five times a second, so most frames say nothing new.
_LOOK_EVERY_NS = to_ns(0.18)
_ANSWER_WITHIN_S = 3.0


class JournalKeeper:
    """Works until deactivation, and never waits for the disk. Call `tick` once a second."""

    def __init__(self, node: HarNode, live: LiveAlerts) -> None:
        self._node = node
        self._writer: JournalWriter | None = None
        self._logged_damage = ""
        #: Each question that is under way: when it is given up, and what its caller waits for.
        self._asked: list[tuple[float, RosFuture]] = []
        service = node.create_service(History, "history", self._serve)
        node.until_deactivate.callback(node.destroy_service, service)
        folder, days = node.state_folder(), node.value("journal_days")
        if folder and days and not live.is_replay:
            self._writer = JournalWriter(folder / FILE_NAME, days)
            node.until_deactivate.callback(self._writer.close)
            self._collector = Collector(self._writer.keep, time.time_ns)
            live.on_list.append(self._on_alerts)
            live.on_closed.append(self._collector.alert)
            self._subscribe()

    @property
    def warning(self) -> str:
        """What has been lost since the node was activated, if anything."""
        if self._writer and self._writer.lost:
            return f"the journal lacks {self._writer.lost} entries that the disk did not take"
        return self._writer.damage if self._writer else ""

    def tick(self) -> None:
        if not self._writer:
            return
        now_s = time.monotonic()
        if self._writer.error:
            self._node.fault("journal_errors", self._writer.error, ERROR)
        if self._writer.damage != self._logged_damage:
            self._logged_damage = self._writer.damage
            self._node.fault("journal_damage", self._logged_damage, ERROR)
        for due_s, waiting in self._asked:
            if now_s > due_s:
                _wake(waiting)
        self._asked = [it for it in self._asked if not it[1].done()]

    def _subscribe(self) -> None:
        node, topics = self._node, ("activities", "events")
        self._players = {topic: ReplayDetector(node, topic) for topic in topics}
        self._looked_at_ns = -_LOOK_EVERY_NS
        self._open_ids: set[str] = set()
        node.listen(ActivityEvent, "events", self._on_event, qos.EVENTS)
        frames = node.create_subscription(
            ActivityList, "activities", self._on_frame, qos.FRAMES_IN, raw=True
        )
        node.until_deactivate.callback(node.destroy_subscription, frames)
        neighbours = LOCAL_INBOXES[frames.topic_name]
        neighbours.append(self._on_frame)
        node.until_deactivate.callback(neighbours.remove, self._on_frame)

    def _is_live(self, topic: str, stamp_ns: int, replayed: bool) -> bool:
        # A rosbag of the nodes' own output has messages that were live when they were recorded.
        return not (replayed or self._players[topic].replayed(stamp_ns))

    def _on_frame(self, frame: bytes | FrameEnvelope) -> None:
        stamp_ns = frame.frame.stamp_ns if isinstance(frame, FrameEnvelope) else _stamp_ns(frame)
        if abs(stamp_ns - self._looked_at_ns) >= _LOOK_EVERY_NS:
            self._looked_at_ns = stamp_ns
            self._node.guarded(self._look_at, frame)

    def _look_at(self, frame: bytes | FrameEnvelope) -> None:
        if not isinstance(frame, FrameEnvelope):
            frame = messages.to_labelled_frame(deserialize_message(frame, ActivityList))
        stamp_ns, _, observing, activities = frame.frame
        if observing and self._is_live("activities", stamp_ns, frame.replayed):
            self._collector.see(stamp_ns, activities)

    def _on_event(self, message: ActivityEvent) -> None:
        if self._is_live("events", stamp_to_ns(message.header.stamp), message.replayed):
            self._collector.event(messages.to_event(message))

    def _on_alerts(self, alerts: list[Alert]) -> None:
        for alert in alerts:
            if alert.id not in self._open_ids:
                self._collector.alert(alert)
        self._open_ids = {alert.id for alert in alerts}

    async def _serve(
        self, request: History.Request, response: History.Response
    ) -> History.Response:
        try:
            last_ms, response.count, *times_ms = await self._look_up(request)
            set_stamp(response.last, (last_ms or 0) * NS_PER_MS)
            response.watched_s, response.in_view_s, response.several_s = (
                time_ms / MS_PER_S for time_ms in times_ms
            )
            response.success = True
        except Exception as error:  # the caller must get an answer
            response.message = explain(error)
        return response

    async def _look_up(self, request: History.Request) -> Occurrences:
        if not self._writer:
            raise HarError(
                "there is no journal: it needs a state_dir, journal_days and live frames"
            )
        since_ms = stamp_to_ns(request.since) // NS_PER_MS
        # Later entries were made while the clock was ahead, and would always be the last.
        until_ms = (time.time_ns() + MOST_SKEW_NS) // NS_PER_MS
        waiting: RosFuture = RosFuture()
        answer: Future[Occurrences] = self._writer.ask(
            lambda journal: journal.occurrences(
                request.label, since_ms, until_ms, alone=request.alone
            )
        )
        self._asked.append((time.monotonic() + _ANSWER_WITHIN_S, waiting))
        answer.add_done_callback(lambda _: self._node.soon(lambda: _wake(waiting)))
        await waiting
        if not answer.done():
            raise HarError(f"cannot read the journal {self._writer.path}: the disk does not answer")
        return answer.result()


def _stamp_ns(serialised: bytes) -> int:
    """A message's header comes straight after CDR's four bytes, which give the byte order."""
    seconds, rest_ns = struct.unpack_from("<iI" if serialised[1] & 1 else ">iI", serialised, 4)
    return seconds * NS_PER_S + rest_ns


def _wake(waiting: RosFuture) -> None:
    if not waiting.done():
        waiting.set_result(None)
