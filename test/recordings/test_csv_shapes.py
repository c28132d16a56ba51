"""Tables with several people, a row for each joint, or no names."""

import numpy as np
import pytest
from recorded import STEP_NS, assert_same_frames, read, save, table, waving

from har_ros.errors import RecordingError
from har_ros.recordings.options import JOINT_ORDERS
from har_ros.skeleton import CORE_COUNT, CORE_JOINT_NAMES, JOINT_NAMES, Joint


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.csv"


@pytest.fixture
def clean(tmp_path):
    return read(save(tmp_path / "clean.csv", table()))


def crowd(column, lag_s, count=2, frames=12):
    """People side by side, each stamped `lag_s` after the one before."""
    poses = np.array([np.add(pose, (0, n, 0)) for pose in waving(frames) for n in range(count)])
    times = [f"{row * 0.04 + n * lag_s:.4f}" for row in range(frames) for n in range(count)]
    return table(poses=poses, time=times, **{column: list(range(1, count + 1)) * frames})


@pytest.mark.parametrize("column", ["person", "userId", "ID", "body_idx", "Skeleton Tracking ID"])
@pytest.mark.parametrize("lag_s", [0, 0.001])
def test_people_with_stamps_of_their_own_share_a_frame(path, column, lag_s):
    frames = read(save(path, crowd(column, lag_s, 3)))
    assert [(f.stamp_ns, f.ids) for f in frames] == [(n * STEP_NS, (1, 2, 3)) for n in range(12)]
    assert frames[5].bodies.positions[:, Joint.HEAD, 1].tolist() == [0, 1, 2]


def test_people_half_a_frame_apart_share_a_frame(path):
    frames = read(save(path, crowd("user", 0.02)))
    assert [sorted(frame.ids) for frame in frames[1:-1]] == [[1, 2]] * 11


def test_a_frame_may_span_two_blocks_of_rows(path):
    frames = read(save(path, crowd("user", 0.001, 3, 180)))
    assert {tuple(frame.bodies.positions[:, Joint.HEAD, 1]) for frame in frames} == {(0, 1, 2)}


def test_people_who_follow_each_other_keep_their_own_frames(path):
    frames = read(save(path, table(person=[1] * 6 + [2, 1, 2, 2, 2, 2])))
    assert [len(frame.ids) for frame in frames] == [1] * 12


@pytest.mark.parametrize("lag_s", [0, 0.001, 0.013])
@pytest.mark.parametrize("count", [2, 3])
def test_bodies_without_a_person_column_are_never_merged(path, lag_s, count):
    rows = crowd("wer", lag_s, count)
    with pytest.raises(RecordingError, match=r"take turns.*column named person"):
        read(save(path, [row[:-1] for row in rows]))
    for name in ("person", "wer"):
        frames = read(save(path, crowd(name, lag_s, count)))
        assert sorted(who for f in frames for who in f.ids) == sorted([*range(1, count + 1)] * 12)


def test_a_body_that_is_seen_half_as_often_is_not_merged(path):
    header, *rows = (row[:-1] for row in crowd("wer", 0.001, frames=24))
    with pytest.raises(RecordingError, match="take turns"):
        read(save(path, [header, *(row for n, row in enumerate(rows) if n % 4 != 3)]))


@pytest.mark.parametrize("prefix", ["body{}_", "Player {} ", "p{}."])
def test_bodies_side_by_side_are_people_and_an_empty_place_is_nobody(path, prefix):
    header, *rows = table()
    other = table(poses=np.add(waving(), (0, 1, 0)))[1:]
    names = [prefix.format(n) + name for n in range(3) for name in header[1:]]
    wide = [[*row, *["0"] * 45, *more[1:]] for row, more in zip(rows, other, strict=True)]
    frames = read(save(path, [["time", *names], *wide]))
    assert [frame.ids for frame in frames] == [(0, 2)] * 12
    assert frames[5].bodies.positions[:, Joint.HEAD, 1].tolist() == [0, 1]


@pytest.mark.parametrize("point", ["({}, {}, {})", '"[{} {} {}]"', "<{};{};{}>"])
def test_a_joint_may_be_written_as_a_point(path, clean, point):
    lines = [",".join([row[0], *[point] * 15]).format(*row[1:]) for row in table()[1:]]
    path.write_text("\n".join([",".join(["time", *CORE_JOINT_NAMES]), *lines]))
    assert_same_frames(read(path), clean)


def test_rows_may_name_their_joints_in_place_of_a_header(path, clean):
    row = ",".join(["{}", *(f"{joint},{{}},{{}},{{}}" for joint in CORE_JOINT_NAMES)])
    path.write_text("\n".join(row.format(*cells) for cells in table()[1:]))
    assert_same_frames(read(path), clean)


def test_a_table_of_the_upper_body_is_read_and_said_to_be_one(path, caplog):
    kept = [at for at, name in enumerate(table()[0]) if "knee" not in name and "ankle" not in name]
    frame = read(save(path, [[row[at] for at in kept] for row in table()]))[0]
    assert np.isfinite(frame.bodies.positions[0, :CORE_COUNT, 0]).sum() == CORE_COUNT - 4
    assert "upper body" in caplog.text


def test_a_second_body_that_comes_late_is_not_merged(path):
    alone = table(600, time=[row * 0.04 - 24 for row in range(600)], wer="1")
    with pytest.raises(RecordingError, match=r"line 60\d: the rows take turns"):
        read(save(path, alone + crowd("wer", 0.001)[1:]))


def test_an_id_that_numbers_the_rows_is_no_person(path, clean):
    assert_same_frames(read(save(path, table(id=range(12)))), clean)


@pytest.mark.parametrize("options", [{}, {"fps": 25}])
def test_places_that_hold_nobody_add_no_frames(path, options):
    header, *rows = crowd("body_id", 0.0001, 3)
    rows = [row if row[-1] == "2" else [row[0], *["0"] * 46] for row in rows]
    start = 1 if options else 0
    frames = read(save(path, [row[start:] for row in (header, *rows)]), **options)
    assert [(f.stamp_ns, f.ids) for f in frames] == [(n * STEP_NS, (2,)) for n in range(12)]


def joint_rows(cells, names=CORE_JOINT_NAMES):
    return [
        cells(frame, name, [f"{value:.3f}" for value in point])
        for frame, pose in enumerate(waving())
        for name, point in zip(names, pose[:CORE_COUNT], strict=True)
    ]


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [
        ("time,joint,x,y,z", lambda n, name, xyz: [n / 25, name, *xyz], {}),
        (
            "Timestamp,JointType,Position.X,Position.Y,Position.Z,Orientation.X,State",
            lambda n, name, xyz: [n * 40, f"JointType_{name.title()}", *xyz, 0.5, 2],
            {},
        ),
        ("frame,x,y,z,landmark_name", lambda n, name, xyz: [n, *xyz, name.upper()], {"fps": 25}),
        (
            "t,name,id,x,y,z",
            lambda n, name, xyz: [n / 25, name, 1 if name == "head" else name, *xyz],
            {},
        ),
        ("", lambda n, name, xyz: [name, *xyz, "Tracked"], {"fps": 25}),
        ("", lambda n, name, xyz: [f"00:00:00.{n * 40:03}", 1, name, *xyz], {}),
    ],
)
def test_a_row_for_each_joint_gives_the_same_frames(path, clean, header, cells, options):
    assert_same_frames(read(save(path, [header.split(","), *joint_rows(cells)]), **options), clean)


def test_rows_of_joints_may_mix_people_and_leave_joints_out(path):
    rows = joint_rows(lambda n, name, xyz: [n / 25, name, *xyz])
    rows = [[*row, person] for row in rows for person in (7, 8) if (row[:2] != [0.04, "head"])]
    frames = read(save(path, [["time", "joint", "x", "y", "z", "body"], *rows]))
    assert {frame.ids for frame in frames} == {(7, 8)}
    assert [frame.bodies.confidence[0, Joint.HEAD] for frame in frames[:3]] == [1, 0, 1]


def in_order(layout):
    """For each frame, the cells of each of a tracker's joints."""
    order = [JOINT_NAMES.index(n) if n in CORE_JOINT_NAMES else 0 for n in JOINT_ORDERS[layout]]
    return [[[f"{value:.3f}" for value in point] for point in pose[order]] for pose in waving()]


def assert_same_limbs(frames, clean):
    assert [frame.stamp_ns for frame in frames] == [frame.stamp_ns for frame in clean]
    for got, wanted in zip(frames, clean, strict=True):
        limbs = np.s_[0, Joint.LEFT_SHOULDER : CORE_COUNT]
        np.testing.assert_array_equal(got.bodies.positions[limbs], wanted.bodies.positions[limbs])


@pytest.mark.parametrize("layout", JOINT_ORDERS)
@pytest.mark.parametrize(
    "cells",
    [lambda n, xyz: xyz, lambda n, xyz: [*xyz, 2], lambda n, xyz: [float(n), *xyz]],
    ids=["xyz", "state", "index"],
)
def test_a_table_without_a_header_is_read_in_a_trackers_order(path, clean, caplog, layout, cells):
    rows = [
        [frame, frame / 25, *(cell for n, xyz in enumerate(joints) for cell in cells(n, xyz)), ""]
        for frame, joints in enumerate(in_order(layout))
    ]
    assert_same_limbs(read(save(path, rows), layout=layout), clean)
    assert not caplog.text
    assert_same_limbs(read(path), clean)
    assert f"--layout {layout}" in caplog.text


@pytest.mark.parametrize("layout", JOINT_ORDERS)
def test_numbered_joints_are_read_in_a_trackers_order(path, clean, layout):
    frames = in_order(layout)
    header = [f"{axis}{n + 1}" for n in range(len(frames[0])) for axis in "xyz"]
    rows = [[cell for xyz in joints for cell in xyz] for joints in frames]
    assert_same_limbs(read(save(path, [header, *rows]), fps=25), clean)
    rows = [[at / 25, n, *xyz] for at, joints in enumerate(frames) for n, xyz in enumerate(joints)]
    assert_same_limbs(read(save(path, [["time", "JointID", *"xyz"], *rows])), clean)


def test_numbers_that_make_no_body_are_refused(path):
    with pytest.raises(RecordingError, match="make no body"):
        read(save(path, np.random.default_rng(0).lognormal(0, 3, (20, 76)).round(3).tolist()))
    rows = [[cell for xyz in joints for cell in xyz] for joints in in_order("kinect_v2")]
    with pytest.raises(RecordingError, match="no body in the order of azure"):
        read(save(path, rows), layout="azure", fps=25)


def test_a_body_of_odd_proportions_needs_the_layout_named(path):
    poses = np.array(in_order("azure"), float)
    ankles = [JOINT_ORDERS["azure"].index(f"{side}_ankle") for side in ("left", "right")]
    poses[:, ankles, 2] -= 0.6
    save(path, poses.reshape(12, -1).round(3).tolist())
    with pytest.raises(RecordingError, match="pass --layout azure"):
        read(path, fps=25)
    assert len(read(path, fps=25, layout="azure")) == 12


@pytest.mark.parametrize("shape", ["time last", "a row for each joint"])
def test_bare_numbers_in_other_shapes(path, clean, shape):
    order = [JOINT_NAMES.index(joint) for joint in JOINT_ORDERS["openni"]]
    timed = [(f"{row * 0.04:.2f}", pose[order]) for row, pose in enumerate(waving())]
    rows = [[*pose.ravel(), time] for time, pose in timed]
    if shape != "time last":
        rows = [[time, n, *point] for time, pose in timed for n, point in enumerate(pose)]
    assert_same_frames(read(save(path, rows), layout="openni"), clean)
