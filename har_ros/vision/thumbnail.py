"""A tiny copy of a picture, on which it is cheap to see what has changed."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from har_ros.skeleton import Booleans, Floats
from har_ros.vision.landmarks import Outline
from har_ros.vision.picture import Picture

#: Along the longer side. A cell is then as wide as a hand at 5 m.
_CELLS = 80
#: Each cell averages this many samples each way, against noise.
_SAMPLES = 4
#: A cell has changed if a colour has, by this many levels and by this share of its brightness.
_NOISE_LEVELS, _SHADING = 5, 0.1


class Thumbnail:
    """A picture, with its small copies.

    Attributes:
        samples: At 320 pixels across.
        cells: `(rows, columns, 3)` float32.
        cell_px: The side of a cell in the picture.
    """

    def __init__(self, picture: Picture) -> None:
        rgb = self.rgb = picture.rgb
        self.stamp_ns = picture.stamp_ns
        height, width, _ = rgb.shape
        self.cell_px = max(width, height) / _CELLS
        size = [max(round(side / self.cell_px), 1) for side in (width, height)]
        self.samples = cv2.resize(rgb, [_SAMPLES * cells for cells in size])
        self.cells = cv2.resize(self.samples, size, interpolation=cv2.INTER_AREA).astype(np.float32)

    def differs_from(self, earlier: Floats) -> Booleans:
        """The cells that are unlike some earlier ones, whatever the exposure has done since."""
        ratios = np.sort((self.cells[::4, ::4, 1] + 1) / (earlier[::4, ::4, 1] + 1), None)
        expected = np.minimum(earlier * ratios[len(ratios) // 2], 255)
        unlike = np.abs(self.cells - expected) > _NOISE_LEVELS + _SHADING * expected
        return np.asarray(unlike[..., 0] | unlike[..., 1] | unlike[..., 2])

    def mask(self, outlines: Iterable[Outline]) -> Booleans:
        """The cells within any of the outlines."""
        canvas = np.zeros(self.cells.shape[:2], np.uint8)
        for points, margin in outlines:
            fill(canvas, Outline(points / self.cell_px - 0.5, margin / self.cell_px), 1)
        return canvas.view(bool)

    def at(self, cells: np.ndarray, pixels: Floats) -> np.ndarray:
        """The values of a mask, or of the cells, at `(N, 2)` points of the picture."""
        columns, rows = (
            (pixels / self.cell_px).astype(int).clip(0, np.array(cells.shape[1::-1]) - 1).T
        )
        return cells[rows, columns]

    def pixels(self, mask: Booleans) -> Floats:
        """`(N, 2)`: the middle of each of a mask's cells in the picture."""
        return (np.argwhere(mask)[:, ::-1] + 0.5) * self.cell_px


def fill(canvas: np.ndarray, outline: Outline, level: float) -> None:
    """Paint an outline, given in the canvas's own pixels, in one grey."""
    hull = cv2.convexHull(outline.points.round().astype(np.int32))
    colour = (float(level),) * 3
    cv2.fillConvexPoly(canvas, hull, colour)
    cv2.polylines(canvas, [hull], True, colour, min(max(round(2 * outline.margin), 1), 1000))
