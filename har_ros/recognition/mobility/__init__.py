"""Walking speed and the time to rise from a seat. Both come from joints, not from labels."""

from har_ros.recognition.mobility.meter import MobilityMeter

__all__ = ["MobilityMeter"]
