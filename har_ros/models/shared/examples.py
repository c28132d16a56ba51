"""Labelled examples, as training and teaching take them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

from har_ros.errors import ModelError
from har_ros.skeleton import Motion

MIN_FRAMES_PER_LABEL = 10
MAX_LABELS = 200


def labelled_clips(motions: Iterable[Motion]) -> list[Motion]:
    """One clip for every labelled span of the motions."""
    return [clip for motion in motions for clip in motion.clips()]


def by_label(clips: Iterable[Motion]) -> dict[str, list[Motion]]:
    """The clips of each label, with the labels sorted."""
    groups = defaultdict(list)
    for clip in clips:
        groups[clip.spans[0].label].append(clip)
    return dict(sorted(groups.items()))


def typical_durations_s(clips: Iterable[Motion]) -> dict[str, float]:
    """The median length of each label's clips."""
    return {
        label: round(median(clip.duration_s for clip in group), 2)
        for label, group in by_label(clips).items()
    }


def with_subjects(card: dict[str, Any], motions: Iterable[Motion]) -> dict[str, Any]:
    """A card that lists these people too. One that does not say that it lists all, may not."""
    people = {motion.subject for motion in motions}.union(card.get("subjects", ()))
    all_named = card.get("all_subjects_named", False) and "" not in people
    return card | {"subjects": sorted(people - {""}), "all_subjects_named": all_named}


def check_examples(clips: Sequence[Motion]) -> None:
    """Refuse examples that are too few to learn a label from, or labels that are too many."""
    groups = by_label(clips)
    if len(groups) > MAX_LABELS:
        raise ModelError(f"the data has {len(groups)} labels, and the limit is {MAX_LABELS}")
    for label, group in groups.items():
        frames = sum(map(len, group))
        if frames < MIN_FRAMES_PER_LABEL:
            raise ModelError(
                f"too little data for '{label}': {frames} frames, "
                f"where at least {MIN_FRAMES_PER_LABEL} are needed"
            )
