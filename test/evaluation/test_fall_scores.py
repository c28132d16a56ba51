from dataclasses import replace

import numpy as np
import pytest
from watching import scene

from har_ros.errors import HarError
from har_ros.evaluation.fall_conditions import CONDITIONS
from har_ros.evaluation.falls import falls_table, score_falls, split_fall_recordings
from har_ros.recordings import Recording, open_recordings
from har_ros.recordings.datasets import DATASETS
from har_ros.skeleton import Frame, to_ns
from har_ros.tracking.posture import PosturePoints

CMU = DATASETS["cmu"].title


def recording(name, frames):
    return Recording(name, "CSV", lambda _: iter(frames))


def test_the_real_falls_and_look_alikes(data):
    falls, look_alikes, _ = split_fall_recordings(open_recordings([data / "falls.zip"]))
    assert (len(falls), len(look_alikes)) == (14, 81)
    whole = ["as recorded", "10 frames a second", "robot moving", "sensor pitched 25°"]
    for row in score_falls(falls, look_alikes, (), whole):
        assert row.found_in_time >= 13, row
        assert (row.reported, row.repeats, row.false_on_look_alikes) == (14, 0, 0), row
    partial = ["head and neck lost", "one hip lost", "upper body only", "new id after 1 s"]
    for row in score_falls(falls, (), (), partial):
        assert (row.reported, row.repeats) == (14, 0), row


def test_no_fall_in_the_noisiest_ordinary_life(data):
    ordinary = open_recordings([data / "utkinect.zip", data / "msr-action3d.zip"])
    (row,) = score_falls([], [], ordinary, ["as recorded"])
    assert row.hours > 0.6
    assert row.alerted.keys() <= {"impaired"}


def test_misses_false_alarms_and_the_bound_are_counted():
    fall, wave = scene("fall_backward"), scene(("rest", 33))
    groups = split_fall_recordings(
        [
            recording("no-fall/fall/a.csv", fall),
            recording("fall/b.csv", scene("sit_down")),
            recording("fall/no-fall/c.csv", fall),
            recording("home/fall.csv", wave),
        ]
    )
    (row,) = score_falls(*groups, ["as recorded"])
    assert (row.sensitivity, row.false_on_look_alikes, row.false_per_hour) == (0.5, 1, 0)
    assert row.hours == pytest.approx(0.01, rel=0.01)
    assert row.false_per_day_95 == pytest.approx(24 * 2.996 / row.hours, rel=1e-3)
    header, (cells,) = falls_table([row])
    assert dict(zip(header, cells, strict=True))["Falls found"] == "1/2 (50%)"


def test_on_floor_and_impaired_are_counted():
    fall = recording("fall/a.csv", scene("fall_backward"))
    ordinary = recording("b.csv", scene("lie_down", ("rest", 3)))
    plain, down, pinned = score_falls(
        [fall], [], [ordinary], ["as recorded", "already down", "hip-centred"]
    )
    assert (plain.on_floor_in_ordinary_life, plain.alerted) == (1, {"on_floor": ["b.csv"]})
    assert (down.found, down.on_floor, down.reported, down.hours) == (0, 1, 1, 0)
    assert (pinned.reported, pinned.impaired_instead, pinned.impaired_in_ordinary_life) == (0, 1, 1)
    assert pinned.missed == ["fall/a.csv"]


def test_acrobatics_are_left_out_of_cmu_alone():
    cartwheel, walk = (replace(recording(n, []), kind=CMU) for n in ("49_06.npy", "07_01.npy"))
    own = recording("49_06.csv", [])
    assert split_fall_recordings([cartwheel, walk, own]) == ([], [], [walk, own])


def test_the_conditions_change_what_they_say():
    def changed(name):
        return list(CONDITIONS[name].change(scene(rate_hz=30, pause_s=2), to_ns(1)))

    assert len(changed("15 frames a second")) == 30
    assert len(changed("last pose held 5 s")) == 210
    assert len(changed("pause of 1.1 s")) == 27
    assert [frame.ids for frame in changed("new id after 1 s")[5::30]] == [(1,), ()]
    assert changed("new id after 1 s")[36].ids == (101,)
    assert np.isnan(changed("upper body only")[0].bodies.positions[0, :, 0]).sum() == 9
    body = changed("body 1.4 m")[0].bodies.positions[0]
    assert PosturePoints.of(body).stature_m == pytest.approx(1.4, abs=0.03)


def test_a_fall_recording_with_nobody_in_it_is_refused():
    with pytest.raises(HarError, match="nobody"):
        score_falls([recording("fall/a.csv", [Frame(0)])], [])
