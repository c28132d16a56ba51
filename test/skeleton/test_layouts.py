import io
import json
import zipfile

import numpy as np
import pytest
from poses import pose
from scipy.io import loadmat
from trackers import as_reported

from har_ros.errors import SensorError
from har_ros.features import describe
from har_ros.recordings import open_recording
from har_ros.skeleton import CORE_COUNT, Bodies, Joint
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.layouts import AZURE, KINECT_V1, KINECT_V2, OPENNI

LAYOUTS = pytest.mark.parametrize(
    "layout", [KINECT_V1, KINECT_V2, AZURE, OPENNI], ids=lambda layout: layout.name
)
TRUNK = [Joint.NECK, Joint.TORSO]
UPPER_LIMBS = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.LEFT_HIP, Joint.RIGHT_HIP]
LOWER_LIMBS = [Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW, Joint.LEFT_KNEE, Joint.RIGHT_KNEE]


def crooked():
    body = pose(
        right_elbow=(2.8, 0.3, 0.6), right_wrist=(2.7, 0.2, 0.8), left_knee=(2.7, -0.2, -0.4)
    )
    return body.moved(quat.about(quat.unit(np.array([0.1, 0.2, 1.0])), 0.5))


@pytest.mark.parametrize(
    ("layout", "slot", "point"),
    [
        (KINECT_V1, 10, (0.5, 0.7, 3.0)),
        (KINECT_V2, 10, (0.5, 0.7, 3.0)),
        (AZURE, 14, (-500, -700, 3000)),
        (OPENNI, 7, (-500, 700, 3000)),
    ],
)
def test_the_right_wrist_is_found_in_each_sdks_order_axes_and_units(layout, slot, point):
    raw = np.zeros((1, len(layout.slots), 3))
    raw[0, slot] = point
    found = layout.to_bodies(raw).positions[0]
    np.testing.assert_allclose(found[Joint.RIGHT_WRIST], (3.0, 0.5, 0.7), atol=1e-6)
    assert np.isfinite(found).sum() == 3


@LAYOUTS
def test_one_pose_gives_the_same_body_and_angles_from_every_format(layout):
    body = crooked()
    again = layout.to_bodies(*as_reported(layout, body))
    core = slice(CORE_COUNT)
    np.testing.assert_allclose(again.positions[:, core], body.positions[:, core], atol=1e-6)
    np.testing.assert_allclose(again.orientations[:, core], body.orientations[:, core], atol=1e-5)
    np.testing.assert_allclose(describe(again).angles, describe(body).angles, atol=2e-3)
    assert again.measured[0, TRUNK + UPPER_LIMBS + LOWER_LIMBS].all()


@LAYOUTS
def test_nobody_is_not_present_and_no_bodies_are_none(layout):
    count = len(layout.slots)
    raw = np.array([np.zeros((count, 3)), np.full((count, 3), np.nan), np.full((count, 3), np.inf)])
    assert not layout.to_bodies(raw, np.zeros((3, count, 4)), np.zeros((3, count))).present.any()
    assert len(layout.to_bodies(raw[:0], np.zeros((0, count, 4)))) == 0


def test_kinect_states_are_lost_inferred_and_seen():
    raw, _, states = as_reported(KINECT_V2, pose())
    states[0, 4:6] = 0, 1
    body = KINECT_V2.to_bodies(raw, states=states)
    assert body.confidence[0, Joint.LEFT_SHOULDER : Joint.LEFT_WRIST + 1].tolist() == [0, 0.5, 1]
    assert np.isnan(body.positions[0, Joint.LEFT_SHOULDER]).all()


def test_a_floor_plane_gives_the_same_heights_after_conversion():
    assert KINECT_V2.floor((0, 0.8, -0.6, 1.5)) == pytest.approx((-0.6, 0, 0.8, 1.5))
    assert AZURE.floor((0, -2, 0, 2400)) == pytest.approx((0, 0, 1, 1.2))
    assert KINECT_V2.floor((0, 0, 0, 0)) is None
    assert KINECT_V2.floor((0, 1, 0, np.nan)) is None


def test_another_number_of_joints_is_refused():
    with pytest.raises(SensorError, match="azure bodies have 32 joints"):
        AZURE.to_bodies(np.ones((1, 26, 3)))


def member(data, name, file):
    with zipfile.ZipFile(data / f"{name}.zip") as archive:
        return archive.read(f"{name}/{file}")


def kinectron(data):
    frames = json.loads(member(data, "kinectron-sample", "recorded_skeleton.json"))

    def values(prefix, axes):
        return np.array([[[j[prefix + a] for a in axes] for j in f["joints"]] for f in frames])

    return KINECT_V2.to_bodies(values("camera", "XYZ"), values("orientation", "XYZW"))


def azure(data):
    """The sample kept w, x and y only. Of the two possible z, the bone tells which is right."""
    file = member(data, "azure-kinect-sit-to-stand", "sts_NFOV_UNBINNED_720P_30fps.mat")
    sample = loadmat(io.BytesIO(file))
    wxy = sample["orientations"]
    z = np.sqrt(np.clip(1 - (wxy**2).sum(-1, keepdims=True), 0, 1))
    one, other = (
        AZURE.to_bodies(sample["joints"] * 1000, np.concatenate([wxy, sign * z], -1))
        for sign in (1, -1)
    )
    is_one = degrees_from_derived(one) < degrees_from_derived(other)
    orientations = np.where(is_one[..., None], one.orientations, other.orientations)
    return Bodies.from_raw(one.positions, orientations)


def from_set(path):
    return lambda data: Bodies.concatenate([f.bodies for f in open_recording(data / path).frames()])


def degrees_from_derived(bodies):
    alike = quat.dot(bodies.orientations, bodies.with_derived_orientations().orientations)
    return np.degrees(2 * np.arccos(np.abs(alike).clip(0, 1)))


@pytest.mark.parametrize(
    "load",
    [
        kinectron,
        azure,
        from_set("kimore.zip/kimore/CG/Expert/E_ID1/Es5"),
        from_set("cad60.zip/cad60/data1/0512172825.txt"),
    ],
    ids=["kinectron", "azure", "kimore", "cad60"],
)
def test_real_people_are_upright_face_the_sensor_and_turn_as_their_bones_do(data, load):
    bodies = load(data)
    joints = np.median(bodies.positions, axis=0)
    assert 1.5 < joints[Joint.TORSO, 0] < 4
    assert 1.0 < joints[Joint.HEAD, 2] - joints[Joint.LEFT_ANKLE, 2] < 1.9
    assert joints[Joint.RIGHT_SHOULDER, 1] - joints[Joint.LEFT_SHOULDER, 1] > 0.25

    # A wrong rest pose is off by 90° or 180°. Real limbs roll too, and a forearm a good deal.
    degrees = np.median(degrees_from_derived(bodies), axis=0)
    assert bodies.measured[:, TRUNK + UPPER_LIMBS + LOWER_LIMBS].all()
    assert degrees[TRUNK].max() < 15
    assert degrees[UPPER_LIMBS].max() < 60
    assert degrees[LOWER_LIMBS].max() < 88


def test_the_azure_sample_sits_down_with_its_knees_towards_the_sensor(data):
    joints = azure(data).positions
    seated = joints[joints[:, Joint.HEAD, 2].argmin()]
    assert seated[Joint.LEFT_HIP, 0] - seated[Joint.LEFT_KNEE, 0] > 0.2
