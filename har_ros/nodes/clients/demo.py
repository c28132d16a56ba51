"""Runs the nodes in a process and a domain of their own, and shows what they publish."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from har_ros.errors import HarError
from har_ros.nodes.clients.arguments import node_arguments
from har_ros.nodes.clients.client import Client
from har_ros.nodes.clients.display import Display
from har_ros.nodes.clients.domain import private_domain

#: No stored alert or taught model is read or written, and the display misses no beginning.
_APART = {"state_dir": "", "store_alerts": False, "wait_for": ["activities", "events", "alerts"]}
#: For messages that have arrived but were not yet shown when the nodes end.
_DRAIN_S = 0.5
_STOP_S = 10


def run_demo(parameters: Mapping[str, Any], *, on_page: bool = False) -> None:
    """Return when the replay ends or the user stops it. Raises `HarError` if the nodes fail."""
    arguments = node_arguments("har", "localhost", {**parameters, **_APART, "loop": on_page})
    with private_domain() as domain, tempfile.TemporaryDirectory(prefix="har-demo-") as scratch:
        os.environ.update(
            ROS_DOMAIN_ID=str(domain),
            ROS_LOG_DIR=scratch,
            RCUTILS_CONSOLE_OUTPUT_FORMAT="{severity} {message}",
            RCUTILS_COLORIZED_OUTPUT="0",
        )
        print(f"The nodes run on this machine only, in ROS domain {domain}.", flush=True)
        log = Path(scratch, "nodes.txt")
        with log.open("wb") as output, Client("demo", "har", "localhost") as client:
            command = [sys.executable, "-m", "har_ros.nodes.pipeline", *arguments]
            nodes = subprocess.Popen(command, stdout=output, stderr=output)
            try:
                _show(client, nodes, on_page)
            finally:
                _stop(nodes)
        if nodes.returncode and not client.interrupted:
            raise HarError(_reason(log) or f"the nodes ended with code {nodes.returncode}")


def _show(client: Client, nodes: "subprocess.Popen[bytes]", on_page: bool) -> None:
    page = None
    if on_page:
        from har_ros.nodes.clients.live_page import LivePage

        page = LivePage(client.node, journal=None)
    display, running_at = Display(client.node, watch_nodes=False), time.monotonic()
    with page.shown() if page else nullcontext(), display.shown():
        for _ in client.turns():
            if page:
                page.update()
            if nodes.poll() is None:
                running_at = time.monotonic()
            elif time.monotonic() - running_at > _DRAIN_S:
                return


def _stop(nodes: "subprocess.Popen[bytes]") -> None:
    nodes.terminate()
    try:
        nodes.wait(_STOP_S)
    finally:
        nodes.kill()


def _reason(log: Path) -> str:
    lines = log.read_text(errors="replace").splitlines()
    errors = [line.removeprefix("ERROR ") for line in lines if line.startswith("ERROR ")]
    return "".join(errors[:1] or lines[-1:])
