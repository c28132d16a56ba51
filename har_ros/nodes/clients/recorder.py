"""Copies `skeletons` into a bag as they come."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import QoSProfile, ReliabilityPolicy

from har_ros.errors import RecordingError
from har_ros.msg import SkeletonFrame
from har_ros.nodes.clients.client import NOT_RUNNING, Client
from har_ros.recordings import RosbagRecorder

_DEPTH = 1000


def record(client: Client, path: Path, duration_s: float, *, overwrite: bool) -> int:
    """Record until interrupted or for `duration_s`, and return the number of frames."""
    topic = client.node.resolve_topic_name("skeletons")
    arrived: list[tuple[bytes, int]] = []

    def subscribe(reliability: ReliabilityPolicy) -> None:
        subscription = client.node.create_subscription(
            SkeletonFrame,
            topic,
            lambda data: arrived.append((data, time.time_ns())),
            QoSProfile(depth=_DEPTH, reliability=reliability),
            event_callbacks=SubscriptionEventCallbacks(incompatible_qos=lambda _: relax()),
            raw=True,
        )

        def relax() -> None:
            """A publisher offers best effort only."""
            if reliability == ReliabilityPolicy.RELIABLE:
                client.node.destroy_subscription(subscription)
                subscribe(ReliabilityPolicy.BEST_EFFORT)

    subscribe(ReliabilityPolicy.RELIABLE)
    print(f"Waiting for {topic}. Ctrl-C ends the recording.", file=sys.stderr)
    bag = None
    with ExitStack() as stack:
        for _ in client.turns(duration_s):
            # Opened by the first frame, so that --force never swaps a bag for an empty one.
            if arrived and bag is None:
                bag = stack.enter_context(RosbagRecorder(path, topic, overwrite=overwrite))
                print("Recording.", file=sys.stderr)
            while bag and arrived:
                bag.write(*arrived.pop(0))
    if bag is None:
        raise RecordingError(f"no frames arrived on {topic}, so nothing was written; {NOT_RUNNING}")
    return bag.count
