"""The scripts in examples/, run as their docstrings say."""

import sys
from pathlib import Path

import pytest
from ros_graph import Tracker, skeleton_message, wait_until
from std_msgs.msg import String

from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_greeter_answers_a_wave_and_calls_once_for_a_live_fall_alone(graph):
    scene = graph.folder / "scene.csv"
    write_recording(simulate([Person(("fall_forward", "get_up", "wave"))]), scene)
    speech, alerts = graph.listen("/speech", String), graph.listen("alerts")
    greeter = graph.run(sys.executable, EXAMPLES / "greeter.py")
    graph.meet("/greeter")
    replay = graph.start("pipeline", recording=scene, lossless=True, wait_for=["events", "alerts"])
    assert replay.wait() == 0
    wait_until(lambda: speech)
    assert [message.data for message in speech] == ["Hello! How can I help?"]

    graph.start("safety", on_floor_after_s=1, sensor_lost_after_s=3600)
    fall = simulate([Person(("fall_forward", ("rest", 3)), pause_s=1)], rate_hz=15)
    Tracker(graph, graph.publisher(), map(skeleton_message, fall))
    wait_until(lambda: any(a.kind == "on_floor" for a in alerts[-1].alerts))
    seen = len(alerts)
    wait_until(lambda: len(alerts) > seen + 1 and len(speech) > 1)
    assert [message.data for message in speech[1:]] == ["Are you all right? I am calling for help."]
    assert greeter.interrupt() == 0


def test_a_tracker_of_ones_own_is_understood(graph):
    lists = graph.listen("activities")
    graph.start("pipeline", source="topic")
    tracker = graph.run(sys.executable, EXAMPLES / "own_tracker.py")
    seen = wait_until(lambda: [a for m in lists[-1:] for a in m.activities if a.confidence > 0.5])
    assert [(a.person, a.label, a.posture) for a in seen] == [(7, "idle", "standing")]
    assert tracker.interrupt() == 0


def test_the_replay_test_passes(graph):
    pytest.importorskip("launch_pytest", reason="it is not among the ROS wheels")
    run = graph.run(
        sys.executable, "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "test_replay.py"
    )
    assert run.wait() == 0
    assert "1 passed" in run.log
