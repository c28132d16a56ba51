"""What the recogniser reports."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Activity:
    """What one person is doing now.

    Attributes:
        position, facing_rad: In the feature frame's `frame_id`. See `tracking.facings_rad`.
    """

    person: int
    label: str
    confidence: float
    since_ns: int
    posture: str
    position: tuple[float, float, float]
    facing_rad: float = math.nan


@dataclass(frozen=True, slots=True)
class Event:
    """An activity started (`end_ns` is None) or ended. `idle` and `unknown` give no events.

    Attributes:
        start_ns: When the activity began, which is before it could be recognised.
        reported_ns: The stamp of the frame at which its start was published.
        speed_m_s, rise_s: Walking speed, and the time to rise from a seat, once it has ended.
            None if there was nothing to measure, or if the value cannot be trusted.
        start_confidence: Once it has ended, the confidence that it started with. An
            `ActivityEvent` lacks this, since the STARTED message has told it.
    """

    person: int
    label: str
    confidence: float
    start_ns: int
    end_ns: int | None
    reported_ns: int
    position: tuple[float, float, float]
    speed_m_s: float | None = None
    rise_s: float | None = None
    start_confidence: float | None = field(default=None, compare=False)


class Update(NamedTuple):
    """The outcome of one frame: everyone in view, and the events that it set off."""

    stamp_ns: int
    activities: list[Activity]
    events: list[Event]
