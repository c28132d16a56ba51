"""Recordings on disk: CSV files, rosbags and public data sets."""

from har_ros.recordings.opening import load_motions, open_recording, open_recordings
from har_ros.recordings.options import METRES_PER_UNIT, NAMED_AXES, NS_PER_TIME_UNIT, ReadOptions
from har_ros.recordings.recording import Recording
from har_ros.recordings.rosbag import RosbagRecorder
from har_ros.recordings.summary import summarise
from har_ros.recordings.writing import check_recording_output, write_recording

__all__ = [
    "METRES_PER_UNIT",
    "NAMED_AXES",
    "NS_PER_TIME_UNIT",
    "ReadOptions",
    "Recording",
    "RosbagRecorder",
    "check_recording_output",
    "load_motions",
    "open_recording",
    "open_recordings",
    "summarise",
    "write_recording",
]
