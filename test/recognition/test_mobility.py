import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from acted import clips, finished

from har_ros.features import describe_frames
from har_ros.models import load_model, make_estimator
from har_ros.recognition import Recognizer, RecognizerSettings
from har_ros.recognition.mobility.rising import rises
from har_ros.recognition.mobility.walking import walking_speed_m_s
from har_ros.recordings import open_recording
from har_ros.recordings.datasets import DATASETS, find_dataset, load_dataset
from har_ros.sensors.moving_base import Viewpoint, seen_from
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import NS_PER_S, Bodies, Joint, split_by_person
from har_ros.tracking import Tracker

shipped = cache(load_model)
LEGS = [Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE]


def scene(*script, rate_hz=15):
    return simulate([Person(script, place=(6, 0))], rate_hz=rate_hz)


def measured(frames, name):
    events = finished(frames, shipped())
    return [(event.label, value) for event in events if (value := getattr(event, name))]


def walk(speed_m_s, duration_s=4.0, rate_hz=30):
    """A body that goes at this speed, on feet that take turns to stand still for half a second."""
    times_s = np.arange(0, duration_s, 1 / rate_hz)
    bodies = np.repeat(scene("rest")[0].bodies.positions, len(times_s), 0)
    ways_s = np.repeat(times_s[:, None], bodies.shape[1], 1)
    for ankle, phase_s in ((Joint.LEFT_ANKLE, 0), (Joint.RIGHT_ANKLE, 0.5)):
        strides, within_s = np.divmod(times_s + phase_s, 1)
        ways_s[:, ankle] = strides + np.minimum(2 * within_s, 1) - phase_s
    bodies[..., :2] += speed_m_s * ways_s[..., None] * (-0.8, 0.6)
    return (times_s * NS_PER_S).astype(np.int64), bodies


def rise_times_s(frames):
    (motion,) = split_by_person(frames)
    found = rises(motion.stamps_ns, motion.bodies.positions, None)
    return [(end_ns - start_ns) / NS_PER_S for start_ns, end_ns in found]


@pytest.mark.parametrize(("speed_m_s", "rate_hz"), [(0.3, 30), (1.4, 30), (0.8, 5)])
def test_a_steady_walk_has_its_speed(speed_m_s, rate_hz):
    found_m_s = walking_speed_m_s(*walk(speed_m_s, rate_hz=rate_hz), None)
    assert found_m_s == pytest.approx(speed_m_s, abs=0.005)


def test_a_halt_a_gap_and_a_jump_of_the_tracker_do_not_count():
    stamps_ns, bodies = walk(1.0, 12)
    bodies[:45] = bodies[45]
    bodies[150:] += (0.8, 0, 0)
    bodies[240:260] = np.nan
    assert walking_speed_m_s(stamps_ns, bodies, None) == pytest.approx(1.0, abs=0.02)


def test_someone_in_a_wheelchair_has_no_walking_speed():
    stamps_ns, _ = walk(0)
    rolled = scene("sit_down")[-1].bodies.positions + stamps_ns[:, None, None] / NS_PER_S * (
        1,
        0,
        0,
    )
    rolled[:, [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]] = np.nan
    assert walking_speed_m_s(stamps_ns, rolled, None) is None


def test_hidden_legs_do_not_matter_to_the_speed():
    stamps_ns, bodies = walk(1.0)
    bodies[:, LEGS] = np.nan
    assert walking_speed_m_s(stamps_ns, bodies, -1.0) == pytest.approx(1.0, abs=0.005)


@pytest.mark.parametrize(
    "arguments",
    [(0.4, 2), (3.0,), (0.0,), (1.0, 0), (1.0, 6, 2)],
    ids=["short", "run", "still", "no frames", "few frames"],
)
def test_what_is_no_walk_to_trust_has_no_speed(arguments):
    assert walking_speed_m_s(*walk(*arguments), None) is None


@pytest.mark.parametrize("base_m_s", [-0.4, 0.4])
def test_sliding_feet_betray_a_sensor_that_moves_without_a_pose(base_m_s):
    stamps_ns, bodies = walk(1.0)
    bodies[..., :2] += base_m_s * stamps_ns[:, None, None] / NS_PER_S * np.array([-0.8, 0.6])
    assert walking_speed_m_s(stamps_ns, bodies, None) is None


def test_a_moving_base_gives_the_same_speed_with_a_fresh_pose_and_none_with_a_stale_one():
    ((_, still_m_s),) = measured(scene("walk"), "speed_m_s")
    driven = list(seen_from(scene("walk"), lambda time_s: Viewpoint(x_m=-0.3 * time_s)))
    assert measured(driven, "speed_m_s") == [("walk", pytest.approx(still_m_s, abs=0.01))]
    driven[45:] = [
        replace(frame, sensor_pose=replace(frame.sensor_pose, stale=True)) for frame in driven[45:]
    ]
    assert "walk" in [event.label for event in finished(driven, shipped())]
    assert measured(driven, "speed_m_s") == []


@pytest.mark.parametrize("true_s", [1.5, 4.5])
@pytest.mark.parametrize("rate_hz", [5, 30])
def test_a_rise_is_timed_from_the_lean_until_the_hips_are_up(true_s, rate_hz):
    frames = scene("sit_down", ("stand_up", true_s), rate_hz=rate_hz)
    assert rise_times_s(frames) == [pytest.approx(true_s, rel=0.15)]


@pytest.mark.parametrize(
    "script", [("lie_down", "get_up"), (("squat", 6),), ("kneel", "pick_up")], ids=str
)
def test_getting_up_from_anything_but_a_seat_is_no_rise(script):
    assert rise_times_s(scene(*script)) == []


def test_a_rise_that_is_not_seen_whole_is_not_timed():
    frames = scene("sit_down", "stand_up")
    rising = [row for row, frame in enumerate(frames) if frame.labels == ("stand_up",)]
    for seen in (
        frames[: rising[20]],
        frames[rising[8] :],
        frames[: rising[8]] + frames[rising[18] :],
    ):
        assert rise_times_s(seen) == []


def test_a_rise_without_an_activity_of_its_own_goes_once_with_the_next():
    frames = scene("sit_down", ("stand_up", 2), ("wave", 2), "walk")
    wave, walking = finished(frames, shipped(), RecognizerSettings(labels=("wave", "walk")))
    assert (wave.rise_s, walking.rise_s) == (pytest.approx(2, rel=0.15), None)


def test_a_slow_rise_is_not_cut_short_where_its_activity_ends():
    ((_, rise_s),) = measured(scene("sit_down", ("stand_up", 7), "walk"), "rise_s")
    assert rise_s == pytest.approx(7, rel=0.2)


def test_any_model_will_do_singly_or_in_blocks():
    examples = [
        clip.labelled(clip.label.upper()) for clip in clips(("sit_down", "stand_up", "walk"), [0])
    ]
    model = make_estimator("postures", trees=10, calibrate=False).fit(examples).model_
    frames = scene("sit_down", "stand_up", "walk")
    recognizer, tracked = Recognizer(model), map(Tracker().track, frames)
    updates = (update for frame in tracked for update in recognizer.push(describe_frames([frame])))
    events = [event for update in updates for event in update.events] + recognizer.flush()
    assert [
        (e.label, bool(e.speed_m_s), bool(e.rise_s)) for e in events if e.speed_m_s or e.rise_s
    ] == [
        ("STAND_UP", False, True),
        ("WALK", True, False),
    ]
    assert [event for event in events if event.end_ns] == finished(frames, model)


def test_real_rises_take_as_long_as_their_labels(data):
    errors_s = []
    for motion in load_dataset("utkinect", data)[2::4]:
        (span,) = (span for span in motion.spans if span.label == "stand_up")
        frames = motion.cut(span.start_ns - 6 * NS_PER_S, span.end_ns + 3 * NS_PER_S).frames()
        true_s = (span.end_ns - span.start_ns) / NS_PER_S
        errors_s += [rise_s - true_s for _, rise_s in measured(frames, "rise_s")]
    assert len(errors_s) >= 4
    assert np.median(np.abs(errors_s)) < 0.3


def test_getting_up_after_a_real_fall_is_not_timed(data):
    """This person falls, gets up, and later sits down and rises once."""
    recording = open_recording(data / "falls.zip/falls/fall/fallfree-1-19-4.csv")
    (motion,) = recording.motions()
    ((start_ns, _),) = rises(motion.stamps_ns, motion.bodies.positions, None)
    assert start_ns > 20 * NS_PER_S


def real(data, name, pattern):
    files = (file for file in find_dataset(name, data) if re.match(pattern, file.name))
    return list(map(DATASETS[name].motion, sorted(files, key=lambda file: file.name)))


def test_real_walks_with_tracker_noise_keep_their_speed(data):
    errors_m_s, random = [], np.random.default_rng(0)
    for motion in real(data, "cmu", r"08_0[1-9]"):
        joints = motion.bodies.positions
        true_m_s = np.hypot(*(joints[-1] - joints[0])[Joint.PELVIS, :2]) / motion.duration_s
        noisy = replace(motion, bodies=Bodies.from_raw(random.normal(joints, 0.02)))
        errors_m_s += [speed - true_m_s for _, speed in measured(noisy.frames(), "speed_m_s")]
    assert len(errors_m_s) >= 6
    assert np.median(np.abs(errors_m_s)) < 0.05


def test_real_sensors_on_the_same_stretch_agree(data):
    walks = real(data, "gist-gait", "human2_normal")
    speeds_m_s = [speed for m in walks for _, speed in measured(m.frames(), "speed_m_s")]
    assert len(speeds_m_s) == 6
    assert speeds_m_s[::2] == pytest.approx(speeds_m_s[1::2], abs=0.05)
