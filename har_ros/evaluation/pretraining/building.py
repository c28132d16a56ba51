"""Builds the shipped fusion model, and measures its recipe on sets that are left out of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from har_ros.evaluation.pretraining.described import described
from har_ros.evaluation.pretraining.outcomes import Outcomes
from har_ros.evaluation.pretraining.pieces import BIT, Piece, pieces_of
from har_ros.evaluation.pretraining.scenes import WAITS_S
from har_ros.evaluation.pretraining.timing import stretches
from har_ros.evaluation.pretraining.trials import Trial, trials_of
from har_ros.evaluation.vocabulary import FOLDS, MAIN_LABELS
from har_ros.models import Model
from har_ros.models.fusion.pretrained import GRID_S, PREFIX, PretrainedModel
from har_ros.models.model import Decoding
from har_ros.models.shared.trace import Trace
from har_ros.recordings.datasets import DATASETS
from har_ros.skeleton import Motion, Span, to_ns

TRAINING_SETS = (
    *(name for fold in FOLDS for name in fold),
    "accad",
    "cmu",
    "gist-gait",
    "precog",
    "reactidle",
)
#: Their terms allow no model to be made of them, so the shipped network itself is measured on them.
MEASURING_SETS = {"falls": "HDM05", "falls-tst": "TST", "kimore": "KIMORE"}

#: The network is wary, and tells an activity only for a second or so.
_GAIN = 25.0
#: A movement begins about this long before the part that the network learns to name.
_RUN_UP_S = 0.15
#: A label holds up if it reaches both on the odd people of the sets left out.
_LEAST_PRECISION, _LEAST_RECALL = 0.5, 0.25

Sets = Mapping[str, Sequence[Motion]]
#: Gives the network's weights for the pieces of some sets.
Trainer = Callable[[Mapping[str, Sequence[Piece]]], Mapping[str, np.ndarray]]


class Built(NamedTuple):
    """A model with a network alone, and each set's even people under one that never saw the set."""

    model: PretrainedModel
    outcomes: dict[str, Outcomes]


def build_network(sets: Sets, train: Trainer) -> Built:
    """Train once without each fold and once on everything, then set the model from the first."""
    pieces = {name: list(pieces_of(name, sets[name])) for name in TRAINING_SETS}
    models: dict[str, PretrainedModel] = {}
    for fold in (*FOLDS, tuple(MEASURING_SETS)):
        kept = {name: pieces[name] for name in pieces if name not in fold}
        model = _model_of(train(kept), [piece for each in kept.values() for piece in each])
        models |= dict.fromkeys(fold, model)
    trials = {name: list(trials_of(name, sets[name])) for name in models}

    def play(name: str, settings: Mapping[str, Any], *, odd: bool) -> Outcomes:
        chosen: list[Trial] = [trial for trial in trials[name] if trial.is_odd == odd]
        return Outcomes.of(replace(models[name], settings=dict(settings)), chosen)

    trying = {name: play(name, model.settings, odd=True) for name in models}
    settings = {
        "network": _calibrated(Outcomes.pooled(trying[name] for fold in FOLDS for name in fold)),
        "on_request": [
            label
            for label, tally in Outcomes.pooled(trying.values()).by_label().items()
            if tally.precision < _LEAST_PRECISION or tally.recall < _LEAST_RECALL
        ],
    }
    outcomes = {name: play(name, settings, odd=False) for name in models}
    return Built(replace(model, settings=settings), outcomes)


def joined(descriptor: Model, built: Built) -> PretrainedModel:
    """The network and a fusion model that knows all its labels as one model, with its card."""
    network = built.model
    reported = set(network.labels) - set(network.settings["on_request"])
    on_request = [label for label in descriptor.labels if label not in reported]
    card = descriptor.card | {"subjects": sorted(TRAINING_SETS)} | _card(built.outcomes, on_request)
    return PretrainedModel(
        descriptor.labels,
        descriptor.settings | network.settings | {"on_request": on_request},
        descriptor.arrays | network.arrays,
        max(descriptor.window_s, network.window_s),
        durations_s=descriptor.durations_s | network.durations_s,
        card=card,
    )


def getting_up(motions: Sequence[Motion]) -> list[Motion]:
    """The clips of CMU in which someone gets up, for the descriptor, whose sets have none."""
    return [
        clip
        for motion in motions
        if "get_up" in described(motion.name)[0]
        for start_s, end_s in stretches("get_up", Trace.of_motion(motion))
        for clip in replace(
            motion, spans=(Span(to_ns(start_s), to_ns(end_s), "get_up"),), subject="cmu"
        ).clips()
    ]


def _model_of(weights: Mapping[str, np.ndarray], pieces: Sequence[Piece]) -> PretrainedModel:
    def duration_s(label: str) -> float:
        shown = (p.trace.times_s[p.allowed == BIT[label]] for p in pieces if p.label == label)
        return round(float(median(np.ptp(times_s) for times_s in shown if len(times_s))), 2)

    return PretrainedModel(
        MAIN_LABELS,
        {"network": {label: list(_decoding(label)) for label in MAIN_LABELS}, "on_request": []},
        {PREFIX + name: array for name, array in weights.items()},
        window_s=round(0.2 - float(GRID_S[0]), 2),
        durations_s={label: duration_s(label) for label in MAIN_LABELS},
    )


def _decoding(label: str) -> Decoding:
    return Decoding(_GAIN, round(_RUN_UP_S + WAITS_S.get(label, 0), 2))


def _calibrated(outcomes: Outcomes) -> dict[str, list[float]]:
    """One slope for all labels, and an offset for each that is drawn towards the common one."""
    events, right = zip(*outcomes.judged(), strict=True)
    inputs = [
        [
            logit(np.clip(event.start_confidence, 1e-6, 1 - 1e-6)),
            *np.equal(MAIN_LABELS, event.label),
        ]
        for event in events
    ]
    fitted = LogisticRegression().fit(inputs, right)
    slope, *offsets = fitted.coef_[0].round(3).tolist()
    common = round(float(fitted.intercept_[0]), 3)
    return {
        label: list(_decoding(label)._replace(slope=slope, offset=round(common + offset, 3)))
        for label, offset in zip(MAIN_LABELS, offsets, strict=True)
    }


def _card(outcomes: Mapping[str, Outcomes], on_request: Sequence[str]) -> dict[str, Any]:
    everything = Outcomes.pooled(outcomes.values())
    sets = [DATASETS[name] for name in TRAINING_SETS]
    return {
        "data": {each.title: {"citation": each.citation, "terms": each.terms} for each in sets},
        "holds": "learned parameters only, no recorded frames",
        "labels_in_training": "the sets' own; timing, and CMU's and ACCAD's, are model-labelled",
        "reported_only_on_request": list(on_request),
        "clips_streamed_from_a_set_left_out_of_training": figures_by_set(outcomes),
        "labels_on_those_clips": {
            label: {
                "clips": tally.true,
                # No set says where people do not walk.
                "precision": f"{tally.precision:.0%}"
                if tally.reported and label != "walk"
                else None,
                "recall": f"{tally.recall:.0%}" if tally.true else None,
            }
            for label, tally in everything.by_label().items()
            if label not in on_request
        },
        "start_confidence_on_those_clips": _reliability(everything),
        "known_confusions": everything.confusions(8),
    }


def figures_by_set(outcomes: Mapping[str, Outcomes]) -> dict[str, dict[str, str]]:
    titled = {
        MEASURING_SETS.get(name) or DATASETS[name].title: each for name, each in outcomes.items()
    }
    titled["All"] = Outcomes.pooled(outcomes.values())
    return {title: each.figures() for title, each in titled.items()}


def _reliability(outcomes: Outcomes) -> dict[str, dict[str, Any]]:
    pairs = np.array([(event.start_confidence, right) for event, right in outcomes.judged()])
    bins = {
        f"{low} to {high}": pairs[(pairs[:, 0] > low) & (pairs[:, 0] <= high)]
        for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1))
    }
    return {
        name: {
            "events": len(rows),
            "mean": f"{rows[:, 0].mean():.2f}",
            "right": f"{rows[:, 1].mean():.0%}",
        }
        for name, rows in bins.items()
        if len(rows)
    }
