"""The joint bags of Shukla, Biswas and Kalra: two histograms and an intersection-kernel SVM."""

from functools import cached_property

import numpy as np

from har_ros.features import BodyFeatures
from har_ros.models.joint_words.histograms import JointHistograms, frame_rows, sequence_coordinates
from har_ros.models.joint_words.intersection_svm import PairwiseSvm, intersections
from har_ros.models.model import Window, check_arrays
from har_ros.models.shared.words import WordsModel
from har_ros.skeleton import JOINT_COUNT, Floats

HEADINGS = ("body", "sensor")


class JointsModel(WordsModel):
    """Arrays: each joint's `words`, the `support` histograms as columns, and the SVM's."""

    method = "joints"

    def check(self) -> None:
        super().check()
        settings = self.settings
        if not {*settings["bag_joints"], *settings["limb_joints"]} <= set(range(JOINT_COUNT)):
            raise ValueError("its histograms are of joints that do not exist")
        if not 0 <= settings["bag_share"] <= 1 or settings["heading"] not in HEADINGS:
            raise ValueError("its settings are out of range")
        words = (len(settings["bag_joints"]), self.arrays["words"].shape[1], 3)
        support = (self._histograms.size, int(self.arrays["support_counts"].sum()))
        check_arrays(self.arrays, {"words": (np.float32, words), "support": (np.uint16, support)})
        _ = self._svm

    def encode(self, features: BodyFeatures) -> np.ndarray:
        return frame_rows(features, self.settings["coordinates"])

    def evidence(self, window: Window) -> Floats | None:
        kind, face_forward = self.settings["coordinates"], self.settings["heading"] == "body"
        coordinates = sequence_coordinates(window.rows, kind, face_forward)
        histogram = self._histograms.count(window.stamps_ns, coordinates)
        if not histogram.any():
            return None
        return self._svm.evidence(intersections(histogram, self.arrays["support"]))

    @cached_property
    def _histograms(self) -> JointHistograms:
        settings = self.settings
        return JointHistograms(
            settings["coordinates"],
            settings["bag_joints"],
            self.arrays["words"],
            settings["limb_joints"],
            settings["bag_share"],
        )

    @cached_property
    def _svm(self) -> PairwiseSvm:
        return PairwiseSvm(self.arrays, self.class_count)
