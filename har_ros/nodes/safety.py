"""The `safety` node: skeletons in, alerts out. It needs no model."""

import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from har_ros.errors import HarError
from har_ros.msg import AlertList, SkeletonFrame
from har_ros.nodes import messages, parameters, process, qos
from har_ros.nodes.frame_publisher import FrameEnvelope
from har_ros.nodes.node import ERROR
from har_ros.nodes.origin import ReplayDetector
from har_ros.nodes.stage import SkeletonStage
from har_ros.recognition.safety import Alert, AlertStore, RestZone, SafetyMonitor, SafetySettings
from har_ros.recognition.safety.records import SENSOR_LOST
from har_ros.skeleton import StampGuard, Step, to_ns
from har_ros.srv import Acknowledge, Snooze

#: A sensor and its driver take a few seconds to start, which is no outage.
_START_UP_S = 5.0


@dataclass(slots=True)
class _Watch:
    """The monitor of one kind of frames, and the frame that it saw last.

    Attributes:
        seen_at: On the steady clock; None while no frames of this kind are expected.
    """

    monitor: SafetyMonitor
    guard: StampGuard
    seen_at: float | None = None

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """The open alerts. Frames that are not expected are not missing."""
        alerts = self.monitor.open_alerts
        return alerts if self.seen_at else tuple(a for a in alerts if a.kind != SENSOR_LOST)


class SafetyNode(SkeletonStage):
    """Replayed frames have a monitor of their own, whose alerts are published but never stored."""

    def __init__(self) -> None:
        super().__init__("safety", parameters.SAFETY)

    def configure(self) -> None:
        super().configure()
        self._safety = SafetySettings(
            on_floor_after_s=self.value("on_floor_after_s"),
            inactive_after_s=self.value("inactive_after_s"),
            rest_zones=tuple(map(_rest_zone, self.names("rest_zones"))),
            levelling=parameters.levelling_settings(self),
        )
        folder = self.state_folder()
        replaying = self.lossless or self.value("use_sim_time")
        stored = folder and self.value("store_alerts") and not replaying
        self._store = AlertStore(folder / "alerts.json") if folder and stored else None
        self._live = _Watch(SafetyMonitor(self._safety, self._restore()), StampGuard())
        self._replay = _Watch(SafetyMonitor(self._safety), StampGuard())
        self._saved = self._live.monitor.open_alerts
        self._detector = ReplayDetector(self, self.topic)
        self._alerts = self.output(AlertList, "alerts", qos.ALERTS)

    def activate(self) -> None:
        super().activate()
        self._live.seen_at, self._replay.seen_at = time.monotonic() + _START_UP_S, None
        for service in (
            self.create_service(Acknowledge, "acknowledge", self._acknowledge),
            self.create_service(Snooze, "snooze", self._snooze),
        ):
            self.until_deactivate.callback(self.destroy_service, service)
        self._publish()

    def on_frame(self, envelope: FrameEnvelope) -> None:
        frame = envelope.frame
        replayed = envelope.origin == SkeletonFrame.ORIGIN_REPLAY
        watch = self._replay if replayed or self._detector.replayed(frame.stamp_ns) else self._live
        if watch is self._replay and self._live.guard.last_ns is None:
            self._live.seen_at = None  # only replays feed this node, so no sensor is missing
        if watch.guard.step(frame.stamp_ns) is not Step.DROP:
            watch.seen_at = time.monotonic()
        self._announce(watch.monitor.push(frame))
        if envelope.end_of_stream:
            self._end(watch)

    def flush(self) -> None:
        # Silence is for the watchdog to judge; only a node that stops must decide at once.
        if not self.active:
            self._announce(self._live.monitor.flush() + self._replay.monitor.flush())
        self._publish()

    def tick(self, whole_second: bool) -> None:
        super().tick(whole_second)
        for watch in () if self.lossless else (self._live, self._replay):
            silent_s = 0 if watch.seen_at is None else time.monotonic() - watch.seen_at
            if silent_s <= self.value("sensor_lost_after_s"):
                continue
            if watch is self._replay and self.observing:  # a bag has ended, and the sensor goes on
                self._end(watch)
            else:
                # On the stamps' own clock, which may be a recording's or may have stopped.
                last_ns = watch.guard.last_ns
                stamp_ns = self.now_ns() if last_ns is None else last_ns + to_ns(silent_s)
                detail = f"no usable frames arrive on {self.resolve_topic_name(self.topic)}"
                self._announce(watch.monitor.sensor_lost(stamp_ns, detail))
        if whole_second:
            self._publish()
            self._save()

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        level, summary, values = super().health()
        store = self._store.path if self._store else "none"
        return level, summary, values | {"open_alerts": sum(map(len, self._shown)), "store": store}

    def _end(self, watch: _Watch) -> None:
        """A recording is over, and whoever it left on the floor has no part in the next."""
        raised, snooze_s = watch.monitor.flush(), watch.monitor.snooze_left_s
        watch.guard, watch.seen_at = StampGuard(), None
        watch.monitor = SafetyMonitor(self._safety, watch.alerts)
        watch.monitor.snooze(snooze_s)
        self._announce(raised)

    def _restore(self) -> list[Alert]:
        try:
            return self._store.load() if self._store else []
        except HarError as error:
            # Watching for new falls matters more than a file that cannot be read.
            assert self._store
            kept = self._store.path.rename(self._store.path.with_suffix(f".{time.time_ns()}.bad"))
            self.fault("store_errors", f"{error}; it is now {kept.name}", ERROR)
            return []

    def _save(self) -> None:
        """Store the live alerts if they have changed. After a failure, each second tries again."""
        alerts = self._live.monitor.open_alerts
        if self._live.guard.last_ns is None:  # for all we know, a replay is about to start
            alerts = tuple(
                alert for alert in alerts if alert in self._saved or alert.kind != SENSOR_LOST
            )
        if self._store and alerts != self._saved:
            try:
                self._store.save(alerts)
                self._saved = alerts
            except HarError as error:
                self.fault("store_errors", str(error), ERROR)

    def _announce(self, raised: Iterable[Alert] = ()) -> None:
        if self._shown != (self._live.alerts, self._replay.alerts):
            self._save()
            self._publish()
        # Logs are kept on disk, so they say nothing of the person or the place.
        for alert in raised:
            self.get_logger().warning(f"alert {alert.id}: {alert.kind}")

    def _publish(self) -> None:
        live, replayed = self._shown = self._live.alerts, self._replay.alerts
        watch = self._replay if self._live.seen_at is None else self._live
        snapshot = AlertList(
            header=messages.header(self.now_ns(), ""),
            observing=self.observing,
            snoozed_s=float(watch.monitor.snooze_left_s),
            alerts=[messages.from_alert(alert, replayed=False) for alert in live]
            + [messages.from_alert(alert, replayed=True) for alert in replayed],
        )
        self._alerts.publish(snapshot)

    def _acknowledge(
        self, request: Acknowledge.Request, response: Acknowledge.Response
    ) -> Acknowledge.Response:
        replayed = any(alert.id == request.id for alert in self._replay.monitor.open_alerts)
        try:
            alert = (self._replay if replayed else self._live).monitor.acknowledge(request.id)
        except HarError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, f"closed {alert.kind} {alert.id}"
            self._announce()
        return response

    def _snooze(self, request: Snooze.Request, response: Snooze.Response) -> Snooze.Response:
        try:
            for watch in (self._live, self._replay):
                watch.monitor.snooze(request.duration_s)
        except HarError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, f"snoozed for {request.duration_s:g} s"
            self._publish()
        return response


def _rest_zone(text: str) -> RestZone:
    try:
        x_min, y_min, x_max, y_max = map(float, text.replace(",", " ").split())
    except ValueError as error:
        raise HarError(f"rest zone '{text}' is not 'x_min y_min x_max y_max' in metres") from error
    return RestZone(x_min, y_min, x_max, y_max)


def main(argv: Sequence[str] | None = None) -> int:
    return process.run([SafetyNode], argv)


if __name__ == "__main__":
    sys.exit(main())
