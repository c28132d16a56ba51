"""What the safety monitor reports, and how it is set."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from har_ros.errors import HarError
from har_ros.tracking import LevellingSettings

FALL, ON_FLOOR, RECOVERED, INACTIVE, SENSOR_LOST, IMPAIRED = ALERT_KINDS = (
    "fall",
    "on_floor",
    "recovered",
    "inactive",
    "sensor_lost",
    "impaired",
)


class Place(NamedTuple):
    """Where someone is. `adrift`: in the frame of a moving sensor, because its pose is stale."""

    frame_id: str
    position: tuple[float, float, float]
    adrift: bool = False
    facing_rad: float = math.nan


NOWHERE = Place("", (math.nan, math.nan, math.nan))


@dataclass(frozen=True, slots=True)
class Alert:
    """Something that a carer should know.

    Attributes:
        kind: One of `ALERT_KINDS`.
        person: Their id; 0 for `sensor_lost` and `impaired`.
        start_ns: When it began: the start of the descent, or of the time down or still.
        end_ns: The landing of a fall; for the other kinds, when the alert became due.
        reported_ns: The stamp at which it was raised.
        frame_id, position: Where the person was: in the fixed frame if the sensor's pose was
            fresh, else in the sensor's own. NaN if it is about nobody.
        detail: The evidence, in a sentence.
        height_lost_m, peak_speed_m_s: The head's descent; 0 if none was seen.
        incident: The id of the first alert about the same matter, such as the `fall` before an
            `on_floor`.
        facing_rad: The direction that they faced or lay in, as in `Activity`; NaN if unknown.
    """

    id: str
    kind: str
    person: int
    confidence: float
    start_ns: int
    end_ns: int
    reported_ns: int
    frame_id: str
    position: tuple[float, float, float]
    detail: str
    height_lost_m: float = 0.0
    peak_speed_m_s: float = 0.0
    incident: str = ""
    facing_rad: float = math.nan


@dataclass(frozen=True, slots=True)
class RestZone:
    """A rectangle where people lie or keep still on purpose, in the frame that alerts are in."""

    x_min_m: float
    y_min_m: float
    x_max_m: float
    y_max_m: float

    def __post_init__(self) -> None:
        if not (self.x_min_m < self.x_max_m and self.y_min_m < self.y_max_m):
            raise HarError(f"{self} is empty; give x_min, y_min, x_max, y_max in that order")

    @classmethod
    def parse(cls, text: str) -> "RestZone":
        """From four numbers, with spaces or commas between them."""
        try:
            x_min, y_min, x_max, y_max = map(float, text.replace(",", " ").split())
        except ValueError as error:
            raise HarError(
                f"rest zone '{text}' is not 'x_min y_min x_max y_max' in metres"
            ) from error
        return cls(x_min, y_min, x_max, y_max)

    def holds(self, position: tuple[float, float, float]) -> bool:
        """Whether a place is inside, at any height."""
        x, y, _ = position
        return self.x_min_m <= x <= self.x_max_m and self.y_min_m <= y <= self.y_max_m


@dataclass(frozen=True, slots=True)
class SafetySettings:
    """The times after which alerts are due, and the places where they are not."""

    on_floor_after_s: float = 20.0
    inactive_after_s: float = 1800.0
    rest_zones: tuple[RestZone, ...] = ()
    levelling: LevellingSettings = field(default_factory=LevellingSettings)
    sensor_lost_after_s: float = 3.0
    remind_after_s: float = 300.0

    def __post_init__(self) -> None:
        for name in (
            "on_floor_after_s",
            "inactive_after_s",
            "sensor_lost_after_s",
            "remind_after_s",
        ):
            if not 0 < getattr(self, name) < math.inf:
                raise HarError(f"{name} is {getattr(self, name)}; give a time above 0 seconds")
