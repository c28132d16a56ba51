"""The pieces of the bags, against scikit-learn and against counts made by hand."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from har_ros.models.joint_words.histograms import JointHistograms
from har_ros.models.joint_words.intersection_svm import MASS, PairwiseSvm, intersections, svm_arrays
from har_ros.models.posture_words.forest import Forest, forest_arrays
from har_ros.models.posture_words.model import Dictionary
from har_ros.models.shared.word_training import Example, balanced


def test_the_forest_votes_as_scikit_learns_does():
    random = np.random.default_rng(0)
    rows, truth = random.random((120, 8), np.float32), random.integers(4, size=120)
    fitted = RandomForestClassifier(20, random_state=0).fit(rows[:80], truth[:80])
    forest = Forest(forest_arrays(fitted), 8, 4)
    shares = np.exp([forest.evidence(row) for row in rows[80:]]) - 0.01
    assert shares == pytest.approx(fitted.predict_proba(rows[80:]))


def test_a_forest_that_points_outside_itself_is_refused():
    arrays = forest_arrays(RandomForestClassifier(3, random_state=0).fit(np.eye(4), range(4)))
    with pytest.raises(ValueError, match="lead nowhere"):
        Forest(arrays | {"steps": arrays["steps"] + 50}, 4, 4)
    with pytest.raises(ValueError, match="do not fit"):
        Forest(arrays, 4, 1)


@pytest.mark.parametrize("label_count", [2, 5])
def test_the_svm_has_scikit_learns_margins(label_count):
    random = np.random.default_rng(0)
    histograms = random.multinomial(MASS, random.dirichlet([0.2] * 30, 60)).astype(np.uint16)
    kernel = np.array([intersections(row, histograms.T) for row in histograms])
    assert kernel == pytest.approx(np.minimum(histograms[:, None], histograms).sum(2) / MASS)

    fitted = SVC(kernel="precomputed", decision_function_shape="ovo")
    fitted.fit(kernel[:50, :50], np.arange(50) % label_count)
    svm = PairwiseSvm(svm_arrays(fitted), label_count)
    pairs = [(1, 0)] if label_count == 2 else list(combinations(range(label_count), 2))
    for row, theirs in zip(kernel[50:], fitted.decision_function(kernel[50:, :50]), strict=True):
        margins = svm.margins(row[fitted.support_])
        assert [margins[pair] for pair in pairs] == pytest.approx(np.ravel(theirs), abs=1e-5)


def test_joint_histograms_counted_by_hand():
    early, late = (0.5, np.radians(20), np.radians(50)), (0.9, np.radians(100), np.radians(200))
    coordinates = np.array([early] * 3 + [late], np.float32)[:, None]
    words = np.array([[early, late]], np.float32)
    counter = JointHistograms("spherical", [0], words, [0], bag_share=0.12)
    shares = counter.count(np.arange(4) * 100, coordinates) / MASS

    assert shares[:2] == pytest.approx([0.09, 0.03], abs=1e-4)
    # The weights of seven parts add up to 2.75, and θ and φ share the other 0.88.
    parts = shares[2:].reshape(7, 36) / 0.16
    early_shares = np.array([0.75, 1, 0.5, 1, 1, 1, 0])
    weights = np.array([1, 1, 1, 2, 2, 2, 2]) / 4
    expected = np.zeros((7, 36))
    expected[:, [3, 24 + 1]] = (early_shares * weights)[:, None]
    expected[:, [13, 24 + 6]] = ((1 - early_shares) * weights)[:, None]
    assert parts == pytest.approx(expected, abs=1e-3)


def test_votes_go_to_the_nearest_word_by_the_angles_that_are_known():
    words = np.array([[0.0] * 28, [1.0] * 28])
    frames = np.array([[0.4] * 28, [np.nan] * 27 + [0.6], [np.nan] * 28])
    assert Dictionary(words).votes(frames).tolist() == [[1, 0], [0, 1], [0, 0]]
    soft = Dictionary(words, softness_rad2=0.2).votes(frames[1:2])
    assert soft[0] == pytest.approx(np.array([1, np.e]) / (1 + np.e))


def test_a_limit_on_examples_keeps_the_rare_labels():
    examples = [Example(None, slice(None), label) for label in "a" * 50 + "b" * 3 + "c" * 20]
    kept = "".join(example.label for example in balanced(examples, 13, np.random.default_rng(0)))
    assert kept == "aaaaabbbccccc"
