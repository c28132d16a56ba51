"""Close open alerts. `har alerts` shows their ids.

har acknowledge 3fa2c41b07 --by Maria --note "helped up, unhurt"
"""

import argparse

from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.message_build import require_ros
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID")
    parser.add_argument("--by", default="", metavar="NAME", help="who has dealt with it")
    parser.add_argument("--note", default="", metavar="TEXT")
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_ros()
    from har_ros.nodes.clients.client import Client
    from har_ros.srv import Acknowledge

    with Client("acknowledge", args.namespace, args.discovery) as client:
        for alert_id in args.ids:
            fields = {"id": alert_id, "by": args.by, "note": args.note}
            print(printable(client.call(Acknowledge, "acknowledge", **fields).message))
