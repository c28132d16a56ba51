"""A person has one id in activities, events and alerts, whatever happens to the nodes."""

import re
import signal
from dataclasses import replace
from itertools import count

import pytest
from har_ros.msg import PersonIds
from ros_graph import Tracker, skeleton_message, wait_until

from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import to_ns

PATIENT = {"frame_timeout_s": 600, "sensor_lost_after_s": 3600}


class Sensor:
    """Someone who stands, under an id that the test can change, and falls when told to."""

    def __init__(self):
        self.id, self.falling, self.frames = 5, False, 0

    def __iter__(self):
        scene = simulate([Person((("rest", 1), "fall_forward", ("rest", 2)))], rate_hz=15)
        row = 0
        for self.frames in count(1):
            row = min(row + 1, len(scene) - 1) if self.falling else self.frames % 10
            frame = replace(scene[row], stamp_ns=to_ns(self.frames / 15), ids=(self.id,))
            yield skeleton_message(frame, sequence=self.frames)

    def wait(self, frames):
        goal = self.frames + frames
        wait_until(lambda: self.frames > goal)


@pytest.mark.parametrize("fault", ["restart", "stall"])
@pytest.mark.parametrize("victim", ["features", "safety"])
def test_a_node_that_misses_a_change_of_id_learns_it_from_the_other(graph, victim, fault):
    lists, alerts, named = graph.listen("activities"), graph.listen("alerts"), {}
    graph.node.create_subscription(
        PersonIds, "person_ids", lambda m: named.update({m.stage: m}), 10
    )
    nodes = {name: graph.start(name, **PATIENT) for name in ("features", "classifier", "safety")}
    sensor = Sensor()
    Tracker(graph, graph.publisher(readers=2), sensor, rate_hz=15)
    wait_until(lambda: len(named) == 2)

    def agree_on(sensor_id):
        pairs = [(list(message.ids), list(message.people)) for message in list(named.values())]
        return pairs == [([sensor_id], [5])] * 2

    nodes[victim].child.send_signal(signal.SIGKILL if fault == "restart" else signal.SIGSTOP)
    sensor.id = 9
    sensor.wait(40)
    if fault == "restart":
        graph.start(victim, **PATIENT)
    else:
        nodes[victim].child.send_signal(signal.SIGCONT)
    wait_until(lambda: agree_on(9))

    sensor.falling = True
    (fall,) = wait_until(lambda: [a for a in alerts[-1].alerts if a.kind == "fall"])
    seen = len(lists)
    shown = wait_until(lambda: [a.person for m in lists[seen:] for a in m.activities])
    assert {fall.person, *shown} == {5}


def test_one_process_tracks_each_frame_once(graph, bag):
    script = (
        "import atexit, sys\n"
        "from har_ros.nodes import pipeline\n"
        "from har_ros.tracking import Tracker\n"
        "calls, track = [], Tracker.track\n"
        "Tracker.track = lambda self, frame: calls.append(1) or track(self, frame)\n"
        "atexit.register(lambda: print(f'tracked {len(calls)} frames'))\n"
        "sys.exit(pipeline.main())"
    )
    python, _, _, *arguments = graph.command("pipeline", recording=bag, lossless=True)
    nodes = graph.run(python, "-c", script, *arguments)
    assert nodes.wait() == 0
    (replayed,) = re.findall(r"replayed (\d+) frames", nodes.log)
    assert f"tracked {replayed} frames" in nodes.log
