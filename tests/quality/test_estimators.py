import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import gftmocap as gm
from gftmocap.features.summaries import VIEW_SIZES
from gftmocap.quality import evaluate_quality
from gftmocap.quality.learning.learners import _MIXES, KernelRidge
from gftmocap.skeleton import LOWER_BODY_JOINTS
from gftmocap.synthetic import exercise

PAPER = "celiktutan2013"


def attempts(name, amplitudes, seed=0):
    rng = np.random.default_rng(seed)
    return [
        exercise(
            name, amplitude=a, duration_s=rng.uniform(1.5, 2), style_deg=2, noise_m=0.003, random_state=rng
        )
        for a in amplitudes
    ]


CORRECT = np.tile([1, 0], 12)
SUBJECTS = np.repeat(np.arange(6), 4)
LIFTS = attempts("knee_lift", np.where(CORRECT, 1, 0.7))
NEW = attempts("knee_lift", [1, 0.7, 1, 0.7], seed=1)
DEPTHS = np.random.default_rng(0).uniform(0.4, 1, 24)
SQUATS = attempts("squat", DEPTHS)


@pytest.fixture(scope="module")
def classifier():
    return gm.QualityClassifier().fit(LIFTS, CORRECT, groups=SUBJECTS)


@pytest.fixture(scope="module")
def scorer():
    return gm.QualityScorer().fit(SQUATS, 50 * DEPTHS, groups=SUBJECTS)


def test_the_classifier_ignores_camera_rate_and_side(classifier):
    assert classifier.predict(NEW).tolist() == [1, 0, 1, 0]
    decision = classifier.decision_function(NEW)
    turned = [m.replace(positions=0.8 * gm.preprocess.rotate(m.positions, 2.0) + 1) for m in NEW]
    assert classifier.decision_function(turned) == pytest.approx(decision, abs=1e-3)
    assert classifier.decision_function(map(gm.preprocess.mirror, NEW)) == pytest.approx(decision, abs=1e-3)
    assert classifier.predict([gm.preprocess.resample(m, 60) for m in NEW]).tolist() == [1, 0, 1, 0]


def test_empty_frames_at_the_ends_change_no_answer(classifier, scorer):
    for model, motion in (classifier, NEW[0]), (scorer, exercise("squat", amplitude=0.8)):
        empty = np.full_like(motion.positions, np.nan)
        padded = motion.replace(positions=np.concatenate([empty, motion.positions, empty]))
        assert model.table([padded]).equals(model.table([motion]))


def test_a_note_names_the_joints_that_training_drops(caplog):
    gm.QualityScorer().fit(SQUATS[:4], DEPTHS[:4])
    assert not caplog.text
    gm.QualityScorer().fit([*SQUATS[:2], *(m.select(LOWER_BODY_JOINTS) for m in SQUATS[2:4])], DEPTHS[:4])
    assert "sees faults of pelvis, left_hip" in caplog.text
    assert "squat: head, neck, left_shoulder" in caplog.text


def test_the_side_can_matter():
    strict = gm.QualityClassifier(either_side=False).fit(LIFTS, CORRECT, groups=SUBJECTS)
    assert strict.predict([NEW[0], gm.preprocess.mirror(NEW[0])]).tolist() == [1, 0]


def test_a_fault_of_posture_alone_is_learned():
    good = attempts("curl", [1] * 28)
    motions = [m if right else gm.perturb(m, lean_deg=8) for m, right in zip(good, [1, 0] * 14, strict=True)]
    model = gm.QualityClassifier().fit(motions[:24], CORRECT, groups=SUBJECTS)
    assert model.predict(motions[24:]).tolist() == [1, 0, 1, 0]


def test_a_fault_that_no_example_showed_is_still_wrong(classifier):
    assert not classifier.predict([gm.perturb(NEW[0], limbs="left_arm", sigma=0.5)])[0]


def test_correct_examples_alone_are_enough():
    model = gm.QualityClassifier().fit(attempts("squat", [1] * 24), groups=SUBJECTS)
    assert model.classes_.tolist() == [False, True]
    assert model.predict(attempts("squat", [1] * 10, seed=1)).mean() >= 0.7
    good = attempts("squat", [1] * 3, seed=2)
    faults = [{"less_range": 0.4}, {"sigma": 0.1}, {"lean_deg": 20}]
    assert not model.predict([gm.perturb(m, **fault) for m, fault in zip(good, faults, strict=True)]).any()


@pytest.mark.parametrize("names", [("wrong", "Correct"), (False, True), (0.0, 1.0), (-1, 1)])
def test_labels_come_back_as_they_were_given(names):
    model = gm.QualityClassifier().fit(LIFTS, np.array(names)[CORRECT])
    assert model.predict(NEW[:2]).tolist() == [names[1], names[0]]


def test_scores_follow_the_truth_within_their_intervals(scorer):
    depths = np.linspace(0.45, 0.95, 20)
    motions = attempts("squat", depths, seed=1)
    predicted, (low, high) = scorer.predict(motions), scorer.predict_interval(motions).T
    assert spearmanr(predicted, depths)[0] > 0.95
    assert np.abs(predicted - 50 * depths).mean() < 2.5
    assert ((low <= 50 * depths) & (50 * depths <= high)).mean() >= 0.8
    assert (high - low).mean() < 15
    assert scorer.predict_interval(motions[:1], coverage=0.999)[0] == pytest.approx(
        50 * np.sort(DEPTHS)[[0, -1]]
    )


def test_left_out_predictions_equal_refitting_without_the_subject(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr("gftmocap.quality.learning.learners._MIXES", _MIXES[:1])
    views, targets = rng.normal(size=(12, 2, sum(VIEW_SIZES))), rng.normal(size=12)
    model, held_out = KernelRidge.fit(views, targets, np.arange(12) // 3, np.ones(12), 0)
    parts = np.split(model.space.examples, np.cumsum(VIEW_SIZES)[:-1], axis=1)
    squares = (
        np.array([cdist(part, part, "sqeuclidean") for part in parts]) / model.space.widths[:, None, None]
    )
    kernel = np.tensordot(_MIXES[0], np.exp(-squares / 2), 1).reshape(12, 2, 12, 2).mean(axis=(1, 3)) + 1
    for rows, values in ((slice(3, None), held_out[:3]), (slice(None), model.predict(views[:3]))):
        duals = np.linalg.solve(kernel[rows, rows] + 0.15 * np.eye(len(targets[rows])), targets[rows])
        assert values == pytest.approx(kernel[:3, rows] @ duals, abs=1e-5)


def test_another_exercise_and_damage_are_told_so(classifier, scorer, caplog):
    blank = SQUATS[0].replace(positions=np.full_like(SQUATS[0].positions, np.nan))
    odd = [exercise("arm_raise"), blank, SQUATS[0].crop(0, 0), SQUATS[0].select(LOWER_BODY_JOINTS)]
    assert np.isnan(scorer.predict([*odd, SQUATS[0]])).tolist() == [True] * 4 + [False]
    assert "another exercise" in caplog.text
    table = classifier.table(odd)
    assert table["note"].str.contains("another exercise|too damaged|too short|none are seen").all()
    assert table[["predicted", "decision"]].isna().all(axis=None)
    assert classifier.predict(odd).tolist() == [0] * 4


def test_standing_still_gets_a_score_only_if_examples_show_one(scorer):
    *still, new = attempts("squat", [0, 0, 0, 0], seed=2)
    assert "moves far less than any example" in scorer.table([new])["note"][0]
    assert np.isnan(scorer.predict([new])[0])
    taught = gm.QualityScorer().fit([*SQUATS, *still], [*10 * DEPTHS, 0, 0, 0])
    assert taught.predict([new])[0] < 2


def test_a_damaged_example_is_left_out_and_a_lower_body_is_enough(caplog):
    legs = [motion.select(LOWER_BODY_JOINTS) for motion in LIFTS]
    legs[0] = legs[0].replace(positions=np.full_like(legs[0].positions, np.nan))
    assert gm.QualityClassifier().fit(legs, CORRECT).predict(NEW).tolist() == [1, 0, 1, 0]
    assert "Left out of training" in caplog.text


def test_they_work_in_scikit_learn():
    search = GridSearchCV(
        gm.QualityClassifier(), {"either_side": [True, False]}, cv=GroupKFold(2), scoring="roc_auc"
    )
    assert search.fit(LIFTS, CORRECT, groups=SUBJECTS).best_score_ == 1
    assert cross_val_score(make_pipeline(gm.QualityScorer()), SQUATS, DEPTHS, cv=3).min() > 0.7
    with pytest.raises(NotFittedError):
        clone(gm.QualityScorer()).predict(SQUATS)


def test_each_exercise_gets_its_own_model():
    names = ["lift"] * 24 + ["squat"] * 24
    model = gm.QualityClassifier().fit(LIFTS + SQUATS, [*CORRECT, *(DEPTHS > 0.7) * 1], exercises=names)
    asked = [exercise("squat", amplitude=0.45), NEW[0], NEW[1]]
    assert model.predict(asked, exercises=["squat", "lift", "lift"]).tolist() == [0, 1, 0]
    for exercises in (None, "curl"):
        with pytest.raises(gm.MotionError, match="holds the exercises lift, squat"):
            model.predict(NEW, exercises=exercises)


@pytest.mark.parametrize(
    ("estimator", "motions", "targets", "message"),
    [
        (gm.QualityClassifier(), LIFTS, [0] * 24, "2 correct examples"),
        (gm.QualityClassifier(), LIFTS, [2] * 24, "correct or wrong"),
        (gm.QualityClassifier(), LIFTS[:2], [1, 0], "at least 3"),
        (gm.QualityClassifier(), LIFTS[:1] * 2001, None, "limit is 2000"),
        (gm.QualityClassifier(preset=PAPER), LIFTS, None, "wrong examples too"),
        (gm.QualityClassifier(preset="other"), LIFTS, CORRECT, "no preset"),
        (gm.QualityScorer(), LIFTS, [5] * 24, "nothing to learn"),
        (gm.QualityScorer(), LIFTS, [1, 2], "as many scores"),
        (gm.QualityScorer(), LIFTS, [*range(23), "good"], "not a number"),
    ],
)
def test_what_cannot_be_learned_is_refused(estimator, motions, targets, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(motions, targets)


def bent(depths):
    """The paper's azimuths are noise on a straight limb, as its triangles are on a still joint."""
    offsets = np.random.default_rng(0).normal(0, 0.04, (15, 3))
    motions = [exercise("squat", amplitude=depth, duration_s=1.5) for depth in depths]
    return [motion.replace(positions=motion.positions + offsets) for motion in motions]


@pytest.mark.parametrize("preset", [None, PAPER])
def test_both_methods_learn_and_survive_saving(preset, tmp_path):
    examples, squats = bent(DEPTHS), bent([0.45, 0.7, 0.95])
    classifier = gm.QualityClassifier(preset=preset).fit(examples, DEPTHS > 0.7, groups=SUBJECTS)
    scorer = gm.QualityScorer(preset=preset).fit(examples, DEPTHS, groups=SUBJECTS)
    assert classifier.predict(squats[::2]).tolist() == [False, True]
    assert scorer.predict(squats) == pytest.approx([0.45, 0.7, 0.95], abs=0.15 if preset else 0.05)
    for model in (classifier, scorer):
        gm.save(model, tmp_path / "modèle.npz")
        loaded = gm.load(tmp_path / "modèle.npz")
        assert loaded.get_params() == model.get_params()
        assert loaded.table(squats).equals(model.table(squats))


@pytest.mark.parametrize(
    "damage",
    [
        lambda state, model: model["ridge"].update(duals=np.zeros((3, 2))),
        lambda state, model: model["ridge"]["space"].update(scale=np.zeros(sum(VIEW_SIZES))),
        lambda state, model: model.update(ridge=None, novelty=None),
        lambda state, model: model.update(joints=["tail"]),
        lambda state, model: model.update(signatures=model["signatures"] * np.nan),
        lambda state, model: model.update(signatures=-model["signatures"]),
        lambda state, model: state.update(classes=[1, 0]),
        lambda state, model: state.update(models=[]),
    ],
)
def test_a_damaged_state_is_refused(classifier, damage):
    state = classifier.to_state()
    damage(state, state["models"][0][1])
    with pytest.raises(ValueError, match=r"expected|scale|nothing|classes|no exercise"):
        gm.QualityClassifier.from_state(state)


def test_the_preset_learns_from_the_fewest_examples():
    scorer = gm.QualityScorer(preset=PAPER).fit(bent(DEPTHS[:4]), DEPTHS[:4])
    deep, shallow = scorer.predict(bent([0.8, 0.4]))
    assert deep > shallow + 0.1


def test_evaluation_equals_fitting_each_split():
    result = evaluate_quality(gm.QualityScorer(), SQUATS, DEPTHS, SUBJECTS, split="loso")
    direct = gm.QualityScorer().fit(SQUATS[4:], DEPTHS[4:], SUBJECTS[4:]).predict(SQUATS[:4])
    table, summary = result.predictions, result.summary
    assert table["predicted"][:4].to_numpy() == pytest.approx(direct)
    assert summary["spearman"] == pytest.approx(spearmanr(table["predicted"], DEPTHS)[0])
    assert summary["low"] <= summary["spearman"] <= summary["high"]
    assert "spearman" in repr(result) + result._repr_html_()


def test_labels_that_belong_to_subjects_score_no_better_than_chance():
    motions = [motion for motion in attempts("curl", [1] * 12) for _ in range(3)]
    subjects = np.repeat(np.arange(12), 3)
    assert evaluate_quality(gm.QualityClassifier(), motions, subjects % 2, subjects).summary["accuracy"] < 0.8


def test_the_papers_table_6():
    table = gm.quality.noise_classification(LIFTS[::2], SUBJECTS[::2] // 2, ["lift"] * 12).set_index("method")
    assert table["accuracy"]["default"] == 1
    assert table["accuracy"][PAPER] > 0.7


def test_real_faults_and_real_scores(corpus):
    for name, label, estimator, target, measure, least in (
        ("ui_prmd", "m07", gm.QualityClassifier(), "correct", "accuracy", 0.9),
        ("kimore", "Es4", gm.QualityScorer(), "score", "spearman", 0.6),
    ):
        read = gm.read_many(gm.read_manifest(corpus / name / "manifest.csv").query(f"label == '{label}'"))
        summary = evaluate_quality(estimator, read.motions, read.table[target], read.table["subject"]).summary
        assert summary[measure] > least
        assert summary["refused"] == 0


def test_a_rare_way_of_doing_an_exercise_gets_its_score(corpus):
    lifts = gm.read_many(gm.read_manifest(corpus / "kimore/manifest.csv").query("label == 'Es1'"))
    motions, table = np.array(lifts.motions), lifts.table
    rare = table["subject"].isin(["NE_ID11", "P_ID6"])  # clinicians gave them 46 and 50 of 50
    scorer = gm.QualityScorer().fit(motions[~rare], table["score"][~rare], table["subject"][~rare])
    assert (scorer.predict(motions[rare]) > 25).all()
