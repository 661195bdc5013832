import networkx as nx
import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gftmocap as gm
from gftmocap import spectral
from gftmocap.skeleton import LOWER_BODY_JOINTS, STANDARD_JOINTS
from gftmocap.spectral.fitting.learned_graph import graph_from_moments
from gftmocap.spectral.signals import whole_signal

MOTIONS, TABLE = gm.synthetic.exercise_cohort(n_subjects=3, n_trials=1)
WALKS, WALKERS = gm.synthetic.walking_cohort(n_subjects=2, limp=0.4)


@pytest.fixture(scope="module")
def comparison():
    return gm.compare_bases(MOTIONS, groups=TABLE["subject"], labels=TABLE["label"], graphs=["natural"])


def unit_signal(motion, **options):
    defaults = {"signal": "velocity", "relative": True, "cutoff_hz": 6.0}
    values = whole_signal(motion, STANDARD_JOINTS, **defaults | options)
    return values / np.linalg.norm(values)


def test_a_graph_is_recovered_from_the_covariance_that_it_generates():
    truth = gm.skeleton_graph("contralateral", weights={("neck", "pelvis"): 4, ("head", "neck"): 0.5})
    covariance = np.linalg.pinv(nx.laplacian_matrix(truth).toarray())
    learned = graph_from_moments(covariance, STANDARD_JOINTS, penalty=1e-9)
    np.testing.assert_allclose(4 * nx.to_numpy_array(learned), nx.to_numpy_array(truth), atol=2e-3)


def test_a_learned_graph_is_sparse_and_symmetric_and_survives_a_file(tmp_path):
    graph = spectral.learn_graph(WALKS, groups=WALKERS["subject"])
    basis = gm.fourier_basis(graph)
    assert graph.has_edge("left_knee", "left_ankle")
    assert not graph.has_edge("left_ankle", "right_ankle")
    assert (basis.laplacian, sorted(basis.parity)) == ("combinatorial", [-1] * 6 + [1] * 9)
    spectral.write_graph(graph, tmp_path / "gelernt-ü.graphml")
    np.testing.assert_allclose(spectral.resolve_basis(tmp_path / "gelernt-ü.graphml").vectors, basis.vectors)
    scaled = [walk.replace(positions=1000 * walk.positions).select(walk.joints[::-1]) for walk in WALKS]
    np.testing.assert_allclose(
        gm.fourier_basis(spectral.learn_graph(scaled)).weights, basis.weights, atol=1e-4
    )


def test_symmetric_pca_is_pca_of_the_movements_and_their_mirror_images():
    symmetric = spectral.pca_basis(WALKS, symmetric=True)
    doubled = spectral.pca_basis(WALKS + [gm.preprocess.mirror(walk) for walk in WALKS])
    np.testing.assert_allclose(symmetric.vectors[:, :6], doubled.vectors[:, :6], atol=1e-8)
    assert symmetric.parity.all()
    assert not spectral.pca_basis(WALKS).parity.any()
    with pytest.raises(gm.MotionError, match="not a graph's basis"):
        symmetric.to_pygsp()


def test_explained_variance_is_scikit_learns_on_the_unseen_subject(comparison):
    each = gm.compare_bases(MOTIONS, groups=TABLE["subject"], tests="variance", per_subject=True)
    signals = [unit_signal(motion) for motion in MOTIONS]
    layouts = {"PCA": lambda x: x.transpose(0, 2, 1).reshape(-1, 15), "pose PCA": lambda x: x.reshape(-1, 45)}
    for (name, rows), count in zip(layouts.items(), (2, 6), strict=True):
        expected = []
        for subject in TABLE["subject"].unique():
            own, others = (
                np.concatenate([rows(signals[i]) for i in TABLE.index[(TABLE["subject"] == subject) == side]])
                for side in (True, False)
            )
            fitted = TruncatedSVD(count, algorithm="arpack", random_state=0).fit(others)
            expected.append(np.sum(fitted.transform(own) ** 2) / np.sum(own**2))
        np.testing.assert_allclose(each.query(f"basis == {name!r} and n_modes == 2")["value"], expected)
        row = comparison.query("measure == 'explained_variance' and basis == @name and n_modes == 2").iloc[0]
        low, high = stats.ttest_1samp(expected, 0).confidence_interval()
        assert row[["value", "low", "high"]].tolist() == pytest.approx([np.mean(expected), low, min(high, 1)])


def test_graph_rows_equal_the_single_recording_functions():
    table = gm.compare_bases(WALKS[:1], groups=["a"], tests=["variance", "reconstruction"], cutoff_hz=None)
    rows = table.query("basis == 'natural' and ranking == 'frequency' and n_modes == 4")["value"]
    shares = gm.energy_spectrum(WALKS[0], cutoff_hz=None)["share"]
    error_mm = spectral.reconstruct(WALKS[0], n_modes=4, ranking="frequency").error_mm
    assert rows.tolist() == pytest.approx([shares[:4].sum(), error_mm])


def test_nothing_of_the_tested_subject_reaches_training():
    """Each person moves one joint that nobody else does, so no fitted basis can know them."""
    motions = []
    for joint in (0, 5, 11):
        positions = np.repeat(WALKS[0].positions[:1], 60, axis=0)
        positions[:, joint, 1] += 0.1 * np.sin(np.arange(60) / 5)
        motions += [WALKS[0].replace(positions=positions)] * 2
    table = gm.compare_bases(motions, groups=list("aabbcc"), labels=list("xyxyxy"), graphs=[], n_modes=1)
    summary = spectral.comparison_summary(table).set_index("basis").loc["PCA"]
    assert summary[["explained_variance", "stability", "transfer", "few_subjects"]].max() < 1e-9


def test_every_test_reports(comparison):
    summary = spectral.comparison_summary(comparison).set_index("basis")
    assert summary.index.tolist() == [
        *("natural", "shuffled", "learned", "symmetric PCA", "PCA", "pose PCA"),
        *("kinetic", "kinetic, shuffled", "mass-weighted PCA"),
    ]
    assert summary.shape == (9, 10)
    assert summary.loc["natural", "symm"] == pytest.approx(5.4240, abs=1e-4)
    assert (summary["accuracy"][:6] > 0.9).all()
    assert summary.loc["PCA", "transfer"] < summary.loc["PCA", "explained_variance"]
    assert summary.loc["PCA", "noisy_training"] < summary.loc["PCA", "explained_variance"]
    fixed = comparison.query("ranking == 'frequency' and basis == 'natural' and n_modes == 5")
    assert fixed.query("measure == 'stability'")["value"].item() == pytest.approx(1)
    assert (
        np.ptp(fixed.query("measure in ('explained_variance', 'noisy_training', 'few_subjects')")["value"])
        < 1e-12
    )
    assert set(comparison.query("measure == 'transfer_from'")["condition"]) == set(TABLE["label"])
    assert set(comparison["held_out"]) == {"subject"}


def test_the_added_noise_does_not_hang_on_the_order_of_recordings_or_on_rounding():
    nudged = [walk.replace(positions=walk.positions * (1 + 1e-14)) for walk in WALKS[:2]]
    tables = [gm.compare_bases(walks, graphs=[], tests="noise") for walks in (WALKS[:2], nudged[::-1])]
    np.testing.assert_allclose(tables[0]["value"], tables[1]["value"], atol=1e-4)


def test_one_subject_is_called_in_sample(caplog):
    table = gm.compare_bases(WALKS[:2], groups=["a", "a"], labels=["x", "x"])
    assert set(table["held_out"]) == {"nothing"}
    assert "in-sample" in caplog.text
    assert "in-sample" in spectral.comparison_caption(table)
    assert table["low"].isna().all()
    assert not {"stability", "few_subjects", "transfer", "accuracy"} & set(table["measure"])


def test_without_subjects_no_person_is_split_and_unusable_recordings_are_named():
    still = WALKS[0].replace(positions=WALKS[0].positions[[0] * 9], name="statue")
    lower = [walk.select(LOWER_BODY_JOINTS) for walk in (*WALKS, still)]
    table = gm.compare_bases(lower, tests=["symm"])
    *guessed, none = table.attrs["subjects"]
    assert (guessed[::2], none) == (guessed[1::2], None)
    assert len(set(guessed)) > 1
    assert set(table["held_out"]) == {"build"}
    assert table.attrs["left_out"] == ("statue: nothing moves in it, so it has no spectrum.",)
    assert "bilateral" not in set(table["basis"])


def test_fits_leave_out_the_same_recordings_as_the_comparison(caplog):
    hips = WALKS[0].select(["pelvis", "left_hip", "right_hip"]).replace(name="hips")
    static = gm.synthetic.exercise(amplitude=0, noise_m=0.0005).replace(name="static")
    motions, groups = [hips, *WALKS, static], ["x", *WALKERS["subject"], "y"]
    table = gm.compare_bases(motions, groups=groups, graphs=[], tests="symm")
    assert [reason[:14] for reason in table.attrs["left_out"]] == ["hips: lacks le", "static: hardly"]
    caplog.clear()
    fitted = spectral.pca_basis(motions, groups=groups)
    assert caplog.messages == [f"Left out: {reason}" for reason in table.attrs["left_out"]]
    np.testing.assert_array_equal(
        fitted.vectors, spectral.pca_basis(WALKS, groups=WALKERS["subject"]).vectors
    )
    assert fitted.loadings.set_index("joint").loc["left_knee", "mode2"] == fitted.vectors[10, 1]
    with pytest.raises(TypeError, match="loadings"):
        spectral.write_graph(fitted, "pca.graphml")
    labelled = gm.compare_bases(motions[-3:], labels=["walk", "walk", "stand"], graphs=[], tests="symm")
    assert not labelled.attrs["left_out"]


def test_own_graphs_set_the_joints_and_keep_their_names_apart():
    own = gm.skeleton_graph(joints=[*LOWER_BODY_JOINTS, "left_toe", "right_toe"])
    table = gm.compare_bases(WALKS, groups=WALKERS["subject"], graphs=["natural", own], tests=["variance"])
    assert table["basis"].unique()[:2].tolist() == ["natural", "natural 2"]
    assert table["n_modes"].max() == 9


def test_wavering_limb_lengths_tell_nobody_apart():
    noisy = [gm.synthetic.walk(height_m=height, duration_s=1, noise_m=0.03) for height in (1.6, 2.4)]
    table = gm.compare_bases(noisy, tests=["symm"])
    assert set(table["held_out"]) == {"nothing"}
    assert "Name the subjects" in table.attrs["notes"][0]


def test_subjects_from_paths():
    paths = ["lab/ann/P01_a.c3d", "lab/bob/P02_a.c3d"]
    assert spectral.subjects_from_paths(paths, r"P(\d+)") == ["01", "02"]
    assert spectral.subjects_from_paths(paths, r"P\d+") == ["P01", "P02"]
    assert [name[-3:] for name in spectral.subjects_from_paths(paths, "folder")] == ["ann", "bob"]


@pytest.mark.parametrize(
    "transformer",
    [
        spectral.FourierCoefficients(n_modes=4),
        spectral.FourierCoefficients("learned", signal="pose"),
        spectral.PCACoefficients(n_modes=4),
        spectral.PCACoefficients("pose", n_modes=4),
        spectral.SpectralSummary(),
    ],
)
def test_transformers_recognise_unseen_subjects_in_a_pipeline(transformer):
    pipeline = make_pipeline(transformer, StandardScaler(), RidgeClassifier())
    scores = cross_val_score(pipeline, MOTIONS, TABLE["label"], groups=TABLE["subject"], cv=GroupKFold(3))
    assert scores.mean() > 0.9
    table = transformer.set_output(transform="pandas").fit_transform(MOTIONS)
    assert table.columns.is_unique
    assert table.notna().all(axis=None)


def test_descriptors_are_the_coefficients_a_row_a_frame():
    walk = gm.synthetic.walk(treadmill=True, duration_s=2)
    fitted = spectral.FourierCoefficients(n_modes=1, cutoff_hz=None).fit([walk])
    assert fitted.descriptor_names_ == ["mode4_lateral", "mode4_vertical", "mode4_forward"]
    expected = np.gradient(fitted.basis_.transform(walk)[:, 3], 1 / walk.rate, axis=0)
    np.testing.assert_allclose(fitted.descriptors(walk), expected, atol=1e-9)
    positions = walk.positions.copy()
    positions[:4, 0] = positions[50:53, 0] = np.nan
    assert np.isfinite(fitted.transform([walk.replace(positions=positions)])).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gm.compare_bases([]), "No motions"),
        (lambda: gm.compare_bases(WALKS, groups=["a"]), "8 motions need as many subjects"),
        (lambda: gm.compare_bases(WALKS[:2], groups=["a", None]), "walk2: has no subject"),
        (lambda: gm.compare_bases(WALKS, tests=["speed"]), "some of variance"),
        (lambda: gm.compare_bases(WALKS[:1], tests=["accuracy"]), "two or more labels"),
        (lambda: gm.compare_bases(WALKS, n_modes=16), "modes 1 to 15"),
        (
            lambda: gm.compare_bases(WALKS, graphs=[gm.skeleton_graph(), nx.Graph([("head", "neck")])]),
            "same joints",
        ),
        (lambda: spectral.learn_graph([]), "No motions"),
        (lambda: spectral.learn_graph(WALKS, penalty=0), "penalty"),
        (lambda: spectral.pca_basis([WALKS[0].crop(0, 0)], signal="pose"), "nothing moves"),
        (lambda: spectral.PCACoefficients(signal="pose").fit(WALKS[0].crop(0, 0)), "Nothing moves"),
        (lambda: spectral.PCACoefficients("kernel").fit(WALKS), "kind"),
        (lambda: spectral.FourierCoefficients().fit_transform([WALKS[0].crop(0, 0)]), "needs 2 frames"),
        (lambda: spectral.subjects_from_paths(["a.c3d"], "P0"), "finds no subject"),
        (lambda: spectral.subjects_from_paths(["a.c3d"], "("), "regular expression"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(gm.MotionError, match=message):
        call()


def test_one_motion_is_a_list_of_one_and_a_path_is_told_to_be_read():
    walk = gm.synthetic.walk()
    fitted = gm.spectral.SpectralSummary().fit(walk)
    np.testing.assert_array_equal(fitted.transform(walk), fitted.transform([walk]))
    for function in (gm.energy_spectrum, gm.compare_bases, gm.spectral.learn_graph, fitted.transform):
        for wrong in ("walk.c3d", walk.positions):
            with pytest.raises(TypeError, match=r"gftmocap\.read"):
                function(wrong)
    with pytest.raises(gm.MotionError, match="No motions"):
        fitted.transform([])


def test_anatomy_beats_shuffled_joints_by_a_paired_interval():
    from scipy.stats import ttest_rel

    walks, walkers = gm.synthetic.walking_cohort(n_subjects=3)
    each = gm.compare_bases(
        walks, groups=walkers["subject"], graphs=["natural"], tests=["variance", "kinetic"], per_subject=True
    )
    found = spectral.comparison_differences(each).set_index(["measure", "basis"])
    for measure, *pair in (
        ("explained_variance", "natural", "shuffled"),
        ("kinetic_energy", "kinetic", "kinetic, shuffled"),
    ):
        rows = each[(each["measure"] == measure) & (each["ranking"] == "energy") & (each["n_modes"] == 5)]
        interval = ttest_rel(
            *(rows.loc[rows["basis"] == name, "value"] for name in pair)
        ).confidence_interval()
        assert found.loc[(measure, pair[0]), ["low", "high"]].tolist() == pytest.approx(list(interval))
        assert interval.low > 0


def test_pose_pcas_gap_error_is_that_of_a_regression_on_the_other_joints(monkeypatch):
    monkeypatch.setattr("gftmocap.spectral.comparison.scoring._FLOOR", 1e-12)
    walk = gm.synthetic.walk(noise_m=0.005)
    table = gm.compare_bases([walk], graphs=["natural"], tests="gaps").set_index("basis")["value"]
    poses = whole_signal(walk, STANDARD_JOINTS, signal="pose", relative=True, cutoff_hz=6.0)
    squares = []
    for joint in (j for j, name in enumerate(STANDARD_JOINTS) if name != "pelvis"):
        others = np.delete(poses, joint, axis=1).reshape(len(poses), -1)
        residuals = poses[:, joint] - others @ np.linalg.lstsq(others, poses[:, joint])[0]
        squares.append(np.mean(np.sum(residuals**2, axis=1)))
    assert table["pose PCA"] == pytest.approx(1000 * np.sqrt(np.mean(squares)), rel=1e-3)
