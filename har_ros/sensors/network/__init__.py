"""The encrypted link from a sensor's PC to the robot."""
