"""The installed launch files, under launch_pytest and under `ros2 launch`."""

import os
import re
import signal
from pathlib import Path

import pytest

pytest.importorskip(
    "launch_pytest", reason="launch is not among the ROS wheels; source a ROS distribution"
)

import launch_pytest
import scenarios
from ament_index_python import get_package_share_directory
from launch.actions import IncludeLaunchDescription
from ros_graph import wait_until

from launch import LaunchDescription


class Included:
    """A launch file in the running launch service, with the face of a `Process`."""

    log = "see the captured output"

    def __init__(self, service, name, arguments):
        self._service = service
        file = Path(get_package_share_directory("har_ros"), "launch", name)
        texts = [(key, str(value)) for key, value in arguments.items()]
        include = IncludeLaunchDescription(str(file), launch_arguments=texts)
        service.include_launch_description(LaunchDescription([include]))
        self._task = service.task

    def wait(self):
        wait_until(self._task.done)
        return self._task.result()


@launch_pytest.fixture(shutdown_when_idle=False)
def empty(graph, monkeypatch):
    """Scenarios subscribe first and start the nodes afterwards."""
    for name in ("ROS_DOMAIN_ID", "ROS_LOG_DIR"):
        monkeypatch.setenv(name, graph.environment[name])
    return LaunchDescription()


@pytest.fixture
def replay(launch_service):
    return lambda **arguments: Included(launch_service, "replay.launch.py", arguments)


@pytest.mark.launch(fixture=empty)
def test_lossless_replay_gives_the_offline_events(graph, replay, bag):
    scenarios.lossless_replay_gives_the_offline_events(graph, replay, bag, "fusion")


@pytest.mark.launch(fixture=empty)
def test_postures_runs_the_classic_chain(graph, replay, data):
    scenarios.postures_runs_the_classic_chain(graph, replay, data)


@pytest.mark.launch(fixture=empty)
def test_real_fall_reaches_a_late_subscriber_as_one_alert(graph, launch_service, data):
    def start(**arguments):
        return Included(launch_service, "har.launch.py", {"state_dir": graph.state_dir} | arguments)

    scenarios.real_fall_reaches_a_late_subscriber_as_one_alert(graph, start, data)


def ros2_launch(graph, *arguments):
    patient = f"state_dir:={graph.state_dir}", "sigterm_timeout:=60"
    launcher = graph.run("ros2", "launch", "har_ros", *arguments, *patient)
    graph.callback(launcher.interrupt)  # killing it would leave its nodes running
    return launcher


def test_a_killed_node_comes_back_and_ctrl_c_ends_all(graph, bag):
    lists = graph.listen("/kitchen/activities")
    launcher = ros2_launch(graph, "har.launch.py", "namespace:=kitchen")
    graph.start("driver", namespace="kitchen", recording=bag, loop=True, stages=[""])
    wait_until(lambda: lists and lists[-1].activities)
    assert "discovery is localhost" in launcher.log

    pid = re.search(r"classifier-\d+\]: process started with pid \[(\d+)", launcher.log)[1]
    os.kill(int(pid), signal.SIGKILL)
    launcher.wait_for_log("[kitchen.classifier]: ready", 2)
    seen = len(lists)
    wait_until(lambda: any(message.activities for message in lists[seen:]))

    echo = graph.run("ros2", "topic", "echo", "--no-daemon", "--once", "/kitchen/activities",
                     "har_ros/msg/ActivityList")  # fmt: skip
    assert echo.wait() == 0
    assert "observing:" in echo.log
    assert launcher.interrupt() == 0
    assert launcher.log.count("process has finished cleanly") == 5


def test_a_bad_model_leaves_the_safety_node_running(graph):
    launcher = ros2_launch(graph, "har.launch.py", "model:=missing.npz")
    launcher.wait_for_log("cannot configure", 2)
    assert graph.state("safety") == "active"


@pytest.mark.parametrize(
    ("argument", "reason"), [("recording:=missing.csv", "missing.csv"), ("rate:=fast", "a number")]
)
def test_a_replay_that_fails_fails_the_launch(graph, argument, reason):
    launcher = ros2_launch(graph, "replay.launch.py", argument)
    assert launcher.wait() == 1
    assert reason in launcher.log
