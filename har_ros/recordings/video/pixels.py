"""From FFmpeg's frames to upright RGB, within a limit of size. Needs the `camera` extra."""

import math

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from har_ros.errors import RecordingError
from har_ros.vision.picture import Pixels

MAX_SIDE = 4096
#: Bounds FFmpeg's memory. It forgets a size past this, so there is room to name 8K in a refusal.
DECODER_OPTIONS = {"max_pixels": str((2 * MAX_SIDE) ** 2)}
#: The network sees a person at 256 pixels, so more than this only costs time.
_USEFUL_SIDE = 1920


def check_size(width: int, height: int) -> None:
    """Raise `RecordingError` for pictures past the limit."""
    if max(width, height) > MAX_SIDE:
        raise RecordingError(
            f"pictures of {width}×{height} are over the limit of {MAX_SIDE} pixels a side; "
            "choose a lower resolution"
        )


def video_stream(container: av.container.InputContainer) -> av.VideoStream:
    """The stream to decode, or `RecordingError`. An album's cover is none."""
    cover = av.stream.Disposition.attached_pic
    stream = next((each for each in container.streams.video if not each.disposition & cover), None)
    if stream is None:
        raise RecordingError("it holds no pictures")
    if stream.codec_context is None:
        raise RecordingError("its codec is not one that FFmpeg reads; use H.264 or HEVC")
    check_size(stream.codec_context.width, stream.codec_context.height)
    stream.codec_context.options = dict(DECODER_OPTIONS)
    return stream


class RgbConverter:
    """Converts the frames of one stream, and keeps FFmpeg's tables between them."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def rgb(self, frame: av.VideoFrame, width: int = 0, height: int = 0) -> Pixels:
        """`(H, W, 3)`, as the frame is stored. A side of 0 keeps its size."""
        converted = self._reformatter.reformat(
            frame, width or frame.width, height or frame.height, "rgb24", threads=1
        )
        return np.asarray(converted.to_ndarray(), np.uint8)

    def upright(self, frame: av.VideoFrame, pixel_aspect: float = 1.0) -> Pixels:
        """As a player would show the frame, with square pixels, and reduced if it is large."""
        check_size(frame.width, frame.height)
        shown = (frame.width * pixel_aspect, frame.height)
        reduction = math.ceil(max(shown) / _USEFUL_SIDE)
        rgb = self.rgb(frame, *(max(round(side / reduction), 1) for side in shown))
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
            return rgb
        # A stored (x, y) is shown at (ax + cy, bx + dy).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            rgb, a, d = np.asarray(cv2.transpose(rgb)), c, b
        for axis, sign in enumerate((d, a)):
            if sign < 0:
                rgb = np.asarray(cv2.flip(rgb, axis))  # NumPy is slow to move pixels of three bytes
        return rgb
