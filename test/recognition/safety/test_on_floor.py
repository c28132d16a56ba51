"""Who counts as being on the floor, who does not, and when that cannot be told."""

from dataclasses import replace

import numpy as np
import pytest
from watching import LEGS, alerts_of, feed, kinds, scene, seconds, shifted

from har_ros.evaluation.fall_conditions import CONDITIONS, held, rolled, without_joints
from har_ros.recognition.safety import RestZone, SafetyMonitor, SafetySettings
from har_ros.recordings import open_recording
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Frame, Joint
from har_ros.tracking import LevellingSettings

SOON = {"on_floor_after_s": 4}


def ending(*script, **person):
    """Seven seconds of the pose that a script ends in."""
    frames = scene(*script, ("rest", 7), **person)
    return [frame for frame in frames if seconds(frame) > seconds(frames[-1]) - 7]


def raised(frames, metres):
    return [shifted(frame, (0, 0, metres)) for frame in frames]


def scaled(frames, factor):
    def resized(positions):
        return (3, 0, -1) + factor * (positions - (3, 0, -1))

    return [
        replace(f, bodies=replace(f.bodies, positions=resized(f.bodies.positions))) for f in frames
    ]


@pytest.mark.parametrize("floor", [False, True])
@pytest.mark.parametrize(
    "way", ["fall_forward", "fall_sideways", "fall_seated", "get_on_all_fours"]
)
@pytest.mark.parametrize("sensor_m", [1.0, 1.3])
def test_already_down(way, floor, sensor_m):
    frames = ending(way, floor=floor)
    assert kinds(frames if floor else raised(frames, 1 - sensor_m), **SOON) == ["on_floor"]


@pytest.mark.parametrize("way", ["fall_sideways", "fall_seated", "get_on_all_fours"])
def test_already_down_before_a_low_sensor_is_in_doubt(way):
    assert kinds(raised(ending(way), 0.5), **SOON) == ["impaired"]


def test_sitting_on_the_floor_with_the_knees_drawn_up():
    def drawn_up(frame):
        positions = frame.bodies.positions.copy()
        hips = positions[0, Joint.PELVIS]
        positions[0, list(LEGS)] = hips + np.array([(-0.2, 0, 0.3)] * 2 + [(-0.3, 0, -0.05)] * 4)
        return replace(frame, bodies=replace(frame.bodies, positions=positions))

    assert kinds(map(drawn_up, ending("fall_seated", floor=True)), **SOON) == ["on_floor"]


def test_crawling():
    assert kinds(scene("get_on_all_fours", ("crawl", 4)), **SOON) == ["on_floor"]


def test_a_carer_on_hands_and_knees_beside_someone_adds_nothing():
    people = [
        Person(("fall_backward", ("rest", 12))),
        Person(("get_on_all_fours", ("rest", 6)), (4.2, 0.7), id=2, start_s=3),
    ]
    alerts = alerts_of(simulate(people, rate_hz=15), **SOON)
    assert [(alert.kind, alert.person) for alert in alerts] == [("fall", 1), ("on_floor", 1)]


@pytest.mark.parametrize("sensor_m", [0.6, 1.0, 1.8])
def test_someone_only_ever_seen_on_a_chair_is_in_doubt_once_on_floor_would_be_due(sensor_m):
    frames = raised(ending("sit_down"), 1 - sensor_m)
    (alert,) = alerts_of(frames, on_floor_after_s=6)
    assert alert.kind == "impaired"
    assert 5 < (alert.reported_ns - frames[0].stamp_ns) / 1e9 < 6
    assert kinds(frames) == []
    assert kinds(frames, **SOON, levelling=LevellingSettings(sensor_m, 0)) == []
    assert kinds(frames, **SOON, rest_zones=(RestZone(0, -2, 5, 2),)) == []


def test_the_doubt_outlasts_a_tracker_that_keeps_losing_them():
    frames = scene("sit_down", ("rest", 60), rate_hz=5)[5 * 5 :]
    glimpses = [frame if seconds(frame) % 10 > 5 else Frame(frame.stamp_ns) for frame in frames]
    monitor = SafetyMonitor()
    assert [alert.kind for alert in feed(monitor, glimpses)] == ["impaired"]
    assert len(monitor.open_alerts) == 1


@pytest.mark.parametrize(("lost", "shows_it"), [((), "stand_up"), (LEGS, ("walk", 2))])
def test_the_doubt_ends_when_the_floor_is_shown(lost, shows_it):
    start = ("sit_down", ("rest", 7)) if shows_it == "stand_up" else (("rest", 9),)
    frames = scene(*start, shows_it, "sit_down", ("rest", 7), place=(4, 0))[4 * 15 :]
    monitor = SafetyMonitor(SafetySettings(**SOON))
    assert [alert.kind for alert in feed(monitor, without_joints(frames, lost))] == ["impaired"]
    assert monitor.open_alerts == ()


@pytest.mark.parametrize("change", ["last pose held 5 s", "legs hidden", "sensor pitched 25°"])
@pytest.mark.parametrize("name", ["tst-16", "tst-20", "tst-21", "tst-22"])
def test_real_people_on_the_floor_who_look_seated_are_not_passed_over(data, name, change):
    frames = list(open_recording(data / f"falls.zip/falls/fall/{name}.csv").frames())
    down = CONDITIONS[change].change(list(held(frames[-10:], 7)), 0)
    assert {"on_floor", "impaired"} & set(kinds(down, **SOON))


def test_a_skeleton_that_crumples_on_the_floor_is_no_small_person_on_furniture():
    lying = scene("lie_down", ("rest", 12))
    start = len(lying) - 13 * 15
    # Too high to count as down for some seconds, as when a tracker props the body up.
    crumpled = raised(scaled(lying[start : start + 120], 0.6), 0.4)
    frames = lying[:start] + crumpled + raised(scaled(lying[start + 120 :], 0.6), 0.22)
    assert kinds(frames, **SOON)[-1:] == ["on_floor"]


def test_someone_only_ever_seen_lying_high_needs_the_mounting():
    in_bed = raised(ending("fall_sideways"), 0.55)
    (alert,) = alerts_of(in_bed, **SOON)
    assert (alert.kind, "sensor_height_m" in alert.detail) == ("impaired", True)
    assert kinds(in_bed, **SOON, levelling=LevellingSettings(1.0, 0)) == []
    (alert,) = alerts_of(in_bed, **SOON, levelling=LevellingSettings(None, 0))
    assert "where the floor is" in alert.detail


@pytest.mark.parametrize("factor", [0.35, 2.5])
def test_a_skeleton_of_an_impossible_size_is_nobody(factor):
    assert kinds(scaled(scene("fall_sideways", ("rest", 6)), factor), **SOON) == []
    assert kinds(scaled(ending("fall_sideways"), factor), **SOON) == []


def test_a_child_is_somebody():
    assert kinds(scene("fall_sideways", ("rest", 3), height_m=1.1), **SOON) == ["fall", "on_floor"]


def test_positions_in_centimetres_are_reported():
    (alert,) = alerts_of(scaled(scene("rest"), 100))
    assert (alert.kind, "metres" in alert.detail) == ("impaired", True)


@pytest.mark.parametrize("angle_deg", [90, 180])
def test_finding_up_is_no_fall_and_hides_none(angle_deg):
    assert set(kinds(rolled(scene("sit_down", ("rest", 4)), angle_deg), **SOON)) <= {"impaired"}
    assert kinds(rolled(scene("fall_backward", ("rest", 3)), angle_deg), **SOON) == [
        "fall",
        "on_floor",
    ]
