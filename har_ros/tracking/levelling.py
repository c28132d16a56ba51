"""Turning skeletons from the sensor's axes into a frame that is level and stands still."""

import math
from collections.abc import Callable

import numpy as np

from har_ros.skeleton import CORE_COUNT, NS_PER_S, Bodies, Floats, Frame, Joint, SensorPose, to_ns
from har_ros.skeleton import quaternions as quat
from har_ros.tracking.mounting import LevellingSettings, Mounting

_QUATERNION_BASIS = np.eye(4)
_NO_POSE = SensorPose("", (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))
_NEVER = -(2**63)
_SAMPLE_NS = to_ns(0.19)
#: After this long with nobody in view no track is left, so the axes may jump.
_UNWATCHED_NS = to_ns(2.5)
#: A new correction is eased in so that it moves no joint faster than this, or than the
#: stillest person is moving anyway.
_CREEP_M_S = 0.12
_BODY_REACH_M = 0.8
#: No robot makes people sink, so this is their own movement, and may be a fall.
_SINKING_M_S = 0.4
#: Quaternions whose product is above this differ by under a third of a degree.
_SAME_TURN_COS = math.cos(math.radians(0.33) / 2)
#: With the axes further out than 24°, no fall would be seen while a correction was eased in.
_FAR_TURN_COS = math.cos(math.radians(24) / 2)
_JUMP_COS = math.cos(math.radians(15))
_SAME_PLANE = 0.01
#: A pose that changes faster than this was relocalised or reset, not driven.
_FASTEST_M_S, _FASTEST_RAD_S = 3.0, 6.0

_Plane = tuple[float, float, float, float]


def centres(positions: Floats) -> Floats:
    """One point `(N, 3)` for each body: the torso, or the mean of what is left if that is lost."""
    torsos = positions[:, Joint.TORSO]
    if not math.isnan(sum(torsos[:, 0].tolist())):
        return torsos
    core = positions[:, :CORE_COUNT]
    means = np.nansum(core, 1) / np.maximum(np.isfinite(core).sum(1), 1)
    return np.where(np.isnan(torsos), means, torsos).astype(np.float32)


def places(frame: Frame) -> tuple[str, Floats]:
    """Where the people of an unlevelled frame are, `(N, 3)`, and the name of that frame."""
    points, pose = centres(frame.bodies.positions), frame.sensor_pose
    if pose is None or pose.stale:
        return frame.frame_id, points
    moved = quat.rotate(np.array(pose.orientation), points) + pose.position
    return pose.fixed_frame, moved.astype(np.float32)


def turn_rad(before: SensorPose, after: SensorPose) -> float:
    """The angle that the sensor turned through between two poses."""
    cosine = sum(a * b for a, b in zip(before.orientation, after.orientation, strict=True))
    return 2 * math.acos(min(abs(cosine), 1))


class Leveller:
    """Levels the frames of one stream, in order.

    A body is turned by a correction for the sensor's tilt, then moved by the sensor's pose, then
    by an anchor. The correction is nothing when the pose has the tilt right. The anchor absorbs
    whatever would otherwise move people who did not move: a new correction, or a pose that jumps.

    Attributes:
        jump: If up was found far from where it was taken to be at the last frame, this carries
            points that were levelled before into the new axes.
    """

    def __init__(self, settings: LevellingSettings | None = None) -> None:
        self._mounting = Mounting(settings or LevellingSettings())
        self._pose = _NO_POSE
        self._pose_ns = self._sampled_ns = _NEVER
        self._plane: _Plane | None = None
        self._height_m: float | None = None
        self._correction = self._target = self._heading = quat.IDENTITY
        self._shift: Floats = np.zeros(3)
        self._last = Frame(_NEVER)
        self._last_levelled = self._last.bodies.positions
        self._floor: _Plane | None = None
        self.jump: Callable[[Floats], Floats] | None = None
        self._compose()

    @property
    def sensor_z(self) -> float:
        """The sensor's own z among the levelled positions."""
        return float(self._origin[2])

    @property
    def up_known(self) -> bool:
        """Whether up was measured or given, or someone has stood along it."""
        return self._mounting.up_known

    def level(self, frame: Frame) -> Frame:
        """The frame with z up in axes that stand still, and `floor` (0, 0, 1, d) if known."""
        bodies, self.jump = frame.bodies, None
        if frame.ids:
            correction, matrix, origin = self._correction, self._matrix, self._origin
            self._update(frame)
            if self._correction is not correction and not self._plane:
                turn, new_origin = matrix @ self._matrix.T, self._origin
                if turn[2, 2] < _JUMP_COS:
                    self.jump = lambda points: (points - origin) @ turn + new_origin
        positions = bodies.positions @ self._turn_points
        positions += self._origin_float32
        if frame.ids:
            self._last, self._last_levelled = frame, positions
        orientations = bodies.orientations @ self._turn_quaternions
        orientations *= np.copysign(1, orientations[..., 3:])
        return Frame(
            frame.stamp_ns,
            frame.ids,
            Bodies(positions, orientations, bodies.measured, bodies.confidence),
            frame.layout,
            frame.frame_id,
            self._floor,
            None,
            frame.labels,
            frame.subjects,
        )

    def _update(self, frame: Frame) -> None:
        step_ns = frame.stamp_ns - self._last.stamp_ns
        afresh = abs(step_ns) > _UNWATCHED_NS
        step_s = max(step_ns, 0) / NS_PER_S
        pose = frame.sensor_pose
        if pose is not None and not pose.stale:
            self._follow_pose(pose, frame, step_s)
        elif pose is not None:
            self._hold_people(frame, _SINKING_M_S * step_s)
        elif afresh:
            self._pose = _NO_POSE

        due = afresh or abs(frame.stamp_ns - self._sampled_ns) >= _SAMPLE_NS
        if due or _plane_moved(self._plane, frame.floor):
            self._sample(frame)
            due = True
        if afresh:
            self._correction, self._heading = self._target, _yaw(quat.conjugate(self._pose_turn))
            self._pin(np.zeros(3), np.zeros(3))
        elif self._correction is not self._target:
            self._steer(frame, step_s)
        if due:
            self._place_floor(frame)

    @property
    def _pose_turn(self) -> Floats:
        return np.array(self._pose.orientation)

    def _compose(self) -> None:
        """Work out the whole transform, in the forms that are quickest to apply."""
        base = quat.multiply(self._heading, self._pose_turn)
        self._turn = quat.multiply(base, self._correction)
        self._matrix, heading = quat.to_matrix(np.array([self._turn, self._heading]))
        self._origin = heading @ self._pose.position + self._shift
        self._turn_points = self._matrix.T.astype(np.float32)
        self._turn_quaternions = quat.multiply(self._turn, _QUATERNION_BASIS).astype(np.float32)
        self._origin_float32 = self._origin.astype(np.float32)

    def _moved(self, points: Floats) -> Floats:
        return points @ self._matrix.T + self._origin

    def _aimed(self, points: Floats) -> Floats:
        """Where points would come out if the correction jumped to its target."""
        rest = quat.multiply(quat.conjugate(self._correction), self._target)
        return self._moved(quat.rotate(rest, points))

    def _pin(self, point: Floats, levelled: Floats) -> None:
        """Recompose, with the anchor shifted so that `point` comes out at `levelled`."""
        self._compose()
        self._nudge(levelled - self._moved(point))

    def _nudge(self, offset: Floats) -> None:
        self._shift, self._origin = self._shift + offset, self._origin + offset
        self._origin_float32 = self._origin.astype(np.float32)

    def _follow_pose(self, pose: SensorPose, frame: Frame, step_s: float) -> None:
        before, unbroken = self._pose, self._pose_ns == self._last.stamp_ns
        self._pose, self._pose_ns = pose, frame.stamp_ns
        if unbroken and pose == before:
            return
        if unbroken and not _jumped(before, pose, step_s):
            self._compose()
            return
        # Carry on from the transform in use, and let the correction take up what is left.
        turn, origin = self._turn, self._origin
        aimed = quat.multiply(self._pose_turn, self._target)
        self._heading = _yaw(quat.multiply(turn, quat.conjugate(aimed)))
        base = quat.multiply(self._heading, self._pose_turn)
        self._correction = quat.multiply(quat.conjugate(base), turn)
        self._pin(np.zeros(3), origin)
        self._hold_people(frame)

    def _hold_people(self, frame: Frame, most_sunk_m: float = math.inf) -> None:
        """The robot moves and nothing says how, so take the people to be staying where they are."""
        if (pair := self._then_and_now(frame)) is not None:
            then, now = pair
            way = (then - self._moved(now)).mean(0)
            if way[2] <= most_sunk_m:
                self._nudge(way * (1, 1, 0))

    def _then_and_now(self, frame: Frame) -> tuple[Floats, Floats] | None:
        """For everyone in both the last frame and this: their centre, levelled then and raw now."""
        ids = [person for person in frame.ids if person in self._last.ids]
        if not ids:
            return None
        then = centres(self._last_levelled)[[self._last.ids.index(person) for person in ids]]
        return then, centres(frame.bodies.positions)[[frame.ids.index(person) for person in ids]]

    def _sample(self, frame: Frame) -> None:
        self._sampled_ns, self._plane = frame.stamp_ns, frame.floor
        pose = None if self._pose is _NO_POSE else self._pose
        target, self._height_m = self._mounting.sample(frame, pose)
        if abs(target @ self._target) < _SAME_TURN_COS:
            self._target = target

    def _steer(self, frame: Frame, step_s: float) -> None:
        """Bring the correction towards its target, turning about the people in view."""
        allowed_m = _CREEP_M_S * step_s
        if (pair := self._then_and_now(frame)) is not None:
            then, now = pair
            moving_m = min(map(math.dist, then, self._moved(now)))
            allowed_m = max(allowed_m, moving_m)
            # A floor plane that explains why people seem to move is of a sensor that really turned.
            if self._plane and max(map(math.dist, then, self._aimed(now))) < moving_m / 2:
                self._correction = self._target
                self._compose()
                return
        points = centres(frame.bodies.positions)
        pivot = points.mean(0)
        reach_m = _BODY_REACH_M + max(math.dist(point, pivot) for point in points.tolist())
        cosine = float(self._target @ self._correction)
        swing_m = 2 * math.acos(min(abs(cosine), 1)) * reach_m
        if swing_m <= allowed_m or (abs(cosine) < _FAR_TURN_COS and not self._plane):
            self._correction = self._target
        else:
            share = allowed_m / swing_m
            blend = (1 - share) * self._correction + math.copysign(share, cosine) * self._target
            self._correction = blend / math.hypot(*blend)
        self._pin(pivot, self._moved(pivot))

    def _place_floor(self, frame: Frame) -> None:
        """Put the floor at its true distance below the people, even while the axes still turn."""
        if self._height_m is None:
            self._floor = None
            return
        floor_z = self.sensor_z - self._height_m
        if self._correction is not self._target:
            pivot = centres(frame.bodies.positions).mean(0)
            floor_z += float((self._moved(pivot) - self._aimed(pivot))[2])
        self._floor = (0.0, 0.0, 1.0, -floor_z)


def _yaw(turn: Floats) -> Floats:
    """The part of a rotation that is about the vertical."""
    return quat.or_identity(quat.unit(turn * (0, 0, 1, 1)))


def _jumped(before: SensorPose, after: SensorPose, step_s: float) -> bool:
    # Poses may come more slowly than frames, and then move in steps.
    step_s = max(step_s, 0.1)
    return (
        before.fixed_frame != after.fixed_frame
        or math.dist(before.position, after.position) > _FASTEST_M_S * step_s
        or turn_rad(before, after) > _FASTEST_RAD_S * step_s
    )


def _plane_moved(before: _Plane | None, after: _Plane | None) -> bool:
    if before is None or after is None:
        return before is not after
    return math.dist(before, after) > _SAME_PLANE
