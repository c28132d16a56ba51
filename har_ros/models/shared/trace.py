"""The core joints over time, without holes, ready to be read at any moment."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from har_ros.skeleton import CORE_COUNT, MIRRORED_JOINTS, NS_PER_S, Floats, Integers, Motion
from har_ros.skeleton import Joint as J

# (joint, a neighbour, metres above that neighbour) for someone standing with hanging arms.
_STAND_INS = (
    (J.NECK, J.TORSO, 0.25),
    (J.HEAD, J.NECK, 0.22),
    (J.LEFT_SHOULDER, J.NECK, 0.0),
    (J.RIGHT_SHOULDER, J.NECK, 0.0),
    (J.LEFT_HIP, J.TORSO, -0.25),
    (J.RIGHT_HIP, J.TORSO, -0.25),
    (J.LEFT_ELBOW, J.LEFT_SHOULDER, -0.28),
    (J.RIGHT_ELBOW, J.RIGHT_SHOULDER, -0.28),
    (J.LEFT_WRIST, J.LEFT_ELBOW, -0.27),
    (J.RIGHT_WRIST, J.RIGHT_ELBOW, -0.27),
    (J.LEFT_KNEE, J.LEFT_HIP, -0.44),
    (J.RIGHT_KNEE, J.RIGHT_HIP, -0.44),
    (J.LEFT_ANKLE, J.LEFT_KNEE, -0.42),
    (J.RIGHT_ANKLE, J.RIGHT_KNEE, -0.42),
)
_MAX_JITTER_M = 0.025
#: Jitter varies as much from frame to frame as overall (a ratio of 1); movement is far smoother.
_MAX_SMOOTHNESS = 1.6


class Trace(NamedTuple):
    """Rising times `(T,)` in seconds, and finite positions `(T, 15, 3)`."""

    times_s: Floats
    positions: Floats

    @classmethod
    def of(cls, stamps_ns: Integers, positions: Floats) -> Trace:
        """Count time from the first stamp, and fill in lost joints."""
        times_s = (stamps_ns - stamps_ns[0]) / NS_PER_S
        core = positions[:, :CORE_COUNT]
        return cls(times_s, _filled(times_s, core) if np.isnan(core.sum()) else core)

    @classmethod
    def of_motion(cls, motion: Motion) -> Trace:
        return cls.of(motion.stamps_ns, motion.bodies.positions)

    def at(self, times_s: Floats) -> Floats:
        """Positions `(*times_s.shape, 15, 3)`. The first and last pose hold beyond the ends."""
        last = len(self.times_s) - 1
        rows = np.interp(times_s, self.times_s, np.arange(last + 1))
        before = rows.astype(np.intp)
        positions = self.positions.take(before, 0)
        step = self.positions.take(before + 1, 0, mode="clip") - positions
        step *= (rows - before).astype(np.float32)[..., None, None]
        step += positions
        return step

    def is_still(self) -> bool:
        """Whether no joint does more than jitter about one place."""
        count = len(self.times_s)
        offsets = (self.positions - self.positions[0]).reshape(count, -1)
        offsets -= offsets.sum(0) / count
        steps = offsets[1:] - offsets[:-1]
        spread = np.einsum("tc,tc->c", offsets, offsets).reshape(-1, 3).sum(1) / (3 * count)
        jitter = np.einsum("tc,tc->c", steps, steps).reshape(-1, 3).sum(1) / (6 * max(count - 1, 1))
        allowed = np.minimum(jitter, _MAX_JITTER_M**2) * (_MAX_SMOOTHNESS + 6 / count)
        return bool((spread <= allowed).all())


def sample(trace: Trace, times_s: Floats) -> Floats:
    """Windows `(..., K, 15, 3)` at times `(..., 2K)`; pairs are averaged against jitter."""
    early, late = trace.at(np.array([times_s[..., ::2], times_s[..., 1::2]]))
    early += late
    early *= 0.5
    return np.asarray(early)


def mirror(windows: Floats) -> Floats:
    """Core joints `(..., 15, 3)` with left and right exchanged."""
    return windows[..., MIRRORED_JOINTS[:CORE_COUNT], :] * np.array([1, -1, 1], np.float32)


def stand_in_for(positions: Floats, lost: Container[int]) -> None:
    """Hang the `lost` joints of `(..., 15, 3)` from their neighbours, in place."""
    for joint, neighbour, rise_m in _STAND_INS:
        if joint in lost:
            positions[..., joint, :] = positions[..., neighbour, :]
            positions[..., joint, 2] += rise_m


def _filled(times_s: Floats, positions: Floats) -> Floats:
    """Bridge a joint's gaps relative to the torso; one that is never seen gets a stand-in."""
    seen = ~np.isnan(positions[..., 0])
    anchor = J.TORSO if seen[:, J.TORSO].any() else int(seen.sum(0).argmax())
    if not seen[:, anchor].any():
        return np.zeros_like(positions)
    origin = _bridged(times_s, positions[:, anchor])[:, None]
    offsets = positions - origin
    for joint in np.flatnonzero(seen.any(0) & ~seen.all(0)):
        offsets[:, joint] = _bridged(times_s, offsets[:, joint])
    offsets = np.nan_to_num(offsets)
    stand_in_for(offsets, set(np.flatnonzero(~seen.any(0)).tolist()))
    return np.asarray(offsets + origin, np.float32)


def _bridged(times_s: Floats, points: Floats) -> Floats:
    seen = ~np.isnan(points[:, 0])
    return np.stack([np.interp(times_s, times_s[seen], axis[seen]) for axis in points.T], 1)
