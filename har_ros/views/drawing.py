"""Stick figures as lines on a canvas, for pages and animations alike."""

from typing import NamedTuple

import numpy as np

from har_ros.skeleton import BONES, JOINT_NAMES, Floats, Joint

#: The colours of a figure's sides, which stay apart for colour-blind readers.
SIDE_COLOURS = {"left": "#0072b2", "right": "#d55e00", "middle": "#66717e"}

# From beside and above: seen from the front, a sitting body looks short and a falling one a dot.
_TURN_RAD, _RISE_RAD = np.radians(40), np.radians(12)
_HEAD_RADIUS_M = 0.09

_COLOURS = [
    SIDE_COLOURS.get(JOINT_NAMES[end].split("_")[0], SIDE_COLOURS["middle"]) for _, end in BONES
]


class Stick(NamedTuple):
    """One bone, as `(x1, y1, x2, y2)` in pixels."""

    colour: str
    ends: tuple[float, ...]


class StickFigure(NamedTuple):
    """One body: its bones, far ones first, and its head as `(x, y, radius)` unless that is lost."""

    sticks: list[Stick]
    head: tuple[float, ...] | None


class Canvas:
    """A picture that takes in all of some levelled poses, from the way that they mostly face."""

    def __init__(self, poses: Floats, width: int, height: int, margin_m: float = 0.15) -> None:
        self.width, self.height = width, height
        shoulders = poses[:, Joint.LEFT_SHOULDER] - poses[:, Joint.RIGHT_SHOULDER]
        left_x, left_y, _ = np.nansum(shoulders, 0)
        bearing_rad = np.arctan2(left_x, -left_y) + _TURN_RAD
        self._away = np.array([np.cos(bearing_rad), np.sin(bearing_rad), 0])
        rightward = np.array([np.sin(bearing_rad), -np.cos(bearing_rad), 0])
        downward = -np.sin(_RISE_RAD) * self._away - [0, 0, np.cos(_RISE_RAD)]
        self._projection = np.stack([rightward, downward], 1)
        points = poses.reshape(-1, 3) @ self._projection
        points = points[~np.isnan(points).any(1)]
        # Percentiles, so that one wild joint does not shrink everyone to a speck.
        low, high = np.percentile(points, [0.2, 99.8], axis=0) if len(points) else np.zeros((2, 2))
        size = np.array([width, height])
        self._pixels_per_m = float((size / (high - low + 2 * margin_m)).min())
        self._origin = size / 2 - (low + high) / 2 * self._pixels_per_m

    def pixels(self, points: Floats) -> Floats:
        """Where points `(..., 3)` fall in the picture, `(..., 2)`."""
        return np.round(points @ self._projection * self._pixels_per_m + self._origin, 1)

    def figure(self, pose: Floats) -> StickFigure:
        """The figure of one pose `(joints, 3)`. Bones with a lost or lacking joint are left out."""
        pixels, depths = self.pixels(pose).tolist(), pose @ self._away
        seen = set(np.flatnonzero(~np.isnan(depths)).tolist())
        bones = sorted(
            (-depths[start] - depths[end], Stick(colour, (*pixels[start], *pixels[end])))
            for (start, end), colour in zip(BONES, _COLOURS, strict=True)
            if start in seen and end in seen
        )
        head = (*pixels[Joint.HEAD], round(_HEAD_RADIUS_M * self._pixels_per_m, 1))
        return StickFigure([stick for _, stick in bones], head if Joint.HEAD in seen else None)
