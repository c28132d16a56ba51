"""Joins pieces into scenes of one length, in which people do one thing after another."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from har_ros.evaluation.pretraining.made_up import (
    BACKWARDS,
    GESTURES,
    backwards,
    made_up,
    on_another_body,
    restyled,
    trimmed,
)
from har_ros.evaluation.pretraining.pieces import ANYTHING, BIT, Piece, bits
from har_ros.evaluation.vocabulary import OTHER
from har_ros.features.spherical import heading_rad, turned_back, widthwise
from har_ros.models.fusion.network.inputs import RATE_HZ
from har_ros.models.shared.arms import chest_axes
from har_ros.models.shared.trace import mirror
from har_ros.skeleton import Booleans, Floats, Integers, mid_hip
from har_ros.skeleton import Joint as J

FRAMES = 240
#: How often each class is drawn. Within a class, a set weighs the root of its number of pieces.
_SHARES = {
    OTHER: 50, "clap": 4.5, "drink": 4.5, "eat": 2.5, "get_up": 2, "lie_down": 3,
    "phone_call": 3.5, "pick_up": 5, "sit_down": 4, "stand_up": 4, "throw": 7, "walk": 4, "wave": 6,
}  # fmt: skip
#: Activities begin like other movement. For this long, not yet naming them is right too.
WAITS_S = {
    "clap": 0.3, "drink": 0.3, "eat": 0.4, "get_up": 0.6, "lie_down": 1.6, "phone_call": 0.7,
    "pick_up": 0.8, "sit_down": 0.5, "stand_up": 0.2, "throw": 0.25, "wave": 0.4,
}  # fmt: skip
#: The chance of each way to vary a piece, where it applies.
_MADE_UP, _ON_ANOTHER_BODY, _RESTYLED, _FALLEN, _TRIMMED = 0.45, 0.25, 0.5, 0.15, 0.15
#: The bodies that activities of the whole body are made up on.
_MADE_ON = {"pick_up": "calm", "lie_down": "seated"}
_PACE_SPREAD, _LONGEST_PAUSE_S = 0.2, 3.0
#: These can go on while nothing moves.
_LASTING = bits(["drink", "eat", "phone_call"])
_TRUNK_AND_LEGS = [J.NECK, J.LEFT_KNEE, J.RIGHT_KNEE]
_IDLE_JOINTS, _IDLE_M = [J.HEAD, J.TORSO, J.LEFT_WRIST, J.RIGHT_WRIST], 0.07


class Scenes(NamedTuple):
    """N scenes at `RATE_HZ`: positions `(N, FRAMES, 15, 3)`, and `(N, FRAMES)` right answers."""

    positions: Floats
    allowed: Integers
    idle: Booleans


class SceneMaker:
    """Draws scenes from the pieces of several sets."""

    def __init__(self, sets: Mapping[str, Sequence[Piece]], random: Generator) -> None:
        self._random = random
        groups: dict[str, dict[str, list[Piece]]] = defaultdict(lambda: defaultdict(list))
        for name, pieces in sets.items():
            for piece in pieces:
                groups[piece.label][name].append(piece)
                if piece.label in BACKWARDS:
                    groups[BACKWARDS[piece.label]][name].append(backwards(piece))
                if _is_calm(piece):
                    groups["calm"][name + str(_is_seated(piece))].append(piece)
                    if _is_seated(piece):
                        groups["seated"][name].append(piece)
        self._pieces = {label: list(by_set.values()) for label, by_set in groups.items()}
        self._labels = [label for label in _SHARES if label in groups or label in GESTURES]
        self._label_edges = np.cumsum([_SHARES[label] for label in self._labels])
        self._set_edges = {
            label: np.cumsum([len(pieces) ** 0.5 for pieces in by_set])
            for label, by_set in self._pieces.items()
        }

    def scenes(self, count: int) -> Scenes:
        positions, allowed = map(np.array, zip(*(self._scene() for _ in range(count)), strict=True))
        steady = uniform_filter1d(positions[:, :, _IDLE_JOINTS], 5, 1)
        frames = round(1.2 * RATE_HZ)
        reach_m = maximum_filter1d(steady, frames, 1) - minimum_filter1d(steady, frames, 1)
        return Scenes(positions, allowed, reach_m.max((2, 3)) < _IDLE_M)

    def _scene(self) -> tuple[Floats, Integers]:
        first = self._played(self._draw())
        positions, allowed = [first[0]], [first[1]]
        while sum(map(len, allowed)) < FRAMES:
            moves, right = self._played(self._draw())
            bridge, moves = _joined(positions[-1][-1], moves, self._random)
            legs = bridge[[0, -1]][:, _TRUNK_AND_LEGS] - mid_hip(bridge[[0, -1]])[:, None]
            either = BIT[OTHER] | allowed[-1][-1] | right[0]
            positions += [bridge, moves]
            is_new_posture = np.ptp(legs, 0).max() > 0.2
            allowed += [np.full(len(bridge), ANYTHING if is_new_posture else either), right]
        return np.concatenate(positions)[-FRAMES:], np.concatenate(allowed)[-FRAMES:]

    def _choose(self, edges: Floats) -> int:
        return int(edges.searchsorted(self._random.uniform(0, edges[-1])))

    def _recorded(self, label: str) -> Piece:
        pieces = self._pieces[label][self._choose(self._set_edges[label])]
        return pieces[self._random.integers(len(pieces))]

    def _body(self) -> Piece:
        return self._recorded("walk" if self._random.random() < 0.08 else "calm")

    def _draw(self) -> Piece:
        label, random = self._labels[self._choose(self._label_edges)], self._random
        can_be_made = label == OTHER or label in GESTURES
        if label in _MADE_ON and random.random() < _MADE_UP:
            return made_up(label, self._recorded(_MADE_ON[label]), random)
        if label not in self._pieces or (can_be_made and random.random() < _MADE_UP):
            return made_up(label, self._body(), random)
        piece = self._recorded(label)
        if label != OTHER and random.random() < _TRIMMED:
            piece = trimmed(piece)
        if (can_be_made or label == "eat") and random.random() < _ON_ANOTHER_BODY:
            return on_another_body(piece, self._body())
        return piece

    def _played(self, piece: Piece) -> tuple[Floats, Integers]:
        """The piece at a pace of its own, often mirrored, between two pauses."""
        random, (own_s, _) = self._random, piece.trace
        pace, allowed = np.exp(random.normal(0, _PACE_SPREAD)), piece.allowed
        if piece.label == "walk":
            pace *= random.uniform(0.55, 1.1)
        if piece.label == "lie_down" and random.random() < _FALLEN:
            # Going down within a second is a fall.
            pace = np.ptp(own_s[allowed & BIT["lie_down"] > 0]) / random.uniform(0.9, 1.5)
            allowed = np.full_like(allowed, BIT[OTHER] | BIT["walk"])
        before_s, after_s = random.uniform(0, _LONGEST_PAUSE_S, 2) * (random.random(2) < 0.5)
        first_s = -before_s - random.random() / RATE_HZ
        times_s = np.arange(first_s, own_s[-1] / pace + after_s, 1 / RATE_HZ) * pace
        times_s += 0.12 * np.sin(times_s * random.uniform(0, 2.5) + random.uniform(0, 7))
        right = allowed[np.minimum(own_s.searchsorted(times_s), len(own_s) - 1)]
        paused_s = np.maximum(-times_s, times_s - own_s[-1]) / pace
        right[paused_s > 0] |= BIT[OTHER]
        right[paused_s > 0.5] &= BIT[OTHER] | _LASTING
        sure = np.flatnonzero(right == BIT[piece.label])
        waiting = min(round(WAITS_S.get(piece.label, 0) * RATE_HZ), len(sure) * 2 // 3)
        right[sure[:waiting]] |= BIT[OTHER]
        positions = piece.trace.at(times_s)
        if random.random() < _RESTYLED:
            positions = restyled(positions, random)
        return mirror(positions) if random.random() < 0.5 else positions, right


def _joined(pose: Floats, moves: Floats, random: Generator) -> tuple[Floats, Floats]:
    """A way from a pose to the start of a movement, which is moved to where the pose is."""
    headings_rad = heading_rad(widthwise(np.array([pose, moves[0]])))
    turn_rad = headings_rad[1] - headings_rad[0] + random.normal(0, 0.2)
    moves = turned_back(moves - mid_hip(moves[0]), turn_rad) + mid_hip(pose)
    moves[..., 2] += pose[:, 2].min() - moves[0, :, 2].min()
    frames = 2 + int(np.abs(moves[0] - pose).max() * random.uniform(1, 2.5) * RATE_HZ)
    shares = (1 - np.cos(np.linspace(0, np.pi, frames, dtype=np.float32))) / 2
    return pose + shares[:, None, None] * (moves[0] - pose), moves


def _is_calm(piece: Piece) -> bool:
    """Whether an upright body keeps its trunk and legs still and its hands low."""
    positions = piece.trace.positions
    wrists_z = positions[:, [J.LEFT_WRIST, J.RIGHT_WRIST], 2]
    return bool(
        (piece.allowed == BIT[OTHER]).all()
        and np.ptp(positions[:, _TRUNK_AND_LEGS], 0).max() < 0.2
        and chest_axes(positions[:1])[0, 2, 2] > 0.85
        and (wrists_z < positions[:, [J.TORSO], 2] + 0.1).all()
    )


def _is_seated(piece: Piece) -> bool:
    pose = piece.trace.positions[0]
    return bool(pose[J.LEFT_HIP, 2] - pose[J.LEFT_KNEE, 2] < 0.25)
