"""Training the joint bags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.svm import SVC

from har_ros.errors import ModelError
from har_ros.features import BodyFeatures
from har_ros.models.estimator import MotionClassifier
from har_ros.models.joint_words.histograms import (
    AXES,
    LIMBS,
    JointHistograms,
    frame_rows,
    sequence_coordinates,
)
from har_ros.models.joint_words.intersection_svm import PairwiseSvm, intersections, svm_arrays
from har_ros.models.joint_words.model import HEADINGS, JointsModel
from har_ros.models.shared import word_training as training
from har_ros.models.shared.examples import labelled_clips
from har_ros.models.shared.sides import mirror_labels
from har_ros.skeleton import CORE_COUNT, JOINT_NAMES, Floats, Integers, Joint, Motion

#: The kernel matrix grows with the square of this: 5,000 examples take 200 MB.
_MOST_EXAMPLES = 5000
_CODEBOOK_FRAMES = 4000


@dataclass(eq=False, repr=False)
class JointBags(MotionClassifier):
    """A bag of words for each joint (BoJF), a temporal pyramid (HT-hist), and an SVM on both.

    Args:
        words: The size of each joint's codebook, k.
        coordinates: `spherical`, or the Cartesian baselines `hip` and `mean`.
        heading: `body` measures θ from the way that the person faces, so that any viewpoint
            will do. `sensor` keeps the paper's θ, which holds only while the sensor stays put.
        limbs: The joint sets of HT-hist.
        bag_share: BoJF's share of the kernel: 1 is BoJF alone, and 0 HT-hist alone.
        C: The SVM's cost of a margin error. The kernel of an example with itself is 1.
        copies: How many tilted and trimmed copies of each clip to add, as far as there is room.
        mirror: Let left-handed people match, except in labels that differ only by side.
        window_s: The live window. None takes the typical length of an activity, from 1 to 4 s.
        crops: How many windows of that length to learn from at most, beside the whole clips.
        idle_weight: Unlabelled time gets as many of those windows as this many labels do.
        calibrate: Fit the confidence on people left out. It changes no label.
    """

    words: int = 20
    coordinates: Literal["spherical", "hip", "mean"] = "spherical"
    heading: Literal["body", "sensor"] = "body"
    limbs: Sequence[str] = ("right_arm", "left_arm")
    bag_share: float = 0.5
    C: float = 100.0
    copies: int = 2
    mirror: bool = True
    window_s: float | None = None
    crops: int = 400
    calibrate: bool = True
    seed: int = 0
    idle_weight: float = 1.0

    def _fit(self, motions: list[Motion]) -> JointsModel:
        if self.coordinates not in AXES:
            raise ModelError(f"coordinates must be one of {', '.join(AXES)}")
        if self.heading not in HEADINGS:
            raise ModelError(f"heading must be one of {', '.join(HEADINGS)}")
        if not self.limbs or not set(self.limbs) <= set(LIMBS):
            raise ModelError(f"limbs must be some of {', '.join(LIMBS)}")
        if not 0 <= self.bag_share <= 1:
            raise ModelError("bag_share must be from 0 to 1")
        if not self.idle_weight > 0:
            raise ModelError("idle_weight must be above 0")
        random = np.random.default_rng(self.seed)
        window_s = self.window_s or training.fitting_window_s(motions)
        clips = labelled_clips(motions)
        examples = training.gather_examples(motions, window_s, self.crops, self.idle_weight, random)
        room = max(_MOST_EXAMPLES // (1 + self.mirror) - len(examples), 0) // len(clips)
        examples += training.varied_copies(clips, min(self.copies, room), random)
        examples = training.with_mirrored(examples, mirror_labels(clips) if self.mirror else {})
        examples = training.balanced(examples, _MOST_EXAMPLES, random, self.idle_weight)
        classes = training.TrainingClasses(clips, examples)

        joints = _common_joints(clips)
        limb_joints = [int(j) for limb in self.limbs for j in LIMBS[limb] if j in joints]
        samples = training.sample_frames(examples, _CODEBOOK_FRAMES, random)
        points = np.concatenate([self._coordinates(sample) for sample in samples])
        words = np.array(
            [training.learn_words(points[:, j], self.words, self.seed) for j in joints]
        )
        counter = JointHistograms(self.coordinates, joints, words, limb_joints, self.bag_share)
        histograms = np.empty((counter.size, len(examples)), np.uint16)
        for column, example in enumerate(examples):
            stamps_ns, features = example.features()
            histograms[:, column] = counter.count(stamps_ns, self._coordinates(features))
        kernel = np.array([intersections(column, histograms) for column in histograms.T])

        def held_out_evidence(train: Integers, test: Integers) -> Floats:
            svc = self._separate(kernel[np.ix_(train, train)], classes.truth[train])
            svm = PairwiseSvm(svm_arrays(svc), len(svc.classes_))
            evidence = np.full((len(test), classes.count), -1e3)
            rows = kernel[np.ix_(test, train[svc.support_])]
            evidence[:, svc.classes_] = [svm.evidence(row) for row in rows]
            return evidence

        settings = classes.settings(held_out_evidence if self.calibrate else None) | {
            "coordinates": self.coordinates,
            "heading": self.heading,
            "bag_joints": joints,
            "limb_joints": limb_joints,
            "bag_share": self.bag_share,
        }
        svc = self._separate(kernel, classes.truth)
        arrays = {"words": words, "support": histograms.take(svc.support_, 1), **svm_arrays(svc)}
        needed = tuple(JOINT_NAMES[joint] for joint in joints)
        return JointsModel(classes.labels, settings, arrays, window_s, needed)

    def _coordinates(self, features: BodyFeatures) -> Floats:
        rows = frame_rows(features, self.coordinates)
        return sequence_coordinates(rows, self.coordinates, self.heading == "body")

    def _separate(self, kernel: Floats, truth: Integers) -> SVC:
        return SVC(C=self.C, kernel="precomputed", random_state=self.seed).fit(kernel, truth)


def _common_joints(clips: Sequence[Motion]) -> list[int]:
    """The core joints, and the hands and feet if nearly every clip has them. The root is none."""
    seen = np.mean([~np.isnan(clip.bodies.positions[..., 0]).all(0) for clip in clips], axis=0)
    return [int(j) for j in Joint if j < CORE_COUNT or (j != Joint.PELVIS and seen[j] > 0.9)]
