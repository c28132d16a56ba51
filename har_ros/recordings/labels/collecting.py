"""The side file that goes with a bag which we write."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from har_ros.recordings.labels.rows import LabelRow, with_parts
from har_ros.recordings.tables.cells import format_text, format_time, text_encoding
from har_ros.skeleton import Frame

_COLUMNS = ("start", "end", "label", "person", "subject", "part")


def is_own_side_file(path: Path) -> bool:
    """Whether a file has the header that `LabelCollector` writes, which people's own lack."""
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        return text.readline(100).strip() == ",".join(_COLUMNS)


class LabelCollector:
    """Notes labels and subjects on their way into a bag, which has no place for them."""

    def __init__(self) -> None:
        self.rows: list[LabelRow] = []

    def passing(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Yield the frames unchanged."""
        open_rows: dict[int, LabelRow] = {}
        for part, frame in with_parts(frames):
            nothing = ("",) * len(frame.ids)
            for person, label, subject in zip(
                frame.ids, frame.labels or nothing, frame.subjects or nothing, strict=True
            ):
                row = open_rows.get(person)
                if row and (row.label, row.subject, row.part) == (label, subject, part):
                    row.end = frame.stamp_ns
                else:
                    row = LabelRow(frame.stamp_ns, frame.stamp_ns, label, person, subject, part)
                    self.rows.append(row)
                    open_rows[person] = row
            yield frame

    def write(self, path: Path, person_names: Mapping[int, str]) -> None:
        """Write the rows that say anything, or no file if there are none."""
        rows = [row for row in self.rows if row.label or row.subject or row.person in person_names]

        def texts(row: LabelRow) -> list[str]:
            person = person_names.get(row.person or 0, str(row.person))
            return [row.label, person, row.subject, str(row.part)]

        if rows:
            write_rows(path, _COLUMNS, [(row.start, row.end, texts(row)) for row in rows])


def write_rows(path: Path, header: Sequence[str], rows: list[tuple[int, int, list[str]]]) -> None:
    """Write rows of a start and an end in nanoseconds, and texts."""
    is_ascii = all(text.isascii() for _, _, texts in rows for text in texts)
    with path.open("w", encoding=text_encoding(is_ascii=is_ascii), newline="") as output:
        writer = csv.writer(output)
        writer.writerow(header)
        for start_ns, end_ns, texts in rows:
            writer.writerow([format_time(start_ns), format_time(end_ns), *map(format_text, texts)])
