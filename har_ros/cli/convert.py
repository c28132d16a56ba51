"""Convert a recording to the recording CSV, a standard rosbag2 bag or an animated GIF.

OUTPUT's name chooses: .csv, .gif, a bag of one file (.mcap, .db3), or else a bag's folder. A bag
has no place for labels and subjects, so they go into a side file that is found again on reading.

  har convert kitchen_bag kitchen.csv
  har convert kinect.csv kitchen_bag --units mm --axes kinect
  har convert kitchen.csv kitchen.gif --model home.npz
  har convert cad60.zip cad60_csv --each csv
"""

import argparse
import os
from pathlib import Path

from har_ros.cli.output import progress, working
from har_ros.cli.reading import add_read_arguments, read_options
from har_ros.cli.replacing import inputs_of
from har_ros.errors import HarError
from har_ros.files import check_not_input, check_writable
from har_ros.models import DEFAULT_MODEL, load_model
from har_ros.recordings import Recording, check_recording_output, open_recordings, write_recording
from har_ros.recordings.labels import warn_of_old_labels
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="RECORDING", help="a file, bag or set")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="what to write")
    parser.add_argument(
        "--each",
        choices=("csv", "mcap", "db3", "gif"),
        help="convert every recording of a folder, zip or set into the folder OUTPUT",
    )
    parser.add_argument(
        "--sqlite", action="store_true", help="store a bag's folder as SQLite instead of MCAP"
    )
    parser.add_argument(
        "--model",
        help="label a GIF with this model (default: the recording's own labels, "
        f"or {DEFAULT_MODEL} if it has none)",
    )
    parser.add_argument("--force", action="store_true", help="replace OUTPUT if it exists")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.model and "gif" not in (args.each, args.output.suffix.lower()[1:]):
        raise HarError("--model is for drawing a .gif; `har recognize` lists a model's labels")
    recordings = open_recordings(args.input, read_options(args))
    if args.each:
        _convert_each(recordings, args)
        print(printable(f"Wrote {len(recordings)} files into {args.output}"))
        return
    if len(recordings) > 1:
        raise HarError(
            f"{args.input} holds {len(recordings)} recordings; name one, such as "
            f"{recordings[0].name}, or pass --each csv"
        )
    _check_output(args.output, inputs_of(args, recordings), args)
    with working("Converting"):
        _convert(recordings[0], args.output, args)
    print(printable(f"Wrote {args.output}"))


def _convert_each(recordings: list[Recording], args: argparse.Namespace) -> None:
    root = os.path.commonpath([Path(recording.name).absolute().parent for recording in recordings])
    inside = (Path(recording.name).absolute().relative_to(root) for recording in recordings)
    outputs = [args.output / path.with_suffix(f".{args.each}") for path in inside]
    if len(set(outputs)) < len(outputs):
        raise HarError(f"some recordings in {args.input} differ only by extension; rename them")
    inputs = inputs_of(args, recordings)
    check_not_input(outputs, inputs)
    side_files = [Path(str(each.side_file)) for each in recordings if each.side_file]
    for output in outputs:
        if output.parent.exists():
            _check_output(output, side_files, args)
    for recording, output in zip(progress(recordings, "Converting"), outputs, strict=True):
        output.parent.mkdir(parents=True, exist_ok=True)
        _convert(recording, output, args)


def _check_output(output: Path, inputs: list[Path], args: argparse.Namespace) -> None:
    if output.suffix.lower() == ".gif":
        check_not_input([output], inputs)
        check_writable(output, overwrite=args.force)
    else:
        check_recording_output(output, overwrite=args.force, inputs=inputs)


def _convert(recording: Recording, output: Path, args: argparse.Namespace) -> None:
    if output.suffix.lower() == ".gif":
        from har_ros.views.gif import write_gif

        needs_model = args.model or not any(any(frame.labels) for frame in recording.frames())
        model = load_model(args.model or DEFAULT_MODEL) if needs_model else None
        write_gif(recording, output, model, overwrite=args.force)
    else:
        names = recording.person_names
        write_recording(
            recording.frames(), output, args.force, sqlite=args.sqlite, person_names=names
        )
        warn_of_old_labels(output, recording.side_file)
