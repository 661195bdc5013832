"""The estimators inside scikit-learn's own tools."""

import numpy as np
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import get_scorer, r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate

import gftmocap as gm
from gftmocap.synthetic import exercise

SUBJECTS = np.repeat(np.arange(4), 8)
EXERCISES = np.tile(np.repeat(["curl", "squat"], 4), 4)
CORRECT = np.tile([1, 0], 16)
MOTIONS = [
    exercise(name, amplitude=0.6 + 0.4 * right, duration_s=1.5, style_deg=2, noise_m=0.003, random_state=seed)
    for seed, (name, right) in enumerate(zip(EXERCISES, CORRECT, strict=True))
]
CURLS = [motion for motion, name in zip(MOTIONS, EXERCISES, strict=True) if name == "curl"]


@pytest.mark.parametrize("names", [("wrong", "correct"), ("incorrect", "correct"), ("no", "yes"), (0, 1)])
def test_ranking_and_calibration_work_with_any_words(names, tmp_path):
    y = np.array(names)[CORRECT[:16]]
    gm.save(gm.QualityClassifier().fit(CURLS[:12], y[:12]), tmp_path / "model.npz")
    model = gm.load(tmp_path / "model.npz")
    assert model.classes_.tolist() == sorted(names)
    assert get_scorer("roc_auc")(model, CURLS[12:], y[12:]) == 1
    assert (model.table(CURLS[12:])["decision"] > 0).tolist() == [True, False] * 2
    assert model.classes_[(model.decision_function(CURLS[12:]) > 0) * 1].tolist() == y[12:].tolist()
    assert model.score(CURLS[12:], ["Yes", "bad", "1", "correct"]) == 0.75
    calibrated = CalibratedClassifierCV(gm.QualityClassifier(), cv=2).fit(CURLS[:12], y[:12])
    assert calibrated.predict(CURLS[12:]).tolist() == y[12:].tolist()


@pytest.mark.parametrize("estimator", [gm.QualityClassifier(), gm.QualityScorer()])
def test_several_exercises_go_through_cross_validation(estimator):
    folds = GroupKFold(2)
    pairs = list(zip(MOTIONS, EXERCISES, strict=True))
    train, test = next(folds.split(MOTIONS, groups=SUBJECTS))
    motions, names = np.array(MOTIONS), EXERCISES[train]

    def by_hand(groups):
        model = sklearn.clone(estimator).fit(motions[train], CORRECT[train], groups, exercises=names)
        predicted = model.predict(motions[test], exercises=EXERCISES[test])
        return pytest.approx(r2_score(CORRECT[test], predicted))

    assert cross_val_score(estimator, pairs, CORRECT, groups=SUBJECTS, cv=folds)[0] == by_hand(None)
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(estimator, {"either_side": [True]}, cv=folds)
        search.fit(MOTIONS, CORRECT, groups=SUBJECTS, exercises=EXERCISES)
    assert search.cv_results_["split0_test_score"][0] == by_hand(SUBJECTS[train])
    assert list(search.best_estimator_.models_) == ["curl", "squat"]


def test_routed_subjects_reach_the_recogniser():
    with sklearn.config_context(enable_metadata_routing=True):
        how = {"params": {"groups": SUBJECTS}, "cv": GroupKFold(2), "return_estimator": True}
        result = cross_validate(gm.ActionRecognizer(), MOTIONS, EXERCISES, **how)
    assert all(model.method_.subjects.several for model in result["estimator"])


def test_a_refusal_costs_a_score_but_does_not_stop_it():
    truth, stray = 10.0 * CORRECT[:4], exercise("side_kick")
    scorer = gm.QualityScorer().fit(CURLS[4:], 10 * CORRECT[:12])
    wanted = r2_score(truth, [*scorer.predict(CURLS[:3]), 5])
    assert scorer.score([*CURLS[:3], stray], truth) == pytest.approx(wanted)
    recognizer = gm.ActionRecognizer(unknown="other").fit(MOTIONS[:8], (EXERCISES[:8] == "curl") * 1)
    assert recognizer.score([MOTIONS[8], gm.synthetic.walk()], [1, 0]) == 0.5
