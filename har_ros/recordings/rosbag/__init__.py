"""Reading ROS 1 and ROS 2 bags, and writing rosbag2."""

from har_ros.recordings.rosbag.names import (
    METADATA_NAME,
    ROSBAG_SUFFIXES,
    is_part_of_rosbag,
    is_rosbag_file,
)
from har_ros.recordings.rosbag.reader import opens_as_rosbag, read_rosbag
from har_ros.recordings.rosbag.replacing import check_rosbag_output
from har_ros.recordings.rosbag.writer import RosbagRecorder, write_rosbag

__all__ = [
    "METADATA_NAME",
    "ROSBAG_SUFFIXES",
    "RosbagRecorder",
    "check_rosbag_output",
    "is_part_of_rosbag",
    "is_rosbag_file",
    "opens_as_rosbag",
    "read_rosbag",
    "write_rosbag",
]
