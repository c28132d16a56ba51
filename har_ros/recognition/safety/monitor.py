"""From frames to alerts."""

import math
from collections import deque
from collections.abc import Iterable

from har_ros.errors import HarError
from har_ros.recognition.safety.board import AlertBoard
from har_ros.recognition.safety.falls import Fall, judge
from har_ros.recognition.safety.floor import FloorSpots, Spot
from har_ros.recognition.safety.floor_height import Room
from har_ros.recognition.safety.person_state import PersonState
from har_ros.recognition.safety.records import (
    FALL,
    INACTIVE,
    NOWHERE,
    ON_FLOOR,
    RECOVERED,
    SENSOR_LOST,
    Alert,
    Place,
    SafetySettings,
)
from har_ros.skeleton import NS_PER_S, Frame, SensorPose, Step, to_ns
from har_ros.tracking import TrackedFrame, Tracker
from har_ros.tracking.levelling import turn_rad

MAX_SNOOZE_S = 24 * 3600
#: Someone unseen for this long is judged on what was seen of them.
_VANISHED_NS = to_ns(0.45)
#: Who vanishes this far off the axis of a sensor that is turning has merely left its view.
_EDGE_OF_VIEW_RAD, _TURNING_RAD = math.radians(22), math.radians(8)
_TURN_SPAN_NS = NS_PER_S


class SafetyMonitor:
    """Watches one sensor's frames, and holds the alerts that nobody has acknowledged.

    It keeps time by the stamps, on a clock of its own that never goes back.

    Example:
        >>> from har_ros.sensors.simulated import Person, simulate
        >>> monitor = SafetyMonitor(SafetySettings(on_floor_after_s=3))
        >>> frames = simulate([Person(["fall_forward", ("rest", 5)])])
        >>> [alert.kind for frame in frames for alert in monitor.push(frame)]
        ['fall', 'on_floor']
    """

    def __init__(
        self, settings: SafetySettings | None = None, open_alerts: Iterable[Alert] = ()
    ) -> None:
        self._settings = settings or SafetySettings()
        self._board = AlertBoard(open_alerts)
        self._floor = FloorSpots(self._board.alerts)
        self._tracker = Tracker(self._settings.levelling)
        #: The stamp of the last frame that was of use.
        self.last_frame_ns: int | None = None
        self._people: dict[int, PersonState] = {}
        self._poses: deque[tuple[int, SensorPose]] = deque(maxlen=256)
        self._sensor_height_m: float | None = None
        self._stamp_ns = self._clock_ns = self._snooze_end_ns = 0
        self._blind_ns: tuple[int, int] | None = None
        self._raised: list[Alert] = []

    @property
    def open_alerts(self) -> tuple[Alert, ...]:
        """Oldest first."""
        return self._board.alerts

    @property
    def snooze_left_s(self) -> float:
        return max(self._snooze_end_ns - self._clock_ns, 0) / NS_PER_S

    def push(self, frame: Frame) -> list[Alert]:
        """Take the next unlevelled frame, and return the alerts that it raises."""
        return self.push_tracked(self._tracker.track(frame))

    def push_tracked(self, frame: TrackedFrame) -> list[Alert]:
        """`push`, for a process that has a `Tracker` on these frames already."""
        if frame.step is Step.DROP:
            return []
        before_ns, pose = self.last_frame_ns, frame.raw.sensor_pose
        self._stamp_ns = self.last_frame_ns = frame.stamp_ns
        for track in [t for t in self._people if t not in frame.tracks and t not in frame.hidden]:
            self._lose(self._people.pop(track))
        self._advance(frame.stamp_ns, before_ns)
        if pose and not pose.stale:
            self._poses.append((frame.stamp_ns, pose))

        for row, track in enumerate(frame.tracks):
            state = self._people.get(track)
            if state is None:
                state = self._people[track] = PersonState(frame.stamp_ns)
            state.see(frame, row)
            if frame.stamp_ns >= state.next_look_ns:
                self._look(state, frame)
        for state in self._people.values():
            if state.in_view and frame.stamp_ns - state.seen_ns > _VANISHED_NS:
                self._vanish(state)
        return self._collect()

    def flush(self) -> list[Alert]:
        """The stream has ended: judge any descent that was under way."""
        self._lose_everyone()
        return self._collect()

    def sensor_lost(self, stamp_ns: int, detail: str = "no frames arrive") -> list[Alert]:
        """Frames have stopped. Raises one alert an outage, which the next frame closes.

        Call it again and again while they stay away: time on the floor goes on counting.
        """
        first_ns, last_ns = self._blind_ns or (stamp_ns, stamp_ns)
        self._stamp_ns = stamp_ns
        self._lose_everyone()
        self._clock_ns += max(stamp_ns - last_ns, 0)
        if not self._blind_ns and all(alert.kind != SENSOR_LOST for alert in self.open_alerts):
            self._raise(SENSOR_LOST, 0, NOWHERE, 1.0, 0, detail)
        self._blind_ns = (first_ns, stamp_ns)
        return self._collect()

    def acknowledge(self, alert_id: str) -> Alert:
        """Close an open alert, and return it."""
        alert = self._board.close(alert_id)
        self._floor.forget(alert_id)
        return alert

    def snooze(self, duration_s: float) -> None:
        """Hold back `on_floor` and `inactive` for a time; 0 ends a snooze. Falls still alert."""
        if not 0 <= duration_s <= MAX_SNOOZE_S:
            raise HarError(f"cannot snooze for {duration_s} s; give 0 to {MAX_SNOOZE_S} seconds")
        self._snooze_end_ns = self._clock_ns + to_ns(duration_s)

    def _advance(self, stamp_ns: int, before_ns: int | None) -> None:
        first_ns, last_ns = self._blind_ns or (0, 0)
        if before_ns is not None:
            self._clock_ns += max(stamp_ns - before_ns - (last_ns - first_ns), 0)
        if self._blind_ns or before_ns is None:
            for alert in self.open_alerts:
                if alert.kind == SENSOR_LOST:
                    self._board.close(alert.id)
        self._blind_ns = None

    def _look(self, state: PersonState, frame: TrackedFrame) -> None:
        sensor_z, floor_z, height_m = frame.sensor_z, frame.floor_z, self._sensor_height_m
        if not state.look(
            Room(sensor_z, floor_z, None if height_m is None else sensor_z - height_m)
        ):
            return
        if state.tall:
            self._sensor_height_m = sensor_z - state.looks[-1].floor_z
        self._check_fall(state, vanished=False)
        if state.down or self._floor.spots:
            spot = self._floor.update(state, self._clock_ns)
            if spot and (spot.fall or spot.alert_id):
                down_ns = self._clock_ns - spot.since_ns
                detail = f"up again after {down_ns / NS_PER_S:.0f} s"
                self._raise(RECOVERED, state.person, state.place, 0.9, down_ns, detail)
        self._check_stillness(state)

    def _check_fall(self, state: PersonState, *, vanished: bool) -> None:
        if state.fallen or (fall := judge(state, vanished=vanished)) is None:
            return
        state.fallen = True
        if not vanished:
            state.land()
        self._floor.fell(state, fall, self._clock_ns - max(state.seen_ns - fall.landing_ns, 0))
        detail = (
            f"head dropped {fall.height_lost_m:.2f} m at up to {fall.peak_speed_m_s:.1f} m/s;"
            f" {fall.ending}"
        )
        self._raise(FALL, state.person, state.place, fall.confidence, 0, detail, fall)

    def _check_stillness(self, state: PersonState) -> None:
        still_ns = self._stamp_ns - state.still_since_ns
        if still_ns < to_ns(self._settings.inactive_after_s) or state.reported_still:
            return
        if not (state.down or state.resting or self._excused(state.place)):
            state.reported_still = True
            detail = f"no movement for {still_ns / NS_PER_S:.0f} s"
            self._raise(INACTIVE, state.person, state.place, 0.9, still_ns, detail)

    def _check_spot(self, spot: Spot) -> None:
        down_ns = self._clock_ns - spot.since_ns
        if spot.alert_id or down_ns < to_ns(self._settings.on_floor_after_s):
            return
        if self._excused(spot.place) or (spot.occupant and spot.in_view and spot.occupant.up):
            return
        detail, confidence = f"on the floor for {down_ns / NS_PER_S:.0f} s", 0.9
        if not spot.in_view:
            detail, confidence = f"{detail}; no longer seen, and not seen to get up", 0.6
        if spot.floor_guessed:
            detail, confidence = f"{detail}; the floor's height is a guess", 0.5
        alert = self._raise(
            ON_FLOOR, spot.person, spot.place, confidence, down_ns, detail, spot.fall
        )
        spot.alert_id = alert.id

    def _excused(self, place: Place) -> bool:
        zones = self._settings.rest_zones
        in_zone = not place.adrift and any(zone.holds(place.position) for zone in zones)
        return in_zone or self.snooze_left_s > 0

    def _vanish(self, state: PersonState) -> None:
        state.in_view = False
        if not self._turned_away_from(state):
            self._check_fall(state, vanished=True)

    def _turned_away_from(self, state: PersonState) -> bool:
        poses = [pose for ns, pose in self._poses if abs(ns - state.seen_ns) < _TURN_SPAN_NS / 2]
        if not poses or state.bearing_rad < _EDGE_OF_VIEW_RAD:
            return False
        return turn_rad(poses[0], poses[-1]) > _TURNING_RAD

    def _lose(self, state: PersonState) -> None:
        if state.in_view:
            self._vanish(state)
        self._floor.vacate(state)

    def _lose_everyone(self) -> None:
        for state in self._people.values():
            self._lose(state)
        self._people.clear()

    def _raise(
        self,
        kind: str,
        person: int,
        place: Place,
        confidence: float,
        lasted_ns: int,
        detail: str,
        fall: Fall | None = None,
    ) -> Alert:
        now_ns = self._stamp_ns
        span_ns = (
            (fall.start_ns, fall.landing_ns)
            if fall and kind == FALL
            else (now_ns - lasted_ns, now_ns)
        )
        evidence = (fall.height_lost_m, fall.peak_speed_m_s) if fall else (0.0, 0.0)
        where = place.frame_id, place.position
        alert = Alert("", kind, person, confidence, *span_ns, now_ns, *where, detail, *evidence)
        self._raised.append(self._board.post(alert))
        return self._raised[-1]

    def _collect(self) -> list[Alert]:
        for spot in self._floor.spots:
            self._check_spot(spot)
        raised, self._raised = self._raised, []
        return raised
