"""Following people by where they are, because a tracker's ids change, swap and get reused."""

from collections.abc import Sequence
from itertools import count
from math import dist

from har_ros.skeleton import MAX_BODIES, NS_PER_S, Floats
from har_ros.tracking.levelling import centres

#: How long someone may be hidden and still get their track back.
TRACK_MEMORY_NS = 2 * NS_PER_S
_MAX_TRACKS = 4 * MAX_BODIES
#: The tracker's word is worth this much distance when two people compete for one body.
_ID_WORTH_M = 0.15
#: How far from where it is expected a body may turn up: metres, and metres a second unseen.
_SAME_ID_REACH = (0.9, 2.5)
_NEW_ID_REACH = (0.5, 0.6)
#: An id that stays out of reach for this long, and for three frames, is on someone else.
_HANDOVER_NS = NS_PER_S * 2 // 5
_HANDOVER_FRAMES = 3
_VELOCITY_SMOOTHING_S = 0.15
_LONGEST_COAST_S = 1.0

_Point = Sequence[float]


class _Track:
    """Plain floats: for a handful of people they are many times faster than arrays."""

    __slots__ = ("person", "position", "seen_ns", "strays", "tracker_id", "velocity")

    def __init__(self, person: int, tracker_id: int, stamp_ns: int, position: _Point) -> None:
        self.person, self.tracker_id = person, tracker_id
        self.seen_ns, self.position = stamp_ns, position
        self.velocity = (0.0, 0.0, 0.0)
        self.strays = 0

    def miss_m(self, stamp_ns: int, position: _Point) -> float:
        """How far a body is from where this person would be, had they kept going."""
        coast_s = min((stamp_ns - self.seen_ns) / NS_PER_S, _LONGEST_COAST_S)
        (x, y, z), (vx, vy, vz) = self.position, self.velocity
        return dist((x + vx * coast_s, y + vy * coast_s, z + vz * coast_s), position)

    def cost(self, stamp_ns: int, tracker_id: int, position: _Point) -> float | None:
        """How badly a body fits this track; None if the person cannot have got there."""
        same_id = tracker_id == self.tracker_id
        reach_m, reach_m_s = _SAME_ID_REACH if same_id else _NEW_ID_REACH
        unseen_s = (stamp_ns - self.seen_ns) / NS_PER_S
        miss_m = self.miss_m(stamp_ns, position)
        if not min(miss_m, dist(self.position, position)) <= reach_m + reach_m_s * unseen_s:
            return None
        return miss_m + (0 if same_id else _ID_WORTH_M)

    def follow(self, stamp_ns: int, tracker_id: int, position: _Point) -> None:
        step_s = max(stamp_ns - self.seen_ns, 0) / NS_PER_S
        span_s = step_s + _VELOCITY_SMOOTHING_S
        (x, y, z), (x0, y0, z0), (vx, vy, vz) = position, self.position, self.velocity
        self.velocity = (
            (x - x0 + vx * _VELOCITY_SMOOTHING_S) / span_s,
            (y - y0 + vy * _VELOCITY_SMOOTHING_S) / span_s,
            (z - z0 + vz * _VELOCITY_SMOOTHING_S) / span_s,
        )
        self.tracker_id, self.seen_ns, self.position = tracker_id, stamp_ns, position
        self.strays = 0


class Tracker:
    """Gives each person one id for as long as they are in view or briefly hidden."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []

    def reset(self) -> None:
        """Forget everyone."""
        self._tracks = []

    def update(
        self, stamp_ns: int, ids: Sequence[int], positions: Floats
    ) -> tuple[list[int], list[int]]:
        """Match the bodies of one frame, whose levelled joints are `positions`, `(N, 20, 3)`.

        Returns:
            The person of each body, and the people whose tracks have ended. A person is named by
            the first tracker id of their track, or the next free number if that is taken. When
            an id is handed to someone else it is in both lists: the ending comes first.
        """
        points, tracks = centres(positions).tolist(), self._tracks
        if len(tracks) == len(ids) and all(
            track.tracker_id == tracker_id
            and stamp_ns - track.seen_ns <= TRACK_MEMORY_NS
            and track.miss_m(stamp_ns, point) < _ID_WORTH_M
            for track, tracker_id, point in zip(tracks, ids, points, strict=True)
        ):
            for track, point in zip(tracks, points, strict=True):
                track.follow(stamp_ns, track.tracker_id, point)
            return [track.person for track in tracks], []
        return self._rematch(stamp_ns, ids, points)

    def _rematch(
        self, stamp_ns: int, ids: Sequence[int], points: list[_Point]
    ) -> tuple[list[int], list[int]]:
        free = [t for t in self._tracks[:_MAX_TRACKS] if stamp_ns - t.seen_ns <= TRACK_MEMORY_NS]
        ended = [track.person for track in self._tracks if track not in free]
        taken = {track.person for track in free}
        pairs = [
            (cost, row, track)
            for row, point in enumerate(points)
            for track in free
            if (cost := track.cost(stamp_ns, ids[row], point)) is not None
        ]
        matched: dict[int, _Track] = {}
        for _, row, track in sorted(pairs, key=lambda pair: pair[0]):
            if row not in matched and track in free:
                free.remove(track)
                matched[row] = track
                track.follow(stamp_ns, ids[row], points[row])

        for row, tracker_id in enumerate(ids):
            if row in matched:
                continue
            owner = next((track for track in free if track.tracker_id == tracker_id), None)
            if owner is not None:
                free.remove(owner)
                owner.strays += 1
                if owner.strays < _HANDOVER_FRAMES or stamp_ns - owner.seen_ns < _HANDOVER_NS:
                    matched[row] = owner  # A glitch, so far: the track stays where it was.
                    continue
                ended.append(owner.person)
                taken.remove(owner.person)
            person = next(n % 2**64 for n in count(tracker_id) if n % 2**64 not in taken)
            taken.add(person)
            matched[row] = _Track(person, tracker_id, stamp_ns, points[row])

        in_view = [matched[row] for row in range(len(ids))]
        self._tracks = in_view + free
        return [track.person for track in in_view], ended
