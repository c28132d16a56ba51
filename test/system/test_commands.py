"""The commands that use ROS, as processes beside real nodes."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise

import pytest
from har_ros.msg import Activity, ActivityList, SkeletonFrame
from looping import endless
from rclpy.qos import qos_profile_sensor_data
from ros_graph import Tracker, skeleton_message, wait_until

from har_ros.errors import HarError
from har_ros.models import load_model
from har_ros.nodes.clients.arguments import parse_parameter
from har_ros.nodes.clients.domain import private_domain
from har_ros.recordings import open_recording, write_recording
from har_ros.resources import SHARE
from har_ros.sensors.simulated import Person, simulate

HAR = (sys.executable, "-m", "har_ros")


def test_the_demo_says_what_it_is_shows_labels_and_a_fall_and_keeps_to_itself(graph):
    home = graph.folder / "home"
    home.mkdir()
    graph.environment |= {"HOME": str(home), "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    skeletons = graph.listen("skeletons")
    demo = graph.run(*HAR, "demo", "--lossless")
    assert demo.wait() == 0
    assert "simulated" in demo.log.splitlines()[0]
    assert {"wave", "sit_down", "stand_up"} <= set(re.findall(r"(\w+) ended after", demo.log))
    assert demo.log.count("ALERT fall") == 1
    assert "\x1b" not in demo.log
    assert not skeletons
    assert not list(home.iterdir())


def test_the_demo_gives_the_nodes_reason_when_they_fail(graph, scene):
    damaged = graph.folder / "damaged.csv"
    write_recording(scene, damaged)
    with damaged.open("a") as file:
        file.write("99,what,is,this\n100\n")
    demo = graph.run(*HAR, "demo", damaged, "--lossless")
    assert demo.wait() == 1
    assert re.match(r"har: .*damaged\.csv", demo.log.splitlines()[-1])


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["demo", "missing.csv"], "missing.csv"),
        (["demo", "--model", __file__], "model"),
        (["play", __file__], "test_commands.py"),
        (["run", "modle:=postures"], "(model?)"),
        (["run", "--params-file", "missing.yaml"], "missing.yaml"),
        (["watch", "--namespace", "living room"], "no ROS namespace"),
        (["record", __file__], "--force"),
    ],
)
def test_bad_input_gets_one_line(graph, arguments, reason):
    command = graph.run(*HAR, *arguments)
    assert command.wait() == 1
    (line,) = command.log.splitlines()
    assert reason in line


def test_run_leaves_numpy_for_the_nodes_to_import_on_one_thread():
    script = "import sys, har_ros.cli.main, har_ros.cli.run; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script]) == 0


def test_parameters_are_read_by_their_type():
    assert parse_parameter("recording", "2024") == "2024"
    assert parse_parameter("rate", "2") == 2.0
    assert parse_parameter("labels", "[wave, 挥手]") == ["wave", "挥手"]
    assert parse_parameter("labels", "wave") == ["wave"]
    with pytest.raises(HarError, match=r"\[a, b\]"):
        parse_parameter("labels", "[wave")


def test_private_domains_differ():
    with private_domain() as first, private_domain() as second:
        assert first != second


def test_play_run_watch_record_and_acknowledge_work_together(graph, bag, scene):
    def har(*arguments):
        return graph.run(*HAR, *arguments, "--namespace", "kitchen")

    settings = graph.folder / "settings.yaml"
    defaults = (SHARE / "config" / "har.yaml").read_text()
    settings.write_text(defaults.replace("sensor_lost_after_s: 3.0", "sensor_lost_after_s: 0.5"))
    overrides = f"state_dir:={graph.state_dir}", "--source", "topic"
    nodes = har("run", *overrides, "--params-file", settings)
    watch = har("watch").wait_for_log("ALERT sensor_lost")
    (alert_id,) = re.findall(r"\(id (\w+)\)", watch.log)
    assert har("acknowledge", "nonsense").wait() == 1
    assert har("acknowledge", alert_id).wait() == 0
    watch.wait_for_log(f"alert {alert_id} is closed")

    copy = graph.folder / "copy"
    record = har("record", copy).wait_for_log("Waiting")
    assert har("play", bag, "--rate", "2").wait() == 0
    watch.wait_for_log("wave ended after")
    assert record.interrupt() == 0
    stamps = [frame.stamp_ns for frame in open_recording(copy).frames()]
    assert len(stamps) > len(scene) / 2
    assert stamps == [frame.stamp_ns for frame in scene if frame.stamp_ns in stamps]

    assert nodes.interrupt() == 0
    watch.wait_for_log("no safety node is heard")
    assert watch.interrupt() == 0


def test_record_takes_a_best_effort_publisher_and_survives_a_kill(graph, scene):
    path = graph.folder / "live.mcap"
    record = graph.run(*HAR, "record", path)
    publisher = graph.publisher(profile=qos_profile_sensor_data)
    Tracker(graph, publisher, map(skeleton_message, endless(scene)))
    wait_until(lambda: path.exists() and path.stat().st_size > 40_000)
    record.kill()
    stamps = [frame.stamp_ns for frame in open_recording(path).frames()]
    assert len(stamps) > 20
    assert all(earlier < later for earlier, later in pairwise(stamps))


def test_record_keeps_the_old_bag_when_nothing_arrives(graph):
    path = graph.folder / "old.mcap"
    path.write_text("precious")
    record = graph.run(*HAR, "record", path, "--force", "--duration", "0.2")
    assert record.wait() == 1
    assert "no frames arrived" in record.log
    assert path.read_text() == "precious"


def test_on_a_terminal_a_label_is_live_text_and_never_a_command(graph):
    screen, terminal = pty.openpty()
    environment = graph.environment | {"TERM": "xterm", "COLUMNS": "120"}
    watch = subprocess.Popen([*HAR, "watch"], stdout=terminal, env=environment)
    os.close(terminal)
    os.set_blocking(screen, False)
    graph.callback(os.close, screen)
    graph.callback(watch.wait)
    graph.callback(watch.kill)
    person = Activity(person=3, label="[red]\x1b]0;x\x07挥手", posture="sitting")
    message = ActivityList(observing=True, activities=[person])
    Tracker(graph, graph.publisher("activities", ActivityList), iter(lambda: message, None))
    shown = bytearray()

    def redrawn():
        with suppress(BlockingIOError):
            shown.extend(os.read(screen, 65536))
        return shown.count(r"[red]\x1b]0;x\x07挥手".encode()) > 1

    wait_until(redrawn)
    assert b"\x1b]" not in shown


def test_teach_counts_down_and_learns_from_live_examples(graph):
    squats = endless(simulate([Person(("squat",), pause_s=0.0)]))
    output = graph.folder / "taught.npz"
    times = ("--examples", 2, "--countdown", 0.5, "--duration", 2)
    teach = graph.run(*HAR, "teach", "squat_down", "--output", output, *times)
    Tracker(graph, graph.publisher(), map(skeleton_message, squats))
    assert teach.wait() == 0
    assert "Example 2 of 2 NOW: squat_down" in teach.log
    assert f"start it with model:={output}" in teach.log
    assert "squat_down" in load_model(output).labels


def test_doctor_passes_a_healthy_system_and_names_each_fault_of_a_sick_one(graph, bag):
    graph.start("pipeline", namespace="well", recording=bag, loop=True, rate=0.5)
    graph.start("safety")
    slow = graph.publisher(profile=qos_profile_sensor_data)
    Tracker(graph, slow, map(skeleton_message, endless(simulate([Person()]))), rate_hz=2)
    graph.publisher(readers=0)
    graph.node.create_subscription(SkeletonFrame, "skeletons", lambda _: None, 10)

    def doctor(namespace):
        return graph.run(*HAR, "doctor", "--namespace", namespace)

    activities = graph.listen("/well/activities")
    wait_until(lambda: any(message.observing for message in activities))
    sick, absent, well = doctor("har"), doctor("nowhere"), doctor("well")
    assert well.wait() == 0
    assert "types and QoS match" in well.log
    assert (sick.wait(), absent.wait()) == (1, 1)
    for fault in (
        r"classifier +not running",
        r"frames +\d a second.*aim for 15",
        r"topics +probe and probe all publish /har/skeletons",
        r"topics +probe gets nothing from probe.*Best effort",
    ):
        assert re.search(f"FAULT +{fault}", sick.log), fault
    assert "try --namespace" in absent.log
