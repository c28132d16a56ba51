"""Bags as other programs and older distributions write them."""

import shutil
import sqlite3
import tempfile
from contextlib import closing

import numpy as np
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from poses import pose
from recorded import assert_same_frames, busy_frames, read, waving
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation
from trackers import as_reported

from har_ros.errors import RecordingError
from har_ros.recordings import RosbagRecorder, open_recording, open_recordings, write_recording
from har_ros.recordings.rosbag import storage
from har_ros.recordings.rosbag.serialising import serialise, typestore
from har_ros.recordings.rosbag.tf import tree
from har_ros.skeleton import CORE_JOINT_NAMES, MIRRORED_JOINTS, Joint
from har_ros.skeleton.azure_markers import MARKER_ARRAY_TYPE
from har_ros.skeleton.layouts import AZURE
from har_ros.skeleton.messages import SKELETON_TYPE

TF = "tf2_msgs/msg/TFMessage"
ROS1 = get_typestore(Stores.ROS1_NOETIC)
ROS1.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF))
FOXY = get_typestore(Stores.ROS2_FOXY)
STEP_NS = 33_000_000
UNTURNED = Rotation.identity()


def blank(store, kind):
    values = {}
    for name, (node, detail) in store.fielddefs[kind][1]:
        if node.name == "NAME":
            values[name] = blank(store, detail)
        elif node.name == "BASE":
            values[name] = "" if detail[0] == "string" else 0
        else:
            values[name] = []
    return store.types[kind](**values)


def write_bag(path, store, kind, topics, packing=None):
    """A ROS 1 bag or an SQLite one, by the store. `topics` gives the messages of each."""
    writer = rosbag1.Writer(path) if store is ROS1 else rosbag2.Writer(path, version=8)
    if packing:
        writer.set_compression(packing)
    to_bytes = store.serialize_ros1 if store is ROS1 else store.serialize_cdr
    with writer:
        for topic, messages in topics.items():
            connection = writer.add_connection(topic, kind, typestore=store)
            for number, message in enumerate(messages, 1):
                writer.write(connection, number, to_bytes(message, kind))
    return path


def marker_bag(path, store, packing=None):
    markers = []
    for joint, point in enumerate(as_reported(AZURE, pose())[0][0] / 1000):
        markers.append(marker := blank(store, "visualization_msgs/msg/Marker"))
        marker.id = 300 + joint
        marker.pose.position.x, marker.pose.position.y, marker.pose.position.z = point
    topics = {"/body_tracking_data": [store.types[MARKER_ARRAY_TYPE](markers)] * 2}
    return write_bag(path, store, MARKER_ARRAY_TYPE, topics, packing)


def assert_two_poses(path):
    positions = [frame.bodies.positions for frame in read(path)]
    np.testing.assert_allclose(positions, [pose().positions] * 2, atol=1e-6)


@pytest.mark.parametrize("plugin", rosbag2.StoragePlugin)
@pytest.mark.parametrize("mode", [rosbag2.CompressionMode.FILE, rosbag2.CompressionMode.MESSAGE])
def test_a_compressed_bag_is_read_and_left_as_it_is(tmp_path, monkeypatch, plugin, mode):
    writer = rosbag2.Writer(tmp_path / "bag", version=8, storage_plugin=plugin)
    writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    with writer:
        topic = writer.add_connection("/s", SKELETON_TYPE, typestore=typestore())
        for number, frame in enumerate(busy_frames()):
            writer.write(topic, number, serialise(frame, number))
    for packed in (tmp_path / "bag").glob("*.zstd"):
        packed.with_suffix("").write_bytes(b"what a player left")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = sorted(tmp_path.rglob("*"))
    assert_same_frames(read(tmp_path / "bag"), busy_frames(), labelled=False)
    assert sorted(tmp_path.rglob("*")) == before


def test_another_bag_that_lies_in_a_bags_folder_is_not_a_part_of_it(tmp_path):
    write_recording(busy_frames(), tmp_path / "bag")
    write_recording(busy_frames()[:2], tmp_path / "bag" / "keep.mcap")
    assert [len(list(each.frames())) for each in open_recordings(tmp_path / "bag")] == [12, 2]


def test_an_sqlite_bag_is_read_inside_a_zip(tmp_path):
    write_recording(busy_frames(), tmp_path / "bag", sqlite=True)
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "bag")
    assert_same_frames(read(archive), busy_frames())


def test_a_file_that_unpacks_without_end_is_refused(tmp_path):
    (tmp_path / "a.db3.zstd").write_bytes(zstandard.compress(bytes(2**20)) * 100)
    with pytest.raises(RecordingError, match="unpacks to over the limit"):
        read(tmp_path / "a.db3.zstd")


def test_what_is_left_of_a_cut_file_is_read_in_another_folder_as_advised(tmp_path):
    with RosbagRecorder(tmp_path / "bag") as bag:
        bag.write(serialise(busy_frames()[0], 1), 0)
    file = tmp_path / "bag" / "bag_0.mcap"
    file.write_bytes(file.read_bytes()[:-50])
    with pytest.raises(RecordingError, match="copy the file alone into another folder"):
        read(tmp_path / "bag")
    assert len(read(shutil.copy(file, tmp_path))) == 1


@pytest.mark.parametrize("packing", [None, *rosbag1.Writer.CompressionFormat])
def test_a_ros_1_bag_is_read_within_the_limit(tmp_path, monkeypatch, packing):
    assert_two_poses(bag := marker_bag(tmp_path / "old.bag", ROS1, packing))
    monkeypatch.setattr(storage, "MAX_RECORD_BYTES", 8000)
    with pytest.raises(RecordingError, match="a chunk is over the limit"):
        read(bag)


def test_markers_of_an_older_distribution_are_read_with_or_without_their_definition(tmp_path):
    assert_two_poses(bag := marker_bag(tmp_path / "bag", FOXY))
    with closing(sqlite3.connect(bag / "bag.db3")) as database:
        database.execute("DROP TABLE message_definitions")
    assert_two_poses(bag)


def test_markers_are_read_by_a_definition_that_no_distribution_has(tmp_path):
    store, kind = get_typestore(Stores.EMPTY), "visualization_msgs/msg/Marker"
    own = get_types_from_msg(
        "string extra\nstd_msgs/Header header\nint32 id\ngeometry_msgs/Pose pose", kind
    )
    store.register(FOXY.fielddefs | own)
    assert_two_poses(marker_bag(tmp_path / "bag", store))


def tf_bag(path, moving, static=(), store=FOXY):
    """Each message is a list of a stamp, a parent, a child, a position and a rotation."""

    def stamped(stamp_ns, parent, child, position, turn=UNTURNED):
        link = blank(store, "geometry_msgs/msg/TransformStamped")
        link.header.stamp.sec, link.header.stamp.nanosec = divmod(stamp_ns, 10**9)
        link.header.frame_id, link.child_frame_id = parent, child
        p, q = link.transform.translation, link.transform.rotation
        (p.x, p.y, p.z), (q.x, q.y, q.z, q.w) = position, turn.as_quat()
        return link

    topics = {
        topic: [store.types[TF]([stamped(*link) for link in links]) for links in messages]
        for topic, messages in (("/tf", moving), ("/tf_static", [static]))
    }
    return write_bag(path, store, TF, topics)


def openni(poses, people=(1,), parent="/openni_depth_frame"):
    """One message for each joint, each with its own stamp, among a robot's."""
    names = [name.replace("wrist", "hand").replace("ankle", "foot") for name in CORE_JOINT_NAMES]
    for row, points in enumerate(poses):
        for person in people:
            for joint, name in enumerate(names):
                stamp_ns = row * STEP_NS + (person * 15 + joint) * 20_000
                yield [(stamp_ns, parent, f"/{name}_{person}", points[joint])]
                yield [(stamp_ns, "torso_lift_link", "head_1_link", (0, 0, 1))]


def assert_poses(frames, poses):
    got = [frame.bodies.positions[0, :15] for frame in frames]
    np.testing.assert_allclose(got, np.array(poses)[:, :15], atol=1e-5)


@pytest.mark.parametrize("store", [FOXY, ROS1], ids=["ros2", "ros1"])
@pytest.mark.parametrize("sides", [slice(None), MIRRORED_JOINTS], ids=["own", "mirror"])
def test_openni_trackers_joints_become_frames_with_the_persons_own_sides(tmp_path, store, sides):
    frames = read(tf_bag(tmp_path / "a.bag", openni(waving(4)[:, sides], (1, 2)), store=store))
    assert [frame.ids for frame in frames] == [(1, 2)] * 4
    assert_poses(frames, waving(4))


def test_facing_away_from_the_origin_of_a_map_says_nothing_about_sides(tmp_path):
    poses = pose().positions - (6, 0, 0)
    assert_poses(read(tf_bag(tmp_path / "bag", openni(poses, parent="map"))), poses)


def test_someone_who_clearly_faces_away_keeps_their_sides(tmp_path):
    poses = waving(3) * (-1, -1, 1) + (6, 0, 0)
    assert_poses(read(tf_bag(tmp_path / "bag", openni(poses))), poses)


@pytest.mark.parametrize("parent", ["camera_optical_frame", "depth_camera_link"])
@pytest.mark.parametrize("is_optical", [True, False])
def test_upright_people_show_the_axes_whatever_the_frames_name(tmp_path, parent, is_optical):
    poses = waving(3)[..., [1, 2, 0]] * (-1, -1, 1) if is_optical else waving(3)
    assert_poses(read(tf_bag(tmp_path / "bag", openni(poses, parent=parent))), waving(3))


@settings(max_examples=10, deadline=None)
@given(st.tuples(*[st.floats(-0.4, 0.4)] * 3), st.floats(-2, 2))
def test_rep_155s_chain_is_followed_to_the_sensor_and_on_to_odom(tmp_path_factory, lean, bend):
    turn, elbow = Rotation.from_rotvec(lean), Rotation.from_rotvec([0, bend, 0])
    optical = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])
    static = [
        (0, "odom", "camera_link", (1, 2, 1.2)),
        (0, "camera_link", "optical", (0, 0, 0), optical),
    ]
    static += [
        (0, "waist_a7", "torso_a7", (0, 0, 0.5)),
        (0, "l_elbow_a7", "l_wrist_a7", (0, 0, -0.25)),
    ]
    links = [
        ("body_a7", "waist_a7", (0, 0, 0)),
        ("body_a7", "l_hip_a7", (0, 0.1, 0)),
        ("torso_a7", "r_shoulder_a7", (0, -0.2, 0)),
        ("torso_a7", "l_y_shoulder_a7", (0, 0.2, 0)),
        ("l_y_shoulder_a7", "l_shoulder_a7", (0, 0, 0)),
        ("l_shoulder_a7", "l_elbow_a7", (0, 0, -0.3), elbow),
    ]
    root = ("optical", "body_a7", (0, 0, 3), optical.inv() * turn)
    moving = [[(n * STEP_NS, *link) for link in part] for n in (90, 91) for part in (links, [root])]
    recording = open_recording(tf_bag(tmp_path_factory.mktemp("tf") / "bag", moving, static))
    _, frame = recording.frames()
    assert recording.person_name(*frame.ids) == "a7"
    wrist = np.add((0, 0.2, 0.2), elbow.apply([0, 0, -0.25]))
    wanted = turn.apply([wrist, (0, 0, 0.5), (0, 0, 0.25)]) + np.array([3, 0, 0])
    got = frame.bodies.positions[0, [Joint.LEFT_WRIST, Joint.NECK, Joint.TORSO]]
    np.testing.assert_allclose(got, wanted, atol=1e-5)
    place = frame.sensor_pose
    np.testing.assert_allclose(
        [*place.position, *place.orientation], [1, 2, 1.2, 0, 0, 0, 1], atol=1e-6
    )


def test_a_robots_own_frames_are_nobody(tmp_path):
    names = ["body_link", "l_shoulder_link", "r_shoulder_link", "l_hip_link", "r_hip_link"]
    bag = tf_bag(tmp_path / "bag", [[(0, "base", name, (1, 0, 1)) for name in names]])
    with pytest.raises(RecordingError, match=r"no SkeletonFrame .* or TF frames of a body"):
        read(bag)


def test_a_tree_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "MAX_TF_FRAMES", 10)
    with pytest.raises(RecordingError, match="over 10 TF frames"):
        read(tf_bag(tmp_path / "bag", openni(waving(1))))
