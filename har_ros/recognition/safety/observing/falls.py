"""Telling a fall from getting down on purpose.

Someone who means to get down brakes in a crouch, with their weight over their feet, and takes the
rest of the way in a second movement. A fall is one movement that only the floor stops. Peak speed
cannot tell the two apart, since a squat is as fast as many a fall; the height lost on the way
*into* the floor, against the time that it took, can.

Lengths without a unit are in statures, and heights are above the person's floor.
"""

import numpy as np

from har_ros.recognition.safety.observing.descent import (
    LEAST_DROP,
    SPEED_SPAN_S,
    WINDOW_NS,
    Descent,
)
from har_ros.recognition.safety.observing.person_state import TALL, PersonState
from har_ros.recognition.safety.observing.records import Fall
from har_ros.skeleton import to_ns

#: The trunk must have come down to below this height to be worth judging.
_HIGHEST_TRUNK = 0.3
_LEAST_RESHAPING = 0.05
#: The head is further than this above the middle of a trunk that is sitting up.
_UPRIGHT_HEAD = 0.18
#: The body must stay down for most of this time. The bottom of a squat or a reach is shorter.
_SETTLE_S = 0.65
#: The height that people lose on purpose in a given time: at once, and then in each second.
_UNHURRIED_TRUNK, _UNHURRIED_HIPS = (0.075, 0.25), (0.09, 0.36)


def judge(state: PersonState, *, vanished: bool = False) -> Fall | None:
    """The fall that this person has just had, if any. `vanished`: no more of it will be seen."""
    if not state.looks:
        return None
    last = state.looks[-1]
    recent = [look for look in state.looks if last.stamp_ns - look.stamp_ns <= WINDOW_NS]
    top_z = max(look.trunk_z for look in recent)
    # Trackers lose the legs on the way down, so size and floor are those from before it.
    before = next(look for look in reversed(recent) if look.trunk_z > top_z - 0.08 * look.stature_m)
    floor_z, stature_m = before.floor_z, before.stature_m
    if before.floor_guessed and before.chest_z - before.trunk_z < 0.08 * stature_m:
        # Only ever seen lying, so nothing tells the floor but where they come to rest.
        floor_z = last.trunk_z - 0.06 * stature_m
    if not vanished and (
        top_z - last.trunk_z < LEAST_DROP * stature_m
        or last.trunk_z - floor_z > _HIGHEST_TRUNK * stature_m
    ):
        return None
    descent = Descent.of(state.frames, floor_z, stature_m)
    if descent is None:
        return None
    # A body that sinks upright or unchanged is on stairs, or seen by a sensor that tips up.
    upright = descent.head[-1] - descent.trunk[-1] > _UPRIGHT_HEAD
    if descent.head[-1] - descent.feet[-1] > TALL or (
        upright and descent.reshaping < _LEAST_RESHAPING
    ):
        return None

    margin, ending = _landing(descent, SPEED_SPAN_S if vanished else _SETTLE_S)
    if margin > 0:
        confidence = 0.6 if vanished else 0.7 + 0.3 * min(margin, 1)
    elif vanished and _past_stopping(descent):
        confidence, ending = 0.4, "was lost from view before landing"
    else:
        return None
    start, landing = descent.start, descent.landing
    return Fall(
        descent.end_ns + to_ns(descent.times_s[start]),
        descent.end_ns + to_ns(descent.times_s[landing]),
        round(confidence, 2),
        float(descent.head[start] - descent.head[start:].min()) * stature_m,
        float(descent.speeds(descent.head)[start:].max()) * stature_m,
        ending,
    )


def _landing(descent: Descent, settle_s: float) -> tuple[float, str]:
    """The case for having hit the floor, lying or seated: above 0 a fall, at 1 a clear one."""
    settled = descent.times_s > -settle_s
    series = np.array([descent.head, descent.trunk, descent.hips, descent.feet, -descent.off_feet])
    head, trunk, hips, feet, on_feet = np.quantile(series[:, settled], 0.7, axis=1).tolist()
    haste = descent.haste(descent.trunk, trunk, *_UNHURRIED_TRUNK)

    # Lying on the floor puts the chest at 0.1, a crouch or a sofa at 0.3. A small error in the
    # tilt misplaces the floor in proportion to the way travelled, so toppling earns some room.
    # So do legs far below the floor, where trackers hang those of someone who lies on it.
    chest = (head + trunk) / 2
    flat = head - trunk < _UPRIGHT_HEAD
    if flat:
        chest -= 0.08 * min(descent.travel, 0.7)
    chest -= 0.4 * min(max(-feet - 0.15, 0), 0.15)
    lying = min((0.22 - chest) / 0.08, (haste - 1 - 5 * max(chest - 0.16, 0)) / 0.5)

    # Hips on the floor are at 0.06 and away from the feet; in a squat, at 0.15 and over them.
    # Legs below the floor say the same. Those who sit down on purpose put a hand down first.
    hips_haste = descent.haste(descent.hips, hips, *_UNHURRIED_HIPS)
    if descent.hand_went_first(hips):
        hips_haste *= 0.75
    seated = min(
        (0.13 - hips) / 0.08,
        (min(haste, hips_haste) - 1 - 3 * max(hips - 0.08, 0)) / 0.3,
        (max(-on_feet, -1.5 * feet) - 0.18) / 0.1,
    )
    return max(lying, seated), f"ended {'lying' if flat else 'sitting'} on the floor"


def _past_stopping(descent: Descent) -> bool:
    """Whether the person was going down too fast, too low, to have stopped short of the floor."""
    chest = (descent.head + descent.trunk) / 2
    speed, hips_speed = descent.speeds(chest)[-1], descent.speeds(descent.hips)[-1]
    off_balance = min(descent.off_feet[-1], 0.08)
    return bool(
        speed > 0.65
        and chest[-1] - 0.4 * speed < off_balance
        and descent.hips[-1] - 0.25 * hips_speed < 0.15
        and descent.head[-1] - descent.feet[-1] < 0.66
        # The last frame has no neighbour to vouch for it, so the descent must be older.
        and descent.speeds(chest)[-2] > 0.3
    )
