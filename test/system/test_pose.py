"""The driver puts the sensor's pose into each frame."""

import math
from importlib.util import find_spec

import numpy as np
import pytest
from geometry_msgs.msg import Quaternion, TransformStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from ros_graph import DEADLINE_S, Tracker, wait_until

from har_ros.nodes.messages import header
from har_ros.recordings import write_recording
from har_ros.sensors.moving_base import Viewpoint, seen_from
from har_ros.sensors.simulated import Person, simulate
from har_ros.skeleton import Joint, to_ns
from har_ros.skeleton.messages import stamp_to_ns

START_NS, POSES_END_S = to_ns(100), 3.0
MOUNT_X_M, MOUNT_Z_M, PITCH_DEG = 0.2, 1.0, 20.0


def base_at(time_s):
    """x, y and yaw of a base that drives and turns."""
    return 0.3 * time_s, -0.1 * time_s, 0.15 * time_s


def sensor_at(time_s):
    x, y, yaw = base_at(time_s)
    x, y = x + MOUNT_X_M * math.cos(yaw), y + MOUNT_X_M * math.sin(yaw)
    return Viewpoint(x, y, 0.0, yaw, math.radians(PITCH_DEG))


def base_poses():
    """At 20 Hz, out of step with the frames, and ending before they do."""
    for time_s in np.arange(-0.13, POSES_END_S, 0.05).tolist():
        x, y, yaw = base_at(time_s)
        turn = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
        yield header(START_NS + to_ns(time_s), "odom"), x, y, turn


def check_the_person_stays_put(graph, publish_poses, **parameters):
    still = simulate([Person((("rest", 4.0),), place=(4.0, 0.5), pause_s=0)], noise_m=0)
    still = [type(f)(f.stamp_ns + START_NS, f.ids, f.bodies) for f in still]
    recording = graph.folder / "moving.csv"
    write_recording(seen_from(still, sensor_at, with_pose=False, with_floor=False), recording)
    nodes = graph.start(
        "pipeline", recording=recording, lossless=True, wait_for=["activities"], **parameters
    )
    skeletons = graph.listen("skeletons")
    publish_poses()
    graph.meet("driver")  # which takes its messages in the order of their arrival
    lists = graph.listen("activities")
    assert nodes.wait() == 0
    wait_until(lambda: len(lists) > len(still) and len(skeletons) == len(still))

    for frame, message, listed in zip(still, skeletons, lists, strict=False):
        age_s = (stamp_to_ns(message.header.stamp) - START_NS) / 1e9 - POSES_END_S
        (activity,) = listed.activities
        if age_s < 0.2:
            assert (message.sensor_pose_stale, listed.header.frame_id) == (False, "odom")
            truth = frame.bodies.positions[0, Joint.TORSO] + np.array([0, 0, MOUNT_Z_M])
            place = activity.position.x, activity.position.y, activity.position.z
            assert place == pytest.approx(truth, abs=0.01)
            assert activity.label == "idle"
        elif age_s > 0.25:
            assert message.sensor_pose_stale
            assert listed.header.frame_id == message.header.frame_id
    assert "stale" in nodes.log


def test_from_odometry_and_a_mounting_pose(graph):
    def publish():
        publisher = graph.publisher("/odom", Odometry, 100)
        messages = []
        for stamped, x, y, turn in base_poses():
            messages.append(Odometry(header=stamped))
            pose = messages[-1].pose.pose
            pose.position.x, pose.position.y, pose.orientation = x, y, turn
        Tracker(graph, publisher, messages, 200).join()

    mount = {"mount_xyz": [MOUNT_X_M, 0.0, MOUNT_Z_M], "mount_rpy_deg": [0.0, PITCH_DEG, 0.0]}
    check_the_person_stays_put(graph, publish, odometry_topic="/odom", **mount)


def test_a_pose_that_never_came_is_stale(graph):
    graph.start("driver", source="simulated", loop=True, odometry_topic="/odom")
    skeletons = graph.listen("skeletons")
    wait_until(lambda: skeletons)
    assert (skeletons[0].sensor_pose_stale, skeletons[0].fixed_frame) == (True, "unknown")


def test_from_tf(graph):
    tf2_ros = pytest.importorskip("tf2_ros", reason="tf2_ros comes only with a ROS distribution")

    def publish():
        mount = TransformStamped(header=header(0, "base_link"), child_frame_id="camera")
        mount.transform.translation.x, mount.transform.translation.z = MOUNT_X_M, MOUNT_Z_M
        half = math.radians(PITCH_DEG) / 2
        mount.transform.rotation = Quaternion(y=math.sin(half), w=math.cos(half))
        static = tf2_ros.StaticTransformBroadcaster(graph.node)
        broadcaster = tf2_ros.TransformBroadcaster(graph.node)
        publishers = static.pub_tf, broadcaster.pub_tf
        wait_until(lambda: all(publisher.get_subscription_count() for publisher in publishers))
        static.sendTransform(mount)
        for stamped, x, y, turn in base_poses():
            moving = TransformStamped(header=stamped, child_frame_id="base_link")
            moving.transform.translation.x, moving.transform.translation.y = x, y
            moving.transform.rotation = turn
            broadcaster.sendTransform(moving)
        for publisher in publishers:
            assert publisher.wait_for_all_acked(Duration(seconds=DEADLINE_S))

    check_the_person_stays_put(graph, publish, target_frame="odom", frame_id="camera")


@pytest.mark.skipif(bool(find_spec("tf2_ros")), reason="tf2_ros is installed")
def test_without_tf2_the_driver_names_the_other_way(graph, bag):
    driver = graph.start("driver", recording=bag, target_frame="map")
    assert driver.wait() == 1
    assert "odometry_topic" in driver.log
