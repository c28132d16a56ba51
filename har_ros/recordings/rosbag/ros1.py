"""Topics and raw messages of a ROS 1 bag, read as an `McapFile` is."""

import bz2
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, cast

import lz4.frame
from rosbags.interfaces import Connection
from rosbags.rosbag1 import Reader, ReaderError
from rosbags.rosbag1.reader import decompressors

from har_ros.recordings.folders import File

ROS1_MAGIC = b"#ROSBAG V"
_BOUNDED = {
    decompressors["bz2"]: bz2.BZ2Decompressor,
    decompressors["lz4"]: lz4.frame.LZ4FrameDecompressor,
}


class Ros1File:
    """A `.bag` file with its index."""

    is_whole = True
    encoding = "ros1"

    def __init__(self, file: File, max_chunk_bytes: int) -> None:
        self._file, self._max_chunk_bytes = file, max_chunk_bytes
        self._connections: list[Connection] = []

    def topics(self) -> dict[str, str]:
        with self._opened() as reader:
            self._connections = [each for each in reader.connections if each.msgcount]
        return {connection.topic: connection.msgtype for connection in self._connections}

    def count(self, topic: str) -> int:
        return sum(each.msgcount for each in self._connections if each.topic == topic)

    def definition(self, kind: str) -> str:
        return next((each.msgdef.data for each in self._connections if each.msgtype == kind), "")

    def messages(self, topic: str) -> Iterator[tuple[int, bytes]]:
        with self._opened() as reader:
            connections = [each for each in reader.connections if each.topic == topic]
            for _, arrival_ns, data in reader.messages(connections) if connections else ():
                yield arrival_ns, data

    @contextmanager
    def _opened(self) -> Iterator[Reader]:
        reader = Reader(cast(Any, self._file))
        try:
            reader.open()
            with closing(reader):
                for place, chunk in reader.chunks.items():
                    if chunk.datasize > self._max_chunk_bytes:
                        raise self._too_large()
                    if chunk.decompressor in _BOUNDED:
                        unpack = partial(self._unpack, _BOUNDED[chunk.decompressor])
                        reader.chunks[place] = chunk._replace(decompressor=unpack)
                yield reader
        except (ReaderError, AssertionError, OSError, MemoryError) as error:
            raise ValueError(str(error) or "a record of this ROS 1 bag is broken") from error

    def _unpack(self, decompressor: Any, data: bytes) -> bytes:
        """rosbags would unpack a chunk of any size."""
        unpacked: bytes = decompressor().decompress(data, self._max_chunk_bytes + 1)
        if len(unpacked) > self._max_chunk_bytes:
            raise self._too_large()
        return unpacked

    def _too_large(self) -> ValueError:
        return ValueError(f"a chunk is over the limit of {self._max_chunk_bytes >> 20} MiB")
