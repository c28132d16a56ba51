import json
import time
from dataclasses import replace

import pytest

from har_ros.cli.main import main
from har_ros.recordings import load_motions, write_recording
from har_ros.sensors.simulated import Person, simulate

MAY_NS = 1_717_165_800 * 10**9


@pytest.fixture(scope="module")
def frames():
    """Dated, and the sensor gives the person a new id while they wave."""
    person = Person(["wave", "pick_up"], id=7)
    frames = simulate([person], rate_hz=10)
    waving = [row for row, frame in enumerate(frames) if frame.labels == ("wave",)]
    return [
        replace(
            frame,
            stamp_ns=frame.stamp_ns + MAY_NS,
            ids=(7 if row < waving[len(waving) // 2] else 8,),
            labels=(),
        )
        for row, frame in enumerate(frames)
    ]


@pytest.fixture(autouse=True)
def hall(frames, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording(frames, "hall.csv")


def test_a_draft_of_labels_is_read_back_under_the_files_own_ids(capsys):
    assert main(["recognize", "hall.csv", "--json", "--draft-labels", "hall.labels.csv"]) == 0
    wave, pick_up = map(json.loads, capsys.readouterr().out.splitlines())
    spans = [(m.person, span) for m in load_motions("hall.csv") for span in m.spans]
    assert [(who, span.label) for who, span in spans] == [(7, "wave"), (8, "wave"), (8, "pick_up")]
    assert spans[0][1].start_ns / 1e9 == pytest.approx(wave["start"], abs=0.11)
    assert spans[2][1].end_ns / 1e9 == pytest.approx(pick_up["end"], abs=0.11)


@pytest.mark.parametrize("name", ["hall.csv", "hall.labels.csv"])
def test_a_draft_replaces_nothing(tmp_path, capsys, name):
    (tmp_path / "hall.labels.csv").write_text("start,end,label\n1,2,mine\n")
    before = (tmp_path / name).read_bytes()
    assert main(["recognize", "hall.csv", "--draft-labels", name, "--force"]) == 1
    assert "needs a new name" in capsys.readouterr().err
    assert (tmp_path / name).read_bytes() == before


def test_no_draft_is_made_of_time_that_comes_twice(frames, tmp_path, capsys):
    write_recording(frames[:20] * 2, "twice.csv")
    assert main(["recognize", "twice.csv", "--draft-labels", "twice.labels.csv"]) == 1
    assert "time starts again" in capsys.readouterr().err
    assert not (tmp_path / "twice.labels.csv").exists()


@pytest.mark.parametrize("command", ["recognize", "info"])
def test_dates_print_as_dates(command, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CEST-2")
        time.tzset()
        main([command, "hall.csv"])
    time.tzset()
    out = capsys.readouterr().out
    assert "2024-05-31 16:30:0" in out
    assert "17171658" not in out
