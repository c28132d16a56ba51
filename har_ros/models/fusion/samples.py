"""Training windows: the scenes as other people, sensors and moments would show them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from har_ros.models.fusion.scenes import BACKGROUND, Scene, staged
from har_ros.models.fusion.time_grids import CLIP_GRID, LAG_S, LIVE_GRID_S
from har_ros.models.model import PHASES, phase_lengths_s
from har_ros.models.shared.trace import Trace, mirror, sample, stand_in_for
from har_ros.skeleton import (
    CORE_COUNT,
    IDLE,
    UNKNOWN,
    Booleans,
    Floats,
    Integers,
    Joint,
)
from har_ros.skeleton import quaternions as quat

_WINDOWS_PER_PHASE = (2, 4, 2)
_WINDOWS_PER_REST = 2
_LEGS = {Joint.LEFT_KNEE, Joint.RIGHT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE}
#: Background gets this many labels' worth of windows for each label, because it is so varied.
_BACKGROUND_SHARE = 0.5
#: The chance that a take is put into a made-up stream, slowed, jittered, or has its legs hidden.
_STAGED, _SLOWED, _JITTERED, _LEGLESS = 0.34, 0.15, 0.3, 0.06
_PACE_SPREAD = 0.15
_JOINT_BIAS_M, _MOST_JITTER_M = 0.01, 0.008
_TILT_SPREAD_RAD = np.radians([2.5, 5, 0])


class Samples(NamedTuple):
    """N samples, each a few views of the same movement.

    Attributes:
        windows: `(N, views, K, 15, 3)`.
        labels: `(N,)` text.
        phases: `(N,)`, the part of its activity that a live window is about.
        scenes: `(N,)`, the number of the scene that each came from.
        mirrored: `(N,)`.
    """

    windows: Floats
    labels: np.ndarray
    phases: Integers
    scenes: Integers
    mirrored: Booleans


class _Take(NamedTuple):
    number: int
    scene: Scene
    label: str
    mirrored: bool
    turn: int


def live_samples(
    scenes: Sequence[Scene],
    twins: Mapping[str, str | None],
    windows_per_label: int,
    random: np.random.Generator,
) -> Samples:
    """Rolling windows from each phase of each activity, and from the background."""
    by_subject = defaultdict(list)
    for scene in scenes:
        if scene.label:
            by_subject[scene.subject].append(scene)
    takes = dict.fromkeys((s.label for s in scenes), windows_per_label / sum(_WINDOWS_PER_PHASE))
    for label in {BACKGROUND, IDLE} & set(takes):
        takes[label] *= max(1, _BACKGROUND_SHARE * len(takes))

    parts = []
    for take in _takes(scenes, twins, takes):
        scene, rests = take.scene, list[tuple[float, float]]()
        if scene.is_cut or (scene.label and random.random() < _STAGED):
            scene, rests = staged(scene, by_subject[scene.subject], random)
        edges_s = scene.start_s + np.cumsum([0, *phase_lengths_s(scene.end_s - scene.start_s)])
        phases = np.arange(PHASES).repeat(_WINDOWS_PER_PHASE)
        moments_s = random.uniform(edges_s[phases], edges_s[phases + 1])
        label = BACKGROUND if take.label in (IDLE, UNKNOWN) else take.label
        labels = [label] * len(phases)
        for start_s, end_s in rests:
            if abs(end_s - start_s) > 0.1:
                shares = random.random(_WINDOWS_PER_REST)
                moments_s = np.append(moments_s, start_s + shares * (end_s - start_s))
                labels += [BACKGROUND] * _WINDOWS_PER_REST
        pace = np.exp(random.normal(0, _PACE_SPREAD, (len(labels), 1, 1)))
        times_s = moments_s[:, None, None] + (LIVE_GRID_S + LAG_S) * pace
        windows = sample(_slowed(scene.trace, random), times_s)
        parts.append((take, windows, labels, np.resize(phases, len(labels))))
    return _varied(parts, random)


def clip_samples(
    scenes: Sequence[Scene],
    twins: Mapping[str, str | None],
    clips_per_label: int,
    random: np.random.Generator,
) -> Samples:
    """Each labelled scene whole, then cropped and played at an uneven pace."""
    parts = []
    takes = {scene.label: clips_per_label * bool(scene.label) for scene in scenes}
    for take in _takes(scenes, twins, takes):
        scene, shares = take.scene, CLIP_GRID
        length_s = scene.end_s - scene.start_s
        if take.turn > 1:
            # Any part of a long activity stands for the whole.
            first, last = random.uniform(0, 0.45 if length_s > 12 else 0.2, 2)
            slow, quick = random.uniform(-0.18, 0.18, 2)
            shares = shares + slow * np.sin(np.pi * shares) + quick / 2 * np.sin(2 * np.pi * shares)
            shares = first + (1 - first - last) * shares
        windows = sample(_slowed(scene.trace, random), scene.start_s + length_s * shares[None])
        parts.append((take, windows, [take.label], np.zeros(1, int)))
    return _varied(parts, random)


def _takes(
    scenes: Sequence[Scene], twins: Mapping[str, str | None], takes: Mapping[str, float]
) -> Iterator[_Take]:
    """Go over each label's scenes until it has about its number of takes, half of them mirrored."""
    counts, seen = Counter(scene.label for scene in scenes), Counter[str]()
    for number, scene in enumerate(scenes):
        pairs = takes[scene.label] / counts[scene.label] / 2
        seen[scene.label] += 1
        # Rounding a running total spreads the takes evenly where there are more scenes than takes.
        turns = 2 * (round(seen[scene.label] * pairs) - round((seen[scene.label] - 1) * pairs))
        twin = twins.get(scene.label, scene.label)
        for turn in range(turns):
            if turn % 2 and twin is not None:
                yield _Take(number, scene, twin, True, turn)
            else:
                yield _Take(number, scene, scene.label, False, turn)


def _slowed(trace: Trace, random: np.random.Generator) -> Trace:
    """Now and then, the trace as a slower sensor would give it."""
    if random.random() > _SLOWED or len(trace.times_s) < 2:
        return trace
    step = max(1, round(random.uniform(0.08, 0.2) / float(np.median(np.diff(trace.times_s[:30])))))
    return Trace(trace.times_s[::step], trace.positions[::step])


def _varied(
    parts: Sequence[tuple[_Take, Floats, list[str], Integers]], random: np.random.Generator
) -> Samples:
    """Join the takes, each seen by a tracker with its own bias, jitter and tilt."""
    takes, windows, labels, phases = zip(*parts, strict=True)
    sizes = [len(part) for part in labels]
    tilts_rad = _TILT_SPREAD_RAD * random.standard_normal((len(takes), 3))
    matrices = quat.to_matrix(quat.unit(np.c_[tilts_rad / 2, np.ones(len(takes))]))
    for take, part, matrix in zip(takes, windows, matrices.astype(np.float32), strict=True):
        if take.mirrored:
            part[:] = mirror(part)
        part += random.normal(0, _JOINT_BIAS_M, (CORE_COUNT, 3)).astype(np.float32)
        if random.random() < _JITTERED:
            part += random.standard_normal(part.shape, np.float32) * random.uniform(
                0, _MOST_JITTER_M
            )
        part[:] = (part.reshape(-1, 3) @ matrix).reshape(part.shape)
        if random.random() < _LEGLESS:
            stand_in_for(part, _LEGS)
    return Samples(
        np.concatenate(windows),
        np.array([label for part in labels for label in part], object),
        np.concatenate(phases),
        np.repeat([take.number for take in takes], sizes),
        np.repeat([take.mirrored for take in takes], sizes),
    )
