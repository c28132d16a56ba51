"""Writing the recording CSV, with only the columns that the frames need."""

import csv
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress
from pathlib import Path

import numpy as np

from har_ros.files import atomic_path
from har_ros.recordings.tables.cells import format_text, format_time, text_encoding
from har_ros.recordings.tables.columns import COLUMNS, FLOOR_COLUMNS, POSE_COLUMNS, POSITION_COLUMNS
from har_ros.skeleton import CORE_COUNT, Frame

_ALWAYS = {"time", "person", *POSITION_COLUMNS[: 3 * CORE_COUNT]}
_USUAL = Frame(0)


def write_csv(
    frames: Iterable[Frame], path: Path, person_names: Mapping[int, str], *, overwrite: bool
) -> None:
    """Write frames in one pass over them and in constant memory."""
    with (
        atomic_path(path, overwrite=overwrite) as scratch,
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as every_column,
    ):
        unused = [index for index, name in enumerate(COLUMNS) if name not in _ALWAYS]
        is_ascii = True
        writer = csv.writer(every_column)
        writer.writerow(COLUMNS)
        for frame in frames:
            for row in _rows(frame, person_names):
                unused = [index for index in unused if not row[index]]
                is_ascii = is_ascii and "".join(row).isascii()
                writer.writerow(row)
        every_column.seek(0)
        used = [index not in unused for index in range(len(COLUMNS))]
        encoding = text_encoding(is_ascii=is_ascii)
        with scratch.open("w", encoding=encoding, newline="") as output:
            csv.writer(output).writerows(compress(row, used) for row in csv.reader(every_column))


def _rows(frame: Frame, person_names: Mapping[int, str]) -> Iterator[list[str]]:
    time, scene = format_time(frame.stamp_ns), _scene_cells(frame)
    if not frame.ids:
        yield [time, *[""] * (len(COLUMNS) - len(scene) - 1), *scene]
        return
    bodies = frame.bodies
    # What the reader works out by itself stays empty: derived orientations, full confidence.
    is_usual = (bodies.confidence == 1) | np.isnan(bodies.positions[..., 0])
    parts = (
        bodies.positions,
        np.where(bodies.measured[..., None], bodies.orientations, np.nan),
        np.where(is_usual, np.nan, bodies.confidence),
    )
    numbers = np.hstack([part.reshape(len(bodies), -1) for part in parts]).astype(np.float32)
    cells = np.full(numbers.shape, "", object)
    known = ~np.isnan(numbers)
    cells[known] = numbers[known].astype(str)
    nothing = ("",) * len(bodies)
    for person, subject, label, joints in zip(
        frame.ids, frame.subjects or nothing, frame.labels or nothing, cells.tolist(), strict=True
    ):
        texts = map(format_text, (person_names.get(person, str(person)), subject, label))
        yield [time, *texts, *joints, *scene]


def _scene_cells(frame: Frame) -> list[str]:
    pose = frame.sensor_pose
    texts = (
        "" if frame.layout == _USUAL.layout else frame.layout,
        "" if frame.frame_id == _USUAL.frame_id else frame.frame_id,
        pose.fixed_frame if pose else "",
        "1" if pose and pose.stale else "",
    )
    floor = frame.floor or [""] * len(FLOOR_COLUMNS)
    place = (*pose.position, *pose.orientation) if pose else [""] * len(POSE_COLUMNS)
    return [*map(format_text, texts), *map(str, floor), *map(str, place)]
