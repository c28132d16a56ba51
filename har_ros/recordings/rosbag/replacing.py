"""Which files a new bag may take the place of."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from har_ros.errors import RecordingError
from har_ros.files import check_not_input, check_writable
from har_ros.recordings.labels import SIDE_FILE_NAME, is_own_side_file
from har_ros.recordings.rosbag.names import METADATA_NAME, ROSBAG_SUFFIXES, is_rosbag_file
from har_ros.skeleton.messages import SKELETON_TYPE


def side_file_of(path: Path) -> Path:
    """Where the labels of a bag that we write go."""
    is_file = path.suffix.lower() in ROSBAG_SUFFIXES
    return path.with_name(f"{path.name}.{SIDE_FILE_NAME}") if is_file else path / SIDE_FILE_NAME


def check_rosbag_output(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse to write a bag in place of an input, or of anything but a bag that we wrote."""
    files = _files_at(path)
    check_not_input(files, inputs)
    for file in files:
        if not _is_own(file, path):
            raise RecordingError(
                f"{file} is not part of a bag as har writes it, and is not replaced even with "
                f"--force; choose another name than {path}"
            )
    for place in (path, *files):
        check_writable(place, overwrite=overwrite, may_be_folder=True)


def remove_rosbag(path: Path) -> None:
    """Remove a bag that passed the check, with its labels, which fit no other."""
    for file in [path] if path.is_symlink() and path.is_dir() else _files_at(path):
        file.unlink()
    if path.is_dir():
        path.rmdir()


def _files_at(path: Path) -> list[Path]:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return list(filter(os.path.lexists, dict.fromkeys([*files, side_file_of(path)])))


def _is_own(file: Path, path: Path) -> bool:
    if not file.is_file():
        return False
    if file == side_file_of(path):
        return is_own_side_file(file)
    if file == path / METADATA_NAME:
        return any(map(is_rosbag_file, path.iterdir()))
    names = (f"{path.name}{end}" for end in ("_0.mcap", *ROSBAG_SUFFIXES))
    is_named = path.suffix.lower() in ROSBAG_SUFFIXES if file == path else file.name in names
    return is_named and not _has_other_topics(file)


def _has_other_topics(file: Path) -> bool:
    from har_ros.recordings.rosbag.storage import FAULTS, open_storage

    with suppress(*FAULTS):
        storage = open_storage(file)
        return bool(storage and set(storage.topics().values()) - {SKELETON_TYPE})
    return True
