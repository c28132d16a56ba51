"""A model that insists on a label, against simulated people whose posture says otherwise."""

from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from acted import finished, fitted, stream

from har_ros.models.model import Decisions
from har_ros.skeleton import NS_PER_S, Bodies, Joint


def insisting(label, when=lambda seconds: True):
    """A model that is sure of `label` at those times, and of `idle` at any other."""
    model = copy(fitted().model_)
    model.labels, model.durations_s = (label,), {}

    def decide(windows):
        sure = [when(window.stamps_ns[-1] / NS_PER_S) for window in windows]
        probabilities = [[[yes / 3] * 3, [1.0 - yes, 0, 0], [0, 0, 0]] for yes in sure]
        return Decisions(np.array(probabilities), np.array(sure))

    model.decide = decide
    return model


def during(motion, label):
    spans = [span for span in motion.spans if span.label == label]
    return lambda seconds: any(s.start_ns <= seconds * NS_PER_S <= s.end_ns for s in spans)


@pytest.mark.parametrize("label", ["lie_down", "sit_down", "stand_up", "get_up", "pick_up"])
def test_someone_who_stays_upright_changes_no_posture(label):
    assert finished(stream("wave").frames(), insisting(label)) == []


@pytest.mark.parametrize(
    ("label", "fall"), [("walk", "fall_forward"), ("use_computer", "fall_seated")]
)
@pytest.mark.parametrize("floor", [None, (0.0, 0.0, 1.0, 1.0)])
def test_a_long_activity_ends_when_its_person_is_on_the_floor(label, fall, floor):
    motion = stream(("rest", 12), fall, ("rest", 4))
    frames = (replace(frame, floor=floor) for frame in motion.frames())
    (event,) = finished(frames, insisting(label))
    assert event.end_ns == pytest.approx(motion.spans[0].end_ns, abs=0.7 * NS_PER_S)


def test_someone_on_the_floor_can_wave_and_someone_on_a_chair_can_type():
    for label, first in (("wave", "fall_forward"), ("use_computer", "sit_down")):
        motion = stream(first, ("rest", 3))
        (event,) = finished(motion.frames(), insisting(label, lambda seconds: seconds > 5))
        assert event.end_ns == motion.stamps_ns[-1]


def test_sitting_down_once_gives_one_event_however_the_model_falters():
    motion = stream("sit_down", ("rest", 3))
    end_s = motion.spans[0].end_ns / NS_PER_S
    model = insisting("sit_down", lambda s: end_s - 1.5 < s < end_s or end_s + 1 < s < end_s + 2.5)
    assert len(finished(motion.frames(), model)) == 1


@pytest.mark.parametrize("legs_hidden", [False, True])
@pytest.mark.parametrize("label", ["sit_down", "stand_up"])
def test_a_second_time_counts_though_the_move_between_was_missed(label, legs_hidden):
    motion = stream(*["sit_down", "stand_up"] * 2)
    if legs_hidden:
        joints = motion.bodies.positions.copy()
        joints[:, [Joint.LEFT_KNEE, Joint.RIGHT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]] = np.nan
        motion = replace(motion, bodies=Bodies.from_raw(joints))
    assert len(finished(motion.frames(), insisting(label, during(motion, label)))) == 2
