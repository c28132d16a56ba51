"""A video file as frames of skeletons, or as the picture at one time."""

from collections.abc import Iterator

from har_ros.extras import require_extra
from har_ros.recordings.folders import File
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.video.finding import find_frames
from har_ros.skeleton import Frame
from har_ros.vision import Picture

#: A video's `Recording.kind`.
VIDEO = "video"


def read_video(file: File, options: ReadOptions) -> Iterator[Frame]:
    """A frame for each picture, stamped from the first."""
    require_extra("camera")
    from har_ros.recordings.video.decoding import open_video

    with open_video(file, options) as video:
        yield from find_frames(str(file), video.pictures(), video.picture_count, options)


def picture_at(file: File, stamp_ns: int, options: ReadOptions = ReadOptions()) -> Picture:
    """The upright picture that shows at a stamp of `read_video`. No network runs."""
    require_extra("camera")
    from har_ros.recordings.video.decoding import open_video

    with open_video(file, options) as video:
        _, picture = next(video.pictures_from(stamp_ns))
        return picture()
