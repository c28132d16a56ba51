"""Writing standard rosbag2: whole recordings, and live streams that must survive a crash."""

import os
import sqlite3
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Final

from har_ros.errors import RecordingError
from har_ros.files import atomic_path
from har_ros.recordings.labels import SIDE_FILE_NAME, LabelCollector
from har_ros.recordings.rosbag.names import (
    MAX_ROSBAG_BYTES,
    METADATA_NAME,
    ROSBAG_SUFFIXES,
    is_rosbag_file,
)
from har_ros.recordings.rosbag.replacing import check_rosbag_output, remove_rosbag, side_file_of
from har_ros.recordings.rosbag.serialising import DEFAULT_TOPIC, serialise, typestore
from har_ros.skeleton import NS_PER_S, Frame
from har_ros.skeleton.messages import SKELETON_TYPE

#: Jazzy and later read it.
_ROSBAG_VERSION: Final = 8
_STEP_AT_RESTART_NS = NS_PER_S // 30


def write_rosbag(
    frames: Iterable[Frame],
    path: Path,
    person_names: Mapping[int, str],
    *,
    sqlite: bool,
    overwrite: bool,
) -> None:
    """Write a bag's folder, or one `.mcap` or `.db3` file. Labels go into a side file."""
    from rosbags.rosbag2 import StoragePlugin, Writer

    is_file = path.suffix.lower() in ROSBAG_SUFFIXES
    check_rosbag_output(path, overwrite=overwrite)
    plugin = StoragePlugin.SQLITE3 if sqlite else StoragePlugin.MCAP
    labels = LabelCollector()
    arrivals = _arrivals(labels.passing(frames))
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        folder = Path(scratch, path.name)
        try:
            with Writer(folder, version=_ROSBAG_VERSION, storage_plugin=plugin) as writer:
                topic = writer.add_connection(DEFAULT_TOPIC, SKELETON_TYPE, typestore=typestore())
                for sequence, (arrival_ns, frame) in enumerate(arrivals, 1):
                    writer.write(topic, arrival_ns, serialise(frame, sequence))
        except sqlite3.Error as error:
            raise RecordingError(f"cannot write {path}: {error}") from error
        labels.write(folder / SIDE_FILE_NAME, person_names)
        check_rosbag_output(path, overwrite=overwrite)
        remove_rosbag(path)
        if not is_file:
            folder.rename(path)
            return
        if (folder / SIDE_FILE_NAME).exists():
            (folder / SIDE_FILE_NAME).rename(side_file_of(path))
        next(filter(is_rosbag_file, folder.iterdir())).rename(path)


def _arrivals(frames: Iterable[Frame]) -> Iterable[tuple[int, Frame]]:
    """Players sort by the time of arrival, so it has to rise even where the stamps do not."""
    offset_ns = last_ns = 0
    for frame in frames:
        behind_ns = last_ns - (frame.stamp_ns + offset_ns)
        if behind_ns > 0:
            offset_ns += behind_ns + _STEP_AT_RESTART_NS
        last_ns = frame.stamp_ns + offset_ns
        yield last_ns, frame


class RosbagRecorder(AbstractContextManager["RosbagRecorder"]):
    """Records serialised `SkeletonFrame` messages into a bag's folder, or into one `.mcap` file.

    Each message is handed to the system as it comes, and the disk is synced every second. The
    index and the metadata are written on `close`, but our reader needs neither.
    """

    def __init__(self, path: Path, topic: str = DEFAULT_TOPIC, *, overwrite: bool = False) -> None:
        from mcap.writer import Writer

        self.check_output(path, overwrite=overwrite)
        definition, _ = typestore().generate_msgdef(SKELETON_TYPE, ros_version=2)
        remove_rosbag(path)
        self.path = path
        self.count = 0
        self._topic = topic
        self._file = path
        if path.suffix.lower() != ".mcap":
            path.mkdir()
            self._file = path / f"{path.name}_0.mcap"
        self._first_ns = self._last_ns = self._synced_ns = 0
        self._stream = self._file.open("xb")
        self._writer = Writer(self._stream, use_chunking=False)
        self._writer.start(profile="ros2")
        schema = self._writer.register_schema(SKELETON_TYPE, "ros2msg", definition.encode())
        metadata = {"offered_qos_profiles": ""}
        self._channel = self._writer.register_channel(topic, "cdr", schema, metadata)

    @staticmethod
    def check_output(path: Path, *, overwrite: bool) -> None:
        """Refuse a path that cannot be recorded to, without touching it."""
        if path.suffix.lower() in (".db3", ".csv"):
            raise RecordingError(f"cannot record to {path}: give a folder's name, or end in .mcap")
        check_rosbag_output(path, overwrite=overwrite)

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, data: bytes, arrival_ns: int) -> None:
        """Add one message. If the disk is full this raises, and what was written stays readable."""
        arrival_ns = max(arrival_ns, self._last_ns)
        try:
            if self._stream.tell() + 2 * len(data) + 2**20 > MAX_ROSBAG_BYTES:
                raise OSError(f"a bag's file may have at most {MAX_ROSBAG_BYTES >> 30} GiB")
            sequence = self.count % 2**32
            self._writer.add_message(self._channel, arrival_ns, data, arrival_ns, sequence)
            self._stream.flush()
            if arrival_ns - self._synced_ns >= NS_PER_S:
                os.fsync(self._stream.fileno())
                self._synced_ns = arrival_ns
        except OSError as error:
            raise self._give_up(error) from error
        self._first_ns = self._first_ns if self.count else arrival_ns
        self._last_ns = arrival_ns
        self.count += 1

    def close(self) -> None:
        """Finish the bag for ROS's own tools."""
        import yaml

        if self._stream.closed:
            return
        try:
            self._writer.finish()
            self._stream.flush()
            os.fsync(self._stream.fileno())
            self._stream.close()
            if self._file != self.path:
                with atomic_path(self.path / METADATA_NAME) as scratch:
                    scratch.write_text(yaml.safe_dump(self._metadata()), encoding="utf-8")
        except OSError as error:
            raise self._give_up(error) from error

    def _give_up(self, error: OSError) -> RecordingError:
        with suppress(OSError):
            self._stream.close()
        return RecordingError(
            f"cannot write to {self.path} ({error.strerror or error}); "
            f"the {self.count} frames so far can still be read"
        )

    def _metadata(self) -> dict[str, Any]:
        extent = {
            "starting_time": {"nanoseconds_since_epoch": self._first_ns},
            "duration": {"nanoseconds": self._last_ns - self._first_ns},
            "message_count": self.count,
        }
        topic = {
            "name": self._topic,
            "type": SKELETON_TYPE,
            "serialization_format": "cdr",
            "offered_qos_profiles": "",
            "type_description_hash": typestore().hash_rihs01(SKELETON_TYPE),
        }
        information = {
            "version": _ROSBAG_VERSION,
            "storage_identifier": "mcap",
            **extent,
            "topics_with_message_count": [{"topic_metadata": topic, "message_count": self.count}],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._file.name],
            "files": [{"path": self._file.name, **extent}],
            "custom_data": None,
            "ros_distro": os.environ.get("ROS_DISTRO", ""),
        }
        return {"rosbag2_bagfile_information": information}
