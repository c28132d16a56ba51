"""Measures everyone in a stream of tracked frames."""

import math
from collections import deque

from har_ros.recognition.safety.observing.falls import DOUBTFUL, judge
from har_ros.recognition.safety.observing.floor_height import FloorClues
from har_ros.recognition.safety.observing.lost_people import LostPeople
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
_BESIDE_M = 1.5


class Observer:
    """Knows bodies and floors, and nothing of alerts."""

    def __init__(self) -> None:
        self._people: dict[int, PersonState] = {}
        self._lost = LostPeople()
        self._poses: deque[tuple[int, SensorPose]] = deque(maxlen=256)
        self._sensor_height_m: float | None = None

    def see(self, frame: TrackedFrame) -> Observation:
        """Take the next frame that is not to be dropped."""
        now_ns, pose = frame.clock_ns, frame.raw.sensor_pose
        if pose and not pose.stale:
            self._poses.append((now_ns, pose))
        if frame.jump:
            self._sensor_height_m, self._lost = None, LostPeople()
            for known in self._people.values():
                known.change_axes(frame.jump, self._floor_clues(frame))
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
        seen = Observation([], vanished)
        if due:
            clues = self._floor_clues(frame)
            down = [state for state in self._people.values() if state.stance.down]
            for state in due:
                self._measure(state, clues, _may_be_carer(state, down), seen)
        vanished += self._lost.not_back(now_ns)
        return seen

    def lose_sight(self) -> Observation:
        """Frames have stopped, for now or for good: judge any descent that was under way."""
        in_view = [state for state in self._people.values() if state.in_view]
        vanished = [last for state in in_view for last in self._vanish(state)]
        return Observation([], vanished + self._lost.likely_fallen())

    def _floor_clues(self, frame: TrackedFrame) -> FloorClues:
        height_m = self._sensor_height_m
        learnt_z = None if height_m is None else frame.sensor_z - height_m
        return FloorClues(frame.sensor_z, frame.floor_z, learnt_z, frame.up_known)

    def _measure(
        self, state: PersonState, clues: FloorClues, carer: bool, seen: Observation
    ) -> None:
        is_new, was_judged = not state.history.measurements, state.figure is not None
        if not state.measure(clues, may_be_carer=carer):
            return
        if is_new and (earlier := self._lost.claim(state, self._people.values())):
            if self._people.pop(earlier.track, None) and earlier.in_view:
                seen.vanished.append(earlier.sighting(None))
            state.carry_on_from(earlier)
            state.measure(clues, may_be_carer=carer)
        fall = None
        if state.tall:
            self._sensor_height_m = clues.sensor_z - state.floor.z
        elif not state.fallen and (state.figure or was_judged):
            fall = judge(state.history, vanished=state.figure is None)
        if fall and fall.confidence == DOUBTFUL:
            fall = None  # Some of them is still in view, and the doubt says that it is too little.
        if fall := state.proven(fall):
            state.land()
        seen.sightings.append(state.sighting(fall))

    def _vanish(self, state: PersonState) -> list[Sighting]:
        state.in_view = False
        if not state.history.measurements:
            return []
        fall, state.held_fall = state.held_fall, None
        if state.figure and not (fall or state.fallen or self._turned_away_from(state)):
            fall = judge(state.history, vanished=True)
        if fall and (fall.confidence == DOUBTFUL or state.hips_hidden):
            state.possible_fall, fall = fall, None
        state.fallen |= fall is not None
        self._lost.add(state)
        return [state.sighting(fall)]

    def _turned_away_from(self, state: PersonState) -> bool:
        poses = [pose for ns, pose in self._poses if abs(ns - state.seen_ns) < _TURN_SPAN_NS / 2]
        if not poses or state.bearing_rad < _EDGE_OF_VIEW_RAD:
            return False
        return turn_rad(poses[0], poses[-1]) > _TURNING_RAD


def _may_be_carer(state: PersonState, down: list[PersonState]) -> bool:
    """Whether they are beside someone else who is down, and did not fall themselves."""
    if not down or state.fallen:
        return False
    return any(other is not state and state.away_m(other) < _BESIDE_M for other in down)
