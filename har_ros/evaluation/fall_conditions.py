"""The ways in which a recording is changed before the fall alerts are scored on it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median

import numpy as np

from har_ros.sensors.moving_base import Viewpoint, driving, panning, seen_from
from har_ros.skeleton import Bodies, Booleans, Floats, Frame, mid_hip, to_ns
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat
from har_ros.tracking.posture import PosturePoints

HOLD_S = 5
_HOLD_RATE_HZ, _HOLD_JITTER_M = 30, 0.01
_LEGS = (J.LEFT_KNEE, J.RIGHT_KNEE, J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_FOOT, J.RIGHT_FOOT)
_LOWER_BODY = (*_LEGS, J.LEFT_HIP, J.RIGHT_HIP, J.PELVIS)
_FLICKER_SHARE, _FLICKER_NS = 0.3, to_ns(0.3)


@dataclass(frozen=True, slots=True)
class Condition:
    """One change.

    Attributes:
        change: Takes the frames and the stamp of the landing.
        falls_only: It needs a landing, which other recordings do not have.
        turns_sensor: Any pitch that was given no longer holds.
        holds_falls: A fall's last pose is held first, so that `on_floor` has time to come.
    """

    change: Callable[[Sequence[Frame], int], Iterable[Frame]]
    falls_only: bool = False
    turns_sensor: bool = False
    holds_falls: bool = True


def held(frames: Iterable[Frame], seconds: float = HOLD_S) -> Iterator[Frame]:
    """The frames, and then the last of them again and again with a centimetre of jitter."""
    last = None
    for last in frames:
        yield last
    random = np.random.default_rng(0)
    for tick in range(1, round(seconds * _HOLD_RATE_HZ) + 1):
        if last:
            jittered = random.normal(last.bodies.positions, _HOLD_JITTER_M)
            stamp_ns = last.stamp_ns + to_ns(tick / _HOLD_RATE_HZ)
            yield replace(_with_positions(last, jittered), stamp_ns=stamp_ns)


def without_joints(frames: Iterable[Frame], joints: Sequence[int]) -> Iterator[Frame]:
    """The frames with some joints lost throughout."""
    lost = np.isin(np.arange(len(J)), joints)
    return (_losing(frame, lost) for frame in frames)


def rolled(frames: Iterable[Frame], angle_deg: float) -> Iterator[Frame]:
    """As seen by a sensor that is turned about its own axis, and does not say so."""
    turn = quat.about(np.array([1.0, 0, 0]), math.radians(angle_deg))
    return (replace(f, bodies=f.bodies.moved(turn), floor=None, sensor_pose=None) for f in frames)


def _with_positions(frame: Frame, positions: Floats) -> Frame:
    return replace(frame, bodies=replace(frame.bodies, positions=positions.astype(np.float32)))


def _losing(frame: Frame, lost: Booleans) -> Frame:
    bodies = frame.bodies
    positions = np.where(lost[:, None], np.float32("nan"), bodies.positions)
    bodies = Bodies(positions, bodies.orientations, bodies.measured, bodies.confidence * ~lost)
    return replace(frame, bodies=bodies)


def _flickering(frames: Iterable[Frame]) -> Iterator[Frame]:
    random, spell, lost = np.random.default_rng(0), None, np.zeros(len(J), bool)
    for frame in frames:
        if spell != (spell := frame.stamp_ns // _FLICKER_NS):
            lost = random.random(len(J)) < _FLICKER_SHARE
        yield _losing(frame, lost)


def _thinned(frames: Iterable[Frame], rate_hz: float) -> Iterator[Frame]:
    last_ns = None
    for frame in frames:
        if last_ns is None or abs(frame.stamp_ns - last_ns) > to_ns(0.9 / rate_hz):
            last_ns = frame.stamp_ns
            yield frame


def _scaled(frames: Sequence[Frame], stature_m: float) -> Iterable[Frame]:
    """Everything grown or shrunk about the first person's feet, so that they are that tall."""
    bodies = (frame.bodies.positions[0] for frame in frames if frame.ids)
    figures = [PosturePoints.of(body) for body in islice(bodies, 30)]
    whole = [figure for figure in figures if not math.isnan(figure.stature_m + figure.leg[2][2])]
    if not whole:
        return frames
    feet, scale = np.array(whole[0].leg[2]), stature_m / median(f.stature_m for f in whole)
    return (_with_positions(f, feet + scale * (f.bodies.positions - feet)) for f in frames)


def _roaming(time_s: float) -> Viewpoint:
    return replace(driving()(time_s), yaw_rad=panning()(time_s).yaw_rad)


def _pitched(angle_deg: float) -> Condition:
    view = Viewpoint(pitch_rad=math.radians(angle_deg))
    return Condition(
        lambda frames, _: seen_from(frames, view, with_pose=False, with_floor=False),
        turns_sensor=True,
    )


def _hip_centred(frame: Frame) -> Frame:
    positions = frame.bodies.positions
    return replace(_with_positions(frame, positions - mid_hip(positions)[:, None]), floor=None)


def _hidden(frames: Iterable[Frame], start_ns: int, seconds: float) -> Iterator[Frame]:
    """Nobody is seen for a time, and then everyone has a new id."""
    for frame in frames:
        if frame.stamp_ns < start_ns:
            yield frame
        elif frame.stamp_ns < start_ns + to_ns(seconds):
            yield Frame(frame.stamp_ns)
        else:
            yield replace(frame, ids=tuple((person + 100) % 2**64 for person in frame.ids))


def _paused(frames: Iterable[Frame], start_ns: int, seconds: float) -> Iterator[Frame]:
    return (frame for frame in frames if not 0 <= frame.stamp_ns - start_ns < to_ns(seconds))


def _slowed(frames: Iterable[Frame], landed_ns: int, times: int) -> Iterator[Frame]:
    """Everything up to the landing takes longer."""
    for frame in frames:
        yield replace(
            frame, stamp_ns=frame.stamp_ns + (times - 1) * min(frame.stamp_ns - landed_ns, 0)
        )


def _lost(*joints: int) -> Condition:
    return Condition(lambda frames, _: without_joints(frames, joints))


def _around_landing(change: Callable[[Sequence[Frame], int], Iterable[Frame]]) -> Condition:
    return Condition(change, falls_only=True)


def _both(first: Condition, then: Condition) -> Condition:
    return Condition(
        lambda frames, ns: then.change(list(first.change(frames, ns)), ns),
        first.falls_only or then.falls_only,
        first.turns_sensor or then.turns_sensor,
    )


CONDITIONS = {
    "as recorded": Condition(lambda frames, _: frames, holds_falls=False),
    f"last pose held {HOLD_S} s": Condition(lambda frames, _: held(frames), holds_falls=False),
    "15 frames a second": Condition(lambda frames, _: _thinned(frames, 15)),
    "10 frames a second": Condition(lambda frames, _: _thinned(frames, 10)),
    "5 frames a second": Condition(lambda frames, _: _thinned(frames, 5)),
    "robot moving": Condition(lambda frames, _: seen_from(frames, _roaming)),
    "body 1.4 m": Condition(lambda frames, _: _scaled(frames, 1.4)),
    "body 2.0 m": Condition(lambda frames, _: _scaled(frames, 2.0)),
    "head lost": _lost(J.HEAD),
    "head and neck lost": _lost(J.HEAD, J.NECK),
    "one hip lost": _lost(J.LEFT_HIP),
    "legs hidden": _lost(*_LEGS),
    "upper body only": _lost(*_LOWER_BODY),
    "joints come and go": Condition(lambda frames, _: _flickering(frames)),
    "already down": _around_landing(
        lambda frames, ns: (frame for frame in frames if frame.stamp_ns > ns + to_ns(1))
    ),
    "lost before landing": _around_landing(
        lambda frames, ns: _hidden(frames, ns - to_ns(0.2), 1e6)
    ),
    "new id after 1 s": _around_landing(lambda frames, ns: _hidden(frames, ns - to_ns(0.8), 1)),
    "pause of 1.1 s": _around_landing(lambda frames, ns: _paused(frames, ns - to_ns(0.8), 1.1)),
    "three times as slow": _around_landing(lambda frames, ns: _slowed(frames, ns, 3)),
    "sensor pitched 25°": _pitched(25),
    "sensor pitched 50°": _pitched(50),
    "sensor on its side": Condition(lambda frames, _: rolled(frames, 90), turns_sensor=True),
    "sensor upside down": Condition(lambda frames, _: rolled(frames, 180), turns_sensor=True),
    "hip-centred": Condition(lambda frames, _: map(_hip_centred, frames)),
}
CONDITIONS |= {
    f"{first}, {then}": _both(CONDITIONS[first], CONDITIONS[then])
    for first, then in (
        ("sensor pitched 25°", "legs hidden"),
        ("sensor pitched 25°", "already down"),
        ("already down", "legs hidden"),
    )
}
