"""Labels in a file of their own: rows of `start,end,label[,person][,subject][,part]`."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, parent
from har_ros.recordings.tables.cells import (
    CsvFile,
    format_text,
    format_time,
    parse_person,
    parse_text,
    parse_time,
    text_encoding,
)
from har_ros.skeleton import Frame, is_date

#: The side file inside a bag's folder, and the end of the name of one beside a recording.
SIDE_FILE_NAME = "labels.csv"
MAX_LABEL_ROWS = 1_000_000

_COLUMNS = ("start", "end", "label", "person", "subject", "part")


@dataclass(slots=True)
class LabelRow:
    """A stretch of time, both ends included. None stands for every person, or every part.

    A recording's parts are counted from 1, and a new one starts wherever its time steps back.
    """

    start_ns: int
    end_ns: int
    label: str
    person: int | None
    subject: str
    part: int | None


def is_side_file(file: File) -> bool:
    """Whether a file is named as a side file is."""
    return f".{file.name.lower()}".endswith((f".{SIDE_FILE_NAME}", f"_{SIDE_FILE_NAME}"))


def find_side_file(recording: File) -> File | None:
    """The side file in a bag's folder, or beside a recording and named after it."""
    stem = PurePath(recording.name).stem
    places = [recording / SIDE_FILE_NAME] if recording.is_dir() else []
    for start in (f"{recording.name}.", f"{stem}.", f"{stem}_"):
        places.append(parent(recording) / (start + SIDE_FILE_NAME))
    return next((place for place in places if place.exists()), None)


def _read_rows(file: File, unit_ns: int, person_names: dict[int, str]) -> list[LabelRow]:
    table = CsvFile(file, lambda keys: set(_COLUMNS[:3]) <= set(keys))
    if not table.header:
        raise RecordingError(f"{file} is not a file of labels: it needs the header start,end,label")
    columns = [table.keys.index(name) if name in table.keys else -1 for name in _COLUMNS]
    rows: list[LabelRow] = []
    for cells in table:
        start, end, label, person, subject, part = (parse_text(cells[i]) for i in columns)
        try:
            start_ns, end_ns = parse_time(start, unit_ns), parse_time(end, unit_ns)
        except ValueError as error:
            raise table.error(str(error)) from error
        if end_ns < start_ns:
            raise table.error(f"the end, {end}, comes before the start, {start}")
        if part and not (part.isdecimal() and len(part) < 10):
            raise table.error(f"the part {part[:40]!r} is not a whole number")
        if len(rows) == MAX_LABEL_ROWS:
            raise table.error(f"a file of labels may have at most {MAX_LABEL_ROWS} rows")
        who = parse_person(person, person_names) if person else None
        rows.append(LabelRow(start_ns, end_ns, label, who, subject, int(part) if part else None))
    return rows


def with_side_labels(
    frames: Iterable[Frame], file: File, unit_ns: int, person_names: dict[int, str]
) -> Iterator[Frame]:
    """The frames with a side file's labels. People named by text are added to `person_names`."""
    if not (rows := _read_rows(file, unit_ns, person_names)):
        yield from frames
        return
    rows_of: dict[int | None, list[LabelRow]] = {}
    for row in rows:
        rows_of.setdefault(row.part, []).append(row)
    are_dates = any(is_date(row.end_ns) or row.part for row in rows)
    zero_ns = None
    waiting: list[LabelRow] = []
    current: list[LabelRow] = []
    last_part, has_matched = 0, False
    for part, frame in _with_parts(frames):
        if zero_ns is None:
            zero_ns = frame.stamp_ns if is_date(frame.stamp_ns) and not are_dates else 0
        if part != last_part:
            waiting = rows_of.get(None, []) + rows_of.get(part, [])
            waiting.sort(key=lambda row: (-row.start_ns, row.end_ns))
            last_part, current = part, []
        now_ns = frame.stamp_ns - zero_ns
        while waiting and waiting[-1].start_ns <= now_ns:
            current.append(waiting.pop())
        current = [row for row in current if row.end_ns >= now_ns]
        labels, subjects = [""] * len(frame.ids), list(frame.subjects or [""] * len(frame.ids))
        for row in current:  # of two rows, the later start wins
            for body, person in enumerate(frame.ids):
                if row.person in (None, person):
                    has_matched = True
                    labels[body] = row.label or labels[body]
                    subjects[body] = row.subject or subjects[body]
        yield replace(frame, labels=tuple(labels), subjects=tuple(subjects))
    if not has_matched:
        raise RecordingError(
            f"no row of {file} meets anyone in the recording; check its times and its person "
            "column against what `har info` shows"
        )


class LabelCollector:
    """Notes labels and subjects on their way into a bag, which has no place for them."""

    def __init__(self) -> None:
        self.rows: list[LabelRow] = []

    def passing(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Yield the frames unchanged."""
        open_rows: dict[int, LabelRow] = {}
        for part, frame in _with_parts(frames):
            nothing = ("",) * len(frame.ids)
            for person, label, subject in zip(
                frame.ids, frame.labels or nothing, frame.subjects or nothing, strict=True
            ):
                row = open_rows.get(person)
                if row and (row.label, row.subject, row.part) == (label, subject, part):
                    row.end_ns = frame.stamp_ns
                else:
                    row = LabelRow(frame.stamp_ns, frame.stamp_ns, label, person, subject, part)
                    self.rows.append(row)
                    open_rows[person] = row
            yield frame

    def write(self, path: Path, person_names: Mapping[int, str]) -> None:
        """Write the rows that say anything, or no file if there are none."""
        rows = [row for row in self.rows if row.label or row.subject or row.person in person_names]
        if not rows:
            return
        texts = (row.label + row.subject + person_names.get(row.person or 0, "") for row in rows)
        encoding = text_encoding(is_ascii=all(map(str.isascii, texts)))
        with path.open("w", encoding=encoding, newline="") as output:
            writer = csv.writer(output)
            writer.writerow(_COLUMNS)
            for row in rows:
                cells = (row.label, person_names.get(row.person or 0, str(row.person)), row.subject)
                times = map(format_time, (row.start_ns, row.end_ns))
                writer.writerow([*times, *map(format_text, cells), row.part])


def _with_parts(frames: Iterable[Frame]) -> Iterator[tuple[int, Frame]]:
    part, last_ns = 1, None
    for frame in frames:
        part += last_ns is not None and frame.stamp_ns < last_ns
        last_ns = frame.stamp_ns
        yield part, frame
