"""Reading and writing the recording CSV."""

from har_ros.recordings.tables.columns import has_recording_header
from har_ros.recordings.tables.reader import read_csv
from har_ros.recordings.tables.writer import write_csv

__all__ = ["has_recording_header", "read_csv", "write_csv"]
