"""Measure har_ros beside its peers, and print Markdown tables.

  ./har python benchmarks/run.py accuracy
  ./har python benchmarks/run.py speed --quick
  ./har python benchmarks/run.py clips streams --method joints

groups, and their parts:
  accuracy  clips splits streams behaviour robustness teaching shipped mobility
  speed     decisions training recognition memory commands live page
  video     video_accuracy video_speed

The first run installs the peers in the user's cache, and their answers are kept there.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from accuracy import clips, splits, streams
from behaviour import behaviour
from bench import Bench
from left_out import shipped
from mobility import mobility
from robustness import robustness
from speed import Speed
from teaching import teaching
from video import video_accuracy, video_speed

from har_ros.cli.output import print_table
from har_ros.errors import HarError
from har_ros.models import DEFAULT_METHOD, METHODS
from har_ros.recordings.datasets.location import default_data_dir

_ACCURACY = (clips, splits, streams, behaviour, robustness, teaching, shipped, mobility)
_VIDEO = (video_accuracy, video_speed)
_GROUPS = {
    "accuracy": [part.__name__ for part in _ACCURACY],
    "speed": ["decisions", "training", "recognition", "memory", "commands", "live", "page"],
    "video": [part.__name__ for part in _VIDEO],
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="a part or a group (default: all)")
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    parser.add_argument("--quick", action="store_true", help="small inputs, to try a change")
    parser.add_argument(
        "--data",
        type=Path,
        default=default_data_dir(),
        help="the folder of public sets (default: $HAR_DATA, or %(default)s)",
    )
    args = parser.parse_args()
    names = [name for asked in args.parts or _GROUPS for name in _GROUPS.get(asked, [asked])]

    bench = Bench(args.data, args.method, args.quick)
    with tempfile.TemporaryDirectory() as scratch:
        speed = Speed(bench, Path(scratch))
        parts = {part.__name__: partial(part, bench) for part in (*_ACCURACY, *_VIDEO)}
        parts |= {name: getattr(speed, name) for name in _GROUPS["speed"]}
        if unknown := [name for name in names if name not in parts]:
            parser.error(f"there is no part '{unknown[0]}'; choose from {', '.join(parts)}")
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
        for name in dict.fromkeys(names):
            began = time.monotonic()
            if table := parts[name]():
                print_table(table.header, table.rows, table.title)
            sys.stdout.flush()
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except HarError as error:
        sys.exit(f"benchmarks: {error}")
