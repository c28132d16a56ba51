"""One camera's pictures into frames, for as long as their size and their clock hold."""

from collections.abc import Iterator

import numpy as np

from har_ros.skeleton import NO_BODIES, NS_PER_S, Bodies, Floats, to_ns
from har_ros.vision.blindness import BlindnessCheck
from har_ros.vision.joints import joint_confidence, joint_positions
from har_ros.vision.lifting import Lifter
from har_ros.vision.standing import RoomDown
from har_ros.vision.networks import Networks
from har_ros.vision.people import People
from har_ros.vision.person import Person
from har_ros.vision.picture import BlindError, Lens, Picture
from har_ros.vision.thumbnail import Thumbnail
from har_ros.vision.vertical import room_down

#: Fifteen looks a second show the quickest clap. The slack is for stamps that jitter.
_LOOK_NS, _SLACK_NS = NS_PER_S // 15, to_ns(0.012)
_VERTICAL_NS = to_ns(4)


class _Skeleton:
    """One person's joints, and how they are moving."""

    def __init__(self) -> None:
        self.lifter = Lifter()
        self.placed_ns: int | None = None
        self.confidence: Floats = np.zeros(0)
        self._positions = self._velocity = np.zeros((1, 3))

    def place(self, person: Person, points: Floats) -> None:
        positions, self.confidence = joint_positions(points), joint_confidence(person.marks)
        step_ns = person.placed_ns - (self.placed_ns or 0)
        followed = self.placed_ns is not None and step_ns < 2 * _LOOK_NS
        steady = followed and person.marks.clarity > 0.5
        self._velocity = (positions - self._positions) / step_ns if steady else 0 * positions
        self._positions, self.placed_ns = positions, person.placed_ns

    def at(self, now_ns: int) -> Floats:
        """Between two looks, joints keep going as they were."""
        since_ns = now_ns - (self.placed_ns or 0)
        positions = self._positions + self._velocity * (
            since_ns if since_ns < _LOOK_NS - _SLACK_NS else 0
        )
        return np.where(self.confidence[:, None] > 0, positions, np.nan)


class Stream:
    """Args:

    ids: For each new person.
    """

    def __init__(self, networks: Networks, ids: Iterator[int], first: Picture) -> None:
        self._people = People(networks, ids, Thumbnail(first))
        self._blindness, self._blind = BlindnessCheck(), ""
        self._skeletons: dict[int, _Skeleton] = {}
        self._due_ns = self._vertical_due_ns = first.stamp_ns
        self._down: Floats | None = None

    def see(self, picture: Picture, lens: Lens) -> tuple[tuple[int, ...], Bodies]:
        """The ids and bodies in the next picture, or `BlindError`."""
        now_ns = picture.stamp_ns
        if now_ns >= self._due_ns - _SLACK_NS:
            late = now_ns - self._due_ns > _LOOK_NS
            self._due_ns = (now_ns if late else self._due_ns) + _LOOK_NS
            self._look(picture, lens)
        if self._blind:
            raise BlindError(self._blind)
        ids = tuple(person.id for person in self._people.shown)
        if not ids:
            return ids, NO_BODIES
        skeletons = [self._skeletons[number] for number in ids]
        positions = np.array([skeleton.at(now_ns) for skeleton in skeletons])
        return ids, Bodies.from_raw(positions, None, np.array([s.confidence for s in skeletons]))

    def _look(self, picture: Picture, lens: Lens) -> None:
        now_ns, thumbnail = picture.stamp_ns, Thumbnail(picture)
        self._blind = self._blindness.reason(thumbnail)
        if self._blind:
            return
        self._people.see(thumbnail)
        self._skeletons = {p.id: self._skeletons.get(p.id) or _Skeleton() for p in self._people.all}
        room = self._room(picture, lens)
        for person in self._people.shown:
            skeleton = self._skeletons[person.id]
            if skeleton.placed_ns != person.placed_ns:
                points = skeleton.lifter.lift(person.marks, lens, picture.depth_m, room, now_ns)
                skeleton.place(person, points)

    def _room(self, picture: Picture, lens: Lens) -> RoomDown:
        def down(pitches_rad: tuple[float, float]) -> Floats | None:
            if picture.stamp_ns >= self._vertical_due_ns:
                self._vertical_due_ns = picture.stamp_ns + _VERTICAL_NS
                self._down = room_down(picture.rgb, lens, pitches_rad)
            return self._down

        return down
