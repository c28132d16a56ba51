"""Show running nodes on a local page, or review and label a recording there.

The page is for this machine alone. Open the address that is printed, which holds its key.

  har view
  har view kitchen.mp4
  har view monday.mcap --model home.npz --at 1520
"""

import argparse
import signal
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from har_ros.cli.history import add_state_dir_argument, journal_path
from har_ros.cli.reading import read_options
from har_ros.cli.recognize import add_recognition_arguments, recognition_settings
from har_ros.cli.ros_arguments import add_graph_arguments
from har_ros.errors import HarError
from har_ros.extras import require_extra
from har_ros.message_build import require_ros
from har_ros.recordings import ReadOptions, open_recording
from har_ros.recordings.tables.cells import parse_time
from har_ros.skeleton import NS_PER_S


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recording", nargs="?", type=Path, metavar="RECORDING")
    add("--at", type=_time_ns, metavar="SECONDS", help="where to open it, in its own time")
    add("--port", type=int, default=0, help="default: any that is free")
    add_graph_arguments(parser)
    add_state_dir_argument(parser)
    add_recognition_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.at is not None and not args.recording:
        raise HarError("--at is a time in a recording; name one")
    require_extra("view")
    with suppress(KeyboardInterrupt):
        _review(args) if args.recording else _live(args)


def _live(args: argparse.Namespace) -> None:
    require_ros()
    from har_ros.nodes.clients.client import Client
    from har_ros.nodes.clients.live_page import LivePage

    with Client("view", args.namespace, args.discovery) as client:
        page = LivePage(client.node, journal_path(args), args.port)
        with page.shown():
            for _ in client.turns():
                page.update()


def _review(args: argparse.Namespace) -> None:
    from har_ros.views.page.review.predicting import Predictor
    from har_ros.views.page.review.routes import review_routes
    from har_ros.views.page.review.session import Session
    from har_ros.views.page.server import serving

    if signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # or its scratch files would stay
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    options = replace(read_options(args), progress=ReadOptions.progress)  # the page shows it
    predictor = Predictor(args.model, *recognition_settings(args), options.levelling)
    with (
        Session(open_recording(args.recording, options), predictor) as session,
        serving("review.html", review_routes(session, args.at), args.port) as address,
    ):
        print(f"Open {address}\nLabels are saved as you make them. Ctrl-C ends it.", flush=True)
        threading.Event().wait()


def _time_ns(text: str) -> int:
    try:
        return parse_time(text, NS_PER_S)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
