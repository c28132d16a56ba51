"""Files as people and spreadsheets save them give the same frames as a clean one."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from recorded import STEP_NS, assert_same_frames, read, save, table, waving

from har_ros.errors import RecordingError
from har_ros.skeleton import NS_PER_S, Joint

CLEAN = table(label="wave")
HEADER, *ROWS = CLEAN
DECIMAL_COMMAS = [[cell.replace(".", ",") for cell in row] for row in CLEAN]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.csv"


@pytest.fixture
def clean(tmp_path):
    return read(save(tmp_path / "clean.csv", CLEAN))


def renamed(rename):
    return [[rename(name) for name in HEADER], *ROWS]


def spelled(pattern, time="time"):
    def rename(name):
        joint, _, axis = name.rpartition("_")
        forms = {"Joint": joint.title().replace("_", ""), "JOINT": joint.upper()}
        text = pattern.format(joint=joint, axis=axis, AXIS=axis.upper(), **forms)
        return text if joint else {"time": time}.get(name, name)

    return renamed(rename)


def two_rows(*, spanning):
    joints = [name[:-2] if name.endswith("x") or not spanning else "" for name in HEADER[1:-1]]
    return [["time", *joints, "label"], ["", *"XYZ" * 15, ""]]


def beside(pattern, cell):
    more = [pattern.format(*name.rsplit("_", 1)) for name in HEADER[1:-1]]
    return [more + HEADER, *([cell] * 45 + row for row in ROWS)]


def as_rig():
    """Bones under Mixamo's names, in which a shoulder is the collar bone."""
    bones = {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand", "hip": "UpLeg", "knee": "Leg"}
    header, *rows = renamed(lambda name: "_".join(bones.get(w, w) for w in name.split("_")))
    collar = [f"{side}Shoulder_{axis}" for side in ("Left", "Right") for axis in "xyz"]
    return [collar + header, *(["3", "0", "0.4"] * 2 + row for row in rows)]


def kinect_name(name, **trunk):
    joint, _, axis = name.rpartition("_")
    words = reversed(trunk.get(joint, joint).split("_"))
    return "".join(word[:1].upper() + word[1:] for word in words) + f".{axis.upper()}"


@pytest.mark.parametrize(
    ("rows", "how"),
    [
        (DECIMAL_COMMAS, {"delimiter": ";"}),
        (DECIMAL_COMMAS, {}),
        (CLEAN, {"delimiter": "\t"}),
        (CLEAN, {"encoding": "utf-8-sig", "lineterminator": "\r\n"}),
        (CLEAN, {"lineterminator": "\r"}),
        (CLEAN, {"quoting": csv.QUOTE_ALL}),
        ([[f" {cell} " for cell in row] for row in CLEAN], {}),
        ([row[::-1] for row in CLEAN], {}),
        ([["", *row, "", ""] for row in CLEAN], {}),
        ([["Kitchen, time of day: noon"], [], ["sep=,"], *CLEAN], {}),
        ([HEADER, ["s", *["m"] * 45, "-"], *ROWS], {}),
        ([HEADER, [], *ROWS[:5], [""] * 47, HEADER, *ROWS[5:], []], {}),
        (renamed(lambda name: name.replace("_", " ").title()), {}),
        (renamed(lambda name: {"time": "Time (s)", "label": "LABEL"}.get(name, f"{name} [m]")), {}),
        (renamed(lambda name: kinect_name(name, torso="SpineMid")), {}),
        (renamed(lambda name: kinect_name(name, torso="Spine", neck="ShoulderCenter")), {}),
        (CLEAN, {"delimiter": " "}),
        (CLEAN, {"delimiter": "\t", "encoding": "utf-16"}),
        (spelled("joint{Joint}{AXIS}", time="TimeSpan"), {}),
        (spelled("{JOINT} ({axis})", time="elapsed_seconds"), {"delimiter": ";"}),
        (spelled("{axis}_{joint}"), {}),
        (spelled("{AXIS}{Joint}"), {}),
        (spelled("K4ABT_JOINT_{JOINT}.position[{axis}]"), {}),
        (spelled("body0/{Joint}Pos{AXIS}_m"), {}),
        (renamed(lambda name: name.replace("_", "").upper()), {}),
        (renamed(lambda name: name.replace("left_", "L").replace("right_", "r_")), {}),
        ([*two_rows(spanning=True), *ROWS], {}),
        ([*two_rows(spanning=False), *ROWS[:5], *two_rows(spanning=False), *ROWS[5:]], {}),
        ([*two_rows(spanning=False)[::-1], *ROWS], {}),
        ([["Take 1"], *two_rows(spanning=True), ["s", *["m"] * 45, ""], *ROWS], {}),
        (beside("{}_orientation_{}", "0.5"), {}),
        (beside("color_{}_{}", "512"), {}),
        (renamed(lambda name: name.replace("wrist", "hand").replace("ankle", "foot")), {}),
        (spelled("{Joint}.T{axis}", time="时间"), {}),
        (spelled("{joint}_{axis}pos", time="Heure"), {}),
        (renamed(lambda name: name.translate(str.maketrans("xyz", "012"))), {}),
        (renamed(lambda name: name[-1] if name[-2:] in ("_y", "_z") else name), {}),
        ([two_rows(spanning=True)[0], *ROWS], {}),
        (
            [
                ["joint", *two_rows(spanning=False)[0][1:]],
                ["axis", *"xyz" * 15, ""],
                ["time", *[""] * 46],
                *ROWS,
            ],
            {},
        ),
        (
            [
                two_rows(spanning=True)[0],
                ["", *(f"{a}{n}" for n in range(15) for a in "XYZ"), ""],
                *ROWS,
            ],
            {},
        ),
        ([["#", *HEADER], *ROWS], {"delimiter": " "}),
        ([*CLEAN[:5], ["# paused 2 s"], *CLEAN[5:], ["End of recording"]], {}),
        (as_rig(), {}),
        (beside("{}.proj.{}", "0.5"), {}),
        (beside("{}_p{}", "512"), {}),
    ],
)
def test_the_same_frames_come_from_another_spelling(path, clean, rows, how):
    assert_same_frames(read(save(path, rows, **how)), clean)


def test_kinect_v2s_spine_shoulder_is_our_neck(path, clean):
    header = [kinect_name(name, neck="SpineShoulder") for name in HEADER]
    rows = [[*header, "Neck.X", "Neck.Y", "Neck.Z"], *([*row, "3", "0", "0.55"] for row in ROWS)]
    assert_same_frames(read(save(path, rows)), clean)


@pytest.mark.parametrize(
    ("pattern", "start_s"),
    [
        ("2024-05-31T14:30:00.{:03}Z", 1717165800),
        ("2024-05-31 14:30:00,{:03}000000", 1717165800),
        ("2024-05-31T12:00:00.{:03}-02:30", 1717165800),
        ("14:30:00.{:03}", 52200),
        ("1717165800.{:03}", 1717165800),
        ("05/31/2024 02:30:00.{:03} PM", 1717165800),
        ("31/05/2024 14:30:00:{:03}", 1717165800),
        ("01.06.2024 14:30:00,{:03}", 1717165800 + 86400),
        ("2024-06-01_14-30-00-{:03}", 1717165800 + 86400),
        ("20240531T143000.{:03}", 1717165800),
        ("Fri May 31 14:30:00.{:03} 2024", 1717165800),
        ("31 May 2024 16:30:00.{:03} GMT+0200", 1717165800),
        ("2:30:00.{:03} p.m.", 52200),
        ("30:00.{:03}", 1800),
        ("30:00:{:03}", 1800),
        ("14-30-00-{:03}", 52200),
        ("14_30_00_{:03}", 52200),
        ("[14:30:00 {:03}]", 52200),
        ("2024年05月31日 14:30:00.{:03}", 1717165800),
        ("20240531143000{:03}", 1717165800),
        ("12.{:03} s", 12),
        ("12{:03}ms", 12),
        ("1 days 00:00:12.{:03}000000", 86412),
        ("1 day, 0:00:12.{:03}", 86412),
        ("1.00:00:12.{:03}0000", 86412),
        ("63852762600{:03}0000", 1717165800),
        ("13361639400{:03}0000", 1717165800),
    ],
)
def test_dates_are_exact_times(path, clean, pattern, start_s):
    save(path, table(label="wave", time=[pattern.format(40 * row) for row in range(12)]))
    later = [replace(frame, stamp_ns=frame.stamp_ns + start_s * NS_PER_S) for frame in clean]
    assert_same_frames(read(path), later)


@pytest.mark.parametrize(
    ("before", "after", "is_doubtful"),
    [
        ("23:59:59", "00:00:00", False),
        ("11:59:59", "12:00:00", False),
        ("12:59:59", "01:00:00", False),
        ("59:59", "00:00", False),
        ("143059", "143100", False),
        ("95959", "100000", False),
        ("235959", "000000", False),
        ("2024-06-05 23:59:59", "2024-06-06 00:00:00", False),
        ("06/05/2024 14:30:00", "06/05/2024 14:30:01", False),
        ("06/05/2024 23:59:59", "06/06/2024 00:00:00", False),
        ("31/05/2024 23:59:59", "01/06/2024 00:00:00", True),
        ("05/06/2024 23:59:59", "06/06/2024 00:00:00", True),
    ],
)
def test_time_goes_on_where_a_clock_turns_over(path, caplog, before, after, is_doubtful):
    times = [f"{before}.{ms}" for ms in range(760, 1000, 40)]
    times += [f"{after}.{ms:03}" for ms in range(0, 240, 40)]
    assert set(np.diff([frame.stamp_ns for frame in read(save(path, table(time=times)))])) == {
        STEP_NS
    }
    assert ("the day or the month" in caplog.text) == is_doubtful


@pytest.mark.parametrize(
    "columns",
    [
        {"Date": "31.05.2024", "time": [f"14:30:00.{40 * row:03}" for row in range(12)]},
        {"time": "x", "stamp.sec": "1717165800", "stamp.nanosec": range(0, 12 * STEP_NS, STEP_NS)},
        {"time": "5/31/2024 14:30", "unix_ms": range(1717165800000, 1717165800480, 40)},
    ],
)
def test_the_time_is_found_in_other_columns(path, columns):
    stamps_ns = [frame.stamp_ns for frame in read(save(path, table(**columns)))]
    assert stamps_ns == [1717165800 * NS_PER_S + row * STEP_NS for row in range(12)]


@pytest.mark.parametrize(
    "rows",
    [
        [row[1:] for row in CLEAN],
        table(label="wave", time=range(12)),
        table(label="wave", time="2024-05-31 14:30:00"),
        table(label="wave", time="5/31/2024 14:30"),
        [["frame_id", *HEADER[1:]], *table(label="wave", time=range(12))[1:]],
    ],
)
def test_a_file_without_usable_times_asks_for_the_frame_rate(path, clean, rows):
    with pytest.raises(RecordingError, match="pass --fps"):
        read(save(path, rows))
    frames = read(path, fps=25)
    assert_same_frames([replace(frame, frame_id=clean[0].frame_id) for frame in frames], clean)


def test_frame_numbers_keep_their_gaps(path):
    rows = [row[1:] for row in table(3, Frame=[0, 1, 5])]
    assert [frame.stamp_ns // STEP_NS for frame in read(save(path, rows), fps=25)] == [0, 1, 5]


def test_a_files_own_times_come_before_the_frame_rate(path, clean, caplog):
    assert_same_frames(read(save(path, CLEAN), fps=10), clean)
    assert "--fps is not used" in caplog.text


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("Head_TrackingState", ["Tracked", "Inferred", "NotTracked"], [1, 0.5, 0]),
        ("HeadState", [2, 1, 0], [1, 0.5, 0]),
        ("HEAD (c)", [2, 1, 3], [1, 0.5, 1]),
        ("head_visibility", [1, 0.25, ""], [1, 0.25, 1]),
    ],
)
def test_a_trackers_states_are_confidences(path, column, cells, expected):
    frames = read(save(path, table(3, **{column: cells})))
    assert [frame.bodies.confidence[0, Joint.HEAD] for frame in frames] == expected
    assert np.isnan(frames[2].bodies.positions[0, Joint.HEAD, 0]) == (expected[2] == 0)


def test_a_head_neck_and_torso_that_a_table_lacks_are_derived(path):
    def first_body(rows):
        return read(save(path, rows))[0].bodies.positions[0]

    pose = waving()[0]
    neck = pose[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]].mean(0)
    hips = pose[[Joint.LEFT_HIP, Joint.RIGHT_HIP]].mean(0)
    expected = [neck + 0.4 * (neck - hips), neck, (neck + hips) / 2]
    np.testing.assert_allclose(first_body([r[:1] + r[10:] for r in CLEAN])[:3], expected, atol=1e-6)
    face = {"nose_x": "2.9", "nose_y": "0", "nose_z": "0.6"}
    rows = [row[:1] + row[10:] for row in table(**face)]
    assert first_body(rows)[Joint.HEAD].tolist() == pytest.approx([2.9, 0, 0.6])
    for side, y in ("left", "-0.1"), ("right", "0.1"):
        face |= {f"{side}_ear_x": "3", f"{side}_ear_y": y, f"{side}_ear_z": "0.7"}
    rows = [row[:1] + row[10:] for row in table(**face)]
    assert first_body(rows)[Joint.HEAD].tolist() == pytest.approx([3, 0, 0.7])


def test_an_empty_room_under_the_header_is_no_row_of_units(path):
    header, first, *rows = table(time=[f"2024-05-31T14:30:00.{40 * n:03}Z" for n in range(12)])
    assert [len(f.ids) for f in read(save(path, [header, first[:1], *rows]))] == [0] + [1] * 11


def test_rows_in_reverse_are_refused(path):
    with pytest.raises(RecordingError, match="sort the rows by time"):
        read(save(path, [HEADER, *reversed(ROWS)]))


def test_spaces_between_thousands_are_left_out(path, clean):
    header, *rows = table(poses=waving() * 1000, label="wave")
    rows = [[cell.replace("3000", "3\u00a0000") for cell in row] for row in rows]
    assert_same_frames(read(save(path, [header, *rows])), clean)


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        ("Time,Milliseconds", "0:00:{:02},{}"),
        ("hour,minute,second,ms", "0,0,{},{}"),
        ("tv_sec,tv_usec", "{},{}000"),
    ],
)
def test_a_time_may_lie_in_several_columns(path, names, pattern):
    times = [pattern.format(*divmod(800 + 40 * row, 1000)).split(",") for row in range(12)]
    save(path, [t + row[1:] for t, row in zip([names.split(","), *times], CLEAN, strict=True)])
    assert [frame.stamp_ns for frame in read(path)] == [(20 + n) * STEP_NS for n in range(12)]
