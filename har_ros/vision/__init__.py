"""From pictures to skeleton frames."""
