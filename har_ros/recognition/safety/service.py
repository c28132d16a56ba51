"""The alerts of a running system, which gets live and replayed frames and can lose its sensor."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from har_ros.errors import HarError
from har_ros.recognition.safety.impairments import SLOW_STAMPS
from har_ros.recognition.safety.monitor import SafetyMonitor
from har_ros.recognition.safety.records import IMPAIRED, SENSOR_LOST, Alert, SafetySettings
from har_ros.recognition.safety.store import AlertStore, SavedState
from har_ros.skeleton import NS_PER_S, Step, to_ns
from har_ros.tracking import TrackedFrame

#: A sensor and its driver take a few seconds to start, which is no outage.
_START_UP_S = 5.0
#: A replay puts off the wait for a first live frame, but one that loops must not do so for ever.
_REPLAY_ONLY_S = 60.0
#: Live stamps must cover this share of each such stretch of real time.
_LEAST_PACE, _PACE_SPAN_S = 0.25, 5.0


@dataclass(slots=True)
class _Stream:
    """The monitor of one kind of frames.

    Attributes:
        seen_s: When the last came, on the steady clock; None while none are expected.
    """

    monitor: SafetyMonitor
    seen_s: float | None = None


class SafetyService:
    """Replayed frames have a monitor of their own, whose alerts are shown but never stored.

    A replay never closes a live alert. Times named `now_s` are on a steady clock.

    Args:
        on_store_error: Is told when the store cannot be read or written. Alerts go on.
        expect_sensor: Raise `sensor_lost` even if no live frame has ever come.
    """

    def __init__(
        self,
        settings: SafetySettings,
        store: AlertStore | None,
        on_store_error: Callable[[str], None],
        *,
        expect_sensor: bool = True,
    ) -> None:
        self._settings, self._store, self._on_store_error = settings, store, on_store_error
        self._expect_sensor = expect_sensor
        alerts, incidents, damage = store.load() if store else SavedState([])
        if damage:
            on_store_error(damage)
        self._live = _Stream(SafetyMonitor(settings, alerts, incidents))
        self._replay = _Stream(SafetyMonitor(settings))
        self._restored = self._live.monitor.open_alerts
        self._saved = None if damage else self._summary()
        self._pace_mark, self._too_slow = (-math.inf, 0), False
        self._started_s = math.inf

    @property
    def alerts(self) -> tuple[tuple[Alert, ...], tuple[Alert, ...]]:
        """The open ones: live, then replayed."""
        return self._live.monitor.open_alerts, self._replay.monitor.open_alerts

    @property
    def snooze_left_s(self) -> float:
        return (self._replay if self._live.seen_s is None else self._live).monitor.snooze_left_s

    def start(self, now_s: float) -> None:
        """Frames are taken from now on."""
        self._live.seen_s = self._replay.seen_s = None
        self._started_s = now_s
        self._await_sensor(now_s)

    def push(self, frame: TrackedFrame, now_s: float, *, replayed: bool, last: bool) -> list[Alert]:
        """Take a frame, and return the alerts that it raises. `last`: its recording ends here."""
        stream, live = self._replay if replayed else self._live, self._live.monitor
        unused = live.last_frame_ns is None and not (live.is_blind or live.incidents)
        if replayed and unused and now_s < self._started_s + _REPLAY_ONLY_S:
            self._live.seen_s = None  # The system may have been started just for this replay.
        else:
            self._await_sensor(now_s)
        impaired = SLOW_STAMPS if not replayed and self._stamps_lag(now_s) else ""
        if frame.step is not Step.DROP:
            stream.seen_s = now_s
        raised = stream.monitor.push_tracked(frame, impaired)
        if last:
            raised += self._end_replay(now_s) if replayed else live.flush()
        return raised

    def check_silence(self, now_s: float, clock_ns: int, detail: str) -> list[Alert]:
        """Raise `sensor_lost` if frames have stopped. Call it a few times a second."""
        raised = []
        for stream in (self._live, self._replay):
            silent_s = 0 if stream.seen_s is None else now_s - stream.seen_s
            if silent_s <= self._settings.sensor_lost_after_s:
                continue
            if stream is self._replay and self._needs_sensor():
                raised += self._end_replay(now_s)
            else:
                # On the stamps' own clock, which may be a recording's or may have stopped.
                last_ns = stream.monitor.last_frame_ns
                stamp_ns = clock_ns if last_ns is None else last_ns + to_ns(silent_s)
                raised += stream.monitor.sensor_lost(silent_s, stamp_ns, detail)
        return raised

    def flush(self) -> list[Alert]:
        """No more frames will be taken: judge any descent that was under way."""
        return self._live.monitor.flush() + self._replay.monitor.flush()

    def acknowledge(self, alert_id: str) -> tuple[Alert, bool]:
        """Close an open alert. Returns it, and whether it was replayed."""
        replayed = any(alert.id == alert_id for alert in self._replay.monitor.open_alerts)
        return (self._replay if replayed else self._live).monitor.acknowledge(alert_id), replayed

    def snooze(self, duration_s: float) -> None:
        for stream in (self._live, self._replay):
            stream.monitor.snooze(duration_s)

    def save(self) -> None:
        """Store the live state, unless it is as it was when that last worked."""
        if self._store and (summary := self._summary()) != self._saved:
            try:
                self._store.save(
                    summary[0], self._live.monitor.incidents, self._live.monitor.now_ns
                )
                self._saved = summary
            except HarError as error:
                self._on_store_error(str(error))

    def _summary(self) -> tuple[list[Alert], list[tuple[int, str, int]]]:
        """The alerts to store, and enough of each incident to tell that it has changed."""
        live = self._live.monitor
        # Before the first live frame, `sensor_lost` may be of a system that only gets replays.
        alerts = [
            alert
            for alert in live.open_alerts
            if alert.kind != SENSOR_LOST
            or live.last_frame_ns is not None
            or alert in self._restored
        ]
        return alerts, [(i.since_ns, i.alert_id, i.quiet_until_ns) for i in live.incidents]

    def _needs_sensor(self) -> bool:
        live = self._live.monitor
        return self._expect_sensor or live.last_frame_ns is not None or bool(live.incidents)

    def _await_sensor(self, now_s: float) -> None:
        if self._live.seen_s is None and self._needs_sensor():
            self._live.seen_s = now_s + _START_UP_S

    def _stamps_lag(self, now_s: float) -> bool:
        (then_s, then_ns), now_ns = self._pace_mark, self._live.monitor.now_ns
        if now_s - then_s >= _PACE_SPAN_S:
            unbroken = now_s - then_s < 2 * _PACE_SPAN_S
            self._too_slow = unbroken and (now_ns - then_ns) / NS_PER_S < _LEAST_PACE * (
                now_s - then_s
            )
            self._pace_mark = now_s, now_ns
        return self._too_slow

    def _end_replay(self, now_s: float) -> list[Alert]:
        """A recording is over, and whoever it left on the floor has no part in the next."""
        old = self._replay.monitor
        raised = old.flush()
        lasting = (alert for alert in old.open_alerts if alert.kind not in (SENSOR_LOST, IMPAIRED))
        self._replay = _Stream(SafetyMonitor(self._settings, lasting, incidents=()))
        self._replay.monitor.snooze(old.snooze_left_s)
        self._await_sensor(now_s)
        return raised
