"""From a message's bytes to its fields, by the definition that the bag holds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from har_ros.errors import RecordingError
from har_ros.recordings.rosbag.names import IMAGE_TYPES
from har_ros.recordings.rosbag.serialising import typestore
from har_ros.recordings.rosbag.storage import MAX_RECORD_BYTES
from har_ros.skeleton.messages import SKELETON_TYPE

#: For a message of the topic that is read, unless it is a picture.
#: A hundred bodies take a fifteenth of it.
MAX_MESSAGE_BYTES = 2**20
_MAX_DEFINITION_CHARACTERS = 2**16
_FAULTS = (SerdeError, AssertionError, LookupError, ValueError, TypeError, RecursionError)


def decoder(kind: str, encoding: str, definition: str) -> Callable[[bytes], Any]:
    """A function that decodes one type, or raises `RecordingError`."""
    stores = list(_stores(kind, definition))
    limit = MAX_RECORD_BYTES if kind in IMAGE_TYPES else MAX_MESSAGE_BYTES

    def decode(data: bytes) -> Any:
        data = _unpacked(data, limit)
        for store in stores:
            with suppress(*_FAULTS):
                message = getattr(store, f"deserialize_{encoding}")(data, kind)
                stores.sort(key=lambda other: other is not store)
                return message
        raise RecordingError(f"a message is not a {kind} as the bag or this version defines it")

    return decode


def _stores(kind: str, definition: str) -> Iterator[Any]:
    if kind == SKELETON_TYPE:
        yield typestore()
    elif own := _defined_by(kind, definition):
        yield own
    else:
        # SQLite bags hold no definitions before Iron, and markers gained fields in Humble.
        yield from (typestore(), get_typestore(Stores.ROS2_GALACTIC))


@lru_cache(maxsize=16)
def _defined_by(kind: str, definition: str) -> Any:
    if 0 < len(definition) <= _MAX_DEFINITION_CHARACTERS:
        with suppress(TypesysError, SyntaxError, *_FAULTS):
            store = get_typestore(Stores.EMPTY)
            store.register(get_types_from_msg(definition, kind))
            return store
    return None


def _unpacked(data: bytes, limit: int) -> bytes:
    """rosbag2 can compress each message by itself."""
    if data.startswith(zstandard.FRAME_HEADER):
        try:
            data = zstandard.ZstdDecompressor().stream_reader(data).read(limit + 1)
        except zstandard.ZstdError as error:
            raise RecordingError(f"a compressed message is broken ({error})") from error
    if len(data) > limit:
        raise RecordingError(f"a message is over the limit of {limit >> 20} MiB")
    return data
