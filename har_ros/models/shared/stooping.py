"""Made-up bows, squats and ducks, and the reach for the floor that they are taken for."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from har_ros.models.shared.arms import chest_axes
from har_ros.models.shared.trace import Trace
from har_ros.skeleton import Floats
from har_ros.skeleton import Joint as J
from har_ros.skeleton import quaternions as quat

_RATE_HZ = 25
_KNEES, _HIPS = [J.LEFT_KNEE, J.RIGHT_KNEE], [J.LEFT_HIP, J.RIGHT_HIP]
_ANKLES, _SHOULDERS = [J.LEFT_ANKLE, J.RIGHT_ANKLE], [J.LEFT_SHOULDER, J.RIGHT_SHOULDER]


def stoop(body: Trace, random: Generator, *, reaching: bool) -> Trace:
    """Down and up again. Unless `reaching`, the hands stay at the thighs or in front."""
    times_s = np.arange(0, length_s := random.uniform(1.6, 4), 1 / _RATE_HZ)
    before = body.at(body.times_s[0] + times_s)
    depth = np.minimum(np.sin(np.pi * times_s / length_s) ** 2 * random.uniform(1, 1.6), 1)
    left = -chest_axes(before[:1])[0, 1]

    def tipped(ends: Sequence[int], starts: Sequence[int], forward_rad: float) -> Floats:
        turn = quat.about(left, forward_rad * depth)[:, None]
        return quat.rotate(turn, before[:, ends] - before[:, starts].mean(1, keepdims=True))

    standing = (before[0, _HIPS, 2] - before[0, _KNEES, 2]).min() > 0.3
    squat = random.uniform(0.3, 1) * (random.random() < 0.55) * standing
    if reaching:
        trunk_rad = random.uniform(1.45, 1.9) - 0.75 * squat - 0.5 * (not standing)
    else:
        trunk_rad = random.uniform(0.1, 0.8) if squat else random.uniform(0.4, 1.4)
    result = before.copy()
    for ankle, knee, hip in zip(_ANKLES, _KNEES, _HIPS, strict=True):
        result[:, [knee]] = result[:, [ankle]] + tipped([knee], [ankle], 0.8 * squat)
        result[:, [hip]] = result[:, [knee]] + tipped([hip], [knee], -1.5 * squat - 0.2 * standing)
    upper = list(range(J.LEFT_HIP))
    result[:, upper] = result[:, _HIPS].mean(1, keepdims=True) + tipped(upper, _HIPS, trunk_rad)

    # Negative angles swing a hanging arm forward.
    arm_rad = random.uniform(-1.6, 0.1) if squat else trunk_rad * random.uniform(0.5, 1)
    forearm_rad = (
        min(arm_rad - random.uniform(0, 1.4), -0.8) if squat else arm_rad - random.uniform(0, 0.6)
    )
    for order, shoulder in enumerate(random.permutation(_SHOULDERS)):
        angles_rad = arm_rad, forearm_rad
        if reaching and (order == 0 or random.random() < 0.5):
            angles_rad = random.uniform(-0.4, 0.15), random.uniform(-0.4, 0.1)
        for joint, angle_rad in enumerate(angles_rad, shoulder):
            result[:, [joint + 1]] = result[:, [joint]] + tipped([joint + 1], [joint], angle_rad)
    return Trace(times_s, result)
