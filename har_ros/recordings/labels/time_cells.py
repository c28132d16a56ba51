"""Writing a time as the other times of its column are written."""

import math
import re
from datetime import datetime, timedelta
from decimal import Decimal

from har_ros.recordings.tables.cells import parse_time
from har_ros.skeleton import NS_PER_S, is_date

NS_PER_MS = 1_000_000


def time_cell(time_ns: int, unit_ns: int, like: str) -> str:
    """A time to the millisecond, in the notation of the cell `like`.

    >>> [time_cell(61_500_000_000, 10**9, like) for like in ("3", "3,25", "00:03.2", "0:00:03")]
    ['61.500', '61,500', '01:01.500', '0:01:01.500']
    """
    if ":" not in like:
        usual = re.search(r"[.,](\d+)$", like)
        digits = max(math.ceil(math.log10(unit_ns / NS_PER_MS)), len(usual[1]) if usual else 0)
        text = f"{Decimal(time_ns) / unit_ns:.{digits}f}"
    elif is_date(time_ns):
        return _date(time_ns, like)
    else:
        minutes, ms = divmod(time_ns // NS_PER_MS, 60_000)
        fields = (minutes,) if like.count(":") == 1 else (minutes // 60, f"{minutes % 60:02d}")
        first = str(fields[0]).zfill(min(like.index(":"), 2))
        text = ":".join([first, *map(str, fields[1:]), f"{ms / 1000:06.3f}"])
    return text.replace(".", ",") if "," in like else text


def _date(time_ns: int, like: str) -> str:
    zone = re.search(r"(Z|[+-]\d\d:?\d\d)?$", like)
    separator = "T" if re.search(r"\dT\d", like) else " "

    def written(wall_ns: int) -> str:
        moment = datetime(1970, 1, 1) + timedelta(microseconds=wall_ns // 1000)
        return moment.isoformat(separator, "milliseconds") + (zone[0] if zone else "")

    # The reader says how far the zone is from UTC.
    return written(2 * time_ns - parse_time(written(time_ns), NS_PER_S))
