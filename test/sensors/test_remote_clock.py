import time

import numpy as np
import pytest

from har_ros.sensors.remote_clock import LocalClock, RemoteClock
from har_ros.skeleton import to_ns

OFFSET_NS = to_ns(9 * 3600)


def test_stamps_stay_within_20_ms_through_jitter_drift_and_congestion_one_way():
    clock, random, errors_ns = RemoteClock(), np.random.default_rng(0), []
    for now_s in np.arange(0, 600, 1 / 30):
        offset_ns = OFFSET_NS + to_ns(now_s * 200e-6)
        here_s, there_s = 0.04 + random.exponential(0.03, 2)
        here_s += 0.5 * (300 < now_s < 320)
        clock.observe(to_ns(now_s), to_ns(now_s - here_s) - offset_ns, offset_ns - to_ns(there_s))
        errors_ns.append(abs(clock.to_steady_ns(0) - offset_ns))
    assert max(errors_ns[2:]) < to_ns(0.02)


@pytest.mark.parametrize("jump_ns", [OFFSET_NS, -OFFSET_NS])
def test_a_clock_that_jumps_is_measured_afresh(jump_ns):
    clock = RemoteClock()
    for offset_ns in (0, 0, 0, jump_ns):
        clock.observe(0, -offset_ns - 1000, offset_ns - 1000)
    assert (clock.round_trips, clock.to_steady_ns(0)) == (1, jump_ns)


def test_an_echo_from_before_a_reboot_is_ignored():
    clock = RemoteClock()
    clock.observe(1000, 0, OFFSET_NS)
    assert (clock.round_trips, clock.to_steady_ns(0)) == (0, 1000)


def test_stamps_follow_a_clock_that_is_set_but_never_step_back_a_little():
    set_by_ns = 0
    local_clock = LocalClock(lambda: time.perf_counter_ns() + set_by_ns)

    def stamp_s(steady_s):
        stamps_ns = [local_clock.stamp_ns(to_ns(steady_s + k * 0.002)) for k in range(5)]
        return stamps_ns[-1] and round(stamps_ns[-1] / 1e9, 1)

    assert stamp_s(10.0) == 10.0
    set_by_ns = to_ns(-0.5)
    assert (stamp_s(10.1), stamp_s(10.6)) == (None, 10.1)
    set_by_ns = to_ns(3600)
    assert stamp_s(10.7) == 3610.7
