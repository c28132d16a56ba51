"""The `care` node: messages and the journal. Nothing that fails here touches labels or alerts."""

import sys
from collections.abc import Sequence

from har_ros.nodes import parameters, process
from har_ros.nodes.alert_relay import AlertRelay
from har_ros.nodes.journal_keeper import JournalKeeper
from har_ros.nodes.live_alerts import LiveAlerts
from har_ros.nodes.node import OK, WARN, HarNode


class CareNode(HarNode):
    def __init__(self) -> None:
        super().__init__("care", parameters.CARE)

    def activate(self) -> None:
        self._alerts = LiveAlerts(self)
        self._relay = AlertRelay(self, self._alerts)
        self._journal = JournalKeeper(self, self._alerts)

    def tick(self, whole_second: bool) -> None:
        if whole_second:
            self.guarded(self._alerts.tick)
            self.guarded(self._relay.tick)
            self.guarded(self._journal.tick)

    def health(self) -> tuple[bytes, str, dict[str, object]]:
        warning = self._journal.warning
        level, summary = (WARN, warning) if warning else (OK, self._relay.summary)
        return level, summary, {"messages_waiting": self._relay.waiting}


def main(argv: Sequence[str] | None = None) -> int:
    return process.run([CareNode], argv)


if __name__ == "__main__":
    sys.exit(main())
