"""Lifecycle, parameters, diagnostics and markers."""

from pathlib import Path

from har_ros.msg import ActivityEvent
from looping import endless
from rcl_interfaces.srv import DescribeParameters
from ros_graph import NODES, Tracker, skeleton_message, wait_until
from visualization_msgs.msg import Marker

from har_ros.nodes.node import ERROR, OK, WARN
from har_ros.skeleton import BONES, IDLE, UNKNOWN


def test_a_manager_walks_the_classifier_through_its_states(graph):
    classifier = graph.start("classifier", autostart=False, model="missing.npz")
    assert graph.state("classifier") == "unconfigured"
    assert not graph.transition("classifier", "configure")
    assert "missing.npz" in graph.health("classifier", lambda s: s["level"] == ERROR)["message"]

    assert graph.set_parameter("classifier", "model", "postures").successful
    for _ in range(2):
        assert graph.transition("classifier", "configure")
        assert graph.state("classifier") == "inactive"
        assert graph.node.count_subscribers("/har/features") == 0
        assert "clean" in graph.set_parameter("classifier", "decision_rate_hz", 10.0).reason
        assert graph.transition("classifier", "activate")
        assert graph.health("classifier", lambda s: "model" in s)["model"] == "postures"
        assert graph.transition("classifier", "deactivate")
        wait_until(lambda: graph.node.count_subscribers("/har/features") == 0)
        assert graph.transition("classifier", "cleanup")
    assert not graph.set_parameter("classifier", "decision_rate_hz", 0.0).successful
    assert graph.set_parameter("classifier", "decision_rate_hz", 10.0).successful
    (described,) = graph.call(
        DescribeParameters, "classifier/describe_parameters", names=["decision_rate_hz"]
    ).descriptors
    assert described.description
    assert described.floating_point_range[0].to_value == 60
    assert graph.transition("classifier", "shutdown")
    assert classifier.interrupt() == 0


def test_the_model_and_the_labels_change_live_or_not_at_all(graph, bag, scene):
    lists = graph.listen("activities")
    graph.start("pipeline", recording=bag, loop=True, rate=3)

    def labels_of_a_lap():
        # By the driver's count, since the probe may be behind with its messages.
        sent = int(graph.health("driver", lambda status: "frames" in status)["frames"])
        wait_until(lambda: lists and lists[-1].sequence > sent + len(scene))
        return {a.label for message in lists if message.sequence > sent for a in message.activities}

    assert "wave" in labels_of_a_lap()
    for name, value, cause in (("model", "missing.npz", "missing"), ("labels", ["fly"], "fly")):
        result = graph.set_parameter("classifier", name, value)
        assert not result.successful
        assert cause in result.reason
    assert graph.health("classifier")["method"] == "fusion"

    assert graph.set_parameter("classifier", "labels", ["sit_down"]).successful
    assert labels_of_a_lap() - {IDLE, UNKNOWN} == {"sit_down"}
    assert graph.set_parameter("classifier", "model", "postures").successful
    graph.health("classifier", lambda s: s["method"] == "postures" and s["people"] == "1")


def test_outputs_follow_the_frames_and_say_when_they_stop(graph, scene):
    lists, events = graph.listen("activities"), graph.listen("events")
    nodes = graph.start("pipeline", source="topic")
    tracker = Tracker(graph, graph.publisher(readers=2), map(skeleton_message, endless(scene)))
    status = graph.health("classifier", lambda s: s["level"] == OK and s["people"] == "1")
    assert float(status["frame_rate_hz"]) > 0

    markers = graph.listen("markers")
    shown = {}
    wait_until(
        lambda: shown.update({m.ns: m for a in markers for m in a.markers}) or len(shown) == 2
    )
    assert len(shown["skeletons"].points) == 2 * len(BONES)
    assert shown["labels"].type == Marker.TEXT_VIEW_FACING
    assert shown["labels"].header.frame_id == scene[0].frame_id

    wait_until(lambda: events and events[-1].kind == ActivityEvent.STARTED)
    tracker.stop()
    wait_until(lambda: not lists[-1].observing and events[-1].kind == ActivityEvent.ENDED)
    count = len(lists)
    wait_until(lambda: len(lists) > count)
    assert not lists[-1].activities
    assert "no frames" in graph.health("features", lambda s: s["level"] == WARN)["message"]

    assert "stay on this machine" in nodes.log
    loaded = Path(f"/proc/{nodes.child.pid}/maps").read_text()
    assert "numpy" in loaded
    assert "sklearn" not in loaded


def test_ctrl_c_ends_each_node_cleanly(graph):
    graph.start_all(source="simulated", loop=True)
    for process in graph.processes:
        process.wait_for_log("ready")
    graph.health("classifier", lambda status: status["people"] == "1")
    assert [process.interrupt() for process in graph.processes] == [0] * len(NODES)
    assert not any("ERROR" in process.log for process in graph.processes)
