"""Files as people and spreadsheets save them give the same frames as a clean one."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from recorded import assert_same_frames, read, save, table, waving

from har_ros.errors import RecordingError
from har_ros.recordings import ReadOptions, open_recordings
from har_ros.recordings.datasets import DATASETS, find_dataset
from har_ros.recordings.tables.plausibility import PlausibilityCheck
from har_ros.skeleton import MIRRORED_JOINTS, NS_PER_S, Joint
from har_ros.skeleton import quaternions as quat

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
        (renamed(lambda name: name.replace("wrist", "hand").replace("ankle", "foot")), {}),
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
    ],
)
def test_dates_are_exact_times(path, clean, pattern, start_s):
    save(path, table(label="wave", time=[pattern.format(40 * row) for row in range(12)]))
    later = [replace(frame, stamp_ns=frame.stamp_ns + start_s * NS_PER_S) for frame in clean]
    assert_same_frames(read(path), later)


def other(change, **columns):
    return table(poses=change(waving()), label="wave", **columns)


MILLISECONDS = [40 * row for row in range(12)]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (other(lambda p: p * 1000), {"units": "mm"}),
        (other(lambda p: p * 100), {"units": "cm"}),
        (other(lambda p: p, time=MILLISECONDS), {"time_units": "ms"}),
        (other(lambda p: p, time=[t * 10**6 for t in MILLISECONDS]), {"time_units": "ns"}),
        (other(lambda p: p[..., [1, 2, 0]]), {"axes": "kinect"}),
        (other(lambda p: p[..., [1, 2, 0]] * (-1, -1, 1)), {"axes": "optical"}),
        (other(lambda p: p[..., [0, 2, 1]]), {"axes": "away,up,left"}),
        (other(lambda p: p[..., [1, 2, 0]] * (1, 1, -1)), {"axes": "left,up,near"}),
        (other(lambda p: p * (1, -1, 1)), {"axes": "away,right,up"}),
        (other(lambda p: p[:, MIRRORED_JOINTS]), {"swap_sides": True}),
        (
            other(lambda p: p[..., [1, 2, 0]] * (-1000, 1000, 1000), time=MILLISECONDS),
            {"axes": "openni", "units": "mm", "time_units": "ms"},
        ),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_other_units_and_axes_are_refused_with_the_option_that_mends_them(
    path, clean, rows, options
):
    with pytest.raises(RecordingError) as refusal:
        read(save(path, rows))
    for name, value in options.items():
        assert f"--{name.replace('_', '-')} {value}".removesuffix(" True") in str(refusal.value)
    assert_same_frames(read(path, **options), clean)
    assert len(read(path, check=False)) == 12

    with pytest.raises(RecordingError, match=r"pass --|leave out"):
        read(save(path, CLEAN), **options)


def test_frame_numbers_are_not_taken_for_seconds(path):
    with pytest.raises(RecordingError, match="like frame numbers"):
        read(save(path, table(time=range(12))))


def test_thousands_separators_are_not_taken_for_decimal_commas(path):
    header, *rows = table(poses=waving() * 1000)
    rows = [[time, *(f"{int(cell):,}" for cell in cells)] for time, *cells in rows]
    with pytest.raises(RecordingError, match="thousands separator"):
        read(save(path, [header, *rows]), units="mm")


def test_a_long_empty_start_does_not_hide_wrong_units(path):
    header, *rows = other(lambda p: p * 1000)
    with pytest.raises(RecordingError, match="millimetres"):
        read(save(path, [header, *([f"{row / 30 - 50:.3f}"] for row in range(1500)), *rows]))


@pytest.mark.parametrize(
    ("axis", "degrees"), [((0, 0, 1), 180), ((0, 0, 1), 90), ((0, 1, 0), 60), ((0, 1, 0), -90)]
)
def test_a_turned_back_or_a_steep_sensor_is_no_fault(path, caplog, axis, degrees):
    centre = waving()[0, Joint.TORSO]
    turn = quat.about(np.array(axis, float), np.radians(degrees))
    assert read(save(path, other(lambda p: quat.rotate(turn, p - centre) + centre)))
    assert not caplog.text


def test_someone_who_may_be_lying_on_their_side_is_read_with_a_warning(path, caplog):
    assert read(save(path, other(lambda p: p[..., [0, 2, 1]] * (1, 1, -1) - (0, 0, 0.8))))
    assert re.search("unless the person is lying on their side.*--axes", caplog.text)


def test_no_real_recording_is_refused(data):
    falls = open_recordings(data / "falls.zip")
    assert sum(1 for recording in falls if next(recording.frames())) == 95
    # Here people lie down, walk out of view and turn their backs.
    for file in find_dataset("msr-daily", data):
        if file.name.startswith(("a07", "a12", "a13")):
            frames = list(DATASETS["msr-daily"].frames(file))
            PlausibilityCheck(file.name, ReadOptions()).see(frames, is_last=True)


@pytest.mark.parametrize("axes", ["up", "left,right,up", "x,y,z", ""])
def test_axes_that_are_none_are_refused(axes):
    with pytest.raises(RecordingError, match="names no axes"):
        ReadOptions(axes=axes)
