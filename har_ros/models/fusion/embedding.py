"""The learned map from windows to the few hundred numbers that the classifiers read."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from har_ros.models.shared.descriptor import SIZE, describe_windows
from har_ros.skeleton import Floats

_BLOCK_SAMPLES = 512


class Embedding:
    """Descriptors, centred and projected on their principal axes.

    The axes are most of a model's size, so they are stored as int8, with a scale for each row
    (which also balances the descriptor's blocks) and one for each column.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.waves = arrays["waves"]
        self.centre = arrays["centre"]
        self.axes = arrays["axes"] * arrays["row_scales"][:, None] * arrays["column_scales"]

    def __call__(self, windows: Floats) -> Floats:
        """Samples `(N, views, K, 15, 3)` as points `(N, views * M)`."""
        count, views = windows.shape[:2]
        points = np.empty((count, views * self.axes.shape[1]), np.float32)
        for start in range(0, count, _BLOCK_SAMPLES):
            block = windows[start : start + _BLOCK_SAMPLES]
            descriptors = describe_windows(block.reshape(-1, *block.shape[2:]), self.waves)
            descriptors -= self.centre
            points[start : start + len(block)] = (descriptors @ self.axes).reshape(len(block), -1)
        return points

    def folded_into(self, projection: Floats, offset: Floats) -> tuple[Floats, Floats]:
        """Fold a linear map of points into one map of the views' descriptors, end to end."""
        weights = self.axes @ projection.reshape(-1, self.axes.shape[1], projection.shape[1])
        bias = offset - (self.centre @ weights).sum(0)
        return weights.reshape(len(weights) * SIZE, -1), bias
