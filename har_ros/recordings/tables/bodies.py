"""From the cells of a block of rows to bodies."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from har_ros.recordings.options import METRES_PER_UNIT, ReadOptions
from har_ros.recordings.tables.cells import Table, parse_number
from har_ros.recordings.tables.columns import (
    CONFIDENCE_COLUMNS,
    ORIENTATION_COLUMNS,
    POSITION_COLUMNS,
    Columns,
)
from har_ros.recordings.tables.names import STATES
from har_ros.recordings.tables.shapes import Row
from har_ros.skeleton import JOINT_NAMES, MIRRORED_JOINTS, Bodies, Floats, Joint, mid_hip

_STATE_COLUMNS = tuple(f"{joint}_state" for joint in JOINT_NAMES)
_INFERRED = 0.5
#: The head lies this far beyond the neck, in trunks.
_HEAD_TRUNKS = 0.4


class BodyReader:
    """Reads the joints of one table."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self._table = table
        self._columns = columns
        self._full_confidence = 1.0

    def positions(self, rows: Sequence[Row]) -> Floats:
        """`(rows, 20, 3)` in the file's units and axes, with the joints that it lacks derived."""
        has = self._columns.index
        points = self._points(rows, POSITION_COLUMNS)
        head, neck, torso = (points[:, joint] for joint in (Joint.HEAD, Joint.NECK, Joint.TORSO))
        if "neck_x" not in has:
            neck[:] = points[:, [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]].mean(1)
        if "torso_x" not in has:
            torso[:] = (neck + mid_hip(points)) / 2
        if "head_x" not in has:
            ears = ("left_ear", "right_ear")
            face = ears if all(f"{ear}_x" in has for ear in ears) else ("nose",)
            if f"{face[0]}_x" in has:
                head[:] = self._points(rows, [f"{j}_{axis}" for j in face for axis in "xyz"]).mean(
                    1
                )
            else:
                head[:] = neck + _HEAD_TRUNKS * (neck - mid_hip(points))
        return points

    def bodies(self, rows: Sequence[Row], written: Floats, options: ReadOptions) -> Bodies:
        """The rows' bodies in our convention. `written` are their `positions`."""
        to_ros = options.to_ros_axes()
        positions = written @ (to_ros.T * METRES_PER_UNIT[options.units])
        confidence = self._confidence(rows)
        if not self._columns.is_ours:
            positions[confidence == 0] = np.nan
        # Quaternions in other axes are a tracker's own, whose rest poses the file does not tell.
        is_ours = not options.swap_sides and (to_ros == np.eye(3)).all()
        has_any = not self._columns.index.keys().isdisjoint(ORIENTATION_COLUMNS)
        turns = None
        if is_ours and has_any:
            turns = self._numbers(rows, ORIENTATION_COLUMNS).reshape(len(rows), -1, 4)
        joints = MIRRORED_JOINTS if options.swap_sides else slice(None)
        return Bodies.from_raw(positions[:, joints], turns, confidence[:, joints])

    def _confidence(self, rows: Sequence[Row]) -> Floats:
        has_any = not self._columns.index.keys().isdisjoint(CONFIDENCE_COLUMNS)
        wanted = CONFIDENCE_COLUMNS if has_any else _STATE_COLUMNS
        confidence = self._numbers(rows, wanted, has_words=True)
        if not self._columns.is_ours:
            # Trackers count to 1, to 2 (Azure's highest level is 3) or to 100.
            most = np.max(confidence, initial=0, where=confidence <= 100)
            full = 100 if most > 3 else 2 if most >= 2 else 1
            self._full_confidence = max(self._full_confidence, full)
            confidence /= self._full_confidence
            # Azure also places the joints that it cannot see.
            if self._columns.tracker_axes == "optical":
                confidence = np.maximum(confidence, _INFERRED)
        return np.nan_to_num(confidence, nan=1.0)

    def _points(self, rows: Sequence[Row], wanted: Sequence[str]) -> Floats:
        points = self._numbers(rows, wanted).reshape(len(rows), -1, 3)
        # The bound keeps squares finite.
        points[~((np.abs(points) < 1e100).all(-1) & points.any(-1))] = np.nan
        return points

    def _numbers(
        self, rows: Sequence[Row], wanted: Sequence[str], *, has_words: bool = False
    ) -> Floats:
        """`(rows, wanted)`, NaN for an empty cell or an absent column."""
        values = np.full((len(rows), len(wanted)), np.nan)
        found = [index for index, name in enumerate(wanted) if name in self._columns.index]
        if found:
            columns = [self._columns.index[wanted[index]] for index in found]
            # A second cell makes even one column a tuple.
            cells_of = itemgetter(*columns, columns[0])
            texts = [
                cells if all(cells := cells_of(row.cells)) else [cell or "nan" for cell in cells]
                for row in rows
            ]
            try:
                values[:, found] = np.array(texts, float)[:, :-1]
            except ValueError:
                values[:, found] = [
                    [self._number(r, at, has_words) for at in columns] for r in rows
                ]
        return values

    def _number(self, row: Row, column: int, has_words: bool) -> float:
        cell = row.cells[column]
        if has_words and (word := cell.strip().casefold()) in STATES:
            return STATES[word]
        try:
            return parse_number(cell)
        except ValueError:
            name = self._columns.header[column].strip()
            raise self._table.error(f"{name!r} is {cell[:40]!r}, not a number", row.line) from None
