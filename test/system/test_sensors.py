"""The driver's live sources, through the nodes. test/wine does the same for the Kinect v2."""

import sys
import time
from itertools import repeat
from queue import Queue

import scenarios
from har_ros.msg import ActivityList
from rclpy.serialization import serialize_message
from real_scene import assert_right_labels, utkinect_scene
from ros_graph import DEADLINE_S, Tracker, wait_until
from rosbags.rosbag2 import Writer
from trackers import azure_markers, free_port
from visualization_msgs.msg import Marker, MarkerArray

from har_ros.recordings import write_recording
from har_ros.recordings.rosbag.serialising import typestore
from har_ros.sensors.network import pair
from har_ros.skeleton import to_ns
from har_ros.skeleton.azure_markers import MARKER_ARRAY_TYPE
from har_ros.skeleton.messages import stamp_to_ns

TOPIC = "/body_tracking_data"


def test_a_real_recording_as_azure_markers_gives_its_labels_from_a_bag_and_live(graph, data):
    model, motion = utkinect_scene(data, graph.folder)
    frames = list(motion.frames())
    arrays = [MarkerArray(markers=azure_markers(frame, Marker)[::-1]) for frame in frames]
    with Writer(graph.folder / "azure", version=9) as bag:
        connection = bag.add_connection(TOPIC, MARKER_ARRAY_TYPE, typestore=typestore())
        for frame, array in zip(frames, arrays, strict=True):
            bag.write(connection, frame.stamp_ns, serialize_message(array))
    write_recording(frames, graph.folder / "original.mcap")
    original, from_bag = (
        scenarios.recognize(graph.folder / name, model) for name in ("original.mcap", "azure")
    )
    assert [line["label"] for line in from_bag] == [line["label"] for line in original]

    events, outcomes = graph.listen("events"), Queue()
    graph.node.create_subscription(ActivityList, "activities", outcomes.put, 10)
    nodes = graph.start("pipeline", source="azure", model=model, frame_timeout_s=600)
    publisher = graph.publisher(TOPIC, MarkerArray)
    # Each array waits for the outcome of the last, so that none is lost on a busy machine.
    for frame, array in zip(frames, arrays, strict=True):
        publisher.publish(array)
        while stamp_to_ns(outcomes.get(timeout=DEADLINE_S).header.stamp) != frame.stamp_ns:
            pass
    assert nodes.interrupt() == 0
    wait_until(lambda: len(events) >= 2 * len(from_bag))
    ended = [event for event in events if event.kind == event.ENDED]
    assert [event.label for event in ended] == [line["label"] for line in from_bag]
    assert_right_labels(ended, motion, frames[0].stamp_ns)


def test_the_azure_source_tells_an_empty_room_from_a_body_that_it_refuses(graph, scene):
    skeletons = graph.listen("skeletons")
    graph.start("driver", source="azure")
    publisher = graph.publisher(TOPIC, MarkerArray)
    tracker = Tracker(graph, publisher, repeat(MarkerArray()))
    graph.health("driver", lambda status: status.get("state") == "empty_room")
    tracker.stop()
    Tracker(graph, publisher, repeat(MarkerArray(markers=azure_markers(scene[0], Marker)[:26])))
    graph.health("driver", lambda status: "26 joints" in status["message"])
    assert skeletons and not any(message.ids for message in skeletons)


def test_har_send_reaches_the_driver_and_a_recording_stays_a_replay(graph, scene):
    (robot_key, sender_key), address = pair(graph.folder), f"127.0.0.1:{free_port()}"
    write_recording(scene[:60], recording := graph.folder / "short.csv")
    skeletons = graph.listen("skeletons")
    graph.start("driver", source="network", listen=address, key_file=robot_key)
    graph.health("driver", lambda status: "state" in status)
    send = ("send", address, "--key", sender_key, "--recording", recording)
    assert graph.run(sys.executable, "-m", "har_ros", *send).wait() == 0
    graph.health("driver", lambda status: "has gone silent" in status["message"])
    assert len(skeletons) > 10
    assert {(tuple(m.ids), m.origin) for m in skeletons} == {((1,), skeletons[0].ORIGIN_REPLAY)}
    assert 0 < time.time_ns() - stamp_to_ns(skeletons[-1].header.stamp) < to_ns(DEADLINE_S)
