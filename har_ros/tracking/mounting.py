"""The sensor's tilt and height, from the best source that there is."""

import math
from dataclasses import dataclass

import numpy as np

from har_ros.errors import HarError
from har_ros.skeleton import Floats, Frame, SensorPose
from har_ros.skeleton import quaternions as quat
from har_ros.tracking.stance import stances_in
from har_ros.tracking.standing import StandingFinder
from har_ros.tracking.tilt import HIGHEST_MOUNT_M, LOWEST_MOUNT_M, UP, TiltEstimator, up_of_pitch

#: Odometry with a default mounting is always level. A pose that tilts more knows the mounting,
#: and is believed unless people stand at over 10° to it.
_LEVEL_POSE_COS = math.cos(math.radians(3))
_TRUSTED_POSE_COS = math.cos(math.radians(10))
_LOOKING_DOWN_COS = math.cos(math.radians(10))


@dataclass(frozen=True, slots=True)
class LevellingSettings:
    """How the sensor is mounted, for sources that give no floor plane. None means unknown.

    Attributes:
        sensor_height_m: Above the floor.
        sensor_pitch_deg: Positive when the sensor looks down, as in REP-103.
    """

    sensor_height_m: float | None = None
    sensor_pitch_deg: float | None = None

    def __post_init__(self) -> None:
        if self.sensor_height_m is not None and not 0 < self.sensor_height_m <= 10:
            raise HarError(f"sensor_height_m is {self.sensor_height_m}; give 0 to 10 metres")
        if self.sensor_pitch_deg is not None and not abs(self.sensor_pitch_deg) <= 90:
            raise HarError(f"sensor_pitch_deg is {self.sensor_pitch_deg}; give -90 to 90 degrees")


class Mounting:
    """Goes by the floor plane, else the settings, else the pose and the people seen standing.

    A sensor that is far from upright gets a fixed turn first, and the tilt that is left is
    estimated as for any other.
    """

    def __init__(self, settings: LevellingSettings) -> None:
        self._settings = settings
        self._finder = StandingFinder()
        self._pose: SensorPose | None = None
        self._pose_knows_tilt = False
        self._start_from(UP)

    @property
    def up_known(self) -> bool:
        """Whether up was measured or given, or someone has stood along it."""
        told = self._pose_knows_tilt or self._settings.sensor_pitch_deg is not None
        return told or self._estimator.settled or self._estimator.trunk_walked

    def sample(self, frame: Frame, pose: SensorPose | None) -> tuple[Floats, float | None]:
        """The quaternion that makes up for the tilt that `pose` lacks, and the height if known."""
        pose_up, height_m = UP, self._settings.sensor_height_m
        moving, self._pose = pose != self._pose or (pose is not None and pose.stale), pose
        if pose is not None:
            pose_up = quat.to_matrix(np.array(pose.orientation))[2]
            if not self._pose_knows_tilt and pose_up[2] < _LEVEL_POSE_COS:
                self._pose_knows_tilt = True
                if self._turn is not quat.IDENTITY:
                    self._start_from(UP)
            if height_m is None and LOWEST_MOUNT_M <= pose.position[2] <= HIGHEST_MOUNT_M:
                height_m = pose.position[2]

        if (plane := _unit_plane(frame.floor)) is not None:
            if not self._pose_knows_tilt and plane[:3] @ self._matrix[2] < 0:
                self._start_from(plane[:3])
            correction = quat.between(self._matrix @ plane[:3], pose_up)
            self._estimator.adopt(quat.to_matrix(correction)[2])
            return quat.multiply(correction, self._turn), float(plane[3])
        if (pitch_deg := self._settings.sensor_pitch_deg) is not None:
            return quat.between(up_of_pitch(math.radians(pitch_deg)), pose_up), height_m
        if not self._pose_knows_tilt:
            correction = self._by_people(frame, moving)
            if height_m is None and self._turn is not quat.IDENTITY:
                # A turned sensor is seldom at the usual height, which would be assumed otherwise.
                height_m = self._finder.floor_below_m
            return correction, height_m

        self._estimator.update(stances_in(frame, quat.to_matrix(quat.between(pose_up, UP))))
        up = self._estimator.up
        return quat.IDENTITY if up[2] > _TRUSTED_POSE_COS else quat.between(up, UP), height_m

    def _by_people(self, frame: Frame, moving: bool) -> Floats:
        stances, upright = stances_in(frame), self._turn is quat.IDENTITY
        self._estimator.update(stances if upright else stances_in(frame, self._matrix))
        people = dict(zip(frame.ids, stances, strict=True))
        up, settled = self._estimator.up @ self._matrix, self._estimator.settled
        if (found := self._finder.update(people, up, settled=settled, moving=moving)) is not None:
            self._start_from(found)
            self._estimator.start_from(UP)
        return quat.multiply(quat.between(self._estimator.up, UP), self._turn)

    def _start_from(self, up: Floats) -> None:
        self._turn = quat.IDENTITY if up is UP else _turn_upright(up)
        self._matrix = quat.to_matrix(self._turn)
        self._estimator = TiltEstimator()


def _turn_upright(up: Floats) -> Floats:
    """A rotation from `up` to z that leaves the sensor looking along x, if it looks any way."""
    if abs(up[0]) > _LOOKING_DOWN_COS:
        return quat.between(up, UP)
    roll = quat.about(np.array([1.0, 0.0, 0.0]), math.atan2(up[1], up[2]))
    return quat.multiply(quat.between(quat.rotate(roll, up), UP), roll)


def _unit_plane(floor: tuple[float, float, float, float] | None) -> Floats | None:
    """The plane with a unit normal; None if there is none, or if it is not below the sensor."""
    if floor is None or not 0.01 < (length := math.hypot(*floor[:3])) < math.inf:
        return None
    return np.array(floor) / length if 0 <= floor[3] < math.inf else None
