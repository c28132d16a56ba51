"""From bodies in a TF frame to our axes and sides."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
from transforms3d.quaternions import mat2quat

from har_ros.recordings.notices import warn_once
from har_ros.recordings.rosbag.tf.bodies import Body, moments
from har_ros.recordings.rosbag.tf.tree import Transform, Tree
from har_ros.recordings.tables.cells import parse_person
from har_ros.skeleton import MAX_BODIES, MIRRORED_JOINTS, Bodies, Floats, Frame, Joint, SensorPose
from har_ros.skeleton import quaternions as quat
from har_ros.skeleton.layouts import AZURE, OPENNI, axes_matrix
from har_ros.skeleton.messages import checked_pose

_OPTICAL_TO_ROS = axes_matrix(AZURE.axes)
#: By REP-105 and REP-120 their z is up, and zero on the floor.
_FIXED_FRAMES = ("odom", "map", "world", "base_footprint")
_FIRST_FRAMES = 300
_UPRIGHT = 0.7
#: Hands and knees that lead the body by this much show which way it faces.
_CLEARLY_AHEAD_M = 0.1

#: A stamp, the bodies in the sensor's TF frame, and that frame's pose in a fixed one.
_Moment = tuple[int, list[Body], tuple[str, Floats] | None]


def tf_frames(
    name: str,
    static: Iterable[Transform],
    moving: Iterable[Transform],
    person_names: dict[int, str],
) -> Iterator[Frame]:
    """A frame for each moment with someone in it. TF cannot tell an empty room from silence."""
    remaining = _of_one_sensor(name, static, moving)
    first = list(islice(remaining, _FIRST_FRAMES))
    if not first:
        return
    bodies = [body for _, seen, _ in first for body in seen]
    sensor, is_openni = bodies[0].sensor, bodies[0].is_openni
    positions = np.array([body.positions for body in bodies])
    is_named_optical = "optical" in sensor
    is_optical = _has_optical_axes(positions, is_named_optical)
    if is_optical != is_named_optical:
        axes = "z forward and y down" if is_optical else "x forward and z up"
        warn_once(f"{name}: people are upright in {sensor} with {axes}, so it is read that way")
    to_ros = _OPTICAL_TO_ROS if is_optical else np.eye(3)
    is_swapped = is_openni and _has_swapped_sides(positions @ to_ros.T, _is_fixed(sensor))
    if is_swapped:
        warn_once(f"{name}: its left_ frames are on the person's right, so the sides are swapped")
    joints = MIRRORED_JOINTS if is_swapped else slice(None)
    # A tracker that was given the wrong frame's name is not where TF says.
    is_placed = is_optical or not is_named_optical
    for stamp_ns, seen, place in chain(first, remaining):
        yield Frame(
            stamp_ns,
            tuple(parse_person(body.name, person_names) for body in seen),
            bodies=Bodies.from_raw(np.array([body.positions[joints] for body in seen]) @ to_ros.T),
            layout=OPENNI.name if is_openni else "generic",
            sensor_pose=_sensor_pose(*place, to_ros) if place and is_placed else None,
        )


def _of_one_sensor(
    name: str, static: Iterable[Transform], moving: Iterable[Transform]
) -> Iterator[_Moment]:
    tree, sensor = Tree(), ""
    for transform in static:
        tree.add(transform, is_static=True)
    for stamp_ns, bodies in moments(tree, moving):
        sensor = sensor or next((body.sensor for body in bodies), "")
        seen = list({body.name: body for body in bodies if body.sensor == sensor}.values())
        if len(bodies) > len(seen[:MAX_BODIES]):
            warn_once(f"{name}: only bodies in the frame {sensor} are read, {MAX_BODIES} at a time")
        if seen:
            place = (
                (sensor, np.eye(4)) if _is_fixed(sensor) else tree.pose(sensor, stamp_ns, _is_fixed)
            )
            yield stamp_ns, seen[:MAX_BODIES], place


def _is_fixed(frame: str) -> bool:
    return frame.rpartition("/")[2] in _FIXED_FRAMES


def _sensor_pose(fixed_frame: str, pose: Floats, to_ros: Floats) -> SensorPose | None:
    turn = np.roll(mat2quat(pose[:3, :3] @ to_ros.T), -1)
    return checked_pose(fixed_frame, [*pose[:3, 3].tolist(), *turn.tolist()], stale=False)


def _middle(positions: Floats, part: str) -> Floats:
    return np.asarray(positions[:, [Joint[f"LEFT_{part}"], Joint[f"RIGHT_{part}"]]].mean(1))


def _up(positions: Floats) -> Floats:
    return quat.unit(_middle(positions, "SHOULDER") - _middle(positions, "HIP"))


def _has_optical_axes(positions: Floats, is_named_optical: bool) -> bool:
    """Names mislead: Azure's `depth_camera_link` is optical, and openni_tracker never is."""
    _, up_y, up_z = np.nan_to_num(_up(positions)).mean(0)
    if is_named_optical:
        return bool(up_z < _UPRIGHT)
    # Nobody lies this high above a sensor or the floor.
    return bool(-up_y > _UPRIGHT and np.nan_to_num(_middle(positions, "HIP")[:, 2]).mean() > 1.2)


def _has_swapped_sides(positions: Floats, is_fixed: bool) -> bool:
    """OpenNI takes everyone to face it, and names their sides as a mirror shows them."""
    left = positions[:, Joint.LEFT_SHOULDER] - positions[:, Joint.RIGHT_SHOULDER]
    forward = quat.unit(quat.cross(left, _up(positions)))
    hips, knees = _middle(positions, "HIP"), _middle(positions, "KNEE")
    faces_away = np.nan_to_num(quat.dot(forward, hips)).mean() > 0
    leads = (
        knees - (hips + _middle(positions, "ANKLE")) / 2,
        _middle(positions, "WRIST") - _middle(positions, "ELBOW"),
    )
    ahead_m = sum(np.nan_to_num(quat.dot(forward, lead)).mean() for lead in leads)
    if is_fixed:  # then the origin is not the sensor
        return bool(ahead_m < -_CLEARLY_AHEAD_M)
    return bool(faces_away and ahead_m < _CLEARLY_AHEAD_M)
