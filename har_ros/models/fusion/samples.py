"""Training windows: the segments as other people, sensors and moments would show them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from har_ros.models.fusion.segments import BACKGROUND, Segment, in_made_up_stream
from har_ros.models.fusion.time_grids import CLIP_GRID, LAG_S, LIVE_GRID_S
from har_ros.models.model import PHASES, phase_lengths_s
from har_ros.models.shared.near_misses import near_miss
from har_ros.models.shared.trace import Trace, mirror, sample, stand_in_for
from har_ros.skeleton import CORE_COUNT, IDLE, UNKNOWN, Booleans, Floats, Integers, Joint
from har_ros.skeleton import quaternions as quat

_WINDOWS_PER_PHASE = (2, 4, 2)
_WINDOWS_PER_REST = 2
_NEAR_MISSES, _WINDOWS_PER_NEAR_MISS = 400, 5
_LEGS = {Joint.LEFT_KNEE, Joint.RIGHT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE}
#: Background gets this many labels' worth of windows for each label, because it is so varied.
_BACKGROUND_SHARE = 0.5
#: The chance that a variant is put into a made-up stream, slowed, jittered, or has its legs hidden.
_IN_STREAM, _SLOWED, _JITTERED, _LEGLESS = 0.34, 0.15, 0.3, 0.06
_PACE_SPREAD = 0.15
_JOINT_BIAS_M, _MOST_JITTER_M = 0.01, 0.008
_TILT_SPREAD_RAD = np.radians([2.5, 5, 0])


class Samples(NamedTuple):
    """N samples, each a few views of the same movement.

    Attributes:
        windows: `(N, views, K, 15, 3)`.
        labels: `(N,)` text.
        phases: `(N,)`, the part of its activity that a live window is about.
        segments: `(N,)`, the number of the segment that each came from.
        mirrored: `(N,)`.
    """

    windows: Floats
    labels: np.ndarray
    phases: Integers
    segments: Integers
    mirrored: Booleans


class _Variant(NamedTuple):
    number: int
    segment: Segment
    label: str
    mirrored: bool
    turn: int


def live_samples(
    segments: Sequence[Segment],
    twins: Mapping[str, str | None],
    windows_per_label: int,
    random: np.random.Generator,
) -> Samples:
    """Rolling windows from each phase of each activity, and from the background."""
    by_subject = defaultdict(list)
    for segment in segments:
        if segment.label:
            by_subject[segment.subject].append(segment)
    variants = dict.fromkeys(
        (s.label for s in segments), windows_per_label / sum(_WINDOWS_PER_PHASE)
    )
    for label in {BACKGROUND, IDLE} & set(variants):
        variants[label] *= max(1, _BACKGROUND_SHARE * len(variants))

    parts = []
    for variant in _variants(segments, twins, variants):
        segment, rests = variant.segment, list[tuple[float, float]]()
        if segment.is_cut or (segment.label and random.random() < _IN_STREAM):
            segment, rests = in_made_up_stream(segment, by_subject[segment.subject], random)
        edges_s = segment.start_s + np.cumsum(
            [0, *phase_lengths_s(segment.end_s - segment.start_s)]
        )
        phases = np.arange(PHASES).repeat(_WINDOWS_PER_PHASE)
        moments_s = random.uniform(edges_s[phases], edges_s[phases + 1])
        label = BACKGROUND if variant.label in (IDLE, UNKNOWN) else variant.label
        labels = [label] * len(phases)
        for start_s, end_s in rests:
            if abs(end_s - start_s) > 0.1:
                shares = random.random(_WINDOWS_PER_REST)
                moments_s = np.append(moments_s, start_s + shares * (end_s - start_s))
                labels += [BACKGROUND] * _WINDOWS_PER_REST
        pace = np.exp(random.normal(0, _PACE_SPREAD, (len(labels), 1, 1)))
        times_s = moments_s[:, None, None] + (LIVE_GRID_S + LAG_S) * pace
        windows = sample(_slowed(segment.trace, random), times_s)
        parts.append((variant, windows, labels, np.resize(phases, len(labels))))
    return _varied(parts, random)


def near_miss_windows(segments: Sequence[Segment], random: np.random.Generator) -> Floats:
    """Rolling windows of made-up movement, from the poses in which the segments start.

    The bodies and the tracker are the same, so only the movement tells them from the segments.
    """
    parts = []
    for number in random.integers(len(segments), size=_NEAR_MISSES):
        segment = segments[number]
        trace = near_miss(segment.cut(segment.start_s, segment.start_s), random)
        moments_s = random.uniform(0.3, trace.times_s[-1], (_WINDOWS_PER_NEAR_MISS, 1, 1))
        windows = sample(trace, moments_s + LIVE_GRID_S + LAG_S)
        jitter = random.standard_normal(windows.shape, np.float32)
        parts.append(windows + jitter * random.uniform(0, _MOST_JITTER_M))
    return np.concatenate(parts)


def clip_samples(
    segments: Sequence[Segment],
    twins: Mapping[str, str | None],
    clips_per_label: int,
    random: np.random.Generator,
) -> Samples:
    """Each labelled segment whole, then cropped and played at an uneven pace."""
    parts = []
    variants = {segment.label: clips_per_label * bool(segment.label) for segment in segments}
    for variant in _variants(segments, twins, variants):
        segment, shares = variant.segment, CLIP_GRID
        length_s = segment.end_s - segment.start_s
        if variant.turn > 1:
            # Any part of a long activity stands for the whole.
            first, last = random.uniform(0, 0.45 if length_s > 12 else 0.2, 2)
            slow, quick = random.uniform(-0.18, 0.18, 2)
            shares = shares + slow * np.sin(np.pi * shares) + quick / 2 * np.sin(2 * np.pi * shares)
            shares = first + (1 - first - last) * shares
        windows = sample(_slowed(segment.trace, random), segment.start_s + length_s * shares[None])
        parts.append((variant, windows, [variant.label], np.zeros(1, int)))
    return _varied(parts, random)


def _variants(
    segments: Sequence[Segment], twins: Mapping[str, str | None], variants: Mapping[str, float]
) -> Iterator[_Variant]:
    """About so many variants of each label, from its segments in turn, half of them mirrored."""
    counts, seen = Counter(segment.label for segment in segments), Counter[str]()
    for number, segment in enumerate(segments):
        pairs = variants[segment.label] / counts[segment.label] / 2
        seen[segment.label] += 1
        # Rounding a running total spreads the variants evenly where segments outnumber them.
        turns = 2 * (round(seen[segment.label] * pairs) - round((seen[segment.label] - 1) * pairs))
        twin = twins.get(segment.label, segment.label)
        for turn in range(turns):
            if turn % 2 and twin is not None:
                yield _Variant(number, segment, twin, True, turn)
            else:
                yield _Variant(number, segment, segment.label, False, turn)


def _slowed(trace: Trace, random: np.random.Generator) -> Trace:
    """Now and then, the trace as a slower sensor would give it."""
    if random.random() > _SLOWED or len(trace.times_s) < 2:
        return trace
    step = max(1, round(random.uniform(0.08, 0.2) / float(np.median(np.diff(trace.times_s[:30])))))
    return Trace(trace.times_s[::step], trace.positions[::step])


def _varied(
    parts: Sequence[tuple[_Variant, Floats, list[str], Integers]], random: np.random.Generator
) -> Samples:
    """Join the variants, each seen by a tracker with its own bias, jitter and tilt."""
    variants, windows, labels, phases = zip(*parts, strict=True)
    sizes = [len(part) for part in labels]
    tilts_rad = _TILT_SPREAD_RAD * random.standard_normal((len(variants), 3))
    matrices = quat.to_matrix(quat.unit(np.c_[tilts_rad / 2, np.ones(len(variants))]))
    for variant, part, matrix in zip(variants, windows, matrices.astype(np.float32), strict=True):
        if variant.mirrored:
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
        np.repeat([variant.number for variant in variants], sizes),
        np.repeat([variant.mirrored for variant in variants], sizes),
    )
