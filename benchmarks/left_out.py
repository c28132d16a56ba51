"""The shipped network's recipe beside MiniRocket, on sets that are left out of their training."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import peers
from bench import Bench

from har_ros.evaluation.findings import ResultTable
from har_ros.evaluation.pretraining import building
from har_ros.evaluation.pretraining.outcomes import Outcomes
from har_ros.evaluation.pretraining.pieces import BIT, Piece, pieces_of
from har_ros.evaluation.pretraining.scenes import FRAMES, SceneMaker
from har_ros.evaluation.pretraining.trackers import tracked
from har_ros.evaluation.pretraining.trials import Trial
from har_ros.evaluation.vocabulary import OTHER
from har_ros.models.fusion.network.inputs import RATE_HZ
from har_ros.recordings import load_motions
from har_ros.skeleton import Bodies, Floats, Motion, to_ns

_LABELS = {bit: "" if label == OTHER else label for label, bit in BIT.items()}
_STAMPS_NS = np.arange(FRAMES) * to_ns(1 / RATE_HZ)
#: MiniRocket's ridge regression holds 10,000 numbers for each window in memory.
_PEER_WINDOWS = 24_000


def shipped(bench: Bench, train: building.Trainer | None = None) -> ResultTable:
    if not train:
        from har_ros.evaluation.pretraining import training

        recipe = training.Recipe(scenes=500, steps=300) if bench.quick else training.Recipe()
        train = partial(training.train, recipe=recipe)
    names = (*building.TRAINING_SETS, *building.MEASURING_SETS)
    sets = {name: load_motions(bench.data / f"{name}.zip") for name in names}
    ours = building.build_network(sets, train).outcomes
    trials = {name: [trial for trial, _ in each.pairs] for name, each in ours.items()}
    theirs, votes = _peer_outcomes(sets, trials, _PEER_WINDOWS // (10 if bench.quick else 1))
    columns = ("taught_exactly_right", "untaught_named", "false_an_hour")
    return ResultTable(
        "Clips of the even people of a set that is left out, each streamed between two pauses",
        ["Set", "Method", "Taught exactly right", "Untaught named", "False events an hour"],
        [
            [title, method, *(figures.get(column, "") for column in columns)]
            for method, outcomes in (("fusion", ours), (f"MiniRocket, {votes} votes", theirs))
            for title, figures in building.figures_by_set(outcomes).items()
        ],
    )


def _peer_outcomes(
    sets: building.Sets, trials: Mapping[str, Sequence[Trial]], windows: int
) -> tuple[dict[str, Outcomes], int]:
    """Trained on the network's own scenes, and with the votes that serve it best on the test."""
    pieces = {name: list(pieces_of(name, sets[name])) for name in building.TRAINING_SETS}
    answers: dict[Motion, list[str]] = {}
    for fold in (*building.FOLDS, tuple(building.MEASURING_SETS)):
        examples = _examples({name: pieces[name] for name in pieces if name not in fold}, windows)
        answers |= peers.live_labels(examples, [t.motion for name in fold for t in trials[name]])

    def outcomes(votes: int) -> dict[str, Outcomes]:
        return {
            name: Outcomes(
                [(t, peers.played(t.motion, answers[t.motion], votes).events) for t in its]
            )
            for name, its in trials.items()
        }

    best = max(peers.VOTES, key=lambda votes: Outcomes.pooled(outcomes(votes).values()).margin)
    return outcomes(best), best


def _examples(pieces: Mapping[str, Sequence[Piece]], count: int) -> list[tuple[Floats, str]]:
    random = np.random.default_rng(0)
    maker, examples = SceneMaker(pieces, random), list[tuple[Floats, str]]()
    while len(examples) < count:
        scene = maker.scenes(1)
        motion = Motion(_STAMPS_NS, Bodies.from_raw(tracked(scene.positions, random).positions))
        examples += [
            (peers.window(motion, int(_STAMPS_NS[row]) + peers.LAG_NS), _LABELS[allowed])
            for row in random.integers(FRAMES // 6, FRAMES - 8, 10)
            if (allowed := int(scene.allowed[0, row])) in _LABELS
        ]
    return examples
