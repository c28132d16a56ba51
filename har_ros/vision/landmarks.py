"""What the pose network says of one person, and the part of a picture that it is shown."""

from __future__ import annotations

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from har_ros.skeleton import Floats

#: The landmark network was trained with this much room round a body.
_MARGIN = 1.25


class Mark(IntEnum):
    """The BlazePose landmarks that are used. Each right one follows its left one."""

    NOSE = 0
    EAR = 7
    SHOULDER = 11
    ELBOW = 13
    WRIST = 15
    LITTLE_FINGER = 17
    INDEX_FINGER = 19
    HIP = 23
    KNEE = 25
    ANKLE = 27
    TOES = 31

    @property
    def pair(self) -> list[int]:
        return [self, self + 1]


TRUNK = [*Mark.SHOULDER.pair, *Mark.HIP.pair]
LIMBS = [*Mark.ELBOW.pair, *Mark.WRIST.pair, *Mark.KNEE.pair, *Mark.ANKLE.pair]
BODY = [Mark.NOSE, *TRUNK, *LIMBS]


class Crop(NamedTuple):
    """A square of a picture, in pixels, whose top is turned clockwise from the picture's."""

    x: float
    y: float
    side: float
    turn_rad: float = 0.0

    @classmethod
    def of_body(cls, hips: Floats, top: Floats) -> Crop:
        """Centred on the hips, with the point above the head at the top."""
        right, down = (top - hips).tolist()
        side = 2 * _MARGIN * math.hypot(right, down)
        return cls(float(hips[0]), float(hips[1]), side, math.atan2(right, -down))

    @property
    def rotation(self) -> Floats:
        """`(2, 2)`, from the crop's axes to the picture's."""
        cos, sin = math.cos(self.turn_rad), math.sin(self.turn_rad)
        return np.array([[cos, -sin], [sin, cos]])

    def to_picture(self, shares: Floats) -> Floats:
        """`(N, 2)` pixels of points given from 0 to 1 across the crop."""
        return (shares - 0.5) @ self.rotation.T * self.side + (self.x, self.y)


class Landmarks(NamedTuple):
    """33 points of one body.

    Attributes:
        pixels: `(33, 2)`, which may lie outside the picture.
        metres: `(33, 3)` about the hips: right, down and away, as seen along the ray to the hips.
        visibility: `(33,)`, the chance that a point is in the picture and not hidden.
        peaks: `(33,)` from 0 to 1, how clearly the network's heat map shows each point there.
        presence: The chance that the crop held a person.
        crop: Where to look for the same body again.
    """

    pixels: Floats
    metres: Floats
    visibility: Floats
    peaks: Floats
    presence: float
    crop: Crop

    @property
    def clarity(self) -> float:
        """From 0 to 1: how clearly the joints show."""
        return float(self.peaks[BODY].mean())

    @property
    def box(self) -> Floats:
        """`(2, 2)`: the top left and bottom right of the body, with its flesh."""
        flesh = 0.05 * self.crop.side
        return np.array([self.pixels.min(0) - flesh, self.pixels.max(0) + flesh])

    def distance(self, other: Landmarks) -> float:
        """How far two bodies' heads and trunks are apart, as a share of the larger crop."""
        mine, theirs = (
            [marks.pixels[part].mean(0) for part in ([Mark.NOSE], TRUNK[:2], TRUNK[2:])]
            for marks in (self, other)
        )
        return sum(map(math.dist, mine, theirs)) / 3 / max(self.crop.side, other.crop.side)
