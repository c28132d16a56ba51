"""What the observer knows about one person: size, floor, stance and their last seconds."""

from collections.abc import Callable
from math import atan2, dist, inf, isnan

import numpy as np

from har_ros.recognition.safety.observing import doubts
from har_ros.recognition.safety.observing.figure import Figure, Joints
from har_ros.recognition.safety.observing.floor_height import Floor, FloorClues, FloorEstimator
from har_ros.recognition.safety.observing.history import History, Measurement
from har_ros.recognition.safety.observing.records import STEADY_NS, Fall, Sighting
from har_ros.recognition.safety.observing.stance import Stance, is_tall, stance_of
from har_ros.recognition.safety.observing.stature import (
    LARGEST_M,
    SMALLEST_M,
    USUAL_STATURE_M,
    Stature,
    size_m,
)
from har_ros.recognition.safety.observing.stillness import Stillness
from har_ros.recognition.safety.records import Place
from har_ros.skeleton import Floats, Frame, Joint, to_ns
from har_ros.tracking import TrackedFrame, places
from har_ros.tracking.levelling import centres

_MEASURE_NS = to_ns(0.19)
#: The last judgement holds this long through frames with too few joints.
_HOLD_NS = to_ns(0.6)
_WRONG_UNITS_M = 30
# In statures.
_LANDED_HIPS = 0.08
_LEAP, _STRAIGHTENING = 0.35, 0.25
_LONGEST_BEND_NS = to_ns(2.5)
_HIPS = [Joint.LEFT_HIP, Joint.RIGHT_HIP, Joint.PELVIS]


class PersonState:
    """One tracked person.

    Attributes:
        is_person: The skeleton has had a size that a person can have.
        figure: The last that was measured.
        steady_ns: For how long they have been down, or up, or neither.
        fallen: A fall was reported, and they have not been up since.
        possible_fall: They were lost on the way down, and this is raised unless they come back.
        held_fall: It is raised unless they soon straighten up.
    """

    def __init__(self, track: int, stamp_ns: int) -> None:
        self.track, self.person, self.history = track, 0, History()
        self.first_ns = self.seen_ns = self.next_measure_ns = stamp_ns
        self.figure: Figure | None = None
        self.stance, self.steady_ns, self._changed_ns = Stance(), 0, stamp_ns
        self.in_view = self.is_person = self.tall = self.fallen = self.was_up = False
        self.doubt: doubts.Doubt | None = None
        self._leapt = self._was_tall = False
        self.possible_fall: Fall | None = None
        self.held_fall: Fall | None = None
        self._source = (Frame(stamp_ns), 0)
        self._blind_since_ns: int | None = None
        self._stature = Stature()
        self._floor_estimator, self._pinned = FloorEstimator(), doubts.PinnedHips()
        self._stillness = Stillness(stamp_ns)

    @property
    def steady(self) -> bool:
        return self.steady_ns >= STEADY_NS

    @property
    def floor(self) -> Floor:
        return self.history.measurements[-1].floor

    @property
    def hips_hidden(self) -> bool:
        return bool(np.isnan(self.history.frames[-1][1][_HIPS, 2]).all())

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

    def away_m(self, other: "PersonState") -> float:
        """Between the hips of two people, as last measured; infinite if either has none."""
        if self.figure is None or other.figure is None:
            return inf
        return dist(self.figure.points.hips, other.figure.points.hips)

    def see(self, frame: TrackedFrame, row: int) -> None:
        """Keep the body in one row of a frame."""
        self.seen_ns, self.possible_fall = frame.clock_ns, None
        self.person, self.in_view, self._source = frame.people[row], True, (frame.raw, row)
        self.history.add_frame(frame.clock_ns, frame.bodies.positions[row])

    def measure(self, clues: FloorClues, *, may_be_carer: bool) -> bool:
        """Judge the latest frames. False if they show something that is nobody."""
        since_ns = self.next_measure_ns - _MEASURE_NS
        self.next_measure_ns, self._leapt = self.seen_ns + _MEASURE_NS, False
        if not self._pinned.ruled_out:
            frame, row = self._source
            self._pinned.see(frame.bodies.positions[row].tolist())
        if self._pinned.found:
            return self._cannot_judge(doubts.PINNED_HIPS)

        for stamp_ns, body in reversed(self.history.frames):
            if stamp_ns <= since_ns:
                break
            joints = body.tolist()
            if not self.is_person and not isnan(height_m := size_m(joints)):
                if height_m > _WRONG_UNITS_M:
                    return self._cannot_judge(doubts.NOT_METRES)
                if not SMALLEST_M < height_m < LARGEST_M:
                    return False
                self.is_person = True
            stature_m = self._stature_m(joints)
            if figure := Figure.of(joints, stature_m):
                self._take(stamp_ns, figure, stature_m, clues, may_be_carer)
                self._stillness.see(stamp_ns, joints)
                self.doubt = None
                if self.stance.may_be_down:
                    urgent = self.stance.flat and self.floor.guessed and not clues.up_known
                    self.doubt = doubts.NO_UP if urgent else doubts.NO_FLOOR
                return True
        if self._blind_since_ns is None:
            self._blind_since_ns = self.seen_ns
        if self.figure is None or self.seen_ns - self._blind_since_ns > _HOLD_NS:
            # Trackers give a body without any joint for nobody.
            is_empty = np.isnan(self.history.frames[-1][1]).all()
            self._cannot_judge(None if is_empty else doubts.TOO_FEW_JOINTS)
        return True

    def sighting(self, fall: Fall | None) -> Sighting:
        return Sighting(
            self.track,
            self.person,
            self.place,
            self.stance.down,
            self.stance.up and not self.stance.may_be_down,
            self.steady_ns,
            self.was_up,
            self._leapt,
            self.figure is not None and self.floor.guessed,
            self._stillness.since_ns if self.figure else None,
            fall,
            self.doubt,
        )

    def proven(self, fall: Fall | None) -> Fall | None:
        """The fall to report now. With hidden hips a deep bend looks like one, until it ends."""
        held = self.held_fall = self.held_fall or (fall if self.hips_hidden else None)
        if held is None:
            return fall
        *earlier, last = self.history.measurements
        landed = (m.chest_z for m in earlier if m.stamp_ns >= held.landing_ns - _MEASURE_NS)
        if last.chest_z - min(landed, default=inf) > _STRAIGHTENING * last.stature_m:
            self.held_fall = None
        elif self.seen_ns - held.landing_ns >= _LONGEST_BEND_NS:
            self.held_fall = None
            return held
        return None

    def land(self) -> None:
        """They have fallen, so wherever they came to rest is the floor."""
        last = self.history.measurements[-1]
        lowest_z = min(last.trunk_z, last.hips_z)
        if self.figure and self.figure.knee_z < lowest_z - _LANDED_HIPS * last.stature_m:
            lowest_z = self.figure.knee_z
        lowest_z -= _LANDED_HIPS * last.stature_m
        self._floor_estimator.stand_on(max(last.floor.z, lowest_z))
        self.doubt, self.fallen = None, True
        self._set_stance(Stance(down=True), last.stamp_ns)

    def carry_on_from(self, earlier: "PersonState") -> None:
        """This is the person of a track that was just lost."""
        frames = [frame for frame in self.history.frames if frame[0] > earlier.seen_ns]
        self.history = earlier.history
        self.history.frames += frames
        self._stature, self._floor_estimator = earlier._stature, earlier._floor_estimator
        self.fallen, self.was_up = earlier.fallen, earlier.was_up and not earlier.stance.down
        self.figure, self.next_measure_ns, self._was_tall = None, self.seen_ns, earlier._was_tall

    def change_axes(self, move: Callable[[Floats], Floats], clues: FloorClues) -> None:
        """Up was somewhere else than assumed, so measure the last seconds again."""
        frames, self.history = self.history.frames, History()
        self._floor_estimator, self.stance, self.figure = FloorEstimator(), Stance(), None
        due_ns = 0
        for stamp_ns, old in frames:
            self.history.add_frame(stamp_ns, body := move(old))
            if stamp_ns >= due_ns and self.is_person:
                stature_m = self._stature_m(joints := body.tolist())
                if figure := Figure.of(joints, stature_m):
                    self._take(stamp_ns, figure, stature_m, clues, False)
                    due_ns = stamp_ns + _MEASURE_NS

    def _stature_m(self, joints: Joints) -> float:
        # Trackers shrink people who lie.
        self._was_tall |= self.tall
        if self.tall or not (self._was_tall or self.stance.down):
            self._stature.see(joints)
        shrunk = not self.was_up and (self.stance.down or self.stance.flat)
        return max(self._stature.metres, USUAL_STATURE_M if shrunk else 0)

    def _take(
        self, stamp_ns: int, figure: Figure, stature_m: float, clues: FloorClues, may_be_carer: bool
    ) -> None:
        self.tall = is_tall(figure, stature_m)
        floor = self._floor_estimator.floor(figure, stature_m, self.tall, clues)
        if floor.guessed:
            stature_m = max(stature_m, USUAL_STATURE_M)
        chest_z = figure.chest_z
        self._leapt = self.figure is not None and chest_z - self.figure.chest_z > _LEAP * stature_m
        self.figure, self._blind_since_ns = figure, None
        self.history.add_measurement(
            Measurement(
                stamp_ns,
                figure.trunk_z,
                chest_z,
                figure.points.hips[2],
                floor,
                stature_m,
                figure.trunk_seen,
            )
        )
        was_down = self.stance.down or self.fallen
        self._set_stance(
            stance_of(figure, floor, stature_m, was_down=was_down, may_be_carer=may_be_carer),
            stamp_ns,
        )
        if self.tall or self.stance.reclined:
            self._stillness.reclined_ns = None if self.tall else stamp_ns

    def _set_stance(self, stance: Stance, stamp_ns: int) -> None:
        if (stance.down, stance.up) != (self.stance.down, self.stance.up):
            self._changed_ns = stamp_ns
        self.stance, self.steady_ns = stance, stamp_ns - self._changed_ns
        if stance.up and self.steady:
            self.fallen, self.was_up = False, True

    def _cannot_judge(self, doubt: doubts.Doubt | None) -> bool:
        self.doubt, self.figure, self.tall = doubt, None, False
        self._set_stance(Stance(), self.seen_ns)
        return True
