"""Keeping hold of one person in the picture."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from har_ros.skeleton import NS_PER_S, Booleans, Floats, to_ns
from har_ros.vision.background import Background
from har_ros.vision.landmarks import BODY, CLEAR, FAINT, FAIR, TRUNK, Crop, Landmarks, Mark, Outline
from har_ros.vision.networks import Networks
from har_ros.vision.thumbnail import Thumbnail

#: Between looks at someone who keeps still, at someone lost, and at someone who moves slowly.
_STILL_NS, _RETRY_NS, _SLOW_NS = to_ns(1), to_ns(0.19), to_ns(0.09)
#: The network takes a few looks to settle on a pose.
_SETTLING_NS = to_ns(0.3)
#: Once the whole view has changed, a faint body is believed for this long after a fair one.
_UNCHECKED_NS = to_ns(1)
_LEAST_CHANGED_CELLS = 2
_MOST_TRUNK_CHANGE = 0.2
_LONGEST_COAST_S = 0.15
# In shares of the person's crop, which is a little larger than they are tall.
_FAINT_REACH, _FAIR_REACH, _SILHOUETTE_REACH = 0.2, 0.4, 0.12
_EDGE, _SINKING_PER_S, _SLOW_PER_S = 0.1, 0.25, 0.2
_LEAST_SILHOUETTE_AREA = 0.01


class Person:
    """Someone who was found.

    Attributes:
        marks: Where they are, or last were.
        shown: They are in view. If not, they are looked for where they last were.
        silhouette: Set while the network does not make them out. `marks` are then the last that
            it gave, fitted into this patch of the picture, which is not the empty room.
        placed_ns: When `marks` were last set.
        present_ns: When they were last known to be there.
    """

    def __init__(self, number: int, marks: Landmarks, thumbnail: Thumbnail) -> None:
        self.id, self.marks = number, marks
        self.placed_ns = self.looked_ns = self._moved_ns = self._fair_ns = thumbnail.stamp_ns
        self._retry_ns = thumbnail.stamp_ns
        self._turns = cycle((0, math.pi / 2, -math.pi / 2, math.pi))
        self._side, self._looked_at, self._upright = marks.crop.side, thumbnail.cells, True
        self.take(marks, thumbnail)

    @property
    def outline(self) -> Outline:
        return self.silhouette or self.marks.outline

    def needs_look(self, thumbnail: Thumbnail) -> bool:
        """Whether their part of the picture has changed, or has gone unchecked for long."""
        now_ns = thumbnail.stamp_ns
        if self._has_changed(thumbnail, self._looked_at):
            self._moved_ns = now_ns
        if now_ns - self._moved_ns > _SETTLING_NS:
            return now_ns - self.looked_ns >= _STILL_NS
        if not self.shown and now_ns - self.present_ns > _SETTLING_NS:
            return now_ns - self.looked_ns >= _RETRY_NS
        return not self._slow or now_ns - self.looked_ns >= _SLOW_NS

    def look(
        self,
        networks: Networks,
        thumbnail: Thumbnail,
        background: Background,
        others: Sequence[Landmarks],
    ) -> None:
        """Find them in a new picture: by the network, or else by what the picture still shows."""
        self.looked_ns, self._looked_at = thumbnail.stamp_ns, thumbnail.cells
        hidden = [other.outline for other in others]

        def attempt(crop: Crop, hidden: Sequence[Outline]) -> Landmarks | None:
            marks = networks.landmarks(thumbnail.rgb, crop, hidden)
            taken = any(marks.is_same_body(other) for other in others)
            return marks if not taken and self._believes(marks, thumbnail, background) else None

        marks, silhouette = attempt(self._expected(thumbnail.stamp_ns), ()), None
        if marks is None or (marks.clarity < FAIR and thumbnail.stamp_ns >= self._retry_ns):
            self._retry_ns = thumbnail.stamp_ns + _RETRY_NS
            silhouette = self._silhouette_in(
                thumbnail, background.foreground & ~thumbnail.mask(hidden)
            )
            x, y = silhouette.points.mean(0) if silhouette else self.marks.trunk
            again = attempt(Crop(x, y, self._side, next(self._turns)), hidden)
            if again and (marks is None or again.clarity > marks.clarity):
                marks = again
        # While nothing changes, a fainter answer is only the network's whim.
        is_still = self.shown and thumbnail.stamp_ns - self._moved_ns > _SETTLING_NS
        if marks and not (is_still and marks.clarity < min(self.marks.clarity, CLEAR)):
            self.take(marks, thumbnail)
        elif is_still or (self.shown and self._has_stayed(thumbnail)):
            self.present_ns = thumbnail.stamp_ns
        elif self.shown and silhouette and not self._upright:
            # The network loses someone upright only when they leave, or something hides them.
            self.take(_fitted(self.marks, silhouette), thumbnail)
            self.silhouette = silhouette
        else:
            self.shown = False

    def take(self, marks: Landmarks, thumbnail: Thumbnail) -> None:
        """This is where they are."""
        now_ns, self._velocity, self._slow = thumbnail.stamp_ns, np.zeros(2), False
        if marks.clarity > FAIR:
            if 0 < (step_s := (now_ns - self.placed_ns) / NS_PER_S) < _LONGEST_COAST_S:
                self._velocity = (marks.trunk - self.marks.trunk) / step_s
                furthest = np.abs(marks.pixels - self.marks.pixels)[BODY][marks.inside[BODY]].max()
                self._slow = furthest < _SLOW_PER_S * self._side * step_s
            sinking = self._velocity[1] > _SINKING_PER_S * self._side
            self._fair_ns, self._upright = now_ns, marks.is_upright and not sinking
        # The network shrinks a body that it hardly makes out, and would then see less of it.
        if marks.clarity > CLEAR:
            self._side = marks.crop.side
        self.marks, self.shown, self._placed_in = marks, True, thumbnail.cells
        self.silhouette: Outline | None = None
        self.placed_ns = self.present_ns = now_ns

    def _expected(self, now_ns: int) -> Crop:
        crop = self.marks.crop
        right, down = self._velocity * min((now_ns - self.placed_ns) / NS_PER_S, _LONGEST_COAST_S)
        return Crop(crop.x + right, crop.y + down, max(crop.side, 0.85 * self._side), crop.turn_rad)

    def _has_changed(self, thumbnail: Thumbnail, earlier: Floats) -> bool:
        changed = thumbnail.differs_from(earlier) & thumbnail.mask([self.outline])
        return bool(changed.sum() >= _LEAST_CHANGED_CELLS)

    def _has_stayed(self, thumbnail: Thumbnail) -> bool:
        """Whether their trunk looks as it did when they were placed."""
        trunk = thumbnail.mask([self.marks.outline._replace(points=self.marks.pixels[TRUNK])])
        changed = thumbnail.differs_from(self._placed_in) & trunk
        return bool(changed.sum() < _MOST_TRUNK_CHANGE * trunk.sum())

    def _believes(self, marks: Landmarks, thumbnail: Thumbnail, background: Background) -> bool:
        """A body must be near the last, and unless it is clear, must not be the empty room."""
        if marks.presence < 0.5 or marks.clarity < (FAINT if self.shown else FAIR):
            return False
        if marks.distance(self.marks) > (_FAIR_REACH if marks.clarity > FAIR else _FAINT_REACH):
            return False
        if marks.clarity > CLEAR and (self.shown or marks.face_clarity > 0.85):
            return True
        edge_px = _EDGE * self._side
        if self._upright and not edge_px < marks.trunk[0] < thumbnail.rgb.shape[1] - edge_px:
            return False  # The network crumples those who walk out of the picture.
        occupied = background.foreground
        if background.upset_ns <= self._fair_ns + _UNCHECKED_NS:
            occupied = occupied | ~background.known
        points = marks.pixels[BODY][marks.inside[BODY]]
        return bool(thumbnail.at(occupied, points).sum() > len(points) / 4)

    def _silhouette_in(self, thumbnail: Thumbnail, foreground: Booleans) -> Outline | None:
        points, margin = self.outline
        cells = foreground & thumbnail.mask(
            [Outline(points, margin + _SILHOUETTE_REACH * self._side)]
        )
        if cells.sum() * thumbnail.cell_px**2 < _LEAST_SILHOUETTE_AREA * self._side**2:
            return None
        return Outline(thumbnail.pixels(cells), thumbnail.cell_px)


def _fitted(marks: Landmarks, silhouette: Outline) -> Landmarks:
    """The same pose with no joint seen, moved and squeezed into a silhouette."""
    body = marks.pixels[BODY]
    squeeze = np.minimum(silhouette.points.std(0) / np.maximum(body.std(0), 1), 1)
    pixels = (marks.pixels - body.mean(0)) * squeeze + silhouette.points.mean(0)
    x, y = pixels[Mark.HIP.pair].mean(0)
    unseen = np.zeros(len(pixels))
    return replace(
        marks,
        pixels=pixels,
        visibility=unseen,
        peaks=unseen,
        inside=unseen == 0,
        crop=marks.crop._replace(x=x, y=y),
    )
