"""Whether the floor and the whole body are in view, for someone who is mounting the sensor."""

from collections import deque
from typing import NamedTuple

import numpy as np

from har_ros.skeleton import Booleans, Floats, Joint
from har_ros.views.page.scene import SEEN, Sensor

GOOD, DOUBTFUL, BAD, UNKNOWN = "good", "doubtful", "bad", "unknown"

#: Trackers lose a joint for a frame or two, so a part counts as seen if it mostly was of late.
_MEMORY_S, _MOSTLY = 1.5, 0.7
_CUT_OFF = {
    (True, False): ("The feet are not seen", "Tilt the sensor down, or clear what hides them."),
    (False, True): ("The head is not seen", "Tilt the sensor up, or move it further back."),
    (False, False): ("Neither head nor feet are seen", "Move the sensor further back."),
}


class Check(NamedTuple):
    """One line of the page: a level, a few words, and a sentence that says more."""

    level: str
    title: str
    detail: str


def ends_seen(confidence: Floats) -> Booleans:
    """`(N, 2)`: whether each body's head is seen, and a foot. One foot may hide the other."""
    feet = confidence[:, [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].max(1)
    return np.stack([confidence[:, Joint.HEAD], feet], 1) > SEEN


class Framing:
    """Judges the last moments of everyone in view."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, Booleans]] = deque()

    def checks(
        self,
        now_s: float,
        confidence: Floats,
        has_plane: bool,
        sensor: Sensor | None,
        floor_z: float | None,
    ) -> list[Check]:
        """The floor's check and the body's, after one more look at the bodies `(N, 20)`."""
        if len(confidence):
            self._recent.append((now_s, np.min(ends_seen(confidence), 0)))
        while self._recent and now_s - self._recent[0][0] > _MEMORY_S:
            self._recent.popleft()
        if not self._recent:
            stand = "Stand in view, and walk to each corner of the room."
            floor = Check(UNKNOWN, "Floor not checked yet", "It is found from the feet.")
            if has_plane:
                floor = Check(GOOD, "The floor is in view", "The sensor has found it.")
            return [floor, Check(UNKNOWN, "Nobody is in view", stand)]
        head, feet = (np.mean([seen for _, seen in self._recent], 0) >= _MOSTLY).tolist()
        body = Check(GOOD, "The whole body is in view", "From head to feet.")
        if not (head and feet):
            body = Check(BAD, *_CUT_OFF[head, feet])
        return [_floor(feet, has_plane, _mounting(sensor, floor_z)), body]


def _floor(feet: bool, has_plane: bool, mounting: str) -> Check:
    if feet:
        return Check(GOOD, "The floor is in view", mounting or "The feet stand on it.")
    title = "The floor is in view, but not here" if has_plane else "The floor is not in view here"
    return Check(DOUBTFUL if has_plane else BAD, title, "Someone lying here could go unseen.")


def _mounting(sensor: Sensor | None, floor_z: float | None) -> str:
    if not sensor:
        return ""
    pitch = round(sensor.pitch_deg)
    looks = f"looks {abs(pitch)}° {'down' if pitch > 0 else 'up'}" if pitch else "is level"
    if floor_z is None:
        return f"The sensor {looks}."
    return f"The sensor {looks}, {sensor.position[2] - floor_z:.1f} m above it."
