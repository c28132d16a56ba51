"""Noticing that the levelled axes have jumped, as they do when up is found at a steep mounting."""

import math
from collections.abc import Callable

import numpy as np

from har_ros.skeleton import Floats
from har_ros.tracking import TrackedFrame

_JUMP_COS = math.cos(math.radians(15))


def axes_jump(before: TrackedFrame, after: TrackedFrame) -> Callable[[Floats], Floats] | None:
    """What carries levelled points from one frame's axes to the next one's, if up has moved."""
    old, new = _levelling(before), _levelling(after)
    if old is None or new is None:
        return None
    turn = old[0].T @ new[0]
    if turn[2, 2] > _JUMP_COS:
        return None
    return lambda points: (points - old[1]) @ turn + new[1]


def _levelling(frame: TrackedFrame) -> tuple[Floats, Floats] | None:
    """The matrix and shift that levelled a frame's joints (Kabsch); None if they are too few."""
    raw, levelled = frame.raw.bodies.positions, frame.bodies.positions
    seen = ~np.isnan(levelled[..., 0])
    if seen.sum() < 4:
        return None
    raw, levelled = raw[seen].astype(float), levelled[seen].astype(float)
    left, _, right = np.linalg.svd((raw - raw.mean(0)).T @ (levelled - levelled.mean(0)))
    left[:, 2] *= np.linalg.det(left @ right)
    matrix = left @ right
    return matrix, levelled.mean(0) - raw.mean(0) @ matrix
