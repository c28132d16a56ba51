"""The `safety` node: skeletons in, alerts out. It needs no model."""

import sys
import time
from collections.abc import Iterable, Sequence

from har_ros.errors import HarError
from har_ros.msg import Acknowledgement, AlertList
from har_ros.nodes import messages, parameters, process, qos
from har_ros.nodes.frame_publisher import FrameEnvelope
from har_ros.nodes.node import ERROR
from har_ros.nodes.skeleton_stage import SkeletonStage
from har_ros.recognition.safety import Alert, AlertStore, RestZone, SafetyService, SafetySettings
from har_ros.recognition.safety.records import IMPAIRED
from har_ros.srv import Acknowledge, Snooze

_LONGEST_NAME, _LONGEST_NOTE = 200, 2000


class SafetyNode(SkeletonStage):
    #: A fall may be anywhere in a burst, and a frame is quickly dealt with.
    inbox_frames = 1000

    def __init__(self) -> None:
        super().__init__("safety", parameters.SAFETY)

    def configure(self) -> None:
        super().configure()
        settings = SafetySettings(
            on_floor_after_s=self.value("on_floor_after_s"),
            inactive_after_s=self.value("inactive_after_s"),
            rest_zones=tuple(map(RestZone.parse, self.names("rest_zones"))),
            remind_after_s=self.value("remind_after_s"),
            sensor_lost_after_s=self.value("sensor_lost_after_s"),
        )
        folder = self.state_folder()
        replaying = self.lossless or self.value("use_sim_time")
        stored = folder and self.value("store_alerts") and not replaying
        self._store = AlertStore(folder / "alerts.json") if folder and stored else None
        self._core = SafetyService(
            settings,
            self._store,
            lambda text: self.fault("store_errors", text, ERROR),
            expect_sensor=self.value("expect_sensor") and not replaying,
        )
        self._alerts = self.output(AlertList, "alerts", qos.ALERTS)
        self._acknowledged = self.advertise(
            Acknowledgement, "acknowledgements", qos.ACKNOWLEDGEMENTS, self.until_cleanup
        )

    def activate(self) -> None:
        super().activate()
        self._core.start(time.monotonic())
        for service in (
            self.create_service(Acknowledge, "acknowledge", self._acknowledge),
            self.create_service(Snooze, "snooze", self._snooze),
        ):
            self.until_deactivate.callback(self.destroy_service, service)
        self._publish()

    def on_frame(self, envelope: FrameEnvelope) -> None:
        frame, _, last, replayed = envelope
        self._announce(self._core.push(frame, time.monotonic(), replayed=replayed, last=last))

    def flush(self) -> None:
        # Silence is for the watchdog to judge; only a node that stops must decide at once.
        if not self.active:
            self._announce(self._core.flush())
        self._publish()

    def tick(self, whole_second: bool) -> None:
        super().tick(whole_second)
        if not self.lossless:
            detail = f"no usable frames arrive on {self.resolve_topic_name(self.topic)}"
            self._announce(self._core.check_silence(time.monotonic(), self.now_ns(), detail))
        if whole_second:
            self._publish()
            self._core.save()

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        level, summary, values = super().health()
        if causes := [a.detail for kind in self._shown for a in kind if a.kind == IMPAIRED]:
            level, summary = ERROR, f"a fall could go unseen: {'; '.join(causes)}"
        store = self._store.path if self._store else "none"
        return level, summary, values | {"open_alerts": sum(map(len, self._shown)), "store": store}

    def _announce(self, raised: Iterable[Alert] = ()) -> None:
        if self._shown != self._core.alerts:
            self._core.save()
            self._publish()
        # Logs are kept on disk, so they say nothing of the person or the place.
        for alert in raised:
            self.get_logger().warning(f"alert {alert.id}: {alert.kind}")

    def _publish(self) -> None:
        live, replayed = self._shown = self._core.alerts
        snapshot = AlertList(
            header=messages.header(self.now_ns(), ""),
            observing=self.observing,
            snoozed_s=float(self._core.snooze_left_s),
            alerts=[messages.from_alert(alert, replayed=False) for alert in live]
            + [messages.from_alert(alert, replayed=True) for alert in replayed],
        )
        self._alerts.publish(snapshot)

    def _acknowledge(
        self, request: Acknowledge.Request, response: Acknowledge.Response
    ) -> Acknowledge.Response:
        try:
            if len(request.by) > _LONGEST_NAME or len(request.note) > _LONGEST_NOTE:
                raise HarError(
                    f"a name may have {_LONGEST_NAME} characters, and a note {_LONGEST_NOTE}"
                )
            alert, replayed = self._core.acknowledge(request.id)
        except HarError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, f"closed {alert.kind} {alert.id}"
            self._announce()
            self._acknowledged.publish(
                Acknowledgement(
                    header=messages.header(self.now_ns(), ""),
                    alert=messages.from_alert(alert, replayed=replayed),
                    by=request.by,
                    note=request.note,
                )
            )
        return response

    def _snooze(self, request: Snooze.Request, response: Snooze.Response) -> Snooze.Response:
        try:
            self._core.snooze(request.duration_s)
        except HarError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, f"snoozed for {request.duration_s:g} s"
            self._publish()
        return response


def main(argv: Sequence[str] | None = None) -> int:
    return process.run([SafetyNode], argv)


if __name__ == "__main__":
    sys.exit(main())
