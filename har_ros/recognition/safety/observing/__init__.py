"""What the frames show of each person: falls, being down or up, and keeping still."""

from har_ros.recognition.safety.observing.observer import Observer
from har_ros.recognition.safety.observing.records import Fall, Observation, Sighting

__all__ = ["Fall", "Observation", "Observer", "Sighting"]
