"""The JSON that Kinectron records: a list of single bodies, or of frames with all bodies."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import numpy as np

from har_ros.recordings.formats.tracker_frames import TrackerFrame, to_frames
from har_ros.recordings.options import ReadOptions
from har_ros.skeleton import Floats, Frame
from har_ros.skeleton.layouts import AZURE, KINECT_V2

_NS_PER_MS = 1_000_000
#: Single bodies are stamped one by one as they are saved. Frames are 33 ms apart.
_SAME_FRAME_NS = 15 * _NS_PER_MS


def read_kinectron(text: TextIO, _: ReadOptions) -> Iterator[Frame]:
    """The frames of a Kinect v2 or an Azure Kinect, timed from the start of the recording."""
    entries = json.load(text, object_hook=_as_joint)
    if isinstance(entries, dict):
        # p5.js saves a list as an object with numbers for keys, and Unity needs it under a name.
        values = list(entries.values())
        entries = next((value for value in values if isinstance(value, list)), values)
    is_azure = any("skeleton" in body for entry in entries for body in _bodies_of(entry))
    return to_frames(AZURE if is_azure else KINECT_V2, _joined(map(_reported, entries)))


def _as_joint(entry: dict[str, Any]) -> Any:
    """Joints shrink to what is used while the file is parsed."""
    if "cameraX" not in entry:
        return entry
    position = [entry[f"camera{axis}"] for axis in "XYZ"]
    quaternion = [entry.get(f"orientation{axis}", 0) for axis in "XYZW"]
    state = entry.get("trackingState", entry.get("confidence", KINECT_V2.seen_state))
    return (*position, *quaternion, state)


def _bodies_of(entry: dict[str, Any]) -> list[dict[str, Any]]:
    return [body for body in entry.get("bodies", [entry]) if body.get("tracked", True)]


def _reported(entry: dict[str, Any]) -> TrackerFrame:
    plane = entry.get("floorClipPlane")
    return TrackerFrame(
        round(float(entry["record_timestamp"]) * _NS_PER_MS),
        [_body(body) for body in _bodies_of(entry)],
        plane and [plane[part] for part in "xyzw"],
    )


def _body(body: dict[str, Any]) -> tuple[int, Floats]:
    if "skeleton" in body:
        joints = np.array(body["skeleton"]["joints"], float).reshape(-1, 8)
        return int(body["id"]), joints[:, [0, 1, 2, 6, 3, 4, 5, 7]]  # Azure's layout has wxyz
    return int(body["trackingId"]), np.array(body["joints"], float).reshape(-1, 8)


def _joined(frames: Iterable[TrackerFrame]) -> Iterator[TrackerFrame]:
    """Put the people who were saved one after another into their frame."""
    last = None
    for frame in frames:
        if (
            last
            and 0 <= frame.stamp_ns - last.stamp_ns < _SAME_FRAME_NS
            and dict(last.bodies).keys().isdisjoint(dict(frame.bodies))
        ):
            last.bodies.extend(frame.bodies)
            continue
        if last:
            yield last
        last = frame
    if last:
        yield last
