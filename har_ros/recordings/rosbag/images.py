"""The pictures of a bag's camera, with its lens and its depth. Needs the `camera` extra."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from har_ros.errors import RecordingError
from har_ros.recordings.notices import warn_once
from har_ros.recordings.rosbag.bag import Bag
from har_ros.recordings.rosbag.names import CAMERA_INFO_TYPE, IMAGE_TYPES
from har_ros.recordings.video.image_messages import (
    MAX_DEPTH_APART_NS,
    colour_of,
    depth_of,
    encoding_of,
    info_topic_of,
    is_depth,
    lens_of,
    stamp_of,
)
from har_ros.recordings.video.pixels import RgbConverter
from har_ros.vision import Picture

_NO_DEPTH = "none"


def colour_topics(bag: Bag) -> list[str]:
    """The topics that may be the one to read: no depth, no copy, and no grey beside colour."""
    first = {topic: _first(bag, topic) for topic in bag.topics(*IMAGE_TYPES)}
    topics = [topic for topic in first if not is_depth(first[topic])] or list(first)
    copies = {f"{topic}/compressed" for topic in topics}
    topics = [topic for topic in topics if topic not in copies]
    return [topic for topic in topics if "mono" not in encoding_of(first[topic])] or topics


class BagCamera:
    """Makes pictures of one topic's messages, which are given in order.

    Args:
        depth_topic: None to take the one that is aligned with `topic`; "none" for no depth.
    """

    def __init__(self, bag: Bag, topic: str, depth_topic: str | None) -> None:
        self._converter, colour = RgbConverter(), _first(bag, topic)
        self.optical_frame: str = colour.header.frame_id
        self._info = self._find_info(bag, topic)
        self._depths = _depths(bag, depth_topic or self._find_depth(bag, topic))
        self._near = [depth] if (depth := next(self._depths, None)) else []

    def picture(self, message: Any, arrival_ns: int) -> Picture:
        """Raises `RecordingError` for a message that cannot be used."""
        rgb, stamp_ns = colour_of(message, self._converter), stamp_of(message, arrival_ns)
        picture = Picture(rgb, stamp_ns, lens=self._info and lens_of(self._info, rgb))
        while self._near and self._near[-1][0] < stamp_ns and (depth := next(self._depths, None)):
            self._near = [self._near[-1], depth]
        for depth_ns, nearest in sorted(self._near, key=lambda depth: abs(depth[0] - stamp_ns)):
            if abs(depth_ns - stamp_ns) <= MAX_DEPTH_APART_NS:
                return replace(picture, depth_m=depth_of(nearest, rgb))
        return picture

    def _find_info(self, bag: Bag, topic: str) -> Any:
        topics = sorted(bag.topics(CAMERA_INFO_TYPE), key=lambda t: t != info_topic_of(topic))
        for name in topics:
            info = _first(bag, name)
            if name == info_topic_of(topic) or info.header.frame_id == self.optical_frame:
                return info
        return None

    def _find_depth(self, bag: Bag, topic: str) -> str:
        first = {name: _first(bag, name) for name in bag.topics(*IMAGE_TYPES) if name != topic}
        depths = [name for name in first if is_depth(first[name])]
        depths.sort(key=lambda name: "aligned" not in name)
        # Depth from a lens of its own would put each joint at the range of something else.
        for name in depths:
            if "aligned" in name or first[name].header.frame_id == self.optical_frame:
                return name
        if depths:
            warn_once(
                f"{bag.name}: the depth on {depths[0]} is not used, since it is not in the frame "
                "of the colour pictures; if it is aligned with them, give it as --depth-topic"
            )
        return _NO_DEPTH


def _first(bag: Bag, topic: str) -> Any:
    for _, data, decode in bag.messages(topic):
        try:
            return decode(data)
        except RecordingError as error:
            raise RecordingError(f"{bag.name}, topic {topic!r}: {error}") from error
    raise RecordingError(f"{bag.name} lacks the messages that it lists for {topic!r}")


def _depths(bag: Bag, asked: str) -> Iterator[tuple[int, Any]]:
    if asked == _NO_DEPTH:
        return
    topics = bag.topics(*IMAGE_TYPES)
    if not (topic := next((t for t in topics if t.lstrip("/") == asked.lstrip("/")), None)):
        raise RecordingError(f"{bag.name} has no pictures on {asked}, only on {topics}")
    for arrival_ns, data, decode in bag.messages(topic):
        message = decode(data)
        yield stamp_of(message, arrival_ns), message
