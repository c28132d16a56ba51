"""A command's own node, which spins on the calling thread."""

import math
import os
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile

from har_ros.errors import HarError
from har_ros.nodes import process
from har_ros.nodes.clients.arguments import absolute_namespace

#: How long a command looks for running nodes before it says that there are none.
DISCOVERY_S = 10.0
NOT_RUNNING = (
    "start the nodes with `har run`, or check --namespace, ROS_DOMAIN_ID and, for another machine, "
    "--discovery subnet on both"
)
REPLY_S = 10.0
_TURN_S = 0.1


class Client(ExitStack):
    """Ctrl-C and SIGTERM end `turns`, so no callback is ever cut off in the middle."""

    def __init__(self, name: str, namespace: str, discovery: str) -> None:
        super().__init__()
        self.interrupted = False
        namespace = absolute_namespace(namespace)
        process.init(["--discovery", discovery])
        self.callback(rclpy.try_shutdown)
        for number in (signal.SIGINT, signal.SIGTERM):
            self.callback(signal.signal, number, signal.signal(number, self._interrupt))
        self.node = Node(
            f"har_{name}_{os.getpid()}",
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def turns(self, duration_s: float = math.inf) -> Iterator[float]:
        """Yield the seconds since the start after each message, and ten times a second."""
        started = time.monotonic()
        while not self.interrupted and time.monotonic() - started < duration_s:
            self._executor.spin_once(_TURN_S)
            yield time.monotonic() - started

    def connect(self, service_type: Any, name: str) -> Any:
        """A client of a service that is there, or `HarError`."""
        service: Any = self.node.create_client(service_type, name)
        if not any(service.service_is_ready() for _ in self.turns(DISCOVERY_S)):
            raise HarError(f"{self.node.resolve_service_name(name)} does not answer; {NOT_RUNNING}")
        return service

    def call(
        self, service_type: Any, name: str, reply_s: float = REPLY_S, /, **fields: object
    ) -> Any:
        """A service's response, or `HarError` if it is absent or refuses."""
        service, name = self.connect(service_type, name), self.node.resolve_service_name(name)
        future = service.call_async(service_type.Request(**fields))
        if not any(future.done() for _ in self.turns(reply_s)):
            raise HarError(f"{name} sent no reply; it may have carried out the request")
        if not future.result().success:
            raise HarError(future.result().message)
        return future.result()

    def receive(self, message_type: Any, topic: str, profile: QoSProfile) -> Any:
        """The first message on a topic, or `HarError` if none comes."""
        received: list[Any] = []
        self.node.create_subscription(message_type, topic, received.append, profile)
        if not any(received for _ in self.turns(DISCOVERY_S)):
            raise HarError(f"{self.node.resolve_topic_name(topic)} is silent; {NOT_RUNNING}")
        return received[0]

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True
