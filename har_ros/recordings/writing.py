"""Writing frames in the format that a name asks for."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from har_ros.errors import RecordingError
from har_ros.recordings.rosbag import write_rosbag
from har_ros.recordings.rosbag.reader import ROSBAG_SUFFIXES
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
    if suffix == ".csv":
        write_csv(frames, path, names, overwrite=overwrite)
    elif suffix in (*ROSBAG_SUFFIXES, ".bag") or not suffix[1:].isalpha():
        sqlite = suffix == ".db3" or (sqlite and suffix != ".mcap")
        write_rosbag(frames, path, names, sqlite=sqlite, overwrite=overwrite)
    else:
        raise RecordingError(
            f"cannot write {suffix} files; end the name in .csv, .mcap or .db3, "
            "or give a folder's name for a bag"
        )
