from dataclasses import replace

import numpy as np
import pytest

from har_ros.errors import HarError
from har_ros.evaluation import protocols
from har_ros.evaluation.assessment import assess_method, assess_model
from har_ros.models import METHODS
from har_ros.models.shared.examples import labelled_clips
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
