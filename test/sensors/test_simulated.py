from itertools import groupby, islice, pairwise

import numpy as np
import pytest
from looping import endless
from trackers import within_view

from har_ros.sensors.moving_base import Viewpoint, driving, panning, seen_from
from har_ros.sensors.simulated import Person, demo_scene, simulate
from har_ros.sensors.simulated.actions import ACTIONS
from har_ros.skeleton import BONES, Bodies, Joint
from har_ros.skeleton import quaternions as quat


def heights_m(frames):
    return np.array(
        [frame.bodies.positions[0] @ frame.floor[:3] + frame.floor[3] for frame in frames]
    )


def test_the_demo_scene_tells_its_story():
    frames = list(demo_scene())
    labels = [label for label, _ in groupby(f.labels[0] for f in frames if f.ids) if label]
    assert labels == ["walk", "wave", "sit_down", "drink", "stand_up", "fall"]
    assert not frames[0].ids and 30e9 < frames[-1].stamp_ns < 40e9
    assert heights_m(frames[-90:]).max() < 0.5


@pytest.mark.parametrize("action", ACTIONS)
def test_bones_keep_their_length_and_the_body_stays_on_the_floor(action):
    frames = simulate([Person((action,), height_m=1.5, pause_s=0.1)], noise_m=0)
    joints = Bodies.concatenate([frame.bodies for frame in frames]).positions
    starts, ends = np.array([bone for bone in BONES if not {Joint.NECK, Joint.TORSO} & {*bone}]).T
    assert np.ptp(np.linalg.norm(joints[:, starts] - joints[:, ends], axis=-1), axis=0).max() < 1e-5
    assert heights_m(frames).min(1) == pytest.approx(0.05, abs=1e-5)


def test_the_right_hand_waves():
    joints = simulate([Person(("wave",))])[100].bodies.positions[0]
    assert joints[Joint.RIGHT_WRIST, 2] > joints[Joint.HEAD, 2] > joints[Joint.LEFT_WRIST, 2]
    assert joints[Joint.RIGHT_SHOULDER, 1] > joints[Joint.LEFT_SHOULDER, 1]


def test_people_come_and_go_and_a_seed_repeats():
    people = [Person((("rest", 2),), pause_s=0), Person((("rest", 2),), id=7, start_s=1, pause_s=0)]
    frames = simulate(people, rate_hz=10)
    assert [ids for ids, _ in groupby(frame.ids for frame in frames)] == [(1,), (1, 7), (7,)]
    for seed, same in ((0, True), (1, False)):
        again = simulate(people, rate_hz=10, seed=seed)
        assert np.array_equal(again[15].bodies.positions, frames[15].bodies.positions) is same
    laps = list(islice(endless(frames, new_ids=True), 90))
    assert {b.stamp_ns - a.stamp_ns for a, b in pairwise(laps)} == {100_000_000}
    assert len({person for frame in laps for person in frame.ids}) == 6


@pytest.mark.parametrize("route", [Viewpoint(0.5, 1, 0.3, 0.4, 0.4), driving(), panning()])
def test_the_true_pose_and_floor_undo_a_moving_sensor(route):
    frames = simulate([Person(("wave",), pause_s=0)], rate_hz=5)
    seen = list(seen_from(frames, route))
    np.testing.assert_allclose(heights_m(seen), heights_m(frames), atol=1e-5)
    pose, joints = seen[-1].sensor_pose, seen[-1].bodies.positions
    assert np.abs(joints - frames[-1].bodies.positions).max() > 0.3
    fixed = quat.rotate(np.array(pose.orientation), joints) + pose.position
    np.testing.assert_allclose(fixed, frames[-1].bodies.positions + np.array([0, 0, 1]), atol=1e-5)


def test_a_sensor_that_looks_down_sees_people_higher_and_one_that_turns_away_loses_them():
    frames = simulate([Person((("rest", 1),), pause_s=0)], rate_hz=2)
    down, _ = seen_from(frames, Viewpoint(pitch_rad=0.3), with_pose=False, with_floor=False)
    assert (down.bodies.positions[..., 2] > frames[0].bodies.positions[..., 2]).all()
    assert (down.floor, down.sensor_pose) == (None, None)
    away, _ = within_view(seen_from(frames, Viewpoint(yaw_rad=1.0)), 0.6)
    assert (away.ids, away.labels, len(away.bodies)) == ((), (), 0)
