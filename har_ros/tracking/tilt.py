"""The tilt of a sensor that is roughly upright, judged from the people in front of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import Floats
from har_ros.tracking.stance import Stance

#: No sensor is mounted outside these heights above the floor.
LOWEST_MOUNT_M, HIGHEST_MOUNT_M = 0.2, 3.3
USUAL_MOUNT_M = 1.0
#: A straight body that would need more pitch or roll than this to be upright may be lying.
_MAX_PITCH_RAD, _MAX_ROLL_RAD = math.radians(48), math.radians(25)
#: Trunk, thighs and shins of someone standing are each this close to the line of the body.
STRAIGHT_RAD = math.radians(24)
_BEND_SCALE_RAD = math.radians(12)
#: With less weight than this, only a stoop was seen, and a small tilt may be the person's own.
_SURE_WEIGHT = 0.08
_AGREE_COS = math.cos(math.radians(14))
#: Someone seated shows the pitch to about 7°, so a smaller one than this is taken for none.
_ROUGH_LEAST_PITCH_RAD = math.radians(15)
_ROUGHLY_UPRIGHT_COS = math.cos(math.radians(65))
_LIMBS_SAY_RAD = math.radians(12)
_NEAREST_FEET_M = 1.3
_MEMORY_SAMPLES = 300
#: Someone who begins to topple is straight too, so no sample counts as further off than this.
_MOST_PULL_RAD = math.radians(3)
_RIVAL_SAMPLES = 4
#: A walk lasts longer than a stumble, and may seem this steep.
_WALK_M, _WALK_SAMPLES, _SLOPE_ERROR = 0.6, 8, 0.1
#: A trunk alone may be pitched as far as a sensor high on a wall is.
_MAX_TRUNK_PITCH_RAD = math.radians(65)

UP = np.array([0.0, 0.0, 1.0])


@dataclass(slots=True)
class _Average:
    """A running mean of directions, and where the first of them was seen."""

    up: Floats
    place: Floats
    weight: float
    samples: int = 1

    def agrees(self, up: Floats) -> bool:
        return bool(self.up @ up > _AGREE_COS)

    def walked_to(self, place: Floats, other_up: Floats) -> bool:
        """Whether the way from the first place is long, and as level by this up as by another."""
        way = place - self.place
        way_m, extra_climb_m = math.hypot(*way.tolist()), abs(way @ self.up) - abs(way @ other_up)
        return bool(way_m > _WALK_M and extra_climb_m < _SLOPE_ERROR * way_m)

    def add(self, up: Floats, weight: float) -> None:
        self.samples += 1
        self.weight += weight - self.weight / _MEMORY_SAMPLES
        share = weight / self.weight
        if self.samples > _RIVAL_SAMPLES and (off_rad := math.dist(up, self.up)) > _MOST_PULL_RAD:
            share *= _MOST_PULL_RAD / off_rad
        mean = self.up + (up - self.up) * share
        self.up = mean / math.hypot(*mean.tolist())


class _Vote:
    """The direction along which people have been seen upright, and a rival to it."""

    def __init__(self, mean: _Average | None = None) -> None:
        self.mean = mean
        self._rival: _Average | None = None

    def see(self, up: Floats, place: Floats, weight: float) -> None:
        if self.mean is None:
            self.mean = _Average(up, place, weight)
        elif self.mean.agrees(up):
            self.mean.add(up, weight)
            self._rival = None
        elif self._rival is None or not self._rival.agrees(up):
            self._rival = _Average(up, place, weight)
        else:
            # Either the sensor was turned, or this person leans. Nobody leans and walks.
            self._rival.add(up, weight)
            if self.mean.samples < _RIVAL_SAMPLES:
                wins = self._rival.samples >= _RIVAL_SAMPLES
            else:
                wins = self._rival.samples >= _WALK_SAMPLES and self._rival.walked_to(
                    place, self.mean.up
                )
            if wins:
                self.mean, self._rival = self._rival, None


class TiltEstimator:
    """Averages the line from ankles to neck of everyone seen standing.

    Until someone stands, people who sit, stoop or have their legs hidden give a rougher pitch.

    Attributes:
        trunk_walked: Someone whose legs are hidden has walked, so their trunk was upright.
    """

    def __init__(self) -> None:
        self._standing, self._trunks = _Vote(), _Vote()
        self._rough: _Average | None = None
        self.trunk_walked = False

    @property
    def up(self) -> Floats:
        """The best guess so far, a unit vector in the sensor's axes."""
        if standing := self._standing.mean:
            return UP if standing.weight < _SURE_WEIGHT and standing.agrees(UP) else standing.up
        rough = self._trunks.mean if self.trunk_walked else self._rough or self._trunks.mean
        least_rad = _ROUGH_LEAST_PITCH_RAD / (2 if self.trunk_walked else 1)
        return rough.up if rough and abs(math.asin(rough.up[0])) > least_rad else UP

    @property
    def settled(self) -> bool:
        """Whether `up` was measured, or shown by someone standing."""
        return self._standing.mean is not None

    def adopt(self, up: Floats) -> None:
        """Take a measured direction, to go on from when the measurements stop."""
        self._standing = _Vote(_Average(up, np.zeros(3), _MEMORY_SAMPLES, _MEMORY_SAMPLES))

    def start_from(self, up: Floats) -> None:
        """Take a direction that someone was seen to stand along, for later ones to refine."""
        self._standing = _Vote(_Average(up, np.zeros(3), 1.0, _RIVAL_SAMPLES))

    def update(self, stances: Iterable[Stance | None]) -> None:
        """Learn from the bodies of one frame; call it about five times a second."""
        for stance in filter(None, stances):
            if not stance.has_legs:
                self._see_trunk(stance)
            elif stance.bend_rad < STRAIGHT_RAD and self._takes(stance.line, stance.feet):
                weight = math.exp(-((stance.bend_rad / _BEND_SCALE_RAD) ** 2))
                self._standing.see(stance.line, stance.feet, weight)
            elif not self.settled:
                self._see_other(stance.trunk, stance.shins, stance.feet)

    def _takes(self, line: Floats, feet: Floats) -> bool:
        # Near the limits, taking only the lines within them would bias the mean.
        near = self._standing.mean is not None and self._standing.mean.agrees(line)
        return _could_be_up(line, feet) or (near and not _within_limits(line))

    def _see_trunk(self, stance: Stance) -> None:
        """Sensors look down and people lean back, so a lean away from the sensor is no pitch."""
        x, y, z = stance.trunk.tolist()
        pitch_rad = math.atan2(-x, z)
        if -_ROUGH_LEAST_PITCH_RAD < pitch_rad < _MAX_TRUNK_PITCH_RAD and abs(y) < _MAX_ROLL_RAD:
            self._trunks.see(up := up_of_pitch(pitch_rad), stance.hips, 1.0)
            if (mean := self._trunks.mean) and mean.agrees(up) and mean.walked_to(stance.hips, up):
                self.trunk_walked = True

    def _see_other(self, trunk: Floats, shins: Floats, feet: Floats) -> None:
        """Two weak cues: feet are about a metre below a sensor, and trunk and shins upright."""
        x, _, z = feet.tolist()
        if (range_m := math.hypot(x, z)) < _NEAREST_FEET_M:
            return
        by_height_rad = math.atan2(z, x) + math.asin(USUAL_MOUNT_M / range_m)
        up = up_of_pitch(by_height_rad)
        if min(up @ trunk, up @ shins) < _ROUGHLY_UPRIGHT_COS:
            return
        by_limbs_rad = math.atan2(-trunk[0] - shins[0], trunk[2] + shins[2])
        # Leaning back on a sofa puts the limbs far out, so their say is limited.
        say_rad = min(max((by_limbs_rad - by_height_rad) / 2, -_LIMBS_SAY_RAD), _LIMBS_SAY_RAD)
        up = up_of_pitch(by_height_rad + say_rad)
        if self._rough is None:
            self._rough = _Average(up, feet, 1.0)
        elif self._rough.agrees(up):
            self._rough.add(up, 1.0)


def _within_limits(line: Floats) -> bool:
    x, y, z = line.tolist()
    return abs(math.atan2(x, z)) <= _MAX_PITCH_RAD and abs(math.atan2(y, z)) <= _MAX_ROLL_RAD


def _could_be_up(line: Floats, feet: Floats) -> bool:
    if not _within_limits(line):
        return False
    # Someone stretched out on a sofa is straight too, but a floor square to them would pass
    # above the sensor, or far below it.
    return line[2] > _AGREE_COS or LOWEST_MOUNT_M < -float(line @ feet) < HIGHEST_MOUNT_M


def up_of_pitch(pitch_rad: float) -> Floats:
    """Up in the axes of a sensor that looks down by `pitch_rad`."""
    return np.array([-math.sin(pitch_rad), 0.0, math.cos(pitch_rad)])
