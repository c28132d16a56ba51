"""A private ROS graph for tests: real nodes in their own processes, and a probe among them."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from type_description_interfaces.srv import GetTypeDescription
from visualization_msgs.msg import MarkerArray
from waiting import DEADLINE_S, wait_until

from har_ros import msg
from har_ros.nodes import qos
from har_ros.nodes.clients.arguments import node_arguments
from har_ros.nodes.clients.domain import private_domain
from har_ros.skeleton.messages import fill_message

NODES = ("features", "classifier", "safety", "care", "driver")
EVERYTHING = QoSProfile(depth=100_000)
TOPICS = {
    "skeletons": (msg.SkeletonFrame, EVERYTHING),
    "features": (msg.FeatureFrame, EVERYTHING),
    "activities": (msg.ActivityList, EVERYTHING),
    "events": (msg.ActivityEvent, qos.EVENTS),
    "alerts": (msg.AlertList, QoSProfile(depth=100_000, durability=qos.ALERTS.durability)),
    "markers": (MarkerArray, EVERYTHING),
    "/diagnostics": (DiagnosticArray, EVERYTHING),
}


def skeleton_message(frame, **fields):
    return fill_message(msg.SkeletonFrame(**fields), frame)


class Process:
    """A child whose output is kept in a file."""

    def __init__(self, command, environment, log):
        self.command, self._log = command, log
        with log.open("w") as output:
            self.child = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    @property
    def log(self):
        return self._log.read_text()

    def wait_for_log(self, text, count=1):
        wait_until(lambda: self.log.count(text) >= count or self.child.poll() is not None)
        assert self.log.count(text) >= count, self.log
        return self

    def wait(self):
        return self.child.wait(2 * DEADLINE_S)

    def interrupt(self):
        self.child.send_signal(signal.SIGINT)
        return self.wait()

    def kill(self):
        self.child.kill()
        self.child.wait()


class Graph(ExitStack):
    """One domain on loopback. `environment` puts any other process into it."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.processes = folder, []
        domain = self.enter_context(private_domain())
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        self.environment = os.environ | {
            "ROS_DOMAIN_ID": str(domain),
            "ROS_LOG_DIR": str(folder / "log"),
        }
        self.state_dir = folder / "state"
        context = rclpy.Context()
        rclpy.init(
            args=[],
            context=context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.callback(context.try_shutdown)
        self._own_nodes = set()
        self.node = self.add_node("probe", context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._closing = threading.Event()
        spinner = threading.Thread(target=self._spin)
        spinner.start()
        self.callback(spinner.join)
        self.callback(self._closing.set)
        self._diagnostics = None

    def add_node(self, name, context=None):
        node = rclpy.create_node(name, namespace="har", context=context or self.node.context)
        self.callback(node.destroy_node)
        self._own_nodes.add(node.get_fully_qualified_name())
        return node

    def run(self, *command):
        log = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(Process([*map(str, command)], self.environment, log))
        self.callback(self.processes[-1].kill)
        return self.processes[-1]

    def command(self, node, namespace="har", discovery="localhost", **parameters):
        given = {"state_dir": self.state_dir} | parameters
        plain = {name: str(v) if isinstance(v, Path) else v for name, v in given.items()}
        module = f"har_ros.nodes.{node}"
        return [sys.executable, "-m", module, *node_arguments(namespace, discovery, plain)]

    def start(self, node, namespace="har", **parameters):
        """One node, or `pipeline`, as a process."""
        return self.run(*self.command(node, namespace, **parameters))

    def start_all(self, **parameters):
        """All the nodes as separate processes. Returns the driver."""
        return [self.start(node, **parameters) for node in NODES][-1]

    def listen(self, topic, message_type=None):
        """A list that grows with each message."""
        known_type, profile = TOPICS.get(topic) or TOPICS.get(Path(topic).name, (None, 100))
        received = []
        self.node.create_subscription(message_type or known_type, topic, received.append, profile)
        return received

    def publisher(self, topic="skeletons", message_type=msg.SkeletonFrame, profile=10, readers=1):
        """A publisher, once it and its readers have found each other."""
        publisher = self.node.create_publisher(message_type, topic, profile)
        wait_until(lambda: publisher.get_subscription_count() >= readers)

        def reader_names():
            ends = self.node.get_subscriptions_info_by_topic(publisher.topic_name)
            return {str(PurePosixPath(end.node_namespace, end.node_name)) for end in ends}

        # The name of a reader's node is discovered after the reader.
        wait_until(lambda: not any("_UNKNOWN_" in name for name in reader_names()))
        for name in reader_names() - self._own_nodes:
            self.meet(name)
        return publisher

    def meet(self, node):
        """Return once a node is spinning and knows every publisher and subscription made here.

        DDS announces them in the order in which they were made, so a new client's round trip
        proves it. Every node has this service, and any answer will do.
        """
        no_type = "RIHS01_" + 64 * "0"  # well formed, or the node would log an error
        client = self.node.create_client(GetTypeDescription, f"{node}/get_type_description")
        wait_until(client.service_is_ready)
        asked = {}

        def answered():
            # Without our DDS profile, a node drops its reply to a client that it has yet to find.
            if (second := int(time.monotonic())) not in asked:
                asked[second] = client.call_async(GetTypeDescription.Request(type_hash=no_type))
            return any(future.done() for future in asked.values())

        wait_until(answered)

    def request(self, service_type, name, **fields):
        """Send a request, and return its future."""
        client = self.node.create_client(service_type, name)
        wait_until(client.service_is_ready)
        return client.call_async(service_type.Request(**fields))

    def call(self, service_type, name, **fields):
        future = self.request(service_type, name, **fields)
        wait_until(future.done)
        return future.result()

    def set_parameter(self, node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]

    def transition(self, node, label):
        transition = ChangeState.Request().transition
        transition.label = label
        return self.call(ChangeState, f"{node}/change_state", transition=transition).success

    def state(self, node):
        return self.call(GetState, f"{node}/get_state").current_state.label

    def health(self, node, condition=lambda status: True):
        """The next /diagnostics report of a node that meets the condition, as a dict."""
        if self._diagnostics is None:
            self._diagnostics = self.listen("/diagnostics")
        reports, seen = self._diagnostics, len(self._diagnostics)

        def matching():
            statuses = (
                {"level": status.level, "message": status.message}
                | {pair.key: pair.value for pair in status.values}
                for report in reports[seen:]
                for status in report.status
                if status.name == f"/har/{node}"
            )
            return next(filter(condition, statuses), None)

        return wait_until(matching)

    def _spin(self):
        while not self._closing.is_set():
            self._executor.spin_once(0.1)


class Tracker(threading.Thread):
    """Publishes messages at a steady rate until they end or the graph closes."""

    def __init__(self, graph, publisher, messages, rate_hz=30):
        super().__init__()
        self._publisher, self._messages, self._period_s = publisher, messages, 1 / rate_hz
        self._stopping = threading.Event()
        graph.callback(self.stop)
        self.start()

    def run(self):
        due = time.monotonic()
        for message in self._messages:
            self._publisher.publish(message)
            due = max(due + self._period_s, time.monotonic())
            if self._stopping.wait(due - time.monotonic()):
                return

    def stop(self):
        self._stopping.set()
        self.join()
