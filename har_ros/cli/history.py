"""Show the days and weeks of one home: alerts first, then time, activities and mobility.

With no recording, it reads the journal of the care node, which may be running.

  har history
  har history --days 90 --report spring.html
  har history monday.mcap tuesday.mcap --csv > days.csv
"""

import argparse
import csv
import sys
from collections import deque
from datetime import date
from pathlib import Path
from typing import Any

from har_ros.care.history import History, RecordedHome, read_history
from har_ros.care.history.lines import lines
from har_ros.care.history.periods import Departure
from har_ros.care.journal import FILE_NAME, Journal
from har_ros.cli.output import print_json, print_table
from har_ros.cli.reading import read_options
from har_ros.cli.recognize import add_recognition_arguments, recognize
from har_ros.cli.replacing import REPORT, check_output
from har_ros.errors import HarError
from har_ros.recognition.safety import ALERT_KINDS
from har_ros.recordings import open_recordings
from har_ros.recordings.tables.cells import format_text
from har_ros.resources import DEFAULT_STATE_DIR
from har_ros.text import printable
from har_ros.views import AlertPoses, history_text, write_history_report

_USUAL_DAYS = 28


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="RECORDING", help="or a journal's .sqlite3 file")
    add(
        "--days",
        type=int,
        metavar="N",
        help=f"the last N days (default: {_USUAL_DAYS} of a journal, all of recordings)",
    )
    printed = parser.add_mutually_exclusive_group().add_argument
    printed("--json", action="store_true", help="print JSON Lines")
    printed("--csv", action="store_true", help="print CSV")
    add("--report", type=Path, metavar="FILE.html", help="write a page for a carer, not tables")
    add("--title", default="", help="the page's heading")
    add("--force", action="store_true", help="replace the report if it exists")
    add("--namespace", default="har", help="of the care node (default: %(default)s)")
    add_state_dir_argument(parser)
    add_recognition_arguments(parser)


def add_state_dir_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--state-dir",
        type=Path,
        default=DEFAULT_STATE_DIR,
        help="under which the care node keeps its journal (default: %(default)s)",
    )


def journal_path(args: argparse.Namespace) -> Path:
    """Where `--state-dir` and `--namespace` put the journal."""
    return Path(args.state_dir.expanduser(), args.namespace.strip("/"), "care", FILE_NAME)


def run(args: argparse.Namespace) -> None:
    if args.days is not None and args.days < 1:
        raise HarError(f"--days is {args.days}; give 1 or more")
    history, poses = _from_journal(args), AlertPoses()
    recordings = [] if history else open_recordings(args.files, read_options(args))
    if args.report:
        check_output(args.report, REPORT, args, recordings)
    if not history:
        home = RecordedHome()
        deque(recognize(recordings, args, home, poses if args.report else None), maxlen=0)
        history = home.history(args.days)
    if args.report:
        write_history_report(history, args.report, args.title, poses.poses, overwrite=args.force)
    if args.json:
        for line in lines(history):
            print_json(line)
    elif args.csv:
        _print_csv(history)
    elif not args.report:
        _print_tables(history)


def _from_journal(args: argparse.Namespace) -> History | None:
    """None if the arguments name recordings."""
    if not args.files:
        path, until = journal_path(args), date.today()
    elif not any(path.suffix == Path(FILE_NAME).suffix for path in args.files):
        return None
    elif len(args.files) == 1:
        path, until = args.files[0], None
    else:
        raise HarError("give one journal, or recordings alone")
    if not path.exists():
        raise HarError(
            f"there is no journal at {path}; `har run` keeps one of a live sensor. "
            "Give its --namespace or --state-dir, or name recordings"
        )
    return read_history(Journal(path), args.days or _USUAL_DAYS, until)


def _print_tables(history: History) -> None:
    print(history_text.coverage(history))
    if not history.periods:
        return
    incidents = history_text.incidents(history)
    if about_people := [it for it in incidents if not it.of_sensor]:
        rows = ([it.when, it.headline, it.story, it.answer or "–"] for it in about_people)
        print_table(["When", "Alert", "What happened", "Acknowledged"], rows, "Alerts")
    else:
        print("No alerts about anyone while the sensor was watching.")
    if outages := [it for it in incidents if it.of_sensor]:
        print(printable(f"Sensor lost or impaired: {len(outages)}, last on {outages[0].when}."))
    marks = [
        [history_text.name(day), history_text.departure(it)]
        for day in history.periods
        for it in day.departures or ()
    ]
    print()
    if marks:
        print_table(["", "Beside the four weeks before"], marks, "Days that stand out")
    tables = [history_text.times_table(history.periods)]
    if len(history.weeks) > 1:
        tables.append(history_text.times_table(history.weeks))
    if history.labels:
        tables.append(history_text.counts_table(history))
    for table in tables:
        print_table(table.header, table.rows, table.title)
    for trend in history.trends:
        print(f"{history_text.MEASURE_NAMES[trend.measure]}. {history_text.trend(trend)}.")


def _print_csv(history: History) -> None:
    rows = [_flat(line, history.labels) for line in lines(history)]
    writer = csv.DictWriter(sys.stdout, list({name: 0 for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)


def _flat(line: dict[str, Any], labels: list[str]) -> dict[str, Any]:
    """A JSON line as cells, with a column for each thing that is counted."""
    cells: dict[str, Any] = {}
    for name, value in line.items():
        if isinstance(value, dict):
            counted = ALERT_KINDS if name == "alerts" else labels
            cells |= {printable(f"{name}.{it}"): value.get(it, 0) for it in counted}
        elif isinstance(value, list):
            words = (history_text.departure(Departure(**it)) for it in value)
            cells[name] = format_text(printable("; ".join(words) or "none"))
        elif not name.startswith("counts"):
            cells[name] = format_text(printable(value)) if isinstance(value, str) else value
    return cells
