import csv
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from recorded import HEADER, STEP_NS, assert_same_frames, busy_frames, read, save, table, waving

from har_ros.errors import HarError, RecordingError
from har_ros.recordings import load_motions, open_recording, write_recording
from har_ros.skeleton import CORE_COUNT, Joint


@pytest.fixture
def path(tmp_path):
    return tmp_path / "clip.csv"


def test_a_minimal_file_gives_its_own_numbers(path):
    frames = read(save(path, table()))
    assert [frame.stamp_ns for frame in frames] == [row * STEP_NS for row in range(12)]
    joints = np.concatenate([frame.bodies.positions for frame in frames])
    np.testing.assert_allclose(joints[:, :CORE_COUNT], waving()[:, :CORE_COUNT], atol=1e-6)
    assert np.isnan(joints[:, CORE_COUNT:]).all()
    assert {frame.ids for frame in frames} == {(1,)}


def test_every_field_survives_writing_and_reading(path):
    write_recording(busy_frames(), path)
    assert_same_frames(read(path), busy_frames())


def test_only_columns_with_a_value_are_written(path, tmp_path):
    write_recording(read(save(path, table())), tmp_path / "again.csv")
    header = (tmp_path / "again.csv").read_text().splitlines()[0]
    assert header.split(",") == ["time", "person", *HEADER[1:]]


def test_a_row_with_only_a_time_is_an_empty_room(path):
    rows = table()
    rows[3], rows[4] = rows[3][:1], rows[4][:1] + [""] * 45
    assert [len(frame.ids) for frame in read(save(path, rows))[1:5]] == [1, 0, 0, 1]


@pytest.mark.parametrize(
    "cell", ["", " ", "NaN", "NA", "#N/A", "null", "-", "#DIV/0!", "-∞", "-nan(ind)", "-1.#IND"]
)
def test_a_joint_without_a_number_is_lost(path, cell):
    frame = read(save(path, table(left_wrist_y=cell)))[0]
    assert np.flatnonzero(frame.bodies.confidence[0, :CORE_COUNT] == 0) == [Joint.LEFT_WRIST]


def test_people_may_be_any_text_and_keep_their_names(path, tmp_path):
    people = ["Zoë", "007", "7", "72057594037928001"]
    save(path, table(person=people * 3, time=[row // 4 / 10 for row in range(12)]))
    for source, copy in (path, "bag"), (tmp_path / "bag", "again.csv"), (tmp_path / "again.csv", 0):
        recording = open_recording(source)
        frames = list(recording.frames())
        assert [recording.person_name(person) for person in frames[0].ids] == people
        assert frames[0].ids[2:] == (7, 72057594037928001)
        if copy:
            write_recording(frames, tmp_path / copy, person_names=recording.person_names)


@pytest.mark.parametrize(
    "label",
    ["=1+1", "+x", "-x", "@x", "'=x", "'tis", 'say "hi", twice', "a;b", "喝水", "NA", "a\nb"],
)
def test_labels_survive_and_are_never_formulas(path, label):
    write_recording(
        [replace(frame, labels=(label,) * len(frame.ids)) for frame in busy_frames()], path
    )
    assert read(path)[0].labels == (label, label)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["label"][0] not in "=+-@"


@pytest.mark.parametrize("rate_hz", [5, 30])
@pytest.mark.parametrize("column", ["label", "subject", "person", "ignored"])
def test_clips_whose_time_starts_again_are_all_kept(path, column, rate_hz):
    columns = {"label": "wave", "time": [row % 8 / rate_hz for row in range(24)]}
    save(path, table(24, **columns | {column: [f"v{row // 8}" for row in range(24)]}))
    motions = load_motions(path)
    assert [len(motion) for motion in motions] == [8, 8, 8]
    assert all(motion.label for motion in motions)


def test_subjects_who_share_their_times_are_different_people(path):
    save(path, table(subject=["ann", "bo"] * 6, time=[row // 2 / 10 for row in range(12)]))
    assert [(motion.subject, len(motion)) for motion in load_motions(path)] == [
        ("ann", 6),
        ("bo", 6),
    ]


def test_a_late_or_repeated_row_is_left_out_with_a_warning(path, caplog):
    rows = table()
    (motion,) = load_motions(save(path, [*rows[:6], rows[5], rows[3], *rows[6:]]))
    assert len(motion) == 12
    assert "left out 1 rows" in caplog.text
    assert "1 frames repeat a time or step back" in caplog.text


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "", "looks like"),
        (lambda text: "a,b\n1,2\n", "looks like"),
        (lambda text: text.splitlines()[0], "no rows"),
        (lambda text: text[:-100], "line 13: .* cut short"),
        (lambda text: text.replace("0.08,3,", "0.08,"), "line 4: 45 cells"),
        (lambda text: text.replace("0.08,3,", "0.08,3,3,"), "line 4: 47 cells"),
        (lambda text: text.replace("0.08,3,", '0.08,"3,'), "quotes"),
        (lambda text: text.replace("0.08,3,", "0.08,x,"), "line 4: 'head_x' is 'x', not a number"),
        (lambda text: text.replace("0.08,3,", "01/02/2024,3,"), "line 4: the time '01/02/2024'"),
        (lambda text: text.replace("0.08,3,", ",3,"), "line 4: the time ''"),
        (lambda text: text.replace("0.08,3,", "1e30,3,"), "too large"),
        (lambda text: text.replace("left_knee_z", "knee"), "lacks the column left_knee_z"),
        (lambda text: text.replace("time", "frame"), "lacks the column time"),
        (lambda text: text.replace("neck_y", "head_y"), "two columns for head_y"),
        (lambda text: text.replace("neck_y", "head_y.1"), "two columns for head_y"),
        (lambda text: text + "1" * 70_000, "line of over 65536"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(path, spoil, message):
    path.write_text(spoil(save(path, table()).read_text()))
    with pytest.raises(RecordingError, match=f"clip.csv.*{message}"):
        read(path)


def test_rows_that_cannot_be_told_apart_are_refused(path):
    with pytest.raises(RecordingError, match="same time and person"):
        read(save(path, table(time=[row // 2 for row in range(12)])))
    with pytest.raises(RecordingError, match="over 16 people"):
        read(save(path, table(17, time="0", person=range(17))))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("count", [2, 600])
def test_text_is_decoded_however_late_its_first_accent_comes(path, encoding, count):
    labels = [""] * (count - 1) + ["café €"]
    assert read(save(path, table(count, label=labels), encoding))[-1].labels == ("café €",)


def test_text_in_two_encodings_is_refused(path):
    text = save(path, table(600, label="café")).read_text()
    path.write_bytes(text[:-9].encode() + text[-9:].encode("cp1252"))
    with pytest.raises(RecordingError, match="not utf-8 text throughout"):
        read(path)


def test_memory_does_not_grow_with_the_length_of_a_file(path):
    peaks = []
    for count in (1200, 4800):
        save(path, table(poses=np.tile(waving(), (count // 12, 1, 1))))
        tracemalloc.start()
        assert sum(1 for _ in open_recording(path).frames()) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize("name", ["out.csv", "out.mcap", "out.db3", "out"])
def test_an_existing_file_outlives_a_refused_or_interrupted_write(tmp_path, name):
    def interrupted():
        yield from busy_frames()[:3]
        raise KeyboardInterrupt

    write_recording(busy_frames(), tmp_path / name)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(HarError, match="--force"):
        write_recording([], tmp_path / name)
    with pytest.raises(KeyboardInterrupt):
        write_recording(interrupted(), tmp_path / name, overwrite=True)
    assert sorted(tmp_path.rglob("*")) == before
    assert_same_frames(read(tmp_path / name), busy_frames())
