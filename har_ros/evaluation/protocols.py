"""Ways to split labelled motions into those that train and those that test."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from har_ros.errors import HarError
from har_ros.evaluation.subjects import of_subjects, subjects_of
from har_ros.skeleton import Motion


class Fold(NamedTuple):
    """One split. Whatever is learned, is learned from `train` alone."""

    name: str
    train: list[Motion]
    test: list[Motion]


def new_person(motions: Sequence[Motion]) -> list[Fold]:
    """Leave each person out in turn."""
    return [_holding_out(motions, [who]) for who in _people(motions)]


def named_split(motions: Sequence[Motion], train_subjects: Collection[str]) -> list[Fold]:
    """Train on the named people and test on all others."""
    people, training = _people(motions), subjects_of(of_subjects(motions, train_subjects))
    others = [who for who in people if who not in training]
    if not training or not others:
        raise HarError("a split needs a subject on each side; name some of them, not all")
    return [_holding_out(motions, others)]


def odd_subjects(motions: Sequence[Motion]) -> list[Fold]:
    """The customary split of the public sets: the first, third, fifth... person trains."""
    return [_holding_out(motions, _people(motions)[1::2])]


def seeded_splits(motions: Sequence[Motion], count: int = 10, seed: int = 0) -> list[Fold]:
    """Different random halves of the people: `count` of them, or all if there are fewer."""
    people = _people(motions)
    size = len(people) // 2
    random = np.random.default_rng(seed)
    halves: dict[tuple[int, ...], None] = {}
    while len(halves) < min(count, comb(len(people), size)):
        halves[tuple(sorted(random.permutation(len(people))[:size]))] = None
    return [_holding_out(motions, [people[index] for index in half]) for half in halves]


def have_seen(motions: Sequence[Motion], seed: int = 0) -> list[Fold]:
    """Train on half of what each person did of each activity, and test on the other half.

    A recording with no second one of its kind is cut in two, and its first half trains.
    """
    groups = _shuffled_groups(motions, lambda motion: (motion.subject, motion.label), seed)
    return _dealt("have seen", [g if len(g) > 1 else cut_into(g[0], 2) for g in groups], 1 / 2)


def two_thirds(motions: Sequence[Motion], seed: int = 0) -> list[Fold]:
    """Train on a random two thirds of each activity's recordings, whoever is in them."""
    return _dealt("a random third", _shuffled_groups(motions, lambda m: m.label, seed), 2 / 3)


def per_room(motions: Sequence[Motion], rooms: Mapping[str, Collection[str]]) -> list[Fold]:
    """Leave each person out among each room's activities. A fold bears its room's name."""
    folds = []
    for room, labels in rooms.items():
        clips = in_room(motions, labels)
        if missing := sorted(set(labels) - {clip.label for clip in clips}):
            raise HarError(
                f"the data has no '{missing[0]}' for the room '{room}'; describe your own rooms"
                " with --room NAME=LABEL,LABEL"
            )
        folds += [fold._replace(name=room) for fold in new_person(clips)]
    return folds


def in_room(motions: Sequence[Motion], labels: Collection[str]) -> list[Motion]:
    """The clips of one room's activities."""
    return [clip for motion in motions for clip in motion.clips() if clip.label in labels]


def cut_into(motion: Motion, count: int) -> list[Motion]:
    """Consecutive parts with equal numbers of frames."""
    parts = [stamps for stamps in np.array_split(motion.stamps_ns, count) if len(stamps)]
    return [motion.cut(int(stamps[0]), int(stamps[-1])) for stamps in parts]


def new_recording(motions: Sequence[Motion], count: int = 5, seed: int = 0) -> list[Fold]:
    """Cross-validate over whole recordings, for data that does not say who is in it."""
    random = np.random.default_rng(seed)
    label_of = {motion.name: motion.label or "" for motion in motions}
    if len(label_of) < 2:
        raise HarError("one recording cannot both train and test; give more, or use have-seen")
    # Dealing the recordings out label by label gives each fold its share of every activity.
    names = sorted(random.permutation(list(label_of)).tolist(), key=label_of.__getitem__)
    part_of = {name: str(index % count + 1) for index, name in enumerate(names)}
    return [
        Fold(
            f"part {part}",
            [motion for motion in motions if part_of[motion.name] != part],
            [motion for motion in motions if part_of[motion.name] == part],
        )
        for part in sorted(set(part_of.values()))
    ]


def _people(motions: Sequence[Motion]) -> list[str]:
    if nameless := [motion for motion in motions if not motion.subject]:
        raise HarError(
            f"{nameless[0].name} does not say who is in it, so one person could both train and"
            " test; add a `subject` column or pass --subject-from, or accept figures that are"
            " too high for new people with --protocol new-recording"
        )
    people = subjects_of(motions)
    if len(people) < 2:
        raise HarError(
            "testing on new people needs two subjects or more; for a model that serves one"
            " person, pass --protocol new-recording or have-seen"
        )
    return people


def _holding_out(motions: Sequence[Motion], tested: Collection[str]) -> Fold:
    return Fold(
        f"subject{'s' * (len(tested) > 1)} {', '.join(tested)}",
        [motion for motion in motions if motion.subject not in tested],
        [motion for motion in motions if motion.subject in tested],
    )


def _shuffled_groups(
    motions: Sequence[Motion], key: Callable[[Motion], Hashable], seed: int
) -> list[list[Motion]]:
    random = np.random.default_rng(seed)
    groups = defaultdict(list)
    for motion in motions:
        groups[key(motion)].append(motion)
    return [[group[i] for i in random.permutation(len(group))] for group in groups.values()]


def _dealt(name: str, groups: list[list[Motion]], train_share: float) -> list[Fold]:
    fold = Fold(name, [], [])
    for group in groups:
        border = int(len(group) * train_share + 0.5)
        fold.train.extend(group[:border])
        fold.test.extend(group[border:])
    if not fold.test:
        raise HarError("nothing is left to test on; give two recordings of each activity or more")
    return [fold]
