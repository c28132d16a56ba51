import gc
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from looping import endless
from trackers import within_view
from watching import alerts_of, empty_room, feed, hidden, kinds, scene, seconds, shifted

from har_ros.errors import HarError
from har_ros.evaluation.fall_conditions import held
from har_ros.recognition.safety import AlertStore, RestZone, SafetyMonitor, SafetySettings
from har_ros.recognition.safety.open_alerts import MAX_OPEN_ALERTS
from har_ros.recordings import open_recording
from har_ros.recordings.datasets import load_dataset
from har_ros.sensors.moving_base import Viewpoint, seen_from
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import NS_PER_S, Bodies, Frame, to_ns
from har_ros.tracking import LevellingSettings

SOON = {"on_floor_after_s": 5}


def monitor_of(open_alerts=(), **settings):
    return SafetyMonitor(SafetySettings(**SOON | settings), open_alerts)


def names(alerts):
    return [alert.kind for alert in alerts]


def after(frames, start_s):
    return [frame for frame in frames if seconds(frame) >= start_s]


class TestOnTheFloor:
    def test_follows_a_fall_after_the_set_time_and_ends_with_recovered(self):
        fall, on_floor, recovered = alerts_of(scene("fall_backward", ("rest", 9), "get_up"), **SOON)
        assert names([fall, on_floor, recovered]) == ["fall", "on_floor", "recovered"]
        assert (on_floor.reported_ns - fall.end_ns) / NS_PER_S == pytest.approx(5, abs=0.2)
        assert on_floor.height_lost_m == fall.height_lost_m
        assert fall.id == fall.incident == on_floor.incident == recovered.incident

    @pytest.mark.parametrize("way", [("fall_backward", 14), ("fall_seated", 6), "lie_down"])
    def test_however_they_got_there(self, way):
        assert kinds(scene(way, ("rest", 6)), **SOON) == ["on_floor"]

    def test_a_short_lie_on_the_floor_raises_nothing(self):
        assert kinds(scene("lie_down", "get_up", ("rest", 20))) == []

    @pytest.mark.parametrize("floor", [False, True])
    def test_already_down_when_the_robot_arrives(self, floor):
        (alert,) = alerts_of(after(scene("fall_forward", ("rest", 6), floor=floor), 4), **SOON)
        assert alert.kind == "on_floor"
        assert ("guess" in alert.detail) != floor

    def test_the_sensor_height_is_used_where_it_is_given(self):
        # Seen from 1.6 m up, a bed is as far down as the floor usually is.
        on_a_bed = after(scene("fall_forward", ("rest", 6)), 4)
        assert kinds(on_a_bed, **SOON, levelling=LevellingSettings(1.6, 0)) == []

    def test_outlives_the_track(self):
        alerts = alerts_of(hidden(scene("lie_down", ("rest", 9)), 8.5), **SOON)
        assert names(alerts) == ["on_floor"]
        assert "no longer seen" in alerts[0].detail

    def test_a_new_track_at_the_place_carries_on_the_count(self):
        frames = hidden(scene("fall_backward", ("rest", 5), "get_up"), 4, 7)
        frames = [replace(f, ids=(9,)) if f.ids and seconds(f) > 5 else f for f in frames]
        alerts = alerts_of(frames, **SOON)
        assert names(alerts) == ["fall", "on_floor", "recovered"]
        assert alerts[1].reported_ns < to_ns(8)

    def test_the_robot_looks_away_and_back(self):
        def route(time_s):
            return Viewpoint(yaw_rad=min(max(3 - abs(time_s - 8), 0), 1.5))

        frames = within_view(seen_from(scene("fall_backward", ("rest", 9), "get_up"), route), 0.6)
        assert kinds(frames, **SOON) == ["fall", "on_floor", "recovered"]

    @pytest.mark.parametrize("carer_id", [1, 2])
    def test_a_carer_who_stands_there_is_not_the_person_recovered(self, carer_id):
        fallen = scene("fall_backward")
        carer = scene(("rest", 6), place=(3.8, 0.3), id=carer_id, start_s=seconds(fallen[-1]) + 0.1)
        assert kinds(fallen + [frame for frame in carer if frame.ids], **SOON) == [
            "fall",
            "on_floor",
        ]

    @pytest.mark.parametrize("floor", [False, True])
    def test_a_kneeling_carer_raises_nothing(self, floor):
        frames = scene("kneel", ("rest", 9), floor=floor)
        assert kinds(frames, **SOON) == []
        assert kinds(after(frames, 5), **SOON) == ([] if floor else ["impaired"])

    def test_a_carer_kneeling_by_someone_adds_nothing(self):
        people = [
            Person(("fall_backward", ("rest", 12))),
            Person(("kneel", ("rest", 6)), (3.8, 0.6), id=2, start_s=3),
        ]
        alerts = alerts_of(simulate(people, rate_hz=15), **SOON)
        assert [(alert.kind, alert.person) for alert in alerts] == [("fall", 1), ("on_floor", 1)]

    @pytest.mark.parametrize(
        "name", ["tst-12", "tst-15", "tst-21", "fallfree-1-19-4", "fallfree-1-55-3"]
    )
    def test_after_real_falls_and_the_same_in_slow_motion(self, data, name):
        frames = list(open_recording(data / f"falls.zip/falls/fall/{name}.csv").frames())
        frames = frames[:120] if name == "fallfree-1-19-4" else frames  # Later, they get up.
        assert kinds(held(frames, 8), on_floor_after_s=7) == ["fall", "on_floor"]
        slow = [replace(frame, stamp_ns=6 * frame.stamp_ns) for frame in frames]
        assert kinds(held(slow, 6), **SOON)[-1] == "on_floor"


class TestAcknowledgement:
    def acknowledged(self):
        """A monitor whose `on_floor` was acknowledged at 10 s, and the frames after that."""
        frames, monitor = scene("fall_backward", ("rest", 30)), monitor_of(remind_after_s=15)
        for alert in feed(monitor, frames[:150]):
            monitor.acknowledge(alert.id)
        return monitor, frames[150:], alert

    def test_someone_who_stays_down_is_mentioned_again(self):
        monitor, later, first = self.acknowledged()
        (reminder,) = feed(monitor, later)
        assert (reminder.kind, reminder.incident) == ("on_floor", first.incident)
        assert reminder.reported_ns == pytest.approx(to_ns(25), abs=to_ns(0.2))
        assert reminder.detail == "still on the floor for 22 s"

    @pytest.mark.parametrize("empty_s", [3, 120])
    @pytest.mark.parametrize("seen_standing", [False, True])
    def test_it_does_not_silence_the_place(self, empty_s, seen_standing):
        monitor, _, first = self.acknowledged()
        collapse = after(
            scene(("fall_backward", 9), ("rest", 20), id=2), 0 if seen_standing else 11
        )
        later = [replace(f, stamp_ns=f.stamp_ns + to_ns(86400)) for f in collapse]
        alerts = feed(monitor, empty_room(10, 10 + empty_s) + later)
        assert "on_floor" in names(alerts)
        if seen_standing:
            assert alerts[-1].incident != first.incident

    def test_nobody_is_reminded_of_someone_who_has_gone(self):
        monitor = monitor_of(remind_after_s=60)
        for alert in feed(monitor, scene("fall_backward", ("rest", 5))):
            monitor.acknowledge(alert.id)
        assert feed(monitor, empty_room(11, 200)) == []
        assert monitor.incidents == []

    def test_an_outage_that_lasts_is_mentioned_again(self):
        monitor = monitor_of(remind_after_s=15)
        (first,) = monitor.sensor_lost(3, 0)
        monitor.acknowledge(first.id)
        assert monitor.sensor_lost(17, 0) == []
        (again,) = monitor.sensor_lost(18, 0)
        assert (again.kind, again.incident) == ("sensor_lost", first.id)


class TestPhantoms:
    def glimpses(self, every_s):
        """A lying body for a second at a time, each time with a new id."""
        lying = after(scene("fall_backward", ("rest", 40), floor=True), 5)
        return [
            replace(f, ids=(int(seconds(f) // every_s),))
            if seconds(f) % every_s < 1
            else Frame(f.stamp_ns)
            for f in lying
        ]

    def test_a_glimpse_now_and_then_is_nobody(self):
        assert kinds(self.glimpses(15), **SOON) == []

    def test_someone_whom_the_sensor_keeps_losing_is_reported_once(self):
        assert kinds(self.glimpses(4), **SOON) == ["on_floor"]


def stepped(frames, at_s, by_s):
    return [replace(f, stamp_ns=f.stamp_ns + to_ns(by_s) * (seconds(f) >= at_s)) for f in frames]


class TestClocks:
    @pytest.mark.parametrize("by_s", [-3600, 3600])
    def test_a_step_neither_adds_time_on_the_floor_nor_loses_any(self, by_s):
        assert kinds(stepped(scene("lie_down", "get_up"), 8, by_s)) == []
        frames = stepped(scene("fall_backward", ("rest", 6)), 5, by_s)
        _, on_floor = alerts_of(frames, **SOON)
        assert on_floor.detail == "on the floor for 5 s"
        assert on_floor.reported_ns - to_ns(by_s) == pytest.approx(to_ns(7.5), abs=to_ns(0.3))

    @pytest.mark.parametrize("at_s", [2.2, 6])
    def test_one_zero_stamp_changes_nothing(self, at_s):
        frames = stepped(scene("fall_backward", ("rest", 9)), 0, 1.8e9)
        frames[round(15 * at_s)] = replace(frames[round(15 * at_s)], stamp_ns=0)
        monitor = monitor_of()
        monitor.snooze(12)
        fall, on_floor = feed(monitor, frames)
        assert (fall.kind, on_floor.detail[:17]) == ("fall", "on the floor for ")
        assert on_floor.reported_ns - to_ns(1.8e9) == pytest.approx(to_ns(12), abs=to_ns(0.3))
        assert on_floor.end_ns - on_floor.start_ns < to_ns(10)

    def test_a_pause_does_not_restart_the_count_for_inactive(self):
        frames = [f for f in scene(("rest", 9)) if not 5 < seconds(f) < 6.1]
        (alert,) = alerts_of(frames, inactive_after_s=8)
        assert alert.reported_ns == pytest.approx(to_ns(8), abs=to_ns(0.3))


class TestImpaired:
    @pytest.mark.parametrize("ahead_s", [0.2, 2, -60])
    def test_a_second_publisher_until_it_stops(self, ahead_s):
        frames, monitor = scene(("rest", 20)), monitor_of()
        mixed = [f for own in frames[:90] for f in (Frame(own.stamp_ns + to_ns(ahead_s)), own)]
        (alert,) = feed(monitor, mixed)
        assert (alert.kind, alert.person) == ("impaired", 0)
        assert "two programs" in alert.detail
        assert feed(monitor, frames[90:]) == []
        assert monitor.open_alerts == ()

    def test_frames_that_come_twice_are_harmless(self):
        frames = [frame for frame in scene("fall_backward", ("rest", 3)) for _ in range(2)]
        assert kinds(frames) == ["fall"]

    @pytest.mark.parametrize("rate_hz", [0.2, 0.8, 2])
    def test_a_slow_sensor_while_someone_is_in_view(self, rate_hz):
        frames = scene(("rest", 30), rate_hz=rate_hz)
        (alert,) = alerts_of(frames)
        assert (alert.kind, "frames a second" in alert.detail) == ("impaired", True)
        assert kinds(Frame(frame.stamp_ns) for frame in frames) == []

    def test_someone_on_the_floor_is_reported_by_a_slow_sensor_too(self):
        frames = scene("fall_backward", ("rest", 20), rate_hz=0.8)
        assert "on_floor" in kinds(frames, **SOON)

    def test_one_from_before_a_restart_closes_when_its_cause_is_gone(self):
        slow = scene(("rest", 9), rate_hz=2)
        alerts = alerts_of(slow)
        still_slow, mended = monitor_of(alerts), monitor_of(alerts)
        assert feed(still_slow, slow) == feed(mended, scene(("rest", 9))) == []
        assert (still_slow.open_alerts, mended.open_alerts) == (tuple(alerts), ())


class TestStillness:
    def test_inactive_once_for_each_still_spell(self):
        frames = scene("sit_down", ("rest", 12), "drink", ("rest", 5))
        first, second = alerts_of(frames, inactive_after_s=6)
        assert names([first, second]) == ["inactive"] * 2
        assert (first.reported_ns - first.start_ns) / NS_PER_S == pytest.approx(6, abs=0.3)

    def test_jitter_is_not_movement_and_a_moving_arm_is(self):
        assert kinds(held(scene("sit_down"), 10), inactive_after_s=9) == ["inactive"]
        assert kinds(scene("sit_down", *["drink"] * 4), inactive_after_s=6) == []

    def test_real_naps_on_a_sofa(self, data):
        naps = [m for m in load_dataset("msr-daily", data) if m.label == "lie_down_on_sofa"]
        assert len(naps) == 20
        alerts = [
            kinds(held(nap.frames(), 8), on_floor_after_s=3, inactive_after_s=6)
            for nap in naps
            if "e02" in nap.name  # In the others, they sit from the start.
        ]
        # The tracker sinks one of them until the hips are 0.2 m above the floor.
        assert sorted(alerts) == [[]] * 9 + [["on_floor"]]


class TestExcuses:
    def test_rest_zones_silence_the_floor_and_stillness_but_no_fall(self):
        here, elsewhere = RestZone(2, -2, 5, 2), RestZone(0, -2, 1, 2)
        fall = scene("fall_backward", ("rest", 6))
        assert kinds(fall, **SOON, rest_zones=(here,)) == ["fall"]
        assert kinds(fall, **SOON, rest_zones=(elsewhere,)) == ["fall", "on_floor"]
        assert kinds(scene(("rest", 6)), inactive_after_s=3, rest_zones=(here,)) == []

    def test_a_stale_pose_puts_nobody_in_a_zone(self):
        frames = seen_from(scene("lie_down", ("rest", 6)), Viewpoint())
        frames = [replace(f, sensor_pose=replace(f.sensor_pose, stale=True)) for f in frames]
        (alert,) = alerts_of(frames, **SOON, rest_zones=(RestZone(2, -2, 5, 2),))
        assert (alert.kind, alert.frame_id) == ("on_floor", "skeleton_sensor")

    def test_a_snooze_only_delays_and_never_a_fall(self):
        monitor = monitor_of()
        monitor.snooze(12)
        fall, on_floor = feed(monitor, scene("fall_backward", ("rest", 9)))
        assert fall.reported_ns < to_ns(4)
        assert on_floor.reported_ns == pytest.approx(to_ns(12), rel=0.02)
        assert monitor.snooze_left_s == 0

    @pytest.mark.parametrize("bad", [-1, math.nan, math.inf])
    def test_bad_times_are_refused(self, bad):
        with pytest.raises(HarError, match="snooze"):
            SafetyMonitor().snooze(bad)
        with pytest.raises(HarError, match="on_floor_after_s"):
            SafetySettings(on_floor_after_s=bad)

    def test_an_empty_zone_is_refused(self):
        with pytest.raises(HarError, match="empty"):
            RestZone(1, 0, 0, 1)


class TestSensorLost:
    def test_one_alert_an_outage_which_frames_close(self):
        monitor = monitor_of()
        feed(monitor, empty_room(0, 1))
        assert names(monitor.sensor_lost(2, to_ns(3), "unplugged")) == ["sensor_lost"]
        assert monitor.sensor_lost(3, to_ns(4)) == []
        assert [alert.detail for alert in monitor.open_alerts] == ["unplugged"]
        monitor.push(Frame(to_ns(5)))
        assert monitor.open_alerts == ()

    def test_time_on_the_floor_counts_while_blind_and_only_once(self):
        monitor = monitor_of(on_floor_after_s=20)
        feed(monitor, scene("fall_backward"))
        raised = [a for s in range(6, 16) for a in monitor.sensor_lost(s - 5.2, to_ns(s))]
        assert names(raised + feed(monitor, empty_room(16, 21))) == ["sensor_lost"]
        raised = [a for s in range(22, 26) for a in monitor.sensor_lost(s - 20.8, to_ns(s))]
        assert names(raised) == ["sensor_lost", "on_floor"]


class TestOpenAlerts:
    def test_only_acknowledging_closes_a_fall(self):
        monitor = monitor_of(on_floor_after_s=60)
        fall, recovered = feed(monitor, scene("fall_backward", "get_up") + empty_room(3600, 3601))
        assert monitor.open_alerts == (fall, recovered)
        assert monitor.acknowledge(fall.id) == fall
        assert monitor.open_alerts == (recovered,)
        with pytest.raises(HarError, match="no open alert"):
            monitor.acknowledge(fall.id)

    def test_the_same_frames_give_the_same_alerts(self):
        frames = scene("fall_backward", "get_up")
        assert alerts_of(frames) == alerts_of(frames)

    def test_a_loop_gives_new_ids(self):
        assert len({alert.id for alert in alerts_of(scene("fall_backward") * 3)}) == 3

    def test_a_restart_keeps_ids_and_repeats_nothing(self, tmp_path):
        frames, store = scene("fall_backward", ("rest", 15), "get_up"), AlertStore(tmp_path / "a/b")
        assert store.load().alerts == []
        before = alerts_of(frames[:150], **SOON)
        store.save(before)
        restarted = monitor_of(store.load().alerts)
        assert names(feed(restarted, frames[150:])) == ["recovered"]
        assert names(before) == ["fall", "on_floor"]
        assert list(restarted.open_alerts[:2]) == before

    def test_they_are_bounded_and_falls_go_last(self):
        (fall,) = alerts_of(scene("fall_backward"))
        minor = [replace(fall, kind="inactive", id=str(n)) for n in range(MAX_OPEN_ALERTS - 1)]
        monitor = monitor_of([fall, *minor])
        (new,) = feed(monitor, scene("fall_forward"))
        assert monitor.open_alerts == (fall, *minor[1:], new)


def test_memory_is_flat_as_people_come_and_go():
    visit = scene("rest", rate_hz=5, pause_s=0)[:3]
    lap = visit + [
        replace(shifted(f, (0, 3, 0)), stamp_ns=f.stamp_ns + to_ns(0.6), ids=(2,)) for f in visit
    ]
    frames, monitor, sizes = endless(lap + empty_room(1.2, 3.1), new_ids=True), SafetyMonitor(), []
    tracemalloc.start()
    for _ in range(3):
        feed(monitor, (next(frames) for _ in range(1600)))
        gc.collect()  # which also empties Python's lists of freed objects
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    # Each round has 200 people. The interpreter's own caches still grow by a few kB.
    assert sizes[2] - sizes[1] < 100 * 200


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_a_tracker_at_its_worst_breaks_nothing(seed):
    random, monitor, stamp_ns = np.random.default_rng(seed), monitor_of(), 0
    people = [Person(("fall_forward", "get_up") * 3, (3, y), id=y, pause_s=0.5) for y in (0, 1)]
    for frame in seen_from(simulate(people, rate_hz=15), Viewpoint(), with_floor=seed % 2):
        positions = frame.bodies.positions * random.choice([1, 0, 1e5], p=[0.96, 0.02, 0.02])
        positions[random.random((2, 20)) < random.choice([0, 0.3], p=[0.7, 0.3])] = np.nan
        stamp_ns += to_ns(random.choice([1 / 15, 0, -0.3, 5, -5], p=[0.96, *[0.01] * 4]))
        pose = random.choice([frame.sensor_pose, replace(frame.sensor_pose, stale=True), None])
        ids = frame.ids[:: random.choice([1, -1], p=[0.9, 0.1])]
        monitor.push(Frame(stamp_ns, ids, Bodies.from_raw(positions), "", "", frame.floor, pose))
    monitor.flush()
    assert monitor.open_alerts
    for alert in (alert for alert in monitor.open_alerts if alert.kind != "impaired"):
        assert np.isfinite([*alert.position, alert.height_lost_m, alert.peak_speed_m_s]).all()
