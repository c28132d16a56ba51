"""Measures everyone in a stream of tracked frames."""

import math
from collections import deque

from har_ros.recognition.safety.observing.axes import axes_jump
from har_ros.recognition.safety.observing.falls import DOUBTFUL, judge
from har_ros.recognition.safety.observing.floor_height import FloorClues
from har_ros.recognition.safety.observing.person_state import PersonState
from har_ros.recognition.safety.observing.records import Observation, Sighting
from har_ros.skeleton import NS_PER_S, SensorPose, to_ns
from har_ros.tracking import TrackedFrame
from har_ros.tracking.levelling import turn_rad

#: Someone unseen for this long is judged on what was seen of them.
_VANISHED_NS = to_ns(0.45)
#: Who vanishes this far off the axis of a sensor that is turning has merely left its view.
_EDGE_OF_VIEW_RAD, _TURNING_RAD = math.radians(22), math.radians(8)
_TURN_SPAN_NS = NS_PER_S
#: A new track is a lost person's within this time, this reach and below this height (statures).
_LONGEST_GAP_NS, _FALLING_REACH, _LOW_CHEST = to_ns(2.5), 1.3, 0.45
_BESIDE_M = 1.5
#: Someone who ducks out of sight is back within this time and distance.
_NOT_BACK_NS, _COMING_BACK_M = to_ns(4), 2.5


class Observer:
    """Knows bodies and floors, and nothing of alerts."""

    def __init__(self) -> None:
        self._people: dict[int, PersonState] = {}
        self._lost: deque[PersonState] = deque(maxlen=6)
        self._last: TrackedFrame | None = None
        self._poses: deque[tuple[int, SensorPose]] = deque(maxlen=256)
        self._sensor_height_m: float | None = None

    def see(self, frame: TrackedFrame) -> Observation:
        """Take the next frame that is not to be dropped."""
        now_ns, pose = frame.clock_ns, frame.raw.sensor_pose
        if pose and not pose.stale:
            self._poses.append((now_ns, pose))
        if frame.tracks:
            self._follow_axes(frame)
        due = []
        for row, track in enumerate(frame.tracks):
            state = self._people.get(track)
            if state is None:
                state = self._people[track] = PersonState(track, now_ns)
            state.see(frame, row)
            if now_ns >= state.next_measure_ns:
                due.append(state)
        vanished = []
        if len(self._people) > len(frame.tracks):
            for track, state in list(self._people.items()):
                ended = track not in frame.tracks and track not in frame.hidden
                if state.in_view and (ended or now_ns - state.seen_ns > _VANISHED_NS):
                    vanished += self._vanish(state)
                if ended:
                    del self._people[track]
        sightings = [sighting for state in due if (sighting := self._measure(state, frame))]
        for state in self._lost:
            if state.possible_fall and now_ns - state.seen_ns > _NOT_BACK_NS:
                vanished.append(state.sighting(state.possible_fall))
                state.possible_fall, state.fallen = None, True
        return Observation(sightings, vanished)

    def lose_sight(self) -> Observation:
        """Frames have stopped, for now or for good: judge any descent that was under way."""
        in_view = [state for state in self._people.values() if state.in_view]
        return Observation([], [last for state in in_view for last in self._vanish(state)])

    def _follow_axes(self, frame: TrackedFrame) -> None:
        before, self._last = self._last, frame
        if before and frame.up_known and not before.up_known and (move := axes_jump(before, frame)):
            self._sensor_height_m = None
            self._lost.clear()
            for state in self._people.values():
                state.change_axes(move, self._floor_clues(frame))

    def _floor_clues(self, frame: TrackedFrame) -> FloorClues:
        height_m = self._sensor_height_m
        learnt_z = None if height_m is None else frame.sensor_z - height_m
        return FloorClues(frame.sensor_z, frame.floor_z, learnt_z)

    def _measure(self, state: PersonState, frame: TrackedFrame) -> Sighting | None:
        clues, may_be_carer = self._floor_clues(frame), self._is_by_other(state)
        is_new, was_judged = not state.history.measurements, state.figure is not None
        if not state.measure(clues, up_known=frame.up_known, may_be_carer=may_be_carer):
            return None
        if is_new and state.figure:
            for lost in self._lost:
                if lost.possible_fall and lost.away_m(state) < _COMING_BACK_M:
                    lost.possible_fall = None
        if is_new and (earlier := self._take_over(state)):
            state.carry_on_from(earlier)
            state.measure(clues, up_known=frame.up_known, may_be_carer=may_be_carer)
        if state.tall:
            self._sensor_height_m = frame.sensor_z - state.history.measurements[-1].floor.z
        fall = None
        if not state.fallen and (state.figure or was_judged):
            fall = judge(state.history, vanished=state.figure is None)
        if fall and fall.confidence == DOUBTFUL:
            fall = None
        if fall:
            state.land()
            state.fallen = True
        return state.sighting(fall)

    def _vanish(self, state: PersonState) -> list[Sighting]:
        state.in_view = False
        if not state.history.measurements:
            return []
        fall = None
        if state.figure and not (state.fallen or self._turned_away_from(state)):
            fall = judge(state.history, vanished=True)
        if fall and fall.confidence == DOUBTFUL:
            state.possible_fall, fall = fall, None
        state.fallen |= fall is not None
        if state not in self._lost:
            self._lost.append(state)
        return [state.sighting(fall)]

    def _take_over(self, new: PersonState) -> PersonState | None:
        """The lost person whom a new track shows, if it begins low and near to where they were."""
        if new.figure is None or new.tall:
            return None
        unseen = [s for s in (*self._lost, *self._people.values()) if s.seen_ns < new.first_ns]
        # Someone who was lost lying there has the better claim, however long ago that was.
        recent = [s for s in unseen if s.stance.down or new.first_ns - s.seen_ns < _LONGEST_GAP_NS]
        earlier = min(recent, key=new.away_m, default=None)
        if earlier is None or new.first_ns - earlier.seen_ns >= _LONGEST_GAP_NS:
            return None
        last = earlier.history.measurements[-1] if earlier.figure else None
        if (
            last is None
            or new.away_m(earlier) > _FALLING_REACH * last.stature_m
            or new.figure.chest_z - last.floor.z > _LOW_CHEST * last.stature_m
        ):
            return None
        self._people.pop(earlier.track, None)
        if earlier in self._lost:
            self._lost.remove(earlier)
        return earlier

    def _is_by_other(self, state: PersonState) -> bool:
        """Whether they are beside someone else who is down, and did not fall themselves."""
        if len(self._people) < 2 or state.figure is None or state.fallen:
            return False
        return any(
            other is not state and other.stance.down and state.away_m(other) < _BESIDE_M
            for other in self._people.values()
        )

    def _turned_away_from(self, state: PersonState) -> bool:
        poses = [pose for ns, pose in self._poses if abs(ns - state.seen_ns) < _TURN_SPAN_NS / 2]
        if not poses or state.bearing_rad < _EDGE_OF_VIEW_RAD:
            return False
        return turn_rad(poses[0], poses[-1]) > _TURNING_RAD
