"""NTU RGB+D's `.skeleton` files: counts of frames, bodies and joints, each before its lines."""

from collections.abc import Iterator
from typing import TextIO

import numpy as np

from har_ros.recordings.formats.tracker_frames import TrackerFrame, to_frames
from har_ros.recordings.options import ReadOptions
from har_ros.skeleton import MAX_BODIES, Floats, Frame, to_ns
from har_ros.skeleton.layouts import KINECT_V2

#: The files have no times.
_RATE_HZ = 30
_JOINTS = len(KINECT_V2.slots)
_JOINT_NUMBERS = 12
#: Position, the quaternion (stored as wxyz) and the state. The others are pixels.
_USED = [0, 1, 2, 8, 9, 10, 7, 11]


def read_ntu(text: TextIO, options: ReadOptions) -> Iterator[Frame]:
    """The frames of one file."""
    return to_frames(KINECT_V2, _reported(filter(str.strip, text), options.fps or _RATE_HZ))


def _reported(lines: Iterator[str], rate_hz: float) -> Iterator[TrackerFrame]:
    count = int(_cells(lines, 1)[0])
    for number in range(count):
        bodies = int(_cells(lines, 1)[0])
        if not 0 <= bodies <= MAX_BODIES:
            raise ValueError(f"a frame has {bodies} bodies, and the limit is {MAX_BODIES}")
        yield TrackerFrame(to_ns(number / rate_hz), [_body(lines) for _ in range(bodies)])
    if next(lines, None):
        raise ValueError(f"it goes on after the {count} frames that its first line states")


def _body(lines: Iterator[str]) -> tuple[int, Floats]:
    person = int(_cells(lines, 10)[0])
    if (joints := int(_cells(lines, 1)[0])) != _JOINTS:
        raise ValueError(f"a body has {joints} joints instead of {_JOINTS}")
    rows = [_cells(lines, _JOINT_NUMBERS) for _ in range(_JOINTS)]
    return person, np.array(rows, float)[:, _USED]


def _cells(lines: Iterator[str], count: int) -> list[str]:
    line = next(lines, "")
    if not line:
        raise ValueError("it is cut short")
    if len(cells := line.split(None, count)) != count:
        raise ValueError(f"the line {line.strip()[:40]!r} should be {count} numbers")
    return cells
