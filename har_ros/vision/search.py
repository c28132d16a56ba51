"""Looking for people who are not yet followed."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from har_ros.skeleton import Booleans, to_ns
from har_ros.vision.background import Background
from har_ros.vision.landmarks import BODY, Crop, Landmarks, Outline
from har_ros.vision.networks import Networks
from har_ros.vision.thumbnail import Thumbnail

#: Between searches of what moves, in an empty room and beside people, whose shadows move too.
_MOVING_NS, _MOVING_BESIDE_NS = to_ns(0.19), to_ns(0.45)
#: Between searches for people who keep still: in the first round of the regions, and later.
_FIRST_ROUND_NS, _STILL_NS = to_ns(0.12), to_ns(1.5)
_LEAST_MOVING_CELLS = 6
_MOST_CANDIDATES = 2


class Search:
    """Runs the detector where the picture moves, and now and then over all the rest."""

    def __init__(self, networks: Networks, first: Thumbnail) -> None:
        self._networks, self._searched = networks, first.cells
        self._moving_ns = self._still_ns = first.stamp_ns
        self._width, self._height = np.array(first.cells.shape[1::-1]) * first.cell_px
        self._regions, self._rounds = self._all_regions(), 0

    def find(
        self,
        thumbnail: Thumbnail,
        background: Background,
        followed: Sequence[Outline],
    ) -> list[Landmarks]:
        """Whoever the search that is due, if one is, shows outside the `followed` outlines."""
        rgb, region = thumbnail.rgb, self._due(thumbnail, background, followed)
        if region is None:
            return []
        found = []
        for crop in self._networks.detect(rgb, region, followed)[:_MOST_CANDIDATES]:
            rough = self._networks.landmarks(rgb, crop, followed)
            if rough.presence < 0.5 or rough.clarity < 0.35:
                continue
            marks = self._networks.landmarks(rgb, rough.crop, followed)
            moved = thumbnail.at(background.foreground, marks.pixels[BODY][marks.inside[BODY]])
            if is_person(marks, has_moved=moved.sum() > max(len(moved) / 2, 3)):
                found.append(marks)
        return found

    def _due(self, thumbnail: Thumbnail, background: Background, followed: Sequence[Outline]) -> Crop | None:
        now_ns = thumbnail.stamp_ns
        if now_ns - self._moving_ns >= (_MOVING_BESIDE_NS if followed else _MOVING_NS):
            reach = (Outline(points, 2 * margin) for points, margin in followed)
            moving = thumbnail.differs_from(self._searched) & ~thumbnail.mask(reach)
            if followed and now_ns - background.upset_ns > _STILL_NS:
                moving &= background.foreground  # which leaves out their shadows
            self._searched, self._moving_ns = thumbnail.cells, now_ns
            if region := self._round(thumbnail, moving):
                return region
        if now_ns < self._still_ns:
            return None
        region = self._regions[self._rounds % len(self._regions)]
        self._rounds += 1
        hurry = self._rounds < len(self._regions) and not followed
        self._still_ns = now_ns + (_FIRST_ROUND_NS if hurry else _STILL_NS)
        return region

    def _round(self, thumbnail: Thumbnail, moving: Booleans) -> Crop | None:
        """A region with room for a whole person round the largest thing that moves."""
        joined = cv2.dilate(moving.view(np.uint8), np.ones((5, 5), np.uint8))
        sizes = np.bincount((patches := cv2.connectedComponents(joined)[1])[moving], minlength=1)
        if sizes.max() < _LEAST_MOVING_CELLS:
            return None
        points = thumbnail.pixels(moving & (patches == sizes.argmax()))
        low, high = points.min(0), points.max(0)
        shorter, longer = sorted((self._width, self._height))
        side = min(max(1.5 * (high - low).max(), 0.8 * shorter), longer)
        x, y = (
            np.clip(middle, min(side, size) / 2, size - min(side, size) / 2)
            for middle, size in zip((low + high) / 2, (self._width, self._height), strict=True)
        )
        return Crop(float(x), float(y), float(side))

    def _all_regions(self) -> list[Crop]:
        """The whole; nearer, for people far off; and turned, for people who lie."""
        width, height = self._width, self._height
        whole, side = Crop(width / 2, height / 2, max(width, height)), 0.6 * max(width, height)
        ends = [
            Crop(x, height / 2, side) if width > height else Crop(width / 2, x, side)
            for x in (side / 2, whole.side - side / 2)
        ]
        turned = [whole._replace(turn_rad=turn) for turn in (math.pi / 2, -math.pi / 2)]
        return [whole, *ends, whole, *turned]


def is_person(marks: Landmarks, *, has_moved: bool) -> bool:
    """Whether to begin to follow this.

    The network's `presence` is often above 0.99 for furniture, but its heat maps stay faint.
    """
    if has_moved:
        return marks.presence > 0.9 and marks.clarity > 0.55
    has_face = marks.face_clarity > 0.9 and marks.clarity > 0.6
    return marks.presence > 0.99 and (has_face or marks.clarity > 0.8)
