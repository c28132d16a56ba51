"""What the observer tells the monitor. Times are on the frames' `clock_ns`."""

from typing import NamedTuple

from har_ros.recognition.safety.observing.doubts import Doubt
from har_ros.recognition.safety.records import Place
from har_ros.skeleton import to_ns

#: Being down, or up again, counts once it has lasted this long.
STEADY_NS = to_ns(0.75)


class Fall(NamedTuple):
    """A descent that was judged to be a fall, and the head's part in it."""

    start_ns: int
    landing_ns: int
    confidence: float
    height_lost_m: float
    peak_speed_m_s: float
    ending: str


class Sighting(NamedTuple):
    """One measurement of one person.

    Attributes:
        down: Lying, sitting or crawling on the floor. `up` is standing, or on furniture; kneeling,
            crouching and a body that cannot be judged are neither.
        steady_ns: For how long `down` and `up` have been as they are.
        was_up: This track has been steadily up, so it is a person who came here on their feet.
        leapt: They rose further since the last sighting than anyone can.
        floor_guessed: Nothing has shown where the floor is.
        still_since_ns: When they last moved; None while they lie or recline to rest.
        fall: The fall that they have just had, given once.
        doubt: Why they might be on the floor unnoticed, if they might.
    """

    track: int
    person: int
    place: Place
    down: bool
    up: bool
    steady_ns: int
    was_up: bool
    leapt: bool
    floor_guessed: bool
    still_since_ns: int | None
    fall: Fall | None = None
    doubt: Doubt | None = None

    @property
    def steady(self) -> bool:
        return self.steady_ns >= STEADY_NS


class Observation(NamedTuple):
    """What one frame adds.

    Attributes:
        sightings: About five a second for each person.
        vanished: The last sighting of each person who has just been lost from view, with the fall
            that was under way, if any.
    """

    sightings: list[Sighting]
    vanished: list[Sighting]
