"""`har train`, `classify` and `recognize`, as a user calls them."""

import json
from dataclasses import replace

import pytest
from acted import ACTIVITIES, clips, fitted, stream

from har_ros.cli.main import main
from har_ros.models import load_model, save_model
from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Frame


@pytest.fixture
def har(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(fitted().model_, "model.npz")
    write_recording(stream(*ACTIVITIES).frames(), tmp_path / "day.csv")

    def run(line):
        code = main(line.split())
        return code, *capsys.readouterr()

    return run


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_train_then_classify_with_labels_in_any_script(har, tmp_path):
    names = dict(zip(ACTIVITIES, ["喝水", "=подъём", "<wave>"], strict=True))
    for number, clip in enumerate(clips()):
        write_recording(clip.labelled(names[clip.label]).frames(), tmp_path / f"{number}.csv")
    files = " ".join(f"{number}.csv" for number in range(9))
    assert har(f"train {files} --subjects 0,1 --method joints --output new.npz")[0] == 0
    assert load_model("new.npz").card["subjects"] == ["0", "1"]

    code, output, _ = har("classify --model new.npz 6.csv 7.csv 8.csv --json")
    answers = lines(output)
    assert (code, [answer["label"] for answer in answers]) == (0, list(names.values()))
    assert list(answers[0]) == ["file", "label", "confidence", "scores"]
    assert answers[0]["file"] == "6.csv"
    assert answers[0]["scores"].keys() == set(names.values())
    assert answers[0]["confidence"] == max(answers[0]["scores"].values())
    assert "<wave>" in har("classify --model new.npz 8.csv")[1]


def test_recognize_prints_activities_and_alerts_in_the_files_own_seconds(har, tmp_path):
    frames = simulate([Person(["wave", "fall_forward"], id=2**63 + 1)])
    later = (replace(frame, stamp_ns=frame.stamp_ns + 500 * 10**9) for frame in frames)
    write_recording(later, tmp_path / "fall.csv")
    code, output, _ = har("recognize --model model.npz fall.csv --json --report day.html")
    wave, fall = lines(output)
    assert list(wave) == [
        "file",
        "kind",
        "person",
        "label",
        "confidence",
        "start",
        "end",
        "reported",
        "start_confidence",
    ]
    assert (code, wave["kind"], wave["label"], fall["kind"]) == (0, "activity", "wave", "fall")
    assert wave["person"] == fall["person"] == str(2**63 + 1)
    assert 501 < wave["start"] < wave["reported"] < wave["end"] < fall["reported"]
    assert "wave" in (tmp_path / "day.html").read_text()


def test_recognize_reports_only_what_is_asked_for(har):
    _, output, _ = har("recognize --model model.npz day.csv --only wave,drink --json")
    assert [line["label"] for line in lines(output)] == ["drink", "wave"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify absent.csv", "absent.csv"),
        ("classify --model absent.npz day.csv", "no model file at absent.npz"),
        ("classify --model model.npz empty.csv", "nobody is in view"),
        ("recognize --model day.csv day.csv", "day.csv is not a har model file"),
        ("recognize --model model.npz model.npz", "model.npz"),
        ("recognize day.csv --report day.csv", "is an input"),
        ("train day.csv --output model.npz", "already exists"),
        ("train day.csv --output nowhere/new.npz", "no folder nowhere"),
        ("train empty.csv --output new.npz", "no labels"),
        ("train day.csv --subjects 4 --output new.npz", "4"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(har, tmp_path, line, cause):
    write_recording([Frame(0), Frame(10**8)], tmp_path / "empty.csv")
    code, output, errors = har(line)
    assert (code, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors
