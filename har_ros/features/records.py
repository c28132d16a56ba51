"""What the models read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from har_ros.skeleton import Booleans, Floats, Integers

#: Raised whenever a feature changes its meaning. Models and `features` messages carry it.
FEATURE_VERSION = 1


@dataclass(frozen=True, slots=True, eq=False)
class BodyFeatures:
    """The features of N bodies, float32. A value that needs a lost joint is NaN.

    Attributes:
        positions: `(N, 20, 3)` levelled joints in metres: z is up, and the frame stands still.
        confidence: `(N, 20)`, as in `Bodies`.
        measured: `(N,)`, true where the angles rest on orientations that the source measured.
        angles: `(N, 28)` radians: 8 θ, 16 φ, 4 α.
        spherical: `(N, 20, 3)`: each joint's r, φ and θ about the hip centre.
    """

    positions: Floats
    confidence: Floats
    measured: Booleans
    angles: Floats
    spherical: Floats

    @classmethod
    def concatenate(cls, parts: Sequence[BodyFeatures]) -> BodyFeatures:
        """Join one or more stacks end to end."""
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(p, name) for p in parts]) for name in cls.__slots__))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: slice | Integers | Booleans) -> BodyFeatures:
        return BodyFeatures(
            self.positions[rows],
            self.confidence[rows],
            self.measured[rows],
            self.angles[rows],
            self.spherical[rows],
        )


@dataclass(frozen=True, slots=True, eq=False)
class FeatureFrame:
    """The features of everyone in one frame.

    Attributes:
        ids: The sensor's own.
        people, tracks: As in `TrackedFrame`.
        frame_id: The frame that `places` are in: the fixed frame if the sensor's pose is known
            and fresh, else the sensor's own.
        places: `(N, 3)` float32, where each person is in `frame_id`.
        floor_z: The floor's z among the levelled positions, if known.
        facings_rad: The direction that each person faces in `frame_id`, or NaN.
        adrift: The sensor's pose is stale, so the levelled axes may not stand still.
        blind: Nobody could have been seen, as in a black picture.
    """

    stamp_ns: int
    ids: tuple[int, ...]
    people: tuple[int, ...]
    tracks: tuple[int, ...]
    features: BodyFeatures
    frame_id: str
    places: Floats
    floor_z: float | None
    facings_rad: tuple[float, ...]
    adrift: bool
    blind: bool = False
