"""Following people by where they are, because a sensor's ids change, swap and get reused."""

from collections import deque
from collections.abc import Container, Mapping, Sequence
from itertools import count
from math import dist

import numpy as np

from har_ros.skeleton import MAX_BODIES, NS_PER_S, Floats, to_ns
from har_ros.tracking.build import is_someone_else
from har_ros.tracking.levelling import centres

#: How long someone may be hidden and still get their track back.
_MEMORY_NS = 2 * NS_PER_S
_MAX_TRACKS = 4 * MAX_BODIES
#: The sensor's id is worth this much distance when two people compete for one body.
_ID_WORTH_M = 0.15
#: How far from where it is expected a body may turn up: metres, and metres a second unseen.
_SAME_ID_REACH = (0.9, 2.5)
_NEW_ID_REACH = (0.5, 0.6)
#: Leaving a body without a track costs more than any match within reach.
_UNMATCHED_M = 20.0
#: An id that stays out of reach for this long, and for three frames, is on someone else.
_HANDOVER_NS, _HANDOVER_FRAMES = to_ns(0.4), 3
_VELOCITY_SMOOTHING_S = 0.15
_LONGEST_COAST_S = 1.0
_BUILD_STEP_NS, _BUILD_SAMPLES = to_ns(0.19), 5

_Point = Sequence[float]


class Track:
    """One person's path. Plain floats, which for a handful of people are faster than arrays.

    Attributes:
        number: Never given twice by one `Matcher`.
        person: The id that users see.
        sensor_id: The sensor's id for them, since `sensor_id_ns`.
        interrupted: Not seen since the stamps jumped, which may have begun another recording.
    """

    def __init__(
        self, number: int, person: int, sensor_id: int, now_ns: int, position: _Point
    ) -> None:
        self.number, self.person, self.sensor_id = number, person, sensor_id
        self.sensor_id_ns = self.seen_ns = self._next_sample_ns = now_ns
        self.strays, self.interrupted = 0, False
        self._position, self._velocity = position, (0.0, 0.0, 0.0)
        self._bodies: deque[Floats] = deque(maxlen=_BUILD_SAMPLES)

    def miss_m(self, now_ns: int, position: _Point) -> float:
        """How far a body is from where this person would be, had they kept going."""
        coast_s = min((now_ns - self.seen_ns) / NS_PER_S, _LONGEST_COAST_S)
        (x, y, z), (vx, vy, vz) = self._position, self._velocity
        return dist((x + vx * coast_s, y + vy * coast_s, z + vz * coast_s), position)

    def cost(self, now_ns: int, sensor_id: int, position: _Point) -> float | None:
        """How badly a body fits this track; None if the person cannot have got there."""
        same_id = sensor_id == self.sensor_id
        if self.interrupted and not same_id:
            return None
        reach_m, reach_m_s = _SAME_ID_REACH if same_id else _NEW_ID_REACH
        unseen_s = (now_ns - self.seen_ns) / NS_PER_S
        miss_m = self.miss_m(now_ns, position)
        if not min(miss_m, dist(self._position, position)) <= reach_m + reach_m_s * unseen_s:
            return None
        return miss_m + (0 if same_id else _ID_WORTH_M)

    def is_unlike(self, sensor_id: int, body: Floats) -> bool:
        return is_someone_else(self._bodies, body, same_sensor_id=sensor_id == self.sensor_id)

    def follow(self, now_ns: int, sensor_id: int, position: _Point, body: Floats) -> None:
        span_s = (now_ns - self.seen_ns) / NS_PER_S + _VELOCITY_SMOOTHING_S
        (x, y, z), (x0, y0, z0), (vx, vy, vz) = position, self._position, self._velocity
        self._velocity = (
            (x - x0 + vx * _VELOCITY_SMOOTHING_S) / span_s,
            (y - y0 + vy * _VELOCITY_SMOOTHING_S) / span_s,
            (z - z0 + vz * _VELOCITY_SMOOTHING_S) / span_s,
        )
        if sensor_id != self.sensor_id:
            self.sensor_id, self.sensor_id_ns = sensor_id, now_ns
        if now_ns >= self._next_sample_ns:
            self._bodies.append(body)
            self._next_sample_ns = now_ns + _BUILD_STEP_NS
        self.seen_ns, self._position = now_ns, position
        self.strays, self.interrupted = 0, False


class Matcher:
    """Keeps a track for each person, for as long as they are in view or briefly hidden.

    A person's id is the first sensor id of their track, or the next free number if that is taken.

    Attributes:
        in_view: The track of each body of the last frame.
    """

    def __init__(self) -> None:
        self.in_view: list[Track] = []
        self.hidden: list[Track] = []
        self._numbers = count(1)

    def forget(self) -> None:
        self.in_view, self.hidden = [], []

    def interrupt(self) -> None:
        """The stamps have jumped. A track goes on only with the same sensor id and place."""
        self.in_view, self.hidden = [], self._tracks
        for track in self.hidden:
            track.interrupted = True

    def update(self, now_ns: int, ids: Sequence[int], bodies: Floats) -> None:
        """Match the levelled bodies `(N, 20, 3)` of a frame that is later than the last."""
        points = centres(bodies).tolist()
        undisturbed = len(self.in_view) == len(ids) and all(
            track.sensor_id == sensor_id and track.miss_m(now_ns, point) < _ID_WORTH_M
            for track, sensor_id, point in zip(self.in_view, ids, points, strict=True)
        )
        if undisturbed and not self.hidden:
            for row, track in enumerate(self.in_view):
                track.follow(now_ns, ids[row], points[row], bodies[row])
        else:
            self._rematch(now_ns, ids, points, bodies)

    def rename(self, people: Mapping[int, int], as_of_ns: int) -> None:
        """Give each track the person that its sensor id stood for at an earlier time."""
        named = [t for t in self.in_view if t.sensor_id in people and t.sensor_id_ns <= as_of_ns]
        for track in named:
            track.person = people[track.sensor_id]
        taken = {track.person for track in named}
        self.hidden = [track for track in self.hidden if track.person not in taken]
        for track in self.in_view:
            if track not in named and track.person in taken:
                track.person = _free_id(track.person, {t.person for t in self._tracks})

    @property
    def _tracks(self) -> list[Track]:
        return self.in_view + self.hidden

    def _rematch(
        self, now_ns: int, ids: Sequence[int], points: list[_Point], bodies: Floats
    ) -> None:
        free = [t for t in self._tracks[:_MAX_TRACKS] if now_ns - t.seen_ns <= _MEMORY_NS]
        taken = {track.person for track in free}
        costs, unlike = {}, set()
        # Builds are compared only where the sensor lost sight of someone, or gives a new id.
        known_ids = {track.sensor_id for track in self.in_view}
        for row, sensor_id in enumerate(ids):
            for column, track in enumerate(free):
                if (cost := track.cost(now_ns, sensor_id, points[row])) is None:
                    continue
                broken = track in self.hidden or sensor_id not in known_ids
                if broken and track.is_unlike(sensor_id, bodies[row]):
                    unlike.add((row, track))
                else:
                    costs[row, column] = cost
        matched = {row: free[column] for row, column in _cheapest_pairs(costs)}
        for row, track in matched.items():
            free.remove(track)
            track.follow(now_ns, ids[row], points[row], bodies[row])

        for row, sensor_id in enumerate(ids):
            if row in matched:
                continue
            for track in [
                t for t in free if t.interrupted and sensor_id in (t.sensor_id, t.person)
            ]:
                free.remove(track)
                taken.remove(track.person)
            owners = (t for t in free if t.sensor_id == sensor_id and (row, t) not in unlike)
            if owner := next(owners, None):
                free.remove(owner)
                owner.strays += 1
                if owner.strays < _HANDOVER_FRAMES or now_ns - owner.seen_ns < _HANDOVER_NS:
                    matched[row] = owner  # A glitch, so far: the track stays where it was.
                    continue
                taken.remove(owner.person)
            taken.add(person := _free_id(sensor_id, taken))
            matched[row] = Track(next(self._numbers), person, sensor_id, now_ns, points[row])
            matched[row].follow(now_ns, sensor_id, points[row], bodies[row])
        self.in_view, self.hidden = [matched[row] for row in range(len(ids))], free


def _cheapest_pairs(costs: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """The pairs of rows and columns, each used once, that cost least together."""
    best = dict(sorted(costs, key=costs.__getitem__, reverse=True))
    if len(set(best.values())) == len(best):
        return list(best.items())
    # Imported only once two bodies compete for a track, as it doubles a command's start-up time.
    from scipy.optimize import linear_sum_assignment

    rows, columns = np.array(list(costs)).T
    table = np.full((rows.max() + 1, columns.max() + 1), _UNMATCHED_M)
    table[rows, columns] = list(costs.values())
    return [
        pair
        for pair in zip(*(a.tolist() for a in linear_sum_assignment(table)), strict=True)
        if pair in costs
    ]


def _free_id(wanted: int, taken: Container[int]) -> int:
    return next(n % 2**64 for n in count(wanted) if n % 2**64 not in taken)
