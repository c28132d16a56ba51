"""Add an activity to a model from a few examples, and write the result as a new model.

Each file is one example, unless it has stretches labelled LABEL: then each of those is one.
Without files, the examples are taken from running nodes, each after a countdown.

  har teach squat squat1.csv squat2.csv squat3.csv --output home.npz
  har teach water_plants --model home.npz --output home2.npz
"""

import argparse
from pathlib import Path

from har_ros.cli.output import working
from har_ros.cli.reading import add_model_argument, add_read_arguments, read_options
from har_ros.cli.replacing import MODEL, check_output
from har_ros.cli.ros_arguments import add_graph_arguments, positive
from har_ros.errors import HarError
from har_ros.message_build import require_ros
from har_ros.models import load_model, save_model, teach
from har_ros.recordings import Recording, open_recordings
from har_ros.recordings.examples import examples_of
from har_ros.recordings.labels import one_spelling
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("label", metavar="LABEL")
    # With nargs="*", argparse would refuse files that come after an option.
    files = parser.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="or folders")
    files.required = False
    add_model_argument(parser)
    parser.add_argument(
        "-o", "--output", type=Path, default="taught.npz", help="default: %(default)s"
    )
    parser.add_argument("--force", action="store_true", help="replace OUTPUT if it exists")
    add = parser.add_argument_group("live examples").add_argument
    add("--examples", type=int, default=5, metavar="N", help="default: %(default)s")
    add("--countdown", type=positive, default=3.0, metavar="SECONDS", help="default: %(default)s")
    add("--duration", type=positive, default=4.0, metavar="SECONDS", help="default: %(default)s")
    add_graph_arguments(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.output.resolve() == Path(args.model).resolve():
        raise HarError("teaching never changes the old model; give --output another name")
    recordings = open_recordings(args.paths or [], read_options(args))
    check_output(args.output, MODEL, args, recordings)
    if not args.paths:
        require_ros()
    model = load_model(args.model)
    recordings = recordings or _capture(args)
    label = one_spelling([args.label], model.labels)[args.label]
    with working(f"Teaching {label}"):
        examples = examples_of(recordings, label)
        taught = teach(model, label, examples)
    save_model(taught, args.output, overwrite=args.force)
    summary = f"{label} from {len(examples)} examples, {len(taught.labels)} labels in all"
    print(printable(f"Wrote {args.output}: {summary}"))


def _capture(args: argparse.Namespace) -> list[Recording]:
    from har_ros.nodes.clients.client import Client
    from har_ros.nodes.clients.countdown import capture_live

    with Client("teach", args.namespace, args.discovery) as client:
        takes = capture_live(client, args.label, args.examples, args.countdown, args.duration)

    def as_recording(number: int) -> Recording:
        name, frames = f"live example {number + 1}", takes[number]
        return Recording(name, "live", lambda _: iter(frames), read_options(args))

    return [as_recording(number) for number in range(len(takes))]
