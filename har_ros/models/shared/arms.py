"""Moves a body's arms through key points, to make up gestures that nobody recorded."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from har_ros.models.shared.trace import Trace
from har_ros.skeleton import Floats, mid_hip
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

_RATE_HZ = 25
_SHOULDER = np.array([0.0, 0.18, 0.0])
_UPPER_ARM_M, _FOREARM_M = 0.28, 0.27
_ARMS = ((J.RIGHT_SHOULDER, 1), (J.LEFT_SHOULDER, -1))


class Key(NamedTuple):
    """Where a wrist arrives, `after_s` after the key before.

    The place is in metres from between the shoulders, for an adult of usual size; `out` is towards
    the arm's own side. At a `lift_rad` of 0 the elbow points down, and at π/2 outwards.
    """

    after_s: float
    forward: float
    out: float
    up: float
    lift_rad: float = 0.3

    def held(self, seconds: float) -> "Key":
        return self._replace(after_s=seconds)


def chest_axes(positions: Floats) -> Floats:
    """`(T, 3, 3)`: the rows are forward, right and up for the trunk."""
    right, left = positions[:, J.RIGHT_SHOULDER], positions[:, J.LEFT_SHOULDER]
    up = quat.unit((right + left) / 2 - mid_hip(positions))
    forward = quat.unit(np.cross(up, right - left))
    return np.nan_to_num(np.stack([forward, np.cross(forward, up), up], 1))


def gesture(body: Trace, right: Sequence[Key], left: Sequence[Key], return_s: float) -> Trace:
    """The body with its wrists passing through the keys and back. An arm with none is left alone.

    `body` may be a single pose, which is then held.
    """
    length_s = max(sum(key.after_s for key in keys) for keys in (right, left)) + return_s
    times_s = np.arange(0, length_s, 1 / _RATE_HZ)
    positions = body.at(body.times_s[0] + times_s)
    axes = chest_axes(positions)
    for keys, (shoulder, side) in zip((right, left), _ARMS, strict=True):
        if keys:
            arm = positions[:, shoulder : shoulder + 3]
            own = axes * np.array([[1], [side], [1]])
            size = np.linalg.norm(np.diff(arm[0], axis=0), axis=1).sum() / (
                _UPPER_ARM_M + _FOREARM_M
            )
            rest = Key(return_s, *(own[0] @ (arm[0, 2] - arm[0, 0]) / (size + 1e-6) + _SHOULDER))
            path = _path(np.array([rest.held(0), *keys, rest]), times_s)
            arm[:, 1:] = arm[:, :1] + size * _elbow_and_wrist(path) @ own
    return Trace(times_s, positions)


def _path(keys: Floats, times_s: Floats) -> Floats:
    """`(T, 4)`: from key to key, speeding up and slowing down as a hand does."""
    rows = np.interp(times_s, keys[:, 0].cumsum(), np.arange(len(keys)))
    before = np.minimum(rows.astype(int), len(keys) - 2)
    share = (1 - np.cos(np.pi * (rows - before)))[:, None] / 2
    return np.asarray(keys[before, 1:] * (1 - share) + keys[before + 1, 1:] * share)


def _elbow_and_wrist(path: Floats) -> Floats:
    """`(T, 2, 3)` from the shoulder. A place out of reach gets a straight arm."""
    offset, lift_rad = path[:, :3] - _SHOULDER, path[:, 3]
    along = quat.unit(offset + 1e-6)
    reach_m = np.linalg.norm(offset, axis=1, keepdims=True).clip(0.1, _UPPER_ARM_M + _FOREARM_M)
    towards = np.stack([0.6 * along[:, 2], np.sin(lift_rad), -np.cos(lift_rad)], 1)
    across = quat.unit(towards - along * (towards * along).sum(1, keepdims=True) + 1e-6)
    foot_m = (reach_m**2 + _UPPER_ARM_M**2 - _FOREARM_M**2) / (2 * reach_m)
    elbow = along * foot_m + across * np.sqrt(np.maximum(_UPPER_ARM_M**2 - foot_m**2, 0))
    return np.stack([elbow, along * reach_m], 1)
