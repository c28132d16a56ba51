"""Strings together what happens in a home, and checks the promise after every step."""

import shutil
import tempfile
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from watching import LEGS

from har_ros.recognition.safety import AlertStore, SafetyService, SafetySettings
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Bodies, Frame, to_ns
from har_ros.skeleton import Joint as J
from har_ros.tracking import Tracker

RATE_HZ = 6
SETTINGS = SafetySettings(on_floor_after_s=5, remind_after_s=12, sensor_lost_after_s=2)
#: Someone must be seen for a moment before they count as down, also after a restart.
SLACK_S = 3
LOSSES = [
    (),
    (J.HEAD,),
    (J.HEAD, J.NECK),
    (J.LEFT_HIP,),
    LEGS,
    (*LEGS, J.LEFT_HIP, J.RIGHT_HIP, J.PELVIS),
    tuple(J)[1:],
]
WAYS_DOWN = ["fall_backward", "fall_forward", "fall_seated", ("fall_sideways", 6), "lie_down"]
sometimes = st.booleans()


@cache
def acted(*script, place=(3.0, 0.0)):
    """The poses of the last action of a script."""
    earlier = (
        simulate([Person(script[:-1], place, pause_s=0)], rate_hz=RATE_HZ) if script[1:] else []
    )
    frames = simulate([Person(script, place, pause_s=0)], rate_hz=RATE_HZ)
    return [frame.bodies.positions[0] for frame in frames[len(earlier) :]]


class Home(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.now_s, self.offset_s = 100.0, 1.8e9
        self.way_down, self.sensor_id, self.lost = None, 1, ()
        self.in_view, self.sensor_on, self.carer, self.intruder_s = True, True, None, None
        #: For how long the person has been seen on the floor, and not seen at all.
        self.seen_down_s = self.unseen_s = 0.0
        self.excused_until_s, self.ever_down, self.old_alerts = 0.0, False, set()
        self.start()
        self.stay(2)

    def teardown(self):
        shutil.rmtree(self.folder)

    def start(self):
        self.trackers = {False: Tracker(), True: Tracker()}
        self.service = SafetyService(SETTINGS, AlertStore(self.folder / "alerts.json"), fail)
        self.service.start(self.now_s)
        self.started_s = self.now_s

    @property
    def live(self):
        return self.service.alerts[0]

    def push(self, frame, *, replayed=False, last=False):
        tracked = self.trackers[replayed].track(frame)
        self.service.push(tracked, self.now_s, replayed=replayed, last=last)

    def play(self, poses, replay=()):
        replay = iter(replay)
        for pose in poses:
            self.now_s += 1 / RATE_HZ
            stamp_ns = to_ns(self.now_s + self.offset_s)
            if self.sensor_on:
                if self.intruder_s is not None:
                    self.push(Frame(stamp_ns + to_ns(self.intruder_s)))
                self.push(self.frame(stamp_ns, pose))
            if frame := next(replay, None):
                self.push(frame, replayed=True)
            self.service.check_silence(self.now_s, stamp_ns, "silent")
            self.service.save()
            seen = self.in_view and self.sensor_on
            self.unseen_s = 0 if seen else self.unseen_s + 1 / RATE_HZ
            self.seen_down_s = 0 if self.unseen_s > 8 else self.seen_down_s
            self.seen_down_s += bool(self.way_down) * seen / RATE_HZ

    def frame(self, stamp_ns, pose):
        people = {}
        if self.in_view:
            people[self.sensor_id] = np.where(np.isin(np.arange(20), self.lost)[:, None], 0, pose)
        if self.carer is not None:
            people[999] = self.carer
        positions = np.array(list(people.values())).reshape(-1, 20, 3)
        return Frame(stamp_ns, tuple(people), Bodies.from_raw(positions))

    def stay(self, seconds, replay=()):
        resting = acted(self.way_down, "rest") if self.way_down else acted("rest")
        self.play(islice(cycle(resting), round(seconds * RATE_HZ)), replay)

    @rule(seconds=st.sampled_from([0.5, 2, 9, 15]))
    def time_passes(self, seconds):
        self.stay(seconds)

    @precondition(lambda self: not self.way_down)
    @rule(way=st.sampled_from(WAYS_DOWN), seconds=st.sampled_from([0, 3, 9]))
    def goes_down(self, way, seconds):
        self.stay(2)
        # Someone who is plainly seen to go down again needs an alert of their own.
        clear = self.in_view and self.sensor_on and not self.lost and self.intruder_s is None
        self.old_alerts = {a.id for a in self.live if a.kind == "on_floor" and clear}
        self.ever_down = True
        self.play(acted(way))
        self.way_down = way
        self.stay(seconds)

    @precondition(lambda self: self.way_down)
    @rule()
    def gets_up(self):
        way, self.way_down, self.seen_down_s = self.way_down, None, 0.0
        self.play(acted(way, "get_up"))

    @rule(action=st.sampled_from([None, "rest", "kneel"]))
    def a_carer_comes_or_goes(self, action):
        self.carer = action and acted(action, place=(3.6, 0.7))[-1]

    @rule(joints=st.sampled_from(LOSSES))
    def joints_are_lost(self, joints):
        self.lost = joints

    @rule(seconds=st.sampled_from([0, 1, 3, 40]), new_id=sometimes)
    def the_track_is_lost(self, seconds, new_id):
        self.in_view = False
        self.stay(seconds)
        self.in_view, self.sensor_id = True, self.sensor_id + new_id

    @precondition(lambda self: self.way_down)
    @rule()
    def is_helped_up_unseen(self):
        self.in_view = False
        self.gets_up()
        self.in_view, self.sensor_id = True, self.sensor_id + 1

    @rule(on=sometimes)
    def the_sensor_stops_or_starts(self, on):
        self.sensor_on = on

    @rule(ahead_s=st.sampled_from([None, None, 0.2, 5, -5]))
    def a_second_publisher_comes_or_goes(self, ahead_s):
        self.intruder_s = ahead_s

    @precondition(lambda self: self.live)
    @rule(kind=st.sampled_from(["fall", "on_floor", None]))
    def alerts_are_acknowledged(self, kind):
        for alert in self.live:
            if kind in (None, alert.kind):
                self.service.acknowledge(alert.id)
                if alert.kind not in ("fall", "recovered"):
                    self.excuse(SETTINGS.remind_after_s)
        self.service.save()

    @rule(seconds=st.sampled_from([0, 10]))
    def snooze(self, seconds):
        self.service.snooze(seconds)
        self.excuse(seconds)

    def excuse(self, seconds):
        self.excused_until_s = max(self.excused_until_s, self.now_s + seconds + SLACK_S)

    @rule()
    def the_node_is_killed(self):
        before = [alert for alert in self.live if alert.person]
        self.start()
        assert [alert for alert in self.live if alert.person] == before
        # It has to find out again that frames do not come, or are of no use.
        self.excuse(5 + SETTINGS.sensor_lost_after_s if not self.sensor_on else 0)

    @rule(step_s=st.sampled_from([-3600, -0.5, 1.1, 86400]))
    def the_clock_is_set(self, step_s):
        self.offset_s += step_s

    @rule()
    def a_frame_has_no_stamp(self):
        if self.sensor_on:
            resting = acted(self.way_down, "rest") if self.way_down else acted("rest")
            self.push(self.frame(0, resting[0]))

    @rule(closed=sometimes)
    def a_fall_is_replayed(self, closed):
        lost = [alert for alert in self.live if alert.kind == "sensor_lost" and not self.sensor_on]
        poses = acted("rest") + acted("fall_backward") + acted("fall_backward", "rest")
        frames = [
            Frame(to_ns(n / RATE_HZ), (77,), Bodies.from_raw(p[None])) for n, p in enumerate(poses)
        ]
        self.stay(len(frames) / RATE_HZ, frames)
        if closed:
            self.push(replace(frames[-1], stamp_ns=to_ns(6)), replayed=True, last=True)
            self.trackers[True].reset()
        assert all(alert.id in [other.id for other in self.live] for alert in lost)
        self.excuse(7 + 2 * SETTINGS.sensor_lost_after_s if not (lost or self.sensor_on) else 0)

    @invariant()
    def nobody_lies_unreported(self):
        if (
            self.seen_down_s > SETTINGS.on_floor_after_s + SLACK_S
            and self.now_s > self.excused_until_s
        ):
            kinds = {alert.kind for alert in self.live if alert.id not in self.old_alerts}
            assert kinds & {"on_floor", "impaired", "sensor_lost"}

    @invariant()
    def a_dead_sensor_is_reported(self):
        if not self.sensor_on and self.unseen_s > 45 and self.now_s > self.excused_until_s:
            assert "sensor_lost" in {alert.kind for alert in self.live}

    @invariant()
    def alerts_are_true(self):
        for alert in self.live:
            assert alert.person not in (77, 999)
            assert self.ever_down or alert.kind in ("impaired", "sensor_lost")
            assert 0 <= alert.end_ns - alert.start_ns < to_ns(2 * self.now_s)


def fail(message):
    raise AssertionError(message)


TestHome = Home.TestCase
TestHome.settings = settings(
    max_examples=60,
    stateful_step_count=30,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
