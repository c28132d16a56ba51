"""Keeps a journal on a thread of its own, so that no caller ever waits for the disk."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from har_ros.care.journal.database import DamagedJournalError, Journal
from har_ros.care.journal.entries import NS_PER_MS, Entry, key
from har_ros.errors import HarError
from har_ros.files import keep_damaged

T = TypeVar("T")

_WRITE_EVERY_S, _FORGET_EVERY_S = 0.5, 3600.0
#: A disk that takes longer than this over one write counts as hung.
_HUNG_S = 5.0
#: Entries wait in memory while the disk is full or hung. These many are a few days' worth.
MOST_WAITING = 10_000
_MOST_QUESTIONS = 32


class JournalWriter:
    """Writes twice a second. The file is not made until there is something to write or to ask.

    Attributes:
        damage: Says so once a damaged file has been set aside.
        lost: How many entries found no room to wait.
    """

    def __init__(self, path: Path, keep_days: float) -> None:
        self.path, self._keep_days = path, keep_days
        self.damage, self.lost, self._error = "", 0, ""
        self._lock = threading.Lock()
        self._waiting: dict[tuple[object, ...], Entry] = {}
        #: None asks the thread to end.
        self._questions: SimpleQueue[tuple[Callable[[Journal], Any], Future] | None] = SimpleQueue()
        self._journal: Journal | None = None
        self._inode, self._forget_at_s, self._turned_at_s = 0, 0.0, time.monotonic()
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    @property
    def error(self) -> str:
        """Why nothing can be written just now; empty if all is well."""
        if time.monotonic() - self._turned_at_s > _HUNG_S:
            return f"cannot use the journal {self.path}: the disk does not answer"
        return self._error

    def keep(self, entry: Entry) -> None:
        """Have an entry written, in place of an earlier version of it."""
        which = key(entry)
        with self._lock:
            if len(self._waiting) < MOST_WAITING or which in self._waiting:
                self._waiting[which] = entry
            else:
                self.lost += 1

    def ask(self, question: Callable[[Journal], T]) -> "Future[T]":
        """Have a question put to the journal, once all that was kept before is in it."""
        answer: Future[T] = Future()
        if self._questions.qsize() < _MOST_QUESTIONS:
            self._questions.put((question, answer))
        else:
            answer.set_exception(HarError(self.error or "too many questions wait; ask again"))
        return answer

    def close(self, wait_s: float = 1.0) -> None:
        """Write what is left, but do not wait long for a disk that hangs."""
        self._questions.put(None)
        self._thread.join(wait_s)

    def _run(self) -> None:
        while True:
            try:
                asked = self._questions.get(timeout=_WRITE_EVERY_S)
            except Empty:
                self._attempt(self._write)
                continue
            self._attempt(self._write)
            if asked is None:
                self._shut()
                return
            self._answer(*asked)

    def _answer(self, question: Callable[[Journal], Any], answer: Future) -> None:
        # A journal that lacks the latest entries would give a wrong answer.
        if not self._error:
            self._attempt(lambda: answer.set_result(question(self._open())))
        if not answer.done():
            answer.set_exception(HarError(self._error))

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # the thread must live to try again
            self._error = str(error)
            if isinstance(error, DamagedJournalError):
                self._set_aside(error)
        else:
            self._error = ""
        self._turned_at_s = time.monotonic()

    def _write(self) -> None:
        with self._lock:
            batch = self._waiting.copy()
        if batch:
            self._open().write(batch.values())
        with self._lock:
            self._waiting = {k: it for k, it in self._waiting.items() if batch.get(k) is not it}
        if time.monotonic() >= self._forget_at_s and self.path.exists():
            self._open().forget(time.time_ns() // NS_PER_MS, self._keep_days)
            self._forget_at_s = time.monotonic() + _FORGET_EVERY_S

    def _open(self) -> Journal:
        # Whoever deletes the file starts a new journal; SQLite would go on with the deleted one.
        if self._journal and not (self.path.exists() and self.path.stat().st_ino == self._inode):
            self._shut()
        if not self._journal:
            self._journal = Journal(self.path, writable=True)
            self._inode = self.path.stat().st_ino
        return self._journal

    def _shut(self) -> None:
        if self._journal:
            self._journal.close()
        self._journal = None

    def _set_aside(self, error: DamagedJournalError) -> None:
        self._shut()
        with suppress(OSError):  # then the file stays, and so does the error
            kept = keep_damaged(self.path, side_endings=("-wal", "-shm"))
            self.damage = f"{error}; {kept}, and a new one was begun"
