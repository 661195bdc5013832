"""A study's methods, as a paragraph for a paper."""

from __future__ import annotations

from importlib.metadata import version
from typing import TYPE_CHECKING

import pandas as pd

from gftmocap.spectral.signals import signal_recipe
from gftmocap.study.body import STEP_PCT
from gftmocap.study.effects import CONTRAST
from gftmocap.study.inference import MEASURES_SHARE
from gftmocap.wording import listed, number_of

if TYPE_CHECKING:
    from gftmocap.study.result import Study


def methods_paragraph(study: Study) -> str:
    """What was done to this study's data, and nothing that was not."""
    trials = study.trials
    subjects = f" of {trials['subject'].nunique()} subjects" if study.subjects_known else ""
    unused = f"; {len(study.left_out)} more could not be used" if len(study.left_out) else ""
    rates = listed(f"{rate:.0f}" for rate in sorted(trials["rate_hz"]))
    sentences = [
        f"{len(trials)} recordings{subjects}, sampled at {rates} Hz, were analysed with "
        f"gftmocap {version('gftmocap')}{unused}.",
        *_joints(study),
    ]
    if poorer := (~trials["has_all_joints"]).sum():
        sentences.append(f"Recordings that lack some of those joints ({poorer}) gave no whole-body measures.")
    if trials["mirrored"].any():
        sentences.append("People affected on the right were mirrored, so that left is the affected side.")
    if study.cycles["valid"].any():
        sentences += _gait(study)
    sentences += _spectra(study)
    if uncounted := (~trials["counted"]).sum():
        sentences.append(
            f"In walking groups, trials without a valid cycle ({uncounted}) were left out of all means."
        )
    if study.tests["p_adjusted"].notna().any() or study.waveform_tests["p_adjusted"].notna().any():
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
    ways = {
        "plate": "taken from clean contacts with force plates",
        "annotated": "taken from the files' annotations",
        "detected": "detected from the feet's movement",
    }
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
        f"Kinematics are {' or '.join(filter(None, study.trials['angles'].unique()))}.",
        "Asymmetry is the share of a cycle's energy, about its mean posture, that lies in half the "
        "difference between the cycle and its mirror image half a cycle later.",
    ]
    if len(turning := study.trials[study.trials["cycles"].str.startswith("turning")]):
        mirrored = ", with right turns mirrored" * bool(turning["cycles"].str.endswith("mirrored").any())
        sentences.append(
            f"Turning cycles were used in {listed(turning['group'])}{mirrored}, and else straight ones."
        )
    if "deviation_index" in study.subjects:
        sentences.append(
            f"The deviation index is the log distance from the mean cycle of the {study.reference} group, "
            "with equal weight for posture and movement, "
            "scaled to a mean of 100 and a standard deviation of 10 in that group, each of whose subjects "
            "was measured against the others."
        )
    return sentences


def _statistics(study: Study) -> list[str]:
    design, tested = study.design, study.tests.dropna(subset="p_adjusted")
    everything = pd.concat([tested, study.waveform_tests.dropna(subset="p_adjusted")])
    kinds, n_effects = set(everything["design"]), everything.groupby(CONTRAST).ngroups
    factors, held = list(design.factors), list(design.covariates)
    averaged = (
        "Cycles were averaged within trials and trials"
        if study.cycles["valid"].any()
        else "Trials were averaged"
    )
    sentences = [f"{averaged} within subjects, who were the unit of analysis."]
    if len(factors) == 2:
        sentences.append(
            f"The main effects of {' and '.join(factors)}, each averaged with equal weight over the other's "
            "levels, and their interaction were tested for each pair of levels, in linear models with HC2 "
            "standard errors. A factor within subjects entered as each subject's mean or change."
        )
    elif kinds - {"regression"}:
        names = {"independent": "Welch's t", "paired": "the paired t"}
        how = (
            "linear models with HC2 standard errors"
            if held
            else " or ".join(names[k] for k in names if k in kinds)
        )
        baseline = "" if design.reference is None else f" with {design.reference}"
        sentences.append(f"Groups were compared{baseline} by {how}.")
    if design.against is not None and "regression" in kinds:
        within = ", at equal " + " and ".join(factors) if factors else ""
        sentences.append(
            f"Subjects' means were regressed on {design.against.name}{within}, with HC2 standard errors."
        )
    if held:
        words = (
            f"{name} (as {'a number' if design.covariates[name].dtype.kind == 'f' else 'categories'})"
            for name in held
        )
        sentences.append(f"The covariates were {', '.join(words)}.")
    n_waveforms = study.waveform_tests.dropna(subset="p")["waveform"].nunique()
    parts = [number_of(tested["measure"].nunique(), "measure")] * bool(len(tested))
    parts += ["their spreads (Brown and Forsythe)"] * bool(len(study.spread_tests))
    parts += [f"each point of {number_of(n_waveforms, 'waveform')}"] * bool(n_waveforms)
    if len(study.body_tests):
        parts.append(
            f"each joint's displacement in each {STEP_PCT}% of the cycle, with the evidence pooled over its "
            "neighbours in the graph and in time"
        )
    planned, primary = len(design.contrasts), study.settings["primary"]
    chosen = f", named as primary ({', '.join(primary)})" * bool(primary)
    untested = f"; {planned - n_effects} of the {planned} effects could not be tested" * (n_effects < planned)
    weight = f", in which the measures had a weight of {MEASURES_SHARE:.0%}" * (
        len(parts) > 1 and not primary
    )
    permuted = " and, for independent subjects, also from permuting them; the larger p-value was taken"
    return [
        *sentences,
        f"The tests covered {', '.join(parts)}{chosen}{untested}.",
        "The family-wise error rate over "
        f"{f'these and all {n_effects} effects' if n_effects > 1 else 'these'} was held at 5% by Westfall "
        f"and Young's step-down resampling procedure{weight}.",
        "Null distributions came from flipping the signs of subjects' "
        f"residuals{permuted * (kinds != {'paired'})}.",
        "Against skew and unequal spreads, each observed statistic was the smallest of the robust t, the "
        "pooled t and a studentised rank statistic.",
        "Effect sizes are Hedges' g with uncorrected 95% intervals.",
    ]


def _joints(study: Study) -> list[str]:
    """What was recorded, and how it became joint centres."""
    made = study.joint_centres[study.joint_centres["joint"].isin(study.basis.joints)]
    made = made[(made["source"] != made["joint"]) & ~made["joint"].str.startswith("right_")]
    formats = f"The files' format was {listed(filter(None, study.trials['format']))}. " * bool(
        study.trials["format"].any()
    )
    if made.empty:
        return [f"{formats}The recordings' own joint centres were used."]
    ways = made.sort_values("n_recordings", ascending=False, kind="stable").groupby("joint")["source"]
    said = [
        f"{joint.removeprefix('left_').replace('_', ' ')}, {' or '.join(ways.get_group(joint)[:2])}"
        + " or others" * (len(ways.get_group(joint)) > 2)
        for joint in study.basis.joints
        if joint in ways.groups
    ]
    return [
        f"{formats}Joint centres were placed from the files' markers or points as follows, on the right as "
        f"on the left: {'; '.join(said)}."
    ]


def _spectra(study: Study) -> list[str]:
    basis, sentences = study.basis, []
    if len(study.kinetic_modes):
        over = "whole gait cycles" if study.cycles["valid"].any() else "each recording"
        sentences.append(
            f"Kinetic energy per kilogram over {over} was split among the modes of the {basis.name} skeleton "
            f"graph on {len(basis.joints)} joints, under the mass matrix of de Leva's (1996) segments "
            "(Girault, Ortega and Narayanan 2018); mode 1 is the centre of mass. A mode is said to be "
            "carried by the one or two joints or pairs without whose movement relative to the pelvis it "
            "loses most of its energy."
        )
    steps = signal_recipe(study.settings["cutoff_hz"]).describe()
    frames = " over the frames without a gap" if study.trials["missing_pct"].any() else ""
    return [
        *sentences,
        f"For spectra of whole recordings, {steps[0].lower()}{steps[1:]}",
        f"The velocities of {len(basis.joints)} joints relative to the pelvis were expanded in the "
        f"eigenvectors of the {basis.laplacian} Laplacian of the {basis.name} skeleton graph (Kao, Ortega "
        f"and Narayanan 2014), and each mode's share of the energy was computed{frames}.",
    ]
