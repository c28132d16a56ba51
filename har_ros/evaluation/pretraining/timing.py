"""Finds when an activity goes on, in a clip that is known to hold it."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import uniform_filter1d

from har_ros.models.shared.arms import chest_axes
from har_ros.models.shared.trace import Trace
from har_ros.skeleton import Booleans, Floats, mid_hip
from har_ros.skeleton import Joint as J

Stretch = tuple[float, float]

_WRISTS = [J.LEFT_WRIST, J.RIGHT_WRIST]
#: A gesture goes on while it is within this share of its fullest, and through gaps this long.
_GESTURE_SHARE = 0.3
_GAPS_S = {"clap": 1.0, "drink": 1.0, "eat": 4.0, "phone_call": 2.0, "wave": 1.0}
#: A rise or a drop runs from this share of the way to the same share short of the end.
_EDGE_SHARE = 0.15
_LEAST_CHANGE_M, _AT_THE_HEAD_M = 0.15, 0.36


def stretches(label: str, trace: Trace) -> list[Stretch]:
    """The start and end of each time that the activity is done. Walking has `walking`."""
    times_s, joints = trace.times_s, smoothed(trace, 0.2)
    if label in _GAPS_S:
        fullness_m = _fullness_m(label, joints)
        top_m = np.percentile(fullness_m, 95)
        full = fullness_m > top_m - max(_GESTURE_SHARE * (top_m - fullness_m.min()), 0.08)
        if label in ("drink", "eat", "phone_call"):
            full &= fullness_m > -_AT_THE_HEAD_M
        return _runs(times_s[full], _GAPS_S[label])
    if label == "throw":
        offsets = joints[:, _WRISTS] - joints[:, [J.NECK]]
        forward = chest_axes(joints.mean(0)[None])[0, 0]
        peak_s = times_s[np.gradient(offsets @ forward, times_s, axis=0).max(1).argmax()]
        return [(peak_s - 0.45, peak_s + 0.45)]
    on_a_seat = label in ("sit_down", "stand_up")
    heights_m = mid_hip(joints)[:, 2] if on_a_seat else joints[:, J.NECK, 2]
    drops, rises = list(_drops(times_s, heights_m)), list(_drops(times_s, -heights_m))
    if label == "pick_up":
        ends_s = [end_s for _, end_s in rises] + [times_s[-1]]
        return [(start, min(end for end in ends_s if end >= low)) for start, low in drops]
    changes = drops if label in ("sit_down", "lie_down") else rises
    return [(start_s - 0.25, end_s + 0.25) for start_s, end_s in changes]


def walking(trace: Trace) -> tuple[Booleans, Booleans]:
    """For each frame, whether the body travels as in a walk, and whether it travels at all."""
    joints = smoothed(trace, 1.0)
    velocities = np.gradient(mid_hip(joints), trace.times_s, axis=0)
    speeds_m_s = np.hypot(velocities[:, 0], velocities[:, 1])
    axes = chest_axes(joints)
    ahead = (axes[:, 0] * velocities).sum(1) > 0.8 * speeds_m_s
    strides = ahead & (axes[:, 2, 2] > 0.9) & (speeds_m_s > 0.35) & (speeds_m_s < 1.7)
    return strides, (speeds_m_s > 0.15) & (axes[:, 2, 2] > 0.5)


def smoothed(trace: Trace, seconds: float) -> Floats:
    frames = max(1, round(seconds / float(np.median(np.diff(trace.times_s)))))
    return np.asarray(uniform_filter1d(trace.positions, frames, 0, mode="nearest"))


def _fullness_m(label: str, joints: Floats) -> Floats:
    wrists = joints[:, _WRISTS]
    if label == "wave":
        return np.minimum(wrists[..., 2].max(1) - joints[:, J.NECK, 2], 0.1)
    apart = wrists[:, :1] - wrists[:, 1:] if label == "clap" else wrists - joints[:, [J.HEAD]]
    return np.asarray(-np.linalg.norm(apart, axis=-1).min(1))


def _runs(times_s: Floats, gap_s: float) -> list[Stretch]:
    parts = np.split(times_s, np.flatnonzero(np.diff(times_s) > gap_s) + 1)
    return [(part[0], part[-1]) for part in parts if len(part) and part[-1] - part[0] > 0.3]


def _drops(times_s: Floats, heights_m: Floats) -> Iterator[Stretch]:
    low_m, high_m = np.percentile(heights_m, [3, 97])
    if high_m - low_m > _LEAST_CHANGE_M:
        shares = (heights_m - low_m) / (high_m - low_m)
        settled = np.flatnonzero((shares < _EDGE_SHARE) | (shares > 1 - _EDGE_SHARE))
        for before in np.flatnonzero(np.diff(shares[settled]) < -0.5):
            yield times_s[settled[before]], times_s[settled[before + 1]]
