"""Scenes as real trackers would show them: depth cameras, and pose networks on plain video."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from har_ros.features import BodyFeatures, describe
from har_ros.features.spherical import heading_rad, turned_back, widthwise
from har_ros.skeleton import BONES, CORE_COUNT, JOINT_COUNT, Bodies, Floats, mid_hip
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

_WRISTS = [J.LEFT_WRIST, J.RIGHT_WRIST]
_LEGS = [J.LEFT_KNEE, J.LEFT_ANKLE, J.RIGHT_KNEE, J.RIGHT_ANKLE]
#: How much more than the trunk each joint wavers.
_WAVER = np.ones((CORE_COUNT, 1), np.float32)
_WAVER[_WRISTS], _WAVER[[J.LEFT_ELBOW, J.RIGHT_ELBOW]], _WAVER[_LEGS] = 2, 1.5, 2
_PLACE_M = np.array([3, 0, 0], np.float32)
#: Groups of joints that go out of view together, and the share of scenes in which each does.
_HIDDEN = (
    (_LEGS, 0.12),
    ([J.LEFT_ANKLE, J.RIGHT_ANKLE], 0.08),
    ([J.LEFT_ELBOW, J.LEFT_WRIST], 0.03),
    ([J.RIGHT_ELBOW, J.RIGHT_WRIST], 0.03),
    ([J.HEAD], 0.03),
)


def tracked(scenes: Floats, random: Generator) -> BodyFeatures:
    """The features of scenes `(N, T, 15, 3)`, end to end, each through a tracker of its own."""
    positions = np.full((*scenes.shape[:2], JOINT_COUNT, 3), np.nan, np.float32)
    for scene, seen in zip(scenes, positions, strict=True):
        seen[:, :CORE_COUNT] = _seen(_reshaped(scene, random), random)
    positions = positions.reshape(-1, JOINT_COUNT, 3)
    # The network reads no orientations, and deriving them would take half of the time.
    return describe(Bodies.from_raw(positions, np.tile(quat.IDENTITY, (*positions.shape[:2], 1))))


def _reshaped(scene: Floats, random: Generator) -> Floats:
    """Another build, and another tracker's idea of where in the body each joint lies."""
    result = scene.copy()
    stretch = np.exp(random.normal(0, 0.05, CORE_COUNT))
    stretch[_WRISTS] *= random.uniform(0.85, 1.3)
    stretch[J.HEAD] *= random.uniform(0.6, 1.4)
    stretch[[J.LEFT_HIP, J.RIGHT_HIP]] = random.uniform(0.75, 1.25)
    stretch[[J.LEFT_SHOULDER, J.RIGHT_SHOULDER]] = random.uniform(0.85, 1.15)
    for start, end in sorted(BONES[: CORE_COUNT - 1], key=lambda bone: bone[0] != J.TORSO):
        result[:, end] = result[:, start] + stretch[end] * (scene[:, end] - scene[:, start])
    biases_m = random.normal(0, random.uniform(0, 0.022), (1, CORE_COUNT, 3)) * _WAVER
    result += turned_back(biases_m.astype(np.float32), -heading_rad(widthwise(scene)))
    return result * np.float32(random.uniform(0.8, 1.15))


def _seen(scene: Floats, random: Generator) -> Floats:
    """From a sensor that looks along x, which is the direction that it measures worst."""
    scene = turned_back(scene, heading_rad(widthwise(scene).mean(0)) + random.normal(0, 0.7))
    if random.random() < 0.35:
        _guess_depths(scene, random)
    if random.random() < 0.7:
        jitter_m = random.uniform(0, 0.01) * _WAVER
        scene += jitter_m * _noise(scene.shape, random.uniform(0, 0.8), random)
    if random.random() < 0.3:
        jumps = random.random(scene.shape[:2]) < random.uniform(0, 0.01) * _WAVER.T
        scene[jumps] += random.normal(0, 0.1, (jumps.sum(), 3))
    if random.random() < 0.2:  # Legs behind furniture are guessed, and so is a body that lies.
        scene[:, _LEGS] += random.uniform(0, 0.12) * _noise(
            (len(scene), len(_LEGS), 3), 0.95, random
        )
        lying = np.abs(scene[:, J.NECK, 2] - scene[:, J.TORSO, 2]) < 0.1
        scene += 0.04 * _WAVER * _noise(scene.shape, 0.8, random) * lying[:, None, None]
    if random.random() < 0.25:
        lag = random.uniform(0.1, 0.5)
        scene[:] = lfilter([1 - lag], [1, -lag], scene - scene[0], 0) + scene[0]
    if random.random() < 0.1:  # half the rate
        scene[1:-1:2] = (scene[:-2:2] + scene[2::2]) / 2
    tilt = quat.unit(np.array([*random.normal(0, np.radians([3, 7])) / 2, 0, 1]))
    scene = scene @ quat.to_matrix(tilt).astype(np.float32) + _PLACE_M
    for joints, share in _HIDDEN:
        if random.random() < share:
            start = random.integers(len(scene))
            hidden = slice(start, start + random.integers(1, 15))
            if joints[0] in _LEGS:  # often for good
                hidden = slice(start * (random.random() < 0.4), None)
            scene[hidden, joints] = np.nan
    return scene


def _guess_depths(scene: Floats, random: Generator) -> None:
    """As a pose network does from one lens. It also draws the hands towards the camera."""
    depths_m, hips_m = scene[..., 0], mid_hip(scene)[:, :1]
    depths_m[:] = hips_m + (depths_m - hips_m) * random.uniform(0.6, 1.4)
    if random.random() < 0.6:
        kept, nearer_m = random.uniform((0.3, 0.05), (0.9, 0.28))
        for shoulder in (J.LEFT_SHOULDER, J.RIGHT_SHOULDER):
            arm = slice(shoulder + 1, shoulder + 3)
            from_shoulder_m = depths_m[:, arm] - depths_m[:, [shoulder]]
            depths_m[:, arm] -= (1 - kept) * from_shoulder_m + nearer_m * np.array([0.3, 1])
    depths_m += random.uniform(0, 0.04) * _noise(depths_m.shape, 0.85, random) * _WAVER.T
    depths_m += random.uniform(0, 0.12) * _noise((len(scene), 1), 0.95, random)


def _noise(shape: tuple[int, ...], memory: float, random: Generator) -> Floats:
    """Of unit spread, and alike from one frame to the next by `memory`."""
    white = random.standard_normal(shape, np.float32)
    return np.asarray(lfilter([np.sqrt(1 - memory**2)], [1, -memory], white, 0), np.float32)
