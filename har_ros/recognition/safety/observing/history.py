"""One person's last seconds: every frame, and five measurements a second."""

from collections import deque
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from har_ros.recognition.safety.observing.figure import Figure
from har_ros.recognition.safety.observing.floor_height import Floor
from har_ros.skeleton import Floats, to_ns

#: The longest descent that is judged, with the time on the floor after it.
WINDOW_NS = to_ns(4.5)
_LEAST_STEP_NS, _LATELY_NS = to_ns(0.024), to_ns(2.5)
_TRUNK_Z = attrgetter("trunk_z")


class Measurement(NamedTuple):
    """A person's size and floor, and the heights of `Figure`, at one time."""

    stamp_ns: int
    trunk_z: float
    chest_z: float
    hips_z: float
    floor: Floor
    stature_m: float
    trunk_seen: bool


class History:
    """Frames are only kept; they become figures when a descent is to be judged, which is rare."""

    def __init__(self) -> None:
        self.frames: deque[tuple[int, Floats]] = deque(maxlen=WINDOW_NS // _LEAST_STEP_NS)
        self.measurements: deque[Measurement] = deque()
        self._numbers: dict[int, tuple[float, ...]] = {}

    def add_frame(self, stamp_ns: int, body: Floats) -> None:
        if not self.frames or stamp_ns - self.frames[-1][0] >= _LEAST_STEP_NS:
            self.frames.append((stamp_ns, body))

    def add_measurement(self, measurement: Measurement) -> None:
        self.measurements.append(measurement)
        while measurement.stamp_ns - self.measurements[0].stamp_ns > WINDOW_NS:
            self.measurements.popleft()

    def has_dropped(self, metres: float) -> bool:
        """Whether the trunk is this far below its highest, and was still going down lately."""
        trunk_z, end_ns = self.measurements[-1].trunk_z, self.measurements[-1].stamp_ns
        if max(map(_TRUNK_Z, self.measurements)) - trunk_z < metres:
            return False
        higher = (m for m in reversed(self.measurements) if m.trunk_z > trunk_z + metres / 2)
        return end_ns - next(higher).stamp_ns < _LATELY_NS

    @property
    def before_descent(self) -> Measurement:
        """Trackers lose the legs on the way down, so size and floor are taken from before it."""
        top_z = max(map(_TRUNK_Z, self.measurements))
        return next(
            m for m in reversed(self.measurements) if m.trunk_z > top_z - 0.08 * m.stature_m
        )

    @property
    def highest_lately_z(self) -> float:
        """Of the trunk, in the last two measurements."""
        return max(map(_TRUNK_Z, islice(reversed(self.measurements), 2)))

    def numbers(self, stature_m: float) -> dict[int, tuple[float, ...]]:
        """`Figure.numbers` by stamp, for the frames in the window that hold enough joints."""
        known, start_ns = self._numbers, self.frames[-1][0] - WINDOW_NS
        self._numbers = {}
        for stamp_ns, body in self.frames:
            if stamp_ns < start_ns:
                continue
            if stamp_ns in known:
                self._numbers[stamp_ns] = known[stamp_ns]
            elif figure := Figure.of(body.tolist(), stature_m):
                self._numbers[stamp_ns] = figure.numbers
        return self._numbers
