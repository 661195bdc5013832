"""No split may have one recording on both sides, under whatever subjects its copies are filed."""

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.learning.subjects import Subjects
from gftmocap.quality import evaluate_quality
from gftmocap.recognition import evaluate, evaluate_spotting, reproduce_workout, subject_splits
from gftmocap.synthetic import exercise

CURLS = [exercise("curl", style_deg=3, noise_m=0.003, duration_s=1.5, random_state=i) for i in range(16)]
LABELS = np.tile([0, 1], 8)  # they mean nothing, so only a leak can predict them
NUMBERS = np.repeat([1, 2, 3, 4], 4)
SUBJECTS = [f"s0{n}" for n in NUMBERS]
TWICE = [*CURLS, *(m.replace(positions=m.positions.round(9), name=f"copy{i}") for i, m in enumerate(CURLS))]
MISFILED = [*SUBJECTS, *(f"s{n}" for n in NUMBERS)]


@pytest.mark.parametrize("split", ["loso", "kfold:2", "random:2", "odd"])
def test_evaluate_gives_the_figure_of_the_right_subjects(split, caplog):
    result, right = (evaluate(TWICE, np.tile(LABELS, 2), s, split=split) for s in (MISFILED, SUBJECTS * 2))
    assert result.predictions.equals(right.predictions)
    assert result.accuracy < 0.8
    assert "(s01) = copy0 (s1)" in caplog.text


@pytest.mark.parametrize("estimator", [gm.QualityClassifier(), gm.QualityScorer()])
def test_so_does_evaluate_quality(estimator):
    result, right = (
        evaluate_quality(estimator, TWICE, np.tile(LABELS, 2), s, split="loso")
        for s in (MISFILED, SUBJECTS * 2)
    )
    assert result.predictions.equals(right.predictions)


def test_so_does_compare_bases():
    result, right = (gm.compare_bases(TWICE, groups=s, tests="variance") for s in (MISFILED, SUBJECTS * 2))
    assert result.equals(right)
    with pytest.raises(gm.MotionError, match=r"none is unseen.*copy0"):
        gm.compare_bases(TWICE[::16], groups=MISFILED[::16])


def test_a_named_split_between_copies_is_refused():
    words = r"= copy0 \(s\d\)"
    with pytest.raises(gm.MotionError, match=words):
        evaluate(TWICE, np.tile(LABELS, 2), MISFILED, split="s01,s02")
    table = pd.DataFrame(
        {"label": np.tile(LABELS, 2), "subject": [*SUBJECTS, *[f"s{n + 5}" for n in NUMBERS]]}
    )
    with pytest.raises(gm.MotionError, match=words):
        reproduce_workout(TWICE, table, {})
    segments = pd.DataFrame({"path": ["a", "b"], "subject": ["s01", "s1"], "label": "curl", "start_s": 0})
    with pytest.raises(gm.MotionError, match=words):
        evaluate_spotting({"a": TWICE[0], "b": TWICE[16]}, segments.assign(end_s=1.5))


def test_splits_for_scikit_learn_keep_overlapping_clips_together():
    clips = [CURLS[0].crop(0, 1.2), CURLS[1], CURLS[0].crop(0.3, 1.5)]
    splits = subject_splits(list("abc"), "loso", motions=clips)
    assert [test.tolist() for _, test in splits] == [[0, 2], [1]]


@pytest.mark.parametrize("groups", [None, MISFILED])
def test_inner_folds_keep_copies_together(groups):
    labels = np.tile(LABELS, 2)
    for folds in Subjects.of(groups, TWICE).folds(labels=labels), Subjects.of(groups, TWICE).folds(None):
        assert folds[:16].tolist() == folds[16:].tolist()
        assert len(set(folds)) >= 4
    scorer = gm.QualityScorer().fit(TWICE, labels, groups)
    assert np.ptp(scorer.predict_interval(CURLS[:1], coverage=0.8)) > 0.7


def test_copies_of_one_recording_teach_no_limits():
    with pytest.raises(gm.MotionError, match="copies or parts of one recording"):
        gm.QualityClassifier().fit(CURLS[:1] * 3)


def test_a_flawless_small_test_of_quality_claims_no_certainty():
    columns = {"split": 1, "subject": list("aabb"), "correct": [True, False] * 2, "decision": [1, -1] * 2}
    summary = gm.quality.QualityEvaluation(pd.DataFrame(columns).assign(note="")).summary
    assert (summary["accuracy"], summary["low"]) == pytest.approx((1, 0.5101), abs=1e-4)
