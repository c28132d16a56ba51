"""Finds the command to run, and turns bad input into one line on standard error."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import NoReturn

from har_ros import __version__
from har_ros.errors import HarError
from har_ros.text import printable

# Each is a module with `add_arguments(parser)` and `run(args)`, imported only when it is asked for.
COMMANDS = {
    "demo": "run the real nodes on a recording and show what they publish",
    "run": "run the nodes on a live source, without ros2 launch",
    "watch": "show what running nodes publish",
    "view": "show running nodes on a local page, or review and label a recording",
    "alerts": "list the open alerts",
    "acknowledge": "close open alerts",
    "notify": "send a test message to carers",
    "snooze": "hold back on_floor and inactive alerts for a time",
    "record": "record skeletons from running nodes into a bag",
    "play": "publish the skeletons of a recording",
    "doctor": "check the install, the sensor and the topics",
    "send": "send a Kinect v2's skeletons to a robot over the network",
    "pair": "make the keys for a sender and a robot",
    "train": "train a model on labelled recordings",
    "teach": "add an activity to a model from a few examples",
    "classify": "give one label for each clip",
    "recognize": "list the activities and alerts in recordings",
    "history": "show days and weeks, from the journal or from recordings",
    "evaluate": "score a method, a model or the fall alerts on labelled data",
    "reproduce": "rerun the experiments of the two papers",
    "convert": "convert a recording to CSV, a bag or a GIF",
    "info": "describe a model or a recording",
}


def comma_list(text: str) -> tuple[str, ...]:
    """The type of an argument such as `wave, clap`."""
    return tuple(filter(None, map(str.strip, text.split(","))))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="har", description="Recognise what people do from their skeletons.")
    parser.add_argument("--version", action="version", version=f"har {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if argv and argv[0] == name:
            module = import_module(f"har_ros.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser.parse_args(argv or ["--help"])


@contextmanager
def _cleaning_up_on_sigterm() -> Iterator[None]:
    """By default SIGTERM would end the process without removing its scratch files."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, usual)
        yield


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _cleaning_up_on_sigterm():
            args = _parse(sys.argv[1:] if argv is None else argv)
            return int(args.run(args) or 0)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (HarError, OSError) as error:
        print("har:", printable(" ".join(str(error).splitlines())), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
