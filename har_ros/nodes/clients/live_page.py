"""Feeds the page of `har view` from the running nodes, and passes its requests on to them."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from har_ros.errors import HarError
from har_ros.msg import ActivityList, AlertList, FeatureFrame, SkeletonFrame
from har_ros.nodes import qos
from har_ros.nodes.clients.client import REPLY_S
from har_ros.nodes.clients.display import live_alert_line
from har_ros.nodes.messages import to_activity, to_feature_frame
from har_ros.skeleton import Frame
from har_ros.skeleton.messages import SkeletonMessages
from har_ros.srv import Acknowledge, Snooze
from har_ros.tracking import Tracker
from har_ros.views.page.live.health import Report
from har_ros.views.page.live.room import FRESH_S, Picture, Room
from har_ros.views.page.live.routes import RATE_HZ, live_routes
from har_ros.views.page.server import serving

#: Features come up to this many frames after their skeletons.
_KEPT_FRAMES = 30


class LivePage:
    """Subscribes to the nodes' topics. Call `update` often, on the thread that spins `node`."""

    def __init__(self, node: Node, journal: Path | None, port: int = 0) -> None:
        """A demo has no `journal`."""
        self._node, self._journal, self._port = node, journal, port
        self._room = Room(node.get_namespace(), time.monotonic(), is_demo=journal is None)
        self._skeletons: deque[SkeletonFrame] = deque(maxlen=_KEPT_FRAMES)
        self._newest: SkeletonFrame | FeatureFrame | None = None
        self._features_s = self._refreshed_s = -FRESH_S
        self._adapter, self._tracker = SkeletonMessages(), Tracker()
        node.create_subscription(SkeletonFrame, "skeletons", self._on_skeletons, qos.NEWEST_IN)
        node.create_subscription(FeatureFrame, "features", self._on_features, qos.NEWEST_IN)
        node.create_subscription(ActivityList, "activities", self._on_activities, qos.NEWEST_IN)
        node.create_subscription(AlertList, "alerts", self._on_alerts, qos.ALERTS)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, qos.REPORTS)
        self._acknowledge: Any = node.create_client(Acknowledge, "acknowledge")
        self._snooze: Any = node.create_client(Snooze, "snooze")

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Serve the page, and print its address."""
        routes = live_routes(
            self._room,
            self._journal,
            lambda id_, by, note: _call(self._acknowledge, id=id_, by=by, note=note),
            lambda duration_s: _call(self._snooze, duration_s=duration_s),
        )
        with serving("live.html", routes, self._port) as address:
            print(f"Open {address}\nCtrl-C ends it.", flush=True)
            yield

    def update(self) -> None:
        now_s = time.monotonic()
        if now_s - self._refreshed_s < 1 / RATE_HZ:
            return
        self._refreshed_s, newest, self._newest = now_s, self._newest, None
        if newest:
            with suppress(HarError):  # the nodes report a bad frame
                self._room.see_picture(now_s, self._picture(newest))
        self._room.refresh(now_s)

    def _picture(self, message: SkeletonFrame | FeatureFrame) -> Picture:
        """As the nodes levelled it. Without a `features` node, it is levelled here."""
        if isinstance(message, SkeletonFrame):
            frame = self._tracker.track(self._adapter.frame(message))
            bodies, is_replay = frame.bodies, message.origin == SkeletonFrame.ORIGIN_REPLAY
            return Picture(
                frame.raw,
                frame.people,
                bodies.positions,
                bodies.confidence,
                frame.floor_z,
                is_replay,
            )
        level = to_feature_frame(message)
        same = (it for it in reversed(self._skeletons) if it.header.stamp == message.header.stamp)
        raw = next(map(self._adapter.frame, same), None)
        if raw is None:  # it was lost on the way, but the floor is as in the others
            floor = self._adapter.frame(self._skeletons[-1]).floor if self._skeletons else None
            raw = Frame(0, floor=floor)
        joints = level.features
        return Picture(
            raw, level.people, joints.positions, joints.confidence, level.floor_z, message.replayed
        )

    def _on_skeletons(self, message: SkeletonFrame) -> None:
        self._skeletons.append(message)
        if time.monotonic() - self._features_s > FRESH_S / 2:
            self._newest = message

    def _on_features(self, message: FeatureFrame) -> None:
        self._features_s, self._newest = time.monotonic(), message

    def _on_activities(self, message: ActivityList) -> None:
        self._room.see_activities(time.monotonic(), map(to_activity, message.activities))

    def _on_alerts(self, message: AlertList) -> None:
        alerts = map(live_alert_line, message.alerts)
        self._room.see_alerts(time.monotonic(), alerts, message.snoozed_s)

    def _on_report(self, message: DiagnosticArray) -> None:
        for status in message.status:
            name = status.name.rpartition("/")[2]
            if status.name == f"{self._node.get_namespace().rstrip('/')}/{name}":
                values = {pair.key: pair.value for pair in status.values}
                report = Report(ord(status.level), status.message, values)
                self._room.see_report(time.monotonic(), name, report)


def _call(service: Any, **fields: object) -> str:
    """For any thread but the one that spins."""
    if not service.service_is_ready():
        raise HarError("the safety node does not answer, so nothing was changed")
    done = threading.Event()
    future = service.call_async(service.srv_type.Request(**fields))
    future.add_done_callback(lambda _: done.set())
    if not done.wait(REPLY_S):
        raise HarError("the safety node sent no reply; it may have carried out the request")
    if not future.result().success:
        raise HarError(future.result().message)
    return str(future.result().message)
