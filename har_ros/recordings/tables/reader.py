"""Reading the recording CSV, a block of rows at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from har_ros.recordings.folders import File
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import METRES_PER_UNIT, NS_PER_TIME_UNIT, ReadOptions
from har_ros.recordings.tables import columns as names
from har_ros.recordings.tables.cells import (
    CsvFile,
    parse_number,
    parse_person,
    parse_text,
    parse_time,
)
from har_ros.recordings.tables.plausibility import PlausibilityCheck
from har_ros.skeleton import JOINT_COUNT, MAX_BODIES, MIRRORED_JOINTS, Bodies, Floats, Frame
from har_ros.skeleton.messages import checked_floor, checked_pose

_BLOCK_ROWS = 512
_ONLY_PERSON = 1
#: Fewer rows than this are never refused for repeating each other.
_FEW_ROWS = 10


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _FrameRows(NamedTuple):
    stamp_ns: int
    rows: list[_Row]


def read_csv(file: File, options: ReadOptions, person_names: dict[int, str]) -> Iterator[Frame]:
    """The frames of a recording CSV. People named by text are added to `person_names`."""
    usual = {"units": "m", "time_units": "s", "axes": "ros"}
    unset: dict[str, Any] = {k: v for k, v in usual.items() if getattr(options, k) == "auto"}
    options = replace(options, **unset)
    return _CsvReader(file, options, person_names).frames()


class _CsvReader:
    def __init__(self, file: File, options: ReadOptions, person_names: dict[int, str]) -> None:
        self._table = CsvFile(file, names.is_recording_header)
        self._columns = names.find_columns(self._table)
        self._options = options
        self._to_ros = options.to_ros_axes()
        self._plausibility = PlausibilityCheck(str(file), options)
        self._person_names = person_names
        self._repeats = 0
        self._cells_of_person = self._getter(names.PERSON_COLUMNS)
        self._cells_of_scene = self._getter(names.SCENE_COLUMNS)
        # Neighbouring rows mostly agree in these cells.
        self._person = lru_cache(4 * MAX_BODIES)(self._parse_person)
        self._scene = lru_cache(1)(self._parse_scene)

    def frames(self) -> Iterator[Frame]:
        block: list[_FrameRows] = []
        row_count = 0
        for group in self._frame_rows():
            if row_count >= _BLOCK_ROWS:
                yield from self._frames_of(block, is_last=False)
                block, row_count = [], 0
            block.append(group)
            row_count += len(group.rows)
        if not block:
            raise self._table.error("there are no rows under the header")
        yield from self._frames_of(block, is_last=True)
        if self._repeats:
            warn_once(
                f"{self._table.file}: left out {self._repeats} rows that repeat the time and "
                "the person of the row before"
            )

    def _frame_rows(self) -> Iterator[_FrameRows]:
        table, time_column = self._table, self._columns["time"]
        unit_ns = NS_PER_TIME_UNIT[self._options.time_units]
        try:
            for stamp_ns, run in groupby(table, lambda row: parse_time(row[time_column], unit_ns)):
                rows = [_Row(table.line, cells) for cells in islice(run, _BLOCK_ROWS + 1)]
                if len(rows) > _BLOCK_ROWS:
                    raise table.error(f"over {_BLOCK_ROWS} rows have the same time")
                yield _FrameRows(stamp_ns, rows)
        except ValueError as error:
            raise table.error(str(error)) from error

    def _frames_of(self, block: list[_FrameRows], *, is_last: bool) -> list[Frame]:
        rows = [row for group in block for row in group.rows]
        bodies = self._bodies(rows)
        present = bodies.present.tolist()
        repeats_before = self._repeats
        frames, start = [], 0
        for group in block:
            frames.append(self._frame(group, bodies, present, start))
            start += len(group.rows)
        if (self._repeats - repeats_before) * 3 > len(rows) >= _FEW_ROWS:
            raise self._table.error(
                "many rows have the same time and person; give each person a value of their own "
                "in a person column, write times with their fractions of a second, and pass "
                "--time-units only if they are not seconds",
                next(group.rows[1].line for group in block if len(group.rows) > 1),
            )
        self._plausibility.see(frames, is_last=is_last)
        return frames

    def _frame(self, group: _FrameRows, bodies: Bodies, present: list[bool], start: int) -> Frame:
        people: dict[int, tuple[int, str, str]] = {}
        for index, row in enumerate(group.rows, start):
            if present[index]:
                person, subject, label = self._person(self._cells_of_person(row.cells))
                self._repeats += person in people
                people.setdefault(person, (index, subject, label))
        first = group.rows[0]
        try:
            scene = self._scene(self._cells_of_scene(first.cells))
        except ValueError as error:
            problem = f"the floor or the sensor's pose: {error}"
            raise self._table.error(problem, first.line) from error
        if not people:
            return Frame(group.stamp_ns, **scene)
        if len(people) > MAX_BODIES:
            raise self._table.error(f"over {MAX_BODIES} people have the same time", first.line)
        indices, subjects, labels = zip(*people.values(), strict=True)
        is_whole = len(people) == len(group.rows)
        kept = bodies[start : start + len(people)] if is_whole else bodies[np.array(indices)]
        return Frame(group.stamp_ns, tuple(people), kept, **scene, labels=labels, subjects=subjects)

    def _bodies(self, rows: list[_Row]) -> Bodies:
        options = self._options
        joints = MIRRORED_JOINTS if options.swap_sides else slice(None)
        positions = self._numbers(rows, names.POSITION_COLUMNS)[:, joints]
        with np.errstate(invalid="ignore", over="ignore"):
            positions = positions @ (self._to_ros.T * METRES_PER_UNIT[options.units])
        confidence = self._numbers(rows, names.CONFIDENCE_COLUMNS)[:, joints, 0]
        # Quaternions in other axes are a tracker's own, whose rest poses the file does not tell.
        is_ours = not options.swap_sides and (self._to_ros == np.eye(3)).all()
        has_any = not self._columns.keys().isdisjoint(names.ORIENTATION_COLUMNS)
        turns = self._numbers(rows, names.ORIENTATION_COLUMNS) if is_ours and has_any else None
        return Bodies.from_raw(positions, turns, np.nan_to_num(confidence, nan=1.0))

    def _numbers(self, rows: list[_Row], wanted: Sequence[str]) -> Floats:
        """`(rows, joints, values)`, NaN for an empty cell or an absent column."""
        values = np.full((len(rows), len(wanted)), np.nan)
        found = [index for index, name in enumerate(wanted) if name in self._columns]
        if found:
            columns = [self._columns[wanted[index]] for index in found]
            # With the spare cell, even one column comes as a tuple.
            cells_of = itemgetter(*columns, -1)
            cells = chain.from_iterable(cells_of(row.cells) for row in rows)
            try:
                numbers = [float(cell or "nan") for cell in cells]
            except ValueError:
                numbers = [self._number(row, column) for row in rows for column in (*columns, -1)]
            values[:, found] = np.array(numbers).reshape(len(rows), -1)[:, :-1]
        return values.reshape(len(rows), JOINT_COUNT, -1)

    def _number(self, row: _Row, column: int) -> float:
        try:
            return parse_number(row.cells[column])
        except ValueError:
            name, cell = self._table.header[column].strip(), row.cells[column][:40]
            raise self._table.error(f"{name!r} is {cell!r}, not a number", row.line) from None

    def _getter(self, wanted: Sequence[str]) -> itemgetter:
        return itemgetter(*(self._columns.get(name, -1) for name in wanted))

    def _parse_person(self, cells: tuple[str, ...]) -> tuple[int, str, str]:
        person, subject, label = map(parse_text, cells)
        name = person or subject
        return parse_person(name, self._person_names) if name else _ONLY_PERSON, subject, label

    def _parse_scene(self, cells: tuple[str, ...]) -> dict[str, Any]:
        """The fields of a frame that do not belong to a body."""
        layout, frame_id, fixed_frame, stale = map(parse_text, cells[:4])
        numbers = np.array([parse_number(cell) for cell in cells[4:]])
        floor, pose = np.split(numbers, [len(names.FLOOR_COLUMNS)])
        scene: dict[str, Any] = {"layout": layout, "frame_id": frame_id}
        if np.isfinite(floor).all():
            height_m = floor[3] * METRES_PER_UNIT[self._options.units]
            scene["floor"] = checked_floor([*(self._to_ros @ floor[:3]), height_m])
        if not np.isnan(pose).all():
            is_stale = stale.casefold() in ("1", "1.0", "true", "yes")
            scene["sensor_pose"] = checked_pose(fixed_frame or "odom", pose.tolist(), is_stale)
        return {field: value for field, value in scene.items() if value}
