from dataclasses import replace

import numpy as np
import pytest
from poses import pose

from har_ros.errors import HarError
from har_ros.evaluation import protocols
from har_ros.evaluation.subjects import of_subjects, subjects_of
from har_ros.skeleton import Motion


def clip(subject, label, take=1):
    stamps_ns = np.arange(6) * 100_000_000
    bodies = pose()[np.zeros(6, int)]
    return Motion(stamps_ns, bodies, subject=subject, name=f"{subject}{label}{take}").labelled(
        label
    )


CLIPS = [clip(str(who), label, take) for who in range(1, 11) for label in "abc" for take in (1, 2)]


def sides(fold):
    return subjects_of(fold.train), subjects_of(fold.test)


@pytest.mark.parametrize(
    "protocol", [protocols.new_person, protocols.odd_subjects, protocols.seeded_splits]
)
def test_nobody_is_on_both_sides_and_nothing_is_lost(protocol):
    for fold in protocol(CLIPS):
        train, test = sides(fold)
        assert train and test and not set(train) & set(test)
        assert len(fold.train) + len(fold.test) == len(CLIPS)


def test_new_person_tests_everyone_once():
    tested = [sides(fold)[1] for fold in protocols.new_person(CLIPS)]
    assert tested == [[str(who)] for who in range(1, 11)]


def test_odd_subjects_are_counted_as_numbers():
    (fold,) = protocols.odd_subjects(CLIPS)
    assert sides(fold)[0] == ["1", "3", "5", "7", "9"]


def test_seeded_splits_differ_from_each_other_and_repeat():
    def names(seed):
        return [fold.name for fold in protocols.seeded_splits(CLIPS, 10, seed)]

    assert len(set(names(0))) == 10
    assert names(0) == names(0) != names(1)


def test_four_people_give_only_their_six_halves():
    assert len(protocols.seeded_splits(of_subjects(CLIPS, list("1234")))) == 6


@pytest.mark.parametrize(
    ("motions", "train", "message"),
    [
        (CLIPS, ["1", "11"], "no subject '11'; the data has 1, 2, "),
        (CLIPS[:12], ["1", "2"], "a subject on each side"),
        (CLIPS[:6], ["1"], "two subjects or more"),
        ([*CLIPS, clip("", "a")], ["1"], "a1 does not say who is in it"),
    ],
)
def test_a_split_that_could_mislead_is_refused(motions, train, message):
    with pytest.raises(HarError, match=message):
        protocols.named_split(motions, train)


def test_have_seen_puts_each_persons_activity_on_both_sides():
    (fold,) = protocols.have_seen(CLIPS)
    kinds = [sorted((m.subject, m.label) for m in side) for side in (fold.train, fold.test)]
    assert kinds[0] == kinds[1]
    assert not set(fold.train) & set(fold.test)


def test_have_seen_cuts_a_lone_recording_without_sharing_a_frame():
    ((_, (first,), (second,)),) = protocols.have_seen([clip("1", "a")])
    assert (len(first), len(second), first.label, second.label) == (3, 3, "a", "a")
    assert first.stamps_ns[-1] < second.stamps_ns[0]


def test_two_thirds_of_each_label_train():
    (fold,) = protocols.two_thirds(CLIPS[:54])
    assert sorted(motion.label for motion in fold.train) == sorted("abc" * 12)
    assert len(set(fold.test) - set(fold.train)) == 18


def test_new_recording_keeps_the_people_of_one_file_together():
    motions = [*CLIPS[:20], clip("1", "a")]
    folds = protocols.new_recording(motions)
    assert sum(len(fold.test) for fold in folds) == len(motions)
    for fold in folds:
        assert not {m.name for m in fold.train} & {m.name for m in fold.test}


def test_a_room_sees_only_its_own_activities():
    folds = protocols.per_room(CLIPS, {"hall": "ab", "den": "bc"})
    assert [fold.name for fold in folds] == ["hall"] * 10 + ["den"] * 10
    assert {motion.label for motion in folds[-1].train + folds[-1].test} == {"b", "c"}
    with pytest.raises(HarError, match="no 'z' for the room 'hall'"):
        protocols.per_room(CLIPS, {"hall": "az"})


def test_a_number_names_that_subject_of_every_set():
    people = ["kard:1", "kard:2", "utkinect:1", "utkinect:2"]
    clips = [replace(CLIPS[0], subject=who) for who in people]
    assert len(protocols.new_person(clips)) == 4
    for names, training in (
        (["1"], ["kard:1", "utkinect:1"]),
        (["kard:1"], ["kard:1"]),
        (["kard"], ["kard:1", "kard:2"]),
    ):
        (fold,) = protocols.named_split(clips, names)
        assert subjects_of(fold.train) == training
        assert len(fold.test) == 4 - len(training)
