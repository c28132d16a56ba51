from dataclasses import replace

import pytest
from watching import alerts_of, hidden, kinds, scene, seconds, shifted

from har_ros.skeleton import to_ns

FALLS = ["fall_forward", "fall_backward", "fall_sideways"]
SOON = {"on_floor_after_s": 5}


def renamed(frames, start_s):
    return [replace(f, ids=(9,)) if f.ids and seconds(f) >= start_s else f for f in frames]


@pytest.mark.parametrize("fall", FALLS)
@pytest.mark.parametrize("start_s", [1.6, 2.0, 2.3, 2.7])
@pytest.mark.parametrize("away_m", [0, 0.7])
def test_a_new_id_after_a_gap_gives_one_fall(fall, start_s, away_m):
    frames = renamed(hidden(scene(fall, ("rest", 4)), start_s, start_s + 1), start_s)
    frames = [shifted(f, (0, away_m, 0)) if f.ids == (9,) else f for f in frames]
    fall, on_floor = alerts_of(frames, **SOON)
    assert (fall.kind, on_floor.kind, on_floor.incident) == ("fall", "on_floor", fall.incident)


@pytest.mark.parametrize("start_s", [2, 3, 4, 5])
def test_a_gap_makes_no_fall_of_lying_down(start_s):
    frames = renamed(hidden(scene("lie_down", ("rest", 4)), start_s, start_s + 1), start_s)
    assert kinds(frames, **SOON) == ["on_floor"]


@pytest.mark.parametrize("fall", FALLS)
@pytest.mark.parametrize("new_id", [False, True])
def test_a_fall_across_a_pause(fall, new_id):
    frames = [frame for frame in scene(fall, ("rest", 4)) if not 1.7 < seconds(frame) < 2.85]
    assert kinds(renamed(frames, 2) if new_id else frames, **SOON) == ["fall", "on_floor"]


@pytest.mark.parametrize("step_s", [-3600, 3600])
def test_a_fall_across_a_step_of_the_clock(step_s):
    frames = [
        replace(frame, stamp_ns=frame.stamp_ns + to_ns(9000 + step_s * (seconds(frame) > 2.25)))
        for frame in scene("fall_backward", ("rest", 4))
    ]
    assert kinds(frames, **SOON) == ["fall", "on_floor"]


def test_someone_lost_on_the_way_down_has_fallen_unless_they_come_back():
    frames = scene("rest", "fall_seated", ("rest", 9), pause_s=0, rate_hz=30)
    (alert,) = alerts_of(hidden(frames, 2.6))
    assert alert.kind == "fall"
    assert alert.confidence < 0.5

    squat = scene(("squat", 1.5), ("rest", 6), rate_hz=30)
    assert kinds(hidden(squat, 1.9)) == ["fall"]
    assert kinds(hidden(squat, 1.9, 4.5)) == kinds(renamed(hidden(squat, 1.9, 4.5), 2)) == []


def test_a_carer_who_leaves_is_not_the_person_found_lying_there_again():
    lying = hidden(scene("lie_down", ("rest", 12)), 10, 15)
    carer = scene(("rest", 1), place=(3.3, 0.9), id=2, start_s=10)
    frames = [f for f in lying if seconds(f) < 10] + [f for f in carer if f.ids]
    frames += renamed([f for f in lying if seconds(f) > 14.01], 0)
    assert kinds(frames, on_floor_after_s=12) == ["on_floor"]


def test_a_new_track_that_follows_at_once_keeps_the_incident():
    frames = renamed(scene("fall_backward", ("rest", 5)), 4)
    frames = [shifted(f, (0, 0.8, 0)) if f.ids == (9,) else f for f in frames]
    assert kinds(frames, **SOON) == ["fall", "on_floor"]
