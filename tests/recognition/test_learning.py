import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_selection import f_classif
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from gftmocap.learning.calibration import Calibration
from gftmocap.recognition.classifying.mining import discriminability, mine, representability
from gftmocap.recognition.classifying.regression import Regression

RNG = np.random.default_rng(0)
LABELS = np.arange(30) % 3
POINTS = RNG.normal(size=(30, 4)) + 2 * np.eye(4)[LABELS]
DISTANCES = cdist(POINTS, POINTS)


def test_scores_and_held_out_scores_equal_scikit_learns_kernel_ridge_and_then_its_ridge():
    folds, targets, identity = np.arange(30) // 6, np.eye(3)[LABELS], np.eye(3)
    ridge, held_out = Regression.fit(np.exp(-DISTANCES[None] / 3), np.eye(1), np.arange(30), LABELS, folds)
    kernel = 1 + np.exp(-DISTANCES / 3)
    peer = KernelRidge(0.05, kernel="precomputed")
    left_out = cross_val_predict(peer, kernel, targets, cv=KFold(5))

    def correction(rows):
        scores, count = left_out[rows], len(targets[rows]) / 3
        mapping = (
            identity + Ridge(0.3 * count, fit_intercept=False).fit(scores, targets[rows] - scores).coef_.T
        )
        return mapping / mapping.diagonal().mean()

    wanted = peer.fit(kernel, targets).predict(kernel) @ correction(slice(None))
    np.testing.assert_allclose(ridge.scores(np.exp(-DISTANCES[None] / 3)), wanted, atol=1e-5)
    np.testing.assert_allclose(held_out[:6], left_out[:6] @ correction(slice(6, None)), atol=1e-5)


def test_a_view_of_noise_gets_little_weight():
    """Every view keeps a twelfth."""
    noise = RNG.normal(size=(30, 4))
    views = np.exp(-np.stack([DISTANCES, cdist(noise, noise)]) / 3)
    assert Regression.fit(views, np.eye(2), np.arange(30), LABELS, np.arange(30) // 6)[0].weights[1] < 0.15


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
