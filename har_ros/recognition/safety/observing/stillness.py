"""Since when one person has kept still, and whether they are resting."""

from math import isnan, nan

from har_ros.recognition.safety.observing.figure import Joints
from har_ros.skeleton import Joint, to_ns

_RESTLESS_JOINTS = (Joint.HEAD, Joint.TORSO, Joint.LEFT_WRIST, Joint.RIGHT_WRIST)
_MOVEMENT_M = 0.12
_JITTER_SMOOTHING = 0.25
_SETTLING_NS = to_ns(5)


class Stillness:
    """Follows the head, the torso and the wrists.

    Attributes:
        reclined_ns: When they last lay or leant back, if they have not stood since.
    """

    def __init__(self, stamp_ns: int) -> None:
        self.reclined_ns: int | None = None
        self._since_ns = stamp_ns
        self._smoothed = [nan] * 3 * len(_RESTLESS_JOINTS)
        self._still_at = list(self._smoothed)

    @property
    def since_ns(self) -> int | None:
        """None if they lay or reclined as they came to keep still, or have done since."""
        resting = self.reclined_ns is not None and self.reclined_ns > self._since_ns - _SETTLING_NS
        return None if resting else self._since_ns

    def see(self, stamp_ns: int, joints: Joints) -> None:
        values = [value for joint in _RESTLESS_JOINTS for value in joints[joint]]
        self._smoothed = [
            new if isnan(old) else old + _JITTER_SMOOTHING * (new - old)
            for old, new in zip(self._smoothed, values, strict=True)
        ]
        for row, (then, now) in enumerate(zip(self._still_at, self._smoothed, strict=True)):
            if abs(now - then) > _MOVEMENT_M:
                self._still_at, self._since_ns = self._smoothed, stamp_ns
                return
            if isnan(then):
                self._still_at[row] = now
