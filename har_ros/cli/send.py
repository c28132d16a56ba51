"""Send this PC's Kinect v2 skeletons, encrypted, to a robot that runs source:=network.

It needs no ROS, only the sender.key that `har pair` made on the robot. It keeps running
through unplugged cables and restarts of the robot, and logs each change of state.
"""

import argparse
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from har_ros.cli.reading import add_read_arguments, read_options
from har_ros.errors import RecordingError, SensorError
from har_ros.recordings import open_recording
from har_ros.sensors import Source, State, Status
from har_ros.sensors.kinect2 import Kinect2Source
from har_ros.sensors.network import DEFAULT_PORT, TURN_S, Sender
from har_ros.skeleton import MAX_STEP_NS, Frame, StampGuard, Step
from har_ros.text import printable

_NO_ANSWER = (
    "does not answer; check that it runs source:=network with listen:= set to that address, "
    "that this key is from its `har pair`, and that no other sender is using it"
)
#: How long the robot may take to answer at first, and before a recording is given up.
_FIRST_ANSWER_S, _PATIENCE_S = 3.0, 30.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", help=f"HOST or HOST:PORT (default port: {DEFAULT_PORT})")
    parser.add_argument("--key", type=Path, help="default: ~/.config/har_ros/sender.key")
    parser.add_argument(
        "--recording", type=Path, help="send this file or bag instead, to try a link"
    )
    add_read_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with closing(Sender(args.robot, args.key)) as sender:
        if args.recording:
            frames = open_recording(args.recording, read_options(args)).frames()
            _send_recording(frames, sender, args.robot)
        else:
            with closing(Kinect2Source(now_ns=time.perf_counter_ns)) as source:
                _send_live(source, sender, args.robot)


def _send_live(source: Source, sender: Sender, robot: str) -> None:
    started_s = time.perf_counter()
    logged: dict[str, str] = {}
    while True:
        frame, status = source.read(TURN_S), source.status
        sender.send(frame, status)
        # Not whether anyone is there: a log on disk must not become a diary of that.
        state = "frames arrive" if status.state.sees else status.state.value
        lines = {"sensor": f"{state}: {status.detail}" if status.detail else state}
        if sender.linked or time.perf_counter() - started_s > _FIRST_ANSWER_S:
            lines[f"robot {robot}"] = "linked" if sender.linked else _NO_ANSWER
        for topic, line in lines.items():
            if logged.get(topic) != line:
                _log(f"{topic}: {line}")
        logged = lines


def _send_recording(frames: Iterable[Frame], sender: Sender, robot: str) -> None:
    status, guard, sent, due_ns = Status(State.STARTING, recorded=True), StampGuard(), 0, 0
    for frame in frames:
        last_ns = guard.last_ns
        if (step := guard.step(frame.stamp_ns)) is Step.DROP:
            continue
        if last_ns is not None:
            # A jump stays a jump, but is not waited out.
            due_ns += frame.stamp_ns - last_ns if step is Step.CONTINUE else 2 * MAX_STEP_NS
        waiting_since_s = time.perf_counter()
        while not sender.linked or time.perf_counter_ns() < due_ns:
            if time.perf_counter() - waiting_since_s > _PATIENCE_S:
                raise SensorError(f"the robot at {robot} {_NO_ANSWER}")
            if not sender.linked:
                due_ns = time.perf_counter_ns()
            sender.send(None, status)
            time.sleep(TURN_S)
        if not sent:
            _log(f"robot {robot}: linked")
        status, sent = replace(status, state=State.of(frame)), sent + 1
        sender.send(replace(frame, stamp_ns=due_ns), status)
    if not sent:
        raise RecordingError("the recording holds no frames")
    _log(f"sent {sent} frames")


def _log(line: str) -> None:
    print(time.strftime("%Y-%m-%d %H:%M:%S"), printable(line), file=sys.stderr, flush=True)
