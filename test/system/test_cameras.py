"""The sources `camera` and `image`, through the nodes and with the real pose network."""

import array
import io
import json
import time
import zipfile
from itertools import repeat
from queue import Queue

import numpy as np
from cameras import PASSWORD, RtspCamera
from har_ros.msg import ActivityList, SkeletonFrame
from PIL import Image as PilImage
from rcl_interfaces.msg import ParameterEvent
from rcl_interfaces.srv import GetParameters
from rclpy.qos import qos_profile_sensor_data
from ros_graph import DEADLINE_S, Tracker, wait_until
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from har_ros.skeleton import to_ns
from har_ros.skeleton.messages import SkeletonMessages, set_stamp, stamp_to_ns


def image(pixels, encoding):
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.tobytes())
    return Image(height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


def open_alert(lists, kind, words=""):
    alerts = lists[-1].alerts if lists else []
    return next((alert for alert in alerts if alert.kind == kind and words in alert.detail), None)


def test_a_depth_cameras_topics_give_people_at_the_measured_range(graph, data, weights):
    folder = zipfile.Path(data / "video.zip", "video/rgbd/")
    k = json.loads((folder / "cam_params_realsense.json").read_text())["intrinsic_matrix"]
    frames = Queue()
    graph.node.create_subscription(SkeletonFrame, "skeletons", frames.put, 10)
    graph.start("driver", image_topic="/eye/rgb/compressed", depth_topic="/eye/depth")
    info = graph.publisher("/eye/camera_info", CameraInfo, qos_profile_sensor_data)
    Tracker(graph, info, repeat(CameraInfo(k=np.reshape(k, (3, 3)).T.ravel().astype(float))), 5)
    depths = graph.publisher("/eye/depth", Image)
    colours = graph.publisher("/eye/rgb/compressed", CompressedImage)

    for number in range(20, 40):
        colour = CompressedImage(
            format="jpeg", data=(folder / f"color/{number:05}.jpg").read_bytes()
        )
        colour.header.frame_id = "eye_optical_frame"
        measured = PilImage.open(io.BytesIO((folder / f"depth/{number:05}.png").read_bytes()))
        depth = image(np.asarray(measured, "<u2"), "16UC1")
        for message, publisher in ((depth, depths), (colour, colours)):
            set_stamp(message.header.stamp, to_ns(number / 15))
            publisher.publish(message)
        # Each picture waits for the outcome of the last, so that none is skipped.
        frame = SkeletonMessages().frame(frames.get(timeout=DEADLINE_S))
        assert (frame.stamp_ns, frame.frame_id) == (to_ns(number / 15), "eye_frame")

    assert frame.ids
    for away, left, up in frame.bodies.positions[:, 2]:
        pixel = k[6] - k[0] * left / away, k[7] - k[4] * up / away
        assert abs(away - measured.getpixel(tuple(map(round, pixel))) / 1000) < 0.25
    graph.health("driver", lambda status: int(status["with_depth"]) and int(status["with_lens"]))


def test_pictures_that_show_nothing_or_cannot_be_read_raise_alerts(graph, weights):
    alerts, activities = graph.listen("alerts"), graph.listen("activities", ActivityList)
    graph.start("pipeline", source="image", frame_timeout_s=600)
    graph.health("driver", lambda status: "nothing publishes /image_raw" in status["message"])

    def stamped(message):
        while True:
            set_stamp(message.header.stamp, time.time_ns())
            yield message

    black = np.zeros((48, 64, 3), np.uint8)
    reliable = graph.publisher("/image_raw", Image)
    camera = Tracker(graph, reliable, stamped(image(black, "bgr8")), 15)
    wait_until(lambda: open_alert(alerts, "impaired", "black"))
    graph.health("driver", lambda status: status["message"].startswith("blind: "))
    wait_until(lambda: activities)
    assert not any(each.observing for each in activities)
    camera.stop()

    # A driver that comes back may offer less than before.
    best_effort = graph.publisher("/image_raw", Image, qos_profile_sensor_data)
    Tracker(graph, best_effort, stamped(image(black, "64FC3")), 15)
    graph.health("driver", lambda status: "'64FC3' is not read" in status["message"])
    wait_until(lambda: open_alert(alerts, "sensor_lost"))


def test_a_stream_that_stops_and_starts_never_shows_its_password(graph, data, weights):
    video = graph.folder / "hall.mp4"
    video.write_bytes(zipfile.Path(data / "video.zip", "video/people/one-by-one.mp4").read_bytes())
    camera = graph.enter_context(RtspCamera(video))
    skeletons, alerts = graph.listen("skeletons"), graph.listen("alerts")
    reports, changes = (
        graph.listen("/diagnostics"),
        graph.listen("/parameter_events", ParameterEvent),
    )
    camera.start()
    nodes = graph.start("pipeline", camera=camera.address)
    wait_until(lambda: skeletons)
    camera.stop()
    graph.health("driver", lambda status: "Connection refused" in status["message"])
    lost = wait_until(lambda: open_alert(alerts, "sensor_lost"))
    restart_ns = time.time_ns()
    camera.start()
    wait_until(lambda: stamp_to_ns(skeletons[-1].header.stamp) > restart_ns)
    wait_until(lambda: lost.id not in [alert.id for alert in alerts[-1].alerts])

    shown = graph.call(GetParameters, "driver/get_parameters", names=["camera"]).values[0]
    assert shown.string_value.startswith("rtsp://***@127.0.0.1:")
    assert not graph.set_parameter("driver", "camera", camera.address).successful
    assert nodes.interrupt() == 0
    stored = [file.read_bytes() for file in graph.folder.rglob("*") if file.is_file()]
    assert PASSWORD not in repr([reports, changes, alerts, stored])
