"""What the pose network says of one person, and the part of a picture that it is shown."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from har_ros.skeleton import Booleans, Floats

#: A body's clarity: beyond doubt, usable as it is, and the least that is ever believed.
CLEAR, FAIR, FAINT = 0.65, 0.5, 0.3
#: The landmark network was trained with this much room round a body.
_MARGIN = 1.25
#: How far a body reaches beyond its joints, as a share of its crop.
_FLESH = 0.06
_FEWEST_PARTS = 4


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
#: The line of someone who stands.
CHAIN = np.array([part.pair for part in (Mark.SHOULDER, Mark.HIP, Mark.KNEE, Mark.ANKLE)])
_PARTS = np.array([Mark.NOSE, Mark.NOSE, *Mark.EAR.pair, *TRUNK, *LIMBS]).reshape(-1, 2)
_SPINE = _PARTS[[0, 2, 3]]


class Outline(NamedTuple):
    """Everything within `margin` pixels of the hull of some points `(N, 2)`."""

    points: Floats
    margin: float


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


@dataclass(frozen=True, eq=False)
class Landmarks:
    """33 points of one body.

    Attributes:
        pixels: `(33, 2)`, which may lie outside the picture.
        metres: `(33, 3)` about the hips: right, down and away, as seen along the ray to the hips.
        visibility: `(33,)`, the chance that a point is in the picture and not hidden.
        peaks: `(33,)` from 0 to 1, how clearly the network's heat map shows each point there.
        inside: `(33,)`, true for the points within the picture.
        presence: The chance that the crop held a person.
        crop: Where to look for the same body again.
    """

    pixels: Floats
    metres: Floats
    visibility: Floats
    peaks: Floats
    inside: Booleans
    presence: float
    crop: Crop

    @cached_property
    def clarity(self) -> float:
        """From 0 to 1: how clearly the parts in the picture show, each on its better side."""
        parts = self.inside[_PARTS].any(1)
        return float(self.peaks[_PARTS].max(1) @ parts / max(parts.sum(), _FEWEST_PARTS))

    @property
    def face_clarity(self) -> float:
        return float(self.peaks[: Mark.SHOULDER].mean())

    @property
    def is_upright(self) -> bool:
        """Standing; or, with the legs out of view, anything but leaning far."""
        chain = self.metres[CHAIN if self.inside[Mark.KNEE.pair].any() else CHAIN[:2]].mean(1)
        length_m = np.linalg.norm(np.diff(chain, axis=0), axis=1).sum()
        return bool(chain[-1, 1] - chain[0, 1] > 0.8 * length_m)

    @cached_property
    def trunk(self) -> Floats:
        """The pixel in the middle of the trunk."""
        return self.pixels[TRUNK].mean(0)

    @property
    def outline(self) -> Outline:
        return Outline(self.pixels, _FLESH * self.crop.side)

    def distance(self, other: Landmarks) -> float:
        """How far two bodies' heads and trunks are apart, as a share of the larger crop."""
        apart = np.hypot(*(self.pixels - other.pixels)[_SPINE].mean(1).T)
        return float(apart.mean()) / max(self.crop.side, other.crop.side)
