"""Looking for people who are not yet followed."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from har_ros.skeleton import Booleans, to_ns
from har_ros.vision.background import Background
from har_ros.vision.landmarks import BODY, FAINT, Crop, Landmarks, Outline
from har_ros.vision.networks import Networks
from har_ros.vision.thumbnail import Thumbnail

#: Between searches of what moves: in an empty room, and beside people who are followed.
_MOVING_NS, _MOVING_BESIDE_NS = to_ns(0.19), to_ns(0.45)
#: Between searches for people who keep still: in the first round of the regions, and later.
_FIRST_ROUND_NS, _STILL_NS = to_ns(0.12), to_ns(1.5)
_LEAST_MOVING_CELLS = 6
#: A body has moved if this share of it has, and this many times more than of the whole picture.
_MOVED_SHARE, _MOVED_CONTRAST = 0.15, 3
_MOST_CANDIDATES = 3


class Search:
    """Runs the detector where the picture moves, and now and then over all the rest."""

    def __init__(self, networks: Networks, first: Thumbnail) -> None:
        self._networks, self._searched = networks, first.cells
        self._moving_ns = self._still_ns = first.stamp_ns
        self._size = np.array(first.rgb.shape[1::-1], float)
        self._regions, self._regions_searched = _regions(*self._size), 0

    def find(
        self, thumbnail: Thumbnail, background: Background, followed: Sequence[Outline]
    ) -> list[Landmarks]:
        """Whoever the search that is due, if one is, shows outside the `followed` outlines."""
        now_ns, moving = thumbnail.stamp_ns, background.foreground
        region = None
        if now_ns - self._moving_ns >= (_MOVING_BESIDE_NS if followed else _MOVING_NS):
            changed = thumbnail.differs_from(self._searched)
            self._searched, self._moving_ns, moving = thumbnail.cells, now_ns, moving | changed
            if followed and now_ns - background.upset_ns > _STILL_NS:
                changed &= background.foreground  # which leaves out their shadows
            changed &= ~thumbnail.mask(Outline(points, 2 * margin) for points, margin in followed)
            region = self._region_round(thumbnail, changed)
        if region is None and now_ns >= self._still_ns:
            region = self._regions[self._regions_searched % len(self._regions)]
            self._regions_searched += 1
            hurry = self._regions_searched < len(self._regions) and not followed
            self._still_ns = now_ns + (_FIRST_ROUND_NS if hurry else _STILL_NS)
        if region is None:
            return []

        found, hidden = [], list(followed)
        for crop in self._networks.detect(thumbnail.rgb, region, hidden)[:_MOST_CANDIDATES]:
            rough = self._networks.landmarks(thumbnail.rgb, crop, hidden)
            if rough.presence < 0.5 or rough.clarity < FAINT:
                continue
            marks = self._networks.landmarks(thumbnail.rgb, rough.crop, hidden)
            body = thumbnail.mask([marks.outline]) & ~thumbnail.mask(hidden)
            if is_person(marks, has_moved=_has_moved(body, moving)):
                found.append(marks)
                hidden.append(marks.outline)
        return found

    def _region_round(self, thumbnail: Thumbnail, changed: Booleans) -> Crop | None:
        """A region with room for a whole person round the largest thing that moves."""
        joined = cv2.dilate(changed.view(np.uint8), np.ones((5, 5), np.uint8))
        _, patches = cv2.connectedComponents(joined)
        sizes = np.bincount(patches[changed], minlength=1)
        if sizes.max() < _LEAST_MOVING_CELLS:
            return None
        points = thumbnail.pixels(changed & (patches == sizes.argmax()))
        low, high = points.min(0), points.max(0)
        side = np.clip(1.5 * (high - low).max(), 0.8 * self._size.min(), self._size.max())
        margins = np.minimum(side, self._size) / 2
        x, y = np.clip((low + high) / 2, margins, self._size - margins).tolist()
        return Crop(x, y, float(side))


def is_person(marks: Landmarks, *, has_moved: bool) -> bool:
    """Whether to begin to follow this.

    The network's `presence` is often above 0.99 for furniture, but its heat maps stay faint.
    """
    if has_moved:
        return marks.presence > 0.9 and marks.clarity > 0.55
    # Half a body that lies at the picture's edge is too easily seen in a cooker or a cushion.
    is_whole = marks.inside[BODY].all()
    if marks.presence < 0.97 or not (is_whole or abs(marks.crop.turn_rad) < math.pi / 4):
        return False
    return (2 * marks.clarity + marks.face_clarity) / 3 > (0.66 if is_whole else 0.71)


def _has_moved(body: Booleans, moving: Booleans) -> bool:
    share = (moving & body).sum() / max(body.sum(), 1)
    elsewhere = (moving & ~body).sum() / max((~body).sum(), 1)
    return bool(share > max(_MOVED_SHARE, _MOVED_CONTRAST * elsewhere))


def _regions(width: float, height: float) -> list[Crop]:
    """The whole picture; each end, for people far off; and turned, for people who lie."""
    whole = Crop(width / 2, height / 2, max(width, height))
    side = 0.6 * whole.side
    ends = [
        Crop(along, height / 2, side) if width > height else Crop(width / 2, along, side)
        for along in (side / 2, whole.side - side / 2)
    ]
    turned = [whole._replace(turn_rad=turn) for turn in (math.pi / 2, -math.pi / 2)]
    return [whole, *turned, whole, *ends]
