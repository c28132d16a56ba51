"""Who is down on the floor. It is kept by place, because sensors lose people who lie there."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import dist

from har_ros.recognition.safety.observing import Sighting
from har_ros.recognition.safety.open_alerts import Matter
from har_ros.recognition.safety.records import FALL, ON_FLOOR, RECOVERED, Alert, Place
from har_ros.skeleton import to_ns

_SAME_PLACE_M = 1.2
_MAX_INCIDENTS = 64
#: Sensors see a lying person in a coat or a shadow now and then, but not for this long in all.
_PHANTOM_NS = to_ns(2.5)
#: Glimpses further apart than this are not of one person.
_PHANTOM_MEMORY_NS = to_ns(10)
#: Someone who was down this briefly, and then kneels or crouches for as long, is busy.
_BUSY_NS = to_ns(4)
#: Two tracks that fall at one place within this time show one fall.
_SAME_FALL_NS = to_ns(3)


@dataclass(slots=True, eq=False, kw_only=True)
class FloorIncident(Matter):
    """Someone went down at a place, and has not been seen to get up.

    Attributes:
        seen_ns: When they were last seen there.
        down_ns: For how long they were seen down, in all.
        track: The last that was theirs.
        certain: This is a person and no phantom.
        rising: They are up, but not yet steadily.
        fell_ns: When their fall was reported, if they fell.
    """

    person: int
    place: Place
    seen_ns: int
    down_ns: int = 0
    track: int | None = None
    in_view: bool = False
    certain: bool = True
    rising: bool = False
    floor_guessed: bool = False
    fell_ns: int | None = None
    height_lost_m: float = 0.0
    peak_speed_m_s: float = 0.0


def incidents_among(alerts: Iterable[Alert]) -> list[FloorIncident]:
    """Those that open alerts tell of, for when nothing else is known."""
    found: dict[str, FloorIncident] = {}
    for alert in alerts:
        if alert.kind in (FALL, ON_FLOOR):
            found[alert.incident] = FloorIncident(
                since_ns=0,
                seen_ns=0,
                incident=alert.incident,
                alert_id=alert.id if alert.kind == ON_FLOOR else "",
                person=alert.person,
                place=Place(alert.frame_id, alert.position, facing_rad=alert.facing_rad),
                height_lost_m=alert.height_lost_m,
                peak_speed_m_s=alert.peak_speed_m_s,
            )
        elif alert.kind == RECOVERED:
            found.pop(alert.incident, None)
    return list(found.values())


class FloorIncidents:
    """Every such incident in view of one sensor. Times are on the monitor's clock.

    Args:
        proof_ns: Seen down for this long, even a body that came from nowhere is a person.
    """

    def __init__(self, incidents: Iterable[FloorIncident], proof_ns: int) -> None:
        self.all = list(incidents)
        self._proof_ns = min(proof_ns, _PHANTOM_NS)

    def fell(self, who: Sighting, landed_ns: int, now_ns: int) -> FloorIncident | None:
        """Take in a fall. Returns its incident, or None if it has been reported already."""
        assert who.fall
        incident, near = self._of(who), self._vacant_near(who.place)
        fell_ns = near.fell_ns if near else None
        if not incident and near and fell_ns is not None and now_ns - fell_ns < _SAME_FALL_NS:
            near.track, near.in_view = who.track, True
            return None
        if incident is None:
            incident = self._add(who, landed_ns, now_ns)
        incident.since_ns = min(incident.since_ns, landed_ns)
        incident.certain, incident.fell_ns, incident.quiet_until_ns = True, now_ns, 0
        incident.height_lost_m = who.fall.height_lost_m
        incident.peak_speed_m_s = who.fall.peak_speed_m_s
        return incident

    def see(self, who: Sighting, now_ns: int, step_ns: int) -> FloorIncident | None:
        """Take in a sighting that stands for `step_ns`. Returns an incident that it ends."""
        incident = self._of(who) or self._begin(who, now_ns)
        if incident is None:
            return None
        if who.leapt and incident.down_ns:
            # Nobody rises that fast: the track has passed to someone else, perhaps a carer.
            incident.track, incident.in_view, incident.rising = None, False, False
            return None
        incident.person, incident.seen_ns = who.person, now_ns
        incident.in_view, incident.rising = True, who.up
        if who.down:
            incident.down_ns += step_ns
            incident.certain |= incident.down_ns >= self._proof_ns or (who.was_up and who.steady)
            incident.floor_guessed = who.floor_guessed and incident.fell_ns is None
            if not who.place.adrift:
                incident.place = who.place
        elif who.up and who.steady and now_ns - who.steady_ns > (incident.fell_ns or -1):
            self.all.remove(incident)
            return incident
        elif not (who.up or incident.incident) and who.steady_ns >= _BUSY_NS > incident.down_ns:
            self.all.remove(incident)
        return None

    def vanish(self, who: Sighting) -> None:
        """Someone is lost from view. Unless they had not fallen and were getting up, they stay."""
        if incident := self._of(who):
            incident.in_view = incident.rising = False
            if who.up and not incident.incident:
                self.all.remove(incident)

    def forget_phantoms(self, now_ns: int) -> None:
        self.all = [i for i in self.all if i.certain or now_ns - i.seen_ns < _PHANTOM_MEMORY_NS]

    def _begin(self, who: Sighting, now_ns: int) -> FloorIncident | None:
        """The incident of someone who is newly seen down."""
        if not who.down:
            return None
        near = self._vacant_near(who.place)
        # Who walked here after that person was last seen is someone else, or is down once more.
        if near and who.was_up and near.alert_id:
            near = None
        incident = near or self._add(who, now_ns - who.steady_ns, now_ns)
        incident.track = who.track
        return incident

    def _add(self, who: Sighting, since_ns: int, now_ns: int) -> FloorIncident:
        if len(self.all) >= _MAX_INCIDENTS:
            self.all.remove(min(self.all, key=lambda old: (old.certain, old.seen_ns)))
        self.all.append(
            FloorIncident(
                since_ns=since_ns,
                person=who.person,
                place=who.place,
                seen_ns=now_ns,
                track=who.track,
                in_view=True,
                certain=False,
            )
        )
        return self.all[-1]

    def _of(self, who: Sighting) -> FloorIncident | None:
        return next((incident for incident in self.all if incident.track == who.track), None)

    def _vacant_near(self, place: Place) -> FloorIncident | None:
        def away_m(incident: FloorIncident) -> float:
            return dist(incident.place.position, place.position)

        vacant = (i for i in self.all if not i.in_view and i.place.frame_id == place.frame_id)
        return min((i for i in vacant if away_m(i) < _SAME_PLACE_M), key=away_m, default=None)
