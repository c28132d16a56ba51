"""Who counts as being on the floor, who does not, and when that cannot be told."""

from dataclasses import replace

import pytest
from watching import alerts_of, kinds, scene, seconds, shifted

from har_ros.evaluation.fall_conditions import rolled
from har_ros.sensors.simulated import Person, simulate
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
def test_someone_only_ever_seen_on_a_chair_raises_nothing(sensor_m):
    assert kinds(raised(ending("sit_down"), 1 - sensor_m), **SOON) == []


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
