import json
import shlex
from dataclasses import replace

import pytest

from har_ros.cli.main import main
from har_ros.evaluation.streams import score_streams
from har_ros.models import save_model
from har_ros.recordings import load_motions, write_recording
from har_ros.sensors.moving_base import Viewpoint, seen_from
from har_ros.sensors.simulated import Person, simulate


@pytest.fixture
def har(capsys):
    def run(*arguments):
        code = main([*map(str, arguments)])
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def nameless(streams, tmp_path_factory):
    """Two people's clips without a `subject` column, in a folder for each."""
    root = tmp_path_factory.mktemp("people")
    for stream in streams[:2]:
        (root / stream.subject).mkdir()
        for index, clip in enumerate(stream.clips()):
            frames = replace(clip, subject="").frames()
            write_recording(frames, root / stream.subject / f"{index}.csv")
    return root


def lines(out):
    return [json.loads(line) for line in out.splitlines()]


def test_the_default_refuses_to_guess_who_is_who(har, nameless):
    code, out, err = har("evaluate", nameless)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert "does not say who is in it" in err


def test_subjects_can_come_from_folders(har, nameless):
    _, out, _ = har(
        "evaluate", nameless, "--method", "joints", "--subject-from", "folder", "--json"
    )
    summary, *others = lines(out)
    assert (summary["protocol"], summary["new_people"]) == ("new-person", True)
    assert (summary["clips"], summary["accuracy"]) == (12, 1)
    assert [line["tested_on"] for line in others[:2]] == ["subject ann", "subject bo"]


def test_a_split_that_ignores_people_says_so(har, nameless):
    code, out, _ = har("evaluate", nameless, "--method", "joints", "--protocol", "two-thirds")
    assert code == 0
    assert "not known whether the test people were trained on" in out
    assert "| Accuracy" in out


def test_a_report_never_replaces_a_file_unasked(har, streams, model, tmp_path):
    write_recording(streams[2].frames(), tmp_path / "cy.csv")
    save_model(model, tmp_path / "model.npz")
    report = tmp_path / "report.html"
    report.write_text("mine")
    command = (
        "evaluate",
        tmp_path / "cy.csv",
        "--model",
        tmp_path / "model.npz",
        "--report",
        report,
    )
    assert har(*command)[0] == 1
    assert report.read_text() == "mine"
    assert "Event F1" in har(*command, "--force")[1]
    assert "Event F1" in report.read_text(encoding="utf-8")


def test_each_mistake_comes_with_a_command_that_a_shell_takes_whole(
    har, streams, model, tmp_path, read_page, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    wave, pick_up, drink, *rest = streams[2].spans
    wrong = replace(streams[2], spans=(replace(wave, label="drink"), pick_up, *rest))
    write_recording(wrong.frames(), name := "-it's $(here).csv")
    save_model(model, tmp_path / "m.npz")
    options = ["--units", "m", "--no-checks", "--model", str(tmp_path / "m.npz")]
    out = har("evaluate", *options, "--json", "--report", "r.html", "--", name)[1]
    found = [line for line in lines(out) if line["kind"] == "mistake"]
    assert [(it["of"], it["truth"], it["label"]) for it in found] == [
        ("clip", "drink", "wave"),
        ("event", "drink", "wave"),
        ("event", "", "drink"),
    ]
    starts_s = [it["start"] for it in found]
    assert starts_s == pytest.approx([s.start_ns / 1e9 for s in (wave, wave, drink)], abs=1.5)
    texts = read_page(tmp_path / "r.html").texts
    assert [shlex.split(text) for text in texts if text.startswith("har view")] == [
        ["har", "view", str(tmp_path / name), "--at", f"{at_s:.3f}", *options] for at_s in starts_s
    ]
    assert "10 s" in texts


def test_streams_are_scored_on_the_events_that_recognize_prints(har, streams, model, tmp_path):
    """From a pitched sensor, where levelling twice, or not at all, would show."""
    frames = seen_from(streams[2].frames(), Viewpoint(pitch_rad=0.4), with_pose=False)
    write_recording(frames, tmp_path / "cy.csv")
    save_model(model, tmp_path / "model.npz")
    _, out, _ = har("recognize", tmp_path / "cy.csv", "--model", tmp_path / "model.npz", "--json")
    printed = [line for line in lines(out) if line["kind"] == "activity"]

    (played,) = score_streams(model, load_motions([tmp_path / "cy.csv"])).played
    assert len(printed) == len(played.events) >= 3
    for line, event in zip(printed, played.events, strict=True):
        assert line["label"] == event.label
        assert [line["start"], line["end"], line["reported"], line["confidence"]] == pytest.approx(
            [event.start_ns / 1e9, event.end_ns / 1e9, event.reported_ns / 1e9, event.confidence],
            abs=1e-3,
        )


def test_fall_folders_give_the_fall_table(har, tmp_path):
    for folder, action in (("fall", "fall_forward"), ("no-fall", "pick_up")):
        (tmp_path / folder).mkdir()
        write_recording(simulate([Person([action])], rate_hz=15), tmp_path / folder / "1.csv")
    code, out, _ = har("evaluate", tmp_path, "--json", "--report", tmp_path / "falls.html")
    first = lines(out)[0]
    assert (code, first["kind"], first["falls"], first["found"]) == (0, "falls", 1, 1)
    assert "Fall alerts" in (tmp_path / "falls.html").read_text(encoding="utf-8")


def test_a_label_called_fall_is_scored_like_any_other(har, streams, tmp_path):
    for stream in streams[:2]:
        for clip, label in zip(stream.clips(), ("wave", "fall"), strict=False):
            (tmp_path / label).mkdir(exist_ok=True)
            write_recording(clip.labelled(label).frames(), tmp_path / label / f"{clip.subject}.csv")
    assert lines(har("evaluate", tmp_path, "--json")[1])[0]["clips"] == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "postures", "--protocol", "splits"], "not split into folds"),
        (["--room", "den=a,b"], "needs --protocol per-room"),
        (["--subject-from", r"_s(\d+)\.csv"], "finds no subject in"),
        (["--subject-from", "folder", "--protocol", "per-room"], "describe your own rooms"),
        (["--subject-from", "folder", "--train-subjects", "al"], "no subject 'al'"),
    ],
)
def test_options_that_do_not_fit_get_one_line(har, nameless, options, message):
    code, _, err = har("evaluate", nameless, *options)
    assert (code, err.count("\n")) == (1, 1)
    assert message in err
