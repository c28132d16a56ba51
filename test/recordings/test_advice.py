"""What a refusal advises works when it is followed. Options are tested with their subjects."""

import gzip
import tempfile
import zipfile
from pathlib import Path

import pytest
from recorded import assert_same_frames, busy_frames, read, save, table, waving

from har_ros.errors import RecordingError
from har_ros.recordings import folders, open_recordings, write_recording
from har_ros.recordings.options import JOINT_ORDERS
from har_ros.skeleton import CORE_JOINT_NAMES, JOINT_NAMES

CLEAN = table(label="wave, é")
TEXT = "".join(f'{",".join(row[:-1])},"{row[-1]}"\n' for row in CLEAN)
BY_JOINT = [
    [row[0], joint, *row[1 + 3 * n : 4 + 3 * n], row[-1]]
    for n, joint in enumerate(CORE_JOINT_NAMES)
    for row in CLEAN[1:]
]


@pytest.fixture
def clean(tmp_path):
    return read(save(tmp_path / "clean.csv", CLEAN))


def rows_of_joints(rows):
    return "".join(
        f'{",".join(row[:-1])},"{row[-1]}"\n' for row in [["time,joint,x,y,z", "label"], *rows]
    )


@pytest.mark.parametrize(
    ("name", "bad", "advice", "mended"),
    [
        ("a.csv.gz", gzip.compress(TEXT.encode()), "unpack it first", TEXT),
        ("a.xlsx", b"PK\x05\x06" + bytes(18), "save its joints as a CSV table", "\ufeff" + TEXT),
        ("a.csv", TEXT.replace('"', "").encode(), "put quotes around cells", TEXT),
        (
            "a.csv",
            TEXT.encode() + b"\n" * 70_000 + b"\xe9",
            "save it as 'CSV UTF-8'",
            "\ufeff" + TEXT,
        ),
        (
            "a.csv",
            rows_of_joints(BY_JOINT).encode(),
            "sort the rows by time",
            rows_of_joints(sorted(BY_JOINT)),
        ),
    ],
    ids=["packed", "spreadsheet", "quotes", "encoding", "order"],
)
def test_a_table_that_is_saved_as_advised_is_read(tmp_path, clean, name, bad, advice, mended):
    (tmp_path / name).write_bytes(bad)
    with pytest.raises(RecordingError, match=advice):
        read(tmp_path / name)
    (tmp_path / "b.csv").write_text(mended, encoding="utf-8")
    assert_same_frames(read(tmp_path / "b.csv"), clean)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_DEFLATED])
def test_a_zip_that_is_refused_is_read_once_it_is_unpacked(tmp_path, clean, monkeypatch, method):
    monkeypatch.setattr(folders, "MAX_ZIP_FILES", int(method == zipfile.ZIP_BZIP2))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
        archive.writestr("a.csv", TEXT)
    with pytest.raises(RecordingError, match="unpack it and pass the folder"):
        read(tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "a")
    assert_same_frames(read(tmp_path / "a"), clean)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_bag_is_unpacked_where_tmpdir_says(tmp_path, monkeypatch):
    write_recording(busy_frames(), tmp_path / "a.db3")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "a.db3", "a.db3")
    usual_open = Path.open

    def open_on_small_disk(path, *args, **more):
        is_full = path.is_relative_to(tmp_path / "small")
        return usual_open(Path("/dev/full") if is_full else path, *args, **more)

    def read_with(folder):
        folder.mkdir()
        monkeypatch.setenv("TMPDIR", str(folder))
        monkeypatch.setattr(tempfile, "tempdir", None)
        return read(tmp_path / "a.zip")

    monkeypatch.setattr(Path, "open", open_on_small_disk)
    with pytest.raises(RecordingError, match="set TMPDIR"):
        read_with(tmp_path / "small")
    assert_same_frames(read_with(tmp_path / "large"), busy_frames(), labelled=False)


def test_a_text_file_of_numbers_in_a_folder_is_read_or_named(tmp_path, caplog):
    order = [JOINT_NAMES.index(joint) for joint in JOINT_ORDERS["kinect_v1"]]
    rows = [[f"{n * 0.04:.2f}", *pose[order].ravel()] for n, pose in enumerate(waving())]
    save(tmp_path / "bare.txt", rows)
    save(tmp_path / "weights.txt", [[0.5] * 100] * 3)
    (tmp_path / "notes.txt").write_text("Recorded on Monday")
    assert [Path(each.name).name for each in open_recordings(tmp_path)] == ["bare.txt"]
    assert "weights.txt: no header names the joints" in caplog.text
    assert "notes.txt" not in caplog.text


def test_labels_in_local_time_are_read_with_their_offset(tmp_path):
    times = [f"2024-05-31T12:30:00.{40 * row:03}Z" for row in range(12)]
    recording, side_file = save(tmp_path / "a.csv", table(time=times)), tmp_path / "a.labels.csv"
    text = "start,end,label\n2024-05-31 10:30:00{0},2024-05-31 10:30:01{0},wave\n"
    side_file.write_text(text.format(""))
    with pytest.raises(RecordingError, match=r"starts at 2024-0.* gives an offset"):
        read(recording)
    side_file.write_text(text.format("-02:00"))
    assert {frame.labels for frame in read(recording)} == {("wave",)}
