"""Serialising messages without ROS, from the package's own `.msg` file."""

from functools import cache
from typing import Any

import numpy as np

from har_ros.resources import SHARE
from har_ros.skeleton import Frame
from har_ros.skeleton.messages import SKELETON_TYPE, fill_message

DEFAULT_TOPIC = "/har/skeletons"


@cache
def typestore() -> Any:
    """rosbags' types of ROS 2 Jazzy, with `SkeletonFrame`."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    definition = (SHARE / "msg" / "SkeletonFrame.msg").read_text(encoding="utf-8")
    store.register(get_types_from_msg(definition, SKELETON_TYPE))
    return store


def serialise(frame: Frame, sequence: int) -> bytes:
    """The CDR bytes of a frame, marked as coming from a recording."""
    types = typestore().types
    skeleton_type = types[SKELETON_TYPE]
    message = skeleton_type(
        header=types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](0, 0), ""),
        sequence=sequence,
        origin=skeleton_type.ORIGIN_REPLAY,
        end_of_stream=False,
        layout="",
        ids=_flat((), "Q"),
        positions=_flat((), "f"),
        orientations=_flat((), "f"),
        measured=_flat((), "B"),
        confidence=_flat((), "f"),
        floor=_flat((), "d"),
        fixed_frame="",
        sensor_pose=types["geometry_msgs/msg/Pose"](
            types["geometry_msgs/msg/Point"](0.0, 0.0, 0.0),
            types["geometry_msgs/msg/Quaternion"](0.0, 0.0, 0.0, 1.0),
        ),
        sensor_pose_stale=False,
    )
    return bytes(typestore().serialize_cdr(fill_message(message, frame, _flat), SKELETON_TYPE))


def _flat(values: Any, typecode: str) -> np.ndarray:
    return np.asarray(values, typecode).ravel()
