"""The experiments of Franco, Magnani and Maio (ICIAP 2017), whose figures we could not obtain."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from har_ros.evaluation import protocols
from har_ros.evaluation.metrics import ClipScores
from har_ros.evaluation.papers.rooms import ROOMS
from har_ros.evaluation.papers.scoring import Parameters, TableCell, best_settings, score_folds
from har_ros.models.posture_words.model import ANGLE_COUNTS
from har_ros.skeleton import Motion

DICTIONARY_SIZES = (10, 25, 50, 100, 150, 200)
_PARTS_OF_A_VIDEO = 3
_SOFTNESSES = (1, 2, 4)
#: For the comparisons, which change one thing at a time.
CAD60: Parameters = {"softness": 4}


def rooms(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """Leave one person out, room by room. Each fold chooses the softness among its own people."""
    candidates = [{"softness": softness, "seed": seed} for softness in _SOFTNESSES]
    parts: dict[str, list[ClipScores]] = {room: [] for room in ROOMS}
    for person in protocols.new_person(thirds(with_derived_orientations(motions))):
        settings = best_settings("postures", candidates, protocols.per_room(person.train, ROOMS))
        for room, labels in ROOMS.items():
            train, test = (protocols.in_room(side, labels) for side in (person.train, person.test))
            fold = protocols.Fold(room, train, test)
            parts[room].append(score_folds("postures", settings, [fold]))
    scores = {room: ClipScores.pooled(folds) for room, folds in parts.items()}
    for room, score in scores.items():
        yield from _precision_and_recall(room, [score])
    yield from _precision_and_recall("mean", list(scores.values()))


def choices(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """What our departures from the plainest reading of the paper are worth."""
    measured, derived = thirds(motions), thirds(with_derived_orientations(motions))
    own = {"orientations": "measured"}
    for name, clips, change in (
        ("derived orientations, soft votes", derived, {}),
        ("derived orientations, nearest word", derived, {"softness": 0}),
        ("NiTE's orientations, soft votes", measured, own),
        ("NiTE's orientations, nearest word", measured, own | {"softness": 0}),
    ):
        yield from _precision_and_recall(name, _by_room(clips, CAD60 | change | {"seed": seed}))


def angles(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """The mean accuracy over the rooms, for each set of angles and size of dictionary."""
    clips = thirds(with_derived_orientations(motions))
    for words in DICTIONARY_SIZES:
        for count in ANGLE_COUNTS:
            scores = _by_room(clips, CAD60 | {"angles": count, "words": words, "seed": seed})
            yield TableCell(
                f"k = {words}", f"{count} angles", 100 * fmean(s.accuracy for s in scores)
            )


def kinect_v2(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """KIMORE's five exercises, leaving one person out, with the default settings."""
    for name, clips, orientations in (
        ("Kinect v2's quaternions", motions, "measured"),
        ("derived from the bones", with_derived_orientations(motions), "derived"),
    ):
        settings = {"orientations": orientations, "seed": seed}
        scores = score_folds("postures", settings, protocols.new_person(clips))
        yield TableCell(name, "accuracy", 100 * scores.accuracy)


def thirds(motions: list[Motion]) -> list[Motion]:
    """The paper cuts each video into three parts that count separately."""
    return [part for motion in motions for part in protocols.cut_into(motion, _PARTS_OF_A_VIDEO)]


def with_derived_orientations(motions: list[Motion]) -> list[Motion]:
    """The motions as a source without orientations would give them."""
    return [replace(m, bodies=m.bodies.with_derived_orientations()) for m in motions]


def _by_room(clips: list[Motion], settings: Parameters) -> list[ClipScores]:
    return [
        score_folds("postures", settings, protocols.per_room(clips, {room: labels}))
        for room, labels in ROOMS.items()
    ]


def _precision_and_recall(row: str, scores: list[ClipScores]) -> Iterator[TableCell]:
    yield TableCell(row, "precision", 100 * fmean(s.precision for s in scores))
    yield TableCell(row, "recall", 100 * fmean(s.recall for s in scores))
