"""Frames from a rosbag: only its skeletons, never the labels or alerts of an earlier run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, parent, suffix
from har_ros.recordings.notices import warn_once
from har_ros.recordings.rosbag.serialising import typestore
from har_ros.skeleton import Frame
from har_ros.skeleton.azure_markers import MARKER_ARRAY_TYPE, AzureMarkers
from har_ros.skeleton.messages import SKELETON_TYPE, SkeletonMessages

#: For one file of a bag.
MAX_ROSBAG_BYTES = 256 * 2**30
#: For a message of the topic that is read. A hundred bodies take a fifteenth of it.
MAX_MESSAGE_BYTES = 2**20
ROSBAG_SUFFIXES = (".mcap", ".db3")
METADATA_NAME = "metadata.yaml"

#: By its extension, why a file that opens as neither MCAP nor SQLite cannot be read.
_REFUSALS = {
    ".zstd": "is compressed; unpack it with `zstd -d --rm`",
    ".bag": "is a ROS 1 bag, or none at all; convert it with `rosbags-convert`",
}
_AZURE_TOPIC = "body_tracking_data"
_MOST_TRIES = 1000


def is_rosbag_file(file: File) -> bool:
    """Whether a file is named as one of a bag's is."""
    is_ros1 = suffix(file) == ".bag" and file.is_file()
    return is_ros1 or file.name.lower().removesuffix(".zstd").endswith(ROSBAG_SUFFIXES)


def opens_as_rosbag(file: File) -> bool:
    """Whether a file is one of a bag's, whatever its name."""
    from har_ros.recordings.rosbag.storage import open_storage

    return open_storage(file) is not None


def read_rosbag(name: str, files: Sequence[File], topic: str | None) -> Iterator[Frame]:
    """The frames of a rosbag's files. Like the nodes, this skips a message that makes no frame."""
    from har_ros.recordings.rosbag.storage import FAULTS

    try:
        rosbag = _Rosbag(name, files)
        yield from _frames(rosbag, _choose_topic(rosbag, topic))
    except FAULTS as error:
        raise RecordingError(f"{name} is damaged and cannot be read as a bag: {error}") from error
    if not rosbag.is_whole:
        warn_once(f"{name} was not closed, or is cut short; it was read as far as it goes")


class _Rosbag:
    """Several files read as one. `types` holds the type of each topic that has messages."""

    def __init__(self, name: str, files: Sequence[File]) -> None:
        from har_ros.recordings.rosbag.storage import open_storage

        self.name, self._storages = name, []
        for file in files:
            if isinstance(file, Path) and file.stat().st_size > MAX_ROSBAG_BYTES:
                raise RecordingError(
                    f"{file} is over the limit of {MAX_ROSBAG_BYTES >> 30} GiB; cut out the "
                    "skeleton topic with `ros2 bag convert`"
                )
            if not (storage := open_storage(file)):
                if suffix(file) == ".db3" and not isinstance(file, Path):
                    raise RecordingError(f"{file} is an SQLite bag inside a zip; unpack it first")
                reason = "is empty, damaged or not a bag: it opens as neither MCAP nor SQLite"
                raise RecordingError(f"{file} {_REFUSALS.get(suffix(file), reason)}")
            # Metadata is written last, so this file was whole once.
            if not storage.is_whole and (parent(file) / METADATA_NAME).exists():
                advice = "copy it again, or remove metadata.yaml to read what is left"
                raise RecordingError(f"{file} is cut short; {advice}")
            self._storages.append(storage)
        self.is_whole = all(storage.is_whole for storage in self._storages)
        self.types = dict(item for storage in self._storages for item in storage.topics().items())

    def messages(self, topic: str) -> Iterator[tuple[int, bytes]]:
        return chain.from_iterable(storage.messages(topic) for storage in self._storages)


def _choose_topic(rosbag: _Rosbag, asked: str | None) -> str:
    name, types = rosbag.name, rosbag.types
    skeletons = [topic for topic, kind in types.items() if kind == SKELETON_TYPE]
    markers = [topic for topic, kind in types.items() if kind == MARKER_ARRAY_TYPE]
    if asked is not None:
        found = [topic for topic in skeletons + markers if topic.lstrip("/") == asked.lstrip("/")]
    else:
        found = (
            skeletons
            or [topic for topic in markers if topic.endswith(_AZURE_TOPIC)]
            or [topic for topic in markers if _has_azure_bodies(rosbag, topic)]
            # Reading it gives the reason why it holds no bodies.
            or markers[: len(markers) == 1]
        )
    if len(found) == 1:
        return found[0]
    if found:
        raise RecordingError(f"{name} has skeletons on the topics {found}; choose one with --topic")
    if not types:
        raise RecordingError(f"{name} holds no messages: it is cut short, or nothing was recorded")
    raise RecordingError(
        f"{name} has no SkeletonFrame messages or Azure Kinect markers"
        f"{f' on {asked}' if asked else ''}; its topics are {list(types)[:20]}"
    )


def _has_azure_bodies(rosbag: _Rosbag, topic: str) -> bool:
    convert = _converter(MARKER_ARRAY_TYPE)
    with suppress(RecordingError):
        return any(convert(*message).ids for message in islice(rosbag.messages(topic), _MOST_TRIES))
    return False


def _frames(rosbag: _Rosbag, topic: str) -> Iterator[Frame]:
    name, convert = rosbag.name, _converter(rosbag.types[topic])
    refused, reason, has_people = 0, "", False
    for arrival_ns, data in rosbag.messages(topic):
        try:
            frame = convert(arrival_ns, data)
        except RecordingError as error:
            refused, reason = refused + 1, reason or str(error)
            continue
        has_people = has_people or bool(frame.ids)
        yield frame
    if refused and not has_people:
        raise RecordingError(f"{name}, topic {topic!r}: {reason}")
    if refused:
        warn_once(f"{name}: skipped {refused} messages, the first because {reason}")


def _converter(kind: str) -> Callable[[int, bytes], Frame]:
    from rosbags.serde import SerdeError
    from zstandard import FRAME_HEADER

    store, skeletons, markers = typestore(), SkeletonMessages(), AzureMarkers()

    def convert(arrival_ns: int, data: bytes) -> Frame:
        if len(data) > MAX_MESSAGE_BYTES:
            raise RecordingError(f"a message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
        if data.startswith(FRAME_HEADER):
            raise RecordingError("each message is compressed; unpack with `ros2 bag convert`")
        try:
            message: Any = store.deserialize_cdr(data, kind)
        except (SerdeError, AssertionError) as error:
            raise RecordingError(f"a message is not a {kind} as this version knows it") from error
        is_ours = kind == SKELETON_TYPE
        return skeletons.frame(message) if is_ours else markers.frame(message, arrival_ns)

    return convert
