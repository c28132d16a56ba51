"""List the open alerts, oldest first. It fails if no safety node is heard.

har alerts
har alerts --json | jq -r .id
"""

import argparse
import sys

from har_ros.cli.output import print_json, print_table
from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.message_build import require_ros

_COLUMNS = ("id", "raised", "kind", "person", "detail")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_ros()
    from har_ros.msg import AlertList
    from har_ros.nodes import qos
    from har_ros.nodes.clients.client import Client
    from har_ros.nodes.clients.display import clock, live_alert_line
    from har_ros.skeleton.messages import stamp_to_ns

    with Client("alerts", args.namespace, args.discovery) as client:
        snapshot = client.receive(AlertList, "alerts", qos.ALERTS)
    if args.json:
        for alert in snapshot.alerts:
            print_json(live_alert_line(alert))
    elif snapshot.alerts:
        rows = (
            (
                a.id,
                clock(stamp_to_ns(a.header.stamp), "%Y-%m-%d %H:%M:%S"),
                f"{a.kind} (replayed)" if a.replayed else a.kind,
                a.person or "",
                a.detail,
            )
            for a in snapshot.alerts
        )
        print_table(_COLUMNS, rows)
    else:
        print("no open alerts")
    if not snapshot.observing:
        print("no usable frames arrive, so a fall would go unseen", file=sys.stderr)
    if snapshot.snoozed_s:
        print(f"snoozed for another {snapshot.snoozed_s:.0f} s", file=sys.stderr)
