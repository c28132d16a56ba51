"""Stick figures, GIFs, plots and HTML reports.

`gif` and `papers_plot` load drawing libraries, so import them by name where they are needed.
"""

from har_ros.views.day_log import DayLog
from har_ros.views.day_report import write_day_report
from har_ros.views.evaluation_report import write_report, write_table_report

__all__ = ["DayLog", "write_day_report", "write_report", "write_table_report"]
