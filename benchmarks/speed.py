"""Time and memory through the Python API, the commands and the nodes.

All three methods run on the ordinary inputs. The largest, ten hours and 10,000 clips, take
minutes each, and run for the method that `--method` names.
"""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from statistics import median
from typing import TypeVar

import numpy as np
import peers
from bench import Bench
from page import page
from threadpoolctl import threadpool_limits
from workloads import Cost, har, write_clips, write_stream

from har_ros.evaluation.findings import ResultTable
from har_ros.features import describe, describe_frames
from har_ros.models import METHODS, Model, Window, load_model
from har_ros.recognition import Recognizer, RecognizerSettings
from har_ros.skeleton import Bodies, Frame, Motion, to_ns
from har_ros.tracking import Tracker

T = TypeVar("T")
_HEADER = ["Measure", "Measured"]
_HERE = Path(__file__).parent
_RATE_HZ = 30
_PERIOD_FRAMES = round(_RATE_HZ / RecognizerSettings().decision_rate_hz)


class Speed:
    """The parts of the speed benchmark, which share their inputs and models in a scratch folder."""

    def __init__(self, bench: Bench, scratch: Path) -> None:
        self._bench, self._scratch = bench, scratch
        self._clip_count = 200 if bench.quick else 1000
        self._hours = 0.02 if bench.quick else 1.0
        self._trained: dict[str, Cost] = {}

    @cached_property
    def _clips(self) -> Path:
        return write_clips(self._bench.raw("kard"), self._clip_count, self._scratch / "clips")

    @cached_property
    def _stream(self) -> Path:
        return write_stream(self._bench.raw("msr-daily"), self._hours, self._scratch / "hour.csv")

    def _model(self, method: str) -> Path:
        path = self._scratch / f"{method}.npz"
        if method not in self._trained:
            self._trained[method] = har("train", self._clips, "--method", method, "-o", path)
        return path

    def decisions(self) -> ResultTable:
        motions = [m for m in self._bench.raw("msr-daily") if len(m) >= 150][:60]
        models = {"the shipped fusion": load_model()}
        models |= {method: load_model(self._model(method)) for method in METHODS}
        seconds = defaultdict(list)
        with threadpool_limits(1), peers.minirocket_timer(motions) as minirocket_s:
            # Everyone takes turns in short rounds, so that other load on the machine falls on all.
            for _, people in product(range(3 if self._bench.quick else 15), (1, 6)):
                groups = [motions[i : i + people] for i in range(0, len(motions), 6)]
                bare_s, input_s = minirocket_s(people), _median_s(_peer_input, groups * 3)
                found = {
                    "MiniRocket, its arithmetic alone": bare_s,
                    "MiniRocket, from frames to scores": bare_s + input_s,
                }
                for method, model in models.items():
                    found[f"{method}, from frames to scores"] = _decision_s(model, groups)
                    found[f"{method}, with tracking and events"] = _period_s(model, groups[:2])
                for title, value in found.items():
                    seconds[title, people].append(value)
        return ResultTable(
            "One decision, in ms of CPU on one thread",
            ["Work", "One person", "Six people"],
            [[t, *(f"{median(seconds[t, n]) * 1e3:.2f}" for n in (1, 6))] for t in found],
        )

    def training(self) -> ResultTable:
        rows, count, chosen = [], self._clip_count, self._bench.method
        for method in METHODS:
            self._model(method)
            seconds = self._trained[method].seconds
            rows.append([f"{method}, {count:,} clips", f"{seconds:.1f} s"])
        many = write_clips(self._bench.raw("kard"), 10 * count, self._scratch / "many")
        large = har("train", many, "--method", chosen, "-o", self._scratch / "large.npz")
        ratio, title = (
            large.seconds / self._trained[chosen].seconds,
            f"{chosen}, {10 * count:,} clips",
        )
        rows += [
            [f"{title}: time against a tenth as many", f"{ratio:.1f}×"],
            [f"{title}: peak memory", f"{large.peak_mb:.0f} MB"],
        ]
        return ResultTable("har train, on CSV files", _HEADER, rows)

    def recognition(self) -> ResultTable:
        bag = self._scratch / "hour_bag"
        har("convert", self._stream, bag)
        long = write_stream(
            self._bench.raw("msr-daily"), 10 * self._hours, self._scratch / "long.csv"
        )
        runs = [
            *((method, "CSV", self._stream, self._hours) for method in METHODS),
            (self._bench.method, "rosbag", bag, self._hours),
            (self._bench.method, "CSV", long, 10 * self._hours),
        ]
        rows = []
        for method, kind, path, hours in runs:
            cost = har("recognize", "--model", self._model(method), path, "--json")
            title = f"{method}, {hours:g} h of {kind}"
            rows += [
                [
                    f"{title}: times real time",
                    f"{hours * 3600 / cost.seconds:.0f}×",
                ],
                [f"{title}: peak memory", f"{cost.peak_mb:.0f} MB"],
            ]
        return ResultTable("har recognize, one person at 30 frames a second", _HEADER, rows)

    def page(self) -> ResultTable:
        return page(self._bench, self._scratch)

    def memory(self) -> ResultTable:
        tracks, method = 200 if self._bench.quick else 10_000, self._bench.method
        command = [sys.executable, str(_HERE / "day.py"), str(self._model(method)), str(tracks)]
        early_mb, late_mb = map(float, subprocess.check_output(command).split())
        return ResultTable(
            f"Memory of {method} and the alerts over a simulated day",
            _HEADER,
            [
                [f"After {count:,} tracks", f"{size_mb:.1f} MB"]
                for count, size_mb in ((tracks // 10, early_mb), (tracks, late_mb))
            ],
        )

    def commands(self) -> ResultTable:
        method, out = self._bench.method, self._scratch
        model = ("--model", self._model(method))
        files = sorted(self._clips.iterdir())
        clips, stream = f"{len(files):,} clips", f"{self._hours:g} h"
        odd = ("--method", method, "--protocol", "odd-subjects", "--report", out / "odd.html")
        runs = {
            "info, a model": ("info", model[1]),
            f"info, {stream}": ("info", self._stream),
            "classify, one clip": ("classify", *model, files[0]),
            f"classify, {clips}": ("classify", *model, self._clips),
            "recognize, one clip": ("recognize", *model, files[0]),
            f"recognize --report, {stream}": (
                *("recognize", *model, self._stream, "--report", out / "day.html"),
            ),
            "convert to a rosbag, one clip": ("convert", files[0], out / "clip_bag"),
            f"convert to a rosbag, {stream}": ("convert", self._stream, out / "stream_bag"),
            "convert to a GIF, one clip": ("convert", files[0], out / "clip.gif"),
            f"convert to a GIF, {stream}": ("convert", self._stream, out / "stream.gif", *model),
            f"evaluate --report, {clips}, one split": ("evaluate", self._clips, *odd),
        }
        if method == "fusion":
            label = files[0].stem.rpartition("_")[0]
            runs["teach, five clips"] = ("teach", label, *files[:5], *model, "-o", out / "new.npz")
        help_s = median(har("--help").seconds for _ in range(5))
        rows = [["--help", f"{help_s:.2f} s"]]
        for title, arguments in runs.items():
            cost = har(*arguments)
            rows.append([title, f"{cost.seconds:.2f} s", f"{cost.peak_mb:.0f} MB"])
        return ResultTable(
            f"Other commands, with {method}", ["Command", "Time", "Peak memory"], rows
        )

    def live(self) -> None:
        """The nodes' figures, which need ROS. `live.py` prints its own table."""
        for method in METHODS:
            command = [sys.executable, str(_HERE / "live.py"), f"--model={self._model(method)}"]
            subprocess.check_call([*command, *["--quick"] * self._bench.quick])


def _peer_input(group: Sequence[Motion]) -> object:
    return np.stack([peers.window(motion, int(motion.stamps_ns[-1])) for motion in group])


def _decision_s(model: Model, groups: Sequence[Sequence[Motion]]) -> float:
    """Describe and encode each person's frames since the last decision, then decide."""

    def prepared(group: Sequence[Motion]) -> tuple[Bodies, list[Window]]:
        clips = [motion.cut(0, to_ns(model.window_s)) for motion in group]
        windows = [Window(clip.stamps_ns, model.encode(describe(clip.bodies))) for clip in clips]
        return Bodies.concatenate([clip.bodies[:_PERIOD_FRAMES] for clip in clips]), windows

    def decide(job: tuple[Bodies, list[Window]]) -> None:
        model.encode(describe(job[0]))
        model.decide(job[1])

    return _median_s(decide, [prepared(group) for group in groups] * 3)


def _period_s(model: Model, groups: Sequence[Sequence[Motion]]) -> float:
    """Levelling, features, tracks, postures, model and events, for the frames of one period."""
    tracker, recognizer = Tracker(), Recognizer(model)
    poses = [
        Bodies.concatenate([motion.bodies[row : row + 1] for motion in group])
        for group in groups
        for row in range(150)
    ]
    frames = [
        Frame(to_ns(index / _RATE_HZ), tuple(range(1, len(bodies) + 1)), bodies)
        for index, bodies in enumerate(poses)
    ]
    periods = (frames[i : i + _PERIOD_FRAMES] for i in range(0, len(frames), _PERIOD_FRAMES))
    return _median_s(
        lambda period: recognizer.push(describe_frames([*map(tracker.track, period)])), periods
    )


def _median_s(work: Callable[[T], object], inputs: Iterable[T]) -> float:
    seconds = []
    for item in inputs:
        began = time.process_time()
        work(item)
        seconds.append(time.process_time() - began)
    return median(seconds)
