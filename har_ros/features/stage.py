"""Frames in, feature frames out: what the `features` node and the offline commands both run."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from har_ros.features import FeatureFrame, describe
from har_ros.skeleton import NO_BODIES, Bodies, Frame
from har_ros.tracking.levelling import Leveller, LevellingSettings, places

_NOBODY = describe(NO_BODIES)


class FeatureStage:
    """Levels frames and describes their bodies. Results do not depend on the size of a block."""

    def __init__(self, levelling: LevellingSettings | None = None) -> None:
        self._leveller = Leveller(levelling or LevellingSettings())

    def process(self, frames: Sequence[Frame]) -> list[FeatureFrame]:
        """One feature frame for each frame, in order."""
        levelled = [self._leveller.level(frame) for frame in frames]
        bodies = Bodies.concatenate([frame.bodies for frame in levelled])
        features = describe(bodies) if len(bodies) else _NOBODY
        return [
            FeatureFrame(
                frame.stamp_ns,
                frame.ids,
                features[rows],
                *places(frame),
                floor_z=None if level.floor is None else -level.floor[3],
            )
            for frame, level, rows in zip(frames, levelled, _rows_of(frames), strict=True)
        ]


def _rows_of(frames: Sequence[Frame]) -> Iterator[slice]:
    ends = accumulate((len(frame.ids) for frame in frames), initial=0)
    return (slice(start, end) for start, end in pairwise(ends))
