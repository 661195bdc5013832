"""A study's methods, as a paragraph for a paper."""

from __future__ import annotations

import math
from importlib.metadata import version
from typing import TYPE_CHECKING

from gftmocap.spectral.signals import signal_recipe
from gftmocap.study.measures import WAVEFORM_SHARE
from gftmocap.wording import listed

if TYPE_CHECKING:
    from gftmocap.study.result import Study


def methods_paragraph(study: Study) -> str:
    """What was done to this study's data, and nothing that was not."""
    cutoff, basis = study.settings["cutoff_hz"], study.basis
    trials = study.trials
    subjects = f" of {trials['subject'].nunique()} subjects" if study.subjects_known else ""
    unused = f"; {len(study.left_out)} more could not be used" if len(study.left_out) else ""
    frames = " over the frames without a gap" if trials["missing_pct"].any() else ""
    rates = listed(f"{rate:.0f}" for rate in sorted(trials["rate_hz"]))
    sentences = [
        f"{len(trials)} recordings{subjects}, sampled at {rates} Hz, were analysed with "
        f"gftmocap {version('gftmocap')}{unused}.",
        signal_recipe(cutoff).describe(),
        f"The velocities of {len(basis.joints)} joints relative to the pelvis were expanded in the "
        f"eigenvectors of the {basis.laplacian} Laplacian of the {basis.name} skeleton graph (Kao, Ortega "
        f"and Narayanan 2014), and each mode's share of the energy was computed{frames}.",
    ]
    if poorer := (~trials["has_all_joints"]).sum():
        sentences.append(f"Recordings that lack some of those joints ({poorer}) gave no whole-body measures.")
    if trials["mirrored"].any():
        sentences.append("People affected on the right were mirrored, so that left is the affected side.")
    if study.cycles["valid"].any():
        sentences += _gait(study)
    if uncounted := (~trials["counted"]).sum():
        sentences.append(
            f"In walking groups, trials without a valid cycle ({uncounted}) were left out of all means."
        )
    if study.tests["p"].notna().any():
        sentences += _statistics(study)
    if len(study.reliability):
        within = "group and label" if "label" in study.reliability else "group"
        sentences.append(
            f"Reliability between trials is given within each {within} as ICC(1,1) and as the minimal "
            "detectable change at 95%."
        )
    return " ".join(sentences)


def _gait(study: Study) -> list[str]:
    sources = " ".join(study.trials.loc[study.trials["reason"] == "", "events"])
    ways = {"annotated": "taken from the files' annotations", "detected": "detected from the feet's movement"}
    flagged = study.cycles.loc[~study.cycles["valid"], "reason"]
    reasons = ", ".join(f"{reason} {n}" for reason, n in flagged.value_counts().items())
    excluded = f"{len(flagged)} were excluded ({reasons}); the others" if reasons else "all"
    steps, repaired = study.gait_recipe.describe(), study.trials["repaired_pct"].dropna()
    sentences = [
        f"For the gait measures, {steps[0].lower()}{steps[1:]}",
        f"That repaired {repaired.mean():.2g}% of a recording's positions on average, and at most "
        f"{repaired.max():.2g}%."
        if repaired.any()
        else "Nothing needed repair.",
        f"Foot strikes and offs were {' or '.join(way for key, way in ways.items() if key in sources)}.",
        f"Of {len(study.cycles)} gait cycles of either foot, {excluded} were resampled to 101 points in the "
        "frame of walking.",
        "Asymmetry is the share of a cycle's energy, about its mean posture, that lies in half the "
        "difference between the cycle and its mirror image half a cycle later.",
    ]
    if "deviation_index" in study.subjects:
        sentences.append(
            f"The deviation index is the log distance from the mean cycle of the {study.reference} group, "
            "scaled to a mean of 100 and a standard deviation of 10 in that group, each of whose subjects "
            "was measured against the others."
        )
    return sentences


def _statistics(study: Study) -> list[str]:
    names = {"independent": "Welch's t", "paired": "the paired t"}
    tests = " or ".join(names[design] for design in study.tests["design"].unique())
    if study.settings["adjust_for_speed"]:
        tests = "linear models with walking speed as a covariate and HC2 standard errors"
    n_pairs = len(study.tests.groupby(["baseline", "group"]))
    n_waveforms = study.waveform_tests.dropna(subset="p")["waveform"].nunique()
    n_measures = study.tests.dropna(subset="p")["measure"].nunique()
    against = study.settings["reference"] is not None
    planned = len(study.groups) - 1 if against else math.comb(len(study.groups), 2)
    baseline = f" with {study.reference}" if against else ""
    gait = study.cycles["valid"].any()
    averaged = "Cycles were averaged within trials and trials" if gait else "Trials were averaged"
    points = weight = untested = bonferroni = permuted = ""
    if (study.tests["design"] == "independent").any():
        permuted = " and, for independent groups, also from permuting them; the larger p-value was taken"
    if n_waveforms:
        points = f" and at each point of {n_waveforms} waveforms"
        weight = f", in which the waveforms together had a weight of about {WAVEFORM_SHARE:.0%}"
    if n_pairs < planned:
        untested = f"; {planned - n_pairs} of the {planned} pairs of groups had too few subjects"
    if n_pairs > 1:
        bonferroni = f", with Bonferroni's correction for {n_pairs} pairs of groups"
    return [
        f"{averaged} within subjects, who were the unit of analysis.",
        f"Groups were compared{baseline} by {tests} on {n_measures} measures{points}{untested}.",
        "The family-wise error rate was held at 5% by Westfall and Young's step-down resampling "
        f"procedure{weight}{bonferroni}.",
        f"Null distributions came from flipping the signs of subjects' residuals{permuted}.",
        "Effect sizes are Hedges' g with uncorrected 95% intervals.",
    ]
