"""What a user can say about how to read a recording."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from har_ros.errors import RecordingError
from har_ros.skeleton import Floats
from har_ros.skeleton.layouts import AZURE, KINECT_V2, OPENNI, axes_matrix
from har_ros.tracking import LevellingSettings

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
NS_PER_TIME_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ticks": 100, "ns": 1}
NAMED_AXES = {
    "ros": "away left up",
    "kinect": KINECT_V2.axes,
    "optical": AZURE.axes,
    "openni": OPENNI.axes,
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read recordings. Bags and public sets define their own units, axes and sides.

    Attributes:
        labels: A side file of labels, in place of one found beside the recording.
        topic: The topic to read from a bag that has several.
        units, time_units: Of a CSV's positions and times.
        axes: Where a CSV's x, y and z point: one of `NAMED_AXES`, or like "left,up,away".
        swap_sides: True if what a CSV calls left is the person's right.
        check: False to read a CSV whose numbers contradict these options.
        levelling: How the sensor was mounted, for `Recording.motions`.
    """

    labels: Path | None = None
    topic: str | None = None
    units: str = "m"
    time_units: str = "s"
    axes: str = "ros"
    swap_sides: bool = False
    check: bool = True
    levelling: LevellingSettings = field(default_factory=LevellingSettings)

    def __post_init__(self) -> None:
        for unit, known in (self.units, METRES_PER_UNIT), (self.time_units, NS_PER_TIME_UNIT):
            if unit not in known:
                raise RecordingError(f"{unit!r} is not one of the units {', '.join(known)}")
        self.to_ros_axes()

    def to_ros_axes(self) -> Floats:
        """The matrix that takes a CSV's coordinates to REP-103 axes."""
        try:
            matrix = axes_matrix(NAMED_AXES.get(self.axes, self.axes).replace(",", " "))
            if matrix.shape == (3, 3) and np.linalg.det(matrix):
                return matrix
        except KeyError:
            pass
        raise RecordingError(
            f"{self.axes!r} names no axes; give {', '.join(NAMED_AXES)}, or where x, y and z "
            "point as the sensor sees it, out of away/near, left/right and up/down: left,up,away"
        )
