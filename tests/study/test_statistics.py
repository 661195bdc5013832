from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gftmocap as gm
from gftmocap.study import compare_groups, explained_by_groups, reliability


def cohort(groups, *, paired=False, **columns):
    """A table from one array of (subjects, measures) for each group."""
    parts = [
        pd.DataFrame(np.reshape(values, (len(values), -1)))
        .add_prefix("m")
        .assign(group=name, subject=[f"{'' if paired else name}{i}" for i in range(len(values))])
        for name, values in groups.items()
    ]
    return pd.concat(parts, ignore_index=True).assign(**columns)


def only_test(table, **options):
    return compare_groups(table, ["m0"], **options).tests.iloc[0]


def test_independent_groups_get_welchs_test_and_hedges_g():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0, 1, 9), rng.normal(1.5, 2, 14)
    row, welch = only_test(cohort({"a": a, "b": b})), stats.ttest_ind(b, a, equal_var=False)
    assert row.design == "independent"
    assert [row.t, row.df, row.p] == pytest.approx([welch.statistic, welch.df, welch.pvalue])
    assert (row.difference_low, row.difference_high) == pytest.approx(tuple(welch.confidence_interval()))
    pooled = np.sqrt((8 * a.var(ddof=1) + 13 * b.var(ddof=1)) / 21)
    assert row.hedges_g == pytest.approx((b.mean() - a.mean()) / pooled * (1 - 3 / 83))


def test_paired_groups_get_the_paired_test_and_the_exact_sign_flip_p():
    rng = np.random.default_rng(1)
    a = rng.normal(0, 5, 8)
    b = a + rng.normal(0.7, 1, 8)
    row = only_test(cohort({"a": a, "b": b}, paired=True))
    assert row.design == "paired"
    assert row.p == pytest.approx(stats.ttest_rel(b, a).pvalue)
    sums = np.abs(np.array(list(product([1, -1], repeat=8))) @ (b - a))
    assert row.p_adjusted == pytest.approx(np.mean(sums >= sums[0] - 1e-12))


@pytest.mark.parametrize(("seed", "spread"), [(2, 0.3), (5, 4), (3, 1)])
def test_the_adjusted_p_is_never_below_scipys_exhaustive_ones(seed, spread, monkeypatch):
    monkeypatch.setattr("gftmocap.study.fitting.N_DRAWS", 20_000)
    rng = np.random.default_rng(seed)
    a, b = rng.normal(0, 1, 9), rng.normal(1.2 * max(spread, 1), spread, 4)
    assert only_test(cohort({"a": a, "b": b})).p_adjusted >= 0.9 * max(exhaustive_ps(a, b))


def exhaustive_ps(a, b):
    def welch(x, y, axis):
        return np.abs(stats.ttest_ind(x, y, equal_var=False, axis=axis).statistic)

    def flipped(x, axis):
        return welch(x[..., : len(a)], x[..., len(a) :], axis)

    test = partial(stats.permutation_test, alternative="greater", n_resamples=np.inf)
    residuals = np.r_[a, b] - np.r_[a, b].mean()
    return test((a, b), welch).pvalue, test((residuals,), flipped, permutation_type="samples").pvalue


def test_without_skew_or_unequal_spreads_it_is_the_larger_of_them(monkeypatch):
    monkeypatch.setattr("gftmocap.study.fitting.N_DRAWS", 20_000)
    a = stats.norm.ppf(np.arange(1, 7) / 7)
    expected = max(exhaustive_ps(a, a + 1.15))
    assert only_test(cohort({"a": a, "b": a + 1.15})).p_adjusted == pytest.approx(expected, rel=0.12)


def test_a_long_tail_is_no_finding_about_the_typical_subject_but_one_about_spread():
    even = stats.norm.ppf(np.arange(1, 200) / 200)
    result = compare_groups(cohort({"a": np.exp(0.4 * even), "b": np.exp(1.2 * even)}), ["m0"], spread=["m0"])
    assert result.tests.p[0] < 1e-4
    assert result.tests.p_adjusted[0] > 0.5
    spread = result.spread_tests.iloc[0]
    distances = [np.abs(np.exp(k * even) - 1) for k in (0.4, 1.2)]
    assert spread.significant
    assert spread.spread_ratio == pytest.approx(distances[1].mean() / distances[0].mean())
    assert spread.t**2 == pytest.approx(stats.levene(np.exp(0.4 * even), np.exp(1.2 * even)).statistic)


@pytest.mark.parametrize("covariate", [None, "m0"])
def test_a_small_group_that_only_varies_more_is_not_found_to_differ(covariate, monkeypatch):
    """Permutations alone have a finding in a third of these studies."""
    monkeypatch.setattr("gftmocap.study.fitting.N_DRAWS", 200)
    rng, names = np.random.default_rng(14), [f"m{i}" for i in range(60)]
    found = 0
    for _ in range(60):
        table = cohort({"controls": rng.normal(0, 1, (18, 60)), "patients": rng.normal(0, 3, (6, 60))})
        found += compare_groups(table, names, covariate=covariate).tests.significant.any()
    assert found <= stats.binom.ppf(0.99, 60, 0.05)


def test_subjects_without_the_covariate_cost_the_others_nothing_and_are_named():
    rng = np.random.default_rng(15)
    groups = {name: rng.normal(i, 1, (8, 2)) for i, name in enumerate(["walk", "run", "jump"])}
    groups["jump"][3:, 1] = np.nan
    result = compare_groups(cohort(groups), ["m0"], covariate="m1")
    del groups["jump"]
    pd.testing.assert_frame_equal(result.tests, compare_groups(cohort(groups), ["m0"], covariate="m1").tests)
    assert "no m1 to hold constant: jump3 (jump)," in result.notes[0]
    assert "not tested: jump against walk (3 and 8 subjects)" in result.notes[1]


def test_no_more_than_one_in_twenty_of_all_labellings_has_a_finding():
    """The level holds exactly, with skewed and correlated measures of unequal weight too."""
    rng = np.random.default_rng(10)
    values = rng.lognormal(size=(9, 6)) @ rng.normal(size=(6, 6))
    weights = {f"m{i}": 1 + i**2 for i in range(6)}
    least = []
    for chosen in map(list, combinations(range(9), 4)):
        table = cohort({"a": values[chosen], "b": np.delete(values, chosen, axis=0)})
        least.append(compare_groups(table, weights).tests.p_adjusted.min())
    assert (np.sort(least) > np.arange(1, 127) / 126 - 0.03).all()
    assert 3 <= sum(p <= 0.05 for p in least) <= 6


def test_copies_of_a_measure_that_each_lack_a_subject_cost_little_power():
    rng = np.random.default_rng(11)
    values = np.tile(np.r_[rng.normal(0, 1, 20), rng.normal(0.8, 1, 20)][:, None], 8)
    values[np.arange(1, 8) * 5, np.arange(1, 8)] = np.nan
    table = cohort({"a": values[:20], "b": values[20:]})
    together = compare_groups(table, [f"m{i}" for i in range(8)]).tests
    assert together.p_adjusted.min() < 2 * together.p.min()


def test_repeating_trials_adds_no_evidence():
    rng = np.random.default_rng(3)
    table = cohort({"a": rng.normal(0, 1, 6), "b": rng.normal(1, 1, 6)})
    pd.testing.assert_series_equal(only_test(table), only_test(pd.concat([table] * 20)))


@pytest.mark.parametrize("paired", [False, True])
def test_a_covariate_removes_a_difference_that_speed_explains(paired):
    rng = np.random.default_rng(4)
    speed = np.r_[rng.normal(1.3, 0.15, 15), rng.normal(1.0, 0.15, 15)]
    value = 2 * speed + rng.normal(0, 0.05, 30)
    table = cohort({"a": value[:15], "b": value[15:]}, paired=paired, speed=speed)
    assert only_test(table).significant
    row = only_test(table, covariate="speed")
    if paired:
        expected = np.polyfit(speed[15:] - speed[:15], value[15:] - value[:15], 1)[1]
    else:
        expected = np.linalg.lstsq(np.c_[np.arange(30) >= 15, np.ones(30), speed], value)[0][0]
    assert row.difference == pytest.approx(expected)
    assert not row.significant
    assert compare_groups(table, ["speed"], covariate="speed").tests.significant.all()


@pytest.mark.parametrize(
    ("sizes", "paired", "options"),
    [((6, 14), False, {}), ((8, 8, 8), True, {}), ((9, 9), False, {"covariate": "m0"})],
)
def test_false_findings_stay_near_five_percent_on_skewed_data_with_holes(sizes, paired, options):
    rng = np.random.default_rng(5)
    found = 0
    for seed in range(40):
        groups = {f"g{i}": rng.lognormal(0, 1, (n, 12)) for i, n in enumerate(sizes)}
        groups["g0"][0, 5:] = np.nan
        names = [f"m{i}" for i in range(12)]
        result = compare_groups(cohort(groups, paired=paired), names, random_state=seed, **options)
        found += result.tests.significant.any()
    assert found <= stats.binom.ppf(0.99, 40, 0.05)


@pytest.mark.parametrize("paired", [False, True])
def test_adjusted_intervals_cover_where_a_few_subjects_carry_the_effect(paired):
    rng = np.random.default_rng(12)
    speed = np.r_[np.ones(8), 0.4, 0.42, 0.44, 0.45, 0.47, 0.5, 0.52, 0.85] + rng.normal(0, 0.01, 16)
    noise = rng.normal(size=(2, 8, 3000))
    table = cohort({"a": noise[0], "b": noise[1]}, paired=paired, speed=speed)
    tests = compare_groups(table, [f"m{i}" for i in range(3000)], covariate="speed").tests
    assert (tests.p < 0.05).mean() < 0.06


def test_the_least_p_is_that_of_the_subjects_who_have_the_measure():
    values = np.random.default_rng(13).normal(size=(2, 10, 2))
    values[0, 4:, 1] = np.nan
    tests = compare_groups(cohort({"a": values[0], "b": values[1]}, paired=True), ["m0", "m1"]).tests
    assert list(tests.p_floor) == [1 / 512, 1 / 8]


def test_too_few_subjects_are_described_and_told_why():
    result = compare_groups(cohort({"a": [1.0, 2, 3], "b": [7.0, 8, 9]}), ["m0"])
    assert result.tests.empty
    assert "not tested: b against a (3 and 3 subjects)" in result.notes[0]
    assert "one group" in compare_groups(cohort({"a": [1.0, 2, 3]}), ["m0"]).notes[0]


def test_many_pairs_of_few_subjects_can_all_be_found_and_a_reference_picks_some():
    rng = np.random.default_rng(6)
    table = cohort({name: rng.normal(9 * i, 1, 8) for i, name in enumerate("abcde")}, paired=True)
    assert list(compare_groups(table, ["m0"]).tests.significant) == [True] * 10
    result = compare_groups(table, ["m0"], reference="c")
    assert list(result.tests.group) == list("abde")
    assert result.tests.significant.all()
    assert list(np.sign(result.tests.difference)) == [-1, -1, 1, 1]


def test_each_pair_of_a_mixed_design_gets_its_own_kind_of_test():
    rng = np.random.default_rng(7)
    patients = cohort({"off": rng.normal(size=8), "on": rng.normal(size=7)}, paired=True)
    result = compare_groups(pd.concat([cohort({"control": rng.normal(size=8)}), patients]), ["m0"])
    assert list(result.tests.design) == ["independent", "independent", "paired"]
    assert result.notes == ("on against off: set aside, as they are in only one: 7.",)


def test_a_constant_or_empty_measure_is_not_tested():
    values = np.c_[np.full(12, 0.1), np.full(12, np.nan), np.arange(12)]
    tests = compare_groups(cohort({"a": values[:6], "b": values[6:]}), ["m0", "m1", "m2"]).tests
    assert list(tests.p.isna()) == [True, True, False]
    assert list(tests.significant) == [False, False, True]


def test_unknown_names_are_refused():
    table = cohort({"a": [1.0], "b": [2.0]})
    with pytest.raises(gm.MotionError, match="no column m9"):
        compare_groups(table, ["m9"])
    with pytest.raises(gm.MotionError, match="no group 'c'"):
        compare_groups(table, ["m0"], reference="c")


@pytest.mark.parametrize(
    ("columns", "measures", "message"),
    [
        ({"m0": ["1,5", "2"]}, ["m0"], "must be numbers.*1,5"),
        ({"m0": [1, np.inf]}, ["m0"], "m0 are infinite"),
        ({"subject": ["a", None]}, ["m0"], "have no subject"),
        ({}, {"m0": 0}, "share of the error rate"),
        ({}, [], "at least one measure"),
    ],
)
def test_unusable_tables_are_refused(columns, measures, message):
    with pytest.raises(gm.MotionError, match=message):
        compare_groups(cohort({"a": [1.0], "b": [2.0]}, **columns), measures)


@pytest.mark.parametrize("paired", [False, True])
def test_the_interval_of_g_covers_the_true_effect(paired):
    rng = np.random.default_rng(8)
    own = rng.normal(size=(2, 10, 600))
    a, b = np.sqrt(0.5) * (own + rng.normal(size=(10, 600))) if paired else own
    tests = compare_groups(cohort({"a": a, "b": b + 1}, paired=paired), [f"m{i}" for i in range(600)]).tests
    assert tests.hedges_g.mean() == pytest.approx(1, abs=0.05)
    assert 0.93 <= ((tests.g_low < 1) & (tests.g_high > 1)).mean() <= 0.985


def test_icc_matches_shrout_and_fleiss():
    # Their Table 2 (1979): six targets and four judges, with ICC(1,1) = .17 and a mean square within of 6.26.
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    trials = pd.DataFrame({"subject": np.repeat(range(6), 4), "x": np.ravel(ratings), "once": np.nan})
    table = reliability(trials, ["x", "once"])
    assert list(table.measure) == ["x"]
    row = table.iloc[0]
    assert [row.icc, row.icc_low, row.icc_high] == pytest.approx([0.17, -0.13, 0.72], abs=0.005)
    assert row.mdc95 == pytest.approx(1.96 * np.sqrt(2 * 6.26), abs=0.01)


def test_omega_squared_follows_from_the_f_statistic():
    rng = np.random.default_rng(9)
    groups = {name: rng.normal(i, 1, 7) for i, name in enumerate("abc")}
    f = stats.f_oneway(*groups.values()).statistic
    assert explained_by_groups(cohort(groups), ["m0"])["m0"] == pytest.approx(
        2 * (f - 1) / (2 * (f - 1) + 21)
    )


def test_groups_that_overlap_too_little_to_pair_use_each_subject_once():
    table = cohort({"walk": np.arange(9.0), "jump": 50 + np.arange(5.0)}, paired=True)
    result = compare_groups(table.replace({"subject": {"4": "x"}}).drop(4), ["m0"])
    row = result.tests.iloc[0]
    assert (row.design, row.n_baseline, row.n_group, row.significant) == ("independent", 4, 5, True)
    assert row.p == pytest.approx(stats.ttest_ind(np.arange(5, 9), 50 + np.arange(5), equal_var=False).pvalue)
    assert row.p_floor == pytest.approx(1 / 126)
    assert result.notes == ("jump against walk: in both, but used in one: 0, 1, 2, 3.",)


def test_many_small_groups_get_one_note():
    (note,) = compare_groups(cohort({name: [1.0, 2] for name in "abcdefgh"}), ["m0"]).notes
    assert "and 22 more" in note
