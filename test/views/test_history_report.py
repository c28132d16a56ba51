import tracemalloc
from collections import deque
from datetime import date
from functools import partial
from itertools import islice

import pytest
from homes import history_of, simulated_home
from looping import endless

from har_ros.care.history import RecordedHome
from har_ros.care.journal.entries import AlertEntry, EventEntry, SpanEntry
from har_ros.models import load_model
from har_ros.recognition.pipeline import run_tracked
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Frame, Joint, Span, to_ns
from har_ros.tracking import Tracker
from har_ros.views import AlertPoses, write_history_report
from har_ros.views.alert_poses import MOMENTS_S
from har_ros.views.pages import bars, duration


def tracked(frames):
    return map(Tracker().track, frames)


@pytest.fixture
def page_of(read_page, tmp_path):
    def page_of(history, *arguments):
        write_history_report(history, tmp_path / "page.html", *arguments, overwrite=True)
        return read_page(tmp_path / "page.html")

    return page_of


def test_a_month_begins_with_its_fall(page_of):
    page = page_of(history_of(simulated_home(30, date(2026, 6, 30))), "A simulated month")
    order = ["A simulated month", "Alerts", "Sat 27 Jun, 20:12:34", "Days that stand out"]
    order += ["Sun 28 Jun", "Getting about", "Day by day", "Not watched.", "Activities"]
    assert sorted(order, key=page.texts.index) == order
    assert "by the night carer at 20:15: helped up, bruised hip" in page.texts
    assert "Watched for 685 h, and not for 35 h. Last watched on Tue 30 Jun at 23:59." in page.texts


def test_a_recorded_fall_is_drawn_from_before_to_after(page_of):
    frames = simulate([Person((("rest", 20), "fall_sideways", ("rest", 5)), id=2**63)], rate_hz=15)
    home, pictures = RecordedHome(), AlertPoses()
    pipeline = partial(run_tracked, pictures.noting(tracked(frames)), None, None, None)
    (alert,) = (it for it in home.noting("<img src=x>", pipeline) if not pictures.add(it))
    poses = pictures.poses[alert.id]
    assert tuple(poses) == MOMENTS_S
    assert poses[-3][Joint.HEAD, 2] - poses[2][Joint.HEAD, 2] > 1

    page = page_of(home.history(), "", pictures.poses)
    assert page.is_inert
    assert page.tags.count("circle") == len(MOMENTS_S)
    assert "Fall:" in page.texts


def test_users_text_stays_text(odd_labels, page_of):
    at_ms, (one, two, three) = 1_800_000_000_000, odd_labels.values()
    entries = [SpanEntry(at_ms, at_ms + 9000, 1), SpanEntry(at_ms + 10**8, at_ms + 10**8 + 9, 1)]
    entries += [EventEntry(at_ms, "1", label, None, 0.9) for label in (one, two, three)]
    entries += [AlertEntry(one, one, one, "1", at_ms, at_ms, 0.9, one, at_ms, three, one)]
    page = page_of(history_of(entries), one)
    assert page.is_inert
    assert {one, two, three} <= set(page.texts)


def test_a_blind_sensor_does_not_read_as_a_quiet_day(page_of):
    home = RecordedHome()
    assert "Nothing was watched." in page_of(home.history()).texts
    frames = tracked(Frame(to_ns(seconds)) for seconds in (0, 1, 601, 602))
    assert not list(home.noting("day.csv", partial(run_tracked, frames, load_model(), None, None)))
    assert "Watched for 2 s, and not for 10 min." in page_of(home.history()).texts


def test_a_covered_lens_is_time_that_was_not_watched(page_of):
    home = RecordedHome()
    frames = tracked(
        Frame.blind(to_ns(second), "covered") if 1 < second < 601 else Frame(to_ns(second))
        for second in range(603)
    )
    list(home.noting("day.mp4", partial(run_tracked, frames, load_model(), None, None)))
    assert "Watched for 2 s, and not for 10 min." in page_of(home.history()).texts


def test_frames_are_not_hoarded():
    frames = AlertPoses().noting(tracked(endless(simulate([Person([("rest", 5)])], rate_hz=10))))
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
