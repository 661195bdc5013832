import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gftmocap as gm
from gftmocap.archive import read_archive, write_archive
from gftmocap.gait.norm.bands import Band, detectable_change
from gftmocap.gait.norm.scores import PROFILE
from gftmocap.skeleton import LOWER_BODY_JOINTS


@pytest.fixture(scope="module")
def cohort():
    motions, table = gm.synthetic.walking_cohort(n_subjects=10, limp=0.4)
    return [motion.crop(0, 3.5) for motion in motions[:24]], table[:24]


@pytest.fixture(scope="module")
def norm(cohort):
    return gm.GaitNorm().fit(cohort[0][:20], groups=cohort[1]["subject"][:20])


def test_the_band_is_the_textbook_prediction_interval():
    rng = np.random.default_rng(0)
    speeds = rng.uniform(0.3, 0.6, 12)
    values = 3 * speeds + rng.normal(size=12)
    band = Band(np.tile(values[:, None], (2, 1, 2)), np.arange(12), speeds, [True, False])
    expected, _, _, high = band.predict(np.ones((1, 2), dtype=bool), np.array([0.5]))
    line = stats.linregress(speeds - 0.5, values)
    residuals = values - line.intercept - line.slope * (speeds - 0.5)
    error = np.sqrt(residuals @ residuals / 10 + line.intercept_stderr**2)
    assert expected == pytest.approx([line.intercept, values.mean()])
    plain = stats.t.ppf(0.975, 11) * values.std(ddof=1) * np.sqrt(1 + 1 / 12)
    assert high - expected == pytest.approx([stats.t.ppf(0.975, 10) * error, plain])
    others = stats.linregress(speeds[1:], values[1:])
    assert band.left_out[0, 0, 0] == pytest.approx(values[0] - others.intercept - others.slope * speeds[0])


@pytest.mark.parametrize("trials", [1, 4])
def test_the_band_holds_95_percent_whatever_the_number_of_trials(trials):
    rng, columns = np.random.default_rng(0), 20_000
    subjects = np.repeat(np.arange(12), 4)
    values = rng.normal(size=(12, columns))[subjects] + 2 * rng.normal(size=(48, columns))
    new = rng.normal(size=columns) + 2 * rng.normal(size=(trials, columns))
    band = Band(np.array([values, values]), subjects, np.zeros(48), False)
    _, _, low, high = band.predict(np.isfinite(new), np.zeros(trials))
    assert 0.945 < np.mean((low < new.mean(axis=0)) & (new.mean(axis=0) < high)) < 0.975


def test_a_detectable_change_is_where_students_test_turns():
    before, after = np.array([[1.0], [1.4], [0.9]]), np.array([[2.0], [2.3]])
    after += before.mean() - after.mean() + detectable_change(before, after)
    assert stats.ttest_ind(before, after).pvalue == pytest.approx(0.05)
    assert np.isnan(detectable_change(before[:1], after[:1]))


def test_a_limp_is_outside_and_its_going_is_a_change(cohort, norm):
    motions = cohort[0]
    limp = norm.compare(motions[20:22])
    measures = limp.measures.set_index("measure")
    assert set(measures.index) <= set(gm.gait.measure_table()["measure"])
    assert measures.loc[["asymmetry", "left_knee_range_deg"], "outside"].all()
    assert measures.loc["left_knee_range_deg", "z"] < -3 < measures.loc["right_knee_range_deg", "z"]
    profile = limp.profile.set_index("measure")["value"]
    assert profile["left_gps"] > 1.5 * profile["right_gps"]
    assert limp.spectrum.nlargest(1, "z")["outside"].all()
    assert limp.deviation_index < 90
    assert limp.spectrum["share"][1:].sum() == pytest.approx(1)
    assert "legs_against_each_other" in set(limp.kinetic.query("outside")["measure"])
    mended = norm.compare(motions[:2], before=motions[20:22]).measures.set_index("measure")
    assert mended.loc["left_knee_range_deg", "changed"]
    assert not norm.compare(motions[:2], before=motions[1::-1]).measures["changed"].any()


def test_the_profile_score_is_the_rms_difference_of_the_curves(cohort, norm):
    result = norm.compare(cohort[0][20])
    curves = result.curves[result.curves["curve"].str.removesuffix("_deg").isin(PROFILE)]
    weights = np.where(curves["curve"].str.startswith("pelvis"), 0.5, 1)
    squares = (curves["value"] - curves["expected"]) ** 2
    assert result.gps == pytest.approx(np.sqrt(np.average(squares, weights=weights)))


def test_a_mirror_swaps_every_result(cohort, norm):
    trials = cohort[0][20:22]
    one, other = norm.compare(trials), norm.compare([gm.preprocess.mirror(m) for m in trials])
    for name in ("measures", "profile", "kinetic", "spectrum"):
        own, mirrored = (result.tables()[name].set_index("measure") for result in (one, other))
        mirrored.index = [
            re.sub("^left|^right", lambda m: {"l": "right", "r": "left"}[m[0][0]], k) for k in mirrored.index
        ]
        signs = np.where(own.index.str.endswith("_si_pct"), -1, 1)
        np.testing.assert_allclose(mirrored.loc[own.index, "z"] * signs, own["z"], atol=1e-6)


def test_a_saved_norm_gives_the_same_and_names_nobody(cohort, norm, tmp_path):
    gm.save(norm, path := tmp_path / "norm.npz")
    assert b"s01" not in path.read_bytes()
    loaded = gm.load(path).compare(cohort[0][20])
    for name, table in norm.compare(cohort[0][20]).tables().items():
        pd.testing.assert_frame_equal(loaded.tables()[name], table)
    version, stored = read_archive(path, "model", 99)
    for key, value in [("subjects", [0, 1]), ("joints", ["head"]), ("system", {}), ("curves", {"x": [1]})]:
        write_archive(path, "model", version, stored | {"state": stored["state"] | {key: value}})
        with pytest.raises(gm.MotionError, match="damaged"):
            gm.load(path)


def test_another_kind_of_system_is_refused_or_flagged(cohort, norm):
    motion = cohort[0][0]
    assert norm.compare(motion).warnings == ()
    for other in (motion.replace(format="Kinect v2"), gm.synthetic.walk(treadmill=True)):
        assert "another kind of system" in norm.compare(other).warnings[0]
    with pytest.raises(gm.MotionError, match=r"another kind of system.*against the trunk"):
        norm.compare(motion.select(LOWER_BODY_JOINTS))
    armless = norm.compare(motion.select(joint for joint in motion.joints if "wrist" not in joint))
    assert (len(armless.spectrum), len(armless.kinetic)) == (0, 0)
    assert "asymmetry" not in set(armless.measures["measure"])
    assert "joints are missing" in armless.warnings[0]
    gm.report.norm_page(armless)


def test_few_controls_are_not_matched_and_too_few_are_refused(cohort):
    motions = cohort[0]
    few = gm.GaitNorm().fit([*motions[:6:2], motions[0].crop(0, 0.5)])
    assert (few.n_subjects_, few.matched_, len(few.left_out_)) == (3, False, 1)
    with pytest.raises(gm.MotionError, match="at least 3 people"):
        gm.GaitNorm().fit(motions[:3], groups=["a", "a", "b"])
    with pytest.raises(gm.MotionError, match="None of the trials has a valid gait cycle"):
        few.compare(motions[0].crop(0, 0.5))


def test_the_commands_go_from_a_manifest_to_the_page(cohort, cli, tmp_path):
    names = [f"{i}.npz" for i in (0, 2, 4, 6, 20, 21, 22, 23)]
    for name in names:
        gm.write(cohort[0][int(name[:-4])], name)
    pd.DataFrame({"path": names[:4], "subject": list("abcd")}).to_csv("controls.csv", index=False)
    assert cli("norm", "controls.csv", "--json").json["n_subjects"] == 4
    result = cli("gait", *names[4:6], "--before", *names[6:], "--norm", "gftmocap-norm", "--json").json
    assert [trial["session"] for trial in result["trials"]] == ["now", "now", "before", "before"]
    assert "MDC" in (tmp_path / result["report"]).read_text(encoding="utf-8")
    for words, message in [
        (("gait", "controls.csv", "--norm", "gftmocap-norm"), "for one person"),
        (("gait", names[4], "--norm", "gftmocap-norm", "--events", "detected"), "built with --events auto"),
        (("gait", names[4], "--before", names[5]), "needs --norm"),
        (("gait", *names[4:6]), "several trials"),
        (("recognize", "gftmocap-norm/norm.npz", names[4]), "is a gait norm"),
        (("norm", "controls.csv", "-o", names[0]), "exists and is not a norm"),
    ]:
        run = cli(*words)
        assert (run.status, message in run.err) == (2, True), run.err


def test_a_stored_norm_of_each_version_still_answers():
    norm = gm.load(Path(__file__).parents[2] / "data/norm_v2.npz")
    result = norm.compare(gm.synthetic.walk(duration_s=4, stride_time_s=1.3))
    row = result.measures.set_index("measure").loc["stride_time_s"]
    assert [row["expected"], row["z"]] == pytest.approx([1.1, 2])
    assert (len(result.spectrum), len(result.kinetic)) == (8, 7)


def test_copies_of_a_walk_are_not_several_controls(cohort):
    with pytest.raises(gm.MotionError, match="people with a valid cycle, not 2"):
        gm.GaitNorm().fit(cohort[0][:2] * 6, groups=range(12))
