from itertools import pairwise

import numpy as np
import pytest
from poses import positions

from har_ros.recordings.datasets import load_dataset
from har_ros.skeleton import Bodies, Frame, Step, to_ns
from har_ros.tracking import Tracker

BODY = positions()


def see(tracker, time_s, people, scale=1):
    """`people` maps the sensor's ids to `(x, y)` offsets."""
    body = BODY[2] + scale * (BODY - BODY[2])
    bodies = np.array([body + np.array([x, y, 0]) for x, y in people.values()]).reshape(-1, 20, 3)
    return tracker.track(Frame(to_ns(time_s), tuple(people), Bodies.from_raw(bodies)))


def times(start_s, end_s, rate_hz):
    return np.arange(start_s, end_s - 1e-9, 1 / rate_hz)


@pytest.mark.parametrize("rate_hz", [5, 30])
@pytest.mark.parametrize("speed_m_s", [0, 1.2])
def test_a_new_id_after_a_brief_occlusion_keeps_the_track(rate_hz, speed_m_s):
    tracker = Tracker()
    for t in times(0, 3, rate_hz):
        people = {} if 1 <= t < 2.4 else {7 if t < 1 else 8: (0, speed_m_s * t)}
        frame = see(tracker, t, people)
        assert (frame.people, frame.tracks + frame.hidden) == ((7,) * len(people), (1,))


@pytest.mark.parametrize("gap_s", [0, 0.5])
@pytest.mark.parametrize(("scale", "person"), [(0.9, 8), (0.97, 7), (1.1, 8)])
def test_someone_of_another_build_on_the_same_spot_is_a_new_person(scale, person, gap_s):
    tracker = Tracker()
    for t in times(0, 1 + gap_s, 30):
        see(tracker, t, {7: (0, 0)} if t < 1 else {})
    later = {see(tracker, t, {8: (0, 0)}, scale).people for t in times(1 + gap_s, 5, 30)}
    assert later == {(person,)}


@pytest.mark.parametrize("rate_hz", [5, 10, 30])
@pytest.mark.parametrize("fault", ["none", "swapped", "one hidden", "hidden, id taken"])
def test_two_who_cross_never_swap(rate_hz, fault):
    tracker, random = Tracker(), np.random.default_rng(1)
    for t in times(0, 4, rate_hz):
        near, far = (0, t - 2), (0.45, 2 - t)
        ids = (2, 1) if fault == "swapped" and t >= 2 else (1, 2)
        if "hidden" in fault and t > 1.7:
            ids = (1, 3) if fault == "one hidden" else (2, 3)
        people = dict(
            zip(ids, np.array([near, far]) + random.normal(0, 0.015, (2, 2)), strict=True)
        )
        if "hidden" in fault and 1.7 < t < 2.3:
            del people[3]
        frame = see(tracker, t, people)
        assert frame.people == frame.tracks == (1, 2)[: len(people)]


def test_two_in_step_keep_their_tracks_when_the_nearest_pair_is_the_wrong_one():
    tracker = Tracker()
    see(tracker, 0, {1: (0, 0), 2: (0, 0.7)})
    assert see(tracker, 0.2, {3: (0, 0.45), 4: (0, 1.15)}).people == (1, 2)


@pytest.mark.parametrize("rate_hz", [5, 30])
def test_a_glitch_keeps_the_track_and_a_handover_ends_it(rate_hz):
    tracker, starts = Tracker(), {}
    for tick, t in enumerate(times(0, 4, rate_hz)):
        frame = see(tracker, t, {1: (0, 3 if tick == 3 or t >= 2 else 0)})
        assert (frame.people, frame.hidden) == ((1,), ())
        starts.setdefault(frame.tracks, t)
    assert list(starts.values()) == [0, pytest.approx(2.4, abs=0.1)]


def test_an_id_that_is_in_use_by_a_track_is_not_given_out_again():
    tracker = Tracker()
    see(tracker, 0, {2**64 - 1: (0, 0)})
    assert see(tracker, 0.1, {5: (0, 0), 2**64 - 1: (0, 3)}).people == (2**64 - 1, 0)


def test_someone_else_elsewhere_is_a_new_person_and_tracks_expire():
    tracker = Tracker()
    see(tracker, 0, {1: (0, 0)})
    frames = [see(tracker, t, {2: (0, 2.5)}) for t in (0.5, 1.3, 2.1)]
    assert [(f.people, f.hidden) for f in frames] == [((2,), (1,)), ((2,), (1,)), ((2,), ())]
    tracker.reset()
    assert see(tracker, 2.2, {3: (0, 2.5)}).people == (3,)


def test_a_late_frame_shows_nobody_and_changes_nothing():
    tracker = Tracker()
    see(tracker, 1, {1: (0, 0)})
    late = see(tracker, 0.5, {2: (0, 0)})
    assert (late.step, late.people, late.raw.ids) == (Step.DROP, (), ())
    assert tracker.person_ids().people == {1: 1}


def test_ten_thousand_tracks_all_end():
    tracker = Tracker()
    assert max(len(see(tracker, n / 2, {n: (0, 5 * (n % 10))}).hidden) for n in range(10_000)) == 4


class TestTwoTrackers:
    """The sensor swaps two people's ids after 1 s. Each tracker misses some of the frames."""

    def people_at_the_end(self, *missed):
        trackers, last = (Tracker(), Tracker()), {}
        for tick, t in enumerate(times(0, 5, 20)):
            ids = (1, 2) if t < 1 else (2, 1)
            for tracker, (start_s, end_s) in zip(trackers, missed, strict=True):
                if not start_s <= t < end_s:
                    last[tracker] = see(tracker, t, dict(zip(ids, [(0, 0), (0, 2)], strict=True)))
            if tick % 5 == 0 and len(last) == 2:
                for place, tracker in enumerate(trackers):
                    tracker.offer(trackers[1 - place].person_ids(), wins_ties=bool(place))
        return [last[tracker].people for tracker in trackers]

    @pytest.mark.parametrize("missed", [(0, 0), (0, 2), (0.5, 3), (0.8, 1.4)])
    def test_agree_with_the_one_that_saw_it_all(self, missed):
        assert self.people_at_the_end((0, 0), missed) == [(1, 2)] * 2
        assert self.people_at_the_end(missed, (0, 0)) == [(1, 2)] * 2

    def test_agree_when_neither_did(self):
        assert self.people_at_the_end((0, 2), (0.5, 3)) == [(2, 1)] * 2

    def test_a_corrected_id_keeps_its_track_and_is_never_on_two_people(self):
        senior, junior = Tracker(), Tracker()
        see(senior, 0, {1: (0, 0)})
        see(senior, 0.5, {9: (0, 0)})
        before = see(junior, 0.6, {9: (0, 0), 1: (0, 3)})
        junior.offer(senior.person_ids(), wins_ties=False)
        after = see(junior, 0.7, {9: (0, 0), 1: (0, 3)})
        assert (before.people, after.people) == ((9, 1), (1, 2))
        assert after.tracks == before.tracks


@pytest.mark.parametrize("name", ["utkinect", "precog"])
def test_real_glitches_and_gaps_do_not_split_a_lone_person(data, name):
    for motion in load_dataset(name, data):
        frames = list(map(Tracker().track, motion.frames()))
        assert {frame.people for frame in frames} == {(1,)}
        assert all(a.tracks == b.tracks for a, b in pairwise(frames) if b.step is Step.CONTINUE)
