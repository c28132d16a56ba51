"""Measures everyone in a stream of tracked frames."""

import math
from collections import deque

from har_ros.recognition.safety.observing.falls import judge
from har_ros.recognition.safety.observing.floor_height import Room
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


class Observer:
    """Knows bodies and floors, and nothing of alerts."""

    def __init__(self) -> None:
        self._people: dict[int, PersonState] = {}
        self._poses: deque[tuple[int, SensorPose]] = deque(maxlen=256)
        self._sensor_height_m: float | None = None

    def see(self, frame: TrackedFrame) -> Observation:
        """Take the next frame that is not to be dropped."""
        now_ns, pose = frame.clock_ns, frame.raw.sensor_pose
        if pose and not pose.stale:
            self._poses.append((now_ns, pose))
        sightings = []
        for row, track in enumerate(frame.tracks):
            state = self._people.get(track)
            if state is None:
                state = self._people[track] = PersonState(track, now_ns)
            state.see(frame, row)
            if now_ns >= state.next_look_ns and (sighting := self._look(state, frame)):
                sightings.append(sighting)
        vanished = []
        for track, state in list(self._people.items()):
            ended = track not in frame.tracks and track not in frame.hidden
            if state.in_view and (ended or now_ns - state.seen_ns > _VANISHED_NS):
                vanished.append(self._vanish(state))
            if ended:
                del self._people[track]
        return Observation(sightings, vanished)

    def lose_sight(self) -> Observation:
        """Frames have stopped, for now or for good: judge any descent that was under way."""
        return Observation([], [self._vanish(s) for s in self._people.values() if s.in_view])

    def _look(self, state: PersonState, frame: TrackedFrame) -> Sighting | None:
        sensor_z, height_m = frame.sensor_z, self._sensor_height_m
        learnt_z = None if height_m is None else sensor_z - height_m
        if not state.look(Room(sensor_z, frame.floor_z, learnt_z)):
            return None
        if state.tall:
            self._sensor_height_m = sensor_z - state.looks[-1].floor_z
        fall = None if state.fallen else judge(state)
        if fall:
            state.fallen = True
            state.land()
        return state.sighting(fall)

    def _vanish(self, state: PersonState) -> Sighting:
        state.in_view = False
        excused = state.fallen or self._turned_away_from(state)
        fall = None if excused else judge(state, vanished=True)
        state.fallen |= fall is not None
        return state.sighting(fall)

    def _turned_away_from(self, state: PersonState) -> bool:
        poses = [pose for ns, pose in self._poses if abs(ns - state.seen_ns) < _TURN_SPAN_NS / 2]
        if not poses or state.bearing_rad < _EDGE_OF_VIEW_RAD:
            return False
        return turn_rad(poses[0], poses[-1]) > _TURNING_RAD
