"""Which cells of a side file hold what, so that a row can be written like the others."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from har_ros.recordings.folders import File
from har_ros.recordings.labels import columns
from har_ros.recordings.labels.rows import LabelRow
from har_ros.recordings.labels.time_cells import NS_PER_MS
from har_ros.recordings.tables.cells import DELIMITERS, CsvFile, parse_time, split_line
from har_ros.skeleton import NS_PER_S

_SAMPLED_ROWS = 50


class Record(NamedTuple):
    """The cells of some lines of the file, which are one unless a cell holds a line break."""

    lines: range
    cells: list[str]


class TimeCell(NamedTuple):
    """`role` is `start`, `end`, `duration`, or the `time` of one of BORIS's events."""

    role: str
    unit_ns: int


class Layout:
    """The dialect and the columns of one file.

    Attributes:
        header: Its record, or None for an export of Audacity or ELAN that has none.
        records: Those under the header, by the number of their last line, as in `LabelRow`.
        texts: The column of the `label`, and of the other roles of `other_columns`.
        times: Every column of times. Exports give the same time in several notations.
    """

    def __init__(self, file: File, lines: list[str], unit_ns: int, rows: list[LabelRow]) -> None:
        table = CsvFile(file, columns.is_label_header)
        self.header = (
            Record(range(table.line - 1, table.line), table.header) if table.header else None
        )
        first = lines[table.line - 1] if table.header else lines[0]
        self._ending = first[len(first.rstrip("\r\n")) :] or "\r\n"
        self._quoting: Any = csv.QUOTE_ALL if first.startswith('"') else csv.QUOTE_MINIMAL
        self.times: dict[int, TimeCell] = {}
        if self.header:
            self._delimiter = next(it for it in DELIMITERS if split_line(first, it) == table.header)
            self.records = dict(self._records(lines, table.line))
            self.texts = columns.other_columns(table.keys)
            self.texts["label"] = columns.label_columns(table.keys)[0]
            self._add_named_times(table.header, unit_ns)
            prefixes = ("begintime", "endtime", "duration")
            others = [at for at, key in enumerate(table.keys) if key.startswith(prefixes)]
        else:
            self._delimiter = "\t"
            self.records = {
                at + 1: Record(range(at, at + 1), line.rstrip("\r\n").split("\t"))
                for at, line in enumerate(lines)
            }
            others = list(range(len(self.records[rows[0].line].cells))) if rows else []
        self._add_other_times(others, rows[:_SAMPLED_ROWS])
        if not self.header:
            self.times = self.times or {
                0: TimeCell("start", NS_PER_S),
                1: TimeCell("end", NS_PER_S),
            }
            self.texts = {"label": max(self.times) + 1} | ({"tier": 0} if min(self.times) else {})

    def line(self, cells: Sequence[str]) -> str:
        """The text of a record, with its line end."""
        if not self.header:
            return "\t".join(cells) + self._ending
        text = io.StringIO()
        csv.writer(text, delimiter=self._delimiter, quoting=self._quoting).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + self._ending

    def ended(self, line: str, more: str | None = None) -> str:
        """A line with its end, and with one `more` cell if that is given."""
        bare = line.rstrip("\r\n")
        cell = "" if more is None else self._delimiter + more
        return bare + cell + (line[len(bare) :] or self._ending)

    def _records(self, lines: list[str], start: int) -> Iterator[tuple[int, Record]]:
        reader = csv.reader(lines[start:], delimiter=self._delimiter, skipinitialspace=True)
        first = start
        for cells in reader:
            last = start + reader.line_num
            yield last, Record(range(first, last), cells)
            first = last

    def _add_named_times(self, header: list[str], unit_ns: int) -> None:
        found = {role: columns.time_column(header, role) for role in ("start", "end")}
        if not all(found.values()):
            found = {"time": columns.time_column(header, "time")}
        times = {role: column for role, column in found.items() if column}
        named = max(times.values(), key=lambda column: bool(column.unit))
        for role, time in times.items():
            own_ns = (time if time.unit else named).unit_ns
            self.times[time.column] = TimeCell(role, unit_ns if own_ns is None else own_ns)

    def _add_other_times(self, others: list[int], rows: list[LabelRow]) -> None:
        """Such columns are known by their values. Each notation has one start, and one end."""
        taken = set()
        for column in others if rows else ():
            cells = [(self.records[row.line].cells[column:] or [""])[0] for row in rows]
            for time in (TimeCell(role, unit) for role in ROLES for unit in (NS_PER_S, NS_PER_MS)):
                notation = time.role, ":" in cells[0], cells[0].strip().isdecimal()
                if notation not in taken and _all_give(cells, time, rows):
                    taken.add(notation)
                    self.times.setdefault(column, time)
                    break


ROLES = ("start", "end", "duration")


def value_of(row: LabelRow, role: str) -> int:
    """The row's `start`, `end` or `duration`."""
    return (row.start, row.end, row.end - row.start)[ROLES.index(role)]


def _all_give(cells: list[str], time: TimeCell, rows: list[LabelRow]) -> bool:
    # A whole number is of milliseconds, and 0 would pass for either.
    if time.unit_ns == NS_PER_S and all(cell.strip() == "0" for cell in cells):
        return False
    with suppress(ValueError):
        return all(
            abs(parse_time(cell, time.unit_ns) - value_of(row, time.role)) <= 2 * NS_PER_MS
            for cell, row in zip(cells, rows, strict=True)
        )
    return False
