"""The figures in docs/validation/study.md. Name sections to run only those."""

import logging
import sys
import time
from copy import deepcopy
from functools import cache
from itertools import product
from unittest import mock

import numpy as np
import pandas as pd
from harness import corpus
from scipy.stats import binomtest

import gftmocap as gm
from gftmocap.study.contrasts import ALPHA
from gftmocap.study.designs import Design
from gftmocap.study.fitting import fit_design
from gftmocap.study.inference import family_of
from gftmocap.study.measures import TESTED_GAIT, tested_modes
from gftmocap.study.permutation import adjusted_p


def _few_draws(blocks, _, rng):
    """100 draws, on whose number a test's level does not depend. Mostly the first 20 rule out any finding."""
    first = adjusted_p(blocks, 20, deepcopy(rng))
    return first if np.nanmin(np.concatenate(first)) > 5 * ALPHA else adjusted_p(blocks, 100, rng)


few_draws = mock.patch("gftmocap.study.fitting.adjusted_p", _few_draws)


class Pool:
    """A study's subjects with all that it tests, from which simulated studies are drawn."""

    def __init__(self, study):
        self.subjects, self.basis = study.subjects, study.basis
        self.modes = tested_modes(study.basis, study.subjects)
        rows = pd.MultiIndex.from_frame(study.subjects[["subject", "group"]])
        wide = study.waveforms.pivot(index=["subject", "group"], columns=["waveform", "cycle_pct"])["value"]
        self.curves = {
            name: wide[name].reindex(rows).to_numpy() for name in study.waveforms["waveform"].unique()
        }
        self.family = family_of(study.subjects[[*self.modes, *TESTED_GAIT]], self.curves, study.basis)
        self.names = list(self.family.shares)
        self.shares = np.array(list(self.family.shares.values()))
        self.spreads = np.array([self.family.spreads.get(name, 0.0) for name in self.names])
        self.values = np.hstack([self.family.values, self.family.body.moves.reshape(len(rows), -1)])
        self.about_median = self.values - pd.DataFrame(self.values).median().to_numpy()

    def fits(self, design, values, seed):
        """The tests of `run_study`, on rows like those of `values`."""
        own, moves = np.hsplit(values, [len(self.names)])
        body = self.family.body._replace(moves=moves.reshape(len(own), *self.family.body.moves.shape[1:]))
        return fit_design(design, own, self.names, self.shares, self.spreads, seed, body)

    def finds(self, design, values, seed, *, spreads=True):
        """Whether there is any finding; one on a spread counts only if `spreads`."""
        kept = slice(None if spreads else len(self.names))
        fits = self.fits(design, values, seed)
        return any((fit.p_adjusted[kept] <= ALPHA).any() or (fit.p_body <= ALPHA).any() for fit in fits)


@cache
def walkers():
    motions, table = gm.synthetic.walking_cohort(n_subjects=100, limp=0)
    return Pool(gm.run_study(gm.io.Recordings(motions, table), events="detected"))


def design_of(table, by, covariates=(), against=None):
    return Design(table["subject"], table[list(by)], table[list(covariates)], against and table[against])


def report(name, outcomes):
    result = binomtest(int(sum(outcomes)), len(outcomes))
    low, high = result.proportion_ci()
    print(f"| {name} | {len(outcomes):,} | {result.statistic:.1%} | {100 * low:.1f}–{high:.1%} |", flush=True)


def null_studies(pool, kind, sizes, spread, count=2000):
    """Whether each of some studies has a false finding.

    Subjects are stretched about the pool's median, and so are their changes between visits. The typical
    subject is then the same everywhere, while the means of skewed measures are not.
    """
    rng = np.random.default_rng([*map(ord, kind), *sizes, spread])
    groups = np.repeat(range(len(sizes)), sizes)
    people = pd.DataFrame({"subject": range(len(groups)), "group": groups, "sex": np.arange(len(groups)) % 2})
    people["score"] = np.random.default_rng(0).lognormal(0, 0.5, len(people))
    within = {"Paired": ["visit"], "Group × visit": ["visit"], "Two factors within": ["visit", "shoes"]}.get(
        kind, []
    )
    visits = pd.DataFrame(product(*[range(2)] * len(within)), columns=within)
    table = people.merge(visits, how="cross")
    by = {"Two factors between": ["group", "sex"], "Regression": []}.get(
        kind, ["group"] * (len(sizes) > 1) + within
    )
    design = design_of(table, by, against="score" if kind == "Regression" else None)
    stretch = np.where(table["group"] == len(sizes) - 1, spread, 1.0)
    if kind == "Regression":
        stretch = np.interp(table["score"], [table["score"].min(), table["score"].max()], [1, spread])
    for seed in range(count):
        values = pool.about_median[rng.choice(len(pool.values), len(table), replace=False)]
        if within and spread == 1:  # visits are exchangeable, and share their subject's own part
            values += pool.about_median[rng.choice(len(pool.values), len(people), replace=False)][
                table["subject"]
            ]
        elif within:  # each later visit adds a skewed change whose median is 0
            later, first = table[within].any(axis=1).to_numpy(), values[:: len(visits)][table["subject"]]
            changes = later[:, None] * values
            values = (
                (first + changes) * stretch[:, None]
                if len(sizes) > 1
                else first + np.sqrt(spread**2 - 1) * changes
            )
        else:
            values *= stretch[:, None]
        if kind == "Two covariates":
            table["speed_m_s"] = values[:, pool.names.index("speed_m_s")]
            design = design_of(table, by, ["speed_m_s", "sex"])
        yield pool.finds(design, values, seed, spreads=spread == 1)


DESIGNS = {
    **dict.fromkeys(
        ["Two groups", "Two covariates", "Group × visit", "Two factors between"], ((12, 12), (18, 6))
    ),
    "Paired": [(12,)],
    "Regression": [(24,)],
    "Two factors within": [(12,)],
    "Three groups": [(18, 18, 6)],
}


@few_draws
def false_findings():
    for spread, (kind, layouts) in product((3, 1), DESIGNS.items()):
        for sizes in layouts:
            name = f"{kind}, {' and '.join(map(str, sizes))}, spreads {spread} to 1"
            report(name, list(null_studies(walkers(), kind, sizes, spread)))


def power():
    pool, rng = walkers(), np.random.default_rng(4)
    design = design_of(pd.DataFrame({"subject": range(24), "group": np.repeat([0, 1], 12)}), ["group"])
    for kind, names in (("A gait measure", TESTED_GAIT), ("A kinetic mode's energy", pool.modes)):
        found = []
        for seed in range(500):
            values = pool.values[rng.choice(len(pool.values), 24, replace=False)]
            column = pool.names.index(names[seed % len(names)])
            values[12:, column] += 2 * np.nanstd(pool.values[:, column], ddof=1)
            found.append(pool.fits(design, values, seed)[0].p_adjusted[column] <= ALPHA)
        report(kind, found)


@cache
def real_study(name, by):
    return gm.run_study(corpus() / name / "manifest.csv", by=by)


@few_draws
def real_people():
    pool, rng = Pool(real_study("pathological_gait", "label")), np.random.default_rng(6)
    people = pool.subjects.groupby("subject").indices.values()
    design = design_of(
        pd.DataFrame(product(range(len(people)), "ab"), columns=["subject", "group"]), ["group"]
    )
    samples = [np.ravel([rng.choice(own, 2, replace=False) for own in people]) for _ in range(1000)]
    report("Paired", [pool.finds(design, pool.values[rows], seed) for seed, rows in enumerate(samples)])


@few_draws
def body():
    """Real paired differences with their signs shuffled, plus a part of their mean. Each test has all 5%."""
    rng = np.random.default_rng(7)
    for study in (real_study("gait_lab/pace", "pace"), real_study("pathological_gait", "label")):
        pool = Pool(study)
        modes = sorted(
            (n for n in pool.curves if n.startswith("mode")), key=lambda n: -np.nansum(pool.curves[n] ** 2)
        )
        angles = [f"{side}_{joint}_flexion_deg" for side in ("left", "right") for joint in ("hip", "knee")]
        points, whole = np.hstack([pool.curves[name] for name in angles + modes[:6]]), pool.family.body
        table = pd.DataFrame(np.hstack([points, whole.moves.reshape(len(points), -1)]))
        table = table.set_axis(pd.MultiIndex.from_frame(pool.subjects[["group", "subject"]]))
        for group in study.groups[1:]:
            changes = (table.loc[group] - table.loc[study.groups[0]]).dropna().to_numpy()
            n, k, mean = len(changes), points.shape[1], changes.mean(axis=0)
            design = design_of(pd.DataFrame(product("ab", range(n)), columns=["group", "subject"]), ["group"])
            found = []
            for seed, part in product(range(100), (0, 0.3)):
                later = rng.choice([-1, 1], (n, 1)) * (changes - mean) + part * mean
                values, moves = np.hsplit(np.vstack([0 * later, later]), [k])
                own = whole._replace(moves=moves.reshape(2 * n, *whole.moves.shape[1:]))
                p = [fit_design(design, values, [""] * k, np.ones(k), np.zeros(k), seed)[0].p_adjusted]
                for bones in (whole.bones, np.eye(len(whole.bones))):
                    fits = fit_design(
                        design, values[:, :1], [""], *np.zeros((2, 1)), seed, own._replace(bones=bones)
                    )
                    p.append(fits[0].p_body)
                found.append([np.nanmin(values) <= ALPHA for values in p])
            false, true = np.reshape(found, (-1, 2, 3)).mean(axis=0)
            rates = (f"{a:.0%} (false: {b:.0%})" for a, b in zip(true, false, strict=True))
            print("| {} | pointwise {} | body {} | time only {} |".format(group, *rates), flush=True)


def carriers():
    """The share of each found mode's energy that goes when the joints that it names are frozen."""
    for name, by in (("gait_lab/pace", "pace"), ("gait_lab/children", "condition")):
        study, motions = real_study(name, by), gm.read_many(corpus() / name / "manifest.csv").motions
        trials = zip(motions, study.trials["cycles"], study.trials["counted"], strict=True)
        gaits = [(gm.analyse_gait(motion, graph=study.basis), kind) for motion, kind, used in trials if used]
        energies = [(gait if kind == "straight" else gait.turning).kinetic for gait, kind in gaits]
        for row in study.ranked_findings.query("kind == 'mode' and measure != 'kinetic1_j_kg'").itertuples():
            before, after = np.sum([frozen(study, energy, row) for energy in energies if energy], axis=0)
            print(
                f"| {name} | {row.measure} | {row.joints or 'none'} | {1 - after / before:.0%} |", flush=True
            )


def frozen(study, energy, finding):
    """The mode's energy in one trial's cycles, and that with the finding's joints still on the pelvis."""
    free = ~np.isin(study.basis.joints, finding.joints.split())[:, None]
    mode = tested_modes(study.basis, study.subjects).index(finding.measure)
    both = energy.basis.transform(np.array([energy.velocities, energy.velocities * free]))[..., mode, :]
    return (both**2).sum(axis=-1).mean(axis=(1, 2))


def many_groups():
    motions, table = gm.synthetic.walking_cohort(n_subjects=75, n_trials=1)
    recordings, start = (
        gm.io.Recordings(motions, table.assign(group=np.arange(150) // 10)),
        time.process_time(),
    )
    study = gm.run_study(recordings, by="group")
    print(f"Fifteen groups of ten: {len(study.findings)} pairs differ, {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for section in (false_findings, power, real_people, body, carriers, many_groups):
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            print(f"\n{section.__name__}")
            section()
