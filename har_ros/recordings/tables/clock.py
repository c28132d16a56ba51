"""The time of each row: from a column in some unit or spelling, or from a frame rate."""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from har_ros.errors import RecordingError
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import AUTO, NS_PER_TIME_UNIT, ReadOptions
from har_ros.recordings.tables.cells import DAY_NS, is_number, parse_number, parse_time
from har_ros.recordings.tables.columns import FRAME_KEYS, TIME_KEYS, matching
from har_ros.recordings.tables.names import parse_name
from har_ros.skeleton import MAX_STEP_NS, NS_PER_S, is_date

#: Fewer rows than this are never refused for repeating each other.
FEW_ROWS = 10
_REPEATS = (
    "many rows have the same time and person; give each person a value of their own in a person "
    "column, or if times lack their fractions of a second, pass --fps with the frame rate"
)

_MINUTE_NS, _HOUR_NS = 60 * NS_PER_S, 3600 * NS_PER_S
# Frame rates: of trackers, of motion capture too, and the most that a given unit may lead to.
_USUAL_HZ, _FASTEST_USUAL_HZ, _FASTEST_HZ = (3.5, 130), 260, 2000
_YEAR_2000_NS, _YEAR_2040_NS = 946_684_800 * NS_PER_S, 2_208_988_800 * NS_PER_S
_PASS_FPS = "pass --fps with the frame rate"
#: Whole numbers that go up by no more than this may count frames.
_LONGEST_COUNT = 10
_FRACTION_DIGITS = {"ms": 3, "us": 6, "ns": 9}
#: 20240531143000033. One such cell could be a count of nanoseconds, but not a whole column.
_PACKED_DATE = re.compile(r"(20\d\d[01]\d[0-3]\d)([0-2]\d[0-5]\d[0-5]\d)[.,]?(\d{3}|\d{6})")
#: 143059.97 and then 143100.00 is a clock. By the seconds that it seems to step, what is too much.
_PACKED_TURN = re.compile(r"\d{3,4}59[.,]\d+ \d{0,4}00([.,]\d+)?")
_PACKED_STEPS_NS = {40: 40 * NS_PER_S, 4040: 4040 * NS_PER_S, -235960: -235960 * NS_PER_S}
_CellReader = Callable[[list[str]], str]
#: Rows, each with its person.
_Sample = Sequence[tuple[list[str], Hashable]]


class Clock(NamedTuple):
    """How a table's rows are timed.

    Attributes:
        stamp_ns: Takes each row's cells and person in turn. Raises `ValueError` for a bad cell.
        step_ns: The usual time between two rows of one person; 0 if not known.
        unit_ns: The unit of the table's numbers.
    """

    stamp_ns: Callable[[list[str], Hashable], int]
    step_ns: float
    unit_ns: int = NS_PER_S


class _Unusable(Exception):
    """A column gives no frame its own time, so a frame rate may take its place."""


def find_clock(
    file_name: str, header: list[str], sample: _Sample, options: ReadOptions, notes: list[str]
) -> Clock:
    """The first column of times that works, or else `fps`. `notes` gets what was concluded."""
    problems = []
    for index in matching(header, TIME_KEYS):
        try:
            clock = _column_clock(file_name, header, index, sample, options, notes)
        except _Unusable as error:
            problems.append(str(error))
            continue
        if problems:
            notes.append(f"the times are taken from {header[index]!r}")
        if options.fps:
            notes.append(f"{header[index]!r} gives the times, so --fps is not used")
        return clock
    if not options.fps:
        for index in _steadily_rising(header, sample) if options.check else ():
            with suppress(_Unusable):
                clock = _column_clock(file_name, header, index, sample, options, notes)
                notes.append(f"the times are taken from column {index + 1}, {header[index]!r}")
                return clock
        problem = problems[0] if problems else f"it lacks the column time; {_PASS_FPS}"
        raise RecordingError(f"{file_name}: {problem}")
    counters = (i for i in matching(header, FRAME_KEYS) if len({row[i] for row, _ in sample}) > 1)
    index = next((i for i in counters if all(is_number(row[i]) for row, _ in sample)), -1)
    step_ns = NS_PER_S / options.fps
    if index < 0:
        return Clock(_Counter(step_ns), 0)
    return Clock(lambda cells, _: parse_time(cells[index], round(step_ns)), 0)


def _steadily_rising(header: list[str], sample: _Sample) -> Iterator[int]:
    """Columns that hold times under any name, as in another language. Counters are none."""
    rows = [row for row, person in sample if person == sample[0][1]]
    counters = matching(header, FRAME_KEYS)
    for index, name in enumerate(header):
        if parse_name(name).part or index in counters:
            continue
        stamps = [_stamp(row[index], "ns" if row[index].isdecimal() else "s") for row in rows]
        steps = [b - a for a, b in pairwise(stamps) if a is not None and b is not None]
        usual = median_low(steps or [0])
        is_steady = sum(usual / 2 < step < 2 * usual for step in steps) > 0.8 * len(rows)
        if len(steps) >= FEW_ROWS and min(steps) > 0 and usual > _LONGEST_COUNT and is_steady:
            yield index


def _column_clock(
    file_name: str,
    header: list[str],
    index: int,
    sample: _Sample,
    options: ReadOptions,
    notes: list[str],
) -> Clock:
    cell_of = _cell_reader(header, index, [row for row, _ in sample])
    cells = [cell_of(row) for row, _ in sample]
    are_numbers = sum(map(is_number, cells)) * 2 > len(cells)
    unit = options.time_units if options.time_units != AUTO else parse_name(header[index]).unit
    unit = unit if unit in NS_PER_TIME_UNIT else ""
    steps: list[float] = []
    last_of: dict[Hashable, float] = {}
    for cell, (_, person) in zip(cells, sample, strict=True):
        try:
            now = parse_number(cell) if are_numbers else parse_time(cell, NS_PER_S) / NS_PER_S
        except ValueError:
            continue  # refused later, with its line
        steps.append(now - last_of.get(person, math.nan))
        last_of[person] = now
    if not last_of:
        raise _Unusable(
            f"the time {cells[0][:40]!r} is neither a number nor like 2024-05-31T14:30:00.033; "
            f"write it so, or {_PASS_FPS}"
        )
    if steps.count(0) * 3 > len(steps) >= FEW_ROWS:
        raise _Unusable(_REPEATS)
    if options.check and sum(step < 0 for step in steps) * 3 > len(steps) >= FEW_ROWS:
        raise _Unusable(f"{header[index]!r} often goes back; sort the rows by time")
    step = median_low([step for step in steps if 0 < step < math.inf] or [0])
    if not are_numbers:
        unit = "s"
    if options.check and step:
        unit = _checked_unit(unit, step, next(filter(is_number, cells), "") * are_numbers, notes)
    unit_ns = NS_PER_TIME_UNIT[unit or "s"]
    return Clock(_Times(file_name, cell_of, unit_ns), step * unit_ns, unit_ns)


def _cell_reader(header: list[str], index: int, rows: list[list[str]]) -> _CellReader:
    """A time may lie in several columns: its date, hours, minutes, seconds and their fraction."""
    whole = _seconds_reader(header, index, rows)
    if ":" not in whole(rows[0]) and parse_name(header[index]).unit != "s":
        return whole
    for at, name in enumerate(header):
        digits = _FRACTION_DIGITS.get(parse_name(name).unit, 0)
        both = rf"(\d+|.*:\d\d),\d{{1,{digits}}}"
        if digits and all(re.fullmatch(both, f"{whole(row)},{row[at]}") for row in rows):
            break
    else:
        return whole
    return lambda cells: f"{whole(cells)}.{cells[at].zfill(digits)}"


def _seconds_reader(header: list[str], index: int, rows: list[list[str]]) -> _CellReader:
    first = rows[0]
    if index - 2 in matching(header, ("h|hh|hours?",)) and parse_name(header[index]).unit == "s":
        return lambda cells: ":".join(cell.zfill(2) for cell in cells[index - 2 : index + 1])
    if all(_PACKED_DATE.fullmatch(row[index]) for row in rows):
        return lambda cells: _PACKED_DATE.sub(r"\1T\2.\3", cells[index])
    date = next(iter(matching(header, ("date|datum",))), -1)
    has_date = _stamp(f"{first[date]} {first[index]}", "s") is not None
    if date >= 0 and ":" in first[index] and has_date:
        return lambda cells: f"{cells[date]} {cells[index]}"
    return lambda cells: cells[index]


def _checked_unit(unit: str, step: float, first: str, notes: list[str]) -> str:
    """The unit that was given if it can be right, or else the only one that can be.

    `first` is the first time, or empty if the times are not plain numbers.
    """
    rates_hz = {name: NS_PER_S / unit_ns / step for name, unit_ns in NS_PER_TIME_UNIT.items()}
    slowest_hz = NS_PER_S / MAX_STEP_NS
    fastest_hz = _FASTEST_HZ if unit else _FASTEST_USUAL_HZ
    if slowest_hz < rates_hz[unit or "s"] <= fastest_hz:
        return unit
    likely = [name for name, rate in rates_hz.items() if slowest_hz < rate < _USUAL_HZ[1]]
    usual = [name for name in likely if rates_hz[name] > _USUAL_HZ[0]]
    dated = [name for name in likely if _YEAR_2000_NS < (_stamp(first, name) or 0) < _YEAR_2040_NS]
    possible = dated or usual or likely
    # Motion capture may really be this fast.
    if not unit and slowest_hz < rates_hz["s"] < 1010:
        possible.append("s")
    rises = f"its times go up by {step:g} a frame"
    if not first or not possible:
        raise _Unusable(f"{rises}, like frame numbers or whole seconds; {_PASS_FPS}")
    readings = " or ".join(f"--time-units {name} ({rates_hz[name]:.4g} Hz)" for name in possible)
    if unit:
        raise _Unusable(f"{rises}, which is {rates_hz[unit]:.4g} Hz in {unit}: pass {readings}")
    if len(possible) > 1:
        raise _Unusable(f"{rises}: pass {readings}")
    notes.append(f"{rises}: read as {readings}")
    return possible[0]


def _stamp(cell: str, unit: str) -> int | None:
    try:
        return parse_time(cell, NS_PER_TIME_UNIT[unit])
    except ValueError:
        return None


class _Counter:
    """Counts frames: a new one starts when a person comes up again."""

    def __init__(self, step_ns: float) -> None:
        self._step_ns = step_ns
        self._frames = 0
        self._people: set[Hashable] = set()

    def __call__(self, cells: list[str], person: Hashable) -> int:
        if person in self._people:
            self._frames += 1
            self._people.clear()
        if person is not None:
            self._people.add(person)
        return round(self._frames * self._step_ns)


class _Times:
    """Reads a column of times, and keeps them going where a clock or a date turns over."""

    def __init__(self, file_name: str, cell_of: _CellReader, unit_ns: int) -> None:
        self._file_name = file_name
        self._cell_of = cell_of
        self._unit_ns = unit_ns
        self._cell: str | None = None
        self._written_ns = self._shift_ns = 0

    def __call__(self, cells: list[str], person: Hashable) -> int:
        if (cell := self._cell_of(cells)) != self._cell:
            written_ns = parse_time(cell, self._unit_ns)
            step_ns = written_ns - self._written_ns
            if abs(step_ns) > _HOUR_NS - _MINUTE_NS and self._cell and not is_number(cell):
                self._shift_ns += self._true_step_ns(self._cell, cell, step_ns) - step_ns
            elif self._unit_ns == NS_PER_S and _PACKED_TURN.fullmatch(f"{self._cell} {cell}"):
                self._shift_ns -= _PACKED_STEPS_NS.get(step_ns // NS_PER_S, 0)
            self._cell, self._written_ns = cell, written_ns
        return self._written_ns + self._shift_ns

    def _true_step_ns(self, before: str, cell: str, step_ns: int) -> int:
        if is_date(self._written_ns):
            start_ns, end_ns = (
                parse_time(c, self._unit_ns, day_first=True) for c in (before, cell)
            )
            shortest_ns = min(step_ns, end_ns - start_ns, key=abs)
            if end_ns - start_ns != step_ns and not (
                shortest_ns == step_ns and 0 < step_ns < DAY_NS
            ):
                warn_once(
                    f"{self._file_name}: the day or the month may come first in its dates, so they "
                    "may be wrong where the date changes; write them as 2024-05-31"
                )
            step_ns = shortest_ns
        # Spreadsheets show only minutes and seconds, and some loggers leave out AM and PM.
        lacks_hours = re.fullmatch(r"\s*\d+:\d+([.,]\d+|:\d{3,})?\s*", cell)
        for period_ns in (_HOUR_NS,) if lacks_hours else (DAY_NS // 2, DAY_NS):
            if abs(abs(step_ns) - period_ns) < _MINUTE_NS and not (
                is_date(self._written_ns) and step_ns > 0
            ):
                return step_ns - int(math.copysign(period_ns, step_ns))
        is_next_day = self._written_ns < DAY_NS and step_ns < -DAY_NS // 2
        return step_ns + DAY_NS * is_next_day
