"""One camera's pictures into skeletons, for as long as their size and their clock hold."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from har_ros.skeleton import NO_BODIES, NS_PER_S, Bodies, Floats, to_ns
from har_ros.vision.blindness import BlindnessCheck
from har_ros.vision.joints import to_bodies
from har_ros.vision.landmarks import FAIR, Landmarks
from har_ros.vision.lifting import Lifter
from har_ros.vision.networks import Networks
from har_ros.vision.people import People
from har_ros.vision.picture import BlindError, Lens, Picture
from har_ros.vision.thumbnail import Thumbnail
from har_ros.vision.vertical import room_down

#: Fifteen looks a second show the quickest clap. The slack is for stamps that jitter.
_LOOK_NS, _SLACK_NS = NS_PER_S // 15, to_ns(0.012)
_VERTICAL_NS = to_ns(4)


class _Skeleton:
    """One person's joints, which keep going as they were until the next look is due."""

    def __init__(self) -> None:
        self.lifter, self._placed_ns = Lifter(), 0
        self.marks: Landmarks | None = None
        self._body = NO_BODIES
        self._change_per_ns: Floats = np.zeros(3)

    def place(self, marks: Landmarks, points: Floats, now_ns: int) -> None:
        body, step_ns = to_bodies(points, marks), now_ns - self._placed_ns
        self._change_per_ns = np.zeros(3)
        if self.marks and step_ns < 3 * _LOOK_NS and marks.clarity > FAIR:
            self._change_per_ns = np.nan_to_num(body.positions - self._body.positions) / step_ns
        self._body, self.marks, self._placed_ns = body, marks, now_ns

    def at(self, now_ns: int) -> Bodies:
        change = self._change_per_ns * min(max(now_ns - self._placed_ns, 0), _LOOK_NS)
        return replace(self._body, positions=(self._body.positions + change).astype(np.float32))


class Stream:
    """Looks at some of the pictures, and answers for all. New people take the next of `ids`."""

    def __init__(self, networks: Networks, ids: Iterator[int], first: Picture) -> None:
        thumbnail = Thumbnail(first)
        self._people = People(networks, ids, thumbnail)
        self._blindness, self._blind = BlindnessCheck(thumbnail), ""
        self._skeletons: defaultdict[int, _Skeleton] = defaultdict(_Skeleton)
        self._due_ns = self._vertical_due_ns = first.stamp_ns
        self._down: Floats | None = None

    def see(self, picture: Picture, lens: Lens) -> tuple[tuple[int, ...], Bodies]:
        """The ids and bodies in the next picture, or `BlindError`."""
        now_ns = picture.stamp_ns
        if now_ns >= self._due_ns - _SLACK_NS:
            self._due_ns = max(self._due_ns, now_ns - _LOOK_NS // 2) + _LOOK_NS
            self._look(picture, lens)
        if self._blind:
            raise BlindError(self._blind)
        ids = tuple(person.id for person in self._people.shown)
        return ids, Bodies.concatenate([self._skeletons[number].at(now_ns) for number in ids])

    def _look(self, picture: Picture, lens: Lens) -> None:
        now_ns, thumbnail = picture.stamp_ns, Thumbnail(picture)
        self._blind = self._blindness.reason(thumbnail)
        if self._blind:
            return
        self._people.see(thumbnail)
        for gone in self._skeletons.keys() - {person.id for person in self._people.all}:
            del self._skeletons[gone]
        room = partial(self._room_down, picture, lens)
        for person in self._people.shown:
            skeleton, marks = self._skeletons[person.id], person.marks
            if marks is not skeleton.marks:
                points = skeleton.lifter.lift(marks, lens, picture.depth_m, room, now_ns)
                skeleton.place(marks, points, now_ns)

    def _room_down(
        self, picture: Picture, lens: Lens, pitches_rad: tuple[float, float]
    ) -> Floats | None:
        if picture.stamp_ns >= self._vertical_due_ns:
            self._vertical_due_ns = picture.stamp_ns + _VERTICAL_NS
            self._down = room_down(picture.rgb, lens, pitches_rad)
        return self._down
