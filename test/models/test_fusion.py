import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from acted import ACTIVITIES, SMALL, clips, finished, fitted, stream
from poses import positions
from scipy.io import loadmat
from sklearn.linear_model import Ridge

from har_ros.evaluation.metrics import score_clips
from har_ros.evaluation.protocols import odd_subjects
from har_ros.evaluation.streams import score_streams
from har_ros.models import Window, load_model, make_estimator
from har_ros.models.fusion.statistics import SHRINKAGE, ClassSums
from har_ros.models.shared.channels import NAMES, channels, columns
from har_ros.models.shared.descriptor import BLOCKS, WAVES_SHAPE, describe_windows
from har_ros.models.shared.sides import mirror_labels
from har_ros.models.shared.trace import Trace
from har_ros.recordings import load_motions, open_recording
from har_ros.sensors.simulated import demo_scene
from har_ros.skeleton import Bodies, Joint, Motion
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.layouts import AZURE

LEGS = [Joint.LEFT_KNEE, Joint.RIGHT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]


def changed(clip, change):
    return replace(clip, bodies=Bodies.from_raw(change(clip.bodies.positions.copy())))


def test_channels_of_a_t_pose_worked_out_by_hand():
    (values,) = channels(np.tile(positions()[:15], (1, 4, 1, 1)).astype(np.float32))[0]
    size = (0.5 + 2 * (0.3 + 0.25 + 0.45 + 0.42)) / 3.32
    assert len(values) == len(NAMES)
    np.testing.assert_allclose(values[columns("left_forearm")], [0, -(0.081**0.5), 0], atol=1e-5)
    np.testing.assert_allclose(values[columns("|between_wrists|")], 1.5 / size, atol=1e-5)
    np.testing.assert_allclose(values[columns("path")], 0, atol=1e-5)


def test_the_descriptor_is_the_one_that_stored_models_were_trained_on():
    """If this changes, so must the format version, with a migration."""
    steps = np.linspace(0, 3, 16)[:, None, None]
    window = positions()[:15] + 0.1 * np.sin(steps + np.arange(45).reshape(15, 3))
    waves = np.cos(np.arange(np.prod(WAVES_SHAPE))).reshape(WAVES_SHAPE)
    (descriptor,) = describe_windows(window[None].astype(np.float32), waves.astype(np.float32))
    sums = [descriptor[block] @ np.cos(np.arange(block.start, block.stop)) for block, _ in BLOCKS]
    np.testing.assert_allclose(sums, [-6.6366, -4.6977, -0.9512, 1.0672], atol=2e-3)


def test_place_heading_and_size_change_nothing():
    clip, model = clips(seeds=[7])[0], fitted().model_
    turn = quat.about(np.array([0, 0, 1.0]), 2.0)
    other = changed(clip, lambda joints: quat.rotate(turn, joints) * 1.2 + [5, -3, 1])
    np.testing.assert_allclose(*model.classify([clip, other]), atol=1e-3)


def test_left_handed_slow_and_half_hidden_people_keep_their_labels():
    def without_legs(joints):
        joints[:, LEGS] = np.nan
        return joints

    for clip in clips(seeds=[7]):
        slow = replace(clip, stamps_ns=clip.stamps_ns[::6], bodies=clip.bodies[::6])
        variants = [clip.mirrored(), slow, changed(clip, without_legs)]
        assert list(fitted().predict(variants)) == [clip.label] * 3


def test_a_wild_joint_disturbs_nobody_else():
    model, stamps_ns = fitted().model_, np.arange(30) * 10**8
    sound, wild = (
        Window(stamps_ns, np.tile(positions(head=(3, 0, z))[:15], (30, 1, 1)).astype(np.float32))
        for z in (0.7, 9e6)
    )
    together = model.decide([sound, wild]).probabilities
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together[0], model.decide([sound]).probabilities[0], atol=1e-5)


def test_a_lost_joint_is_bridged_and_one_never_seen_hangs_from_its_neighbour():
    joints = np.array([positions(right_wrist=(3, 0.75, z)) for z in (0.4, 0.5, 0.6)], np.float32)
    joints[1, Joint.RIGHT_WRIST] = joints[:, Joint.LEFT_ANKLE] = np.nan
    filled = Trace.of(np.arange(3) * 10**8, joints).positions
    np.testing.assert_allclose(filled[1, Joint.RIGHT_WRIST], (3, 0.75, 0.5), atol=1e-6)
    np.testing.assert_allclose(filled[0, Joint.LEFT_ANKLE], (3, -0.1, -0.92), atol=1e-6)


def test_the_regression_from_statistics_is_ridge_regression():
    random = np.random.default_rng(0)
    classes = np.arange(90) % 3
    points = random.normal(0, 0.05, (90, 8)) + 0.1 * np.eye(8)[classes]
    head = ClassSums.of(points, classes, 3).statistics().discriminant()
    ridge = Ridge(alpha=90 * SHRINKAGE).fit(points, np.eye(3)[classes])
    np.testing.assert_allclose(
        head.regression(head.place(points)), ridge.predict(points), atol=1e-4
    )


@pytest.mark.parametrize("names", [("wave_right", "wave_left"), ("右", "左")])
def test_labels_that_differ_only_by_side_stay_apart(names):
    def sided(seeds):
        waves = clips(["wave"], seeds)
        return [
            *(c.labelled(names[0]) for c in waves),
            *(c.mirrored().labelled(names[1]) for c in waves),
        ]

    training = [*sided(range(3)), *clips(["drink"])]
    assert mirror_labels(training) == {names[0]: names[1], names[1]: names[0], "drink": "drink"}
    estimator = make_estimator(**SMALL["fusion"]).fit(training)
    assert tuple(estimator.predict(sided([7]))) == names


def test_a_label_that_names_a_side_and_has_no_twin_is_never_mirrored():
    wave, drink = clips(["wave", "drink"], [0])
    twins = mirror_labels([wave.labelled("Raise left arm"), drink.labelled("sit upright")])
    assert twins == {"Raise left arm": None, "sit upright": "sit upright"}


def test_cut_clips_give_a_model_for_streams():
    motion = stream(*ACTIVITIES)
    scores = score_streams(fitted().model_, [motion])
    assert scores.event_f1 == 1
    assert scores.dating_error_s < 0.6


def test_the_shipped_model_labels_the_demo_scene():
    labels = [event.label for event in finished(demo_scene(), load_model())]
    assert labels[:5] == ["walk", "wave", "sit_down", "drink", "stand_up"]


def test_new_people_in_real_streams_are_recognised(data):
    (fold,) = odd_subjects(load_motions(data / "utkinect.zip"))
    model = make_estimator().fit(fold.train).model_
    streams = score_streams(model, fold.test)
    assert score_clips(model, fold.test).accuracy >= 0.96
    assert streams.event_f1 >= 0.75
    assert streams.delay_s <= 1


def test_the_shipped_model_works_on_trackers_that_it_never_saw(data):
    kinect_v2 = open_recording(data / "falls.zip/falls/no-fall/tst-03.csv")
    assert [e.label for e in finished(kinect_v2.frames(), load_model())] == ["walk", "pick_up"]

    with zipfile.ZipFile(data / "azure-kinect-sit-to-stand.zip") as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".mat"))
        sample = loadmat(io.BytesIO(archive.read(name)))
    stamps_ns = (sample["tstamp"].ravel() * 1e9).astype(np.int64)
    azure = Motion(stamps_ns, AZURE.to_bodies(sample["joints"] * 1000))
    labels = [event.label for event in finished(azure.frames(), load_model())]
    assert labels == ["stand_up", "sit_down"] * 4 + ["stand_up"]  # the head rises five times
