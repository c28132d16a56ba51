"""A jointed figure of human proportions, posed by the directions of its bones."""

from collections.abc import Mapping

import numpy as np

from har_ros.skeleton import JOINT_COUNT, Floats, mid_hip
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

#: Three numbers for each part. A bone's are its direction (forward, outward, up) as the person
#: sees it; `tip` turns the whole figure about its feet (forward, to its right, heading; degrees).
Pose = Mapping[str, tuple[float, float, float]]

STANDING: Pose = {
    "spine": (0.0, 0.0, 1.0),
    "head": (0.08, 0.0, 1.0),
    "left_arm": (-0.03, 0.2, -1.0),
    "left_forearm": (0.25, 0.05, -1.0),
    "right_arm": (-0.03, 0.2, -1.0),
    "right_forearm": (0.25, 0.05, -1.0),
    "left_thigh": (0.02, 0.05, -1.0),
    "left_shin": (-0.08, 0.03, -1.0),
    "right_thigh": (0.02, 0.05, -1.0),
    "right_shin": (-0.08, 0.03, -1.0),
    "tip": (0.0, 0.0, 0.0),
}
PARTS = tuple(STANDING)

_HEIGHT_M = 1.72
# Rows of (joint, where its bone starts, the part that aims it, length for `_HEIGHT_M`).
_BONES = (
    (J.PELVIS, None, "spine", 0.04),
    (J.TORSO, None, "spine", 0.25),
    (J.NECK, None, "spine", 0.49),
    (J.HEAD, J.NECK, "head", 0.21),
    (J.LEFT_ELBOW, J.LEFT_SHOULDER, "left_arm", 0.28),
    (J.LEFT_WRIST, J.LEFT_ELBOW, "left_forearm", 0.26),
    (J.LEFT_HAND, J.LEFT_WRIST, "left_forearm", 0.07),
    (J.RIGHT_ELBOW, J.RIGHT_SHOULDER, "right_arm", 0.28),
    (J.RIGHT_WRIST, J.RIGHT_ELBOW, "right_forearm", 0.26),
    (J.RIGHT_HAND, J.RIGHT_WRIST, "right_forearm", 0.07),
    (J.LEFT_KNEE, J.LEFT_HIP, "left_thigh", 0.43),
    (J.LEFT_ANKLE, J.LEFT_KNEE, "left_shin", 0.40),
    (J.RIGHT_KNEE, J.RIGHT_HIP, "right_thigh", 0.43),
    (J.RIGHT_ANKLE, J.RIGHT_KNEE, "right_shin", 0.40),
)
_SHOULDER_ABOVE_HIP_M = 0.45
_HALF_SHOULDERS_M = 0.17
_HALF_HIPS_M = 0.09
_FOOT_M = np.array([0.1, 0.0, -0.03])
#: Joints are inside the body, so even the lowest is this far above the floor.
_FLESH_M = 0.05
_FORWARD, _LEFT, _UP = np.eye(3)


def both(**bones: tuple[float, float, float]) -> Pose:
    """The same directions for the left and the right limb: `both(arm=...)`."""
    return {f"{side}_{bone}": aim for bone, aim in bones.items() for side in ("left", "right")}


def joint_positions(poses: Floats, height_m: float) -> Floats:
    """Joints `(T, 20, 3)` of poses `(T, parts, 3)`, resting on the floor, feet at the origin.

    With no heading, the figure faces a sensor that looks along x.
    """
    aims = dict(zip(PARTS, np.moveaxis(quat.unit(poses), 1, 0), strict=True))
    joints: Floats = np.zeros((len(poses), JOINT_COUNT, 3))
    shoulders = aims["spine"] * _SHOULDER_ABOVE_HIP_M
    joints[:, J.LEFT_SHOULDER] = shoulders + _LEFT * _HALF_SHOULDERS_M
    joints[:, J.RIGHT_SHOULDER] = shoulders - _LEFT * _HALF_SHOULDERS_M
    joints[:, J.LEFT_HIP], joints[:, J.RIGHT_HIP] = _LEFT * _HALF_HIPS_M, -_LEFT * _HALF_HIPS_M
    for joint, start, part, length_m in _BONES:
        outward = (1, -1 if part.startswith("right") else 1, 1)
        origin = mid_hip(joints) if start is None else joints[:, start]
        joints[:, joint] = origin + aims[part] * outward * length_m
    ankles = [J.LEFT_ANKLE, J.RIGHT_ANKLE]
    joints[:, [J.LEFT_FOOT, J.RIGHT_FOOT]] = joints[:, ankles] + _FOOT_M
    joints -= joints[:, ankles].mean(1, keepdims=True)

    forward_rad, sideways_rad, heading_rad = np.radians(poses[:, PARTS.index("tip")]).T
    tipped = quat.multiply(quat.about(_LEFT, forward_rad), quat.about(_FORWARD, sideways_rad))
    turned = quat.multiply(quat.about(_UP, heading_rad + np.pi), tipped)
    joints = quat.rotate(turned[:, None], joints) * (height_m / _HEIGHT_M)
    joints[..., 2] += _FLESH_M - joints[..., 2].min(1, keepdims=True)
    return joints
