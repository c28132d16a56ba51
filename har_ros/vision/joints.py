"""The project's twenty joints, from the network's 33 landmarks."""

import numpy as np

from har_ros.skeleton import JOINT_COUNT, Bodies, Floats, Joint
from har_ros.skeleton.layouts import axes_matrix
from har_ros.vision.landmarks import FAINT, Landmarks, Mark

SEEN, HIDDEN, INFERRED = 1.0, 0.5, 0.25
_TO_SENSOR = axes_matrix("right down away").T
#: These follow from any part of the trunk, and alerts and activities need them.
_TRUNK_PARTS = ("HEAD", "NECK", "TORSO", "SHOULDER", "HIP", "PELVIS")
_TRUNK = np.array([joint.name.endswith(_TRUNK_PARTS) for joint in Joint])


def _shares() -> Floats:
    """`(20, 33)`: each joint as a blend of landmarks. Head and neck are where a Kinect has them."""
    shares, marks = np.zeros((JOINT_COUNT, 33)), np.eye(33)
    for side, name in enumerate(("LEFT", "RIGHT")):
        for part in ("SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE"):
            shares[Joint[f"{name}_{part}"]] = marks[Mark[part] + side]
        fingers = [Mark.LITTLE_FINGER + side, Mark.INDEX_FINGER + side]
        shares[Joint[f"{name}_HAND"]] = marks[fingers].mean(0)
        shares[Joint[f"{name}_FOOT"]] = marks[Mark.TOES + side]
    ears, shoulders, hips = (marks[m.pair].mean(0) for m in (Mark.EAR, Mark.SHOULDER, Mark.HIP))
    shares[Joint.HEAD] = ears + 0.15 * (ears - shoulders)
    shares[Joint.NECK] = shoulders + 0.08 * (shoulders - hips)
    shares[Joint.TORSO], shares[Joint.PELVIS] = (shoulders + hips) / 2, hips
    return shares


_SHARES = _shares()
_MEANS = np.abs(_SHARES) / np.abs(_SHARES).sum(1, keepdims=True)


def to_bodies(points: Floats, marks: Landmarks) -> Bodies:
    """One body, from `(33, 3)` points in metres (right, down, away).

    A limb is lost if it is outside the picture, or if nothing of the body is made out.
    """
    placed = _MEANS @ (marks.inside & (marks.clarity > 0)) > 0.49
    seen = _MEANS @ ((marks.visibility > 0.5) & (marks.peaks > FAINT)) > 0.49
    confidence = np.where(placed, np.where(seen, SEEN, HIDDEN), INFERRED * _TRUNK)
    positions = np.where(confidence[:, None] > 0, _SHARES @ points @ _TO_SENSOR, np.nan)
    return Bodies.from_raw(positions[None], None, confidence[None])
