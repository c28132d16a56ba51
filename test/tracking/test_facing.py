import math
from dataclasses import replace

import numpy as np
import pytest

from har_ros.features import describe_frames
from har_ros.models import load_model
from har_ros.recognition import Recognizer
from har_ros.recognition.safety import AlertStore, SafetyMonitor, SafetySettings
from har_ros.sensors.moving_base import Viewpoint, seen_from
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Bodies, Joint
from har_ros.tracking import Tracker, facings_rad

#: A simulated heading counts from facing the sensor.
HEADING_RAD, FACING_RAD = 0.7, 0.7 - math.pi


def scene(*script):
    return simulate([Person(script, heading_rad=HEADING_RAD, pause_s=1)], rate_hz=10)


def last_facing_rad(frames):
    *_, last = map(Tracker().track, frames)
    (facing_rad,) = facings_rad(last)
    return facing_rad


def points(angle_rad, expected_rad):
    return abs(math.remainder(angle_rad - expected_rad, math.tau)) < 0.15


@pytest.mark.parametrize(
    ("action", "turn_rad"),
    [("rest", 0), ("sit_down", 0), ("fall_forward", 0), ("fall_backward", math.pi)],
)
def test_people_face_where_their_chest_points_or_where_their_head_lies(action, turn_rad):
    assert points(last_facing_rad(scene(action)), FACING_RAD + turn_rad)


@pytest.mark.parametrize("action", ["rest", "fall_forward"])
def test_it_is_in_the_fixed_frame_while_the_pose_is_fresh_and_else_in_the_sensors(action):
    frames = list(seen_from(scene(action), Viewpoint(yaw_rad=0.5, pitch_rad=0.4)))
    assert points(last_facing_rad(frames), FACING_RAD)
    stale = [replace(f, sensor_pose=replace(f.sensor_pose, stale=True)) for f in frames]
    assert points(last_facing_rad(stale), FACING_RAD - 0.5)


def test_it_is_unknown_without_shoulders():
    frame = scene("rest")[0]
    positions = frame.bodies.positions.copy()
    positions[:, Joint.LEFT_SHOULDER] = np.nan
    assert math.isnan(last_facing_rad([replace(frame, bodies=Bodies.from_raw(positions))]))


def test_each_activity_has_its_own_persons_facing():
    people = [Person(place=(3, y), heading_rad=y, id=n) for n, y in enumerate((-1, 1), 1)]
    frames = describe_frames([Tracker().track(simulate(people, rate_hz=2)[0])])
    ((_, (first, second), _),) = Recognizer(load_model()).push(frames)
    assert points(first.facing_rad, math.pi - 1)
    assert points(second.facing_rad, math.pi + 1)


def test_alerts_keep_it_through_a_restart(tmp_path):
    monitor, store = SafetyMonitor(), AlertStore(tmp_path / "alerts.json")
    (fall,) = [alert for frame in scene("fall_backward") for alert in monitor.push(frame)]
    store.save(monitor.open_alerts, monitor.incidents, monitor.now_ns)
    saved = store.load()
    assert (saved.alerts, saved.damage) == ([fall], "")

    restarted = SafetyMonitor(SafetySettings(on_floor_after_s=3), saved.alerts, saved.incidents)
    lost, on_floor = restarted.sensor_lost(5, 0)
    assert math.isnan(lost.facing_rad)
    assert points(fall.facing_rad, HEADING_RAD)
    assert points(on_floor.facing_rad, HEADING_RAD)
