"""Recordings as other programs save them: motion capture, and trackers' own files."""

from har_ros.recordings.formats.catalogue import FORMATS, WHAT_WE_READ, FileFormat, format_of
from har_ros.recordings.formats.unknown import unknown_file

__all__ = ["FORMATS", "WHAT_WE_READ", "FileFormat", "format_of", "unknown_file"]
