"""Tables and their cells, as people and spreadsheets save them."""

import csv
import hashlib
import math
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from decimal import Decimal
from itertools import chain, islice

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, read_lines
from har_ros.skeleton import NS_PER_S

#: Stamps stay within this, so that their differences fit 64 bits.
MAX_STAMP_NS = 2**62 - 1

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_NO_NUMBER = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "null", "none", "?"}
_ISO_TIME = re.compile(
    r"(?:(\d{4})[-/](\d\d)[-/](\d\d)[T ])?(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?"
    r" ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?",
    re.ASCII,
)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class CsvFile:
    """A CSV file from its header on. Iterating gives the rows that are not blank.

    Attributes:
        header: The header's cells, or empty if no line near the top satisfies `is_header`.
        keys: The same in lower case, without spaces, punctuation or a unit in brackets.
    """

    def __init__(self, file: File, is_header: Callable[[list[str]], bool]) -> None:
        self.file = file
        self.header: list[str] = []
        self.keys: list[str] = []
        self._lines = read_lines(file)
        self._header_line = 0
        self._last_line = ""
        self._reader = csv.reader([])
        for line in islice(self._lines, _TITLE_LINES):
            self._header_line += 1
            for delimiter in _DELIMITERS:
                cells = next(csv.reader([line.replace("\0", "")], delimiter=delimiter))
                if is_header(keys := [column_key(cell) for cell in cells]):
                    self.header, self.keys = cells, keys
                    self._reader = csv.reader(
                        self._remaining_lines(),
                        delimiter=delimiter,
                        skipinitialspace=True,
                        strict=True,
                    )
                    return

    @property
    def line(self) -> int:
        """The number of the line that was read last."""
        return self._header_line + self._reader.line_num

    def __iter__(self) -> Iterator[list[str]]:
        """Rows have one cell more than the header, which is empty and stands for absent columns."""
        width = len(self.header)
        try:
            for row in self._reader:
                # Files that were joined end to end repeat their header.
                if row == self.header or not any(map(str.strip, row)):
                    continue
                # A row of units may follow the header.
                if self._reader.line_num == 1 and not re.search(r"\d", "".join(row)):
                    continue
                if len(row) != width:
                    row = self._fitted(row, width)
                row.append("")
                yield row
        except csv.Error as error:
            raise self.error(f"the quotes or line ends are broken ({error})") from error

    def error(self, problem: str, line: int | None = None) -> RecordingError:
        """An error that names the file and the line."""
        return RecordingError(f"{self.file}, line {line or self.line}: {problem}")

    def _remaining_lines(self) -> Iterator[str]:
        for line in self._lines:
            self._last_line = line
            yield line

    def _fitted(self, row: list[str], width: int) -> list[str]:
        counts = f"{len(row)} cells where the header has {width}"
        if any(map(str.strip, row[width:])):
            raise self.error(f"{counts}; put quotes around cells that hold the separator")
        # Some programs leave out the empty cells at the end of a row, but never one of x, y, z.
        if 1 < len(row) < width and (
            self._last_line[-1] not in "\r\n" or self._splits_a_point(len(row))
        ):
            raise self.error(f"{counts}; the file is cut short or the row is damaged")
        return list(islice(chain(row, [""] * width), width))

    def _splits_a_point(self, count: int) -> bool:
        last, missing = self.keys[count - 1], self.keys[count]
        return last[:-1] == missing[:-1] and missing.endswith(("y", "z", "w"))


def column_key(name: str) -> str:
    """What is left of a column's name when its spelling is set aside."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", name).casefold()


def parse_number(cell: str) -> float:
    """A number with a decimal point or comma; NaN for the usual ways to write none."""
    text = _plain_number(cell)
    return math.nan if text.casefold() in _NO_NUMBER else float(text)


def parse_time(cell: str, unit_ns: int) -> int:
    """Exact nanoseconds from a number or an ISO 8601 time, in UTC unless it says otherwise."""
    try:
        if ":" in cell:
            stamp_ns: Decimal | int = _parse_iso(cell.strip())
        else:
            stamp_ns = Decimal(_plain_number(cell)) * unit_ns
        if -MAX_STAMP_NS <= stamp_ns <= MAX_STAMP_NS:
            return round(stamp_ns)
    except (ArithmeticError, ValueError):
        raise ValueError(
            f"the time {cell[:40]!r} is neither a number nor like 2024-05-31T14:30:00.033"
        ) from None
    raise ValueError(
        f"the time {cell[:40]!r} is too large; if it is in milliseconds pass --time-units ms "
        "(or us, ns)"
    )


def format_time(stamp_ns: int) -> str:
    """Seconds, with every digit."""
    seconds, rest_ns = divmod(abs(stamp_ns), NS_PER_S)
    return f"{'-' * (stamp_ns < 0)}{seconds}.{f'{rest_ns:09}'.rstrip('0') or 0}"


def parse_text(cell: str) -> str:
    """Undo `format_text`."""
    text = cell.strip()
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def format_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text.lstrip(" ")) else text


def text_encoding(*, is_ascii: bool) -> str:
    """What to write a table in. Excel takes a file without a BOM for the local code page."""
    return "utf-8" if is_ascii else "utf-8-sig"


def parse_person(text: str, names: dict[int, str]) -> int:
    """A tracker's id is kept. Other text gets a hash for an id, and goes into `names`."""
    number = re.fullmatch(r"(0|[1-9][0-9]{0,19})([.,]0+)?", text)
    if number and int(number[1]) < 2**64:
        return int(number[1])
    person = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "big")
    names[person] = text
    return person


def _plain_number(cell: str) -> str:
    return cell.strip().replace(",", ".").replace("−", "-")


def _parse_iso(text: str) -> int:
    match = _ISO_TIME.fullmatch(text)
    if match is None:
        raise ValueError(text)
    *fields, fraction, sign, zone_hours, zone_minutes = match.groups("")
    year, month, day = map(int, fields[:3]) if fields[0] else (1970, 1, 1)
    hour, minute, second = map(int, fields[3:])
    seconds = int(datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc).timestamp())
    if sign:
        seconds -= int(f"{sign}1") * (int(zone_hours) * 3600 + int(zone_minutes or 0) * 60)
    return seconds * NS_PER_S + int(fraction[:9].ljust(9, "0"))
