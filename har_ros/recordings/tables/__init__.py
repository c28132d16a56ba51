"""Reading and writing the recording CSV."""
