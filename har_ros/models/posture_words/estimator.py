"""Training the posture bag."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from har_ros.errors import ModelError
from har_ros.features import BodyFeatures
from har_ros.features.spherical import facing_forward, hip_offsets
from har_ros.models.estimator import MotionClassifier
from har_ros.models.posture_words.forest import MAX_DEPTH, Forest, forest_arrays
from har_ros.models.posture_words.model import (
    ANGLE_COUNTS,
    Dictionary,
    PostureModel,
    chosen_angles,
    histogram,
)
from har_ros.models.shared import word_training as training
from har_ros.models.shared.examples import labelled_clips
from har_ros.models.shared.sides import mirror_labels
from har_ros.skeleton import CORE_COUNT, Floats, Integers, Motion

_MOST_EXAMPLES = 12_000
_LEAST_DISTANCE_RAD2 = 0.01
_DICTIONARY_FRAMES = 12_000
#: With 100 trees this keeps a model under 2 MB.
_MOST_LEAVES = 1500


@dataclass(eq=False, repr=False)
class PostureBag(MotionClassifier):
    """A dictionary of postures, a histogram over it, and a random forest.

    Args:
        words: The size of the dictionary, k.
        angles: 28, 24 (without α) or 13 (α only, no orientations).
        orientations: `any` learns from measured orientations and from derived ones, so that the
            model takes either; `measured` and `derived` learn from that kind alone.
        softness: How widely a frame's vote spreads beyond its nearest word, as a multiple of the
            typical squared distance to that word. 0 gives the nearest word all of it.
        mirror: Let left-handed people match, except in labels that differ only by side.
        window_s: The live window. None takes the typical length of an activity, from 1 to 4 s.
        crops: How many windows of that length to learn from at most, beside the whole clips.
        idle_weight: Unlabelled time gets as many of those windows as this many labels do.
        calibrate: Fit the confidence on people left out. It changes no label.
    """

    words: int = 100
    angles: int = 28
    orientations: Literal["any", "measured", "derived"] = "any"
    softness: float = 1.0
    trees: int = 100
    mirror: bool = True
    window_s: float | None = None
    crops: int = 1500
    calibrate: bool = True
    seed: int = 0
    idle_weight: float = 1.0

    def _fit(self, motions: list[Motion]) -> PostureModel:
        if self.angles not in ANGLE_COUNTS:
            raise ModelError(f"there is no variant with {self.angles} angles; choose 28, 24 or 13")
        if self.orientations not in ("any", "measured", "derived"):
            raise ModelError("orientations must be any, measured or derived")
        if not self.idle_weight > 0:
            raise ModelError("idle_weight must be above 0")
        random = np.random.default_rng(self.seed)
        window_s = self.window_s or training.fitting_window_s(motions)
        clips = labelled_clips(motions)
        twins = mirror_labels(clips) if self.mirror else {}
        # Where no label has a side, one histogram can count every frame from both sides.
        two_sided = self.mirror and all(label == twin for label, twin in twins.items())
        examples = training.gather_examples(motions, window_s, self.crops, self.idle_weight, random)
        needs, examples = self._with_orientations(examples)
        both_sides = training.with_mirrored(examples, twins)
        examples = training.balanced(
            examples if two_sided else both_sides, _MOST_EXAMPLES, random, self.idle_weight
        )
        classes = training.TrainingClasses(clips, examples)

        def angles_of(features: BodyFeatures) -> Floats:
            return chosen_angles(features, self.angles, derive=needs == "none")

        frames = BodyFeatures.concatenate(
            training.sample_frames(both_sides, _DICTIONARY_FRAMES, random)
        )
        angles = angles_of(frames)
        words = training.learn_words(angles, self.words, self.seed)
        typical_rad2 = float(Dictionary(words).distances_rad2(angles).min(2).mean())
        softness_rad2 = self.softness * max(typical_rad2, _LEAST_DISTANCE_RAD2)
        dictionary = Dictionary(words, softness_rad2, two_sided)
        histograms = np.array(
            [histogram(dictionary.votes(angles_of(e.features()[1]))) for e in examples]
        )

        def held_out_evidence(train: Integers, test: Integers) -> Floats:
            grown = self._grow(histograms[train], classes.truth[train], self.trees // 3 + 1)
            forest = Forest(grown, self.words, classes.count)
            return np.array([forest.evidence(row) for row in histograms[test]])

        settings = classes.settings(held_out_evidence if self.calibrate else None)
        settings |= {"softness_rad2": softness_rad2, "two_sided": two_sided}
        arrays = {
            "words": words,
            "poses": _mean_poses(frames, Dictionary(words).votes(angles)),
            **self._grow(histograms, classes.truth, self.trees),
        }
        return PostureModel(classes.labels, settings, arrays, window_s, orientations=needs)

    def _with_orientations(
        self, examples: list[training.Example]
    ) -> tuple[Literal["none", "any", "measured"], list[training.Example]]:
        """What the model will need of a source, and the examples that make it so."""
        measured = [e for e in examples if e.motion.bodies.measured[e.rows, :CORE_COUNT].any()]
        if self.orientations == "measured" and self.angles != 13:
            if len(measured) < len(examples):
                raise ModelError("some clips lack measured orientations; use orientations=any")
            return "measured", examples
        if self.orientations == "any" and self.angles != 13 and measured:
            return "any", examples + [example._replace(derived=True) for example in measured]
        return "none", examples

    def _grow(self, histograms: Floats, truth: Integers, trees: int) -> dict[str, np.ndarray]:
        forest = RandomForestClassifier(
            trees, max_depth=MAX_DEPTH, max_leaf_nodes=_MOST_LEAVES, random_state=self.seed
        )
        return forest_arrays(forest.fit(histograms, truth))


def _mean_poses(frames: BodyFeatures, shares: Floats) -> Floats:
    """Each word's mean pose `(k, 15, 3)`, about the hips and facing forward, for drawing."""
    poses = facing_forward(hip_offsets(frames.positions))[:, :CORE_COUNT].reshape(len(frames), -1)
    sums, counts = shares.T @ np.nan_to_num(poses), shares.T @ ~np.isnan(poses)
    return np.asarray(sums / np.maximum(counts, 1e-6), np.float32).reshape(-1, CORE_COUNT, 3)
