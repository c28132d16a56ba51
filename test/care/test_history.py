import time
from datetime import date

import pytest
from homes import history_of, simulated_home

from har_ros.care.history.lines import lines
from har_ros.care.history.periods import midnight_ms
from har_ros.care.journal.entries import LONGEST_SPAN_MS, EventEntry, SpanEntry

HOUR_MS = 3_600_000
FIRST = date(2026, 6, 1)


@pytest.fixture
def time_zone(monkeypatch):
    yield lambda name: (monkeypatch.setenv("TZ", name), time.tzset())
    monkeypatch.undo()
    time.tzset()


def day(number, hours=range(24), people=lambda hour: 1, drinks=True, first=FIRST):
    """Someone who sits, and drinks once an hour."""
    for hour in hours:
        start_ms = midnight_ms(first, number) + hour * HOUR_MS
        for at_ms in range(start_ms, start_ms + HOUR_MS, LONGEST_SPAN_MS):
            sitting_ms = LONGEST_SPAN_MS * (people(hour) == 1)
            yield SpanEntry(at_ms, at_ms + LONGEST_SPAN_MS, people(hour), sitting_ms=sitting_ms)
        if people(hour) and drinks:
            yield EventEntry(start_ms, "1", "drink", start_ms + 5000, 0.9)


def departures_after(usual_days, last):
    entries = [entry for number in range(usual_days) for entry in day(number)]
    (only,) = history_of([*entries, *last], days=1).periods
    return only.departures


def test_a_day_without_drinks_stands_out_once_a_week_is_known():
    assert departures_after(7, day(7)) == []
    assert departures_after(7, day(7, drinks=False)) == [("count", 0, 24, "drink")]
    assert departures_after(6, day(6, drinks=False)) is None


def test_time_that_was_not_watched_is_not_taken_for_a_quiet_day():
    assert departures_after(14, day(14, hours=range(12))) is None
    assert departures_after(14, day(14, hours=range(22))) == []


def test_an_outing_or_a_visit_is_not_taken_for_a_quiet_day():
    out = departures_after(14, day(14, people=lambda hour: int(hour < 12)))
    assert out == [("in_view", 12 * 3600, 24 * 3600, "")]
    assert departures_after(14, day(14, people=lambda hour: 1 + (hour >= 12))) == []


def test_a_day_that_was_not_watched_has_no_figures():
    history = history_of([*day(0), *day(2, drinks=False)], until=date(2026, 6, 4))
    *days, week = lines(history)
    assert [(it["watched_s"], it["sitting_s"], it["counts"]) for it in days] == [
        (86400, 86400, {"drink": 24}),
        (0, None, None),
        (86400, 86400, {}),
        (0, None, None),
    ]
    assert (week["type"], week["date"], week["sitting_s"]) == ("week", "2026-06-01", 2 * 86400)


def test_years_between_two_entries_are_not_listed():
    assert [it.name for it in history_of([*day(0), *day(730)]).periods] == [
        "2026-06-01",
        "2028-05-31",
    ]


@pytest.mark.parametrize(
    ("zone", "first", "hours"),
    [
        ("Europe/London", date(2026, 3, 28), [24, 23, 24]),
        ("America/New_York", date(2026, 10, 31), [24, 25, 24]),
        ("America/Santiago", date(2026, 9, 5), [24, 23, 24]),
        ("Asia/Kathmandu", FIRST, [24, 24, 24]),
    ],
)
def test_days_follow_the_local_clock(time_zone, zone, first, hours):
    time_zone(zone)
    days = history_of(day(0, range(sum(hours)), first=first)).periods
    assert days[0].name == first.isoformat()
    assert [(it.watched_s / 3600, it.counts["drink"]) for it in days] == [(n, n) for n in hours]


def test_a_simulated_month_shows_its_bad_day_and_its_slowing():
    history = history_of(simulated_home(30, date(2026, 6, 30)))
    (marked,) = (it for it in history.periods if it.departures)
    assert marked.name == "2026-06-28"
    assert {"lying", "walking", "speed_m_s", "rise_s"} <= {it.what for it in marked.departures}
    speed, rise = history.trends
    assert speed.per_week == pytest.approx(-0.035, abs=0.005)
    assert rise.per_week == pytest.approx(0, abs=0.03)
    assert [week.length_s / 86400 for week in history.weeks] == [7, 7, 7, 7, 2]
