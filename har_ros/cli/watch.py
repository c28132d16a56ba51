"""Show what running nodes publish: each person's activity, finished activities and alerts.

On a terminal each person has a live line. In a file or a pipe each change is a line.

  har watch --json | jq -c 'select(.kind == "fall" and (.replayed | not))'
"""

import argparse

from har_ros.cli.output import print_json
from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.message_build import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_ros()
    from har_ros.nodes.clients.client import Client
    from har_ros.nodes.clients.display import Display

    with Client("watch", args.namespace, args.discovery) as client:
        display = Display(
            client.node, watch_nodes=True, print_json=print_json if args.json else None
        )
        with display.shown():
            for _ in client.turns():
                display.update()
