"""The one adapter between `SkeletonFrame` messages, rclpy's or rosbags', and frames."""

import array
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from har_ros.errors import RecordingError
from har_ros.skeleton.bodies import FARTHEST_M, NO_BODIES, Bodies
from har_ros.skeleton.frame import MAX_BODIES, NS_PER_S, Frame, SensorPose
from har_ros.skeleton.joints import CORE_COUNT, JOINT_COUNT

SKELETON_TYPE = "har_ros/msg/SkeletonFrame"

#: Lengths this near to one are left as they are, so that a round trip changes no bit.
_UNIT_TOLERANCE = 1e-5
_USUAL = Frame(0)


def stamp_to_ns(stamp: Any) -> int:
    """Nanoseconds of a `builtin_interfaces/Time`."""
    return int(stamp.sec) * NS_PER_S + int(stamp.nanosec)


def set_stamp(stamp: Any, stamp_ns: int) -> None:
    """Fill a `builtin_interfaces/Time`."""
    seconds, rest_ns = divmod(stamp_ns, NS_PER_S)
    if not -(2**31) <= seconds < 2**31:
        raise RecordingError(f"the time {seconds} s does not fit a ROS stamp, which ends in 2038")
    stamp.sec, stamp.nanosec = seconds, rest_ns


def flat_array(values: Any, typecode: str = "f") -> array.array:
    """An array for a message's field. rclpy takes this kind without checking each element."""
    return array.array(typecode, np.asarray(values, typecode).tobytes())


def fill_message(message: Any, frame: Frame, pack: Callable[[Any, str], Any] = flat_array) -> Any:
    """Fill a new `SkeletonFrame` and return it. Sequence, origin and end are the caller's."""
    set_stamp(message.header.stamp, frame.stamp_ns)
    message.header.frame_id = frame.frame_id
    message.layout = frame.layout
    if frame.ids:
        message.ids = pack(frame.ids, "Q")
        message.positions = pack(frame.bodies.positions, "f")
        message.orientations = pack(frame.bodies.orientations, "f")
        message.measured = pack(frame.bodies.measured, "B")
        message.confidence = pack(frame.bodies.confidence, "f")
    if frame.floor is not None:
        message.floor = pack(frame.floor, "d")
    if (pose := frame.sensor_pose) is not None:
        message.fixed_frame, message.sensor_pose_stale = pose.fixed_frame, pose.stale
        point, turn = message.sensor_pose.position, message.sensor_pose.orientation
        point.x, point.y, point.z = map(float, pose.position)
        turn.x, turn.y, turn.z, turn.w = map(float, pose.orientation)
    return message


class SkeletonMessages:
    """Turns one topic's messages into frames.

    A body that is empty, repeats an id or is past `MAX_BODIES` is left out, and the others go on.

    Attributes:
        dropped_bodies: How many bodies have been left out for a repeated id or for their number.
    """

    def __init__(self) -> None:
        self.dropped_bodies = 0
        self._last_ids: tuple[int, ...] = ()

    def frame(self, message: Any) -> Frame:
        """Convert one message, or raise `RecordingError` if its arrays do not fit together."""
        ids: tuple[int, ...] = ()
        bodies = NO_BODIES
        if len(message.ids) or len(message.positions):
            ids, bodies = self._people(message)
        self._last_ids = ids
        pose = None
        if message.fixed_frame:
            p, q = message.sensor_pose.position, message.sensor_pose.orientation
            values = (p.x, p.y, p.z, q.x, q.y, q.z, q.w)
            pose = checked_pose(message.fixed_frame, values, bool(message.sensor_pose_stale))
        return Frame(
            stamp_to_ns(message.header.stamp),
            ids,
            bodies,
            message.layout or _USUAL.layout,
            message.header.frame_id or _USUAL.frame_id,
            checked_floor(message.floor.tolist()),
            pose,
        )

    def _people(self, message: Any) -> tuple[tuple[int, ...], Bodies]:
        ids = message.ids.tolist()
        positions = _field(message, "positions", np.float32, 3)
        if positions is None:
            raise RecordingError(f"a skeleton frame has {len(ids)} ids but no positions")
        arrays: tuple[Any, ...] = (
            positions,
            _field(message, "orientations", np.float32, 4),
            _field(message, "measured", np.uint8),
            _field(message, "confidence", np.float32),
        )
        if len(ids) > MAX_BODIES or len(set(ids)) < len(ids):
            rows = self._rows_to_keep(ids, positions)
            self.dropped_bodies += len(ids) - len(rows)
            ids = [ids[row] for row in rows]
            arrays = tuple(None if values is None else values[rows] for values in arrays)
        if (bodies := _as_given(*arrays)) is not None:
            return tuple(ids), bodies
        bodies = _cleaned(*arrays)
        present = bodies.present
        return tuple(ids[row] for row in np.flatnonzero(present)), bodies[present]

    def _rows_to_keep(self, ids: list[int], positions: np.ndarray) -> list[int]:
        """The first body of each id; those already followed come before newcomers."""
        shown = (np.abs(positions[:, :CORE_COUNT]) > 0).any((1, 2))
        rows = {ids[row]: row for row in np.flatnonzero(shown)[::-1].tolist()}
        ranked = sorted(rows.values(), key=lambda row: (ids[row] not in self._last_ids, row))
        return sorted(ranked[:MAX_BODIES])


def checked_floor(plane: Sequence[float]) -> tuple[float, float, float, float] | None:
    """A plane with a unit normal, or None for what trackers give when they found no floor."""
    if len(plane) != 4:
        return None
    length = _length(plane[:3])
    a, b, c, d = map(float, plane)
    d /= length
    return (a / length, b / length, c / length, d) if abs(d) < FARTHEST_M else None


def checked_pose(fixed_frame: str, values: Sequence[float], stale: bool) -> SensorPose | None:
    """A pose from x, y, z and an xyzw quaternion, or None if those make none."""
    x, y, z = values[:3]
    length = _length(values[3:])
    if math.isnan(length) or not math.hypot(x, y, z) < FARTHEST_M:
        return None
    qx, qy, qz, qw = (value / length for value in values[3:])
    return SensorPose(fixed_frame, (x, y, z), (qx, qy, qz, qw), stale)


def _length(vector: Sequence[float]) -> float:
    """What to divide by for a unit vector; NaN if there is no direction."""
    length = math.hypot(*vector)
    if abs(length - 1) < _UNIT_TOLERANCE:
        return 1.0
    return length if 1e-6 < length < math.inf else math.nan


def _field(message: Any, name: str, dtype: type, *width: int) -> np.ndarray | None:
    values, shape = getattr(message, name), (len(message.ids), JOINT_COUNT, *width)
    if not len(values):
        return None
    if len(values) != math.prod(shape):
        raise RecordingError(
            f"a skeleton frame with {shape[0]} ids has {len(values)} values in {name}; "
            f"it needs {' x '.join(map(str, shape))}"
        )
    return np.array(values, dtype).reshape(shape)


def _as_given(positions: Any, orientations: Any, measured: Any, confidence: Any) -> Bodies | None:
    """The bodies if they need no cleaning, as is true of all that our own drivers publish."""
    if orientations is None or measured is None or confidence is None or not len(positions):
        return None
    sizes = np.einsum("njk,njk->nj", positions, positions)
    sound = (sizes > 0) & (sizes < FARTHEST_M**2)
    lengths = np.einsum("njk,njk->nj", orientations, orientations)
    is_unit = (np.abs(lengths - 1) < _UNIT_TOLERANCE) & (orientations[..., 3] >= 0)
    # This runs for every frame, and on arrays this small NumPy's `all` and `any` are slow.
    is_clean = (
        np.count_nonzero(np.isnan(positions)) == 3 * (sound.size - np.count_nonzero(sound))
        and all(map(any, sound[:, :CORE_COUNT].tolist()))
        and np.count_nonzero(is_unit & (confidence >= 0) & (confidence <= sound)) == sound.size
    )
    return Bodies(positions, orientations, measured.astype(bool), confidence) if is_clean else None


def _cleaned(positions: Any, orientations: Any, measured: Any, confidence: Any) -> Bodies:
    if orientations is not None and measured is not None:
        orientations = np.where(measured[..., None], orientations, np.nan)
    return Bodies.from_raw(positions, orientations, confidence)
