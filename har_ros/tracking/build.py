"""Telling two people apart by the lengths of their bones."""

from collections.abc import Sequence

import numpy as np

from har_ros.skeleton import Floats
from har_ros.skeleton import Joint as J
from har_ros.tracking.posture import SITTING, STANDING, postures

_BONES = np.array(
    [
        (J.HEAD, J.NECK),
        (J.LEFT_SHOULDER, J.RIGHT_SHOULDER),
        (J.LEFT_SHOULDER, J.LEFT_HIP),
        (J.RIGHT_SHOULDER, J.RIGHT_HIP),
        *((root, root + 1) for root in (J.LEFT_SHOULDER, J.RIGHT_SHOULDER)),
        *((root, root + 1) for root in (J.LEFT_ELBOW, J.RIGHT_ELBOW)),
        *((root, root + 1) for root in (J.LEFT_HIP, J.RIGHT_HIP, J.LEFT_KNEE, J.RIGHT_KNEE)),
    ]
)
_LEAST_BONES = 6
#: One person's bones differ by this share, plus a multiple of what they did while in view.
_USUAL_CHANGE, _WOBBLE_FACTOR, _MOST_CHANGE = 0.07, 1.5, 0.2


def is_someone_else(earlier: Sequence[Floats], body: Floats, *, same_sensor_id: bool) -> bool:
    """Whether a levelled body `(20, 3)` is built unlike the one seen in some earlier frames.

    Sensors misjudge the bones of someone who bends or lies, so then the answer is no.
    """
    bodies = np.array([*earlier, body])
    if set(postures(bodies[-2:])) not in ({STANDING}, {SITTING}):
        return False
    lengths = np.linalg.norm(bodies[:, _BONES[:, 0]] - bodies[:, _BONES[:, 1]], axis=-1)
    lengths = lengths[:, ~np.isnan(lengths).any(0)]
    if lengths.shape[1] < _LEAST_BONES:
        return False
    usual = np.median(lengths[:-1], 0)
    *wobbles, change = (np.abs(lengths - usual).sum(1) / max(usual.sum(), 1e-6)).tolist()
    allowed = _MOST_CHANGE
    if len(wobbles) > 2 and not same_sensor_id:
        allowed = min(_USUAL_CHANGE + _WOBBLE_FACTOR * max(wobbles), _MOST_CHANGE)
    return bool(change > allowed)
