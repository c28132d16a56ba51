from dataclasses import replace

import pytest
from watching import scene, seconds

from har_ros.recognition.safety import AlertStore, SafetyService, SafetySettings
from har_ros.skeleton import Frame, to_ns
from har_ros.tracking import Tracker


class Running:
    """A service as a node runs it, on a steady clock that follows the frames."""

    def __init__(self, folder, **options):
        self.now_s, self.errors = 100.0, []
        settings, store = SafetySettings(on_floor_after_s=8), AlertStore(folder / "alerts.json")
        self.service = SafetyService(settings, store, self.errors.append, **options)
        self.service.start(self.now_s)

    def play(self, frames, *, replayed=False, ends=False, step_s=1 / 15):
        tracker = Tracker()
        for frame in frames:
            last = ends and frame is frames[-1]
            self.service.push(tracker.track(frame), self.now_s, replayed=replayed, last=last)
            self.wait(step_s, step_s)
        return self

    def wait(self, seconds, step_s=0.25):
        for _ in range(round(seconds / step_s)):
            self.now_s += step_s
            self.service.check_silence(self.now_s, to_ns(self.now_s), "silent")
            self.service.save()
        return self

    @property
    def live(self):
        return [alert.kind for alert in self.service.alerts[0]]


@pytest.mark.parametrize("acknowledged", [False, True])
@pytest.mark.parametrize("seen_again", [False, True])
def test_killed_between_fall_and_on_floor(tmp_path, acknowledged, seen_again):
    frames = scene("fall_backward", ("rest", 8))
    first = Running(tmp_path).play(frames[:75])
    (fall,) = first.service.alerts[0]
    if acknowledged:
        first.service.acknowledge(fall.id)
        first.service.save()
    later = [frame if seen_again else Frame(frame.stamp_ns) for frame in frames[75:]]
    *_, on_floor = Running(tmp_path).play(later).service.alerts[0]
    assert (on_floor.kind, on_floor.incident) == ("on_floor", fall.incident)
    assert on_floor.height_lost_m == fall.height_lost_m


def test_the_count_survives_a_node_that_is_killed_again_and_again(tmp_path, monkeypatch):
    frames = scene(("fall_backward", 9), ("rest", 12))
    for start in range(135, len(frames), 60):
        monkeypatch.setattr("time.time_ns", lambda start=start: frames[start].stamp_ns)
        running = Running(tmp_path).play(frames[start if start > 135 else 0 : start + 60])
    assert running.live.count("on_floor") == 1


@pytest.mark.parametrize("ends", [False, True])
@pytest.mark.parametrize("sensor", ["never seen", "seen", "seen before a restart"])
def test_a_replay_leaves_sensor_lost_open(tmp_path, sensor, ends):
    running = Running(tmp_path).play([] if sensor == "never seen" else scene("rest")).wait(9)
    (lost,) = running.service.alerts[0]
    running = Running(tmp_path) if "restart" in sensor else running
    running.play(scene("fall_backward"), replayed=True, ends=ends).wait(9)
    (still_lost,), (fall,) = running.service.alerts
    assert (still_lost.id, fall.kind) == (lost.id, "fall")


def test_a_replay_at_start_up_only_puts_sensor_lost_off(tmp_path):
    running = Running(tmp_path).play(scene(("rest", 12)), replayed=True, ends=True)
    assert running.live == []
    assert running.wait(9).live == ["sensor_lost"]


def test_a_replay_that_loops_does_not_hide_a_dead_sensor(tmp_path):
    frames = [Frame(to_ns(tick / 4)) for tick in range(4 * 70)]
    assert Running(tmp_path).play(frames, replayed=True, step_s=0.25).live == ["sensor_lost"]


def test_a_system_for_replays_misses_no_sensor_until_it_has_had_one(tmp_path):
    running = Running(tmp_path, expect_sensor=False).wait(20)
    assert running.play(scene("rest"), replayed=True, ends=True).wait(20).service.alerts == ((), ())
    assert running.play(scene("rest"), ends=True).wait(4).live == ["sensor_lost"]


def test_stamps_that_crawl_are_reported(tmp_path):
    frames = [replace(f, stamp_ns=to_ns(seconds(f) / 1000)) for f in scene(("rest", 6))]
    (alert,) = Running(tmp_path).play(frames).service.alerts[0]
    assert (alert.kind, "slowly" in alert.detail) == ("impaired", True)


def test_alerts_go_on_without_a_place_to_keep_them(tmp_path):
    (tmp_path / "file").touch()
    running = Running(tmp_path / "file" / "state").play(scene("fall_backward"))
    assert running.live == ["fall"]
    assert "cannot save" in running.errors[0]
