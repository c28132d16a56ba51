"""One file of a public set as one motion. Rows in which nobody was tracked stay in, as NaN.

A parser raises `ValueError` or `LookupError` for a damaged file.
"""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from har_ros.recordings.folders import File, folder_of, parent, read_whole
from har_ros.skeleton import NS_PER_S, Bodies, Floats, Integers, Motion, Span
from har_ros.skeleton.layouts import KINECT_V1, KINECT_V2, OPENNI
from har_ros.skeleton.motion import label_spans

# The file's "left" is the person's right.
_CAD60 = OPENNI.reordered(
    "head neck torso right_shoulder right_elbow left_shoulder left_elbow right_hip right_knee "
    "left_hip left_knee right_wrist left_wrist right_ankle left_ankle"
)
_KARD = OPENNI.reordered(
    "head neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist torso "
    "right_hip right_knee right_ankle left_hip left_knee left_ankle"
)
# Its confidence runs from 0 to 1, and is 0 for joints that still have a good position.
_MSR_ACTION = replace(KINECT_V1, seen_state=1, guesses_unseen=True).reordered(
    "left_shoulder right_shoulder neck torso left_hip right_hip pelvis left_elbow right_elbow "
    "left_wrist right_wrist left_hand right_hand left_knee right_knee left_ankle right_ankle "
    "left_foot right_foot head"
)

#: Labels in the order of each set's own numbers, from 1.
MSR_ACTION_LABELS = (
    "high_arm_wave", "horizontal_arm_wave", "hammer", "hand_catch", "forward_punch", "high_throw",
    "draw_x", "draw_tick", "draw_circle", "hand_clap", "two_hand_wave", "side_boxing", "bend",
    "forward_kick", "side_kick", "jogging", "tennis_swing", "tennis_serve", "golf_swing",
    "pick_up_and_throw",
)  # fmt: skip
KARD_LABELS = (
    "horizontal_arm_wave", "high_arm_wave", "two_hand_wave", "catch_cap", "high_throw", "draw_x",
    "draw_tick", "toss_paper", "forward_kick", "side_kick", "take_umbrella", "bend", "hand_clap",
    "walk", "phone_call", "drink", "sit_down", "stand_up",
)  # fmt: skip
MSR_DAILY_LABELS = (
    "drink", "eat", "read_book", "call_cellphone", "write", "use_laptop", "vacuum", "cheer_up",
    "sit_still", "toss_paper", "play_game", "lie_down_on_sofa", "walk", "play_guitar", "stand_up",
    "sit_down",
)  # fmt: skip
KIMORE_LABELS = (
    "arm_lifting", "lateral_trunk_tilt", "trunk_rotation", "pelvis_rotation", "squatting",
)  # fmt: skip
PRECOG_LABELS = (
    "right_punch", "left_punch", "front_right_kick", "front_left_kick", "side_right_kick",
    "side_left_kick", "back_fist", "elbow_strike",
)  # fmt: skip

_NEAREST_JOINT_M = 0.3
_UTKINECT_COUNTER_HZ = 60
_UTKINECT_COUNTS_A_FRAME = 4
_PRECOG_SPLIT_FRAMES = 10
_KIMORE_TICK_NS = 100


def cad60(file: File) -> Motion:
    """171 numbers a row: the frame, 11 joints with a rotation matrix, 4 without."""
    from scipy.spatial.transform import Rotation

    rows = _table([line for line in _lines(file) if line != "END"], 171, ",")
    oriented = rows[:, 1:155].reshape(-1, 11, 14)
    joints = np.concatenate([oriented[..., 10:], rows[:, 155:].reshape(-1, 4, 4)], axis=1)
    matrices = oriented[..., :9].reshape(-1, 11, 3, 3)
    sound = np.asarray((np.abs(matrices) < 1.01).all((-1, -2)))
    sound[sound] = np.linalg.det(matrices[sound]) > 0.9
    quaternions = np.zeros((len(rows), 15, 4))
    if sound.any():
        quaternions[:, :11][sound] = Rotation.from_matrix(matrices[sound]).as_quat()
    bodies = _CAD60.to_bodies(joints[..., :3], quaternions, joints[..., 3])
    folder = folder_of(file).name
    motion = Motion(_stamps(len(rows), 30), bodies, subject=re.sub(r"^data(?=\d+$)", "", folder))
    label = cad60_labels(file).get(file.name[:10])
    return motion.labelled(label) if label else motion


def cad60_labels(file: File) -> dict[str, str]:
    """The labels of the recordings in a file's folder, by their ten digits."""
    listing = parent(file) / "activityLabel.txt"
    rows = (line.split(",") for line in _lines(listing)) if listing.exists() else ()
    return {row[0]: snake_case(row[1]) for row in rows if len(row) > 1}


def msr_action3d(file: File) -> Motion:
    """20 rows a frame of x, y, z and confidence."""
    joints = _table(_lines(file), 4).reshape(-1, 20, 4)
    bodies = _MSR_ACTION.to_bodies(joints[..., :3], states=joints[..., 3])
    return _numbered_clip(file, bodies, 15, MSR_ACTION_LABELS)


def kard(file: File) -> Motion:
    """15 rows a frame of x, y and z."""
    bodies = _KARD.to_bodies(_table(_lines(file), 3).reshape(-1, 15, 3))
    return _numbered_clip(file, bodies, 30, KARD_LABELS)


def msr_daily(file: File) -> Motion:
    """20 rows a frame of the frame's number, the joint's, and x, y and z."""
    positions = _table(_lines(file), 5)[:, 2:].reshape(-1, 20, 3)
    # As someone walks out of view the tracker puts joints at the lens, and the rest is no better.
    positions[~(positions[..., 2] > _NEAREST_JOINT_M).all(1)] = 0
    return _numbered_clip(file, KINECT_V1.to_bodies(positions), 30, MSR_DAILY_LABELS)


def utkinect(file: File) -> Motion:
    """A row for each tracked frame: a counter, then 20 joints."""
    rows = _table(_lines(file), 61)
    counts, firsts = np.unique(_counters(rows[:, 0], 10**6), return_index=True)
    # The sensor ran on while nobody was tracked, and a gap of over a second would say otherwise.
    untracked = [
        count
        for before, after in pairwise(counts.tolist())
        if after - before > _UTKINECT_COUNTER_HZ
        for count in range(before + _UTKINECT_COUNTS_A_FRAME, after, _UTKINECT_COUNTS_A_FRAME)
    ]
    every = np.union1d(counts, np.array(untracked, np.int64))
    positions = np.zeros((len(every), 20, 3))
    positions[np.searchsorted(every, counts)] = rows[firsts, 1:].reshape(-1, 20, 3)

    subject, take = re.findall(r"\d+", file.name)
    labels = np.full(len(every), "", object)
    for label, first, last in _utkinect_segments(file, f"s{subject}_e{take}"):
        labels[(every >= first) & (every <= last)] = label
    stamps_ns = every * NS_PER_S // _UTKINECT_COUNTER_HZ
    spans = label_spans(stamps_ns, labels.tolist())
    return Motion(stamps_ns, KINECT_V1.to_bodies(positions), spans, str(int(subject)))


def _utkinect_segments(file: File, take: str) -> list[tuple[str, int, int]]:
    folders = (
        parent(file),
        folder_of(file).parent if isinstance(file, Path) else parent(parent(file)),
    )
    names = ("actionLabel_modified.txt", "actionLabel.txt")
    listings = (folder / name for name in names for folder in folders)
    text = next((read_whole(listing) for listing in listings if listing.exists()), "")
    block = re.split(r"s\d+_e\d+", text.partition(take)[2])[0]
    found = re.findall(r"\b(\w+):\s*(\d{1,9})\s+(\d{1,9})", block)
    segments = [(snake_case(label), int(first), int(last)) for label, first, last in found]
    # Where two share a frame the later one gets it, and the original labels' overlaps likewise.
    return sorted(segments, key=lambda segment: segment[2])


def precog(file: File) -> Motion:
    """A header, then for each frame 20 fields of "x y z" and the label's number."""
    rows = _table([line.replace(";", " ") for line in _lines(file)[1:]], 61)
    names = dict(enumerate(("", *PRECOG_LABELS)))
    stamps_ns = _stamps(len(rows), 30)
    spans: list[Span] = []
    for span in label_spans(stamps_ns, [names[number] for number in rows[:, 60].tolist()]):
        is_split = (
            spans
            and spans[-1].label == span.label
            and (span.start_ns - spans[-1].end_ns) * 30 < _PRECOG_SPLIT_FRAMES * NS_PER_S
        )
        spans.append(replace(spans.pop(), end_ns=span.end_ns) if is_split else span)
    bodies = KINECT_V1.to_bodies(rows[:, :60].reshape(-1, 20, 3))
    return Motion(stamps_ns, bodies, tuple(spans), str(int(re.findall(r"\d+", file.name)[1])))


def kimore(file: File) -> Motion:
    """Three files with a line a frame: positions with states, wxyz quaternions, and ticks."""
    lines = _lines(file)
    joints = [np.array(line.split(","), float).reshape(-1, 25, 4) for line in lines]
    # A passer-by doubles some lines. The exerciser is the body nearest to where they were before.
    chosen = [0]
    for before, bodies in pairwise(joints):
        steps = np.abs(bodies[:, 0, :3] - before[chosen[-1], 0, :3]).sum(1)
        chosen.append(int(steps.argmin()))
    exerciser = np.array([bodies[body] for bodies, body in zip(joints, chosen, strict=True)])

    quaternions, stamps_ns = None, _stamps(len(lines), 30)
    if (turns := parent(file) / file.name.replace("Position", "Orientation")).exists():
        turned = [np.array(line.split(","), float).reshape(-1, 25, 4) for line in _lines(turns)]
        wxyz = np.array([bodies[body] for bodies, body in zip(turned, chosen, strict=True)])
        quaternions = np.roll(wxyz, -1, axis=-1)
    if (times := parent(file) / file.name.replace("JointPosition", "TimeStamp")).exists():
        ticks = _counters(_table([line.split(",")[0] for line in _lines(times)], 1)[:, 0], 10**16)
        stamps_ns = (ticks - ticks[0]) * _KIMORE_TICK_NS
        if len(ticks) != len(lines) or (np.diff(ticks) <= 0).any():
            raise ValueError(f"{times.name} does not have one rising stamp for each frame")

    motion = Motion(
        stamps_ns, KINECT_V2.to_bodies(exerciser[..., :3], quaternions, exerciser[..., 3])
    )
    exercise, person = folder_of(file).parent.name, folder_of(file).parent.parent.name
    if not re.fullmatch("Es[1-5]", exercise):
        return motion
    # Each group numbers its people from 1, so only the experts can go by the number alone.
    subject = person.removeprefix("E_ID")
    return replace(motion, subject=subject).labelled(KIMORE_LABELS[int(exercise[2]) - 1])


def _lines(file: File) -> list[str]:
    stripped = (line.strip().rstrip(",") for line in read_whole(file).splitlines())
    return [line for line in stripped if line]


def _table(lines: list[str], width: int, delimiter: str | None = None) -> Floats:
    if not lines:
        raise ValueError("it has no frames")
    table = np.loadtxt(lines, delimiter=delimiter, comments=None, ndmin=2)
    if table.shape[1] != width:
        raise ValueError(f"a row has {table.shape[1]} numbers instead of {width}")
    return table


def _counters(values: Floats, largest: int) -> Integers:
    if not ((values >= 0) & (values <= largest)).all():
        raise ValueError("a frame's number or time is out of range")
    return values.astype(np.int64)


def _stamps(count: int, rate_hz: int) -> Integers:
    return np.arange(count, dtype=np.int64) * NS_PER_S // rate_hz


def _numbered_clip(file: File, bodies: Bodies, rate_hz: int, labels: tuple[str, ...]) -> Motion:
    action, subject = map(int, re.findall(r"\d+", file.name)[:2])
    if not 1 <= action <= len(labels):
        raise ValueError(f"the set has no action {action}")
    motion = Motion(_stamps(len(bodies), rate_hz), bodies, subject=str(subject))
    return motion.labelled(labels[action - 1])


def snake_case(name: str) -> str:
    """A set's own name for an activity as a label: `pickUp` becomes `pick_up`."""
    return "_".join(re.findall(r"[A-Za-z][a-z]*", name)).lower()
