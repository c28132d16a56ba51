"""What both bags of words share when they predict."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from har_ros.models.model import Decisions, Model, Window
from har_ros.skeleton import IDLE, UNKNOWN, Floats


class WordsModel(Model):
    """A model that weighs one window at a time.

    Settings:
        background: True if `idle` was learned from the unlabelled time of streams. It is then a
            class after the labels, which competes in streams but is never the answer for a clip.
        sharpness: The factor on log-scores that calibrates the probabilities.
    """

    @abstractmethod
    def evidence(self, window: Window) -> Floats | None:
        """A log-score for each class, or None if the window shows nothing that the model uses."""

    @property
    def class_count(self) -> int:
        return len(self.labels) + bool(self.settings["background"])

    def check(self) -> None:
        if not 0 < self.settings["sharpness"] < 1e3:
            raise ValueError("its sharpness is out of range")
        if self.settings["background"] and IDLE in self.labels:
            raise ValueError("it has two classes for idle")

    def score(self, windows: Sequence[Window]) -> Floats:
        count = len(self.labels)
        scores = np.full((len(windows), count), 1 / count)
        for row, evidence in zip(scores, map(self.evidence, windows), strict=True):
            if evidence is not None:
                row[:] = self._probabilities(evidence[:count])
        return scores

    def decide(self, windows: Sequence[Window]) -> Decisions:
        labels = self.live_labels
        decisions = np.zeros((len(windows), len(labels)))
        for row, evidence in zip(decisions, map(self.evidence, windows), strict=True):
            if evidence is None:
                row[labels.index(UNKNOWN)] = 1
            else:
                row[: len(evidence)] = self._probabilities(evidence)
        return Decisions(decisions, np.ones(len(windows), bool))

    def _probabilities(self, evidence: Floats) -> Floats:
        odds = np.exp(self.settings["sharpness"] * (evidence - evidence.max()))
        return np.asarray(odds / odds.sum())
