#!/usr/bin/env python3
"""A robot that drives up beside someone who has fallen, and turns to face them.

It gives Nav2 one `goal_pose` for each incident. Start it beside the nodes: python3 go_to_fall.py
On a robot that moves, give the driver a `target_frame` or an `odometry_topic`.
"""

from contextlib import suppress
from math import atan2, cos, isnan, pi, sin

import rclpy
from geometry_msgs.msg import Point, PoseStamped
from har_ros.msg import Alert, AlertList, SkeletonFrame
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

#: From the person's trunk to the robot's centre: an arm's length, and the robot's radius.
DISTANCE_M = 1.2


def goal_beside(alert: Alert, sensor: Point) -> PoseStamped:
    """At the side that the sensor sees, so that the robot need not pass the person."""
    person = alert.position
    side_rad = atan2(sensor.y - person.y, sensor.x - person.x)
    if not isnan(alert.facing_rad):
        on_the_left = sin(side_rad - alert.facing_rad) > 0
        side_rad = alert.facing_rad + (pi / 2 if on_the_left else -pi / 2)
    goal = PoseStamped()  # Its stamp of zero means the newest transform.
    goal.header.frame_id = alert.header.frame_id
    goal.pose.position.x = person.x + DISTANCE_M * cos(side_rad)
    goal.pose.position.y = person.y + DISTANCE_M * sin(side_rad)
    goal.pose.orientation.z = sin((side_rad + pi) / 2)
    goal.pose.orientation.w = cos((side_rad + pi) / 2)
    return goal


class GoToFall(Node):
    def __init__(self) -> None:
        super().__init__("go_to_fall")
        self._answered: set[str] = set()
        self._frame = SkeletonFrame()
        self._goals = self.create_publisher(PoseStamped, "goal_pose", 10)
        self.create_subscription(
            SkeletonFrame, "har/skeletons", self._on_frame, qos_profile_sensor_data
        )
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(AlertList, "har/alerts", self._on_alerts, kept)

    def _on_frame(self, frame: SkeletonFrame) -> None:
        self._frame = frame

    def _on_alerts(self, snapshot: AlertList) -> None:
        if not self._goals.get_subscription_count():
            return  # Nav2 is not up yet. The open alerts come again every second.
        self._answered |= {a.incident for a in snapshot.alerts if a.kind == Alert.RECOVERED}
        for alert in snapshot.alerts:
            urgent = alert.kind in (Alert.FALL, Alert.ON_FLOOR) and not alert.replayed
            if urgent and alert.incident not in self._answered and not isnan(alert.position.x):
                self._answered.add(alert.incident)
                fixed = alert.header.frame_id == self._frame.fixed_frame
                sensor = self._frame.sensor_pose.position if fixed else Point()
                self._goals.publish(goal_beside(alert, sensor))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(GoToFall())
