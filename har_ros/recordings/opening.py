"""Finding the recordings in files, folders and zips."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path

from har_ros.errors import RecordingError
from har_ros.recordings.datasets import DATASETS, Dataset
from har_ros.recordings.folders import (
    File,
    folder_of,
    parent,
    suffix,
    walk_folder,
    walk_zip,
)
from har_ros.recordings.formats import FORMATS, WHAT_WE_READ, format_of, unknown_file
from har_ros.recordings.labels import find_side_file, is_side_file
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.recording import Recording
from har_ros.recordings.rosbag import is_rosbag_file, opens_as_rosbag, read_rosbag
from har_ros.recordings.rosbag.reader import METADATA_NAME
from har_ros.recordings.tables import has_recording_header, read_csv
from har_ros.skeleton import Frame, Motion

PathName = str | PathLike[str]

_DEFAULTS = ReadOptions()
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_FORMAT_SUFFIXES = {known.suffix for known in FORMATS}


def open_recordings(
    paths: Iterable[PathName] | PathName, options: ReadOptions = _DEFAULTS
) -> list[Recording]:
    """The recordings in CSV files, rosbags, public sets, and folders or zips of these."""
    listed = [paths] if isinstance(paths, str | PathLike) else list(paths)
    files = [Path(path) for path in listed]
    # A pattern such as *.csv brings the side files along.
    wanted = [file for file in files if not (is_side_file(file) and file.is_file())] or files
    recordings = [recording for file in wanted for recording in _open(file, options)]
    if options.labels is not None and len(recordings) > 1:
        raise RecordingError(
            f"--labels is for one recording, and there are {len(recordings)}; put each one's "
            "labels beside it, as NAME.labels.csv"
        )
    return recordings


def open_recording(path: PathName, options: ReadOptions = _DEFAULTS) -> Recording:
    """The one recording at a path.

    >>> from har_ros.recordings import write_recording
    >>> from har_ros.sensors.simulated import Person, simulate
    >>> write_recording(simulate([Person(id=7)], rate_hz=10), "hall.csv")
    >>> frame = next(open_recording("hall.csv").frames())
    >>> frame.ids, frame.bodies.positions.shape
    ((7,), (1, 20, 3))
    """
    first, *others = open_recordings(path, options)
    if others:
        raise RecordingError(
            f"{path} holds {len(others) + 1} recordings; name one, such as {first.name}"
        )
    return first


def load_motions(
    paths: Iterable[PathName] | PathName, options: ReadOptions = _DEFAULTS
) -> list[Motion]:
    """The levelled motions of recordings, as training and evaluation take them.

    If nothing has a label and the recordings lie in several folders side by side, each is a clip
    of the label that its folder is named after. Deeper folders could as well be named after people.

    >>> from har_ros.recordings import write_recording
    >>> from har_ros.sensors.simulated import Person, simulate
    >>> write_recording(simulate([Person(["wave", "drink"])], rate_hz=10), "kitchen.csv")
    >>> (motion,) = load_motions("kitchen.csv")
    >>> [clip.label for clip in motion.clips()]
    ['wave', 'drink']
    """
    motions_of = {recording: recording.motions() for recording in open_recordings(paths, options)}
    motions = [motion for found in motions_of.values() for motion in found]
    folders = {folder_of(recording.name) for recording in motions_of}
    are_siblings = len(folders) > 1 and len({folder.parent for folder in folders}) == 1
    if not are_siblings or any(motion.spans for motion in motions):
        return motions
    warn_once(f"no file has labels, so folders give them: {sorted(f.name for f in folders)[:20]}")
    # As in `har classify`, a clip is about whoever is longest in view.
    clips = (max(found, key=len) for found in motions_of.values() if found)
    return [clip.labelled(folder_of(clip.name).name) for clip in clips]


def _open(path: Path, options: ReadOptions) -> list[Recording]:
    if path.name == METADATA_NAME and path.is_file():
        path = path.parent
    if path.is_dir():
        found = list(_among(walk_folder(path), options))
    elif path.is_file() and not _is_zip(path):
        return [_one_file(path, options)]
    elif path.exists() and not path.is_file():
        raise RecordingError(f"{path} is a pipe or a device; save the recording to a file first")
    else:
        found = _in_zip(path, options)
    if not found and path.is_file() and suffix(path) != ".zip":
        raise unknown_file(path)  # a spreadsheet is a zip too
    if not found:
        raise RecordingError(f"{path} holds no recording; {WHAT_WE_READ}")
    return found


def _is_zip(path: Path) -> bool:
    # A rosbag's last numbers can look like the end of a zip by chance.
    return suffix(path) == ".zip" or (zipfile.is_zipfile(path) and not opens_as_rosbag(path))


def _in_zip(path: Path, options: ReadOptions) -> list[Recording]:
    """A zip, or a file or folder inside one, as in `cad60.zip/cad60/data1`."""
    archive = next((place for place in (path, *path.parents) if place.is_file()), None)
    inside = walk_zip(archive) if archive and _is_zip(archive) else []
    files = [file for file in inside if Path(str(file)).is_relative_to(path)]
    if not files and archive != path:
        raise RecordingError(f"{path}: no such file or folder")
    if len(files) == 1 and Path(str(files[0])) == path:
        return [_one_file(files[0], options)]
    return list(_among(files, options))


def _among(files: list[File], options: ReadOptions) -> Iterator[Recording]:
    datasets = [_dataset_of(file) for file in files]
    # Public sets come with other tables. Elsewhere a table is a recording, if a damaged one.
    has_other_tables = any(datasets)
    rosbags: dict[str, list[File]] = {}
    for file, dataset in zip(files, datasets, strict=True):
        if dataset is not None:
            if not dataset.is_left_out(file):
                yield _one_file(file, options)
        elif is_rosbag_file(file):
            whole = parent(file) if _is_part_of_rosbag(file) else file
            rosbags.setdefault(str(whole), []).append(file)
        elif suffix(file) in _FORMAT_SUFFIXES:
            if format_of(file):
                yield _one_file(file, options)
        elif suffix(file) in _TABLE_SUFFIXES and not is_side_file(file):
            may_be_other = has_other_tables or suffix(file) == ".txt"
            if not may_be_other or has_recording_header(file):
                yield _one_file(file, options)
    for parts in rosbags.values():
        whole = parent(parts[0]) if _is_part_of_rosbag(parts[0]) else parts[0]
        parts.sort(key=lambda part: (len(part.name), part.name))
        yield _rosbag(whole, parts, options)


def _is_part_of_rosbag(file: File) -> bool:
    """rosbag2 numbers the files of a bag after its folder, which may lack its metadata."""
    is_numbered = re.match(rf"{re.escape(folder_of(file).name)}_\d+\.", file.name)
    return bool(is_numbered) or (parent(file) / METADATA_NAME).exists()


def _one_file(file: File, options: ReadOptions) -> Recording:
    if is_rosbag_file(file):
        return _rosbag(file, [file], options)
    read: Callable[[dict[int, str]], Iterator[Frame]]
    if dataset := _dataset_of(file):
        kind, read = dataset.title, lambda _: dataset.frames(file)
    elif known := format_of(file):
        kind, read = known.title, lambda _: known.frames(file, options)
    elif not has_recording_header(file) and opens_as_rosbag(file):
        return _rosbag(file, [file], options)
    elif suffix(file) in _TABLE_SUFFIXES or has_recording_header(file):
        kind, read = "CSV", partial(read_csv, file, options)
    else:
        raise unknown_file(file)
    return Recording(str(file), kind, read, options, options.labels or find_side_file(file))


def _rosbag(whole: File, parts: list[File], options: ReadOptions) -> Recording:
    name, topic = str(whole).rstrip("/"), options.topic
    side_file = options.labels or find_side_file(whole)
    if side_file is None and _is_part_of_rosbag(parts[0]):
        side_file = find_side_file(parent(parts[0]))
    return Recording(name, "bag", lambda _: read_rosbag(name, parts, topic), options, side_file)


def _dataset_of(file: File) -> Dataset | None:
    return next((dataset for dataset in DATASETS.values() if dataset.holds(file)), None)
