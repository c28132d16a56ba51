"""Days and weeks of one home, from its journal or from recordings."""

from har_ros.care.history.periods import Period
from har_ros.care.history.reading import History, read_history
from har_ros.care.history.recorded import RecordedHome

__all__ = ["History", "Period", "RecordedHome", "read_history"]
