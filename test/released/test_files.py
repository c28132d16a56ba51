"""Files that the first release wrote still open, and give the answers that it gave."""

import json
import shutil
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from recorded import assert_same_frames, read

from har_ros.cli.main import main
from har_ros.models import load_model
from har_ros.nodes.taught import TaughtModelStore
from har_ros.recognition.safety import AlertStore
from har_ros.recordings import load_motions
from har_ros.sensors import State, Status
from har_ros.sensors.network import NetworkSource, Sender

FILES = Path(__file__).with_name("files")
ANSWERS = json.loads(FILES.with_name("answers.json").read_text())


@pytest.fixture(autouse=True)
def among_the_files(monkeypatch):
    monkeypatch.chdir(FILES)


def answers(command, files, capsys):
    assert main([command, "--json", "--model", *files.split()]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("files", "expected"), ANSWERS["recognize"].items(), ids=list(ANSWERS["recognize"])
)
def test_the_same_activities_and_alerts_are_found(files, expected, capsys):
    found = answers("recognize", files, capsys)
    assert [line["label"] for line in found] == [line["label"] for line in expected]
    for line, old in zip(found, expected, strict=True):
        assert {key: line[key] for key in old} == pytest.approx(old, abs=0.02)


@pytest.mark.parametrize(
    ("files", "expected"), ANSWERS["classify"].items(), ids=list(ANSWERS["classify"])
)
def test_a_clip_gets_the_same_scores(files, expected, capsys):
    (answer,) = answers("classify", files, capsys)
    assert answer["scores"] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("name", "count"), ANSWERS["frames"].items(), ids=list(ANSWERS["frames"]))
def test_every_recording_opens_whole(name, count):
    assert len(read(name)) == count
    assert_same_frames(read(name), read("scene.csv")[:count], labelled=name != "live")


def test_a_file_of_labels_gives_its_spans_and_subject():
    (motion,) = load_motions("scene.mcap")
    spans = [(span.label, span.start_ns / 1e9, span.end_ns / 1e9) for span in motion.spans]
    assert spans == [("wave", 1.3, 4.8), ("sit_down", 6.1, 8.2), ("fall", 9.4, 10.5)]
    assert motion.subject.endswith("ann")


def test_a_classifier_finds_what_it_was_taught():
    lesson = TaughtModelStore(FILES, "fusion").latest()
    assert lesson.labels == ("sit_down",)
    assert set(load_model(lesson.model).labels) == {"drink", "pick_up", "wave", "sit_down"}


def test_stored_alerts_come_back_whole():
    stored = json.loads(Path("alerts.json").read_text())["alerts"]
    loaded, _, damage = AlertStore(FILES / "alerts.json").load()
    assert not damage
    assert [alert.kind for alert in loaded] == ["fall", "on_floor"]
    assert {alert.incident for alert in loaded} == {loaded[0].id}
    for alert, old in zip(loaded, stored, strict=True):
        assert {key: asdict(alert)[key] for key in old} == old | {"position": (*old["position"],)}


def test_paired_keys_still_link(tmp_path):
    robot_key, sender_key = keys = [tmp_path / "robot.key", tmp_path / "sender.key"]
    for key in keys:
        shutil.copy(f"test-only-{key.name}", key)
        key.chmod(0o600)
    with (
        closing(NetworkSource(robot_key, "127.0.0.1:0")) as robot,
        closing(Sender(f"127.0.0.1:{robot.port}", sender_key)) as sender,
    ):
        deadline_s = time.monotonic() + 30
        while not sender.linked and time.monotonic() < deadline_s:
            sender.send(None, Status(State.STARTING))
            robot.read(0.005)
        assert sender.linked
