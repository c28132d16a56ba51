"""The newest transform of each TF frame, and poses along their chains."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from transforms3d.quaternions import quat2mat

from har_ros.skeleton import NS_PER_S, Floats
from har_ros.skeleton.messages import stamp_to_ns

TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
MAX_TF_FRAMES = 100_000

_MAX_CHAIN = 32
#: A transform that is further than this from a frame's time says nothing about it.
_FRESH_NS = NS_PER_S // 2


class Transform(NamedTuple):
    """A child frame's pose in its parent: x, y, z and a wxyz quaternion."""

    stamp_ns: int
    parent: str
    child: str
    values: tuple[float, ...]


def transforms_of(message: Any) -> list[Transform]:
    """The transforms in a message, without those that TF itself would reject."""
    found = []
    for stamped in message.transforms:
        p, q = stamped.transform.translation, stamped.transform.rotation
        values = (p.x, p.y, p.z, q.w, q.x, q.y, q.z)
        # ROS 1 names may start with a slash.
        names = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
        if math.hypot(*values) < 1e9:
            found.append(Transform(stamp_to_ns(stamped.header.stamp), *names, values))
    return found


class Tree:
    """What a TF listener would know so far."""

    def __init__(self) -> None:
        self.newest: dict[str, Transform] = {}
        self._static: set[str] = set()
        self._matrices: dict[str, Floats] = {}

    def add(self, transform: Transform, *, is_static: bool = False) -> None:
        self.newest[transform.child] = transform
        self._matrices.pop(transform.child, None)
        if is_static:
            self._static.add(transform.child)
        if len(self.newest) > MAX_TF_FRAMES:
            raise ValueError(f"it names over {MAX_TF_FRAMES} TF frames")

    def pose(
        self, name: str, stamp_ns: int, is_top: Callable[[str], bool]
    ) -> tuple[str, Floats] | None:
        """The nearest frame above that `is_top`, and the 4 x 4 pose in it. None if unknown."""
        pose = None
        for _ in range(_MAX_CHAIN):
            link = self.newest.get(name)
            if link is None or (
                name not in self._static and abs(stamp_ns - link.stamp_ns) > _FRESH_NS
            ):
                break
            pose = self._matrix(link) if pose is None else self._matrix(link) @ pose
            if is_top(name := link.parent):
                return name, pose
        return None

    def _matrix(self, link: Transform) -> Floats:
        if (matrix := self._matrices.get(link.child)) is None:
            matrix = self._matrices[link.child] = np.eye(4)
            matrix[:3, 3], matrix[:3, :3] = link.values[:3], quat2mat(link.values[3:])
        return matrix
