"""Sets a model's confidence from how it does on people whom it was not trained on."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from har_ros.models.fusion.model import REST_CLASSES, live_probabilities, vote
from har_ros.models.fusion.segments import Segment
from har_ros.models.fusion.statistics import ClassSums, Discriminant, softmax
from har_ros.models.model import PHASES
from har_ros.skeleton import Booleans, Floats, Integers

_FOLDS = 5
#: What is usual. Estimates are drawn towards these, so that little data gives no wild values.
_USUAL_SHARPNESS, _USUAL_CLIP_WEIGHTS = 0.15, np.array([7.0, 0.6])
_USUAL_COSINES = np.linspace(0.45, 0.8, 30)
_SHARPNESSES = _USUAL_SHARPNESS * np.geomspace(0.25, 4, 13)
#: How many standard deviations below the usual cosine an activity may start, and go on.
_DEVIATIONS = np.array([0.65, 2.1])
#: One person's repeats have about this much more cosine than a stranger's will.
_SAME_PERSON_COSINE = 0.12


class Embedded(NamedTuple):
    """Embedded samples `(N, M)`, with the class and segment of each, and which were mirrored."""

    values: Floats
    classes: Integers
    segments: Integers
    mirrored: Booleans


class HeldOutFold(NamedTuple):
    """A classifier of the other folds, and where it places this fold's points."""

    classifier: Discriminant
    points: Embedded


def folds_of(segments: Sequence[Segment]) -> Integers:
    """A fold for each segment: by subject if there are several, else in turn within each label."""
    subjects, numbers = np.unique([segment.subject for segment in segments], return_inverse=True)
    if len(subjects) == 1:
        numbers = np.argsort([segment.label for segment in segments], kind="stable").argsort()
    return numbers % _FOLDS


def cross_validated(
    points: Embedded, folds: Integers, count: int
) -> tuple[ClassSums, dict[int, HeldOutFold]]:
    """The sums of all points, and each fold without which there is still something to learn."""
    masks = {int(fold): folds[points.segments] == fold for fold in np.unique(folds)}
    parts = [
        ClassSums.of(points.values[mask], points.classes[mask], count) for mask in masks.values()
    ]
    total = ClassSums(*(np.sum(values, 0) for values in zip(*parts, strict=True)))
    held_out = {}
    for (fold, mask), part in zip(masks.items(), parts, strict=True):
        others = ClassSums(*(whole - own for whole, own in zip(total, part, strict=True)))
        kept = mask & (others.counts[points.classes] > 0)
        if np.count_nonzero(others.counts) > 1 and kept.any():
            classifier = others.statistics().discriminant()
            own = Embedded(*(values[kept] for values in points))
            held_out[fold] = HeldOutFold(
                classifier, own._replace(values=classifier.place(own.values))
            )
    return total, held_out


def calibrate(
    live: dict[int, HeldOutFold], clips: dict[int, HeldOutFold], *, by_subject: bool
) -> dict[str, Any]:
    """The settings of a `FusionModel`."""

    def cost(sharpness: float) -> float:
        penalty = 20 * np.log(sharpness / _USUAL_SHARPNESS) ** 2
        return float(penalty + sum(_log_loss(fold, sharpness) for fold in live.values()))

    sharpness = float(min(_SHARPNESSES, key=cost))
    cosines = np.concatenate([_USUAL_COSINES, *(_cosines(f, sharpness) for f in live.values())])
    usual = cosines.mean() - (0 if by_subject else _SAME_PERSON_COSINE)
    evidence = [
        pair
        for fold in sorted(live.keys() & clips.keys())
        for pair in _clip_evidence(live[fold], clips[fold], sharpness)
    ]
    return {
        "sharpness": sharpness,
        "familiarity": np.maximum(usual - _DEVIATIONS * cosines.std(), 0).tolist(),
        "clip_weights": _clip_weights(evidence).tolist(),
    }


def _labels(classes: Integers) -> Integers:
    """The label of each live class, or -1 for background."""
    return np.maximum((classes - REST_CLASSES) // PHASES, -1)


def _log_loss(fold: HeldOutFold, sharpness: float) -> float:
    probabilities, _ = live_probabilities(fold.classifier, fold.points.values, sharpness)
    right = _labels(np.arange(probabilities.shape[1])) == _labels(fold.points.classes)[:, None]
    return float(-np.log((probabilities * right).sum(1) + 1e-3).sum())


def _cosines(fold: HeldOutFold, sharpness: float) -> Floats:
    """The cosine of each window of an activity that is rightly recognised."""
    probabilities, cosines = live_probabilities(fold.classifier, fold.points.values, sharpness)
    found = _labels(probabilities.argmax(1))
    return np.asarray(cosines[(found >= 0) & (found == _labels(fold.points.classes))])


def _clip_evidence(
    live: HeldOutFold, whole: HeldOutFold, sharpness: float
) -> Iterator[tuple[Floats, int]]:
    """For each segment, what the two classifiers say of it `(2, labels)`, and its true label."""
    probabilities, _ = live_probabilities(live.classifier, live.points.values, sharpness)
    inside = (live.points.classes >= REST_CLASSES) & ~live.points.mirrored
    regression = whole.classifier.regression(whole.points.values)
    # A segment's first sample is the segment as it was recorded.
    for segment, row in zip(*np.unique(whole.points.segments, return_index=True), strict=True):
        windows = inside & (live.points.segments == segment)
        if windows.any() and not whole.points.mirrored[row]:
            votes = vote(probabilities[windows])
            yield np.array([regression[row], votes]), whole.points.classes[row]


def _clip_weights(evidence: list[tuple[Floats, int]]) -> Floats:
    if not evidence:
        return _USUAL_CLIP_WEIGHTS
    scores, truth = map(np.array, zip(*evidence, strict=True))

    def cost(log_factors: Floats) -> float:
        probabilities = softmax((_USUAL_CLIP_WEIGHTS * np.exp(log_factors)) @ scores)
        right = probabilities[np.arange(len(truth)), truth]
        return float(-np.log(right + 1e-3).sum() + 2 * log_factors @ log_factors)

    return np.asarray(_USUAL_CLIP_WEIGHTS * np.exp(minimize(cost, np.zeros(2)).x))
