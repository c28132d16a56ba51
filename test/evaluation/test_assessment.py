from dataclasses import replace

import numpy as np
import pytest
from acted import fitted

from har_ros.errors import HarError
from har_ros.evaluation import protocols
from har_ros.evaluation.assessment import assess_method, assess_model
from har_ros.models import METHODS, SHIPPED_MODELS, load_model, make_estimator, teach
from har_ros.models.shared.examples import labelled_clips
from har_ros.recordings import load_motions
from har_ros.views.evaluation_report import write_report


def relabelled(motion, names):
    spans = (replace(span, label=names.get(span.label, span.label)) for span in motion.spans)
    return replace(motion, spans=tuple(spans))


@pytest.mark.parametrize("method", METHODS)
def test_nothing_that_a_fold_learns_depends_on_its_test_person(method, streams):
    """Codebooks, scalers and mirrored copies all end up in the model's arrays and settings."""

    def learned(distorted):
        clips = [
            replace(c, bodies=c.bodies.mirrored()[::-1]) if c.subject == distorted else c
            for c in labelled_clips(streams)
        ]
        folds = protocols.new_person(clips)
        assert folds[-1].name == "subject cy"
        model = assess_method(method, "new-person", folds[-1:]).model
        return model.settings, {name: np.asarray(a).tobytes() for name, a in model.arrays.items()}

    plain = learned(None)
    assert learned("cy") == plain
    assert learned("ann") != plain


def test_a_model_is_scored_only_on_people_that_it_has_not_seen(model, streams):
    assessment = assess_model("home", model, streams)
    assert [fold.name for fold in assessment.folds] == ["subject cy"]
    assert assessment.new_people is True
    assert "trained on them: ann, bo" in assessment.notes[-1]
    with pytest.raises(HarError, match="trained on every subject here"):
        assess_model("home", model, streams[:2])
    assert assess_model("home", model, streams[:1], seen_too=True).new_people is False


def test_nameless_people_are_not_passed_off_as_new(model, streams):
    assessment = assess_model("home", model, [replace(streams[0], subject="")])
    assert assessment.new_people is None
    assert "not known" in assessment.notes[0]


def named(motions, *names):
    return [replace(motion, subject=name) for motion, name in zip(motions, names, strict=True)]


def with_card(model, subjects, **more):
    return replace(model, card={"subjects": subjects, **more})


@pytest.mark.parametrize(
    ("trained", "tested", "new_people"),
    [
        ("kard:1", "kard:1", False),
        ("kard:1", "kard:2", True),
        ("kard:1", "utkinect:1", True),
        ("kard", "kard:7", False),
        ("kard", "precog:7", True),
        ("kard", "ann", True),
        ("kard", "7", None),
        ("kard:1", "01", None),
        ("1", "kard:1", None),
        ("1", "kard:2", True),
        ("msr-action3d:1", "msr-daily:2", None),
        ("room:1", "room:2", True),
    ],
)
def test_people_are_new_only_where_their_names_show_it(trained, tested, new_people, model, streams):
    model = with_card(model, [trained], all_subjects_named=True)
    clips = named(streams[2].clips()[:1], tested)
    assert assess_model("home", model, clips, seen_too=True).new_people is new_people


def test_a_card_with_bare_numbers_leaves_out_whom_it_may_mean_and_claims_nothing(model, streams):
    old, clips = with_card(model, ["1"]), named(streams[2].clips()[:2], "kard:1", "kard:2")
    assessment = assess_model("old", old, clips)
    assert [fold.name for fold in assessment.folds] == ["subject kard:2"]
    assert "may have been trained on them: kard:1" in assessment.notes[-1]
    assert assessment.new_people is None
    assert assess_model("old", old, clips[:1]).new_people is None


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_a_shipped_model_knows_the_people_of_its_sets(name, data):
    clips = load_motions(data / "kard.zip/kard/realworld/a01_s01_e01_realworld.txt")
    with pytest.raises(HarError, match=r"trained on every subject here \(kard:1\)"):
        assess_model(name, load_model(name), clips)


@pytest.mark.parametrize(("extra", "new_people"), [("cy", False), ("", None), ("di", True)])
def test_people_who_gave_only_background_or_taught_examples_count(extra, new_people, streams):
    background = replace(streams[2], spans=(), subject=extra)
    trained = make_estimator("joints").fit([*streams[0].clips(), background]).model_
    taught = teach(fitted().model_, "wave", [replace(streams[2], subject=extra)])
    for model in (trained, taught):
        assessment = assess_model("home", model, streams[2].clips()[:1], seen_too=True)
        assert assessment.new_people is new_people


def test_labels_that_the_model_lacks_are_named(model, streams):
    assessment = assess_model("home", model, [relabelled(streams[2], {"wave": "salute"})])
    assert "always wrong: salute" in assessment.notes[1]
    with pytest.raises(HarError, match="none of the labels of home"):
        assess_model("home", model, [streams[2].labelled("dance")])


def test_clips_that_lack_what_the_model_needs_are_refused(model, streams):
    with pytest.raises(HarError, match="needs measured joint orientations"):
        assess_model("home", replace(model, orientations="measured"), streams[2].clips())


@pytest.mark.parametrize("cut", [list, labelled_clips])
def test_the_report_is_whole_and_labels_stay_text(cut, streams, odd_labels, read_page, tmp_path):
    motions = cut([relabelled(replace(m, name="<img src=x>"), odd_labels) for m in streams[:2]])
    assessment = assess_method("postures", "odd-subjects", protocols.odd_subjects(motions))
    write_report(assessment, tmp_path / "report.html")
    page = read_page(tmp_path / "report.html")
    assert page.is_inert
    assert {*odd_labels.values(), "Confusion matrix", "Predicted"} <= set(page.texts)
    assert page.tags.count("svg") == len(assessment.model.arrays["poses"])
