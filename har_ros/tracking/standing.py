"""Telling someone who stands before a turned sensor from someone who lies or leans.

A straight body does not say which of the two it is. The signs of standing are walking,
toppling, a place where nobody could lie, and a sensor's height that is as it was before a knock.
"""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from har_ros.skeleton import Floats, to_ns
from har_ros.skeleton import quaternions as quat
from har_ros.tracking.stance import Stance
from har_ros.tracking.tilt import HIGHEST_MOUNT_M, LOWEST_MOUNT_M, STRAIGHT_RAD, UP, up_of_pitch


def _cos(degrees: float) -> float:
    return math.cos(math.radians(degrees))


_MEMORY_NS, _MEMORY_STANCES = to_ns(3), 16
#: Smaller differences from the up in use are left to `TiltEstimator`.
_OTHER_UP_COS = _cos(25)
_SAME_LINE_COS, _SAME_FACING_COS = _cos(15), _cos(45)
_UPRIGHT_TRUNK_COS, _RECLINED_TRUNK_COS = _cos(35), _cos(55)
_STRIDING_RAD, _VERY_STRAIGHT_RAD = math.radians(32), math.radians(16)
_FOLD_RAD = math.radians(20)
_HIGHEST_CEILING_M, _HIGHEST_HIPS_M, _ANKLE_M = 4.5, 1.5, 0.07
#: Up, for the usual mountings, and how far from flat a tracker shows someone who lies.
_PITCHED = np.array([up_of_pitch(math.radians(pitch)) for pitch in range(-6, 51, 2)])
_USUAL_UPS = quat.unit(np.concatenate([_PITCHED + np.array([0, y, 0]) for y in (-0.1, 0, 0.1)]))
_FLAT_SIN = math.sin(math.radians(22))
#: How far someone must walk: to show up, to overrule it, and with their legs hidden.
_FIRST_WALK_M, _WALK_M, _LEGLESS_WALK_M = 0.25, 0.6, 0.8
_STEP_M, _FASTEST_M_S, _STEEPEST_WALK, _MOST_SIDEWAYS = 0.25, 2.5, 0.3, 0.7
_TOPPLE_NS, _TOPPLED_NECK_M, _SWUNG_M, _SUNK_M = to_ns(0.65), 0.25, 0.12, 0.18
_RISING, _FASTEST_RISE_M_S, _BELOW_SENSOR_M = 0.4, 1.5, 0.4
#: A fall is over, and getting up is not, after this long.
_FALL_NS = to_ns(2)
_STEADY_STANCES, _SAME_HEIGHT_M, _OFF_FLOOR_M = 4, 0.25, 0.4


class StandingFinder:
    """Watches for people who stand at a large angle to the up that is in use.

    Attributes:
        floor_below_m: From the sensor to the soles of whoever last stood, if anyone has.
    """

    def __init__(self) -> None:
        #: Someone has been seen upright, standing or seated, by the up in use.
        self._confirmed = False
        self.floor_below_m: float | None = None
        self._stances: dict[int, deque[Stance]] = {}
        self._sensor_height_m: float | None = None
        #: When up was taken from a body that toppled, until someone stands by it.
        self._toppled_ns: int | None = None

    def update(
        self, stances: dict[int, Stance | None], up: Floats, *, settled: bool, moving: bool
    ) -> Floats | None:
        """A better up, if there is one. Call it about five times a second.

        Args:
            stances: Of everyone in a frame, by id.
            up: The one in use, in the sensor's axes.
            settled: A floor plane or someone standing has shown `up`.
            moving: The sensor is known to move, so that people only seem to.
        """
        self._stances = {
            person: self._stances.get(person) or deque(maxlen=_MEMORY_STANCES) for person in stances
        }
        found: list[Stance] = []
        contradicted = False
        for person, stance in stances.items():
            if stance is None:
                continue
            past = self._stances[person]
            while past and not 0 < stance.stamp_ns - past[0].stamp_ns <= _MEMORY_NS:
                past.popleft()
            past.append(stance)
            if settled and stance.line @ up > _SAME_LINE_COS and _stands_if_upright(stance):
                self._sensor_height_m, contradicted = stance.sensor_height_m, True
                self.floor_below_m = _ANKLE_M - float(stance.feet @ up)
                if self._toppled_ns is not None and stance.stamp_ns - self._toppled_ns > _FALL_NS:
                    self._toppled_ns = None
            elif not found:
                found = self._judge(list(past), up, settled, moving)
            if not self._confirmed:
                self._confirmed = bool(stance.trunk @ up > _UPRIGHT_TRUNK_COS) or _reclines(
                    past, up
                )
        if not found or contradicted:
            return None
        line, last = _mean_line(found), found[-1]
        self._confirmed = True
        self.floor_below_m = _ANKLE_M - float(line @ last.feet) if last.has_legs else None
        return line

    def _judge(self, past: list[Stance], up: Floats, settled: bool, moving: bool) -> list[Stance]:
        """The stances in which this person stood by another up; none if they did not."""
        last = past[-1]
        if not self._confirmed and not settled and (run := _toppled_from(past, up)):
            self._toppled_ns = last.stamp_ns
            return run
        # `TiltEstimator` cannot make a start on a body that is far from the sensor's own up.
        beyond = not settled and last.has_legs and last.line @ UP < _cos(40)
        if last.line @ up > _OTHER_UP_COS and not beyond:
            return []
        run = _upright_run(past)
        known = settled or self._confirmed
        # A trunk that has just tipped over, and travels, is of someone who stumbles.
        if not run or (known and not last.has_legs and len(run) < len(past)):
            return []
        # A robot that drives up to someone on the floor must not stand them up.
        lies = known and abs(float(last.line @ up)) < _cos(55)
        stands = _walked(run, _WALK_M if known else _FIRST_WALK_M, moving=moving, strictly=lies)
        if not settled:
            # Someone who falls or gets up passes through every angle.
            steady = len(run) >= (_STEADY_STANCES if self._confirmed else min(len(past), 3))
            stands = stands or (steady and _cannot_be_lying(run, self._confirmed))
        elif self._toppled_ns is not None:
            stands = stands or _got_up(run, past, self._toppled_ns)
        elif self._sensor_height_m is not None:
            stands = stands or _sensor_was_knocked(run, up, self._sensor_height_m)
        if not stands:
            return []
        self._toppled_ns = None
        return run


def _stands_if_upright(stance: Stance) -> bool:
    """Whether the body is straight, with a floor square to it at a likely way below the sensor."""
    straight = stance.has_legs and stance.bend_rad < STRAIGHT_RAD
    return straight and LOWEST_MOUNT_M < stance.sensor_height_m < _HIGHEST_CEILING_M


def _reclines(past: Sequence[Stance], up: Floats) -> bool:
    """Whether someone stays bent as on a sofa, leaning back but far from flat."""
    return len(past) >= _STEADY_STANCES and all(
        stance.bend_rad > _FOLD_RAD
        and stance.trunk @ up > _RECLINED_TRUNK_COS
        and stance.line @ up > _RECLINED_TRUNK_COS
        for stance in past
    )


def _upright_run(past: Sequence[Stance]) -> list[Stance]:
    """The latest stances, for as far back as they could be of someone standing or walking."""
    run: list[Stance] = []
    for stance in reversed(past):
        if stance.bend_rad > _STRIDING_RAD or stance.line @ past[-1].line < _SAME_LINE_COS:
            break
        run.insert(0, stance)
    return run


def _mean_line(run: Sequence[Stance]) -> Floats:
    return quat.unit(np.sum([stance.line for stance in run], 0, float))


def _walked(run: Sequence[Stance], least_m: float, *, moving: bool, strictly: bool) -> bool:
    """Whether the body went steadily along a floor that is square to it, on stepping legs.

    `strictly` asks to see each leg in front of the other.
    """
    line, last = _mean_line(run), run[-1]
    if not 0 < -line @ last.feet < _HIGHEST_CEILING_M:
        return False
    strides, longest_step_m = [last.stride_m], 0.0
    for first, second in zip(run[-2::-1], run[::-1], strict=False):
        step_m = math.dist(first.hips, second.hips)
        # A tracker's jump is too fast, and rolling over turns the body as it goes.
        if to_ns(step_m / _FASTEST_M_S) > second.stamp_ns - first.stamp_ns:
            return False
        if first.across @ last.across < _SAME_FACING_COS:
            return False
        strides.append(first.stride_m)
        longest_step_m = max(longest_step_m, step_m)
        way = last.hips - first.hips
        way_m = min(math.hypot(*way), math.dist(first.neck, last.neck))
        if way_m < max(least_m, 1.3 * longest_step_m) or abs(way @ line) > _STEEPEST_WALK * way_m:
            continue
        if abs(way @ last.across) > _MOST_SIDEWAYS * way_m:
            continue
        # Someone who lies still seems to travel too, when the sensor does.
        seen_m = [stride_m for stride_m in strides if not math.isnan(stride_m)]
        if len(seen_m) > 1:
            stepped = max(seen_m) - min(seen_m) > min(way_m / 2, _STEP_M)
            if stepped and (not strictly or min(max(seen_m), -min(seen_m)) > _STEP_M / 2):
                return True
        elif way_m > _LEGLESS_WALK_M and not (moving or strictly):
            return True
    return False


def _cannot_be_lying(run: Sequence[Stance], confirmed: bool) -> bool:
    """Whether no sensor that is mounted as usual would see someone lie or lean like this."""
    last = run[-1]
    if not last.has_legs:
        # A trunk alone can lean any way, but it does not stay upside down, or high in the air.
        unlikely = last.line[2] < -_cos(35) or last.hips[2] > _HIGHEST_HIPS_M
        return unlikely and not confirmed and len(run) > 2 and last.sensor_height_m > 0
    if not _stands_if_upright(last) or last.sensor_height_m > HIGHEST_MOUNT_M:
        return False
    flat = np.abs(_USUAL_UPS @ last.line) < _FLAT_SIN
    return not (flat & (_USUAL_UPS @ last.hips < -LOWEST_MOUNT_M)).any()


def _toppled_from(past: Sequence[Stance], up: Floats) -> list[Stance]:
    """The stances of a body that was straight and steady, and now swings or sinks over its feet.

    Someone who lies and sits up leaves their hips where they were.
    """
    last = past[-1]
    for end in range(len(past) - 1, 1, -1):
        before = past[end - 1]
        if last.stamp_ns - before.stamp_ns > _TOPPLE_NS:
            break
        neck_m, hips = math.dist(before.neck, last.neck), last.hips - before.hips
        swings = math.hypot(*hips) > _SWUNG_M and math.dist(before.feet, last.feet) < neck_m / 2
        sinks = -hips @ before.line > _SUNK_M and last.bend_rad > before.bend_rad + _FOLD_RAD
        if (
            last.has_legs
            and neck_m > _TOPPLED_NECK_M
            and (swings or sinks)
            and not before.across @ last.across < _SAME_FACING_COS
            and before.line @ up < _OTHER_UP_COS
            and _stands_if_upright(before)
            and not _may_be_rising(before, last, up)
            and len(run := _upright_run(past[:end])) > 1
            and min(stance.bend_rad for stance in run) < _VERY_STRAIGHT_RAD
        ):
            return run
    return []


def _may_be_rising(before: Stance, last: Stance, up: Floats) -> bool:
    way = last.neck - before.neck
    way_m = math.hypot(*way)
    lay = abs(before.line @ up) < _FLAT_SIN and before.hips @ up < -_BELOW_SENSOR_M
    unhurried = to_ns(way_m / _FASTEST_RISE_M_S) > last.stamp_ns - before.stamp_ns
    return bool(lay and unhurried and way @ up > _RISING * way_m)


def _got_up(run: Sequence[Stance], past: Sequence[Stance], toppled_ns: int) -> bool:
    """Whether what was taken for a fall has ended, much later, with standing by a usual up."""
    return (
        _STEADY_STANCES <= len(run) < len(past)
        and run[0].stamp_ns - toppled_ns > _FALL_NS
        and _stands_if_upright(run[-1])
        and bool((_USUAL_UPS @ run[-1].line).max() > _SAME_LINE_COS)
    )


def _sensor_was_knocked(run: Sequence[Stance], up: Floats, height_m: float) -> bool:
    """Whether someone straight seems to lean in the air, and standing would explain it.

    A knock leaves the sensor's height as it was. A flat body proves nothing: it may be on a bed.
    """
    return len(run) >= _STEADY_STANCES and all(
        _stands_if_upright(stance)
        and abs(stance.line @ up) > _cos(60)
        and abs(stance.sensor_height_m - height_m) < _SAME_HEIGHT_M
        and abs(stance.feet @ up + height_m) > _OFF_FLOOR_M
        for stance in run[-_STEADY_STANCES:]
    )
