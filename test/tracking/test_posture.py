import numpy as np
import pytest
from watching import public_set, scene

from har_ros.skeleton import Joint
from har_ros.tracking.posture import postures

LEGS = [Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE]


@pytest.mark.parametrize("floor_z", [None, -1.0])
@pytest.mark.parametrize("lost", [[], LEGS[:2], LEGS[2:], LEGS[1::2], LEGS])
@pytest.mark.parametrize(
    ("action", "time_s", "posture"),
    [
        ("walk", 2.8, "standing"),
        ("sit_down", 4.5, "sitting"),
        ("fall_seated", 3.5, "sitting"),
        ("pick_up", 2.5, "bending"),
        ("fall_sideways", 4, "lying"),
        ("lie_down", 8, "lying"),
    ],
)
def test_simulated_postures_with_and_without_legs(action, time_s, posture, lost, floor_z):
    positions = scene(action, rate_hz=5, heading_rad=1.0)[int(5 * time_s)].bodies.positions.copy()
    positions[:, lost] = np.nan
    assert postures(positions, floor_z) == [posture]


def test_a_lost_trunk_is_unknown():
    assert postures(np.full((2, 20, 3), np.nan)) == ["unknown"] * 2
    assert postures(np.ones((1, 20, 3))) == ["unknown"]


def test_real_people_who_sit_and_stand(data):
    seated = {"working_on_computer", "talking_on_couch", "relaxing_on_couch"}
    for motion in public_set("cad60", data):
        found = postures(motion.bodies.positions[::10])
        right = {"sitting"} if motion.label in seated else {"standing", "bending"}
        assert np.mean([posture in right for posture in found]) > 0.9, motion.name
