"""Latency, lost frames, CPU, memory and start-up of the live nodes, over real DDS on loopback.

./har python benchmarks/live.py [--model MODEL] [--quick]
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from typing import Any

import numpy as np
from har_ros.msg import ActivityList, SkeletonFrame

from har_ros.cli.output import print_table
from har_ros.models import DEFAULT_MODEL, load_model
from har_ros.nodes import qos
from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Frame

sys.path.append(str(Path(__file__).parents[1] / "test"))
from ros_graph import Graph, Process, Tracker, skeleton_message, wait_until

HEADER = ("Measure", "Measured")
_RATE_HZ = 30
_WARM_UP_S = 3
_SCRIPTS = (("wave", "drink"), ("sit_down", "stand_up"), ("pick_up", "wave"))
#: The floor: the same hop with the same executor, transport and QoS, and no work.
_RELAY = """
import sys, rclpy
from rclpy.experimental import EventsExecutor
from har_ros.msg import SkeletonFrame
from har_ros.nodes import process, qos
process.init([])
node, executor = rclpy.create_node("relay", namespace="har"), EventsExecutor()
onward = node.create_publisher(SkeletonFrame, sys.argv[2], qos.FRAMES_OUT)
node.create_subscription(SkeletonFrame, sys.argv[1], onward.publish, qos.FRAMES_IN)
executor.add_node(node)
executor.spin_until_future_complete(rclpy.Future(), 3600.0)
"""


def measure(model: str = DEFAULT_MODEL, quick: bool = False) -> list[list[str]]:
    """Rows under `HEADER`, for six simulated people at 30 Hz. Takes about a minute."""
    people = [Person(_SCRIPTS[i % 3] * 2, (3.0, i - 2.5), id=i + 1, pause_s=0.5) for i in range(6)]
    scene = [frame for frame in simulate(people) if len(frame.ids) == len(people)]
    span_s = 3 if quick else 10
    with tempfile.TemporaryDirectory() as folder:
        return [
            *_separate_processes(Path(folder), model, scene, span_s),
            *_one_process(Path(folder), model, scene, span_s / 2),
        ]


def _separate_processes(
    folder: Path, model: str, scene: list[Frame], span_s: float
) -> Iterator[list[str]]:
    with Graph(folder) as graph:
        for hop in (("skeletons", "relayed"), ("relayed", "returned")):
            graph.run(sys.executable, "-c", _RELAY, *hop)
        floor_ms, _ = _latencies_ms(graph, scene, span_s, SkeletonFrame, "returned")
    with Graph(folder) as graph:
        write_recording(scene, folder / "scene.csv")
        settings: dict[str, Any] = {
            "model": model,
            "recording": folder / "scene.csv",
            "wait_for": "markers",
        }
        starts = [_start(graph, node, **settings) for node in ("features", "classifier", "safety")]
        ours_ms, lost = _latencies_ms(graph, scene, span_s, ActivityList, "activities")
        starts.append(_start(graph, "driver", "elsewhere", **settings))
        memory_mb = max(_peak_mb(node) for node, _ in starts)
        resume_s = _resume_s(graph, starts[1][0], scene, settings)
    for name, percent in (("median", 50), ("99th percentile", 99)):
        floor, ours = np.percentile(floor_ms, percent), np.percentile(ours_ms, percent)
        title = f"Frame to label, {name} (empty relay: {floor:.1f} ms)"
        yield [title, f"{ours:.1f} ms"]
    yield [f"Frames lost of {len(ours_ms) + lost}", f"{lost}"]
    yield ["Start to ready, slowest node", f"{max(s for _, s in starts):.2f} s"]
    yield ["Classifier killed to labels again", f"{resume_s:.2f} s"]
    yield ["Peak memory, largest node", f"{memory_mb:.0f} MB"]


def _one_process(
    folder: Path, model: str, scene: list[Frame], span_s: float
) -> Iterator[list[str]]:
    """All four nodes, with the driver replaying a file and a subscriber on `activities`."""
    empty = [Frame(frame.stamp_ns, floor=frame.floor) for frame in scene]
    for title, frames in (("six people", scene), ("empty room", empty)):
        recording = folder / f"{title}.csv"
        write_recording(frames, recording)
        with Graph(folder) as graph:
            graph.listen("activities")
            nodes, ready_s = _start(graph, "pipeline", model=model, recording=recording, loop=True)
            time.sleep(_WARM_UP_S)
            before_s, began = cpu_s(nodes), time.monotonic()
            time.sleep(span_s)
            percent = 100 * (cpu_s(nodes) - before_s) / (time.monotonic() - began)
            if frames is scene:
                yield ["Start to ready, one process", f"{ready_s:.2f} s"]
                yield ["Peak memory, one process", f"{_peak_mb(nodes):.0f} MB"]
        yield [f"CPU, one process, {title}", f"{percent:.1f} %"]


def _start(graph: Graph, node: str, namespace: str = "har", **given: Any) -> tuple[Process, float]:
    began = time.time()
    process = graph.start(node, namespace, **given)
    process.wait_for_log(": ready", count=4 if node == "pipeline" else 1)
    return process, float(re.findall(r"\[([\d.]+)\] \S+: ready", process.log)[-1]) - began


def live_messages(
    scene: Sequence[Frame], on_send: Callable[[int], Any] = int
) -> Iterator[SkeletonFrame]:
    for sequence, frame in zip(count(1), cycle(scene)):
        message = skeleton_message(replace(frame, stamp_ns=time.time_ns()), sequence=sequence)
        on_send(sequence)
        yield message


def _latencies_ms(
    graph: Graph, scene: list[Frame], span_s: float, answer_type: Any, topic: str
) -> tuple[list[float], int]:
    """From publishing each frame to receiving its answer, and how many got none."""
    sent: dict[int, float] = {}
    answered: dict[int, float] = {}
    graph.node.create_subscription(
        answer_type,
        topic,
        lambda answer: answered.setdefault(answer.sequence, time.perf_counter()),
        qos.FRAMES_IN,
    )
    messages = live_messages(scene, lambda sequence: sent.setdefault(sequence, time.perf_counter()))
    tracker = Tracker(graph, graph.publisher(profile=qos.FRAMES_OUT), messages, _RATE_HZ)
    first = wait_until(lambda: max(list(answered), default=0)) + _WARM_UP_S * _RATE_HZ
    timed = range(first, first + round(span_s * _RATE_HZ))
    time.sleep(_WARM_UP_S + span_s)
    wait_until(lambda: max(list(answered)) >= timed.stop)
    tracker.stop()
    latencies_ms = [1e3 * (answered[n] - sent[n]) for n in timed if n in answered]
    return latencies_ms, len(timed) - len(latencies_ms)


def _resume_s(graph: Graph, classifier: Process, scene: list[Frame], settings: Any) -> float:
    lists = graph.listen("activities")
    Tracker(graph, graph.publisher(), live_messages(scene), _RATE_HZ)
    wait_until(lambda: lists and lists[-1].activities)
    classifier.kill()
    began = time.monotonic()
    graph.start("classifier", **settings).wait_for_log("discovery")
    lists.clear()
    wait_until(lambda: lists and lists[-1].activities)
    return time.monotonic() - began


def cpu_s(process: Process) -> float:
    threads = Path(f"/proc/{process.child.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def _peak_mb(process: Process) -> float:
    status = Path(f"/proc/{process.child.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a file, fusion or postures")
    parser.add_argument("--quick", action="store_true", help="measure for a few seconds only")
    args = parser.parse_args()
    title = f"The live nodes, with {load_model(args.model).method}"
    print_table(HEADER, measure(args.model, args.quick), title)


if __name__ == "__main__":
    main()
