"""Close open alerts, which nothing else does. `har watch` shows their ids."""

import argparse

from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.message_build import require_ros
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID")
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_ros()
    from har_ros.nodes.clients.client import Client
    from har_ros.srv import Acknowledge

    with Client("acknowledge", args.namespace, args.discovery) as client:
        for alert_id in args.ids:
            print(printable(client.call(Acknowledge, "acknowledge", id=alert_id).message))
