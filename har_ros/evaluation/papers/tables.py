"""Every table of `har reproduce`, and the data that it needs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from har_ros.evaluation import protocols
from har_ros.evaluation.papers import joint_words, posture_words
from har_ros.evaluation.papers.scoring import TableCell
from har_ros.evaluation.streams import StreamScores, score_streams
from har_ros.models import make_estimator
from har_ros.skeleton import Motion


class Experiment(NamedTuple):
    """One table. `run` takes the set's motions and a seed.

    Attributes:
        levelled: Whether to level the motions like live data. The papers keep the sensor's axes.
    """

    title: str
    dataset: str
    run: Callable[[list[Motion], int], Iterator[TableCell]]
    levelled: bool = False


def _streams(motions: list[Motion], seed: int) -> Iterator[TableCell]:
    """What `har train` on three people and `har recognize` on the fourth give."""
    for method in ("postures", "joints"):
        estimator = make_estimator(method, seed=seed)
        scores = StreamScores.pooled(
            score_streams(estimator.fit(fold.train).model_, fold.test)
            for fold in protocols.new_person(motions)
        )
        yield TableCell(method, "time labelled correctly", 100 * scores.frame_accuracy)


EXPERIMENTS = {
    "cross-subject": Experiment(
        "Joint bags, MSR-Action3D, cross-subject", "msr-action3d", joint_words.cross_subject
    ),
    "test-two": Experiment(
        "Joint bags, MSR-Action3D, Test Two", "msr-action3d", joint_words.random_two_thirds
    ),
    "baselines": Experiment(
        "Joint bags, MSR-Action3D, Cartesian baselines", "msr-action3d", joint_words.baselines
    ),
    "joint-sets": Experiment(
        "Joint bags, MSR-Action3D, cross-validation by joint set",
        "msr-action3d",
        joint_words.joint_sets,
    ),
    "joints-cad60": Experiment("Joint bags, CAD-60", "cad60", joint_words.cad60),
    "rooms": Experiment("Posture bag, CAD-60, new person, per room", "cad60", posture_words.rooms),
    "choices": Experiment(
        "Posture bag, CAD-60, by orientations and votes", "cad60", posture_words.choices
    ),
    "angles": Experiment("Posture bag, CAD-60, angles over k", "cad60", posture_words.angles),
    "kinect-v2": Experiment("Posture bag, KIMORE, new person", "kimore", posture_words.kinect_v2),
    "streams": Experiment("Live models, CAD-60 streams, new person", "cad60", _streams, True),
}
