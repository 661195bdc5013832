"""Factors, covariates and regression, against statsmodels and through the command."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import gftmocap as gm
from gftmocap.report.methods import methods_paragraph
from gftmocap.study import compare_groups
from gftmocap.study.permutation import _running_max


def people(n=26, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"subject": [f"s{i:02}" for i in range(n)], "group": ["c"] * 15 + ["p"] * (n - 15)})
    return table.assign(
        sex=np.where(np.arange(n) % 5 < 2, "f", "m"),
        site=np.take(["north", "south", "west"], np.arange(n) % 3),
        age=rng.uniform(20, 70, n),
        y=rng.normal(0, 1, n) * np.where(table.group == "p", 2, 1),
    )


def visits(*factors, seed=1):
    table = people()
    for factor in factors:
        table = table.merge(pd.DataFrame({factor: ["a", "b"]}), how="cross")
    noise = np.random.default_rng(seed).normal(size=(2, len(table)))
    return table.assign(y=table.y + noise[0], speed=noise[1])


def effects(table, **options):
    return compare_groups(table, ["y"], **options).tests.set_index("effect")


def agrees(row, formula, table, term, factor=1):
    fit = ols(formula, table).fit(cov_type="HC2")
    expected = factor * fit.params[term], np.sign(factor) * fit.tvalues[term]
    return (row.difference, row.t) == pytest.approx(expected)


def test_two_factors_between_subjects_with_covariates():
    table = people()
    tests = effects(table, by=["group", "sex"], covariate=["age", "site"])
    coded = table.assign(g=(table.group == "p") - 0.5, s=(table.sex == "m") - 0.5)
    assert list(tests.index) == ["group", "sex", "group × sex"]
    for effect, term in zip(tests.index, ("g", "s", "g:s"), strict=True):
        assert agrees(tests.loc[effect], "y ~ g * s + age + site", coded, term)
    plain = effects(table, by=["group", "sex"])
    np.testing.assert_allclose(plain.mean_group - plain.mean_baseline, plain.difference)


@pytest.mark.parametrize("by", [["group", "visit"], ["visit", "group"]])
def test_group_by_visit(by):
    table = visits("visit")
    wide = table.pivot(index="subject", columns="visit", values=["y", "speed"]).reset_index(drop=True)
    own = people().assign(
        mean=wide.y.mean(axis=1), change=wide.y.b - wide.y.a, dv=wide.speed.b - wide.speed.a
    )
    own["g"], both = (own.group == "p") - 0.5, " × ".join(by)
    tests = effects(table.sample(frac=1, random_state=0).sort_values(["group", "visit"]), by=by)
    assert agrees(tests.loc["group"], "mean ~ g", own, "g")
    assert agrees(tests.loc["visit"], "change ~ g", own, "Intercept")
    assert agrees(tests.loc[both], "change ~ g", own, "g")
    assert list(tests.loc[both, ["baseline", "group"]]) == ["b − a in c", "b − a in p"]
    held = effects(table, by=by, covariate=["age", "speed"])
    assert agrees(held.loc[both], "change ~ g + age + dv", own, "g")
    assert agrees(held.loc["visit"], "change ~ g + dv", own, "Intercept")


def test_two_factors_within_subjects_agree_with_a_repeated_measures_anova():
    from statsmodels.stats.anova import AnovaRM

    table = visits("visit", "shoes")
    anova = AnovaRM(table, "y", "subject", ["visit", "shoes"]).fit().anova_table
    tests = effects(table, by=["visit", "shoes"])
    np.testing.assert_allclose(tests.t**2, anova["F Value"])
    np.testing.assert_allclose(tests.p, anova["Pr > F"])


def test_a_crossover_frees_the_treatment_of_the_period():
    table = visits("drug")
    table["period"] = np.where((table.drug == "a") == (table.group == "c"), "first", "second")
    table["y"] += 5 * (table.period == "second")
    fit = ols("y ~ drug + period + subject", table).fit()
    assert effects(table, by=["drug", "period"]).difference["drug"] == pytest.approx(fit.params["drug[T.b]"])


def test_a_missed_visit_sets_its_subject_aside_by_name():
    table = visits("visit").drop(index=3)
    result = compare_groups(table, ["y"], by=["group", "visit"])
    complete = compare_groups(table[table.subject != "s01"], ["y"], by=["group", "visit"])
    np.testing.assert_allclose(result.tests.t, complete.tests.t)
    assert [note.endswith("s01.") for note in result.notes] == [True] * 3


def test_regression_holds_groups_and_covariates_constant():
    table = people()
    assert agrees(effects(table, by=None, against="age").loc["age"], "y ~ age", table, "age")
    row = effects(table, against="age", covariate="sex").loc["age"]
    assert agrees(row, "y ~ age + group + sex", table, "age")
    assert row.design == "regression"
    assert effects(table.assign(y=table.y + 0.2 * table.age), by=None, against="age").significant.all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"by": ["group", "sex", "site"]}, "two factors at most"),
        ({}, {"against": "sex"}, "sex must hold numbers"),
        ({"age": ["41 y", *range(25)]}, {"covariate": "age"}, "age must hold numbers, but has '41 y'"),
        ({}, {"covariate": "group"}, "but only one"),
    ],
)
def test_designs_that_make_no_sense_are_refused(change, options, message):
    with pytest.raises(gm.MotionError, match=message):
        effects(people().assign(**change), **options)


def test_a_covariate_that_is_the_group_in_disguise_is_named():
    table = people()
    result = compare_groups(table.assign(lab=table.group), ["y"], covariate="lab")
    assert result.tests.p.isna().all()
    assert "cannot be told from that of lab" in result.notes[0]


@pytest.mark.parametrize("rows", [1, 7, 16, 103])
def test_the_running_maximum_is_numpys(rows):
    scores = np.random.default_rng(rows).normal(size=(rows, 5))
    np.testing.assert_array_equal(_running_max(scores.copy()), np.maximum.accumulate(scores))


@pytest.fixture(scope="module")
def trial():
    """Six controls and six patients, twice. Only the patients' strides grow, and all shrink with age."""
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"subject": np.repeat(range(12), 2), "group": np.repeat(["patient", "control"], 12)})
    table = table.assign(
        visit=["pre", "post"] * 12, age=np.repeat(rng.permutation(np.arange(20.0, 80, 5)), 2)
    )
    grown = (table.group == "patient") & (table.visit == "post")
    lengths = 1.7 - 0.01 * table.age + 0.1 * grown + rng.normal(0, 0.01, 24)
    motions = [
        gm.synthetic.walk(stride_length_m=length, duration_s=3, rate=40, noise_m=0.001, random_state=seed)
        for seed, length in enumerate(lengths)
    ]
    return motions, table.assign(
        path=[f"{i}.npz" for i in range(24)], age=table.age.where(table.visit == "pre")
    )


def test_the_command_finds_the_interaction(cli, trial, tmp_path, monkeypatch):
    monkeypatch.setattr("gftmocap.report.page.svg_bytes", lambda _: b"")
    for motion, path in zip(trial[0], trial[1].path, strict=True):
        gm.write(motion, tmp_path / path)
    trial[1].to_csv(tmp_path / "m.csv", index=False)
    options = ["--by", "group", "--by", "visit", "--covariate", "age", "--primary", "speed_m_s", "-o", "out"]
    assert cli("study", "m.csv", *options).status == 0
    tests = pd.read_csv(tmp_path / "out/tests.csv").dropna(subset="p_adjusted").set_index("effect")
    assert list(tests.measure) == ["speed_m_s"] * 3
    assert tests.significant["group × visit"]
    assert tests.group["group × visit"] == "post − pre in patient"
    subjects = pd.read_csv(tmp_path / "out/subjects.csv")
    assert list(subjects.group.unique()) == ["control, pre", "control, post", "patient, pre", "patient, post"]
    assert subjects[["manifest_group", "visit", "age"]].notna().all(axis=None)


def test_a_number_to_group_by_is_regressed_on(trial):
    study = gm.run_study(gm.io.Recordings(trial[0][::2], trial[1][::2]), by="age")
    assert study.groups == ("all",)
    speed = study.tests.set_index("measure").loc["speed_m_s"]
    assert speed.significant
    assert speed.difference == pytest.approx(np.polyfit(study.subjects.age, study.subjects.speed_m_s, 1)[0])
    assert "for each unit of age" in study.findings[0]
    assert "regressed on age" in methods_paragraph(study)
    assert study.participants.set_index("")["all"]["group"] == "6 control, 6 patient"
    assert gm.plots.plot_study_measures(study).axes[0].get_xlabel() == "age"


def test_markers_and_joint_centres_get_one_definition_of_angles(corpus):
    marked = gm.read(corpus / "gait_lab/pace/2014001_C4_05.c3d")
    bare = gm.Motion(marked.positions, marked.joints, marked.rate, events=marked.annotations)
    assert gm.analyse_gait(marked).angle_definition.name != gm.analyse_gait(bare).angle_definition.name
    study = gm.run_study(gm.io.Recordings([marked, bare], pd.DataFrame({"path": ["a", "b"]})))
    assert study.trials.hip_flexion_deg[0] == pytest.approx(study.trials.hip_flexion_deg[1], abs=0.5)
    assert "Kinematics are angles from joint centres" in methods_paragraph(study)
    assert "left_ankle_dorsiflexion_deg" in set(study.waveforms.waveform)


def test_a_group_that_turns_is_measured_in_its_turns(corpus):
    study = gm.run_study(gm.read_manifest(corpus / "gait_lab/children/manifest.csv")[:4], by="condition")
    assert [kind.split(",")[0] for kind in study.trials.cycles] == ["straight", "turning"] * 2
    assert "Turning cycles were used in turn" in methods_paragraph(study)
    assert any("in its turns" in caveat for caveat in study.caveats)


def test_groups_that_both_turn_now_and_then_are_measured_alike(corpus):
    cohort = gm.read_many(gm.read_manifest(corpus / "gait_lab/children/manifest.csv")[1:6])
    assert list(cohort.table.condition) == ["turn", "straight"] * 2 + ["turn"]
    study = gm.run_study(gm.io.Recordings(cohort.motions, cohort.table.assign(g=list("aaabb"))), by="g")
    assert set(study.trials.cycles) <= {"straight", ""}


def test_shares_are_tested_where_one_group_has_no_scale():
    walks, table = gm.synthetic.walking_cohort(n_subjects=4, n_trials=1)
    unscaled = table.group == table.group[0]
    walks = [walk.replace(lacks=["scale"] * lacks) for walk, lacks in zip(walks, unscaled, strict=True)]
    tests = gm.run_study(gm.io.Recordings(walks, table), by="group").tests.dropna(subset="p")
    assert "kinetic3_share" in set(tests.measure)


def test_a_study_of_side_views_has_a_report(tmp_path):
    walks, table = gm.synthetic.walking_cohort(n_subjects=3, n_trials=1)
    ways = [np.ptp(walk.joint("pelvis"), axis=0)[[0, 2]].argmax() * 2 for walk in walks]
    views = [
        gm.from_array(walk.positions[..., [way, 1]], walk.joints, walk.rate, unit="m")
        for walk, way in zip(walks, ways, strict=True)
    ]
    study = gm.run_study(gm.io.Recordings(views, table), by="group")
    assert study.harmonics.groupby("subject").share.sum().tolist() == pytest.approx([1] * 6, abs=1e-3)
    assert study.harmonics.asymmetry.isna().all()
    gm.report.write_study(study, tmp_path)
    assert {path.stem for path in tmp_path.glob("*.svg")} & {"harmonics", "asymmetry"} == {"harmonics"}


def test_a_primary_measure_is_named_exactly_or_by_its_key(trial):
    recordings = gm.io.Recordings(trial[0][:2], trial[1][:2])
    assert gm.run_study(recordings, primary="legs_against_each_other").settings["primary"] == [
        "kinetic3_j_kg"
    ]
    with pytest.raises(gm.MotionError, match="Did you mean speed_m_s"):
        gm.run_study(recordings, primary="speed_ms")
