"""A one-against-one SVM with the histogram intersection kernel, from plain arrays.

Histograms are whole numbers that add up to at most `MASS`, so the kernel is exact in 16 bits.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from har_ros.models.model import check_arrays
from har_ros.skeleton import Floats, Integers

MASS = 60_000
#: The log-odds between two labels for an example that lies on their margin.
_MARGIN_LOG_ODDS = 4.0


def intersections(histogram: Integers, others: Integers) -> Floats:
    """Σ min(aᵢ, bᵢ) / `MASS` of one histogram `(D,)` with each column of `others`, `(D, N)`."""
    # Most bins are empty, and an empty bin adds nothing.
    filled = np.flatnonzero(histogram)
    shared = others[filled]
    np.minimum(shared, histogram[filled, None], out=shared)
    return np.asarray(shared.sum(0, np.uint16) / MASS)


def svm_arrays(svm: Any) -> dict[str, np.ndarray]:
    """The coefficients of a fitted scikit-learn `SVC`, in libsvm's layout."""
    # With two labels scikit-learn flips libsvm's signs.
    sign = -1 if len(svm.classes_) == 2 else 1
    return {
        "support_counts": svm.n_support_.astype(np.int32),
        "coefficients": (sign * svm.dual_coef_).astype(np.float32),
        "intercepts": (sign * svm.intercept_).astype(np.float32),
    }


class PairwiseSvm:
    """Couples the decisions between all pairs of labels into one log-score for each label."""

    def __init__(self, arrays: Mapping[str, np.ndarray], label_count: int) -> None:
        """Raises `ValueError` if the arrays do not fit each other and the labels."""
        counts = arrays["support_counts"]
        self._first, self._second = np.triu_indices(label_count, 1)
        check_arrays(
            arrays,
            {
                "support_counts": (np.int32, (label_count,)),
                "coefficients": (np.float32, (label_count - 1, int(counts.sum()))),
                "intercepts": (np.float32, self._first.shape),
            },
        )
        if counts.min() < 1:
            raise ValueError("a label has no support vector")
        self._starts = np.cumsum(counts) - counts
        self._coefficients = arrays["coefficients"].astype(np.float64)
        self._intercepts = arrays["intercepts"]

    def margins(self, kernel: Floats) -> Floats:
        """`(labels, labels)`, positive where the row's label beats the column's."""
        sums = np.add.reduceat(self._coefficients * kernel, self._starts, axis=1)
        first, second = self._first, self._second
        margins = np.zeros((len(self._starts),) * 2)
        margins[first, second] = sums[second - 1, first] + sums[first, second] + self._intercepts
        return margins - margins.T

    def evidence(self, kernel: Floats) -> Floats:
        """Log-probabilities, up to a constant, by the coupling of Price and others (1994)."""
        odds_against = np.exp(np.minimum(-_MARGIN_LOG_ODDS * self.margins(kernel), 50))
        return np.asarray(-np.log(odds_against.sum(1)))
