"""How walking speed and the time to rise change over the days."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from har_ros.care.history.departures import daily_median
from har_ros.care.history.periods import Period

_FEWEST_DAYS = 5


class Trend(NamedTuple):
    """A straight line through daily medians: its values on the first and the last of the days."""

    measure: str
    days: int
    first_day: str
    last_day: str
    first: float
    last: float
    per_week: float


def trend(days: Sequence[Period], measure: str) -> Trend | None:
    """The Theil-Sen line, which a few odd days do not tilt. None if too few days have a value."""
    measured = {day.name: it for day in days if (it := daily_median(day, measure)) is not None}
    if len(measured) < _FEWEST_DAYS:
        return None
    names, values = list(measured), np.array(list(measured.values()))
    numbers = np.array(names, "datetime64[D]").astype(float)
    # SciPy has this too, but takes longer to import than a year takes to read.
    one, other = np.triu_indices(len(names), 1)
    per_day = np.median((values[other] - values[one]) / (numbers[other] - numbers[one]))
    line = per_day * numbers + np.median(values - per_day * numbers)
    figures = (round(float(it), 4) for it in (line[0], line[-1], 7 * per_day))
    return Trend(measure, len(names), names[0], names[-1], *figures)
