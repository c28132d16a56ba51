"""Discovery in a domain that is nearly full, or that has few ports."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from ros_graph import Graph, wait_until

from har_ros.errors import HarError
from har_ros.nodes.clients import domain
from har_ros.recordings import write_recording
from har_ros.resources import SHARE
from har_ros.sensors.simulated import Person, simulate

CROWD = sys.executable, Path(__file__).with_name("crowd.py")
#: A hundred participants that all get to know each other would take most of the test's time.
ALOOF = """<dds xmlns="http://www.eprosima.com"><profiles>
<participant profile_name="aloof" is_default_profile="true"><rtps><builtin><discovery_config>
<ignoreParticipantFlags>FILTER_SAME_PROCESS</ignoreParticipantFlags>
</discovery_config></builtin></rtps></participant></profiles></dds>"""


def with_profile(path):
    product = "FASTRTPS" if os.environ.get("ROS_DISTRO") == "jazzy" else "FASTDDS"
    return "env", f"{product}_DEFAULT_PROFILES_FILE={path}"


WITH_OUR_PROFILE = (
    *with_profile(SHARE / "config" / "loopback.xml"),
    "ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT",
)


@pytest.fixture
def fall(tmp_path):
    write_recording(simulate([Person(["fall_forward"])]), tmp_path / "fall.csv")
    return tmp_path / "fall.csv"


def test_alerts_get_through_after_a_hundred_other_participants(tmp_path, fall):
    aloof = tmp_path / "aloof.xml"
    aloof.write_text(ALOOF)
    with Graph(tmp_path) as graph:

        def crowd(count, *prefix):
            process = graph.run(*prefix, *CROWD, count)
            graph.callback(process.interrupt)  # Killed, it would leave its shared memory behind.
            return process.wait_for_log("listening")

        first = graph.listen("alerts")
        earlier = [crowd(97, *with_profile(aloof)), crowd(1), crowd(1, *WITH_OUR_PROFILE)]
        safety = graph.start("safety").wait_for_log("ready")
        assert "Error" not in safety.log  # Fast DDS goes on without a profile that it cannot read.
        graph.start("driver", recording=fall, loop=True, stages=["safety"]).wait_for_log("ready")
        later = [crowd(1), crowd(1, *WITH_OUR_PROFILE)]
        for subscriber in earlier + later:
            subscriber.wait_for_log("alert fall")
        wait_until(lambda: first and "fall" in [alert.kind for alert in first[-1].alerts])


def test_the_last_domain_works_with_the_ports_that_it_has(tmp_path, monkeypatch, fall):
    monkeypatch.setattr(domain, "_DOMAINS", [232])
    with ExitStack() as stack:

        def claim():
            with suppress(HarError):  # Another test may have it for now.
                return stack.enter_context(Graph(tmp_path))

        nodes = wait_until(claim, 600).start("pipeline", recording=fall, lossless=True)
        assert nodes.wait() == 0
        assert ": fall" in nodes.log
        assert "Error" not in nodes.log
