"""Labels in a side file: a table of their own, beside a recording."""

from har_ros.recordings.labels.side_file import find_side_file, is_side_file, with_side_labels

__all__ = ["find_side_file", "is_side_file", "with_side_labels"]
