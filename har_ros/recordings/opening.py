"""Finding the recordings in files, folders and zips."""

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
from har_ros.recordings.labels import SideFiles, holds_labels, respelled
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.recording import Recording
from har_ros.recordings.rosbag import (
    METADATA_NAME,
    is_part_of_rosbag,
    is_rosbag_file,
    opens_as_rosbag,
    read_rosbag,
)
from har_ros.recordings.tables import has_recording_header, is_table_of_numbers, read_csv
from har_ros.recordings.video import (
    VIDEO,
    VIDEO_SUFFIXES,
    PictureFrames,
    is_video,
    read_video,
    refuse_camera,
)
from har_ros.skeleton import Frame, Motion

PathName = str | PathLike[str]

_DEFAULTS = ReadOptions()
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_FORMAT_SUFFIXES = {known.suffix for known in FORMATS}


def open_recordings(
    paths: Iterable[PathName] | PathName, options: ReadOptions = _DEFAULTS
) -> list[Recording]:
    """The recordings in files of any known format, and in folders or zips of these."""
    listed = [paths] if isinstance(paths, str | PathLike) else list(paths)
    files = [Path(path) for path in listed]
    finder = _Finder(options)
    # A pattern such as *.csv brings the side files along.
    labels = {file for file in files if file.is_file() and holds_labels(file)}
    wanted = [file for file in files if file not in labels] or files
    for file in labels:
        finder.side_files.meet(file)
    recordings = [recording for file in wanted for recording in finder.open(file)]
    if options.labels is None:
        finder.side_files.warn_of_unused()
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
    return labelled_motions(open_recordings(paths, options))


def labelled_motions(recordings: Iterable[Recording]) -> list[Motion]:
    """`load_motions` for recordings that are already open."""
    motions_of = {recording: recording.motions() for recording in recordings}
    motions = [motion for found in motions_of.values() for motion in found]
    folders = {folder_of(recording.name) for recording in motions_of}
    are_siblings = len(folders) > 1 and len({folder.parent for folder in folders}) == 1
    if not are_siblings or any(motion.spans for motion in motions):
        return respelled(motions)
    warn_once(f"no file has labels, so folders give them: {sorted(f.name for f in folders)[:20]}")
    # As in `har classify`, a clip is about whoever is longest in view.
    clips = (max(found, key=len) for found in motions_of.values() if found)
    return respelled([clip.labelled(folder_of(clip.name).name) for clip in clips])


class _Finder:
    """One search for recordings and their side files."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self.side_files = SideFiles()

    def open(self, path: Path) -> list[Recording]:
        refuse_camera(str(path))
        if path.name == METADATA_NAME and path.is_file():
            path = path.parent
        if path.is_dir():
            self.side_files.add_listing(files := walk_folder(path))
            found = _without_copies(self._among(files))
        elif path.is_file() and not _is_zip(path):
            return [self._one_file(path)]
        elif path.exists() and not path.is_file():
            raise RecordingError(
                f"{path} is a pipe or a device; save the recording to a file first"
            )
        else:
            found = self._in_zip(path)
        if not found and path.is_file() and suffix(path) != ".zip":
            raise unknown_file(path)  # a spreadsheet is a zip too
        if not found:
            raise RecordingError(f"{path} holds no recording; {WHAT_WE_READ}")
        return found

    def _in_zip(self, path: Path) -> list[Recording]:
        """A zip, or a file or folder inside one, as in `cad60.zip/cad60/data1`."""
        archive = next((place for place in (path, *path.parents) if place.is_file()), None)
        inside = walk_zip(archive) if archive and _is_zip(archive) else []
        files = [file for file in inside if Path(str(file)).is_relative_to(path)]
        if not files and archive != path:
            raise RecordingError(f"{path}: no such file or folder")
        self.side_files.add_listing(inside)
        if len(files) == 1 and Path(str(files[0])) == path:
            return [self._one_file(files[0])]
        return _without_copies(self._among(files))

    def _among(self, files: list[File]) -> Iterator[Recording]:
        datasets = [_dataset_of(file) for file in files]
        # Public sets come with other tables. Elsewhere a table is a recording, if a damaged one.
        has_other_tables = any(datasets)
        rosbags: dict[str, list[File]] = {}
        for file, dataset in zip(files, datasets, strict=True):
            if dataset is not None:
                if not dataset.is_left_out(file):
                    yield self._one_file(file)
            elif is_rosbag_file(file):
                whole = parent(file) if is_part_of_rosbag(file) else file
                rosbags.setdefault(str(whole), []).append(file)
            elif suffix(file) in VIDEO_SUFFIXES:
                if not has_other_tables:
                    yield self._one_file(file)
            elif suffix(file) in _FORMAT_SUFFIXES:
                if format_of(file):
                    yield self._one_file(file)
            elif holds_labels(file):
                if not has_other_tables:
                    self.side_files.meet(file)
            elif suffix(file) in _TABLE_SUFFIXES:
                may_be_other = has_other_tables or suffix(file) == ".txt"
                if not may_be_other or has_recording_header(file):
                    yield self._one_file(file)
                elif not has_other_tables and is_table_of_numbers(file):
                    yield from _if_readable(self._one_file(file))
        for parts in rosbags.values():
            whole = parent(parts[0]) if is_part_of_rosbag(parts[0]) else parts[0]
            parts.sort(key=lambda part: (len(part.name), part.name))
            yield self._rosbag(whole, parts)

    def _one_file(self, file: File) -> Recording:
        options = self._options
        if is_rosbag_file(file):
            return self._rosbag(file, [file])
        read: Callable[[dict[int, str]], Iterator[Frame]]
        if dataset := _dataset_of(file):
            kind, read = dataset.title, lambda _: dataset.frames(file)
        elif is_video(file):
            found = PictureFrames()
            kind, read = VIDEO, lambda _: found.frames(partial(read_video, file, options))
        elif known := format_of(file):
            kind, read = known.title, lambda _: known.frames(file, options)
        elif has_recording_header(file) or is_table_of_numbers(file):
            kind, read = "CSV", partial(read_csv, file, options)
        elif opens_as_rosbag(file):
            return self._rosbag(file, [file])
        else:
            raise unknown_file(file)
        side_file = options.labels or self.side_files.find(file)
        return Recording(str(file), kind, read, options, side_file, parts=[file])

    def _rosbag(self, whole: File, parts: list[File]) -> Recording:
        name, options = str(whole).rstrip("/"), self._options
        side_file = options.labels or self.side_files.find(whole)
        if side_file is None and is_part_of_rosbag(parts[0]):
            side_file = self.side_files.find(parent(parts[0]))
        read = partial(read_rosbag, name, parts, options, PictureFrames())
        return Recording(name, "bag", read, options, side_file, parts=parts)


def _without_copies(recordings: Iterable[Recording]) -> list[Recording]:
    """A video that is named as skeletons beside it are, or lies in their bag, shows their scene."""
    found = list(recordings)
    others = [Path(recording.name) for recording in found if recording.kind != VIDEO]
    scenes = {*others, *(path.parent / path.stem for path in others)}

    def is_copy(video: Path) -> bool:
        return video.with_suffix("") in scenes or video.parent in others

    return [each for each in found if each.kind != VIDEO or not is_copy(Path(each.name))]


def _if_readable(recording: Recording) -> list[Recording]:
    """Numbers without a header may be anything, so they do not stop the rest of a folder."""
    try:
        next(recording.read({}), None)
    except RecordingError as error:
        warn_once(f"left out {error}")
        return []
    return [recording]


def _is_zip(path: Path) -> bool:
    # A rosbag's last numbers can look like the end of a zip by chance.
    return suffix(path) == ".zip" or (zipfile.is_zipfile(path) and not opens_as_rosbag(path))


def _dataset_of(file: File) -> Dataset | None:
    return next((dataset for dataset in DATASETS.values() if dataset.holds(file)), None)
