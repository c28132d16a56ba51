"""Score a method, a trained model or the fall alerts on labelled data.

By default each person is left out in turn, so that nobody is on both sides. Labelled spans are
classified as clips, and longer recordings are also played through the live recogniser.

  har evaluate recordings/ --report report.html
  har evaluate msr-action3d.zip --method joints --train-subjects 1,3,5,7,9
  har evaluate --model home.npz visitors/ --json
  har evaluate falls.zip cad60.zip

Data with folders named fall/ and no-fall/ scores the fall alerts; the rest is ordinary life.

protocols:
  new-person     leave each person out in turn (default)
  odd-subjects   the first, third, fifth... person trains
  splits         mean and spread over seeded halves of the people
  per-room       new-person among each room's activities
  new-recording  five folds of whole recordings, whoever is in them
  have-seen      half of each person's data trains; with --model, score trained people too
  two-thirds     a random two thirds of the recordings trains
"""

import argparse
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from har_ros.cli.main import comma_list
from har_ros.cli.output import print_json, print_table, progress, working
from har_ros.cli.reading import add_read_arguments, read_options
from har_ros.cli.replacing import REPORT, check_output
from har_ros.errors import HarError
from har_ros.evaluation import protocols
from har_ros.evaluation.assessment import assess_method, assess_model
from har_ros.evaluation.fall_conditions import CONDITIONS
from har_ros.evaluation.falls import (
    FallScores,
    falls_table,
    score_falls,
    split_fall_recordings,
)
from har_ros.evaluation.findings import Assessment, ResultTable
from har_ros.evaluation.papers.rooms import ROOMS
from har_ros.evaluation.protocols import Fold
from har_ros.evaluation.subjects import split_subject
from har_ros.models import DEFAULT_METHOD, METHODS, SHIPPED_MODELS, load_model
from har_ros.recordings import Recording, open_recordings
from har_ros.recordings.labels import respelled
from har_ros.recordings.opening import labelled_motions
from har_ros.skeleton import Motion
from har_ros.text import printable
from har_ros.views.evaluation_report import write_report, write_table_report

_PROTOCOLS: dict[str, Callable[[list[Motion], argparse.Namespace], list[Fold]]] = {
    "new-person": lambda motions, _: protocols.new_person(motions),
    "odd-subjects": lambda motions, _: protocols.odd_subjects(motions),
    "splits": lambda motions, args: protocols.seeded_splits(motions, args.splits, args.seed),
    "per-room": lambda motions, args: protocols.per_room(motions, dict(args.room or ROOMS)),
    "new-recording": lambda motions, args: protocols.new_recording(motions, seed=args.seed),
    "have-seen": lambda motions, args: protocols.have_seen(motions, args.seed),
    "two-thirds": lambda motions, args: protocols.two_thirds(motions, args.seed),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="labelled data")
    what = parser.add_mutually_exclusive_group().add_argument
    what("--method", choices=METHODS, help=f"train this in each fold (default: {DEFAULT_METHOD})")
    what("--model", help="score a model file or a shipped model, without training")
    what("--falls", action="store_true", help="score the fall alerts, whatever the folders")
    how = parser.add_mutually_exclusive_group().add_argument
    how("--protocol", choices=_PROTOCOLS, metavar="NAME", help="how to split; see above")
    how("--train-subjects", type=comma_list, metavar="A,B", help="these train and the others test")
    add("--splits", type=_at_least(2), default=10, metavar="N", help="for splits (default: 10)")
    add("--seed", type=_at_least(0), default=0, help="of the random protocols (default: 0)")
    add(
        "--room",
        type=_room,
        action="append",
        metavar="NAME=A,B",
        help="a room and its labels, for per-room; repeat it (default: CAD-60's rooms)",
    )
    add(
        "--subject-from",
        type=_pattern,
        metavar="folder|REGEX",
        help=r"take the subject from each file's folder, or from its path, as in '_s(\d+)'",
    )
    add(
        "--condition",
        choices=CONDITIONS,
        action="append",
        metavar="NAME",
        help="score the fall alerts under this one only, such as 'as recorded'; repeat it",
    )
    add("--streams", action="store_true", help="play single clips through the recogniser too")
    add("--json", action="store_true", help="print JSON Lines")
    add("--report", type=Path, metavar="FILE.html", help="also write a self-contained page")
    add("--force", action="store_true", help="replace the report if it exists")
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    recordings = open_recordings(args.paths, read_options(args))
    if args.report:
        check_output(args.report, REPORT, args, recordings)
    if args.room and args.protocol != "per-room":
        raise HarError("--room needs --protocol per-room")
    if not (args.method or args.model or args.protocol or args.train_subjects):
        falls, look_alikes, ordinary = split_fall_recordings(recordings)
        # Both, because fall/ alone may be one of several folders that are named after labels.
        if args.falls or (falls and look_alikes):
            with working("Scoring"):
                rows = score_falls(falls, look_alikes, ordinary, args.condition)
            _show_falls(rows, args)
            return
    elif args.falls:
        raise HarError("the fall alerts are not trained, so --falls takes no protocol")
    if args.condition:
        raise HarError("--condition is for the fall alerts; add --falls")
    assessment = _assess(args, recordings)
    if args.report:
        write_report(assessment, args.report, _view_options(args), overwrite=args.force)
    if args.json:
        for line in assessment.json_lines():
            print_json(line)
    else:
        print(*map(printable, [assessment.title, *assessment.notes]), "", sep="\n")
        for table in (assessment.summary(), *assessment.details()):
            print_table(table.header, table.rows, table.title)


def _assess(args: argparse.Namespace, recordings: list[Recording]) -> Assessment:
    if args.model and (args.train_subjects or args.protocol not in (None, "have-seen")):
        raise HarError("a trained model is not split into folds; use --method with this protocol")
    model = load_model(args.model) if args.model else None
    with working("Reading"):
        motions = labelled_motions(recordings)
    motions = respelled(motions, model.labels) if model else motions
    if not any(motion.spans for motion in motions):
        raise HarError("nothing here has a label; add a `label` column or a side file of labels")
    if args.subject_from:
        # A model's card knows the people of a public set by the set's own names for them.
        motions = [
            m
            if model and split_subject(m.subject)[0]
            else replace(m, subject=_subject(m.name, args.subject_from))
            for m in motions
        ]
    if model:
        with working("Scoring"):
            seen_too = args.protocol == "have-seen"
            return assess_model(
                args.model, model, motions, seen_too=seen_too, play_clips=args.streams
            )
    if args.train_subjects:
        protocol, folds = "named-split", protocols.named_split(motions, args.train_subjects)
    else:
        protocol = args.protocol or "new-person"
        folds = _PROTOCOLS[protocol](motions, args)
    method = args.method or DEFAULT_METHOD
    return assess_method(method, protocol, progress(folds, "Folds"), play_clips=args.streams)


def _view_options(args: argparse.Namespace) -> list[str]:
    """What `har view` needs to read a file as it was read here, from any folder."""
    parser = argparse.ArgumentParser()
    add_read_arguments(parser)
    given = {
        k: v for k, usual in vars(parser.parse_args([])).items() if (v := vars(args)[k]) != usual
    }
    if args.model:
        given["model"] = args.model if args.model in SHIPPED_MODELS else Path(args.model)
    options = []
    for name, value in given.items():
        flag = "--labels" if name == "side_file" else f"--{name.replace('_', '-')}"
        text = value.absolute() if isinstance(value, Path) else value
        options += [flag] if value is True else [flag, str(text)]
    return options


def _show_falls(rows: list[FallScores], args: argparse.Namespace) -> None:
    table = ResultTable("Fall alerts", *falls_table(rows))
    if args.report:
        write_table_report(table, args.report, overwrite=args.force)
    if args.json:
        for row in rows:
            print_json({"kind": "falls", **asdict(row)})
    else:
        print_table(table.header, table.rows, table.title)


def _subject(name: str, pattern: re.Pattern[str]) -> str:
    match = pattern.search(Path(name).as_posix())
    subject = match and match[min(pattern.groups, 1)]
    if not subject:
        raise HarError(f"--subject-from '{pattern.pattern}' finds no subject in {name}")
    return subject


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile("([^/]+)/[^/]+$" if text == "folder" else text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error


def _room(text: str) -> tuple[str, tuple[str, ...]]:
    name, _, labels = text.partition("=")
    if not labels:
        raise argparse.ArgumentTypeError("give a room as in kitchen=drink,cook")
    return name, comma_list(labels)


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"give {least} or more")
        return int(text)

    return whole_number
