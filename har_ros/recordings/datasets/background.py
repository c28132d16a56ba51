"""Parsers for the sets that serve as ordinary movement: CMU, HumanAct12 and GIST.

A parser raises `ValueError` or `LookupError` for a damaged file.
"""

import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from har_ros.recordings.folders import (
    MAX_WHOLE_FILE_CHARACTERS,
    File,
    folder_of,
    open_bytes,
    parent,
    read_whole,
)
from har_ros.skeleton import NS_PER_S, Floats, Integers, Motion
from har_ros.skeleton.layouts import KINECT_V2

_CMU_UNIT_M, _CMU_USUAL_HZ = 0.056444, 12
_CMU = replace(KINECT_V2, axes="right up near").reordered(
    "pelvis chest skull crown left_shoulder left_elbow left_wrist left_hand "
    "right_shoulder right_elbow right_wrist right_hand left_hip left_knee left_ankle left_foot "
    "right_hip right_knee right_ankle right_foot torso neck head"
)
_HUMANACT = replace(KINECT_V2, axes="right down away").reordered(
    "pelvis left_hip right_hip waist left_knee right_knee torso left_ankle right_ankle chest "
    "left_foot right_foot neck left_collar right_collar head left_shoulder right_shoulder "
    "left_elbow right_elbow left_wrist right_wrist left_hand right_hand"
)
_GIST = replace(KINECT_V2, axes="left near up")
HUMANACT_LABELS = (
    "warm_up", "walk", "run", "jump", "drink", "lift_dumbbell", "sit", "eat",
    "turn_steering_wheel", "phone", "boxing", "throw",
)  # fmt: skip
_HUMANACT_HZ = 12
#: Sets in a room's coordinates are shown to a level sensor at this height and distance.
_SENSOR_HEIGHT_M, _SENSOR_DISTANCE_M = 1.0, 4.0


def cmu(file: File) -> Motion:
    """An array of 20 joints a frame, at the rate that `index.csv` gives."""
    joints = _array(file, 20) * _CMU_UNIT_M
    # Our torso, neck and head lie between its pelvis, chest, skull and crown.
    between = (joints[:, :3] + joints[:, 1:4]) / 2
    joints = np.concatenate([joints, between], 1) - (0, _SENSOR_HEIGHT_M, _SENSOR_DISTANCE_M)
    subject = str(int(file.name.partition("_")[0]))
    return Motion(_stamps(len(joints), _cmu_rate_hz(file)), _CMU.to_bodies(joints), subject=subject)


def _cmu_rate_hz(file: File) -> int:
    above = folder_of(file).parent if isinstance(file, Path) else parent(parent(file))
    listings = (folder / "index.csv" for folder in (parent(file), above))
    text = next((read_whole(listing) for listing in listings if listing.exists()), "")
    row = re.search(rf"^{file.name.removesuffix('.npy')},\d+,\d+,\d+,([1-9]\d?),", text, re.M)
    return int(row[1]) if row else _CMU_USUAL_HZ


def humanact12(file: File) -> Motion:
    """An array of SMPL's 24 joints a frame. The name holds the person and the label."""
    joints, label = _array(file, 24), int(file.name[-8:-6])
    if not 1 <= label <= len(HUMANACT_LABELS):
        raise ValueError(f"the set has no action {label}")
    stamps_ns, subject = _stamps(len(joints), _HUMANACT_HZ), str(int(file.name[1:3]))
    motion = Motion(stamps_ns, _HUMANACT.to_bodies(joints), subject=subject)
    return motion.labelled(HUMANACT_LABELS[label - 1])


def gist_gait(file: File) -> Motion:
    """A row a frame: the second of the minute, then 25 times a joint's number, x, y and z."""
    rows = np.array([line.split() for line in read_whole(file).splitlines() if line.strip()], float)
    if rows.ndim != 2 or rows.shape[1] != 101 or not (abs(rows[:, 0]) < 61).all():
        raise ValueError("its rows are not a time and 25 joints")
    stamps_ms = np.round(1000 * np.unwrap(rows[:, 0], period=60)).astype(np.int64)
    stamps_ms, firsts = np.unique(stamps_ms - stamps_ms[0], return_index=True)
    joints = rows[firsts, 1:].reshape(-1, 25, 4)[..., 1:]
    bodies = _GIST.to_bodies(joints - (0, _SENSOR_DISTANCE_M, _SENSOR_HEIGHT_M))
    subject = re.findall(r"\d+", file.name)[0]
    return Motion(stamps_ms * 1_000_000, bodies, subject=subject).labelled("walk")


def _array(file: File, joints: int) -> Floats:
    """The floats of a `.npy` file. Its header is not trusted for their number."""
    with open_bytes(file) as raw:
        data = io.BytesIO(raw.read(MAX_WHOLE_FILE_CHARACTERS))
    np.lib.format.read_magic(data)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(data)
    if dtype.kind != "f" or shape[1:] != (joints, 3) or not shape[0]:
        raise ValueError(f"it does not hold frames of {joints} joints")
    values = np.frombuffer(data.read(), dtype).astype(float)
    return values.reshape(shape, order="F" if by_column else "C")


def _stamps(count: int, rate_hz: int) -> Integers:
    return np.arange(count, dtype=np.int64) * NS_PER_S // rate_hz
