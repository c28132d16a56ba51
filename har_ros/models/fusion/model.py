"""How a fusion model predicts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from har_ros.features import BodyFeatures
from har_ros.models.fusion.embedding import Embedding
from har_ros.models.fusion.gates import with_constant
from har_ros.models.fusion.statistics import REST_CLASSES, ClassStatistics, Discriminant, softmax
from har_ros.models.fusion.time_grids import CLIP_GRID, LAG_S, LIVE_GRID_S
from har_ros.models.model import PHASES, Decisions, Model, Window, check_arrays
from har_ros.models.shared.descriptor import SIZE, WAVES_SHAPE, describe_windows, movement_m
from har_ros.models.shared.trace import Trace, sample
from har_ros.skeleton import CORE_COUNT, IDLE, UNKNOWN, Floats, Integers

#: Background as a whole is given this prior, against 1 for each phase of an activity.
_REST_PRIOR = 0.2
#: Over about this range of familiarity, a window goes from taught to unknown.
_DOUBT_WIDTH = 0.08
#: A window that scores this much on a gate of `nothing` is as likely as not to be nothing.
NOTHING_FROM = 0.55
#: Background in which no joint strays further than this is `idle`, and any other is `unknown`.
_IDLE_MOVEMENT_M = 0.05
_MOST_CLIP_DECISIONS = 48
_CLIP_DECISION_S = 0.2


class FusionModel(Model):
    """Two linear classifiers on one embedding: `live` for rolling windows, `clip` for whole clips.

    The live one has `REST_CLASSES` classes of background, then one for each phase of each label.
    A window's familiarity is its cosine with its best class, times that label's score in `gates`.
    The gates in `nothing` find movement that was taught as `unknown`. Either array may be absent.

    Settings:
        sharpness: The factor on live log-likelihoods that calibrates them.
        familiarity: What a window needs for an activity to start, and for one to go on: one pair,
            or a pair for each label.
        clip_weights: How much the clip classifier and the live one's vote weigh for a clip.
    """

    method = "fusion"

    @property
    def lag_s(self) -> float:
        return LAG_S

    def check(self) -> None:
        size = self.arrays["axes"].shape[1]
        expected: dict[str, tuple[type, tuple[int, ...]]] = {
            "waves": (np.float32, WAVES_SHAPE),
            "centre": (np.float32, (SIZE,)),
            "axes": (np.int8, (SIZE, size)),
            "row_scales": (np.float32, (SIZE,)),
            "column_scales": (np.float32, (size,)),
        }
        for name, classes, views in (
            ("live", REST_CLASSES + PHASES * len(self.labels), len(LIVE_GRID_S)),
            ("clip", len(self.labels), len(CLIP_GRID)),
        ):
            expected[f"{name}_shares"] = np.float32, (classes,)
            expected[f"{name}_means"] = np.float16, (classes, views * size)
            expected[f"{name}_factor"] = np.float16, (views * size, views * size)
        for name, count in (("gates", len(self.labels)), ("nothing", len(self.nothing))):
            if name in self.arrays:
                expected[name] = np.float32, (count, len(LIVE_GRID_S) * size + 1)
        check_arrays(self.arrays, expected)
        pairs = np.array([self.settings["clip_weights"], *self.familiarity], float)
        numbers = *pairs.flat, self.settings["sharpness"]
        if not all(0 <= number < 1e3 for number in numbers):
            raise ValueError("its settings are out of range")
        # This also spares a node the wait at its first decision.
        if not np.isfinite(self._live.projection).all():
            raise ValueError("its covariance cannot be inverted")

    def encode(self, features: BodyFeatures) -> np.ndarray:
        return features.positions[:, :CORE_COUNT]

    def score(self, windows: Sequence[Window]) -> Floats:
        scores = np.empty((len(windows), len(self.labels)))
        for row, window in zip(scores, windows, strict=True):
            trace = Trace.of(*window)
            length_s = float(trace.times_s[-1])
            parts = self._describe(sample(trace, length_s * CLIP_GRID[None]))
            count = min(_MOST_CLIP_DECISIONS, int(length_s / _CLIP_DECISION_S) + 1)
            ends_s = (np.arange(count) + 0.5) / count * length_s + LAG_S
            recent = self._describe(sample(trace, ends_s[:, None, None] + LIVE_GRID_S))
            live, _ = self._live_probabilities(recent)
            (regression,) = self._clip.regression(self._clip.place(parts))
            row[:] = softmax(np.dot(self.settings["clip_weights"], [regression, vote(live)]))
        return scores

    def decide(self, windows: Sequence[Window]) -> Decisions:
        traces = [Trace.of(*window) for window in windows]
        recent = self._describe_recent(traces)
        live, cosines = self._live_probabilities(recent)
        best = best_labels(live)
        weights, biases = self._gates
        familiarity = cosines * np.maximum((weights[best] * recent).sum(1) + biases[best], 0)
        to_start, to_go_on = self.familiarity[best].T
        quiet = movement_m(recent) < _IDLE_MOVEMENT_M
        still = np.array([q and trace.is_still() for q, trace in zip(quiet, traces, strict=True)])
        credit = _above(familiarity, to_go_on) * (1 - self._like_nothing(recent)) * ~still
        taught = live[:, REST_CLASSES:] * credit[:, None]
        idle = np.maximum((1 - taught.sum(1)) * quiet, still)

        labels = self.live_labels
        probabilities = np.zeros((len(windows), len(labels), PHASES))
        probabilities[:, : len(self.labels)] = taught.reshape(len(windows), -1, PHASES)
        probabilities[:, labels.index(IDLE), 0] = idle
        probabilities[:, labels.index(UNKNOWN), 0] = 1 - taught.sum(1) - idle
        return Decisions(np.maximum(probabilities, 0), familiarity > to_start)

    def like_nothing(self, windows: Sequence[Window]) -> Floats:
        """How much each rolling window looks like what was taught as `unknown`, from 0 to 1."""
        if "nothing" not in self.arrays:
            return np.zeros(len(windows))
        return self._like_nothing(self._describe_recent([Trace.of(*window) for window in windows]))

    @cached_property
    def familiarity(self) -> Floats:
        """That setting as `(len(labels), 2)`."""
        return np.broadcast_to(np.array(self.settings["familiarity"], float), (len(self.labels), 2))

    @property
    def gates(self) -> Floats:
        """One for each label. Without the array, each is always 1."""
        return self.arrays.get("gates", self._open_gates(len(self.labels)))

    @property
    def nothing(self) -> Floats:
        """The gates of what was taught as `unknown`; there may be none."""
        return self.arrays.get("nothing", self._open_gates(0))

    def statistics(self, name: str) -> ClassStatistics:
        """The `live` or the `clip` classifier as it is stored."""
        parts = (
            self.arrays[f"{name}_{part}"].astype(np.float32) for part in ClassStatistics._fields
        )
        return ClassStatistics(*parts)

    def _describe(self, samples: Floats) -> Floats:
        windows = samples.reshape(-1, *samples.shape[2:])
        return describe_windows(windows, self.arrays["waves"]).reshape(len(samples), -1)

    def _describe_recent(self, traces: Sequence[Trace]) -> Floats:
        return self._describe(np.array([sample(t, t.times_s[-1] + LIVE_GRID_S) for t in traces]))

    def _like_nothing(self, descriptors: Floats) -> Floats:
        if "nothing" not in self.arrays:
            return np.zeros(len(descriptors))
        weights, biases = self._nothing
        return _above((descriptors @ weights.T + biases).max(1), NOTHING_FROM)

    def _open_gates(self, count: int) -> Floats:
        return with_constant(np.zeros((count, self.arrays["live_means"].shape[1]), np.float32))

    def _live_probabilities(self, descriptors: Floats) -> tuple[Floats, Floats]:
        places = self._live.place(descriptors)
        return live_probabilities(self._live, places, self.settings["sharpness"])

    @cached_property
    def _live(self) -> Discriminant:
        return self._on_descriptors("live")

    @cached_property
    def _clip(self) -> Discriminant:
        return self._on_descriptors("clip")

    @cached_property
    def _gates(self) -> tuple[Floats, Floats]:
        return self._gates_on_descriptors(self.gates)

    @cached_property
    def _nothing(self) -> tuple[Floats, Floats]:
        return self._gates_on_descriptors(self.nothing)

    def _gates_on_descriptors(self, gates: Floats) -> tuple[Floats, Floats]:
        weights, biases = Embedding(self.arrays).folded_into(gates[:, :-1].T, gates[:, -1])
        return np.ascontiguousarray(weights.T), biases

    def _on_descriptors(self, name: str) -> Discriminant:
        classifier = self.statistics(name).discriminant()
        projection, offset = Embedding(self.arrays).folded_into(
            classifier.projection, classifier.offset
        )
        return classifier._replace(projection=projection, offset=offset)


def statistics_arrays(name: str, statistics: ClassStatistics) -> dict[str, np.ndarray]:
    """The arrays that hold the `live` or the `clip` classifier."""
    return {
        f"{name}_shares": statistics.shares.astype(np.float32),
        f"{name}_means": statistics.means.astype(np.float16),
        f"{name}_factor": statistics.factor.astype(np.float16),
    }


def live_probabilities(
    classifier: Discriminant, places: Floats, sharpness: float
) -> tuple[Floats, Floats]:
    """The probability `(N, S)` of each live class, and the cosine `(N,)` with the best activity."""
    likelihoods, cosines = classifier.likelihoods(places)
    priors = (classifier.shares > 0).astype(np.float32)
    rest = classifier.shares[:REST_CLASSES]
    priors[:REST_CLASSES] = _REST_PRIOR * rest / (rest.sum() + 1e-9)
    logits = sharpness * likelihoods + np.log(priors + 1e-35)
    best = REST_CLASSES + logits[:, REST_CLASSES:].argmax(1)
    return softmax(logits), cosines[np.arange(len(best)), best]


def best_labels(live: Floats) -> Integers:
    """The label of the likeliest activity class in each row of live probabilities."""
    return np.asarray(live[:, REST_CLASSES:].argmax(1) // PHASES)


def _above(values: Floats, limits: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh((values - limits) / _DOUBT_WIDTH))


def vote(live: Floats) -> Floats:
    """A log-score for each label, from the live probabilities `(N, S)` along one clip."""
    shares = live[:, REST_CLASSES:].mean(0).reshape(-1, PHASES).sum(1)
    return np.log(shares + 0.003)
