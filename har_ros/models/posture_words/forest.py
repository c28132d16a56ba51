"""A random forest that votes from plain arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from har_ros.models.model import check_arrays
from har_ros.skeleton import Floats

MAX_DEPTH = 40
#: Added to each label's share of the votes, so that none is ever called impossible.
_STRAY_SHARE = 0.01


def forest_arrays(forest: Any) -> dict[str, np.ndarray]:
    """The trees of a fitted scikit-learn forest, end to end. A leaf is its own child."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    local = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    leaf = local[:, 0] < 0
    # Steps forward, unlike node numbers, are small and compress well.
    steps = local + (np.repeat(roots, sizes) - np.arange(len(local)))[:, None]
    votes = forest.classes_[np.concatenate([tree.value[:, 0].argmax(1) for tree in trees])]
    columns = np.concatenate([tree.feature for tree in trees])
    thresholds = np.concatenate([tree.threshold for tree in trees])
    return {
        "roots": roots.astype(np.int32),
        "steps": np.where(leaf[:, None], 0, steps).astype(np.int32),
        "columns": np.where(leaf, 0, columns).astype(np.uint16),
        "thresholds": np.where(leaf, 0, thresholds).astype(np.float32),
        "votes": np.where(leaf, votes, 0).astype(np.uint16),
    }


class Forest:
    """Walks all trees at once, so that a decision costs a few NumPy calls for each level."""

    def __init__(self, arrays: Mapping[str, np.ndarray], column_count: int, label_count: int):
        """Raises `ValueError` if the arrays are no forest over these columns and labels."""
        count = len(arrays["steps"])
        check_arrays(
            arrays,
            {
                "roots": (np.int32, (len(arrays["roots"]),)),
                "steps": (np.int32, (count, 2)),
                "columns": (np.uint16, (count,)),
                "thresholds": (np.float32, (count,)),
                "votes": (np.uint16, (count,)),
            },
        )
        self._roots = arrays["roots"].astype(np.intp)
        self._left, self._right = (arrays["steps"] + np.arange(count)[:, None]).T.copy()
        self._columns = arrays["columns"].astype(np.intp)
        self._thresholds = arrays["thresholds"]
        self._votes = arrays["votes"]
        self._label_count = label_count
        nodes = np.concatenate([self._roots, self._left, self._right])
        if nodes.min() < 0 or nodes.max() >= count:
            raise ValueError("its trees lead nowhere")
        if self._columns.max() >= column_count or self._votes.max() >= label_count:
            raise ValueError("its trees do not fit its words and labels")

    def evidence(self, row: Floats) -> Floats:
        """The logarithm of the share of the trees that vote for each label."""
        nodes = self._roots
        for _ in range(MAX_DEPTH):
            goes_right = row[self._columns[nodes]] > self._thresholds[nodes]
            nodes = np.where(goes_right, self._right[nodes], self._left[nodes])
        votes = np.bincount(self._votes[nodes], minlength=self._label_count)
        return np.log(votes / len(nodes) + _STRAY_SHARE)
