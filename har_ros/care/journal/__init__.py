"""What happened in one home, kept in one SQLite file. It holds no skeletons and no places."""

from har_ros.care.journal.collector import Collector
from har_ros.care.journal.database import FILE_NAME, Journal, Occurrences
from har_ros.care.journal.writer import JournalWriter

__all__ = ["FILE_NAME", "Collector", "Journal", "JournalWriter", "Occurrences"]
