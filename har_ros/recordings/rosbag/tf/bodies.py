"""Gathering the TF frames of joints into the bodies of one moment."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from har_ros.recordings.rosbag.tf.tree import Transform, Tree
from har_ros.skeleton import JOINT_COUNT, JOINT_NAMES, Floats, Joint

_LIMBS = [name for name in JOINT_NAMES[: Joint.PELVIS] if "_" in name]
#: The TF frame of each joint, before the body's id.
_OPENNI_FRAMES = {"head": "head", "neck": "neck", "torso": "torso"} | {
    joint: joint.replace("wrist", "hand").replace("ankle", "foot") for joint in _LIMBS
}
# REP-155's torso lies between the shoulders.
_REP155_FRAMES = {"head": "head", "neck": "torso", "pelvis": "body"} | {
    joint: joint[0] + joint[joint.index("_") :] for joint in _LIMBS
}
_BODY_FRAME = re.compile(
    r"(.*/)?(?:left_|right_|[lr]_)?(?:[ypr]_)?"
    r"(?:head|neck|torso|waist|body|shoulder|elbow|wrist|hand|hip|knee|ankle|foot)_(\w+)"
)
_TRUNK = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.LEFT_HIP, Joint.RIGHT_HIP]
#: openni_tracker stamps each joint as it sends it. Its frames are 33 ms apart.
_SAME_MOMENT_NS = 25_000_000


class Body(NamedTuple):
    """One person's `(20, 3)` positions in the TF frame that their skeleton hangs from."""

    name: str
    is_openni: bool
    sensor: str
    positions: Floats


def moments(tree: Tree, transforms: Iterable[Transform]) -> Iterator[tuple[int, list[Body]]]:
    """The stamp and the bodies of each moment. Meanwhile `tree` is as it was at that moment."""
    start_ns = 0
    moved: dict[str, int] = {}
    owners: dict[tuple[str, str], None] = {}
    for transform in transforms:
        owner = _owner(transform.child)
        # A robot's own links have such names too.
        if owner and (owner[1].isdecimal() or _is_rep155(tree, owner, transform.child)):
            is_next = moved.get(transform.child, transform.stamp_ns) != transform.stamp_ns
            if moved and (is_next or abs(transform.stamp_ns - start_ns) > _SAME_MOMENT_NS):
                yield start_ns, _bodies(tree, owners, start_ns)
                moved, owners = {}, {}
            start_ns = start_ns if moved else transform.stamp_ns
            moved[transform.child], owners[owner] = transform.stamp_ns, None
        tree.add(transform)
    yield start_ns, _bodies(tree, owners, start_ns)


@lru_cache(maxsize=4096)
def _owner(frame: str) -> tuple[str, str] | None:
    """The prefix and the id of the body that a frame is named as a part of."""
    match = _BODY_FRAME.fullmatch(frame[-200:])
    return (match[1] or "", match[2]) if match else None


def _is_rep155(tree: Tree, owner: tuple[str, str], arriving: str = "") -> bool:
    root = "{}body_{}".format(*owner)
    return (root in tree.newest or root == arriving) and not owner[1].endswith("link")


def _bodies(tree: Tree, owners: Iterable[tuple[str, str]], stamp_ns: int) -> list[Body]:
    return [body for owner in owners if (body := _body(tree, owner, stamp_ns))]


def _body(tree: Tree, owner: tuple[str, str], stamp_ns: int) -> Body | None:
    (prefix, name), is_openni = owner, not _is_rep155(tree, owner)
    positions, sensors = np.full((JOINT_COUNT, 3), np.nan), set()
    for joint, frame in (_OPENNI_FRAMES if is_openni else _REP155_FRAMES).items():
        if found := tree.pose(f"{prefix}{frame}_{name}", stamp_ns, lambda f: _owner(f) != owner):
            sensors.add(found[0])
            positions[JOINT_NAMES.index(joint)] = found[1][:3, 3]
    if len(sensors) != 1 or np.isnan(positions[_TRUNK, 0]).sum() > 2:
        return None
    if not is_openni:
        positions[Joint.TORSO] = positions[[Joint.NECK, Joint.PELVIS]].mean(0)
    # openni_tracker puts a joint that it has lost at the sensor.
    positions[~positions.any(-1)] = np.nan
    return Body(name, is_openni, sensors.pop(), positions)
