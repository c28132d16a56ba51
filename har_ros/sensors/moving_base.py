"""A recording as a pitched, turned or driving sensor would have seen it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from har_ros.skeleton import NS_PER_S, Frame, SensorPose
from har_ros.skeleton import quaternions as quat

FIXED_FRAME = "odom"
_, _LEFT, _UP = np.eye(3)


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """A sensor's offset from the one that made the recording. A positive pitch looks down."""

    x_m: float = 0.0
    y_m: float = 0.0
    z_m: float = 0.0
    yaw_rad: float = 0.0
    pitch_rad: float = 0.0


#: The viewpoint at so many seconds after the first frame.
Route = Callable[[float], Viewpoint]


def driving(speed_m_s: float = 0.5, reach_m: float = 1.0) -> Route:
    """Back and forth past the scene and towards it, at a top speed of `speed_m_s`."""

    def route(time_s: float) -> Viewpoint:
        along_m = reach_m * math.sin(time_s * speed_m_s / reach_m)
        return Viewpoint(x_m=0.6 * along_m, y_m=0.8 * along_m)

    return route


def panning(speed_rad_s: float = 0.5, reach_rad: float = 0.5) -> Route:
    """A head that turns left and right, at a top speed of `speed_rad_s`."""
    return lambda time_s: Viewpoint(yaw_rad=reach_rad * math.sin(time_s * speed_rad_s / reach_rad))


def seen_from(
    frames: Iterable[Frame],
    route: Route | Viewpoint,
    *,
    with_pose: bool = True,
    with_floor: bool = True,
) -> Iterator[Frame]:
    """The frames from other viewpoints.

    Args:
        frames: From a level sensor that stands still.
        with_pose: Give each frame the true pose. The fixed frame has the recording's axes, and
            its origin on the floor below the recording's sensor (at that sensor, if no floor
            is known).
        with_floor: Keep the floor plane of frames that have one.

    >>> (frame,) = seen_from([Frame(0, floor=(0, 0, 1, 1.2))], Viewpoint(x_m=0.5))
    >>> frame.sensor_pose.position
    (0.5, 0.0, 1.2)
    """
    first_ns = None
    for frame in frames:
        first_ns = frame.stamp_ns if first_ns is None else first_ns
        view = route((frame.stamp_ns - first_ns) / NS_PER_S) if callable(route) else route
        offset = np.array([view.x_m, view.y_m, view.z_m])
        turn = quat.multiply(quat.about(_UP, view.yaw_rad), quat.about(_LEFT, view.pitch_rad))
        back = quat.conjugate(turn)
        bodies = frame.bodies.moved(back, -quat.rotate(back, offset))

        floor, pose = None, None
        if with_floor and frame.floor:
            normal = np.array(frame.floor[:3])
            a, b, c = quat.rotate(back, normal).tolist()
            floor = (a, b, c, frame.floor[3] + float(normal @ offset))
        if with_pose:
            height_m = view.z_m + (frame.floor[3] if frame.floor else 0.0)
            x, y, z, w = turn.tolist()
            pose = SensorPose(FIXED_FRAME, (view.x_m, view.y_m, height_m), (x, y, z, w))
        yield replace(frame, bodies=bodies, floor=floor, sensor_pose=pose)
