import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_selection import f_classif
from sklearn.kernel_ridge import KernelRidge

from gftmocap.learning.calibration import Calibration
from gftmocap.recognition.classifying.mining import discriminability, mine, representability
from gftmocap.recognition.classifying.regression import Regression

RNG = np.random.default_rng(0)
LABELS = np.arange(30) % 3
POINTS = RNG.normal(size=(30, 4)) + 2 * np.eye(4)[LABELS]
DISTANCES = cdist(POINTS, POINTS)


def test_scores_and_held_out_scores_equal_scikit_learns_kernel_ridge():
    folds, targets = np.arange(30) // 6, np.eye(3)[LABELS]
    ridge, held_out = Regression.fit(DISTANCES[None], np.arange(30), LABELS, folds)
    usual = DISTANCES.mean(axis=1)
    kernel, peer = (
        1 + np.exp(-DISTANCES / np.sqrt(np.outer(usual, usual))),
        KernelRidge(0.05, kernel="precomputed"),
    )
    np.testing.assert_allclose(
        ridge.scores(DISTANCES[None]), peer.fit(kernel, targets).predict(kernel), atol=1e-6
    )
    np.testing.assert_allclose(
        held_out[:6], peer.fit(kernel[6:, 6:], targets[6:]).predict(kernel[:6, 6:]), atol=1e-6
    )


def test_a_view_of_noise_gets_little_weight():
    noise = RNG.normal(size=(30, 4))
    ridge, _ = Regression.fit(
        np.stack([DISTANCES, cdist(noise, noise)]), np.arange(30), LABELS, np.arange(30) // 6
    )
    assert ridge.weights[1] < 0.1


def test_calibration_recovers_the_sharpness_that_made_the_labels():
    scores = RNG.random((3000, 4))
    labels = (5 * scores + RNG.gumbel(size=scores.shape)).argmax(axis=1)
    calibration = Calibration.fit(scores, RNG.uniform(0, 2, 3000), labels, by_subject=True)
    assert calibration.sharpness == pytest.approx(5, rel=0.12)
    assert calibration.most_distance == pytest.approx(1.95, abs=0.02)


def test_discriminability_is_the_f_statistic_without_its_degrees_of_freedom():
    np.testing.assert_allclose(
        discriminability(DISTANCES, LABELS), f_classif(DISTANCES.T, LABELS)[0] * 2 / 27
    )


def test_representability_is_the_share_of_its_class_that_a_model_is_near():
    energies = np.ones((30, 30))
    energies[29, [0, 2, 5, 8]] = 0  # the last three are of its class, which has ten scenes
    assert representability(energies, LABELS)[29] == pytest.approx(0.3)


def test_mining_drops_a_model_that_attracts_scenes_of_other_classes():
    energies = DISTANCES.copy()
    energies[4] = np.where((LABELS != 1) & (np.arange(30) >= 24), 0.1, 9)
    kept = mine(energies, LABELS, np.arange(30) // 6)
    assert 4 not in kept
    assert set(LABELS[kept]) == {0, 1, 2}
