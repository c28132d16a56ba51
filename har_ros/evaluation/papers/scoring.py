"""What the experiments share: the cells of their tables, and scoring over folds."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from har_ros.evaluation.metrics import ClipScores, score_clips
from har_ros.evaluation.protocols import Fold
from har_ros.models import make_estimator

Parameters = dict[str, Any]


class TableCell(NamedTuple):
    """One figure, in per cent, at its place in a table."""

    row: str
    column: str
    ours: float
    published: float | None = None


def score_folds(method: str, settings: Parameters, folds: Iterable[Fold]) -> ClipScores:
    """Train on whole clips in each fold, as the papers do, and pool the answers."""
    estimator = make_estimator(method, crops=0, calibrate=False, **settings)
    return ClipScores.pooled(
        score_clips(estimator.fit(fold.train).model_, fold.test) for fold in folds
    )


def best_settings(
    method: str, candidates: Sequence[Parameters], folds: Sequence[Fold]
) -> Parameters:
    """The first candidate with the highest accuracy. Give folds of training people only."""
    return max(candidates, key=lambda settings: score_folds(method, settings, folds).accuracy)
