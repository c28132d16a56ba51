import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from recorded import busy_frames, read, save, table, waving

from har_ros.errors import RecordingError
from har_ros.recordings import (
    ReadOptions,
    folders,
    load_motions,
    open_recording,
    open_recordings,
    write_recording,
)
from har_ros.skeleton import Joint
from har_ros.skeleton import quaternions as quat
from har_ros.tracking import LevellingSettings


@pytest.fixture
def clips(tmp_path):
    for name in ("wave/1.csv", "wave/2.CSV", "挥手/1.csv", ".hidden/1.csv"):
        save(tmp_path / "clips" / name, table())
    (tmp_path / "clips" / "README.txt").write_text("notes")
    return tmp_path / "clips"


def zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder))


def test_unlabelled_clips_take_their_folders_names_also_in_a_zip(clips):
    for paths in (clips, zipped(clips), [clips / "wave", clips / "挥手" / "1.csv"]):
        assert [motion.label for motion in load_motions(paths)] == ["wave", "wave", "挥手"]


def test_folders_name_nothing_if_there_is_one_or_any_file_has_labels(clips):
    assert [motion.spans for motion in load_motions(clips / "wave")] == [(), ()]
    save(clips / "wave" / "1.csv", table(label="clap"))
    assert [motion.label for motion in load_motions(clips)] == ["clap", None, None]


def test_deeper_folders_name_nothing_as_they_could_be_people(clips):
    save(clips / "clap" / "ann" / "1.csv", table())
    assert not any(motion.spans for motion in load_motions(clips))


def test_linked_folders_and_tables_saved_as_text_are_found_once(clips, tmp_path):
    save(tmp_path / "elsewhere" / "1.txt", table(), delimiter="\t")
    (clips / "clap").symlink_to(tmp_path / "elsewhere")
    (clips / "wave" / "loop").symlink_to(clips)
    assert [motion.label for motion in load_motions(clips)] == ["clap", "wave", "wave", "挥手"]


def test_a_zip_holds_bags_and_side_files_too(clips):
    write_recording(busy_frames(), clips / "bag")
    save(clips / "wave" / "1.labels.csv", [["start", "end", "label"], [0, 1, "hello"]])
    archive = zipped(clips)
    assert len(open_recordings(archive)) == 4
    assert read(archive / "wave" / "1.csv")[0].labels == ("hello",)
    assert read(archive / "bag")[0].labels == ("wave", "喝水")


def test_a_bag_opens_from_inside_its_folder_and_by_its_file(tmp_path, monkeypatch):
    write_recording(busy_frames(), tmp_path / "bag")
    monkeypatch.chdir(tmp_path / "bag")
    for path in (".", "bag.mcap", "metadata.yaml"):
        assert read(path)[0].labels == ("wave", "喝水")
    assert len(read(shutil.copy("bag.mcap", tmp_path / "renamed"))) == 12


def test_a_damaged_file_in_a_folder_is_not_passed_over(clips):
    (clips / "wave" / "3.csv").write_text("")
    with pytest.raises(RecordingError, match=r"3\.csv looks like an empty file"):
        load_motions(clips)


def test_motions_are_levelled(tmp_path):
    looking_down = quat.about(np.array([0.0, 1.0, 0.0]), -np.radians(25))
    path = save(tmp_path / "clip.csv", table(poses=quat.rotate(looking_down, waving())))
    (motion,) = load_motions(path, ReadOptions(levelling=LevellingSettings(sensor_pitch_deg=25)))
    spine = motion.bodies.positions[0, Joint.HEAD] - motion.bodies.positions[0, Joint.TORSO]
    np.testing.assert_allclose(spine, (0, 0, 0.5), atol=1e-4)


def test_a_path_without_the_one_recording_is_refused(clips, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(zipped(clips).read_bytes()[:500])
    for name, message in {
        "missing.csv": "no such file",
        "clips.zip/missing.csv": "no such file",
        "clips/README.txt/x": "no such file",
        "empty": "holds no recording",
        "clips": "holds 3 recordings",
        "cut.zip": "not a whole zip",
    }.items():
        with pytest.raises(RecordingError, match=message):
            open_recording(tmp_path / name)


def test_a_zip_whose_index_points_before_its_start_is_refused(clips):
    archive = zipped(clips / "挥手")
    content = archive.read_bytes()
    archive.write_bytes(content[:40] + content[140:])
    with pytest.raises(RecordingError, match=r"cannot be read|cannot be unpacked"):
        load_motions(archive)


def test_a_zip_bomb_is_refused_before_it_is_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("clip.csv", b"\n" * 2**23)
    with pytest.raises(RecordingError, match="past the limits for a zip"):
        open_recordings(tmp_path / "bomb.zip")


@pytest.mark.parametrize("limit", ["MAX_ZIP_BYTES", "MAX_ZIP_FILES"])
def test_a_zip_past_a_limit_is_refused(clips, monkeypatch, limit):
    monkeypatch.setattr(folders, limit, 3)
    with pytest.raises(RecordingError, match="past the limits for a zip"):
        open_recordings(zipped(clips))
