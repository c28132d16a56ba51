"""A webcam, or an RTSP or HTTP stream. Needs the `camera` extra."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import av

from har_ros.errors import RecordingError
from har_ros.recordings.video import find_frame
from har_ros.recordings.video.containers import FORMATS
from har_ros.recordings.video.pixels import DECODER_OPTIONS, RgbConverter, video_stream
from har_ros.sensors.camera.address import without_secrets
from har_ros.sensors.remote_clock import LocalClock
from har_ros.sensors.source import State, Status
from har_ros.skeleton import Frame, to_ns
from har_ros.vision import Picture, SkeletonFinder

#: Every webcam has this mode, and its driver takes the nearest if not.
_DEVICE_OPTIONS = {"video_size": "640x480", "framerate": "30"}
_STREAM_OPTIONS = {
    "analyzeduration": "500000",
    "fpsprobesize": "0",
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,rtp,udp",
    "format_whitelist": ",".join([*FORMATS, "rtsp", "mpjpeg"]),
}
#: Lost UDP packets would smear the picture.
_RTSP_OPTIONS = {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video", **_STREAM_OPTIONS}
#: A pulled cable closes no connection.
_ANSWER_TIMEOUT_S, _PACKET_TIMEOUT_S = 10.0, 5.0
_RETRY_S = 1.0
_SILENCE_S = 3.0
#: Packets that have waited this long are dropped at the next whole picture.
_BEHIND_NS = to_ns(0.25)
_MOST_PACKETS = 600
_STOPPED = "has stopped sending"
_ADVICE = {
    av.error.HTTPUnauthorizedError: (
        "refuses the user or the password; write @ / ? # in them as %40 %2F %3F %23"
    ),
    av.error.HTTPForbiddenError: "refuses this user",
    av.error.HTTPNotFoundError: "has no such stream; check the path",
    av.error.ExitError: "does not answer; check its power and the network",
    av.error.EOFError: _STOPPED,
    av.error.InvalidDataError: "sends no video; give the address of the stream, not of a page",
    FileNotFoundError: "does not exist; plug the camera in, or see /dev/v4l/by-id",
    PermissionError: "may not be read; join the group `video`",
}


class _Packet(NamedTuple):
    arrival_ns: int
    data: av.Packet
    decoder: av.VideoCodecContext


class CameraSource:
    """A thread takes packets as they come, so that none waits in a socket while the network runs.

    `read` decodes those that have come, and finds people in the newest picture alone.
    """

    def __init__(
        self, address: str, finder: SkeletonFinder, now_ns: Callable[[], int] = time.time_ns
    ) -> None:
        self._address, self._name = address, without_secrets(address)
        self._finder, self._clock, self._converter = finder, LocalClock(now_ns), RgbConverter()
        self._packets: deque[_Packet] = deque(maxlen=_MOST_PACKETS)
        self._arrived, self._closing = threading.Condition(), threading.Event()
        self._status, self._seen_at = Status(State.STARTING), time.monotonic()
        self._fault: Status | None = None
        self._counters = {"connections": 0, "skipped_pictures": 0}
        self._thread = threading.Thread(target=self._stay_connected, name="camera", daemon=True)
        self._thread.start()

    @property
    def status(self) -> Status:
        status = self._fault or self._status
        is_silent = time.monotonic() - self._seen_at > _SILENCE_S
        if is_silent and not self._fault and status.state is not State.READ_ERROR:
            status = Status(State.UNPLUGGED, f"{self._name} gives no pictures")
        return Status(status.state, status.detail, dict(self._counters))

    def read(self, timeout_s: float) -> Frame | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._packets, timeout_s)
            packets = list(self._packets)
            self._packets.clear()
        newest = None
        for packet in packets:
            try:
                decoded = packet.decoder.decode(packet.data)
            except av.FFmpegError:  # as is usual until the first whole picture
                continue
            for picture in decoded:
                self._counters["skipped_pictures"] += newest is not None
                newest = picture, packet
        return self._frame(*newest) if newest else None

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_RETRY_S)  # one that waits for a dead camera ends by itself

    def _frame(self, decoded: av.VideoFrame, packet: _Packet) -> Frame | None:
        try:
            rgb = self._converter.upright(decoded, float(packet.decoder.sample_aspect_ratio or 1))
        except RecordingError as error:
            self._status = Status(State.READ_ERROR, f"{self._name}: {error}")
            return None
        # Streams' own times are often made up, as for every MJPEG camera.
        if (stamp_ns := self._clock.stamp_ns(packet.arrival_ns)) is None:
            return None
        frame = find_frame(self._finder, Picture(rgb, stamp_ns))
        self._status, self._seen_at = Status.of(frame), time.monotonic()
        return frame

    def _stay_connected(self) -> None:
        while not self._closing.is_set():
            try:
                self._receive()
                self._fault = Status(State.UNPLUGGED, f"{self._name} {_STOPPED}")
            except RecordingError as error:
                self._fault = Status(State.READ_ERROR, f"{self._name}: {error}")
            except Exception as error:  # whatever it was, the camera may yet come back
                state = State.UNPLUGGED if self._counters["connections"] else State.NO_SENSOR
                self._fault = Status(state, f"{self._name} {_explain(error)}")
            self._closing.wait(_RETRY_S)

    def _receive(self) -> None:
        is_device = self._address.startswith("/")
        network = _RTSP_OPTIONS if self._address.startswith("rtsp") else _STREAM_OPTIONS
        kind, options = ("v4l2", _DEVICE_OPTIONS) if is_device else (None, network)
        timeouts_s = (_ANSWER_TIMEOUT_S, _PACKET_TIMEOUT_S)
        with av.open(
            self._address, "r", kind, DECODER_OPTIONS, options, timeout=timeouts_s
        ) as container:
            stream = video_stream(container)
            self._counters["connections"] += 1
            self._status, self._seen_at = Status(State.STARTING), time.monotonic()
            self._fault = None
            # In a call of its own, so that no packet of the device's outlasts the container.
            self._keep_all(container.demux(stream), stream.codec_context, copied=is_device)

    def _keep_all(
        self, packets: Iterator[av.Packet], decoder: av.VideoCodecContext, *, copied: bool
    ) -> None:
        last_ns = time.perf_counter_ns()
        packets = filter(lambda data: data.size, packets)
        for data in map(_copy_of, packets) if copied else packets:
            now_ns = time.perf_counter_ns()
            # On a timeout FFmpeg hands over what it held back, which is old by then.
            if self._closing.is_set() or now_ns - last_ns >= to_ns(_PACKET_TIMEOUT_S):
                return
            self._keep(_Packet(last_ns := now_ns, data, decoder))

    def _keep(self, packet: _Packet) -> None:
        with self._arrived:
            if self._packets and packet.data.is_keyframe:
                waited_ns = packet.arrival_ns - self._packets[0].arrival_ns
                if packet.decoder.codec.intra_only or waited_ns > _BEHIND_NS:
                    self._counters["skipped_pictures"] += len(self._packets)
                    self._packets.clear()
            self._packets.append(packet)
            self._arrived.notify()


def _copy_of(data: av.Packet) -> av.Packet:
    """A device's packet points into its driver's memory, which is gone once it is unplugged."""
    copy = av.Packet(data.size)
    copy.update(data)
    copy.is_keyframe = data.is_keyframe
    return copy


def _explain(error: Exception) -> str:
    """Never the error's own text, which holds the address."""
    for kind, advice in _ADVICE.items():
        if isinstance(error, kind):
            return advice
    return f"gives no video: {getattr(error, 'strerror', None) or type(error).__name__}"
