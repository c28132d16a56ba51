"""From a journal to its days, weeks and trends."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from har_ros.care.history.departures import PAST_DAYS, mark
from har_ros.care.history.periods import DAY, MEASURES, Period, local_day, midnight_ms
from har_ros.care.history.trends import Trend, trend
from har_ros.care.journal import Journal

#: A longer gap between two entries is not listed day by day.
_LONGEST_GAP = timedelta(31)


@dataclass(frozen=True, slots=True)
class History:
    """One home. `periods` are its days in order, then any recordings that have no dates."""

    periods: list[Period]
    weeks: list[Period]
    trends: list[Trend]

    @property
    def labels(self) -> list[str]:
        return sorted({label for it in self.periods for label in (*it.counts, *it.counts_several)})


def read_history(journal: Journal, days: int | None = None, until: date | None = None) -> History:
    """The last `days` local days (default: all) up to `until` (default: that of the last entry)."""
    first_ms, last_ms = journal.next_ms(), journal.last_ms()
    if first_ms is None:
        return History([], [], [])
    until = until or local_day(last_ms or first_ms)
    known_days = (until - local_day(first_ms)).days + 1
    days = min(days or known_days, known_days)
    first, first_read = (
        until - timedelta(n - 1) for n in (days, min(days + PAST_DAYS, known_days))
    )
    read = list(_days(journal, first_read, until))
    mark(read)
    shown = [day for day in read if day.name >= first.isoformat()]
    weeks = groupby(shown, lambda day: day.first_day.isocalendar()[:2])
    return History(
        shown,
        [Period.week_of(list(week)) for _, week in weeks],
        [line for measure in MEASURES if (line := trend(shown, measure))],
    )


def _days(journal: Journal, day: date, until: date) -> Iterator[Period]:
    while day <= until:
        period = Period.read(journal, DAY, day.isoformat(), midnight_ms(day), midnight_ms(day, 1))
        yield period
        next_ms = journal.next_ms(period.end_ms)
        later = day if next_ms is None else local_day(next_ms)
        day = later if day + _LONGEST_GAP < later <= until else day + timedelta(1)
