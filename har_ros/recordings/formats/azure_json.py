"""The JSON that `offline_processor` of the Azure Kinect Body Tracking SDK writes."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

import numpy as np

from har_ros.recordings.formats.tracker_frames import TrackerFrame, to_frames
from har_ros.recordings.options import ReadOptions
from har_ros.skeleton import Frame
from har_ros.skeleton.layouts import AZURE

_NS_PER_US = 1000


def read_azure_json(text: TextIO, _: ReadOptions) -> Iterator[Frame]:
    """The frames of one file, stamped by the sensor's own clock."""
    reported = (
        TrackerFrame(round(float(frame["timestamp_usec"]) * _NS_PER_US), frame.get("bodies") or [])
        for frame in json.load(text, object_hook=_as_body)["frames"]
    )
    return to_frames(AZURE, reported)


def _as_body(entry: dict[str, Any]) -> Any:
    """Bodies become arrays while the file is parsed, which takes a fraction of the memory."""
    if "body_id" not in entry:
        return entry
    joints = np.zeros((len(entry["joint_positions"]), 8))
    joints[:, :3] = entry["joint_positions"]
    joints[:, 3:7] = entry.get("joint_orientations", 0)
    joints[:, 7] = AZURE.seen_state
    return int(entry["body_id"]), joints
