"""Changing rows of a side file. Every other line keeps its bytes, and a row its other cells."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from har_ros.errors import RecordingError
from har_ros.recordings.folders import open_text
from har_ros.recordings.in_memory import file_of
from har_ros.recordings.labels.columns import FRAMES
from har_ros.recordings.labels.layout import Layout, Record, value_of
from har_ros.recordings.labels.reading import read_rows
from har_ros.recordings.labels.rows import LabelRow
from har_ros.recordings.labels.time_cells import NS_PER_MS, time_cell
from har_ros.recordings.tables.cells import format_text, text_encoding
from har_ros.skeleton import NS_PER_S

#: A row of the file and what it becomes. None stands for a row that is added, or one that goes.
Change = tuple[LabelRow | None, LabelRow | None]

_BOM = "\ufeff"
_BLANK_BYTES = b" \t\r\n\0" + _BOM.encode() + _BOM.encode("utf-16-le")
#: A file has one value in these columns, which a new row must repeat.
_SHARED = ("observation", "tier", "kind")


class LabelFile:
    """The bytes of a side file, and its rows. Blank bytes stand for a new file.

    >>> file = LabelFile(b"start;end;label;note\\n1,5;3;wave;left\\n", Path("a.csv"), NS_PER_S, {})
    >>> (wave,) = file.rows
    >>> file.changed([(wave, replace(wave, label="greet", end=4 * NS_PER_S))]).content
    b'start;end;label;note\\n1,5;4,000;greet;left\\n'
    """

    def __init__(
        self, content: bytes, path: Path, unit_ns: int, person_names: dict[int, str]
    ) -> None:
        """`unit_ns` and `person_names` are the recording's, as for `read_rows`."""
        unit = "" if unit_ns == NS_PER_S else " (s)"
        header = f"start{unit},end{unit},label,person\n".encode()
        self.content = content if content.strip(_BLANK_BYTES) else header
        self._path, self._unit_ns, self._person_names = path, unit_ns, person_names
        self._file = file_of(self.content, path)
        self.rows, self.counts_frames = (
            ([], False) if self.content == header else read_rows(self._file, unit_ns, person_names)
        )

    def changed(self, changes: Sequence[Change]) -> "LabelFile":
        """The file after the changes, or `RecordingError` if it would not read back as meant."""
        with open_text(self._file) as text:
            encoding, lines = text.encoding, list(text)
        layout = Layout(self._file, lines, self._unit_ns, self.rows)
        for role in ("person", "part"):
            if role not in layout.texts and any(
                getattr(new, role, None) is not None for _, new in changes
            ):
                return self._with_column(role, layout, lines, encoding).changed(changes)
        examples = self._examples(layout)
        for old, new in changes:
            for kind, record in self._records(layout, old):
                written = self._line(layout, record.cells, examples, kind, old, new) if new else ""
                if old:
                    for at in record.lines:
                        lines[at], written = written, ""
                else:
                    lines[-1] = lines[-1] and layout.ended(lines[-1])
                    lines.append(written)
        after = self._of_lines(lines, encoding)
        self._check(after, changes)
        return after

    def _of_lines(self, lines: list[str], encoding: str) -> "LabelFile":
        text = "".join(lines)
        if self.content.decode(encoding).startswith(_BOM):
            text = _BOM + text
        elif self.content.isascii():
            encoding = text_encoding(is_ascii=text.isascii())
        try:
            return LabelFile(text.encode(encoding), self._path, self._unit_ns, self._person_names)
        except UnicodeEncodeError as error:
            raise RecordingError(
                f"{self._path} is in {encoding}, which has no {text[error.start]!r}; save it as "
                "'CSV UTF-8'"
            ) from error

    def _with_column(
        self, name: str, layout: Layout, lines: list[str], encoding: str
    ) -> "LabelFile":
        if not layout.header:
            raise RecordingError(
                f"{self._path} has no header, so it cannot name a {name}; give --labels NEW.csv"
            )
        for record in (layout.header, *layout.records.values()):
            if any(record.cells):
                cell = name if record is layout.header else ""
                lines[record.lines[-1]] = layout.ended(lines[record.lines[-1]], cell)
        return self._of_lines(lines, encoding)

    def _examples(self, layout: Layout) -> list[str]:
        """A cell of each column, to write new ones like. Whole numbers show no decimal mark."""
        if not self.rows:
            return [""] * (len(layout.header.cells) if layout.header else 3)
        width = len(layout.header.cells) if layout.header else layout.texts["label"] + 1
        cells = [[*layout.records[row.line].cells, *[""] * width] for row in self.rows]
        examples = [cell.strip() for cell in cells[-1][:width]]
        has_commas = any("," in row[column] for row in cells for column in layout.times)
        for column, time in layout.times.items():
            if has_commas and examples[column].isdecimal() and time.unit_ns > NS_PER_MS:
                examples[column] += ",0"
        return examples

    def _records(self, layout: Layout, row: LabelRow | None) -> Iterator[tuple[str, Record]]:
        """A row's record, or those of its two events, each with the kind that it must have."""
        last = layout.records[row.line] if row else Record(range(0), [])
        if all(time.role != "time" for time in layout.times.values()):
            yield "", last
            return

        def event(record: Record) -> list[list[str]]:
            named = (layout.texts[role] for role in ("subject", "label") if role in layout.texts)
            return [record.cells[column : column + 1] for column in named]

        earlier = (it for line, it in reversed(layout.records.items()) if row and line < row.line)
        yield "START", next((it for it in earlier if event(it) == event(last)), last)
        yield "STOP", last

    def _line(
        self,
        layout: Layout,
        cells: list[str],
        examples: list[str],
        kind: str,
        old: LabelRow | None,
        new: LabelRow,
    ) -> str:
        cells = cells + [""] * (len(examples) - len(cells))
        texts = {"label": new.label}
        if not old or new.person != old.person:
            person = new.person
            texts["person"] = "" if person is None else self._person_names.get(person, str(person))
        if not old or new.part != old.part:
            texts["part"] = str(new.part or "")
        for role, column in layout.texts.items():
            if role in texts:
                cells[column] = format_text(texts[role]) if layout.header else texts[role]
            elif not old and role in _SHARED:
                cells[column] = kind if kind and role == "kind" else examples[column]
        for column, (role, unit_ns) in layout.times.items():
            role = {"START": "start", "STOP": "end"}[kind] if role == "time" else role
            if not old or value_of(new, role) != value_of(old, role):
                value, like = value_of(new, role), examples[column]
                cells[column] = str(value) if unit_ns == FRAMES else time_cell(value, unit_ns, like)
        return layout.line(cells)

    def _check(self, after: "LabelFile", changes: Sequence[Change]) -> None:
        new_of = {old.line: new for old, new in changes if old}
        kept = (new_of.get(row.line, row) for row in self.rows)
        meant = [row for row in (*kept, *(new for old, new in changes if not old)) if row]
        slack = 0 if self.counts_frames else NS_PER_MS
        if len(meant) != len(after.rows) or not all(
            max(abs(row.start - read.start), abs(row.end - read.end)) <= slack
            and replace(read, start=row.start, end=row.end, line=row.line) == row
            for row, read in zip(meant, after.rows, strict=True)
        ):
            raise RecordingError(
                f"{self._path} has a form that cannot hold this change; give --labels NEW.csv"
            )
