import os
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from mcap.writer import CompressionType, IndexType
from mcap.writer import Writer as McapWriter
from poses import pose
from recorded import assert_same_frames, busy_frames, read
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer
from trackers import as_reported

from har_ros.errors import RecordingError
from har_ros.recordings import RosbagRecorder, open_recordings, write_recording
from har_ros.recordings.rosbag import bag as bag_module
from har_ros.recordings.rosbag.serialising import serialise, typestore
from har_ros.skeleton.azure_markers import MARKER_ARRAY_TYPE
from har_ros.skeleton.layouts import AZURE
from har_ros.skeleton.messages import SKELETON_TYPE

FRAMES = busy_frames()
MESSAGES = [serialise(frame, number) for number, frame in enumerate(FRAMES, 1)]
ONLY_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs signals and limits")


def foreign_bag(path, topics, plugin=StoragePlugin.MCAP):
    """`topics` gives the type and the serialised messages of each."""
    with Writer(path, version=9, storage_plugin=plugin) as writer:
        for topic, (kind, messages) in topics.items():
            connection = writer.add_connection(topic, kind, typestore=typestore())
            for arrival_ns, data in enumerate(messages):
                writer.write(connection, arrival_ns, data)
    return path


def recorded(path, **options):
    with RosbagRecorder(path, **options) as bag:
        for frame, data in zip(FRAMES, MESSAGES, strict=True):
            bag.write(data, frame.stamp_ns)
    return path


def chunked(path, **options):
    """An MCAP file in which some chunks hold only another topic."""
    writer = McapWriter(str(path), chunk_size=4000, **options)
    writer.start()
    channel = writer.register_channel("/s", "cdr", writer.register_schema(SKELETON_TYPE, "", b""))
    other = writer.register_channel("/image", "cdr", writer.register_schema("Image", "", b""))
    for data in MESSAGES:
        writer.add_message(channel, 0, data, 0)
        for _ in range(2):
            writer.add_message(other, 0, bytes(4000), 0)
    writer.finish()
    return path


def marker_array(points_m):
    store, kind = typestore(), "visualization_msgs/msg/Marker"
    markers = []
    for joint, point in enumerate(points_m):
        marker = blank(kind)
        marker.id = 300 + joint
        marker.pose.position.x, marker.pose.position.y, marker.pose.position.z = point
        markers.append(marker)
    return store.serialize_cdr(store.types[MARKER_ARRAY_TYPE](markers), MARKER_ARRAY_TYPE)


def blank(kind):
    """A message whose every field is zero or empty."""
    values = {}
    for name, (node, detail) in typestore().fielddefs[kind][1]:
        if node.name == "NAME":
            values[name] = blank(detail)
        elif node.name == "BASE":
            values[name] = "" if detail[0] == "string" else 0
        else:
            values[name] = [] if detail[0][0].name == "NAME" else np.zeros(0, detail[0][1][0])
    return typestore().types[kind](**values)


@pytest.mark.parametrize(
    ("name", "sqlite"), [("bag", False), ("bag", True), ("one.mcap", False), ("one.db3", False)]
)
def test_bag_to_csv_to_bag_loses_nothing(tmp_path, name, sqlite):
    write_recording(FRAMES, tmp_path / name, sqlite=sqlite)
    write_recording(read(tmp_path / name), tmp_path / "middle.csv")
    write_recording(read(tmp_path / "middle.csv"), tmp_path / name, overwrite=True, sqlite=sqlite)
    assert_same_frames(read(tmp_path / name), FRAMES)


@pytest.mark.parametrize("how", ["mcap", "sqlite", "recorder"])
def test_another_reader_needs_nothing_but_the_bag(tmp_path, how):
    if how == "recorder":
        recorded(tmp_path / "bag")
    else:
        write_recording(FRAMES, tmp_path / "bag", sqlite=how == "sqlite")
    with AnyReader([tmp_path / "bag"]) as reader:
        assert list(reader.topics) == ["/har/skeletons"]
        messages = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
    assert [message.sequence for message in messages] == list(range(1, 13))
    assert [tuple(message.ids.tolist()) for message in messages] == [frame.ids for frame in FRAMES]


@pytest.mark.parametrize("compression", CompressionType)
def test_compressed_chunks_are_read(tmp_path, compression):
    path = chunked(tmp_path / "one.mcap", compression=compression)
    assert_same_frames(read(path), FRAMES, labelled=False)


@pytest.mark.parametrize(
    "options",
    [
        {"index_types": IndexType.NONE},
        {"index_types": IndexType.CHUNK},
        {"use_statistics": False},
        {"repeat_schemas": False, "repeat_channels": False},
    ],
    ids=str,
)
def test_every_part_of_an_index_is_optional(tmp_path, options):
    path = chunked(tmp_path / "one.mcap", **options)
    assert_same_frames(read(path), FRAMES, labelled=False)


def test_a_damaged_index_costs_nothing_and_a_damaged_chunk_is_refused(tmp_path):
    path = chunked(tmp_path / "one.mcap", compression=CompressionType.NONE)
    whole = path.read_bytes()
    path.write_bytes(whole[:-28] + b"\xff" * 8 + whole[-20:])
    assert len(read(path)) == len(FRAMES)
    path.write_bytes(whole.replace(MESSAGES[3], MESSAGES[4]))
    with pytest.raises(RecordingError, match="damaged"):
        read(path)


def test_a_chunk_that_was_being_filled_ends_the_bag(tmp_path):
    whole = recorded(tmp_path / "one.mcap").read_bytes()
    end = whole.index(MESSAGES[-1]) + len(MESSAGES[-1])
    (tmp_path / "one.mcap").write_bytes(whole[:end] + struct.pack("<BQ400x", 6, 2**64 - 1))
    assert len(read(tmp_path / "one.mcap")) == len(FRAMES)


@pytest.mark.parametrize("kind", ["mcap", "db3"])
@pytest.mark.parametrize("name", ["take #1?", "a.bag", "a.mcap", "a.db3", "a.txt"])
def test_a_bag_opens_under_any_name(tmp_path, kind, name):
    write_recording(FRAMES, tmp_path / f"one.{kind}")
    assert len(read((tmp_path / f"one.{kind}").rename(tmp_path / name))) == len(FRAMES)


def test_messages_that_are_still_in_the_write_ahead_log_are_read(tmp_path):
    write_recording(FRAMES[:1], tmp_path / "one.db3")
    with closing(sqlite3.connect(tmp_path / "one.db3", isolation_level=None)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute("INSERT INTO messages VALUES (2, 1, 0, ?)", MESSAGES[1:2])
        assert len(read(tmp_path / "one.db3")) == 2


def test_the_files_of_a_split_bag_are_one_recording_in_their_order(tmp_path):
    (tmp_path / "bag").mkdir()
    for number, frame in enumerate(FRAMES):
        with RosbagRecorder(tmp_path / "bag" / f"bag_{number}.mcap") as bag:
            bag.write(serialise(frame, number), 0)
    assert_same_frames(read(tmp_path / "bag"), FRAMES, labelled=False)


def test_a_folder_of_bags_is_a_recording_for_each(tmp_path):
    for name in ("a", "b.mcap", "c.mcap"):
        recorded(tmp_path / name)
    names = [Path(recording.name).name for recording in open_recordings(tmp_path)]
    assert names == ["a", "b.mcap", "c.mcap"]


@pytest.mark.parametrize("plugin", StoragePlugin)
def test_only_the_skeleton_topic_is_read(tmp_path, plugin):
    topics = {
        "/har/markers": (MARKER_ARRAY_TYPE, [marker_array([(1.0, 1.0, 1.0)])]),
        "/har/events": ("std_msgs/msg/String", [b"old labels"]),
        "/silent/skeletons": (SKELETON_TYPE, []),
        "/robot/bodies": (SKELETON_TYPE, MESSAGES),
    }
    assert_same_frames(read(foreign_bag(tmp_path / "bag", topics, plugin)), FRAMES, labelled=False)


def test_two_sensors_need_a_choice(tmp_path):
    topics = {"/a": (SKELETON_TYPE, MESSAGES), "/b": (SKELETON_TYPE, MESSAGES[:2])}
    bag = foreign_bag(tmp_path / "bag", topics)
    with pytest.raises(RecordingError, match=r"'/a', '/b'.*--topic"):
        read(bag)
    with pytest.raises(RecordingError, match="on /c; its topics are"):
        read(bag, topic="/c")
    assert len(read(bag, topic="b")) == 2


def test_azure_markers_are_found_among_other_markers(tmp_path):
    points_m = (as_reported(AZURE, pose())[0][0] / 1000).tolist()
    topics = {
        "/costmap": (MARKER_ARRAY_TYPE, [marker_array(points_m[:3])]),
        "/people": (MARKER_ARRAY_TYPE, [marker_array([]), marker_array(points_m)]),
    }
    empty, frame = read(foreign_bag(tmp_path / "bag", topics))
    assert (empty.ids, frame.ids) == ((), (3,))
    np.testing.assert_allclose(frame.bodies.positions, pose().positions, atol=1e-6)

    old = {
        "/body_tracking_data": (MARKER_ARRAY_TYPE, [marker_array([]), marker_array(points_m[:26])])
    }
    with pytest.raises(RecordingError, match="26 joints"):
        read(foreign_bag(tmp_path / "old", old))


def test_a_broken_message_is_skipped_with_a_warning(tmp_path, caplog):
    messages = [*MESSAGES[:3], MESSAGES[3][:200], b"", bytes(2**20 + 1), *MESSAGES[3:]]
    bag = foreign_bag(tmp_path / "bag", {"/s": (SKELETON_TYPE, messages)})
    assert_same_frames(read(bag), FRAMES, labelled=False)
    assert "skipped 3 messages" in caplog.text


def record_in_a_process(path, setup, end):
    (path.parent / "message").write_bytes(MESSAGES[0])
    script = f"""
import os, pathlib, resource, signal
from har_ros.recordings import RosbagRecorder
path = pathlib.Path({str(path)!r})
data = (path.parent / "message").read_bytes()
with RosbagRecorder(path) as bag:
    {setup}
    for number in range(40):
        bag.write(data, number * 33_000_000)
    {end}
"""
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)


@ONLY_POSIX
def test_a_killed_recorder_loses_nothing(tmp_path, caplog):
    ended = record_in_a_process(tmp_path / "bag", "", "os.kill(os.getpid(), signal.SIGKILL)")
    assert ended.returncode == -9
    assert not (tmp_path / "bag" / "metadata.yaml").exists()
    assert len(read(tmp_path / "bag")) == 40
    assert "was not closed" in caplog.text


@ONLY_POSIX
def test_a_full_disk_ends_the_recording_and_keeps_what_was_written(tmp_path):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))"
    ended = record_in_a_process(tmp_path / "bag", limit, "")
    count = len(read(tmp_path / "bag"))
    assert 10 < count < 40
    assert f"the {count} frames so far can still be read" in ended.stderr.splitlines()[-1]


@pytest.mark.parametrize("tail", [b"", bytes(4096)], ids=["cut", "zeros"])
def test_a_bag_may_end_anywhere(tmp_path, tail):
    whole = recorded(tmp_path / "one.mcap").read_bytes()
    ends = [whole.index(data) + len(data) for data in MESSAGES]
    for size in range(ends[0], len(whole), 397) if not tail else ends:
        (tmp_path / "one.mcap").write_bytes(whole[:size] + tail)
        assert len(read(tmp_path / "one.mcap")) == sum(end <= size for end in ends)


@pytest.mark.parametrize(("sqlite", "message"), [(False, "cut short"), (True, "damaged")])
def test_a_closed_bag_that_was_truncated_is_refused(tmp_path, sqlite, message):
    write_recording(FRAMES, tmp_path / "bag", sqlite=sqlite)
    file = next((tmp_path / "bag").glob("bag.*"))
    os.truncate(file, file.stat().st_size // 2)
    with pytest.raises(RecordingError, match=message):
        read(tmp_path / "bag")


def chunk_that_unpacks_to(size):
    chunk = struct.pack("<QQQII4sQ", 0, 0, size, 0, 4, b"zstd", 0)
    return b"\x89MCAP0\r\n" + struct.pack("<BQ", 6, len(chunk)) + chunk


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mcap", b"", "not a bag"),
        ("a.db3", b"time,head_x\n", "not a bag"),
        ("a.bag", b"#ROSBAG V2.0\n", "damaged"),
        ("a.db3.zstd", b"\x28\xb5\x2f\xfd", "not a bag"),
        ("a.mcap", b"\x89MCAP0\r\n", "holds no messages"),
        ("a.mcap", b"\x89MCAP0\r\n" + struct.pack("<BQ22x", 5, 2**40), "limit of 64 MiB"),
        ("a.mcap", chunk_that_unpacks_to(2**40), "limit of 64 MiB"),
    ],
)
def test_what_is_no_readable_bag_is_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RecordingError, match=message):
        read(tmp_path / name)


def test_a_bag_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(bag_module, "MAX_ROSBAG_BYTES", 1000)
    with pytest.raises(RecordingError, match="over the limit"):
        read(recorded(tmp_path / "bag"))
