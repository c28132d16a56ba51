"""The scripts in examples/, run as their docstrings say."""

import sys
from pathlib import Path

import pytest
from ros_graph import wait_until
from std_msgs.msg import String

from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_greeter_answers_a_wave_and_a_fall(graph):
    scene = graph.folder / "scene.csv"
    write_recording(simulate([Person(("wave", "fall_forward", ("rest", 3)))]), scene)
    speech = graph.listen("/speech", String)
    greeter = graph.run(sys.executable, EXAMPLES / "greeter.py")
    graph.meet("/greeter")
    graph.start("pipeline", recording=scene, lossless=True, wait_for=["events", "alerts"])
    wait_until(lambda: len({message.data for message in speech}) == 2)
    assert sum("calling for help" in message.data for message in speech) == 1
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
