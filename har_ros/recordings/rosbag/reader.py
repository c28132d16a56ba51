"""Frames from a rosbag: its skeletons or pictures, never the labels or alerts of an earlier run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from har_ros.errors import RecordingError
from har_ros.extras import require_extra
from har_ros.recordings.folders import File
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.rosbag.names import IMAGE_TYPES
from har_ros.recordings.rosbag.tf import TF_TYPES, tf_frames, transforms_of
from har_ros.recordings.video import PictureFrames, find_frames
from har_ros.skeleton import Frame
from har_ros.skeleton.azure_markers import MARKER_ARRAY_TYPE, AzureMarkers
from har_ros.skeleton.messages import SKELETON_TYPE, SkeletonMessages

if TYPE_CHECKING:
    from har_ros.recordings.rosbag.bag import Bag

T = TypeVar("T")

_AZURE_TOPIC = "body_tracking_data"
_STATIC_TOPIC = "tf_static"
_MOST_TRIES = 1000


def opens_as_rosbag(file: File) -> bool:
    """Whether a file is one of a bag's, whatever its name."""
    from har_ros.recordings.rosbag.storage import open_storage

    return open_storage(file) is not None


def read_rosbag(
    name: str,
    files: Sequence[File],
    options: ReadOptions,
    found: PictureFrames,
    person_names: dict[int, str],
) -> Iterator[Frame]:
    """The frames of a rosbag's files. Like the nodes, this skips a message that makes no frame.

    Args:
        found: Keeps the frames of a camera's pictures from one pass to the next.
    """
    from har_ros.recordings.rosbag.bag import open_bag

    with open_bag(name, files) as bag:
        topic = _choose_topic(bag, options.topic)
        if bag.types[topic] in IMAGE_TYPES:
            yield from found.frames(lambda: _camera_frames(name, files, topic, options))
        else:
            yield from _frames(bag, topic, person_names)
    if not bag.is_whole:
        warn_once(f"{name} was not closed, or is cut short; it was read as far as it goes")


def _choose_topic(bag: Bag, asked: str | None) -> str:
    skeletons, markers = bag.topics(SKELETON_TYPE), bag.topics(MARKER_ARRAY_TYPE)
    trees = [topic for topic in bag.topics(*TF_TYPES) if not topic.endswith(_STATIC_TOPIC)]
    if asked is not None:
        usable = skeletons + markers + trees + bag.topics(*IMAGE_TYPES)
        found = [topic for topic in usable if topic.lstrip("/") == asked.lstrip("/")]
    else:
        found = (
            skeletons
            or [topic for topic in markers if topic.endswith(_AZURE_TOPIC)]
            or [topic for topic in markers if _has_azure_bodies(bag, topic)]
            or [topic for topic in trees if any(_tf_frames(bag, topic, {}))]
            or _colour_topics(bag)
            # Reading it gives the reason why it holds no bodies.
            or markers[: len(markers) == 1]
        )
    if len(found) == 1:
        return found[0]
    if found:
        what = "pictures" if bag.types[found[0]] in IMAGE_TYPES else "skeletons"
        raise RecordingError(
            f"{bag.name} has {what} on the topics {found}; choose one with --topic"
        )
    if not bag.types:
        raise RecordingError(
            f"{bag.name} holds no messages: it is cut short, or nothing was recorded"
        )
    raise _no_skeletons(bag, asked)


def _no_skeletons(bag: Bag, topic: str | None) -> RecordingError:
    return RecordingError(
        f"{bag.name} has no SkeletonFrame messages, pictures, Azure Kinect markers or TF frames "
        f"of a body (named as by openni_tracker or REP-155){f' on {topic}' if topic else ''}; "
        f"its topics are {list(bag.types)[:20]}"
    )


def _colour_topics(bag: Bag) -> list[str]:
    if not bag.topics(*IMAGE_TYPES):
        return []
    require_extra("camera")
    from har_ros.recordings.rosbag.images import colour_topics

    return colour_topics(bag)


def _camera_frames(
    name: str, files: Sequence[File], topic: str, options: ReadOptions
) -> Iterator[Frame]:
    """Opens the bag for itself, since it may outlast the pass that started it."""
    require_extra("camera")
    from har_ros.recordings.rosbag.bag import open_bag
    from har_ros.recordings.rosbag.images import BagCamera
    from har_ros.recordings.video.image_messages import in_camera_frame

    with open_bag(name, files) as bag:
        camera = BagCamera(bag, topic, options.depth_topic)
        pictures = _converted(bag, topic, camera.picture, bool)
        for frame in find_frames(name, pictures, bag.count(topic), options):
            yield in_camera_frame(frame, camera.optical_frame)


def _has_azure_bodies(bag: Bag, topic: str) -> bool:
    markers, first = AzureMarkers(), islice(bag.messages(topic), _MOST_TRIES)
    with suppress(RecordingError, AttributeError, TypeError):
        return any(markers.frame(decode(data), time).ids for time, data, decode in first)
    return False


def _frames(bag: Bag, topic: str, person_names: dict[int, str]) -> Iterator[Frame]:
    if bag.types[topic] == SKELETON_TYPE:
        skeletons = SkeletonMessages()
        yield from _converted(bag, topic, lambda message, _: skeletons.frame(message), _has_people)
    elif bag.types[topic] == MARKER_ARRAY_TYPE:
        yield from _converted(bag, topic, AzureMarkers().frame, _has_people)
    else:
        frames = _tf_frames(bag, topic, person_names)
        if (first := next(frames, None)) is None:
            raise _no_skeletons(bag, topic)
        yield first
        yield from frames


def _has_people(frame: Frame) -> bool:
    return bool(frame.ids)


def _tf_frames(bag: Bag, topic: str, person_names: dict[int, str]) -> Iterator[Frame]:
    def transforms(name: str) -> Iterator[Any]:
        for listed in _converted(bag, name, lambda message, _: transforms_of(message), bool):
            yield from listed

    static = (name for name in bag.topics(*TF_TYPES) if name.endswith(_STATIC_TOPIC))
    fixed = (transform for name in static for transform in transforms(name))
    return tf_frames(bag.name, fixed, transforms(topic), person_names)


def _converted(
    bag: Bag, topic: str, convert: Callable[[Any, int], T], is_useful: Callable[[T], bool]
) -> Iterator[T]:
    """Each message that converts. A topic with faults and nothing useful is refused."""
    refused, reason, has_any = 0, "", False
    for arrival_ns, data, decode in bag.messages(topic):
        try:
            value = convert(decode(data), arrival_ns)
        # The bag's own definition of a type may lack any field.
        except (RecordingError, AttributeError, TypeError) as error:
            refused, reason = refused + 1, reason or str(error)
            continue
        has_any = has_any or is_useful(value)
        yield value
    if refused and not has_any:
        raise RecordingError(f"{bag.name}, topic {topic!r}: {reason}")
    if refused:
        warn_once(f"{bag.name}: skipped {refused} messages, the first because {reason}")
