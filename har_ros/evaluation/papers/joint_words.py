"""The experiments of Shukla, Biswas and Kalra (VISAPP 2015)."""

from collections.abc import Callable, Iterator
from itertools import product
from statistics import fmean

from har_ros.evaluation import protocols
from har_ros.evaluation.metrics import ClipScores
from har_ros.evaluation.papers.scoring import Parameters, TableCell, best_settings, score_folds
from har_ros.evaluation.protocols import Fold
from har_ros.evaluation.subjects import of_subjects
from har_ros.models.joint_words.histograms import LIMBS
from har_ros.recordings.datasets.parsers import MSR_ACTION_LABELS
from har_ros.skeleton import Motion

#: MSR-Action3D's three sets of actions, by the actions' numbers.
SUBSETS = {
    "AS1": (2, 3, 5, 6, 10, 13, 18, 20),
    "AS2": (1, 4, 7, 8, 9, 11, 12, 14),
    "AS3": (6, 14, 15, 16, 17, 18, 19, 20),
}
_TRAINING_SUBJECTS = ("1", "3", "5", "7", "9")
_JS1, _JS2, _JS3, _JS4 = ((limb,) for limb in LIMBS)

# Chosen by cross-validation among the training subjects; docs/papers.md gives the reasons.
_PLAIN: Parameters = {"heading": "sensor", "copies": 0}
_TEST_TWO = _PLAIN | {"limbs": _JS1, "bag_share": 0.5, "mirror": False}
CROSS_SUBJECT = _TEST_TWO | {"heading": "body", "bag_share": 0.7, "copies": 8}
_CAD60_CANDIDATES: list[Parameters] = [
    {"words": words, "bag_share": share, "limbs": limbs}
    for limbs, words, share in product((_JS1 + _JS2, _JS1, tuple(LIMBS)), (20, 10), (0.5, 0.7))
]

_PARTS: dict[str, Parameters] = {"BoJF": {"bag_share": 1}, "HT-hist": {"bag_share": 0}, "both": {}}
_PUBLISHED_CROSS_SUBJECT = {
    "AS1": (78.1, 78.1, 85.7),
    "AS2": (65.2, 77.7, 77.7),
    "AS3": (90.9, 79.3, 90.1),
    "mean": (78.1, 78.4, 84.5),
}
_PUBLISHED_TEST_TWO = {
    "AS1": (91.8, 86.3, 94.5),
    "AS2": (82.7, 85.3, 92.0),
    "AS3": (98.6, 91.9, 98.6),
    "mean": (91.1, 87.8, 95.1),
}
_PUBLISHED_JOINT_SETS = {
    "JS1": (_JS1, 94.7),
    "JS2": (_JS2, 93.3),
    "JS3": (_JS3, 92.3),
    "JS4": (_JS4, 90.8),
    "JS1+JS2": (_JS1 + _JS2, 94.0),
    "JS3+JS4": (_JS3 + _JS4, 91.5),
    "all": (tuple(LIMBS), 94.4),
}

_Protocol = Callable[[list[Motion], int], list[Fold]]


def cross_subject(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """Subjects 1, 3, 5, 7 and 9 train. Each figure is the mean over five seeds of the codebooks."""
    seeds = range(seed, seed + 5)
    return _by_part(motions, CROSS_SUBJECT, _odd_subjects, seeds, _PUBLISHED_CROSS_SUBJECT)


def random_two_thirds(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """The paper's Test Two. Each figure is the mean over ten splits."""
    seeds = range(seed, seed + 10)
    return _by_part(motions, _TEST_TWO, protocols.two_thirds, seeds, _PUBLISHED_TEST_TWO)


def baselines(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """The cross-subject model on Cartesian offsets."""
    for coordinates, published in (("hip", 56.4), ("mean", 61.7)):
        settings = CROSS_SUBJECT | {"coordinates": coordinates}
        accuracies = _by_subset(motions, settings, _odd_subjects, range(seed, seed + 5))
        yield TableCell(coordinates, "accuracy", accuracies["mean"], published)


def joint_sets(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """Five folds over the training subjects' clips, with each choice of limbs in HT-hist."""
    training = of_subjects(motions, _TRAINING_SUBJECTS)
    for name, (limbs, published) in _PUBLISHED_JOINT_SETS.items():
        settings = _TEST_TWO | {"limbs": limbs}
        accuracies = _by_subset(training, settings, _five_folds, range(seed, seed + 1))
        yield TableCell(name, "accuracy", accuracies["mean"], published)


def cad60(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """All 14 classes. Each fold chooses k, the limbs and the balance among its own people."""
    candidates = [_PLAIN | c | {"seed": seed} for c in _CAD60_CANDIDATES]

    def accuracy(folds: list[Fold]) -> float:
        parts = []
        for fold in folds:
            settings = best_settings("joints", candidates, protocols.new_person(fold.train))
            parts.append(score_folds("joints", settings, [fold]))
        return 100 * ClipScores.pooled(parts).accuracy

    yield TableCell("have seen", "accuracy", accuracy(protocols.have_seen(motions, seed)), 100)
    yield TableCell("new person", "accuracy", accuracy(protocols.new_person(motions)), 86.8)
    facing = score_folds("joints", {"copies": 0, "seed": seed}, protocols.new_person(motions))
    yield TableCell("new person, θ from the body's facing", "accuracy", 100 * facing.accuracy)


def subset(motions: list[Motion], name: str) -> list[Motion]:
    """The clips of AS1, AS2 or AS3."""
    labels = {MSR_ACTION_LABELS[number - 1] for number in SUBSETS[name]}
    return [motion for motion in motions if motion.label in labels]


def _by_part(
    motions: list[Motion],
    settings: Parameters,
    protocol: _Protocol,
    seeds: range,
    published: dict[str, tuple[float, float, float]],
) -> Iterator[TableCell]:
    for column, (part, change) in enumerate(_PARTS.items()):
        for name, ours in _by_subset(motions, settings | change, protocol, seeds).items():
            yield TableCell(name, part, ours, published[name][column])


def _by_subset(
    motions: list[Motion], settings: Parameters, protocol: _Protocol, seeds: range
) -> dict[str, float]:
    def accuracy(name: str, seed: int) -> float:
        folds = protocol(subset(motions, name), seed)
        return 100 * score_folds("joints", settings | {"seed": seed}, folds).accuracy

    means = {name: fmean(accuracy(name, seed) for seed in seeds) for name in SUBSETS}
    return means | {"mean": fmean(means.values())}


def _odd_subjects(motions: list[Motion], _seed: int) -> list[Fold]:
    return protocols.named_split(motions, _TRAINING_SUBJECTS)


def _five_folds(motions: list[Motion], seed: int) -> list[Fold]:
    return protocols.new_recording(motions, 5, seed)
