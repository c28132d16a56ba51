"""The part of the `care` node that passes live alerts on to carers."""

import time
from pathlib import Path

from har_ros.care.messages import MessageSettings, Messenger
from har_ros.care.messages.schedule import LISTS
from har_ros.nodes.live_alerts import LiveAlerts
from har_ros.nodes.node import ERROR, HarNode
from har_ros.recognition.safety import Alert

#: The safety node publishes once a second, but takes longer to start and to be discovered.
_SILENT_S, _START_UP_S = 5.0, 10.0


class AlertRelay:
    """Works until the node is deactivated. Call `tick` once a second."""

    def __init__(self, node: HarNode, live: LiveAlerts) -> None:
        self._node, self._messenger = node, None
        self._alerts: list[Alert] | None = None
        self._heard_s = time.monotonic() + _START_UP_S
        self._replay = live.is_replay
        lists = {name: Path(file) for name in LISTS if (file := node.value(name))}
        if self._replay:
            self.summary = "this is a replay, so no message is sent"
            return
        self.summary = "carers are told of alerts" if lists else "nobody is told; set notify:=FILE"
        if lists:
            settings = MessageSettings(
                node.value("sensor_name") or node.get_namespace().strip("/") or "har",
                node.value("remind_after_s"),
                node.value("escalate_after_s"),
                node.value("blind_after_s"),
            )
            folder = node.state_folder()
            self._messenger = Messenger(settings, lists, folder and folder / "messages.json")
            node.until_deactivate.callback(self._messenger.close)
            live.on_closed.append(self._on_closed)
            if self._messenger.damage:
                node.fault("store_errors", self._messenger.damage, ERROR)
        live.on_list.append(self._on_alerts)

    @property
    def waiting(self) -> int:
        return self._messenger.waiting if self._messenger else 0

    def tick(self) -> None:
        silent = not self._replay and time.monotonic() - self._heard_s > _SILENT_S
        faults = ["the safety node is silent"] if silent else []
        if self._messenger:
            self._messenger.look(self._alerts, time.time(), *faults)
            faults += self._messenger.faults
        if faults:
            self._node.fault("message_errors", "; ".join(faults), ERROR)

    def _on_alerts(self, alerts: list[Alert]) -> None:
        self._heard_s, self._alerts = time.monotonic(), alerts
        if self._messenger:
            self._messenger.look(alerts, time.time())

    def _on_closed(self, alert: Alert, *_: object) -> None:
        if self._messenger:
            self._messenger.acknowledged(alert, time.time())
