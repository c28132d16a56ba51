"""Reading a table as frames, a block of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from har_ros.recordings.folders import File
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import METRES_PER_UNIT, ReadOptions
from har_ros.recordings.tables.bodies import BodyReader
from har_ros.recordings.tables.cells import parse_number, parse_person, parse_text
from har_ros.recordings.tables.clock import FEW_ROWS, find_clock
from har_ros.recordings.tables.columns import (
    FLOOR_COLUMNS,
    PERSON_COLUMNS,
    SCENE_COLUMNS,
    find_columns,
)
from har_ros.recordings.tables.plausibility import column_of_people, first_leap, settle_options
from har_ros.recordings.tables.shapes import Row, open_table
from har_ros.skeleton import CORE_COUNT, MAX_BODIES, NS_PER_S, Bodies, Booleans, Floats, Frame
from har_ros.skeleton.messages import checked_floor, checked_pose

_BLOCK_ROWS = 512
#: Units and axes are judged by at least this many bodies, if the file has them.
_FEWEST_SAMPLED = 30
_ONLY_PERSON = 1
#: What loggers write for the person in a place that holds nobody.
_NOBODY = ("0", "-1")
#: The rows of one frame are never further apart than this.
_LONGEST_FRAME_NS = NS_PER_S // 10


class _Entry(NamedTuple):
    """A row with its time. Its body is `bodies[place]`, unless `person` is None."""

    stamp_ns: int
    row: Row
    person: int | None
    subject: str
    label: str
    bodies: Bodies
    place: int


def read_csv(file: File, options: ReadOptions, person_names: dict[int, str]) -> Iterator[Frame]:
    """The frames of a table. People named by text are added to `person_names`."""
    return _TableReader(file, options, person_names).frames()


def time_unit_ns(file: File, options: ReadOptions) -> int:
    """The unit of a table's times, from the options, its header or its numbers."""
    return _TableReader(file, options, {}).clock.unit_ns


def _blocks(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _BLOCK_ROWS)), [])


def _present(positions: Floats) -> Booleans:
    return np.asarray(~np.isnan(positions[:, :CORE_COUNT, 0]).all(-1))


class _TableReader:
    def __init__(self, file: File, options: ReadOptions, person_names: dict[int, str]) -> None:
        name = str(file)
        notes: list[str] = []
        self._table, header, rows = open_table(file, options, notes)
        blocks = _blocks(rows)
        if not (first := next(blocks, [])):
            raise self._table.error("there are no rows under the header")
        self._columns = find_columns(name, header, [row.cells for row in first])
        self._joints = BodyReader(self._table, self._columns)
        self._person_names = person_names
        self._repeats = 0
        self._cells_of_scene = self._getter(SCENE_COLUMNS)
        # Neighbouring rows mostly agree in these cells.
        self._person = lru_cache(4 * MAX_BODIES)(self._parse_person)
        self._scene = lru_cache(1)(self._parse_scene)

        written = self._joints.positions(first)
        self._blocks = chain([(first, written)], ((b, self._joints.positions(b)) for b in blocks))
        present = _present(written)
        sample, bodies = list(compress(first, present)), written[present]
        if len(sample) < _FEWEST_SAMPLED and len(first) == _BLOCK_ROWS:
            sample = self._later_sample(file, options)
            bodies = self._joints.positions(sample) if sample else bodies
        self._options = settle_options(name, bodies, self._columns, options, notes)
        bodies_m = bodies * METRES_PER_UNIT[self._options.units]
        cells = [row.cells for row in sample]
        if options.check and (at := column_of_people(self._columns, cells, bodies_m)) is not None:
            self._columns.index["person"] = at
            notes.append(f"the people are told apart by column {at + 1}, {header[at]!r}")
        self._cells_of_person = self._getter(PERSON_COLUMNS)
        self._check_one_body_each(sample, bodies_m)
        timed = [(row.cells, self._who(row)[0]) for row in sample]
        timed = timed if len(timed) > 1 else [(row.cells, self._who(row)[0]) for row in first]
        self.clock = find_clock(name, header, timed, options, notes)
        if notes:
            warn_once(f"{name}: {'; '.join(notes)}")

    def frames(self) -> Iterator[Frame]:
        yield from map(self._frame, self._groups())
        if self._repeats:
            warn_once(
                f"{self._table.file}: left out {self._repeats} rows that repeat the time and "
                "the person of the row before"
            )

    def _later_sample(self, file: File, options: ReadOptions) -> list[Row]:
        """A second pass finds the first people, so that a long empty start is not kept."""
        sample: list[Row] = []
        for block in _blocks(open_table(file, options, []).rows):
            sample += compress(block, _present(self._joints.positions(block)))
            if len(sample) >= _FEWEST_SAMPLED:
                break
        return sample

    def _check_one_body_each(self, rows: Iterable[Row], positions_m: Floats) -> None:
        if not self._options.check or (self._columns.is_ours and "person" in self._columns.index):
            return
        rows = list(rows)
        people = [self._who(row)[0] for row in rows]
        for person in set(people):
            own = [index for index, other in enumerate(people) if other == person]
            if (leap := first_leap(positions_m[own])) is not None:
                raise self._table.error(
                    "the rows take turns between two or more bodies; tell them apart in a column "
                    "named person",
                    rows[own[leap]].line,
                )

    def _entries(self) -> Iterator[_Entry]:
        stamp_of, person_column = self.clock.stamp_ns, self._columns.index.get("person", -1)
        for rows, written in self._blocks:
            bodies = self._joints.bodies(rows, written, self._options)
            present = bodies.present
            self._check_one_body_each(compress(rows, present), bodies.positions[present])
            repeats_before = self._repeats
            for place, (row, is_present) in enumerate(zip(rows, present.tolist(), strict=True)):
                person, subject, label = self._person(self._cells_of_person(row.cells))
                is_unused = not is_present and row.cells[person_column] in _NOBODY
                try:
                    stamp_ns = stamp_of(row.cells, None if is_unused else person)
                except ValueError as error:
                    raise self._table.error(str(error), row.line) from error
                who = person if is_present else None
                yield _Entry(stamp_ns, row, who, subject, label, bodies, place)
            if (self._repeats - repeats_before) * 3 > len(rows) >= FEW_ROWS:
                raise self._table.error(
                    "many rows up to here have the same time and person; give each person a value "
                    "of their own in a person column"
                )

    def _groups(self) -> Iterator[list[_Entry]]:
        """The rows of each frame. Some loggers read the clock anew for each person."""
        near_ns = min(0.75 * self.clock.step_ns, _LONGEST_FRAME_NS) * self._options.check
        group: list[_Entry] = []
        before: list[_Entry] = []
        for entry in self._entries():
            apart_ns = abs(entry.stamp_ns - group[0].stamp_ns) if group else 0
            if apart_ns and not (
                apart_ns < near_ns and self._joins(entry, group, before, apart_ns < near_ns / 3)
            ):
                yield group
                before, group = group, []
            group.append(entry)
            if len(group) > _BLOCK_ROWS:
                raise self._table.error(
                    f"over {_BLOCK_ROWS} rows have the same time", entry.row.line
                )
        yield group

    def _joins(
        self, entry: _Entry, group: list[_Entry], before: list[_Entry], is_close: bool
    ) -> bool:
        people = {other.person for other in group} - {None}
        if entry.person is None or not people:
            return is_close and not self._columns.is_ours
        was_there = any(other.person == entry.person for other in before)
        return entry.person not in people and (is_close or was_there)

    def _frame(self, group: list[_Entry]) -> Frame:
        stamp_ns, row, person, subject, label, bodies, place = group[0]
        try:
            scene = self._scene(self._cells_of_scene(row.cells))
        except ValueError as error:
            raise self._table.error(f"the floor or the sensor's pose: {error}", row.line) from error
        if len(group) == 1 and person is not None:
            body = bodies[place : place + 1]
            return Frame(stamp_ns, (person,), body, **scene, labels=(label,), subjects=(subject,))
        people: dict[int, _Entry] = {}
        for entry in group:
            if entry.person is not None:
                self._repeats += entry.person in people
                people.setdefault(entry.person, entry)
        if not people:
            return Frame(stamp_ns, **scene)
        if len(people) > MAX_BODIES:
            raise self._table.error(f"over {MAX_BODIES} people have the same time", row.line)
        _, _, ids, subjects, labels, stacks, places = zip(*people.values(), strict=True)
        if stacks[0] is stacks[-1] and places[-1] - places[0] == len(ids) - 1:
            bodies = stacks[0][places[0] : places[-1] + 1]
        else:
            bodies = Bodies.concatenate([e.bodies[e.place : e.place + 1] for e in people.values()])
        return Frame(stamp_ns, ids, bodies, **scene, labels=labels, subjects=subjects)

    def _who(self, row: Row) -> tuple[int, str, str]:
        return self._person(self._cells_of_person(row.cells))

    def _getter(self, wanted: Sequence[str]) -> itemgetter:
        return itemgetter(*(self._columns.index.get(name, -1) for name in wanted))

    def _parse_person(self, cells: tuple[str, ...]) -> tuple[int, str, str]:
        person, subject, label = map(parse_text, cells)
        name = person or subject
        return parse_person(name, self._person_names) if name else _ONLY_PERSON, subject, label

    def _parse_scene(self, cells: tuple[str, ...]) -> dict[str, Any]:
        """The fields of a frame that do not belong to a body."""
        layout, frame_id, fixed_frame, stale = map(parse_text, cells[:4])
        numbers = np.array([parse_number(cell) for cell in cells[4:]])
        floor, pose = np.split(numbers, [len(FLOOR_COLUMNS)])
        scene: dict[str, Any] = {"layout": layout, "frame_id": frame_id}
        if np.isfinite(floor).all():
            height_m = floor[3] * METRES_PER_UNIT[self._options.units]
            scene["floor"] = checked_floor([*(self._options.to_ros_axes() @ floor[:3]), height_m])
        if not np.isnan(pose).all():
            is_stale = stale.casefold() in ("1", "1.0", "true", "yes")
            scene["sensor_pose"] = checked_pose(fixed_frame or "odom", pose.tolist(), is_stale)
        return {field: value for field, value in scene.items() if value}
