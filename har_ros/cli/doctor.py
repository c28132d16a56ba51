"""Check the install, then the running nodes: sensor, frame rate, topics and their QoS.

Each fault comes with what to do about it. The exit code is 1 if there is any.

  har doctor
  har doctor --kinect2     on the Windows PC, while nothing else reads the sensor
"""

import argparse
import os
import platform
import time
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec

from har_ros import __version__
from har_ros.checkup import Finding
from har_ros.cli.reading import add_model_argument
from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.errors import HarError
from har_ros.message_build import require_ros
from har_ros.models import load_model
from har_ros.text import printable

_OPTIONAL = {
    "rosbags": "bags need it: pip install rosbags",
    "mcap": "bags need it: pip install mcap",
    "sklearn": "training needs it: pip install scikit-learn",
    "zmq": "source:=network needs it: pip install pyzmq",
}
_SENSOR_S = 6.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument(
        "--kinect2", action="store_true", help="read a Kinect v2 on this machine, without ROS"
    )
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> int:
    verdicts = []
    for verdict, subject, detail in _findings(args):
        print(f"{verdict:<5}  {subject:<10}  {printable(detail)}", flush=True)
        verdicts.append(verdict)
    return int("FAULT" in verdicts)


def _findings(args: argparse.Namespace) -> Iterator[Finding]:
    if args.kinect2:
        yield from _install(args.model)
        yield _kinect2()
        return
    try:
        require_ros()  # before the first line, as it may restart the process
    except HarError as error:
        yield from _install(args.model)
        yield Finding("FAULT", "ROS", str(error))
        return
    yield from _install(args.model)
    yield from _ros(args)


def _install(model_name: str) -> Iterator[Finding]:
    yield Finding("ok", "install", f"har_ros {__version__}, Python {platform.python_version()}")
    for module, advice in _OPTIONAL.items():
        if not find_spec(module):
            yield Finding("note", "install", f"{module} is missing; {advice}")
    try:
        model = load_model(model_name)
        yield Finding("ok", "model", f"{model_name}: {len(model.labels)} labels")
    except HarError as error:
        yield Finding("FAULT", "model", str(error))


def _kinect2() -> Finding:
    from har_ros.sensors.kinect2 import Kinect2Source

    try:
        with closing(Kinect2Source()) as source:
            frames, deadline = 0, time.monotonic() + _SENSOR_S
            while time.monotonic() < deadline:
                frames += source.read(0.25) is not None
            status = source.status
    except HarError as error:
        return Finding("FAULT", "sensor", str(error))
    if not status.state.sees:
        return Finding("FAULT", "sensor", f"{status.state.value}: {status.detail}")
    return Finding("ok", "sensor", f"{status.state.value}, {frames} frames in {_SENSOR_S:g} s")


def _ros(args: argparse.Namespace) -> Iterator[Finding]:
    from har_ros.nodes.clients.client import Client
    from har_ros.nodes.clients.inspection import Inspection

    with Client("doctor", args.namespace, args.discovery) as client:
        ros, domain = os.environ.get("ROS_DISTRO", "wheels"), client.node.context.get_domain_id()
        yield Finding("ok", "ROS", f"{ros}, domain {domain}, discovery {args.discovery}")
        if not find_spec("tf2_ros"):
            advice = "a moving sensor's pose can come from odometry_topic, but not from TF"
            yield Finding("note", "ROS", f"tf2_ros is missing; {advice}")
        yield from Inspection(client).findings()
