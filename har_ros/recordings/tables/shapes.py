"""Bringing a table of any shape to one: a header of names, and a row for each body."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice, pairwise, zip_longest
from typing import NamedTuple

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, read_lines
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.tables.cells import DELIMITERS, TITLE_LINES, Table, is_number, split_line
from har_ros.recordings.tables.columns import FRAME_KEYS, PERSON_KEYS, TIME_KEYS, matching
from har_ros.recordings.tables.names import parse_name
from har_ros.recordings.tables.unnamed import (
    FEWEST_JOINTS,
    name_bare_columns,
    name_numbered_joints,
    name_other_columns,
)

_SAMPLE_ROWS = 1024
_FEWEST_NAMED_JOINTS, _MOST_JOINTS = 12, 600
_MOST_BODIES = 512
_JOINT_KEYS = ("(joint|landmark|keypoint|bone|bodypart|marker).*|name|type", "id")


@dataclass(slots=True)
class Row:
    """A row's cells, with a last empty one that stands for absent columns."""

    line: int
    cells: list[str]


class BodyTable(NamedTuple):
    """A table with a row for each body. `source` makes errors that name a line."""

    source: Table
    header: list[str]
    rows: Iterator[Row]


class _Start(NamedTuple):
    lines_above: int
    delimiter: str
    header: list[str]


def has_recording_header(file: File) -> bool:
    """Whether a file is text that names joint coordinates near its top."""
    try:
        return _named_start(list(islice(read_lines(file), TITLE_LINES))) is not None
    except RecordingError:
        return False


def is_table_of_numbers(file: File) -> bool:
    """Whether a file has rows of enough numbers for a body, which `read_csv` may find in them."""
    try:
        return next(_bare_rows(list(islice(read_lines(file), TITLE_LINES))), None) is not None
    except RecordingError:
        return False


def open_table(file: File, options: ReadOptions, notes: list[str]) -> BodyTable:
    """Find the header or make one, and gather rows of one joint each into bodies."""
    lines = read_lines(file)
    top = list(islice(lines, TITLE_LINES))
    start = _named_start(top) or _bare_start(str(file), top, options, notes)
    above, below = top[: start.lines_above], top[start.lines_above :]
    source = Table(file, chain(below, lines), start.delimiter, start.header, above)
    header, rows = start.header, (Row(source.line, cells) for cells in source)
    table = BodyTable(source, header, rows)
    if not _is_wide(header):
        table = _gathered(table)
    if not any(name.joint and name.is_coordinate for name in map(parse_name, table.header)):
        sample = list(islice(table.rows, _SAMPLE_ROWS))
        cells = [row.cells for row in sample]
        header = name_numbered_joints(str(file), table.header, cells, options, notes)
        table = BodyTable(source, header, chain(sample, table.rows))
    return table


def _named_start(top: list[str]) -> _Start | None:
    filled = [(number, line) for number, line in enumerate(top) if line.strip()]
    for (number, line), (next_number, next_line) in pairwise([*filled, (len(top), "")]):
        for delimiter in DELIMITERS:
            cells, below = split_line(line, delimiter), split_line(next_line or "\n", delimiter)
            is_data = sum(map(is_number, cells)) >= 3
            if is_data and (header := _header_for_joint_rows(top[number:], delimiter)):
                return _Start(number, delimiter, header)
            # The next rows may hold the axes, the units, or both.
            has_second_row = (
                not re.search(r"\d", next_line)
                and not _is_header(below)
                and (_names_units(below) or not _is_header(cells))
            )
            if has_second_row and _is_header(both := _joined(cells, below)):
                third = split_line("".join(top[next_number + 1 :][:1]) or "\n", delimiter)
                if _names_units(third):
                    return _Start(next_number + 2, delimiter, _joined(both, third))
                return _Start(next_number + 1, delimiter, both)
            if _is_header(cells) and (delimiter != " " or "," not in line):
                return _Start(number + 1, delimiter, cells)
    return None


def _names_units(cells: list[str]) -> bool:
    return not re.search(r"\d", "".join(cells)) and any(parse_name(cell).unit for cell in cells)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Two rows as one. A joint's name spans the empty cells after it."""
    header, span = [], ""
    for first, second in zip_longest(upper, lower, fillvalue=""):
        name = parse_name(second)
        span = first.strip() or (span if name.part or name.joint else "")
        # In brackets, a unit or a remark is no part of the column's key.
        header.append(f"{span} ({second})" if span and not name.part else f"{span} {second}")
    return header


def _is_header(cells: list[str]) -> bool:
    return _is_wide(cells) or _joint_column(cells) is not None


def _is_wide(header: list[str]) -> bool:
    coordinates = [name for name in map(parse_name, header) if name.is_coordinate]
    named = sum(bool(name.joint) for name in coordinates)
    return named >= 3 or len({name.number for name in coordinates}) >= FEWEST_JOINTS


def _joint_column(header: list[str]) -> int | None:
    """The column that says which joint a row is about, beside one each for x, y and z."""
    parts = [parse_name(name).part for name in header]
    if not all(1 <= parts.count(axis) <= 3 for axis in "xyz"):
        return None
    return next((index for index in matching(header, _JOINT_KEYS) if not parts[index]), None)


def _header_for_joint_rows(lines: list[str], delimiter: str) -> list[str] | None:
    """For rows such as `Head,0.1,0.6,3.7,Tracked` that have no header."""
    first = split_line(lines[0], delimiter)
    joints = [index for index, cell in enumerate(first) if parse_name(cell).joint]
    if len(joints) != 1 or len(first) < (at := joints[0]) + 4:
        return None
    rows = [cells for line in lines if len(cells := split_line(line, delimiter)) == len(first)]
    if len({parse_name(row[at]).joint for row in rows}) < FEWEST_JOINTS // 2:
        return None
    after = name_other_columns([row[at + 1 :] for row in rows], within_joint=True)
    return [*name_other_columns([row[:at] for row in rows]), "joint", *after] if after else None


def _bare_rows(top: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(top):
        for delimiter in DELIMITERS:
            cells = split_line(line, delimiter)
            if sum(map(is_number, cells)) >= 3 * FEWEST_JOINTS:
                yield number, delimiter, cells


def _bare_start(file_name: str, top: list[str], options: ReadOptions, notes: list[str]) -> _Start:
    if not (found := list(_bare_rows(top))):
        raise RecordingError(
            f"{file_name} is not a recording: its first {TITLE_LINES} lines hold no header such as "
            "time,head_x,head_y,head_z,..., no row for each joint, and no rows of a body's numbers"
        )
    # Decimal commas also split a line.
    delimiter = max((delimiter for _, delimiter, _ in found), key=";\t|".__contains__)
    found = [row for row in found if row[1] == delimiter]
    found = [row for row in found if not _counts_columns(row[2])] or found
    rows = [cells for _, _, cells in found if len(cells) == len(found[0][2])]
    header = name_bare_columns(file_name, rows, options, notes)
    return _Start(found[0][0], delimiter, header)


def _counts_columns(cells: list[str]) -> bool:
    """Whether a row is 0, 1, 2 and so on, which pandas writes for a header."""
    numbers = list(filter(None, cells))
    return numbers == list(map(str, range(len(numbers))))


def _gathered(table: BodyTable) -> BodyTable:
    """From a row for each joint to a row for each body."""
    header, sample = table.header, list(islice(table.rows, _SAMPLE_ROWS))

    def count(*columns: int) -> int:
        return len({tuple(row.cells[index] for index in columns) for row in sample})

    def name_count(column: int) -> int:
        return len({parse_name(row.cells[column]).joint for row in sample})

    values = [index for index, name in enumerate(header) if parse_name(name).part]
    at = max((i for i in matching(header, _JOINT_KEYS) if i not in values), key=name_count)
    shared = [index for index in range(len(header)) if index != at and index not in values]
    joints = [joint for joint in dict.fromkeys(row.cells[at].strip() for row in sample) if joint]
    if not _FEWEST_NAMED_JOINTS <= len(joints) <= _MOST_JOINTS:
        raise table.source.error(
            f"the rows up to here name {len(joints)} joints; a table with a row for each joint "
            "needs whole bodies, in order of time"
        )

    def of_bodies(patterns: tuple[str, ...]) -> list[int]:
        # An id may be the joint's, and some loggers read the clock anew for each joint.
        return [i for i in matching(header, patterns) if count(i, at) >= 8 * count(i)]

    when, who = of_bodies(FRAME_KEYS) or of_bodies(TIME_KEYS), of_bodies(PERSON_KEYS)
    places = {joint: len(shared) + len(values) * n for n, joint in enumerate(joints)}
    blank = [""] * (len(joints) * len(values) + 1)

    def bodies(rows: Iterable[Row]) -> Iterator[Row]:
        """Within one time, a person's next body starts when a joint comes up again."""
        found: dict[tuple[str, ...], tuple[Row, set[str]]] = {}
        for row in rows:
            cells = row.cells
            person, joint = tuple(cells[index] for index in who), cells[at].strip()
            if (person in found and joint in found[person][1]) or len(found) > _MOST_BODIES:
                yield from (body for body, _ in found.values())
                found = {}
            if person not in found:
                found[person] = Row(row.line, [cells[index] for index in shared] + blank), set()
            body, seen = found[person]
            if (place := places.get(joint)) is not None:
                seen.add(joint)
                body.cells[place : place + len(values)] = [cells[index] for index in values]
        yield from (body for body, _ in found.values())

    wide = [header[i] for i in shared] + [f"{j} {header[i]}" for j in joints for i in values]
    moments = groupby(chain(sample, table.rows), lambda row: [row.cells[i] for i in when])
    return BodyTable(table.source, wide, (body for _, rows in moments for body in bodies(rows)))
