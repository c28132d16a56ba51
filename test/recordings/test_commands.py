import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image
from recorded import assert_same_frames, busy_frames, read, save, table, waving

from har_ros.cli.main import main
from har_ros.evaluation.findings import FoldScores
from har_ros.evaluation.metrics import ClipScores
from har_ros.evaluation.streams import Played, StreamScores
from har_ros.models import load_model, save_model
from har_ros.recordings import write_recording


@pytest.fixture
def har(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


def test_convert_applies_the_options_and_never_overwrites_unasked(har, tmp_path):
    save(tmp_path / "kinect.csv", table(poses=waving()[..., [1, 2, 0]] * 1000, label="wave"))
    code, _, errors = har("convert kinect.csv bag --units m")
    assert (code, len(errors.splitlines())) == (1, 1)
    assert not (tmp_path / "bag").exists()

    command = "convert kinect.csv bag --units mm --axes kinect --sqlite"
    assert [har(command)[0], har(command)[0], har(f"{command} --force")[0]] == [0, 1, 0]
    assert (tmp_path / "bag" / "bag.db3").exists()
    clean = save(tmp_path / "clean.csv", table(label="wave"))
    assert_same_frames(read(tmp_path / "bag"), read(clean))


def test_convert_each_keeps_the_folders(har, tmp_path):
    for name in ("in/a/1.csv", "in/b/1.csv"):
        save(tmp_path / name, table())
    assert "--each" in har("convert in out")[2]
    assert har("convert in out --each mcap")[0] == 0
    assert len(read(tmp_path / "out/a/1.mcap")) == len(read(tmp_path / "out/b/1.mcap")) == 12


def test_convert_draws_a_gif_and_knows_no_other_formats(har, tmp_path):
    save(tmp_path / "clip.csv", table(label="wave"))
    assert har("convert clip.csv clip.gif")[0] == 0
    with Image.open(tmp_path / "clip.gif") as gif:
        assert gif.n_frames > 1
    assert "cannot write .xlsx" in har("convert clip.csv clip.xlsx")[2]


def test_info_describes_a_recording(har, tmp_path):
    write_recording(busy_frames(0), tmp_path / "bag")
    facts = json.loads(har("info bag --json")[1])
    expected = {"file": "bag", "kind": "bag", "frames": 12, "empty_frames": 2, "rate_hz": 30.0}
    assert facts | expected == facts
    assert (facts["people"], facts["subjects"]) == (2, ["bo", "ann"])
    assert facts["labels"]["wave"] == {"count": 1, "seconds": 0.1}


def test_info_tells_a_model_from_a_zip_of_recordings_under_any_name(har, tmp_path):
    save_model(load_model("postures"), tmp_path / "model")
    save(tmp_path / "clips" / "1.csv", table())
    shutil.move(shutil.make_archive(tmp_path / "clips", "zip", tmp_path / "clips"), "packed")
    lines = har("info model packed --json")[1].splitlines()
    assert [json.loads(line)["kind"] for line in lines] == ["model", "CSV"]


def test_info_shows_labels_as_text(har, tmp_path):
    save(tmp_path / "clip.csv", table(label="[red]\x1b[2J喝水", subject="\x1b[2J"))
    output = har("info clip.csv")[1]
    assert r"[red]\x1b[2J喝水" in output
    assert "\x1b" not in output


@pytest.mark.parametrize("name", ["fusion", "postures"])
def test_info_shows_a_shipped_models_card(har, name):
    facts = json.loads(har(f"info {name} --json")[1])
    assert facts["method"] == name
    output = har(f"info {name}")[1]
    assert all(text in output for text in (*facts["labels"], *facts["card"]))


def test_side_files_with_subjects_evaluate_and_score_as_those_without(har, tmp_path, streams):
    summaries = []
    for columns in (4, 3):
        for stream in streams[:2]:
            path = tmp_path / str(columns) / stream.subject / "day.csv"
            path.parent.mkdir(parents=True)
            write_recording(replace(stream, spans=(), subject="").frames(), path)
            rows = [["start", "end", "label", "subject"]]
            rows += [
                [s.start_ns / 1e9, s.end_ns / 1e9, s.label, stream.subject] for s in stream.spans
            ]
            save(path.with_suffix(".labels.csv"), [row[:columns] for row in rows])
        by_folder = " --subject-from folder" * (columns == 3)
        summaries.append(har(f"evaluate {columns} --method joints --json{by_folder}")[1])
    assert json.loads(summaries[0].splitlines()[0])["new_people"]
    assert summaries[0] == summaries[1]


def test_a_models_own_spelling_of_a_label_is_taken(har, tmp_path, streams):
    clips = [clip.labelled("Wave") for clip in streams[0].clips() if clip.label == "wave"]
    for number, clip in enumerate(clips):
        write_recording(clip.frames(), tmp_path / f"{number}.csv")
    assert '"label": "wave", "true": 2' in har("evaluate . --model fusion --json")[1]
    assert har("teach WAVE 0.csv 1.csv")[0] == 0
    assert load_model("taught.npz").labels == load_model().labels


def test_event_f1_is_left_out_where_nothing_happens(streams):
    quiet = StreamScores([Played(replace(streams[0], spans=()), [], [])])
    figures = FoldScores("all", ClipScores.pooled([]), quiet).figures()
    assert "false_events_per_hour" in figures
    assert "event_f1" not in figures
