"""People who have gone from view, as trackers often lose those who fall."""

from collections import deque
from collections.abc import Iterable

from har_ros.recognition.safety.observing.falls import DOUBTFUL
from har_ros.recognition.safety.observing.person_state import PersonState
from har_ros.recognition.safety.observing.records import Sighting
from har_ros.skeleton import MAX_BODIES, to_ns

#: A new track is a lost person's within this time, this reach and below this height (statures).
_LONGEST_GAP_NS, _FALLING_REACH, _LOW_CHEST = to_ns(2.5), 1.3, 0.45
#: Someone who was lost while down is taken to be there still for this long.
_STILL_DOWN_NS = to_ns(300)
#: Someone who ducks out of sight is back within this time and distance.
_NOT_BACK_NS, _COMING_BACK_M = to_ns(4), 2.5


class LostPeople:
    """The last few who were lost."""

    def __init__(self) -> None:
        self._states: deque[PersonState] = deque(maxlen=MAX_BODIES)

    def add(self, state: PersonState) -> None:
        if state not in self._states:
            self._states.append(state)

    def not_back(self, now_ns: int) -> list[Sighting]:
        """The falls of those who were lost on the way down, and have now stayed away."""
        waiting = [state for state in self._states if state.possible_fall]
        return [_fallen(state) for state in waiting if now_ns - state.seen_ns > _NOT_BACK_NS]

    def likely_fallen(self) -> list[Sighting]:
        """For when nobody can be seen to come back: those falls that are more than doubtful."""
        return [
            _fallen(state)
            for state in self._states
            if state.possible_fall and state.possible_fall.confidence > DOUBTFUL
        ]

    def claim(self, new: PersonState, tracked: Iterable[PersonState]) -> PersonState | None:
        """The person whom a new track shows, if it begins low and near to where they were lost."""
        for state in self._states:
            if new.away_m(state) < _COMING_BACK_M:
                state.possible_fall = None
        if new.figure is None or new.tall:
            return None
        # Someone who was lost lying there may have a better claim than a carer who just left.
        candidates = (
            state
            for state in (*self._states, *tracked)
            if 0
            < new.first_ns - state.seen_ns
            < (_STILL_DOWN_NS if state.stance.down else _LONGEST_GAP_NS)
        )
        earlier = min(candidates, key=new.away_m, default=None)
        if not (earlier and earlier.figure) or new.first_ns - earlier.seen_ns >= _LONGEST_GAP_NS:
            return None
        last = earlier.history.measurements[-1]
        if (
            new.away_m(earlier) > _FALLING_REACH * last.stature_m
            or new.figure.chest_z - last.floor.z > _LOW_CHEST * last.stature_m
        ):
            return None
        if earlier in self._states:
            self._states.remove(earlier)
        return earlier


def _fallen(state: PersonState) -> Sighting:
    fall, state.possible_fall, state.fallen = state.possible_fall, None, True
    return state.sighting(fall)
