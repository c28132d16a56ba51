"""The rows of the journal's tables. Times are milliseconds since 1970."""

from typing import NamedTuple

NS_PER_MS, MS_PER_S = 10**6, 1000
DAY_MS = 86_400 * MS_PER_S
#: Every time zone's midnight falls on a quarter of an hour, so no span lies in two days.
LONGEST_SPAN_MS = 900 * MS_PER_S
#: What someone who is alone in view spends their time on. The rest is of unknown posture.
STATES = ("walking", "standing", "sitting", "bending", "lying")


class SpanEntry(NamedTuple):
    """Time that was watched without a break, with 0, 1 or (for any more) 2 `people` in view."""

    start_ms: int
    end_ms: int
    people: int
    walking_ms: int = 0
    standing_ms: int = 0
    sitting_ms: int = 0
    bending_ms: int = 0
    lying_ms: int = 0


class EventEntry(NamedTuple):
    """An activity. `end_ms` is None until it has ended."""

    start_ms: int
    person: str
    label: str
    end_ms: int | None
    confidence: float
    speed_m_s: float | None = None
    rise_s: float | None = None


class AlertEntry(NamedTuple):
    """An alert, timed at `at_ms`: the landing of a fall, or when another kind became due."""

    id: str
    incident: str
    kind: str
    person: str
    start_ms: int
    at_ms: int
    confidence: float
    detail: str
    acknowledged_ms: int | None = None
    acknowledged_by: str = ""
    note: str = ""


Entry = SpanEntry | EventEntry | AlertEntry


def key(entry: Entry) -> tuple[object, ...]:
    """What a later version of the same row shares with this one."""
    if isinstance(entry, AlertEntry):
        return entry.id, entry.acknowledged_ms
    return entry[:3] if isinstance(entry, EventEntry) else entry[:1]
