"""Naming the columns of a table that has no header, or that gives its joints numbers."""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from har_ros.errors import RecordingError
from har_ros.recordings.options import AUTO, JOINT_ORDERS, ReadOptions
from har_ros.recordings.tables.cells import is_number, parse_number, parse_time
from har_ros.recordings.tables.names import STATES, parse_name
from har_ros.skeleton import Floats

FEWEST_JOINTS = min(map(len, JOINT_ORDERS.values()))

_MOST_LEADING_COLUMNS, _MOST_TRAILING_COLUMNS = 6, 3
_COLUMNS_A_JOINT = range(3, 12)
_BONES_M = {
    (f"{side}_{start}", f"{side}_{end}"): length_m
    for side in ("left", "right")
    for start, end, length_m in (
        ("shoulder", "elbow", 0.27),
        ("elbow", "wrist", 0.26),
        ("shoulder", "hip", 0.46),
        ("hip", "knee", 0.41),
        ("knee", "ankle", 0.39),
    )
} | {("left_shoulder", "right_shoulder"): 0.33, ("left_hip", "right_hip"): 0.18}
#: How far real bodies are from `_BONES_M`, as the mean logarithm of the ratios.
_USUAL_MISFIT, _MOST_MISFIT = 0.22, 0.32
#: A misfit, the layout, and the header that it gives.
_Fit = tuple[float, str, list[str]]


def name_bare_columns(
    file_name: str, rows: list[list[str]], options: ReadOptions, notes: list[str]
) -> list[str]:
    """A header for rows that hold a few cells, and then the same cells for each joint."""
    numbers = _numbers(rows)
    filled = max((i + 1 for row in rows for i, cell in enumerate(row) if cell.strip()), default=0)
    fits = []
    ends = range(max(filled - _MOST_TRAILING_COLUMNS, 0), filled + 1)
    for layout, size, end in product(_layouts(options), _COLUMNS_A_JOINT, ends):
        joints = JOINT_ORDERS[layout]
        start = end - size * len(joints)
        if 0 <= start <= _MOST_LEADING_COLUMNS:
            cells = [row[at : at + size] for row in rows for at in range(start, end, size)]
            if parts := name_other_columns(cells, within_joint=True):
                x = parts.index("x")
                points = numbers[:, start:end].reshape(len(rows), -1, size)[..., x : x + 3]
                named = [f"{joint} {part}" if part else "" for joint in joints for part in parts]
                others = name_other_columns([row[:start] + row[end:] for row in rows])
                header = [*others[:start], *named, *others[start:]]
                fits.append((_misfit(points, layout), layout, header))
    return _best(file_name, fits, options, notes)


def name_numbered_joints(
    file_name: str, header: list[str], rows: list[list[str]], options: ReadOptions, notes: list[str]
) -> list[str]:
    """A header in which names such as `x12` have become those of a tracker's joints."""
    names = [parse_name(name) for name in header]
    places = {(name.number, name.part): index for index, name in reversed(list(enumerate(names)))}
    order = sorted(n for n, part in places if n is not None and part == "x")
    numbers = _numbers(rows) if rows else np.zeros((0, len(header) + 1))
    fits = []
    for layout in _layouts(options):
        joints = JOINT_ORDERS[layout]
        if len(order) == len(joints):
            points = numbers[:, [[places.get((n, axis), -1) for axis in "xyz"] for n in order]]
            joint_of = dict(zip(order, joints, strict=True))
            named = [
                " ".join((joint_of[name.number], name.part, name.unit, *name.others))
                if name.number in joint_of
                else text
                for text, name in zip(header, names, strict=True)
            ]
            fits.append((_misfit(points, layout), layout, named))
    return _best(file_name, fits, options, notes)


def name_other_columns(rows: list[list[str]], *, within_joint: bool = False) -> list[str]:
    """Names, by what they hold, for the columns before the joints or for those of one joint.

    For a joint the list is empty if there are no coordinates. A column of no use has no name.
    """
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
    return _joint_parts(columns) if within_joint else list(_leading_names(columns))


def _joint_parts(columns: list[list[str]]) -> list[str]:
    kinds = ""
    for cells in map(set, columns):
        values = {parse_number(cell) if is_number(cell) else cell.casefold() for cell in cells}
        if values <= {0, 1, 2, 3, *STATES}:
            kinds += "s"
        else:
            # Small whole numbers count the joints.
            kinds += "n" if any(map(is_number, cells)) and not values <= set(range(100)) else "-"
    if (x := kinds.find("nnn")) < 0:
        return []
    parts = [""] * len(kinds)
    parts[x : x + 3] = "xyz"
    if kinds.count("s") == 1 and set(columns[kinds.index("s")]) - {"0", "1", "0.0", "1.0"}:
        parts[kinds.index("s")] = "state"
    return parts


def _leading_names(columns: list[list[str]]) -> Iterator[str]:
    for number, cells in enumerate(columns, 1):
        try:
            values = [parse_number(c) if is_number(c) else parse_time(c, 1) for c in cells]
        except ValueError:
            yield ""
            continue
        steps = [b - a for a, b in pairwise(values) if b != a]
        if sum(step < 0 for step in steps) * 4 > len(steps) or not steps:
            is_id = all(cell.isdecimal() for cell in cells)
            yield "id" if is_id else f"time {number}" * (not steps)
        else:
            yield "frame" if set(steps) == {1} else f"time {number}"


def _layouts(options: ReadOptions) -> list[str]:
    return list(JOINT_ORDERS) if options.layout == AUTO else [options.layout]


def _numbers(rows: list[list[str]]) -> Floats:
    cells = [[parse_number(cell) if is_number(cell) else math.nan for cell in row] for row in rows]
    return np.array(cells, ndmin=2)


def _misfit(points: Floats, layout: str) -> float:
    """How far `(rows, joints, 3)` are from a body's proportions, if they are in this order."""
    starts, ends = ([JOINT_ORDERS[layout].index(bone[end]) for bone in _BONES_M] for end in (0, 1))
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(points[:, starts] - points[:, ends], axis=-1)
        ratios = np.log(lengths / list(_BONES_M.values()))
    ratios = np.where(np.isfinite(ratios), ratios, np.nan)
    ratios = ratios[np.isfinite(ratios).sum(1) >= len(_BONES_M) / 2]
    if not len(ratios):
        return math.inf
    return float(np.median(np.nanmean(np.abs(ratios - np.nanmean(ratios, 1, keepdims=True)), 1)))


def _best(file_name: str, fits: list[_Fit], options: ReadOptions, notes: list[str]) -> list[str]:
    fits.sort()
    good = {layout for misfit, layout, _ in fits if misfit < 1.5 * fits[0][0]}
    possible = dict.fromkeys(layout for misfit, layout, _ in fits if misfit < _MOST_MISFIT)
    if options.layout != AUTO and (possible or (fits and not options.check)):
        return fits[0][2]
    if len(good) == 1 and fits[0][0] < _USUAL_MISFIT:
        notes.append(f"the joints have no names, and fit one order: read as --layout {good.pop()}")
        return fits[0][2]
    problem = f"{file_name}: no header names the joints"
    if possible:
        raise RecordingError(f"{problem}; for their order, pass --layout {' or '.join(possible)}")
    raise RecordingError(
        f"{problem}, and they make no body in the order of {', '.join(_layouts(options))}; name "
        "the columns, as in time,head_x,head_y,head_z,..."
    )
