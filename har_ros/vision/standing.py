"""What someone shows by standing: how far the network leans them, and where the floor is."""

import math
from collections.abc import Callable

import numpy as np

from har_ros.skeleton import Floats
from har_ros.skeleton import quaternions as quat
from har_ros.vision.landmarks import BODY, CHAIN, Landmarks, Mark

#: The network leans people towards the camera: usually by this, and always within these.
_USUAL_LEAN_RAD, _LEANS_RAD = math.radians(9), (math.radians(-5), math.radians(24))
_LEAN_SAMPLES, _FLOOR_SAMPLES = 60, 5
_STRAIGHT_COS, _MOST_SIDEWAYS_SIN = math.cos(math.radians(20)), 0.2
#: A straight body that is further than this from the usual line of standing lies, or is falling.
_USUAL_LINE_COS = math.cos(math.radians(20))
#: From a camera that is lower than this above the ankles, the floor says little about range.
_LOWEST_CAMERA_M = 0.3
_SOLE_M = 0.05

#: Gives the room's vertical, if that lies between two pitches of the camera.
RoomDown = Callable[[tuple[float, float]], Floats | None]


class Standing:
    """Learns from one person's points `(33, 3)`: right, down and away from the camera.

    Attributes:
        lean_rad: The network's error, towards the camera.
    """

    def __init__(self) -> None:
        self.lean_rad, self._samples = _USUAL_LEAN_RAD, 0
        self._line = self._down = np.array([0.0, 1.0, 0.0])
        self._floor_m = 0.0

    def learn_lean(self, points: Floats, room: RoomDown) -> bool:
        """Whether they stand, and so are parallel to the room's upright edges."""
        chain = points[CHAIN].mean(1)
        line = quat.unit(chain[-1] - chain[0])
        straight = (quat.unit(np.diff(chain, axis=0)) @ line).min() > _STRAIGHT_COS
        usual = self._samples < _FLOOR_SAMPLES or line @ self._line > _USUAL_LINE_COS
        if not (straight and usual and abs(line[0]) < _MOST_SIDEWAYS_SIN):
            return False
        self._samples = min(self._samples + 1, _LEAN_SAMPLES)
        self._line = quat.unit(self._line + (line - self._line) / self._samples)
        pitch_rad = math.atan2(self._line[2], self._line[1])
        if (down := room((pitch_rad - _LEANS_RAD[1], pitch_rad - _LEANS_RAD[0]))) is not None:
            self.lean_rad = float(np.clip(pitch_rad - math.atan2(down[2], down[1]), *_LEANS_RAD))
        pitch_rad -= self.lean_rad
        self._down = np.array([0, math.cos(pitch_rad), math.sin(pitch_rad)])
        return True

    def learn_floor(self, points: Floats) -> None:
        """Take the finished points of a look in which they stand."""
        below_m = float((points[Mark.ANKLE.pair] @ self._down).max()) + _SOLE_M
        self._floor_m += (below_m - self._floor_m) / min(self._samples, _FLOOR_SAMPLES)

    def above_floor(self, points: Floats, marks: Landmarks) -> float:
        """A body that reaches through the floor is nearer than it seems: by this factor."""
        if self._floor_m < _LOWEST_CAMERA_M:
            return 1.0
        # A foot or two may well be misplaced.
        lowest_m = float(np.sort(points[BODY] @ self._down * marks.inside[BODY])[-3])
        return self._floor_m / max(lowest_m, self._floor_m)
