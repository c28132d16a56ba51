"""What a subscriber must receive, however the nodes are started.

Each scenario takes a `ros_graph.Graph` and `start(**parameters)`, which starts all the nodes in
that graph and returns a `ros_graph.Process` that ends when the replay does.
"""

import json
import subprocess
import sys
from itertools import islice

import pytest
from har_ros.msg import ActivityEvent
from har_ros.srv import Acknowledge
from ros_graph import wait_until

from har_ros.nodes.messages import to_event
from har_ros.recordings import open_recording, open_recordings, write_recording
from har_ros.skeleton import Frame


def recognize(recording, model):
    """The lines of `har recognize --json`."""
    command = [sys.executable, "-m", "har_ros", "recognize", "--json", "--model", model, recording]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return [json.loads(line) for line in lines]


def assert_same_events(events, printed):
    """The subscriber gets a start and an end for each activity that `har recognize` printed."""
    expected = [line for line in printed if line["kind"] == "activity"]
    assert expected, "the recording must hold an activity"
    wait_until(lambda: len(events) >= 2 * len(expected))
    started = [to_event(event) for event in events if event.kind == ActivityEvent.STARTED]
    ended = [to_event(event) for event in events if event.kind == ActivityEvent.ENDED]
    assert sorted((e.person, e.reported_ns, e.label) for e in started) == sorted(
        (e.person, e.reported_ns, e.label) for e in ended
    )
    assert [(str(e.person), e.label) for e in ended] == [
        (e["person"], e["label"]) for e in expected
    ]
    for event, line in zip(ended, expected, strict=True):
        received = event.start_ns / 1e9, event.end_ns / 1e9, event.reported_ns / 1e9
        offline = line["start"], line["end"], line["reported"], line["confidence"]
        assert (*received, event.confidence) == pytest.approx(offline, abs=1e-3)
        assert (event.speed_m_s, event.rise_s) == (line.get("speed_m_s"), line.get("rise_s"))


def lossless_replay_gives_the_offline_events(graph, start, bag, model):
    """Returns the `activities`, of which there is one for each frame."""
    events, activities = graph.listen("events"), graph.listen("activities")
    replay = start(recording=bag, model=model, lossless=True, wait_for=["events", "activities"])
    assert replay.wait() == 0, replay.log
    assert_same_events(events, recognize(bag, model))
    wait_until(lambda: not activities[-1].observing)
    frames = sum(1 for _ in open_recording(bag).frames())
    observed = [message for message in activities if message.observing]
    assert [message.sequence for message in observed] == list(range(1, frames + 1))
    return observed


def postures_runs_the_classic_chain(graph, start, data):
    """On Kinect v2's own quaternions."""
    source = next(r for r in open_recordings(data / "kimore.zip") if _has_quaternions(r))
    bag = graph.folder / "kinect_v2.mcap"
    write_recording(islice(source.frames(), 450), bag)
    lossless_replay_gives_the_offline_events(graph, start, bag, "postures")
    # A replay cannot wait for us on `features`, which the classifier reads too, so this one loops.
    features = graph.listen("/looping/features")
    graph.start("pipeline", "looping", recording=bag, model="postures", loop=True)
    wait_until(lambda: len(features) >= 30)
    occupied = [message for message in list(features) if message.ids]
    assert occupied
    assert all(list(message.measured) == [1] and len(message.angles) == 28 for message in occupied)


def real_fall_reaches_a_late_subscriber_as_one_alert(graph, start, data):
    recording = next(r for r in open_recordings(data / "falls.zip") if "/fall/tst" in r.name)
    bag = graph.folder / "fall.mcap"
    write_recording(_then_nobody(recording.frames()), bag)
    # The replay waits for this subscriber, and so for a safety node that is slow to start.
    early = graph.listen("alerts")
    start(recording=bag, wait_for="alerts", sensor_lost_after_s=3600)
    wait_until(lambda: early and early[-1].alerts)

    snapshots = graph.listen("alerts")
    wait_until(lambda: len(snapshots) >= 3)  # the kept one, then heartbeats
    ((alert,), *later) = [snapshot.alerts for snapshot in snapshots[:3]]
    assert later == [[alert], [alert]]
    assert (alert.kind, alert.replayed) == ("fall", True)
    assert alert.height_lost_m > 0.5
    assert alert.peak_speed_m_s > 1

    assert graph.call(Acknowledge, "acknowledge", id=alert.id).success
    wait_until(lambda: all(other.kind != "fall" for other in snapshots[-1].alerts))
    assert not list(graph.state_dir.rglob("alerts.json"))


def _has_quaternions(recording):
    return next(recording.frames()).bodies.measured.any()


def _then_nobody(frames):
    """The frames, and then two minutes of an empty room."""
    for frame in frames:
        yield frame
    for step in range(1, 600):
        yield Frame(frame.stamp_ns + step * 200_000_000)
