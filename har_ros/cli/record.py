"""Record the skeletons that running nodes publish into a rosbag2 bag, until Ctrl-C.

If the recorder is killed or the disk fills, `har` can still read what was written.

  har record kitchen.mcap
  har record monday --duration 3600
"""

import argparse
import math
from pathlib import Path

from har_ros.cli.ros_arguments import add_graph_arguments, positive
from har_ros.message_build import require_ros
from har_ros.recordings import RosbagRecorder
from har_ros.recordings.labels import warn_of_old_labels
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="a new folder, or an .mcap file")
    parser.add_argument(
        "--duration", type=positive, default=math.inf, metavar="SECONDS", help="then stop"
    )
    parser.add_argument("--force", action="store_true", help="replace BAG if it exists")
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> None:
    RosbagRecorder.check_output(args.bag, overwrite=args.force)
    require_ros()
    from har_ros.nodes.clients.client import Client
    from har_ros.nodes.clients.recorder import record

    with Client("record", args.namespace, args.discovery) as client:
        frames = record(client, args.bag, args.duration, overwrite=args.force)
    warn_of_old_labels(args.bag)
    print(printable(f"Wrote {args.bag}: {frames} frames"))
