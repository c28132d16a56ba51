"""Labels in a side file: a table of their own, beside a recording."""

from har_ros.recordings.labels.applying import with_side_labels
from har_ros.recordings.labels.collecting import LabelCollector, is_own_side_file
from har_ros.recordings.labels.finding import (
    SIDE_FILE_NAME,
    SideFiles,
    holds_labels,
    warn_of_old_labels,
)
from har_ros.recordings.labels.spelling import one_spelling, respelled

__all__ = [
    "SIDE_FILE_NAME",
    "LabelCollector",
    "SideFiles",
    "holds_labels",
    "is_own_side_file",
    "one_spelling",
    "respelled",
    "warn_of_old_labels",
    "with_side_labels",
]
