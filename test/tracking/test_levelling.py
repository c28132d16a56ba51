import math
from dataclasses import replace

import numpy as np
import pytest
from watching import kinds, public_set, scene, seconds

from har_ros.errors import HarError
from har_ros.sensors.moving_base import Viewpoint, driving, panning, seen_from
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Bodies, Joint
from har_ros.skeleton import quaternions as quat
from har_ros.tracking import LevellingSettings
from har_ros.tracking.levelling import Leveller, places

DOWN = Viewpoint(pitch_rad=math.radians(25))


def levelled(frames, **settings):
    return list(map(Leveller(LevellingSettings(**settings)).level, frames))


def joints(frames):
    return np.array([frame.bodies.positions for frame in frames])


def tilt_deg(frames, truth):
    """For each frame, how far the first body is turned from the true one, heading aside."""
    turns = quat.multiply(
        np.array([frame.bodies.orientations[0, Joint.TORSO] for frame in frames]),
        quat.conjugate(np.array([frame.bodies.orientations[0, Joint.TORSO] for frame in truth])),
    )
    return np.degrees(2 * np.arcsin(np.hypot(turns[:, 0], turns[:, 1]).clip(0, 1)))


def added_speed_m_s(frames, truth):
    """The most by which any joint moves faster than it truly does."""
    seen, true = (np.linalg.norm(np.diff(joints(f), axis=0), axis=-1) for f in (frames, truth))
    return np.nanmax(seen - true) / (seconds(truth[1]) - seconds(truth[0]))


def still(*script, **options):
    frames = scene(*script, **options)
    return [replace(frames[-1], stamp_ns=frame.stamp_ns) for frame in frames]


def with_poses(frames, change):
    return [replace(f, sensor_pose=change(f.sensor_pose, seconds(f))) for f in frames]


@pytest.mark.parametrize(
    ("floor", "pose", "settings"),
    [
        (True, False, {}),
        (False, True, {"sensor_height_m": 1}),
        (False, False, {"sensor_height_m": 1, "sensor_pitch_deg": 25}),
        (True, True, {"sensor_height_m": 2, "sensor_pitch_deg": -10}),
    ],
)
def test_a_known_mounting_is_undone_exactly(floor, pose, settings):
    truth = scene("sit_down", floor=floor)
    frames = levelled(seen_from(truth, DOWN, with_pose=pose), **settings)
    np.testing.assert_allclose(joints(frames), joints(truth), atol=1e-4)
    assert tilt_deg(frames, truth).max() < 0.1
    assert all(frame.floor == pytest.approx((0, 0, 1, 1)) for frame in frames)
    assert frames[0].labels == truth[0].labels


@pytest.mark.parametrize("pitch_deg", [-25, 0, 25, 40])
@pytest.mark.parametrize("rate_hz", [5, 30])
def test_the_estimate_holds_from_the_first_frame_through_everything(pitch_deg, rate_hz):
    truth = scene("pick_up", "sit_down", "stand_up", "fall_forward", rate_hz=rate_hz)
    frames = levelled(
        seen_from(truth, Viewpoint(pitch_rad=math.radians(pitch_deg)), with_pose=False)
    )
    assert tilt_deg(frames, truth).max() < 4
    assert frames[-1].floor is None


@pytest.mark.parametrize("heading_rad", [0, 1.5, 3.1])
@pytest.mark.parametrize("action", ["sit_down", "kneel", "lie_down", "fall_forward", "fall_seated"])
def test_people_who_do_not_stand_leave_a_level_sensor_level(action, heading_rad):
    truth = still(action, heading_rad=heading_rad, rate_hz=5)
    np.testing.assert_allclose(joints(levelled(truth)), joints(truth), atol=1e-5)


def test_real_people_stretched_out_on_a_couch_do_too(data):
    couches = [m for m in public_set("cad60", data) if "couch" in m.label]
    assert len(couches) == 8
    for motion in couches:
        truth = list(motion.frames())[::6]
        assert tilt_deg(levelled(truth), truth).max() < 0.1


def test_someone_seated_gives_a_rough_pitch():
    truth = still("sit_down")
    assert tilt_deg(levelled(seen_from(truth, DOWN, with_pose=False)), truth).max() < 6


def test_a_sensor_that_is_knocked_is_learnt_again_once_someone_walks():
    truth = scene("rest", "walk", "rest", place=(5, 0))
    frames = seen_from(truth, lambda time_s: DOWN if time_s > 2 else Viewpoint(), with_pose=False)
    assert tilt_deg(levelled(frames), truth)[-1] < 4


def test_odometry_with_a_default_mounting_still_gets_its_tilt():
    truth = scene("wave")
    frames = seen_from(truth, lambda t: replace(driving()(t), pitch_rad=DOWN.pitch_rad))
    frames = levelled(with_poses(frames, lambda p, _: replace(p, orientation=(0, 0, 0, 1))))
    assert tilt_deg(frames, truth).max() < 4
    assert added_speed_m_s(frames, truth) < 0.2


def nodding(time_s):
    return Viewpoint(pitch_rad=0.4 * math.sin(time_s))


@pytest.mark.parametrize("route", [driving(), panning(), nodding])
def test_a_really_seated_person_keeps_still_as_the_robot_moves(data, route):
    motion = next(m for m in public_set("cad60", data) if m.label == "working_on_computer")
    truth = list(motion.frames())[:300]
    frames = list(seen_from(truth, route))
    np.testing.assert_allclose(joints(levelled(frames)), joints(truth), atol=1e-3)
    frame_id, points = places(frames[100])
    assert frame_id == "odom"
    np.testing.assert_allclose(points, truth[100].bodies.positions[:, Joint.TORSO], atol=1e-3)


def test_a_floor_plane_follows_a_nodding_head_without_a_pose():
    truth = still("sit_down", floor=True)
    frames = levelled(seen_from(truth, nodding, with_pose=False))
    assert np.abs(joints(frames) - joints(truth)).max() < 0.15  # Unlevelled, it is 1.3 m.


@pytest.mark.parametrize(
    "change",
    [
        lambda pose, t: replace(pose, stale=True, position=(0, 0, 0)) if 1 < t < 3 else pose,
        lambda pose, t: replace(pose, position=(4e5, 5e6, 30)) if t > 2 else pose,
        lambda pose, t: (
            replace(pose, fixed_frame="map", orientation=(0, 0, 1, 0)) if t > 2 else pose
        ),
    ],
    ids=["stale", "relocalised", "another frame"],
)
def test_a_pose_that_fails_or_jumps_moves_nobody(change):
    truth = still("sit_down")[:60]
    route = lambda time_s: driving()(min(time_s, 2))  # noqa: E731
    assert added_speed_m_s(levelled(with_poses(seen_from(truth, route), change)), truth) < 0.15


def test_a_stale_pose_places_nobody_in_the_fixed_frame():
    (frame,) = with_poses(
        seen_from(scene()[:1], Viewpoint(x_m=1)), lambda p, _: replace(p, stale=True)
    )
    frame_id, points = places(frame)
    assert (frame_id, points[0, 0]) == (frame.frame_id, pytest.approx(2, abs=0.1))


def test_a_floor_plane_that_comes_late_moves_nobody_and_fells_nobody():
    people = [Person(("lie_down",), (2.5, -1)), Person(("lie_down",), (4.5, 1), id=2)]
    last = simulate(people, rate_hz=5)[-1]
    truth = [replace(last, stamp_ns=tick * 10**8) for tick in range(150)]
    seen = list(seen_from(truth, DOWN, with_pose=False))
    seen[:20] = [replace(frame, floor=None) for frame in seen[:20]]
    frames = levelled(seen)
    assert added_speed_m_s(frames, truth) < 0.15
    assert "fall" not in kinds(seen)
    heights = joints(frames)[-1, ..., 2] + frames[-1].floor[3]
    np.testing.assert_allclose(heights, last.bodies.positions[..., 2] + 1, atol=0.02)


def test_a_lost_floor_plane_leaves_the_tilt_as_it_was():
    truth = still("lie_down", floor=True)
    seen = list(seen_from(truth, DOWN, with_pose=False))
    seen[5:] = [replace(frame, floor=(0, 0, 0, 0)) for frame in seen[5:]]
    np.testing.assert_allclose(joints(levelled(seen)), joints(truth), atol=1e-3)


def test_lost_joints_stay_lost_and_spoil_nothing():
    frames = scene()
    positions = frames[0].bodies.positions.copy()
    positions[:, [Joint.TORSO, Joint.LEFT_ANKLE]] = np.nan
    frames[0] = replace(frames[0], bodies=Bodies.from_raw(positions))
    np.testing.assert_array_equal(np.isnan(joints(levelled(frames))), np.isnan(joints(frames)))
    assert np.isfinite(places(frames[0])[1]).all()


@pytest.mark.parametrize("bad", [{"sensor_height_m": -1}, {"sensor_pitch_deg": math.nan}])
def test_an_impossible_mounting_is_refused(bad):
    with pytest.raises(HarError, match=next(iter(bad))):
        LevellingSettings(**bad)
