"""Stick figures, GIFs, plots and HTML reports."""
