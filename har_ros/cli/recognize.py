"""List what the live nodes would report: a line for each finished activity and for each alert.

Times are the file's own: seconds, or dates. `reported` is when the line was first published.

  har recognize today.bag --report today.html
  har recognize monday.csv --draft-labels monday.labels.csv
  har recognize --model home.npz recordings/*.csv --json
"""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from har_ros.care.history import RecordedHome
from har_ros.cli.main import comma_list
from har_ros.cli.output import print_json, print_table, progress
from har_ros.cli.reading import add_model_argument, add_read_arguments, read_options
from har_ros.cli.replacing import REPORT, check_output
from har_ros.errors import HarError, ModelError
from har_ros.models import load_model
from har_ros.recognition import Event, RecognizerSettings
from har_ros.recognition.json_lines import Line, alert_line, event_line
from har_ros.recognition.pipeline import run_tracked
from har_ros.recognition.safety import Alert, RestZone, SafetySettings
from har_ros.recordings import Recording, open_recordings
from har_ros.recordings.labels.draft import DraftLabels
from har_ros.skeleton import Frame, Span, format_stamp, to_ns
from har_ros.tracking import TrackedFrame, Tracker

if TYPE_CHECKING:
    from har_ros.views import AlertPoses

_TIMES = ("start", "end", "reported")
_COLUMNS = ("file", "kind", "person", "label", "confidence", *_TIMES, "start_confidence")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="CSV files or rosbags")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write a page for a carer")
    parser.add_argument("--force", action="store_true", help="replace the report if it exists")
    parser.add_argument(
        "--draft-labels",
        type=Path,
        metavar="NEW.labels.csv",
        help="also write the activities as labels, to correct and then train on",
    )
    add_recognition_arguments(parser)


def add_recognition_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `recognize` and `read_options` take."""
    add_model_argument(parser)
    parser.add_argument(
        "--only", type=comma_list, metavar="A,B", help="report these activities and no others"
    )
    add, usual = (
        parser.add_argument_group("alerts, as on the safety node").add_argument,
        SafetySettings(),
    )
    for name, meaning in (("on_floor_after_s", "time down"), ("inactive_after_s", "time still")):
        add(
            f"--{name.replace('_', '-')}",
            type=float,
            default=getattr(usual, name),
            metavar="SECONDS",
            help=f"{meaning} before the alert (default: %(default)g)",
        )
    add(
        "--rest-zones",
        action="append",
        default=[],
        metavar="'X_MIN Y_MIN X_MAX Y_MAX'",
        help="a bed or a sofa, in metres; repeat it for more",
    )
    add_read_arguments(parser)


def recognition_settings(args: argparse.Namespace) -> tuple[RecognizerSettings, SafetySettings]:
    """What the arguments of `add_recognition_arguments` set."""
    zones = tuple(map(RestZone.parse, args.rest_zones))
    safety = SafetySettings(args.on_floor_after_s, args.inactive_after_s, zones)
    return RecognizerSettings(labels=args.only or ()), safety


def run(args: argparse.Namespace) -> None:
    recordings = open_recordings(args.files, read_options(args))
    if args.draft_labels and len(recordings) > 1:
        raise HarError(f"--draft-labels is for one recording, and there are {len(recordings)}")
    draft = DraftLabels(args.draft_labels) if args.draft_labels else None
    home = poses = None
    if args.report:
        from har_ros.views import AlertPoses, write_history_report

        check_output(args.report, REPORT, args, recordings)
        home, poses = RecordedHome(), AlertPoses()
    lines = (
        _line(recording, result)
        for recording, result in recognize(recordings, args, home, poses, draft)
        if result.end_ns is not None
    )
    if args.json:
        for line in lines:
            print_json(line)
    else:
        found = list(lines)
        columns = (*_COLUMNS, "detail") if any("detail" in line for line in found) else _COLUMNS
        print_table(columns, ([_cell(line, name) for name in columns] for line in found))
    if draft:
        draft.write(recordings[0].person_names)
    if home and poses:
        write_history_report(home.history(), args.report, poses=poses.poses, overwrite=args.force)


def recognize(
    recordings: Iterable[Recording],
    args: argparse.Namespace,
    home: RecordedHome | None,
    poses: "AlertPoses | None",
    draft: DraftLabels | None = None,
) -> Iterator[tuple[Recording, Event | Alert]]:
    """The results of each recording, which `home`, `poses` and `draft` take note of."""
    model = load_model(args.model)
    settings, safety = recognition_settings(args)
    for recording in recordings:
        tracker = Tracker(recording.options.levelling)
        frames = _tracked(progress(recording.frames(), recording.name), tracker, draft)
        pipeline = partial(
            run_tracked, poses.noting(frames) if poses else frames, model, settings, safety
        )
        try:
            for result in home.noting(recording.name, pipeline) if home else pipeline():
                if poses and isinstance(result, Alert):
                    poses.add(result)
                if draft and isinstance(result, Event) and result.end_ns is not None:
                    span = Span(result.start_ns, result.end_ns, result.label)
                    draft.add(span, result.person, result.confidence)
                yield recording, result
        except ModelError as error:
            raise ModelError(f"{recording.name}: {error}") from error


def _tracked(
    frames: Iterable[Frame], tracker: Tracker, draft: DraftLabels | None
) -> Iterator[TrackedFrame]:
    for frame in map(tracker.track, frames):
        if draft:
            draft.see(tracker.person_ids())
        yield frame


def _cell(line: Line, name: str) -> object:
    value = line.get(name, "")
    if name in _TIMES:
        return format_stamp(to_ns(value))
    return f"{value:.2f}" if isinstance(value, float) else value


def _line(recording: Recording, result: Event | Alert) -> Line:
    line = event_line(result) if isinstance(result, Event) else alert_line(result)
    return {"file": recording.name} | line | {"person": recording.person_name(result.person)}
