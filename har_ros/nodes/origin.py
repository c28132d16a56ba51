"""Tells a sensor's frames from a recording's, even when a bag player publishes them unchanged."""

import time

from rclpy.node import Node

from har_ros.skeleton import NS_PER_S

#: Stands for a node whose name discovery has yet to bring.
UNKNOWN_NODE = "_NODE_NAME_UNKNOWN_"
_PLAYERS = ("rosbag2_player", UNKNOWN_NODE)
_FRESH_NS = 2 * NS_PER_S
_RECHECK_S = 0.5


class ReplayDetector:
    """Judges the frames of one topic."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node, self._topic = node, node.resolve_topic_name(topic)
        self._played, self._checked_at = False, -_RECHECK_S

    def replayed(self, stamp_ns: int) -> bool:
        """An old stamp alone proves nothing: a tracker's clock may be far from this machine's."""
        if abs(time.time_ns() - stamp_ns) < _FRESH_NS:
            return False
        if (now := time.monotonic()) - self._checked_at >= _RECHECK_S:
            publishers = self._node.get_publishers_info_by_topic(self._topic)
            self._played = self._node.get_parameter("use_sim_time").value or any(
                publisher.node_name.startswith(_PLAYERS) for publisher in publishers
            )
            self._checked_at = now
        return self._played
