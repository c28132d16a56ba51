"""Who is down on the floor. It is kept by place, because trackers lose people who lie there."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import dist

from har_ros.recognition.safety.falls import Fall
from har_ros.recognition.safety.person_state import PersonState
from har_ros.recognition.safety.records import ON_FLOOR, Alert, Place
from har_ros.skeleton import NS_PER_S

_SAME_PLACE_M = 1.2
_MAX_SPOTS = 64
#: Someone who was merely down, and then kneels or crouches for this long, is busy and not stuck.
_BUSY_NS = 4 * NS_PER_S


@dataclass(slots=True, eq=False)
class Spot:
    """A place where someone went down, and has not been seen to get up.

    Attributes:
        since_ns: When, on the monitor's own clock.
        occupant: The track that is theirs; None while they are not seen.
        alert_id: That of the `on_floor` alert, once there is one.
    """

    person: int
    place: Place
    since_ns: int
    occupant: PersonState | None = None
    fall: Fall | None = None
    alert_id: str = ""
    seen_down: bool = True
    floor_guessed: bool = False

    @property
    def in_view(self) -> bool:
        return self.occupant is not None and self.occupant.in_view


class FloorSpots:
    """Every such place in view of one sensor."""

    def __init__(self, open_alerts: Iterable[Alert]) -> None:
        self.spots = [
            Spot(alert.person, Place(alert.frame_id, alert.position), 0, alert_id=alert.id)
            for alert in open_alerts
            if alert.kind == ON_FLOOR
        ]

    def fell(self, state: PersonState, fall: Fall, since_ns: int) -> None:
        """A fall starts the time on the floor afresh, whoever lay there before."""
        if old := self._spot_of(state) or self._vacant_near(state.place):
            self.spots.remove(old)
        self._add(Spot(state.person, state.place, since_ns, state, fall, seen_down=state.down))

    def update(self, state: PersonState, now_ns: int) -> Spot | None:
        """Take in a new look at someone. Returns their spot if they have just got up from it."""
        spot = self._spot_of(state)
        if spot is None:
            if not state.down or not state.steady:
                return None
            spot = self._vacant_near(state.place) or self._add(
                Spot(state.person, state.place, now_ns - state.steady_ns)
            )
            spot.occupant, spot.floor_guessed = state, state.looks[-1].floor_guessed
        if state.leapt and spot.seen_down:
            # Nobody rises that fast: the track has passed to someone else, perhaps a carer.
            spot.occupant = None
        elif state.down:
            spot.seen_down = True
            if not (place := state.place).adrift:
                spot.place = place
        elif state.up and state.steady:
            self.spots.remove(spot)
            return spot
        elif not (spot.fall or spot.alert_id) and state.steady_ns >= _BUSY_NS:
            self.spots.remove(spot)
        return None

    def vacate(self, state: PersonState) -> None:
        """A track has ended. Its spot stays, unless they had not fallen and were off the floor."""
        if spot := self._spot_of(state):
            spot.occupant = None
            off_the_floor = state.tall or (state.steady and not state.down)
            if off_the_floor and not (spot.fall or spot.alert_id):
                self.spots.remove(spot)

    def forget(self, alert_id: str) -> None:
        """An `on_floor` was acknowledged: if nobody is seen there, the matter is closed."""
        self.spots = [spot for spot in self.spots if spot.occupant or spot.alert_id != alert_id]

    def _add(self, spot: Spot) -> Spot:
        self.spots = [*self.spots[1 - _MAX_SPOTS :], spot]
        return spot

    def _spot_of(self, state: PersonState) -> Spot | None:
        return next((spot for spot in self.spots if spot.occupant is state), None)

    def _vacant_near(self, place: Place) -> Spot | None:
        for spot in self.spots:
            near = dist(spot.place.position, place.position) < _SAME_PLACE_M
            if near and spot.place.frame_id == place.frame_id and not spot.in_view:
                return spot
        return None
