"""The Linux side of kinect20.c: the file through which a test steers the stand-in sensor."""

import numpy as np
from trackers import kinect_body_frame

from har_ros.sensors.kinect2.body_reader import JOINT, JOINTS, ORIENTATION, SLOTS

CALLS = ("", "get_sensor", "open", "open_reader", "acquire", "body_data", "get_joints", "floor")

_BODY = np.dtype([("id", "u8"), ("joints", JOINT, JOINTS), ("orientations", ORIENTATION, JOINTS)])
_FRAME = np.dtype([("ticks", "i8"), ("floor", "f4", 4), ("bodies", _BODY, SLOTS)])
_SWITCHES = "plug failing_call frozen playing frame_count"
_COUNTS = "live_objects misuses frames_given frames_played"


def stand_in(path, frames):
    """A record whose fields the DLL shares. The sensor starts unplugged, with `frames` to play."""
    fields = [(name, "i8") for name in f"{_SWITCHES} {_COUNTS}".split()]
    layout = np.dtype([*fields, ("frames", _FRAME, len(frames))])
    (shared,) = np.memmap(path, layout, "w+", shape=1)
    shared["frame_count"] = len(frames)
    for row, (record, frame) in enumerate(zip(shared["frames"], frames, strict=True)):
        capture = kinect_body_frame(frame, frame.stamp_ns - frames[0].stamp_ns)
        record["ticks"], record["floor"] = capture.device_ns // 100, capture.floor
        # People change slots, so that only their ids can tell them apart.
        slots = (np.arange(len(capture.ids)) + row) % SLOTS
        record["bodies"]["id"][slots] = capture.ids
        record["bodies"]["joints"][slots] = capture.joints
        record["bodies"]["orientations"][slots] = capture.orientations
    return shared
