"""Listens to a running system for a moment, and judges its nodes, topics and frames."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import QoSCompatibility, qos_check_compatible

from har_ros.checkup import Finding
from har_ros.errors import RecordingError
from har_ros.msg import AlertList, SkeletonFrame
from har_ros.nodes import qos
from har_ros.nodes.clients.client import DISCOVERY_S, NOT_RUNNING, Client
from har_ros.nodes.parameters import NODES
from har_ros.skeleton import NS_PER_S
from har_ros.skeleton.messages import SkeletonMessages, stamp_to_ns

_TYPES = {
    "skeletons": "har_ros/msg/SkeletonFrame",
    "features": "har_ros/msg/FeatureFrame",
    "activities": "har_ros/msg/ActivityList",
    "events": "har_ros/msg/ActivityEvent",
    "alerts": "har_ros/msg/AlertList",
    "acknowledgements": "har_ros/msg/Acknowledgement",
    "person_ids": "har_ros/msg/PersonIds",
    "markers": "visualization_msgs/msg/MarkerArray",
}
_LISTEN_S = 3.0
#: Below the first a fall spans too few frames; below the second, short gestures do.
_LEAST_HZ, _GOOD_HZ = 4.0, 12.0
_FAR_CLOCK_S = 1.0


class Inspection:
    def __init__(self, client: Client) -> None:
        self._node = node = client.node
        self._statuses: dict[str, DiagnosticStatus] = {}
        self._frames: list[tuple[int, SkeletonFrame]] = []
        self._snapshots: list[AlertList] = []
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_report, qos.REPORTS)
        # ROS refuses a subscription where it knows the topic under another type.
        with suppress(RuntimeError):
            node.create_subscription(SkeletonFrame, "skeletons", self._on_frame, qos.FRAMES_IN)
        with suppress(RuntimeError):
            node.create_subscription(AlertList, "alerts", self._snapshots.append, qos.ALERTS)
        for _ in client.turns(DISCOVERY_S):
            if all(node.resolve_topic_name(name) in self._statuses for name in NODES):
                break
        for _ in client.turns(_LISTEN_S):
            pass
        if client.interrupted:
            raise KeyboardInterrupt

    def findings(self) -> Iterator[Finding]:
        ours = {name: self._statuses.get(self._node.resolve_topic_name(name)) for name in NODES}
        if not any(ours.values()) and not self._frames:
            others = [name.removesuffix("/safety") for name in self._statuses if "/safety" in name]
            advice = f"try --namespace {others[0]}" if others else NOT_RUNNING
            yield Finding("FAULT", "nodes", f"none runs in {self._node.get_namespace()}; {advice}")
        else:
            yield from (self._judge_node(name, status) for name, status in ours.items())
            yield from self._judge_frames()
        yield from self._judge_topics()
        if self._snapshots and (alerts := self._snapshots[-1].alerts):
            detail = f"{len(alerts)} open; see `har watch`, close with `har acknowledge ID`"
            yield Finding("note", "alerts", detail)

    def _judge_node(self, name: str, status: DiagnosticStatus | None) -> Finding:
        if status is None and name == "driver" and self._frames:
            return Finding("ok", name, "another program publishes the skeletons")
        if status is None and name == "care":
            return Finding("note", name, "not running, so no carer is told of an alert")
        if status is None:
            return Finding("FAULT", name, "not running; its log says why it ended")
        if status.message == "inactive":
            return Finding("FAULT", name, "inactive; activate it, or start it with autostart:=true")
        if status.level != DiagnosticStatus.OK:
            return Finding("FAULT", name, status.message)
        shown = ("source", "model", "latency_ms", "dropped")
        values = [f"{pair.key} {pair.value}" for pair in status.values if pair.key in shown]
        return Finding("ok", name, ", ".join([status.message, *values]))

    def _judge_frames(self) -> Iterator[Finding]:
        if len(self._frames) < 2:
            advice = "see the driver's line, or start your tracker or `har play`"
            yield Finding("FAULT", "frames", f"none arrive on skeletons; {advice}")
            return
        (first_ns, _), (last_ns, last) = self._frames[0], self._frames[-1]
        rate_hz = (len(self._frames) - 1) * NS_PER_S / max(last_ns - first_ns, 1)
        rate = f"{rate_hz:.0f} a second, {len(last.ids)} in view"
        if rate_hz >= _GOOD_HZ:
            yield Finding("ok", "frames", rate)
        else:
            advice = "aim for 15 or more: raise the tracker's rate, or relieve the CPU or the link"
            yield Finding("FAULT" if rate_hz < _LEAST_HZ else "note", "frames", f"{rate}; {advice}")
        try:
            frame = SkeletonMessages().frame(last)
        except RecordingError as error:
            yield Finding("FAULT", "frames", f"{error}; see msg/SkeletonFrame.msg")
            return
        behind_s = (last_ns - stamp_to_ns(last.header.stamp)) / NS_PER_S
        if last.origin != SkeletonFrame.ORIGIN_REPLAY and abs(behind_s) > _FAR_CLOCK_S:
            advice = "unless this is a replay, synchronise the clocks, or poses will not match"
            yield Finding("note", "stamps", f"{behind_s:.1f} s behind this machine; {advice}")
        pose = frame.sensor_pose
        if pose and pose.stale:
            yield Finding("FAULT", "pose", "stale; check that TF or the odometry still publishes")
        elif pose:
            yield Finding("ok", "pose", f"people are placed in {pose.fixed_frame}")
        else:
            yield Finding("note", "pose", "none; if the sensor moves, set target_frame")
        if not pose and frame.floor is None:
            advice = "it is estimated from people who stand, unless sensor_pitch_deg is set"
            yield Finding("note", "floor", f"the source gives none; {advice}")

    def _judge_topics(self) -> Iterator[Finding]:
        faults = [fault for name in _TYPES for fault in self._topic_faults(name)]
        yield from (Finding("FAULT", "topics", fault) for fault in dict.fromkeys(faults))
        if self._frames and not faults:
            yield Finding("ok", "topics", "types and QoS match")

    def _topic_faults(self, name: str) -> Iterator[str]:
        topic = self._node.resolve_topic_name(name)
        publishers = self._node.get_publishers_info_by_topic(topic)
        subscribers = self._node.get_subscriptions_info_by_topic(topic)
        for end in (*publishers, *subscribers):
            if end.topic_type != _TYPES[name]:
                yield f"{end.node_name} has {topic} as {end.topic_type}; use {_TYPES[name]}"
        if len(publishers) > 1 and name not in ("markers", "person_ids"):
            names = " and ".join(sorted(publisher.node_name for publisher in publishers))
            yield f"{names} all publish {topic}; stop one, or give each sensor its own namespace"
        for publisher, subscriber in product(publishers, subscribers):
            verdict, why = qos_check_compatible(publisher.qos_profile, subscriber.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                reason = why.removeprefix("ERROR: ").rstrip(";")
                yield (
                    f"{subscriber.node_name} gets nothing from {publisher.node_name} on {topic} "
                    f"({reason}); use the QoS in docs/topics.md"
                )

    def _on_report(self, report: DiagnosticArray) -> None:
        self._statuses.update((status.name, status) for status in report.status)

    def _on_frame(self, message: SkeletonFrame) -> None:
        self._frames.append((time.time_ns(), message))
