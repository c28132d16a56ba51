"""The care node's journal and its `history` service, with the example that uses it."""

import sys
import time
from contextlib import closing
from pathlib import Path

from builtin_interfaces.msg import Time
from har_ros.msg import SkeletonFrame
from har_ros.srv import Acknowledge, History
from looping import endless
from ros_graph import Tracker, skeleton_message, wait_until
from std_msgs.msg import String

from har_ros.care.journal import Journal
from har_ros.care.journal.entries import LONGEST_SPAN_MS, SpanEntry
from har_ros.sensors.simulated import Person, simulate

EXAMPLE = Path(__file__).parents[2] / "examples/drink_reminder.py"
EVER = (0, 2**62)


def test_what_is_live_is_kept_and_a_replay_is_not(graph):
    """The stamps start at 0, as those of a tracker without a clock do."""
    path = graph.state_dir / "har/care/journal.sqlite3"
    nodes = graph.start("pipeline", source="topic", expect_sensor=False, sensor_lost_after_s=3600)
    alerts, events = graph.listen("alerts"), graph.listen("events")
    done = graph.listen("features")
    publisher = graph.publisher(profile=1000)
    scene = simulate([Person(("wave", "fall_forward"), pause_s=1)], rate_hz=10)
    for origin in (SkeletonFrame.ORIGIN_REPLAY, SkeletonFrame.ORIGIN_LIVE):
        so_far = [graph.call(History, "history", label=label) for label in ("wave", "fall")]
        assert [(it.success, it.count, it.watched_s) for it in so_far] == 2 * [(True, 0, 0)]
        replayed = origin == SkeletonFrame.ORIGIN_REPLAY
        frames = [skeleton_message(frame, origin=origin) for frame in scene]
        frames[-1].end_of_stream = True
        done.clear()
        for sent, frame in enumerate(frames):
            wait_until(lambda sent=sent: len(done) > sent - 5)  # or a busy machine would drop some
            publisher.publish(frame)
        wait_until(lambda r=replayed: any(it.replayed == r and it.end.sec for it in events))
        (fall,) = wait_until(lambda r=replayed: [a for a in alerts[-1].alerts if a.replayed == r])
        assert graph.call(Acknowledge, "acknowledge", id=fall.id, by="Maria").success

    (entered,) = wait_until(
        lambda: [it for it in Journal(path).alerts(*EVER) if it.acknowledged_by]
    )
    answer = graph.call(History, "history", label="wave")
    assert (answer.success, answer.count) == (True, 1)
    assert abs(answer.last.sec - time.time()) < 600
    assert 0 < answer.in_view_s <= scene[-1].stamp_ns / 1e9
    later = graph.call(History, "history", label="wave", since=Time(sec=int(time.time()) + 600))
    assert (later.last, later.count, later.watched_s) == (answer.last, 0, 0)
    nodes.kill()
    assert Journal(path).alerts(*EVER) == [entered]
    assert (entered.id, entered.kind, entered.acknowledged_by) == (fall.id, "fall", "Maria")


def test_someone_who_has_not_drunk_for_hours_is_reminded(graph):
    now_ms = time.time_ns() // 10**6
    starts_ms = range(now_ms - 11 * LONGEST_SPAN_MS, now_ms - LONGEST_SPAN_MS, LONGEST_SPAN_MS)
    with closing(Journal(graph.state_dir / "har/care/journal.sqlite3", writable=True)) as journal:
        journal.write(SpanEntry(at_ms, at_ms + LONGEST_SPAN_MS, 1) for at_ms in starts_ms)
    speech = graph.listen("/speech", String)
    graph.start("pipeline", source="topic")
    example = graph.run(sys.executable, EXAMPLE)
    graph.meet("/drink_reminder")
    frames = endless(simulate([Person([("rest", 2)])]))
    Tracker(graph, graph.publisher(), map(skeleton_message, frames))
    assert wait_until(lambda: speech)[0].data == "Would you like something to drink?"
    # With a subscriber outside the process, the journal's frames come through DDS.
    before_s = graph.call(History, "history").in_view_s
    wait_until(lambda: graph.call(History, "history").in_view_s > before_s)
    assert len(speech) == 1
    assert example.interrupt() == 0
