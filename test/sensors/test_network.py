"""The network link over real ZeroMQ sockets on loopback."""

import json
import socket
import stat
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest
import zmq
from poses import pose

from har_ros.cli.main import main
from har_ros.errors import SensorError
from har_ros.recordings import write_recording
from har_ros.sensors import State, Status
from har_ros.sensors.network import Sender, wire
from har_ros.sensors.network.keys import ROBOT, SENDER, load_keys, pair
from har_ros.sensors.network.source import CUT_OFF_BYTES, STALE_NS, NetworkSource
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import NS_PER_S, Frame

HOUR_NS = 3600 * NS_PER_S
SOMEONE = Frame(0, (2**64 - 1,), pose(), "kinect_v2", floor=(0.0, 0.0, 1.0, 1.0))
TRACKING = Status(State.TRACKING)


class Link:
    """Both ends, turned by hand from one thread."""

    def __init__(self, folder, stack):
        self.stack, self.skew_ns = stack, -7 * HOUR_NS
        self.robot_key, self.sender_key = pair(folder)
        self.robot = self.listen(0)
        self.address = f"127.0.0.1:{self.robot.port}"
        self.sender = self.dial()

    def listen(self, port):
        return self.stack.enter_context(closing(NetworkSource(self.robot_key, f"127.0.0.1:{port}")))

    def dial(self, key=None):
        sender = Sender(self.address, key or self.sender_key, self.sender_ns)
        return self.stack.enter_context(closing(sender))

    def raw_socket(self, *, curve=True):
        context = zmq.Context()
        context.linger = 0  # or a message that is never taken would block the test's end
        self.stack.callback(context.destroy)
        dealer, keys = context.socket(zmq.DEALER), load_keys(SENDER, self.sender_key)
        if curve:
            dealer.curve_publickey, dealer.curve_secretkey = keys.public, keys.secret
            dealer.curve_serverkey = keys.peers[0]
        dealer.connect(f"tcp://{self.address}")
        return dealer

    def sender_ns(self):
        return time.perf_counter_ns() + self.skew_ns

    def turn(self, frame=SOMEONE, status=TRACKING):
        self.sender.send(frame and replace(frame, stamp_ns=self.sender_ns()), status)
        return self.robot.read(0.01)

    def count(self, name):
        return self.robot.status.counters[name]


def until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
    return result


@pytest.fixture
def link(tmp_path):
    with ExitStack() as stack:
        yield Link(tmp_path / "keys", stack)


def test_a_frame_arrives_unchanged(link):
    frame = until(link.turn)
    assert (frame.ids, frame.layout, frame.floor) == (SOMEONE.ids, "kinect_v2", SOMEONE.floor)
    np.testing.assert_array_equal(frame.bodies.positions, SOMEONE.bodies.positions)
    np.testing.assert_array_equal(frame.bodies.orientations, SOMEONE.bodies.orientations)
    assert link.robot.status.state is State.TRACKING


def test_stamps_land_within_20_ms_of_a_clock_that_is_hours_off_and_then_jumps(link):
    for link.skew_ns in (-7 * HOUR_NS, 5 * HOUR_NS):
        taken_ns, errors_ns = {}, []
        while len(errors_ns) < 40:
            number = abs(link.skew_ns) + len(taken_ns)
            taken_ns[number] = time.time_ns()
            frame = link.turn(replace(SOMEONE, ids=(number,)))
            if frame and frame.ids[0] in taken_ns:
                errors_ns.append(abs(frame.stamp_ns - taken_ns[frame.ids[0]]))
            assert len(taken_ns) < 3000
        print(
            f"stamps err by {np.median(errors_ns) / 1e6:.1f} ms, {max(errors_ns) / 1e6:.1f} at most"
        )
        assert np.median(errors_ns) < 20e6  # the test itself may be held up between two clocks


def test_the_sensor_s_state_is_carried_across(link):
    unplugged = Status(State.UNPLUGGED, "check the cable", {"reconnects": 4})
    until(lambda: link.turn(None, unplugged) or link.robot.status.state is State.UNPLUGGED)
    assert link.robot.status.detail == "check the cable"
    assert link.count("sender_reconnects") == 4


def test_the_sender_may_restart_with_another_clock(link):
    before = until(link.turn)
    link.sender.close()
    until(lambda: link.robot.read(0.05) is None and link.robot.status.state is State.NO_SENDER)
    link.skew_ns = -HOUR_NS
    link.sender = link.dial()
    after = until(link.turn)
    assert before.stamp_ns < after.stamp_ns < time.time_ns() + 20e6


def test_the_robot_may_restart_and_gets_nothing_from_meanwhile(link):
    until(link.turn)
    link.robot.close()
    for _ in range(50):
        link.sender.send(replace(SOMEONE, ids=(1,), stamp_ns=link.sender_ns()), TRACKING)
    link.robot = link.listen(link.robot.port)
    assert until(link.turn).ids == SOMEONE.ids


def test_frames_that_waited_are_dropped(link):
    until(link.turn)
    link.sender.send(replace(SOMEONE, ids=(1,), stamp_ns=link.sender_ns()), TRACKING)
    time.sleep(2 * STALE_NS / NS_PER_S)
    assert until(link.turn).ids == SOMEONE.ids
    assert link.count("stale_frames") >= 1


def test_a_link_whose_frames_all_come_late_does_not_look_healthy(link):
    def late():
        link.sender.send(replace(SOMEONE, stamp_ns=link.sender_ns() - 2 * STALE_NS), TRACKING)
        assert link.robot.read(0.03) is None
        return "too late" in link.robot.status.detail

    until(late)
    assert not link.robot.status.state.sees


@pytest.mark.parametrize("knows_the_robot", [True, False])
def test_an_unpaired_sender_is_refused(link, tmp_path, knows_the_robot):
    link.sender.close()
    _, other_key = pair(tmp_path / "other")
    if knows_the_robot:
        content = json.loads(other_key.read_text())
        content["peers"] = json.loads(link.sender_key.read_text())["peers"]
        other_key.write_text(json.dumps(content))
    link.sender = link.dial(other_key)
    frames = []
    until(lambda: frames.append(link.turn()) or link.count("unpaired_peers"))
    assert not any(frames) and not link.sender.linked
    assert not link.robot.status.state.sees


def test_a_peer_without_encryption_neither_sends_nor_reads(link):
    plain = link.raw_socket(curve=False)
    plain.send_multipart(wire.encode(wire.SenderReport(0, TRACKING, replace(SOMEONE, ids=(1,)))))
    frames = []
    until(lambda: frames.append(link.turn()) or (any(frames) and link.count("disconnects")))
    assert {frame.ids for frame in frames if frame} == {SOMEONE.ids}
    assert not plain.poll(0) and not link.count("second_sender")


def test_a_second_sender_is_not_mixed_in(link):
    until(link.turn)
    second = link.dial()
    until(lambda: second.send(SOMEONE, TRACKING) or (link.turn() and link.count("second_sender")))
    assert not second.linked


@pytest.mark.parametrize(
    ("parts", "counter"),
    [
        ([b"hello"], "malformed"),
        ([b"{}", b""], "malformed"),
        ([b"{}", bytes(wire.MAX_REPORT_BYTES)], "oversized"),
        ([bytes(2 * CUT_OFF_BYTES)], "disconnects"),
    ],
)
def test_a_bad_message_is_counted_and_frames_go_on(link, parts, counter):
    until(link.turn)
    dealer = link.raw_socket()
    dealer.send_multipart(parts)
    until(lambda: link.turn() and link.count(counter))
    assert link.count(counter) == 1


def test_it_listens_on_loopback_unless_told_otherwise(link):
    assert NetworkSource.__init__.__defaults__[1] == "127.0.0.1"
    with socket.socket() as neighbour:
        neighbour.bind(("127.0.0.2", link.robot.port))  # taken, if the robot listened everywhere


@pytest.mark.parametrize("address", ["", ":5757", "127.0.0.1:http", "tcp://127.0.0.1:1", "::1"])
def test_what_is_no_address_is_refused(link, address):
    with pytest.raises(SensorError, match="write HOST or HOST:PORT"):
        NetworkSource(link.robot_key, address)


def test_a_port_in_use_is_named(link):
    with pytest.raises(SensorError, match=f"cannot listen on {link.address}"):
        link.listen(link.robot.port)


def test_pairing_keeps_keys_private_and_never_overwrites_unasked(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert main(["pair"]) == 0
    folder, first = tmp_path / "har_ros", load_keys(ROBOT)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())]
    assert modes == [0o700, 0o600, 0o600]
    assert first.peers == (load_keys(SENDER).public,)
    assert first.secret.decode() not in capsys.readouterr().out + repr(first)
    assert main(["pair"]) == 1 and load_keys(ROBOT) == first
    assert main(["pair", "--force"]) == 0 and load_keys(ROBOT) != first


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "run `har pair`"),
        (lambda path: path.chmod(0o644), "chmod 600"),
        (lambda path: path.write_text(path.read_text()[:60]), "damaged"),
        (lambda path: path.write_bytes(b"\xff" * 99), "damaged"),
        (lambda path: path.write_text(json.dumps({"secret": "~" * 40, "peers": []})), "damaged"),
        (lambda path: path.with_name("sender.key").replace(path), "other end's key"),
    ],
)
def test_a_bad_key_file_is_refused_with_the_fix(tmp_path, spoil, message):
    robot_key, _ = pair(tmp_path)
    spoil(robot_key)
    with pytest.raises(SensorError, match=message):
        load_keys(ROBOT, robot_key)


def test_har_send_plays_a_recording_and_marks_it_as_one(link, tmp_path):
    link.sender.close()
    scene = simulate([Person((("wave", 2.0),), pause_s=0)])
    write_recording(scene, tmp_path / "wave.csv")
    command = ["send", link.address, "--key", link.sender_key, "--recording", tmp_path / "wave.csv"]
    frames = []
    with subprocess.Popen([sys.executable, "-m", "har_ros", *command]) as send:
        until(
            lambda: frames.append(link.robot.read(0.2)) or not (frames[-1] or send.poll() is None)
        )
    assert send.returncode == 0 and link.robot.status.recorded
    wrists = [frame.bodies.positions[0, 8] for frame in frames if frame]
    sent = np.array([frame.bodies.positions[0, 8] for frame in scene])
    rows = [np.linalg.norm(sent - wrist, axis=1).argmin() for wrist in wrists]
    assert rows == sorted(set(rows)) and len(rows) > 10  # a busy machine drops some
    np.testing.assert_allclose(wrists, sent[rows], atol=1e-4)


def test_har_send_says_that_the_kinect_needs_windows(link, capsys):
    assert main(["send", link.address, "--key", str(link.sender_key)]) == 1
    assert "only on Windows" in capsys.readouterr().err
