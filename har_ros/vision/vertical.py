"""Which way is down, from the upright edges of doors, walls and furniture."""

import cv2
import numpy as np

from har_ros.skeleton import Floats
from har_ros.skeleton import quaternions as quat
from har_ros.vision.picture import Lens, Pixels

_SIDE_PX, _SHORTEST_PX = 480, 20
#: The edges that agree must add up to this length.
_ENOUGH_PX = 400
_PITCHES, _ROLLS = np.radians(np.mgrid[-25:51, -10:10.1:0.5]).reshape(2, -1)
_DOWNS = np.column_stack(
    [np.sin(_ROLLS) * np.cos(_PITCHES), np.cos(_ROLLS) * np.cos(_PITCHES), np.sin(_PITCHES)]
)


def room_down(rgb: Pixels, lens: Lens, pitches_rad: tuple[float, float]) -> Floats | None:
    """A unit vector (right, down, away); None if the room has too few upright edges.

    Args:
        pitches_rad: The least and the most that the camera can be looking down. Floorboards
            meet in a point too, but outside these.
    """
    scale = _SIDE_PX / max(rgb.shape)
    size = [max(round(side * scale), 1) for side in rgb.shape[1::-1]]
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    found = cv2.createLineSegmentDetector().detect(
        cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX)
    )[0]
    downs = _DOWNS[(pitches_rad[0] <= _PITCHES) & (pitches_rad[1] >= _PITCHES)]
    if found is None or not len(downs):
        return None
    edges = found.reshape(-1, 2, 2)
    across, along = np.abs(edges[:, 1] - edges[:, 0]).T
    steep = (along > _SHORTEST_PX) & (across < 0.6 * along)
    edges, lengths = edges[steep] / scale, along[steep]
    # An upright edge and the camera span a plane that holds the vertical.
    normals = quat.unit(np.cross(lens.rays(edges[:, 0]), lens.rays(edges[:, 1])))
    misses = downs @ normals.T / np.hypot(0.008, 0.5 / lengths)
    support = np.exp(-0.5 * misses**2) @ lengths
    return downs[support.argmax()] if support.max() > _ENOUGH_PX else None
