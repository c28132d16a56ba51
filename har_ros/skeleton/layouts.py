"""Each tracker's own joint order, axes, units and quaternions, converted to the one convention."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from transforms3d.quaternions import mat2quat

from har_ros.errors import SensorError
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.arrays import Floats, Integers
from har_ros.skeleton.bodies import Bodies
from har_ros.skeleton.joints import JOINT_COUNT, JOINT_NAMES

# Directions in REP-103 axes. The sensor's left is the right of a person who faces it.
_DIRECTIONS = dict(
    zip(
        ("away", "left", "up", "near", "right", "down"),
        np.vstack([np.eye(3), -np.eye(3)]),
        strict=True,
    )
)
_INFERRED = 0.5


def axes_matrix(directions: str) -> Floats:
    """The matrix whose columns are three axes, named as the sensor sees them: "left up away"."""
    return np.array([_DIRECTIONS[word] for word in directions.split()]).T


@dataclass(frozen=True, eq=False)
class Layout:
    """How one tracker reports a body.

    Attributes:
        slots: The tracker's joints in its own order, by our name where we carry them.
        axes: Where the tracker's x, y and z point.
        seen_state: The state of a joint that the tracker sees.
        guesses_unseen: True if a joint of state 0 still has a usable position.
        scalar_first: True for wxyz quaternions.
        segments: For each joint with an orientation, the slot that holds it, and where that
            quaternion's own x, y and z point in a T-pose facing the sensor.
    """

    name: str
    slots: tuple[str, ...]
    axes: str
    unit_m: float
    seen_state: float
    guesses_unseen: bool
    scalar_first: bool
    segments: Mapping[str, tuple[str, str]]

    def reordered(self, slots: str) -> Layout:
        """The same tracker with its joints in another order, as in many data sets."""
        return replace(self, slots=tuple(slots.split()))

    def to_bodies(
        self,
        positions: Floats,
        orientations: Floats | None = None,
        states: Floats | Integers | None = None,
    ) -> Bodies:
        """Convert `(N, slots, 3)` positions, `(N, slots, 4)` quaternions and `(N, slots)` states.

        Bodies that are all zero or NaN stay in the stack: see `Bodies.present`.
        """
        if positions.shape[1:] != (len(self.slots), 3):
            raise SensorError(
                f"{self.name} bodies have {len(self.slots)} joints of 3 coordinates, "
                f"but these have the shape {positions.shape[1:]}"
            )
        slots, carried = self._joint_slots, self._joint_slots >= 0
        confidence = None
        with np.errstate(invalid="ignore", over="ignore"):
            if states is not None:
                confidence = states[:, slots] / self.seen_state
                if self.guesses_unseen:
                    confidence = np.fmax(confidence, _INFERRED)
                carried = carried & (confidence > 0)
            turned = positions[:, slots] @ (self._axes.T * self.unit_m)
            if orientations is not None:
                held = orientations[:, self._segment_slots, :, None]
                orientations = (self._quaternion_maps @ held)[..., 0]
        return Bodies.from_raw(np.where(carried[..., None], turned, 0), orientations, confidence)

    def floor(self, plane: Sequence[float]) -> tuple[float, float, float, float] | None:
        """Convert a floor plane (normal, then the sensor's height). All zeros means none found."""
        values = np.array(plane, float)
        length = np.linalg.norm(values[:3])
        if not np.isfinite(values).all() or length < 1e-6:
            return None
        a, b, c = (self._axes @ values[:3] / length).tolist()
        return a, b, c, float(values[3] * self.unit_m / length)

    @cached_property
    def _axes(self) -> Floats:
        return axes_matrix(self.axes)

    @cached_property
    def _joint_slots(self) -> Integers:
        return self._find(JOINT_NAMES)

    @cached_property
    def _segment_slots(self) -> Integers:
        return self._find([self.segments.get(name, ("", ""))[0] for name in JOINT_NAMES])

    def _find(self, names: Sequence[str]) -> Integers:
        return np.array([self.slots.index(name) if name in self.slots else -1 for name in names])

    @cached_property
    def _quaternion_maps(self) -> Floats:
        """`(20, 4, 4)`: reordering, a change of axes and the rest pose are one linear map."""
        basis = np.roll(np.eye(4), -1, axis=1) if self.scalar_first else np.eye(4)
        # A rotation's axis flips with the handedness of the axes.
        basis[:, :3] = basis[:, :3] @ self._axes.T * np.linalg.det(self._axes)
        maps = np.zeros((JOINT_COUNT, 4, 4))
        for name, (_, rest) in self.segments.items():
            from_rest = np.roll(mat2quat(self._axes @ axes_matrix(rest).T), -1)
            maps[JOINT_NAMES.index(name)] = quat.multiply(basis, from_rest).T
        return maps


def _own_slots(rest: str, joints: str) -> dict[str, tuple[str, str]]:
    return {joint: (joint, rest) for joint in joints.split()}


_KINECT_LIMBS = (
    "left_shoulder left_elbow left_wrist left_hand right_shoulder right_elbow right_wrist "
    "right_hand left_hip left_knee left_ankle left_foot right_hip right_knee right_ankle right_foot"
)
_KINECT_SPINE = "right up near"
# Kinect files a segment under the joint where it ends, with y along the bone. Where x and z point
# was measured on v2 recordings; v1 is assumed to agree.
_KINECT_SEGMENTS = {
    "pelvis": ("pelvis", _KINECT_SPINE),
    "torso": ("neck", _KINECT_SPINE),
    "left_shoulder": ("left_elbow", "near right up"),
    "left_elbow": ("left_wrist", "down right near"),
    "left_wrist": ("left_hand", "down right near"),
    "right_shoulder": ("right_elbow", "away left up"),
    "right_elbow": ("right_wrist", "up left near"),
    "right_wrist": ("right_hand", "up left near"),
    "left_hip": ("left_knee", "near down right"),
    "left_knee": ("left_ankle", "near down right"),
    "right_hip": ("right_knee", "away down left"),
    "right_knee": ("right_ankle", "away down left"),
}

KINECT_V1 = Layout(
    name="kinect_v1",
    slots=tuple(f"pelvis torso neck head {_KINECT_LIMBS}".split()),
    axes="left up away",
    unit_m=1.0,
    seen_state=2,
    guesses_unseen=False,
    scalar_first=False,
    segments=_KINECT_SEGMENTS | {"neck": ("head", _KINECT_SPINE)},
)

# Our neck lies between the shoulders: it is v2's SpineShoulder, and its own Neck is further up.
KINECT_V2 = replace(
    KINECT_V1.reordered(
        f"pelvis torso upper_neck head {_KINECT_LIMBS} neck "
        "left_hand_tip left_thumb right_hand_tip right_thumb"
    ),
    name="kinect_v2",
    segments=_KINECT_SEGMENTS | {"neck": ("upper_neck", _KINECT_SPINE)},
)

_AZURE_SLOTS = (
    "pelvis navel torso neck "
    "left_clavicle left_shoulder left_elbow left_wrist left_hand left_hand_tip left_thumb "
    "right_clavicle right_shoulder right_elbow right_wrist right_hand right_hand_tip right_thumb "
    "left_hip left_knee left_ankle left_foot right_hip right_knee right_ankle right_foot "
    "head nose left_eye left_ear right_eye right_ear"
)
AZURE = Layout(
    name="azure",
    slots=tuple(_AZURE_SLOTS.split()),
    axes="right down away",
    unit_m=0.001,
    seen_state=2,
    guesses_unseen=True,
    scalar_first=True,
    segments=_own_slots("up near right", "pelvis torso neck head left_hip left_knee left_ankle")
    | _own_slots("down away right", "right_hip right_knee right_ankle")
    | _own_slots("right near down", "left_shoulder left_elbow")
    | _own_slots("right away up", "right_shoulder right_elbow")
    | _own_slots("right up near", "left_wrist left_hand")
    | _own_slots("right down away", "right_wrist right_hand")
    | _own_slots("near down right", "left_foot")
    | _own_slots("away up right", "right_foot"),
)

# NiTE 2's order, with mirroring off. What it calls hands and feet are our wrists and ankles.
_OPENNI_SLOTS = (
    "head neck left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist torso "
    "left_hip right_hip left_knee right_knee left_ankle right_ankle"
)
OPENNI = Layout(
    name="openni",
    slots=tuple(_OPENNI_SLOTS.split()),
    axes="right up away",
    unit_m=0.001,
    seen_state=1,
    guesses_unseen=True,
    scalar_first=False,
    segments=_own_slots(
        "right up away",
        "head neck torso left_shoulder left_elbow right_shoulder right_elbow "
        "left_hip left_knee right_hip right_knee",
    ),
)
