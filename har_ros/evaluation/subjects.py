"""Who is who. A public set's people are named `set:number`, and `set` alone means all of them."""

import re
from collections.abc import Collection, Iterable, Sequence

from har_ros.errors import HarError
from har_ros.recordings.datasets import DATASETS
from har_ros.skeleton import Motion

#: One group recorded both sets, and does not say whether it did so with different people.
_MAY_SHARE_PEOPLE = {"msr-action3d", "msr-daily"}


def subjects_of(motions: Iterable[Motion]) -> list[str]:
    """The known subjects, with "2" before "10"."""
    people = {motion.subject for motion in motions} - {""}
    return sorted(people, key=lambda who: (re.sub(r"\d+", lambda n: n[0].zfill(20), who), who))


def of_subjects(motions: Sequence[Motion], names: Collection[str]) -> list[Motion]:
    """The motions of the named people, who must all be there. "1" is subject 1 of every set."""
    people = subjects_of(motions)
    chosen = {name: {who for who in people if name in (who, *split_subject(who))} for name in names}
    if strangers := [name for name in names if not (name and chosen[name])]:
        known = ", ".join(people) or "no `subject` column"
        raise HarError(f"there is no subject '{strangers[0]}'; the data has {known}")
    return [motion for motion in motions if any(motion.subject in each for each in chosen.values())]


def split_subject(subject: str) -> tuple[str, str]:
    """The name of the public set and the name within it, either of which may be empty."""
    set_name, _, own = subject.partition(":")
    return (set_name, own) if set_name in DATASETS else ("", subject)


def is_among(subject: str, others: Iterable[str]) -> bool | None:
    """Whether a named person is one of some others; None if their names cannot tell."""
    answers = {_is_same(subject, other) for other in others}
    return True if True in answers else None if None in answers else False


def _is_same(one: str, other: str) -> bool | None:
    sets, names = zip(split_subject(one), split_subject(other), strict=True)
    # A number may be written with zeros before it, as in the sets' file names.
    alike = names[0].lstrip("0") == names[1].lstrip("0")
    if sets[0] == sets[1]:
        return alike or "" in names
    if all(sets):
        return None if set(sets) == _MAY_SHARE_PEOPLE else False
    # Files that were converted from a set may give the number alone.
    return None if alike or ("" in names and "".join(names).isdigit()) else False
