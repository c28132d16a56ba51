import numpy as np
import pytest
from acted import ACTIVITIES, clips, finished, fitted, stream

from har_ros.errors import ModelError
from har_ros.evaluation.streams import score_streams
from har_ros.models import Window, load_model, save_model, teach
from har_ros.recordings.datasets import load_dataset


def answers(model, motions):
    return [model.labels[row.argmax()] for row in model.classify(motions)]


def test_a_taught_activity_is_found_and_the_old_ones_and_the_old_model_are_unharmed(tmp_path):
    base = fitted().model_
    before = {name: array.copy() for name, array in base.arrays.items()}
    save_model(teach(base, "歩く", clips(["walk"])), tmp_path / "taught.npz")
    taught = load_model(tmp_path / "taught.npz")

    expected = [*ACTIVITIES, "歩く"]
    assert answers(taught, clips([*ACTIVITIES, "walk"], [7])) == expected
    assert [e.label for e in finished(stream(*ACTIVITIES, "walk").frames(), taught)] == expected
    assert base.labels == ACTIVITIES
    assert "taught" not in base.card
    assert all(np.array_equal(base.arrays[name], array) for name, array in before.items())


def test_teachings_in_a_row_and_a_label_taught_twice_hold_up():
    model, new = fitted().model_, ["walk", "sit_down", "stand_up"]
    for activity in [*new, "wave"]:
        model = teach(model, activity, [c for c in clips([*new, "wave"]) if c.label == activity])
    assert model.labels == (*ACTIVITIES, *new)
    assert answers(model, clips([*ACTIVITIES, *new], [7])) == [*ACTIVITIES, *new]


def test_the_labelled_spans_of_a_stream_are_the_examples():
    taught = teach(fitted().model_, "walk", [stream("walk", "wave", "walk")])
    assert taught.card["taught"] == {"walk": "2 examples"}


def test_one_still_example_among_several_is_left_out(caplog):
    taught = teach(fitted().model_, "walk", [*clips(["walk"]), stream("rest")])
    assert taught.card["taught"] == {"walk": "3 examples"}
    assert "1 of 4 examples show no movement" in caplog.text


def test_what_was_nothing_gives_no_event_until_it_is_taught_again(tmp_path):
    def events(model):
        return [event.label for event in finished(stream(*ACTIVITIES).frames(), model)]

    save_model(teach(fitted().model_, "unknown", clips(["wave"], [0])), tmp_path / "taught.npz")
    taught = load_model(tmp_path / "taught.npz")
    assert (taught.labels, events(taught)) == (ACTIVITIES, ["drink", "pick_up"])

    windows = [Window(clip.stamps_ns[:70], clip.bodies.positions[:70]) for clip in clips(seeds=[7])]
    assert taught.like_nothing(windows) == pytest.approx([0, 0, 1], abs=0.1)
    assert not fitted().model_.like_nothing(windows).any()
    assert events(teach(taught, "wave", clips(["wave"]))) == [*ACTIVITIES]


def test_a_label_taught_to_the_shipped_model_leaves_other_arm_movements_alone(data):
    kard = load_dataset("kard", data)
    examples = [c for c in kard if c.label == "draw_x" and c.name.endswith("e01_realworld.txt")]
    model = teach(load_model(), "cross", examples[::2])
    others = [c for c in kard if c.label in ("catch_cap", "take_umbrella")][3::6]

    def share(motions):
        played = score_streams(model, motions).played
        return np.mean([any(e.label == "cross" for e in one.events) for one in played])

    assert share(examples[1::2]) >= 0.8
    assert share(others) <= 0.2


@pytest.mark.parametrize(
    ("method", "label", "examples", "message"),
    [
        ("postures", "walk", lambda: clips(["walk"]), "only fusion models"),
        ("fusion", "idle", lambda: clips(["walk"]), "cannot name an activity"),
        ("fusion", " ", lambda: clips(["walk"]), "cannot name an activity"),
        ("fusion", "walk", lambda: clips(["walk"], [0]), "at least 2 examples"),
        ("fusion", "walk", lambda: [stream("rest").cut(0, 10**8)] * 3, "lasts under"),
        ("fusion", "walk", lambda: [stream("rest")] * 3, "3 of 3 examples show no movement"),
        ("fusion", "walk", lambda: [stream("wave", "drink")] * 2, "none is 'walk'"),
    ],
)
def test_what_cannot_be_taught_is_refused_with_the_reason(method, label, examples, message):
    with pytest.raises(ModelError, match=message):
        teach(fitted(method).model_, label, examples())
