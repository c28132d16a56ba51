"""One person's last seconds as heights over time, with the tracker's glitches taken out."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from har_ros.recognition.safety.observing.floor_height import ANKLE_HEIGHT
from har_ros.recognition.safety.observing.stance import PLANTED_HAND
from har_ros.skeleton import NS_PER_S, Booleans, Floats

SPEED_SPAN_S = 0.25
#: A step between frames that is longer than this, at once and then in each second, is a glitch.
_STEP_DOWN, _STEP_SIDEWAYS = (0.04, 2.0), (0.42, 0.8)
LEAST_DROP = 0.14
#: Nobody falls whose hips are below this already.
_SEATED_HIPS = 0.14
_NEAR = 0.04
_HAND_LEAD_S = 0.2
#: A landing that is older than this has been judged already.
FRESH_S = 1.3
#: With head and hips this far above a foot, the legs bear weight and were not hung by a tracker.
_STRAIGHT_BODY, _STRAIGHT_LEGS = 0.74, 0.41
_ON_FEET, _STANDING_HEAD = 0.66, 0.92
#: Feet this far down are on another floor, or hung there.
_LOWER_FLOOR = -0.12
_HARDLY_SINKING = 0.06
#: A movement that is missed for longer than this has taken, on average, this share of the time.
_GAP_S, _GAP_SHARE = 0.5, 0.75


@dataclass(frozen=True, slots=True, eq=False)
class Descent:
    """Series `(T,)` in statures: shares of the person's height. Heights are above their floor.

    Attributes:
        times_s: Up to 0, which is `end_ns`.
        trunk: The point midway between neck and hips.
        knees: The higher one. Knees and hands are NaN where they are hidden.
        credible: `(T - 1,)`, true for each step that a body could have made.
        points: `(4, T, 3)`, the head, trunk, hips and feet.
        start: The last frame before the trunk came down.
    """

    end_ns: int
    times_s: Floats
    head: Floats
    trunk: Floats
    hips: Floats
    feet: Floats
    low_hand: Floats
    high_hand: Floats
    knees: Floats
    credible: Booleans
    points: Floats
    start: int

    @classmethod
    def of(
        cls, numbers: Mapping[int, Sequence[float]], floor_z: float, stature_m: float
    ) -> Descent | None:
        """From each frame's `Figure.numbers`, by stamp; None if they are too few."""
        if len(numbers) < 3:
            return None
        rows = np.array(list(numbers.values())) / stature_m
        # A median of three removes one-frame jumps, and leaves a steady descent as it is.
        low, high = np.minimum(rows[:-2], rows[2:]), np.maximum(rows[:-2], rows[2:])
        rows[1:-1] = np.where(np.isnan(low), rows[1:-1], np.clip(rows[1:-1], low, high))
        points, limbs = rows[:, :12].reshape(-1, 4, 3).swapaxes(0, 1), rows[:, 12:].T
        head, trunk, hips, feet = points
        floor = _last_floor(head[:, 2], hips[:, 2], limbs[3], floor_z / stature_m)
        points[..., 2] -= floor
        stamps_ns = np.array(list(numbers))
        times_s = (stamps_ns - stamps_ns[-1]) / NS_PER_S
        start = _start(times_s, trunk[:, 2])
        # Hidden feet are taken to be where the person stood as they began to go down.
        stood = start + int(np.argmax(trunk[start:, 2] < trunk[start, 2] - 2 * _NEAR))
        points[3] = np.where(np.isnan(feet), hips[max(stood - 1, start)] * (1, 1, 0), feet)

        steps, steps_s = np.diff(trunk, axis=0), np.diff(times_s)
        credible = (np.abs(steps[:, 2]) < _STEP_DOWN[0] + _STEP_DOWN[1] * steps_s) & (
            np.hypot(*steps[:, :2].T) < _STEP_SIDEWAYS[0] + _STEP_SIDEWAYS[1] * steps_s
        )
        head, trunk, hips, feet = points[..., 2]
        low_hand, high_hand, knees = limbs[:3] - floor
        return cls(
            int(stamps_ns[-1]),
            times_s,
            head,
            trunk,
            hips,
            feet,
            low_hand,
            high_hand,
            knees,
            credible,
            points,
            start,
        )

    @property
    def landing(self) -> int:
        """The first frame after `start` at which the trunk was about as low as it ended."""
        return self.start + int(np.argmax(self.trunk[self.start :] < self.trunk[-1] + _NEAR / 2))

    @property
    def travel(self) -> float:
        """How far the trunk went over the floor between `start` and `landing`."""
        return math.dist(*self.points[1, [self.start, self.landing], :2])

    @property
    def drift(self) -> float:
        """How far the trunk went over the floor in the last half second."""
        return math.dist(*self.points[1, [int(np.searchsorted(self.times_s, -0.5)), -1], :2])

    @property
    def reshaping(self) -> float:
        """The greatest change of a distance within the body, over the last of the way down."""
        higher = np.flatnonzero(self.trunk > self.trunk[-1] + 2 * LEAST_DROP).tolist()
        points = self.points[:, [max(higher, default=self.start), -1]]
        distances = np.linalg.norm(points[:, None] - points, axis=-1)
        return float(np.abs(np.diff(distances)).max())

    @property
    def off_feet(self) -> Floats:
        """`(2, T)`: how far the trunk and the hips are from being above the feet.

        Feet that a tracker hangs below the floor count as being where they stood.
        """
        feet = self.points[3, :, :2]
        feet = np.where(self.feet[:, None] < _LOWER_FLOOR, feet[self.start], feet)
        return np.asarray(np.linalg.norm(self.points[1:3, :, :2] - feet, axis=-1))

    def speeds(self, heights: Floats) -> Floats:
        """Downward speed over the quarter second up to each frame."""
        path = self._without_jumps(heights)
        return (np.interp(self.times_s - SPEED_SPAN_S, self.times_s, path) - path) / SPEED_SPAN_S

    def haste(self, heights: Floats, rest: float, slack: float, speed: float) -> float:
        """The greatest ratio of height lost, down to about `rest`, to `slack + speed × time`."""
        ends = (heights < rest + _NEAR) & (self.times_s > -FRESH_S)
        path, steps_s = self._without_jumps(heights), np.diff(self.times_s, prepend=0)
        times_s = np.cumsum(np.where(steps_s > _GAP_S, _GAP_SHARE * steps_s, steps_s))
        spans_s = times_s[ends] - times_s[:, None]
        lost = path[:, None] - path[ends]
        lost *= (spans_s > 0) & (lost > LEAST_DROP) & (self.hips[:, None] > _SEATED_HIPS)
        return float((lost / (slack + speed * np.abs(spans_s))).max(initial=0))

    def passing(self, rest: float, shares: Sequence[float]) -> list[int] | None:
        """The frames at which the trunk had lost shares of its greatest height above `rest`.

        None if the beginning or a later part of that way was not seen.
        """
        top = int(np.flatnonzero(self.trunk > self.trunk.max() - _NEAR / 2)[-1])
        if self.times_s[top] - self.times_s[0] < _GAP_S or self.trunk[top] <= rest:
            return None
        lost = (self.trunk[top] - self.trunk[top:]) / (self.trunk[top] - rest)
        rows = [top + int(np.argmax(lost >= share)) for share in shares]
        steps = slice(top, rows[-1])
        is_seen = self.credible[steps].all() and (np.diff(self.times_s)[steps] < _GAP_S).all()
        return rows if is_seen else None

    def hand_went_first(self, rest: float) -> bool:
        """Whether a hand was on the floor well before the hips came down to about `rest`."""
        lowest = np.minimum.accumulate(self.hips[self.start :])
        seated_s = np.interp(-rest - _NEAR, -lowest, self.times_s[self.start :])
        return bool(np.interp(seated_s - _HAND_LEAD_S, self.times_s, self.low_hand) < PLANTED_HAND)

    def _without_jumps(self, heights: Floats) -> Floats:
        """A step that no body could make is taken at the speed of the one before it."""
        steps_s = np.diff(self.times_s)
        speeds = np.diff(heights) / steps_s * self.credible
        speeds[1:] += speeds[:-1] * ~self.credible[1:]
        return np.concatenate([[0], np.cumsum(speeds * steps_s)])


def _last_floor(head: Floats, hips: Floats, ankle: Floats, floor: float) -> float:
    """Where the feet last bore weight: who jumps off a step lands on them, on a lower floor."""
    straight = np.flatnonzero((head - ankle > _STRAIGHT_BODY) & (hips - ankle > _STRAIGHT_LEGS))
    if len(straight):
        lower = float(max(ankle[straight[-1]] - ANKLE_HEIGHT, head[straight[-1]] - _STANDING_HEAD))
        if lower < floor + _LOWER_FLOOR:
            return lower
    ankles = ankle[head - ankle > _ON_FEET][-3:]
    higher = float(ankles.min()) - ANKLE_HEIGHT - _NEAR if len(ankles) else floor
    return min(max(higher, floor), floor - _LOWER_FLOOR)


def _start(times_s: Floats, trunk: Floats) -> int:
    """The last frame, above half-way, at which the trunk was hardly sinking."""
    way = trunk[: trunk.argmin() + 1]
    lost = np.interp(times_s[: len(way)] - SPEED_SPAN_S, times_s, trunk) - way
    level = (lost < _HARDLY_SINKING * SPEED_SPAN_S) & (way >= (way.max() + way[-1]) / 2)
    return int(np.flatnonzero(level)[-1])
