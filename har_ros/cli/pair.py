"""Make the keys that let one sender, and nobody else, talk to this robot.

Run it on the robot, then move sender.key to the PC with the sensor.
"""

import argparse
from pathlib import Path

from har_ros.sensors.network import ROBOT, key_path, pair
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder", type=Path, help="for robot.key and sender.key (default: ~/.config/har_ros)"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace existing keys, which locks the old sender out"
    )


def run(args: argparse.Namespace) -> None:
    robot_file, sender_file = pair(args.folder, overwrite=args.force)
    key = "" if robot_file == key_path(ROBOT) else f" key_file:={robot_file.resolve()}"
    for line in (
        f"Wrote {robot_file} and {sender_file}. Both are secret.",
        "1. Move sender.key to the PC with the sensor, into .config\\har_ros in the user's folder.",
        f"2. On this robot:  har run --source network listen:=ROBOT_ADDRESS{key}",
        "3. On that PC:     har send ROBOT_ADDRESS",
    ):
        print(printable(line))
