"""The robot's end of the network link: frames from the one paired sender, on the local clock."""

import socket
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import zmq
from zmq.auth.thread import ThreadAuthenticator
from zmq.utils.monitor import recv_monitor_message

from har_ros.errors import SensorError
from har_ros.sensors.network import wire
from har_ros.sensors.network.keys import ROBOT, Keys, load_keys
from har_ros.sensors.remote_clock import LocalClock, RemoteClock
from har_ros.sensors.source import State, Status
from har_ros.skeleton import Frame, to_ns

#: A frame that took longer than this from the sensor to `read` is dropped.
STALE_NS = to_ns(0.25)
#: Past this, ZeroMQ cuts the connection before it has taken the message in.
CUT_OFF_BYTES = 1 << 20

_DOMAIN = "har_ros"
_SILENCE_NS = to_ns(1.0)
_START_UP_NS = to_ns(4.0)
_ROUND_TRIPS_NEEDED = 3
_COUNTER_OF_EVENT: dict[int, str] = {
    zmq.EVENT_HANDSHAKE_FAILED_AUTH: "unpaired_peers",
    zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL: "unpaired_peers",
    zmq.EVENT_DISCONNECTED: "disconnects",
}
_TOO_SLOW = "the sender's frames arrive too late to use; check the network between the two"
_COUNTERS = "stale_frames malformed oversized unpaired_peers second_sender disconnects"


class NetworkSource:
    """The `Source` that listens for `har send`. Its status is the sender's, while there is one.

    Args:
        key_file: The robot's key from `har pair`; by default the user's own.
        address: Where to listen, as `HOST` or `HOST:PORT`. Port 0 takes a free one.
        now_ns: The clock that stamps are put on.

    Attributes:
        port: The port on which it listens.
    """

    def __init__(
        self,
        key_file: Path | None = None,
        address: str = "127.0.0.1",
        now_ns: Callable[[], int] = time.time_ns,
    ) -> None:
        keys = load_keys(ROBOT, key_file)
        self._address, self._local_clock = address, LocalClock(now_ns)
        self._counters = dict.fromkeys(_COUNTERS.split(), 0)
        self._sender: bytes | None = None
        self._remote_clock = RemoteClock()
        self._heard_ns = self._blind_since_ns = time.perf_counter_ns()
        self._remote, self._refusal = Status(State.STARTING), ""

        host, port = wire.split_address(address)
        self._context = zmq.Context()
        self._context.linger = 0
        self._authenticator = ThreadAuthenticator(self._context)
        try:
            self._listen(host, port, keys)
        except (zmq.ZMQError, OSError, UnicodeError) as error:
            self.close()
            raise SensorError(
                f"cannot listen on {address}: {error}; "
                "give an address of this machine, and a port that is free"
            ) from error

    @property
    def status(self) -> Status:
        remote = self._remote
        counters = self._counters | {f"sender_{name}": n for name, n in remote.counters.items()}
        allowed_ns = _SILENCE_NS if self._sender else _START_UP_NS
        if time.perf_counter_ns() - self._heard_ns < allowed_ns:
            if remote.state.sees and self._heard_ns - self._blind_since_ns > 2 * _SILENCE_NS:
                remote = replace(remote, state=State.READ_ERROR, detail=_TOO_SLOW)
            return replace(remote, counters=counters)
        cause = "the sender has gone silent" if self._sender else "no sender has connected"
        advice = self._refusal or f"check that `har send` runs and can reach {self._address}"
        return Status(State.NO_SENDER, f"{cause}; {advice}", counters, remote.recorded)

    def read(self, timeout_s: float) -> Frame | None:
        deadline_s = time.perf_counter() + timeout_s
        while True:
            left_ms = round((deadline_s - time.perf_counter()) * 1000)
            ready = dict(self._poller.poll(max(left_ms, 0)))
            if self._events in ready:
                self._count_event()
            if self._socket in ready and (frame := self._receive()):
                return frame
            if not ready or time.perf_counter() >= deadline_s:
                return None

    def close(self) -> None:
        self._authenticator.stop()
        self._context.destroy()

    def _listen(self, host: str, port: int, keys: Keys) -> None:
        # CURVE alone admits any key.
        paired = SimpleNamespace(callback=lambda _domain, key: key in keys.peers)
        self._authenticator.start()
        self._authenticator.configure_curve_callback(_DOMAIN, paired)
        self._socket = listener = self._context.socket(zmq.ROUTER)
        listener.curve_server, listener.curve_secretkey = True, keys.secret
        listener.zap_domain = _DOMAIN.encode()
        listener.maxmsgsize, listener.rcvhwm, listener.sndhwm = CUT_OFF_BYTES, 32, 32
        listener.tcp_keepalive = 1  # frees the connection of a sender that lost its power
        self._events = listener.get_monitor_socket(sum(_COUNTER_OF_EVENT))
        self._poller = zmq.Poller()
        for readable in (self._events, listener):
            self._poller.register(readable, zmq.POLLIN)
        # IPv4 first, as the sender resolves names.
        family, *_, (ip, *_) = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener.ipv6 = family == socket.AF_INET6
        listener.bind(wire.endpoint(str(ip), port))
        self.port = int(listener.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])

    def _count_event(self) -> None:
        counter = _COUNTER_OF_EVENT[recv_monitor_message(self._events)["event"]]
        self._counters[counter] += 1
        if counter == "unpaired_peers":
            self._refusal = "one with another key was refused: give it this robot's sender.key"

    def _receive(self) -> Frame | None:
        peer, *parts = self._socket.recv_multipart()
        now_ns = time.perf_counter_ns()
        if not (report := self._admit(peer, parts, now_ns)):
            return None
        if not (self._remote.state.sees and now_ns - self._heard_ns < _SILENCE_NS):
            self._blind_since_ns = now_ns
        self._heard_ns, self._remote, self._refusal = now_ns, report.status, ""

        echo = report.echo_ns
        self._remote_clock.observe(now_ns, report.sent_ns, echo[0] - echo[1] if echo else None)
        in_step = self._remote_clock.round_trips >= _ROUND_TRIPS_NEEDED
        self._socket.send_multipart([peer, wire.ANSWER.pack(time.perf_counter_ns(), in_step)])
        if not report.frame:
            return None
        taken_ns = self._remote_clock.to_steady_ns(report.frame.stamp_ns)
        fresh = in_step and abs(now_ns - taken_ns) <= STALE_NS
        if (stamp_ns := self._local_clock.stamp_ns(taken_ns) if fresh else None) is None:
            self._counters["stale_frames"] += 1
            return None
        self._blind_since_ns = now_ns
        return replace(report.frame, stamp_ns=stamp_ns)

    def _admit(self, peer: bytes, parts: list[bytes], now_ns: int) -> wire.SenderReport | None:
        if sum(map(len, parts)) > wire.MAX_REPORT_BYTES:
            self._counters["oversized"] += 1
            return None
        try:
            report = wire.decode(parts)
        except SensorError as error:
            self._counters["malformed"] += 1
            self._refusal = str(error)
            return None
        if peer != self._sender:
            # Two sensors in one stream would look like people who jump about.
            if self._sender and now_ns - self._heard_ns < _SILENCE_NS:
                self._counters["second_sender"] += 1
                return None
            self._sender, self._remote_clock = peer, RemoteClock()
        return report
