"""The labels of the recording under review. Each change is saved at once, or refused."""

import hashlib
import os
import shutil
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from har_ros.errors import HarError
from har_ros.files import atomic_path
from har_ros.recordings.folders import File
from har_ros.recordings.labels.editing import Change, LabelFile
from har_ros.recordings.labels.rows import LabelRow
from har_ros.views.page.review.timeline import Label, Timeline

LONGEST_LABEL = 200
_UNDO_STEPS = 100
_ELSEWHERE = "was changed on disk or in another tab, so nothing was overwritten"


class _State(NamedTuple):
    """The file's bytes, or None while there is no file, and the proposals that were rejected."""

    content: bytes | None
    rejected: tuple[Label, ...]


class _Step(NamedTuple):
    before: _State
    after: _State
    tab: str


class Labelling:
    """Goes by what is on disk at each call. A row's key lasts until that row is changed."""

    def __init__(
        self, file: File, unit_ns: int, timeline: Timeline, person_names: dict[int, str]
    ) -> None:
        self.file, self.path = file, Path(str(file))
        #: Set while the recording's own labels are being read, which a new file would hide.
        self.awaits_own_labels = False
        self.rejected: tuple[Label, ...] = ()
        self.undone: list[_Step] = []
        self.done: deque[_Step] = deque(maxlen=_UNDO_STEPS)
        self._timeline, self._is_new, self._without_file = timeline, not file.exists(), b""
        self._parsed = lru_cache(2)(
            lambda content: LabelFile(content, self.path, unit_ns, person_names)
        )

    def revision(self) -> str:
        """Changes whenever `labels` or `rejected` may have."""
        timeline = self._timeline
        # Rows find their places as the reading goes on, so it also changes when that has doubled.
        read = len(timeline.numbers).bit_length(), len(timeline.stretches), timeline.is_whole
        rest = repr((len(self.rejected), read))
        return hashlib.blake2b((self._read() or b"") + rest.encode(), digest_size=8).hexdigest()

    def labels(self) -> list[tuple[str, Label]]:
        """Each label with its row's key."""
        file = self._file(self._read())
        convention = file.counts_frames, self._timeline.origin_ns(file)
        rows = (row for row in file.rows if row.label)
        return [(_key(row), it) for row in rows for it in self._timeline.labels(row, *convention)]

    def change(
        self,
        changes: Sequence[tuple[str | None, Label | None]],
        rejected: Iterable[Label] = (),
        tab: str = "",
    ) -> None:
        """Add (no key), remove (no label) or replace labels, and reject proposals, as one step."""
        before = _State(self._read(), self.rejected)
        if changes and before.content is None and self.awaits_own_labels:
            raise HarError("the recording's own labels are still being read")
        content = self._changed(before.content, changes) if changes else before.content
        after = _State(content, (*self.rejected, *rejected))
        if after != before:
            self._go(before, after)
            self.done.append(_Step(before, after, tab))
            self.undone.clear()

    def undo(self, tab: str) -> None:
        """Take back the last step, if it came from this tab and the file is as it left it."""
        if self.done:
            before, after, its_tab = self.done[-1]
            if its_tab != tab:
                raise HarError("the last change was made in another tab, so it is not undone here")
            self._go(after, before)
            self.undone.append(self.done.pop())

    def redo(self, tab: str) -> None:
        if self.undone:
            self._go(*self.undone[-1][:2])
            self.done.append(self.undone.pop()._replace(tab=tab))

    def take_own_labels(self, rows: Iterable[LabelRow]) -> None:
        """A side file takes the place of the recording's own labels, so a new one repeats them."""
        changes = [(None, label) for row in rows for label in self._timeline.labels(row, False, 0)]
        if changes and self._is_new:
            self._without_file = self._changed(None, changes)
            if self.done and self._read() is not None:
                self.change(changes)
                self.done.clear()
        self.awaits_own_labels = False

    def _read(self) -> bytes | None:
        return self.file.read_bytes() if self.file.exists() else None

    def _file(self, content: bytes | None) -> LabelFile:
        return self._parsed(self._without_file if content is None else content)

    def _changed(
        self, content: bytes | None, changes: Sequence[tuple[str | None, Label | None]]
    ) -> bytes:
        file = self._file(content)
        convention = file.counts_frames, self._timeline.origin_ns(file)
        rows = {_key(row): row for row in file.rows}
        edits: list[Change] = []
        for key, label in changes:
            if key is not None and key not in rows:
                raise HarError(f"that label {_ELSEWHERE}; the page now shows what is saved")
            old = None if key is None else rows.pop(key)
            new = self._timeline.row(label, *convention) if label else None
            if old and new and label:
                new = _moved(old, self._timeline.labels(old, *convention), new, label)
            if old or (new and _key(new) not in rows):  # another tab may have added the same
                edits.append((old, new))
        return file.changed(edits).content

    def _go(self, before: _State, after: _State) -> None:
        if after.content != before.content:
            self._write(before.content, after.content)
        self.rejected = after.rejected

    def _write(self, expected: bytes | None, content: bytes | None) -> None:
        if not isinstance(self.file, Path) or any(it.is_file() for it in self.path.parents):
            raise HarError("labels cannot be saved in a zip; unpack it, or give --labels NEW.csv")
        path = self.path.resolve()

        def check() -> None:
            if self._read() != expected:
                raise HarError(f"{self.path.name} {_ELSEWHERE}")

        if content is None:
            check()
            path.unlink()
            return
        try:
            with atomic_path(path, overwrite=expected is not None) as scratch:
                with scratch.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())  # slow, so it must not come after the check
                check()
                if expected is not None:
                    path.open("ab").close()  # a read-only file stays as it is
                    shutil.copymode(path, scratch)
        except OSError as error:
            raise HarError(f"{self.path} cannot be written: {error.strerror}") from error


def checked_name(text: str) -> str:
    """A label's name as it will be read back."""
    name = text.strip()
    if not 0 < len(name) <= LONGEST_LABEL or any(
        c < " " or "\ud800" <= c <= "\udfff" for c in name
    ):
        raise HarError(f"a label needs a name of one line, with at most {LONGEST_LABEL} characters")
    return name


def _key(row: LabelRow) -> str:
    return repr((row.start, row.end, row.label, row.person, row.part))


def _moved(old: LabelRow, shown: list[Label], new: LabelRow, label: Label) -> LabelRow:
    """An end that was not moved keeps its cell, though that may lie past the recording's."""
    start = old.start if any(it.start_ns == label.start_ns for it in shown) else new.start
    end = old.end if any(it.end_ns == label.end_ns for it in shown) else new.end
    part = old.part if (start, end) == (old.start, old.end) else new.part or old.part
    return replace(new, start=start, end=end, subject=old.subject, part=part)
