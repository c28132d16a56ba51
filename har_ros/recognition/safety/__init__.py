"""Falls and what follows them, from skeletons alone."""

from har_ros.recognition.safety.monitor import SafetyMonitor
from har_ros.recognition.safety.records import ALERT_KINDS, Alert, RestZone, SafetySettings
from har_ros.recognition.safety.service import SafetyService
from har_ros.recognition.safety.store import AlertStore

__all__ = [
    "ALERT_KINDS",
    "Alert",
    "AlertStore",
    "RestZone",
    "SafetyMonitor",
    "SafetyService",
    "SafetySettings",
]
