"""Class means under one shared covariance: all that a classifier keeps of its training data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from har_ros.skeleton import Floats, Integers

#: The live classifier's first classes are background: standing, sitting, moving about and so on.
REST_CLASSES = 6
#: Added to the covariance, against a total variance of about one half.
SHRINKAGE = 3e-4
_BLOCK_ROWS = 1700


class ClassSums(NamedTuple):
    """For each of S classes its count and sum `(S, M)`, and the sum of all outer products."""

    counts: Floats
    sums: Floats
    products: Floats

    @classmethod
    def of(cls, points: Floats, classes: Integers, class_count: int) -> ClassSums:
        members = (classes == np.arange(class_count)[:, None]).astype(np.float32)
        return cls(
            *(x.astype(float) for x in (members.sum(1), members @ points, points.T @ points))
        )

    def statistics(self) -> ClassStatistics:
        """Means and covariance. A class without points sits at the centre with no share."""
        total = self.counts.sum()
        centre = self.sums.sum(0) / total
        seen = self.counts[:, None] > 0
        means = np.where(seen, self.sums / np.maximum(self.counts, 1)[:, None], centre)
        within = (self.products - means.T @ self.sums) / total
        within[np.diag_indices_from(within)] += SHRINKAGE
        return ClassStatistics(self.counts / total, means, np.linalg.cholesky(within))


class ClassStatistics(NamedTuple):
    """Each class's share `(S,)` and mean `(S, M)`, and the covariance's Cholesky factor."""

    shares: Floats
    means: Floats
    factor: Floats

    def discriminant(self) -> Discriminant:
        centre = self.shares @ self.means
        factor = self.factor.astype(float)
        whitened = np.linalg.solve(factor, (self.means - centre).T)
        axes, sizes, _ = np.linalg.svd(whitened, full_matrices=False)
        # About their own centre, S means span one dimension fewer.
        axes = axes[:, : len(sizes) - 1]
        axes = axes[:, sizes[:-1] > 1e-3 * sizes[0]]
        projection = np.linalg.solve(factor.T, axes)
        parts = projection, -centre @ projection, whitened.T @ axes, self.shares
        return Discriminant(*(part.astype(np.float32) for part in parts))


class Discriminant(NamedTuple):
    """The few directions in which the classes differ, scaled so that each class has unit spread."""

    projection: Floats
    offset: Floats
    prototypes: Floats
    shares: Floats

    def place(self, points: Floats) -> Floats:
        # For a few people at a time, BLAS is several times faster on blocks than on the whole.
        blocks = (slice(at, at + _BLOCK_ROWS) for at in range(0, points.shape[1], _BLOCK_ROWS))
        return sum((points[:, rows] @ self.projection[rows] for rows in blocks), self.offset)

    def likelihoods(self, places: Floats) -> tuple[Floats, Floats]:
        """Each class's log-likelihood up to a constant, and its cosine with each place."""
        along = places @ self.prototypes.T
        squares = np.einsum("sr,sr->s", self.prototypes, self.prototypes)
        lengths = np.sqrt(np.einsum("nr,nr->n", places, places)[:, None] * squares + 1e-9)
        return along - squares / 2, along / lengths

    def regression(self, places: Floats) -> Floats:
        """What ridge regression onto 0 and 1 gives, with all classes weighing the same."""
        count, size = self.prototypes.shape
        centre = self.prototypes.mean(0)
        spread = self.prototypes - centre
        total = np.eye(size) + spread.T @ spread / count
        return (1 + (places - centre) @ np.linalg.solve(total, spread.T)) / count


def softmax(logits: Floats) -> Floats:
    """Along the last axis. SciPy's takes longer to call than a live decision can spare."""
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))
