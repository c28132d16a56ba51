"""Sensors at any angle, and people who lie and must not be taken to stand."""

import math
from dataclasses import replace

import numpy as np
import pytest
from watching import kinds, scene, seconds

from har_ros.sensors.moving_base import Viewpoint, driving, seen_from
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Bodies, Joint, to_ns
from har_ros.skeleton import quaternions as quat
from har_ros.tracking import LevellingSettings, Tracker

X, Y, Z = np.eye(3)
LEGS = (Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE)
#: Pitch and roll in degrees, and the offset from a sensor 1 m above the floor.
MOUNTINGS = {
    "down 45": (45, 0, (0, 0, 0)),
    "down 50": (50, 0, (1.3, 0, 1.6)),
    "down 70": (70, 0, (2.2, 0, 1.6)),
    "ceiling": (90, 0, (3, 0.3, 1.8)),
    "left side": (0, 90, (0, 0, 0)),
    "right side": (20, -90, (0, 0, 0.8)),
    "upside down": (0, 180, (0, 0, 0)),
    "upside down, high": (30, 180, (0, 0, 1.4)),
    "askew": (10, 45, (0, 0, 0)),
}
every_mounting = pytest.mark.parametrize("mounting", MOUNTINGS.values(), ids=MOUNTINGS)


def mounted(frames, pitch_deg, roll_deg, offset=(0, 0, 0)):
    turn = quat.multiply(*quat.about(np.array([Y, X]), np.radians([pitch_deg, roll_deg])))
    back = quat.conjugate(turn)
    shift = -quat.rotate(back, np.array(offset, float))
    return [
        replace(
            frame,
            bodies=frame.bodies.moved(back, shift),
            floor=frame.floor and (*quat.rotate(back, Z).tolist(), frame.floor[3] + offset[2]),
        )
        for frame in frames
    ]


def without(frames, joints):
    changed = []
    for frame in frames:
        positions = frame.bodies.positions.copy()
        positions[:, list(joints)] = np.nan
        changed.append(replace(frame, bodies=Bodies.from_raw(positions)))
    return changed


def tracked(frames, **settings):
    return list(map(Tracker(LevellingSettings(**settings)).track, frames))


def errors_deg(frames, truth):
    """For each tracked frame, the angle between its up and the true one."""
    errors = []
    for frame, true in zip(frames, truth, strict=True):
        seen = ~np.isnan(frame.bodies.positions[0, :, 0])
        levelled, right = (f.bodies.positions[0, seen] for f in (frame, true))
        up = np.linalg.lstsq(levelled - levelled.mean(0), (right - right.mean(0))[:, 2], None)[0]
        errors.append(math.degrees(math.acos(min(up[2] / np.linalg.norm(up), 1))))
    return np.array(errors)


def lying(action, heading_rad, raised_m=0.0, place=(3, 0)):
    """Ten seconds of someone who is down from the start, on the floor or on a bed."""
    frames = scene(action, ("rest", 10), heading_rad=heading_rad, place=place, rate_hz=5)[-50:]
    return [replace(f, bodies=f.bodies.moved(quat.IDENTITY, raised_m * Z)) for f in frames]


@every_mounting
@pytest.mark.parametrize("fall", ["fall_forward", "fall_sideways", "fall_seated"])
def test_a_fall_is_found_after_a_second_and_a_half_of_standing(mounting, fall):
    truth = scene(fall, ("rest", 3), heading_rad=0.5)
    frames = mounted(truth, *mounting)
    assert kinds(frames, on_floor_after_s=3) == ["fall", "on_floor"]
    assert errors_deg(tracked(frames), truth)[-1] < 6


@every_mounting
@pytest.mark.parametrize("lost", [(), (Joint.HEAD, Joint.NECK), LEGS], ids=["", "head", "legs"])
def test_a_short_walk_shows_up_and_lying_down_leaves_it(mounting, lost):
    truth = scene(("walk", 2), "lie_down", ("rest", 5), place=(4, 0))
    frames = tracked(without(mounted(truth, *mounting), lost))
    walked = 4 * 15
    assert errors_deg(frames, truth)[walked:].max() < 8
    assert all(frame.up_known for frame in frames[walked:])


@pytest.mark.parametrize("pitch_deg", [0, 25])
@pytest.mark.parametrize("raised_m", [0, 0.55])
@pytest.mark.parametrize("action", ["lie_down", "fall_forward", "fall_backward", "fall_sideways"])
def test_someone_lying_from_the_start_turns_nothing_and_shows_nothing(action, raised_m, pitch_deg):
    for heading_rad in np.arange(8) * math.pi / 4:
        seen = mounted(lying(action, heading_rad, raised_m), pitch_deg, 0)
        frames = tracked(seen)
        assert errors_deg(frames, seen).max() < 0.1
        assert not frames[-1].up_known


@pytest.mark.parametrize("heading_rad", [0, 1.6, 3.1, 4.7])
def test_a_robot_that_drives_past_someone_lying_does_not_make_them_walk(heading_rad):
    truth = lying("fall_sideways", heading_rad)
    for seen in (
        seen_from(truth, driving(), with_pose=False),
        without(seen_from(truth, driving()), LEGS),
    ):
        assert errors_deg(tracked(seen), truth).max() < 0.1


@pytest.mark.parametrize("lost", [(), LEGS], ids=["", "legs"])
@pytest.mark.parametrize("fall", ["fall_backward", "fall_sideways"])
@pytest.mark.parametrize("heading_rad", [0, 0.9, 1.6, 2.5])
def test_nor_does_one_without_a_pose_that_drives_up_to_someone_who_fell(heading_rad, fall, lost):
    truth = scene(fall, ("rest", 6), heading_rad=heading_rad, place=(5, 0), rate_hz=5)
    seen = seen_from(truth, lambda t: Viewpoint(x_m=0.5 * max(t - 3, 0)), with_pose=False)
    assert errors_deg(tracked(without(seen, lost)), truth).max() < 4


def test_rolling_over_and_off_a_bed_is_neither_walking_nor_toppling():
    first = lying("fall_backward", math.pi / 2, 0.55)[0]
    middle = first.bodies.positions[0, Joint.TORSO]
    truth = []
    for tick in range(60):
        angle_rad = min(max(tick - 15, 0) * 0.15, 2 * math.pi)
        way = np.array([0.15 * angle_rad, 0, -min(max(angle_rad - 4, 0) * 0.4, 0.55)])
        turn = quat.about(Y, angle_rad)
        bodies = first.bodies.moved(turn, middle - quat.rotate(turn, middle) + way)
        truth.append(replace(first, stamp_ns=to_ns(tick / 15), bodies=bodies))
    assert errors_deg(tracked(truth), truth).max() < 0.1


@pytest.mark.parametrize("heading_rad", [0, 1.6, 3.1, 4.7])
@pytest.mark.parametrize("pitch_deg", [0, 25])
def test_getting_up_from_the_floor_shows_the_true_up(heading_rad, pitch_deg):
    truth = scene("fall_forward", ("rest", 3), "get_up", heading_rad=heading_rad)[3 * 15 :]
    frames = tracked(mounted(truth, pitch_deg, 0))
    assert (frames[0].up_known, frames[-1].up_known) == (False, True)
    assert errors_deg(frames, truth)[-1] < 10


def test_walking_overrules_someone_lying_who_looked_upright():
    truth = scene("fall_sideways", ("rest", 3), "get_up", "walk", place=(4, 0))[3 * 15 :]
    errors = [errors_deg(tracked(mounted(truth, 0, roll_deg)), truth) for roll_deg in (90, -90)]
    assert max(each[0] for each in errors) > 80
    assert max(each[-1] for each in errors) < 6


@every_mounting
def test_a_knocked_sensor_is_learnt_again_from_a_walk(mounting):
    truth = scene("rest", "walk", "fall_forward", place=(5, 0))
    knock = next(row for row, frame in enumerate(truth) if seconds(frame) > 2)
    frames = truth[:knock] + mounted(truth[knock:], *mounting)
    assert errors_deg(tracked(frames), truth)[7 * 15 :].max() < 6
    assert "fall" in kinds(frames)


@pytest.mark.parametrize("pitch_deg", [-30, 35, 55])
def test_a_sensor_that_is_knocked_up_or_down_needs_no_walk(pitch_deg):
    truth = scene("rest", "fall_forward")
    frames = truth[: 2 * 15] + mounted(truth[2 * 15 :], pitch_deg, 0)
    assert errors_deg(tracked(frames), truth)[5 * 15 :].max() < 6
    assert kinds(frames) == ["fall"]


def test_someone_standing_outweighs_someone_who_seems_to():
    people = [Person([("rest", 6)]), Person([("walk", 4)], (5, 1), id=2)]
    truth = [replace(frame, floor=None) for frame in simulate(people, rate_hz=10)[:60]]
    for row, frame in enumerate(mounted(truth, 0, 90)):
        bodies = Bodies.concatenate([truth[row].bodies[:1], frame.bodies[1:]])
        truth[row] = replace(frame, bodies=bodies)
    assert errors_deg(tracked(truth), truth).max() < 4


def test_an_upside_down_floor_plane_that_jitters_moves_nobody():
    truth = scene("wave", floor=True)
    random = np.random.default_rng(0)
    frames = [
        replace(f, floor=tuple(random.normal(f.floor, 0.004))) for f in mounted(truth, 0, 180)
    ]
    for frame, true in zip(tracked(frames), truth, strict=True):
        np.testing.assert_allclose(frame.bodies.positions, true.bodies.positions, atol=0.1)


def test_the_floor_under_a_turned_sensor_is_where_people_stood():
    last = tracked(mounted(scene("walk", "lie_down", place=(5, 0)), *MOUNTINGS["ceiling"]))[-1]
    assert last.sensor_z - last.floor_z == pytest.approx(2.8, abs=0.1)


def test_a_trunk_that_would_be_high_in_the_air_is_upright():
    truth = scene("rest")
    assert errors_deg(tracked(without(mounted(truth, 50, 0), LEGS)), truth)[15:].max() < 6


def test_what_shows_up():
    down = lying("fall_forward", 1.5)
    seated = scene("sit_down")[-5:]
    posed = list(seen_from(down, Viewpoint(pitch_rad=0.3)))
    assert tracked([replace(down[0], floor=(0, 0, 1, 1))])[0].up_known
    assert tracked(down, sensor_pitch_deg=0)[0].up_known
    assert tracked(posed)[0].up_known
    assert tracked(scene())[0].up_known
    assert not any(frame.up_known for frame in tracked(seated) + tracked(without(seated, LEGS)))
    assert not tracked(down, sensor_height_m=1)[-1].up_known
    assert not tracked(mounted(scene("rest"), 0, 90))[-1].up_known
