"""Telling a fall from getting down on purpose.

Someone who means to get down brakes in a crouch, with their weight over their feet, and takes the
rest of the way in a second movement. A fall is one movement that only the floor stops. Peak speed
cannot tell the two apart, since a squat is as fast as many a fall; the height lost on the way
*into* the floor, against the time that it took, can.

Lengths without a unit are in statures, and heights are above the person's floor.
"""

from typing import NamedTuple

import numpy as np

from har_ros.recognition.safety.observing.descent import FRESH_S, LEAST_DROP, SPEED_SPAN_S, Descent
from har_ros.recognition.safety.observing.history import History
from har_ros.recognition.safety.observing.records import Fall
from har_ros.recognition.safety.observing.stance import PLANTED_HAND, PLANTED_KNEE, TALL
from har_ros.skeleton import to_ns

#: The confidence of someone lost on the way down, too fast to have stopped, and merely low.
UNSTOPPABLE, DOUBTFUL = 0.4, 0.3
_SLOW, _LOST_AFTER_LANDING = 0.5, 0.6
#: The trunk must have come down to below this height to be worth judging.
_HIGHEST_TRUNK = 0.36
_LEAST_RESHAPING = 0.05
#: The head is further than this above the middle of a trunk that is sitting up.
_UPRIGHT_HEAD = 0.18
#: The body must stay down for most of this time. The bottom of a squat or a reach is shorter.
_SETTLE_S = 0.75
#: The height that people lose on purpose in a given time: at once, and then in each second.
_UNHURRIED_TRUNK, _UNHURRIED_HIPS = (0.1, 0.26), (0.09, 0.36)
_STANDING_TRUNK, _LYING_CHEST, _SEATED_HIPS = 0.55, 0.22, 0.13
#: From a tenth to nine tenths of the way down. A quicker fall shows in its haste.
_SLOW_FALL_S = (1.0, 2.4)


class _Rest(NamedTuple):
    """The heights at which a body has settled, and how far it is from being above its feet."""

    head: float
    trunk: float
    hips: float
    feet: float
    high_hand: float
    knees: float
    trunk_off_feet: float
    hips_off_feet: float

    @classmethod
    def of(cls, descent: Descent, settled: slice) -> "_Rest":
        rows = descent.points[..., 2], descent.high_hand, descent.knees, -descent.off_feet
        series = np.sort(np.vstack(rows)[:, settled])
        # High enough that a body which only passes through does not count.
        values = series[:, round(0.7 * (series.shape[1] - 1))]
        values[-2:] *= -1
        return cls(*values.tolist())


def judge(history: History, *, vanished: bool) -> Fall | None:
    """The fall that this person has just had, if any. `vanished`: no more of it will be seen."""
    descent = _descent(history, vanished)
    if descent is None:
        return None
    # A body that sinks upright or unchanged is on stairs, or seen by a sensor that tips up.
    upright = descent.head[-1] - descent.trunk[-1] > _UPRIGHT_HEAD
    if descent.head[-1] - descent.feet[-1] > TALL or (
        upright and descent.reshaping < _LEAST_RESHAPING
    ):
        return None
    first = int(np.searchsorted(descent.times_s, -(SPEED_SPAN_S if vanished else _SETTLE_S)))
    if not vanished and descent.times_s[first] > -_SETTLE_S / 2:
        return None  # They have only just come back into view.

    rest = _Rest.of(descent, slice(first, None))
    haste = descent.haste(descent.trunk, rest.trunk, *_UNHURRIED_TRUNK)
    chest, on_all_fours = _chest(descent, rest), _on_all_fours(descent, rest, haste)
    margin = max(_lying(descent, rest, chest, haste), _seated(descent, rest, haste), on_all_fours)
    trunk_seen = history.measurements[-1].trunk_seen
    ending = "ended on hands and knees" if margin == on_all_fours else _ending(descent, trunk_seen)
    if margin > 0:
        confidence = _LOST_AFTER_LANDING if vanished else 0.7 + 0.3 * min(margin, 1)
    elif _toppled_slowly(descent, rest, chest):
        confidence, ending = _SLOW, f"went down slowly, and {ending}"
    elif vanished and _past_stopping(descent):
        confidence, ending = UNSTOPPABLE, "was lost from view before landing"
    elif vanished and _bound_for_floor(descent):
        confidence, ending = DOUBTFUL, "was lost from view on the way down, and not seen again"
    else:
        return None
    start, landing, stature_m = descent.start, descent.landing, history.before_descent.stature_m
    return Fall(
        descent.end_ns + to_ns(descent.times_s[start]),
        descent.end_ns + to_ns(descent.times_s[landing]),
        round(confidence, 2),
        float(descent.head[start] - descent.head[start:].min()) * stature_m,
        float(descent.speeds(descent.head)[start:].max()) * stature_m,
        ending,
    )


def _descent(history: History, vanished: bool) -> Descent | None:
    """None unless the person has come down far enough, and lately enough, to have fallen."""
    last = history.measurements[-1]
    if not (vanished or history.has_dropped(LEAST_DROP * last.stature_m)):
        return None
    before = history.before_descent
    floor_z, stature_m = before.floor.z, before.stature_m
    if before.floor.guessed and before.chest_z - before.trunk_z < 0.08 * stature_m:
        # Only ever seen lying, so nothing tells the floor but where they come to rest.
        upside_down = before.hips_z - before.trunk_z > 0.1 * stature_m
        if upside_down or before.hips_z - last.hips_z < LEAST_DROP * stature_m:
            return None
        floor_z = last.trunk_z - 0.06 * stature_m
    if not vanished and history.highest_lately_z - floor_z > _HIGHEST_TRUNK * stature_m:
        return None
    return Descent.of(history.numbers(stature_m), floor_z, stature_m)


def _chest(descent: Descent, rest: _Rest) -> float:
    """Lying on the floor puts the chest at 0.1, a crouch or a sofa at 0.3."""
    chest = (rest.head + rest.trunk) / 2
    # A small error in the tilt misplaces the floor in proportion to the way travelled, so toppling
    # earns some room. So do legs far below the floor, where trackers hang those of someone on it.
    if rest.head - rest.trunk < _UPRIGHT_HEAD:
        chest -= 0.12 * min(descent.travel, 1)
    return chest - 0.4 * min(max(-rest.feet - 0.15, 0), 0.15)


# Each of these three gives the case for one way to land: above 0 a fall, at 1 a clear one.


def _lying(descent: Descent, rest: _Rest, chest: float, haste: float) -> float:
    start = descent.start
    if descent.feet[start] > 0.15 and descent.head[start] - descent.trunk[start] < 0.1:
        haste *= 1.3  # Nobody gets out of bed lying flat.
    off_feet = max(rest.trunk_off_feet - 0.15, descent.travel - 0.35, 0.14 - chest)
    return min(
        (_LYING_CHEST - chest) / 0.08, (haste - 1 - 5 * max(chest - 0.16, 0)) / 0.5, off_feet / 0.05
    )


def _seated(descent: Descent, rest: _Rest, haste: float) -> float:
    """Hips on the floor are at 0.06 and away from the feet; in a squat, at 0.15 and over them."""
    hips_haste = descent.haste(descent.hips, rest.hips, *_UNHURRIED_HIPS)
    if descent.hand_went_first(rest.hips):
        hips_haste *= 0.75
    return min(
        (_SEATED_HIPS - rest.hips) / 0.08,
        (min(haste, hips_haste) - 1 - 3 * max(rest.hips - 0.08, 0)) / 0.3,
        (min(rest.trunk_off_feet, rest.hips_off_feet) - 0.18) / 0.1,
    )


def _on_all_fours(descent: Descent, rest: _Rest, haste: float) -> float:
    """Knees and hands are on the floor, and the trunk is level, ahead of the feet and still."""
    if np.isnan(rest.knees + rest.high_hand):
        return -np.inf
    return min(
        (PLANTED_KNEE - rest.knees) / 0.05,
        (PLANTED_HAND - rest.high_hand) / 0.05,
        (0.12 - (rest.head - rest.trunk)) / 0.05,
        (rest.hips - 0.17) / 0.05,
        (rest.trunk_off_feet - 0.25) / 0.1,
        (haste - 1.3) / 0.5,
        (0.1 - descent.drift) / 0.05,
    )


def _toppled_slowly(descent: Descent, rest: _Rest, chest: float) -> bool:
    """Whether they went from standing to the floor off balance, without slowing half-way down."""
    # Without the legs and hands, sitting down there with care looks the same.
    seated = rest.hips < _SEATED_HIPS and not np.isnan(rest.knees + rest.high_hand)
    seated = seated and not descent.hand_went_first(rest.hips)
    if not (seated or chest < _LYING_CHEST) or descent.trunk.max() < _STANDING_TRUNK:
        return False
    rows = descent.passing(rest.trunk, (0.1, 0.5, 0.9))
    if rows is None:
        return False
    high_s, half_s, low_s = descent.times_s[rows]
    return bool(
        _SLOW_FALL_S[0] < low_s - high_s < _SLOW_FALL_S[1]
        and low_s > -FRESH_S
        and low_s - half_s < 1.3 * (half_s - high_s)
        and descent.off_feet[0, rows[1]] > 0.12
    )


def _past_stopping(descent: Descent) -> bool:
    """Whether the person was going down too fast, too low, to have stopped short of the floor."""
    # Who lands from a jump has their feet below where the floor seemed to be.
    floor = min(descent.feet[-1], 0)
    chest = (descent.head + descent.trunk) / 2 - floor
    speed, hips_speed = descent.speeds(chest)[-1], descent.speeds(descent.hips)[-1]
    return bool(
        speed > 0.65
        and descent.off_feet[0, -1] > 0.07
        and chest[-1] - 0.4 * speed < 0.08
        and descent.hips[-1] - floor - 0.25 * hips_speed < 0.15
        and descent.head[-1] - descent.feet[-1] < 0.66
        # The last frame has no neighbour to vouch for it, so the descent must be older.
        and descent.speeds(chest)[-2] > 0.3
    )


def _bound_for_floor(descent: Descent) -> bool:
    """Whether the person was on a quick way to below any seat. A squat may look the same."""
    speeds = descent.speeds(descent.trunk)
    toppling = max(descent.off_feet[0, -1] - 0.15, 0)
    return bool(
        speeds[:-1][descent.times_s[:-1] > -0.5].max(initial=0) > 0.3
        and max(speeds[-1], descent.speeds(descent.head)[-1]) > 0.1
        and descent.trunk[-1] < 0.56
        and descent.trunk[descent.start] - descent.trunk[-2] > LEAST_DROP / 2
        and descent.trunk[-1] - 0.25 * speeds[-1] - 0.5 * toppling < 0.33
    )


def _ending(descent: Descent, trunk_seen: bool) -> str:
    """How they lie. One who lands on their hips and is still going over has not ended sitting."""
    if not trunk_seen:
        return "ended on the floor"
    head = descent.head[-1] - SPEED_SPAN_S * max(descent.speeds(descent.head)[-1], 0)
    return (
        f"ended {'sitting' if head - descent.trunk[-1] > _UPRIGHT_HEAD else 'lying'} on the floor"
    )
