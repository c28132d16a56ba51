"""A trained model as nodes use it: plain arrays and JSON, with no scikit-learn."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import exp
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from har_ros.features import BodyFeatures, describe
from har_ros.skeleton import CORE_JOINT_NAMES, IDLE, UNKNOWN, Booleans, Floats, Integers, Motion

#: Every activity has a start, a middle and an end.
PHASES = 3
_LONGEST_EDGE_S = 1.5


def phase_lengths_s(duration_s: float) -> tuple[float, float, float]:
    """How long each phase lasts. However long an activity is, it starts and ends quickly."""
    edge_s = min(duration_s / PHASES, _LONGEST_EDGE_S)
    return edge_s, duration_s - 2 * edge_s, edge_s


def check_arrays(
    arrays: Mapping[str, np.ndarray], expected: Mapping[str, tuple[type, tuple[int, ...]]]
) -> None:
    """Raise `ValueError` unless each named array has its type and shape, and finite values."""
    for name, (kind, shape) in expected.items():
        array = arrays[name]
        if array.dtype != kind or array.shape != shape or not array.size:
            raise ValueError(f"{name} has the wrong type or shape")
        if not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")


class Window(NamedTuple):
    """One person's recent frames: rising stamps `(T,)` and the rows that `Model.encode` gave."""

    stamps_ns: Integers
    rows: np.ndarray


class Decisions(NamedTuple):
    """What a model makes of N rolling windows.

    Attributes:
        probabilities: `(N, len(live_labels))`. A model that tells the phases of an activity apart
            splits each over a last axis of `PHASES`.
        familiar: `(N,)`, whether a window is enough like what was taught for an activity to start.
    """

    probabilities: Floats
    familiar: Booleans


class Decoding(NamedTuple):
    """How a label's probabilities become events.

    Attributes:
        gain: The factor on their weight against rest.
        lead_s: How long the activity has usually gone on when the model first tells it.
        slope, offset: The map of the log-odds that calibrates an event's confidence.
    """

    gain: float = 1.0
    lead_s: float = 0.0
    slope: float = 1.0
    offset: float = 0.0

    def confidence(self, probability: float) -> float:
        odds = exp(self.offset) * max(probability, 1e-6) ** self.slope
        return odds / (odds + max(1 - probability, 1e-6) ** self.slope)


@dataclass(eq=False)
class Model(ABC):
    """What every method stores, and the two steps in which it predicts.

    A subclass adds no fields, and raises `ValueError` or `KeyError` from `check` if its arrays and
    settings do not fit together.

    Attributes:
        labels: The trained labels, in the order of the scores.
        settings: The method's own JSON values.
        arrays: The learned parameters.
        window_s: How much of a person's past a live decision looks at.
        joints: The joints that a source must have.
        orientations: `none` if positions are enough, `any` if derived orientations will do,
            `measured` if the source must give its own.
        durations_s: How long each label typically lasted in training.
        card: Data, terms and measured figures, for `har info`.
    """

    method: ClassVar[str]

    labels: tuple[str, ...]
    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]
    window_s: float
    joints: tuple[str, ...] = CORE_JOINT_NAMES
    orientations: Literal["none", "any", "measured"] = "none"
    durations_s: dict[str, float] = field(default_factory=dict)
    card: dict[str, Any] = field(default_factory=dict)

    @abstractmethod
    def check(self) -> None:
        """Make sure that a model read from a file is whole."""

    @abstractmethod
    def encode(self, features: BodyFeatures) -> np.ndarray:
        """One row for each of N bodies: the work that is done once a frame, not once a window."""

    @abstractmethod
    def score(self, windows: Sequence[Window]) -> Floats:
        """Probabilities `(len(windows), len(labels))`, taking each window as one whole clip."""

    @property
    def live_labels(self) -> tuple[str, ...]:
        """The trained labels, then `idle` and `unknown` unless they are among them."""
        return tuple(dict.fromkeys((*self.labels, IDLE, UNKNOWN)))

    @property
    def lag_s(self) -> float:
        """How far before the end of its window lies the moment that a decision is about."""
        return self.window_s / 2

    def decoding(self, label: str) -> Decoding:
        return Decoding()

    def reporting(self, labels: Sequence[str]) -> Model:
        """The model for a user who has asked for these labels."""
        return self

    @abstractmethod
    def decide(self, windows: Sequence[Window]) -> Decisions:
        """Judge the rolling windows of N people."""

    def classify(self, clips: Sequence[Motion]) -> Floats:
        """Probabilities `(len(clips), len(labels))` for levelled clips."""
        return self.score(
            [Window(clip.stamps_ns, self.encode(describe(clip.bodies))) for clip in clips]
        )
