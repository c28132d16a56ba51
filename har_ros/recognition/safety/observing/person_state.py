"""What the safety monitor knows about one person: size, floor, stance and their last seconds."""

from collections import deque
from math import atan2, dist, isnan
from statistics import median
from typing import NamedTuple

import numpy as np

from har_ros.recognition.safety.observing.floor_height import FloorEstimator, Room
from har_ros.recognition.safety.observing.records import STEADY_NS, Fall, Sighting
from har_ros.recognition.safety.records import Place
from har_ros.skeleton import Floats, Frame, Joint, to_ns
from har_ros.tracking import TrackedFrame, places
from har_ros.tracking.levelling import centres
from har_ros.tracking.posture import BENDING, LYING, SITTING, PosturePoints, slope

#: Every frame is kept, and people are measured this often.
_LOOK_NS = to_ns(0.19)
_MEMORY_LOOKS = 18
_MEMORY_FRAMES, _LEAST_STEP_NS = 140, to_ns(0.024)

# Lengths without a unit are in statures: shares of the person's own height.
#: Head this far above the ankles: standing at full height.
TALL = 0.78
#: A chest or hips below these put someone down, and they stay so until a little above them.
_LYING_CHEST, _STAYING_DOWN = 0.19, 0.04
_FLOOR_SITTING_HIPS, _FLOOR_SITTING_CHEST = 0.1, 0.36
#: Trackers prop up someone who lies facing them, and hang the legs far below the floor.
_HANGING_FEET, _HANGING_CHEST = 0.22, 0.3
_TUCKED_FEET = 0.2
_SEAT_HIPS, _RISEN_HIPS = 0.19, 0.38
_LANDED_HIPS = 0.08
_LEAP = 0.35
#: Trackers prop up people who lie on a sofa, so a trunk at this slope, or a foot up, is rest too.
_RECLINED_TRUNK, _RAISED_FEET = 0.8, 0.1
_SETTLING_NS = to_ns(5)

_ANKLES = np.array([Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE])
_RESTLESS_JOINTS = np.array([Joint.HEAD, Joint.TORSO, Joint.LEFT_WRIST, Joint.RIGHT_WRIST])
_MOVEMENT_M = 0.12
_JITTER_SMOOTHING = 0.25


class Look(NamedTuple):
    """One measurement.

    Attributes:
        trunk_z: Midway between neck and hips.
        chest_z: Midway between that and the head.
        floor_guessed: `floor_z` is an assumption, as nothing has shown the floor yet.
    """

    stamp_ns: int
    trunk_z: float
    chest_z: float
    floor_z: float
    floor_guessed: bool
    stature_m: float


class PersonState:
    """One tracked person.

    Attributes:
        frames: `(stamp_ns, levelled joints)` of the last three seconds or more.
        down: Lying or sitting on the floor. `up` is standing, or on furniture; kneeling,
            crouching and crawling are neither.
        steady_ns: For how long `down` and `up` have been as they are.
        leapt: They rose further since the last look than anyone can.
        fallen: A fall was reported, and they have not been up since.
    """

    def __init__(self, track: int, stamp_ns: int) -> None:
        self.track, self.person = track, 0
        self.frames: deque[tuple[int, Floats]] = deque(maxlen=_MEMORY_FRAMES)
        self.looks: deque[Look] = deque(maxlen=_MEMORY_LOOKS)
        self.seen_ns = self.next_look_ns = self.still_since_ns = self._changed_ns = stamp_ns
        self.steady_ns = 0
        self.in_view = self.down = self.up = self.tall = self.leapt = False
        self.fallen = self.was_up = False
        self._source = (Frame(stamp_ns), 0)
        self._statures_m: deque[float] = deque(maxlen=25)
        self._floor_estimator = FloorEstimator()
        self._reclined_ns: int | None = None
        self._smoothed: Floats | None = None
        self._still_at: Floats | None = None

    @property
    def steady(self) -> bool:
        return self.steady_ns >= STEADY_NS

    @property
    def resting(self) -> bool:
        """Whether they lay or reclined as they came to keep still, or have done since."""
        return (
            self._reclined_ns is not None and self._reclined_ns > self.still_since_ns - _SETTLING_NS
        )

    @property
    def place(self) -> Place:
        """Where they were last seen."""
        frame, row = self._source
        frame_id, points = places(frame)
        adrift = frame.sensor_pose is not None and frame.sensor_pose.stale
        return Place(frame_id, tuple(points[row].tolist()), adrift)

    @property
    def bearing_rad(self) -> float:
        """How far to the side of the sensor's axis they were last seen."""
        frame, row = self._source
        x, y, _ = centres(frame.bodies.positions)[row].tolist()
        return abs(atan2(y, x))

    def see(self, frame: TrackedFrame, row: int) -> None:
        """Keep the body in one row of a frame."""
        stamp_ns = self.seen_ns = frame.clock_ns
        self.person, self.in_view, self._source = frame.people[row], True, (frame.raw, row)
        if not self.frames or stamp_ns - self.frames[-1][0] >= _LEAST_STEP_NS:
            self.frames.append((stamp_ns, frame.bodies.positions[row]))

    def look(self, room: Room) -> bool:
        """Measure the latest frame; false if too little of the body is in it."""
        stamp_ns, body = self.frames[-1]
        points = PosturePoints.of(body)
        head, neck, hips, (_, _, ankle) = points
        if isnan(head[2] + neck[2] + hips[2]):
            return False
        self.next_look_ns = stamp_ns + _LOOK_NS
        if not self.down:  # Trackers shrink people who are on the floor.
            self._statures_m.append(points.stature_m)
        stature_m = median(self._statures_m)
        self.tall = head[2] - ankle[2] > TALL * stature_m
        floor_z, guessed = self._floor_estimator.floor_z(points, stature_m, self.tall, room)
        trunk_z = (neck[2] + hips[2]) / 2
        look = Look(stamp_ns, trunk_z, (trunk_z + head[2]) / 2, floor_z, guessed, stature_m)
        self.leapt = bool(self.looks) and look.chest_z - self.looks[-1].chest_z > _LEAP * stature_m
        self.looks.append(look)
        self._judge_stance(points, look, body)
        self._notice_movement(stamp_ns, body)
        return True

    def sighting(self, fall: Fall | None) -> Sighting:
        return Sighting(
            self.track,
            self.person,
            self.place,
            self.down,
            self.up,
            self.steady_ns,
            self.was_up,
            self.leapt,
            bool(self.looks) and self.looks[-1].floor_guessed,
            None if self.resting else self.still_since_ns,
            fall,
        )

    def land(self) -> None:
        """They have fallen, so wherever they came to rest is the floor."""
        look, hips_z = self.looks[-1], PosturePoints.of(self.frames[-1][1]).hips[2]
        lowest_z = min(look.trunk_z, hips_z) - _LANDED_HIPS * look.stature_m
        self._floor_estimator.stand_on(max(look.floor_z, lowest_z))

    def _judge_stance(self, points: PosturePoints, look: Look, body: Floats) -> None:
        hips, ankle, stature_m = points.hips, points.leg[2], look.stature_m
        hips_up, posture = (hips[2] - look.floor_z) / stature_m, points.posture(look.floor_z)
        slack = _STAYING_DOWN if self.down or self.fallen else 0
        chest_up = (look.chest_z - look.floor_z) / stature_m
        seated_low = (
            hips_up < _FLOOR_SITTING_HIPS + slack and chest_up < _FLOOR_SITTING_CHEST + slack
        )
        kneeling = dist(hips[:2], ankle[:2]) < _TUCKED_FEET * stature_m
        hanging = ankle[2] < look.floor_z - _HANGING_FEET * stature_m and chest_up < _HANGING_CHEST
        lying = chest_up < _LYING_CHEST + slack or hanging
        down = not self.tall and (lying or (seated_low and not kneeling))
        on_furniture = hips_up > _SEAT_HIPS and posture in (SITTING, LYING) and not down
        up = self.tall or hips_up > _RISEN_HIPS or on_furniture
        if (down, up) != (self.down, self.up):
            self.down, self.up, self._changed_ns = down, up, look.stamp_ns
        self.steady_ns = look.stamp_ns - self._changed_ns
        self.fallen &= not (up and self.steady)
        self.was_up |= up and self.steady

        if self.tall:
            self._reclined_ns = None
        elif posture != BENDING and (
            slope(points.neck, hips) < _RECLINED_TRUNK
            or hips[2] - max(body[_ANKLES, 2].tolist()) < _RAISED_FEET * stature_m
        ):
            self._reclined_ns = look.stamp_ns

    def _notice_movement(self, stamp_ns: int, body: Floats) -> None:
        points = body[_RESTLESS_JOINTS]
        if self._smoothed is not None:
            blend = self._smoothed + _JITTER_SMOOTHING * (points - self._smoothed)
            points = np.where(np.isnan(blend), points, blend)
        self._smoothed = points
        if self._still_at is None or (abs(points - self._still_at) > _MOVEMENT_M).any():
            self._still_at, self.still_since_ns = points, stamp_ns
