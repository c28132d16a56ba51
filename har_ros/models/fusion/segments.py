"""Labelled stretches of training data, and the streams made up around cut clips."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from har_ros.features.spherical import heading_rad, turned_back, widthwise
from har_ros.models.fusion.time_grids import LIVE_WINDOWS_S
from har_ros.models.shared.trace import Trace
from har_ros.skeleton import NS_PER_S, Floats, Motion, mid_hip

#: The label of unlabelled time in a stream.
BACKGROUND = ""

_LONGEST_PIECE_S = 12.0
_LONGEST_PAUSE_S = 2.5
_PAUSE_RATE_HZ = 15
_REST_EXCURSION_M = 0.2
_NEIGHBOURS_TRIED = 4
_MAX_SEAM_M = 0.06


class Segment(NamedTuple):
    """One labelled stretch of a trace. `is_cut` if the trace shows nothing before or after it."""

    trace: Trace
    start_s: float
    end_s: float
    label: str
    subject: str
    is_cut: bool

    def cut(self, start_s: float, end_s: float) -> Trace:
        """The frames from one time to another, and at least one."""
        times_s, positions = self.trace
        first = min(int(times_s.searchsorted(start_s)), len(times_s) - 1)
        rows = slice(first, max(first + 1, int(times_s.searchsorted(end_s, "right"))))
        return Trace(times_s[rows], positions[rows])


def gather_segments(motions: Sequence[Motion]) -> list[Segment]:
    """Every span of the motions, and all their unlabelled time as background."""
    return [segment for motion in motions for segment in _segments(motion)]


def _segments(motion: Motion) -> Iterator[Segment]:
    trace, first_ns = Trace.of_motion(motion), int(motion.stamps_ns[0])

    def background(start_s: float, end_s: float) -> Iterator[Segment]:
        # By frame, so that time in which nobody was seen is never learned from.
        times_s = trace.times_s[(trace.times_s > start_s) & (trace.times_s < end_s)]
        for piece in np.split(times_s, np.flatnonzero(np.diff(times_s // 3)) + 1):
            if len(piece) > 1:
                yield Segment(trace, piece[0], piece[-1], BACKGROUND, motion.subject, False)

    done_s = -1.0
    for clip in motion.clips():
        start_s, end_s = (clip.stamps_ns[[0, -1]] - first_ns) / NS_PER_S
        yield from background(done_s, start_s)
        label = clip.spans[0].label
        yield Segment(trace, start_s, end_s, label, motion.subject, len(clip) == len(motion))
        done_s = max(done_s, end_s)
    yield from background(done_s, np.inf)


def in_made_up_stream(
    segment: Segment, neighbours: Sequence[Segment], random: np.random.Generator
) -> tuple[Segment, list[tuple[float, float]]]:
    """The segment as a stream might hold it: between pauses, and often between other activities.

    Also gives the times of those pauses that count as background. A pause in the middle of a
    phone call does not, so a pose is only taken for rest if the activity moves well away from it.
    """
    spare_s = max(segment.end_s - segment.start_s - _LONGEST_PIECE_S, 0)
    start_s = segment.start_s + random.uniform(0, spare_s)
    piece = segment.cut(start_s, segment.end_s - spare_s + (start_s - segment.start_s) + 1e-6)
    sides, rests = [], []
    for edge, direction in ((0, -1), (-1, 1)):
        time_s, pose = piece.times_s[edge], piece.positions[edge]
        pause_s = random.uniform(0, _LONGEST_PAUSE_S) * (random.random() < 0.75)
        away = _pause(pose, pause_s, random)
        if random.random() < 0.6:
            tried = [
                neighbours[i] for i in random.integers(len(neighbours), size=_NEIGHBOURS_TRIED)
            ]
            away = _continued(away, pose, [n for n in tried if n.label != segment.label], direction)
        sides.append(Trace(time_s + direction * away.times_s, away.positions))
        excursions_m = np.abs(piece.positions - pose).max((1, 2))
        if not spare_s and (excursions_m > _REST_EXCURSION_M).mean() > 0.15:
            rests.append((time_s, time_s + direction * pause_s))
    before, after = sides
    trace = Trace(
        np.concatenate([before.times_s[::-1], piece.times_s, after.times_s]),
        np.concatenate([before.positions[::-1], piece.positions, after.positions]),
    )
    return segment._replace(trace=trace, start_s=piece.times_s[0], end_s=piece.times_s[-1]), rests


def _pause(pose: Floats, length_s: float, random: np.random.Generator) -> Trace:
    """The pose held with some sway and jitter; times count away from the segment."""
    count = int(length_s * _PAUSE_RATE_HZ) + 1
    sway, jitter = random.standard_normal((2, count, *pose.shape), np.float32)
    noise = sway.cumsum(0) * random.uniform(0, 0.002) + jitter * random.uniform(0, 0.012)
    return Trace(np.arange(1, count + 1) / _PAUSE_RATE_HZ, pose + noise)


def _continued(pause: Trace, pose: Floats, candidates: list[Segment], direction: int) -> Trace:
    """The pause, followed by whichever candidate joins it most smoothly, if any does."""
    if not candidates:
        return pause
    reach_s = max(LIVE_WINDOWS_S)
    parts = [
        other.cut(other.start_s, min(other.end_s, other.start_s + reach_s))
        if direction > 0
        else other.cut(max(other.start_s, other.end_s - reach_s), other.end_s)
        for other in candidates
    ]
    seams = np.array([part.positions[::direction][0] for part in parts])
    turns_rad = heading_rad(widthwise(seams)) - heading_rad(widthwise(pose[None]))
    misfits = pose - mid_hip(pose) - turned_back(seams - mid_hip(seams)[:, None], turns_rad)
    best = int(np.abs(misfits).mean((1, 2)).argmin())
    if np.abs(misfits[best]).mean() > _MAX_SEAM_M:
        return pause
    times_s, positions = (values[::direction] for values in parts[best])
    times_s = np.abs(times_s - times_s[0])
    moved = turned_back(positions - mid_hip(seams[best]), turns_rad[best]) + mid_hip(pose)
    moved += misfits[best] * np.exp(-times_s, dtype=np.float32)[:, None, None]
    return Trace(
        np.concatenate([pause.times_s, pause.times_s[-1] + 1 / _PAUSE_RATE_HZ + times_s]),
        np.concatenate([pause.positions, moved]),
    )
