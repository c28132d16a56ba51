"""`har send` on Windows Python, through the real pykinect2. Start these with test/wine/run."""

import os
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from real_scene import assert_right_labels, utkinect_scene
from ros_graph import DEADLINE_S, Graph, Process, wait_until
from stand_in import CALLS, stand_in
from trackers import FIRST_KINECT_ID, free_port

from har_ros.sensors import State
from har_ros.sensors.network import NetworkSource, pair
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton.messages import stamp_to_ns

WINE_DIR = Path(os.environ["HAR_WINE_DIR"])
SIX = simulate([Person((("wave", 3.0),), (3, n - 3), id=n, pause_s=0) for n in range(1, 7)])


def har_send(folder, port, *, dll=True):
    environment = os.environ | {"KINECT20_STAND_IN": f"Z:{folder}/sensor"}
    for name in ("PYTHONPATH", "PYTHONHOME"):
        environment.pop(name, None)
    if not dll:
        environment["WINEDLLOVERRIDES"] += ";Kinect20="
    har = WINE_DIR / "python" / "Scripts" / "har.exe"
    command = ["wine", har, "send", f"127.0.0.1:{port}", "--key", f"Z:{folder}/sender.key"]
    # Under Wine, Python starts with its output in a pipe but not in a file.
    piped = ["bash", "-c", 'exec "$@" > >(cat) 2>&1', "bash", *command]
    return Process(piped, environment, folder / "send.log")


class Rig:
    def __init__(self, sensor, robot, send):
        self.sensor, self.robot, self.send, self.frames = sensor, robot, send, []

    def until(self, condition):
        """Returns the seconds that it took."""
        started = time.monotonic()
        while not condition():
            assert time.monotonic() - started < DEADLINE_S, (self.robot.status, self.send.log)
            assert self.send.child.poll() is None, self.send.log
            if frame := self.robot.read(0.02):
                self.frames.append(frame)
        return time.monotonic() - started

    def until_state(self, state):
        return self.until(lambda: self.robot.status.state is state)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """One sender lives through all the faults."""
    folder = tmp_path_factory.mktemp("rig")
    sensor = stand_in(folder / "sensor", SIX)
    with closing(NetworkSource(pair(folder)[0], "127.0.0.1:0")) as robot:
        rig = Rig(sensor, robot, har_send(folder, robot.port))
        try:
            rig.until_state(State.NO_SENSOR)
            yield rig
        finally:
            rig.send.kill()
    assert "Traceback" not in rig.send.log


@pytest.fixture
def running(rig):
    """The rig, plugged in. After each test only the sensor and its reader may be alive."""
    rig.sensor["plug"] = time.monotonic_ns()
    rig.until_state(State.EMPTY_ROOM)
    yield rig
    rig.sensor["failing_call"] = rig.sensor["frozen"] = rig.sensor["playing"] = 0
    rig.until(lambda: rig.robot.status.state.sees)
    rig.sensor["plug"] = 0
    rig.until_state(State.UNPLUGGED)
    rig.until(lambda: rig.sensor["live_objects"] == 2)
    assert rig.sensor["misuses"] == 0
    assert all(a.stamp_ns < b.stamp_ns for a, b in pairwise(rig.frames))
    assert len(rig.frames) <= rig.sensor["frames_given"]


def test_six_people_arrive_whole_and_once(running):
    running.sensor["playing"] = 1
    running.until_state(State.TRACKING)
    running.until_state(State.EMPTY_ROOM)
    frames = [frame for frame in running.frames if frame.ids]
    sent = np.array([frame.bodies.positions for frame in SIX])
    rows = []
    for frame in frames:
        assert sorted(frame.ids) == [FIRST_KINECT_ID + n for n in range(1, 7)]
        bodies = frame.bodies[np.argsort(frame.ids)]
        rows.append(np.abs(sent - bodies.positions).sum((1, 2, 3)).argmin())
        original, measured = SIX[rows[-1]], bodies.measured
        np.testing.assert_array_equal(bodies.positions, original.bodies.positions)
        alike = np.abs((bodies.orientations * original.bodies.orientations).sum(-1))
        assert measured.any() and alike[measured] == pytest.approx(1, abs=1e-5)
        assert frame.floor == original.floor and (bodies.confidence == 1).all()
    assert rows == sorted(set(rows)) and len(rows) > 10
    shifts_ns = [
        frame.stamp_ns - SIX[row].stamp_ns for frame, row in zip(frames, rows, strict=True)
    ]
    print(f"{len(SIX)} frames, {running.sensor['frames_played']} polled, {len(rows)} arrived")
    print(f"stamps stray from the sensor's clock by {np.ptp(shifts_ns) / 1e6:.1f} ms")
    assert np.ptp(shifts_ns) < 20e6


@pytest.mark.parametrize("call", CALLS[1:])
def test_a_failing_call_is_reported_with_its_cause_and_leaks_nothing(running, call):
    running.sensor["failing_call"] = CALLS.index("acquire")
    opening = call in ("get_sensor", "open", "open_reader")
    if opening:
        running.until_state(State.READ_ERROR)
    running.sensor["failing_call"], running.sensor["playing"] = CALLS.index(call), 1
    cause = "opening the sensor failed" if opening else "reading a frame failed"
    took_s = running.until(lambda: running.robot.status.detail.startswith(cause))
    assert took_s < 5 and running.robot.status.state is State.READ_ERROR
    assert "0x80004005" in running.robot.status.detail
    running.until(lambda: running.sensor["live_objects"] == 0)


def test_a_sensor_that_drops_every_five_seconds_comes_back_each_time(running):
    for _ in range(3):
        dropped_at, running.sensor["plug"] = time.monotonic(), 0
        running.until_state(State.UNPLUGGED)
        running.sensor["plug"] = time.monotonic_ns()
        running.until_state(State.EMPTY_ROOM)
        assert time.monotonic() - dropped_at < 5
        running.until(lambda since=dropped_at: time.monotonic() - since > 5)


def test_a_frame_that_is_given_again_is_not_sent_again(running):
    running.sensor["frozen"] = 1
    running.until(lambda: "sends no frames" in running.robot.status.detail)
    assert running.robot.status.counters["sender_repeated_frames"] > 0


def test_a_missing_runtime_gets_one_line(tmp_path):
    pair(tmp_path)
    send = har_send(tmp_path, free_port(), dll=False)
    assert send.wait() == 1
    (line,) = wait_until(lambda: send.log).splitlines()
    assert "install the Kinect for Windows Runtime" in line


def test_a_real_recording_comes_out_of_the_nodes_as_the_right_labels(tmp_path, data):
    model, motion = utkinect_scene(data, tmp_path)
    sensor, port = stand_in(tmp_path / "sensor", list(motion.frames())), free_port()
    sensor["plug"] = 1
    with Graph(tmp_path) as graph:
        skeletons, events = graph.listen("skeletons"), graph.listen("events")
        link = {"listen": f"127.0.0.1:{port}", "key_file": pair(tmp_path)[0]}
        graph.start_all(source="network", model=model, **link)
        activities = graph.listen("activities")
        graph.callback(har_send(tmp_path, port).kill)
        wait_until(lambda: any(message.observing for message in list(activities)))
        sensor["playing"] = 1
        wait_until(lambda: not sensor["playing"], 2 * motion.duration_s)
        seen = len(activities)
        wait_until(lambda: len(activities) > seen + 90)  # three seconds of empty room end them all
        occupied = [message for message in skeletons if message.ids]
        print(f"{len(motion)} frames, {sensor['frames_played']} polled, {len(occupied)} arrived")
        ended = [event for event in events if event.kind == event.ENDED]
        assert_right_labels(ended, motion, stamp_to_ns(occupied[0].header.stamp))
        assert {event.person for event in ended} == {FIRST_KINECT_ID + motion.person}
    assert sensor["misuses"] == 0
