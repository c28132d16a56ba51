import tracemalloc
from collections import deque
from dataclasses import replace
from itertools import islice

import pytest
from looping import endless

from har_ros.recognition import Event
from har_ros.recognition.pipeline import run_tracked
from har_ros.recordings import open_recording
from har_ros.recordings.datasets import load_dataset
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Frame, Joint, Span, to_ns
from har_ros.tracking import Tracker
from har_ros.views.day_log import MOMENTS_S, DayLog
from har_ros.views.day_report import write_day_report
from har_ros.views.pages import bars, duration


def tracked(frames):
    return map(Tracker().track, frames)


def watched(frames):
    log = DayLog("day.csv")
    deque(log.noting(tracked(frames)), maxlen=0)
    return log


def rise_times_s(frames):
    rises = (rise for person in watched(frames).people.values() for rise in person.timer.rises)
    return [(rise.end_ns - rise.start_ns) / 1e9 for rise in rises]


def test_a_slow_sit_to_stand_is_timed_as_slow():
    script = ("sit_down", ("stand_up", 1.5), "pick_up", "sit_down", ("stand_up", 4.5), "sit_down")
    quick_s, slow_s = rise_times_s(simulate([Person(script)], rate_hz=15))
    assert 0.6 <= quick_s <= 1.5
    assert 2 * quick_s <= slow_s <= 4.5


def test_getting_up_from_the_floor_is_no_sit_to_stand():
    assert rise_times_s(simulate([Person(("lie_down", ("rest", 4), "get_up"))], rate_hz=15)) == []


def test_real_people_get_up_once_in_each_stream(data):
    counts = [len(rise_times_s(m.frames())) for m in load_dataset("utkinect", data)[::2]]
    assert counts.count(1) >= 8


def test_getting_up_after_a_real_fall_is_not_counted(data, read_page, tmp_path):
    """This person falls, gets up, and later sits down and rises once."""
    recording = open_recording(data / "falls.zip/falls/fall/fallfree-1-19-4.csv")
    log = DayLog(recording.name)
    for result in run_tracked(log.noting(tracked(recording.frames())), None):
        log.add(result)
    write_day_report([log], tmp_path / "day.html")
    texts = read_page(tmp_path / "day.html").texts
    assert texts[texts.index("Usual (median)") - 1] == "1"


def test_a_fall_is_drawn_from_before_to_after(read_page, tmp_path):
    frames = simulate([Person((("rest", 20), "fall_sideways", ("rest", 5)), id=2**63)], rate_hz=15)
    log = DayLog("day.csv")
    for result in run_tracked(log.noting(tracked(frames)), None):
        log.add(result)
    ((alert, poses),) = log.incidents
    assert alert.kind == "fall"
    assert tuple(poses) == MOMENTS_S
    assert poses[-3][Joint.HEAD, 2] - poses[2][Joint.HEAD, 2] > 1

    write_day_report([log], tmp_path / "day.html")
    page = read_page(tmp_path / "day.html")
    assert page.tags.count("circle") == len(MOMENTS_S)
    assert {"1 alert.", str(2**63)} <= set(page.texts)


def test_times_are_summed_and_labels_stay_text(odd_labels, read_page, tmp_path):
    log = watched(simulate([Person([("rest", 20)])], rate_hz=5))
    log.name, log.person_name = "<img src=x>", lambda _: "<script>ann"
    for index, label in enumerate([*odd_labels.values(), odd_labels["wave"]]):
        started = Event(1, label, 0.9, to_ns(5 * index), None, to_ns(5 * index + 1), (0, 0, 0))
        log.add(started)
        log.add(replace(started, end_ns=to_ns(5 * index + 2)))
    write_day_report([log], tmp_path / "day.html")
    page = read_page(tmp_path / "day.html")
    assert page.is_inert
    assert {*odd_labels.values(), "<script>ann", "No alerts."} <= set(page.texts)
    first_row = page.texts.index("Total") + 1
    assert page.texts[first_row : first_row + 3] == [odd_labels["wave"], "2", "4.0 s"]


def test_a_blind_sensor_does_not_read_as_a_quiet_day(read_page, tmp_path):
    log = watched(Frame(to_ns(seconds)) for seconds in (0, 1, 601, 602))
    write_day_report([log, watched([])], tmp_path / "day.html")
    assert "The sensor gave nothing for 10 min 00 s." in read_page(tmp_path / "day.html").texts


def test_frames_are_not_hoarded():
    frames = DayLog("day.csv").noting(
        tracked(endless(simulate([Person([("rest", 5)])], rate_hz=10)))
    )
    tracemalloc.start()
    sizes = []
    for _ in range(2):
        deque(islice(frames, 1000), maxlen=0)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 100_000


def test_a_timeline_does_not_grow_with_the_number_of_events():
    spans = [Span(10 * i, 10 * i + 5, "a") for i in range(20_000)] + [Span(300_000, 400_000, "a")]
    assert [bar[:2] for bar in bars(spans, 0, 400_000)] == [(0, 49.999), (75, 25)]


@pytest.mark.parametrize(
    ("seconds", "text"), [(4.24, "4.2 s"), (59.97, "1 min 00 s"), (3900, "1 h 05 min")]
)
def test_durations_read_as_people_say_them(seconds, text):
    assert duration(to_ns(seconds)) == text
