"""Keeps one person's last half minute, and measures it only when an activity ends."""

from har_ros.features import FeatureFrame
from har_ros.recognition.history import History
from har_ros.recognition.mobility.rising import rises
from har_ros.recognition.mobility.walking import walking_speed_m_s
from har_ros.skeleton import NS_PER_S, Floats, Integers, to_ns

_MEMORY_NS = to_ns(30)
#: Models miss the slowest rises, which matter most, so the activity that follows carries them.
_RISEN_BEFORE_NS = to_ns(5)
#: Enough before an activity to hold such a rise, and the sitting before it.
_RISING_NS = to_ns(20)


class MobilityMeter:
    """Give it every frame of one person, and ask it about each activity in turn."""

    def __init__(self, body: Floats) -> None:
        self._bodies = History(_MEMORY_NS, body)
        self._floor_z: float | None = None
        self._adrift_ns = self._risen_ns = -(2**63)

    def see(self, frame: FeatureFrame, row: int) -> None:
        self._bodies.append(frame.stamp_ns, frame.features.positions[row])
        self._floor_z = frame.floor_z
        if frame.adrift:
            self._adrift_ns = frame.stamp_ns

    def speed_m_s(self, start_ns: int, end_ns: int) -> float | None:
        """The speed of steady walking between two stamps."""
        speed_m_s = walking_speed_m_s(*self._between(start_ns, end_ns), self._floor_z)
        return speed_m_s and round(speed_m_s, 3)

    def rise_s(self, start_ns: int, end_ns: int) -> float | None:
        """The time of a rise that was half done by `end_ns`. No rise is given twice."""
        since_ns = max(start_ns - _RISING_NS, self._risen_ns)
        for leant_ns, up_ns in rises(*self._between(since_ns, end_ns + _RISING_NS), self._floor_z):
            if up_ns >= start_ns - _RISEN_BEFORE_NS and (leant_ns + up_ns) // 2 <= end_ns:
                self._risen_ns = up_ns
                return round((up_ns - leant_ns) / NS_PER_S, 2)
        return None

    def _between(self, start_ns: int, end_ns: int) -> tuple[Integers, Floats]:
        """Stamps and bodies, but none from before the sensor's pose was last stale."""
        stamps_ns, bodies = self._bodies.window()
        rows = (stamps_ns >= start_ns) & (stamps_ns <= end_ns) & (stamps_ns > self._adrift_ns)
        return stamps_ns[rows], bodies[rows]
