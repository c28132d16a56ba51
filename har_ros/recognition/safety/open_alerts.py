"""The alerts that are open, and the rule for raising one again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256

from har_ros.errors import HarError
from har_ros.recognition.safety.records import FALL, ON_FLOOR, Alert

#: With more open alerts than this the oldest goes, and one about a fall or the floor goes last.
MAX_OPEN_ALERTS = 256


@dataclass(slots=True, eq=False, kw_only=True)
class Matter:
    """Something that needs an open alert for as long as it lasts.

    Attributes:
        since_ns: When it began, on the monitor's clock.
        incident: The id of the first alert about it; "" until there is one.
        alert_id: That of the last alert which said that it lasts.
        quiet_until_ns: That alert was acknowledged, and the next is not due before this.
    """

    since_ns: int
    incident: str = ""
    alert_id: str = ""
    quiet_until_ns: int = 0


class OpenAlerts:
    """Names alerts and holds them, oldest first."""

    def __init__(self, alerts: Iterable[Alert]) -> None:
        self.alerts = tuple(alerts)
        self._last_id = self.alerts[-1].id if self.alerts else ""

    def __contains__(self, alert_id: str) -> bool:
        return any(alert.id == alert_id for alert in self.alerts)

    def open(self, alert: Alert) -> Alert:
        """Add an alert, and return it with its id, which also names a new incident."""
        # A replay gives the same ids again, and an old id never names a later alert.
        self._last_id = sha256(f"{self._last_id}{alert}".encode()).hexdigest()[:10]
        alert = replace(alert, id=self._last_id, incident=alert.incident or self._last_id)
        if len(self.alerts) >= MAX_OPEN_ALERTS:
            self.close(min(self.alerts, key=lambda old: old.kind in (FALL, ON_FLOOR)).id)
        self.alerts += (alert,)
        return alert

    def close(self, alert_id: str) -> Alert:
        """Take an alert down, and return it."""
        for alert in self.alerts:
            if alert.id == alert_id:
                self.alerts = tuple(other for other in self.alerts if other is not alert)
                return alert
        raise HarError(f"no open alert has the id {alert_id!r}; it may be acknowledged already")
