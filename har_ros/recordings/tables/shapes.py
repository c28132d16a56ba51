"""Bringing a table of any shape to one: a header of names, and a row for each body."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from har_ros.recordings.folders import File, read_lines
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.tables.cells import TITLE_LINES, Table
from har_ros.recordings.tables.columns import FRAME_KEYS, PERSON_KEYS, TIME_KEYS, WHO, matching
from har_ros.recordings.tables.headers import (
    FEWEST_NAMED_JOINTS,
    JOINT_KEYS,
    POINT,
    find_start,
    is_wide,
)
from har_ros.recordings.tables.names import parse_name
from har_ros.recordings.tables.unnamed import name_numbered_joints

_SAMPLE_ROWS = 1024
_MOST_JOINTS, _MOST_BODIES = 600, 512
#: As in `body2_head_x`.
_NUMBERED_BODY = re.compile(rf"(?<![a-z])(?:{WHO}|p)[ _.\[]?(?P<number>\d\d?)(?!\d)", re.I)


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


def open_table(file: File, options: ReadOptions, notes: list[str]) -> BodyTable:
    """Find the header or make one, and gather rows of one joint each into bodies."""
    lines = read_lines(file)
    top = list(islice(lines, TITLE_LINES))
    start = find_start(str(file), top, options, notes)
    above, below = top[: start.lines_above], top[start.lines_above :]
    lines = chain(below, lines)
    if start.has_points:
        lines = (POINT.sub(start.delimiter.join([r"\1", r"\2", r"\3"]), line) for line in lines)
    source = Table(file, lines, start.delimiter, start.header, above)
    header, rows = start.header, (Row(source.line, cells) for cells in source)
    table = BodyTable(source, header, rows)
    table = _one_body_a_row(table) if is_wide(header) else _gathered(table)
    if not any(name.joint and name.is_coordinate for name in map(parse_name, table.header)):
        sample = list(islice(table.rows, _SAMPLE_ROWS))
        cells = [row.cells for row in sample]
        header = name_numbered_joints(str(file), table.header, cells, options, notes)
        table = BodyTable(source, header, chain(sample, table.rows))
    return table


def _one_body_a_row(table: BodyTable) -> BodyTable:
    """From numbered bodies side by side to a row for each."""
    shared: list[int] = []
    bodies: dict[str, dict[str, int]] = defaultdict(dict)
    for index, name in enumerate(table.header):
        if match := _NUMBERED_BODY.search(name):
            bodies[match["number"]][f"{name[: match.start()]} body {name[match.end() :]}"] = index
        else:
            shared.append(index)
    names = list(next(iter(bodies.values()), ()))
    if len(bodies) < 2 or not is_wide(names):
        return table
    places = {n: [*shared, *(body.get(name, -1) for name in names)] for n, body in bodies.items()}
    rows = (
        Row(row.line, [*(row.cells[index] for index in indices), number, ""])
        for row in table.rows
        for number, indices in places.items()
    )
    return BodyTable(table.source, [*(table.header[i] for i in shared), *names, "body index"], rows)


def _gathered(table: BodyTable) -> BodyTable:
    """From a row for each joint to a row for each body."""
    header, sample = table.header, list(islice(table.rows, _SAMPLE_ROWS))

    def count(*columns: int) -> int:
        return len({tuple(row.cells[index] for index in columns) for row in sample})

    def name_count(column: int) -> int:
        return len({parse_name(row.cells[column]).joint for row in sample})

    values = [index for index, name in enumerate(header) if parse_name(name).part]
    at = max((i for i in matching(header, JOINT_KEYS) if i not in values), key=name_count)
    shared = [index for index in range(len(header)) if index != at and index not in values]
    joints = [joint for joint in dict.fromkeys(row.cells[at].strip() for row in sample) if joint]
    changes = sum(a.cells[at] != b.cells[at] for a, b in pairwise(sample))
    if not FEWEST_NAMED_JOINTS <= len(joints) <= _MOST_JOINTS or 8 * changes < len(sample):
        raise table.source.error(
            f"the rows up to here name {len(joints)} joints, and make no whole bodies; if they "
            "are in order of joint, sort the rows by time"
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
