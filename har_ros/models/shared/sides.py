"""Which label a mirrored example gets, so that mirroring never merges left with right."""

import re
from collections.abc import Sequence

import numpy as np

from har_ros.models.shared.descriptor import BLOCKS, describe_windows, draw_waves
from har_ros.models.shared.examples import by_label
from har_ros.models.shared.trace import Trace, mirror, sample
from har_ros.skeleton import Floats, Motion

_SIDE = re.compile(r"(?<![a-z])(left|right)(?![a-z])")
_MOST_CLIPS = 30
_CLIP_SHARES = np.linspace(0, 1, 64)
#: A twin lies this near to the mirror image, against the spread of a label's own examples.
_TWIN_RATIO = 0.7
_LEAST_SPREAD = 0.1


def mirror_labels(clips: Sequence[Motion]) -> dict[str, str | None]:
    """For each label, sorted, the label of its mirror image: itself, its twin, or None.

    Names that say left or right decide. Other twins, such as `jab` and `cross` or those of another
    language, are found in the data: each is the other's mirror image, and not its own. A label
    with a side but no certain twin gets None, and so no mirrored copies.
    """
    groups = by_label(clips)
    twins: dict[str, str | None] = {label: label for label in groups}
    plain = {label.casefold(): label for label in groups}
    unnamed = []
    for folded, label in plain.items():
        swapped = _SIDE.sub(lambda side: "left" if side[0] == "right" else "right", folded)
        if swapped == folded:
            unnamed.append(label)
        else:
            twins[label] = plain.get(swapped)
    if len(unnamed) > 1:
        ratios = _twin_ratios([groups[label] for label in unnamed])
        near = np.minimum(ratios, ratios.T) < _TWIN_RATIO
        for one in np.flatnonzero(near.any(1)):
            other = near[one].argmax()
            certain = near[one].sum() == near[other].sum() == 1
            twins[unnamed[one]] = unnamed[other] if certain else None
    return twins


def _twin_ratios(groups: list[list[Motion]]) -> Floats:
    """How far each label's mirror image is from each label; infinite unless side parts the two."""
    waves = draw_waves(np.random.default_rng(0))
    parts = []
    for clips in groups:
        traces = map(Trace.of_motion, clips[:: -(-len(clips) // _MOST_CLIPS)])
        windows = np.array([sample(trace, trace.times_s[-1] * _CLIP_SHARES) for trace in traces])
        parts.append(np.array([describe_windows(w, waves) for w in (windows, mirror(windows))]))
    everything = np.concatenate(parts, 1)
    for block, share in BLOCKS:
        scale = np.sqrt(share / (everything[..., block].var((0, 1)).sum() + 1e-6))
        for part in parts:
            part[..., block] *= scale
    own, mirrored = np.array([part.mean(1) for part in parts]).swapaxes(0, 1)
    spread = np.array([part[0].var(0, ddof=part.shape[1] > 1).sum() for part in parts])
    # Means of few examples lie apart by chance alone, so that much is not counted.
    chance = spread / [part.shape[1] for part in parts]
    across = np.square(mirrored[:, None] - own).sum(-1) - chance[:, None] - chance
    apart = np.square(own[:, None] - own).sum(-1) - chance[:, None] - chance
    sidedness = np.diag(across)
    gap = np.minimum(apart, np.minimum(sidedness[:, None], sidedness))
    usual = np.maximum((spread[:, None] + spread) / 2, _LEAST_SPREAD)
    return np.where(gap > np.maximum(2 * across, usual / 2), across / usual, np.inf)
