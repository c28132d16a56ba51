"""Telling a camera that shows nothing from a room with nobody in it."""

import cv2
import numpy as np

from har_ros.skeleton import to_ns
from har_ros.vision.thumbnail import Thumbnail

BLACK = "the picture is black; uncover the lens, or light the room"
COVERED = "the picture shows no detail; uncover the lens, or point it at the room"
FROZEN = "the picture is frozen; restart the camera"

#: The edges that this share of any room's picture has are stronger than this many levels.
#: A clock that a camera writes on a black picture covers less.
_DETAILED_SHARE, _LEAST_DETAIL = 0.1, 2.0
_DARK = 25
#: A sensor's noise changes every picture, and one that has shown it for this long always does.
_NOISY_NS = to_ns(1)
#: A camera that compresses may repeat a still scene exactly until its next key frame.
_SHORTEST_FREEZE_NS, _LONGEST_REPEAT_NS = to_ns(4), to_ns(30)


class BlindnessCheck:
    """Looks at the pictures of one stream, in order."""

    def __init__(self) -> None:
        self._last: Thumbnail | None = None
        self._changed_ns = self._repeated_ns = self._longest_repeat_ns = 0
        self._noisy = False

    def reason(self, thumbnail: Thumbnail) -> str:
        """Why the next picture shows nothing; empty if it does."""
        now_ns, last, self._last = thumbnail.stamp_ns, self._last, thumbnail
        if last is None:
            self._changed_ns = self._repeated_ns = now_ns
        elif np.array_equal(last.samples, thumbnail.samples):
            self._repeated_ns = now_ns
        else:
            repeat_ns = self._repeated_ns - self._changed_ns
            self._longest_repeat_ns = max(self._longest_repeat_ns, repeat_ns)
            self._noisy |= now_ns - self._repeated_ns >= _NOISY_NS
            self._changed_ns = now_ns

        grey = cv2.pyrDown(cv2.cvtColor(thumbnail.cells, cv2.COLOR_RGB2GRAY))
        detailed = np.abs(grey - cv2.blur(grey, (5, 5))) > _LEAST_DETAIL
        if detailed.mean() < _DETAILED_SHARE:
            return BLACK if grey.mean() < _DARK else COVERED
        usual_ns = max(2 * self._longest_repeat_ns, _SHORTEST_FREEZE_NS)
        limit_ns = min(usual_ns, _LONGEST_REPEAT_NS) if self._noisy else _LONGEST_REPEAT_NS
        return FROZEN if now_ns - self._changed_ns > limit_ns else ""
