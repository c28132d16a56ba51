"""A fusion model that holds a pretrained network beside its descriptor classifiers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from har_ros.features import BodyFeatures
from har_ros.models.fusion.model import FusionModel
from har_ros.models.fusion.network.inputs import (
    PLACE_SIZE,
    RATE_HZ,
    poses_and_places,
    resampled,
    steps,
)
from har_ros.models.fusion.network.layers import SPAN, forward, projected, weight_shapes
from har_ros.models.fusion.statistics import softmax
from har_ros.models.fusion.time_grids import LAG_S
from har_ros.models.model import PHASES, Decisions, Decoding, Window, check_arrays
from har_ros.skeleton import CORE_COUNT, IDLE, NS_PER_S, UNKNOWN, Floats, Integers

#: Before the name of each of the network's arrays.
PREFIX = "network_"
#: The moments that one answer rests on, in seconds from the last.
GRID_S = np.arange(1 - SPAN, 1) / RATE_HZ
#: Beside the descriptor's log-probability for a clip, this weighs the network's.
_CLIP_WEIGHT, _CLIP_FLOOR = 2.0, 0.02
#: An encoded row holds the projected pose, the place, and the positions that the descriptor reads.
_PLACE = slice(-3 * CORE_COUNT - PLACE_SIZE, -3 * CORE_COUNT)
#: The network looks at no more than this much of the end of a clip.
_LONGEST_CLIP_S = 120
#: The probability that the network must give an activity for it to start.
_LEAST_TO_START = 0.3


class PretrainedModel(FusionModel):
    """The network decides the labels that it reports; the descriptor, those taught or asked for.

    Settings, beside those of any fusion model:
        network: For each of the network's labels, in its order, the fields of `Decoding`.
        on_request: The labels that are reported only if the user asks for them.
    """

    def check(self) -> None:
        super().check()
        width, labels = len(self.arrays[f"{PREFIX}mix"]), self.settings["network"]
        expected: dict[str, tuple[type, tuple[int, ...]]] = {}
        for name, shape in weight_shapes(width, len(labels) + 2).items():
            expected[PREFIX + name] = np.float16, shape
            expected[f"{PREFIX}{name}_bias"] = np.float16, shape[1:]
        check_arrays(self.arrays, expected)
        numbers = np.array(list(labels.values()), float).reshape(-1, len(Decoding._fields))
        if not (abs(numbers) < (1e3, 10, 10, 30)).all() or (numbers[:, :2] < 0).any():
            raise ValueError("its network's settings are out of range")
        if not {*labels, *self.settings["on_request"]} <= set(self.labels):
            raise ValueError("its settings name labels that it lacks")

    def reporting(self, labels: Sequence[str]) -> "PretrainedModel":
        unasked = [label for label in self.settings["on_request"] if label not in labels]
        if unasked == self.settings["on_request"]:
            return self
        return replace(self, settings=self.settings | {"on_request": unasked})

    def decoding(self, label: str) -> Decoding:
        return Decoding(*self.settings["network"].get(label, ()))

    def encode(self, features: BodyFeatures) -> np.ndarray:
        core = super().encode(features).reshape(len(features), 3 * CORE_COUNT)
        poses, places = poses_and_places(features)
        return np.concatenate([projected(self._weights, poses), places, core], 1)

    def score(self, windows: Sequence[Window]) -> Floats:
        logs = np.log(super().score(_positions(windows)) + 1e-12)
        for row, (stamps_ns, rows) in zip(logs, windows, strict=True):
            length_s = min(int(stamps_ns[-1] - stamps_ns[0]) / NS_PER_S, _LONGEST_CLIP_S)
            grid_s = np.arange(GRID_S[0] - length_s, 2 * LAG_S + 1e-6, 1 / RATE_HZ)
            logits = self._logits(resampled(stamps_ns, rows, grid_s)[None])[0]
            peaks = softmax(logits[:, :-1])[:, :-1].max(0)
            votes = np.full(len(self.labels), 1 - peaks.max())
            votes[self._columns] = peaks
            votes[self._taught] = 1
            row += _CLIP_WEIGHT * np.log(votes + _CLIP_FLOOR)
        return softmax(logs)

    def decide(self, windows: Sequence[Window]) -> Decisions:
        rows = np.array([resampled(*window, GRID_S) for window in windows])
        logits = self._logits(rows)[:, 0]
        named = softmax(logits[:, :-1])[:, :-1] * self._reported
        if "nothing" in self.arrays:
            named *= 1 - self.like_nothing(_positions(windows))[:, None]
        labels = self.live_labels
        probabilities = np.zeros((len(windows), len(labels), PHASES))
        probabilities[:, self._columns] = named[..., None] / PHASES
        familiar = named.max(1) > _LEAST_TO_START
        if len(described := self._described):
            theirs = super().decide(_positions(windows))
            share = theirs.probabilities[:, described].sum((1, 2))
            probabilities *= 1 - share[:, None, None]
            probabilities[:, described] += theirs.probabilities[:, described]
            familiar = np.where(share > 0.5, theirs.familiar, familiar)
        rest = np.maximum(1 - probabilities.sum((1, 2)), 0)
        idle = rest * (0.5 + 0.5 * np.tanh(logits[:, -1] / 2))
        probabilities[:, labels.index(IDLE), 0] = idle
        probabilities[:, labels.index(UNKNOWN), 0] = rest - idle
        return Decisions(probabilities, familiar)

    def _logits(self, rows: Floats) -> Floats:
        """Each label, then none of them, then whether someone keeps still."""
        poses, places = rows[..., : _PLACE.start], rows[..., _PLACE]
        return np.asarray(forward(self._weights, poses, steps(places)))

    @cached_property
    def _weights(self) -> dict[str, Floats]:
        return {
            name.removeprefix(PREFIX): array.astype(np.float32)
            for name, array in self.arrays.items()
            if name.startswith(PREFIX)
        }

    @cached_property
    def _columns(self) -> Integers:
        """Where each of the network's labels is among the model's."""
        return np.array([self.labels.index(label) for label in self.settings["network"]])

    @cached_property
    def _taught(self) -> Integers:
        return np.flatnonzero([label in self.card.get("taught", ()) for label in self.labels])

    @cached_property
    def _reported(self) -> Floats:
        """1 for each of the network's labels that is reported, else 0."""
        unasked = self.settings["on_request"]
        return np.array([label not in unasked for label in self.settings["network"]], float)

    @cached_property
    def _described(self) -> Integers:
        """The labels that the descriptor decides."""
        others = {*self.settings["network"], *self.settings["on_request"]}
        return np.union1d(
            np.flatnonzero([label not in others for label in self.labels]), self._taught
        )


def _positions(windows: Sequence[Window]) -> list[Window]:
    """The part of the windows that the descriptor reads."""
    return [
        Window(stamps_ns, rows[:, _PLACE.stop :].reshape(-1, CORE_COUNT, 3))
        for stamps_ns, rows in windows
    ]
