"""One spelling for a label that people typed in several ways, such as `Wave` and `wave`."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from har_ros.recordings.notices import warn_once
from har_ros.skeleton import IDLE, UNKNOWN, Motion


def one_spelling(labels: Iterable[str], known: Collection[str] = ()) -> dict[str, str]:
    """What each label is read as: a `known` spelling, or else the plainest among them.

    >>> one_spelling(["Pick up", "pick_up", "Wave"], known=["wave"])
    {'pick_up': 'pick_up', 'Wave': 'wave', 'Pick up': 'pick_up'}
    """
    ranked = sorted(
        set(labels), key=lambda label: (sum(map(str.isupper, label)), " " in label, label)
    )
    chosen = {_key(label): label for label in reversed([*known, IDLE, UNKNOWN, *ranked])}
    spelling = {label: label if label in known else chosen[_key(label)] for label in ranked}
    for typed, label in spelling.items():
        if typed != label:
            warn_once(f"the label {typed!r} is read as {label!r}")
    return spelling


def respelled(motions: Sequence[Motion], known: Collection[str] = ()) -> list[Motion]:
    """The motions with one spelling of each label. `known` are a model's labels."""
    spelling = one_spelling((span.label for motion in motions for span in motion.spans), known)
    return [
        replace(motion, spans=tuple(replace(s, label=spelling[s.label]) for s in motion.spans))
        for motion in motions
    ]


def _key(label: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", unicodedata.normalize("NFKC", label).casefold())
