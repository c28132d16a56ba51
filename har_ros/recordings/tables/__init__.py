"""Reading tables of joints in any usual shape, and writing the recording CSV."""

from har_ros.recordings.tables.headers import has_recording_header, is_table_of_numbers
from har_ros.recordings.tables.reader import read_csv, time_unit_ns
from har_ros.recordings.tables.writer import write_csv

__all__ = ["has_recording_header", "is_table_of_numbers", "read_csv", "time_unit_ns", "write_csv"]
