"""Draws a recording with its labels as an animated GIF."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageColor, ImageDraw, ImageFont

from har_ros.errors import RecordingError
from har_ros.files import atomic_path, check_writable
from har_ros.models import Model
from har_ros.recognition import Event
from har_ros.recognition.pipeline import run_tracked
from har_ros.recognition.safety import Alert
from har_ros.recordings import Recording
from har_ros.skeleton import NS_PER_S, Floats, to_ns
from har_ros.tracking import TrackedFrame, Tracker
from har_ros.views.drawing import SIDE_COLOURS, Canvas
from har_ros.views.snapshots import Snapshot, next_snapshot

#: A recording that would need more pictures is sped up, which bounds memory, time and the file.
MAX_PICTURES = 900
_WIDTH, _HEIGHT = 480, 360
#: Pillow draws hard edges, so pictures are drawn this much larger and then shrunk.
_ZOOM = 2
_PAPER, _GRID, _INK, _ALARM = "#ffffff", "#dfe3e8", "#1c2430", "#c62828"
_ALERT_SHOWN_NS = to_ns(4)
_LONGEST_CAPTION = 36


def write_gif(
    recording: Recording, path: Path, model: Model | None = None, *, overwrite: bool = False
) -> None:
    """Draw ten pictures a second, with the model's events and alerts or else the file's labels."""
    check_writable(path, overwrite=overwrite)
    kept = _Snapshots()
    frames = kept.noting(map(Tracker(recording.options.levelling).track, recording.frames()))
    results = list(run_tracked(frames, model)) if model else []
    for _ in frames:
        pass
    if not any(snapshot.people for snapshot in kept.snapshots):
        raise RecordingError(f"{recording.name}: nobody is in view, so there is nothing to draw")
    painter = _Painter(kept, results if model else None)
    pictures = map(painter.picture, kept.snapshots)
    # GIF counts in hundredths of a second, and a gap in the recording is not worth waiting for.
    steps_ms = np.diff([snapshot.stamp_ns for snapshot in kept.snapshots]) / 1e6 / kept.speed
    ends_ms = np.cumsum([0, *steps_ms.clip(20, 500), 1000]).round(-1)
    with atomic_path(path, overwrite=overwrite) as scratch:
        next(pictures).save(
            scratch,
            "GIF",
            save_all=True,
            append_images=pictures,
            duration=np.diff(ends_ms).tolist(),
            loop=0,
        )


class _Snapshots:
    """Snapshots of a whole recording, thinned by half whenever there are too many."""

    def __init__(self) -> None:
        self.snapshots: list[Snapshot] = []
        self.speed = 1

    def noting(self, frames: Iterable[TrackedFrame]) -> Iterator[TrackedFrame]:
        last, count = None, 0
        for frame in frames:
            if snapshot := next_snapshot(frame, last):
                last = snapshot
                if count % self.speed == 0:
                    self.snapshots.append(snapshot)
                count += 1
                if len(self.snapshots) > MAX_PICTURES:
                    self.snapshots, self.speed = self.snapshots[::2], self.speed * 2
            yield frame


class _Painter:
    def __init__(self, kept: _Snapshots, results: list[Event | Alert] | None) -> None:
        poses = np.concatenate([snapshot.poses for snapshot in kept.snapshots])
        self._canvas = Canvas(poses, _WIDTH * _ZOOM, _HEIGHT * _ZOOM, margin_m=0.4)
        self._kept, self._results = kept, results
        self._palette = _palette()
        self._empty_room = Image.new("RGB", (self._canvas.width, self._canvas.height), _PAPER)
        draw = ImageDraw.Draw(self._empty_room)
        for line in self._canvas.pixels(_floor_grid(poses)):
            draw.line(line.ravel().tolist(), _GRID, _ZOOM)

    def picture(self, snapshot: Snapshot) -> Image.Image:
        image = self._empty_room.copy()
        draw = ImageDraw.Draw(image)
        for row, pose in enumerate(snapshot.poses):
            sticks, head = self._canvas.figure(pose)
            for colour, ends in sticks:
                draw.line(ends, colour, 4 * _ZOOM)
                for x, y in (ends[:2], ends[2:]):
                    _dot(draw, x, y, 2 * _ZOOM, colour)
            if head:
                _dot(draw, head[0], head[1], head[2], SIDE_COLOURS["middle"])
            if sticks:
                xs, ys = np.array([stick.ends for stick in sticks]).reshape(-1, 2).T
                self._write(draw, self._label(snapshot, row), xs.mean(), ys.min() - 28 * _ZOOM)
        seconds = (snapshot.stamp_ns - self._kept.snapshots[0].stamp_ns) / NS_PER_S
        speed = f"  ×{self._kept.speed}" if self._kept.speed > 1 else ""
        self._write(draw, f"{seconds:.1f} s{speed}", 0, image.height, SIDE_COLOURS["middle"], 12)
        alerts = [
            result.kind
            for result in self._results or ()
            if isinstance(result, Alert)
            and 0 <= snapshot.stamp_ns - result.end_ns <= _ALERT_SHOWN_NS * self._kept.speed
        ]
        if alerts:
            self._write(draw, f"ALERT: {alerts[-1]}", image.width / 2, 0, _ALARM, 20)
        return image.reduce(_ZOOM).quantize(palette=self._palette, dither=Image.Dither.NONE)

    def _label(self, snapshot: Snapshot, row: int) -> str:
        if self._results is None:
            return snapshot.labels[row] if snapshot.labels else ""
        labels = (
            event.label
            for event in self._results
            if isinstance(event, Event)
            and event.person == snapshot.people[row]
            and event.end_ns is not None
            and event.start_ns <= snapshot.stamp_ns <= event.end_ns
        )
        return next(labels, "")

    def _write(
        self,
        draw: ImageDraw.ImageDraw,
        text: str,
        x: float,
        y: float,
        colour: str = _INK,
        size: int = 17,
    ) -> None:
        """Write one line centred on a point, or as near to it as the picture's edges allow."""
        text, font = _lettering(text, size * _ZOOM)
        half_width, half_height = font.getlength(text) / 2 + 8 * _ZOOM, size * _ZOOM
        x = min(max(x, half_width), self._canvas.width - half_width)
        y = min(max(y, half_height), self._canvas.height - half_height)
        draw.text((x, y), text, colour, font, "mm")


def _dot(draw: ImageDraw.ImageDraw, x: float, y: float, radius: float, colour: str) -> None:
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), colour)


def _floor_grid(poses: Floats) -> Floats:
    """Lines `(N, 2, 3)` across the floor under everyone, which lies where the lowest joints are."""
    points = poses[~np.isnan(poses).any(-1)]
    low, high = np.percentile(points, [1, 99], axis=0)
    xs, ys = (np.linspace(low[axis] - 0.8, high[axis] + 0.8, 7) for axis in (0, 1))
    along = [[(x, ys[0], low[2]), (x, ys[-1], low[2])] for x in xs]
    across = [[(xs[0], y, low[2]), (xs[-1], y, low[2])] for y in ys]
    return np.array(along + across)


def _palette() -> Image.Image:
    """Every colour, fading into the paper. One palette for all pictures keeps the file small."""
    paper = np.array(ImageColor.getrgb(_PAPER))
    colours = [ImageColor.getrgb(c) for c in (_GRID, _INK, _ALARM, *SIDE_COLOURS.values())]
    shades = [paper + share * (c - paper) for c, share in product(colours, (0.25, 0.5, 0.75, 1))]
    image = Image.new("P", (1, 1))
    image.putpalette(np.array([paper, *shades], np.uint8).tobytes())
    return image


def _lettering(text: str, size: int) -> tuple[str, ImageFont.FreeTypeFont]:
    """One short line and a font that has its letters. If none has them, they are spelled out."""
    text = " ".join(text.split())
    if len(text) > _LONGEST_CAPTION:
        text = text[: _LONGEST_CAPTION - 1] + "…"
    if font := _font_for(frozenset(text), size):
        return text, font
    return _lettering(text.encode("unicode_escape").decode(), size)


@cache
def _font_for(letters: frozenset[str], size: int) -> ImageFont.FreeTypeFont | None:
    installed = sorted(font_manager.findSystemFonts(), key=lambda p: ("Regular" not in p, p))
    for path in (font_manager.findfont("DejaVu Sans"), *installed):
        # Fonts of bitmaps, such as emoji, cannot be opened or scaled.
        with suppress(OSError, RuntimeError):
            if all(font_manager.get_font(path).get_char_index(ord(c)) for c in letters):
                return ImageFont.truetype(path, size)
    return None
