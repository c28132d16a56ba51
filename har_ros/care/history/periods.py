"""What a day, a week or a recording adds up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from statistics import median
from typing import NamedTuple

from har_ros.care.journal import Journal
from har_ros.care.journal.entries import MS_PER_S, AlertEntry

DAY, WEEK, RECORDING = "day", "week", "recording"
SPEED, RISE = MEASURES = ("speed_m_s", "rise_s")


class Departure(NamedTuple):
    """A figure of one day that is far from the home's usual one.

    Attributes:
        what: `in_view`, `sitting`, `lying` or `walking`, in seconds; one of `MEASURES`; or
            `count`, which is that of `label`.
    """

    what: str
    value: float
    usual: float
    label: str = ""


@dataclass(slots=True)
class Period:
    """A `DAY`, a `WEEK`, or a `RECORDING` whose stamps are no dates.

    Attributes:
        name: The date, the first date or the file.
        times_s: As `Journal.times_ms` names them.
        counts, counts_several: Activities with one person in view, and with several.
        samples: Every value of each of `MEASURES`, with one person in view.
        departures: None unless the day could be compared with earlier ones.
    """

    kind: str
    name: str
    start_ms: int
    end_ms: int
    times_s: dict[str, float]
    counts: Counter[str]
    counts_several: Counter[str]
    samples: dict[str, list[float]]
    alerts: list[AlertEntry]
    journal: Journal = field(repr=False)
    departures: list[Departure] | None = None

    @classmethod
    def read(cls, journal: Journal, kind: str, name: str, start_ms: int, end_ms: int) -> "Period":
        span = start_ms, end_ms
        counts, measures = journal.counts(*span), journal.measures(*span)
        return cls(
            kind,
            name,
            *span,
            {what: ms / MS_PER_S for what, ms in journal.times_ms(*span).items()},
            +Counter({label: times - several for label, times, several in counts}),
            +Counter({label: several for label, _, several in counts}),
            {
                what: [value for row in measures if (value := row[i]) is not None]
                for i, what in enumerate(MEASURES)
            },
            journal.alerts(*span),
            journal,
        )

    @classmethod
    def week_of(cls, days: Sequence["Period"]) -> "Period":
        first = days[0]
        return cls(
            WEEK,
            first.name,
            first.start_ms,
            days[-1].end_ms,
            {what: round(sum(day.times_s[what] for day in days), 3) for what in first.times_s},
            sum((day.counts for day in days), Counter()),
            sum((day.counts_several for day in days), Counter()),
            {what: [value for day in days for value in day.samples[what]] for what in MEASURES},
            [alert for day in days for alert in day.alerts],
            first.journal,
        )

    @property
    def length_s(self) -> float:
        return (self.end_ms - self.start_ms) / MS_PER_S

    @property
    def watched_s(self) -> float:
        return self.times_s["watched"]

    @property
    def in_view_s(self) -> float:
        """With anyone in view."""
        return round(self.times_s["alone"] + self.times_s["several"], 3)

    @property
    def first_day(self) -> date:
        return local_day(self.start_ms)

    def median(self, measure: str) -> float | None:
        return median(values) if (values := self.samples[measure]) else None


def local_time(time_ms: int) -> datetime:
    return datetime.fromtimestamp(time_ms / MS_PER_S).astimezone()


def local_day(time_ms: int) -> date:
    return local_time(time_ms).date()


def midnight_ms(day: date, days_later: int = 0) -> int:
    """When a local day begins. The next may begin 23 or 25 hours later."""
    return round(datetime.combine(day + timedelta(days_later), time()).timestamp()) * MS_PER_S
