"""From one person's landmarks to joints in metres."""

import numpy as np

from har_ros.skeleton import JOINT_COUNT, Floats, Joint
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.layouts import axes_matrix
from har_ros.vision.landmarks import BODY, Landmarks, Mark
from har_ros.vision.picture import Lens

_TO_SENSOR = axes_matrix("right down away").T


def _joint_weights() -> Floats:
    weights = np.zeros((JOINT_COUNT, 33))
    for side, name in enumerate(("LEFT", "RIGHT")):
        for part in ("SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE"):
            weights[Joint[f"{name}_{part}"], Mark[part] + side] = 1
        weights[Joint[f"{name}_HAND"], [Mark.LITTLE_FINGER + side, Mark.INDEX_FINGER + side]] = 0.5
        weights[Joint[f"{name}_FOOT"], Mark.TOES + side] = 1
    weights[Joint.HEAD, Mark.EAR.pair] = 0.5
    weights[Joint.NECK, Mark.SHOULDER.pair] = 0.5
    weights[Joint.PELVIS, Mark.HIP.pair] = 0.5
    weights[Joint.TORSO] = (weights[Joint.NECK] + weights[Joint.PELVIS]) / 2
    return weights


_WEIGHTS = _joint_weights()


def lift(marks: Landmarks, lens: Lens) -> tuple[Floats, Floats]:
    """Positions `(20, 3)` in the sensor's axes, and their confidence `(20,)`."""
    rays = lens.rays(marks.pixels)
    view = quat.unit(rays[Mark.HIP.pair].mean(0))
    body = quat.rotate(quat.between(np.array([0.0, 0.0, 1.0]), view), marks.metres)
    flat = body[BODY, :2] - rays[BODY, :2] * body[BODY, 2:]
    spread = rays[BODY, :2] - rays[BODY, :2].mean(0)
    range_m = flat.std(0).sum() / spread.std(0).sum()
    points = rays * (range_m + body[:, 2:])
    return _WEIGHTS @ points @ _TO_SENSOR, np.where(_WEIGHTS @ marks.visibility > 0.5, 1, 0.5)
