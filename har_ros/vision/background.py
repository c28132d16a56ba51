"""The room without its people, as a camera that stands still sees it."""

import cv2
import numpy as np

from har_ros.skeleton import Booleans, to_ns
from har_ros.vision.thumbnail import Thumbnail

#: Whatever comes to rest and is not a person becomes part of the room in about this time.
_MEMORY_NS = to_ns(2)
#: If more than this share of the room changes, the camera has moved or the light has.
_MOST_CHANGE = 0.3
#: A shadow that comes or goes scales every colour alike, by no more than this.
_DEEPEST_SHADOW, _SAME_HUE = 1.8, 1.15
_SPECK = np.ones((2, 2), np.uint8)


class Background:
    """Compares each thumbnail with the empty room.

    Attributes:
        known: The cells where the room has been seen with nobody in front of it.
        foreground: The known cells where something is in front of it now.
        upset_ns: When the whole view last changed.
    """

    def __init__(self, first: Thumbnail) -> None:
        self._cells = first.cells.copy()
        self.known: Booleans = np.zeros(first.cells.shape[:2], bool)
        self.foreground: Booleans = self.known.copy()
        self.upset_ns = self._learnt_ns = first.stamp_ns

    def compare(self, thumbnail: Thumbnail, people: Booleans) -> None:
        """Find the foreground of a new picture."""
        changed = thumbnail.differs_from(self._cells) & self.known
        if (changed & ~people).sum() > _MOST_CHANGE * (self.known & ~people).sum():
            self.forget(self.known)
            self.upset_ns = thumbnail.stamp_ns
            return
        ratios = (thumbnail.cells[changed] + 1) / (self._cells[changed] + 1)
        low, high = ratios.min(1), ratios.max(1)
        shaded = (high < _SAME_HUE * low) & (np.maximum(high, 1 / low) < _DEEPEST_SHADOW)
        changed[changed.copy()] = ~shaded
        self.foreground = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, _SPECK) > 0

    def learn(self, thumbnail: Thumbnail, people: Booleans) -> None:
        """Take in the room wherever no people are."""
        share = min((thumbnail.stamp_ns - self._learnt_ns) / _MEMORY_NS, 1)
        rates = np.where(self.known, share * ~people, 1).astype(np.float32)
        self._cells += rates[..., None] * (thumbnail.cells - self._cells)
        self.known, self._learnt_ns = self.known | ~people, thumbnail.stamp_ns

    def forget(self, cells: Booleans) -> None:
        """What was seen there is not the room."""
        self.known, self.foreground = self.known & ~cells, self.foreground & ~cells
