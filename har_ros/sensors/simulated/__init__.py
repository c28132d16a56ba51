"""Simulated people, for the demo, tests and benchmarks. No accuracy figure may come from them."""

from har_ros.sensors.simulated.scenes import Person, demo_scene, simulate

__all__ = ["Person", "demo_scene", "simulate"]
