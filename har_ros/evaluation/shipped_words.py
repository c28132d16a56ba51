"""Builds the shipped `postures`, and measures it on sets that are left out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from har_ros.evaluation.pretraining.building import Sets, figures_by_set
from har_ros.evaluation.pretraining.outcomes import Outcomes
from har_ros.evaluation.pretraining.trials import between_pauses, trials_of
from har_ros.evaluation.vocabulary import FOLDS, translated
from har_ros.models import Model, make_estimator
from har_ros.models.shared.near_misses import near_miss
from har_ros.models.shared.trace import Trace
from har_ros.recordings.datasets import DATASETS
from har_ros.skeleton import CORE_COUNT, JOINT_COUNT, NS_PER_S, Bodies, Motion

_SETTINGS = {"window_s": 2.0, "crops": 5000, "idle_weight": 3, "trees": 60}
_NEAR_MISSES, _JITTER_M = 600, 0.005


def build(sets: Sets) -> Model:
    """One model from all the sets, with the figures of each set left out on its card."""
    outcomes = {}
    for fold in filter(set(sets).issuperset, FOLDS):
        model = fit({name: sets[name] for name in sets if name not in fold})
        for name in fold:
            trials = [trial for trial in trials_of(name, sets[name]) if not trial.is_odd]
            outcomes[name] = Outcomes.of(model, trials)
    model, used = fit(sets), (DATASETS[name] for name in sets)
    card = {
        "purpose": "to try the paper's method; for events that a robot acts on, use fusion",
        "data": {each.title: {"citation": each.citation, "terms": each.terms} for each in used},
        "holds": "learned parameters only, no recorded frames",
        "clips_streamed_from_a_set_left_out_of_training": figures_by_set(outcomes),
        "known_confusions": Outcomes.pooled(outcomes.values()).confusions(8),
    }
    return replace(model, card=model.card | card)


def fit(sets: Sets) -> Model:
    """Near misses, recorded and made up, are background. So is a pause before and after a clip."""
    motions = [_core_only(motion) for name in sets for motion in translated(name, sets[name])]
    motions += _near_misses(motions)
    return make_estimator("postures", **_SETTINGS).fit([*map(between_pauses, motions)]).model_


def _core_only(motion: Motion) -> Motion:
    """Without hands and feet, which many sources lack."""
    positions = motion.bodies.positions.copy()
    positions[:, CORE_COUNT:] = np.nan
    return replace(motion, bodies=replace(motion.bodies, positions=positions))


def _near_misses(motions: Sequence[Motion]) -> list[Motion]:
    random, made_up = np.random.default_rng(0), []
    for number in random.integers(len(motions), size=_NEAR_MISSES):
        motion = motions[number]
        body = Trace.of(motion.stamps_ns[:1], motion.bodies.positions[:1])
        times_s, core = near_miss(body, random)
        positions = np.full((len(core), JOINT_COUNT, 3), np.nan)
        positions[:, :CORE_COUNT] = core + random.normal(0, _JITTER_M, core.shape)
        stamps_ns = (times_s * NS_PER_S).astype(np.int64)
        made_up.append(Motion(stamps_ns, Bodies.from_raw(positions), subject=motion.subject))
    return made_up
