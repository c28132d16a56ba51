import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import norm
from poses import pose, positions
from trackers import as_reported

from har_ros.features import describe
from har_ros.features.angles import ALPHA, PHI, THETA, joint_angles, mirrored_order, segment_angles
from har_ros.skeleton import NO_BODIES, Bodies
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.layouts import AZURE, KINECT_V1, KINECT_V2, OPENNI

pytestmark = pytest.mark.filterwarnings("error")

# Orientation vectors in a T-pose: forward (-x), plus up, plus along the segment.
TRUNK, RIGHT_ARM = (-1, 0, 2), (-1, 1, 1)
JOINTS_OF_ANGLES = [tuple(joints) for family in (THETA, PHI, ALPHA) for joints in family]
any_seed = given(seed=st.integers(0, 2**32 - 1))
briefly = settings(max_examples=20, deadline=None)


def degrees(bodies):
    """θ, φ and α of one body, each by its joints."""
    values = iter(np.degrees(joint_angles(bodies)[0]))
    return [{tuple(joints): next(values) for joints in family} for family in (THETA, PHI, ALPHA)]


def random_positions(seed, count=4):
    return positions() + np.random.default_rng(seed).normal(0, 0.08, (count, 20, 3))


def between(a, b):
    return pytest.approx(np.degrees(np.arccos(np.dot(a, b) / norm(a) / norm(b))), abs=0.02)


def test_t_pose():
    theta, phi, alpha = degrees(pose())
    trunk_to_arm = between(TRUNK, RIGHT_ARM)
    unbent = pytest.approx(0, abs=0.02)
    assert (
        list(theta.values())
        == [trunk_to_arm] * 2 + [unbent] * 2 + [trunk_to_arm] * 2 + [unbent] * 2
    )
    inwards, outwards = between(RIGHT_ARM, (0, -1, 0)), between(RIGHT_ARM, (0, 1, 0))
    to_hip, square = between(TRUNK, (0, 0.1, -0.25)), pytest.approx(90, abs=0.02)
    assert (
        list(phi.values())
        == [inwards, outwards, inwards, outwards, inwards] * 2 + [to_hip, square, square] * 2
    )
    at_hip = 180 - np.degrees(np.arctan(0.1 / 0.25))
    assert list(alpha.values()) == pytest.approx([at_hip, 180, at_hip, 180], abs=0.02)


def test_right_forearm_pointing_at_the_sensor():
    theta, phi, _ = degrees(pose(right_wrist=(2.75, 0.5, 0.45)))
    # A quarter turn about the vertical takes outwards to forwards, and forwards to inwards.
    forearm = (-1, -1, 1)
    assert theta[J.RIGHT_SHOULDER, J.RIGHT_ELBOW] == between(RIGHT_ARM, forearm)
    assert theta[J.HEAD, J.RIGHT_WRIST] == between(TRUNK, forearm)
    assert theta[J.LEFT_SHOULDER, J.LEFT_ELBOW] == pytest.approx(0, abs=0.02)
    assert phi[J.RIGHT_ELBOW, J.RIGHT_SHOULDER] == between(forearm, (0, -1, 0))


def test_left_thigh_level_as_in_sitting():
    theta, phi, alpha = degrees(pose(left_knee=(2.55, -0.1, -0.05), left_ankle=(2.55, -0.1, -0.47)))
    assert theta[J.LEFT_HIP, J.LEFT_KNEE] == pytest.approx(90, abs=0.01)
    assert alpha[J.TORSO, J.LEFT_HIP, J.LEFT_KNEE] == pytest.approx(90, abs=0.01)
    assert alpha[J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE] == pytest.approx(90, abs=0.01)
    # The front of the thigh now faces up.
    assert phi[J.LEFT_HIP, J.TORSO] == between((0, 0, 1), (0, 0.1, 0.25))


def test_measured_roll_shows_though_no_joint_moves():
    orientations = np.tile(quat.IDENTITY, (1, 20, 1))
    orientations[0, J.RIGHT_ELBOW] = quat.about(np.array([0, 1, 0]), np.pi / 2)
    rolled = Bodies.from_raw(positions()[None], orientations)
    assert degrees(rolled)[0][J.RIGHT_SHOULDER, J.RIGHT_ELBOW] == between(RIGHT_ARM, (1, 1, 1))
    assert describe(rolled).measured.all()
    assert not describe(pose()).measured.any()
    flipped = Bodies.from_raw(positions()[None], -orientations)
    assert np.array_equal(joint_angles(flipped), joint_angles(rolled))


def test_thirteen_angles_of_a_bent_arm():
    angles = np.degrees(segment_angles(positions(right_wrist=(3.0, 0.5, 0.7))[None])[0])
    at_hip = 158.2
    expected = [180, 90, 90, 180, 180, 180, 90, at_hip, at_hip, at_hip, 180, at_hip, 180]
    assert angles == pytest.approx(expected, abs=0.01)


@briefly
@any_seed
def test_moving_turning_and_scaling_change_no_angle(seed):
    random = np.random.default_rng(seed)
    joints = random_positions(seed)
    bodies = Bodies.from_raw(joints)
    scaled = Bodies.from_raw(joints * random.uniform(0.5, 2), bodies.orientations)
    moved = scaled.moved(quat.unit(random.normal(size=4)), random.normal(0, 3, 3))
    assert joint_angles(moved) == pytest.approx(joint_angles(bodies), abs=1e-3)
    assert segment_angles(moved.positions) == pytest.approx(segment_angles(joints), abs=1e-3)


@briefly
@any_seed
def test_derived_angles_do_not_depend_on_heading(seed):
    bodies = Bodies.from_raw(random_positions(seed))
    turned = bodies.moved(quat.about(np.array([0, 0, 1]), seed % 360)).with_derived_orientations()
    assert joint_angles(turned) == pytest.approx(joint_angles(bodies), abs=1e-3)


@briefly
@any_seed
def test_mirroring_swaps_sides_and_twice_changes_nothing(seed):
    bodies = Bodies.from_raw(random_positions(seed))
    angles, mirrored = joint_angles(bodies), joint_angles(bodies.mirrored())
    assert mirrored_order(28)[:4].tolist() == [1, 0, 3, 2]
    assert mirrored == pytest.approx(angles[:, mirrored_order(28)], abs=1e-5)
    thirteen = segment_angles(bodies.positions)[:, mirrored_order(13)]
    assert segment_angles(bodies.mirrored().positions) == pytest.approx(thirteen, abs=1e-5)
    assert np.array_equal(joint_angles(bodies.mirrored().mirrored()), angles)


@pytest.mark.parametrize("layout", [KINECT_V1, KINECT_V2, AZURE, OPENNI], ids=lambda x: x.name)
def test_every_sensor_format_gives_the_same_angles(layout):
    bodies = Bodies.from_raw(random_positions(1))
    received = layout.to_bodies(*as_reported(layout, bodies))
    assert joint_angles(received) == pytest.approx(joint_angles(bodies), abs=1e-3)


def test_a_lost_wrist_spoils_only_the_angles_of_that_forearm():
    angles = joint_angles(pose(left_wrist=(np.nan,) * 3))[0]
    assert [JOINTS_OF_ANGLES[i] for i in np.flatnonzero(np.isnan(angles))] == [
        (J.LEFT_SHOULDER, J.LEFT_ELBOW),
        (J.HEAD, J.LEFT_WRIST),
        (J.LEFT_ELBOW, J.LEFT_SHOULDER),
        (J.LEFT_ELBOW, J.LEFT_WRIST),
        (J.LEFT_WRIST, J.LEFT_ELBOW),
    ]


def test_joints_in_one_place_give_nan():
    alpha = degrees(pose(left_ankle=(3.0, -0.1, -0.5)))[2]
    assert np.isnan(alpha[J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE])


def test_a_body_gives_the_same_bits_alone_and_in_a_block():
    joints = random_positions(2, count=200)
    joints[np.random.default_rng(0).random((200, 20)) < 0.03] = np.nan
    bodies = Bodies.from_raw(joints)
    block = describe(bodies)
    for row in range(len(bodies)):
        alone = describe(bodies[row : row + 1])
        assert np.array_equal(alone.angles[0], block.angles[row], equal_nan=True)
        assert np.array_equal(alone.spherical[0], block.spherical[row], equal_nan=True)


def test_an_empty_room_has_empty_features():
    features = describe(NO_BODIES)
    assert (features.angles.shape, features.spherical.shape) == ((0, 28), (0, 20, 3))
