"""Levelled bodies and the sensor, as the browser draws them."""

import math
from typing import Any, NamedTuple

import numpy as np

from har_ros.skeleton import BONES, JOINT_NAMES, Floats, Integers
from har_ros.views.drawing import SIDE_COLOURS

#: A joint with more confidence than this was seen, and not inferred.
SEEN = 0.5
#: Each bone's two joints, and its side of the body.
BONE_LIST = [
    (start, end, side if (side := JOINT_NAMES[end].split("_")[0]) in SIDE_COLOURS else "middle")
    for start, end in BONES
]
_FEWEST_JOINTS, _FARTHEST_MM = 4, 2**31 - 256


class Sensor(NamedTuple):
    """Where the sensor is among the levelled joints, and the unit vector along which it looks."""

    position: list[float]
    direction: list[float]

    @property
    def pitch_deg(self) -> float:
        """Positive when it looks down."""
        return -math.degrees(math.atan2(self.direction[2], math.hypot(*self.direction[:2])))


def packed(positions: Floats, confidence: Floats) -> Integers:
    """`(N, 20, 4)`: each joint in millimetres, and 2 if it is seen, 1 if inferred, 0 if lost."""
    state = np.where(np.isnan(positions[..., 0]), 0, 1 + (confidence > SEEN))
    millimetres = np.clip(np.nan_to_num(positions) * 1000, -_FARTHEST_MM, _FARTHEST_MM).round()
    return np.dstack([millimetres, state]).astype(np.int32)


def figure(person: str, joints: Integers) -> dict[str, Any]:
    """One body of `packed`."""
    return {"person": person, "joints": joints.ravel().tolist()}


def find_sensor(raw: Floats, levelled: Floats) -> Sensor | None:
    """From one body `(20, 3)` before and after levelling, which is a rigid motion."""
    known = ~np.isnan(raw + levelled).any(1)
    if known.sum() < _FEWEST_JOINTS:
        return None
    raw, levelled = raw[known].astype(float), levelled[known].astype(float)
    left, _, right = np.linalg.svd((levelled - levelled.mean(0)).T @ (raw - raw.mean(0)))
    rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    position = levelled.mean(0) - rotation @ raw.mean(0)
    return Sensor(position.round(3).tolist(), rotation[:, 0].round(3).tolist())
