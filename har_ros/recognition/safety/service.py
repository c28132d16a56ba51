"""The alerts of a running system, which gets live and replayed frames and can lose its sensor."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from har_ros.errors import HarError
from har_ros.recognition.safety.monitor import SafetyMonitor
from har_ros.recognition.safety.records import SENSOR_LOST, Alert, SafetySettings
from har_ros.recognition.safety.store import AlertStore
from har_ros.skeleton import Step, to_ns
from har_ros.tracking import TrackedFrame

#: A sensor and its driver take a few seconds to start, which is no outage.
_START_UP_S = 5.0


@dataclass(slots=True)
class _Stream:
    """The monitor of one kind of frames.

    Attributes:
        seen_s: When the last came, on the steady clock; None while none are expected.
    """

    monitor: SafetyMonitor
    seen_s: float | None = None

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """The open alerts. Frames that are not expected are not missing."""
        alerts = self.monitor.open_alerts
        return alerts if self.seen_s else tuple(a for a in alerts if a.kind != SENSOR_LOST)


class SafetyService:
    """Replayed frames have a monitor of their own, whose alerts are shown but never stored.

    Args:
        on_store_error: Is told when the store cannot be read or written. Alerts go on.
    """

    def __init__(
        self,
        settings: SafetySettings,
        store: AlertStore | None,
        on_store_error: Callable[[str], None],
    ) -> None:
        self._settings, self._store, self._on_store_error = settings, store, on_store_error
        self._live = _Stream(SafetyMonitor(settings, self._restore()))
        self._replay = _Stream(SafetyMonitor(settings))
        self._saved = self._live.monitor.open_alerts

    @property
    def alerts(self) -> tuple[tuple[Alert, ...], tuple[Alert, ...]]:
        """The open ones: live, then replayed."""
        return self._live.alerts, self._replay.alerts

    @property
    def snooze_left_s(self) -> float:
        return (self._replay if self._live.seen_s is None else self._live).monitor.snooze_left_s

    def start(self, now_s: float) -> None:
        """Expect live frames from now on. `now_s` is on a steady clock, here and below."""
        self._live.seen_s, self._replay.seen_s = now_s + _START_UP_S, None

    def push(self, frame: TrackedFrame, now_s: float, *, replayed: bool, last: bool) -> list[Alert]:
        """Take a frame, and return the alerts that it raises. `last`: its recording ends here."""
        stream = self._replay if replayed else self._live
        if replayed and self._live.monitor.last_frame_ns is None:
            self._live.seen_s = None  # only replays arrive, so no sensor is missing
        if frame.step is not Step.DROP:
            stream.seen_s = now_s
        raised = stream.monitor.push_tracked(frame)
        return raised + self._end(stream) if last else raised

    def check_silence(self, now_s: float, clock_ns: int, detail: str) -> list[Alert]:
        """Raise `sensor_lost` if frames have stopped. Call it a few times a second."""
        raised = []
        for stream in (self._live, self._replay):
            if not self._is_silent(stream, now_s):
                continue
            if (
                stream is self._replay
                and self._live.seen_s
                and not self._is_silent(self._live, now_s)
            ):
                raised += self._end(stream)  # a rosbag has ended, and the sensor goes on
            else:
                # On the stamps' own clock, which may be a recording's or may have stopped.
                last_ns, silent_s = stream.monitor.last_frame_ns, now_s - (stream.seen_s or 0)
                stamp_ns = clock_ns if last_ns is None else last_ns + to_ns(silent_s)
                raised += stream.monitor.sensor_lost(stamp_ns, detail)
        return raised

    def flush(self) -> list[Alert]:
        """No more frames will be taken: judge any descent that was under way."""
        return self._live.monitor.flush() + self._replay.monitor.flush()

    def acknowledge(self, alert_id: str) -> Alert:
        """Close an open alert, and return it."""
        replayed = any(alert.id == alert_id for alert in self._replay.monitor.open_alerts)
        return (self._replay if replayed else self._live).monitor.acknowledge(alert_id)

    def snooze(self, duration_s: float) -> None:
        for stream in (self._live, self._replay):
            stream.monitor.snooze(duration_s)

    def save(self) -> None:
        """Store the live alerts, unless they are as they were when that last worked."""
        alerts = self._live.monitor.open_alerts
        if self._live.monitor.last_frame_ns is None:  # for all we know, a replay is about to start
            alerts = tuple(a for a in alerts if a in self._saved or a.kind != SENSOR_LOST)
        if self._store and alerts != self._saved:
            try:
                self._store.save(alerts)
                self._saved = alerts
            except HarError as error:
                self._on_store_error(str(error))

    def _is_silent(self, stream: _Stream, now_s: float) -> bool:
        return (
            stream.seen_s is not None and now_s - stream.seen_s > self._settings.sensor_lost_after_s
        )

    def _end(self, stream: _Stream) -> list[Alert]:
        """A recording is over, and whoever it left on the floor has no part in the next."""
        raised, snooze_s = stream.monitor.flush(), stream.monitor.snooze_left_s
        stream.seen_s = None
        stream.monitor = SafetyMonitor(self._settings, stream.alerts)
        stream.monitor.snooze(snooze_s)
        return raised

    def _restore(self) -> list[Alert]:
        try:
            return self._store.load() if self._store else []
        except HarError as error:
            # Watching for new falls matters more than a file that cannot be read.
            assert self._store
            kept = self._store.path.rename(self._store.path.with_suffix(f".{time.time_ns()}.bad"))
            self._on_store_error(f"{error}; it is now {kept.name}")
            return []
