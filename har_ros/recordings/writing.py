"""Writing frames in the format that a name asks for."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from har_ros.errors import RecordingError
from har_ros.files import check_not_input, check_writable
from har_ros.recordings.labels import holds_labels
from har_ros.recordings.rosbag import ROSBAG_SUFFIXES, check_rosbag_output, write_rosbag
from har_ros.recordings.tables import write_csv
from har_ros.skeleton import Frame


def write_recording(
    frames: Iterable[Frame],
    path: str | PathLike[str],
    overwrite: bool = False,
    *,
    sqlite: bool = False,
    person_names: Mapping[int, str] | None = None,
) -> None:
    """Write a `.csv`, a rosbag's file (`.mcap`, `.db3`) or its folder; whole or not at all.

    Args:
        sqlite: Store a bag's folder as SQLite instead of MCAP.
        person_names: A recording's `person_names`, to keep people's names instead of their ids.

    >>> write_recording([Frame(stamp_ns=0), Frame(stamp_ns=33_000_000)], "empty_room")
    >>> sorted(file.name for file in Path("empty_room").iterdir())
    ['empty_room.mcap', 'metadata.yaml']
    """
    path = Path(path)
    suffix = path.suffix.lower()
    names = {} if person_names is None else person_names
    check_recording_output(path, overwrite=overwrite)
    if suffix == ".csv":
        write_csv(frames, path, names, overwrite=overwrite)
    else:
        sqlite = suffix == ".db3" or (sqlite and suffix != ".mcap")
        write_rosbag(frames, path, names, sqlite=sqlite, overwrite=overwrite)


def check_recording_output(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse a name that `write_recording` cannot write, or under which it would destroy data."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        check_not_input([path], inputs)
        if path.is_file() and holds_labels(path):
            raise RecordingError(
                f"{path} holds labels, and is not replaced even with --force; choose another name"
            )
        check_writable(path, overwrite=overwrite)
    elif suffix in (*ROSBAG_SUFFIXES, ".bag") or not suffix[1:].isalpha():
        check_rosbag_output(path, overwrite=overwrite, inputs=inputs)
    else:
        raise RecordingError(
            f"cannot write {suffix} files; end the name in .csv, .mcap or .db3, "
            "or give a folder's name for a bag"
        )
