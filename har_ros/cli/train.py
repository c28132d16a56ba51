"""Train a model on labelled recordings: CSV files, rosbags, folders of them, or a public set.

Clips and long streams both work. In a stream, time without a label is learned as background.

  har train recordings/ --output home.npz
  har train cad60.zip --subjects 1,2,3 --method postures --output postures.npz
"""

import argparse
from pathlib import Path

from har_ros.cli.main import comma_list
from har_ros.cli.output import working
from har_ros.cli.reading import add_read_arguments, read_options
from har_ros.cli.replacing import MODEL, check_output
from har_ros.evaluation.subjects import of_subjects
from har_ros.models import DEFAULT_METHOD, METHODS, make_estimator, save_model
from har_ros.recordings import open_recordings
from har_ros.recordings.opening import labelled_motions
from har_ros.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="labelled data")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="MODEL", help="the file to write"
    )
    parser.add_argument(
        "--method", choices=METHODS, default=DEFAULT_METHOD, help="default: %(default)s"
    )
    parser.add_argument(
        "--subjects", type=comma_list, metavar="A,B", help="train on these subjects only"
    )
    parser.add_argument("--force", action="store_true", help="replace MODEL if it exists")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    recordings = open_recordings(args.paths, read_options(args))
    check_output(args.output, MODEL, args, recordings)
    with working("Reading"):
        motions = labelled_motions(recordings)
    if args.subjects:
        motions = of_subjects(motions, args.subjects)
    with working(f"Training {args.method}"):
        model = make_estimator(args.method).fit(motions).model_
    save_model(model, args.output, overwrite=args.force)
    clips = model.card["trained_on"]["clips"]
    print(printable(f"Wrote {args.output}: {len(model.labels)} labels from {clips} examples"))
