"""Every source that the driver offers. A source's libraries load only when it is opened."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from har_ros.errors import HarError, RecordingError
from har_ros.recordings import ReadOptions, open_recording
from har_ros.recordings.video import open_finder
from har_ros.sensors.camera.address import camera_address
from har_ros.sensors.source import Source
from har_ros.skeleton import Frame
from har_ros.skeleton.azure_markers import AzureMarkers

#: Gives the value of one of the driver's parameters.
Parameters = Callable[[str], Any]
#: The fields of `ReadOptions` that are parameters of the driver under the same name.
READ_PARAMETERS = ("units", "time_units", "fps", "axes", "layout", "swap_sides", "check")


class ReplayedSource(NamedTuple):
    """Frames that the driver paces. `open` gives a function that starts a pass over them."""

    open: Callable[[Parameters], Callable[[], Iterator[Frame]]]


class DeviceSource(NamedTuple):
    """A `Source` that the driver polls. `open` also takes the clock for its stamps."""

    open: Callable[[Parameters, Callable[[], int]], Source]


class TopicSource(NamedTuple):
    """Another program's messages, which the driver converts.

    Attributes:
        converter: Makes a function from a message and its time of arrival to a frame.
        advice: What to do when nothing publishes the topic.
    """

    topic_parameter: str
    message_type: tuple[str, str]
    converter: Callable[[], Callable[[Any, int], Frame]]
    advice: str


class ImageTopics:
    """A camera driver's pictures, which the driver subscribes to and finds people in."""


def _recording(value: Parameters) -> Callable[[], Iterator[Frame]]:
    if not (path := value("recording")):
        others = ", ".join(name for name in SOURCES if name != "recording")
        raise HarError(f"no source is set; give recording:=FILE, or source:= one of {others}")
    options = {name: value(name) for name in READ_PARAMETERS}
    options |= {name: value(name) or None for name in ("fov_deg", "depth_topic")}
    options["topic"] = value("recording_topic") or None
    recording = open_recording(Path(path).expanduser(), ReadOptions(**options))
    if next(recording.frames(), None) is None:
        raise RecordingError(f"{path} holds no frames")
    return recording.frames


def _simulated(value: Parameters) -> Callable[[], Iterator[Frame]]:
    from har_ros.sensors.simulated import demo_scene

    return demo_scene


def _kinect2(value: Parameters, now_ns: Callable[[], int]) -> Source:
    from har_ros.sensors.kinect2 import Kinect2Source

    return Kinect2Source(now_ns=now_ns)


def _network(value: Parameters, now_ns: Callable[[], int]) -> Source:
    from har_ros.sensors.network import NetworkSource

    key_file = Path(value("key_file")).expanduser() if value("key_file") else None
    return NetworkSource(key_file, value("listen"), now_ns=now_ns)


def _camera(value: Parameters, now_ns: Callable[[], int]) -> Source:
    address, finder = camera_address(value("camera")), open_finder(value("fov_deg") or None)
    from har_ros.sensors.camera.stream import CameraSource

    return CameraSource(address, finder, now_ns)


#: With None, another program publishes `skeletons` itself.
SOURCES: dict[str, ReplayedSource | DeviceSource | TopicSource | ImageTopics | None] = {
    "recording": ReplayedSource(_recording),
    "simulated": ReplayedSource(_simulated),
    "camera": DeviceSource(_camera),
    "image": ImageTopics(),
    "kinect2": DeviceSource(_kinect2),
    "network": DeviceSource(_network),
    "azure": TopicSource(
        "azure_topic",
        ("visualization_msgs.msg", "MarkerArray"),
        lambda: AzureMarkers().frame,
        "start the Azure Kinect driver with body_tracking_enabled:=true",
    ),
    "topic": None,
}
