"""Reading and writing rosbag2."""

from har_ros.recordings.rosbag.reader import is_rosbag_file, opens_as_rosbag, read_rosbag
from har_ros.recordings.rosbag.writer import RosbagRecorder, write_rosbag

__all__ = ["RosbagRecorder", "is_rosbag_file", "opens_as_rosbag", "read_rosbag", "write_rosbag"]
