"""What the columns of a table of labels go by, and the units of its times."""

import re
from typing import NamedTuple

from har_ros.recordings.tables.cells import column_key
from har_ros.skeleton import NS_PER_S

#: Stands for a unit in a file that counts frames.
FRAMES = 0
_UNITS = {
    "s sec secs second seconds ssmsec hhmmssms hhmmss mmss": NS_PER_S,
    "ms msec millis millisecond milliseconds": 10**6,
    "us μs usec microseconds": 10**3,
    "ticks": 100,
    "ns nsec nanoseconds": 1,
    "min mins minute minutes": 60 * NS_PER_S,
    "h hours": 3600 * NS_PER_S,
    "frame frames framenumber frameno frameindex frameidx frameid": FRAMES,
}
_UNIT_NS = {name: unit_ns for names, unit_ns in _UNITS.items() for name in names.split()}
_ANY_UNIT = "|".join(_UNIT_NS)
_TIME_WORDS = {
    "start": "start|begin|onset|from|t0",
    "end": "end|stop|finish|offset|to|t1",
    "time": "time",
}
_TIME_KEYS = {
    role: re.compile(rf"(?:t|time|(frame))?(?:{words})(?:time|timestamp)?(?:in)?({_ANY_UNIT})?")
    for role, words in _TIME_WORDS.items()
}
#: The first name that a table has is taken. All but the first are BORIS's, ELAN's or usual ones.
_OTHER_KEYS = {
    "label": "label behavior behaviour annotation activity action class labels gesture event "
    "activityname activitylabel actionname actionlabel classname",
    "person": "person personid trackingid bodyid userid",
    "subject": "subject subjectid participant",
    "part": "part",
    "kind": "behaviortype status",
    "observation": "observationid",
    "tier": "tier",
}
_ELAN_EXTRAS = ("begintime", "endtime", "duration", "file", "tier", "participant", "annotator")


class TimeColumn(NamedTuple):
    """`unit` is what the header calls it, and `unit_ns` is None if that is empty or not known."""

    column: int
    unit: str
    unit_ns: int | None


def is_label_header(keys: list[str]) -> bool:
    """Whether a row heads stretches with a start and an end, or BORIS's single events."""
    has = {role for role, pattern in _TIME_KEYS.items() if any(map(pattern.fullmatch, keys))}
    if {"start", "end"} <= has:
        return bool(label_columns(keys))
    return "time" in has and "behavior" in keys and "kind" in other_columns(keys)


def other_columns(keys: list[str]) -> dict[str, int]:
    """The index of each column that is not a time, by its role."""
    return {
        role: keys.index(key)
        for role, names in _OTHER_KEYS.items()
        if (key := next((name for name in names.split() if name in keys), None))
    }


def label_columns(keys: list[str]) -> list[int]:
    """The column of labels. ELAN can give each tier one, under the tier's name."""
    if (column := other_columns(keys).get("label")) is not None:
        return [column]
    if not any(key.startswith("begintime") for key in keys):
        return []
    return [index for index, key in enumerate(keys) if key and not key.startswith(_ELAN_EXTRAS)]


def time_column(header: list[str], role: str) -> TimeColumn | None:
    """The column of the `start`, `end` or `time`. Of several, a time is better than a frame."""
    found = []
    for column, name in enumerate(header):
        if match := _TIME_KEYS[role].fullmatch(key := column_key(name)):
            bracket = re.search(r"[(\[]([^()\[\]]*)[)\]]", name)
            unit = match[1] or match[2] or (column_key(bracket[1]) if bracket else "")
            unit_ns = _UNIT_NS.get(unit, _UNIT_NS.get(unit.removeprefix("in")))
            # BORIS has a `Time offset` beside its `Stop`.
            rank = unit_ns == FRAMES, "offset" in key, key != role
            found.append((rank, TimeColumn(column, unit, unit_ns)))
    return min(found)[1] if found else None
