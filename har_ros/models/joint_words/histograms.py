"""BoJF and HT-hist: the two histograms of Shukla, Biswas and Kalra, end to end in one vector."""

from collections.abc import Sequence

import numpy as np

from har_ros.features import BodyFeatures
from har_ros.features.spherical import (
    TURN_RAD,
    heading_rad,
    hip_offsets,
    mean_offsets,
    turned_back,
    widthwise,
)
from har_ros.models.joint_words.intersection_svm import MASS
from har_ros.skeleton import Floats, Integers
from har_ros.skeleton import Joint as J

#: The paper's joint sets JS1 to JS4.
LIMBS = {
    "right_arm": (J.RIGHT_ELBOW, J.RIGHT_WRIST, J.RIGHT_HAND),
    "left_arm": (J.LEFT_ELBOW, J.LEFT_WRIST, J.LEFT_HAND),
    "right_leg": (J.RIGHT_KNEE, J.RIGHT_ANKLE, J.RIGHT_FOOT),
    "left_leg": (J.LEFT_KNEE, J.LEFT_ANKLE, J.LEFT_FOOT),
}
_CARTESIAN_AXES = tuple((axis, -1.2, 1.2, 12) for axis in range(3))
#: For each kind of coordinates, what HT-hist bins: (column, low, high, bins).
AXES = {
    "spherical": ((2, 0.0, TURN_RAD, 24), (1, 0.0, np.pi, 12)),
    "hip": _CARTESIAN_AXES,
    "mean": _CARTESIAN_AXES,
}
#: Which quarters of the sequence each part covers: the whole, its halves, its quarters.
_PARTS = np.vstack([np.ones((1, 4)), np.repeat(np.eye(2), 2, axis=1), np.eye(4)])
_PART_WEIGHTS = np.array([1 / 4] + [1 / 4] * 2 + [1 / 2] * 4)


def frame_rows(features: BodyFeatures, kind: str) -> Floats:
    """`(N, 21, 3)`: each joint's coordinates of that kind, and then the line across the body."""
    if kind == "spherical":
        coordinates = features.spherical
    else:
        coordinates = (hip_offsets if kind == "hip" else mean_offsets)(features.positions)
    widths = widthwise(features.positions)[:, None]
    return np.concatenate([coordinates, widths], axis=1, dtype=np.float32)


def sequence_coordinates(rows: Floats, kind: str, face_forward: bool) -> Floats:
    """`(T, 20, 3)` from one sequence's rows, turned if asked by the person's mean heading.

    One turn for the whole sequence keeps twists of the trunk, and the jitter of the hips out.
    """
    coordinates = rows[:, :-1]
    if not face_forward:
        return coordinates
    mean_rad = heading_rad(np.nansum(rows[:, -1], 0))
    if kind != "spherical":
        return turned_back(coordinates, mean_rad)
    coordinates = coordinates.copy()
    coordinates[..., 2] -= mean_rad
    coordinates[..., 2] -= TURN_RAD * np.floor(coordinates[..., 2] / TURN_RAD)
    return coordinates


class JointHistograms:
    """Counts a sequence's coordinates into its histograms.

    Args:
        kind: A key of `AXES`.
        bag_joints, words: BoJF's joints, and their codebooks `(joints, k, 3)`.
        limb_joints: HT-hist's joints.
        bag_share: BoJF's share of the kernel, from 0 to 1. HT-hist has the rest.
    """

    def __init__(
        self,
        kind: str,
        bag_joints: Sequence[int],
        words: Floats,
        limb_joints: Sequence[int],
        bag_share: float,
    ) -> None:
        self._bag_joints = np.array(bag_joints)
        self._words = words.swapaxes(1, 2).copy()
        self._half_squares = (self._words**2).sum(1, keepdims=True) / 2
        axes = [(joint, *axis) for joint in limb_joints for axis in AXES[kind]]
        self._joints, self._columns, self._lows, highs, self._bins = map(
            np.array, zip(*axes, strict=True)
        )
        self._bin_widths = (highs - self._lows) / self._bins

        self._sizes = np.array([words.shape[1]] * len(bag_joints) + list(self._bins))
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._lost_bin = int(self._sizes.sum())
        self._masses = np.zeros((len(_PARTS), len(self._sizes)))
        self._masses[0, : len(bag_joints)] = bag_share / len(bag_joints)
        part_shares = _PART_WEIGHTS[:, None] / _PART_WEIGHTS.sum()
        self._masses[:, len(bag_joints) :] = (1 - bag_share) * part_shares / len(axes)
        self._used = np.flatnonzero(np.repeat(self._masses, self._sizes, axis=1))
        self.size = len(self._used)

    def count(self, stamps_ns: Integers, coordinates: Floats) -> Integers:
        """`(size,)` uint16, which add up to at most `MASS`. A joint never seen adds nothing."""
        bins = self._frame_bins(coordinates)
        elapsed_ns = stamps_ns - stamps_ns[0]
        quarters = elapsed_ns * 4 // (elapsed_ns[-1] + 1)
        width = self._lost_bin + 1
        counts = np.bincount((bins + quarters[:, None] * width).ravel(), minlength=4 * width)
        parts = _PARTS @ counts.reshape(4, width)[:, :-1]
        totals = np.maximum(np.add.reduceat(parts, self._starts, axis=1), 1)
        parts *= np.repeat(MASS * self._masses / totals, self._sizes, axis=1)
        return parts.take(self._used).astype(np.uint16)

    def _frame_bins(self, coordinates: Floats) -> Integers:
        """For each frame, the bin that it falls into in every histogram."""
        points = coordinates[:, self._bag_joints]
        closeness = points.swapaxes(0, 1) @ self._words
        closeness -= self._half_squares
        words = np.where(np.isnan(points[..., 0]), np.nan, closeness.argmax(2).T)
        steps = (coordinates[:, self._joints, self._columns] - self._lows) / self._bin_widths
        bins = np.hstack([words, np.clip(steps, 0, self._bins - 1)]) + self._starts
        return np.fmin(bins, self._lost_bin).astype(np.intp)
