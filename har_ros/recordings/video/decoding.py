"""The pictures of a video file, timed from its first. Needs the `camera` extra."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial

import av

from har_ros.errors import RecordingError
from har_ros.recordings.folders import File, open_bytes, size_of
from har_ros.recordings.notices import warn_once
from har_ros.recordings.options import ReadOptions
from har_ros.recordings.video.containers import FORMATS, UNTIMED_FORMATS, is_cut_short
from har_ros.recordings.video.pixels import DECODER_OPTIONS, MAX_SIDE, RgbConverter, video_stream
from har_ros.skeleton import NS_PER_S
from har_ros.vision import Picture

_OPTIONS = {"format_whitelist": ",".join(FORMATS), **DECODER_OPTIONS}
_SEEKS_BACK_S = (0, 1, 4, 16, 10**6)


class Video:
    """An open file, for one call of `pictures` or `pictures_from`."""

    def __init__(self, name: str, container: av.container.InputContainer, fps: float) -> None:
        self._name, self._container, self._stream = name, container, video_stream(container)
        self._fps = fps if container.format.name in UNTIMED_FORMATS else None
        if self._fps == 0:
            raise RecordingError("it has no times; give its rate with --fps")
        self._converter = RgbConverter()
        self._zero: int | None = None

    @property
    def length_s(self) -> float:
        """0 if the file does not say."""
        return (self._container.duration or 0) / av.time_base

    @property
    def picture_count(self) -> int | None:
        """About how many pictures there are, if the file says."""
        return (
            self._stream.frames or round(self.length_s * (self._stream.average_rate or 0)) or None
        )

    def pictures(self) -> Iterator[Picture]:
        return (self._picture(*stamped) for stamped in self._frames())

    def pictures_from(self, stamp_ns: int) -> Iterator[tuple[int, Callable[[], Picture]]]:
        """The picture that shows at a stamp and all after it: the stamp, and what converts it."""
        frames = self._frames()
        shown = next(frames)
        # A seek may land after the time, or between two pictures that can be decoded alone.
        for back_s in _SEEKS_BACK_S if self._zero is not None and stamp_ns > NS_PER_S else ():
            ticks = Fraction(stamp_ns - back_s * NS_PER_S, NS_PER_S) / (self._stream.time_base or 1)
            self._container.seek(max((self._zero or 0) + round(ticks), 0), stream=self._stream)
            frames = self._frames()
            with suppress(RecordingError):
                if (shown := next(frames))[0] <= stamp_ns:
                    break
        for stamped in frames:
            if stamped[0] > stamp_ns:
                yield shown[0], partial(self._picture, *shown)
            shown = stamped
        yield shown[0], partial(self._picture, *shown)

    def _picture(self, stamp_ns: int, frame: av.VideoFrame) -> Picture:
        aspect = float(self._stream.sample_aspect_ratio or 1)
        return Picture(self._converter.upright(frame, aspect), stamp_ns)

    def _frames(self) -> Iterator[tuple[int, av.VideoFrame]]:
        count = damaged = 0
        seconds: Fraction | None = None
        for packet in self._container.demux(self._stream):
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError:
                damaged += 1
                continue
            for frame in frames:
                seconds = self._seconds(frame, seconds)
                yield round(seconds * NS_PER_S), frame
                count += 1
        if not count:
            raise RecordingError(f"its pictures are damaged, or over {MAX_SIDE} pixels a side")
        if damaged:
            warn_once(f"{self._name}: skipped {damaged} damaged pictures")

    def _seconds(self, frame: av.VideoFrame, before: Fraction | None) -> Fraction:
        # AVI stores no time for showing a picture, and FFmpeg's guesses come out of order.
        ticks = frame.dts if self._container.format.name == "avi" else frame.pts
        if self._fps or ticks is None:
            rate = Fraction(float(self._fps or self._stream.guessed_rate or 25))
            return Fraction(0) if before is None else before + 1 / rate
        if self._zero is None:
            self._zero = ticks
        return Fraction(ticks - self._zero) * (self._stream.time_base or 1)


@contextmanager
def open_video(file: File, options: ReadOptions) -> Iterator[Video]:
    """The video. Any fault that is met inside the block raises `RecordingError`."""
    if not size_of(file):
        raise RecordingError(f"{file} is an empty file")
    is_cut = is_cut_short(file)
    with open_bytes(file) as raw:
        try:
            with av.open(raw, "r", options=_OPTIONS) as container:
                if is_cut and options.check:
                    raise RecordingError(
                        "it is cut short; copy it again, or read what is left with --no-checks"
                    )
                yield Video(str(file), container, options.fps)
        except RecordingError as error:
            raise RecordingError(f"{file}: {error}") from error
        except (av.FFmpegError, UnicodeError) as error:
            fault = "is cut short" if is_cut else "is damaged, unfinished or not a video"
            raise RecordingError(f"{file} {fault}; copy it again, or save it as MP4") from error
