"""Finding a table's header, or making one, with a name for each column."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate, groupby, islice, pairwise, product, takewhile, zip_longest
from typing import NamedTuple

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, read_lines
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.tables.cells import DELIMITERS, TITLE_LINES, is_number, split_line
from har_ros.recordings.tables.columns import FRAME_KEYS, PERSON_KEYS, TIME_KEYS, matching
from har_ros.recordings.tables.names import parse_name
from har_ros.recordings.tables.unnamed import FEWEST_JOINTS, name_bare_columns, name_other_columns

FEWEST_NAMED_JOINTS = 12
JOINT_KEYS = ("(joint|landmark|keypoint|bone|bodypart|marker).*|name|type", "id")
#: Three numbers in brackets, as a vector prints itself.
POINT = re.compile(r'"?[(\[<] *{0}[ ,;]+{0}[ ,;]+{0} *[)\]>]"?'.format(r"([-+.\w∞]+)"))
_MOST_HEADER_ROWS, _MOST_COLUMNS = 5, 4096
#: Taking names apart is slow, so a wide table of other things is given up soon.
_MOST_TITLE_CHARACTERS = 16_384


class Start(NamedTuple):
    """Where a table's rows begin. With `has_points`, each joint is written as a `POINT`."""

    lines_above: int
    delimiter: str
    header: list[str]
    has_points: bool = False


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


def find_start(file_name: str, top: list[str], options: ReadOptions, notes: list[str]) -> Start:
    """From the first `TITLE_LINES` lines."""
    return _named_start(top) or _bare_start(file_name, top, options, notes)


def _named_start(top: list[str]) -> Start | None:
    filled = [(number, line) for number, line in enumerate(top) if line.strip()]
    has_points = len(POINT.findall("".join(top))) >= FEWEST_NAMED_JOINTS
    early = sum(end < _MOST_TITLE_CHARACTERS for end in accumulate(len(line) for _, line in filled))
    for (at, (number, line)), delimiter in product(enumerate(filled[: early + 1]), DELIMITERS):
        # NumPy and MATLAB write a header as a comment.
        cells = split_line(re.sub("^[#%] ", "", line), delimiter)
        if not 4 <= len(cells) <= _MOST_COLUMNS:
            continue
        numbers = sum(map(is_number, cells))
        if numbers >= 3 and (header := _header_for_data(top[number:], delimiter)):
            return Start(number, delimiter, header)
        if numbers > 0.9 * len(cells) or (delimiter == " " and "," in line):
            continue
        below = filled[at + 1 : at + 1 + _MOST_HEADER_ROWS]
        rows = _further_rows(cells, (split_line(text, delimiter) for _, text in below))
        if len(rows) == _MOST_HEADER_ROWS:
            continue
        above = filled[at + len(rows)][0] + 1
        header = reduce(_joined, rows, cells)
        if _is_header(completed := _with_axes(header)):
            return Start(above, delimiter, completed)
        thrice = [name for name in header for _ in range(3 if parse_name(name).joint else 1)]
        if has_points and _is_header(completed := _with_axes(thrice)):
            return Start(above, delimiter, completed, has_points=True)
    return None


def _further_rows(first: list[str], below: Iterator[list[str]]) -> list[list[str]]:
    """The rows of a header after its first, which hold axes, units and the like."""
    if _is_header(first):
        return list(filter(_names_units, islice(below, 1)))
    if sum(bool(cell.strip()) for cell in first) < FEWEST_NAMED_JOINTS:
        return []  # a title
    names_joints = sum(bool(parse_name(cell).joint) for cell in first) >= FEWEST_NAMED_JOINTS

    def continues(cells: list[str]) -> bool:
        is_data = any(map(is_number, cells)) or POINT.search(",".join(cells))
        return len(cells) > 3 and not is_data and (names_joints or not _is_header(cells))

    return list(takewhile(continues, below))


def _names_units(cells: list[str]) -> bool:
    return not re.search(r"\d", "".join(cells)) and any(parse_name(cell).unit for cell in cells)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Two rows as one. A joint's name spans the empty cells after it."""
    keys = (*TIME_KEYS, *FRAME_KEYS, *PERSON_KEYS)
    header, span = [], ""
    for first, second in zip_longest(upper, lower, fillvalue=""):
        name = parse_name(second)
        span = first.strip() or (span if name.part or name.joint else "")
        if not parse_name(span).part and matching([span, second], keys) == [1]:
            span = ""
        # In brackets, a unit or a remark is no part of the column's key.
        header.append(f"{span} ({second})" if span and not name.part else f"{span} {second}")
    return header


def _with_axes(header: list[str]) -> list[str]:
    """Complete `head,x,y,z` and `head x,y,z`, and take `head,,` or `head[0]` to `[2]` for them."""
    names = [parse_name(cell) for cell in header]
    if any(name.joint and name.part == "y" for name in names):
        return header
    owners, completed = [""], []
    for cell, name in zip(header, names, strict=True):
        is_bare = not (cell.strip() and (name.others or not name.part))
        owners.append(name.joint or owners[-1] * is_bare)
    if len(set(owners)) < FEWEST_NAMED_JOINTS:
        return header
    for joint, run in groupby(zip(owners[1:], header, strict=True), lambda pair: pair[0]):
        cells = [cell for _, cell in run]
        if joint and len(cells) == 3 and not any(parse_name(cell).part for cell in cells):
            cells = [f"{cell} {axis}" for cell, axis in zip(cells, "xyz", strict=True)]
        completed += [
            cell if parse_name(cell).joint else f"{joint} {cell}".strip() for cell in cells
        ]
    return completed


def _is_header(cells: list[str]) -> bool:
    return is_wide(cells) or _joint_column(cells) is not None


def is_wide(header: list[str]) -> bool:
    coordinates = [name for name in map(parse_name, header) if name.is_coordinate]
    named = sum(bool(name.joint) for name in coordinates)
    return named >= 3 or len({name.number for name in coordinates}) >= FEWEST_JOINTS


def _joint_column(header: list[str]) -> int | None:
    """The column that says which joint a row is about, beside one each for x, y and z."""
    parts = [parse_name(name).part for name in header]
    if not all(1 <= parts.count(axis) <= 3 for axis in "xyz"):
        return None
    return next((index for index in matching(header, JOINT_KEYS) if not parts[index]), None)


def _header_for_data(lines: list[str], delimiter: str) -> list[str] | None:
    """For rows without a header that name or count their joints: `Head,0.1,0.6,3.7,Tracked`."""
    first = split_line(lines[0], delimiter)
    places = [index for index, cell in enumerate(first) if parse_name(cell).joint]
    if not places and len(first) >= FEWEST_JOINTS:
        return None
    rows = [cells for line in lines if len(cells := split_line(line, delimiter)) == len(first)]
    places = places or [at for at in range(len(first)) if _counts_joints(rows, at)][:1]
    if not places:
        return None
    size = [*places, len(first)][1] - places[0]
    joints = [row[at + 1 : at + size] for row in rows for at in places if at + size <= len(row)]
    if not (parts := name_other_columns(joints, within_joint=True)):
        return None
    header = name_other_columns([row[: places[0]] for row in rows])
    if len(places) == 1:
        has_bodies = len({row[places[0]] for row in rows}) >= FEWEST_JOINTS // 2
        return [*header, "joint", *parts] if has_bodies else None
    for at in range(places[0], len(first) - size + 1, size):
        header += ["", *(part and f"{first[at]} {part}" for part in parts)]
    return header + [""] * (len(first) - len(header)) if is_wide(header) else None


def _counts_joints(rows: list[list[str]], index: int) -> bool:
    """Whether a column counts up to a body's joints, and starts again."""
    cells = [row[index].strip() for row in rows]
    if not all(len(c) < 3 and c.isdecimal() for c in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return steps == {1, 1 - len(set(cells))} and len(set(cells)) >= FEWEST_JOINTS


def _bare_rows(top: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(top):
        for delimiter in DELIMITERS:
            cells = split_line(line, delimiter)
            if len(cells) <= _MOST_COLUMNS and sum(map(is_number, cells)) >= 3 * FEWEST_JOINTS:
                yield number, delimiter, cells


def _bare_start(file_name: str, top: list[str], options: ReadOptions, notes: list[str]) -> Start:
    if not (found := list(_bare_rows(top))):
        raise RecordingError(
            f"{file_name}: its first {TITLE_LINES} lines hold no header such as "
            "time,head_x,head_y,head_z,..., no row for each joint, and no rows of a body's numbers"
        )
    # Decimal commas also split a line.
    delimiter = max((delimiter for _, delimiter, _ in found), key=";\t|".__contains__)
    found = [row for row in found if row[1] == delimiter]
    found = [row for row in found if not _counts_columns(row[2])] or found
    rows = [cells for _, _, cells in found if len(cells) == len(found[0][2])]
    header = name_bare_columns(file_name, rows, options, notes)
    return Start(found[0][0], delimiter, header)


def _counts_columns(cells: list[str]) -> bool:
    """Whether a row is 0, 1, 2 and so on, which pandas writes for a header."""
    numbers = list(filter(None, cells))
    return numbers == list(map(str, range(len(numbers))))
