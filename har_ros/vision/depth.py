"""The range and lean of a body, from an aligned depth picture."""

import numpy as np

from har_ros.skeleton import Floats
from har_ros.vision.landmarks import TRUNK, Landmarks, Mark

#: Wrists are left out: they are thin, and the depth picture often misses them.
_JOINTS = np.array([Mark.NOSE, *TRUNK, *Mark.ELBOW.pair, *Mark.KNEE.pair, *Mark.ANKLE.pair])
#: Each joint is probed a little towards the middle of the trunk, to stay off the body's edge.
_INWARDS = np.array([0, 0.2, 0.2, 0.2, 0.2, 0, 0, 0, 0, 0, 0])[:, None]
_UNDER_SKIN_M = np.array([0, 0.07, 0.07, 0.1, 0.1, 0.04, 0.04, 0.05, 0.05, 0.04, 0.04])
_PATCH = np.mgrid[-1:1.1:0.5, -1:1.1:0.5].reshape(2, -1).T * 0.008
#: Depth cameras mark some unknown pixels with their largest value.
_FURTHEST_M = 20
_FEWEST_JOINTS = 3
#: A joint that is further than this from where the others put it is behind something.
_AGREEMENT_M = 0.15


def measured_depths(depth_m: Floats, marks: Landmarks, offsets_m: Floats) -> Floats | None:
    """`(33,)`: the network's relative depths, shifted and tilted to fit the measured ones.

    None if too little of the body has a depth.
    """
    probes = marks.pixels[_JOINTS] + _INWARDS * (marks.trunk - marks.pixels[_JOINTS])
    patches = (probes[:, None] + _PATCH * marks.crop.side).round().astype(int)
    columns, rows = patches.clip(0, np.array(depth_m.shape[::-1]) - 1).transpose(2, 0, 1)
    samples = depth_m[rows, columns]
    samples = np.sort(np.where((samples > 0) & (samples < _FURTHEST_M), samples, np.inf), 1)
    # What is behind a limb is further than the limb, so take one of the nearer samples.
    skin_m = samples[np.arange(len(samples)), np.isfinite(samples).sum(1) // 3]
    usable = np.isfinite(skin_m) & marks.inside[_JOINTS] & (marks.visibility[_JOINTS] > 0.5)
    if usable.sum() < _FEWEST_JOINTS:
        return None
    ranges_m = (skin_m + _UNDER_SKIN_M - offsets_m[_JOINTS])[usable]
    terms = np.column_stack([np.ones(33), (marks.pixels - marks.trunk) / marks.crop.side])
    known = terms[_JOINTS][usable]
    agreeing = (np.abs(ranges_m - ranges_m[:, None]) < 2 * _AGREEMENT_M).sum(1)
    plane = np.array([ranges_m[agreeing.argmax()], 0, 0])
    for _ in range(4):
        weighted = known.T / (1 + ((ranges_m - known @ plane) / _AGREEMENT_M) ** 2) ** 2
        plane = np.linalg.solve(weighted @ known + np.diag([0, 0.01, 0.01]), weighted @ ranges_m)
    return np.asarray(offsets_m + terms @ plane)
