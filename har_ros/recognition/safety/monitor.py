"""From frames to alerts.

The promise: if someone in view has been on the floor for `on_floor_after_s`, an alert about it is
open, or an open alert says that falls cannot be seen and why. The only exceptions are a rest zone,
a snooze, and the time after an acknowledgement.
"""

from collections.abc import Iterable
from dataclasses import replace

from har_ros.errors import HarError
from har_ros.recognition.safety.impairments import Impairments, Outage
from har_ros.recognition.safety.incidents import FloorIncident, FloorIncidents, incidents_among
from har_ros.recognition.safety.observing import Fall, Observation, Observer, Sighting
from har_ros.recognition.safety.observing.doubts import NO_FLOOR
from har_ros.recognition.safety.open_alerts import Matter, OpenAlerts
from har_ros.recognition.safety.records import (
    FALL,
    IMPAIRED,
    INACTIVE,
    NOWHERE,
    ON_FLOOR,
    RECOVERED,
    SENSOR_LOST,
    Alert,
    Place,
    SafetySettings,
)
from har_ros.skeleton import MAX_BODIES, NS_PER_S, Frame, Step, to_ns
from har_ros.tracking import TrackedFrame, Tracker, facings_rad

MAX_SNOOZE_S = 24 * 3600
_SIGHTING_NS = to_ns(0.2)
#: After an acknowledgement, someone who has not been seen for this long was helped up.
_HELPED_UP_NS = to_ns(30)


class SafetyMonitor:
    """Watches one sensor's frames, and holds the alerts that nobody has acknowledged.

    Args:
        open_alerts, incidents: What an earlier monitor left, with times that count back from 0.
            Without `incidents`, the alerts alone tell who is on the floor.

    Attributes:
        now_ns: The monitor's own clock, from 0. It never goes back, and ignores steps of a stamp.
        last_frame_ns: The stamp of the last frame that was of use.

    Example:
        >>> from har_ros.sensors.simulated import Person, simulate
        >>> monitor = SafetyMonitor(SafetySettings(on_floor_after_s=3))
        >>> frames = simulate([Person(["fall_forward", ("rest", 5)])])
        >>> [alert.kind for frame in frames for alert in monitor.push(frame)]
        ['fall', 'on_floor']
    """

    def __init__(
        self,
        settings: SafetySettings | None = None,
        open_alerts: Iterable[Alert] = (),
        incidents: Iterable[FloorIncident] | None = None,
    ) -> None:
        self._settings = settings = settings or SafetySettings()
        self._due_ns = to_ns(settings.on_floor_after_s)
        self._open = OpenAlerts(open_alerts)
        known = incidents_among(self._open.alerts) if incidents is None else incidents
        self._floor = FloorIncidents(known, self._due_ns)
        self._impairments = Impairments(self._open.alerts, settings.on_floor_after_s)
        self._outage = Outage.among(self._open.alerts)
        self._tracker, self._observer = Tracker(settings.levelling), Observer()
        self.now_ns = self._stamp_ns = self._snooze_end_ns = 0
        self.last_frame_ns: int | None = None
        self._frame_clock_ns: int | None = None
        self._reported_still: dict[int, int] = {}
        self._raised: list[Alert] = []

    @property
    def open_alerts(self) -> tuple[Alert, ...]:
        """Oldest first."""
        return self._open.alerts

    @property
    def incidents(self) -> list[FloorIncident]:
        """Everyone who is taken to be on the floor, outside the rest zones."""
        return [
            i for i in self._floor.all if i.certain and (i.incident or not self._rests(i.place))
        ]

    @property
    def is_blind(self) -> bool:
        """Whether the sensor was lost, and no frame has come since."""
        return self._outage is not None

    @property
    def snooze_left_s(self) -> float:
        return max(self._snooze_end_ns - self.now_ns, 0) / NS_PER_S

    def push(self, frame: Frame) -> list[Alert]:
        """Take the next frame as the sensor gave it, and return the alerts that it raises."""
        return self.push_tracked(self._tracker.track(frame))

    def push_tracked(self, frame: TrackedFrame, impaired: str = "") -> list[Alert]:
        """`push`, for a process that has a `Tracker` on these frames already.

        Args:
            impaired: A lasting reason that the caller has why a fall could go unseen.
        """
        if frame.step is Step.DROP:
            return []
        step_ns = 0 if self._frame_clock_ns is None else frame.clock_ns - self._frame_clock_ns
        self._frame_clock_ns = frame.clock_ns
        self._stamp_ns = self.last_frame_ns = frame.stamp_ns
        self.now_ns += max(step_ns - (self._outage.counted_ns if self._outage else 0), 0)
        if self._outage:
            self._close(self._outage)
            self._outage = None
        observation = _with_facings(self._observer.see(frame), frame)
        self._take(observation, max(step_ns, _SIGHTING_NS))
        doubts = [
            who.doubt
            for who in observation.sightings
            if who.doubt and not (who.doubt is NO_FLOOR and self._is_excused(who.place))
        ]
        if impaired:
            self._impairments.find(impaired, self.now_ns).confirmed = True
        for ended in self._impairments.see(frame, doubts, self.now_ns, step_ns):
            self._close(ended)
        return self._collect()

    def flush(self) -> list[Alert]:
        """The stream has ended: judge any descent that was under way."""
        self._take(self._observer.lose_sight(), 0)
        return self._collect()

    def sensor_lost(
        self, silent_s: float, stamp_ns: int, detail: str = "no frames arrive"
    ) -> list[Alert]:
        """No frame has come for `silent_s`, and the stamps would be at `stamp_ns` by now.

        Call it again and again while they stay away: time on the floor goes on counting.
        """
        self._take(self._observer.lose_sight(), 0)
        outage = self._outage = self._outage or Outage(since_ns=self.now_ns)
        self.now_ns += max(to_ns(silent_s) - outage.counted_ns, 0)
        outage.counted_ns = to_ns(silent_s)
        self._stamp_ns = stamp_ns
        if self._is_due(outage):
            self._say_it_lasts(outage, self._alert(SENSOR_LOST, outage.since_ns, detail))
        return self._collect()

    def acknowledge(self, alert_id: str) -> Alert:
        """Close an open alert, and return it. If its cause lasts, it comes back as a reminder."""
        alert = self._open.close(alert_id)
        for matter in (*self._floor.all, *self._impairments.all.values(), self._outage):
            if matter and matter.alert_id == alert_id:
                matter.quiet_until_ns = self.now_ns + to_ns(self._settings.remind_after_s)
        return alert

    def snooze(self, duration_s: float) -> None:
        """Hold back `on_floor` and `inactive` for a time; 0 ends a snooze. Falls still alert."""
        if not 0 <= duration_s <= MAX_SNOOZE_S:
            raise HarError(f"cannot snooze for {duration_s} s; give 0 to {MAX_SNOOZE_S} seconds")
        self._snooze_end_ns = self.now_ns + to_ns(duration_s)

    def _take(self, observation: Observation, step_ns: int) -> None:
        for who in observation.vanished:
            if who.fall:
                self._report_fall(who, who.fall)
            self._floor.vanish(who)
        for who in observation.sightings:
            if who.fall:
                self._report_fall(who, who.fall)
            ended = self._floor.see(who, self.now_ns, step_ns)
            if ended and ended.incident:
                detail = f"up again after {(self.now_ns - ended.since_ns) / NS_PER_S:.0f} s"
                self._raise(self._alert(RECOVERED, ended.since_ns, detail, who, 0.9), ended)
            self._check_stillness(who)

    def _report_fall(self, who: Sighting, fall: Fall) -> None:
        start_ns, landed_ns = self._own_ns(fall.start_ns), self._own_ns(fall.landing_ns)
        if incident := self._floor.fell(who, landed_ns, self.now_ns):
            detail = (
                f"head dropped {fall.height_lost_m:.2f} m at up to {fall.peak_speed_m_s:.1f} m/s;"
                f" {fall.ending}"
            )
            alert = self._alert(FALL, start_ns, detail, incident, fall.confidence)
            self._raise(replace(alert, end_ns=self._as_stamp(landed_ns)), incident)

    def _check_stillness(self, who: Sighting) -> None:
        since_ns = who.still_since_ns
        if since_ns is None or who.down or self._reported_still.get(who.track) == since_ns:
            return
        still_s = (self.now_ns - self._own_ns(since_ns)) / NS_PER_S
        if still_s >= self._settings.inactive_after_s and not self._is_excused(who.place):
            recent = list(self._reported_still.items())[-MAX_BODIES:]
            self._reported_still = dict([*recent, (who.track, since_ns)])
            detail = f"no movement for {still_s:.0f} s"
            self._raise(self._alert(INACTIVE, self._own_ns(since_ns), detail, who, 0.9))

    def _check_floor(self, incident: FloorIncident) -> None:
        unseen_ns = self.now_ns - incident.seen_ns
        if not incident.in_view and unseen_ns > _HELPED_UP_NS and self._is_over(incident):
            self._floor.all.remove(incident)
            return
        down_ns = self.now_ns - incident.since_ns
        if down_ns < self._due_ns or not incident.certain or incident.rising:
            return
        if not self._is_due(incident) or self._is_excused(incident.place):
            return
        detail = (
            f"{'still ' if incident.alert_id else ''}on the floor for {down_ns / NS_PER_S:.0f} s"
        )
        confidence = 0.9
        if not incident.in_view:
            detail, confidence = f"{detail}; no longer seen, and not seen to get up", 0.6
        if incident.floor_guessed:
            detail, confidence = f"{detail}; the floor's height is a guess", 0.5
        alert = self._alert(ON_FLOOR, incident.since_ns, detail, incident, confidence)
        self._say_it_lasts(incident, alert)

    def _is_over(self, incident: FloorIncident) -> bool:
        """Whether nothing more is to be said about someone who is no longer seen."""
        if not incident.alert_id:
            return self._rests(incident.place)
        if incident.alert_id in self._open:
            return self.now_ns - incident.seen_ns >= to_ns(self._settings.remind_after_s)
        return self.now_ns >= incident.quiet_until_ns

    def _collect(self) -> list[Alert]:
        if self._floor.all:
            self._floor.forget_phantoms(self.now_ns)
            for incident in list(self._floor.all):
                self._check_floor(incident)
        for cause, impairment in self._impairments.all.items():
            if impairment.confirmed and self._is_due(impairment):
                self._say_it_lasts(impairment, self._alert(IMPAIRED, impairment.since_ns, cause))
        raised, self._raised = self._raised, []
        return raised

    def _is_due(self, matter: Matter) -> bool:
        return self.now_ns >= matter.quiet_until_ns and matter.alert_id not in self._open

    def _is_excused(self, place: Place) -> bool:
        return self.snooze_left_s > 0 or self._rests(place)

    def _rests(self, place: Place) -> bool:
        zones = self._settings.rest_zones
        return not place.adrift and any(zone.holds(place.position) for zone in zones)

    def _own_ns(self, frame_clock_ns: int) -> int:
        return self.now_ns - ((self._frame_clock_ns or 0) - frame_clock_ns)

    def _as_stamp(self, own_ns: int) -> int:
        return self._stamp_ns - (self.now_ns - own_ns)

    def _alert(
        self,
        kind: str,
        since_ns: int,
        detail: str,
        about: Sighting | FloorIncident | None = None,
        confidence: float = 1.0,
    ) -> Alert:
        person, place = (about.person, about.place) if about else (0, NOWHERE)
        times_ns = self._as_stamp(since_ns), self._stamp_ns, self._stamp_ns
        alert = Alert(
            "", kind, person, confidence, *times_ns, place.frame_id, place.position, detail
        )
        alert = replace(alert, facing_rad=place.facing_rad)
        if isinstance(about, FloorIncident):
            return replace(
                alert, height_lost_m=about.height_lost_m, peak_speed_m_s=about.peak_speed_m_s
            )
        return alert

    def _raise(self, alert: Alert, matter: Matter | None = None) -> None:
        alert = self._open.open(replace(alert, incident=matter.incident if matter else ""))
        self._raised.append(alert)
        if matter:
            matter.incident = alert.incident

    def _say_it_lasts(self, matter: Matter, alert: Alert) -> None:
        self._raise(alert, matter)
        matter.alert_id, matter.quiet_until_ns = self._raised[-1].id, 0

    def _close(self, matter: Matter) -> None:
        if matter.alert_id in self._open:
            self._open.close(matter.alert_id)


def _with_facings(observation: Observation, frame: TrackedFrame) -> Observation:
    if not observation.sightings:
        return observation
    facings = dict(zip(frame.tracks, facings_rad(frame), strict=True))
    sightings = [
        who._replace(place=who.place._replace(facing_rad=facings[who.track]))
        for who in observation.sightings
    ]
    return observation._replace(sightings=sightings)
