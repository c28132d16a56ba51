import math
from dataclasses import replace

import numpy as np
import pytest
from trackers import within_view
from watching import alerts_of, hidden, kinds, scene, seconds, shifted

from har_ros.evaluation.fall_conditions import CONDITIONS
from har_ros.evaluation.falls import landing_ns
from har_ros.recordings import open_recording
from har_ros.sensors.moving_base import Viewpoint, driving, seen_from
from har_ros.sensors.simulated import Person, demo_scene, simulate
from har_ros.skeleton import NS_PER_S, Bodies, Joint, SensorPose

FALLS = ["fall_forward", "fall_backward", "fall_sideways", "fall_seated"]


def head_z(frame):
    return frame.bodies.positions[0, Joint.HEAD, 2]


def until_head_drops(frames, metres):
    return frames[
        : 1 + next(n for n, f in enumerate(frames) if head_z(frames[0]) - head_z(f) > metres)
    ]


@pytest.mark.parametrize("rate_hz", [5, 30])
@pytest.mark.parametrize("floor", [False, True])
@pytest.mark.parametrize("script", [(fall,) for fall in FALLS] + [("sit_down", "fall_sideways")])
def test_each_kind_of_fall_gives_one_alert_within_a_second(script, floor, rate_hz):
    frames = scene(*script, ("rest", 3), rate_hz=rate_hz, floor=floor)
    landed_ns = max(frame.stamp_ns for frame in frames if frame.labels == ("fall",))
    (alert,) = alerts_of(frames)
    assert alert.kind == "fall"
    assert alert.confidence >= 0.7
    assert alert.start_ns < alert.end_ns <= alert.reported_ns < landed_ns + NS_PER_S


@pytest.mark.parametrize("height_m", [1.4, 2.0])
@pytest.mark.parametrize("pitch_deg", [-25, 25, 40])
@pytest.mark.parametrize("fall", FALLS)
def test_any_height_under_a_pitched_sensor(fall, pitch_deg, height_m):
    frames = scene(fall, height_m=height_m, heading_rad=0.6)
    view = Viewpoint(pitch_rad=math.radians(pitch_deg))
    assert kinds(seen_from(frames, view, with_pose=False)) == ["fall"]


def test_a_recording_that_begins_seated():
    frames = [frame for frame in scene("sit_down", "fall_sideways") if seconds(frame) > 4.2]
    assert kinds(frames) == ["fall"]


def test_the_alert_holds_who_where_and_the_evidence():
    frames = scene("fall_sideways", id=2**63 + 5, place=(3.0, 0.0))
    (alert,) = alerts_of(seen_from(frames, driving()))
    assert (alert.person, alert.frame_id) == (2**63 + 5, "odom")
    assert alert.position == pytest.approx(frames[-1].bodies.positions[0, Joint.TORSO], abs=0.1)
    assert alert.height_lost_m == pytest.approx(head_z(frames[0]) - head_z(frames[-1]), abs=0.1)
    assert 2 < alert.peak_speed_m_s < 5
    assert "lying on the floor" in alert.detail


def test_a_second_fall_after_getting_up_is_a_second_alert():
    alerts = alerts_of(scene("fall_backward", "get_up", "fall_forward"))
    assert [alert.kind for alert in alerts] == ["fall", "recovered", "fall"]
    assert len({alert.id for alert in alerts}) == 3


def test_only_the_one_who_falls_is_named():
    people = [Person(("walk", "wave"), (4.5, 1.5), id=1), Person(("fall_backward",), (3, -1), id=2)]
    assert [(alert.kind, alert.person) for alert in alerts_of(simulate(people))] == [("fall", 2)]


def test_the_demo_ends_with_a_fall():
    assert kinds(demo_scene()) == ["fall"]


@pytest.mark.parametrize("floor", [False, True])
@pytest.mark.parametrize("action", ["sit_down", "squat", "kneel", "pick_up", "lie_down"])
def test_getting_down_on_purpose_is_no_fall_wherever_the_recording_ends(action, floor):
    frames = scene(action, floor=floor)
    assert not [end for end in range(25, len(frames), 3) if kinds(frames[:end])]


@pytest.mark.parametrize("fall", FALLS[:3])
def test_a_fall_whose_landing_is_not_seen_has_less_confidence(fall):
    frames = scene(fall, rate_hz=30)
    cut = until_head_drops(frames, 0.9)
    (at_the_end,) = alerts_of(cut)
    (lost,) = alerts_of(hidden(frames, seconds(cut[-1]) + 0.01))
    assert lost.confidence == at_the_end.confidence < 0.5
    assert lost.reported_ns - cut[-1].stamp_ns < NS_PER_S


def test_lost_and_found_again_on_the_floor_is_still_one_fall():
    frames = scene("fall_forward", ("rest", 3), rate_hz=30)
    lost_s = seconds(until_head_drops(frames, 0.9)[-1]) + 0.01
    assert kinds(hidden(frames, lost_s, lost_s + 0.8)) == ["fall"]


def test_someone_the_robot_turns_away_from_has_not_fallen():
    # At the edge of the view a tracker's skeleton crumples, much as in a fall.
    crumpling = until_head_drops(scene("fall_forward", rate_hz=30), 0.9)
    frames = hidden(scene("fall_forward", rate_hz=30), seconds(crumpling[-1]) + 0.01)
    turning = seen_from(frames, lambda time_s: Viewpoint(yaw_rad=0.6 * max(time_s - 1.5, 0)))
    assert kinds(turning) == []
    assert kinds(seen_from(frames, Viewpoint(yaw_rad=0.5))) == ["fall"]


def test_walking_out_of_view():
    frames = scene("walk", place=(2.0, 0.0), heading_rad=math.pi / 2)
    assert kinds(within_view(seen_from(frames, Viewpoint()), 0.6)) == []


@pytest.mark.parametrize("script", [("rest",), ("sit_down",)])
def test_a_sensor_that_tips_up_unannounced(script):
    frames = scene(*script, ("rest", 2))
    tip_s = seconds(frames[-1]) - 2.5

    def route(time_s):
        return Viewpoint(pitch_rad=-0.25 * np.clip(2 * (time_s - tip_s), 0, 1))

    assert kinds(seen_from(frames, route, with_pose=False)) == []


@pytest.mark.parametrize("rate_hz", [5, 10, 30])
class TestGlitches:
    @pytest.fixture
    def standing(self, rate_hz):
        return scene(("rest", 2), rate_hz=rate_hz)

    @pytest.fixture
    def lying(self):
        return scene("fall_backward")[-1]

    @pytest.mark.parametrize("row", [12, -1])
    def test_a_jump_of_one_frame(self, standing, lying, row):
        for jumped in (shifted(standing[row], (0, 0, -1)).bodies, lying.bodies):
            frames = list(standing)
            frames[row] = replace(frames[row], bodies=jumped)
            assert kinds(frames) == []

    def test_zero_frames(self, standing):
        zeros = Bodies.from_raw(np.zeros((1, 20, 3)))
        frames = [replace(f, bodies=zeros) if seconds(f) > 2 else f for f in standing]
        assert kinds(frames) == []

    @pytest.mark.parametrize("away_m", [0, 1, 3])
    def test_an_id_handed_to_someone_on_the_floor(self, standing, lying, away_m):
        other = shifted(lying, (0, away_m, 0)).bodies
        assert kinds(replace(f, bodies=other) if seconds(f) > 2 else f for f in standing) == []


def test_lost_joints_do_not_hide_a_fall():
    def legless(frame):
        positions = frame.bodies.positions.copy()
        positions[:, [Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE]] = 0
        return replace(frame, bodies=Bodies.from_raw(positions))

    assert kinds(map(legless, scene("fall_sideways", ("rest", 3)))) == ["fall"]


def test_a_real_fall_and_recovery(data):
    recording = open_recording(data / "falls.zip/falls/fall/fallfree-1-19-4.csv")
    assert kinds(recording.frames()) == ["fall", "recovered"]


@pytest.mark.parametrize("floor", [False, True])
def test_a_fall_onto_hands_and_knees(floor):
    frames = scene("fall_on_all_fours", ("rest", 4), floor=floor)
    fall, on_floor = alerts_of(frames, on_floor_after_s=4)
    assert (fall.kind, on_floor.kind) == ("fall", "on_floor")
    assert "hands and knees" in fall.detail


@pytest.mark.parametrize("fall", FALLS[:3])
@pytest.mark.parametrize("duration_s", [3, 5, 7])
def test_a_slow_topple_is_a_fall(fall, duration_s):
    assert kinds(scene((fall, duration_s))) == ["fall"]


@pytest.mark.parametrize("name", ["tst-14", "tst-18", "tst-20"])
def test_so_is_a_real_one_onto_the_hips_in_slow_motion(data, name):
    recording = open_recording(data / f"falls.zip/falls/fall/{name}.csv")
    slow = CONDITIONS["three times as slow"].change(list(recording.frames()), landing_ns(recording))
    assert kinds(slow) == ["fall"]


@pytest.mark.parametrize("name", ["tst-20", "tst-21", "tst-22"])
def test_a_stale_pose_does_not_hold_a_falling_person_in_place(data, name):
    stale = SensorPose("odom", (0, 0, 0), (0, 0, 0, 1), stale=True)
    frames = open_recording(data / f"falls.zip/falls/fall/{name}.csv").frames()
    assert kinds(replace(frame, sensor_pose=stale) for frame in frames) == ["fall"]


@pytest.mark.parametrize("name", ["tst-17", "tst-18", "tst-19", "tst-20", "tst-21"])
def test_real_falls_are_described_as_they_end(data, name):
    (alert,) = alerts_of(open_recording(data / f"falls.zip/falls/fall/{name}.csv").frames())
    assert ("lying" if name < "tst-20" else "sitting") in alert.detail


def test_one_who_lands_on_the_hips_and_rolls_back_has_not_ended_sitting():
    (alert,) = alerts_of(
        scene("rest", ("fall_seated", 0.7), ("fall_backward", 0.45), "rest", pause_s=0)
    )
    assert "lying" in alert.detail


def lowered(frames, start_s, metres, duration_s=0.4):
    """Everything drops, ever faster."""
    shares = (np.clip((seconds(frame) - start_s) / duration_s, 0, 1) for frame in frames)
    return [shifted(f, (0, 0, -metres * share**2)) for f, share in zip(frames, shares, strict=True)]


def test_jumping_off_a_platform_into_a_squat():
    assert kinds(lowered(scene(("squat", 1.5), rate_hz=30), 1.1, 0.9)) == []


def test_out_of_bed_is_a_fall_and_recovered_waits_until_they_stand():
    lying = [frame for frame in scene("lie_down", ("rest", 6), "get_up") if seconds(frame) > 8]
    frames = lowered([shifted(frame, (0, 0, 0.6)) for frame in lying], 9.5, 0.6)
    fall, recovered = alerts_of(frames)
    assert (fall.kind, recovered.kind) == ("fall", "recovered")
    assert recovered.reported_ns > 19 * NS_PER_S
