from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from acted import finished

from har_ros.errors import ModelError
from har_ros.features import describe
from har_ros.models import load_model, save_model
from har_ros.models.fusion.network.inputs import poses_and_places, steps
from har_ros.models.fusion.network.layers import SPAN, forward, weight_shapes
from har_ros.models.model import Decoding
from har_ros.models.teaching import teach
from har_ros.recognition import RecognizerSettings
from har_ros.recordings import load_motions, open_recording
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Bodies, Joint, split_by_person, to_ns
from har_ros.skeleton import quaternions as quat

shipped = cache(load_model)


def labels_of(frames, model=None, **settings):
    events = finished(frames, model or shipped(), RecognizerSettings(**settings))
    return [event.label for event in events]


def acted(*actions, rate_hz=30):
    (motion,) = split_by_person(simulate([Person(actions)], rate_hz=rate_hz))
    return motion


def test_one_answer_is_what_a_whole_scene_gives_for_that_moment():
    random, weights = np.random.default_rng(0), {}
    for name, shape in weight_shapes(8, 3).items():
        weights |= {name: random.normal(size=shape), f"{name}_bias": random.normal(size=shape[1])}
    poses, moves = random.normal(size=(2, SPAN + 5, 16)), random.normal(size=(2, SPAN + 5, 4))
    whole = forward(weights, poses, moves)
    for first in range(6):
        part = slice(first, first + SPAN)
        np.testing.assert_allclose(
            forward(weights, poses[:, part], moves[:, part])[:, 0], whole[:, first]
        )


def test_the_inputs_do_not_depend_on_where_someone_is_or_faces():
    bodies = acted("walk", "wave").bodies
    moved = bodies.moved(quat.about(np.array([0, 0, 1.0]), 2.0), np.array([4.0, -3, 1]))
    (poses, places), (moved_poses, moved_places) = (
        poses_and_places(describe(each)) for each in (bodies, moved)
    )
    np.testing.assert_allclose(poses, moved_poses, atol=2e-3)
    np.testing.assert_allclose(steps(places[None]), steps(moved_places[None]), atol=1e-4)


def test_the_network_reads_the_spherical_features():
    features = describe(acted("wave").bodies)
    other = replace(features, spherical=features.spherical[::-1])
    assert np.abs(shipped().encode(features) - shipped().encode(other)).max() > 0.1


@pytest.mark.parametrize("rate_hz", [8, 15, 60])
def test_any_frame_rate_gives_the_same_events(rate_hz):
    actions = ["wave", "sit_down", "stand_up", "pick_up"]
    motion = acted(
        *(step for action in actions for step in ("rest", action)), "rest", rate_hz=rate_hz
    )
    assert labels_of(motion.frames()) == actions


def test_a_wave_is_seen_with_the_legs_hidden():
    motion = acted("rest", "wave", "rest")
    positions = motion.bodies.positions.copy()
    positions[:, [Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE]] = np.nan
    assert labels_of(replace(motion, bodies=Bodies.from_raw(positions)).frames()) == ["wave"]


def test_arm_lifts_greet_nobody(data):
    lifts = [
        motion for motion in load_motions(data / "kimore.zip") if motion.label == "arm_lifting"
    ]
    assert len(lifts) == 6
    assert "wave" not in [label for motion in lifts for label in labels_of(motion.frames())]


def test_standing_still_is_no_lying_down(data):
    still = open_recording(data / "msr-daily.zip/msr-daily/skeleton/a09_s02_e02_skeleton_proj.txt")
    assert labels_of(still.frames()) == []


def test_a_label_of_one_room_is_reported_only_when_asked_for(data):
    path = data / "msr-daily.zip/msr-daily/skeleton/a07_s01_e02_skeleton_proj.txt"
    frames = list(open_recording(path).frames())
    assert "vacuum" in shipped().card["reported_only_on_request"]
    assert "vacuum" not in labels_of(frames)
    assert "vacuum" in labels_of(frames, labels=("vacuum", "wave"))


def test_a_taught_label_joins_those_of_the_network():
    squats = [acted("rest", "squat", "rest", rate_hz=rate_hz) for rate_hz in (10, 15, 20)]
    examples = [each.cut(to_ns(5), to_ns(8)).labelled("squat") for each in squats]
    frames = acted("rest", "wave", "rest", "squat", "rest").frames()
    assert labels_of(frames, teach(shipped(), "squat", examples)) == ["wave", "squat"]


def test_confidence_is_calibrated_on_the_log_odds():
    assert Decoding().confidence(0.3) == pytest.approx(0.3)
    assert Decoding(slope=0.5, offset=np.log(2)).confidence(0.9) == pytest.approx(6 / 7)
    assert 0 < Decoding(slope=0.5).confidence(0) < Decoding(slope=0.5).confidence(1.0001) < 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model.arrays.pop("network_time2"),
        lambda model: model.arrays.update(network_out=model.arrays["network_out"][:, :5]),
        lambda model: model.settings["network"].update(wave=[1, 2]),
        lambda model: model.settings["network"].update(wave=[-1, 0, 1, 0]),
        lambda model: model.settings.update(on_request=["fly"]),
    ],
)
def test_a_damaged_network_is_refused(tmp_path, damage):
    model = load_model()
    damage(model)
    save_model(model, tmp_path / "model.npz")
    with pytest.raises(ModelError, match="damaged"):
        load_model(tmp_path / "model.npz")
