"""The commands on videos, with the real pose network."""

import json
import sys
import zipfile

import pytest

from har_ros.cli.main import main


@pytest.fixture
def clips(data, weights):
    return zipfile.Path(data / "video.zip", "video/")


def lines(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_fall_in_a_video_is_found_in_its_skeletons_too(clips, tmp_path, capsys):
    video, table = tmp_path / "hall.mp4", tmp_path / "hall.csv"
    video.write_bytes((clips / "falls/fall/ur-fall-01.mp4").read_bytes())
    (tmp_path / "hall.labels.csv").write_text("start,end,label\n2.5,4,tumble\n")
    assert main(["convert", str(video), str(table)]) == 0
    capsys.readouterr()
    found = [lines(capsys, "recognize", path) for path in (video, table)]
    falls = [[line["start"] for line in each if line["label"] == "fall"] for each in found]
    assert len(falls[0]) == 1 and falls[0] == falls[1]
    (facts,) = lines(capsys, "info", table)
    assert list(facts["labels"]) == ["tumble"]


def test_a_black_video_is_no_empty_room_even_as_a_bag(weights, tmp_path, capsys, caplog):
    from videos import greys, write_video

    video = write_video(tmp_path / "night.mp4", [greys(1)[0] * 0] * 100)
    assert main(["convert", str(video), str(tmp_path / "bag")]) == 0
    assert "nobody could be seen" in caplog.text
    capsys.readouterr()
    for path in (video, tmp_path / "bag"):
        (alert,) = lines(capsys, "recognize", path)
        assert alert["label"] == "impaired" and "black" in alert["detail"]


@pytest.mark.parametrize("camera", ["rtsp://ann:s3cret@hall/main", "/dev/video0"])
def test_a_camera_is_no_recording(camera, capsys):
    assert main(["recognize", camera]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "har run camera:=" in line and "s3cret" not in line


def test_without_the_extra_one_line_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.delenv("HAR_SCRIPT", raising=False)
    (tmp_path / "a.mp4").touch()
    assert main(["recognize", str(tmp_path / "a.mp4")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "`camera` extra: pip install av" in line
