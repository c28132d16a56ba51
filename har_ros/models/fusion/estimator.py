"""How a fusion model is trained."""

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.utils.extmath import randomized_svd

from har_ros.models.estimator import MotionClassifier
from har_ros.models.fusion.calibration import Embedded, calibrate, cross_validated, folds_of
from har_ros.models.fusion.embedding import Embedding
from har_ros.models.fusion.gates import label_gates, moments_of
from har_ros.models.fusion.model import FusionModel, statistics_arrays
from har_ros.models.fusion.samples import Samples, clip_samples, live_samples, near_miss_windows
from har_ros.models.fusion.segments import BACKGROUND, gather_segments
from har_ros.models.fusion.statistics import REST_CLASSES
from har_ros.models.fusion.time_grids import LIVE_WINDOWS_S
from har_ros.models.model import PHASES
from har_ros.models.shared.descriptor import BLOCKS, describe_windows, draw_waves
from har_ros.models.shared.examples import labelled_clips, typical_durations_s
from har_ros.models.shared.sides import mirror_labels
from har_ros.skeleton import Floats, Integers, Motion

#: Samples for each label: at least the first number, and the second for each of its examples.
_WINDOWS, _CLIPS = (1000, 30), (160, 6)
_MOST_WINDOWS, _MOST_CLIPS = 60_000, 30_000
_AXIS_SAMPLES = 1600


class Fusion(MotionClassifier):
    """The default method: it learns from clips or streams, and can be taught more later.

    Args:
        n_components: The size of the embedding.
        random_state: The seed of the waves and of the training copies.
    """

    def __init__(self, n_components: int = 448, random_state: int = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def _fit(self, motions: list[Motion]) -> FusionModel:
        random = np.random.default_rng(self.random_state)
        clips, segments = labelled_clips(motions), gather_segments(motions)
        twins = mirror_labels(clips)
        labels = tuple(twins)

        def per_label(least: int, each: int, most: int) -> int:
            return min(max(least, each * len(clips) // len(labels)), most // len(labels))

        live = live_samples(segments, twins, per_label(*_WINDOWS, _MOST_WINDOWS), random)
        whole = clip_samples(segments, twins, per_label(*_CLIPS, _MOST_CLIPS), random)
        others = near_miss_windows(segments, random)
        arrays = self._learn_embedding([live.windows, whole.windows, others[::7]], random)
        embed, folds = Embedding(arrays), folds_of(segments)
        near_misses = moments_of(embed(others))

        values = embed(live.windows)
        points = Embedded(
            values, self._live_classes(live, values, labels), live.segments, live.mirrored
        )
        count = REST_CLASSES + PHASES * len(labels)
        live_sums, live_folds = cross_validated(points, folds, count, near_misses)
        points = Embedded(
            embed(whole.windows), _numbers(whole, labels), whole.segments, whole.mirrored
        )
        clip_sums, clip_folds = cross_validated(points, folds, len(labels))

        statistics = live_sums.statistics()
        arrays |= statistics_arrays("live", statistics)
        arrays |= statistics_arrays("clip", clip_sums.statistics())
        arrays["gates"] = label_gates(statistics, near_misses)
        durations_s = typical_durations_s(clips).values()
        settings = calibrate(live_folds, clip_folds, segments, durations_s)
        return FusionModel(labels, settings, arrays, window_s=max(LIVE_WINDOWS_S) + 0.3)

    def _learn_embedding(
        self, samples: list[Floats], random: np.random.Generator
    ) -> dict[str, np.ndarray]:
        waves = draw_waves(random)
        views = (windows.reshape(-1, *windows.shape[2:]) for windows in samples)
        descriptors = np.concatenate(
            [describe_windows(v[random.permutation(len(v))[:_AXIS_SAMPLES]], waves) for v in views]
        )
        centre = descriptors.mean(0)
        descriptors -= centre
        balance = np.empty_like(centre)
        for block, share in BLOCKS:
            balance[block] = np.sqrt(share / 2 / (descriptors[:, block].var(0).sum() + 1e-6))
        _, _, axes = randomized_svd(
            descriptors * balance, self.n_components, n_iter=1, random_state=self.random_state
        )
        column_scales = np.abs(axes).max(1) / 127
        return {
            "waves": waves,
            "centre": centre,
            "axes": np.rint(axes.T / column_scales).astype(np.int8),
            "row_scales": balance,
            "column_scales": column_scales,
        }

    def _live_classes(self, live: Samples, values: Floats, labels: tuple[str, ...]) -> Integers:
        classes = REST_CLASSES + PHASES * _numbers(live, labels) + live.phases
        resting = live.labels == BACKGROUND
        classes[resting] = 0
        if resting.sum() >= 20 * REST_CLASSES:
            kinds = MiniBatchKMeans(REST_CLASSES, n_init=1, random_state=self.random_state)
            classes[resting] = kinds.fit_predict(values[resting])
        return classes


def _numbers(samples: Samples, labels: tuple[str, ...]) -> Integers:
    numbers = {label: number for number, label in enumerate((*labels, BACKGROUND))}
    return np.array([numbers[label] for label in samples.labels])
