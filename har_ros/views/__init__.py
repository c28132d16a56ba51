"""Stick figures, GIFs, plots and HTML reports.

`gif` and `papers_plot` load drawing libraries, so import them by name where they are needed.
"""

from har_ros.views.alert_poses import AlertPoses
from har_ros.views.evaluation_report import write_report, write_table_report
from har_ros.views.history_report import write_history_report

__all__ = ["AlertPoses", "write_history_report", "write_report", "write_table_report"]
