"""What a sensor saw at one moment."""

from dataclasses import dataclass

from har_ros.skeleton.bodies import NO_BODIES, Bodies

NS_PER_S = 1_000_000_000
#: A jump of the stamps by more than this, either way, starts every stateful stage afresh.
MAX_STEP_NS = NS_PER_S
#: The most bodies that one frame may carry through the pipeline.
MAX_BODIES = 16
#: Starts the layout of a frame in which nobody could have been seen.
_BLIND = "blind: "


def to_ns(seconds: float) -> int:
    """Whole nanoseconds in a span of seconds."""
    return round(seconds * NS_PER_S)


@dataclass(frozen=True, slots=True)
class SensorPose:
    """Where the sensor (REP-103 axes) stands in a fixed frame whose z is up.

    A `stale` pose is the last one known, too old to say where the sensor is now.
    """

    fixed_frame: str
    position: tuple[float, float, float]
    orientation: tuple[float, float, float, float]
    stale: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One sensor frame, which stands alone. An empty room is a frame without bodies.

    Attributes:
        ids: The tracker's id (uint64) for each body.
        layout: The kind of source, such as `kinect_v2`. It does not change the order of joints.
        floor: `(a, b, c, d)` such that a point's height is `ax + by + cz + d`, if known.
        labels, subjects: For each body of a labelled recording, what it does ("" for background)
            and who it is. Empty otherwise; never published.
    """

    stamp_ns: int
    ids: tuple[int, ...] = ()
    bodies: Bodies = NO_BODIES
    layout: str = "generic"
    frame_id: str = "skeleton_sensor"
    floor: tuple[float, float, float, float] | None = None
    sensor_pose: SensorPose | None = None
    labels: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()

    @classmethod
    def blind(cls, stamp_ns: int, reason: str) -> "Frame":
        """A frame without bodies that is no empty room, such as that of a black picture."""
        return cls(stamp_ns, layout=_BLIND + reason)

    @property
    def blind_reason(self) -> str:
        """Why nobody could have been seen; empty for an ordinary frame."""
        return self.layout[len(_BLIND) :][:200] if self.layout.startswith(_BLIND) else ""
