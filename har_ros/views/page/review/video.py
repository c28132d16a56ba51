"""A video's pictures as JPEG, which a browser shows whatever the file's format."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack

import cv2

from har_ros.recordings import Recording
from har_ros.recordings.video.decoding import open_video
from har_ros.skeleton import NS_PER_S, to_ns
from har_ros.vision import Picture

_LONGEST_SIDE, _QUALITY = 960, 80
_KEPT_PICTURES = 32
#: Decoding on for this long is quicker than a seek.
_NEAR_NS = 2 * NS_PER_S
_Decoded = tuple[int, Callable[[], Picture]]


class VideoPictures(ExitStack):
    """Goes on from the last picture, and keeps those before it for stepping back."""

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        self._recording, self._lock = recording, threading.Lock()
        self._later: Iterator[_Decoded] = iter(())
        self._kept: deque[_Decoded] = deque(maxlen=_KEPT_PICTURES)

    def length_ns(self) -> int:
        """About how long it is, or 0 if the file does not say."""
        with open_video(self._recording.parts[0], self._recording.options) as video:
            return to_ns(video.length_s)

    def jpeg(self, stamp_ns: int) -> bytes:
        """The picture that shows at a stamp."""
        with self._lock:
            kept = self._kept
            if kept and kept[0][0] - _NEAR_NS < stamp_ns < kept[0][0]:
                self._seek(stamp_ns - NS_PER_S)
            elif not kept or not kept[0][0] <= stamp_ns < kept[-1][0] + _NEAR_NS:
                self._seek(stamp_ns)
            while (not kept or kept[-1][0] < stamp_ns) and (picture := next(self._later, None)):
                kept.append(picture)
            _, convert = next((it for it in reversed(kept) if it[0] <= stamp_ns), kept[0])
            return _jpeg(convert())

    def _seek(self, stamp_ns: int) -> None:
        self._kept.clear()
        self.close()
        video = self.enter_context(open_video(self._recording.parts[0], self._recording.options))
        self._later = video.pictures_from(stamp_ns)


def _jpeg(picture: Picture) -> bytes:
    scale = min(_LONGEST_SIDE / max(picture.rgb.shape), 1)
    small = cv2.cvtColor(cv2.resize(picture.rgb, None, fx=scale, fy=scale), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
