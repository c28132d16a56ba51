"""The arguments that every command which reads recordings or a model shares."""

import argparse
from pathlib import Path

from har_ros.cli.output import progress
from har_ros.models import DEFAULT_MODEL
from har_ros.recordings import METRES_PER_UNIT, NAMED_AXES, NS_PER_TIME_UNIT, ReadOptions
from har_ros.recordings.options import AUTO, JOINT_ORDERS
from har_ros.tracking import LevellingSettings


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--model`."""
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a model file, or a shipped model: fusion or postures (default: %(default)s)",
    )


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `read_options` takes."""
    add = parser.add_argument_group("reading recordings").add_argument
    add(
        "--labels",
        dest="side_file",
        type=Path,
        metavar="FILE",
        help="rows of start,end,label[,person] (default: NAME.labels.csv beside the recording)",
    )
    add("--topic", help="the topic to read from a bag that has several")
    add(
        "--sensor-height",
        type=float,
        metavar="METRES",
        help="above the floor, for a recording without a floor plane",
    )
    add(
        "--sensor-pitch",
        type=float,
        metavar="DEGREES",
        help="positive looking down (default: from the floor plane, or from people who stand)",
    )
    add = parser.add_argument_group("videos, and bags of pictures").add_argument
    add(
        "--fov",
        type=float,
        metavar="DEGREES",
        help="the field of view across the upright picture (default: a usual lens)",
    )
    add("--depth-topic", help="a bag's depth, aligned with colour (default: find it), or none")
    add = parser.add_argument_group("what a table does not say itself").add_argument
    add("--units", choices=(AUTO, *METRES_PER_UNIT), default=AUTO, help="of positions")
    add("--time-units", choices=(AUTO, *NS_PER_TIME_UNIT), default=AUTO, help="a tick is 100 ns")
    add("--fps", type=float, default=0.0, metavar="N", help="for a file without times")
    add(
        "--axes",
        default=AUTO,
        help=", ".join(f"{name} ({axes.replace(' ', ',')})" for name, axes in NAMED_AXES.items())
        + ", or three such words for x,y,z as the sensor sees them",
    )
    add(
        "--layout",
        choices=(AUTO, *JOINT_ORDERS),
        default=AUTO,
        help="the order of joints that have no names",
    )
    add("--swap-sides", action="store_true", help="what the file calls left is the person's right")
    add("--no-checks", action="store_true", help="conclude nothing from the numbers themselves")


def read_options(args: argparse.Namespace) -> ReadOptions:
    """The options that the arguments of `add_read_arguments` give."""
    return ReadOptions(
        labels=args.side_file,
        topic=args.topic,
        units=args.units,
        time_units=args.time_units,
        axes=args.axes,
        swap_sides=args.swap_sides,
        check=not args.no_checks,
        levelling=LevellingSettings(args.sensor_height, args.sensor_pitch),
        fps=args.fps,
        layout=args.layout,
        fov_deg=args.fov,
        depth_topic=args.depth_topic,
        progress=progress,
    )
