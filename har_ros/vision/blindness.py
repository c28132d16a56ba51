"""Telling a camera that shows nothing from a room with nobody in it."""

import zlib
from collections import deque

import cv2
import numpy as np

from har_ros.skeleton import Floats, to_ns
from har_ros.vision.thumbnail import Thumbnail

BLACK = "the picture is black; uncover the lens, or light the room"
COVERED = "the picture shows no detail; uncover the lens, or point it at the room"
FROZEN = "the picture is frozen; restart the camera"

#: The edges that this share of any room's picture has are stronger than this many levels.
#: A clock that a camera writes on a black picture covers less.
_DETAILED_SHARE, _LEAST_DETAIL = 0.1, 2.0
_DARK = 25
#: A stream shows its sensor's noise if this share of every picture has changed for this long.
_NOISY_SHARE, _NOISY_NS = 0.05, to_ns(1)
#: A stuck driver or encoder may go round a few pictures.
_CYCLE = 4
#: A camera that compresses may repeat a still scene exactly until its next key frame.
_SHORTEST_FREEZE_NS, _LONGEST_REPEAT_NS = to_ns(4), to_ns(30)


class BlindnessCheck:
    """Looks at the pictures of one stream, in order."""

    def __init__(self, first: Thumbnail) -> None:
        self._last, self._recent = first.samples, deque[int](maxlen=_CYCLE)
        self._new_ns = self._repeated_ns = self._quiet_ns = first.stamp_ns
        self._was_noisy, self._longest_repeat_ns = False, 0
        self._frozen: Floats | None = None

    def reason(self, thumbnail: Thumbnail) -> str:
        """Why the next picture shows nothing; empty if it does."""
        is_frozen = self._is_frozen(thumbnail)
        grey = cv2.pyrDown(cv2.cvtColor(thumbnail.cells, cv2.COLOR_RGB2GRAY))
        detailed = np.abs(grey - cv2.blur(grey, (5, 5))) > _LEAST_DETAIL
        if detailed.mean() < _DETAILED_SHARE:
            return BLACK if grey.mean() < _DARK else COVERED
        return FROZEN if is_frozen else ""

    def _is_frozen(self, thumbnail: Thumbnail) -> bool:
        samples, now_ns = thumbnail.samples, thumbnail.stamp_ns
        if (checksum := zlib.crc32(samples.data)) in self._recent:
            self._repeated_ns = now_ns
        else:
            self._longest_repeat_ns = max(self._longest_repeat_ns, self._repeated_ns - self._new_ns)
            self._recent.append(checksum)
            self._new_ns = now_ns
        if np.count_nonzero(samples != self._last) < _NOISY_SHARE * samples.size:
            self._quiet_ns = now_ns
        is_noisy, self._last = now_ns - self._quiet_ns >= _NOISY_NS, samples
        self._was_noisy |= is_noisy
        usual_ns = max(2 * self._longest_repeat_ns, _SHORTEST_FREEZE_NS)
        limit_ns = min(usual_ns, _LONGEST_REPEAT_NS) if self._was_noisy else _LONGEST_REPEAT_NS
        if now_ns - self._new_ns > limit_ns:
            self._frozen = thumbnail.cells
        # A key frame is no sign of life: an encoder makes them of a frozen picture too.
        elif self._frozen is not None and (is_noisy or thumbnail.differs_from(self._frozen).any()):
            self._frozen = None
        return self._frozen is not None
