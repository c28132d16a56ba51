"""The encrypted link from a sensor's PC to the robot."""

from har_ros.sensors.network.keys import ROBOT, key_path, pair
from har_ros.sensors.network.sender import TURN_S, Sender
from har_ros.sensors.network.source import NetworkSource
from har_ros.sensors.network.wire import DEFAULT_PORT

__all__ = ["DEFAULT_PORT", "ROBOT", "TURN_S", "NetworkSource", "Sender", "key_path", "pair"]
