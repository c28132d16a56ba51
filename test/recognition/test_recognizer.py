from copy import copy
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from acted import ACTIVITIES, clips, finished, fitted, stream
from hypothesis import given, settings
from hypothesis import strategies as st

from har_ros.errors import ModelError
from har_ros.features import describe_frames
from har_ros.models import METHODS
from har_ros.recognition import Recognizer, RecognizerSettings
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import NS_PER_S, Bodies, Frame, Motion, to_ns
from har_ros.tracking import Tracker


@cache
def scene():
    return list(stream(*ACTIVITIES).frames())


def play(frames, model=None, block=256, settings=None):
    """The updates of a stream, and all its events."""
    frames = list(map(Tracker().track, frames))
    recognizer = Recognizer(model or fitted().model_, settings)
    blocks = (frames[start : start + block] for start in range(0, len(frames), block))
    updates = [update for part in blocks for update in recognizer.push(describe_frames(part))]
    return updates, [event for update in updates for event in update.events] + recognizer.flush()


def shown(updates):
    return [activity.label for update in updates for activity in update.activities]


def shifted(frames, by_s):
    return [replace(frame, stamp_ns=frame.stamp_ns + to_ns(by_s)) for frame in frames]


def test_each_activity_gives_one_start_and_one_end_dated_when_it_happened():
    _, events = play(scene())
    for span, start, end in zip(stream(*ACTIVITIES).spans, events[::2], events[1::2], strict=True):
        assert (start.label, start.end_ns, end.label) == (span.label, None, span.label)
        assert start.start_ns == end.start_ns == pytest.approx(span.start_ns, abs=0.7 * NS_PER_S)
        assert start.start_ns < start.reported_ns == end.reported_ns
        assert end.start_confidence == start.confidence != end.confidence
        assert end.end_ns == pytest.approx(span.end_ns, abs=NS_PER_S)


@pytest.mark.parametrize("method", METHODS)
def test_frame_by_frame_gives_the_same_events_as_blocks(method):
    model = fitted(method).model_
    _, events = play(scene(), model, block=1)
    assert events
    assert events == play(scene(), model)[1]


def test_six_people_are_followed_apart_by_their_exact_ids():
    people = [
        Person([ACTIVITIES[n % 3]], place=(3, n - 2.5), id=2**64 - 1 - n, start_s=0.3 * n)
        for n in range(6)
    ]
    events = finished(simulate(people), fitted().model_)
    assert {(e.person, e.label) for e in events} == {(p.id, p.script[0]) for p in people}
    assert len(events) == 6


def test_a_long_activity_is_one_event_across_a_short_pause():
    (wave,) = clips(["wave"], [7])
    to_and_fro = np.tile([*range(30, 80), *range(80, 30, -1)], 9)
    lowering = np.arange(30, -1, -1)
    rows = np.concatenate([to_and_fro, lowering, [0] * 10, lowering[::-1], to_and_fro])
    motion = Motion(np.arange(len(rows)) * NS_PER_S // 30, wave.bodies[rows])
    (event,) = finished(motion.frames(), fitted().model_)
    assert event.end_ns - event.start_ns > 60 * NS_PER_S


@pytest.mark.parametrize("rate_hz", [5, 30])
def test_someone_who_holds_any_pose_with_jitter_is_idle(rate_hz):
    random, stamps_ns = np.random.default_rng(0), np.arange(8 * rate_hz) * NS_PER_S // rate_hz
    for clip in clips(seeds=[7]):
        for pose in clip.bodies.positions[[0, len(clip) // 2]]:
            held = Bodies.from_raw(pose + random.normal(0, 0.01, (len(stamps_ns), 20, 3)))
            updates, events = play(list(Motion(stamps_ns, held).frames()))
            assert (set(shown(updates)), events) == ({"idle"}, [])


def test_an_untaught_activity_is_unknown():
    updates, events = play(list(stream("walk", "lie_down", "get_up").frames()))
    assert events == []
    assert set(shown(updates)) == {"idle", "unknown"}


def test_labels_that_are_not_asked_for_show_as_unknown():
    updates, events = play(scene(), settings=RecognizerSettings(labels=("wave",)))
    assert [event.label for event in events] == ["wave", "wave"]
    assert set(shown(updates)) == {"idle", "unknown", "wave"}
    with pytest.raises(ModelError, match="no label 'wav'; it has drink, pick_up, wave"):
        Recognizer(fitted().model_, RecognizerSettings(labels=("wav",)))


def test_a_jump_in_time_closes_open_events_and_starts_afresh():
    half = list(stream("wave").frames())[:110]
    _, once = play(half)
    assert once[1].end_ns == half[-1].stamp_ns
    times = [(e.label, e.reported_ns, e.end_ns) for e in once]
    assert [(e.label, e.reported_ns, e.end_ns) for e in play(half + half)[1]] == times * 2
    assert len(play(half + shifted(half, 60))[1]) == 4


def test_someone_who_leaves_has_their_activity_ended_at_their_last_frame():
    half = list(stream("wave").frames())[:110]
    empty = [Frame(half[-1].stamp_ns + to_ns(n / 30)) for n in range(1, 45)]
    updates, _ = play(half + empty)
    (_, end) = [event for update in updates for event in update.events]
    assert end.end_ns == half[-1].stamp_ns
    assert updates[-1].activities == []


def test_a_model_that_needs_joints_the_source_lacks_says_which():
    core = [
        replace(
            frame,
            bodies=Bodies.from_raw(
                np.pad(frame.bodies.positions[:, :15], ((0, 0), (0, 5), (0, 0)))
            ),
        )
        for frame in scene()[:30]
    ]
    with pytest.raises(ModelError, match="needs joints that this source lacks: left_hand, "):
        play(core, fitted("joints").model_)


FAULTS = st.tuples(
    st.sampled_from(["repeat", "drop", "back", "jump", "lose", "wild"]),
    st.integers(0, 400),
    st.integers(1, 40),
)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(list(METHODS)), st.lists(FAULTS, max_size=6), st.integers(1, 99))
def test_whatever_the_faults_every_start_gets_its_end(method, faults, block):
    frames = scene()[:450]
    for kind, at, size in faults:
        before, hit, after = frames[:at], frames[at : at + size], frames[at + size :]
        if kind in ("lose", "wild"):
            gains = np.where(np.arange(20) % (size % 5 + 1), 1, np.nan if kind == "lose" else 1e3)
            hit = [
                replace(f, bodies=Bodies.from_raw(f.bodies.positions * gains[:, None])) for f in hit
            ]
        frames = {
            "repeat": before + hit + hit + after,
            "drop": before + after,
            "back": before + shifted(hit + after, -size / 10),
            "jump": before + shifted(hit + after, size),
        }.get(kind, before + hit + after)
    updates, events = play(frames, fitted(method).model_, block)

    assert all(0 <= a.confidence <= 1 + 1e-6 for update in updates for a in update.activities)
    for start, end in zip(events[::2], events[1::2], strict=True):
        assert (start.end_ns, start.label, start.start_ns) == (None, end.label, end.start_ns)
        assert start.start_ns <= min(start.reported_ns, end.end_ns)
    if not any(kind in ("repeat", "back") for kind, _, _ in faults):
        assert all(a.end_ns <= b.start_ns for a, b in pairwise(events[1::2]))


def test_the_last_digits_of_a_decision_do_not_move_an_event():
    model, random = copy(fitted().model_), np.random.default_rng(0)

    def decide(windows):
        exact = fitted().model_.decide(windows)
        noise = random.normal(1, 1e-6, exact.probabilities.shape)
        return exact._replace(probabilities=exact.probabilities * noise)

    model.decide = decide
    exact, rounded = (
        [(e.label, e.start_ns, e.end_ns, e.reported_ns) for e in play(scene(), one)[1]]
        for one in (fitted().model_, model)
    )
    assert exact
    assert rounded == exact


@pytest.mark.parametrize("sensor_id", [1, 2])
def test_a_newcomer_does_not_inherit_the_label_of_someone_who_left_the_spot(sensor_id):
    waving = simulate([Person(["wave"], height_m=1.8)])[:110]
    child = simulate([Person([("rest", 3)], height_m=1.35, id=sensor_id)])
    empty = [Frame(to_ns(n / 30)) for n in range(110, 120)]
    updates, events = play(waving + empty + shifted(child, 4))
    assert [(e.person, e.label) for e in events] == [(1, "wave")] * 2
    assert {(a.person, a.label) for u in updates[120:] for a in u.activities} == {(2, "idle")}
