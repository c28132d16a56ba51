"""Noticing a CSV whose units, axes or sides are not what the options say."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from har_ros.errors import RecordingError
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import METRES_PER_UNIT, NAMED_AXES, NS_PER_TIME_UNIT, ReadOptions
from har_ros.skeleton import MAX_STEP_NS, NS_PER_S, Floats, Frame, mid_hip
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

#: The verdict falls on the first frames with people, before any of them is used.
_SAMPLE_FRAMES = 300
_TRUNK_M = 0.5
#: From a toddler's to twice a tall adult's.
_TRUNK_RANGE_M = (0.12, 1.4)
_USUAL_STEP_NS = NS_PER_S / 20
_SHORTEST_STEP_NS = NS_PER_S / 2000
_UNIT_WORDS = {
    "m": "metres", "cm": "centimetres", "mm": "millimetres", "s": "seconds", "ms": "milliseconds",
    "us": "microseconds", "ticks": "ticks of 100 ns", "ns": "nanoseconds",
}  # fmt: skip
_DIRECTION_WORDS = (("near", "away"), ("right", "left"), ("down", "up"))
_CLEAR_REACH_M = 0.04
_X, _Y, _Z = np.eye(3)
_SHOULDERS, _ELBOWS, _WRISTS, _HIPS, _KNEES, _ANKLES = (
    [J[f"LEFT_{part}"], J[f"RIGHT_{part}"]]
    for part in ("SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE")
)


class PlausibilityCheck:
    """Gathers the start of a recording, and raises `RecordingError` if it cannot be right."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self._name = name
        self._options = options
        self._is_done = not options.check
        self._positions: list[Floats] = []
        self._steps_ns: list[int] = []

    def see(self, frames: list[Frame], *, is_last: bool) -> None:
        """Take the next block of frames."""
        if self._is_done:
            return
        self._positions += [frame.bodies.positions for frame in frames if frame.ids]
        self._steps_ns += [b.stamp_ns - a.stamp_ns for a, b in pairwise(frames) if a.ids]
        self._is_done = is_last or len(self._positions) >= _SAMPLE_FRAMES
        if not self._is_done or not self._positions:
            return
        positions = np.concatenate(self._positions).astype(np.float64)
        trunk_m = _trunk_length(positions)
        wrong_units = _wrong_units(trunk_m, self._options) or _thousands(positions, self._options)
        if wrong_units:
            positions *= _TRUNK_M / trunk_m
        pose = _wrong_axes(positions, self._options) or _wrong_sides(positions, self._options)
        findings = [_wrong_time_units(self._steps_ns, self._options), wrong_units]
        if pose and pose.is_certain:
            findings.append(pose.text)
        if any(findings):
            raise RecordingError(
                f"{self._name}: {'; and '.join(filter(None, findings))} "
                "(if the file is right as it is, pass --no-checks)"
            )
        if pose:
            warn_once(f"{self._name}: {pose.text}")


class _Finding(NamedTuple):
    """What a real person could also look like is a warning only."""

    text: str
    is_certain: bool


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else math.nan


def _trunk_length(positions: Floats) -> float:
    """From the hips to the neck, or failing those, judged by the upper arms."""
    for start, end, factor in (
        (mid_hip(positions), positions[:, J.NECK], 1.0),
        (positions[:, _SHOULDERS], positions[:, _ELBOWS], 1.8),
    ):
        if (length := _median(np.linalg.norm(end - start, axis=-1))) > 0:
            return length * factor
    return _TRUNK_M


def _nearest(table: dict[str, float] | dict[str, int], wanted: float) -> str:
    return min(table, key=lambda name: abs(math.log(table[name] / wanted)))


def _wrong_time_units(steps_ns: list[int], options: ReadOptions) -> str | None:
    step_ns = _median(np.array([step for step in steps_ns if step > 0], float))
    if math.isnan(step_ns) or _SHORTEST_STEP_NS <= step_ns < MAX_STEP_NS:
        return None
    step = step_ns / NS_PER_TIME_UNIT[options.time_units]
    unit = _nearest(NS_PER_TIME_UNIT, _USUAL_STEP_NS / step)
    if unit == options.time_units or not 0.05 < step * NS_PER_TIME_UNIT[unit] / _USUAL_STEP_NS < 20:
        return (
            f"its times go up by {step:g} a frame, like frame numbers or days; write them in "
            "seconds, with several frames a second"
        )
    return (
        f"its times go up by {step:g} a frame and look like {_UNIT_WORDS[unit]}: "
        f"pass --time-units {unit}"
    )


def _wrong_units(trunk_m: float, options: ReadOptions) -> str | None:
    shortest_m, longest_m = _TRUNK_RANGE_M
    if shortest_m <= trunk_m <= longest_m:
        return None
    trunk = trunk_m / METRES_PER_UNIT[options.units]
    unit = _nearest(METRES_PER_UNIT, _TRUNK_M / trunk)
    if not shortest_m <= trunk * METRES_PER_UNIT[unit] <= longest_m:
        return f"a trunk is {trunk:.3g} long, which fits none of --units m, cm and mm"
    return (
        f"a trunk is {trunk:.3g} long, so positions look like {_UNIT_WORDS[unit]}: "
        f"pass --units {unit}"
    )


def _thousands(positions: Floats, options: ReadOptions) -> str | None:
    """A depth of 2,345 mm reads as 2.345 mm, which flattens the body against the lens."""
    depths = np.abs(positions[..., 0])
    if options.units == "mm" and 0 < np.nanmax(depths, initial=0) < 0.01:
        return "its depths look written with a thousands separator: save the numbers without one"
    return None


def _trunk_directions(positions: Floats) -> Floats:
    hips = mid_hip(positions)
    return quat.unit(positions[:, J.NECK] - np.where(np.isnan(hips), positions[:, J.TORSO], hips))


def _wrong_axes(positions: Floats, options: ReadOptions) -> _Finding | None:
    """Find a y-up or y-down file. People also lie down, so a trunk along y alone proves nothing."""
    trunks = _trunk_directions(positions)
    as_written = trunks @ options.to_ros_axes()
    if _median(trunks[:, 2]) < 0.5 and _median(as_written[:, 2]) > 0.85:
        ahead, _, above = map(_median, (positions[:, J.TORSO] @ options.to_ros_axes()).T)
        if ahead > abs(above):
            return _Finding("it looks like a z-up file: leave out --axes", True)
    x, y, z = (_median(values) for values in positions[:, J.TORSO].T)
    along_y = trunks[np.abs(trunks[:, 1]) > 0.7, 1]
    up = -_Y if _median(along_y) < 0 else _Y
    # Where z is the depth, people seem to float high above the sensor.
    is_high = z > max(1.3 * abs(x), abs(y), 1.4)
    if is_high and (z > 1.8 or len(along_y) > len(trunks) / 10):
        away, is_certain = _Z, True
    elif _median(np.abs(trunks[:, 1])) > 0.7:
        away = math.copysign(1, x) * _X if abs(x) > abs(z) else math.copysign(1, z) * _Z
        is_low_in_view = x > -z > 0.45
        is_certain = not is_low_in_view and _is_straight_and_lively(positions, trunks)
        # Whoever lies down or falls before the sensor's eyes has not been along y from the start.
        if not is_certain and not _median(np.abs(trunks[:5, 1])) > 0.7:
            return None
    else:
        return None
    left = np.cross(up, away)
    if _reach_when_turned_away(positions @ np.array([away, left, up]).T) < _CLEAR_REACH_M:
        left = -left
    guess = np.array([away, left, up]) @ options.to_ros_axes()
    words = [_DIRECTION_WORDS[np.abs(axis).argmax()][int(axis.sum() > 0)] for axis in guess.T]
    name = {axes: name for name, axes in NAMED_AXES.items()}.get(" ".join(words), ",".join(words))
    vertical = next(f"{a}-{w}" for a, w in zip("xyz", words, strict=True) if w in ("up", "down"))
    doubt = "" if is_certain else "unless the person is lying on their side, "
    return _Finding(f"{doubt}it looks like a {vertical} file: pass --axes {name}", is_certain)


def _is_straight_and_lively(positions: Floats, trunks: Floats) -> bool:
    """True of someone who stands along y, and seldom of someone who lies across the view."""
    is_straight = _median(trunks[:, 1]) > 0.85 and abs(_median(trunks[:, 2])) < 0.25
    if not is_straight or np.mean(trunks[:, 1] < 0.5) > 0.1:
        return False
    wrists = positions[:, _WRISTS].reshape(len(positions), -1)
    wrists = wrists[~np.isnan(wrists).any(1)]
    return len(wrists) > 0 and np.ptp(np.percentile(wrists, [5, 95], axis=0), axis=0).max() > 0.12


def _wrong_sides(positions: Floats, options: ReadOptions) -> _Finding | None:
    """A mirrored body seems to turn its back, but its hands and knees are still on this side.

    Kinect itself takes the back of someone who turns away for their front. Those bodies seem to
    face the sensor, so they are let through.
    """
    reach_m = _reach_when_turned_away(positions)
    if not reach_m < _CLEAR_REACH_M:
        return None
    words = NAMED_AXES.get(options.axes, options.axes).replace(",", " ").split()
    flipped = ",".join({"left": "right", "right": "left"}.get(word, word) for word in words)
    fix = (
        "leave out --swap-sides"
        if options.swap_sides
        else "pass --swap-sides if the names left and right are exchanged, or "
        f"--axes {flipped} if the sideways axis is reversed"
    )
    if reach_m < -_CLEAR_REACH_M:
        return _Finding(f"the body looks mirrored, with its hands behind its back: {fix}", True)
    return _Finding(f"unless the person faces away, the body looks mirrored: {fix}", False)


def _reach_when_turned_away(positions: Floats) -> float:
    """How far to the front an upright body holds hands and knees; NaN unless it faces away."""
    trunks = _trunk_directions(positions)
    right = positions[:, J.RIGHT_SHOULDER] - positions[:, J.LEFT_SHOULDER]
    front = quat.unit(quat.cross(trunks, right))
    turned_away = _median(quat.dot(front, quat.unit(positions[:, J.TORSO] * (1, 1, 0))))
    if not (turned_away > 0.3 and _median(trunks[:, 2]) > 0.5):
        return math.nan
    # Trackers often bend knees the wrong way, so the forearms count for most.
    weighted_offsets = (
        positions[:, _WRISTS] - positions[:, _ELBOWS],
        0.4 * (positions[:, _WRISTS] - positions[:, _SHOULDERS]),
        0.4 * (positions[:, _KNEES] - (positions[:, _HIPS] + positions[:, _ANKLES]) / 2),
    )
    reaches = (quat.dot(offsets, front[:, None]) for offsets in weighted_offsets)
    known = (reach[~np.isnan(reach)] for reach in reaches)
    return sum(float(reach.mean()) for reach in known if len(reach))
