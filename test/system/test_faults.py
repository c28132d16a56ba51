"""Bad frames, overload and nodes that die."""

import signal
from array import array
from dataclasses import replace
from itertools import count, islice, repeat

import numpy as np
import pytest
from har_ros.msg import ActivityEvent, FeatureFrame
from looping import endless
from ros_graph import EVERYTHING, NODES, Tracker, skeleton_message, wait_until

from har_ros.models import load_model
from har_ros.nodes import qos
from har_ros.nodes.messages import to_event
from har_ros.recognition import Event
from har_ros.recognition.pipeline import run_pipeline
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Bodies
from har_ros.skeleton.messages import stamp_to_ns


def with_strangers(frame, ids, positions):
    """The frame's message with more bodies, as a faulty tracker might send it."""
    message = skeleton_message(frame)
    bodies = Bodies.from_raw(np.repeat(frame.bodies.positions, len(ids), 0))
    message.ids.extend(ids)
    message.positions.extend(np.broadcast_to(positions, bodies.positions.shape).ravel().tolist())
    for name in ("orientations", "measured", "confidence"):
        getattr(message, name).extend(getattr(bodies, name).ravel().tolist())
    return message


def test_bad_frames_leave_the_other_labels_alone(graph, scene):
    events, lists = graph.listen("events"), graph.listen("activities")
    graph.start("pipeline", source="topic", frame_timeout_s=600)
    publisher = graph.publisher(readers=2)
    wait_until(lambda: lists)
    aside = scene[0].bodies.positions + np.array([2, 3, 0])
    for number, frame in enumerate(scene):
        short = skeleton_message(frame)
        short.positions = array("f", [1, 2, 3])
        good = {
            1: with_strangers(frame, [7], np.nan),
            2: with_strangers(frame, [7], np.inf),
            3: with_strangers(frame, frame.ids, aside),
            4: with_strangers(frame, range(100, 199), aside),
        }.get(number % 60) or skeleton_message(frame)
        late = [skeleton_message(scene[number - back]) for back in (0, 5) if number > 5]
        good.end_of_stream = frame is scene[-1]
        for message in [short, good, *late] if number % 20 == 10 else [good]:
            publisher.publish(message)
        wait_until(
            lambda frame=frame: frame.stamp_ns in (stamp_to_ns(m.header.stamp) for m in lists[-3:])
        )

    (person,) = scene[0].ids
    clean = [e for e in run_pipeline(scene, load_model()) if isinstance(e, Event)]
    assert clean
    wait_until(lambda: sum(event.person == person for event in events) >= len(clean))
    received = [to_event(event) for event in events if event.person == person]
    assert [(e.label, e.start_ns, e.end_ns) for e in received] == [
        (e.label, e.start_ns, e.end_ns) for e in clean
    ]
    for node in ("features", "safety"):
        status = graph.health(node)
        assert min(int(status[key]) for key in ("refused", "refused_bodies", "out_of_order")) > 0
        assert "errors" not in status

    features = graph.publisher("features", FeatureFrame)
    for wrong, cause in (
        (FeatureFrame(feature_version=1, ids=[1]), "0 values"),
        (FeatureFrame(feature_version=99), "version 99"),
    ):
        # Again and again, since /diagnostics shows a fault for only a few seconds.
        sender = Tracker(graph, features, repeat(wrong))
        graph.health("classifier", lambda status, cause=cause: cause in status["message"])
        sender.stop()


@pytest.mark.parametrize("profile", [qos.FRAMES_IN, EVERYTHING], ids=["best effort", "reliable"])
def test_six_people_from_any_publisher_with_positions_alone(graph, profile):
    people = [Person(("wave",), (3.0, y - 2.5), id=2**63 + y) for y in range(6)]
    events = graph.listen("events")
    graph.start("pipeline", source="topic")

    def bare(frame):
        message = skeleton_message(replace(frame, floor=None))
        message.orientations, message.measured, message.confidence = [], [], []
        return message

    Tracker(
        graph, graph.publisher(profile=profile, readers=2), map(bare, endless(simulate(people)))
    )
    wait_until(lambda: {e.person for e in events if e.label == "wave"} == {p.id for p in people})


def test_overload_drops_old_frames_and_says_so(graph, scene):
    features = graph.listen("features")
    node = graph.start("features", frame_timeout_s=600).wait_for_log("ready")
    publisher = graph.publisher(profile=EVERYTHING)
    messages = (skeleton_message(f, sequence=n) for n, f in zip(count(1), endless(scene)))
    publisher.publish(next(messages))
    wait_until(lambda: features)

    node.child.send_signal(signal.SIGSTOP)
    backlog = list(islice(messages, 300))
    for message in backlog:
        publisher.publish(message)
    node.child.send_signal(signal.SIGCONT)
    wait_until(
        lambda: publisher.publish(next(messages)) or features[-1].sequence > backlog[-1].sequence
    )
    stale = [m for m in features if backlog[0].sequence <= m.sequence <= backlog[-1].sequence]
    assert len(stale) < 150
    assert int(graph.health("features")["dropped"]) > 150
    assert "overloaded" in node.log


def test_labels_resume_after_each_node_is_killed(graph, bag):
    lists, alerts, events = (graph.listen(topic) for topic in ("activities", "alerts", "events"))
    running = {node: graph.start(node, recording=bag, loop=True) for node in NODES}
    wait_until(lambda: lists and lists[-1].activities)
    for node in NODES:
        running[node].kill()
        if node != "safety":
            seen = len(alerts)
            wait_until(lambda seen=seen: len(alerts) > seen + 1)  # the heartbeat goes on
        running[node] = graph.start(node, recording=bag, loop=True).wait_for_log("ready")
        seen = len(lists), len(alerts)
        wait_until(lambda seen=seen: sum(bool(m.activities) for m in lists[seen[0] :]) > 10)
        wait_until(lambda seen=seen: any(m.observing for m in alerts[seen[1] :]))
    seen = len(events)
    wait_until(lambda: any(event.kind == ActivityEvent.STARTED for event in events[seen:]))
