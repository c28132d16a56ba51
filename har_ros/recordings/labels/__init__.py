"""Labels that are kept in a file beside a recording."""
