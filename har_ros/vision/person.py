"""Keeping hold of one person in the picture."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np

from har_ros.skeleton import NS_PER_S, Booleans, Floats, to_ns
from har_ros.vision.background import Background
from har_ros.vision.landmarks import BODY, CHAIN, CLEAR, FAINT, FAIR, Crop, Landmarks, Outline
from har_ros.vision.networks import Networks
from har_ros.vision.silhouettes import fitted, silhouette_near
from har_ros.vision.thumbnail import Thumbnail

#: Between looks at someone who keeps still, at someone lost, and at someone who moves slowly.
_STILL_NS, _RETRY_NS, _SLOW_NS = to_ns(1), to_ns(0.19), to_ns(0.09)
#: The network takes a few looks to settle on a pose.
_SETTLING_NS = to_ns(0.3)
#: Once the whole view has changed, a faint body is believed for this long after a fair one.
_UNCHECKED_NS = to_ns(1)
_LONGEST_COAST_S = 0.15
#: Someone moves if this many cells of their outline change, and has stayed if under this share do.
_LEAST_CHANGED_CELLS, _STAYING_SHARE = 2, 0.15
_CLEAR_FACE = 0.85
#: In levels of 255.
_LIKE_COLOURS = 5
# In shares of the person's crop, which is a little larger than they are tall.
_SAME_BODY, _FAINT_REACH, _FAIR_REACH, _EDGE = 0.07, 0.2, 0.4, 0.1
_SINKING_PER_S, _SLOW_PER_S = 0.25, 0.2
_SMALLEST_CROP = 0.85


class Person:
    """Someone who was found.

    Attributes:
        marks: Where they are, or last were.
        shown: They are in view. If not, they are looked for where they last were.
        silhouette: Set while the network does not make them out, and `marks` are fitted into it.
        present_ns: When they were last in view, or their place was hidden by someone else.
    """

    def __init__(self, number: int, marks: Landmarks, thumbnail: Thumbnail) -> None:
        self.id, self.marks, self.shown = number, marks, True
        self.silhouette: Outline | None = None
        self.looked_ns = self._placed_ns = self._moved_ns = thumbnail.stamp_ns
        self._fair_ns = self._retry_ns = thumbnail.stamp_ns
        self._turns = cycle((0, math.pi / 2, -math.pi / 2, math.pi))
        self._side, self._looked_at, self._upright = marks.crop.side, thumbnail.cells, True
        self._clothes = _clothes(marks, thumbnail)
        self.take(marks, thumbnail)

    @property
    def outline(self) -> Outline:
        return self.silhouette or self.marks.outline

    @property
    def is_made_out(self) -> bool:
        return self.shown and not self.silhouette

    def claims(self, marks: Landmarks, thumbnail: Thumbnail, rival: Person | None = None) -> bool:
        """Whether a body is theirs: by its place, or near it by clothes that a rival lacks."""
        apart = marks.distance(self.marks)
        if rival and apart < _FAIR_REACH:
            clothes = _clothes(marks, thumbnail)
            mine, theirs = (np.abs(clothes - who._clothes).mean() for who in (self, rival))
            if max(mine, theirs) > 2 * min(mine, theirs) + _LIKE_COLOURS:
                return bool(mine < theirs)
        return self.is_made_out and apart < _SAME_BODY

    def needs_look(self, thumbnail: Thumbnail) -> bool:
        """Whether their part of the picture has changed, or has gone unchecked for long."""
        now_ns = thumbnail.stamp_ns
        if self._changes(thumbnail, self._looked_at).sum() >= _LEAST_CHANGED_CELLS:
            self._moved_ns = now_ns
        if now_ns - self._moved_ns > _SETTLING_NS:
            return now_ns - self.looked_ns >= _STILL_NS
        if not self.shown and now_ns - self._placed_ns > _SETTLING_NS:
            return now_ns - self.looked_ns >= _RETRY_NS
        return not self._slow or now_ns - self.looked_ns >= _SLOW_NS

    def look(
        self,
        networks: Networks,
        thumbnail: Thumbnail,
        background: Background,
        others: Sequence[Person],
    ) -> None:
        """Find them in a new picture: by the network, or else by what the picture still shows."""
        now_ns = self.looked_ns = thumbnail.stamp_ns
        self._looked_at = thumbnail.cells
        hidden = [other.outline for other in others if other.is_made_out]

        def attempt(crop: Crop, hidden: Sequence[Outline]) -> Landmarks | None:
            marks = networks.landmarks(thumbnail.rgb, crop, hidden)
            taken = any(other.claims(marks, thumbnail, self) for other in others)
            return marks if not taken and self._believes(marks, thumbnail, background) else None

        marks = attempt(self._expected(now_ns), ())
        of_others, silhouette = thumbnail.mask(hidden), None
        if marks is None or (marks.clarity < FAIR and now_ns >= self._retry_ns):
            self._retry_ns, foreground = now_ns + _RETRY_NS, background.foreground & ~of_others
            silhouette = silhouette_near(self.outline, self._side, thumbnail, foreground)
            x, y = silhouette.points.mean(0) if silhouette else self.marks.trunk
            again = attempt(Crop(x, y, self._side, next(self._turns)), hidden)
            if again and (marks is None or again.clarity > marks.clarity):
                marks = again

        is_still = self.shown and now_ns - self._moved_ns > _SETTLING_NS
        is_covered = thumbnail.at(of_others, self.marks.trunk[None])[0]
        # While nothing changes, a fainter answer than the last is no news.
        if marks and not (is_still and marks.clarity < min(self.marks.clarity, CLEAR)):
            self.take(marks, thumbnail)
        elif is_still or (not is_covered and self._has_stayed(thumbnail)):
            self.shown = True
        elif self.shown and silhouette and not self._upright:
            # The network loses someone upright only when they leave, or something hides them.
            self.take(fitted(self.marks, silhouette), thumbnail)
            self.silhouette = silhouette
        else:
            self.shown = False
        if self.shown or is_covered:
            self.present_ns = now_ns

    def take(self, marks: Landmarks, thumbnail: Thumbnail) -> None:
        """This is where they are."""
        now_ns, self._velocity, self._slow = thumbnail.stamp_ns, np.zeros(2), False
        if marks.clarity > FAIR:
            if 0 < (step_s := (now_ns - self._placed_ns) / NS_PER_S) < _LONGEST_COAST_S:
                self._velocity = (marks.trunk - self.marks.trunk) / step_s
                furthest = np.abs(marks.pixels - self.marks.pixels)[BODY][marks.inside[BODY]].max()
                self._slow = furthest < _SLOW_PER_S * self._side * step_s
            sinking = self._velocity[1] > _SINKING_PER_S * self._side
            self._fair_ns, self._upright = now_ns, marks.is_upright and not sinking
        # The network shrinks a body that it hardly makes out, and would then see less of it.
        if marks.clarity > CLEAR:
            self._side = marks.crop.side
            self._clothes += 0.05 * (_clothes(marks, thumbnail) - self._clothes)
        self.marks, self.shown, self._placed_in = marks, True, thumbnail.cells
        self.silhouette = None
        self._placed_ns = self.present_ns = now_ns

    def _expected(self, now_ns: int) -> Crop:
        x, y, side, turn_rad = self.marks.crop
        right, down = self._velocity * min((now_ns - self._placed_ns) / NS_PER_S, _LONGEST_COAST_S)
        return Crop(x + right, y + down, max(side, _SMALLEST_CROP * self._side), turn_rad)

    def _changes(self, thumbnail: Thumbnail, earlier: Floats) -> Booleans:
        """For each cell of their outline, whether it differs from an earlier thumbnail's."""
        return thumbnail.differs_from(earlier)[thumbnail.mask([self.outline])]

    def _has_stayed(self, thumbnail: Thumbnail) -> bool:
        changes = self._changes(thumbnail, self._placed_in)
        return bool(changes.sum() < _STAYING_SHARE * len(changes))

    def _believes(self, marks: Landmarks, thumbnail: Thumbnail, background: Background) -> bool:
        """A body must be near the last, and unless it is clear, must not be the empty room."""
        if marks.presence < 0.5 or marks.clarity < (FAINT if self.shown else FAIR):
            return False
        if marks.distance(self.marks) > (_FAIR_REACH if marks.clarity > FAIR else _FAINT_REACH):
            return False
        if marks.clarity > CLEAR and (self.shown or marks.face_clarity > _CLEAR_FACE):
            return True
        middle = thumbnail.rgb.shape[1] / 2
        aside, was_aside = (abs(body.trunk[0] - middle) for body in (marks, self.marks))
        if self._upright and aside > max(was_aside, middle - _EDGE * self._side):
            return False  # The network crumples those who walk out of the picture.
        occupied = background.foreground
        if background.upset_ns <= self._fair_ns + _UNCHECKED_NS:
            occupied = occupied | ~background.known
        points = marks.pixels[BODY][marks.inside[BODY]]
        return bool(thumbnail.at(occupied, points).sum() > len(points) / 4)


def _clothes(marks: Landmarks, thumbnail: Thumbnail) -> Floats:
    """`(2, 3)`: the colours of the trunk and of the thighs."""
    shoulders, hips, knees = marks.pixels[CHAIN[:3]]
    trunk = np.vstack([(shoulders + 2 * marks.trunk) / 3, (hips + 2 * marks.trunk) / 3])
    return np.array(
        [thumbnail.at(thumbnail.cells, at).mean(0) for at in (trunk, (hips + knees) / 2)]
    )
