"""Pieces that nobody recorded: new gestures, and old ones played backwards or on another body.

Made-up near misses alone would teach the network that whatever looks made up is nothing, so some
activities are made up in the same way.
"""

import numpy as np
from numpy.random import Generator

from har_ros.evaluation.pretraining.pieces import BIT, Piece, bits, labelled, part_of
from har_ros.evaluation.vocabulary import OTHER
from har_ros.models.shared.arms import Key, chest_axes, gesture
from har_ros.models.shared.near_misses import near_miss
from har_ros.models.shared.stooping import stoop
from har_ros.models.shared.trace import Trace
from har_ros.skeleton import Floats, mid_hip
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

#: Played backwards, the first becomes the second.
BACKWARDS = {
    "sit_down": "stand_up",
    "stand_up": "sit_down",
    "lie_down": "get_up",
    "get_up": "lie_down",
    "pick_up": "pick_up",
}
_SHOULDERS = (J.LEFT_SHOULDER, J.RIGHT_SHOULDER)
_HEAD_AND_ARMS = {J.NECK: [int(J.HEAD)]} | {joint: [joint + 1, joint + 2] for joint in _SHOULDERS}
#: The right arm's keys and the left arm's. The activity runs from the first key to the last.
_Made = tuple[list[Key], list[Key]]


def _wave(random: Generator) -> _Made:
    if random.random() < 0.25:
        return _wide_wave(random)
    up = random.uniform(-0.03, 0.45)
    centre = Key(*random.uniform((0.4, 0.08, 0.2, up, 0.2), (0.9, 0.4, 0.48, up, 1.2)))
    swing_m, half_s = 0.035 * 7 ** random.random(), random.uniform(0.15, 0.35)
    half_s *= 1 + 3 * swing_m
    keys = [centre]
    for count in range(random.integers(4, 10)):
        out = centre.out + swing_m * (-1) ** count * random.uniform(0.8, 1.2)
        keys.append(centre._replace(after_s=half_s, out=out, up=up - 0.6 * max(out - 0.4, 0)))
    return keys, keys * (random.random() < 0.15)


def _wide_wave(random: Generator) -> _Made:
    """The whole arm swings overhead."""
    reach_m, forward, half_s = random.uniform((0.38, 0.0, 0.3), (0.55, 0.3, 0.7))
    inner_rad, outer_rad = random.uniform((-0.5, 0.6), (0.2, 1.5))
    turns_rad = np.arange(random.integers(3, 8) * 4 + 1) * np.pi / 4
    angles_rad = outer_rad + (inner_rad - outer_rad) * (1 - np.cos(turns_rad)) / 2
    keys = [
        Key(half_s / 4, forward, 0.18 + reach_m * np.sin(angle), reach_m * np.cos(angle), 1.2)
        for angle in angles_rad
    ]
    keys[0] = keys[0].held(random.uniform(0.4, 0.9))
    return keys, keys * (random.random() < 0.4)


def _clap(random: Generator) -> _Made:
    closed = Key(*random.uniform((0.4, 0.2, 0.01, -0.3, 0), (0.8, 0.45, 0.09, 0.12, 0.8)))
    swing_m = random.uniform(0.05, 0.25)
    half_s = random.uniform(0.1, 0.22) * (1 + 3 * swing_m)
    apart = closed._replace(after_s=half_s, out=closed.out + swing_m)
    keys = [apart.held(closed.after_s), *[closed.held(half_s), apart] * random.integers(2, 8)]
    return keys, keys


def _throw(random: Generator) -> _Made:
    wound = Key(*random.uniform((0.5, -0.2, 0.2, 0.03, 0.3), (1.0, 0.12, 0.45, 0.38, 1.4)))
    release = Key(*random.uniform((0.15, 0.4, 0.05, -0.05, 0.2), (0.35, 0.55, 0.3, 0.3, 0.9)))
    after = Key(*random.uniform((0.15, 0.3, -0.05, -0.35, 0), (0.35, 0.5, 0.25, -0.1, 0.5)))
    return [wound, wound.held(random.uniform(0.02, 0.3)), release, after], []


def _phone_call(random: Generator) -> _Made:
    ear = Key(*random.uniform((0.6, 0.02, 0.08, 0.04, 0), (1.3, 0.14, 0.19, 0.19, 1.3)))
    return [ear, ear.held(random.uniform(1.2, 5))], []


def _drink(random: Generator) -> _Made:
    lips = Key(*random.uniform((0.7, 0.15, 0.0, 0.03, 0.1), (1.3, 0.22, 0.09, 0.11, 0.7)))
    tipped = Key(
        *np.add(lips, random.uniform((-0.2, -0.04, -0.02, 0.04, 0.1), (0.1, 0.04, 0.05, 0.24, 0.8)))
    )
    return [lips, tipped, tipped.held(random.uniform(0.2, 1.5)), lips.held(0.5)], []


GESTURES = {
    "clap": _clap,
    "drink": _drink,
    "phone_call": _phone_call,
    "throw": _throw,
    "wave": _wave,
}


def made_up(label: str, body: Piece, random: Generator) -> Piece:
    """One of `GESTURES`, or a near miss, on a calm body."""
    if label == OTHER:
        trace = near_miss(body.trace, random)
        return Piece(trace, _allowed_on(body, trace, BIT[OTHER]), OTHER)
    if label == "pick_up":
        trace = stoop(body.trace, random, reaching=True)
        return next(labelled(trace, [label]))
    if label == "lie_down":
        return next(labelled(_lying_down(body.trace, random), [label]))
    right, left = GESTURES[label](random)
    trace = gesture(body.trace, right, left, random.uniform(0.5, 1.1))
    arrivals_s = np.cumsum([key.after_s for key in right])
    allowed = _allowed_on(body, trace, BIT[OTHER] | BIT[label])
    allowed[trace.times_s < arrivals_s[0] / 3] &= ~BIT[label]
    inside = (trace.times_s >= arrivals_s[0]) & (trace.times_s <= arrivals_s[-1])
    allowed[inside] = BIT[label]
    return Piece(trace, allowed, label)


def _lying_down(seated: Trace, random: Generator) -> Trace:
    """On a bed or a sofa: sideways or backwards, with the legs following some of the way."""
    times_s = np.arange(-0.5, (length_s := random.uniform(2, 4.5)) + 1, 0.04)
    positions = seated.at(times_s + 0.5)
    forward, right, _ = chest_axes(positions[:1])[0]
    side_rad = random.uniform(-1.8, 1.8)
    axis = np.cos(side_rad) * right + np.sin(side_rad) * forward
    done = (1 - np.cos(np.pi * np.clip(times_s / length_s, 0, 1))) / 2
    shares = np.ones(positions.shape[1])
    shares[[J.LEFT_KNEE, J.LEFT_ANKLE, J.RIGHT_KNEE, J.RIGHT_ANKLE]] = random.uniform(0.2, 1)
    turns = quat.about(axis, np.outer(done * random.uniform(1.1, 1.55), shares))
    hips = mid_hip(positions)[:, None]
    positions[:] = hips + quat.rotate(turns, positions - hips)
    return Trace(times_s + 0.5, positions)


def on_another_body(piece: Piece, body: Piece) -> Piece:
    """The arms and head of one piece on the trunk and legs of a calm one."""
    times_s, own = piece.trace
    positions = body.trace.at(times_s)
    turn = chest_axes(own).mean(0).T @ chest_axes(positions)
    for root, ends in _HEAD_AND_ARMS.items():
        positions[:, ends] = positions[:, [root]] + (own[:, ends] - own[:, [root]]) @ turn
    walks = _allowed_on(body, piece.trace, 0) * (piece.allowed & BIT[OTHER] > 0)
    return Piece(Trace(times_s, positions), piece.allowed | walks, piece.label)


def restyled(positions: Floats, random: Generator) -> Floats:
    """The arms held a little differently throughout, and moved more or less widely."""
    result, width = positions.copy(), random.uniform(0.75, 1.15)
    for shoulder in _SHOULDERS:
        bones = np.diff(positions[:, shoulder : shoulder + 3], axis=1)
        lengths_m = np.linalg.norm(bones, axis=-1, keepdims=True)
        bones += (width - 1) * (bones - bones.mean(0)) + random.normal(0, 0.03, (2, 3))
        bones *= lengths_m / (np.linalg.norm(bones, axis=-1, keepdims=True) + 1e-6)
        result[:, shoulder + 1 : shoulder + 3] = positions[:, [shoulder]] + bones.cumsum(1)
    return result


def trimmed(piece: Piece) -> Piece:
    """The activity alone, as when someone stops short just before it and just after."""
    sure = np.flatnonzero(piece.allowed == BIT[piece.label])
    if len(sure) < 2:
        return piece
    rows = slice(sure[0], sure[-1] + 1)
    return Piece(part_of(piece.trace, rows), piece.allowed[rows], piece.label)


def backwards(piece: Piece) -> Piece:
    """A change of posture as its opposite."""
    times_s, positions = piece.trace
    allowed = piece.allowed & ~bits(BACKWARDS)
    for before, after in BACKWARDS.items():
        allowed |= (piece.allowed & BIT[before] > 0) * BIT[after]
    trace = Trace(times_s[-1] - times_s[::-1], positions[::-1])
    return Piece(trace, allowed[::-1], BACKWARDS[piece.label])


def _allowed_on(body: Piece, trace: Trace, classes: int) -> np.ndarray:
    return np.full(len(trace.times_s), classes | (BIT["walk"] if body.label == "walk" else 0))
