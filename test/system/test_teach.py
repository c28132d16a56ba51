"""The classifier's teach service."""

import sys
from itertools import count, pairwise
from pathlib import Path

from har_ros.srv import Teach
from looping import endless
from ros_graph import Tracker, skeleton_message, wait_until

from har_ros.models import load_model, save_model
from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate

LABEL = "-приседание"


def squats(seed):
    frames = simulate([Person(("squat",), pause_s=0.0, height_m=1.6 + seed / 20)], seed=seed)
    return [type(frame)(frame.stamp_ns, frame.ids, frame.bodies) for frame in frames]


def test_teaching_loses_no_frame_and_outlives_the_node(graph):
    base = graph.folder / "base.npz"
    save_model(load_model(), base)
    before = base.read_bytes()
    files = [str(graph.folder / f"squat {seed}.csv") for seed in range(3)]
    for seed, file in enumerate(files):
        write_recording(squats(seed), file)

    lists = graph.listen("activities")
    graph.start("features", frame_timeout_s=600)
    classifier = graph.start("classifier", model=base, labels="wave", frame_timeout_s=600)
    numbered = (skeleton_message(f, sequence=n) for n, f in zip(count(1), endless(squats(3)[::2])))
    Tracker(graph, graph.publisher(), numbered, rate_hz=15)
    wait_until(lambda: lists and lists[-1].observing)
    first = len(lists)

    refusal = graph.call(Teach, "teach", label=LABEL, files=["missing.csv"])
    assert not refusal.success
    assert "missing.csv" in refusal.message
    assert not graph.call(Teach, "teach", label=LABEL).success
    answer = graph.call(Teach, "teach", label=LABEL, files=files)
    assert answer.success, answer.message
    assert LABEL in answer.labels
    assert LABEL in load_model(answer.model).labels
    assert base.read_bytes() == before

    def shown():
        seen = len(lists)
        return wait_until(lambda: any(a.label == LABEL for m in lists[seen:] for a in m.activities))

    assert shown()
    sequences = [message.sequence for message in lists[first:] if message.observing]
    assert all(later == earlier + 1 for earlier, later in pairwise(sequences))

    classifier.kill()
    classifier = graph.start("classifier", model=base, labels="wave").wait_for_log("ready")
    assert shown()
    assert graph.health("classifier")["model"] == answer.model

    assert graph.set_parameter("classifier", "labels", [""]).successful
    assert graph.set_parameter("classifier", "model", str(base)).successful
    assert classifier.interrupt() == 0
    assert f"model {base}" in graph.start("classifier", model=base).wait_for_log("ready").log
    assert Path(answer.model).exists()


def test_examples_are_captured_live_and_not_kept(graph):
    graph.environment["TMPDIR"] = str(scratch := graph.folder / "scratch")
    scratch.mkdir()
    nodes = graph.start("pipeline", source="topic")
    brief = {"label": "squat", "countdown_s": 0.5, "example_s": 2.0}
    assert "0 people" in graph.call(Teach, "teach", live_examples=1, **brief).message

    Tracker(graph, graph.publisher(readers=2), map(skeleton_message, endless(squats(0))))
    answer = graph.call(Teach, "teach", live_examples=3, **brief)
    assert answer.success, answer.message
    assert "squat" in answer.labels
    assert not list(scratch.iterdir())

    graph.request(Teach, "teach", live_examples=200, **brief)
    wait_until(lambda: "_classifier_capture" in graph.node.get_node_names())
    assert nodes.interrupt() == 0


def test_the_command_teaches_the_running_classifier(graph):
    write_recording(squats(0), file := graph.folder / "squat.csv")
    graph.start("classifier")
    teach = graph.run(sys.executable, "-m", "har_ros", "teach", "unknown", file, "--running")
    assert teach.wait() == 0, teach.log
    model = teach.log.partition("now uses ")[2].splitlines()[0]
    wait_until(lambda: graph.health("classifier")["model"] == model)
    assert len(load_model(model).nothing)
