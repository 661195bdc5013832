import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.skeleton import LOWER_BODY_JOINTS


def test_the_map_shows_the_assessments_numbers():
    legs = gm.synthetic.exercise(repetitions=2, amplitude=0.7).select(LOWER_BODY_JOINTS)
    result = gm.assess(legs, gm.synthetic.exercise())
    [ax] = [ax for ax in gm.plots.plot_assessment(result, repetition=2).axes if ax.images]
    assert [label.get_text() for label in ax.get_yticklabels()][:2] == ["pelvis", "left hip"]
    assert np.nanmax(ax.images[0].get_array()) == result.joint_map.max(axis=None)
    plt.close("all")
    with pytest.raises(ValueError, match="from 1 to 2"):
        gm.plots.plot_assessment(result, repetition=3)


def test_the_noise_response_has_a_series_a_limb_and_the_fit():
    columns = {
        "limb": ["left_arm", "left_leg"],
        "sigma": [0.1, 1],
        "total_deg": [9, 99],
        "fitted_deg": [10, 98],
    }
    ax = gm.plots.plot_noise_response(pd.DataFrame(columns))
    assert [list(line.get_ydata()) for line in ax.lines] == [[9], [99], [10, 98]]
    plt.close("all")


def test_what_a_flat_arm_exercise_does_not_show_is_not_drawn():
    def flat(amplitude):
        motion = gm.synthetic.exercise("arm_raise", amplitude=amplitude)
        return motion.replace(positions=motion.positions * [1, 1, 0], lacks=["depth"])

    figure = gm.plots.plot_assessment(gm.assess(flat(0.7), flat(1)))
    assert [ax.get_label() for ax in figure.axes[:2]] == ["front", "limbs"]
    assert [text.get_text() for text in figure.axes[1].texts] == ["not judged"] * 2
    [ax] = [ax for ax in figure.axes if ax.images]
    rows = zip(ax.get_yticklabels(), ax.images[0].get_array().mask.all(axis=1), strict=True)
    assert {label.get_text().split()[-1] for label, blank in rows if blank} == {"hip", "knee", "ankle"}
    plt.close("all")
