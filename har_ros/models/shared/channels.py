"""Joint positions as channels that ignore where a person stands, faces, and how tall they are."""

from collections.abc import Sequence

import numpy as np

from har_ros.features.spherical import heading_rad, turned_back, widthwise
from har_ros.skeleton import CORE_COUNT, Floats
from har_ros.skeleton import Joint as J

# Trackers disagree on where the neck and torso are, so the trunk is taken from these instead.
_CHEST = (J.LEFT_SHOULDER, J.RIGHT_SHOULDER)
_HIPS = (J.LEFT_HIP, J.RIGHT_HIP)
_Point = J | tuple[J, J]

#: Name: (to, from, usual length in metres). Each gives three channels, its direction.
_BONES: dict[str, tuple[_Point, _Point, float]] = {
    "head": (J.HEAD, _CHEST, 0.25),
    "shoulders": (J.RIGHT_SHOULDER, J.LEFT_SHOULDER, 0.34),
    "hips": (J.RIGHT_HIP, J.LEFT_HIP, 0.20),
    "spine": (_CHEST, _HIPS, 0.50),
    "left_upper_arm": (J.LEFT_ELBOW, J.LEFT_SHOULDER, 0.28),
    "left_forearm": (J.LEFT_WRIST, J.LEFT_ELBOW, 0.27),
    "right_upper_arm": (J.RIGHT_ELBOW, J.RIGHT_SHOULDER, 0.28),
    "right_forearm": (J.RIGHT_WRIST, J.RIGHT_ELBOW, 0.27),
    "left_thigh": (J.LEFT_KNEE, J.LEFT_HIP, 0.44),
    "left_shin": (J.LEFT_ANKLE, J.LEFT_KNEE, 0.42),
    "right_thigh": (J.RIGHT_KNEE, J.RIGHT_HIP, 0.44),
    "right_shin": (J.RIGHT_ANKLE, J.RIGHT_KNEE, 0.42),
}
#: Name: (to, from). Each gives three channels.
_OFFSETS: dict[str, tuple[_Point, _Point]] = {
    "left_wrist_from_head": (J.LEFT_WRIST, J.HEAD),
    "right_wrist_from_head": (J.RIGHT_WRIST, J.HEAD),
    "between_wrists": (J.LEFT_WRIST, J.RIGHT_WRIST),
    "left_reach": (J.LEFT_WRIST, J.LEFT_SHOULDER),
    "right_reach": (J.RIGHT_WRIST, J.RIGHT_SHOULDER),
    "between_ankles": (J.LEFT_ANKLE, J.RIGHT_ANKLE),
    **{
        f"{joint.name.lower()}_from_hips": (joint, _HIPS)
        for joint in list(J)[:CORE_COUNT]
        if joint not in (J.NECK, J.TORSO, *_HIPS)
    },
}
#: Name: (to, from). Each gives one channel.
_DISTANCES: dict[str, tuple[_Point, _Point]] = {
    **{f"|{name}|": _OFFSETS[name] for name in list(_OFFSETS)[:6]},
    "|left_leg|": (J.LEFT_ANKLE, J.LEFT_HIP),
    "|right_leg|": (J.RIGHT_ANKLE, J.RIGHT_HIP),
    "|left_wrist_across|": (J.LEFT_WRIST, J.RIGHT_SHOULDER),
    "|right_wrist_across|": (J.RIGHT_WRIST, J.LEFT_SHOULDER),
    "|left_wrist_to_hip|": (J.LEFT_WRIST, J.LEFT_HIP),
    "|right_wrist_to_hip|": (J.RIGHT_WRIST, J.RIGHT_HIP),
    "|left_wrist_to_knee|": (J.LEFT_WRIST, J.LEFT_KNEE),
    "|right_wrist_to_knee|": (J.RIGHT_WRIST, J.RIGHT_KNEE),
    "|left_elbow_to_hips|": (J.LEFT_ELBOW, _HIPS),
    "|right_elbow_to_hips|": (J.RIGHT_ELBOW, _HIPS),
    "|left_elbow_to_head|": (J.LEFT_ELBOW, J.HEAD),
    "|right_elbow_to_head|": (J.RIGHT_ELBOW, J.HEAD),
    "|between_elbows|": (J.LEFT_ELBOW, J.RIGHT_ELBOW),
    "|between_knees|": (J.LEFT_KNEE, J.RIGHT_KNEE),
    "|head_to_knees|": (J.HEAD, (J.LEFT_KNEE, J.RIGHT_KNEE)),
    "|head_to_ankles|": (J.HEAD, (J.LEFT_ANKLE, J.RIGHT_ANKLE)),
}
#: The name that each channel belongs to.
NAMES = (*np.repeat([*_BONES, *_OFFSETS, "path"], 3).tolist(), *_DISTANCES)


def columns(*names: str) -> list[int]:
    """The channels of the named vectors and distances."""
    return [index for index, name in enumerate(NAMES) if name in names]


def _weights(point: _Point) -> Floats:
    return np.eye(CORE_COUNT, dtype=np.float32)[np.atleast_1d(point)].mean(0)


def _differences(pairs: Sequence[tuple]) -> Floats:
    return np.array([_weights(pair[0]) - _weights(pair[1]) for pair in pairs])


_MID_HIP = _weights(_HIPS)
_BONE_END = 3 * len(_BONES)
_PATH = slice(_BONE_END + 3 * len(_OFFSETS), len(NAMES) - len(_DISTANCES))
# Every vector comes out of one matrix product.
_VECTORS = np.vstack(
    [
        _differences([*_BONES.values(), *_OFFSETS.values()]),
        _MID_HIP,
        _differences(list(_DISTANCES.values())),
    ]
)
_TO_VECTORS = np.kron(_VECTORS.T, np.eye(3, dtype=np.float32))
_LENGTHS_M = np.array([bone[2] for bone in _BONES.values()], np.float32)
_DIRECTION_GAINS = np.sqrt(0.3 * _LENGTHS_M)
_LONG_BONES = slice(list(_BONES).index("spine"), len(_BONES))


def channels(windows: Floats) -> Floats:
    """Windows `(B, K, 15, 3)` as `(K, B, len(NAMES))`: time first, to pool over it quickly."""
    count, steps = windows.shape[:2]
    poses = windows.reshape(count, steps, -1)
    mean = (np.full(steps, 1 / steps, np.float32) @ poses).reshape(count, -1, 3)
    centred = poses - np.tile(_MID_HIP @ mean, CORE_COUNT)[:, None]
    forward = turned_back(centred.reshape(count, -1, 3), heading_rad(widthwise(mean)))
    flat = forward.reshape(poses.shape).swapaxes(0, 1).reshape(steps * count, -1)
    vectors = flat @ _TO_VECTORS
    x, y, z = np.square(vectors).reshape(-1, 3).T
    lengths = np.sqrt(x + y + z + 1e-8).reshape(steps, count, -1)
    size = lengths[..., _LONG_BONES].sum((0, 2)) / (steps * _LENGTHS_M[_LONG_BONES].sum())
    shrink = (1 / np.maximum(size, 0.1))[:, None]

    result = vectors.reshape(steps, count, -1)[..., : len(NAMES)]
    result[..., _PATH.stop :] = lengths[..., -len(_DISTANCES) :]
    result[..., _BONE_END:] *= shrink
    result[..., :_BONE_END] *= (_DIRECTION_GAINS / lengths[..., : len(_BONES)]).repeat(3, -1)
    # The hips' path levels off, so that a walk does not drown what the limbs do.
    travelled = lengths[..., _PATH.start // 3, None] * shrink
    result[..., _PATH] /= np.sqrt(0.25 + travelled * travelled)
    return result
