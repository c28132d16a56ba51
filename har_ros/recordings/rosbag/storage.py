"""Topics and raw messages of rosbag2's two kinds of file, in bounded memory.

rosbags needs a bag's index and metadata, which a recorder that was killed has not written, and
neither it nor mcap's own readers bound what a damaged length or a packed chunk may allocate.
"""

import io
import sqlite3
import struct
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Schema, Statistics
from mcap.writer import MCAP0_MAGIC

from har_ros.recordings.folders import ZIP_FAULTS, File

#: A chunk, or one message of any topic: a 4K camera image fits.
MAX_RECORD_BYTES = 64 * 2**20
#: What reading a damaged file can raise.
FAULTS = (
    McapError,
    sqlite3.Error,
    struct.error,
    zstandard.ZstdError,
    LookupError,
    OverflowError,
    ValueError,
    *ZIP_FAULTS,
)

_RECORD_HEAD = struct.Struct("<BQ")
_MESSAGE_HEAD = struct.Struct("<HIQQ")
_FOOTER = struct.Struct("<BQQQI8s")


class McapFile:
    """An MCAP file, which may end anywhere."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._channels: dict[int, Channel] = {}
        self._types: dict[int, str] = {}
        with file.open("rb") as stream:
            size = stream.seek(0, io.SEEK_END)
            stream.seek(max(size - _FOOTER.size, 0))
            footer = _FOOTER.unpack(stream.read().rjust(_FOOTER.size))
        self.is_whole = footer[0] == Opcode.FOOTER and footer[-1] == MCAP0_MAGIC
        self._summary_start = footer[2] if self.is_whole and footer[2] < size else 0

    def topics(self) -> dict[str, str]:
        """The type of each topic that has messages."""
        used = set()
        if self._summary_start:
            for opcode, body in self._records(self._summary_start):
                if opcode == Opcode.STATISTICS:
                    counts = Statistics.read(_fields(body)).channel_message_counts
                    used = {channel for channel, count in counts.items() if count}
        if not used or not used <= self._channels.keys() or not self._types:
            used = {channel for channel, _, _ in self._messages()}
        channels = (self._channels[channel] for channel in sorted(used))
        return {channel.topic: self._types.get(channel.schema_id, "") for channel in channels}

    def messages(self, topic: str) -> Iterator[tuple[int, bytes]]:
        """The time of arrival and the bytes of each message, in the order of writing."""
        for channel, arrival_ns, body in self._messages():
            if self._channels[channel].topic == topic:
                yield arrival_ns, body[_MESSAGE_HEAD.size :]

    def _messages(self) -> Iterator[tuple[int, int, bytes]]:
        for opcode, body in self._records(len(MCAP0_MAGIC)):
            if opcode == Opcode.MESSAGE:
                channel, _, arrival_ns, _ = _MESSAGE_HEAD.unpack_from(body)
                yield channel, arrival_ns, body

    def _records(self, start: int) -> Iterator[tuple[int, bytes]]:
        with self._file.open("rb") as stream:
            stream.seek(start)
            for outer, content in _split(stream, may_be_cut=not self.is_whole):
                is_chunk = outer == Opcode.CHUNK
                for opcode, body in _split(_unpack(content)) if is_chunk else [(outer, content)]:
                    if opcode == Opcode.SCHEMA:
                        schema = Schema.read(_fields(body))
                        self._types[schema.id] = schema.name
                    elif opcode == Opcode.CHANNEL:
                        channel = Channel.read(_fields(body))
                        self._channels[channel.id] = channel
                    yield opcode, body


def _split(stream: IO[bytes], *, may_be_cut: bool = False) -> Iterator[tuple[int, bytes]]:
    while head := stream.read(_RECORD_HEAD.size):
        opcode, length = _RECORD_HEAD.unpack(head) if len(head) == _RECORD_HEAD.size else (0, 0)
        # rosbag2 gives the chunk that it is still filling the greatest length there is.
        if length > MAX_RECORD_BYTES and not (may_be_cut and length == 2**64 - 1):
            raise ValueError(f"a record is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
        body = stream.read(min(length, MAX_RECORD_BYTES))
        # After a power cut a file can end in zeros.
        if not opcode or len(body) < length:
            if may_be_cut:
                return
            raise ValueError("a record is broken off")
        if opcode == Opcode.FOOTER:
            return
        yield opcode, body


def _unpack(record: bytes) -> IO[bytes]:
    chunk = Chunk.read(_fields(record))
    size, data = chunk.uncompressed_size, chunk.data
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"a chunk is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
    if chunk.compression == "zstd":
        data = zstandard.ZstdDecompressor().stream_reader(data).read(size)
    elif chunk.compression == "lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, size)
    if len(data) != size or chunk.uncompressed_crc not in (0, zlib.crc32(data)):
        raise ValueError("a chunk fails its checksum")
    return io.BytesIO(data)


def _fields(body: bytes) -> ReadDataStream:
    return ReadDataStream(io.BytesIO(body))


class SqliteFile:
    """A `.db3` file, opened read-only."""

    is_whole = True

    def __init__(self, path: Path) -> None:
        self._uri = f"{path.absolute().as_uri()}?mode=ro"

    def topics(self) -> dict[str, str]:
        """The type of each topic that has messages."""
        if list(self._rows("SELECT 1 FROM sqlite_master WHERE type = 'view'")):
            raise ValueError("it has views, which rosbag2 never writes")
        query = "SELECT name, type FROM topics WHERE id IN (SELECT topic_id FROM messages)"
        return {str(name): str(kind) for name, kind in self._rows(query)}

    def messages(self, topic: str) -> Iterator[tuple[int, bytes]]:
        """The time of arrival and the bytes of each message, in the order of writing."""
        query = (
            "SELECT timestamp, CASE WHEN length(data) <= ? THEN data END FROM messages "
            "WHERE topic_id IN (SELECT id FROM topics WHERE name = ?) ORDER BY rowid"
        )
        for arrival_ns, data in self._rows(query, MAX_RECORD_BYTES, topic):
            if not isinstance(data, bytes) or not isinstance(arrival_ns, int):
                raise ValueError(f"a message is broken or over {MAX_RECORD_BYTES >> 20} MiB")
            yield arrival_ns, data

    def _rows(self, query: str, *values: object) -> Iterator[tuple]:
        # A replay may be opened in one thread and read in another, though never in both at once.
        with closing(sqlite3.connect(self._uri, uri=True, check_same_thread=False)) as database:
            yield from database.execute(query, values)
