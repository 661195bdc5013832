import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge as LinearRidge

from gftmocap.learning.calibration import conformal_reach
from gftmocap.learning.ridge import Ridge

RNG = np.random.default_rng(0)
POINTS = np.tile(RNG.normal(size=(20, 3)), (2, 1))  # each twice, so the kernel is singular
TARGETS, WEIGHTS, FOLDS = RNG.normal(size=(40, 2)), RNG.uniform(0.5, 2, 40), np.arange(40) // 8


@pytest.mark.parametrize("linear", [False, True])
def test_leaving_a_fold_out_equals_scikit_learn_on_the_others(linear):
    kernel = POINTS if linear else np.exp(-cdist(POINTS, POINTS)) + 10
    ridge = Ridge(kernel, TARGETS, 0.3 * (np.eye(3) if linear else kernel), WEIGHTS)
    peer = LinearRidge(0.3, fit_intercept=False) if linear else KernelRidge(0.3, kernel="precomputed")
    assert kernel @ ridge.coefficients == pytest.approx(
        peer.fit(kernel, TARGETS, WEIGHTS).predict(kernel), abs=1e-6
    )
    for out in np.arange(5)[:, None] == FOLDS:
        theirs = kernel if linear else kernel[:, ~out]
        wanted = peer.fit(theirs[~out], TARGETS[~out], WEIGHTS[~out]).predict(theirs[out])
        assert ridge.held_out(FOLDS)[out] == pytest.approx(wanted, abs=1e-6)
        assert kernel[out] @ ridge.without(out) == pytest.approx(wanted, abs=1e-6)


def test_a_conformal_reach_covers_its_share_of_new_errors():
    errors = np.abs(RNG.normal(size=(4000, 20)))
    covered = [row[0] <= conformal_reach(np.sort(row[1:]), 0.9) for row in errors]
    assert np.mean(covered) == pytest.approx(0.9, abs=0.015)
    assert conformal_reach(np.arange(8.0), 0.9) == np.inf
