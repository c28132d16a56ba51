"""Keeping hold of one person in the picture."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np

from har_ros.skeleton import NS_PER_S, Floats, to_ns
from har_ros.vision.background import Background
from har_ros.vision.landmarks import BODY, Crop, Landmarks, Mark, Outline
from har_ros.vision.networks import Networks
from har_ros.vision.picture import Pixels
from har_ros.vision.thumbnail import Thumbnail

#: Clarity that speaks for itself, and the least that is believed where the person should be.
_CLEAR, _FAINT = 0.65, 0.3
#: Between looks at someone who keeps still, and at someone whom the network does not make out.
_STILL_NS, _RETRY_NS = to_ns(1), to_ns(0.19)
#: The network takes a few looks to settle on a pose.
_SETTLING_NS = to_ns(0.3)
_LEAST_CHANGED_CELLS = 2
#: In shares of the crop: the furthest that a faint body may be from the last.
_FAINT_REACH = 0.2
#: A body covers between these shares of its crop.
_SILHOUETTE_AREA = (0.02, 0.35)
_LONGEST_COAST_S = 0.15


class Person:
    """Someone who was found.

    Attributes:
        marks: Where they are, or last were.
        shown: They are in view. If not, they are looked for where they last were.
        by_silhouette: The network does not make them out, so `marks` are the last that it gave,
            fitted into the patch of the picture that differs from the empty room.
        placed_ns: When `marks` were last set.
        present_ns: When they were last known to be there.
    """

    def __init__(self, number: int, marks: Landmarks, thumbnail: Thumbnail, now_ns: int) -> None:
        self.id, self.marks, self.placed_ns = number, marks, now_ns
        self._turns = cycle((0, math.pi / 2, -math.pi / 2, math.pi))
        self._side = marks.crop.side
        self.looked_ns = self._moved_ns = now_ns
        self._looked_at = thumbnail.cells
        self.take(marks, thumbnail, now_ns)

    @property
    def outline(self) -> Outline:
        return self._silhouette or self.marks.outline

    @property
    def by_silhouette(self) -> bool:
        return self._silhouette is not None

    def needs_look(self, thumbnail: Thumbnail, now_ns: int) -> bool:
        """Whether their part of the picture has changed, or has gone unchecked for long."""
        if self._has_changed(thumbnail, self._looked_at):
            self._moved_ns = now_ns
        moving = now_ns - self._moved_ns <= _SETTLING_NS
        lost = not self.shown and now_ns - self.present_ns > _SETTLING_NS
        return now_ns - self.looked_ns >= (_STILL_NS if not moving else _RETRY_NS if lost else 0)

    def look(
        self,
        networks: Networks,
        rgb: Pixels,
        thumbnail: Thumbnail,
        background: Background,
        others: Sequence[Landmarks],
        now_ns: int,
    ) -> None:
        """Find them in a new picture: by the network, or else by what the picture still shows."""
        self.looked_ns, self._looked_at = now_ns, thumbnail.cells

        def attempt(crop: Crop, hidden: Sequence[Outline]) -> Landmarks | None:
            marks = networks.landmarks(rgb, crop, hidden)
            taken = any(is_same_body(marks, other) for other in others)
            return marks if not taken and self._believes(marks, thumbnail, background) else None

        marks = attempt(self._expected(now_ns), ())
        if marks and marks.clarity > _CLEAR:
            self.take(marks, thumbnail, now_ns)
            return
        silhouette = self._find_silhouette(thumbnail, background, others)
        if marks is None or marks.clarity < 0.5:
            x, y = silhouette.points.mean(0) if silhouette else self.marks.trunk
            crop = Crop(x, y, self._side, next(self._turns))
            again = attempt(crop, [other.outline for other in others])
            if again and (marks is None or again.clarity > marks.clarity):
                marks = again
        if marks:
            self.take(marks, thumbnail, now_ns)
        elif self.shown and not self._has_changed(thumbnail, self._placed_in):
            self.present_ns = now_ns
        elif self.shown and silhouette and not self._is_upright():
            self.take(_fitted(self.marks, silhouette), thumbnail, now_ns)
            self._silhouette = silhouette
        else:
            self.shown = False

    def take(self, marks: Landmarks, thumbnail: Thumbnail, now_ns: int) -> None:
        """This is where they are."""
        step_s = (now_ns - self.placed_ns) / NS_PER_S
        followed = 0 < step_s < _LONGEST_COAST_S and marks.clarity > 0.5
        self._velocity = (marks.trunk - self.marks.trunk) / step_s if followed else np.zeros(2)
        # The network shrinks a body that it hardly makes out, and would then see less of it.
        self._side = max(marks.crop.side, self._side * (marks.clarity < _CLEAR))
        self.marks, self.shown, self._placed_in = marks, True, thumbnail.cells
        self._silhouette: Outline | None = None
        self.placed_ns = self.present_ns = now_ns

    def _expected(self, now_ns: int) -> Crop:
        crop = self.marks.crop
        right, down = self._velocity * min((now_ns - self.placed_ns) / NS_PER_S, _LONGEST_COAST_S)
        return Crop(crop.x + right, crop.y + down, max(crop.side, 0.85 * self._side), crop.turn_rad)

    def _has_changed(self, thumbnail: Thumbnail, earlier: Floats) -> bool:
        changed = thumbnail.differs_from(earlier) & thumbnail.mask([self.outline])
        return bool(changed.sum() >= _LEAST_CHANGED_CELLS)

    def _believes(self, marks: Landmarks, thumbnail: Thumbnail, background: Background) -> bool:
        """A faint body must be where the last was, and must not be part of the empty room."""
        if marks.presence < 0.5 or marks.clarity < (_FAINT if self.shown else 0.5):
            return False
        if marks.clarity > _CLEAR and (self.shown or marks.face_clarity > 0.85):
            return True
        points = marks.pixels[BODY][marks.inside[BODY]]
        in_front = thumbnail.at(background.foreground | ~background.known, points)
        near = marks.distance(self.marks) < _FAINT_REACH or marks.clarity > 0.5
        return near and in_front.sum() > len(points) / 3

    def _find_silhouette(
        self, thumbnail: Thumbnail, background: Background, others: Sequence[Landmarks]
    ) -> Outline | None:
        cells = background.silhouette(thumbnail.mask([self.outline]))
        cells &= ~thumbnail.mask(other.outline for other in others)
        area = cells.sum() * (thumbnail.cell_px / self._side) ** 2
        if not _SILHOUETTE_AREA[0] < area < _SILHOUETTE_AREA[1]:
            return None
        return Outline(thumbnail.pixels(cells), thumbnail.cell_px)

    def _is_upright(self) -> bool:
        """The network loses someone upright only when they leave, or something hides them."""
        head, feet = self.marks.pixels[Mark.NOSE, 1], self.marks.pixels[Mark.ANKLE.pair, 1].max()
        return bool(feet - head > 0.5 * self._side)


def is_same_body(first: Landmarks, second: Landmarks) -> bool:
    return first.distance(second) < 0.07


def _fitted(marks: Landmarks, silhouette: Outline) -> Landmarks:
    """The same pose, moved and squeezed to lie within a silhouette, with no joint seen."""
    low, high = silhouette.points.min(0), silhouette.points.max(0)
    middle, size = (marks.pixels.min(0) + marks.pixels.max(0)) / 2, np.ptp(marks.pixels, axis=0)
    squeeze = np.minimum((high - low) / np.maximum(size, 1), 1)
    pixels = (marks.pixels - middle) * squeeze + (low + high) / 2
    x, y = pixels[Mark.HIP.pair].mean(0)
    unseen = np.zeros(len(pixels))
    return marks._replace(
        pixels=pixels, visibility=unseen, peaks=unseen, crop=marks.crop._replace(x=x, y=y)
    )
