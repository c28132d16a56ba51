"""The carer's page of `har history --report` and `har recognize --report`."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from har_ros.care.history import History, Period
from har_ros.care.history.departures import LEAST_CHANGE, daily_median
from har_ros.care.history.periods import DAY, MEASURES
from har_ros.care.journal.entries import MS_PER_S
from har_ros.skeleton import Floats, Span
from har_ros.views import history_text
from har_ros.views.alert_poses import MOMENTS_S
from har_ros.views.drawing import Canvas
from har_ros.views.pages import bars, hues, ticks, write_page

#: The latest periods get a timeline. More of them would make a page of many megabytes.
_TIMELINES = 7
_MOST_TICKS = 4


def write_history_report(
    history: History,
    path: Path,
    title: str = "",
    poses: Mapping[str, dict[float, Floats]] | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Write one self-contained page. `poses` are those of an `AlertPoses`."""
    periods = history.periods
    days = [period for period in periods if period.kind == DAY]
    incidents = history_text.incidents(history)
    about_people = [it for it in incidents if not it.of_sensor]
    longest_s = max((period.watched_s for period in periods), default=0)
    write_page(
        "history.html",
        path,
        overwrite=overwrite,
        title=title or "What happened at home",
        text=history_text,
        history=history,
        days=days,
        watched=longest_s > 0,
        incidents=about_people,
        alarming={it.period.name for it in about_people},
        tally=Counter(it.headline for it in about_people),
        outages=[it for it in incidents if it.of_sensor],
        pictures={id_: _pictures(it) for id_, it in (poses or {}).items() if it},
        charts={measure: _chart(history, days, measure) for measure in MEASURES},
        shares={it.name: _shares(it, longest_s) for it in periods},
        timelines={it.name: _timeline(it) for it in periods[-_TIMELINES:] if it.watched_s},
        hues=hues(history.labels),
    )


def _pictures(poses: dict[float, Floats]) -> tuple[Canvas, dict[float, list]]:
    canvas = Canvas(np.stack(list(poses.values())), 120, 130)
    return canvas, {at: [canvas.figure(poses[at])] if at in poses else [] for at in MOMENTS_S}


def _shares(period: Period, longest_s: float) -> dict[str, float]:
    """The parts of a period's bar, in per cent of the longest time watched."""
    times_s = period.times_s
    parts_s = {what: times_s[what] for what in ("lying", "sitting", "walking")}
    parts_s["other"] = times_s["alone"] - sum(parts_s.values())
    parts_s |= {"several": times_s["several"], "nobody": period.watched_s - period.in_view_s}
    return {what: round(100 * s / longest_s, 2) for what, s in parts_s.items() if s > 0.001}


def _chart(history: History, days: list[Period], measure: str) -> dict[str, Any]:
    """A measure's daily medians and its trend, with x and y in per cent of the plot."""
    samples = [value for period in history.periods for value in period.samples[measure]]
    chart = {"median": float(np.median(samples)) if samples else None, "samples": len(samples)}
    trend = next((it for it in history.trends if it.measure == measure), None)
    if not trend:
        return chart | {"trend": None}
    values = [(day, it) for day in days if (it := daily_median(day, measure)) is not None]
    heights = [trend.first, trend.last, *(value for _, value in values)]
    # The margin keeps a change that does not matter from filling the plot.
    low, high = max(min(heights) - LEAST_CHANGE[measure], 0), max(heights) + LEAST_CHANGE[measure]
    (first, _), (last, _) = values[0], values[-1]

    def place(day: Period, value: float) -> tuple[float, float]:
        along = (day.start_ms - first.start_ms) / (last.start_ms - first.start_ms)
        return round(2 + 96 * along, 1), round(100 * (high - value) / (high - low), 1)

    return chart | {
        "trend": trend,
        "range": (high, low),
        "days": (first, last),
        "line": (*place(first, trend.first), *place(last, trend.last)),
        "dots": [(*place(day, value), day, value) for day, value in values],
    }


def _timeline(period: Period) -> dict[str, Any]:
    """Lanes along the stretch that was watched. `bars` takes any unit, here milliseconds."""
    spans = period.journal.spans(period.start_ms, period.end_ms)
    start_ms, end_ms = spans[0].start_ms, spans[-1].end_ms
    activities = defaultdict(list)
    for event in period.journal.events(period.start_ms, period.end_ms):
        ended_ms = event.start_ms if event.end_ms is None else event.end_ms
        activities[event.label].append(Span(event.start_ms, ended_ms, event.label))
    context = {
        name: [Span(it.start_ms, it.end_ms, "") for it in spans if it.people >= people]
        for people, name in enumerate(("Watched", "In view", "Several"))
    }
    alerts = [Span(it.at_ms, it.at_ms, it.kind) for it in period.alerts if it.person != "0"]
    origin_ms = period.start_ms if period.kind == DAY else 0
    return {
        "alerts": bars(alerts, start_ms, end_ms),
        "context": {name: bars(it, start_ms, end_ms) for name, it in context.items() if it},
        "activities": {name: bars(it, start_ms, end_ms) for name, it in sorted(activities.items())},
        "ticks": ticks(start_ms, end_ms, MS_PER_S, _MOST_TICKS, origin_ms),
    }
