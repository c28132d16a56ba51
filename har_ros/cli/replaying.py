"""The arguments that `har demo` and `har play` share."""

import argparse
from dataclasses import replace
from typing import Any

from har_ros.cli.reading import add_read_arguments, read_options
from har_ros.cli.ros_arguments import positive
from har_ros.errors import RecordingError
from har_ros.recordings import ReadOptions, open_recording
from har_ros.sensors.sources import READ_PARAMETERS


def add_replay_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `replay_parameters` takes, but for `recording`."""
    pace = parser.add_mutually_exclusive_group()
    pace.add_argument("--rate", type=positive, default=1.0, help="1 is the true pace (default)")
    pace.add_argument(
        "--lossless", action="store_true", help="as fast as the nodes can go, losing no frame"
    )
    add_read_arguments(parser)


def replay_parameters(args: argparse.Namespace) -> dict[str, Any]:
    """The nodes' parameters. A bad recording is refused here, before any node starts."""
    parameters = {"source": "simulated", "rate": args.rate, "lossless": args.lossless}
    if args.recording is None:
        return parameters
    options = replace(read_options(args), progress=ReadOptions().progress)
    if next(open_recording(args.recording, options).frames(), None) is None:
        raise RecordingError(f"{args.recording} holds no frames")
    mounting = {"sensor_height_m": args.sensor_height, "sensor_pitch_deg": args.sensor_pitch}
    return (
        parameters
        | {"source": "recording", "recording": str(args.recording.absolute())}
        | {"recording_topic": options.topic or "", "depth_topic": options.depth_topic or ""}
        | {"fov_deg": options.fov_deg or 0.0}
        | {name: getattr(options, name) for name in READ_PARAMETERS}
        | {name: value for name, value in mounting.items() if value is not None}
    )
