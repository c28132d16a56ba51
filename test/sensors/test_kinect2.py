"""The Kinect source's logic, on a scripted device and a virtual clock. test/wine runs the rest."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from poses import pose
from trackers import FIRST_KINECT_ID, kinect_body_frame

from har_ros.errors import SensorError
from har_ros.sensors import State, remote_clock
from har_ros.sensors.kinect2 import source as kinect2
from har_ros.skeleton import Bodies, Frame, to_ns

EPOCH_NS = to_ns(1.8e9)
SOMEONE = Frame(0, (2,), pose(), floor=(0.0, 0.6, 0.8, 1.25))


class Rig:
    """A Kinect whose clock restarts, and whose readers die, when it is unplugged."""

    def __init__(self):
        self.now_s, self.opened_at_s, self.open_readers = 100.0, [], 0
        self.plugged_at_s, self.error, self.frozen, self.rate_hz = 0.0, "", False, 30
        self.show(SOMEONE)

    def show(self, frame):
        self.capture = kinect_body_frame(frame, 0)

    def perf_counter(self):
        return self.now_s

    def perf_counter_ns(self):
        return to_ns(self.now_s)

    def sleep(self, seconds):
        self.now_s += max(seconds, 1e-6)

    def run(self, seconds):
        end_s, frames = self.now_s + seconds, []
        while self.now_s < end_s:
            if frame := self.source.read(0.05):
                assert abs(frame.stamp_ns - EPOCH_NS - to_ns(self.now_s)) < to_ns(0.02)
                frames.append(frame)
        return frames

    @property
    def state(self):
        return self.source.status.state


class Reader:
    def __init__(self, rig):
        self.rig, self.tick, self.plugged_at_s = rig, None, None
        rig.opened_at_s.append(rig.now_s)
        rig.open_readers += 1

    def available(self):
        return self.rig.plugged_at_s is not None

    def poll(self):
        rig = self.rig
        if rig.error:
            raise SensorError(rig.error)
        if self.plugged_at_s is None:
            self.plugged_at_s = rig.plugged_at_s
        if not self.available() or self.plugged_at_s != rig.plugged_at_s:
            return None
        tick = int((rig.now_s - rig.plugged_at_s) * rig.rate_hz)
        if not rig.frozen:
            if tick == self.tick or self.tick is None:
                self.tick = tick
                return None
            self.tick = tick
            rig.capture = rig.capture._replace(device_ns=to_ns(tick / rig.rate_hz))
        return rig.capture

    def close(self):
        self.rig.open_readers -= 1


@pytest.fixture
def rig(monkeypatch):
    rig = Rig()
    monkeypatch.setattr(kinect2, "time", rig)
    monkeypatch.setattr(remote_clock, "time", rig)
    rig.source = kinect2.Kinect2Source(lambda: EPOCH_NS + to_ns(rig.now_s), lambda: Reader(rig))
    yield rig
    rig.source.close()
    assert rig.open_readers == 0


def test_each_frame_comes_once_with_all_that_the_sensor_gave(rig):
    frames = rig.run(2)
    assert len(frames) == 60
    assert np.diff([frame.stamp_ns for frame in frames[10:]]) == pytest.approx(1e9 / 30, abs=1e6)
    frame = frames[-1]
    assert (frame.ids, frame.layout) == ((FIRST_KINECT_ID + 2,), "kinect_v2")
    assert frame.floor == pytest.approx(SOMEONE.floor)
    np.testing.assert_allclose(frame.bodies.positions, pose().positions, atol=1e-6)
    assert frame.bodies.measured.any() and rig.state is State.TRACKING


def test_bodies_of_zeros_or_nan_are_left_out(rig):
    rig.show(replace(SOMEONE, ids=(1, 2, 3), bodies=Bodies.concatenate([pose()] * 3)))
    rig.capture.joints["position"][0], rig.capture.joints["position"][2] = 0, np.nan
    frame = rig.run(0.2)[-1]
    assert frame.ids == (FIRST_KINECT_ID + 2,) and len(frame.bodies) == 1


def test_no_sensor_an_empty_room_and_an_unplugged_sensor_are_three_states(rig):
    rig.plugged_at_s = None
    assert not rig.run(2) and rig.state is State.STARTING
    assert not rig.run(3) and rig.state is State.NO_SENSOR
    rig.plugged_at_s = rig.now_s
    rig.show(Frame(0))
    frame = rig.run(1)[-1]
    assert (frame.ids, frame.floor, rig.state) == ((), None, State.EMPTY_ROOM)
    rig.plugged_at_s = None
    assert not rig.run(1.2) and rig.state is State.UNPLUGGED
    assert not rig.run(30) and rig.state is State.UNPLUGGED


@pytest.mark.parametrize("away_s", [0.2, 2.0])
def test_stamps_keep_rising_when_the_sensor_drops_every_five_seconds(rig, away_s):
    frames = []
    for _ in range(4):
        frames += (lap := rig.run(5 - away_s))
        assert len(lap) > 50
        rig.plugged_at_s = None
        rig.run(away_s)
        rig.plugged_at_s = rig.now_s
    assert all(a.stamp_ns < b.stamp_ns for a, b in pairwise(frames))
    assert rig.source.status.counters["reconnects"] == 3


def test_a_read_error_is_reported_at_once_and_retried_ever_more_slowly(rig):
    rig.run(0.5)
    rig.error = "reading a frame failed with HRESULT 0x80004005"
    rig.run(0.1)
    assert (rig.state, rig.source.status.detail) == (State.READ_ERROR, rig.error)
    rig.run(16)
    assert np.diff(rig.opened_at_s[1:]) == pytest.approx([0.5, 1, 2, 4, 4, 4], abs=0.02)
    rig.error = ""
    assert rig.run(4.5) and rig.state is State.TRACKING
    assert "0x80004005" in rig.source.status.detail


def test_a_frame_that_repeats_is_silence(rig):
    rig.run(0.5)
    rig.frozen = True
    assert not rig.run(2)
    assert rig.state is State.READ_ERROR and "sends no frames" in rig.source.status.detail


def test_the_real_device_needs_windows():
    with pytest.raises(SensorError, match="only on Windows"):
        kinect2.Kinect2Source()
