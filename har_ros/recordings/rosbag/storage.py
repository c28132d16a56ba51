"""Topics and raw messages of a bag's file, in bounded memory.

rosbags' readers lose what a killed recorder leaves: they need an MCAP file's footer, and ignore
SQLite's write-ahead log. They also unpack a chunk of any size. So mcap and sqlite3 read here.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import lz4.frame
import zstandard
from mcap.exceptions import EndOfFile, InvalidMagic, McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, DataEnd, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.summary import Summary
from mcap.writer import MCAP0_MAGIC

from har_ros.recordings.folders import ZIP_FAULTS, File, open_bytes
from har_ros.recordings.rosbag.ros1 import ROS1_MAGIC, Ros1File

#: A chunk, or one message of any topic: a 4K camera image fits.
MAX_RECORD_BYTES = 64 * 2**20
_TOO_LARGE = f"over the limit of {MAX_RECORD_BYTES >> 20} MiB"
_DECODING_FAULTS = (struct.error, zstandard.ZstdError, LookupError, OverflowError, ValueError)
#: What reading a damaged file can raise.
FAULTS = (McapError, sqlite3.Error, *_DECODING_FAULTS, *ZIP_FAULTS)


def open_storage(file: File) -> "Storage | None":
    """The file as MCAP, SQLite or a ROS 1 bag, whatever its name; None if it is none of them."""
    with open_bytes(file) as raw:
        if raw.read(len(ROS1_MAGIC)) == ROS1_MAGIC:
            return Ros1File(file, MAX_RECORD_BYTES)
    with suppress(InvalidMagic, EndOfFile):
        return McapFile(file)
    if not isinstance(file, Path) or not file.stat().st_size:
        return None
    database = SqliteFile(file)
    try:
        database.has_views()
    except sqlite3.DatabaseError as error:
        # One that is only locked is a database, and says so when it is read.
        return database if isinstance(error, sqlite3.OperationalError) else None
    return database


class McapFile:
    """An MCAP file, which may end anywhere."""

    encoding = "cdr"

    def __init__(self, file: File) -> None:
        self._file, self._summary = file, Summary()
        with open_bytes(file) as raw, _ExactReader(cast(Any, raw)) as stream:
            reader = SeekingReader(stream)
            stream.seek(-len(MCAP0_MAGIC), io.SEEK_END)
            self.is_whole = stream.tell() > 0 and stream.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC
            # Without an index that can be read, the records themselves tell the same.
            with suppress(*FAULTS, OSError):
                self._summary = (self.is_whole and reader.get_summary()) or self._summary

    def topics(self) -> dict[str, str]:
        """The type of each topic that has messages."""
        summary = self._summary
        counts = summary.statistics.channel_message_counts if summary.statistics else {}
        used = {channel for channel, count in counts.items() if count}
        if not used or not used <= summary.channels.keys() or not summary.schemas:
            used = {message.channel_id for message in self._messages()}
        types = {schema.id: schema.name for schema in summary.schemas.values()}
        channels = (summary.channels[channel] for channel in sorted(used))
        return {channel.topic: types.get(channel.schema_id, "") for channel in channels}

    def count(self, topic: str) -> int:
        """The topic's messages by the index; 0 without one."""
        statistics, channels = self._summary.statistics, self._summary.channels
        counts = statistics.channel_message_counts if statistics else {}
        return sum(counts.get(key, 0) for key in channels if channels[key].topic == topic)

    def definition(self, kind: str) -> str:
        """A type's `.msg` text, or nothing. It is known once `topics` has been asked for."""
        for schema in self._summary.schemas.values():
            if (schema.name, schema.encoding) == (kind, "ros2msg"):
                return schema.data.decode()
        return ""

    def messages(self, topic: str) -> Iterator[tuple[int, bytes]]:
        """The time of arrival and the bytes of each message, in the order of writing."""
        for message in self._messages():
            if self._summary.channels[message.channel_id].topic == topic:
                yield message.log_time, message.data

    def _messages(self) -> Iterator[Message]:
        try:
            for record in self._records():
                if isinstance(record, Message):
                    yield record
                elif isinstance(record, Schema):
                    self._summary.schemas[record.id] = record
                elif isinstance(record, Channel):
                    self._summary.channels[record.id] = record
                elif isinstance(record, DataEnd):
                    return
        except EndOfFile:
            if self.is_whole:
                raise ValueError("a record is broken off") from None

    def _records(self) -> Iterator[McapRecord]:
        # After each chunk comes an index of its messages, which mcap is slow to parse.
        index_bytes_at = {
            chunk.chunk_start_offset + chunk.chunk_length: chunk.message_index_length
            for chunk in self._summary.chunk_indexes
        }
        with _ExactReader(cast(Any, self._file.open("rb"))) as stream:
            for record in StreamReader(stream, emit_chunks=True, record_size_limit=None).records:
                if isinstance(record, Chunk):
                    yield from _unpack(record)
                    stream.read(index_bytes_at.get(stream.tell(), 0))
                else:
                    yield record


class _ExactReader(io.BufferedReader):
    """mcap trusts the lengths inside a record, and takes half a message for a whole one."""

    def read(self, size: Any = -1) -> bytes:
        if 0 <= size <= MAX_RECORD_BYTES:
            if len(data := io.BufferedReader.read(self, size)) == size:
                return data
        elif size < 2**63:  # a chunk that is still being filled has the greatest length there is
            raise ValueError(f"a record is broken or {_TOO_LARGE}")
        raise EndOfFile


def _unpack(chunk: Chunk) -> list[McapRecord]:
    """mcap would unpack past the size that the chunk states."""
    size, data = chunk.uncompressed_size, chunk.data
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"a chunk is {_TOO_LARGE}")
    if chunk.compression == "zstd":
        data = zstandard.ZstdDecompressor().stream_reader(data).read(size)
    elif chunk.compression == "lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, size)
    if len(data) != size:
        raise ValueError("a chunk is not of the size that it states")
    return breakup_chunk(replace(chunk, compression="", data=data), validate_crc=True)


class SqliteFile:
    """A `.db3` file, opened read-only and read as an `McapFile` is."""

    is_whole = True
    encoding = "cdr"

    def __init__(self, path: Path) -> None:
        self._uri = f"{path.absolute().as_uri()}?mode=ro"

    def has_views(self) -> bool:
        return bool(list(self._rows("SELECT 1 FROM sqlite_master WHERE type = 'view'")))

    def topics(self) -> dict[str, str]:
        if self.has_views():
            raise ValueError("it has views, which rosbag2 never writes")
        query = "SELECT name, type FROM topics WHERE id IN (SELECT topic_id FROM messages)"
        return {str(name): str(kind) for name, kind in self._rows(query)}

    def count(self, topic: str) -> int:
        query = "SELECT count(*) FROM messages JOIN topics ON topic_id = topics.id WHERE name = ?"
        return sum(count for (count,) in self._rows(query, topic))

    def definition(self, kind: str) -> str:
        if not list(self._rows("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'")):
            return ""
        query = (
            "SELECT encoded_message_definition FROM message_definitions "
            "WHERE topic_type = ? AND encoding = 'ros2msg' LIMIT 1"
        )
        return "".join(str(text) for (text,) in self._rows(query, kind))

    def messages(self, topic: str) -> Iterator[tuple[int, bytes]]:
        query = (
            "SELECT timestamp, CASE WHEN length(data) <= ? THEN data END FROM messages "
            "WHERE topic_id IN (SELECT id FROM topics WHERE name = ?) ORDER BY rowid"
        )
        for arrival_ns, data in self._rows(query, MAX_RECORD_BYTES, topic):
            if not isinstance(data, bytes) or not isinstance(arrival_ns, int):
                raise ValueError(f"a message is broken or {_TOO_LARGE}")
            yield arrival_ns, data

    def _rows(self, query: str, *values: object) -> Iterator[tuple]:
        # A replay may be opened in one thread and read in another, though never in both at once.
        with closing(sqlite3.connect(self._uri, uri=True, check_same_thread=False)) as database:
            yield from database.execute(query, values)


Storage = McapFile | SqliteFile | Ros1File
