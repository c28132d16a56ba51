"""Two sensors on one machine, and two machines, which are network namespaces here."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ros_graph import wait_until

from har_ros.recordings import write_recording
from har_ros.sensors.simulated import Person, simulate

LISTENER = sys.executable, Path(__file__).with_name("listener.py")
ROBOT_ADDRESS = "10.11.12.1"


def test_two_namespaces_keep_to_themselves(graph):
    heard = {}
    for person, (room, action) in enumerate({"hall": "wave", "kitchen": "sit_down"}.items(), 1):
        recording = graph.folder / f"{room}.csv"
        write_recording(simulate([Person((action,), id=person)]), recording)
        heard[person, action] = graph.listen(f"/{room}/events")
        graph.start("pipeline", room, recording=recording, loop=True, rate=2)
    for (person, action), events in heard.items():
        wait_until(lambda events=events, action=action: sum(e.label == action for e in events) > 2)
        assert {event.person for event in events} == {person}


@pytest.fixture
def hosts(graph):
    """Command prefixes for two network namespaces that are joined only to each other."""
    unavailable = pytest.fail if os.environ.get("CI") else pytest.skip
    unshare = ["unshare", "--user", "--map-root-user", "--net"]
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))) or subprocess.call(
        [*unshare, "true"]
    ):
        unavailable("cannot make network namespaces: needs unshare, ip and user namespaces")

    def host(*maker):
        holder = graph.run(*maker, "sh", "-c", "echo made; exec sleep 600").wait_for_log("made")
        pid = str(holder.child.pid)
        return pid, ["nsenter", "--target", pid, "--user", "--net", "--preserve-credentials"]

    _, robot = host(*unshare)
    pid, other = host(*robot, "unshare", "--net")
    if subprocess.call([*robot, "ip", *f"link add wire type veth peer wire netns {pid}".split()]):
        unavailable("this kernel cannot join network namespaces with a veth pair")
    for prefix, address in ((robot, ROBOT_ADDRESS), (other, "10.11.12.2")):
        steps = f"link set lo up\naddr add {address}/24 dev wire\nlink set wire up\n"
        subprocess.run([*prefix, "ip", "-batch", "-"], input=steps, text=True, check=True)
    # The kernel takes up to a second to mark a link as running, and DDS looks only when it starts.
    for prefix in (robot, other):
        show = [*prefix, "ip", "link", "show", "wire"]
        wait_until(lambda show=show: b"state UP" in subprocess.check_output(show))
    # Real machines share no memory.
    graph.environment |= {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    graph.environment |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    return robot, other


def test_nodes_on_two_machines_work_together_once_discovery_is_open(graph, hosts, bag):
    robot, other = hosts
    listener = graph.run(*robot, *LISTENER)
    nodes = graph.run(*other, *graph.command("pipeline", discovery="subnet", source="topic"))
    graph.run(
        *robot, *graph.command("driver", discovery="subnet", recording=bag, loop=True, rate=2)
    )
    listener.wait_for_log("label wave")
    assert "any machine on this subnet" in nodes.log


def test_by_default_another_machine_hears_nothing(graph, hosts, bag):
    """Not even one that names the robot as its peer, where ROS's own setting says SUBNET."""
    robot, other = hosts
    peer = ("env", f"ROS_STATIC_PEERS={ROBOT_ADDRESS}")
    outsider = graph.run(*other, *peer, *LISTENER).wait_for_log("listening")
    insider = graph.run(*robot, *LISTENER)
    graph.run(*robot, *graph.command("pipeline", recording=bag, loop=True))
    insider.wait_for_log("label wave").wait_for_log("label stand_up")
    assert "label" not in outsider.log
