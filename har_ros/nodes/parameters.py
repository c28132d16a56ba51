"""Every node parameter, with its default, range and description."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor
from rclpy.node import Node

from har_ros.care.messages import MessageSettings
from har_ros.care.messages.addresses import refuse_url
from har_ros.errors import HarError
from har_ros.models import DEFAULT_MODEL
from har_ros.recognition import RecognizerSettings
from har_ros.recognition.safety import SafetySettings
from har_ros.recordings import ReadOptions
from har_ros.recordings.video import refuse_camera
from har_ros.resources import DEFAULT_STATE_DIR
from har_ros.sensors.camera.address import without_secrets
from har_ros.sensors.sources import SOURCES
from har_ros.tracking import LevellingSettings

#: ROS cannot tell the type of an empty list, so a list of names is emptied with one empty name.
NO_NAMES = [""]
#: The nodes that take frames, and all of them in the order in which they start.
STAGES = ("features", "classifier", "safety")
NODES = (*STAGES, "care", "driver")


@dataclass(frozen=True, slots=True)
class Setting:
    """One ROS parameter. Unless it is `live`, it can change only while the node is unconfigured."""

    name: str
    default: Any
    description: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False
    check: Callable[[Any], None] = lambda _: None
    #: Takes secrets out of a value. ROS, where anyone can read it, gets only what is left.
    shown: Callable[[Any], Any] = lambda value: value

    def declare(self, node: Node) -> Any:
        """Declare it, and return the user's value, taking `2` for `2.0` and `a` for `[a]`."""
        # Declaring it to learn its value would publish that on /parameter_events.
        override = node._parameter_overrides.get(self.name)
        given = self.default if override is None else override.value
        descriptor = ParameterDescriptor(
            description=self.description, additional_constraints=" | ".join(self.choices)
        )
        if self.limits:
            low, high = map(float, self.limits)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        value = self.default
        try:
            value = self.checked(given)
        finally:  # A refused value, which may be a secret, must not stay readable.
            node.declare_parameter(self.name, self.shown(value), descriptor, ignore_override=True)
        return value

    def has_secret(self, value: Any) -> bool:
        return isinstance(value, str) and self.shown(value) != value

    def checked(self, given: Any) -> Any:
        """The value in the parameter's own type, or `HarError` if it is not allowed."""
        if not isinstance(self.default, list):
            return self._checked_item(given, self.default)
        items = [given] if isinstance(given, str | int | float) else list(given or ())
        if isinstance(self.default[0], float) and len(items) != len(self.default):
            raise HarError(f"{self.name} is {given!r}; give {len(self.default)} numbers")
        return [self._checked_item(item, self.default[0]) for item in items] or NO_NAMES

    def _checked_item(self, value: Any, example: Any) -> Any:
        if type(value) is int and not isinstance(example, bool):
            value = type(example)(value)
        if type(value) is not type(example):
            wanted = {bool: "true or false", float: "a number", str: "text"}[type(example)]
        elif self.limits and not self.limits[0] <= value <= self.limits[1]:
            wanted = "a number from {:g} to {:g}".format(*self.limits)
        elif self.choices and value not in self.choices:
            wanted = f"one of {', '.join(map(repr, self.choices))}"
        else:
            self.check(value)
            return value
        raise HarError(f"{self.name} is {value!r}; give {wanted}")


_READING, _RECOGNIZER, _SAFETY = ReadOptions(), RecognizerSettings(), SafetySettings()
_MESSAGES = MessageSettings()

_EVERY_NODE = (
    Setting("autostart", True, "Configure and activate at once, with no lifecycle manager."),
    Setting(
        "lossless", False, "Replay at the nodes' own pace and lose no frame. Set on all nodes."
    ),
)
_EVERY_STAGE = (
    *_EVERY_NODE,
    Setting("frame_timeout_s", 1.0, "Frames count as stopped after this silence.", (0.25, 600)),
)
_LEVELLING = (
    Setting("sensor_height_m", math.nan, "Above the floor, 0 to 10. NaN: unknown."),
    Setting("sensor_pitch_deg", math.nan, "Positive looks down, -90 to 90. NaN: estimate it."),
)
_STATE_DIR = Setting(
    "state_dir", DEFAULT_STATE_DIR, "Where the nodes keep their files. Empty: nowhere."
)
_REMIND = Setting(
    "remind_after_s",
    _SAFETY.remind_after_s,
    "Time before a reminder: of an alert that stays open, or of a cause that lasts.",
    (1, 86400),
)

DRIVER = (
    *_EVERY_NODE,
    Setting(
        "source",
        "recording",
        "Where skeletons come from. With `topic`, another tracker publishes them.",
        choices=tuple(SOURCES),
    ),
    Setting("frame_id", "", "The sensor's frame, with REP-103 axes. Empty: the source's own."),
    Setting("recording", "", "The file, video or rosbag to replay.", check=refuse_camera),
    Setting("recording_topic", "", "The rosbag's topic. Empty: find it."),
    Setting("units", _READING.units, "A CSV's unit of length, as for `--units`."),
    Setting("time_units", _READING.time_units, "A CSV's unit of time, as for `--time-units`."),
    Setting("fps", _READING.fps, "Frames a second of a file without times. 0: not known."),
    Setting("axes", _READING.axes, "A CSV's axes, as for `--axes`."),
    Setting("layout", _READING.layout, "A CSV's order of unnamed joints, as for `--layout`."),
    Setting("swap_sides", _READING.swap_sides, "A CSV's left is the person's right."),
    Setting("check", _READING.check, "Judge a CSV by its numbers. False is as `--no-checks`."),
    Setting("rate", 1.0, "The speed of a replay; 1 is its true pace.", (0.01, 1000)),
    Setting("loop", False, "Start the replay again when it ends."),
    Setting("publish_clock", False, "Publish a replay's stamps on /clock."),
    Setting(
        "stages",
        list(STAGES),
        "The nodes that a replay waits for; for 3 s at most unless it is lossless.",
        choices=(*STAGES, ""),
    ),
    Setting(
        "wait_for",
        NO_NAMES,
        "Topics that must have a subscriber before a replay starts.",
        choices=("skeletons", "features", "activities", "events", "alerts", "markers", ""),
    ),
    Setting(
        "camera",
        "",
        "A device, or an RTSP or HTTP address. Empty: $HAR_CAMERA, or else /dev/video0.",
        shown=without_secrets,
    ),
    Setting("image_topic", "/image_raw", "A camera driver's Image or CompressedImage."),
    Setting("depth_topic", "", "Depth that is aligned with those pictures. Empty: none."),
    Setting("camera_info_topic", "", "Their CameraInfo. Empty: `camera_info` beside them."),
    Setting("fov_deg", 0.0, "Across a picture without CameraInfo. 0: a usual lens.", (0, 170)),
    Setting("listen", "127.0.0.1", "HOST or HOST:PORT on which `har send` reaches this machine."),
    Setting("key_file", "", "The robot's key from `har pair`. Empty: its default place."),
    Setting("azure_topic", "/body_tracking_data", "The Azure Kinect driver's MarkerArray."),
    Setting("target_frame", "", "The fixed frame in which to look the sensor up through TF."),
    Setting("odometry_topic", "", "Take the sensor's pose from this Odometry instead of TF."),
    Setting("mount_xyz", [0.0, 0.0, 0.0], "The sensor in the odometry's child frame, in metres."),
    Setting("mount_rpy_deg", [0.0, 0.0, 0.0], "Its roll, pitch and yaw there."),
    Setting("max_pose_age_s", 0.25, "An older pose is flagged as stale.", (0.01, 10)),
)
FEATURES = (*_EVERY_STAGE, *_LEVELLING)
CLASSIFIER = (
    *_EVERY_STAGE,
    *_LEVELLING,
    _STATE_DIR,
    Setting("model", DEFAULT_MODEL, "`fusion`, `postures` or a model file.", live=True),
    Setting("labels", NO_NAMES, "Report only these; others show as `unknown`.", live=True),
    Setting(
        "decision_rate_hz",
        _RECOGNIZER.decision_rate_hz,
        "How often the model runs for each person.",
        (1, 60),
    ),
)
SAFETY = (
    *_EVERY_STAGE,
    *_LEVELLING,
    _STATE_DIR,
    Setting("store_alerts", True, "Keep open alerts across a restart. Replayed ones never are."),
    Setting(
        "on_floor_after_s", _SAFETY.on_floor_after_s, "Time down before `on_floor`.", (0.1, 86400)
    ),
    Setting(
        "inactive_after_s", _SAFETY.inactive_after_s, "Time still before `inactive`.", (0.1, 604800)
    ),
    Setting(
        "sensor_lost_after_s",
        _SAFETY.sensor_lost_after_s,
        "Time without frames before `sensor_lost`.",
        (0.5, 3600),
    ),
    _REMIND,
    Setting("expect_sensor", True, "Raise `sensor_lost` even if no live frame has ever come."),
    Setting("rest_zones", NO_NAMES, "Beds and sofas, each as 'x_min y_min x_max y_max' in metres."),
)
CARE = (
    *_EVERY_NODE,
    _STATE_DIR,
    Setting("notify", "", "A file of Apprise URLs to tell of alerts.", check=refuse_url),
    Setting("escalate", "", "A second such file, for when nobody answers.", check=refuse_url),
    Setting("sensor_name", "", "What messages call the sensor. Empty: the namespace."),
    _REMIND,
    Setting(
        "escalate_after_s",
        _MESSAGES.escalate_after_s,
        "Time without an acknowledgement before `escalate` is told.",
        (1, 86400),
    ),
    Setting(
        "blind_after_s",
        _MESSAGES.blind_after_s,
        "Time for which falls could go unseen before carers are told.",
        (1, 86400),
    ),
    Setting("journal_days", 90.0, "How long the journal keeps things. 0: no journal.", (0, 36500)),
)


def levelling_settings(node: Node) -> LevellingSettings:
    """How the node's parameters say that the sensor is mounted."""
    values = {setting.name: node.get_parameter(setting.name).value for setting in _LEVELLING}
    return LevellingSettings(**{k: v for k, v in values.items() if not math.isnan(v)})
