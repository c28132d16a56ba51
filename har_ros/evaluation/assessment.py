"""Scores a method over folds, or a trained model, and says how far the figures can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from har_ros.errors import HarError, ModelError
from har_ros.evaluation.findings import Assessment, FoldScores
from har_ros.evaluation.metrics import score_clips
from har_ros.evaluation.protocols import Fold
from har_ros.evaluation.streams import score_streams
from har_ros.evaluation.subjects import is_among, subjects_of
from har_ros.features import describe
from har_ros.models import Model, make_estimator
from har_ros.recognition.requirements import Requirements
from har_ros.skeleton import Motion

_WHO_WAS_TESTED = {
    True: "No test person was trained on.",
    False: "The same people trained and tested: expect lower figures for new people.",
    None: "It is not known whether the test people were trained on. If they were, expect lower"
    " figures for new people.",
}


def assess_method(
    method: str, protocol: str, folds: Iterable[Fold], *, play_clips: bool = False
) -> Assessment:
    """Train a new model in each fold, on that fold's training motions alone, and score it.

    Folds of one name, such as a room's, are reported together.

    >>> from har_ros.sensors.simulated import Person, simulate
    >>> from har_ros.skeleton import split_by_person
    >>> (ann,) = split_by_person(simulate([Person(["wave", "pick_up"])], rate_hz=10, seed=1))
    >>> (bo,) = split_by_person(simulate([Person(["pick_up", "wave"])], rate_hz=10, seed=2))
    >>> fold = Fold("bo", train=ann.clips(), test=bo.clips())
    >>> assess_method("joints", "my split", [fold]).overall.clips.accuracy
    1.0
    """
    scores = defaultdict(list)
    verdicts: set[bool | None] = set()
    untaught: set[str] = set()
    for fold in folds:
        try:
            model = make_estimator(method).fit(fold.train).model_
        except ModelError as error:
            raise ModelError(f"cannot train the fold that tests {fold.name}: {error}") from error
        scores[fold.name].append(_score(fold.name, model, fold.test, play_clips))
        verdicts.add(_all_new(fold.test, model))
        untaught |= _labels(fold.test) - set(model.live_labels)
    new_people = False if False in verdicts else None if None in verdicts else True
    return Assessment(
        f"Method {method}, protocol {protocol}",
        protocol,
        model,
        [FoldScores.pooled(name, parts) for name, parts in scores.items()],
        new_people,
        _notes(new_people, untaught),
    )


def assess_model(
    name: str,
    model: Model,
    motions: Sequence[Motion],
    *,
    seen_too: bool = False,
    play_clips: bool = False,
) -> Assessment:
    """Score a trained model person by person. Those on its card are left out unless `seen_too`.

    So are those who may be on it, unless nobody else would be left.
    """
    trained = model.card.get("subjects", ())
    seen = {} if seen_too else {who: is_among(who, trained) for who in subjects_of(motions)}
    left_out = [who for who in seen if seen[who] or (seen[who] is None and False in seen.values())]
    tested = [motion for motion in motions if motion.subject not in left_out]
    if not tested:
        raise HarError(
            f"{name} was trained on every subject here ({', '.join(left_out)}); give recordings"
            " of other people, or pass --protocol have-seen to score these all the same"
        )
    if not _labels(tested) & set(model.labels):
        raise ModelError(f"the data has none of the labels of {name}: {', '.join(model.labels)}")
    requirements = Requirements(model)
    for motion in tested:
        requirements.see(describe(motion.bodies))
    requirements.check()
    scores = [
        _score(f"subject {who or 'unknown'}", model, own, play_clips)
        for who in (*subjects_of(tested), "")
        if (own := [motion for motion in tested if motion.subject == who])
    ]
    new_people = _all_new(tested, model)
    notes = _notes(new_people, _labels(tested) - set(model.live_labels))
    if left_out:
        was = "was" if all(seen[who] for who in left_out) else "may have been"
        notes.append(f"Left out, because the model {was} trained on them: {', '.join(left_out)}.")
    protocol = "have-seen" if seen_too else "new-person"
    return Assessment(f"Model {name}", protocol, model, scores, new_people, notes)


def _score(name: str, model: Model, motions: Sequence[Motion], play_clips: bool) -> FoldScores:
    """Classify every labelled span, and play every motion that is more than one clip."""
    streams = [motion for motion in motions if play_clips or motion.label is None]
    return FoldScores(name, score_clips(model, motions), score_streams(model, streams))


def _all_new(test: Sequence[Motion], model: Model) -> bool | None:
    """Whether no test person was trained on; None if the names cannot tell."""
    seen = {is_among(who, model.card.get("subjects", ())) for who in subjects_of(test)}
    if True in seen:
        return False
    all_named = model.card.get("all_subjects_named") and all(motion.subject for motion in test)
    return True if all_named and None not in seen else None


def _labels(motions: Iterable[Motion]) -> set[str]:
    return {span.label for motion in motions for span in motion.spans}


def _notes(new_people: bool | None, untaught: set[str]) -> list[str]:
    notes = [_WHO_WAS_TESTED[new_people]]
    if untaught:
        notes.append(f"Tested without training, so always wrong: {', '.join(sorted(untaught))}.")
    return notes
