"""Where live frames come from: a camera, a Kinect v2, the network link, or simulated people."""

from har_ros.sensors.source import Source, State, Status

__all__ = ["Source", "State", "Status"]
