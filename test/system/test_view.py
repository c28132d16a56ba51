"""The live page, with real nodes and real Chromium."""

import sys
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count

from browsing import ADDRESS, chromium, expect, tab
from har_ros.msg import Acknowledgement
from ros_graph import Tracker, skeleton_message
from waiting import wait_until

from har_ros.care.journal import FILE_NAME, Journal
from har_ros.errors import HarError
from har_ros.nodes import qos
from har_ros.sensors.simulated import Person, simulate

RATE_HZ = 15
FALL = simulate([Person(["fall_sideways", ("rest", 4.0)], pause_s=2.0)], rate_hz=RATE_HZ)


def test_a_carer_sees_a_fall_and_acknowledges_it_and_the_nodes_come_and_go(graph):
    command = [sys.executable, "-m", "har_ros", "view", "--state-dir", graph.state_dir]
    view = graph.run(*command).wait_for_log("Ctrl-C")
    answers, to_come = [], []
    graph.node.create_subscription(
        Acknowledgement, "acknowledgements", answers.append, qos.ACKNOWLEDGEMENTS
    )

    def frames():
        """Someone stands until told to fall, and then stays down."""
        frame, start_ns = FALL[0], graph.node.get_clock().now().nanoseconds
        for tick in count():
            frame = to_come.pop(0) if to_come else frame
            yield skeleton_message(replace(frame, stamp_ns=start_ns + tick * 10**9 // RATE_HZ))

    def journalled():
        with suppress(HarError), closing(Journal(graph.state_dir / "har/care" / FILE_NAME)) as it:
            return it.alerts(0, 2**62)
        return []

    def start_nodes():
        return graph.start(
            "pipeline", source="topic", sensor_lost_after_s=3600.0, on_floor_after_s=3600.0
        )

    with chromium() as browser, tab(browser, ADDRESS.search(view.log)[0]) as page:
        expect(page.locator("#banner")).to_contain_text("No nodes are heard")
        nodes = start_nodes()
        tracker = Tracker(graph, graph.publisher(readers=2), frames(), RATE_HZ)
        expect(page.locator("#checks h3")).to_have_text(
            ["The floor is in view", "The whole body is in view"]
        )
        expect(page.locator("#people")).to_contain_text("Person 1 · standing")
        expect(page.locator("#health")).to_contain_text("Watching for falls.")

        to_come += FALL
        fall = page.locator("#alerts li", has=page.get_by_role("heading", name="Fall", exact=True))
        fall.get_by_label("Your name").fill("<b>Maria</b>")
        fall.get_by_role("button", name="Acknowledge").press("Enter")
        expect(fall).to_have_count(0)
        (answer,) = wait_until(lambda: answers)
        assert (answer.alert.kind, answer.by) == ("fall", "<b>Maria</b>")
        page.get_by_role("button", name="Snooze", exact=True).press("Enter")
        expect(page.locator("#snoozed")).to_contain_text("are snoozed for")

        wait_until(lambda: any(alert.acknowledged_by for alert in journalled()))
        tracker.stop()
        assert nodes.interrupt() == 0
        expect(page.locator("#banner")).to_contain_text("The nodes have gone away")
        page.get_by_role("link", name="History").press("Enter")
        expect(page.frame_locator("#report").locator("body")).to_contain_text("by <b>Maria</b>")
        start_nodes()
        expect(page.locator("#banner")).to_be_hidden()
        assert view.interrupt() == 0
        expect(page.locator("#banner")).to_contain_text("har view has stopped")
