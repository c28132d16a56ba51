"""Biovision's BVH, as a sensor in front of the person would have seen it."""

from har_ros.recordings.formats.bvh.scene import read_bvh

__all__ = ["read_bvh"]
