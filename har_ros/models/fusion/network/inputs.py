"""What the network reads: the pose in each frame, and the steps from place to place."""

import numpy as np

from har_ros.features import BodyFeatures
from har_ros.features.spherical import heading_rad, widthwise
from har_ros.models.shared.channels import NAMES, channels
from har_ros.models.shared.trace import Trace, stand_in_for
from har_ros.skeleton import CORE_COUNT, NS_PER_S, Floats, Integers, mid_hip
from har_ros.skeleton import Joint as J

RATE_HZ = 12.5

_LIMBS = [J.HEAD, J.LEFT_ELBOW, J.LEFT_WRIST, J.RIGHT_ELBOW, J.RIGHT_WRIST]
_LIMBS += [J.LEFT_KNEE, J.LEFT_ANKLE, J.RIGHT_KNEE, J.RIGHT_ANKLE]
#: A pose is bones and distances, then the spherical features of these joints and whether each is
#: lost. The θ, φ and α angles are left out: with them the network does worse on a new tracker.
POSE_SIZE = len(NAMES) + (4 + 1) * len(_LIMBS)
#: A place is the hips' position, and the cosine and sine of the heading. A step is the hips'
#: movement ahead, aside and up, and the turn.
PLACE_SIZE, STEP_SIZE = 5, 4
#: A step longer than this is a tracker's jump, or a gap in time.
_LONGEST_STEP_M = 0.3


def poses_and_places(features: BodyFeatures) -> tuple[Floats, Floats]:
    """`(N, POSE_SIZE)`, whichever way a body faces, and `(N, PLACE_SIZE)`. All are finite."""
    core = features.positions[:, :CORE_COUNT]
    lost = np.isnan(core[..., 0])
    if lost.any():
        core = _with_stand_ins(core, lost)
    heading = heading_rad(widthwise(core))[:, None]
    radius_m, polar, azimuth = features.spherical[:, _LIMBS].transpose(2, 0, 1)
    azimuth, level = azimuth - heading, np.sin(polar)
    rows = np.concatenate(
        [
            channels(core[:, None])[0],
            *(radius_m, np.cos(polar), level * np.cos(azimuth), level * np.sin(azimuth)),
            lost[:, _LIMBS],
            mid_hip(core),
            *(np.cos(heading), np.sin(heading)),
        ],
        1,
    )
    rows[np.isnan(rows)] = 0
    return rows[:, :POSE_SIZE], rows[:, POSE_SIZE:]


def resampled(stamps_ns: Integers, rows: Floats, times_s: Floats) -> Floats:
    """The rows at times that count from the last stamp. The first and last hold beyond the ends."""
    trace = Trace((stamps_ns - stamps_ns[-1]) / NS_PER_S, rows[:, None])
    return trace.at(times_s)[:, 0]


def steps(places: Floats) -> Floats:
    """Places `(B, T, PLACE_SIZE)` at `RATE_HZ` as the step to each, `(B, T, STEP_SIZE)`."""
    moved = places[:, 1:, :3] - places[:, :-1, :3]
    moved = np.minimum(np.maximum(moved, -_LONGEST_STEP_M), _LONGEST_STEP_M)
    facing = places[..., 3] + 1j * places[..., 4]
    along = (moved[..., 0] + 1j * moved[..., 1]) * facing[:, 1:].conj()
    turn = (facing[:, 1:] * facing[:, :-1].conj()).imag
    result = np.zeros((*places.shape[:2], STEP_SIZE), np.float32)
    for column, values in enumerate((along.real, along.imag, moved[..., 2], turn)):
        result[:, 1:, column] = values
    return result


def _with_stand_ins(core: Floats, lost: np.ndarray) -> Floats:
    core = core.copy()
    for pattern in np.unique(lost[lost.any(1)], axis=0):
        rows = (lost == pattern).all(1)
        bodies = core[rows]
        if pattern[J.TORSO]:
            bodies[:, J.TORSO] = bodies[:, ~pattern].sum(1) / max((~pattern).sum(), 1)
        stand_in_for(bodies, set(np.flatnonzero(pattern).tolist()))
        core[rows] = bodies
    return core
