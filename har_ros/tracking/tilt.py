"""The tilt of a sensor that is roughly upright, judged from the people in front of it."""

import math
from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import Floats, Joint
from har_ros.skeleton import quaternions as quat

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
_RIVAL_SAMPLES = 4
_RIVAL_WALK_M = 0.6

UP = np.array([0.0, 0.0, 1.0])
_LEGS = [Joint.LEFT_KNEE, Joint.RIGHT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]
_JOINTS = np.array([Joint.NECK, Joint.LEFT_HIP, Joint.RIGHT_HIP, *_LEGS])
# From those joints: the line of the body, the trunk, thighs and shins, and the place of the feet.
_LINES = 0.5 * np.array(
    [
        [2, 0, 0, 0, 0, -1, -1],
        [2, -1, -1, 0, 0, 0, 0],
        [0, 1, 1, -1, -1, 0, 0],
        [0, 0, 0, 1, 1, -1, -1],
        [0, 0, 0, 0, 0, 1, 1],
    ]
)


@dataclass(slots=True)
class _Average:
    """A running mean of directions, and where the first of them was seen."""

    up: Floats
    place: Floats
    weight: float
    samples: int = 1

    def agrees(self, up: Floats) -> bool:
        return bool(self.up @ up > _AGREE_COS)

    def add(self, up: Floats, weight: float) -> None:
        self.samples += 1
        self.weight += weight - self.weight / _MEMORY_SAMPLES
        mean = self.up + (up - self.up) * (weight / self.weight)
        self.up = mean / math.hypot(*mean.tolist())


class TiltEstimator:
    """Averages the line from ankles to neck of everyone seen standing.

    Until someone stands, people who sit or stoop give a rougher pitch.
    """

    def __init__(self) -> None:
        self._standing: _Average | None = None
        self._rival: _Average | None = None
        self._rough: _Average | None = None

    @property
    def up(self) -> Floats:
        """The best guess so far, a unit vector in the sensor's axes."""
        if self._standing:
            doubtful = self._standing.weight < _SURE_WEIGHT and self._standing.agrees(UP)
            return UP if doubtful else self._standing.up
        if self._rough and abs(math.asin(self._rough.up[0])) > _ROUGH_LEAST_PITCH_RAD:
            return self._rough.up
        return UP

    @property
    def settled(self) -> bool:
        """Whether `up` was measured, or shown by someone standing."""
        return self._standing is not None

    def adopt(self, up: Floats) -> None:
        """Take a measured direction, to go on from when the measurements stop."""
        self._standing, self._rival = (
            _Average(up, np.zeros(3), _MEMORY_SAMPLES, _MEMORY_SAMPLES),
            None,
        )

    def start_from(self, up: Floats) -> None:
        """Take a direction that someone was seen to stand along, for later ones to refine."""
        self._standing = _Average(up, np.zeros(3), 1.0, _RIVAL_SAMPLES)

    def update(self, positions: Floats, confidence: Floats) -> None:
        """Learn from the bodies `(N, 20, 3)` of one frame; call it about five times a second."""
        seen = confidence[:, _JOINTS].min(1) > 0
        for lines, whole in zip(_LINES @ positions[:, _JOINTS], seen, strict=True):
            if not whole:
                continue
            directions, feet = quat.unit(lines[:4]), lines[4]
            bend_rad = math.acos(0.999999 * (directions @ directions[0]).min())
            if bend_rad < STRAIGHT_RAD and self._takes(directions[0], feet):
                self._see_standing(directions[0], feet, bend_rad)
            elif not self._standing and not math.isnan(bend_rad):
                self._see_other(directions[1], directions[3], feet)

    def _takes(self, line: Floats, feet: Floats) -> bool:
        # Near the limits, taking only the lines within them would bias the mean.
        near = self._standing is not None and self._standing.agrees(line)
        return _could_be_up(line, feet) or (near and not _within_limits(line))

    def _see_standing(self, up: Floats, feet: Floats, bend_rad: float) -> None:
        weight = math.exp(-((bend_rad / _BEND_SCALE_RAD) ** 2))
        if self._standing is None:
            self._standing = _Average(up, feet, weight)
        elif self._standing.agrees(up):
            self._standing.add(up, weight)
            self._rival = None
        elif self._rival is None or not self._rival.agrees(up):
            self._rival = _Average(up, feet, weight)
        else:
            # Either the sensor was turned, or this person leans. Nobody leans and walks.
            self._rival.add(up, weight)
            walked = math.dist(feet, self._rival.place) > _RIVAL_WALK_M
            doubtful = self._standing.samples < _RIVAL_SAMPLES
            if self._rival.samples >= _RIVAL_SAMPLES and (walked or doubtful):
                self._standing, self._rival = self._rival, None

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
