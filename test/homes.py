"""Invented journals."""

import runpy
from pathlib import Path

from har_ros.care.history import read_history
from har_ros.care.journal import Journal

simulated_home = runpy.run_path(Path(__file__).parents[1] / "examples/simulated_month.py")[
    "simulated_home"
]


def history_of(entries, days=None, until=None):
    journal = Journal()
    journal.write(entries)
    return read_history(journal, days, until)
