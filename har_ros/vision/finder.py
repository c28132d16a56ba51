"""A picture in, a frame of skeletons out."""

from pathlib import Path

import numpy as np

from har_ros.skeleton import Bodies, Frame
from har_ros.vision.landmarks import Crop, Landmarks
from har_ros.vision.lifting import lift
from har_ros.vision.picture import BlindError, Lens, Picture, check_fov

LAYOUT = "camera"


class SkeletonFinder:
    """Follows the people in one stream of pictures.

    Args:
        weights: The folder that holds the two networks.
        fov_deg: The horizontal field of view, for pictures that come without a lens.
    """

    def __init__(self, weights: Path, fov_deg: float | None = None) -> None:
        from har_ros.vision.networks import Networks

        check_fov(fov_deg)
        self._fov_deg, self._networks = fov_deg, Networks(weights)
        self._marks: Landmarks | None = None
        self._id = 0

    def find(self, picture: Picture) -> Frame:
        """The frame for the next picture.

        Raises:
            BlindError: The picture is frozen, black or covered. Go on with the next one.
        """
        height, width, _ = picture.rgb.shape
        if picture.rgb[::8, ::8].std() < 1:
            raise BlindError("the picture is black or covered")
        if self._marks:
            marks = self._networks.landmarks(picture.rgb, self._marks.crop)
            self._marks = marks if marks.presence > 0.5 else None
        else:
            whole = Crop(width / 2, height / 2, max(width, height))
            for crop in self._networks.detect(picture.rgb, whole)[:1]:
                marks = self._networks.landmarks(picture.rgb, crop)
                if marks.presence > 0.995:
                    self._marks, self._id = marks, self._id + 1
        if not self._marks:
            return Frame(picture.stamp_ns, layout=LAYOUT)
        lens = picture.lens or Lens.from_fov(self._fov_deg, width, height)
        positions, confidence = lift(self._marks, lens)
        bodies = Bodies.from_raw(positions[np.newaxis], None, confidence[np.newaxis])
        return Frame(picture.stamp_ns, (self._id,), bodies, LAYOUT)
