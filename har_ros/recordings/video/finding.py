"""Running the pose network over pictures, and only once over those of a recording."""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from itertools import chain, tee
from pathlib import PurePath
from typing import ClassVar
from weakref import WeakSet

from har_ros.extras import require_extra
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import ReadOptions
from har_ros.skeleton import NS_PER_S, Frame
from har_ros.vision import BlindError, Picture, SkeletonFinder
from har_ros.vision.weights import weights_folder

#: About two hours of video, which take some 300 MB with one person in view.
_MOST_KEPT_FRAMES = 200_000


def open_finder(fov_deg: float | None) -> SkeletonFinder:
    """A finder for one stream. The first one fetches what it needs."""
    require_extra("camera")
    return SkeletonFinder(weights_folder(), fov_deg)


def find_frame(finder: SkeletonFinder, picture: Picture) -> Frame:
    """The picture's skeletons, or a frame that says why it shows nothing."""
    try:
        return finder.find(picture)
    except BlindError as error:
        return Frame.blind(picture.stamp_ns, str(error))


def find_frames(
    name: str, pictures: Iterator[Picture], count: int | None, options: ReadOptions
) -> Iterator[Frame]:
    """The frames of a recording's pictures, of which there are about `count`."""
    # A file without pictures is refused before anything is downloaded.
    if (first := next(pictures, None)) is None:
        return
    finder, last_ns = open_finder(options.fov_deg), first.stamp_ns
    blind_ns: Counter[str] = Counter()
    title = f"Finding people in {PurePath(name).name}"
    for picture in options.progress(chain([first], pictures), title, count):
        frame = find_frame(finder, picture)
        blind_ns[frame.blind_reason] += max(frame.stamp_ns - last_ns, 0)
        last_ns = frame.stamp_ns
        yield frame
    for reason, total_ns in blind_ns.items():
        if reason and total_ns >= NS_PER_S:
            warn_once(f"{name}: for {total_ns / NS_PER_S:.0f} s nobody could be seen: {reason}")


class PictureFrames:
    """Gives any number of passes over frames that are slow to find, and finds each once.

    All of them together keep a limited number of frames. Past it, a new pass starts afresh.
    """

    _keeping: ClassVar["WeakSet[PictureFrames]"] = WeakSet()
    _kept = 0

    def __init__(self) -> None:
        self._start: Iterator[Frame] | None = None

    def frames(self, find: Callable[[], Iterator[Frame]]) -> Iterator[Frame]:
        """A pass over the frames that `find` gives."""
        if self._start is None:
            (self._start,) = tee(self._counted(find()), 1)
            self._keeping.add(self)
        # A plain loop, so that closing this pass leaves the search open for the next.
        try:
            for frame in copy(self._start):  # noqa: UP028
                yield frame
        except (Exception, KeyboardInterrupt):
            self._start = None  # or the next pass would take the failure for the end
            raise

    @classmethod
    def _counted(cls, frames: Iterator[Frame]) -> Iterator[Frame]:
        for frame in frames:
            cls._kept += 1
            if cls._kept > _MOST_KEPT_FRAMES:
                cls._kept = 0
                for each in cls._keeping:
                    each._start = None
            yield frame
