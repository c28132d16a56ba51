import numpy as np
import pytest
from poses import positions

from har_ros.recordings.datasets import load_dataset
from har_ros.skeleton import MAX_STEP_NS, to_ns
from har_ros.tracking.tracks import Tracker

BODY = positions()


def see(tracker, time_s, people):
    """`people` maps tracker ids to `(x, y)` offsets."""
    bodies = np.array([BODY + np.array([x, y, 0]) for x, y in people.values()]).reshape(-1, 20, 3)
    return tracker.update(to_ns(time_s), tuple(people), bodies)


def times(start_s, end_s, rate_hz):
    return np.arange(start_s, end_s - 1e-9, 1 / rate_hz)


@pytest.mark.parametrize("rate_hz", [5, 30])
@pytest.mark.parametrize("speed_m_s", [0, 1.2])
def test_a_new_id_after_a_brief_occlusion_keeps_the_track(rate_hz, speed_m_s):
    tracker = Tracker()
    for t in times(0, 3, rate_hz):
        people = {} if 1 <= t < 2.4 else {7 if t < 1 else 8: (0, speed_m_s * t)}
        assert see(tracker, t, people) == ([7] * len(people), [])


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
        assert see(tracker, t, people) == ([1, 2][: len(people)], [])


@pytest.mark.parametrize("rate_hz", [5, 30])
def test_a_glitch_keeps_the_track_and_a_handover_ends_it(rate_hz):
    tracker, endings = Tracker(), []
    for tick, t in enumerate(times(0, 4, rate_hz)):
        people, ended = see(tracker, t, {1: (0, 3 if tick == 3 or t >= 2 else 0)})
        assert people == [1]
        endings += [t] * len(ended)
    assert endings == [pytest.approx(2.4, abs=0.1)]


def test_an_id_that_is_in_use_by_a_track_is_not_given_out_again():
    tracker = Tracker()
    see(tracker, 0, {2**64 - 1: (0, 0)})
    assert see(tracker, 0.1, {5: (0, 0), 2**64 - 1: (0, 3)}) == ([2**64 - 1, 0], [])


def test_someone_else_elsewhere_is_a_new_person_and_tracks_expire():
    tracker = Tracker()
    see(tracker, 0, {1: (0, 0)})
    assert see(tracker, 0.5, {2: (0, 2.5)}) == ([2], [])
    assert see(tracker, 2.1, {2: (0, 2.5)}) == ([2], [1])
    tracker.reset()
    assert see(tracker, 2.2, {3: (0, 2.5)}) == ([3], [])


def test_ten_thousand_tracks_all_end():
    tracker, open_tracks = Tracker(), set()
    for n in range(10_000):
        people, ended = see(tracker, n / 2, {n: (0, 5 * (n % 10))})
        open_tracks = open_tracks - set(ended) | set(people)
        assert len(open_tracks) <= 5


@pytest.mark.parametrize("name", ["utkinect", "precog"])
def test_real_glitches_and_gaps_do_not_split_a_lone_person(data, name):
    for motion in load_dataset(name, data):
        tracker, stamps = Tracker(), motion.stamps_ns.tolist()
        for row, stamp_ns in enumerate(stamps):
            if stamp_ns - stamps[row - 1] > MAX_STEP_NS:
                tracker.reset()
            assert tracker.update(stamp_ns, (1,), motion.bodies.positions[row : row + 1]) == (
                [1],
                [],
            )
