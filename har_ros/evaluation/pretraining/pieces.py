"""Recordings as pieces in which each frame says which answers are right, model-labelled by rule."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from har_ros.evaluation.pretraining.described import described
from har_ros.evaluation.pretraining.timing import stretches, walking
from har_ros.evaluation.vocabulary import MAIN_LABELS, OTHER, UNCLEAR, our_label
from har_ros.models.shared.trace import Trace
from har_ros.skeleton import NS_PER_S, Integers, Motion

#: The network's classes. A set of them is a number, with a bit for each.
CLASSES = (*MAIN_LABELS, OTHER)
BIT = {label: 1 << index for index, label in enumerate(CLASSES)}
ANYTHING = sum(BIT.values())

_DESCRIBED_SETS = ("accad", "cmu")
#: Nobody can say to the frame when an activity starts, so this close to it either answer is right.
_MARGIN_S = 0.5
_AROUND_S, _LONGEST_S = 2.0, 8.0
_LEAST_FRAMES = 6
#: What may show beside an activity, in a clip of it.
_COMPANIONS = {
    "drink": ("pick_up",),
    "get_up": ("stand_up",),
    "lie_down": ("sit_down",),
    "pick_up": ("pick_up",),
    "eat": ("eat",),
    "phone_call": ("phone_call",),
    "clap": ("clap",),
}


class Piece(NamedTuple):
    """A few seconds that show `label`. `allowed` holds the right classes for each frame."""

    trace: Trace
    allowed: Integers
    label: str


def bits(labels: Iterable[str]) -> int:
    return sum({BIT[label] for label in labels})


def pieces_of(set_name: str, motions: Iterable[Motion]) -> Iterator[Piece]:
    """Each activity with what surrounds it, and all else in short parts."""
    for motion in motions:
        if len(motion) < _LEAST_FRAMES:
            continue
        trace = Trace.of_motion(motion)
        if set_name in _DESCRIBED_SETS:
            sure, possible = described(motion.name)
            yield from labelled(trace, sure, possible)
            continue
        for span in motion.spans:
            start_s, end_s = (
                np.array([span.start_ns, span.end_ns]) - motion.stamps_ns[0]
            ) / NS_PER_S
            rows = _rows(trace, start_s - _MARGIN_S, end_s + _MARGIN_S)
            label = our_label(set_name, span.label)
            label = "walk" if label == "carry" else label
            if rows.stop - rows.start >= _LEAST_FRAMES:
                sure = [label] if label in MAIN_LABELS else []
                possible = list(UNCLEAR.get(set_name, {}).get(span.label, ()))
                yield from labelled(part_of(trace, rows), sure, possible)


def labelled(trace: Trace, sure: Sequence[str], possible: Sequence[str] = ()) -> Iterator[Piece]:
    """The pieces of a clip that holds the `sure` activities somewhere, and may hold others."""
    companions = (other for label in sure for other in _COMPANIONS.get(label, ()))
    allowed = np.full(len(trace.times_s), bits([OTHER, *possible, *companions]))
    strides, travels = walking(trace)
    allowed[travels | ("walk" in sure)] |= BIT["walk"]
    if "walk" in sure or (strides.mean() > 0.5 and not sure):
        allowed[strides] &= ~BIT[OTHER]
    found = [(label, *at) for label in sure if label != "walk" for at in stretches(label, trace)]
    if not found:
        allowed |= bits(sure) & ~BIT["walk"]
    for label, start_s, end_s in found:
        allowed[_rows(trace, start_s - _MARGIN_S, end_s + _MARGIN_S)] |= BIT[label]
    for label, start_s, end_s in found:
        allowed[_rows(trace, start_s, end_s)] = BIT[label]

    first_s, last_s = trace.times_s[[0, -1]]
    around = [(label, start_s - _AROUND_S, end_s + _AROUND_S) for label, start_s, end_s in found]
    for label, start_s, end_s in around or [(OTHER, first_s, last_s)]:
        rows = _rows(trace, start_s, end_s)
        count = int(np.ptp(trace.times_s[rows]) // _LONGEST_S) + 1
        for part in np.array_split(np.arange(rows.start, rows.stop), count):
            rows = slice(part[0], part[-1] + 1)
            walks = label == OTHER and (allowed[rows] == BIT["walk"]).mean() > 0.3
            yield Piece(part_of(trace, rows), allowed[rows], "walk" if walks else label)


def _rows(trace: Trace, start_s: float, end_s: float) -> slice:
    return slice(trace.times_s.searchsorted(start_s), trace.times_s.searchsorted(end_s, "right"))


def part_of(trace: Trace, rows: slice) -> Trace:
    return Trace(trace.times_s[rows] - trace.times_s[rows.start], trace.positions[rows])
