"""One person's last seconds as heights over time, with the tracker's glitches taken out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import NS_PER_S, Booleans, Floats, Joint, mid_hip, to_ns

WINDOW_NS = to_ns(3.0)
SPEED_SPAN_S = 0.25
#: A step between frames that is longer than this, at once and then in each second, is a glitch.
_STEP_DOWN, _STEP_SIDEWAYS = (0.04, 2.0), (0.25, 1.5)
LEAST_DROP = 0.14
#: Nobody falls whose hips are below this already.
_SEATED_HIPS = 0.14
_NEAR = 0.04
_HAND_LEAD_S, _PLANTED_HAND = 0.2, 0.16
#: A landing that is older than this has been judged already.
_FRESH_S = 1.3


@dataclass(frozen=True, slots=True, eq=False)
class Descent:
    """Series `(T,)` in statures: shares of the person's height. Heights are above their floor.

    Attributes:
        times_s: Up to 0, which is `end_ns`.
        trunk: The point midway between neck and hips.
        hand: The lower wrist.
        off_feet: How far the trunk is from being above the feet.
        credible: `(T - 1,)`, true for each step that a body could have made.
        points: `(4, T, 3)`, the head, trunk, hips and feet.
    """

    end_ns: int
    times_s: Floats
    head: Floats
    trunk: Floats
    hips: Floats
    feet: Floats
    hand: Floats
    off_feet: Floats
    credible: Booleans
    points: Floats

    @classmethod
    def of(
        cls, frames: Sequence[tuple[int, Floats]], floor_z: float, stature_m: float
    ) -> Descent | None:
        """From `(stamp_ns, levelled joints)`; None if too few of them hold a head and a trunk."""
        frames = [frame for frame in frames if frames[-1][0] - frame[0] <= WINDOW_NS]
        joints = (np.array([body for _, body in frames]) - (0, 0, floor_z)) / stature_m
        hips = mid_hip(joints)
        feet = joints[:, [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].mean(1)
        points = np.stack([joints[:, Joint.HEAD], (joints[:, Joint.NECK] + hips) / 2, hips, feet])
        whole = ~np.isnan(points[:3]).any((0, 2))
        if whole.sum() < 3:
            return None
        stamps_ns, points = np.array([stamp for stamp, _ in frames])[whole], points[:, whole]
        # A median of three removes one-frame jumps, and leaves a steady descent as it is.
        points[:, 1:-1] = np.sort([points[:, :-2], points[:, 1:-1], points[:, 2:]], 0)[1]
        head, trunk, hips, feet = points
        # Hidden feet are taken to be where the person last stood.
        stood = np.flatnonzero(trunk[:, 2] > trunk[:, 2].max() - LEAST_DROP)[-1]
        feet = np.where(np.isnan(feet), hips[stood] * (1, 1, 0), feet)

        times_s = (stamps_ns - stamps_ns[-1]) / NS_PER_S
        steps, steps_s = np.diff(trunk, axis=0), np.diff(times_s)
        credible = (np.abs(steps[:, 2]) < _STEP_DOWN[0] + _STEP_DOWN[1] * steps_s) & (
            np.hypot(*steps[:, :2].T) < _STEP_SIDEWAYS[0] + _STEP_SIDEWAYS[1] * steps_s
        )
        return cls(
            int(stamps_ns[-1]),
            times_s,
            head[:, 2],
            trunk[:, 2],
            hips[:, 2],
            feet[:, 2],
            np.fmin(joints[whole, Joint.LEFT_WRIST, 2], joints[whole, Joint.RIGHT_WRIST, 2]),
            np.hypot(*(trunk - feet)[:, :2].T),
            credible,
            np.array([head, trunk, hips, feet]),
        )

    @property
    def start(self) -> int:
        """The last frame before the trunk came down."""
        before = self.trunk[: self.trunk.argmin() + 1]
        return int(np.flatnonzero(before > before.max() - _NEAR / 2)[-1])

    @property
    def landing(self) -> int:
        """The first frame after `start` at which the trunk was about as low as it ended."""
        return self.start + int(np.argmax(self.trunk[self.start :] < self.trunk[-1] + _NEAR / 2))

    @property
    def travel(self) -> float:
        """How far the trunk went over the floor between `start` and `landing`."""
        return math.dist(*self.points[1, [self.start, self.landing], :2])

    @property
    def reshaping(self) -> float:
        """The greatest change of a distance within the body, between `start` and the end."""
        points = self.points[:, [self.start, -1]]
        distances = np.linalg.norm(points[:, None] - points, axis=-1)
        return float(np.abs(np.diff(distances)).max())

    def speeds(self, heights: Floats) -> Floats:
        """Downward speed over the quarter second up to each frame."""
        path = self._without_jumps(heights)
        return (np.interp(self.times_s - SPEED_SPAN_S, self.times_s, path) - path) / SPEED_SPAN_S

    def haste(self, heights: Floats, rest: float, slack: float, speed: float) -> float:
        """The greatest ratio of height lost, down to about `rest`, to `slack + speed × time`."""
        ends = (heights < rest + _NEAR) & (self.times_s > -_FRESH_S)
        path = self._without_jumps(heights)
        spans_s = self.times_s[ends] - self.times_s[:, None]
        lost = path[:, None] - path[ends]
        lost *= (spans_s > 0) & (lost > LEAST_DROP) & (self.hips[:, None] > _SEATED_HIPS)
        return float((lost / (slack + speed * np.abs(spans_s))).max(initial=0))

    def hand_went_first(self, rest: float) -> bool:
        """Whether a hand was on the floor well before the hips came down to about `rest`."""
        lowest = np.minimum.accumulate(self.hips[self.start :])
        seated_s = np.interp(-rest - _NEAR, -lowest, self.times_s[self.start :])
        return bool(np.interp(seated_s - _HAND_LEAD_S, self.times_s, self.hand) < _PLANTED_HAND)

    def _without_jumps(self, heights: Floats) -> Floats:
        return np.concatenate([[0], np.cumsum(np.diff(heights) * self.credible)])
