"""Run the real nodes on a recording and show what they publish. Ends with the recording.

Without a recording it plays a simulated person. The nodes stay on this machine, in a ROS domain
of their own, and store nothing.

  har demo
  har demo --view
  har demo kitchen.mp4
  har demo kitchen.mcap --model home.npz
"""

import argparse
from pathlib import Path

from har_ros.cli.reading import add_model_argument
from har_ros.cli.replaying import add_replay_arguments, replay_parameters
from har_ros.extras import require_extra
from har_ros.message_build import require_ros
from har_ros.models import load_model
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", nargs="?", type=Path, metavar="RECORDING")
    parser.add_argument(
        "--view", action="store_true", help="show it on a local page, over and over until Ctrl-C"
    )
    add_model_argument(parser)
    add_replay_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_ros()
    if args.view:
        require_extra("view")
    from har_ros.nodes.clients.demo import run_demo

    parameters = replay_parameters(args) | {"model": args.model}
    load_model(args.model)
    if args.recording:
        print(printable(f"Playing {args.recording}."))
    else:
        print("Playing a simulated person, not sensor data. `har demo RECORDING` plays real data.")
    run_demo(parameters, on_page=args.view)
