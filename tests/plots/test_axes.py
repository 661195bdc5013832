"""Every plot can be drawn into a figure of the user's own."""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gftmocap as gm

WALK = gm.synthetic.walk(duration_s=4, left_leg_scale=0.8)
SQUAT = gm.synthetic.exercise()
COHORT = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=5, n_trials=1))
SUBJECTS = COHORT.table["subject"]

gait = cache(lambda: [gm.analyse_gait(WALK)])
study = cache(lambda: [gm.run_study(COHORT, by="group")])
norm = cache(lambda: [gm.GaitNorm().fit(COHORT.motions[:5], groups=SUBJECTS[:5]).compare(WALK)])
assessment = cache(lambda: [gm.assess(gm.synthetic.exercise(amplitude=0.7), SQUAT)])


def explanation():
    clips, table = gm.synthetic.exercise_cohort(n_subjects=2, n_trials=1, exercises=["curl", "squat"])
    return [gm.ActionRecognizer().fit(clips, table["label"]).explain(SQUAT)]


def repair():
    positions = WALK.positions.copy()
    positions[100:110, WALK.joints.index("left_knee")] = np.nan
    gapped = WALK.replace(positions=positions)
    return [gapped, gm.repair(gapped)]


def row(**cells):
    return lambda: [pd.DataFrame([cells])]


ARGUMENTS = {
    "plot_alignment": lambda: [gm.recognition.align(SQUAT, SQUAT)],
    "plot_angle_curves": assessment,
    "plot_assessment": assessment,
    "plot_comparison": lambda: [gm.compare_bases(COHORT.motions[:4], groups=SUBJECTS[:4])],
    "plot_confusion": row(squat=1),
    "plot_cumulative": lambda: [gm.energy_spectrum(WALK)],
    "plot_explanation": explanation,
    "plot_gait": gait,
    "plot_graph": lambda: ["natural"],
    "plot_joint_spectrum": lambda: [gm.spectral.joint_spectrum(WALK)],
    "plot_kinetic_spectrum": lambda: [gm.gait.kinetic_energy(WALK).modes],
    "plot_mode": lambda: ["natural", 2],
    "plot_modes": lambda: ["natural", [2, 3]],
    "plot_noise_response": row(limb="left_arm", sigma=0.1, total_deg=9, fitted_deg=10),
    "plot_norm": norm,
    "plot_pose": lambda: [WALK.positions[0], WALK.joints],
    "plot_progress": lambda: [gm.quality.progress(assessment())],
    "plot_repair": repair,
    "plot_spectrogram": lambda: [gm.spectral.spectrogram(WALK)],
    "plot_spectrum": lambda: [gm.energy_spectrum(WALK)],
    "plot_spotting": row(label="squat", start_s=1.0, end_s=2.0),
    "plot_study": study,
}
# plot_kao2014 gives six whole figures.
PLOTS = [name for name in gm.plots.__all__ if name.startswith("plot_") and name != "plot_kao2014"]


@pytest.fixture(autouse=True)
def _close_figures():
    plt.close("all")
    yield
    plt.close("all")


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_stays_in_the_place_of_its_axes(name):
    figure, (mine, given) = plt.subplots(1, 2, figsize=(18, 9), layout="constrained")
    arguments = ARGUMENTS.get(name) or ARGUMENTS[name.rpartition("_")[0]]
    drawn = getattr(gm.plots, name)(*arguments(), ax=given)
    assert drawn is given or drawn is figure
    assert plt.get_fignums() == [figure.number]
    assert not any([mine.has_data(), figure.legends, figure.texts])
    figure.get_layout_engine().execute(figure)
    others = [ax for ax in figure.axes if ax is not mine]
    assert any(ax.has_data() for ax in others)
    assert min(ax.bbox.x0 for ax in others) > mine.bbox.x1


@pytest.mark.parametrize("wrong", [lambda f: f.add_axes((0, 0, 1, 1)), lambda f: f.subplots(2)])
def test_panels_need_one_subplot_and_leave_anything_else_alone(wrong):
    figure = plt.figure()
    given = wrong(figure)
    with pytest.raises(TypeError, match="one subplot"):
        gm.plots.plot_gait_events(*gait(), ax=given)
    assert figure.axes == list(np.ravel(given))
