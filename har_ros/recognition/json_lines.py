"""Activities, events and alerts as commands print them with `--json`. Times are in seconds."""

import math
from typing import Any

from har_ros.recognition.records import Activity, Event
from har_ros.recognition.safety import Alert
from har_ros.skeleton import NS_PER_S

Line = dict[str, Any]


def activity_line(activity: Activity, frame_id: str) -> Line:
    """What someone is doing now."""
    state = {"start": activity.since_ns / NS_PER_S, "posture": activity.posture}
    return _who("person", activity.label, activity) | state | _where(activity, frame_id)


def event_line(event: Event) -> Line:
    """An activity that has `started`, or a finished `activity` with the measures that it has."""
    kind = "started" if event.end_ns is None else "activity"
    measures = {"speed_m_s": event.speed_m_s, "rise_s": event.rise_s}
    if event.start_confidence is not None:
        measures["start_confidence"] = _rounded(event.start_confidence)
    known = {name: value for name, value in measures.items() if value is not None}
    return _who(kind, event.label, event) | _when(event) | known


def alert_line(alert: Alert) -> Line:
    """An alert, whose kind is also its label."""
    about = {"id": alert.id, "incident": alert.incident, "detail": alert.detail}
    return (
        _who(alert.kind, alert.kind, alert) | _when(alert) | about | _where(alert, alert.frame_id)
    )


def _who(kind: str, label: str, about: Activity | Event | Alert) -> Line:
    # The id is text, because a Kinect's is too large for the numbers of most JSON readers.
    person, confidence = str(about.person), _rounded(about.confidence)
    return {"kind": kind, "person": person, "label": label, "confidence": confidence}


def _when(result: Event | Alert) -> Line:
    times_ns = {"start": result.start_ns, "end": result.end_ns, "reported": result.reported_ns}
    return {name: None if ns is None else ns / NS_PER_S for name, ns in times_ns.items()}


def _where(about: Activity | Alert, frame_id: str) -> Line:
    position = list(map(_rounded, about.position))
    return {
        "frame_id": frame_id,
        "position": None if None in position else position,
        "facing_rad": _rounded(about.facing_rad),
    }


def _rounded(value: float) -> float | None:
    return round(float(value), 4) if math.isfinite(value) else None
