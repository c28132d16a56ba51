"""Frames turned back into what a Kinect v2 or the Azure Kinect driver would give, for tests."""

import socket
from dataclasses import replace
from itertools import compress

import numpy as np

from har_ros.sensors.kinect2.body_reader import JOINT, JOINTS, ORIENTATION, BodyFrame
from har_ros.skeleton import NS_PER_S
from har_ros.skeleton.layouts import AZURE, KINECT_V2

#: As large as real ids, which a float64 cannot hold.
FIRST_KINECT_ID = 72057594037927937


def as_reported(layout, bodies):
    """Positions, quaternions and states as the tracker would report them; zero if lacking."""
    shape = (len(bodies), len(layout.slots))
    positions, states = np.zeros((*shape, 3)), np.zeros(shape)
    carried = layout._joint_slots >= 0
    slots = layout._joint_slots[carried]
    positions[:, slots] = np.nan_to_num(bodies.positions[:, carried]) @ layout._axes / layout.unit_m
    states[:, slots] = bodies.confidence[:, carried] * layout.seen_state

    orientations = np.zeros((*shape, 4))
    held = layout._segment_slots >= 0
    native = (bodies.orientations[:, :, None, :] @ layout._quaternion_maps)[:, :, 0]
    orientations[:, layout._segment_slots[held]] = native[:, held]
    return positions, orientations, states


def kinect_body_frame(frame, device_ns):
    positions, quaternions, states = as_reported(KINECT_V2, frame.bodies)
    joints = np.zeros((len(frame.ids), JOINTS), JOINT)
    orientations = np.zeros((len(frame.ids), JOINTS), ORIENTATION)
    joints["type"] = orientations["type"] = range(JOINTS)
    joints["position"], joints["state"], orientations["xyzw"] = positions, states, quaternions
    away, left, up, height_m = frame.floor or (0, 0, 0, 0)
    ids = tuple(FIRST_KINECT_ID + person for person in frame.ids)
    return BodyFrame(device_ns, (left, up, away, height_m), ids, joints, orientations)


def azure_markers(frame, new_marker):
    """The markers of one frame, filled into what `new_marker()` makes."""
    positions_mm, quaternions, _ = as_reported(AZURE, frame.bodies)
    markers = []
    for row, body in enumerate(frame.ids):
        for joint in range(len(AZURE.slots)):
            marker = new_marker()
            marker.id, marker.header.frame_id = body * 100 + joint, "depth_camera_link"
            marker.header.stamp.sec, marker.header.stamp.nanosec = divmod(frame.stamp_ns, NS_PER_S)
            p, q = marker.pose.position, marker.pose.orientation
            p.x, p.y, p.z = (positions_mm[row, joint] / 1000).tolist()
            q.w, q.x, q.y, q.z = quaternions[row, joint].tolist()
            markers.append(marker)
    return markers


def within_view(frames, half_view_rad):
    """The frames without the people who are further than this to the left or right."""
    for frame in frames:
        middles = np.nansum(frame.bodies.positions, axis=1)
        seen = np.abs(np.arctan2(middles[:, 1], middles[:, 0])) <= half_view_rad
        kept = {n: tuple(compress(getattr(frame, n), seen)) for n in ("ids", "labels", "subjects")}
        yield replace(frame, bodies=frame.bodies[seen], **kept)


def free_port():
    """A port on loopback for a robot that another process runs."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
