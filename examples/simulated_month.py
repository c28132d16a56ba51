#!/usr/bin/env python3
"""Writes the journal of an invented home, to try `har history` on. No sensor saw any of it.

  python3 simulated_month.py month.sqlite3 [DAYS]
  har history month.sqlite3 --report month.html --title "A simulated month"

One person slowly gets slower. Three days before the end they fall, and spend the next day mostly
lying down. A visitor comes on Sundays, and the sensor was off for a day and a half.
"""

import random
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from har_ros.care.history.periods import midnight_ms
from har_ros.care.journal import Journal
from har_ros.care.journal.entries import LONGEST_SPAN_MS, AlertEntry, Entry, EventEntry, SpanEntry

HOUR_MS = 3_600_000
#: How often in a waking quarter of an hour, and for how many seconds.
HABITS = {"walk": (2.0, 20), "stand_up": (0.6, 2), "sit_down": (0.6, 2), "read": (0.1, 300)}
#: At which hours of the day.
ROUTINE = {"drink": (7.5, 8, 10, 12.5, 13, 15.5, 18, 19, 21), "eat": (8, 12.5, 18), "cook": (17.5,)}


def simulated_home(days: int, last_day: date, seed: int = 0) -> Iterator[Entry]:
    rng = random.Random(seed)
    for ago in reversed(range(days)):
        start_ms, end_ms = midnight_ms(last_day, -ago), midnight_ms(last_day, 1 - ago)
        sunday, out_from = (last_day.weekday() - ago) % 7 == 6, rng.uniform(9, 11)
        out_until, pace = out_from + rng.uniform(0.5, 2), 0.78 + 0.005 * min(ago, 30)
        for at_ms in range(start_ms, end_ms, LONGEST_SPAN_MS):
            hour = (at_ms - start_ms) / HOUR_MS
            if ago == 12 or (ago == 13 and hour >= 13):
                continue
            if hour < 7 or hour >= 22 or out_from < hour < out_until:
                yield SpanEntry(at_ms, at_ms + LONGEST_SPAN_MS, 0)
            else:
                people = 2 if sunday and 14 <= hour < 17 else 1
                yield from quarter(rng, at_ms, hour, people, pace, unwell=ago == 2)
        if ago == 13:
            lost_ms, why = start_ms + 13 * HOUR_MS, "no frames arrive"
            yield AlertEntry("lost", "lost", "sensor_lost", "0", lost_ms, lost_ms, 1, why)
    fell_ms = midnight_ms(last_day, -3) + 20 * HOUR_MS + 754_000
    answer = fell_ms + 200_000, "the night carer", "helped up, bruised hip"
    for kind, after_ms, detail in (
        ("fall", 0, "head dropped 1.31 m at up to 2.4 m/s"),
        ("on_floor", 20_000, "on the floor for 20 s"),
        ("recovered", 170_000, "up again after 170 s"),
    ):
        yield AlertEntry(kind, "fall", kind, "1", fell_ms, fell_ms + after_ms, 0.9, detail, *answer)


def quarter(
    rng: random.Random, at_ms: int, hour: float, people: int, pace: float, *, unwell: bool
) -> Iterator[Entry]:
    """A quarter of an hour with someone in view."""
    vigour = 0.3 if unwell else 1
    done = [(it, 8) for it, hours in ROUTINE.items() if hour in hours and rng.random() < vigour]
    for label, (times, length_s) in HABITS.items():
        done += [(label, length_s) for _ in range(10) if rng.random() < times * vigour / 10]
    for label, length_s in done:
        start_ms = at_ms + rng.randrange(LONGEST_SPAN_MS - 1000 * length_s)
        speed = rng.gauss(pace - 0.2 * unwell, 0.12) if label == "walk" else None
        rise = rng.gauss(1.6 + 0.7 * unwell, 0.25) if label == "stand_up" else None
        yield EventEntry(start_ms, "1", label, start_ms + 1000 * length_s, 0.9, speed, rise)
    walking_ms = sum(1000 * length_s for label, length_s in done if label == "walk")
    standing_ms = round(rng.uniform(0, 0.4) * vigour * LONGEST_SPAN_MS)
    rest_ms = LONGEST_SPAN_MS - walking_ms - standing_ms
    lying_ms = rest_ms * (rng.random() < (0.8 if 13.5 <= hour < 15 or unwell else 0.02))
    spent_ms = (walking_ms, standing_ms, rest_ms - lying_ms, 0, lying_ms) if people == 1 else ()
    yield SpanEntry(at_ms, at_ms + LONGEST_SPAN_MS, people, *spent_ms)


if __name__ == "__main__":
    if len(sys.argv) < 2 or Path(sys.argv[1]).exists():
        sys.exit("name a file that does not exist yet")
    entries = simulated_home(int([*sys.argv, "30"][2]), date.today() - timedelta(1))
    journal = Journal(Path(sys.argv[1]), writable=True)
    journal.write(entries)
    journal.close()
