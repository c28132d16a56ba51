"""What a camera gives: a picture, and the lens that it was taken through."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from har_ros.errors import HarError, SensorError
from har_ros.skeleton import Floats

Pixels = NDArray[np.uint8]

#: Across the longer side. Webcams, phones and depth cameras' colour lenses have 55° to 75°.
USUAL_FOV_DEG = 65.0


class BlindError(SensorError):
    """A picture is frozen, black or covered, so it does not show whether anybody is there."""


@dataclass(frozen=True, slots=True)
class Lens:
    """A pinhole camera's focal lengths and centre, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, degrees: float | None, width: int, height: int) -> Lens:
        """From the horizontal field of view; None gives a usual lens.

        >>> round(Lens.from_fov(90, 640, 480).fx)
        320
        """
        check_fov(degrees)
        across = width if degrees else max(width, height)
        focal = across / 2 / math.tan(math.radians(degrees or USUAL_FOV_DEG) / 2)
        return cls(focal, focal, (width - 1) / 2, (height - 1) / 2)

    def rays(self, pixels: Floats) -> Floats:
        """`(N, 3)` directions (right, down, 1) through `(N, 2)` points of the picture."""
        across = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.column_stack([across, np.ones(len(pixels))])


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """One picture of a stream.

    Attributes:
        rgb: `(H, W, 3)`, upright.
        depth_m: `(H, W)` along the lens's axis, aligned with `rgb`. Zero or NaN where unknown.
        lens: If the source knows it.
    """

    rgb: Pixels
    stamp_ns: int
    depth_m: Floats | None = None
    lens: Lens | None = None


def check_fov(degrees: float | None) -> None:
    """Raise `HarError` for a field of view that no usable lens has."""
    if degrees is not None and not 10 <= degrees <= 170:
        raise HarError(f"the field of view is {degrees:g}; give 10 to 170 degrees")
