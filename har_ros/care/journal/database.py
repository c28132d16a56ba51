"""The journal's file, and every statement that is run on it. Ranges exclude their end."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from har_ros.care.journal.entries import (
    DAY_MS,
    LONGEST_SPAN_MS,
    STATES,
    AlertEntry,
    Entry,
    EventEntry,
    SpanEntry,
)
from har_ros.errors import HarError
from har_ros.recognition.safety import ALERT_KINDS

FILE_NAME = "journal.sqlite3"
SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"harJ", "big")

# Time that comes twice, as after a clock was set back, counts once: the later entry holds.
_SHORTEN_EARLIER_SPAN = f"""
    UPDATE spans SET end_ms = ?1,
        {", ".join(f"{s}_ms = {s}_ms * (?1 - start_ms) / (end_ms - start_ms)" for s in STATES)}
    WHERE start_ms BETWEEN ?1 - {LONGEST_SPAN_MS} AND ?1 - 1 AND end_ms > ?1"""
_TIME_WITHIN = f"""
    SELECT total(min(end_ms, {{end}}) - max(start_ms, {{start}})) FROM spans
    WHERE start_ms BETWEEN {{start}} - {LONGEST_SPAN_MS} AND {{end}} AND end_ms > {{start}}
        AND people >= {{people}}"""
_EVENT_END = "coalesce(?4, ?1 + 1)"
_ADD_EVENT = f"""
    REPLACE INTO events VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,
        2 * ({_TIME_WITHIN.format(start="?1", end=_EVENT_END, people=2)}) > {_EVENT_END} - ?1)"""
_ADD_ALERT = """
    INSERT INTO alerts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
    ON CONFLICT (id) DO UPDATE SET acknowledged_ms = ?9, acknowledged_by = ?10, note = ?11
    WHERE ?9 IS NOT NULL"""
_MOST_OVERDUE_MS = 180 * DAY_MS
_TIMES = {"spans": "start_ms", "events": "start_ms", "alerts": "at_ms"}


class DamagedJournalError(HarError):
    """The file is not a journal, or no longer a whole one."""


class Occurrences(NamedTuple):
    """When something last began, if it ever did. All the rest is since a given time."""

    last_ms: int | None
    times: int
    watched_ms: int
    in_view_ms: int
    several_ms: int


class Journal:
    """An open journal, for one thread. Others may read the file while one writes it.

    Args:
        path: None for a journal in memory.
        writable: Create the file if need be, for its owner alone, and check all of it.

    Raises:
        HarError: From any method, if the file cannot be used.
    """

    def __init__(self, path: Path | None = None, *, writable: bool = False) -> None:
        self.path = path
        with self._explained(), ExitStack() as undo:
            if path and writable and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)  # SQLite gives its side files the same permissions.
            uri = f"{path.absolute().as_uri()}?mode={'rw' if writable else 'ro'}" if path else ""
            self._db = sqlite3.connect(uri or ":memory:", uri=True, timeout=2)
            undo.callback(self._db.close)
            if (writable or not path) and not self._value("SELECT count(*) FROM sqlite_master"):
                self._create()
            self._check_version()
            if writable:
                self._prepare_writing()
            undo.pop_all()

    def close(self) -> None:
        self._db.close()

    def write(self, entries: Iterable[Entry]) -> None:
        """Add or update rows: all of them, or none."""
        # Spans go first, because they tell which events had several people in view.
        ordered = sorted(entries, key=lambda entry: not isinstance(entry, SpanEntry))
        with self._explained(), self._db:
            for entry in ordered:
                if isinstance(entry, SpanEntry):
                    self._db.execute(_SHORTEN_EARLIER_SPAN, entry[:1])
                    self._db.execute(
                        "DELETE FROM spans WHERE start_ms >= ? AND start_ms < ?", entry[:2]
                    )
                    self._db.execute("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entry)
                else:
                    statement = _ADD_EVENT if isinstance(entry, EventEntry) else _ADD_ALERT
                    self._db.execute(statement, entry)

    def forget(self, now_ms: int, keep_days: float) -> None:
        """Erase what is over `keep_days` old.

        If that reaches back very far, the clock is more likely wrong, and the last so many days
        that have entries stay.
        """
        before_ms = now_ms - round(keep_days * DAY_MS)
        days = " UNION ".join(f"SELECT {t} / {DAY_MS} FROM {table}" for table, t in _TIMES.items())
        latest = f"WITH days(day) AS ({days} ORDER BY 1 DESC LIMIT ?) SELECT min(day) FROM days"
        first_ms = DAY_MS * (self._value(latest, math.ceil(keep_days)) or 0)
        if first_ms < before_ms - _MOST_OVERDUE_MS:
            before_ms = first_ms
        with self._explained(), self._db:
            for table, time in _TIMES.items():
                self._db.execute(f"DELETE FROM {table} WHERE {time} < ?", [before_ms])

    def next_ms(self, from_ms: int = -(2**63)) -> int | None:
        """The time of the first entry from then on."""
        firsts = (
            f"SELECT min({t}) AS t FROM {table} WHERE {t} >= ?1" for table, t in _TIMES.items()
        )
        return self._value(f"SELECT min(t) FROM ({' UNION '.join(firsts)})", from_ms)

    def last_ms(self) -> int | None:
        """The last millisecond of which anything is known."""
        return self._value(
            """SELECT max(t) FROM (SELECT max(at_ms) AS t FROM alerts UNION
            SELECT end_ms - 1 FROM spans WHERE start_ms = (SELECT max(start_ms) FROM spans))"""
        )

    def spans(self, start_ms: int, end_ms: int) -> list[SpanEntry]:
        return [*map(SpanEntry._make, self._select("*", "spans", start_ms, end_ms))]

    def events(self, start_ms: int, end_ms: int) -> list[EventEntry]:
        columns = ", ".join(EventEntry._fields)
        return [*map(EventEntry._make, self._select(columns, "events", start_ms, end_ms))]

    def alerts(self, start_ms: int, end_ms: int) -> list[AlertEntry]:
        rows = self._select("*", "alerts", start_ms, end_ms, "ORDER BY at_ms")
        return [*map(AlertEntry._make, rows)]

    def times_ms(self, start_ms: int, end_ms: int) -> dict[str, float]:
        """The time `watched`, with one person `alone`, with `several`, and in each of `STATES`."""
        terms = {
            "watched": "end_ms - start_ms",
            "alone": "(end_ms - start_ms) * (people = 1)",
            "several": "(end_ms - start_ms) * (people > 1)",
        } | {state: f"{state}_ms" for state in STATES}
        sums = ", ".join(f"total({term})" for term in terms.values())
        return dict(zip(terms, self._select(sums, "spans", start_ms, end_ms)[0], strict=True))

    def counts(self, start_ms: int, end_ms: int) -> list[tuple[str, int, int]]:
        """Each label, how often it began, and how many of those times several were in view."""
        columns = "label, count(*), sum(several)"
        return self._select(columns, "events", start_ms, end_ms, "GROUP BY label")

    def measures(self, start_ms: int, end_ms: int) -> list[tuple[float | None, float | None]]:
        """`speed_m_s` and `rise_s` of the events that have either, of someone alone in view."""
        condition = "AND coalesce(speed_m_s, rise_s) NOTNULL AND NOT several"
        return self._select("speed_m_s, rise_s", "events", start_ms, end_ms, condition)

    def occurrences(
        self, label: str, since_ms: int, until_ms: int = 2**62, *, alone: bool = False
    ) -> Occurrences:
        """Of an activity or a kind of alert. `alone` omits activities with several in view."""
        if label in ALERT_KINDS:
            time, rows = "at_ms", "alerts WHERE kind = ?1"
        else:
            time, rows = "start_ms", f"events WHERE label = ?1 {'AND NOT several' * alone}"
        rows += f" AND {time} < {until_ms:d}"
        time_since = _TIME_WITHIN.format(start="?1", end=until_ms, people="?2")
        return Occurrences(
            self._value(f"SELECT (SELECT {time} FROM {rows} ORDER BY {time} DESC)", label),
            self._value(f"SELECT count(*) FROM {rows} AND {time} >= ?2", label, since_ms),
            *(int(self._value(time_since, since_ms, people)) for people in range(3)),
        )

    def _create(self) -> None:
        # Each commit writes a whole page, so small ones spare a robot's flash memory.
        self._db.executescript(
            f"""PRAGMA page_size = 1024; BEGIN; {Path(__file__).with_name("schema.sql").read_text()}
            PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};
            COMMIT;"""
        )

    def _check_version(self) -> None:
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise DamagedJournalError(f"{self.path} is not a har journal")
        if (version := self._value("PRAGMA user_version")) != SCHEMA_VERSION:
            raise HarError(
                f"the journal {self.path} is of version {version}, and this har_ros knows "
                f"version {SCHEMA_VERSION}; upgrade har_ros"
            )

    def _prepare_writing(self) -> None:
        if self._value("PRAGMA quick_check(1)") != "ok":
            raise DamagedJournalError(f"the journal {self.path} is damaged")
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
        )

    def _select(self, what: str, table: str, start_ms: int, end_ms: int, rest: str = "") -> list:
        time = _TIMES[table]
        with self._explained():
            query = f"SELECT {what} FROM {table} WHERE {time} >= ? AND {time} < ? {rest}"
            return self._db.execute(query, (start_ms, end_ms)).fetchall()

    def _value(self, query: str, *values: object) -> Any:
        with self._explained():
            return self._db.execute(query, values).fetchone()[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            # A full disk, a lock and the like are subclasses.
            if type(error) is sqlite3.DatabaseError:
                raise DamagedJournalError(f"the journal {self.path} is damaged: {error}") from error
            raise HarError(f"cannot use the journal {self.path}: {error}") from error
