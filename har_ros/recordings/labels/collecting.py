"""The side file that goes with a bag which we write."""

import csv
from collections.abc import Iterable, Iterator, Mapping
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
        if not rows:
            return
        texts = (row.label + row.subject + person_names.get(row.person or 0, "") for row in rows)
        encoding = text_encoding(is_ascii=all(map(str.isascii, texts)))
        with path.open("w", encoding=encoding, newline="") as output:
            writer = csv.writer(output)
            writer.writerow(_COLUMNS)
            for row in rows:
                cells = (row.label, person_names.get(row.person or 0, str(row.person)), row.subject)
                times = map(format_time, (row.start, row.end))
                writer.writerow([*times, *map(format_text, cells), row.part])
