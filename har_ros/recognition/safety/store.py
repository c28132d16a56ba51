"""Keeping open alerts, and who is on the floor, across a restart."""

import json
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from har_ros.errors import HarError
from har_ros.files import keep_damaged, write_private
from har_ros.recognition.safety.incidents import FloorIncident
from har_ros.recognition.safety.records import FALL, NOWHERE, ON_FLOOR, RECOVERED, Alert, Place
from har_ros.skeleton import to_ns

#: A longer time between saving and loading may as well be a clock that was set.
_LONGEST_DOWNTIME_NS = to_ns(24 * 3600)
_INCIDENT_TIMES = ("since_ns", "quiet_until_ns")
_INCIDENT_FIELDS = ("incident", "alert_id", "person", "height_lost_m", "peak_speed_m_s")
_PLACE_FIELDS = ("frame_id", "position", "facing_rad")
#: What a file may lack without being damaged.
_OPTIONAL = {"incident": "", "facing_rad": math.nan}


class SavedState(NamedTuple):
    """What a store held.

    Attributes:
        incidents: With times that count from now; None if the file does not list them.
        damage: What was wrong with the file, if anything. All that could be read is here.
    """

    alerts: list[Alert]
    incidents: list[FloorIncident] | None = None
    damage: str = ""


class AlertStore:
    """One JSON file, replaced whole on every change. It holds no skeletons."""

    def __init__(self, path: Path) -> None:
        self.path = path
        #: The file is damaged, and is to be copied before it is replaced.
        self._needs_copy = False

    def load(self) -> SavedState:
        """Never raises: watching for new falls matters more than a file that cannot be read."""
        try:
            saved = json.loads(self.path.read_bytes())
            reader = _Reader(saved)
            state = SavedState(reader.alerts(), reader.incidents(), "; ".join(reader.faults[:3]))
        except (FileNotFoundError, NotADirectoryError):
            return SavedState([])
        except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
            state = SavedState([], damage=f"{type(error).__name__}: {error}")
        if not state.damage:
            return state
        try:
            kept = keep_damaged(self.path, copy=True)
        except OSError as error:
            self._needs_copy = True
            kept = f"it cannot be copied ({error.strerror}), so it is left as it is"
        return state._replace(damage=f"cannot read all of {self.path} ({state.damage}); {kept}")

    def save(
        self, alerts: Iterable[Alert], incidents: Iterable[FloorIncident] = (), now_ns: int = 0
    ) -> None:
        """Replace what is saved. The incidents' times are on a clock that now shows `now_ns`."""
        rows = [
            {name: getattr(incident, name) - now_ns for name in _INCIDENT_TIMES}
            | {name: getattr(incident, name) for name in _INCIDENT_FIELDS}
            | {name: getattr(incident.place, name) for name in _PLACE_FIELDS}
            for incident in incidents
        ]
        state = {"alerts": [*map(asdict, alerts)], "incidents": rows, "saved_ns": time.time_ns()}
        try:
            if self._needs_copy and self.path.exists():
                keep_damaged(self.path, copy=True)
            self._needs_copy = False
            write_private(self.path, json.dumps(state))
        except OSError as error:
            raise HarError(f"cannot save the alerts to {self.path}: {error}") from error


def _whole(value: Any, lowest: int = -(2**63), highest: int = 2**63 - 1) -> int:
    if not lowest <= int(value) <= highest:
        raise ValueError("out of range")
    return int(value)


def _measure(value: Any) -> float:
    if not 0 <= float(value) < 1e9:
        raise ValueError("out of range")
    return float(value)


def _text(value: Any) -> str:
    if not value.isprintable():
        raise ValueError("not plain text")
    return str(value)


def _position(value: Any) -> tuple[float, float, float]:
    x, y, z = map(float, value)
    return (x, y, z) if math.isfinite(x + y + z) else NOWHERE.position


def _angle(value: Any) -> float:
    return float(value) if math.isfinite(value) else math.nan


#: How each field is read so that a message can carry it, and what stands in for a bad value.
_FIELDS: dict[str, tuple[Callable[[Any], Any], Any]] = {
    **dict.fromkeys(("id", "kind", "frame_id", "detail", "incident", "alert_id"), (_text, "")),
    **dict.fromkeys(("start_ns", "end_ns", "reported_ns", "saved_ns"), (_whole, 0)),
    **dict.fromkeys(_INCIDENT_TIMES, (_whole, 0)),
    **dict.fromkeys(("confidence", "height_lost_m", "peak_speed_m_s"), (_measure, 0.0)),
    "person": (lambda value: _whole(value, 0, 2**64 - 1), 0),
    "position": (_position, NOWHERE.position),
    "facing_rad": (_angle, math.nan),
}


class _Reader:
    """Reads what it can: an alert with one bad field is still an alert."""

    def __init__(self, saved: dict[str, Any]) -> None:
        self._saved = saved
        self.faults: list[str] = []

    def alerts(self) -> list[Alert]:
        alerts, incident_of = [], dict[int, str]()
        for row in self._saved["alerts"]:
            alert = Alert(**self._fields(row, Alert.__slots__))
            if not (alert.id and alert.kind):
                self.faults.append("an alert has no id or no kind")
                continue
            # The first release stored no incident, so a person's alerts are joined in their order.
            earlier = incident_of.pop(alert.person, "")
            follows = alert.kind in (ON_FLOOR, RECOVERED)
            alerts.append(
                replace(alert, incident=alert.incident or (follows and earlier) or alert.id)
            )
            if alert.kind in (FALL, ON_FLOOR):
                incident_of[alert.person] = alerts[-1].incident
        return alerts

    def incidents(self) -> list[FloorIncident] | None:
        if not isinstance(rows := self._saved.get("incidents"), list):
            return None
        (saved_ns,) = self._fields(self._saved, ["saved_ns"]).values()
        downtime_ns = time.time_ns() - saved_ns
        downtime_ns = downtime_ns if 0 < downtime_ns < _LONGEST_DOWNTIME_NS else 0
        return [
            FloorIncident(
                seen_ns=0,
                place=Place(**self._fields(row, _PLACE_FIELDS)),
                **{k: ns - downtime_ns for k, ns in self._fields(row, _INCIDENT_TIMES).items()},
                **self._fields(row, _INCIDENT_FIELDS),
            )
            for row in rows
        ]

    def _fields(self, row: Any, names: Iterable[str]) -> dict[str, Any]:
        values = {}
        for name in names:
            read, values[name] = _FIELDS[name]
            try:
                values[name] = read((_OPTIONAL | row)[name])
            except (ValueError, TypeError, LookupError, OverflowError, AttributeError):
                self.faults.append(f"a {name} is missing or wrong")
        return values
