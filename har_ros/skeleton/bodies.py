"""A stack of skeletons: the people in one frame, or one person's frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.arrays import Booleans, Floats, Integers
from har_ros.skeleton.joints import CORE_COUNT, JOINT_COUNT, MIRRORED_JOINTS
from har_ros.skeleton.orientations import complete_orientations

#: A coordinate beyond this is a fault in the data, and would overflow float32 arithmetic.
FARTHEST_M = 1e7
_MIRROR_POSITION = np.array([1, -1, 1], np.float32)
_MIRROR_QUATERNION = np.array([-1, 1, -1, 1], np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Bodies:
    """N skeletons in metres and REP-103 axes (x away from the sensor, y left, z up).

    Attributes:
        positions: `(N, 20, 3)` float32, in `Joint` order. NaN where a joint is lacking or lost.
        orientations: `(N, 20, 4)` float32 unit quaternions, xyzw: the rotation, from a T-pose
            facing the sensor, of the segment that leaves each joint.
        measured: `(N, 20)`, true where the source gave the orientation, false where it was derived.
        confidence: `(N, 20)` float32: 1 seen, 0.5 inferred, 0 lacking or lost.
    """

    positions: Floats
    orientations: Floats
    measured: Booleans
    confidence: Floats

    @classmethod
    def from_raw(
        cls,
        positions: Floats,
        orientations: Floats | None = None,
        confidence: Floats | None = None,
    ) -> Bodies:
        """Clean arrays that already follow the convention, and derive missing orientations.

        A joint at the exact origin or with a non-finite coordinate counts as lost, and a zero or
        non-finite quaternion as not measured. No body is removed: see `present`.

        >>> positions = np.zeros((2, 20, 3))
        >>> positions[0, 0] = 3.0, 0.0, 0.6  # of two bodies, only the first one's head is seen
        >>> bodies = Bodies.from_raw(positions)
        >>> bodies.present.tolist(), bodies.confidence[0, :2].tolist()
        ([True, False], [1.0, 0.0])
        """
        sound = (np.abs(positions) < FARTHEST_M).all(-1) & (positions != 0).any(-1)
        positions = np.where(sound[..., None], positions, np.nan).astype(np.float32)
        if orientations is None:
            known = np.full((*sound.shape, 4), np.nan)
        else:
            bounded = np.abs(orientations) < FARTHEST_M
            known = quat.unit(np.where(bounded, orientations, np.nan).astype(np.float64))
        measured = ~np.isnan(known[..., 3])
        complete = known if measured.all() else complete_orientations(positions, known)
        trust = 1.0 if confidence is None else np.fmin(np.fmax(confidence, 0), 1)
        return cls(
            positions,
            _with_positive_w(complete),
            measured,
            np.where(sound, trust, 0).astype(np.float32),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Bodies]) -> Bodies:
        """Join stacks end to end."""
        if len(parts) <= 1:
            return parts[0] if parts else NO_BODIES
        return cls(
            np.concatenate([part.positions for part in parts]),
            np.concatenate([part.orientations for part in parts]),
            np.concatenate([part.measured for part in parts]),
            np.concatenate([part.confidence for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: slice | Integers | Booleans) -> Bodies:
        return Bodies(
            self.positions[rows],
            self.orientations[rows],
            self.measured[rows],
            self.confidence[rows],
        )

    @property
    def present(self) -> Booleans:
        """`(N,)`: false for the all-zero and all-NaN bodies that trackers give for nobody."""
        return np.asarray(~np.isnan(self.positions[:, :CORE_COUNT, 0]).all(-1))

    def mirrored(self) -> Bodies:
        """The same poses done with the other side of the body."""
        return Bodies(
            self.positions[:, MIRRORED_JOINTS] * _MIRROR_POSITION,
            self.orientations[:, MIRRORED_JOINTS] * _MIRROR_QUATERNION,
            self.measured[:, MIRRORED_JOINTS],
            self.confidence[:, MIRRORED_JOINTS],
        )

    def moved(self, rotation: Floats, translation: Floats | None = None) -> Bodies:
        """Turn about the origin by quaternions `(4,)` or `(N, 4)`, then shift likewise."""
        rotation = rotation[..., None, :]
        positions = quat.rotate(rotation, self.positions)
        if translation is not None:
            positions = positions + translation[..., None, :]
        return Bodies(
            positions.astype(np.float32),
            _with_positive_w(quat.multiply(rotation, self.orientations)),
            self.measured,
            self.confidence,
        )

    def with_derived_orientations(self) -> Bodies:
        """The same bodies as a source without orientations would give them."""
        return Bodies.from_raw(self.positions, None, self.confidence)


def _with_positive_w(quaternions: Floats) -> Floats:
    """Pick one of q and -q, which are the same rotation and which trackers flip between."""
    return np.where(quaternions[..., 3:] < 0, -quaternions, quaternions).astype(np.float32)


NO_BODIES = Bodies.from_raw(np.zeros((0, JOINT_COUNT, 3)))
