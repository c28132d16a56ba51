"""The lines of one body, in axes whose up is not known, from whatever joints there are."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import Floats, Frame, Joint
from har_ros.skeleton import quaternions as quat

_LEFT = np.array([Joint.LEFT_SHOULDER, Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE])
_RIGHT = np.array([Joint.RIGHT_SHOULDER, Joint.RIGHT_HIP, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE])
#: From the neck to the ankles, in lengths from neck to hips, and from neck to torso.
_TRUNKS, _HALF_TRUNKS = 2.8, 5.6
_SMALLEST_M = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class Stance:
    """Points and unit vectors `(3,)`.

    Attributes:
        line: From the feet to the neck, or along the trunk if the legs are lost.
        feet: Where they would be on straight legs, if they are lost.
        across: From the right shoulder or hip to the left. NaN if neither pair is seen.
        stride: From the right ankle or knee to the left. NaN if neither pair is seen.
        bend_rad: The most that trunk, thighs or shins leave the line. 0 if the legs are lost.
    """

    line: Floats
    trunk: Floats
    shins: Floats
    neck: Floats
    hips: Floats
    feet: Floats
    across: Floats
    stride: Floats
    bend_rad: float
    has_legs: bool
    stamp_ns: int

    @classmethod
    def of(cls, body: Floats, stamp_ns: int) -> Stance | None:
        """From joints `(20, 3)`; None if there is no trunk, or it is too small for a person's."""
        left, right = body[_LEFT], body[_RIGHT]
        middles, spans = (left + right) / 2, left - right
        shoulders, hips, knees, ankles = np.where(np.isnan(middles), np.fmin(left, right), middles)
        neck = _first_seen(body[Joint.NECK], shoulders, body[Joint.HEAD])
        has_legs = not math.isnan(hips[0] + knees[0] + ankles[0])
        if has_legs:
            feet = ankles
        elif math.isnan(hips[0]):
            hips = 2 * body[Joint.TORSO] - neck
            feet = neck + _HALF_TRUNKS * (body[Joint.TORSO] - neck)
        else:
            feet = neck + _TRUNKS * (hips - neck)
        across = _first_seen(spans[0], spans[1])
        lines = quat.unit(np.array([neck - feet, neck - hips, hips - knees, knees - feet, across]))
        if math.isnan(lines[1, 0]) or not math.dist(neck, feet) > _SMALLEST_M:
            return None
        cosine = float((lines[1:4] @ lines[0]).min()) if has_legs else 1.0
        if math.isnan(cosine):
            return None
        stride = _first_seen(spans[3], spans[2])
        bend_rad = math.acos(min(max(cosine, -1), 1))
        line, trunk, _, shins, across = lines
        return cls(
            line, trunk, shins, neck, hips, feet, across, stride, bend_rad, has_legs, stamp_ns
        )

    @property
    def stride_m(self) -> float:
        """How far the left leg is ahead of the right."""
        return float(self.stride @ quat.cross(self.across, self.line))

    @property
    def sensor_height_m(self) -> float:
        """How far the sensor is above the floor, if this person stands."""
        return -float(self.line @ self.feet)


def stances_in(frame: Frame, turn: Floats | None = None) -> list[Stance | None]:
    """Each body's, from the joints that the sensor has any trust in. `turn` is a matrix."""
    bodies = np.where(frame.bodies.confidence[..., None] > 0, frame.bodies.positions, np.nan)
    return [
        Stance.of(body, frame.stamp_ns) for body in (bodies if turn is None else bodies @ turn.T)
    ]


def _first_seen(*points: Floats) -> Floats:
    return next((point for point in points if not math.isnan(point[0])), points[0])
