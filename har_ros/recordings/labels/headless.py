"""Labels without a header, as Audacity and ELAN export them: cells between tabs."""

import re
from collections.abc import Iterator
from itertools import takewhile

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, read_lines
from har_ros.recordings.labels.rows import LabelRow
from har_ros.recordings.tables.cells import parse_time
from har_ros.skeleton import NS_PER_S

_TIME = re.compile(
    r"(?P<ms>\d+)|(?P<s>-?\d+[.,]\d+(?:[eE][-+]?\d+)?)"
    r"|(?P<clock>\d+:\d\d:\d\d[.,]\d+)|(?P<video>(?:\d\d:){3}\d\d)",
    re.ASCII,
)
_NS_PER_MS = 1_000_000


def headless_rows(file: File) -> Iterator[tuple[str, LabelRow]]:
    """Each row with its tier, if it has one."""
    for number, line in enumerate(read_lines(file), 1):
        cells = [cell.strip().strip('"') for cell in line.rstrip().split("\t")]
        # Audacity puts frequencies after a backslash, and ELAN may name the video first.
        if not any(cells) or cells[0].startswith(("\\", "#file:")):
            continue
        try:
            tier, row = _audacity(cells) or _elan(cells)
        except (ValueError, IndexError):
            raise RecordingError(
                f"{file}, line {number}: {line.strip()[:40]!r} is not a row of labels; the file "
                "needs the header start,end,label, or to be an export of BORIS, ELAN or Audacity"
            ) from None
        row.line = number
        yield tier, row


def _shape(cell: str) -> str | None:
    match = _TIME.fullmatch(cell)
    return match and match.lastgroup


def _audacity(cells: list[str]) -> tuple[str, LabelRow] | None:
    if len(cells) not in (2, 3) or not {_shape(cells[0]), _shape(cells[1])} <= {"s", "ms"}:
        return None
    start, end = (parse_time(cell, NS_PER_S) for cell in cells[:2])
    return "", LabelRow(start, end, "".join(cells[2:]))


def _elan(cells: list[str]) -> tuple[str, LabelRow]:
    """A tier, a participant, then the begin, the end and the duration in each chosen form."""
    # A participant may be a number too, but ELAN's whole numbers follow its other forms.
    first = next((at for at, cell in enumerate(cells[:3]) if _shape(cell)), 3)
    first += first == 1 and _shape(cells[1]) == "ms" and _shape(cells[2]) in ("s", "clock")
    shapes = list(takewhile(bool, map(_shape, cells[first:])))
    forms = shapes.index(shapes[0], 1)
    if first > 2 or shapes[0] == "video":
        raise ValueError(cells)
    unit_ns = _NS_PER_MS if shapes[0] == "ms" else NS_PER_S
    start, end, *rest = (
        parse_time(cell, unit_ns)
        for cell in cells[first : first + len(shapes) : forms][:3]
        if _shape(cell) == shapes[0]
    )
    has_duration = bool(rest) and abs(rest[0] - (end - start)) <= _NS_PER_MS
    if len(shapes) > forms * (2 + has_duration) + 1:
        raise ValueError(cells)
    label = "".join(cells[first + forms * (2 + has_duration) :][:1])
    tier, participant = [*cells[:first], "", ""][:2]
    return tier, LabelRow(start, end, label, subject=participant)
