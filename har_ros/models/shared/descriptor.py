"""One vector for a stretch of movement, however long it is."""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from har_ros.models.shared.channels import NAMES, channels, columns
from har_ros.skeleton import Floats

_LEFT_ARM = columns("left_upper_arm", "left_forearm", "left_wrist_from_head")
_RIGHT_ARM = columns("right_upper_arm", "right_forearm", "right_wrist_from_head")
_LEGS = columns("left_thigh", "left_shin", "right_thigh", "right_shin")
_LIMB_GROUPS = (
    _LEFT_ARM,
    _RIGHT_ARM,
    _LEFT_ARM + _RIGHT_ARM + columns("between_wrists"),
    _LEGS + columns("spine", "path"),
)
#: A smaller group repeats its channels up to this size, with no weight on the repeats.
_GROUP_SIZE = max(map(len, _LIMB_GROUPS))
_WAVES_PER_GROUP = 128
_COVARYING = columns(
    *("spine", "left_upper_arm", "left_forearm", "right_upper_arm", "right_forearm", "path"),
    *("|left_wrist_from_head|", "|right_wrist_from_head|", "|between_wrists|"),
    *("|left_reach|", "|right_reach|", "|left_leg|", "|right_leg|", "|between_ankles|"),
)
#: Movement with less variance than this is played down as noise.
_NOISE_VARIANCE = 5e-3
_SPREAD_FLOOR = 0.02
#: No body reaches this far. A tracker's wild joint would make the Gram matrix singular.
_LARGEST_CHANNEL = 4.0
_BLOCK_WINDOWS = 32
_TIME = 2 * len(NAMES)


def _signals(poses: Iterable[int], speeds: Iterable[int]) -> np.ndarray:
    """Columns among the signals, which are the channels, then their speeds, time and 1."""
    return np.array([*poses, *(len(NAMES) + column for column in speeds), _TIME, _TIME + 1])


_WAVE_SIGNALS = np.array([_signals(*[np.resize(group, _GROUP_SIZE)] * 2) for group in _LIMB_GROUPS])
_MOMENT_SIGNALS = _signals(_COVARYING + _LEGS, _COVARYING)[:-1]
_UPPER_TRIANGLE = np.flatnonzero(np.triu(np.ones((len(_MOMENT_SIGNALS),) * 2)))
WAVES_SHAPE = (*_WAVE_SIGNALS.shape, _WAVES_PER_GROUP)

_SIZES = (
    3 * len(NAMES),
    2 * len(NAMES),
    len(_LIMB_GROUPS) * _WAVES_PER_GROUP,
    len(_UPPER_TRIANGLE),
)
SIZE = sum(_SIZES)
#: The blocks (range, spread, waves, moments), and the share of the variance that each is given.
BLOCKS = tuple(
    zip(
        (slice(*ends) for ends in pairwise(accumulate(_SIZES, initial=0))),
        (0.2, 0.2, 0.2, 0.4),
        strict=True,
    )
)
_OFFSET_SPREADS = 3 * len(NAMES) + np.array(
    columns("path", *(name for name in NAMES if name.endswith("_from_hips")))
)


def draw_waves(random: np.random.Generator) -> Floats:
    """Random cosine waves over each limb's state: frequencies, and phases in each last row.

    Their means over a window say which poses and speeds it visited: a bag of words without
    the hard borders between words.
    """
    waves = np.zeros(WAVES_SHAPE, np.float32)
    pose_only = np.arange(_WAVES_PER_GROUP) < _WAVES_PER_GROUP // 3
    for part, group in zip(waves, _LIMB_GROUPS, strict=True):
        rows, shape = np.arange(len(group)), (len(group), _WAVES_PER_GROUP)
        part[rows] = random.normal(0, np.where(pose_only, 3.0, 2.0), shape)
        part[rows + _GROUP_SIZE] = random.normal(0, np.where(pose_only, 0, 6.5), shape)
        part[-2] = random.normal(0, np.where(pose_only, 0, 1.5))
        part[-1] = random.uniform(0, 2 * np.pi, _WAVES_PER_GROUP)
    return waves


def describe_windows(windows: Floats, waves: Floats) -> Floats:
    """Descriptors `(B, SIZE)` of windows `(B, K, 15, 3)` sampled evenly in time."""
    result = np.empty((len(windows), SIZE), np.float32)
    for start in range(0, len(windows), _BLOCK_WINDOWS):
        block = slice(start, start + _BLOCK_WINDOWS)
        np.concatenate(_describe(windows[block], waves), 1, out=result[block])
    return result


def movement_m(descriptors: Floats) -> Floats:
    """How far the liveliest joint of each window strays from its mean place."""
    return np.asarray(np.exp(descriptors.take(_OFFSET_SPREADS, -1).max(-1)) - _SPREAD_FLOOR)


@cache
def _constants(steps: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Operators over time: the mean, the speed, time beside 1, and the noise in a Gram matrix."""
    identity = np.eye(steps, dtype=np.float32)
    speed = np.array(np.gradient(identity, axis=0)) * (3 * steps / 32)
    time = np.linspace((-0.5, 1), (0.5, 1), steps, dtype=np.float32)[:, None]
    return identity.mean(0), speed, time, identity * (_NOISE_VARIANCE * steps)


def _describe(windows: Floats, waves: Floats) -> list[Floats]:
    count, steps = windows.shape[:2]
    to_mean, to_speed, time, noise = _constants(steps)

    def mean_of(values: Floats) -> Floats:
        return (to_mean @ values.reshape(steps, -1)).reshape(count, -1)

    poses = channels(windows).clip(-_LARGEST_CHANNEL, _LARGEST_CHANNEL)
    speeds = (to_speed @ poses.reshape(steps, -1)).reshape(poses.shape)
    signals = np.concatenate([poses, speeds, time.repeat(count, 1)], 2)
    mean = mean_of(poses)
    spreads = np.concatenate([np.sqrt(mean_of(np.square(poses - mean))), mean_of(abs(speeds))], 1)

    phases = signals.reshape(steps * count, -1).take(_WAVE_SIGNALS, 1).swapaxes(0, 1) @ waves

    # C (C + noise)^-1 flattens second moments C much as their matrix logarithm does, and through
    # the small Gram matrix over time it needs no eigenvalues.
    chosen = signals.take(_MOMENT_SIGNALS, 2).swapaxes(0, 1)
    across = np.ascontiguousarray(chosen.swapaxes(1, 2))
    moments = across @ np.linalg.inv(chosen @ across + noise) @ chosen
    return [
        mean,
        poses.min(0),
        poses.max(0),
        np.log(spreads + _SPREAD_FLOOR),
        *(to_mean @ np.cos(phases, out=phases).reshape(len(waves), steps, -1)).reshape(
            len(waves), count, -1
        ),
        moments.reshape(count, -1).take(_UPPER_TRIANGLE, 1),
    ]
