"""A few seconds from anywhere in a long table or bag, for a look ahead of the reading.

A piece of the file is copied into a small recording of its own, which the usual readers take.
"""

import logging
import sqlite3
import threading
from bisect import insort
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from mcap.data_stream import RecordBuilder
from mcap.reader import SeekingReader
from mcap.records import Header
from mcap.summary import Summary
from mcap.writer import MCAP0_MAGIC

from har_ros.errors import HarError
from har_ros.recordings import Recording, open_recording
from har_ros.recordings.rosbag.storage import FAULTS, MAX_RECORD_BYTES
from har_ros.recordings.tables.cells import TITLE_LINES
from har_ros.skeleton import Frame
from har_ros.skeleton.messages import SKELETON_TYPE

_TABLE_BYTES, _MESSAGES = 2**17, 400
_MOST_TRIES = 12
#: Writes one piece of a file to a path.
_Piece = Callable[[Path], None]


class Excerpts:
    """Finds nothing in other kinds of recording, or in damaged ones, which the reading reports."""

    def __init__(self, recording: Recording, folder: Path) -> None:
        self._recording, self._path = recording, folder / "excerpt"
        #: The pieces that were tried: their number, and their first and last stamp.
        self._tried: list[tuple[int, int, int]] = []
        self._lock = threading.Lock()
        logging.getLogger("har_ros.recordings").addFilter(
            lambda it: str(folder) not in it.getMessage()
        )

    def last_stamp_ns(self) -> int | None:
        with self._lock:
            frames = self._frames(len(self._pieces) - 1) if len(self._pieces) > 2 else []
            return frames[-1].stamp_ns if frames else None

    def around(self, stamp_ns: int, first_ns: int) -> list[Frame]:
        """Frames around a stamp, in a recording that starts at `first_ns`."""
        with self._lock:
            for _ in range(_MOST_TRIES):
                low = max(
                    (it for it in self._tried if it[1] <= stamp_ns), default=(0, first_ns, first_ns)
                )
                high = min((it for it in self._tried if it[1] > stamp_ns), default=None)
                if stamp_ns <= low[2] or not high or high[0] - low[0] < 2:
                    return self._frames(low[0]) if self._tried else []
                share = (stamp_ns - low[2]) / (high[1] - low[2])
                frames = self._frames(low[0] + 1 + int(share * (high[0] - low[0] - 1)))
                if not frames or frames[0].stamp_ns <= stamp_ns <= frames[-1].stamp_ns:
                    return frames
            return []

    @cached_property
    def _pieces(self) -> Sequence[_Piece]:
        files = [file for file in self._recording.parts if isinstance(file, Path)]
        with suppress(OSError, *FAULTS):
            if self._recording.kind == "CSV" and files:
                offsets = range(0, files[0].stat().st_size - _TABLE_BYTES // 2, _TABLE_BYTES)
                return [partial(_copy_rows, files[0], offset) for offset in offsets]
            kinds = {".mcap": _mcap_pieces, ".db3": _sqlite_pieces}
            return [piece for file in files for piece in kinds[file.suffix](file)]
        return []

    @cached_property
    def _head_frames(self) -> int:
        """Each piece of a table comes after the table's first lines, and so its first frames."""
        if self._recording.kind != "CSV":
            return 0
        return len(self._read(partial(_copy_rows, Path(str(self._recording.parts[0])), 2**62)))

    def _frames(self, number: int) -> list[Frame]:
        frames = self._read(self._pieces[number])[self._head_frames :]
        if (
            frames
            and (tried := (number, frames[0].stamp_ns, frames[-1].stamp_ns)) not in self._tried
        ):
            insort(self._tried, tried)
        return frames

    def _read(self, piece: _Piece) -> list[Frame]:
        with suppress(HarError, OSError, *FAULTS):
            self._path.unlink(missing_ok=True)
            piece(self._path)
            return list(
                open_recording(self._path, replace(self._recording.options, labels=None)).frames()
            )
        return []


def _copy_rows(file: Path, offset: int, copy: Path) -> None:
    with file.open("rb") as table:
        head = b"".join(islice(table, TITLE_LINES))
        table.seek(min(max(offset, len(head) - 1), file.stat().st_size))
        table.readline()
        rows = table.read(_TABLE_BYTES) + table.readline()
        if len(rest := table.read(_TABLE_BYTES // 2 + 1)) <= _TABLE_BYTES // 2:
            rows += rest
    copy.write_bytes(head + rows)


def _mcap_pieces(file: Path) -> list[_Piece]:
    with file.open("rb") as bag:
        summary = SeekingReader(bag).get_summary() or Summary()
    start = RecordBuilder()
    for record in (Header("ros2", ""), *summary.schemas.values(), *summary.channels.values()):
        record.write(start)
    head = MCAP0_MAGIC + start.end()

    def copy_chunk(offset: int, length: int, copy: Path) -> None:
        with file.open("rb") as bag:
            bag.seek(offset)
            copy.write_bytes(head + bag.read(min(length, MAX_RECORD_BYTES)))

    ours = {key for key, schema in summary.schemas.items() if schema.name == SKELETON_TYPE}
    channels = {key for key, channel in summary.channels.items() if channel.schema_id in ours}
    return [
        partial(copy_chunk, chunk.chunk_start_offset, chunk.chunk_length)
        for chunk in summary.chunk_indexes
        if channels and not channels.isdisjoint(chunk.message_index_offsets or channels)
    ]


def _sqlite_pieces(file: Path) -> list[_Piece]:
    address = f"{file.absolute().as_uri()}?mode=ro"

    def copy_messages(first: int, copy: Path) -> None:
        with closing(sqlite3.connect(copy.as_uri(), uri=True, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("ATTACH ? AS bag", [address])
            database.execute(
                "CREATE TABLE topics AS SELECT * FROM bag.topics WHERE type = ?", [SKELETON_TYPE]
            )
            database.execute(
                "CREATE TABLE messages AS SELECT * FROM bag.messages WHERE rowid BETWEEN ? AND ? "
                "AND topic_id IN (SELECT id FROM main.topics)",
                [first, first + _MESSAGES - 1],
            )

    with closing(sqlite3.connect(address, uri=True)) as database:
        (last,) = database.execute("SELECT max(rowid) FROM messages").fetchone()
    return [
        partial(copy_messages, first) for first in range(1, min(last or 0, 10**8) + 1, _MESSAGES)
    ]
