"""A Kinect v2 on this Windows PC."""

from har_ros.sensors.kinect2.source import Kinect2Source

__all__ = ["Kinect2Source"]
