"""Units, axes and sides: taken from the file where it leaves one reading, and never against one."""

import re

import numpy as np
import pytest
from recorded import assert_same_frames, read, save, table, waving

from har_ros.errors import RecordingError
from har_ros.recordings import ReadOptions, open_recordings, write_recording
from har_ros.recordings.datasets import DATASETS, find_dataset
from har_ros.recordings.tables import time_unit_ns
from har_ros.skeleton import CORE_COUNT, MIRRORED_JOINTS, Joint
from har_ros.skeleton import quaternions as quat

MILLISECONDS = [40 * row for row in range(12)]
KINECT = [1, 2, 0]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.csv"


@pytest.fixture
def clean(tmp_path):
    return read(save(tmp_path / "clean.csv", table()))


def other(change, **columns):
    return table(poses=change(waving()), **columns)


def advised(message):
    """The first value that a message gives for each option."""
    found = re.findall(r"--(units|time-units|axes) ([\w,]+)", message)
    return {name.replace("-", "_"): value for name, value in reversed(found)}


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (other(lambda p: p * 1000), {"units": "mm"}),
        (other(lambda p: p * 100), {"units": "cm"}),
        (table(time=MILLISECONDS), {"time_units": "ms"}),
        (table(time=[t * 10**3 for t in MILLISECONDS]), {"time_units": "us"}),
        (table(time=[t * 10**4 for t in MILLISECONDS]), {"time_units": "ticks"}),
        (table(time=[t * 10**6 for t in MILLISECONDS]), {"time_units": "ns"}),
        (table(time=[t / 60_000 for t in MILLISECONDS]), {"time_units": "min"}),
        (table(time=[t / 864e5 for t in MILLISECONDS]), {"time_units": "days"}),
        (other(lambda p: p[..., KINECT]), {"axes": "kinect"}),
        (other(lambda p: p[..., KINECT] * (-1, -1, 1)), {"axes": "optical"}),
        (other(lambda p: p[..., KINECT] * (-1, 1, -1)), {"axes": "right,up,near"}),
        (other(lambda p: p[..., KINECT] * (1, 1, -1)), {"axes": "left,up,near"}),
        (
            other(lambda p: p[..., KINECT] * (-1000, 1000, 1000), time=MILLISECONDS),
            {"axes": "openni", "units": "mm", "time_units": "ms"},
        ),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_the_only_possible_reading_is_taken_and_named(path, clean, caplog, rows, options):
    assert_same_frames(read(save(path, rows), **options), clean)
    assert not caplog.text
    assert len(read(path, check=False)) == 12
    assert not caplog.text
    assert_same_frames(read(path), clean)
    (note,) = caplog.messages
    assert advised(note) == options


@pytest.mark.parametrize("units_row", [False, True])
def test_a_unit_in_the_header_counts_unless_an_option_says_otherwise(
    path, clean, caplog, units_row
):
    def with_units(rows):
        header, units = rows[0], ["ms", *["mm"] * 45]
        named = [f"{name} ({unit})" for name, unit in zip(header, units, strict=True)]
        return save(path, ([header, units] if units_row else [named]) + rows[1:])

    rows = other(lambda p: p * 1000, time=MILLISECONDS)
    assert_same_frames(read(with_units(rows), check=False), clean)
    assert_same_frames(read(path), clean)
    assert_same_frames(read(with_units(table()), units="m", time_units="s"), clean)
    assert not caplog.text


@pytest.mark.parametrize(
    ("rows", "given"),
    [
        (table(), {"units": "mm"}),
        (other(lambda p: p * 1000), {"units": "m"}),
        (table(), {"time_units": "ms"}),
        (table(time=MILLISECONDS), {"time_units": "s"}),
    ],
)
def test_an_option_that_fits_no_body_is_refused_with_one_that_does(path, clean, rows, given):
    with pytest.raises(RecordingError) as refusal:
        read(save(path, rows), **given)
    assert_same_frames(read(path, **advised(str(refusal.value))), clean)
    assert len(read(path, check=False, **given)) == 12


def test_a_body_that_the_tracker_shrank_is_read_with_a_warning(path, caplog):
    assert len(read(save(path, other(lambda p: p / 6 + (2, 0, 0))))) == 12
    assert "the tracker failed" in caplog.text


@pytest.mark.parametrize(
    ("step", "steps_ns"),
    [(100_000, {"us": 10**8, "ticks": 10**7}), (0.002, {"min": 12 * 10**7, "s": 2 * 10**6})],
)
def test_times_with_two_readings_are_refused_with_both(path, step, steps_ns):
    with pytest.raises(RecordingError) as refusal:
        read(save(path, table(time=[row * step for row in range(12)])))
    units = re.findall(r"--time-units (\w+)", str(refusal.value))
    assert {unit: read(path, time_units=unit)[1].stamp_ns for unit in units} == steps_ns


@pytest.mark.parametrize(
    ("change", "given"),
    [
        (lambda p: p * (1, -1, 1), {}),
        (lambda p: p * (1, -1, -1), {}),
        (lambda p: p * (1, 1, -1), {}),
        (lambda p: p, {"axes": "kinect"}),
    ],
)
def test_axes_that_are_only_unlikely_are_read_with_advice(path, clean, caplog, change, given):
    frames = read(save(path, other(change)), **given)
    as_given = change(waving()) @ ReadOptions(**given).to_ros_axes().T
    np.testing.assert_allclose(frames[0].bodies.positions[0, :3], as_given[0, :3], atol=1e-6)
    (note,) = caplog.messages
    assert_same_frames(read(path, **advised(note.rpartition(": ")[2])), clean)


@pytest.mark.parametrize("degrees", [0, 60, 100, 125])
@pytest.mark.parametrize("sideways", [1, -1], ids=["kinect", "openni"])
def test_hands_tell_left_from_right_when_someone_turns_away(path, degrees, sideways):
    turn, torso = quat.about(np.array([0, 0, 1]), np.radians(degrees)), waving()[0, Joint.TORSO]
    poses = quat.rotate(turn, waving() - torso) + torso
    frame = read(save(path, table(poses=poses[..., KINECT] * (sideways, 1, 1))))[0]
    assert frame.bodies.positions[0, :CORE_COUNT] == pytest.approx(poses[0, :CORE_COUNT], abs=1e-4)


def test_exchanged_sides_are_read_with_advice(path, clean, caplog):
    assert read(save(path, other(lambda p: p[:, MIRRORED_JOINTS])))
    assert "pass --swap-sides" in caplog.text
    assert_same_frames(read(path, swap_sides=True), clean)


@pytest.mark.parametrize("axis", np.eye(3).tolist())
@pytest.mark.parametrize("degrees", [60, 90, 180, -90])
@pytest.mark.parametrize("torso_m", [(3, 0, 0.2), (2, 1, -0.8), (0.1, 0.2, 0.9)])
def test_any_posture_or_mounting_in_our_axes_is_read_as_it_is(path, axis, degrees, torso_m):
    turn = quat.about(np.array(axis), np.radians(degrees))
    poses = quat.rotate(turn, waving() - waving()[0, Joint.TORSO]) + torso_m
    joints = np.concatenate([f.bodies.positions for f in read(save(path, table(poses=poses)))])
    np.testing.assert_allclose(joints[:, :CORE_COUNT], poses[:, :CORE_COUNT], atol=1e-4)


def test_someone_who_lies_in_other_axes_needs_the_option(path):
    lying = (waving() - (3, 0, 0))[..., [2, 1, 0]] * (1, 1, -1) * (-1, -1, 1) + (3, 0, -0.5)
    with pytest.raises(RecordingError, match=r"z is its depth.*--axes kinect"):
        read(save(path, table(poses=lying[..., KINECT])))
    head = read(path, axes="kinect")[0].bodies.positions[0, Joint.HEAD]
    np.testing.assert_allclose(head, lying[0, Joint.HEAD], atol=1e-6)


def test_mediapipes_world_landmarks_are_read_but_not_those_of_the_picture(path):
    def landmarks(poses):
        header, *rows = table(poses=poses)
        return save(path, [[name.replace("head", "nose") for name in header], *rows])

    centred = waving() - waving()[:, [Joint.LEFT_HIP, Joint.RIGHT_HIP]].mean(1, keepdims=True)
    world = centred[..., KINECT] * (-1, -1, 1)
    wrist = read(landmarks(world))[0].bodies.positions[0, Joint.RIGHT_WRIST]
    np.testing.assert_allclose(wrist, centred[0, Joint.RIGHT_WRIST], atol=1e-6)
    with pytest.raises(RecordingError, match="fractions of a picture"):
        read(landmarks(world / 2 + (0.5, 0.5, 0)))


def test_thousands_separators_are_not_taken_for_decimal_commas(path):
    header, *rows = table(poses=waving() * 1000)
    rows = [[time, *(f"{int(cell):,}" for cell in cells)] for time, *cells in rows]
    with pytest.raises(RecordingError, match="thousands separator"):
        read(save(path, [header, *rows]))


def test_a_long_empty_start_does_not_hide_the_units(path, clean):
    header, *rows = other(lambda p: p * 1000)
    save(path, [header, *([f"{row / 30 - 50:.3f}"] for row in range(1500)), *rows])
    assert_same_frames(read(path)[1500:], clean)


def test_no_real_recording_is_refused_or_turned(data, path):
    falls = open_recordings(data / "falls.zip")
    assert sum(1 for recording in falls if next(recording.frames())) == 95
    # Here people lie down, walk out of view and turn their backs.
    for file in find_dataset("msr-daily", data):
        if file.name.startswith(("a07", "a12", "a13")):
            frames = list(DATASETS["msr-daily"].frames(file))[:40]
            write_recording(frames, path, overwrite=True)
            assert_same_frames(read(path), frames)


@pytest.mark.parametrize("axes", ["up", "left,right,up", "x,y,z", ""])
def test_axes_that_are_none_are_refused(axes):
    with pytest.raises(RecordingError, match="names no axes"):
        ReadOptions(axes=axes)


@pytest.mark.parametrize("fps", [-30, 0.5, float("nan"), float("inf")])
def test_a_frame_rate_that_is_none_is_refused(fps):
    with pytest.raises(RecordingError, match="give a number from"):
        ReadOptions(fps=fps)


def test_the_unit_of_time_is_told_without_reading_frames(path):
    assert time_unit_ns(save(path, table(time=MILLISECONDS)), ReadOptions()) == 10**6
