"""Finds the days that depart from the same home's past weeks. It says nothing of why."""

from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import median

from har_ros.care.history.periods import MEASURES, RISE, SPEED, Departure, Period
from har_ros.care.journal.entries import DAY_MS

#: A day is compared with those of the days before it that were watched for about as long.
PAST_DAYS, _FEWEST_DAYS, _LIKE_WATCHED = 28, 7, 0.9
#: In median absolute deviations: about 3.5 standard deviations.
_SPREADS = 5.2
#: However regular a home is, a smaller change is no news.
LEAST_CHANGE = {
    "in_view": 3600.0,
    "sitting": 3600.0,
    "lying": 3600.0,
    "walking": 300.0,
    SPEED: 0.1,
    RISE: 0.3,
}
_LEAST_SHARE, _LEAST_COUNT = 0.25, 3
_FEWEST_SAMPLES = 3


def mark(days: Sequence[Period]) -> None:
    """Fill in the `departures` of days, which are in order."""
    medians = {day.name: {what: daily_median(day, what) for what in MEASURES} for day in days}
    for index, day in enumerate(days):
        since_ms = day.start_ms - (PAST_DAYS + 0.5) * DAY_MS
        past = [it for it in days[max(index - PAST_DAYS, 0) : index] if it.start_ms > since_ms]
        alike = [it for it in past if _watched_alike(it, day)]
        if len(alike) >= _FEWEST_DAYS:
            day.departures = list(_of_totals(day, alike))
        # A measure does not grow with the time watched, so any day that has it will do.
        for what, value in medians[day.name].items():
            earlier = [it for other in past if (it := medians[other.name][what]) is not None]
            if value is None or len(earlier) < _FEWEST_DAYS:
                continue
            if _direction(value, earlier, LEAST_CHANGE[what]):
                day.departures = [*(day.departures or ()), Departure(what, value, median(earlier))]


def daily_median(day: Period, measure: str) -> float | None:
    """None unless it rests on enough walks or rises to stand for the day."""
    return day.median(measure) if len(day.samples[measure]) >= _FEWEST_SAMPLES else None


def _watched_alike(one: Period, other: Period) -> bool:
    shorter_s, longer_s = sorted((one.watched_s, other.watched_s))
    return shorter_s > _LIKE_WATCHED * longer_s


def _of_totals(day: Period, past: Sequence[Period]) -> Iterator[Departure]:
    # Up to a tenth of the day may be missing, and anything may have happened then.
    missed_s = abs(median(it.watched_s for it in past) - day.watched_s)
    in_view = [it.in_view_s for it in past]
    usual = median(in_view)
    least_s = max(LEAST_CHANGE["in_view"], _LEAST_SHARE * usual) + missed_s
    if _direction(day.in_view_s, in_view, least_s):
        yield Departure("in_view", day.in_view_s, usual)
    alone_s = [it.times_s["alone"] for it in (day, *past)]
    for what in ("sitting", "lying", "walking"):
        value, *earlier = totals = [it.times_s[what] for it in (day, *past)]
        if _departs(totals, alone_s, LEAST_CHANGE[what]):
            yield Departure(what, value, median(earlier))
    for label in sorted(set(day.counts).union(*(it.counts for it in past))):
        value, *earlier = totals = [it.counts.get(label, 0) for it in (day, *past)]
        if _departs(totals, alone_s, max(_LEAST_COUNT, 2 * sqrt(usual := median(earlier)))):
            yield Departure("count", value, usual, label)


def _departs(totals: Sequence[float], alone_s: Sequence[float], least: float) -> bool:
    """Whether the first total is unusual, both as it is and for the time alone in view.

    So an outing, or an afternoon with visitors, is not taken for a day of little activity.
    """
    value, *earlier = totals
    least = max(least, _LEAST_SHARE * median(earlier))
    if not (direction := _direction(value, earlier, least)) or not alone_s[0]:
        return False
    scaled = [it * alone_s[0] / s for it, s in zip(earlier, alone_s[1:], strict=True) if s]
    return len(scaled) >= _FEWEST_DAYS and _direction(value, scaled, least) == direction


def _direction(value: float, earlier: Sequence[float], least: float) -> int:
    """1 if a value is unusually high, -1 if it is unusually low, else 0."""
    change = value - (usual := median(earlier))
    if abs(change) < least or abs(change) <= _SPREADS * median(abs(it - usual) for it in earlier):
        return 0
    return 1 if change > 0 else -1
