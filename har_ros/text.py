"""Showing users' text safely."""


def printable(text: object) -> str:
    """Users' text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(repr(c)[1:-1] if c < " " or "\x7f" <= c <= "\x9f" else c for c in str(text))
