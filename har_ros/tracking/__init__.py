"""Levelling, who is who, and posture. A process runs one `Tracker` on each stream of frames."""

from har_ros.tracking.facing import facings_rad
from har_ros.tracking.levelling import places
from har_ros.tracking.mounting import LevellingSettings
from har_ros.tracking.posture import postures
from har_ros.tracking.tracker import PersonIds, TrackedFrame, Tracker

__all__ = [
    "LevellingSettings",
    "PersonIds",
    "TrackedFrame",
    "Tracker",
    "facings_rad",
    "places",
    "postures",
]
