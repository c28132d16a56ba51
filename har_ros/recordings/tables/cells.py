"""Tables and their cells, as people and spreadsheets save them."""

import csv
import hashlib
import math
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timezone
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from unicodedata import normalize

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, read_lines
from har_ros.recordings.options import NS_PER_TIME_UNIT
from har_ros.recordings.tables.names import parse_name
from har_ros.skeleton import NS_PER_S

#: Stamps stay within this, so that their differences fit 64 bits.
MAX_STAMP_NS = 2**62 - 1
DAY_NS = 86_400 * NS_PER_S
DELIMITERS = ",;\t| "
TITLE_LINES = 50

# As people, spreadsheets, C, .NET, JavaScript and pandas write it.
_NO_NUMBER = re.compile(
    r"-{0,2}|[–—?]|n/?a|<na>|null|none|undefined|#[\w/]+[!?]?|-?(∞|nan\(\w+\)|1\.#[a-z]+0*)"
)
# A true minus, and the spaces that spreadsheets put between thousands.
_TYPOGRAPHY = str.maketrans("−", "-", "\u00a0\u202f")
_DATE_MARKS = str.maketrans("_:年月", "----", "日")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# .NET counts from the year 1, Windows from 1601 and spreadsheets from 1900.
_DOTNET_DAYS, _WINDOWS_DAYS, _SPREADSHEET_DAYS = 719_162, 134_774, 25_569
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?")
_NUMBER_AND_UNIT = re.compile(rf"(?:PT)?(?P<number>{_NUMBER.pattern}) ?(?P<unit>[^\W\d]+)")
_DURATION = re.compile(
    r"(?:(?:(\d+)(?: days?,? |[.:]))?(\d+):)??(\d+):([0-5]?\d)"
    r"(?:[.,](\d+)|:(\d{3,}))?",
    re.ASCII,
)
_DATE_AND_CLOCK = re.compile(
    r"(?:(?P<date>.{6,40}?)[ T:_-]+)?(?P<clock>\d\d?(?P<mark>[:._-]?)\d\d(?P=mark)\d\d)"
    r"(?:[.,](?P<fraction>\d+)|[ :_-](?P<millis>\d{3}|\d{6}))?"
    r"(?P<rest>(?: ?[A-Za-z][A-Za-z.]{0,3})*(?: ?[+-]\d\d(?::?\d\d)?)?(?: \d{4})?)",
    re.ASCII,
)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Table:
    """The lines under a header. Iterating gives the rows that are not blank.

    Attributes:
        header: A name for each column.
        keys: The same in lower case, without spaces, punctuation or a unit in brackets.
    """

    def __init__(
        self, file: File, lines: Iterable[str], delimiter: str, header: list[str], above: list[str]
    ) -> None:
        """`lines` are the ones to read, and `above` the file's lines before them."""
        self.file = file
        self.header = header
        self.keys = [column_key(cell) for cell in header]
        self._header_line = len(above)
        self._above = {line.strip() for line in above}
        self._last_line = ""
        self._reader = csv.reader(
            self._remembered(lines), delimiter=delimiter, skipinitialspace=True, strict=True
        )

    @property
    def line(self) -> int:
        """The number of the line that was read last."""
        return self._header_line + self._reader.line_num

    def __iter__(self) -> Iterator[list[str]]:
        """Rows have one cell more than the header, which is empty and stands for absent columns."""
        width = len(self.header)
        try:
            for row in self._reader:
                # Most rows start with a number, which is quick to see.
                if not (row and row[0][:1].isdecimal()) and self._holds_no_data(row):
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

    def _holds_no_data(self, row: list[str]) -> bool:
        # Files that were joined end to end repeat their title and header.
        is_repeat = self._last_line.lstrip("\ufeff").strip() in self._above
        is_units = self._reader.line_num == 1 and not re.search(r"\d", "".join(row))
        is_remark = len(row) == 1 and re.fullmatch(r"#.*|\D*", row[0]) is not None
        return is_repeat or is_units or is_remark or not any(map(str.strip, row))

    def _remembered(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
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


class CsvFile(Table):
    """A table from the first line whose keys satisfy `is_header`. Without one, it is empty."""

    def __init__(self, file: File, is_header: Callable[[list[str]], bool]) -> None:
        lines, above = read_lines(file), []
        for line in islice(lines, TITLE_LINES):
            above.append(line)
            for delimiter in DELIMITERS:
                cells = split_line(line, delimiter)
                if is_header([column_key(cell) for cell in cells]):
                    super().__init__(file, lines, delimiter, cells, above)
                    return
        super().__init__(file, [], ",", [], above)


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, whatever is wrong with it."""
    return next(csv.reader([line.replace("\0", "")], delimiter=delimiter, skipinitialspace=True))


def column_key(name: str) -> str:
    """What is left of a column's name when its spelling is set aside."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", name).casefold()


def parse_number(cell: str) -> float:
    """A number with a decimal point or comma; NaN for the usual ways to write none."""
    text = _plain_number(cell)
    return math.nan if _NO_NUMBER.fullmatch(text.casefold()) else float(text.replace("_", "?"))


def is_number(cell: str) -> bool:
    """Whether a cell holds a finite number."""
    try:
        return math.isfinite(parse_number(cell))
    except ValueError:
        return False


def parse_time(cell: str, unit_ns: int, *, day_first: bool = False) -> int:
    """Exact nanoseconds from a number, a duration, or a date in UTC unless it names a zone.

    >>> [parse_time(cell, 10**6) for cell in ("1500", "00:01.5", "1 Jan 1970 12:00:01.5 AM")]
    [1500000000, 1500000000, 1500000000]
    """
    try:
        if _NUMBER.fullmatch(text := _plain_number(cell)):
            stamp_ns = _since_1970(round(Decimal(text) * unit_ns), unit_ns)
        elif (match := _NUMBER_AND_UNIT.fullmatch(text)) and (
            named_ns := NS_PER_TIME_UNIT.get(parse_name(match["unit"]).unit)
        ):
            stamp_ns = parse_time(match["number"], named_ns)
        else:
            stamp_ns = _parse_clock(" ".join(cell.strip(" []'").split()), day_first)
    except (ArithmeticError, ValueError):
        raise ValueError(
            f"the time {cell[:40]!r} is neither a number nor like 2024-05-31T14:30:00.033"
        ) from None
    if -MAX_STAMP_NS <= stamp_ns <= MAX_STAMP_NS:
        return stamp_ns
    raise ValueError(f"the time {cell[:40]!r} is too large")


def format_time(stamp_ns: int) -> str:
    """Seconds, with every digit."""
    seconds, rest_ns = divmod(abs(stamp_ns), NS_PER_S)
    return f"{'-' * (stamp_ns < 0)}{seconds}.{f'{rest_ns:09}'.rstrip('0') or 0}"


def parse_text(cell: str) -> str:
    """Undo `format_text`."""
    text = cell.strip().rstrip("\0")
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
    text = cell.strip().replace(",", ".")
    return text if text.isascii() else normalize("NFKC", text.translate(_TYPOGRAPHY))


def _since_1970(stamp_ns: int, unit_ns: int) -> int:
    if unit_ns == DAY_NS and stamp_ns > _SPREADSHEET_DAYS * DAY_NS:
        return stamp_ns - _SPREADSHEET_DAYS * DAY_NS
    if stamp_ns > MAX_STAMP_NS:
        for days in _DOTNET_DAYS, _WINDOWS_DAYS:
            if stamp_ns >= days * DAY_NS:
                return stamp_ns - days * DAY_NS
    return stamp_ns


def _parse_clock(text: str, day_first: bool) -> int:
    """The fraction is kept apart, because dates know no nanoseconds."""
    if match := _DURATION.fullmatch(text):
        days, hours, minutes, seconds = (int(field or 0) for field in match.groups()[:4])
        seconds += ((days * 24 + hours) * 60 + minutes) * 60
        fraction = match[5] or match[6]
    elif (match := _DATE_AND_CLOCK.fullmatch(text)) and (match["date"] or match["mark"]):
        digits = re.sub(r"\D", "", match["clock"]).zfill(6)
        clock = f"{digits[:2]}:{digits[2:4]}:{digits[4:]}"
        seconds = _parse_date(match["date"] or "", clock, match["rest"], day_first)
        fraction = match["fraction"] or match["millis"]
    else:
        raise ValueError(text)
    return seconds * NS_PER_S + int((fraction or "")[:9].ljust(9, "0"))


@lru_cache(maxsize=8)
def _parse_date(date: str, clock: str, rest: str, day_first: bool) -> int:
    from dateutil import parser

    moment = parser.parse(
        # To dateutil, GMT+2 is two hours behind.
        f"{date.translate(_DATE_MARKS)} {clock} {re.sub('(GMT|UTC)(?=[+-])', '', rest)}",
        default=_EPOCH,
        # Dots put the day first, and a year in front never does.
        dayfirst=(day_first or "." in date) and not date[:4].isdigit(),
        tzinfos=lambda _, offset_s: offset_s or 0,
    )
    return int(moment.timestamp())
