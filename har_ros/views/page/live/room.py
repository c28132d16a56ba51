"""What the nodes last said, as one message for the browser. Anything old counts as unknown."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from har_ros.recognition import Activity
from har_ros.recognition.json_lines import Line
from har_ros.skeleton import Floats, Frame
from har_ros.views.history_text import headline
from har_ros.views.page.live.framing import BAD, Check, Framing, ends_seen
from har_ros.views.page.live.health import Report, health
from har_ros.views.page.scene import BONE_LIST, Sensor, figure, find_sensor, packed

#: Reports and lists of alerts come at least once a second.
_SILENCE_S = 4.0
#: A picture is not shown for longer than this.
FRESH_S = 1.5
_NEVER_S = -1e9


class Picture(NamedTuple):
    """A sensor's frame, and its people with their levelled joints `(N, 20, 3)`."""

    raw: Frame
    people: Sequence[int]
    positions: Floats
    confidence: Floats
    floor_z: float | None
    is_replay: bool


class Room:
    """For one thread, but any may read `message`. Times are of a steady clock."""

    def __init__(self, name: str, now_s: float, *, is_demo: bool = False) -> None:
        self.about = {"name": name, "is_demo": is_demo, "bones": BONE_LIST}
        self._started_s, self._framing = now_s, Framing()
        self._sensor: Sensor | None = None
        self._picture: dict[str, Any] = {}
        self._activities: dict[str, dict[str, Any]] = {}
        self._alerts: dict[str, Any] = {"alerts": [], "snoozed_s": 0}
        self._reports: dict[str, tuple[float, Report]] = {}
        self._heard_s = dict.fromkeys(("picture", "activities", "alerts"), _NEVER_S)
        self.refresh(now_s)

    def see_picture(self, now_s: float, picture: Picture) -> None:
        raw, people, positions, confidence, floor_z, is_replay = picture
        if people and len(raw.ids) == len(people):
            self._sensor = find_sensor(raw.bodies.positions[0], positions[0]) or self._sensor
        checks = self._framing.checks(now_s, confidence, bool(raw.floor), self._sensor, floor_z)
        if reason := raw.blind_reason:
            checks = [Check(BAD, "The sensor cannot see", f"{reason[0].upper()}{reason[1:]}.")]
        whole = map(all, ends_seen(confidence))
        self._heard_s["picture"] = now_s
        self._picture = {
            "people": [
                figure(str(person), joints) | {"is_whole": is_whole}
                for person, joints, is_whole in zip(
                    people, packed(positions, confidence), whole, strict=True
                )
            ],
            "floor_z": floor_z,
            "is_replay": is_replay,
            "is_blind": bool(reason),
            "sensor": self._sensor and self._sensor._asdict(),
            "checks": [check._asdict() for check in checks],
        }

    def see_activities(self, now_s: float, activities: Iterable[Activity]) -> None:
        self._heard_s["activities"] = now_s
        self._activities = {
            str(it.person): {"label": it.label, "confidence": it.confidence, "posture": it.posture}
            for it in activities
        }

    def see_alerts(self, now_s: float, alerts: Iterable[Line], snoozed_s: float) -> None:
        """`alerts` are as `har alerts --json` prints them."""
        self._heard_s["alerts"] = now_s
        named = [alert | {"headline": headline(alert["kind"])} for alert in alerts]
        self._alerts = {"alerts": named, "snoozed_s": snoozed_s}

    def see_report(self, now_s: float, node: str, report: Report) -> None:
        self._reports[node] = now_s, report

    def refresh(self, now_s: float) -> None:
        """Make a new `message`."""
        age_s = {what: now_s - at_s for what, at_s in self._heard_s.items()}
        reports = {
            node: it for node, (at_s, it) in self._reports.items() if now_s - at_s < _SILENCE_S
        }
        has_frames, has_alerts = age_s["picture"] < FRESH_S, age_s["alerts"] < _SILENCE_S
        if reports or has_frames or has_alerts:
            nodes = "running"
        elif self._reports or max(self._heard_s.values()) > _NEVER_S:
            nodes = "gone"
        else:
            nodes = (
                "awaited"
                if now_s - self._started_s < _SILENCE_S or self.about["is_demo"]
                else "absent"
            )
        checks = health(reports, has_frames=has_frames)
        state = {
            "nodes": nodes,
            "picture": self._picture if has_frames else None,
            "activities": self._activities if age_s["activities"] < FRESH_S else {},
            "alerts_are_current": has_alerts,
            "health": [check._asdict() | {"node": node} for node, check in checks.items()],
            "second": int(now_s),  # so that the browser hears from us while nothing changes
        }
        self.message = json.dumps(state | self._alerts)
