"""The one body convention, and the records that carry it."""

from har_ros.skeleton.arrays import Booleans, Floats, Integers
from har_ros.skeleton.bodies import NO_BODIES, Bodies
from har_ros.skeleton.clock import StampGuard, Step, format_stamp, is_date
from har_ros.skeleton.frame import MAX_BODIES, MAX_STEP_NS, NS_PER_S, Frame, SensorPose, to_ns
from har_ros.skeleton.joints import (
    BONES,
    CORE_COUNT,
    CORE_JOINT_NAMES,
    JOINT_COUNT,
    JOINT_NAMES,
    MIRRORED_JOINTS,
    Joint,
)
from har_ros.skeleton.motion import IDLE, UNKNOWN, Motion, Span, split_by_person
from har_ros.skeleton.orientations import mid_hip

__all__ = [
    "BONES",
    "CORE_COUNT",
    "CORE_JOINT_NAMES",
    "IDLE",
    "JOINT_COUNT",
    "JOINT_NAMES",
    "MAX_BODIES",
    "MAX_STEP_NS",
    "MIRRORED_JOINTS",
    "NO_BODIES",
    "NS_PER_S",
    "UNKNOWN",
    "Bodies",
    "Booleans",
    "Floats",
    "Frame",
    "Integers",
    "Joint",
    "Motion",
    "SensorPose",
    "Span",
    "StampGuard",
    "Step",
    "format_stamp",
    "is_date",
    "mid_hip",
    "split_by_person",
    "to_ns",
]
