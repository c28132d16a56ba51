import pytest
from watching import scene

from har_ros.errors import HarError
from har_ros.evaluation.falls import CONDITIONS, falls_table, score_falls, split_fall_recordings
from har_ros.recordings import Recording, open_recordings
from har_ros.skeleton import Frame
from har_ros.tracking.posture import PosturePoints


def recording(name, frames):
    return Recording(name, "CSV", lambda _: iter(frames))


def test_the_real_falls_and_look_alikes(data):
    falls, look_alikes, _ = split_fall_recordings(open_recordings([data / "falls.zip"]))
    assert (len(falls), len(look_alikes)) == (14, 81)
    for row in score_falls(falls, look_alikes):
        assert (row.found, row.repeats) == (14, 0), row
        assert row.false_on_look_alikes <= 1, row
        assert row.longest_delay_s < 1, row


def test_no_fall_in_the_noisiest_ordinary_life(data):
    ordinary = open_recordings([data / "utkinect.zip", data / "msr-action3d.zip"])
    (row,) = score_falls([], [], ordinary, ["as recorded"])
    assert row.hours > 0.6
    assert row.false_in_ordinary_life == 0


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


def test_the_conditions_change_what_they_say():
    original = recording("a.csv", scene(rate_hz=30, pause_s=2))
    assert len(list(CONDITIONS["15 frames a second"](original))) == 30
    assert len(list(CONDITIONS["last pose held 5 s"](original))) == 210
    body = next(CONDITIONS["body 1.4 m"](original)).bodies.positions[0]
    assert PosturePoints.of(body).stature_m == pytest.approx(1.4, abs=0.03)


def test_a_fall_recording_with_nobody_in_it_is_refused():
    with pytest.raises(HarError, match="nobody"):
        score_falls([recording("fall/a.csv", [Frame(0)])], [])
