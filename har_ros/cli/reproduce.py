"""Rerun the experiments of the two papers, and print our figures beside the published ones.

  har reproduce --data ~/datasets
  har reproduce cross-subject rooms --json
  har reproduce angles --plot angles.png

A table whose data set is missing is skipped, with a line that says where to get the set.

tables:
  cross-subject  joint bags on MSR-Action3D, subjects 1, 3, 5, 7 and 9 training
  test-two       the same, with a random two thirds training
  baselines      cross-subject on Cartesian offsets from the hips and from the mean
  joint-sets     cross-validation by the limbs in HT-hist
  joints-cad60   joint bags on CAD-60, for people seen and new
  rooms          posture bag on CAD-60, room by room
  choices        the same with NiTE's own orientations, and with nearest-word votes
  angles         the same with 28, 24 and 13 angles, over k
  kinect-v2      posture bag on KIMORE, with measured and with derived orientations
  streams        both methods as the live nodes run them, on CAD-60
"""

import argparse
import sys
from functools import cache
from pathlib import Path

from har_ros.cli.output import print_json, print_table, working
from har_ros.errors import HarError
from har_ros.evaluation.papers.scoring import TableCell
from har_ros.evaluation.papers.tables import EXPERIMENTS
from har_ros.files import check_writable
from har_ros.recordings import load_motions
from har_ros.recordings.datasets import DATASETS, find_dataset, load_dataset
from har_ros.recordings.datasets.location import default_data_dir
from har_ros.skeleton import Motion
from har_ros.text import printable

_PLOTTED = "angles"
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_MAX_SEED = 10**9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tables", nargs="*", metavar="TABLE", help="which to run (default: all; see above)")
    add(
        "--data",
        type=Path,
        default=default_data_dir(),
        metavar="DIR",
        help="the folder of public sets, zipped or not (default: $HAR_DATA)",
    )
    add("--seed", type=int, default=0, help="of the splits, dictionaries and forests (default: 0)")
    add("--json", action="store_true", help="print JSON Lines")
    add("--plot", type=Path, metavar="FILE", help="draw the angles table as PNG, SVG or PDF")
    add("--force", action="store_true", help="replace the plot if it exists")


def run(args: argparse.Namespace) -> None:
    names = _runnable(_asked_for(args), args.data)

    @cache
    def motions(dataset: str, levelled: bool) -> list[Motion]:
        if levelled:
            return load_motions(map(str, find_dataset(dataset, args.data)))
        return load_dataset(dataset, args.data)

    for name in names:
        experiment = EXPERIMENTS[name]
        with working(experiment.title):
            data = motions(experiment.dataset, experiment.levelled)
            cells = list(experiment.run(data, args.seed))
        if args.json:
            _print_lines(name, cells)
        else:
            _print_table(experiment.title, cells)
        if name == _PLOTTED and args.plot:
            from har_ros.views.papers_plot import write_plot

            write_plot(cells, args.plot, overwrite=args.force)


def _asked_for(args: argparse.Namespace) -> list[str]:
    if strangers := [name for name in args.tables if name not in EXPERIMENTS]:
        raise HarError(f"there is no table {strangers[0]!r}; choose from {', '.join(EXPERIMENTS)}")
    if not 0 <= args.seed <= _MAX_SEED:
        raise HarError(f"--seed must be from 0 to {_MAX_SEED}")
    names = list(args.tables or EXPERIMENTS)
    if args.plot:
        if args.plot.suffix.lower() not in _PLOT_SUFFIXES:
            raise HarError(f"name the plot with one of {', '.join(_PLOT_SUFFIXES)}")
        check_writable(args.plot, overwrite=args.force)
        names.append(_PLOTTED)
    return list(dict.fromkeys(names))


def _runnable(names: list[str], data_dir: Path) -> list[str]:
    """The tables whose sets are there. For the others, say where to get them."""
    needed = dict.fromkeys(EXPERIMENTS[name].dataset for name in names)
    missing = {
        name: f"{DATASETS[name].title} from {DATASETS[name].home} or {DATASETS[name].copy}"
        for name in needed
        if not (data_dir.exists() and find_dataset(name, data_dir))
    }
    if len(missing) == len(needed):
        raise HarError(
            f"the data is not in {data_dir}; pass --data DIR, after getting "
            + "; ".join(missing.values())
        )
    for dataset, source in missing.items():
        skipped = ", ".join(name for name in names if EXPERIMENTS[name].dataset == dataset)
        print(printable(f"skipping {skipped}: get {source}, into {data_dir}"), file=sys.stderr)
    return [name for name in names if EXPERIMENTS[name].dataset not in missing]


def _print_lines(name: str, cells: list[TableCell]) -> None:
    for cell in cells:
        print_json(
            {
                "experiment": f"{EXPERIMENTS[name].title}: {cell.row}, {cell.column}",
                "table": name,
                "ours": round(cell.ours, 2),
                "published": cell.published,
            }
        )


def _print_table(title: str, cells: list[TableCell]) -> None:
    rows: dict[str, list[str]] = {}
    for cell in cells:
        rows.setdefault(cell.row, [cell.row]).append(_text(cell))
    if any(cell.published is not None for cell in cells):
        title += " (published figures in brackets)"
    print_table(["%", *dict.fromkeys(cell.column for cell in cells)], rows.values(), title)


def _text(cell: TableCell) -> str:
    published = "" if cell.published is None else f" ({cell.published:.1f})"
    return f"{cell.ours:.1f}{published}"
