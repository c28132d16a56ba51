"""The safety node."""

import signal
import sys
import time
from dataclasses import replace
from itertools import chain, count

import pytest
import scenarios
from har_ros.msg import Acknowledgement, SkeletonFrame
from har_ros.srv import Acknowledge, Snooze
from looping import endless
from ros_graph import EVERYTHING, Tracker, skeleton_message, wait_until

from har_ros.nodes import qos
from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Frame


@pytest.fixture(scope="module")
def fall():
    return simulate([Person(("fall_forward", ("rest", 3.0)), pause_s=1.0)], rate_hz=15)


def kinds(snapshots):
    return [alert.kind for alert in snapshots[-1].alerts] if snapshots else []


def store_of(graph):
    return graph.state_dir / "har" / "safety" / "alerts.json"


def test_a_real_fall_reaches_a_late_subscriber_as_one_alert(graph, data):
    scenarios.real_fall_reaches_a_late_subscriber_as_one_alert(graph, graph.start_all, data)


def test_an_alert_outlives_the_node_until_it_is_acknowledged(graph, fall):
    snapshots = graph.listen("alerts")
    safety = graph.start("safety", sensor_lost_after_s=3600)
    # This tracker's clock is years from the machine's, and its alerts are still real.
    Tracker(graph, graph.publisher(), map(skeleton_message, fall))
    wait_until(lambda: kinds(snapshots) == ["fall"])
    (alert,) = snapshots[-1].alerts
    assert not alert.replayed

    for still_open in ([alert], []):
        safety.kill()
        safety = graph.start("safety", sensor_lost_after_s=3600).wait_for_log("ready")
        late = graph.listen("alerts")
        wait_until(lambda late=late: len(late) > 1)
        assert late[-1].alerts == still_open
        answer = graph.call(Acknowledge, "acknowledge", id=alert.id)
        assert answer.success == bool(still_open)
        assert alert.id in answer.message


def test_no_kind_of_replay_touches_the_store(graph, fall):
    snapshots = graph.listen("alerts")
    graph.start("safety")
    wait_until(lambda: kinds(snapshots) == ["sensor_lost"])
    snapshots.clear()

    recording = graph.folder / "fall.csv"
    write_recording(fall, recording)
    assert graph.start("driver", recording=recording, rate=2, stages="safety").wait() == 0
    wait_until(lambda: kinds(snapshots) == ["sensor_lost", "fall"])
    assert graph.call(Acknowledge, "acknowledge", id=snapshots[-1].alerts[1].id).success
    wait_until(lambda: kinds(snapshots) == ["sensor_lost"])

    # As `ros2 bag play` publishes a bag that was recorded live an hour ago.
    player = graph.add_node("rosbag2_player").create_publisher(SkeletonFrame, "skeletons", 10)
    wait_until(player.get_subscription_count)
    graph.meet("safety")
    seen = len(snapshots)
    then_ns = time.time_ns() - 3600 * 10**9
    recorded = [replace(frame, stamp_ns=frame.stamp_ns + then_ns) for frame in fall]
    Tracker(
        graph, player, (skeleton_message(f, origin=SkeletonFrame.ORIGIN_LIVE) for f in recorded)
    )
    wait_until(lambda: any(a.kind == "fall" for m in snapshots[seen:] for a in m.alerts))
    assert all(a.replayed for m in snapshots for a in m.alerts if a.kind == "fall")
    assert not graph.state_dir.exists()


def test_a_blind_node_says_so_even_with_a_damaged_store(graph, fall):
    store_of(graph).parent.mkdir(parents=True)
    store_of(graph).write_text("{")
    snapshots = graph.listen("alerts")
    safety = graph.start("safety", sensor_lost_after_s=1)
    wait_until(lambda: kinds(snapshots) == ["sensor_lost"])
    assert not snapshots[-1].observing
    assert "cannot read" in safety.log
    assert [kept.read_text() for kept in store_of(graph).parent.glob("*.bad")] == ["{"]

    Tracker(graph, graph.publisher(), map(skeleton_message, fall[:14]), rate_hz=8)
    wait_until(lambda: any(snapshot.observing and not snapshot.alerts for snapshot in snapshots))
    wait_until(lambda: kinds(snapshots) == ["sensor_lost"])
    assert snapshots[-1].alerts[0].id in store_of(graph).read_text()


def test_rest_zones_and_a_snooze_hold_back_on_floor(graph):
    recording = graph.folder / "lying.csv"
    write_recording(simulate([Person(("lie_down", ("rest", 8.0)))], rate_hz=10), recording)
    raised = {}
    for name, zones in (("plain", [""]), ("zoned", ["0 -3 6 3"]), ("snoozed", [""])):
        common = {
            "lossless": True,
            "recording": recording,
            "stages": "safety",
            "wait_for": "alerts",
        }
        snapshots = graph.listen(f"/{name}/alerts")
        graph.start("safety", name, on_floor_after_s=3, rest_zones=zones, **common)
        if name == "snoozed":
            assert not graph.call(Snooze, f"/{name}/snooze", duration_s=-1.0).success
            assert graph.call(Snooze, f"/{name}/snooze", duration_s=600.0).success
            wait_until(lambda snapshots=snapshots: snapshots and snapshots[-1].snoozed_s == 600)
        assert graph.start("driver", name, **common).wait() == 0
        seen = len(snapshots)
        wait_until(lambda snapshots=snapshots, seen=seen: len(snapshots) > seen)
        raised[name] = kinds(snapshots)
    assert raised == {"plain": ["on_floor"], "zoned": [], "snoozed": []}


def test_a_burst_of_frames_loses_no_fall(graph):
    snapshots = graph.listen("alerts")
    nodes = graph.start("pipeline", source="topic", sensor_lost_after_s=3600)
    publisher = graph.publisher(profile=EVERYTHING, readers=2)
    frames = simulate([Person(("fall_forward",), pause_s=1.0)])
    nodes.child.send_signal(signal.SIGSTOP)
    for number, frame in enumerate(frames[-80:], 1):
        message = skeleton_message(frame, sequence=number)
        # Positions alone, so that the whole burst fits in the system's socket buffer.
        message.orientations, message.measured, message.confidence = [], [], []
        publisher.publish(message)
    nodes.child.send_signal(signal.SIGCONT)
    wait_until(lambda: kinds(snapshots) == ["fall"])


def test_an_acknowledgement_says_who_gave_it_and_a_reminder_follows(graph, fall):
    snapshots = graph.listen("alerts")
    safety = graph.start("safety", on_floor_after_s=1, remind_after_s=1, sensor_lost_after_s=3600)
    frames = chain(
        fall, (replace(fall[-1], stamp_ns=fall[-1].stamp_ns + n * 10**8) for n in count(1))
    )
    Tracker(graph, graph.publisher(), map(skeleton_message, frames))
    wait_until(lambda: kinds(snapshots) == ["fall", "on_floor"])
    fell, first = snapshots[-1].alerts
    assert "characters" in graph.call(Acknowledge, "acknowledge", id=first.id, by="x" * 201).message

    command = ["acknowledge", first.id, "--by", "Märta", "--note", "on my way"]
    assert graph.run(sys.executable, "-m", "har_ros", *command).wait() == 0
    told = []
    graph.node.create_subscription(
        Acknowledgement, "acknowledgements", told.append, qos.ACKNOWLEDGEMENTS
    )
    (given,) = wait_until(lambda: told)
    assert (given.alert, given.by, given.note) == (first, "Märta", "on my way")
    assert "Märta" not in safety.log + store_of(graph).read_text()
    (again,) = wait_until(lambda: [a for a in snapshots[-1].alerts[1:] if a.id != first.id])
    assert (again.kind, again.incident) == ("on_floor", fell.id)


def test_two_publishers_show_as_impaired_in_alerts_diagnostics_and_the_doctor(graph, scene):
    snapshots = graph.listen("alerts")
    graph.start("pipeline", source="topic", sensor_lost_after_s=3600)
    mixed = (f for own in endless(scene) for f in (Frame(own.stamp_ns + 2 * 10**8), own))
    Tracker(graph, graph.publisher(readers=2), map(skeleton_message, mixed), rate_hz=60)
    wait_until(lambda: kinds(snapshots) == ["impaired"])
    graph.health("safety", lambda status: "two programs" in status["message"])
    doctor = graph.run(sys.executable, "-m", "har_ros", "doctor")
    assert doctor.wait() == 1
    assert "a fall could go unseen: stamps keep stepping back" in doctor.log
