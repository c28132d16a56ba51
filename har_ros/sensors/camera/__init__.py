"""Ordinary cameras: a device or a stream, and a ROS driver's images."""
