"""What stamps mean: whether they are dates, and what to do when they repeat or jump."""

from datetime import datetime
from enum import Enum, auto

from har_ros.skeleton.frame import MAX_STEP_NS, NS_PER_S

#: March 1973. No recording or sensor runs for three years, so later stamps count from 1970.
_FIRST_DATE_NS = 10**8 * NS_PER_S


def is_date(stamp_ns: int) -> bool:
    """Whether a stamp counts from 1970, and not from the start of a recording or a sensor."""
    return stamp_ns >= _FIRST_DATE_NS


def format_stamp(stamp_ns: int) -> str:
    """Seconds, or a date and time in this machine's zone, to a hundredth of a second.

    >>> format_stamp(12_345_678_901)
    '12.35'
    """
    if not is_date(stamp_ns):
        return f"{stamp_ns / NS_PER_S:.2f}"
    seconds, hundredths = divmod(round(stamp_ns, -7) // 10**7, 100)
    moment = datetime.fromtimestamp(seconds).astimezone()
    return f"{moment:%Y-%m-%d %H:%M:%S}.{hundredths:02}{moment:%z}"


class Step(Enum):
    """What a stateful stage does with a frame."""

    CONTINUE = auto()
    DROP = auto()
    RESTART = auto()


class StampGuard:
    """Drops a repeated stamp or a small step back, and restarts on a jump of over a second."""

    def __init__(self) -> None:
        self.last_ns: int | None = None

    def step(self, stamp_ns: int) -> Step:
        """Judge the next frame's stamp. The first frame of a stream is a restart."""
        if self.last_ns is None or abs(stamp_ns - self.last_ns) > MAX_STEP_NS:
            self.last_ns = stamp_ns
            return Step.RESTART
        if stamp_ns <= self.last_ns:
            return Step.DROP
        self.last_ns = stamp_ns
        return Step.CONTINUE
