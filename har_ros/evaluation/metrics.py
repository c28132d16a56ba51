"""Scores for clips. Every share is a fraction from 0 to 1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from har_ros.models import Model
from har_ros.skeleton import Motion

#: How often each pair of true and predicted label came up.
Confusion = Mapping[tuple[str, str], int]


class Tally(NamedTuple):
    """How many there truly were, how many were reported, and how many reports were right."""

    true: int
    reported: int
    right: int

    @property
    def precision(self) -> float:
        """Zero for a label that was never reported."""
        return self.right / max(self.reported, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.true + self.reported, 1)


def tallies(confusion: Confusion) -> dict[str, Tally]:
    """A tally for each label that truly occurs, in order of name."""
    true, reported = Counter[str](), Counter[str]()
    for (truth, predicted), count in confusion.items():
        true[truth] += count
        reported[predicted] += count
    return {
        label: Tally(true[label], reported[label], confusion.get((label, label), 0))
        for label in sorted(true)
    }


def most_confused(confusion: Confusion, count: int = 10) -> list[tuple[str, str, int]]:
    """The commonest mistakes, as true label, predicted label and number."""
    mistakes = [(*pair, number) for pair, number in confusion.items() if pair[0] != pair[1]]
    return sorted(mistakes, key=lambda mistake: (-mistake[2], mistake))[:count]


class Answer(NamedTuple):
    """What a model said of one clip, and where that is."""

    truth: str
    label: str
    confidence: float = 1.0
    file: str = ""
    start_ns: int = 0
    end_ns: int = 0


@dataclass(frozen=True)
class ClipScores:
    """The answers for some clips, and the figures that follow from them."""

    answers: Sequence[Answer]

    @classmethod
    def pooled(cls, parts: Iterable[ClipScores]) -> ClipScores:
        """The clips of several folds taken together."""
        return cls([answer for part in parts for answer in part.answers])

    @property
    def confusion(self) -> Confusion:
        return Counter((answer.truth, answer.label) for answer in self.answers)

    @property
    def by_label(self) -> dict[str, Tally]:
        return tallies(self.confusion)

    @property
    def accuracy(self) -> float:
        return fmean(answer.truth == answer.label for answer in self.answers)

    @property
    def precision(self) -> float:
        """The mean over the labels that truly occur."""
        return fmean(tally.precision for tally in self.by_label.values())

    @property
    def recall(self) -> float:
        """The mean over the labels that truly occur."""
        return fmean(tally.recall for tally in self.by_label.values())

    @property
    def calibration_error(self) -> float:
        """The expected gap between confidence and accuracy, over ten equal bins of confidence."""
        confidence = np.array([answer.confidence for answer in self.answers])
        right = np.array([answer.truth == answer.label for answer in self.answers])
        bins = np.minimum(confidence * 10, 9).astype(int)
        return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(bins))


def score_clips(model: Model, motions: Iterable[Motion]) -> ClipScores:
    """Classify each labelled span of levelled motions on its own, as `har classify` would."""
    clips = [clip for motion in motions for clip in motion.clips()]
    scores = model.classify(clips) if clips else np.empty(0)
    return ClipScores(
        [
            Answer(
                clip.spans[0].label,
                model.labels[row.argmax()],
                float(row.max()),
                clip.name,
                *clip.stamps_ns[[0, -1]].tolist(),
            )
            for clip, row in zip(clips, scores, strict=True)
        ]
    )
