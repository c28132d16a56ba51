"""What both bags of words need when they learn: examples, dictionaries and calibration."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial.transform import Rotation
from scipy.special import log_softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from har_ros.features import BodyFeatures, describe
from har_ros.models.shared.examples import by_label, labelled_clips
from har_ros.skeleton import IDLE, Floats, Integers, Motion, to_ns

_WINDOW_RANGE_S = (1.0, 4.0)
_CROPS_PER_WINDOW = 4
#: A histogram of more frames than this is no better, only slower.
_MOST_FRAMES = 200
_CALIBRATION_FOLDS = 3
_MOST_TRIMMED = 0.15
_TILT_RAD = 0.12

#: Trains on the first examples, given by number, and returns log-scores for the second.
HeldOutEvidence = Callable[[Integers, Integers], Floats]


class Example(NamedTuple):
    """Some frames of a motion, seen in one way. Nothing is computed until it is asked for."""

    motion: Motion
    rows: slice
    label: str
    mirrored: bool = False
    derived: bool = False
    tilt: Floats | None = None

    @property
    def stamps_ns(self) -> Integers:
        return self.motion.stamps_ns[self.rows]

    def features(self, most_frames: int = _MOST_FRAMES) -> tuple[Integers, BodyFeatures]:
        """The stamps and features of at most so many frames, evenly spread."""
        step = -(-len(self.stamps_ns) // most_frames)
        spread = slice(step // 2, None, step)
        bodies = self.motion.bodies[self.rows][spread]
        if self.tilt is not None:
            bodies = bodies.moved(self.tilt)
        if self.derived:
            bodies = bodies.with_derived_orientations()
        return self.stamps_ns[spread], describe(bodies.mirrored() if self.mirrored else bodies)


def fitting_window_s(motions: Sequence[Motion]) -> float:
    """A window as long as a typical activity, but short enough to answer promptly."""
    typical_s = median(clip.duration_s for clip in labelled_clips(motions))
    return round(float(np.clip(typical_s, *_WINDOW_RANGE_S)), 1)


def gather_examples(
    motions: Sequence[Motion],
    window_s: float,
    crops: int,
    idle_weight: float,
    random: np.random.Generator,
) -> list[Example]:
    """Every labelled span whole, and up to `crops` windows such as a live decision sees."""
    clips = labelled_clips(motions)
    windows = [crop for motion in motions if crops for crop in _crops(motion, to_ns(window_s))]
    examples = [Example(clip, slice(None), clip.spans[0].label) for clip in clips]
    return examples + balanced(windows, crops, random, idle_weight)


def varied_copies(
    clips: Sequence[Motion], count: int, random: np.random.Generator
) -> list[Example]:
    """So many copies of each clip, slightly tilted and with some of each end cut off."""
    copies = []
    for clip in list(clips) * count:
        start, end = (random.uniform(0, _MOST_TRIMMED, 2) * len(clip)).astype(int).tolist()
        tilt = Rotation.from_rotvec(random.normal(0, _TILT_RAD, 3)).as_quat()
        copies.append(Example(clip, slice(start, len(clip) - end), clip.spans[0].label, tilt=tilt))
    return copies


def with_mirrored(examples: list[Example], twins: Mapping[str, str | None]) -> list[Example]:
    """The examples, and a mirrored copy of those whose label has a twin. Idle is its own."""
    twins = {IDLE: IDLE, **twins} if twins else {}
    return examples + [
        example._replace(label=twin, mirrored=True)
        for example in examples
        if (twin := twins.get(example.label))
    ]


def _crops(motion: Motion, window_ns: int) -> Iterator[Example]:
    """Windows named after their middle frame. Unlabelled time is idle."""
    stamps_ns, labels = motion.stamps_ns, motion.frame_labels()
    inside = (stamps_ns - stamps_ns[0] >= window_ns // 2) & (
        stamps_ns[-1] - stamps_ns >= window_ns // 2
    )
    _, middles = np.unique(stamps_ns // (window_ns // _CROPS_PER_WINDOW), return_index=True)
    for middle in middles[inside[middles]]:
        start_ns = int(stamps_ns[middle]) - window_ns // 2
        rows = motion.rows_between(start_ns, start_ns + window_ns)
        yield Example(motion, rows, labels[middle] or IDLE)


def balanced(
    examples: list[Example], most: int, random: np.random.Generator, idle_weight: float = 1
) -> list[Example]:
    """At most so many examples, dropping those of the commonest labels first.

    `idle` keeps as many as `idle_weight` labels do.
    """
    taken: defaultdict[str, float] = defaultdict(float)
    turns = np.empty(len(examples))
    for index in random.permutation(len(examples)):
        taken[examples[index].label] += 1 / idle_weight if examples[index].label == IDLE else 1
        turns[index] = taken[examples[index].label]
    return [examples[index] for index in np.sort(turns.argsort(kind="stable")[:most])]


def sample_frames(
    examples: list[Example], count: int, random: np.random.Generator
) -> list[BodyFeatures]:
    """At most `count` frames from all over the examples, to learn a dictionary from."""
    chosen = balanced(examples, count // 8, random)
    return [example.features(count // len(chosen))[1] for example in chosen]


def learn_words(points: Floats, count: int, seed: int) -> Floats:
    """`(count, D)` k-means centres, repeated if the points are fewer. NaN counts as the mean."""
    known = ~np.isnan(points)
    mean = np.where(known, points, 0).sum(0) / np.maximum(known.sum(0), 1)
    points = np.where(known, points, mean).astype(np.float32)
    with warnings.catch_warnings():
        # Someone who holds quite still has fewer distinct poses than there are words.
        warnings.simplefilter("ignore", ConvergenceWarning)
        means = KMeans(min(count, len(points)), n_init=1, max_iter=30, random_state=seed)
        centres = means.fit(points).cluster_centers_
    return np.resize(centres, (count, points.shape[1]))


class TrainingClasses:
    """What a classifier tells apart: the labels, and then the background of streams if any.

    Attributes:
        truth: Each example's class.
    """

    def __init__(self, clips: Sequence[Motion], examples: Sequence[Example]) -> None:
        self.labels = tuple(by_label(clips))
        place = {IDLE: len(self.labels)} | {label: i for i, label in enumerate(self.labels)}
        self.truth = np.array([place[example.label] for example in examples])
        self.count = int(self.truth.max()) + 1
        self._examples = examples

    def settings(self, held_out_evidence: HeldOutEvidence | None) -> dict[str, Any]:
        """The settings of a `WordsModel`; uncalibrated without `held_out_evidence`."""
        sharpness = 1.0
        if held_out_evidence:
            sharpness = _fit_sharpness(self._examples, self.truth, held_out_evidence)
        return {"background": self.count > len(self.labels), "sharpness": sharpness}


def _fit_sharpness(
    examples: Sequence[Example], truth: Integers, held_out_evidence: HeldOutEvidence
) -> float:
    """The factor on log-scores that makes confidence match accuracy on people left out.

    Where the data names fewer than two people, whole recordings are left out instead.
    """
    by_subject = len({example.motion.subject for example in examples}) > 1
    keys = [e.motion.subject if by_subject else e.motion.name for e in examples]
    folds = np.unique(keys, return_inverse=True)[1] % _CALIBRATION_FOLDS
    evidence, answers = [], []
    for fold in np.unique(folds):
        train = np.flatnonzero(folds != fold)
        test = np.flatnonzero((folds == fold) & np.isin(truth, truth[train]))
        if len(test) and len(np.unique(truth[train])) > 1:
            evidence.append(held_out_evidence(train, test))
            answers.append(truth[test])
    if not answers:
        return 1.0
    scores, right = np.concatenate(evidence), np.concatenate(answers)

    def log_loss(sharpness: float) -> float:
        return -float(log_softmax(sharpness * scores, axis=1)[np.arange(len(right)), right].mean())

    return round(float(minimize_scalar(log_loss, bounds=(0.2, 4), method="bounded").x), 3)
