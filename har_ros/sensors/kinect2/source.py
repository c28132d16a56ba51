"""A Kinect v2 as a live source: its states, reconnecting, and its clock."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import compress

from har_ros.errors import SensorError
from har_ros.sensors.kinect2.body_reader import BodyFrame, BodyReader, load_library
from har_ros.sensors.remote_clock import LocalClock, RemoteClock
from har_ros.sensors.source import State, Status
from har_ros.skeleton import MAX_STEP_NS, Frame
from har_ros.skeleton.layouts import KINECT_V2

_POLL_S = 0.004
#: How long frames may stay away before that is a fault: once they have come, and at the start.
_SILENCE_S, _START_UP_S = 1.0, 4.0
#: The wait before reopening after an error, and before giving up on a reader that stays silent.
#: Both double each time that no frame has come, to 16 and to 4 times as long.
_RETRY_S, _PATIENCE_S = 0.25, 6.0

_ADVICE = {
    State.NO_SENSOR: "no Kinect v2 found; check its power supply, and that it is in a USB 3 port",
    State.UNPLUGGED: "the Kinect v2 has gone; check its USB cable and power supply",
    State.READ_ERROR: "the Kinect v2 is there but sends no frames; give it a USB 3 controller "
    "of its own, and run the Kinect Configuration Verifier",
}


class Kinect2Source:
    """The `Source` of the one Kinect v2 on this Windows PC.

    Args:
        now_ns: The clock that stamps are put on.
        open_reader: Opens the device; by default through pykinect2.
    """

    def __init__(
        self,
        now_ns: Callable[[], int] = time.time_ns,
        open_reader: Callable[[], BodyReader] = BodyReader,
    ) -> None:
        if open_reader is BodyReader:
            load_library()
        self._open_reader, self._local_clock = open_reader, LocalClock(now_ns)
        self._reader: BodyReader | None = None
        self._device_clock, self._device_ns = RemoteClock(), -1
        self._state, self._detail, self._last_error = State.STARTING, "", ""
        self._counters = dict.fromkeys(("reconnects", "read_errors", "repeated_frames"), 0)
        self._ever_seen = self._available = self._reader_has_given = False
        self._failures = 0
        self._quiet_since_s = self._reopen_at_s = time.perf_counter()

    @property
    def status(self) -> Status:
        return Status(self._state, self._detail, dict(self._counters))

    def read(self, timeout_s: float) -> Frame | None:
        deadline_s = time.perf_counter() + timeout_s
        while True:
            try:
                if frame := self._step(time.perf_counter()):
                    return frame
            except SensorError as error:
                self._fail(str(error))
            if (left_s := deadline_s - time.perf_counter()) <= 0:
                return None
            time.sleep(min(_POLL_S, left_s))

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            reader.close()

    def _step(self, now_s: float) -> Frame | None:
        if now_s >= self._reopen_at_s:
            self._reopen(now_s)
        if not self._reader:
            return None
        body_frame = self._reader.poll()
        if body_frame and body_frame.device_ns != self._device_ns:
            return self._frame(body_frame, now_s)
        self._counters["repeated_frames"] += body_frame is not None
        self._judge_silence(self._reader.available(), now_s)
        return None

    def _reopen(self, now_s: float) -> None:
        if self._reader:
            self._failures += 1
        self._counters["reconnects"] += self._failures > 0
        self.close()
        self._reader = self._open_reader()
        self._device_clock, self._reader_has_given = RemoteClock(), False
        self._reopen_at_s = now_s + _PATIENCE_S * 2 ** min(self._failures, 2)

    def _fail(self, cause: str) -> None:
        self._state, self._detail, self._last_error = State.READ_ERROR, cause, cause
        self._counters["read_errors"] += 1
        self.close()
        self._reopen_at_s = time.perf_counter() + _RETRY_S * 2 ** min(self._failures, 4)
        self._failures += 1

    def _judge_silence(self, available: bool, now_s: float) -> None:
        if available and not self._available:
            # A reader from before the sensor was unplugged may never give a frame again.
            self._reopen_at_s = now_s + (_SILENCE_S if self._reader_has_given else _PATIENCE_S)
            if self._state in (State.NO_SENSOR, State.UNPLUGGED):
                self._state, self._detail, self._quiet_since_s = State.STARTING, "", now_s
        self._available = available
        allowed_s = _START_UP_S if self._state is State.STARTING else _SILENCE_S
        if now_s - self._quiet_since_s < allowed_s:
            return
        absent = State.UNPLUGGED if self._ever_seen else State.NO_SENSOR
        if (state := State.READ_ERROR if available else absent) is not self._state:
            self._state, self._detail = state, _ADVICE[state]

    def _frame(self, body_frame: BodyFrame, now_s: float) -> Frame | None:
        step_ns = body_frame.device_ns - self._device_ns
        if not 0 < step_ns < MAX_STEP_NS or now_s - self._quiet_since_s > _SILENCE_S:
            self._device_clock = RemoteClock()  # it may have restarted or stood still
        self._device_clock.observe(time.perf_counter_ns(), body_frame.device_ns)
        self._device_ns, self._failures = body_frame.device_ns, 0
        self._ever_seen = self._available = self._reader_has_given = True
        self._quiet_since_s, self._reopen_at_s = now_s, now_s + _PATIENCE_S

        stamp_ns = self._local_clock.stamp_ns(self._device_clock.to_steady_ns(body_frame.device_ns))
        if stamp_ns is None:
            return None
        frame = Frame(stamp_ns, layout=KINECT_V2.name, floor=KINECT_V2.floor(body_frame.floor))
        if body_frame.ids:
            joints = body_frame.joints
            bodies = KINECT_V2.to_bodies(
                joints["position"], body_frame.orientations["xyzw"], joints["state"]
            )
            ids = tuple(compress(body_frame.ids, bodies.present))
            frame = replace(frame, ids=ids, bodies=bodies[bodies.present])
        # An error that was over at once would otherwise never be seen.
        self._detail = self._last_error and f"recovered after {self._last_error}"
        self._state = State.of(frame)
        return frame
