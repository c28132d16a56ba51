"""What a table's first bodies say about its units and axes, and whether they can be real."""

import math
from dataclasses import replace

import numpy as np

from har_ros.errors import RecordingError
from har_ros.recordings.options import AUTO, METRES_PER_UNIT, NAMED_AXES, ReadOptions
from har_ros.recordings.tables.columns import Columns
from har_ros.recordings.tables.names import parse_name
from har_ros.skeleton import CORE_COUNT, MIRRORED_JOINTS, Floats, mid_hip
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

#: From a toddler's to twice a tall adult's, and from a child's to a tall adult's.
_POSSIBLE_TRUNK_M, _USUAL_TRUNK_M = (0.12, 1.4), (0.25, 0.85)
#: No tracker finds a body nearer than this.
_NEAREST_M = 0.8
#: Facing the sensor is as good a sign of a body's front as hands that are this far before it.
_FACING_M = 0.1
#: Signs of a mirror are clear above this, divided by the root of the number of bodies.
_CLEAR_M = 1.0
#: No body moves this far in one frame and back again, this many times in so many rows.
_LEAP_M, _LEAPS, _LEAP_ROWS = 0.25, 8, 20
_MOST_TAKING_TURNS = 6
_SHOULDERS, _ELBOWS, _WRISTS, _HIPS, _KNEES, _ANKLES = (
    [J[f"LEFT_{part}"], J[f"RIGHT_{part}"]]
    for part in ("SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE")
)


def settle_options(
    name: str, written: Floats, columns: Columns, options: ReadOptions, notes: list[str]
) -> ReadOptions:
    """The options with units and axes filled in, from bodies `(N, 20, 3)` as the file has them.

    What was concluded, and what is in doubt, is added to `notes`.

    Raises:
        RecordingError: If no real body gives these numbers, or the file can be read in two ways.
    """
    units = columns.units if options.units == AUTO else options.units
    if not options.check or not len(written):
        return replace(options, units=units or "m")
    options = replace(options, units=_units(name, written, units, notes))
    positions = written * METRES_PER_UNIT[options.units]
    _check_depth(name, positions)
    if options.swap_sides:
        positions = positions[:, MIRRORED_JOINTS]
    if options.axes == AUTO and "sensor_x" not in columns.index:
        options = replace(options, axes=_axes(name, positions, columns, notes))
    if doubt := _doubt(positions, options):
        notes.append(doubt)
    return options


def first_leap(positions: Floats) -> int | None:
    """Where rows `(N, 20, 3)` of one person start to take turns between several bodies."""
    core = positions[:, :CORE_COUNT]

    def distances_m(lag: int) -> Floats:
        moves = core[lag:] - core[:-lag]
        counts = np.isfinite(moves[..., 0]).sum(1)
        shifts = np.linalg.norm(np.nansum(moves, 1), axis=-1) / np.where(counts, counts, np.nan)
        return np.concatenate([np.full(lag, np.nan), shifts])

    if len(core) <= _LEAPS or ((steps_m := distances_m(1)) > _LEAP_M).sum() < _LEAPS:
        return None
    returns_m = np.fmin.reduce([distances_m(lag) for lag in range(2, _MOST_TAKING_TURNS + 1)])
    leaps = np.flatnonzero((steps_m > _LEAP_M) & (returns_m < steps_m / 4)).tolist()
    runs = zip(leaps, leaps[_LEAPS - 1 :], strict=False)
    return next((first for first, last in runs if last - first < _LEAP_ROWS), None)


def column_of_people(columns: Columns, rows: list[list[str]], positions: Floats) -> int | None:
    """If rows take turns between bodies, an unused column that tells these apart."""
    if {"person", "subject"} & columns.index.keys() or first_leap(positions) is None:
        return None
    for index, name in enumerate(columns.header):
        cells = np.array([row[index] for row in rows])
        values = set(cells)
        is_free = index not in columns.index.values() and not parse_name(name).part
        is_few = len(values) <= min(_MOST_TAKING_TURNS, len(rows) // _LEAPS)
        if is_free and is_few and all(first_leap(positions[cells == v]) is None for v in values):
            return index
    return None


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else math.nan


def _units(name: str, written: Floats, given: str, notes: list[str]) -> str:
    trunks = np.linalg.norm(written[:, J.NECK] - mid_hip(written), axis=-1)
    if not (trunks > 0).any():
        trunks = 1.8 * np.linalg.norm(written[:, _SHOULDERS] - written[:, _ELBOWS], axis=-1)
    # Trackers shrink someone who lies on the floor, so the longer trunks count.
    trunk = float(np.percentile(trunks[trunks > 0], 80)) if (trunks > 0).any() else math.nan

    def fitting(shortest_m: float, longest_m: float) -> list[str]:
        return [unit for unit, m in METRES_PER_UNIT.items() if shortest_m <= trunk * m <= longest_m]

    possible = fitting(*_POSSIBLE_TRUNK_M)
    if not trunk > 0 or (given or "m") in possible:
        return given or "m"
    found = f"a trunk is {trunk:.3g} long"
    if not given and (usual := fitting(*_USUAL_TRUNK_M)):
        notes.append(f"{found}: read as --units {usual[0]}")
        return usual[0]
    if not possible and trunk * METRES_PER_UNIT[given or "m"] < _POSSIBLE_TRUNK_M[0]:
        notes.append(f"{found}, so either the tracker failed or the unit is not {given or 'm'}")
        return given or "m"
    advice = f"pass --units {' or '.join(possible)}" if possible else "write positions in metres"
    raise RecordingError(
        f"{name}: {found}, which fits nobody in {given or 'm'}: {advice} (if the file is right as "
        "it is, pass --no-checks)"
    )


def _check_depth(name: str, positions: Floats) -> None:
    # A depth of "2,345" mm reads as 2.345 mm.
    if np.nanmax(np.abs(positions), axis=(0, 1)).min() < 0.01:
        raise RecordingError(
            f"{name}: its bodies have no depth; save three coordinates, without a "
            "thousands separator"
        )
    hips = mid_hip(positions)
    across, down = _median(hips[:, 0]), _median(hips[:, 1])
    is_in_picture = 0.05 < across < 1 and 0.05 < down < 2 and _median(np.abs(hips[:, 2])) < 0.005
    if is_in_picture and _median(_trunks(positions)[:, 1]) < -0.5:
        raise RecordingError(
            f"{name}: its positions are fractions of a picture, not lengths; save MediaPipe's "
            "world landmarks"
        )


def _trunks(positions: Floats) -> Floats:
    hips = mid_hip(positions)
    return quat.unit(positions[:, J.NECK] - np.where(np.isnan(hips), positions[:, J.TORSO], hips))


def _place(positions: Floats) -> list[float]:
    return [_median(positions[:, :CORE_COUNT, axis]) for axis in range(3)]


def _is_in_view(positions: Floats) -> bool:
    """Whether a sensor that looks along x could see these bodies, however it is turned."""
    x, y, z = _place(positions)
    return x > max(_NEAREST_M / 2, abs(y) / 1.3, abs(z) / 1.3)


def _axes(name: str, positions: Floats, columns: Columns, notes: list[str]) -> str:
    """Ours, unless the bodies are where no sensor with our axes sees, and upright in other axes."""
    axes, is_certain = _other_axes(positions, columns)
    if axes and (is_certain or not columns.is_ours):
        notes.append(f"y is the vertical: read as --axes {axes}")
        turned = positions @ ReadOptions(axes=axes).to_ros_axes().T
        if not columns.tracker_axes and not _is_clearly_mirrored(turned * (1, -1, 1)):
            notes[-1] += f" (if x is reversed, pass --axes {_flipped(axes, 'left')})"
        return axes
    if axes:
        notes.append(f"unless the person is lying down, y is the vertical: pass --axes {axes}")
    elif is_certain:
        raise RecordingError(
            f"{name}: z is its depth, but nobody is upright to show where y points: pass --axes "
            "kinect for up, optical for down, or ros if z is up after all"
        )
    return "ros"


def _other_axes(positions: Floats, columns: Columns) -> tuple[str, bool]:
    """Axes with a vertical y, if any fit, and whether ours cannot be right."""
    if _is_in_view(positions):
        return "", False
    x, y, z = _place(positions)
    trunks = _trunks(positions)
    along_y = trunks[np.abs(trunks[:, 1]) > 0.7, 1]
    is_deep = abs(z) > max(1.3 * abs(x), 0.7 * abs(y), 1.0)
    # With the origin on the floor or in the hips, our axes also put people out of view.
    if is_deep and len(along_y) > len(trunks) / 10:
        is_up = _median(along_y) > 0
    elif is_deep and z > 1.8 and (_median(trunks[:, 2]) < 0.85 or not columns.is_ours):
        if not columns.tracker_axes:
            return "", _median(trunks[:, 2]) < 0.85
        is_up = columns.tracker_axes == "kinect"
    elif len(along_y) > 0.7 * len(trunks) and abs(trunks[0, 1]) > 0.7:
        is_up, is_deep = _median(along_y) > 0, False
    else:
        return "", False
    rest = f"{'up' if is_up else 'down'} {'near' if z < -_NEAREST_M else 'away'}"
    # Trackers' axes are right-handed, unless the body would then be mirrored.
    axes = f"{'left' if rest in ('up away', 'down near') else 'right'} {rest}"
    turned = positions @ ReadOptions(axes=axes).to_ros_axes().T
    is_mirrored = not columns.tracker_axes and _mirror_signs_m(turned) > 0
    return _flipped(axes, "left" * is_mirrored), is_deep


def _flipped(axes: str, direction: str) -> str:
    """The value of `--axes` with the axis along `left` or `up` reversed, if one is named."""
    pair = {"left": ("left", "right"), "up": ("up", "down")}.get(direction, ())
    opposite = dict(zip(pair, reversed(pair), strict=True))
    words = NAMED_AXES.get("ros" if axes == AUTO else axes, axes).replace(",", " ").split()
    words = [opposite.get(word, word) for word in words]
    return {text: name for name, text in NAMED_AXES.items()}.get(" ".join(words), ",".join(words))


def _doubt(written: Floats, options: ReadOptions) -> str:
    """What a wrong option and a real person may both look like."""
    positions = written @ options.to_ros_axes().T
    upright = _median(_trunks(positions)[:, 2])
    fits_ours = _is_in_view(written) and _median(_trunks(written)[:, 2]) > 0.7
    if fits_ours and not _is_in_view(positions) and abs(upright) < 0.5:
        return f"with --axes {options.axes} nobody is upright or in view: try --axes ros"
    if upright < -0.7:
        axes = _flipped(options.axes, "up")
        if _mirror_signs_m(positions * (1, -1, -1)) <= 0:
            axes = _flipped(axes, "left")
        return f"people are upside down; if the sensor was not, pass --axes {axes}"
    if not _is_clearly_mirrored(positions):
        return ""
    fix = (
        "leave out --swap-sides"
        if options.swap_sides
        else "pass --swap-sides if the names left and right are exchanged, or "
        f"--axes {_flipped(options.axes, 'left')} if the sideways axis is reversed"
    )
    return f"unless the person faces away, the body is mirrored: {fix}"


def _fronts(positions: Floats) -> Floats:
    """Where each body faces; NaN unless it is upright."""
    trunks = _trunks(positions)
    right = positions[:, J.RIGHT_SHOULDER] - positions[:, J.LEFT_SHOULDER]
    return np.where(trunks[:, 2:] > 0.5, quat.unit(quat.cross(trunks, right)), np.nan)


def _is_clearly_mirrored(positions: Floats) -> bool:
    return _mirror_signs_m(positions) > _CLEAR_M / math.sqrt(len(positions))


def _mirror_signs_m(positions: Floats) -> float:
    """Above 0 if the body seems mirrored: it turns its back, and its limbs bend backwards."""
    if not _is_in_view(positions):
        return 0.0
    front = _fronts(positions)
    turned_away = _median(quat.dot(front, quat.unit(positions[:, J.TORSO] * (1, 1, 0))))
    # Trackers often bend knees the wrong way, so the forearms count for most.
    weighted_offsets = (
        positions[:, _WRISTS] - positions[:, _ELBOWS],
        0.4 * (positions[:, _WRISTS] - positions[:, _SHOULDERS]),
        0.4 * (positions[:, _KNEES] - (positions[:, _HIPS] + positions[:, _ANKLES]) / 2),
    )
    reaches = (quat.dot(offsets, front[:, None]) for offsets in weighted_offsets)
    known = (reach[~np.isnan(reach)] for reach in reaches)
    reach_m = sum(float(reach.mean()) for reach in known if len(reach))
    # Kinect takes the back of someone who turns away for their front, with the hands behind it.
    if turned_away < -0.7:
        reach_m = max(reach_m, 0)
    return float(np.nan_to_num(_FACING_M * turned_away - reach_m))
