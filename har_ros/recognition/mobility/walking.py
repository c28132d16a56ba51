"""Walking speed as clinicians take it: on the straight, without the start and the stop."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from har_ros.recognition.mobility.series import STEP_S, runs, sampled
from har_ros.skeleton import NS_PER_S, Booleans, Floats, Integers, Joint, mid_hip
from har_ros.tracking.posture import BENDING, STANDING, postures

#: Speeds are taken over about a stride, which cancels the sway of the hips.
_STRIDE_STEPS = 10
_SLOWEST_M_S, _FASTEST_M_S = 0.15, 2.2
#: A step of the hips faster than this is the tracker's.
_JUMP_M_S = 4.0
#: The way from end to end of a stride, as a share of the way through its middle.
_STRAIGHT = 0.95
#: A walk is under way between the first and the last stride at this share of its median speed.
_UNDER_WAY = 0.85
#: Less at a stretch is a step aside, or someone who sits down.
_LEAST_WAY_M = 1.0
#: A foot that bears weight stands still. If it seems to slide, the sensor itself moves.
_MOST_SLIDE_M_S = 0.2
#: A foot is planted for at least this much of a walk, and for so many steps at a time.
_PLANTED_PERCENT, _STANCE_STEPS = 35, 2


def walking_speed_m_s(stamps_ns: Integers, bodies: Floats, floor_z: float | None) -> float | None:
    """The mean speed of the hips over the steady walking in levelled `bodies`, `(T, 20, 3)`.

    None unless a metre of it was seen at a stretch.
    """
    times_s = (stamps_ns - stamps_ns[:1]) / NS_PER_S
    hips = sampled(times_s, mid_hip(bodies)[:, :2])
    if len(hips) <= _STRIDE_STEPS or np.hypot(*np.ptp(hips, axis=0)) < _LEAST_WAY_M:
        return None
    strides = sliding_window_view(hips, _STRIDE_STEPS + 1, axis=0).swapaxes(1, 2)
    ways = strides[:, -1] - strides[:, 0]
    speeds_m_s = np.hypot(*ways.T) / (_STRIDE_STEPS * STEP_S)
    steady = _under_way(speeds_m_s, (speeds_m_s > _SLOWEST_M_S) & _is_straight(strides))
    if not steady.any():
        return None
    speed_m_s = float(speeds_m_s[steady].mean())
    stances = postures(bodies[times_s.searchsorted(np.flatnonzero(steady) * STEP_S)], floor_z)
    on_foot = stances.count(STANDING) + stances.count(BENDING) > len(stances) / 2
    slides = abs(_slide_m_s(times_s, bodies, ways, steady)) > _MOST_SLIDE_M_S
    return speed_m_s if on_foot and not slides and speed_m_s <= _FASTEST_M_S else None


def _is_straight(strides: Floats) -> Booleans:
    """Also false for a stride with a gap or a jump."""
    corners = strides[:, :: _STRIDE_STEPS // 2]
    way_m = np.linalg.norm(corners[:, -1] - corners[:, 0], axis=-1)
    smooth = _steps_m(strides).max(1) < _JUMP_M_S * STEP_S
    return smooth & (way_m > _STRAIGHT * _steps_m(corners).sum(1))


def _steps_m(paths: Floats) -> Floats:
    return np.linalg.norm(np.diff(paths, axis=1), axis=-1)


def _under_way(speeds_m_s: Floats, walking: Booleans) -> Booleans:
    steady = np.zeros_like(walking)
    for first, end in runs(walking):
        run_m_s = speeds_m_s[first:end]
        fast = first + np.flatnonzero(run_m_s >= _UNDER_WAY * np.median(run_m_s))
        kept = slice(fast[0], fast[-1] + 1)
        lasted_s = (fast[-1] - fast[0] + _STRIDE_STEPS) * STEP_S
        steady[kept] = speeds_m_s[kept].mean() * lasted_s >= _LEAST_WAY_M
    return steady


def _slide_m_s(times_s: Floats, bodies: Floats, ways: Floats, steady: Booleans) -> float:
    """How fast a planted foot seems to move along the way. NaN if the ankles are not seen."""
    ankles = [sampled(times_s, bodies[:, j, :2]) for j in (Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE)]
    middles = np.flatnonzero(steady) + (_STRIDE_STEPS - _STANCE_STEPS) // 2
    ahead = ways[steady] / np.hypot(*ways[steady].T)[:, None]
    along_m = np.minimum(
        *(((a[middles + _STANCE_STEPS] - a[middles]) * ahead).sum(1) for a in ankles)
    )
    seen_m = along_m[~np.isnan(along_m)]
    if not len(seen_m):
        return np.nan
    return float(np.percentile(seen_m, _PLANTED_PERCENT)) / (_STANCE_STEPS * STEP_S)
