"""What both bags of words promise, on gestures that are easy to tell apart."""

from dataclasses import replace

import numpy as np
import pytest
from poses import positions

from har_ros.errors import ModelError
from har_ros.features import describe
from har_ros.models import Window, load_model, make_estimator, save_model
from har_ros.skeleton import CORE_COUNT, CORE_JOINT_NAMES, IDLE, UNKNOWN, Bodies, Motion, Span
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

pytestmark = pytest.mark.filterwarnings("error")
both_methods = pytest.mark.parametrize("method", ["postures", "joints"])

STEP_NS = 10**8
DOWN = {
    "left_elbow": (3.0, -0.25, 0.15),
    "left_wrist": (2.95, -0.27, -0.1),
    "right_elbow": (3.0, 0.25, 0.15),
    "right_wrist": (2.95, 0.27, -0.1),
}
RIGHT_UP = {"right_elbow": (3.0, 0.4, 0.65), "right_wrist": (2.95, 0.4, 0.9)}
LEFT_UP = {"left_elbow": (3.0, -0.4, 0.65), "left_wrist": (2.95, -0.4, 0.9)}
SITTING = {
    "left_knee": (2.55, -0.1, -0.05),
    "left_ankle": (2.55, -0.1, -0.47),
    "right_knee": (2.55, 0.1, -0.05),
    "right_ankle": (2.55, 0.1, -0.47),
}
GESTURES = {"cheer": RIGHT_UP | LEFT_UP, "hail": RIGHT_UP, "sit": SITTING}


def held(*poses, seed=0, frames=20, joints=CORE_COUNT):
    """Each pose in turn, with a centimetre of noise."""
    steady = np.repeat([positions(**DOWN | pose) for pose in poses], frames, axis=0)
    noisy = steady + np.random.default_rng(seed).normal(0, 0.01, steady.shape)
    noisy[:, joints:] = np.nan
    stamps_ns = np.arange(len(noisy)) * STEP_NS
    return Motion(stamps_ns, Bodies.from_raw(noisy), subject=str(seed), name=f"clip {seed}")


def clips(gestures=GESTURES, seeds=(1, 2, 3), **options):
    return [
        held(pose, seed=seed, **options).labelled(label)
        for label, pose in gestures.items()
        for seed in seeds
    ]


def fit(method, motions, **settings):
    small = {"words": 12, "trees": 30} if method == "postures" else {"words": 4}
    return make_estimator(method, **small | settings).fit(motions)


def window(model, motion):
    return Window(motion.stamps_ns, model.encode(describe(motion.bodies)))


def losing(motion, *joints):
    places = motion.bodies.positions.copy()
    places[:, joints] = np.nan
    return replace(motion, bodies=Bodies.from_raw(places))


@pytest.fixture(scope="module", params=["postures", "joints"])
def trained(request):
    return fit(request.param, clips())


def test_a_new_person_is_labelled_with_confidence(trained):
    assert trained.predict(clips(seeds=[9])).tolist() == list(GESTURES)
    scores = trained.predict_proba(clips(seeds=[9]))
    assert scores.sum(1) == pytest.approx(1)
    assert scores.diagonal().min() > 0.8


@pytest.mark.parametrize("heading_rad", [0.8, np.pi, 4.5])
def test_heading_and_place_change_nothing(trained, heading_rad):
    turn, shift = quat.about(np.array([0, 0, 1]), heading_rad), np.array([5.0, 2.0, 1.0])
    facing = clips(seeds=[9])
    turned = [replace(clip, bodies=clip.bodies.moved(turn, shift)) for clip in facing]
    assert trained.predict_proba(turned) == pytest.approx(trained.predict_proba(facing), abs=0.01)


def test_a_left_handed_person_matches(trained):
    assert trained.predict([held(LEFT_UP, seed=9)]).tolist() == ["hail"]


@both_methods
def test_labels_that_differ_by_side_stay_apart(method):
    sides = {"left_up": LEFT_UP, "right_up": RIGHT_UP}
    scores = fit(method, clips(sides)).predict_proba(clips(sides, seeds=[9]))
    assert scores.diagonal().min() > 0.8


def test_hidden_legs_leave_the_arms_readable(trained):
    legs = (J.LEFT_KNEE, J.LEFT_ANKLE, J.RIGHT_KNEE, J.RIGHT_ANKLE)
    hidden = [losing(clip, *legs) for clip in clips(seeds=[9])[:2]]
    assert trained.predict(hidden).tolist() == ["cheer", "hail"]


@both_methods
def test_training_survives_joints_that_are_never_seen(method):
    estimator = fit(method, [losing(clip, J.LEFT_ANKLE, J.HEAD) for clip in clips()])
    assert estimator.predict(clips(seeds=[9])).tolist() == list(GESTURES)


def test_a_body_of_one_joint_is_unknown(trained):
    model, head_only = trained.model_, losing(held(RIGHT_UP), *range(1, 20))
    assert trained.predict_proba([head_only]) == pytest.approx(1 / 3)
    (decision,), _ = model.decide([window(model, head_only)])
    assert decision[model.live_labels.index(UNKNOWN)] == 1


def test_one_frame_is_enough_for_an_answer(trained):
    assert trained.predict([held(SITTING, frames=1)]).tolist() == ["sit"]


@both_methods
def test_the_background_of_streams_is_idle_but_a_clip_never_is(method):
    spans = (Span(30 * STEP_NS, 59 * STEP_NS, "hail"), Span(90 * STEP_NS, 119 * STEP_NS, "sit"))
    streams = [
        replace(held({}, RIGHT_UP, {}, SITTING, {}, seed=seed, frames=30), spans=spans)
        for seed in (1, 2)
    ]
    model = fit(method, streams, window_s=1.0).model_
    decisions, _ = model.decide([window(model, held(pose, frames=10)) for pose in ({}, SITTING)])
    assert [model.live_labels[best] for best in decisions.argmax(1)] == [IDLE, "sit"]
    assert model.labels == ("hail", "sit")
    assert model.classify([held({})]).sum() == pytest.approx(1)


def test_only_the_joint_bags_know_the_order_of_poses():
    def both_ways(seed):
        return [held({}, RIGHT_UP, seed=seed), held(RIGHT_UP, {}, seed=seed)]

    training = [
        clip.labelled(label)
        for seed in (1, 2, 3)
        for clip, label in zip(both_ways(seed), ("lift", "lower"), strict=True)
    ]
    assert fit("joints", training).predict(both_ways(9)).tolist() == ["lift", "lower"]
    lift = both_ways(9)[0]
    scores = fit("postures", training).predict_proba(
        [lift, replace(lift, bodies=lift.bodies[::-1])]
    )
    assert scores[0] == pytest.approx(scores[1])


def test_joint_bags_ask_for_hands_and_feet_only_if_they_were_trained_on_them():
    assert fit("joints", clips()).model_.joints == CORE_JOINT_NAMES
    assert fit("joints", clips() + clips(joints=20)).model_.joints == CORE_JOINT_NAMES
    extra = fit("joints", clips(joints=20)).model_.joints[CORE_COUNT:]
    assert extra == ("left_hand", "right_hand", "left_foot", "right_foot")


def rolled(motion):
    """With measured orientations, in which both forearms are rolled by a quarter turn."""
    orientations = motion.bodies.orientations.copy()
    roll = quat.about(np.array([0, 1, 0]), np.pi / 2)
    forearms = [J.LEFT_ELBOW, J.LEFT_WRIST, J.RIGHT_ELBOW, J.RIGHT_WRIST]
    orientations[:, forearms] = quat.multiply(orientations[:, forearms], roll)
    return replace(motion, bodies=Bodies.from_raw(motion.bodies.positions, orientations))


def test_a_posture_bag_trained_on_measured_orientations_takes_derived_ones_too():
    estimator = fit("postures", [rolled(clip) for clip in clips()])
    assert estimator.model_.orientations == "any"
    derived = clips(seeds=[9])
    assert estimator.predict([*derived, *map(rolled, derived)]).tolist() == list(GESTURES) * 2


def test_a_posture_bag_that_never_saw_measured_orientations_ignores_them():
    estimator, derived = fit("postures", clips()), clips(seeds=[9])
    assert estimator.model_.orientations == "none"
    measured = [rolled(clip) for clip in derived]
    assert np.array_equal(estimator.predict_proba(measured), estimator.predict_proba(derived))


def test_measured_orientations_tell_apart_what_positions_cannot():
    def twins(seed):
        clip = held({}, seed=seed)
        plain = Bodies.from_raw(clip.bodies.positions, clip.bodies.orientations)
        return [
            replace(clip, bodies=plain).labelled("palms_in"),
            rolled(clip).labelled("palms_out"),
        ]

    estimator = fit("postures", twins(1) + twins(2), orientations="measured")
    assert estimator.model_.orientations == "measured"
    assert estimator.predict(twins(9)).tolist() == ["palms_in", "palms_out"]


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("postures", {"angles": 24}),
        ("postures", {"angles": 13}),
        ("postures", {"softness": 0, "words": 3}),
        ("joints", {"coordinates": "hip"}),
        ("joints", {"coordinates": "mean"}),
        ("joints", {"bag_share": 0, "limbs": ["right_arm", "left_arm", "left_leg"]}),
        ("joints", {"bag_share": 1, "heading": "sensor"}),
    ],
)
def test_each_variant_learns_and_can_be_saved(method, settings, tmp_path):
    save_model(fit(method, clips(), mirror=False, **settings).model_, tmp_path / "model.npz")
    scores = load_model(tmp_path / "model.npz").classify(clips(seeds=[9]))
    assert scores.argmax(1).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("postures", {"angles": 20}, "28, 24 or 13"),
        ("postures", {"orientations": "measured"}, "lack measured orientations"),
        ("postures", {"orientations": "both"}, "any, measured or derived"),
        ("joints", {"coordinates": "polar"}, "spherical, hip, mean"),
        ("joints", {"heading": "north"}, "body, sensor"),
        ("joints", {"limbs": ["tail"]}, "right_arm"),
        ("joints", {"bag_share": 2}, "from 0 to 1"),
    ],
)
def test_impossible_settings_are_refused(method, settings, message):
    with pytest.raises(ModelError, match=message):
        fit(method, clips(), **settings)


def test_a_file_with_any_array_cut_short_is_refused(trained, tmp_path):
    model, path = trained.model_, tmp_path / "model.npz"
    for name, array in model.arrays.items():
        shorter = array[:0] if name == "roots" else array[:-1]
        save_model(replace(model, arrays=model.arrays | {name: shorter}), path, overwrite=True)
        with pytest.raises(ModelError, match="damaged"):
            load_model(path)
