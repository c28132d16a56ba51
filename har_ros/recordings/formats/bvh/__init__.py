"""Biovision's BVH, as a sensor in front of the person would have seen it."""

from har_ros.recordings.formats.bvh.scene import FLOOR, read_bvh

__all__ = ["FLOOR", "read_bvh"]
