"""A history in words and tables, the same on the terminal and on the page."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from har_ros.care.history import History, Period
from har_ros.care.history.departures import LEAST_CHANGE
from har_ros.care.history.periods import (
    DAY,
    MEASURES,
    RECORDING,
    RISE,
    SPEED,
    WEEK,
    Departure,
    local_time,
)
from har_ros.care.history.trends import Trend
from har_ros.care.journal.entries import MS_PER_S, AlertEntry
from har_ros.evaluation.findings import ResultTable
from har_ros.recognition.safety import records as kinds

MEASURE_NAMES = {SPEED: "Walking speed", RISE: "Time to rise from a seat"}
_HEADLINES = {
    kinds.FALL: "Fall",
    kinds.ON_FLOOR: "On the floor",
    kinds.RECOVERED: "Up again",
    kinds.INACTIVE: "No movement",
    kinds.IMPAIRED: "A fall could go unseen",
    kinds.SENSOR_LOST: "The sensor gave nothing",
}
_TITLES = {DAY: "Days", WEEK: "Weeks, with shares of the time alone", RECORDING: "Recordings"}
_ON_THE_FLOOR = (kinds.FALL, kinds.ON_FLOOR, kinds.RECOVERED)
_POSTURES = ("sitting", "lying", "walking")
_NO_VALUE = "–"
_MOST_COLUMNS = 7


class Incident(NamedTuple):
    """The alerts about one matter, in order, and the period in which the first came."""

    period: Period
    alerts: list[AlertEntry]

    @property
    def kind(self) -> str:
        return self.alerts[0].kind

    @property
    def of_sensor(self) -> bool:
        return self.kind in (kinds.SENSOR_LOST, kinds.IMPAIRED)

    @property
    def headline(self) -> str:
        return headline(self.kind)

    @property
    def when(self) -> str:
        return f"{name(self.period)}, {clock(self.period, self.alerts[0].at_ms)}"

    @property
    def story(self) -> str:
        """The last word of each kind of alert, since reminders repeat what came before."""
        details = {alert.kind: alert.detail for alert in self.alerts if alert.detail}
        if self.alerts[-1].kind == kinds.RECOVERED:  # which gives the whole time on the floor
            details.pop(kinds.ON_FLOOR, None)
        return " ".join(f"{detail[0].upper()}{detail[1:]}." for detail in details.values())

    @property
    def answer(self) -> str:
        """Who acknowledged it, when, and with what note. Empty if nobody did."""
        answers: dict[tuple[str, str], int] = {}
        for alert in self.alerts:
            if alert.acknowledged_ms is not None:
                answers.setdefault((alert.acknowledged_by, alert.note), alert.acknowledged_ms)
        day = self.period.first_day
        return "; ".join(
            f"{f'by {by} ' * bool(by)}at {(at := local_time(at_ms)):%H:%M}"
            + f" on {day_name(at.date())}" * (at.date() != day)
            + f": {note}" * bool(note)
            for (by, note), at_ms in answers.items()
        )


def headline(kind: str) -> str:
    """A kind of alert in plain words."""
    return _HEADLINES.get(kind, kind)


def incidents(history: History) -> list[Incident]:
    """Those about a fall or the floor first, and otherwise the latest first."""
    found: dict[str, Incident] = {}
    for period in history.periods:
        for alert in period.alerts:
            found.setdefault(alert.incident, Incident(period, [])).alerts.append(alert)
    return sorted(
        found.values(), key=lambda it: (it.kind not in _ON_THE_FLOOR, -it.alerts[0].at_ms)
    )


def coverage(history: History) -> str:
    """How long the sensor was and was not watching, from the first entry to the last."""
    watched = [period for period in history.periods if period.watched_s]
    if not watched:
        return "Nothing was watched."
    watched_s, whole_ms = sum(period.watched_s for period in watched), 0
    for journal in {period.journal for period in history.periods}:
        own = [period for period in history.periods if period.journal is journal]
        start_ms = max(own[0].start_ms, journal.next_ms() or 0)
        whole_ms += max(min(own[-1].end_ms, (journal.last_ms() or 0) + 1) - start_ms, 0)
    words = f"Watched for {time_spent(watched_s)}"
    if (missed_s := whole_ms / MS_PER_S - watched_s) >= 1:
        words += f", and not for {time_spent(missed_s)}"
    if (last := watched[-1]).kind != RECORDING:
        end_ms = last.journal.spans(last.start_ms, last.end_ms)[-1].end_ms
        words += f". Last watched on {name(last)} at {local_time(end_ms - 1):%H:%M}"
    return f"{words}."


def day_name(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def name(period: Period) -> str:
    if period.kind == RECORDING:
        return Path(period.name).name
    return day_name(period.first_day)


def clock(period: Period, time_ms: int) -> str:
    """The local time of day, or the file's own time."""
    if period.kind != RECORDING:
        return f"{local_time(time_ms):%H:%M:%S}"
    minutes, seconds = divmod(abs(time_ms) // MS_PER_S, 60)
    return f"{'-' * (time_ms < 0)}{minutes // 60}:{minutes % 60:02d}:{seconds:02d}"


def time_spent(seconds: float) -> str:
    """Short enough for a column: `42 s`, `12 min` or `7 h 05`."""
    if seconds < 119.5:
        return f"{seconds:.0f} s" if seconds else "0"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02d}".removesuffix(" 00") if hours else f"{minutes} min"


def measure(what: str, value: float | None) -> str:
    if value is None:
        return _NO_VALUE
    return f"{value:.2f} m/s" if what == SPEED else f"{value:.1f} s"


def departure(it: Departure) -> str:
    """Such as `Less walking: 9 min, usually 31 min`."""
    more = it.value > it.usual
    if it.what in MEASURES:
        pace = "Faster" if more == (it.what == SPEED) else "Slower"
        what = f"{pace} {'walking' if it.what == SPEED else 'to rise'}"
        value, usual = measure(it.what, it.value), measure(it.what, it.usual)
    elif it.what == "count":
        what = f"“{it.label}” {'more' if more else 'less'} often"
        value, usual = f"{it.value:.0f}", f"{it.usual:.0f}"
    else:
        what = f"{'More' if more else 'Less'} {it.what.replace('in_view', 'time in view')}"
        value, usual = time_spent(it.value), time_spent(it.usual)
    return f"{what}: {value}, usually {usual}"


def trend(it: Trend) -> str:
    """Such as `Slower: from 0.91 m/s on Mon 1 Mar to 0.78 m/s on Tue 30 Mar`."""
    change = it.last - it.first
    pace = "Faster" if (change > 0) == (it.measure == SPEED) else "Slower"
    first, last = (
        f"{measure(it.measure, value)} on {day_name(date.fromisoformat(day))}"
        for value, day in ((it.first, it.first_day), (it.last, it.last_day))
    )
    verdict = pace if abs(change) >= LEAST_CHANGE[it.measure] else "Little change"
    return f"{verdict}: from {first} to {last}"


def times_table(periods: list[Period]) -> ResultTable:
    """Days with their totals, or weeks, which are seldom watched alike, with their shares."""
    kind = periods[0].kind
    header = ["Watched", *map(str.title, _POSTURES), "Speed", "Rise", "Alone", "Several"]
    return ResultTable(
        _TITLES[kind], ["From" * (kind == WEEK), *header], [*map(times_row, periods)]
    )


def times_row(period: Period) -> list[str]:
    """Under the header of `times_table`."""
    times_s, alone_s = period.times_s, period.times_s["alone"]
    if not alone_s:
        postures = [_NO_VALUE for _ in _POSTURES]
    elif period.kind == WEEK:
        postures = [f"{times_s[what] / alone_s:.0%}" for what in _POSTURES]
    else:
        postures = [time_spent(times_s[what]) for what in _POSTURES]
    return [
        name(period),
        time_spent(period.watched_s),
        *postures,
        *(measure(what, period.median(what)) for what in MEASURES),
        *(
            time_spent(times_s[it]) if period.watched_s else _NO_VALUE
            for it in ("alone", "several")
        ),
    ]


def counts_table(history: History) -> ResultTable:
    """A row for each activity; a column for each period if they are few, else for recent weeks."""
    periods = history.periods
    columns = (periods if len(periods) <= _MOST_COLUMNS else history.weeks)[::-1][:_MOST_COLUMNS]
    rows = [
        [
            label,
            sum(it.counts[label] for it in periods),
            *(it.counts[label] if it.times_s["alone"] else _NO_VALUE for it in columns),
            sum(it.counts_several[label] for it in periods),
        ]
        for label in history.labels
    ]
    alone_s, several_s = (sum(it.times_s[what] for it in periods) for what in ("alone", "several"))
    in_view_s = alone_s, *(it.times_s["alone"] for it in columns), several_s
    rows.append(["(time in view)", *map(time_spent, in_view_s)])
    names = (f"{'From ' * (it.kind == WEEK)}{name(it)}" for it in columns)
    return ResultTable("Activities", ["", "Alone, in all", *names, "Several, in all"], rows)
