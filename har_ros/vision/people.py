"""Everyone in the pictures of one camera, each under one id."""

from collections.abc import Iterator

from har_ros.skeleton import MAX_BODIES, NS_PER_S, Booleans, to_ns
from har_ros.vision.background import Background
from har_ros.vision.landmarks import Landmarks
from har_ros.vision.networks import Networks
from har_ros.vision.person import Person, is_same_body
from har_ros.vision.picture import Pixels
from har_ros.vision.search import Search
from har_ros.vision.thumbnail import Thumbnail

#: In a crowd people take turns, so that no picture takes long.
_MOST_LOOKS = 4
#: Someone out of view keeps their id for this long.
_MEMORY_NS = to_ns(3)
#: Someone found within this share of a crop of someone lost is them.
_REACH = 0.5


class People:
    """Follows those who were found, and searches for more.

    Args:
        ids: For each new person.
    """

    def __init__(
        self, networks: Networks, ids: Iterator[int], first: Thumbnail, now_ns: int
    ) -> None:
        self._networks, self._ids, self._last_ns = networks, ids, now_ns
        self._background, self._search = Background(first), Search(networks, first, now_ns)
        self.all: list[Person] = []

    @property
    def shown(self) -> list[Person]:
        return [person for person in self.all if person.shown]

    def see(self, rgb: Pixels, thumbnail: Thumbnail, now_ns: int) -> None:
        """Take the next picture."""
        networks, background = self._networks, self._background
        background.compare(thumbnail, self._mask(thumbnail))
        due = [person for person in self.all if person.needs_look(thumbnail, now_ns)]
        due.sort(key=lambda person: (person.looked_ns, -person.marks.clarity))
        for person in due[:_MOST_LOOKS]:
            others = [other.marks for other in self.shown if other is not person]
            person.look(networks, rgb, thumbnail, background, others, now_ns)
        self.all = [p for p in self.all if p.shown or now_ns - p.present_ns < _MEMORY_NS]

        followed = [person.outline for person in self.shown if not person.by_silhouette]
        for marks in self._search.find(rgb, thumbnail, background, followed, now_ns):
            self._add(marks, thumbnail, now_ns)
        background.learn(thumbnail, self._mask(thumbnail), (now_ns - self._last_ns) / NS_PER_S)
        self._last_ns = now_ns

    def _mask(self, thumbnail: Thumbnail) -> Booleans:
        return thumbnail.mask(person.outline for person in self.shown)

    def _add(self, marks: Landmarks, thumbnail: Thumbnail, now_ns: int) -> None:
        followed = [person for person in self.shown if not person.by_silhouette]
        if any(is_same_body(marks, person.marks) for person in followed):
            return
        lost = (person for person in self.all if person not in followed)
        nearest = min(lost, key=lambda person: marks.distance(person.marks), default=None)
        if nearest and marks.distance(nearest.marks) < _REACH:
            nearest.take(marks, thumbnail, now_ns)
        elif len(self.all) < MAX_BODIES:
            self.all.append(Person(next(self._ids), marks, thumbnail, now_ns))
        self._background.forget(thumbnail.mask([marks.outline]))
