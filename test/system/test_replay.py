"""Recordings through the nodes."""

from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pytest
import scenarios
from har_ros.msg import ActivityEvent, SkeletonFrame
from ros_graph import EVERYTHING, wait_until
from rosgraph_msgs.msg import Clock

from har_ros.models import METHODS, load_model, make_estimator, save_model
from har_ros.recordings import write_recording
from har_ros.recordings.datasets import load_dataset
from har_ros.skeleton import CORE_COUNT, JOINT_NAMES, Bodies, split_by_person, to_ns
from har_ros.skeleton.messages import stamp_to_ns
from har_ros.tracking.levelling import Leveller

EXCERPT_S = 6


def excerpt(motion):
    middle_ns = int(motion.stamps_ns[len(motion) // 2])
    return motion.cut(middle_ns - to_ns(EXCERPT_S / 2), middle_ns + to_ns(EXCERPT_S / 2))


def levelled(motion):
    (same,) = split_by_person(map(Leveller().level, motion.frames()))
    return same


@pytest.fixture(scope="module")
def cad60(data, tmp_path_factory):
    """Excerpts of three people to train on, and a bag of the fourth with its true labels."""
    motions = [excerpt(motion) for motion in load_dataset("cad60", data)]
    training = [levelled(motion) for motion in motions if motion.subject != "cad60:4"]
    frames, start_ns = [], 0
    for motion in (motion for motion in motions if motion.subject == "cad60:4"):
        stamps_ns = motion.stamps_ns - motion.stamps_ns[0] + start_ns
        frames += replace(motion, stamps_ns=stamps_ns).labelled(motion.label).frames()
        start_ns = frames[-1].stamp_ns + to_ns(2)
    bag = tmp_path_factory.mktemp("cad60") / "person_4"
    write_recording(frames, bag)
    return training, bag, [frame.labels[0] for frame in frames]


@pytest.mark.parametrize("method", METHODS)
def test_a_new_person_is_labelled_as_offline(graph, cad60, method):
    training, bag, truth = cad60
    model = graph.folder / "model.npz"
    save_model(make_estimator(method).fit(training).model_, model)
    lists = scenarios.lossless_replay_gives_the_offline_events(graph, graph.start_all, bag, model)
    right = np.mean([m.activities[0].label == label for m, label in zip(lists, truth, strict=True)])
    print(f"{method}: {right:.1%} of the time is labelled correctly")
    assert right > 0.25  # one in fourteen by chance


def test_postures_runs_the_classic_chain(graph, data):
    scenarios.postures_runs_the_classic_chain(graph, graph.start_all, data)


def test_one_process_gives_the_same_messages_every_time(graph, bag):
    runs = []
    for namespace in ("first", "second"):
        events, activities = (graph.listen(f"/{namespace}/{t}") for t in ("events", "activities"))
        wanted = {"recording": bag, "lossless": True, "wait_for": ["events", "activities"]}
        assert graph.start("pipeline", namespace, **wanted).wait() == 0
        wait_until(lambda lists=activities: lists and not lists[-1].observing)
        runs.append((events, activities))
    scenarios.assert_same_events(runs[0][0], scenarios.recognize(bag, "fusion"))
    wait_until(lambda: len(runs[1][0]) == len(runs[0][0]))
    assert len(set(map(repr, runs))) == 1  # as text, because NaN never equals itself


def test_a_paced_replay_takes_its_time_and_publishes_only_skeletons(graph, bag, scene):
    driver = graph.start("driver", recording=bag, rate=4, stages=[""], wait_for="skeletons")
    graph.meet("driver")
    wait_until(lambda: graph.node.count_publishers("/har/skeletons"))
    topics = [name for name, _ in graph.node.get_topic_names_and_types() if name.count("/") == 2]
    assert [name for name in topics if graph.node.count_publishers(name)] == ["/har/skeletons"]

    skeletons, sent_ns = [], []

    def receive(message, info):
        sent_ns.append(info["source_timestamp"])
        skeletons.append(message)

    graph.node.create_subscription(SkeletonFrame, "skeletons", receive, EVERYTHING)
    assert driver.wait() == 0
    wait_until(lambda: skeletons and skeletons[-1].end_of_stream)
    assert sent_ns[-1] - sent_ns[0] > 0.5 * scene[-1].stamp_ns / 4  # a slow machine only adds
    assert [stamp_to_ns(m.header.stamp) for m in skeletons] == [f.stamp_ns for f in scene]
    assert {m.origin for m in skeletons} == {skeletons[0].ORIGIN_REPLAY}


def test_a_looping_bag_under_simulated_time_labels_every_lap(graph, bag):
    events, alerts, clock = (
        graph.listen("events"),
        graph.listen("alerts"),
        graph.listen("/clock", Clock),
    )
    looping = {"loop": True, "rate": 4, "publish_clock": True, "use_sim_time": True}
    nodes = graph.start(
        "pipeline", recording=bag, wait_for="events", sensor_lost_after_s=3600, **looping
    )

    def laps():
        starts = [stamp_to_ns(e.reported) for e in list(events) if e.kind == ActivityEvent.STARTED]
        return sum(later <= earlier for earlier, later in pairwise(starts))

    wait_until(lambda: laps() >= 2)
    assert nodes.interrupt() == 0
    wait_until(lambda: events[-1].kind == ActivityEvent.ENDED)
    assert [event.kind for event in events] == [0, 1] * (len(events) // 2)
    assert any(stamp_to_ns(b.clock) < stamp_to_ns(a.clock) for a, b in pairwise(clock))
    assert all(not m.alerts and m.header.stamp.sec < 60 for m in alerts[3:])
    assert not graph.state_dir.exists()


def test_a_lossless_replay_refuses_a_node_that_may_drop_frames(graph, bag):
    graph.start("features")
    driver = graph.start("driver", recording=bag, lossless=True, stages="features")
    assert driver.wait() == 1
    assert "start it with lossless:=true" in driver.log


def errors(process):
    assert process.wait() == 1
    return [line for line in process.log.splitlines() if "[ERROR]" in line]


def test_a_bad_file_or_model_gets_one_line(graph, bag):
    cut = graph.folder / "cut.npz"
    save_model(load_model("postures"), cut)
    cut.write_bytes(cut.read_bytes()[:2000])
    for node, parameters, cause in (
        ("driver", {"recording": "missing.csv"}, "missing.csv"),
        ("driver", {"recording": cut}, "cut.npz"),
        ("driver", {"source": "kinect3"}, "give one of"),
        ("driver", {"source": "kinect2"}, "Windows"),
        ("classifier", {"model": cut}, "cut.npz"),
        ("classifier", {"model": bag}, "scene.mcap"),
        ("safety", {"rest_zones": ["the sofa"]}, "x_min"),
    ):
        (line,) = errors(graph.start(node, **parameters))
        assert cause in line


def test_a_model_that_needs_joints_the_source_lacks_says_which(graph, scene):
    model, recording = graph.folder / "hands.npz", graph.folder / "core.csv"
    save_model(replace(load_model("postures"), joints=JOINT_NAMES), model)
    lacking = np.arange(len(JOINT_NAMES))[:, None] >= CORE_COUNT
    write_recording(
        (
            replace(
                frame, bodies=Bodies.from_raw(np.where(lacking, np.nan, frame.bodies.positions))
            )
            for frame in islice(scene, 30)
        ),
        recording,
    )
    lines = errors(graph.start("pipeline", recording=recording, model=model, lossless=True))
    assert lines
    assert all("left_hand" in line for line in lines)
