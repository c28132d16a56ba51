"""The carer's page of `har recognize --report`."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from har_ros.evaluation.findings import ResultTable
from har_ros.recognition.safety.records import RECOVERED, Alert
from har_ros.skeleton import NS_PER_S, Span, is_date
from har_ros.views.day_log import MOMENTS_S, DayLog, Incident, PersonLog
from har_ros.views.drawing import Canvas
from har_ros.views.pages import bars, duration, hues, write_page

#: A busy hall gives thousands of tracks. Those with alerts, then those longest in view, are shown.
_MOST_PEOPLE = 50
_TICK_STEPS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400, 43200)


def write_day_report(logs: Sequence[DayLog], path: Path, *, overwrite: bool = False) -> None:
    """Write one self-contained page: alerts first, then each person's timeline and totals."""
    labels = (s.label for log in logs for p in log.people.values() for s in p.activities)
    write_page(
        "day.html",
        path,
        overwrite=overwrite,
        title="What happened",
        days=[_day(log) for log in logs],
        hues=hues(labels),
        clock=_clock,
    )


def _day(log: DayLog) -> dict[str, Any]:
    start_ns = min((span.start_ns for span in log.recorded), default=0)
    end_ns = max((span.end_ns for span in log.recorded), default=0)
    alerts = defaultdict(list)
    for alert, _ in log.incidents:
        alerts[alert.person].append(alert)
    ranked = sorted(log.people, key=lambda id_: (id_ not in alerts, -log.people[id_].in_view_ns))
    recorded_ns = sum(span.end_ns - span.start_ns for span in log.recorded)
    return {
        "name": Path(log.name).name,
        "person_name": log.person_name,
        "period": f"{_clock(start_ns, dated=True)} to {_clock(end_ns, dated=True)}",
        "recorded_ns": recorded_ns,
        "blind_ns": max(end_ns - start_ns - recorded_ns, 0),
        "ticks": _ticks(start_ns, end_ns),
        "incidents": [_incident(it) for it in sorted(log.incidents, key=lambda i: i.alert.end_ns)],
        "people": {
            id_: _person(log.people[id_], alerts.get(id_, []), start_ns, end_ns)
            for id_ in ranked[:_MOST_PEOPLE]
        },
        "others": [log.people[id_].in_view_ns for id_ in ranked[_MOST_PEOPLE:]],
    }


def _person(person: PersonLog, alerts: list[Alert], start_ns: int, end_ns: int) -> dict[str, Any]:
    by_label = defaultdict(list)
    for span in person.activities:
        by_label[span.label].append(span)
    spent_ns = {label: sum(_lengths_ns(spans)) for label, spans in by_label.items()}
    labels = sorted(spent_ns, key=spent_ns.__getitem__, reverse=True)
    rows = [[label, len(by_label[label]), duration(spent_ns[label])] for label in labels]
    rest_ns = max(person.in_view_ns - sum(spent_ns.values()), 0)
    # Getting up after a fall can pass through sitting, but says nothing of rising from a chair.
    down = [alert for alert in alerts if alert.kind == RECOVERED]
    rises = [
        rise
        for rise in person.timer.rises
        if not any(alert.start_ns <= rise.start_ns <= alert.end_ns for alert in down)
    ]
    alarms = [Span(a.end_ns, a.end_ns, a.kind) for a in alerts if a.kind != RECOVERED]
    return {
        "in_view_ns": person.in_view_ns,
        "in_view": bars(person.in_view, start_ns, end_ns),
        "activities": {label: bars(by_label[label], start_ns, end_ns) for label in labels},
        "rise_bars": bars(rises, start_ns, end_ns),
        "alerts": bars(alarms, start_ns, end_ns),
        "spent": ResultTable(
            "",
            ["Activity", "Times", "Total"],
            [*rows, ["(none recognised)", "", duration(rest_ns)]],
        ),
        "rises": ResultTable("", ["Times", str(len(rises))], _rise_rows(_lengths_ns(rises))),
    }


def _rise_rows(lengths_ns: list[int]) -> list[list[str]]:
    if not lengths_ns:
        return []
    return [
        ["Usual (median)", duration(median(lengths_ns))],
        ["Quickest", duration(min(lengths_ns))],
        ["Slowest", duration(max(lengths_ns))],
    ]


def _lengths_ns(spans: list[Span]) -> list[int]:
    return [span.end_ns - span.start_ns for span in spans]


def _incident(incident: Incident) -> dict[str, Any]:
    alert, poses = incident
    if not poses:
        return {"alert": alert, "moments": {}}
    canvas = Canvas(np.stack(list(poses.values())), 120, 130)
    moments = {at: [canvas.figure(poses[at])] if at in poses else [] for at in MOMENTS_S}
    return {"alert": alert, "canvas": canvas, "moments": moments}


def _ticks(start_ns: int, end_ns: int) -> list[tuple[float, str]]:
    """Up to eight round times, each with its place along the axis in per cent."""
    length_ns = max(end_ns - start_ns, 1)
    least_s = length_ns / NS_PER_S / 8
    step_s = next((s for s in _TICK_STEPS_S if s >= least_s), 86400 * int(least_s / 86400 + 1))
    step_ns = step_s * NS_PER_S
    return [
        (round(100 * (stamp_ns - start_ns) / length_ns, 2), _clock(stamp_ns))
        for stamp_ns in range(start_ns + -start_ns % step_ns, end_ns, step_ns)
    ]


def _clock(stamp_ns: int, dated: bool = False) -> str:
    """The local time of day if the stamp is a date, else the file's own time."""
    seconds = stamp_ns // NS_PER_S
    if is_date(stamp_ns):
        local = datetime.fromtimestamp(seconds).astimezone()
        return local.strftime("%a %d %b %Y %H:%M:%S %Z" if dated else "%H:%M:%S")
    minutes, rest = divmod(abs(seconds), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60}:{minutes % 60:02d}:{rest:02d}"
