"""All the features of a stack of bodies, or of tracked frames."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from har_ros.features.angles import joint_angles
from har_ros.features.records import BodyFeatures, FeatureFrame
from har_ros.features.spherical import hip_offsets, to_spherical
from har_ros.skeleton import CORE_COUNT, NO_BODIES, Bodies
from har_ros.tracking import TrackedFrame, facings_rad, places


def describe(bodies: Bodies) -> BodyFeatures:
    """The features of levelled bodies. The spherical θ is in their axes, whatever they face.

    Example:
        >>> from har_ros.sensors.simulated import Person, simulate
        >>> describe(simulate([Person(["wave"])])[0].bodies).angles.shape
        (1, 28)
    """
    return BodyFeatures(
        bodies.positions,
        bodies.confidence,
        np.asarray(bodies.measured[:, :CORE_COUNT].any(1)),
        joint_angles(bodies),
        to_spherical(hip_offsets(bodies.positions)),
    )


NO_FEATURES = describe(NO_BODIES)


def describe_frames(frames: Sequence[TrackedFrame]) -> list[FeatureFrame]:
    """A feature frame for each frame. Many at once are faster, and give the same result."""
    bodies = Bodies.concatenate([frame.bodies for frame in frames])
    features = describe(bodies) if len(bodies) else NO_FEATURES
    ends = accumulate((len(frame.people) for frame in frames), initial=0)
    return [
        FeatureFrame(
            frame.stamp_ns,
            frame.raw.ids,
            frame.people,
            frame.tracks,
            features[start:end],
            *places(frame.raw),
            frame.floor_z,
            facings_rad(frame),
            frame.raw.sensor_pose is not None and frame.raw.sensor_pose.stale,
            bool(frame.raw.blind_reason),
        )
        for frame, (start, end) in zip(frames, pairwise(ends), strict=True)
    ]
