"""Everyone in the pictures of one camera, each under one id."""

from collections.abc import Iterator

from har_ros.skeleton import MAX_BODIES, Booleans, to_ns
from har_ros.vision.background import Background
from har_ros.vision.landmarks import Landmarks
from har_ros.vision.networks import Networks
from har_ros.vision.person import Person
from har_ros.vision.search import Search
from har_ros.vision.thumbnail import Thumbnail

#: In a crowd people take turns, so that no picture takes long.
_MOST_LOOKS = 4
#: Someone out of view keeps their id for this long.
_MEMORY_NS = to_ns(3)
#: Someone found within this share of a crop of someone lost is them.
_REACH = 0.4


class People:
    """Follows those who were found, and searches for more. Each new one takes the next of `ids`."""

    def __init__(self, networks: Networks, ids: Iterator[int], first: Thumbnail) -> None:
        self._networks, self._ids = networks, ids
        self._background, self._search = Background(first), Search(networks, first)
        self.all: list[Person] = []

    @property
    def shown(self) -> list[Person]:
        return [person for person in self.all if person.shown]

    def see(self, thumbnail: Thumbnail) -> None:
        """Take the next picture."""
        background = self._background
        background.compare(thumbnail, self._mask(thumbnail))
        due = [person for person in self.all if person.needs_look(thumbnail)]
        due.sort(key=lambda person: (person.looked_ns, -person.marks.clarity))
        for person in due[:_MOST_LOOKS]:
            others = [other for other in self.all if other is not person]
            person.look(self._networks, thumbnail, background, others)
        since_ns = thumbnail.stamp_ns - _MEMORY_NS
        self.all = [person for person in self.all if person.shown or person.present_ns > since_ns]

        followed = [person.outline for person in self.all if person.is_made_out]
        for marks in self._search.find(thumbnail, background, followed):
            self._add(marks, thumbnail)
        background.learn(thumbnail, self._mask(thumbnail))

    def _mask(self, thumbnail: Thumbnail) -> Booleans:
        return thumbnail.mask(person.outline for person in self.all)

    def _add(self, marks: Landmarks, thumbnail: Thumbnail) -> None:
        if any(person.claims(marks, thumbnail) for person in self.all):
            return
        lost = (person for person in self.all if not person.is_made_out)
        nearest = min(lost, key=lambda person: marks.distance(person.marks), default=None)
        if nearest and marks.distance(nearest.marks) < _REACH:
            nearest.take(marks, thumbnail)
        elif len(self.all) < MAX_BODIES:
            self.all.append(Person(next(self._ids), marks, thumbnail))
        self._background.forget(thumbnail.mask([marks.outline]))
