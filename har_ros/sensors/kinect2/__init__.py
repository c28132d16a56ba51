"""A Kinect v2 on this machine."""
