"""What both measures do with a series of frames."""

import numpy as np

from har_ros.skeleton import Booleans, Floats

STEP_S = 0.1
#: Nothing is measured across a longer gap between frames.
_LONGEST_GAP_S = 0.35


def sampled(times_s: Floats, points: Floats) -> Floats:
    """Points `(T, D)` at every `STEP_S` from 0, whatever the frame rate. NaN in gaps."""
    grid_s = np.arange(0, times_s.max(initial=0), STEP_S)
    seen = ~np.isnan(points).any(1)
    times_s, points = times_s[seen], points[seen]
    if not seen.any():
        return np.full((len(grid_s), points.shape[1]), np.nan)
    values = np.column_stack([np.interp(grid_s, times_s, axis) for axis in points.T])
    gaps_s = np.diff(times_s, prepend=-np.inf, append=np.inf)
    values[gaps_s[times_s.searchsorted(grid_s, "right")] > _LONGEST_GAP_S] = np.nan
    return values


def runs(flags: Booleans) -> list[list[int]]:
    """The first index of each run of true flags, and the one after its last."""
    return list(np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist())
