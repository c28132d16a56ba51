"""The clips of a set that a model has never seen, each between two pauses, and what they hold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from har_ros.evaluation.pretraining.made_up import BACKWARDS
from har_ros.evaluation.pretraining.timing import stretches
from har_ros.evaluation.vocabulary import MAIN_LABELS, OTHER, our_label
from har_ros.models.shared.trace import Trace
from har_ros.skeleton import Bodies, Motion, to_ns

_PAUSE_S, _PAUSE_RATE_HZ, _JITTER_M = 2.0, 15, 0.003
#: In the sets of falls, the daily clips' names give the person and the activity.
_DAILY_CLIP = r"no-fall/(?:person|hdm05-)(\d?)-?(lie-down|pick-up|sit|squat|walk)-s?(\d)"
_DAILY_LABELS = {"lie-down": "lie_down", "pick-up": "pick_up", "sit": "sit_down", "walk": "walk"}


class Trial(NamedTuple):
    """One clip.

    Attributes:
        motion: With its pauses. Its one span has the set's own label.
        truth: The events that it should give, in order; none if it is untaught.
        is_odd: Whether the person's number is. Settings are chosen on those who are.
    """

    motion: Motion
    truth: tuple[str, ...]
    is_odd: bool


def trials_of(set_name: str, motions: Iterable[Motion]) -> Iterator[Trial]:
    """A trial for each clip whose label is clear."""
    for clip in (clip for motion in motions for clip in motion.clips() if len(clip) > 2):
        if not set_name.startswith("falls"):
            label, person = our_label(set_name, clip.spans[0].label), clip.subject.split(":")[1]
            label = "walk" if label == "carry" else label
            truth: tuple[str, ...] = (label,) if label in MAIN_LABELS else ()
        elif named := re.search(_DAILY_CLIP, clip.name):
            label, person = _DAILY_LABELS.get(named[2], OTHER), named[1] or named[3]
            clip, truth = clip.labelled(named[2]), _there_and_back(label, clip)
        else:
            continue
        if label:
            yield Trial(between_pauses(clip), truth, int(person) % 2 == 1)


def between_pauses(clip: Motion) -> Motion:
    """The clip with its first and last pose held, as a tracker shows someone who keeps still."""
    count = round(_PAUSE_S * _PAUSE_RATE_HZ)
    steps_ns = np.arange(1, count + 1) * to_ns(1 / _PAUSE_RATE_HZ)
    random = np.random.default_rng(0)

    def held(row: int) -> Bodies:
        pose = clip.bodies[np.full(count, row)]
        jitter_m = random.normal(0, _JITTER_M, pose.positions.shape).astype(np.float32)
        return replace(pose, positions=pose.positions + jitter_m)

    stamps_ns = clip.stamps_ns[0] - steps_ns[::-1], clip.stamps_ns, clip.stamps_ns[-1] + steps_ns
    bodies = Bodies.concatenate([held(0), clip.bodies, held(-1)])
    return replace(clip, stamps_ns=np.concatenate(stamps_ns), bodies=bodies)


def _there_and_back(label: str, clip: Motion) -> tuple[str, ...]:
    """Some of these clips go on until the person is up again."""
    if label in ("sit_down", "lie_down") and stretches(BACKWARDS[label], Trace.of_motion(clip)):
        return label, BACKWARDS[label]
    return () if label == OTHER else (label,)
