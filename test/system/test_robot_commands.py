"""A live fall, as a robot's scripts meet it: `go_to_fall.py`, and the commands about alerts."""

import json
import math
import runpy
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import Point, PoseStamped
from har_ros.msg import Alert
from ros_graph import Tracker, skeleton_message, wait_until

from har_ros.cli.main import main
from har_ros.sensors.moving_base import Viewpoint, seen_from
from har_ros.sensors.simulated import Person, simulate

EXAMPLE = Path(__file__).parents[2] / "examples/go_to_fall.py"
HAR = (sys.executable, "-m", "har_ros")


def lines(process):
    """Fails on any output that is not JSON. A line that is still being written is left out."""
    return [json.loads(line) for line in process.log.split("\n")[:-1]]


def yaw_rad(goal):
    return 2 * math.atan2(goal.pose.orientation.z, goal.pose.orientation.w)


def test_a_live_fall_gives_one_goal_and_shows_in_the_commands(graph):
    goals, alerts = graph.listen("/goal_pose", PoseStamped), graph.listen("alerts")
    graph.run(sys.executable, EXAMPLE)
    graph.start("pipeline", source="topic", on_floor_after_s=1, sensor_lost_after_s=3600)
    watch = graph.run("sh", "-c", 'exec "$@" 2>/dev/null', "sh", *HAR, "watch", "--json")
    graph.meet("/go_to_fall")
    graph.meet(f"har_watch_{watch.child.pid}")
    # They fall along x, and the sensor stands to the side where y is positive.
    fall = simulate([Person(("fall_forward", ("rest", 90)), pause_s=1)], rate_hz=10)
    frames = seen_from(fall, Viewpoint(y_m=1.0, yaw_rad=-0.3))
    graph.meet("safety")
    Tracker(graph, graph.publisher(readers=2), map(skeleton_message, frames))
    watch.wait_for_log('"on_floor"').wait_for_log('"posture"')

    listing, table = graph.run(*HAR, "alerts", "--json"), graph.run(*HAR, "alerts")
    snooze, too_long = graph.run(*HAR, "snooze", "30m"), graph.run(*HAR, "snooze", "25h")
    assert [command.wait() for command in (listing, table, snooze, too_long)] == [0, 0, 0, 1]
    assert "86400" in too_long.log
    wait_until(lambda: 1700 < alerts[-1].snoozed_s <= 1800)

    fell, _ = alerts[-1].alerts
    listed = [json.loads(line) for line in listing.log.splitlines() if line.startswith("{")]
    assert [(line["kind"], line["incident"], line["replayed"]) for line in listed] == [
        ("fall", fell.id, False),
        ("on_floor", fell.id, False),
    ]
    assert math.cos(listed[0]["facing_rad"]) < -0.95
    assert fell.id in table.log
    watched = lines(watch)
    assert [line for line in watched if "incident" in line] == [
        line | {"time": line["reported"]} for line in listed
    ]
    assert ("person", "odom") in {(line["kind"], line.get("frame_id")) for line in watched}

    (goal,) = wait_until(lambda: goals)
    assert goal.header.frame_id == "odom"
    offset = goal.pose.position.x - fell.position.x, goal.pose.position.y - fell.position.y
    assert offset == pytest.approx((0, 1.2), abs=0.2)
    assert math.sin(yaw_rad(goal)) < -0.95


@pytest.mark.parametrize(
    ("facing_rad", "sensor_y", "expected"),
    [(0.0, 1.0, (3, 1.2)), (0.0, -1.0, (3, -1.2)), (math.nan, 0.0, (1.8, 0))],
)
def test_the_goal_is_on_the_sensors_side_and_faces_the_person(facing_rad, sensor_y, expected):
    alert = Alert(position=Point(x=3.0, z=-1.0), facing_rad=facing_rad)
    goal = runpy.run_path(EXAMPLE)["goal_beside"](alert, Point(y=sensor_y))
    x, y = goal.pose.position.x, goal.pose.position.y
    assert (x, y) == pytest.approx(expected)
    ahead = x + 1.2 * math.cos(yaw_rad(goal)), y + 1.2 * math.sin(yaw_rad(goal))
    assert ahead == pytest.approx((3, 0))


@pytest.mark.parametrize("duration", ["soon", "nan", "5 days", "-1"])
def test_a_snooze_that_is_no_time_gets_one_line(duration, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["snooze", duration])
    (line,) = capsys.readouterr().err.splitlines()
    assert "30m" in line
