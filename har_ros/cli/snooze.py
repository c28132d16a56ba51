"""Hold back `on_floor` and `inactive` alerts for up to 24 hours. Falls still alert.

har snooze 30m    # for exercises on the floor
har snooze 0      # ends it
"""

import argparse
import re

from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.message_build import require_ros
from har_ros.text import printable

_UNITS_S = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "duration", type=_seconds, metavar="DURATION", help="seconds, or a time such as 30m or 2h"
    )
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_ros()
    from har_ros.nodes.clients.client import Client
    from har_ros.srv import Snooze

    with Client("snooze", args.namespace, args.discovery) as client:
        print(printable(client.call(Snooze, "snooze", duration_s=args.duration).message))


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d*\.?\d+) ?([a-z]*)", text)
    if not match or match[2] not in _UNITS_S:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90, 30m or 2h")
    return float(match[1]) * _UNITS_S[match[2]]
