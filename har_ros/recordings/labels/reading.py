"""The rows of a file of labels: our own table, or an export of BORIS, ELAN or Audacity."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File
from har_ros.recordings.labels import columns
from har_ros.recordings.labels.headless import headless_rows
from har_ros.recordings.labels.rows import LabelRow
from har_ros.recordings.notices import warn_once
from har_ros.recordings.tables.cells import CsvFile, parse_person, parse_text, parse_time
from har_ros.skeleton import NS_PER_S

MAX_LABEL_ROWS = 1_000_000
#: No activity is over this soon.
_BLINK_NS = NS_PER_S // 5
_NO_SUBJECT = "No focal subject"


def has_label_rows(file: File) -> bool:
    """Whether a file starts as one of labels does."""
    with suppress(RecordingError):
        if CsvFile(file, columns.is_label_header).header:
            return True
        return any(any(map(str.isalpha, row.label)) for _, row in islice(headless_rows(file), 3))
    return False


def read_rows(
    file: File, unit_ns: int, person_names: dict[int, str]
) -> tuple[list[LabelRow], bool]:
    """The rows, and whether they count frames. `unit_ns` is for a header that names no unit."""
    table = CsvFile(file, columns.is_label_header)
    counts_frames, names_unit = False, True
    if table.header:
        reader = _TableReader(table, unit_ns, person_names)
        found, counts_frames, names_unit = reader.rows(), reader.counts_frames, reader.names_unit
    else:
        found = headless_rows(file)
    rows, tiers, moments = [], set(), 0
    for count, (tier, row) in enumerate(found):
        if count == MAX_LABEL_ROWS:
            raise RecordingError(f"{file} is over the limit of {MAX_LABEL_ROWS} rows of labels")
        if row.end < row.start:
            raise RecordingError(f"{file}, line {row.line}: the end comes before the start")
        if row.start == row.end and (not table.header or "behavior" in table.keys):
            moments += 1
        else:
            rows.append(row)
            tiers.add(tier)
    longest_ns = max((row.end - row.start for row in rows), default=0)
    if unit_ns < NS_PER_S and not names_unit and 0 < longest_ns < _BLINK_NS and not rows[0].part:
        raise RecordingError(
            f"{file}: in the recording's unit of time no row lasts {_BLINK_NS / NS_PER_S} s; name "
            "the unit in the header: `start (s)` or `start (frames)`"
        )
    if not any(row.label or row.subject or row.part for row in rows):
        warn_once(f"{file} holds no labels")
    if moments:
        warn_once(f"{file}: left out {moments} labels that mark a moment and not a stretch of time")
    if len(tiers) > 1:
        warn_once(f"{file}: all of the tiers {sorted(tiers)[:20]} are read as activities")
    _check_subjects(file, rows)
    return rows, counts_frames


def _check_subjects(file: File, rows: Iterable[LabelRow]) -> None:
    longest = None
    everyones = (row for row in rows if row.subject and row.person is None)
    for row in sorted(everyones, key=lambda row: (row.part or 0, row.start)):
        if not longest or longest.part != row.part:
            longest = row
        if row.start < longest.end and row.subject != longest.subject:
            raise RecordingError(
                f"{file}, line {row.line}: {row.subject} and {longest.subject} are labelled at the "
                "same time; add a person column, with the ids that `har info` shows"
            )
        longest = max(longest, row, key=lambda row: row.end)


class _TableReader:
    def __init__(self, table: CsvFile, unit_ns: int, person_names: dict[int, str]) -> None:
        self._table, self._unit_ns, self._person_names = table, unit_ns, person_names
        first, *others = columns.label_columns(table.keys)
        if others:
            names = [table.header[column] for column in (first, *others)]
            raise table.error(f"rename the one of {names[:20]} that holds activities to label")
        self._columns = columns.other_columns(table.keys) | {"label": first}
        start, end, time = (columns.time_column(table.header, r) for r in ("start", "end", "time"))
        self._are_events = not (start and end)
        self._times = list(filter(None, (time, time) if self._are_events else (start, end)))
        # A unit that only one of the two names is meant for both.
        named = max(self._times, key=lambda each: bool(each.unit))
        self._times = [t if t.unit else named._replace(column=t.column) for t in self._times]
        in_frames = {each.unit_ns == columns.FRAMES for each in self._times}
        if len(in_frames) > 1:
            raise table.error("give both the start and the end in frames, or neither")
        self.counts_frames, self.names_unit = in_frames.pop(), bool(named.unit)

    def rows(self) -> Iterator[tuple[str, LabelRow]]:
        """Each row with its tier. BORIS's START and STOP events are paired."""
        table, observations = self._table, set()
        started: dict[tuple[str, str], LabelRow] = {}
        for cells in table:
            text = {role: parse_text(cells[column]) for role, column in self._columns.items()}
            row = self._row(cells, text)
            observations.add(text.get("observation"))
            if len(observations) > 1:
                raise table.error("a second observation starts; export each to a file of its own")
            kind, key = text.get("kind", "").upper(), (row.subject, row.label)
            if self._are_events and kind == "START" and key not in started:
                started[key] = row
                continue
            if self._are_events and kind != "POINT":
                if kind != "STOP" or key not in started:
                    raise table.error(f"{row.label!r} does not alternate between START and STOP")
                row.start = started.pop(key).start
            yield text.get("tier", ""), row
        for row in started.values():
            raise table.error(f"{row.label!r} has a START and no STOP", row.line)

    def _row(self, cells: list[str], text: dict[str, str]) -> LabelRow:
        table, part, person = self._table, text.get("part"), text.get("person")
        is_point = text.get("kind", "").upper() == "POINT"
        start = self._time(cells, self._times[0])
        end = start if is_point else self._time(cells, self._times[1])
        if part and not (part.isdecimal() and len(part) < 10):
            raise table.error(f"the part {part[:40]!r} is not a whole number")
        return LabelRow(
            start,
            end,
            text["label"],
            parse_person(person, self._person_names) if person else None,
            text.get("subject", "").removeprefix(_NO_SUBJECT),
            int(part) if part else None,
            table.line,
        )

    def _time(self, cells: list[str], time: columns.TimeColumn) -> int:
        cell = parse_text(cells[time.column])
        if time.unit and time.unit_ns is None and ":" not in cell:
            raise self._table.error(f"the unit {time.unit!r} is none of s, ms, us, min and frames")
        if self.counts_frames and ":" in cell:
            raise self._table.error(f"{cell[:40]!r} is not the number of a frame")
        try:
            return parse_time(cell, 1 if self.counts_frames else time.unit_ns or self._unit_ns)
        except ValueError as error:
            raise self._table.error(str(error)) from error
