"""The sensor's end of the network link."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import zmq

from har_ros.errors import SensorError
from har_ros.sensors.network import wire
from har_ros.sensors.network.keys import SENDER, load_keys
from har_ros.sensors.source import Status
from har_ros.skeleton import Frame, to_ns

#: Call `send` at least this often: the moment at which it finds an answer sets the clock's error.
TURN_S = 0.005

_HEARTBEAT_NS = to_ns(0.1)
_SILENCE_NS = to_ns(1.0)
_REDIAL_NS = to_ns(3.0)


class Sender:
    """Sends frames to the paired robot while it answers. It never waits, and keeps no frame.

    Args:
        address: The robot, as `HOST` or `HOST:PORT`.
        key_file: The sender's key from `har pair`; by default the user's own.
        now_ns: The steady clock that the frames' stamps are on.
    """

    def __init__(
        self,
        address: str,
        key_file: Path | None = None,
        now_ns: Callable[[], int] = time.perf_counter_ns,
    ) -> None:
        self._host, self._port = wire.split_address(address)
        self._keys, self._now_ns = load_keys(SENDER, key_file), now_ns
        self._context = zmq.Context()
        self._sent_ns = now_ns() - _HEARTBEAT_NS
        self._unsent = 0
        self._echo_ns: tuple[int, int] | None = None
        try:
            self._dial()
        except zmq.ZMQError as error:
            self.close()
            raise SensorError(f"cannot send to {address}: {error}") from error

    @property
    def linked(self) -> bool:
        """Whether the robot is taking frames."""
        return self._in_step and self._now_ns() - self._heard_ns < _SILENCE_NS

    def send(self, frame: Frame | None, status: Status) -> None:
        """Send a frame, or without one keep the link alive and the robot told of `status`."""
        self._take_answers()
        now_ns = self._now_ns()
        # ZeroMQ does not retry after a refusal, nor notice a robot that lost its power.
        if now_ns - self._heard_ns > _REDIAL_NS:
            self._socket.close()
            self._dial()
        if frame and not self.linked:
            self._unsent, frame = self._unsent + 1, None
        setting_clocks = self._echo_ns and not self._in_step
        if not (frame or setting_clocks or now_ns - self._sent_ns >= _HEARTBEAT_NS):
            return
        status = replace(status, counters={**status.counters, "unsent_frames": self._unsent})
        report = wire.SenderReport(now_ns, status, frame, self._echo_ns)
        self._sent_ns, self._echo_ns = now_ns, None
        try:
            self._socket.send_multipart(wire.encode(report), zmq.DONTWAIT)
        except zmq.Again:
            self._unsent += frame is not None

    def close(self) -> None:
        self._context.destroy(linger=200)

    def _dial(self) -> None:
        self._socket = dealer = self._context.socket(zmq.DEALER)
        dealer.curve_publickey, dealer.curve_secretkey = self._keys.public, self._keys.secret
        dealer.curve_serverkey = self._keys.peers[0]
        dealer.immediate, dealer.sndhwm, dealer.linger = True, 8, 0
        dealer.maxmsgsize, dealer.ipv6 = wire.MAX_REPORT_BYTES, ":" in self._host
        dealer.connect(wire.endpoint(self._host, self._port))
        self._heard_ns, self._in_step, self._echo_ns = self._now_ns(), False, None

    def _take_answers(self) -> None:
        while self._socket.poll(0):
            answer = self._socket.recv()
            if len(answer) == wire.ANSWER.size:
                robot_ns, self._in_step = wire.ANSWER.unpack(answer)
                self._heard_ns = self._now_ns()
                self._echo_ns = robot_ns, self._heard_ns
