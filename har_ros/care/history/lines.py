"""A history as plain data, for JSON and CSV."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from har_ros.care.history.periods import DAY, MEASURES, RECORDING, RISE, SPEED, Period, local_time
from har_ros.care.history.reading import History
from har_ros.care.journal.entries import MS_PER_S, STATES, AlertEntry


def lines(history: History) -> Iterator[dict[str, Any]]:
    """Alerts, then days and recordings, weeks and trends. What was not watched is None, not 0."""
    for period in history.periods:
        yield from (_alert(alert, period) for alert in period.alerts)
    yield from map(_period, history.periods + history.weeks)
    yield from ({"type": "trend"} | trend._asdict() for trend in history.trends)


def _alert(alert: AlertEntry, period: Period) -> dict[str, Any]:
    def time(time_ms: int) -> str | float:
        if period.kind == RECORDING:
            return time_ms / MS_PER_S
        return local_time(time_ms).isoformat(timespec="seconds")

    return _heading("alert", period) | {
        "time": time(alert.at_ms),
        "kind": alert.kind,
        "id": alert.id,
        "incident": alert.incident,
        "confidence": alert.confidence and round(alert.confidence, 2),
        "detail": alert.detail,
        "acknowledged": alert.acknowledged_ms and time(alert.acknowledged_ms),
        "acknowledged_by": alert.acknowledged_by,
        "note": alert.note,
    }


def _period(period: Period) -> dict[str, Any]:
    seen = {"in_view_s": period.in_view_s}
    seen |= {f"{what}_s": period.times_s[what] for what in ("alone", "several", *STATES)}
    counts = {"counts": dict(period.counts), "counts_several": dict(period.counts_several)}
    line = _heading(period.kind, period) | {
        "alerts": dict(Counter(alert.kind for alert in period.alerts)),
        "length_s": period.length_s,
        "watched_s": period.watched_s,
        **(seen | counts if period.watched_s else dict.fromkeys(seen | counts)),
        **{what: (value := period.median(what)) and round(value, 3) for what in MEASURES},
        "walks_measured": len(period.samples[SPEED]),
        "rises_measured": len(period.samples[RISE]),
    }
    if period.kind == DAY:
        line["departures"] = period.departures and [
            it._asdict() | {"value": round(it.value, 3), "usual": round(it.usual, 3)}
            for it in period.departures
        ]
    return line


def _heading(kind: str, period: Period) -> dict[str, Any]:
    return {"type": kind, "file" if period.kind == RECORDING else "date": period.name}
