"""Run all the nodes in one process, on a live source, without ros2 launch.

Any node parameter can follow as NAME:=VALUE; docs/topics.md lists them. With no source, the nodes
take the skeletons that another program publishes, such as `har play` or a tracker of your own.

  har run source:=camera camera:=/dev/video0
  har run source:=image image_topic:=/camera/color/image_raw
  har run --source azure
  har run --source network listen:=192.168.1.20 sensor_pitch_deg:=15
"""

import argparse
from pathlib import Path

from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.errors import HarError
from har_ros.message_build import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parameters", nargs="*", metavar="NAME:=VALUE")
    parser.add_argument("--source", help="one of those in docs/sensors.md (default: topic)")
    parser.add_argument(
        "--model", help="a model file, or a shipped one: fusion (default), postures"
    )
    parser.add_argument(
        "--params-file", type=Path, metavar="YAML", help="a copy of config/har.yaml, edited"
    )
    add_graph_arguments(parser)


def run(args: argparse.Namespace) -> int:
    require_ros()
    # Nothing may import NumPy before this, or its BLAS starts a thread for each core.
    from har_ros.nodes import pipeline
    from har_ros.nodes.clients.arguments import is_replay, node_arguments, parse_parameter

    texts = {name: text for name in ("source", "model") if (text := getattr(args, name))}
    for assignment in args.parameters:
        name, separator, text = assignment.partition(":=")
        if not separator:
            raise HarError(f"{assignment.partition('://')[0]!r} is not NAME:=VALUE")
        texts[name] = text
    parameters = {name: parse_parameter(name, text) for name, text in texts.items()}
    # On a live source the alerts go on without a model.
    if "model" in parameters and is_replay(parameters):
        from har_ros.models import load_model

        load_model(parameters["model"])
    arguments = node_arguments(args.namespace, args.discovery, parameters, args.params_file)
    return pipeline.main(arguments)
