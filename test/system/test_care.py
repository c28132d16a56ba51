"""The care node, with real servers."""

from dataclasses import replace
from itertools import chain

import pytest
from carers import Broker, Inbox, Webhook
from har_ros.msg import Alert, AlertList
from looping import endless
from ros_graph import Tracker, skeleton_message
from waiting import wait_until

from har_ros.errors import HarError
from har_ros.nodes import qos
from har_ros.nodes.clients.arguments import parameter_arguments, parse_parameter
from har_ros.nodes.node import ERROR
from har_ros.recordings import open_recordings
from har_ros.skeleton import NO_BODIES, to_ns


def test_a_real_fall_reaches_carers_once_through_an_outage_and_a_kill(graph, data):
    frames = list(
        next(r for r in open_recordings(data / "falls.zip") if "/fall/tst" in r.name).frames()
    )
    gone = replace(frames[-1], ids=(), bodies=NO_BODIES)
    nobody = endless([replace(gone, stamp_ns=gone.stamp_ns + to_ns(s)) for s in (0.03, 0.06)])
    broker, inbox = graph.enter_context(Broker(graph.folder)), graph.enter_context(Inbox())
    carers, saved = graph.folder / "carers.txt", graph.state_dir / "har/care/messages.json"
    carers.write_text(f"{broker.url}\n{inbox.url}\n")
    settings = {"notify": carers, "sensor_name": "Küche", "blind_after_s": 3600}
    graph.start("safety", sensor_lost_after_s=3600, on_floor_after_s=3)
    care = graph.start("care", **settings).wait_for_log("ready")

    Tracker(graph, graph.publisher(), map(skeleton_message, chain(frames, nobody)), rate_hz=60)
    health = graph.health("care", lambda status: "cannot be reached" in status["message"])
    assert health["level"] == ERROR
    assert "line 1 of carers.txt" in health["message"]
    wait_until(lambda: saved.exists() and '"sent_to": ["' in saved.read_text())
    care.kill()

    broker.start()
    graph.start("care", **settings)
    wait_until(lambda: broker.received and "on_floor" in graph.processes[0].log)
    graph.health("care", lambda status: status.get("messages_waiting") == "0")
    assert [mail["Subject"] for mail in inbox.received] == ["Fall (Küche)"]
    assert [text.splitlines()[0] for text in broker.received] == ["Fall (Küche)"]
    assert not any("s3cret" in process.log for process in graph.processes)


def test_replayed_alerts_are_not_sent_and_a_silent_safety_node_is(graph):
    hook, carers = graph.enter_context(Webhook()), graph.folder / "carers.txt"
    carers.write_text(hook.url)
    graph.start("care", notify=carers, blind_after_s=1)
    safety = graph.publisher("alerts", AlertList, qos.ALERTS)
    snapshot = AlertList(alerts=[Alert(id="a", kind="fall", replayed=True)])
    snapshot.header.stamp = graph.node.get_clock().now().to_msg()
    safety.publish(snapshot)

    (text,) = wait_until(lambda: hook.received)
    assert text.startswith("Not watching (har)")
    assert "the safety node is silent" in text


@pytest.mark.parametrize("replay", [{"source": "simulated"}, {"recording": "day.mcap"}])
def test_a_replay_is_given_no_addresses(replay):
    assert 'notify:=""' in parameter_arguments({"notify": "carers.txt", **replay})


def test_a_url_is_no_parameter():
    with pytest.raises(HarError, match=r"^a URL holds secrets: [a-z ,]+$"):
        parse_parameter("notify", "json://127.0.0.1/s3cret")
