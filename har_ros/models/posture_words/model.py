"""The posture bag of Franco, Magnani and Maio: angles, a dictionary, a histogram, a forest."""

from functools import cached_property

import numpy as np

from har_ros.features import BodyFeatures
from har_ros.features.angles import (
    NEIGHBOURS,
    ORIENTED_COUNT,
    joint_angles,
    mirrored_order,
    segment_angles,
)
from har_ros.models.model import Window, check_arrays
from har_ros.models.posture_words.forest import Forest
from har_ros.models.shared.words import WordsModel
from har_ros.skeleton import CORE_COUNT, Bodies, Floats

ANGLE_COUNTS = (28, ORIENTED_COUNT, len(NEIGHBOURS))


def chosen_angles(features: BodyFeatures, count: int, derive: bool) -> Floats:
    """The 28, 24 or 13 angles. With `derive`, measured orientations give way to the bones'."""
    if count == len(NEIGHBOURS):
        return segment_angles(features.positions)
    angles = features.angles
    if derive and features.measured.any():
        derived = joint_angles(Bodies.from_raw(features.positions))
        angles = np.where(features.measured[:, None], derived, angles)
    return angles[:, :count]


class Dictionary:
    """The postures that frames vote for.

    Args:
        words: `(k, angles)` radians.
        softness_rad2: A word's share of a vote falls by e for each such step in squared distance.
            With 0 the nearest word gets all of it.
        two_sided: Give half of each vote to the frame's mirror image.
    """

    def __init__(self, words: Floats, softness_rad2: float = 0, two_sided: bool = False) -> None:
        words = words.astype(np.float64)
        sides = [words, words[:, mirrored_order(words.shape[1])]] if two_sided else [words]
        self._shape = (len(sides), len(words))
        self._words = np.vstack(sides).T
        self._squares = self._words**2
        self._softness_rad2 = softness_rad2

    def distances_rad2(self, angles: Floats) -> Floats:
        """`(N, sides, k)` squared distances, over the angles that are not NaN."""
        known = ~np.isnan(angles)
        angles = np.where(known, angles, 0).astype(np.float64)
        distances = known @ self._squares - 2 * angles @ self._words
        return (distances + (angles**2).sum(1, keepdims=True)).reshape(-1, *self._shape)

    def votes(self, angles: Floats) -> Floats:
        """`(N, k)` float32: how each frame's one vote is shared. Zeros if it has no angle."""
        distances = self.distances_rad2(angles)
        excess = distances - distances.min(2, keepdims=True)
        if self._softness_rad2:
            shares = np.exp(-np.minimum(excess / self._softness_rad2, 30))
        else:
            shares = (excess == 0) * 1.0
        votes = (shares / shares.sum(2, keepdims=True)).mean(1).astype(np.float32)
        votes[np.isnan(angles).all(1)] = 0
        return np.asarray(votes)


def histogram(votes: Floats) -> Floats:
    """The normalised histogram of some frames' votes."""
    counts = votes.sum(0)
    return np.asarray(counts / max(counts.sum(), 1))


class PostureModel(WordsModel):
    """Arrays: the dictionary's `words`, their mean `poses` for drawing, and the forest's."""

    method = "postures"

    def check(self) -> None:
        super().check()
        words, angles = self.arrays["words"].shape
        if angles not in ANGLE_COUNTS or not 0 <= self.settings["softness_rad2"] < 1e6:
            raise ValueError("its dictionary is out of range")
        poses = (words, CORE_COUNT, 3)
        check_arrays(
            self.arrays, {"words": (np.float32, (words, angles)), "poses": (np.float32, poses)}
        )
        _ = self._dictionary, self._forest

    def encode(self, features: BodyFeatures) -> np.ndarray:
        count = self.arrays["words"].shape[1]
        return self._dictionary.votes(chosen_angles(features, count, self.orientations == "none"))

    def evidence(self, window: Window) -> Floats | None:
        shares = histogram(window.rows)
        return self._forest.evidence(shares) if shares.any() else None

    @cached_property
    def _dictionary(self) -> Dictionary:
        settings = self.settings
        return Dictionary(self.arrays["words"], settings["softness_rad2"], settings["two_sided"])

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.arrays, len(self.arrays["words"]), self.class_count)
