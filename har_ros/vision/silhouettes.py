"""Placing someone whom the network does not make out, by the patch of the room that they cover."""

from dataclasses import replace

import numpy as np

from har_ros.skeleton import Booleans
from har_ros.vision.landmarks import BODY, Landmarks, Mark, Outline
from har_ros.vision.thumbnail import Thumbnail

# In shares of the person's crop.
_REACH, _LEAST_AREA = 0.12, 0.01


def silhouette_near(
    last: Outline, side_px: float, thumbnail: Thumbnail, foreground: Booleans
) -> Outline | None:
    """The foreground within reach of where someone was, if it is large enough to be them."""
    cells = foreground & thumbnail.mask([Outline(last.points, last.margin + _REACH * side_px)])
    if cells.sum() * thumbnail.cell_px**2 < _LEAST_AREA * side_px**2:
        return None
    return Outline(thumbnail.pixels(cells), thumbnail.cell_px)


def fitted(marks: Landmarks, silhouette: Outline) -> Landmarks:
    """The same pose with no joint seen, moved and squeezed into a silhouette."""
    body = marks.pixels[BODY]
    squeeze = np.minimum(silhouette.points.std(0) / np.maximum(body.std(0), 1), 1)
    pixels = (marks.pixels - body.mean(0)) * squeeze + silhouette.points.mean(0)
    x, y = pixels[Mark.HIP.pair].mean(0)
    unseen, crop = np.zeros(len(pixels)), marks.crop._replace(x=x, y=y)
    return replace(
        marks, pixels=pixels, visibility=unseen, peaks=unseen, inside=unseen == 0, crop=crop
    )
