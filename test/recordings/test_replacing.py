"""No command destroys an input, or anything that it would not have written."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from recorded import busy_frames, read, save, table
from rosbags.rosbag2 import StoragePlugin, Writer

from har_ros.cli.main import main
from har_ros.errors import RecordingError
from har_ros.recordings import RosbagRecorder, write_recording
from har_ros.recordings.rosbag.serialising import typestore

LABELS = [["start", "end", "label"], [0.04, 0.12, "wave"]]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("monday.csv", "in/a.csv"):
        save(tmp_path / name, table())
    for name in ("monday.labels.csv", "other.labels.csv", "typed.mcap.labels.csv", "notes.csv"):
        save(tmp_path / name, LABELS)
    for name in ("bag", "shared", "annotated", "one.mcap"):
        write_recording(busy_frames(0), name)
    shutil.copy("one.mcap", "shared/keep.mcap")
    save(tmp_path / "annotated/labels.csv", LABELS)
    with Writer(Path("robot"), version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        topic = writer.add_connection("/log", "std_msgs/msg/String", typestore=typestore())
        writer.write(topic, 0, b"text")
    shutil.move(shutil.make_archive("in", "zip", "in"), "packed.npz")
    os.link("monday.csv", "linked.csv")
    for name in ("thesis.docx", "plain", "home.html"):
        Path(name).write_text("years of work")
    Path("folder.csv").mkdir()


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        "convert monday.csv monday.csv",
        "convert monday.csv linked.csv",
        "convert monday.csv monday.labels.csv",
        "convert monday.csv other.labels.csv",
        "convert monday.csv notes.csv",
        "convert monday.csv folder.csv",
        "convert monday.csv plain",
        "convert monday.csv shared",
        "convert monday.csv annotated",
        "convert monday.csv robot",
        "convert monday.csv robot/robot.mcap",
        "convert monday.csv typed.mcap",
        "convert monday.csv one.mcap --labels one.mcap.labels.csv",
        "convert bag bag",
        "convert bag/bag.mcap bag",
        "convert bag bag/bag.mcap",
        "convert bag bag/labels.csv",
        "convert in in --each csv",
        "record shared",
        "record typed.mcap",
        "train monday.csv -o monday.csv",
        "train monday.csv -o monday.labels.csv",
        "train packed.npz -o packed.npz",
        "train bag -o bag/metadata.yaml",
        "teach hop monday.csv -o thesis.docx",
        "recognize monday.csv --report monday.labels.csv",
        "recognize monday.csv --model fusion --labels home.html --report home.html",
        "evaluate in --report in/a.csv",
        "evaluate in --report thesis.docx",
    ],
)
def test_nothing_is_lost_and_force_is_not_recommended(command, capsys):
    before = everything()
    for force in ([], ["--force"]):
        assert main([*command.split(), *force]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert "pass --force" not in line
        assert line.endswith("name") or "choose another name" in line
    assert everything() == before


@pytest.mark.parametrize("output", ["monday", "monday.mcap", "monday.gif", "copy --each db3"])
def test_force_works_where_it_is_recommended_and_keeps_the_side_file(output, capsys):
    before, command = everything(), f"convert monday.csv {output}".split()
    assert [main(command), main(command), main([*command, "--force"])] == [0, 1, 0]
    assert capsys.readouterr().err.endswith("pass --force\n")
    assert everything().items() >= before.items()


def test_labels_that_were_typed_for_an_older_recording_are_kept_and_named(caplog):
    assert main(["convert", "in/a.csv", "other"]) == 0
    assert "other.labels.csv is kept, and now labels other" in caplog.text
    assert read("other")[1].labels == ("wave",)


def test_the_recorder_replaces_only_a_bag():
    RosbagRecorder(Path("bag"), overwrite=True).close()
    assert sorted(file.name for file in Path("bag").iterdir()) == ["bag_0.mcap", "metadata.yaml"]
    with pytest.raises(RecordingError, match=r"keep\.mcap .* not replaced even with --force"):
        RosbagRecorder(Path("shared"), overwrite=True)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("output", ["bag", "new.csv"])
def test_sigterm_leaves_no_scratch_and_the_old_output(output):
    script = f"""
import signal, sys
from har_ros.cli.main import main
from har_ros.recordings import Recording
def frames(self, whole=Recording.frames):
    yield from whole(self)
    signal.raise_signal(signal.SIGTERM)
Recording.frames = frames
main(["convert", "{Path.cwd()}/monday.csv", "{Path.cwd()}/{output}", "--force"])
"""
    before = everything()
    ended = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert ended.returncode == 128 + signal.SIGTERM
    assert everything() == before
