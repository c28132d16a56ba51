"""The `care` node's one view of alerts and acknowledgements, without those of any replay."""

import time
from collections.abc import Callable

from har_ros.msg import Acknowledgement, AlertList
from har_ros.nodes import messages, qos
from har_ros.nodes.node import HarNode
from har_ros.nodes.origin import ReplayDetector
from har_ros.recognition.safety import Alert
from har_ros.skeleton.messages import stamp_to_ns

#: By then, discovery has brought the name of whoever published an old acknowledgement.
_DISCOVERY_S = 3.0


class LiveAlerts:
    """Works until the node is deactivated. Call `tick` once a second.

    Attributes:
        is_replay: The whole node runs on a recording, so nothing is live.
        on_list: Each is given every list of the open alerts.
        on_closed: Each is given an alert, and when, by whom and with what note it was closed.
    """

    def __init__(self, node: HarNode) -> None:
        self._node = node
        self.is_replay = bool(node.value("lossless") or node.value("use_sim_time"))
        self.on_list: list[Callable[[list[Alert]], None]] = []
        self.on_closed: list[Callable[[Alert, int, str, str], None]] = []
        self._list_player = ReplayDetector(node, "alerts")
        self._closing_player = ReplayDetector(node, "acknowledgements")
        self._doubtful: list[tuple[float, Acknowledgement]] = []
        if not self.is_replay:
            node.listen(AlertList, "alerts", self._take_list, qos.EVERY_ALERT_LIST)
            node.listen(Acknowledgement, "acknowledgements", self._take, qos.ACKNOWLEDGEMENTS)

    def tick(self) -> None:
        while self._doubtful and time.monotonic() > self._doubtful[0][0]:
            self._pass_on(self._doubtful.pop(0)[1])

    def _take_list(self, message: AlertList) -> None:
        if not self._list_player.replayed(stamp_to_ns(message.header.stamp)):
            alerts = [messages.to_alert(alert) for alert in message.alerts if not alert.replayed]
            for listener in self.on_list:
                self._node.guarded(listener, alerts)

    def _take(self, message: Acknowledgement) -> None:
        if not message.alert.replayed and not self._pass_on(message):
            self._doubtful.append((time.monotonic() + _DISCOVERY_S, message))

    def _pass_on(self, message: Acknowledgement) -> bool:
        if self._closing_player.replayed(stamp_ns := stamp_to_ns(message.header.stamp)):
            return False
        alert = messages.to_alert(message.alert)
        for listener in self.on_closed:
            self._node.guarded(listener, alert, stamp_ns, message.by, message.note)
        return True
