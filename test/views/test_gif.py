from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence
from poses import positions

from har_ros.errors import HarError
from har_ros.recordings import Recording
from har_ros.skeleton import Frame, to_ns
from har_ros.views import gif
from har_ros.views.drawing import SIDE_COLOURS, Canvas
from har_ros.views.gif import write_gif


def pictures(frames, path, model=None):
    write_gif(Recording("clip.csv", "CSV", lambda _: iter(frames)), path, model)
    with Image.open(path) as gif:
        return [
            (p.info["duration"], np.array(p.convert("RGB"))) for p in ImageSequence.Iterator(gif)
        ]


def test_a_raised_right_hand_is_drawn_high_and_on_the_viewers_left():
    pose = positions(right_hand=(3.0, 0.5, 1.1), left_foot=(np.nan,) * 3)
    sticks, head = Canvas(pose[None], 100, 100).figure(pose)
    highest = min(sticks, key=lambda stick: stick.ends[3])
    assert highest.colour == SIDE_COLOURS["right"]
    assert highest.ends[2] < head[0] and highest.ends[3] < head[1]
    assert len(sticks) == 17
    assert all(0 < value < 100 for stick in sticks for value in stick.ends)


def test_the_gif_keeps_the_recordings_pace(streams, tmp_path):
    shown = pictures(list(streams[0].cut(0, to_ns(3)).frames()), tmp_path / "a.gif")
    assert len(shown) == 31
    assert sum(duration_ms for duration_ms, _ in shown[:-1]) == pytest.approx(3000, abs=20)


def test_a_long_recording_is_sped_up_and_not_cut_short(streams, tmp_path, monkeypatch):
    monkeypatch.setattr(gif, "MAX_PICTURES", 20)
    shown = pictures(list(streams[0].cut(0, to_ns(6)).frames()), tmp_path / "a.gif")
    assert sum(duration_ms for duration_ms, _ in shown[:-1]) == pytest.approx(6000 / 4, abs=20)


def test_labels_in_any_script_are_told_apart(streams, tmp_path):
    labels = ["", "wave", "пить", "茶", "水", "\U000f0000", "\U000f0001", "a\nb\0" * 99]
    frame = next(streams[0].frames())
    drawn = {
        pictures([replace(frame, labels=(label,))], tmp_path / f"{index}.gif")[0][1].tobytes()
        for index, label in enumerate(labels)
    }
    assert len(drawn) == len(labels)


def test_a_model_labels_a_recording_that_has_no_labels(streams, model, tmp_path):
    frames = [replace(frame, labels=()) for frame in streams[2].cut(0, to_ns(6)).frames()]
    plain, labelled = (pictures(frames, tmp_path / f"{bool(m)}.gif", m) for m in (None, model))
    differs = [(a[1] != b[1]).any() for a, b in zip(plain, labelled, strict=True)]
    assert any(differs) and not all(differs)


def test_an_empty_room_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(HarError, match="nobody is in view"):
        pictures([Frame(0), Frame(to_ns(0.1))], tmp_path / "a.gif")
    assert not list(tmp_path.iterdir())
