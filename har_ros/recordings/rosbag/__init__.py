"""Reading and writing rosbag2."""

from har_ros.recordings.rosbag.reader import (
    METADATA_NAME,
    ROSBAG_SUFFIXES,
    is_rosbag_file,
    opens_as_rosbag,
    read_rosbag,
)
from har_ros.recordings.rosbag.writer import RosbagRecorder, write_rosbag

__all__ = [
    "METADATA_NAME",
    "ROSBAG_SUFFIXES",
    "RosbagRecorder",
    "is_rosbag_file",
    "opens_as_rosbag",
    "read_rosbag",
    "write_rosbag",
]
