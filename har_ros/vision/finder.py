"""A picture in, a frame of skeletons out."""

from functools import partial
from itertools import count
from pathlib import Path

from har_ros.skeleton import MAX_STEP_NS, Frame
from har_ros.vision.picture import Lens, Picture, check_fov

LAYOUT = "camera"


class SkeletonFinder:
    """Follows the people in one stream of pictures.

    Args:
        weights: The folder that holds the two networks.
        fov_deg: The horizontal field of view, for pictures that come without a lens.
    """

    def __init__(self, weights: Path, fov_deg: float | None = None) -> None:
        # These need the `camera` extra.
        from har_ros.vision.networks import Networks
        from har_ros.vision.stream import Stream

        check_fov(fov_deg)
        self._fov_deg = fov_deg
        self._new_stream = partial(Stream, Networks(weights), count(1))
        self._stream: Stream | None = None
        self._size, self._last_ns = (0, 0), 0

    def find(self, picture: Picture) -> Frame:
        """The frame for the next picture. Another size, or a clock set back, starts afresh.

        Raises:
            BlindError: The picture is frozen, black or covered. Go on with the next one.
        """
        height, width, _ = picture.rgb.shape
        set_back = picture.stamp_ns < self._last_ns - MAX_STEP_NS
        if self._stream is None or (width, height) != self._size or set_back:
            self._stream, self._size = self._new_stream(picture), (width, height)
            self._last_ns = picture.stamp_ns
        self._last_ns = max(self._last_ns, picture.stamp_ns)
        lens = picture.lens or Lens.from_fov(self._fov_deg, width, height)
        return Frame(picture.stamp_ns, *self._stream.see(picture, lens), LAYOUT)
