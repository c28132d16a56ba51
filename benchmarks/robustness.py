"""Accuracy when the test recordings are changed and the model is not."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from accuracy import CLIP_SETS
from bench import Bench, levelled

from har_ros.evaluation.findings import ResultTable
from har_ros.evaluation.metrics import ClipScores, score_clips
from har_ros.recordings.datasets import DATASETS
from har_ros.skeleton import JOINT_NAMES, NS_PER_S, Bodies, Booleans, Integers, Motion, mid_hip
from har_ros.skeleton import quaternions as quat

_, _LEFT, _UP = np.eye(3)
_LEGS = [name.endswith(("knee", "ankle", "foot")) for name in JOINT_NAMES]


def _turned(motion: Motion, random: np.random.Generator) -> Motion:
    """The sensor stands 45° further round the person, to the left or the right."""
    turn = quat.about(_UP, np.radians(random.choice([-45, 45])))
    centre = np.nanmean(mid_hip(motion.bodies.positions), 0)
    return replace(motion, bodies=motion.bodies.moved(turn, centre - quat.rotate(turn, centre)))


def _moved(motion: Motion, random: np.random.Generator) -> Motion:
    bearing_rad = random.uniform(0, 2 * np.pi)
    shift = np.array([np.cos(bearing_rad), np.sin(bearing_rad), 0])
    return replace(motion, bodies=motion.bodies.moved(quat.about(_UP, 0.0), shift))


def _pitched(motion: Motion, _: np.random.Generator) -> Motion:
    """The sensor looks 25° further down. The leveller is not told, and gets no floor plane."""
    return replace(motion, bodies=motion.bodies.moved(quat.about(_LEFT, np.radians(-25))))


def _legs_hidden(motion: Motion, _: np.random.Generator) -> Motion:
    bodies = motion.bodies
    positions = np.where(np.array(_LEGS)[:, None], np.nan, bodies.positions)
    measured = np.where(bodies.measured[..., None], bodies.orientations, np.nan)
    measured[:, _LEGS] = np.nan
    return replace(motion, bodies=Bodies.from_raw(positions, measured, bodies.confidence))


def _at_rate(rate_hz: int) -> Callable[[Motion, np.random.Generator], Motion]:
    def thinned(motion: Motion, _: np.random.Generator) -> Motion:
        periods = (motion.stamps_ns - motion.stamps_ns[0] + NS_PER_S // 100) * rate_hz // NS_PER_S
        return _only(motion, np.unique(periods, return_index=True)[1])

    return thinned


def _only(motion: Motion, rows: Integers | Booleans) -> Motion:
    return replace(motion, stamps_ns=motion.stamps_ns[rows], bodies=motion.bodies[rows])


CONDITIONS = {
    "Sensor turned 45°": _turned,
    "Sensor moved 1 m": _moved,
    "Sensor pitched 25°": _pitched,
    "Left-handed people": lambda motion, _: motion.mirrored(),
    "A fifth of the frames lost": lambda m, random: _only(m, random.random(len(m)) >= 0.2),
    "15 frames a second": _at_rate(15),
    "10 frames a second": _at_rate(10),
    "5 frames a second": _at_rate(5),
    "Legs hidden": _legs_hidden,
}


def robustness(bench: Bench) -> ResultTable:
    names = ["utkinect"] if bench.quick else list(CLIP_SETS)
    plain = [_accuracy(bench, name, lambda motion, _: motion) for name in names]
    rows = [["As recorded, per cent right", *(f"{share:.1f}" for share in plain)]]
    for title, change in CONDITIONS.items():
        gains = np.array([_accuracy(bench, name, change) for name in names]) - plain
        rows.append([title, *(f"{gain:+.1f}" for gain in gains)])
    return ResultTable(
        f"Change in {bench.method}'s accuracy, in points, under simulated conditions",
        ["Condition", *(DATASETS[name].title for name in names)],
        rows,
    )


def _accuracy(
    bench: Bench, name: str, change: Callable[[Motion, np.random.Generator], Motion]
) -> float:
    """The change is made in the sensor's axes, before levelling, as it would be on a robot."""
    random = np.random.default_rng(0)
    scores = [
        score_clips(bench.model(name, fold), (levelled(change(m, random)) for m in raw.test))
        for fold, raw in zip(bench.folds(name), bench.folds(name, raw=True), strict=True)
    ]
    return 100 * ClipScores.pooled(scores).accuracy
