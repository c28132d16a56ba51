"""What bags and users' code rely on: the messages, and the parameters as documented."""

import json
import os
import re
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import pytest
import yaml
from ament_index_python import get_package_share_directory
from rclpy.serialization import deserialize_message, serialize_message

from har_ros import msg
from har_ros.features import describe_frames
from har_ros.nodes import messages, parameters
from har_ros.recognition import Activity, Event
from har_ros.recognition.safety import ALERT_KINDS, Alert
from har_ros.skeleton import JOINT_COUNT, Frame, SensorPose
from har_ros.tracking import Tracker

ROOT = Path(__file__).parents[2]
NODES = {name: getattr(parameters, name.upper()) for name in parameters.NODES}
# SkeletonFrame's never changes, since rosbags hold it. Any other change needs a line in the
# changelog, because subscribers must be built again.
TYPE_HASHES = {
    "msg/Acknowledgement": "2b2eda1104af06370ec9bb1770100266f232568c48bcffdd76330001bacaa885",
    "msg/Activity": "34efc3ad25e427fab908b911c631595c5f3c92f4b197f9f65cdae3b73390370a",
    "msg/ActivityEvent": "66017ab5f3726ade912247aeb897bab4688f23de4464a8980fa2da185841da0b",
    "msg/ActivityList": "8ae3412086a1297576bd5ca589716759efdf227c2840aef9d2804bcf6aa76a62",
    "msg/Alert": "33cb71ec31133b63e32d07cbaf4fc22a3671f91e93efd95471363bf5a911cf22",
    "msg/AlertList": "246ae0931201a3ea213e83570a946b32e26fd3669fe6c0c4dadf92380f08e5e3",
    "msg/FeatureFrame": "ca391ef4ba63279f48856d8bb8940aba304445f3c6afbd7560e220e52eedc193",
    "msg/PersonIds": "10bf343d2e953a5d7caff1e30bd1d2e1761fd15fb3b2baa54710b2e99120ad5e",
    "msg/ReplayProgress": "a6edd6bdd5a1561b75074a6b14c10e618b96c2e5e3e78eb15445177bfb1662f8",
    "msg/SkeletonFrame": "3dd3b14271a422a3eeffda828b830ec97da1ea4ddbcf11f8ed87891548539d58",
    "srv/Acknowledge": "927ef94acae82b0595ee954d012981eb133d6c81f75e55de288085d0c5c8ee09",
    "srv/History": "b4cd044537c95eff20081f4b67b02213ba8a34700915d233b41a2a92d717f4b4",
    "srv/Snooze": "1838c48664f12ef3a7b25f4dd1061ecfdd06eee21e0e297c2eacdad2435cdc40",
    "srv/Teach": "e33cda04e7bf13de8ea253c81fba7f58ef62224616192f9d62f6832796f2ffd6",
}


def test_type_hashes_are_as_released():
    share, hashes = Path(get_package_share_directory("har_ros")), {}
    for source in [*ROOT.glob("msg/*.msg"), *ROOT.glob("srv/*.srv")]:
        name = f"{source.parent.name}/{source.stem}"
        own, *_ = json.loads((share / f"{name}.json").read_text())["type_hashes"]
        hashes[name] = own["hash_string"].removeprefix("RIHS01_")
    assert hashes == TYPE_HASHES


def test_constants_match_the_core():
    assert msg.SkeletonFrame.JOINT_COUNT == JOINT_COUNT
    assert all(getattr(msg.Alert, kind.upper()) == kind for kind in ALERT_KINDS)


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


def test_records_survive_the_wire(scene):
    person, place = 2**64 - 1, (1.0, -2.0, 0.5)
    for event in (Event(person, "饮", 0.5, -3, end_ns, 7, place) for end_ns in (None, 0, 10**18)):
        assert messages.to_event(sent(messages.from_event(event, 9, "map"))) == event
    measured = Event(person, "walk", 0.5, 1, 2, 3, place, speed_m_s=0.83, rise_s=1.21)
    assert messages.to_event(sent(messages.from_event(measured, 9, "map"))) == measured
    activity = Activity(person, "drink", 0.25, 5, "sitting", place, -0.1)
    (listed,) = sent(messages.from_activities([activity], 9, "map")).activities
    assert messages.to_activity(listed) == activity
    alert = Alert("a1", "fall", person, 0.75, 1, 2, 3, "map", place, "fell", 1.25, 2.5, "a0", 0.1)
    assert messages.to_alert(sent(messages.from_alert(alert, replayed=False))) == alert

    stale = SensorPose("map", (0, 0, 0), (0, 0, 0, 1), stale=True)
    for frame in describe_frames([*map(Tracker().track, [scene[0], Frame(5, sensor_pose=stale)])]):
        back = messages.to_feature_frame(sent(messages.from_feature_frame(frame)))
        assert (back.stamp_ns, back.ids, back.floor_z) == (frame.stamp_ns, frame.ids, frame.floor_z)
        assert (back.people, back.tracks) == (frame.people, frame.tracks)
        assert (back.facings_rad, back.adrift) == (frame.facings_rad, frame.adrift)
        for ours, theirs in zip(astuple(frame.features), astuple(back.features), strict=True):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            assert ours.tobytes() == theirs.tobytes()


def test_a_time_beyond_a_stamp_is_cut_to_fit():
    assert sent(messages.header(2**62, "")).stamp.sec == 2**31 - 1
    assert sent(messages.header(-(2**62), "")).stamp.sec == -(2**31)


def test_blas_gets_one_thread_whatever_the_environment_says():
    script = (
        "import har_ros.nodes.pipeline, threadpoolctl\n"
        "print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "8", "OMP_NUM_THREADS": "8"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"{1}\n"


@pytest.mark.parametrize("node", NODES)
def test_the_config_file_holds_the_defaults(node):
    written = yaml.safe_load((ROOT / "config/har.yaml").read_text())[f"/**/{node}"]
    defaults = {setting.name: setting.default for setting in NODES[node]}
    assert repr(written["ros__parameters"]) == repr(defaults)


def test_the_manual_lists_every_parameter_as_it_is_declared():
    text = (ROOT / "docs/topics.md").read_text().partition("## Parameters")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \| `([^`]*)` \|(?:.*\|)? ([^|]+) \|$", text, re.M)
    listed = {name: (repr(yaml.safe_load(default)), meaning) for name, default, meaning in rows}
    assert listed == {
        s.name: (repr(s.default), meaning(s)) for node in NODES.values() for s in node
    }


def meaning(setting):
    text = setting.description
    if setting.limits:
        text += " From {:g} to {:g}.".format(*setting.limits)
    if choices := ", ".join(f"`{choice}`" for choice in setting.choices if choice):
        text += f" {'Any' if isinstance(setting.default, list) else 'One'} of {choices}."
    return text


def test_the_nodes_start_from_the_config_file_and_arguments_override_it(graph, bag):
    command = graph.command("pipeline", recording=bag, lossless=True)
    first = command.index("--ros-args") + 1
    command[first:first] = ["--params-file", ROOT / "config/har.yaml"]
    nodes = graph.run(*command)
    assert nodes.wait() == 0
    assert "replayed" in nodes.log
