"""Linear scores that are about 1 for one kind of movement, and about 0 for any other.

The live classifier only knows how its own classes differ, so it takes an untaught movement for the
nearest of them. A gate is a ridge regression against made-up near misses too.
"""

import numpy as np

from har_ros.models.fusion.statistics import REST_CLASSES, SHRINKAGE, ClassStatistics
from har_ros.models.model import PHASES
from har_ros.skeleton import Floats


def moments_of(near_misses: Floats) -> Floats:
    """The second moments `(M + 1, M + 1)` of embedded near misses `(N, M)` and a constant."""
    points = with_constant(near_misses)
    return points.T @ points / len(points) + SHRINKAGE * np.eye(points.shape[1], dtype=np.float32)


def gates_for(targets: Floats, known: ClassStatistics, near_misses: Floats) -> Floats:
    """A gate `(K, M + 1)` for each mean `(K, M)`, against `known` and `moments_of` near misses."""
    means, targets = with_constant(known.means), with_constant(targets)
    moments = (means.T * known.shares) @ means + near_misses
    moments[:-1, :-1] += known.factor @ known.factor.T
    gates = np.linalg.solve(moments, targets.T).T
    return np.asarray(gates / (gates * targets).sum(1, keepdims=True), np.float32)


def label_gates(live: ClassStatistics, near_misses: Floats) -> Floats:
    """A gate for each label of the live classifier."""
    shares = live.shares[REST_CLASSES:].reshape(-1, PHASES, 1) + 1e-9
    means = live.means[REST_CLASSES:].reshape(len(shares), PHASES, -1)
    return gates_for((shares * means).sum(1) / shares.sum(1), live, near_misses)


def with_constant(points: Floats) -> Floats:
    """Points `(N, M)` with a last column of ones, which meets a gate's bias."""
    return np.pad(points, ((0, 0), (0, 1)), constant_values=1)
