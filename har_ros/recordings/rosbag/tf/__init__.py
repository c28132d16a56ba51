"""Skeletons that a tracker published as TF frames."""

from har_ros.recordings.rosbag.tf.frames import tf_frames
from har_ros.recordings.rosbag.tf.tree import TF_TYPES, transforms_of

__all__ = ["TF_TYPES", "tf_frames", "transforms_of"]
