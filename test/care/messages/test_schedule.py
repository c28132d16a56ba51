"""What is said to whom, and when."""

import time
from itertools import pairwise

import pytest

from har_ros.care.messages import MessageSettings, Schedule
from har_ros.recognition.safety import Alert
from har_ros.skeleton import to_ns

START_S = 1_800_000_000  # Friday 15 January 2027, 08:00 UTC
HOUR_S = 3600


def alert(kind, id=None, incident="fall", detail="", stamp_s=START_S):
    stamps = [to_ns(stamp_s)] * 3
    return Alert(id or kind, kind, 1, 0.9, *stamps, "", (0, 0, 0), detail, incident=incident)


FALL, ON_FLOOR, RECOVERED = map(alert, ("fall", "on_floor", "recovered"))
LOST = alert("sensor_lost", incident="sensor_lost")


class Home:
    def __init__(self, **settings):
        self.schedule, self.now_s = Schedule(MessageSettings("hall", **settings)), 0
        self.sent = {"notify": [], "escalate": []}

    def stay(self, alerts, duration_s, silence="", step_s=1):
        for _ in range(0, duration_s, step_s):
            for to, message, _ in self.schedule.look(alerts, START_S + self.now_s, silence):
                self.sent[to].append((self.now_s, message))
            self.now_s += step_s
        return self

    def titles(self, to="notify"):
        return [(at_s, message.title.removesuffix(" (hall)")) for at_s, message in self.sent[to]]

    @property
    def last(self):
        return self.sent["notify"][-1][1]


@pytest.fixture
def in_madrid(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


class TestIncidents:
    def test_a_message_names_the_local_time_and_the_sensor(self, in_madrid):
        body = "Someone fell at 09:00 on Fri 15 Jan.\nSensor: hall\nAlert ids: fall"
        assert Home().stay([FALL], 1).last == ("Fall (hall)", body, True)

    def test_a_stamp_that_is_no_date_gives_way_to_the_clock(self, in_madrid):
        assert "09:00 on Fri 15 Jan" in Home().stay([alert("fall", stamp_s=12)], 1).last.body

    def test_an_incident_gives_one_message_and_then_the_recovery(self):
        home = Home().stay([FALL], 20).stay([FALL, ON_FLOOR], 40)
        home.stay([FALL, ON_FLOOR, RECOVERED], 60).stay([RECOVERED], HOUR_S)
        assert home.titles() == [(0, "Fall"), (60, "Up again")]
        assert home.titles("escalate") == []

    @pytest.mark.parametrize("kind", ["on_floor", "inactive", "a_later_kind"])
    def test_any_kind_can_begin_one(self, kind):
        assert Home().stay([alert(kind)], 1).last.urgent

    def test_two_people_are_two_incidents(self):
        home = Home().stay([FALL], 5).stay([FALL, alert("fall", "other", "other")], 5)
        assert home.titles() == [(0, "Fall"), (5, "Fall")]

    @pytest.mark.parametrize("gap_s", [0, 300])
    def test_someone_who_stays_down_after_an_acknowledgement_is_mentioned_again(self, gap_s):
        home = Home().stay([FALL], 10).stay([], gap_s).stay([ON_FLOOR], 10)
        assert home.titles() == [(0, "Fall"), (10 + gap_s, "Someone is on the floor")]

    def test_a_pile_of_old_alerts_is_one_message_with_the_newest_first(self):
        old = [alert("inactive", f"a{n}", f"a{n}") for n in range(200)]
        home = Home().stay([*old, FALL], 1)
        assert home.titles() == [(0, "Fall")]
        assert "There are 196 more." in home.last.body
        assert len(home.last.body) < 500

    def test_text_from_users_mentions_nobody_and_steers_no_terminal(self):
        schedule = Schedule(MessageSettings("@everyone\r\nBcc: x\x1b[2J"))
        ((_, message, _),) = schedule.look([FALL], START_S)
        assert message.title == "Fall (@\u200beveryone\\r\\nBcc: x\\x1b[2J)"


class TestReminders:
    def test_they_thin_out_but_go_on_while_someone_is_down(self):
        home = Home().stay([FALL, ON_FLOOR], 2 * HOUR_S)
        assert [at_s // 60 for at_s, _ in home.titles()] == [0, 5, 10, 30, 60, 90]
        assert home.last.title == "Reminder: Fall (hall)"
        assert "not been seen to get up" in home.last.body

    def test_the_second_list_hears_what_lasts_and_all_that_follows(self):
        home = Home().stay([FALL], 700).stay([], 100).stay([RECOVERED], 10)
        assert home.titles("escalate") == [(600, "Reminder: Fall"), (800, "Up again")]

    def test_an_acknowledgement_ends_them(self):
        home = Home().stay([FALL], 299).stay([], HOUR_S)
        assert (home.titles(), home.schedule.told) == ([(0, "Fall")], {})

    def test_old_incidents_come_to_share_one_reminder_a_day(self):
        home, alerts = Home(), []
        for n in range(6):
            alerts += [alert("fall", f"f{n}", f"f{n}"), alert("recovered", f"r{n}", f"f{n}")]
            home.stay(alerts, 4 * HOUR_S, step_s=300)
        home.stay(alerts, 7 * 24 * HOUR_S, step_s=300)
        times_s = [at_s for at_s, _ in home.titles()[-4:]]
        assert [b - a for a, b in pairwise(times_s)] == [24 * HOUR_S] * 3

    def test_a_clock_that_is_set_back_does_not_hold_them_up(self):
        home = Home().stay([FALL], 1)
        home.now_s = -365 * 24 * HOUR_S
        assert home.stay([FALL], 301).last.title == "Reminder: Fall (hall)"


class TestSensor:
    def test_a_short_outage_now_and_then_says_nothing(self):
        home = Home()
        for _ in range(10):
            home.stay([LOST], 50).stay([], 400)
        assert home.titles() == []

    @pytest.mark.parametrize(
        ("alerts", "silence", "cause"),
        [
            ([LOST], "", "the sensor sends nothing"),
            ([alert("impaired", detail="too few frames")], "", "too few frames"),
            ([], "safety is silent", "safety is silent"),
            (None, "safety is silent", "safety is silent"),
        ],
    )
    def test_trouble_that_stays_is_reported_and_so_is_its_end(self, alerts, silence, cause):
        home = Home().stay(alerts, 100, silence)
        assert cause in home.last.body
        assert home.stay([], HOUR_S).titles() == [(60, "Not watching"), (159, "Watching again")]

    @pytest.mark.parametrize(("lost_s", "back_s"), [(5, 5), (20, 100), (70, 70), (70, 900)])
    def test_a_sensor_that_flaps_all_day_is_reported_without_a_flood(self, lost_s, back_s):
        home = Home()
        for _ in range(24 * HOUR_S // (lost_s + back_s)):
            home.stay([LOST], lost_s, step_s=1 if lost_s == 5 else 5).stay([], back_s, step_s=5)
        assert home.titles()[0][1] == "Not watching"
        assert len(home.titles()) <= 16
        assert "Not watching" in home.last.title

    def test_an_acknowledgement_is_not_taken_for_a_repair(self):
        home = Home().stay([LOST], 100)
        home.schedule.acknowledged(LOST, START_S + 100)
        home.stay([], 300).stay([LOST], 10)
        assert [title for _, title in home.titles()] == ["Not watching", "Reminder: Not watching"]

    def test_a_fall_stays_on_the_carers_mind_while_safety_is_silent(self):
        home = Home().stay([FALL], 1).stay([FALL], 300, "safety is silent")
        assert home.titles() == [(0, "Fall"), (61, "Not watching"), (300, "Reminder: Fall")]
