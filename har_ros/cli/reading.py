"""The arguments that every command which reads recordings or a model shares."""

import argparse
from pathlib import Path

from har_ros.models import DEFAULT_MODEL
from har_ros.recordings import METRES_PER_UNIT, NAMED_AXES, NS_PER_TIME_UNIT, ReadOptions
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
    usual = ReadOptions()
    add = parser.add_argument_group("reading recordings").add_argument
    add(
        "--labels",
        dest="side_file",
        type=Path,
        metavar="FILE",
        help="rows of start,end,label[,person] (default: NAME.labels.csv beside the recording)",
    )
    add("--topic", help="the topic to read from a bag that has several with skeletons")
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
    add = parser.add_argument_group("CSV files in other units or axes").add_argument
    add("--units", choices=METRES_PER_UNIT, default=usual.units, help="default: %(default)s")
    add(
        "--time-units",
        choices=NS_PER_TIME_UNIT,
        default=usual.time_units,
        help="a tick is 100 ns (default: %(default)s)",
    )
    add(
        "--axes",
        default=usual.axes,
        help=", ".join(f"{name} ({axes.replace(' ', ',')})" for name, axes in NAMED_AXES.items())
        + ", or three such words for x,y,z as the sensor sees them (default: %(default)s)",
    )
    add("--swap-sides", action="store_true", help="what the file calls left is the person's right")
    add("--no-checks", action="store_true", help="read a file whose numbers contradict these")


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
    )
