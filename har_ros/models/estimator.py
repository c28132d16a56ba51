"""What the three scikit-learn estimators share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from har_ros.errors import ModelError
from har_ros.models.model import Model
from har_ros.models.shared import examples
from har_ros.skeleton import Floats, Motion

_Self = TypeVar("_Self", bound="MotionClassifier")


class MotionClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier whose samples are levelled `Motion`s.

    Attributes:
        model_: The fitted arrays, which predict without scikit-learn and can be saved.
        classes_: The labels, in the order of `predict_proba`'s columns.
    """

    def fit(self: _Self, X: Sequence[Motion], y: Sequence[str] | None = None) -> _Self:
        """Learn from clips labelled by `y`, or else from the spans that clips and streams carry."""
        motions = list(X)
        if y is not None:
            if len(y) != len(motions):
                raise ModelError(f"got {len(motions)} clips but {len(y)} labels")
            motions = [clip.labelled(str(label)) for clip, label in zip(motions, y, strict=True)]
        clips = examples.labelled_clips(motions)
        labels = sorted({span.label for clip in clips for span in clip.spans})
        if len(labels) < 2:
            found = f"only '{labels[0]}'" if labels else "no labels"
            raise ModelError(f"training needs at least two activities, and the data has {found}")
        examples.check_examples(clips)
        self.model_ = self._fit(motions)
        self.model_.durations_s = examples.typical_durations_s(clips)
        minutes = round(sum(motion.duration_s for motion in motions) / 60, 1)
        card = {"trained_on": {"clips": len(clips), "minutes": minutes}, "all_subjects_named": True}
        self.model_.card = examples.with_subjects(card, motions)
        self.classes_ = np.array(self.model_.labels)
        return self

    @abstractmethod
    def _fit(self, motions: list[Motion]) -> Model:
        """Train on checked motions."""

    def predict_proba(self, X: Sequence[Motion]) -> Floats:
        """Probabilities `(len(X), len(classes_))`, taking each motion as one clip."""
        check_is_fitted(self)
        return self.model_.classify(X)

    def predict(self, X: Sequence[Motion]) -> np.ndarray:
        """The likeliest label of each clip."""
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]
