import copy

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import gftmocap as gm
from gftmocap.preprocess import mirror, resample, rotate
from gftmocap.recognition.classifying import spectral_method
from gftmocap.skeleton import LOWER_BODY_JOINTS
from gftmocap.synthetic import exercise, exercise_cohort

PAPER = "celiktutan2013"


@pytest.mark.parametrize("settings", [{}, {"preset": PAPER}, {"preset": PAPER, "mining": False}])
@pytest.mark.parametrize("count", [6, 24])
def test_strangers_are_recognised_and_a_loaded_model_agrees(cohort, strangers, settings, count, tmp_path):
    if settings:  # the paper's nearest neighbour needs people whose postures agree
        cohort, strangers = (exercise_cohort(n_subjects=n, n_trials=1, random_state=n) for n in (4, 1))
    model = gm.ActionRecognizer(**settings).fit(cohort[0][:count], cohort[1]["label"][:count])
    assert model.predict(strangers[0]).tolist() == strangers[1]["label"].tolist()
    gm.save(model, tmp_path / "modèle.npz")
    loaded = gm.load(tmp_path / "modèle.npz")
    assert loaded.get_params() == model.get_params()
    assert loaded.recognize(strangers[0]).equals(model.recognize(strangers[0]))


def test_the_cohorts_defeat_the_nearest_mean_pose_but_not_the_recogniser(cohort, strangers):
    def mean_poses(motions):
        return [gm.features.prepare(motion).positions.mean(axis=0).ravel() for motion in motions]

    hardest = [exercise_cohort(n_subjects=n, n_trials=1, diversity=1, random_state=n) for n in (4, 2)]
    for ((taught, table), (tested, truth)), most in ((cohort, strangers), 0.7), (hardest, 0.5):
        nearest = cdist(mean_poses(tested), mean_poses(taught)).argmin(axis=1)
        assert np.mean(table["label"].to_numpy()[nearest] == truth["label"]) <= most
        model = gm.ActionRecognizer().fit(taught, table["label"], table["subject"])
        assert model.score(tested, truth["label"]) > 0.9


def test_the_limbs_own_kernels_keep_a_drifting_limb_from_spoiling_the_rest(trained, cohort, strangers):
    drifting = []
    for row, motion in enumerate(strangers[0]):
        path = np.sin(np.outer(motion.times, [2, 3, 5]) + row) / 3
        limb = [joint in ("left_knee", "left_ankle") for joint in motion.joints]
        drifting.append(motion.replace(positions=motion.positions + path[:, None] * np.c_[limb]))
    whole = gm.ActionRecognizer(limbs=False).fit(cohort[0], cohort[1]["label"], cohort[1]["subject"])
    right = trained.classes_ == strangers[1]["label"].to_numpy(str)[:, None]
    assert trained.predict_proba(drifting)[right].mean() > whole.predict_proba(drifting)[right].mean()


def flexing(degrees, seed):
    """A curl with hands, which bend from the line of the forearm by so many degrees at its top."""
    curl = exercise("curl", style_deg=4, noise_m=0.002, random_state=seed)
    wrists, elbows = (curl.select([f"left_{part}", f"right_{part}"]).positions for part in ("wrist", "elbow"))
    bend = Rotation.from_rotvec(np.outer(np.sin(np.pi * curl.times / 2.5), [degrees, 0, 0]), degrees=True)
    hands = wrists + 0.3 * (wrists - elbows) @ bend.as_matrix()
    return gm.Motion(np.hstack([curl.positions, hands]), [*curl.joints, "left_hand", "right_hand"], curl.rate)


def test_hands_tell_actions_apart_and_a_clip_without_them_says_so(tmp_path):
    bends = [-60, 60] * 3
    taught, tested = ([flexing(bend, seed + i) for i, bend in enumerate(bends)] for seed in (0, 10))
    gm.save(gm.ActionRecognizer().fit(taught, bends), tmp_path / "hands.npz")
    model = gm.load(tmp_path / "hands.npz")
    assert model.predict([*tested, mirror(tested[0])]).tolist() == [*bends, -60]
    assert model.explain(tested[0]).joints["joint"][0].endswith("hand")
    assert model.spot(tested[1])["label"].tolist() == [60]
    assert model.recognize([exercise("curl")])["without"][0] == "left_hand, right_hand"
    assert len(gm.ActionRecognizer().fit([*taught, exercise()], [*bends, 1]).joints_) == 15


def test_rate_heading_size_gaps_and_a_noisy_limb_change_no_answer(trained, strangers):
    changed = []
    for seed, motion in enumerate(strangers[0]):
        positions = rotate(gm.perturb(motion, limbs="left_arm", sigma=0.3).positions, seed) * 0.6 + seed
        positions[20:30, seed] = np.nan
        changed.append(resample(motion.replace(positions=positions), (12, 100)[seed % 2]))
    assert trained.score(changed, strangers[1]["label"]) == 1


def test_a_lower_body_among_full_ones_is_judged_on_its_legs(trained, caplog):
    motions = [exercise("curl"), exercise("side_kick").select(LOWER_BODY_JOINTS), exercise("squat")]
    assert trained.predict(motions).tolist() == ["curl", "side_kick", "squat"]
    probabilities = trained.predict_proba(motions)
    assert trained.classes_[probabilities.argmax(axis=1)].tolist() == ["curl", "side_kick", "squat"]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert "judged without them" in caplog.text
    assert trained.recognize(motions)["without"].str[:10].tolist() == ["", "head, neck", ""]
    assert trained.predict_proba([exercise("curl").select(LOWER_BODY_JOINTS)]).max() < 0.9


def test_a_wrist_without_its_elbow_is_left_out(trained, caplog):
    squat = exercise()
    assert trained.predict([squat.select(j for j in squat.joints if j != "left_elbow")]) == ["squat"]
    assert "lack left_elbow, left_wrist" in caplog.text


@pytest.mark.parametrize("count", [6, 24])
def test_a_walk_and_standing_still_are_unknown(cohort, count):
    table = cohort[1][:count]
    model = gm.ActionRecognizer(unknown="?").fit(cohort[0][:count], table["label"], table["subject"])
    assert model.predict([gm.synthetic.walk(), exercise("curl", amplitude=0.7)]).tolist() == ["?", "curl"]
    assert count == 6 or model.predict([exercise(amplitude=0, noise_m=0.003)]) == ["?"]


def test_numbers_stay_numbers_beside_an_unknown_word(cohort):
    model = gm.ActionRecognizer(unknown="other").fit(cohort[0][:6], range(6))
    assert model.predict([exercise("curl"), gm.synthetic.walk()]).tolist() == [2, "other"]


def test_the_other_side_is_accepted_unless_that_is_turned_off(trained):
    left = [mirror(exercise("knee_lift"))]
    assert trained.recognize(left).loc[0, ["label", "known", "mirrored"]].tolist() == [
        "knee_lift",
        True,
        True,
    ]
    assert not copy.copy(trained).set_params(mirror=False).recognize(left).loc[0, "known"]
    legs = gm.ActionRecognizer().fit([exercise("knee_lift"), exercise("side_kick")], [0, 1])
    assert legs.explain(left[0]).joints["joint"][0].startswith("left_")


def test_left_and_right_classes_are_never_swapped():
    """The clip's mirror image is nearer to the right example than the clip is to the left one."""
    right, timid = exercise("side_kick"), exercise("side_kick", amplitude=0.5, style_deg=4)
    model = gm.ActionRecognizer().fit([right, mirror(timid), exercise()], ["right", "left", "squat"])
    assert model.predict([mirror(right), timid]).tolist() == ["left", "right"]


def test_slight_limps_of_different_people_keep_their_sides():
    """Each walk's mirror image is nearest to its own person's walks, so the classes are no plain twins."""
    walks, _ = gm.synthetic.walking_cohort(n_subjects=8, n_trials=3, limp=0.05)
    people = np.arange(24) // 3
    sides = people % 2
    walks = [mirror(walk) if side else walk for walk, side in zip(walks[24:], sides, strict=True)]
    default, never = (gm.ActionRecognizer(mirror=on).fit(walks, sides, people) for on in (True, False))
    others = [mirror(walk) for walk in walks[::3]]
    np.testing.assert_allclose(default.predict_proba(others), never.predict_proba(others))


def test_a_clip_and_its_mirror_image_get_the_same_probabilities(trained, strangers):
    clips = strangers[0][:6]
    plain, mirrored = (np.log(trained.predict_proba(side)) for side in (clips, map(mirror, clips)))
    np.testing.assert_allclose(mirrored, plain, atol=1e-3)


def test_the_explanation_names_the_joints_that_differ():
    model = gm.ActionRecognizer().fit([exercise("curl"), exercise("arm_raise")], ["curl", "raise"])
    why = model.explain(exercise("curl", duration_s=5))
    assert (why.label, why.runner_up) == ("curl", "raise")
    assert set(why.joints["joint"][:2]) == {"left_wrist", "right_wrist"}
    assert why.modes["evidence"].abs().sum() == pytest.approx(1)
    np.testing.assert_allclose(why.alignment["clip_s"], 2 * why.alignment["example_s"], atol=0.2)
    assert "curl" in repr(why)
    assert "wrist" in why._repr_html_()


def test_it_works_in_scikit_learn(cohort):
    motions, table = cohort
    folds = {"cv": GroupKFold(2), "groups": table["subject"]}
    assert cross_val_score(make_pipeline(gm.ActionRecognizer()), motions, table["label"], **folds).min() == 1
    search = GridSearchCV(gm.ActionRecognizer(), {"features": ["pca", "angles"]}, cv=GroupKFold(2))
    search.fit(motions, table["label"], groups=table["subject"])
    assert search.cv_results_["mean_test_score"].min() > 0.9


def test_a_grid_changes_one_field_of_the_methods_own_matcher(cohort):
    motions, table = cohort
    search = GridSearchCV(
        make_pipeline(gm.ActionRecognizer()), {"actionrecognizer__matcher__window": [3]}, cv=2
    )
    best = search.fit(motions[:12], table["label"][:12]).best_estimator_[0]
    assert best.method_.metric.matcher == gm.TripletMatcher(window=3, time_weight=0.25, shape_weight=0)
    with pytest.raises(ValueError, match="learns its matcher"):
        gm.ActionRecognizer().set_params(preset=PAPER, matcher__window=3)


def test_a_graph_and_matcher_of_ones_own_survive_saving(cohort, tmp_path):
    graph = gm.skeleton_graph(joints=LOWER_BODY_JOINTS, weights={("left_knee", "right_knee"): 2})
    model = gm.ActionRecognizer(graph=graph, matcher=gm.TripletMatcher(window=3, shape_weight=0.01))
    gm.save(clone(model).fit(cohort[0][:6], range(6)), tmp_path / "m.npz")
    loaded = gm.load(tmp_path / "m.npz")
    assert loaded.matcher == model.matcher
    np.testing.assert_array_equal(loaded.graph.weights, gm.fourier_basis(graph).weights)
    assert loaded.predict([exercise("squat"), exercise("side_kick")]).tolist() == [0, 5]


@pytest.mark.parametrize("form", ["basis", "networkx", "file"])
def test_a_loaded_model_refits_with_the_same_modes(cohort, tmp_path, form):
    graph, file = gm.skeleton_graph("natural"), tmp_path / "own.graphml"
    graph.graph["laplacian"] = "combinatorial"
    gm.spectral.write_graph(graph, file)
    given = {"basis": gm.fourier_basis(graph), "networkx": graph, "file": file}[form]
    model = gm.ActionRecognizer(graph=given).fit(cohort[0][:6], range(6))
    gm.save(model, tmp_path / "m.npz")
    file.unlink()
    again = clone(gm.load(tmp_path / "m.npz")).fit(cohort[0][:6], range(6))
    np.testing.assert_array_equal(again.predict_proba(cohort[0][6:8]), model.predict_proba(cohort[0][6:8]))


def test_a_large_training_set_keeps_examples_of_every_class(cohort, strangers, monkeypatch):
    monkeypatch.setattr(spectral_method, "MOST_EXAMPLES", 12)
    model = gm.ActionRecognizer().fit(cohort[0], cohort[1]["label"], cohort[1]["subject"])
    assert model.examples_["label"].value_counts().tolist() == [2] * 6
    assert model.score(strangers[0], strangers[1]["label"]) == 1


@pytest.mark.parametrize("preset", [None, PAPER])
def test_single_frames_and_constant_poses_work(preset):
    poses = [exercise(name).crop(1.2, 1.2) for name in ("squat", "arm_raise", "curl")]
    held = [pose.replace(positions=pose.positions.repeat(20, axis=0)) for pose in poses]
    assert gm.ActionRecognizer(preset=preset).fit(poses, [0, 1, 2]).predict(held).tolist() == [0, 1, 2]
    alike = gm.ActionRecognizer(preset=preset).fit([held[0]] * 2, [0, 1]).predict_proba(held[:1])
    np.testing.assert_allclose(alike, 0.5, atol=0.01)


def test_refusals(trained):
    model, squat = gm.ActionRecognizer(), exercise()
    for call, error, words in [
        (lambda: model.predict([squat]), NotFittedError, "not fitted"),
        (lambda: model.fit([], []), gm.MotionError, "No motions"),
        (lambda: model.fit([squat], [1, 2]), gm.MotionError, "as many labels"),
        (lambda: model.fit([squat] * 2, ["a", None]), gm.MotionError, "squat: has no label"),
        (lambda: trained.predict(["squat.c3d"]), TypeError, "gftmocap.read"),
        (lambda: gm.ActionRecognizer(preset="best").fit([squat], [1]), ValueError, "no preset"),
        (lambda: gm.ActionRecognizer(features="colour").fit([squat], [1]), ValueError, "features must"),
        (
            lambda: gm.ActionRecognizer(preset=PAPER).fit([squat], [1]).spot(squat),
            gm.MotionError,
            "cannot spot",
        ),
    ]:
        with pytest.raises(error, match=words):
            call()


@pytest.mark.parametrize("preset", [None, PAPER])
def test_every_misshapen_array_in_a_model_is_refused(cohort, preset):
    state = gm.ActionRecognizer(preset=preset).fit(cohort[0][:6], range(6)).to_state()
    holders = [state["method"], *(part for part in state["method"].values() if isinstance(part, dict))]
    holders += [holder["regression"] for holder in holders if "regression" in holder]
    arrays = [(holder, key) for holder in holders for key in holder if isinstance(holder[key], np.ndarray)]
    assert len(arrays) >= 5
    for holder, key in arrays:
        good = holder[key]
        for holder[key] in good[..., 1:], good[None], good * np.nan:
            with pytest.raises(ValueError, match=r"expected|labels"):
                gm.ActionRecognizer.from_state(state)
        holder[key] = good


@pytest.mark.parametrize("graph", [[1, 2], "some/file.graphml", None, {}])
def test_a_stored_graph_is_a_name_or_a_basis(trained, graph):
    state = trained.to_state()
    state["parameters"]["graph"] = graph
    with pytest.raises((ValueError, TypeError, KeyError)):
        gm.ActionRecognizer.from_state(state)


def test_any_number_may_stand_for_unknown_in_a_saved_model(cohort, tmp_path):
    gm.save(gm.ActionRecognizer(unknown=-1.0).fit(cohort[0][:2], [0.0, 1.0]), tmp_path / "model.npz")
    assert gm.load(tmp_path / "model.npz").predict([cohort[0][1], gm.synthetic.walk()]).tolist() == [1, -1]


def test_a_graph_of_ones_own_names_the_recording_that_it_cannot_adapt_to(cohort):
    model = gm.ActionRecognizer(graph=gm.skeleton_graph("natural")).fit(cohort[0][:2], [0, 1])
    with pytest.raises(gm.MotionError, match=r"synthetic squat: cannot be judged .* needs head"):
        model.predict([exercise("squat").select(LOWER_BODY_JOINTS)])


def test_search_ranks_the_same_exercise_first(cohort):
    motions, table = cohort
    ranked = gm.recognition.rank_clips(mirror(exercise("knee_lift")), motions, mirror=True)
    assert table["label"][ranked.index[:4]].tolist() == ["knee_lift"] * 4
    assert gm.recognition.rank_clips(motions[3], motions)["distance"].iloc[0] == pytest.approx(0, abs=1e-6)


def test_an_upper_body_without_hips_is_judged_on_its_arms(trained):
    upper = [joint for joint in gm.skeleton.STANDARD_JOINTS[:9] if joint != "pelvis"]
    table = trained.recognize([exercise(name).select(upper) for name in ("curl", "arm_raise")])
    assert table[["label", "known"]].to_numpy().tolist() == [["curl", True], ["arm_raise", True]]


@pytest.mark.parametrize(
    "model", [gm.ActionRecognizer(), gm.ActionRecognizer(preset=PAPER), gm.QualityScorer()]
)
def test_flat_and_solid_recordings_are_never_mixed(model):
    solid = [exercise("squat", amplitude=depth, noise_m=0.002) for depth in (0.6, 0.8, 1)]
    flat = solid[0].replace(positions=solid[0].positions * [1, 1, 0], name="video")
    with pytest.raises(gm.MotionError, match="video: is flat, and the others are 3D"):
        model.fit([*solid, flat], [0, 1, 2, 0])
    model.fit(solid, [0, 1, 2])
    if isinstance(model, gm.QualityScorer):
        assert "the examples are 3D" in model.table([flat])["note"][0]
    else:
        with pytest.raises(gm.MotionError, match="the examples are 3D"):
            model.predict([flat])
