#!/usr/bin/env python3
"""A robot that reminds someone who is there, and has not been seen to drink for hours.

It publishes what it would say on `speech`. Start it beside the nodes: python3 drink_reminder.py
"""

import time
from contextlib import suppress

import rclpy
from har_ros.msg import ActivityList
from har_ros.srv import History
from rclpy.client import Client
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from std_msgs.msg import String

HOUR_S = 3600


class DrinkReminder(Node):
    def __init__(self) -> None:
        super().__init__("drink_reminder")
        self._quiet_until_s = 0.0
        self._speech = self.create_publisher(String, "speech", 10)
        self._history: Client = self.create_client(History, "har/history")
        self.create_subscription(
            ActivityList, "har/activities", self._look, qos_profile_sensor_data
        )

    def _look(self, seen: ActivityList) -> None:
        awake = [it for it in seen.activities if it.posture != "lying"]
        due = time.monotonic() > self._quiet_until_s and self._history.service_is_ready()
        if awake and due and not seen.replayed:
            self._quiet_until_s = time.monotonic() + 60
            request = History.Request(label="drink")
            request.since.sec = int(time.time()) - 3 * HOUR_S
            self._history.call_async(request).add_done_callback(self._remind)

    def _remind(self, future: Future) -> None:
        answer: History.Response = future.result()
        # Someone who was out of view, or not watched, may well have had a drink.
        if answer.success and answer.count == 0 and answer.in_view_s > 2 * HOUR_S:
            self._quiet_until_s = time.monotonic() + HOUR_S
            self._speech.publish(String(data="Would you like something to drink?"))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(DrinkReminder())
