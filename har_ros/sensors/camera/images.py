"""The images of a ROS camera driver, as a source. Needs the `camera` extra, but no ROS."""

import threading
import time
from collections import deque
from typing import Any

from har_ros.errors import RecordingError
from har_ros.recordings.video import find_frame
from har_ros.recordings.video.image_messages import (
    MAX_DEPTH_APART_NS,
    colour_of,
    depth_of,
    in_camera_frame,
    lens_of,
    stamp_of,
)
from har_ros.recordings.video.pixels import RgbConverter
from har_ros.sensors.source import State, Status
from har_ros.skeleton import Floats, Frame, to_ns
from har_ros.vision import Picture, SkeletonFinder
from har_ros.vision.picture import Pixels

#: A driver aligns depth after it has sent the colour, so depth is waited for.
_DEPTH_WAIT_S = 0.05
_SAME_MOMENT_NS = to_ns(0.015)
_DEPTHS_KEPT = 5
#: Depth is reported as missing once no picture has had any for this long.
_NO_DEPTH_S = 2.0


class ImageSource:
    """Keeps the newest messages that any thread gives it. `read` does all the work on them."""

    def __init__(self, finder: SkeletonFinder, image_topic: str, depth_topic: str = "") -> None:
        self._finder, self._converter = finder, RgbConverter()
        self._image_topic, self._depth_topic = image_topic, depth_topic
        self._arrived = threading.Condition()
        self._colour: tuple[int, Any] | None = None
        self._depths: deque[tuple[int, Any]] = deque(maxlen=_DEPTHS_KEPT)
        self._info: Any = None
        self._paired_at = time.monotonic()
        self.status, self._depth_fault = Status(State.STARTING), ""
        self.counters = {"skipped_pictures": 0, "with_depth": 0, "with_lens": 0}

    def add_colour(self, message: Any, arrival_ns: int) -> None:
        with self._arrived:
            self.counters["skipped_pictures"] += self._colour is not None
            self._colour = stamp_of(message, arrival_ns), message
            self._arrived.notify()

    def add_depth(self, message: Any, arrival_ns: int) -> None:
        with self._arrived:
            self._depths.append((stamp_of(message, arrival_ns), message))
            self._arrived.notify()

    def add_info(self, message: Any, arrival_ns: int) -> None:
        self._info = message

    def read(self, timeout_s: float) -> Frame | None:
        """The frame of the newest picture, or None if none that can be used came in time."""
        with self._arrived:
            if not (colour := self._arrived.wait_for(lambda: self._colour, timeout_s)):
                return None
            (stamp_ns, message), self._colour = colour, None
            depth = self._depth_near(stamp_ns)
        try:
            rgb = colour_of(message, self._converter)
        except RecordingError as error:
            self.status = Status(State.READ_ERROR, f"{self._image_topic}: {error}")
            return None
        lens = self._info and lens_of(self._info, rgb)
        picture = Picture(rgb, stamp_ns, self._depth_m(depth, rgb), lens)
        self.counters["with_depth"] += picture.depth_m is not None
        self.counters["with_lens"] += lens is not None
        frame = in_camera_frame(find_frame(self._finder, picture), message.header.frame_id)
        self.status = Status.of(frame)
        if self._depth_fault and self.status.state.sees:
            self.status = Status(self.status.state, f"depth is not used: {self._depth_fault}")
        return frame

    def _depth_near(self, stamp_ns: int) -> Any:
        if not self._depths:
            return None
        if not self._depth_fault:
            due_ns = stamp_ns - _SAME_MOMENT_NS
            self._arrived.wait_for(lambda: self._depths[-1][0] >= due_ns, _DEPTH_WAIT_S)
        depth_ns, message = min(self._depths, key=lambda depth: abs(depth[0] - stamp_ns))
        return message if abs(depth_ns - stamp_ns) <= MAX_DEPTH_APART_NS else None

    def _depth_m(self, message: Any, rgb: Pixels) -> Floats | None:
        """Falls are still looked for when depth fails."""
        if message is None:
            if self._depth_topic and time.monotonic() - self._paired_at > _NO_DEPTH_S:
                self._depth_fault = f"none arrives on {self._depth_topic} with the pictures' stamps"
            return None
        self._paired_at = time.monotonic()
        try:
            depth_m, self._depth_fault = depth_of(message, rgb), ""
        except RecordingError as error:
            depth_m, self._depth_fault = None, f"{self._depth_topic}: {error}"
        return depth_m
