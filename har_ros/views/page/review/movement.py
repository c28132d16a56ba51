"""How many people are in view and how much they move, a few times a second."""

import numpy as np

from har_ros.skeleton import CORE_COUNT, NS_PER_S, Floats
from har_ros.views.page.review.store import CHUNK_NS, Chunk

STEP_NS = NS_PER_S // 4
#: Slower than this is the tracker's noise, or fidgeting.
MOVING_CM_S = 15
_STEPS = CHUNK_NS // STEP_NS
#: Poses are compared over this many steps, in which movement adds up and noise does not.
_APART = 2


class MovementMeter:
    """Takes the chunks of a recording in order."""

    def __init__(self) -> None:
        self._poses: dict[tuple[int, int], Floats] = {}

    def measure(self, chunk: Chunk) -> tuple[list[int], list[int]]:
        """For each step: the most people in view (-1 without frames), and their speed in cm/s."""
        first, ids = chunk.slot * _STEPS, chunk.column("ids")
        steps = (chunk.times_ns // STEP_NS).tolist()
        people, speeds = [-1] * _STEPS, [0] * _STEPS
        rows_of: dict[tuple[int, int], list[int]] = {}
        keys = ((step, person) for step, own in zip(steps, ids, strict=True) for person in own)
        for row, key in enumerate(keys):
            rows_of.setdefault(key, []).append(row)
        for step, own in zip(steps, ids, strict=True):
            people[step - first] = max(people[step - first], len(own))
        core = chunk.joints[:, :CORE_COUNT]
        seen_cm = np.where(core[..., 3:] == 2, core[..., :3] / 10, np.nan)
        self._poses = {key: pose for key, pose in self._poses.items() if key[0] >= first - _APART}
        for (step, person), rows in rows_of.items():
            pose = self._poses[step, person] = seen_cm[rows].sum(0) / len(rows)
            # A slow source leaves steps without a frame.
            if (
                before := self._poses.get(
                    (step - _APART, person), self._poses.get((step - _APART - 1, person))
                )
            ) is not None:
                # The second fastest joint, since one alone is often a glitch.
                moved_cm = sorted(np.fmax(np.square(pose - before).sum(1), 0).tolist())[-2] ** 0.5
                speed = round(moved_cm * NS_PER_S / (_APART * STEP_NS))
                speeds[step - first] = max(speeds[step - first], speed)
        return people, speeds
