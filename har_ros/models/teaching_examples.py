"""Which examples a model can be taught from."""

import logging
from collections.abc import Sequence

import numpy as np

from har_ros.errors import ModelError
from har_ros.models.shared.examples import check_examples
from har_ros.models.shared.trace import Trace
from har_ros.skeleton import UNKNOWN, Motion
from har_ros.text import printable

MIN_EXAMPLES = 2
_MIN_EXAMPLE_S = 0.3
#: Someone who stands and waits sways by a few centimetres.
_MIN_MOVEMENT_M = 0.1
_MOST_MOMENTS = 2000


def usable_clips(label: str, examples: Sequence[Motion]) -> list[Motion]:
    """The examples as clips of `label`. One is enough for `unknown`, which may be a held pose."""
    clips = [clip for example in examples for clip in _clips_of(label, example)]
    least = 1 if label == UNKNOWN else MIN_EXAMPLES
    if len(clips) < least:
        raise ModelError(
            f"teaching needs at least {least} examples, and five is better; got {len(clips)}"
        )
    check_examples(clips)
    return clips if label == UNKNOWN else _moving(clips)


def _clips_of(label: str, example: Motion) -> list[Motion]:
    if marked := [clip for clip in example.clips() if clip.label == label]:
        return marked
    if len({span.label for span in example.spans}) > 1:
        raise ModelError(f"{example.name} has several activities, and none is '{label}'")
    if not len(example) or example.duration_s < _MIN_EXAMPLE_S:
        raise ModelError(f"{example.name or 'an example'} lasts under {_MIN_EXAMPLE_S} s")
    return [clip.labelled(label) for clip in example.clips() or [example]]


def _moving(clips: list[Motion]) -> list[Motion]:
    """A label learned from someone at rest would be given to everyone at rest."""
    still = [clip for clip in clips if _movement_m(clip) < _MIN_MOVEMENT_M]
    if still:
        fault = (
            f"{len(still)} of {len(clips)} examples show no movement, such as "
            f"{still[0].name or 'an unnamed one'}"
        )
        if 2 * len(still) >= len(clips):
            raise ModelError(f"{fault}; start at rest, do the activity, and come back to rest")
        logging.getLogger(__name__).warning("har: %s; they are left out", printable(fault))
    return [clip for clip in clips if clip not in still]


def _movement_m(clip: Motion) -> float:
    """The farthest that a joint gets from its usual place, but for jumps of a frame or two."""
    moments_s = np.linspace(0, clip.duration_s, min(len(clip), _MOST_MOMENTS))
    poses = np.median(Trace.of_motion(clip).at(moments_s[:, None] + np.linspace(-0.1, 0.1, 7)), 1)
    return float(np.linalg.norm(poses - np.median(poses, 0), axis=-1).max())
