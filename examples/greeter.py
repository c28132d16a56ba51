#!/usr/bin/env python3
"""A robot that greets whoever waves, and calls for help when someone is on the floor.

It publishes what it would say on `speech`. Start it beside the nodes: python3 greeter.py
"""

from contextlib import suppress

import rclpy
from har_ros.msg import ActivityEvent, Alert, AlertList
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String


class Greeter(Node):
    def __init__(self) -> None:
        super().__init__("greeter")
        self._answered: set[str] = set()
        self._speech = self.create_publisher(String, "speech", 10)
        self.create_subscription(ActivityEvent, "har/events", self._on_event, 100)
        # Transient-local, so that alerts from before this node started arrive at once.
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(AlertList, "har/alerts", self._on_alerts, kept)

    def _on_event(self, event: ActivityEvent) -> None:
        if event.kind == ActivityEvent.STARTED and event.label == "wave":
            self._say("Hello! How can I help?")

    def _on_alerts(self, snapshot: AlertList) -> None:
        # Each message lists every open alert, and a fall and its on_floor are one incident.
        for alert in snapshot.alerts:
            urgent = alert.kind in (Alert.FALL, Alert.ON_FLOOR) and not alert.replayed
            if urgent and alert.incident not in self._answered:
                self._answered.add(alert.incident)
                self._say("Are you all right? I am calling for help.")

    def _say(self, text: str) -> None:
        self.get_logger().info(text)
        self._speech.publish(String(data=text))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Greeter())
