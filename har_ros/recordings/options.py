"""What a user can say about how to read a recording."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from har_ros.errors import RecordingError
from har_ros.skeleton import Floats
from har_ros.skeleton.layouts import AZURE, KINECT_V1, KINECT_V2, OPENNI, axes_matrix
from har_ros.tracking import LevellingSettings
from har_ros.vision.picture import check_fov

#: Leaves a unit, the axes or the layout to the file.
AUTO = "auto"
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
NS_PER_TIME_UNIT = {
    "s": 10**9,
    "ms": 10**6,
    "us": 10**3,
    "ticks": 100,
    "ns": 1,
    "min": 60 * 10**9,
    "days": 86_400 * 10**9,
}
NAMED_AXES = {
    "ros": "away left up",
    "kinect": KINECT_V2.axes,
    "optical": AZURE.axes,
    "openni": OPENNI.axes,
}
_MEDIAPIPE_JOINTS = (
    "nose left_eye_inner left_eye left_eye_outer right_eye_inner right_eye right_eye_outer "
    "left_ear right_ear mouth_left mouth_right left_shoulder right_shoulder left_elbow right_elbow "
    "left_wrist right_wrist left_pinky right_pinky left_index right_index left_thumb right_thumb "
    "left_hip right_hip left_knee right_knee left_ankle right_ankle left_heel right_heel "
    "left_foot right_foot"
)
#: Each tracker's order of joints, for tables that do not name them.
JOINT_ORDERS = {layout.name: layout.slots for layout in (KINECT_V1, KINECT_V2, AZURE, OPENNI)} | {
    "mediapipe": tuple(_MEDIAPIPE_JOINTS.split())
}
FPS_RANGE = (1.1, 1000)


def _unshown(items: Iterable[Any], title: str, count: int | None) -> Iterable[Any]:
    return items


@dataclass(frozen=True)
class ReadOptions:
    """How to read recordings. Bags and public sets define their own units, axes and sides.

    Attributes:
        labels: A side file of labels, in place of one found beside the recording.
        topic: The topic to read from a bag that has several.
        units, time_units: Of a CSV's positions and times. `AUTO` leaves them to the file.
        axes: Where a CSV's x, y and z point: `AUTO`, one of `NAMED_AXES`, or like "left,up,away".
        swap_sides: True if what a CSV calls left is the person's right.
        check: False to conclude nothing from a CSV's numbers, and refuse none for them;
            and to read what is left of a video that is cut short.
        levelling: How the sensor was mounted, for `Recording.motions`.
        fps: Frames a second, for a file without times. 0 if not known.
        layout: One of `JOINT_ORDERS`, for a table that does not name its joints.
        fov_deg: A camera's horizontal field of view, where a recording has no lens.
        depth_topic: A bag's depth, aligned with its pictures. None finds it; "none" uses none.
        progress: Wraps pictures, of which it is told a title and the number, to show progress.
    """

    labels: Path | None = None
    topic: str | None = None
    units: str = AUTO
    time_units: str = AUTO
    axes: str = AUTO
    swap_sides: bool = False
    check: bool = True
    levelling: LevellingSettings = field(default_factory=LevellingSettings)
    fps: float = 0.0
    layout: str = AUTO
    fov_deg: float | None = None
    depth_topic: str | None = None
    progress: Callable[[Iterable[Any], str, int | None], Iterable[Any]] = _unshown

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("units", self.units, METRES_PER_UNIT),
            ("units", self.time_units, NS_PER_TIME_UNIT),
            ("layouts", self.layout, JOINT_ORDERS),
        ):
            if name not in (AUTO, *known):
                raise RecordingError(f"{name!r} is not one of the {kind} {', '.join(known)}")
        slowest, fastest = FPS_RANGE
        if self.fps and not slowest <= self.fps <= fastest:
            raise RecordingError(f"fps is {self.fps:g}; give a number from {slowest} to {fastest}")
        check_fov(self.fov_deg)
        self.to_ros_axes()

    def to_ros_axes(self) -> Floats:
        """The matrix that takes a CSV's coordinates to REP-103 axes."""
        axes = "ros" if self.axes == AUTO else self.axes
        try:
            matrix = axes_matrix(NAMED_AXES.get(axes, axes).replace(",", " "))
            if matrix.shape == (3, 3) and np.linalg.det(matrix):
                return matrix
        except KeyError:
            pass
        raise RecordingError(
            f"{self.axes!r} names no axes; give {', '.join(NAMED_AXES)}, or where x, y and z "
            "point as the sensor sees it, out of away/near, left/right and up/down: left,up,away"
        )
