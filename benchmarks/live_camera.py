"""A camera's pictures through all the nodes in one process, over real DDS on loopback.

./har python benchmarks/live_camera.py
"""

import array
import io
import tempfile
import time
import zipfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from har_ros.msg import ActivityList
from live import Graph, Tracker, cpu_s, wait_until
from PIL import Image as PilImage
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image

from har_ros.cli.output import print_table
from har_ros.nodes import qos
from har_ros.recordings import ReadOptions
from har_ros.recordings.datasets.location import default_data_dir
from har_ros.recordings.video.decoding import open_video
from har_ros.skeleton.messages import set_stamp, stamp_to_ns

_CLIP, _ROOMS = "falls/no-fall/ur-adl-05.mp4", "nobody/rooms/"
_WARM_UP_S, _SPAN_S = 4, 15
#: Width, height, whether there is depth, and what the publisher offers.
_CAMERAS = {
    "640×480, reliable": (640, 480, False, QoSProfile(depth=5)),
    "640×480, best effort": (640, 480, False, qos_profile_sensor_data),
    "1280×720 with depth, reliable": (1280, 720, True, QoSProfile(depth=5)),
}


def _image(pixels: np.ndarray, encoding: str) -> Image:
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.tobytes())
    return Image(height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


def _measure(
    clip: list[np.ndarray], width: int, height: int, has_depth: bool, profile: QoSProfile
) -> list[str]:
    pictures = [_image(cv2.resize(rgb, (width, height)), "rgb8") for rgb in clip]
    wall = _image(np.full((height, width), 3000, np.uint16), "16UC1")
    sent_ns: list[int] = []
    latencies_ms: dict[int, float] = {}

    def note(answer: ActivityList) -> None:
        stamp_ns = stamp_to_ns(answer.header.stamp)
        latencies_ms.setdefault(stamp_ns, (time.time_ns() - stamp_ns) / 1e6)

    def there_and_back() -> Iterator[Image]:
        for picture in cycle(pictures + pictures[-2:0:-1]):
            sent_ns.append(time.time_ns())
            for message in (picture, wall):
                set_stamp(message.header.stamp, sent_ns[-1])
            if depth:
                depth.publish(wall)
            yield picture

    with tempfile.TemporaryDirectory() as folder, Graph(Path(folder)) as graph:
        graph.node.create_subscription(ActivityList, "activities", note, qos.FRAMES_IN)
        nodes = graph.start("pipeline", source="image", depth_topic="/depth" * has_depth)
        depth = has_depth and graph.publisher("/depth", Image, profile)
        Tracker(graph, graph.publisher("/image_raw", Image, profile), there_and_back())
        time.sleep(_WARM_UP_S)
        first, before_s = len(sent_ns), cpu_s(nodes)
        time.sleep(_SPAN_S)
        timed, used_s = sent_ns[first:], cpu_s(nodes) - before_s
        wait_until(lambda: len(sent_ns) > first + len(timed) + 30)
    found = [latencies_ms[stamp_ns] for stamp_ns in timed if stamp_ns in latencies_ms]
    median, worst = np.percentile(found or [np.nan], [50, 99])
    return [
        f"{len(found)}/{len(timed)}",
        f"{median:.0f}",
        f"{worst:.0f}",
        f"{used_s / _SPAN_S:.0%}",
    ]


def main() -> None:
    data = zipfile.Path(default_data_dir() / "video.zip", "video/")
    with open_video(data / _CLIP, ReadOptions()) as video:
        clip = [picture.rgb for picture in video.pictures()][30:120]
    room = np.asarray(
        PilImage.open(io.BytesIO(min((data / _ROOMS).iterdir(), key=str).read_bytes()))
    )
    noise = np.random.default_rng(0).normal(0, 2, (30, 480, 640, 1))
    still = list((cv2.resize(room, (640, 480)) + noise).clip(0, 255).astype(np.uint8))
    header = ("Camera at 30 Hz", "Labelled", "Median ms", "99th percentile ms", "CPU")
    rows = [[name, *_measure(clip, *camera)] for name, camera in _CAMERAS.items()]
    rows.append(["640×480, an empty room", *_measure(still, *_CAMERAS["640×480, reliable"])])
    print_table(header, rows, "Picture to label")


if __name__ == "__main__":
    main()
