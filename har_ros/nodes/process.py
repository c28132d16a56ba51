"""Runs nodes in this process: private discovery, the executor, Ctrl-C and the exit code."""

import argparse
import atexit
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.experimental import EventsExecutor
from rclpy.logging import get_logger, get_logging_directory
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from rclpy.utilities import get_rmw_implementation_identifier

from har_ros.errors import HarError
from har_ros.nodes.node import TICK_S, HarNode
from har_ros.resources import SHARE

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
# Each participant of a domain takes a place of two ports. By default Fast DDS tries only 101.
_FIRST_PORT, _PORTS_A_DOMAIN = 7410, 250
_PLACES, _DEFAULT_PLACES, _NEARLY_FULL = 120, 101, 90
DISCOVERY = {
    "localhost": "skeletons and alerts stay on this machine (--discovery subnet opens them)",
    "subnet": "any machine on this subnet can read skeletons and alerts, and call the services",
    "system": "the environment's DDS settings decide who can read skeletons and alerts",
}


def init(argv: Sequence[str] | None = None) -> str:
    """Start rclpy, private unless `--discovery` says otherwise, and return the choice.

    Signals are left to Python, so that the context is still usable after Ctrl-C.
    """
    arguments = list(sys.argv[1:] if argv is None else argv)
    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    parser = argparse.ArgumentParser(
        epilog="Set parameters with --ros-args -p NAME:=VALUE. docs/topics.md lists them."
    )
    parser.add_argument(
        "--discovery", choices=DISCOVERY, default="localhost", help="who can reach the nodes"
    )
    discovery: str = parser.parse_args(arguments[:split]).discovery
    # ROS's own setup script exports SUBNET, so the variable cannot count as the user's consent.
    if discovery == "localhost":
        _confine_to_this_machine()
    elif discovery == "subnet":
        os.environ[_RANGE] = "SUBNET"
    no_log_file = [] if _can_write_logs() else ["--ros-args", "--disable-external-lib-logs"]
    try:
        rclpy.init(
            args=arguments[split:] + no_log_file, signal_handler_options=SignalHandlerOptions.NO
        )
    except RuntimeError as error:
        raise HarError(f"cannot start ROS: {' '.join(str(error).split())}") from error
    return discovery


def _can_write_logs() -> bool:
    """ROS refuses to start if it cannot open its log file."""
    try:
        folder = Path(get_logging_directory())
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            return True
    except (OSError, RuntimeError):
        return False


def _confine_to_this_machine() -> None:
    os.environ[_RANGE] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    if "fastrtps" in get_rmw_implementation_identifier():
        # LOCALHOST still answers a remote machine that names this one as a peer; this does not.
        profile = _fitted((SHARE / "config" / "loopback.xml").resolve(strict=True))
        product = "FASTRTPS" if os.environ.get("ROS_DISTRO") == "jazzy" else "FASTDDS"
        os.environ[f"{product}_DEFAULT_PROFILES_FILE"] = str(profile)
        os.environ[_RANGE] = "SYSTEM_DEFAULT"


def _fitted(profile: Path) -> Path:
    """The profile, or a temporary copy that suits the ports which this domain has left."""
    domain = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not domain.isdecimal():
        return profile
    first_port = _FIRST_PORT + _PORTS_A_DOMAIN * int(domain)
    places = (2**16 - first_port) // 2
    if places < _PLACES:
        # Fast DDS ends the process on a port above 65535.
        text = profile.read_text().replace(f">{_PLACES}<", f">{max(places, 1)}<")
    elif _is_taken(first_port + 2 * _NEARLY_FULL):
        # Leave the last places that other programs can use to those that want our alerts.
        first_place = f"<participantID>{_DEFAULT_PLACES}</participantID>"
        text = profile.read_text().replace("<rtps>", f"<rtps>{first_place}")
    else:
        return profile
    try:
        folder = tempfile.TemporaryDirectory(prefix="har-dds-", ignore_cleanup_errors=True)
        atexit.register(folder.cleanup)
        copy = Path(folder.name, profile.name)
        copy.write_text(text)
    except OSError:
        return profile
    return copy


def _is_taken(port: int) -> bool:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return True
    return False


def run(
    node_types: Sequence[Callable[[], HarNode]],
    argv: Sequence[str] | None = None,
    prepare: Callable[[Sequence[HarNode]], None] = lambda nodes: None,
) -> int:
    """Spin the nodes until one of them finishes or a signal arrives, and return the exit code.

    `prepare` gets the nodes before any of them starts.
    """
    finished: Future = Future()

    def finish(code: int) -> None:
        if not finished.done():
            finished.set_result(code)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: finish(0))
    nodes: list[HarNode] = []

    def tick() -> None:
        for node in nodes:
            node.on_timer()

    try:
        discovery = init(argv)
        get_logger("har").info(f"discovery is {discovery}: {DISCOVERY[discovery]}")
        if not _can_write_logs():
            get_logger("har").warning("no log file is kept; set ROS_LOG_DIR to a writable folder")
        executor = EventsExecutor()
        for node_type in node_types:
            nodes.append(node_type())
            nodes[-1].finish = finish
            executor.add_node(nodes[-1])
        prepare(nodes)
        if not all(node.autostart() or node.retries for node in nodes):
            return 1
        # One timer wakes the process less often than four. Watchdogs outlive simulated time.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        nodes[0].create_timer(TICK_S, tick, clock=steady)
        while not finished.done():
            # Without a timeout, some builds of this executor busy-wait and deliver nothing.
            nodes[0].guarded(executor.spin_until_future_complete, finished, 3600.0)
        return int(finished.result() or 0)
    except HarError as error:
        get_logger("har").error(str(error))
        return 1
    finally:
        for node in reversed(nodes):
            node.guarded(node.close)
        rclpy.try_shutdown()
