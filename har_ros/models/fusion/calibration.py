"""Sets a model's confidence from how it does on people whom it was not trained on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from har_ros.models.fusion.gates import label_gates, with_constant
from har_ros.models.fusion.model import best_labels, live_probabilities, vote
from har_ros.models.fusion.segments import BACKGROUND, Segment
from har_ros.models.fusion.statistics import REST_CLASSES, ClassSums, Discriminant, softmax
from har_ros.models.model import PHASES
from har_ros.skeleton import Booleans, Floats, Integers

_FOLDS = 5
#: What is usual. Estimates are drawn towards these, so that little data gives no wild values.
_USUAL_SHARPNESS, _USUAL_CLIP_WEIGHTS = 0.15, np.array([7.0, 0.6])
_SHARPNESSES = _USUAL_SHARPNESS * np.geomspace(0.25, 4, 13)
#: An example's peak is this quantile of its windows' familiarity. An activity may start this many
#: standard deviations below the usual peak.
_PEAK, _DEVIATIONS = 0.75, 0.8
#: The familiarity to start at if there are too few peaks to tell, and at the most.
USUAL_TO_START, _FEWEST_PEAKS, _MOST_TO_START = 0.55, 5, 0.9
#: For activities of these lengths, the share of that at which they go on. A long one has more
#: unusual moments, while a short one must end before whatever follows is taken for it.
_LENGTHS_S, _GO_ON_SHARES = (5, 20), (0.65, 0.3)
#: A stranger has about this share of the familiarity that one person's repeats have.
_STRANGER_SHARE = 0.7
#: Recorded background rejects much by itself. Where it is at least this share of the training
#: time, this share of the familiarity is asked for.
_AMPLE_BACKGROUND, _SHARE_WITH_BACKGROUND = 0.3, 0.7


class Embedded(NamedTuple):
    """Embedded samples `(N, M)`, with the class and segment of each, and which were mirrored."""

    values: Floats
    classes: Integers
    segments: Integers
    mirrored: Booleans


class HeldOutFold(NamedTuple):
    """A classifier of the other folds, and this fold's points as it places and gates them."""

    classifier: Discriminant
    points: Embedded
    gated: Floats


def folds_of(segments: Sequence[Segment]) -> Integers:
    """A fold for each segment: by subject if there are several, else in turn within each label."""
    subjects, numbers = np.unique([segment.subject for segment in segments], return_inverse=True)
    if len(subjects) == 1:
        numbers = np.argsort([segment.label for segment in segments], kind="stable").argsort()
    return numbers % _FOLDS


def cross_validated(
    points: Embedded, folds: Integers, count: int, near_misses: Floats | None = None
) -> tuple[ClassSums, dict[int, HeldOutFold]]:
    """The sums of all points, and each fold without which there is still something to learn.

    Gates are fitted if the moments of near misses are given.
    """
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
            statistics = others.statistics()
            classifier = statistics.discriminant()
            own = Embedded(*(values[kept] for values in points))
            gated = np.empty(0)
            if near_misses is not None:
                gated = with_constant(own.values) @ label_gates(statistics, near_misses).T
            held_out[fold] = HeldOutFold(
                classifier, own._replace(values=classifier.place(own.values)), gated
            )
    return total, held_out


def calibrate(
    live: dict[int, HeldOutFold],
    clips: dict[int, HeldOutFold],
    segments: Sequence[Segment],
    durations_s: Iterable[float],
) -> dict[str, Any]:
    """The settings of a `FusionModel` whose labels typically last so long."""

    def cost(sharpness: float) -> float:
        penalty = 20 * np.log(sharpness / _USUAL_SHARPNESS) ** 2
        return float(penalty + sum(_log_loss(fold, sharpness) for fold in live.values()))

    sharpness = float(min(_SHARPNESSES, key=cost))
    peaks = [peak for fold in live.values() for peak in _peaks(fold, sharpness)]
    to_start = _to_start(peaks, segments)
    evidence = [
        pair
        for fold in sorted(live.keys() & clips.keys())
        for pair in _clip_evidence(live[fold], clips[fold], sharpness)
    ]
    return {
        "sharpness": sharpness,
        "familiarity": [start_and_go_on(to_start, duration_s) for duration_s in durations_s],
        "clip_weights": _clip_weights(evidence).tolist(),
    }


def start_and_go_on(to_start: float, duration_s: float) -> list[float]:
    """One label's row of the setting `familiarity`."""
    return [float(to_start), float(to_start * np.interp(duration_s, _LENGTHS_S, _GO_ON_SHARES))]


def _to_start(peaks: list[float], segments: Sequence[Segment]) -> float:
    if len(peaks) < _FEWEST_PEAKS:
        return USUAL_TO_START
    to_start = np.clip(np.mean(peaks) - _DEVIATIONS * np.std(peaks), 0, _MOST_TO_START)
    if len({segment.subject for segment in segments}) == 1:
        to_start *= _STRANGER_SHARE
    lengths_s = [segment.end_s - segment.start_s + 1e-6 for segment in segments]
    background = np.average([s.label == BACKGROUND for s in segments], weights=lengths_s)
    return float(
        to_start * np.interp(background, (0, _AMPLE_BACKGROUND), (1, _SHARE_WITH_BACKGROUND))
    )


def _labels(classes: Integers) -> Integers:
    """The label of each live class, or -1 for background."""
    return np.maximum((classes - REST_CLASSES) // PHASES, -1)


def _log_loss(fold: HeldOutFold, sharpness: float) -> float:
    probabilities, _ = live_probabilities(fold.classifier, fold.points.values, sharpness)
    right = _labels(np.arange(probabilities.shape[1])) == _labels(fold.points.classes)[:, None]
    return float(-np.log((probabilities * right).sum(1) + 1e-3).sum())


def _peaks(fold: HeldOutFold, sharpness: float) -> Iterator[float]:
    """The peak of each segment of an activity, among its windows that are rightly recognised."""
    probabilities, cosines = live_probabilities(fold.classifier, fold.points.values, sharpness)
    familiarity = cosines * fold.gated[np.arange(len(cosines)), best_labels(probabilities)]
    found = _labels(probabilities.argmax(1))
    right = (found >= 0) & (found == _labels(fold.points.classes))
    for segment in np.unique(fold.points.segments[right]):
        yield float(np.quantile(familiarity[right & (fold.points.segments == segment)], _PEAK))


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

    from scipy.optimize import minimize  # slow to import, and every command imports this module

    return np.asarray(_USUAL_CLIP_WEIGHTS * np.exp(minimize(cost, np.zeros(2)).x))
