"""The files of one bag, read as one and never changed."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

import zstandard

from har_ros.errors import RecordingError
from har_ros.recordings.folders import MAX_ZIP_RATIO, File, open_bytes, parent, size_of, suffix
from har_ros.recordings.rosbag.decoding import decoder
from har_ros.recordings.rosbag.names import MAX_ROSBAG_BYTES, METADATA_NAME, PACKED_SUFFIX
from har_ros.recordings.rosbag.storage import FAULTS, MAX_RECORD_BYTES, Storage, open_storage

#: The time of arrival, the bytes, and the function that decodes them.
Message = tuple[int, bytes, Callable[[bytes], Any]]


class Bag:
    """Several files read as one. `types` holds the type of each topic that has messages."""

    def __init__(self, name: str, storages: Sequence[Storage]) -> None:
        self.name, self._storages = name, storages
        self.is_whole = all(storage.is_whole for storage in storages)
        self.types = dict(item for storage in storages for item in storage.topics().items())

    def topics(self, *kinds: str) -> list[str]:
        return [topic for topic, kind in self.types.items() if kind in kinds]

    def count(self, topic: str) -> int | None:
        """How many messages a topic has, if the files' indexes say."""
        return sum(storage.count(topic) for storage in self._storages) or None

    def messages(self, topic: str) -> Iterator[Message]:
        kind = self.types[topic]
        for storage in self._storages:
            decode = decoder(kind, storage.encoding, storage.definition(kind))
            for arrival_ns, data in storage.messages(topic):
                yield arrival_ns, data, decode


@contextmanager
def open_bag(name: str, files: Sequence[File]) -> Iterator[Bag]:
    """The bag. Damage that is met inside the block raises `RecordingError`."""
    # rosbag2 leaves an unpacked copy beside each file that it has played.
    copies = {file.name.removesuffix(PACKED_SUFFIX) for file in files if _is_packed(file)}
    try:
        with ExitStack() as stack:
            yield Bag(name, [_storage(file, stack) for file in files if file.name not in copies])
    except FAULTS as error:
        raise RecordingError(f"{name} is damaged and cannot be read as a bag: {error}") from error


def _is_packed(file: File) -> bool:
    return file.name.endswith(PACKED_SUFFIX)


def _storage(file: File, stack: ExitStack) -> Storage:
    if size_of(file) > MAX_ROSBAG_BYTES:
        raise RecordingError(f"{file} is over the limit of {MAX_ROSBAG_BYTES >> 30} GiB a file")
    plain = file
    # SQLite reads only from the disk.
    if _is_packed(file) or (suffix(file) == ".db3" and not isinstance(file, Path)):
        plain = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="har-")), "unpacked")
        _unpack(file, plain)
    if not (storage := open_storage(plain)):
        raise RecordingError(
            f"{file} is empty, damaged or not a bag: it opens as none of MCAP, SQLite and ROS 1"
        )
    # Metadata is written last, so this file was whole once.
    if not storage.is_whole and (parent(file) / METADATA_NAME).exists():
        advice = "copy it again, or copy the file alone into another folder to read what is left"
        raise RecordingError(f"{file} is cut short; {advice}")
    return storage


def _unpack(file: File, copy: Path) -> None:
    limit = min(MAX_ROSBAG_BYTES, max(MAX_ZIP_RATIO * size_of(file), MAX_RECORD_BYTES))
    with open_bytes(file) as raw, copy.open("wb") as output:
        source = cast(Any, raw)
        if _is_packed(file):
            source = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
        while block := source.read(2**20):
            if output.tell() + len(block) > limit:
                raise RecordingError(f"{file} unpacks to over the limit of {limit >> 20} MiB")
            try:
                output.write(block)
            except OSError as error:
                raise RecordingError(
                    f"cannot unpack {file} into {copy.parents[1]} ({error.strerror}); "
                    "set TMPDIR to a folder with more room"
                ) from error
