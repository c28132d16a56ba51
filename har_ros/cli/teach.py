"""Add an activity to a model from a few examples, and write the result as a new model.

Each file is one example, unless it has stretches labelled LABEL: then each of those is one.
Without files, the examples are taken from running nodes, each after a countdown.
The label `unknown` says that the examples were nothing, and should give no event.

  har teach squat squat1.csv squat2.csv squat3.csv --output home.npz
  har teach water_plants --model home.npz --output home2.npz
  har teach unknown false_wave.csv --running
"""

import argparse
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from har_ros.cli.output import working
from har_ros.cli.reading import add_model_argument, add_read_arguments, read_options
from har_ros.cli.replacing import MODEL, check_output
from har_ros.cli.ros_arguments import add_graph_arguments, positive
from har_ros.errors import HarError
from har_ros.message_build import require_ros
from har_ros.models import DEFAULT_MODEL, load_model, save_model, teach
from har_ros.recordings import Recording, open_recordings, write_recording
from har_ros.recordings.examples import examples_of
from har_ros.recordings.labels import one_spelling
from har_ros.text import printable

if TYPE_CHECKING:
    from har_ros.nodes.clients.client import Client

_DEFAULT_OUTPUT = Path("taught.npz")
_TEACHING_S = 300.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("label", metavar="LABEL")
    # With nargs="*", argparse would refuse files that come after an option.
    files = parser.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="or folders")
    files.required = False
    add_model_argument(parser)
    parser.add_argument(
        "-o", "--output", type=Path, default=_DEFAULT_OUTPUT, help="default: %(default)s"
    )
    parser.add_argument("--force", action="store_true", help="replace OUTPUT if it exists")
    parser.add_argument(
        "--running", action="store_true", help="teach the classifier that runs on this machine"
    )
    add = parser.add_argument_group("live examples").add_argument
    add("--examples", type=int, default=5, metavar="N", help="default: %(default)s")
    add("--countdown", type=positive, default=3.0, metavar="SECONDS", help="default: %(default)s")
    add("--duration", type=positive, default=4.0, metavar="SECONDS", help="default: %(default)s")
    add_graph_arguments(parser)
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.running:
        _teach_running(args)
        return
    if args.output.resolve() == Path(args.model).resolve():
        raise HarError("teaching never changes the old model; give --output another name")
    recordings = open_recordings(args.paths or [], read_options(args))
    check_output(args.output, MODEL, args, recordings)
    model = load_model(args.model)
    if not args.paths:
        with _client(args) as client:
            recordings = _capture(client, args)
    label = one_spelling([args.label], model.live_labels)[args.label]
    with working(f"Teaching {label}"):
        taught = teach(model, label, examples_of(recordings, label))
    save_model(taught, args.output, overwrite=args.force)
    summary = f"{label} from {taught.card['taught'][label]}, {len(taught.labels)} labels in all"
    print(printable(f"Wrote {args.output}: {summary}"))
    if not args.paths:
        how = f"start it with model:={args.output}, or teach with --running instead"
        print(printable(f"The running classifier has not changed: {how}"))


def _teach_running(args: argparse.Namespace) -> None:
    if (args.model, args.output) != (DEFAULT_MODEL, _DEFAULT_OUTPUT):
        raise HarError("with --running the classifier has its own model; drop --model and --output")
    recordings = open_recordings(args.paths or [], read_options(args))
    with _client(args) as client, tempfile.TemporaryDirectory(prefix="har-examples-") as folder:
        from har_ros.srv import Teach

        client.connect(Teach, "teach")  # before anybody has acted in vain
        # Written anew, so that the options for reading apply.
        files: list[str] = []
        for recording in recordings or _capture(client, args):
            files.append(f"{folder}/{len(files) + 1} {Path(recording.name).stem}.csv")
            write_recording(recording.frames(), files[-1])
        with working(f"Teaching {args.label}"):
            answer = client.call(Teach, "teach", _TEACHING_S, label=args.label, files=files)
    print(printable(f"The classifier was {answer.message}, and now uses {answer.model}"))


def _client(args: argparse.Namespace) -> "Client":
    require_ros()
    from har_ros.nodes.clients.client import Client

    return Client("teach", args.namespace, args.discovery)


def _capture(client: "Client", args: argparse.Namespace) -> list[Recording]:
    from har_ros.nodes.clients.countdown import capture_live

    takes = capture_live(client, args.label, args.examples, args.countdown, args.duration)

    def as_recording(number: int) -> Recording:
        name, frames = f"live example {number + 1}", takes[number]
        return Recording(name, "live", lambda _: iter(frames), read_options(args))

    return [as_recording(number) for number in range(len(takes))]
