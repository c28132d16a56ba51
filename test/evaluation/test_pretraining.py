import os
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from har_ros.evaluation.pretraining import building
from har_ros.evaluation.pretraining.described import described
from har_ros.evaluation.pretraining.made_up import GESTURES, backwards, made_up
from har_ros.evaluation.pretraining.outcomes import Outcomes
from har_ros.evaluation.pretraining.pieces import BIT, CLASSES, labelled, pieces_of
from har_ros.evaluation.pretraining.scenes import FRAMES, SceneMaker
from har_ros.evaluation.pretraining.timing import stretches
from har_ros.evaluation.pretraining.trackers import tracked
from har_ros.evaluation.pretraining.trials import Trial, trials_of
from har_ros.evaluation.vocabulary import MAIN_LABELS, OTHER, our_label
from har_ros.models import load_model
from har_ros.models.fusion.network.inputs import poses_and_places
from har_ros.models.fusion.pretrained import PREFIX
from har_ros.models.shared.trace import Trace
from har_ros.recognition import Event
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import BONES, Joint, split_by_person


def acted(*actions):
    (motion,) = split_by_person(simulate([Person(actions)], rate_hz=15))
    return motion


@pytest.fixture(scope="module")
def pieces():
    found = [*labelled(Trace.of_motion(acted("rest", "rest")), [])]
    for actions in (["walk"], ["wave"], ["drink"], ["pick_up"], ["sit_down"], ["lie_down"]):
        found += labelled(Trace.of_motion(acted(*actions)), actions)
    seated = Trace.of_motion(acted("sit_down", "rest"))
    return [
        *found,
        *labelled(Trace(seated.times_s[-20:] - seated.times_s[-20], seated.positions[-20:]), []),
    ]


@pytest.mark.parametrize("label", ["wave", "drink", "pick_up", "sit_down", "lie_down"])
def test_an_activity_is_timed_within_its_true_span(label):
    motion = acted("rest", label, "rest")
    (span,) = motion.spans
    ((start_s, end_s),) = stretches(label, Trace.of_motion(motion))
    true_start_s, true_end_s = (np.array([span.start_ns, span.end_ns]) - motion.stamps_ns[0]) / 1e9
    assert true_start_s - 0.1 < start_s < end_s < true_end_s + 0.1
    assert end_s - start_s > 0.35 * (true_end_s - true_start_s)


def test_a_clip_says_which_answers_are_right_for_each_frame():
    (piece,) = labelled(Trace.of_motion(acted("rest", "sit_down", "rest")), ["sit_down"])
    runs = piece.allowed[np.flatnonzero(np.diff(piece.allowed, prepend=0))] & ~BIT["walk"]
    either = BIT[OTHER] | BIT["sit_down"]
    assert list(dict.fromkeys(runs)) == [BIT[OTHER], either, BIT["sit_down"]]
    rising = backwards(piece)
    assert rising.label == "stand_up"
    assert (rising.allowed[::-1] == BIT["stand_up"]).tolist() == (
        piece.allowed == BIT["sit_down"]
    ).tolist()


def test_sets_labels_become_ours():
    assert our_label("kard", "high_arm_wave") == "wave"
    assert our_label("msr-action3d", "hammer") == OTHER
    assert our_label("kard", "take_umbrella") is None
    assert described("cmu.zip/143_18.npy") == (["sit_down", "stand_up"], [])
    assert described("13_26.npy") == ([], ["wave"])
    assert described("Male1_A10_LieToCrouch.bvh")[0] == ["lie_down", "get_up"]


@pytest.mark.parametrize("label", [*GESTURES, "pick_up", OTHER])
def test_made_up_movement_keeps_the_bones_whole(label, pieces):
    starts, ends = np.array(BONES[:14]).T
    for seed in range(10):
        piece = made_up(label, pieces[0], np.random.default_rng(seed))
        positions = piece.trace.positions
        lengths_m = np.linalg.norm(positions[:, starts] - positions[:, ends], axis=-1)
        assert np.ptp(lengths_m, 0).max() < 0.08
        assert np.ptp(positions[:, [Joint.LEFT_WRIST, Joint.RIGHT_WRIST]], 0).max() > 0.1
        assert (piece.allowed == BIT[label]).any()


def test_scenes_follow_their_seed_and_give_finite_inputs(pieces):
    first, again = (SceneMaker({"a": pieces}, np.random.default_rng(1)).scenes(12) for _ in "12")
    np.testing.assert_array_equal(first.positions, again.positions)
    assert first.allowed.shape == first.idle.shape == (12, FRAMES)
    assert first.allowed.all() and 0 < first.idle.mean() < 1
    features = tracked(first.positions, np.random.default_rng(0))
    assert np.isnan(features.positions[:, :15]).any()
    assert all(np.isfinite(part).all() for part in poses_and_places(features))


def test_the_three_figures_worked_out_by_hand():
    clip = acted("rest").labelled("any")

    def pair(truth, *labels):
        return Trial(clip, truth, False), [
            Event(1, label, 1, 0, 1, 0, (0, 0, 0)) for label in labels
        ]

    outcomes = Outcomes(
        [
            pair(("wave",), "walk", "wave"),
            pair(("wave",), "wave", "wave"),
            pair(("walk",), "walk", "walk"),
            pair(("clap",), "wave"),
            pair((), "walk"),
            pair((), "clap", "wave"),
        ]
    )
    assert outcomes.figures() == {
        "taught_exactly_right": "50% of 4",
        "untaught_named": "50% of 2",
        "false_an_hour": f"{3600 / clip.duration_s:.0f}",
    }
    assert outcomes.by_label()["wave"] == (2, 4, 2)


def test_no_network_sees_the_set_that_scores_it(monkeypatch, pieces):
    shipped, seen = load_model(), []
    weights = {k.removeprefix(PREFIX): v for k, v in shipped.arrays.items() if PREFIX in k}
    clips = {"high_arm_wave": acted("wave"), "draw_x": acted("drink")}
    motions = [
        replace(clip.labelled(label), subject=f"kard:{person}")
        for label, clip in clips.items()
        for person in (1, 2)
    ]
    monkeypatch.setattr(building, "FOLDS", (("kard",),))
    every = [pieces[0]._replace(label=c, allowed=0 * pieces[0].allowed + BIT[c]) for c in CLASSES]
    monkeypatch.setattr(building, "pieces_of", lambda name, motions: every)
    sets = dict.fromkeys((*building.TRAINING_SETS, *building.MEASURING_SETS), ()) | {
        "kard": motions
    }
    built = building.build_network(sets, lambda kept: seen.append(set(kept)) or weights)
    assert seen == [set(building.TRAINING_SETS) - {"kard"}, set(building.TRAINING_SETS)]
    assert [trial.motion.subject for trial, _ in built.outcomes["kard"].pairs] == ["kard:2"] * 2
    assert set(MAIN_LABELS) - set(built.model.settings["on_request"]) == {"wave"}


def test_real_clips_become_pieces_and_trials(data):
    from har_ros.recordings import load_motions

    motions = load_motions(data / "utkinect.zip")[:1]
    taught = {"walk", "sit_down", "stand_up", "pick_up", "throw", "wave", "clap"}
    assert {piece.label for piece in pieces_of("utkinect", motions)} == taught | {OTHER}
    trials = list(trials_of("utkinect", motions))
    assert {trial.truth for trial in trials} == {(), *((label,) for label in taught)}
    assert all(t.motion.duration_s > t.motion.clips()[0].duration_s + 3.9 for t in trials)


def test_training_is_seeded_and_its_weights_work_without_pytorch(pieces):
    if not find_spec("torch"):
        needed = os.environ.get("CI") and find_spec("rclpy")
        (pytest.fail if needed else pytest.skip)("needs: ./har python -m pip install torch")
    from har_ros.evaluation.pretraining.training import Recipe, train

    brief = Recipe(scenes=4, steps=3, batch=2, width=16)
    first, again = (train({"a": pieces}, brief) for _ in "12")
    assert all(np.array_equal(first[name], again[name]) for name in first)

    weights = train({"a": pieces}, Recipe(scenes=150, steps=250, batch=4, width=32))
    shipped = load_model()
    model = replace(shipped, arrays=shipped.arrays | {PREFIX + k: v for k, v in weights.items()})
    model.check()
    trials = [Trial(acted("rest", "pick_up", "rest"), ("pick_up",), False)]
    assert Outcomes.of(model, trials).by_label()["pick_up"].right == 1
