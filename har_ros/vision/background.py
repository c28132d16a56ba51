"""The room without its people, as a camera that stands still sees it."""

import cv2
import numpy as np

from har_ros.skeleton import Booleans
from har_ros.vision.thumbnail import Thumbnail

#: Whatever comes to rest and is not a person becomes part of the room in about this time.
_MEMORY_S = 2.0
#: If more than this share of the room changes, the camera has moved or the light has.
_MOST_CHANGE = 0.3
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Background:
    """Masks of a thumbnail's cells.

    Attributes:
        known: The room has been seen there with nobody in front of it.
        foreground: Something is in front of the known room.
    """

    def __init__(self, first: Thumbnail) -> None:
        self._cells = first.cells.copy()
        self.known: Booleans = np.zeros(first.cells.shape[:2], bool)
        self.foreground: Booleans = self.known.copy()

    def compare(self, thumbnail: Thumbnail, people: Booleans) -> None:
        """Find the foreground of a new picture."""
        self.foreground = thumbnail.differs_from(self._cells) & self.known
        if (self.foreground & ~people).sum() > _MOST_CHANGE * (self.known & ~people).sum():
            self.forget(self.known)

    def learn(self, thumbnail: Thumbnail, people: Booleans, step_s: float) -> None:
        """Take in the room wherever no people are."""
        rate = np.where(self.known, min(step_s / _MEMORY_S, 1), 1).astype(np.float32)
        rate[people & self.known] = 0
        self._cells += rate[..., None] * (thumbnail.cells - self._cells)
        self.known |= ~people

    def forget(self, cells: Booleans) -> None:
        """What was seen there is not the room."""
        self.known, self.foreground = self.known & ~cells, self.foreground & ~cells

    def silhouette(self, near: Booleans) -> Booleans:
        """The patch of foreground that has the most cells in a mask; empty if none has any."""
        solid = cv2.morphologyEx(self.foreground.view(np.uint8), cv2.MORPH_OPEN, _NEIGHBOURS)
        _, patches = cv2.connectedComponents(cv2.dilate(solid, _NEIGHBOURS))
        shares = np.bincount(patches[near & (solid > 0)], minlength=1)
        return np.asarray((patches == shares.argmax()) & (solid > 0))
