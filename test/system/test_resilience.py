"""Nothing that goes wrong beside the safety node takes the alerts down."""

import shutil
import sys

import pytest
from har_ros.srv import Snooze
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from looping import endless
from rcl_interfaces.msg import Parameter, ParameterValue
from rcl_interfaces.srv import SetParameters
from ros_graph import Tracker, skeleton_message, wait_until

from har_ros.models.file import SHIPPED_FOLDER
from har_ros.nodes.node import ERROR
from har_ros.sensors.simulated import Person, simulate

HAR = (sys.executable, "-m", "har_ros")
FAIL = "def fail(*_): raise ValueError('broken on purpose')"


def start_with(graph, *changes, **parameters):
    """`pipeline`, after some lines of Python that break a part of it."""
    python, _, _, *arguments = graph.command("pipeline", **parameters)
    lines = ["from har_ros.nodes.pipeline import *", FAIL, *changes, "sys.exit(main())"]
    return graph.run(python, "-c", "\n".join(lines), *arguments)


def assert_a_fall_is_reported(graph):
    alerts = graph.listen("alerts")
    fall = simulate([Person(["fall_forward"])], rate_hz=15)
    Tracker(graph, graph.publisher(), map(skeleton_message, endless(fall)), rate_hz=60)
    wait_until(lambda: alerts and "fall" in [alert.kind for alert in alerts[-1].alerts])


def error_of(graph, node):
    return graph.health(node, lambda status: status["level"] == ERROR)["message"]


def test_a_damaged_model_stops_the_labels_until_it_is_mended(graph):
    model = graph.folder / "model.npz"
    model.write_text("half a download")
    nodes = graph.run(*HAR, "run", "--model", model, f"state_dir:={graph.state_dir}")
    assert_a_fall_is_reported(graph)
    assert "model.npz is not a har model" in error_of(graph, "classifier")
    doctor = graph.run(*HAR, "doctor")
    assert doctor.wait() == 1
    assert f"FAULT  classifier  {model} is not a har model" in doctor.log

    labels = graph.listen("activities")
    shutil.copy(SHIPPED_FOLDER / "postures.npz", graph.folder / "whole.npz").replace(model)
    wait_until(lambda: labels and labels[-1].activities)
    assert nodes.interrupt() == 0
    assert nodes.log.count("ERROR") == 1


def test_good_parameters_bring_back_the_nodes_that_bad_ones_stopped(graph):
    labels = graph.listen("activities")
    graph.start("pipeline", source="topic", model="~no-such-user/m.npz", decision_rate_hz=0.0)
    assert_a_fall_is_reported(graph)
    assert "decision_rate_hz is 0.0" in error_of(graph, "classifier")
    assert graph.set_parameter("classifier", "decision_rate_hz", 5.0).successful
    assert graph.set_parameter("classifier", "model", "postures").successful
    wait_until(lambda: labels and labels[-1].activities)
    assert not graph.set_parameter("classifier", "model", "~no-such-user/m.npz").successful


@pytest.mark.parametrize(
    "changes",
    [
        ("FeaturesNode.configure = fail", "ClassifierNode.activate = fail"),
        ("FeaturesNode.tick = fail", "ClassifierNode.health = fail"),
    ],
    ids=["at the start", "in a timer"],
)
def test_other_failures_of_features_and_classifier_are_shown(graph, changes):
    start_with(graph, *changes, source="topic")
    for node in ("features", "classifier"):
        assert "broken on purpose" in error_of(graph, node)
    assert_a_fall_is_reported(graph)


def test_an_error_that_reaches_the_executor_ends_nothing(graph):
    timer = "ClassifierNode.activate = lambda n, f=ClassifierNode.activate: (f(n), n.create_timer(0.1, fail))"  # noqa: E501
    start_with(graph, timer, source="topic")
    graph.health("classifier", lambda status: int(status.get("errors", 0)) > 2)
    assert_a_fall_is_reported(graph)


def test_a_replay_still_fails(graph, bag):
    bad_model = graph.start("pipeline", "one", recording=bag, model="missing.npz")
    bad_timer = start_with(graph, "FeaturesNode.tick = fail", recording=bag, loop=True)
    command = graph.run(*HAR, "run", "--source", "simulated", "--model", "missing.npz")
    assert [process.wait() for process in (bad_model, bad_timer, command)] == [1, 1, 1]
    assert "missing.npz" in bad_model.log
    assert "broken on purpose" in bad_timer.log
    assert len(command.log.splitlines()) == 1


def test_a_source_that_fails_is_reported_lost_and_opened_again(graph):
    alerts = graph.listen("alerts")
    source = (
        "from unittest.mock import Mock",
        "from har_ros.sensors import State, Status",
        "from har_ros.sensors.sources import DeviceSource",
        "source = Mock(read=fail, status=Status(State.STARTING))",
        "SOURCES['kinect2'] = DeviceSource(lambda *_: source)",
    )
    nodes = start_with(graph, *source, source="kinect2", sensor_lost_after_s=0.5)
    wait_until(lambda: alerts and [alert.kind for alert in alerts[-1].alerts] == ["sensor_lost"])
    nodes.wait_for_log("broken on purpose", 2)
    assert nodes.interrupt() == 0


@pytest.mark.parametrize("home", ["a file", None])
def test_alerts_need_no_home_folder(graph, home):
    for name in ("HOME", "ROS_HOME", "ROS_LOG_DIR"):
        graph.environment.pop(name, None)
    if home:
        # Not even root can make a folder inside a file.
        (graph.folder / home).touch()
        graph.environment["HOME"] = str(graph.folder / home)
    state_dir = "~/.ros/har_ros" if home else "~no-such-user/state"
    nodes = graph.start("pipeline", source="topic", state_dir=state_dir)
    nodes.wait_for_log("no log file is kept")
    assert_a_fall_is_reported(graph)
    assert int(graph.health("safety")["store_errors"]) > 0
    assert graph.state("classifier") == "active"
    assert nodes.interrupt() == 0


#: Kilted's rclpy catches the error of an invalid transition. This one raises it, as Jazzy's does.
AS_ON_JAZZY = (
    "from rclpy.lifecycle.node import LifecycleNodeMixin as Mixin",
    "def change(node, transition, change=Mixin._LifecycleNodeMixin__change_state):",
    "    if transition not in [each[0] for each in node._state_machine.available_transitions]:",
    "        node._state_machine.trigger_transition_by_id(transition, True)",
    "    return change(node, transition)",
    "Mixin._LifecycleNodeMixin__change_state = change",
)


def test_requests_that_raise_are_answered_with_failure(graph):
    nodes = start_with(graph, *AS_ON_JAZZY, "SafetyNode._snooze = fail", source="topic")
    for number in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE, 200):
        transition = Transition(id=number)
        assert not graph.call(ChangeState, "safety/change_state", transition=transition).success
    assert not graph.transition("safety", "configure")
    reply = graph.call(Snooze, "snooze", duration_s=1.0)
    assert (reply.success, reply.message) == (False, "ValueError: broken on purpose")
    no_such_type = Parameter(name="model", value=ParameterValue(type=99))
    assert not graph.call(
        SetParameters, "classifier/set_parameters", parameters=[no_such_type]
    ).results
    assert graph.state("safety") == "active"
    assert_a_fall_is_reported(graph)
    assert graph.transition("safety", "deactivate")
    assert nodes.interrupt() == 0
