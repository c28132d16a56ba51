"""Leads a person through live examples, on standard error."""

import math
import sys

from har_ros.errors import HarError
from har_ros.msg import SkeletonFrame
from har_ros.nodes import qos
from har_ros.nodes.clients.client import DISCOVERY_S, NOT_RUNNING, Client
from har_ros.nodes.live_examples import LiveExamples
from har_ros.skeleton import Frame
from har_ros.text import printable


def capture_live(
    client: Client, label: str, count: int, countdown_s: float, example_s: float
) -> list[list[Frame]]:
    """The frames of each example. The first countdown starts once someone is in view."""
    capture: LiveExamples | None = None
    heard = False

    def receive(message: SkeletonFrame) -> None:
        nonlocal capture, heard
        heard = True
        if capture:
            capture.keep(message)
        elif message.ids:
            capture = LiveExamples(label, count, countdown_s, example_s)

    topic = client.node.create_subscription(SkeletonFrame, "skeletons", receive, qos.FRAMES_IN)
    said = ""
    for waited_s in client.turns():
        if not heard and waited_s > DISCOVERY_S:
            raise HarError(f"no frames arrive on {topic.topic_name}; {NOT_RUNNING}")
        text = "Waiting for someone to come into view"
        if capture:
            number, wait_s = capture.cue()
            if number >= count:
                return capture.examples()
            cue = f"in {math.ceil(wait_s)}" if wait_s > 0 else f"NOW: {printable(label)}"
            text = f"Example {number + 1} of {count} {cue}"
        if text != said:
            print(said := text, file=sys.stderr, flush=True)
    raise KeyboardInterrupt
