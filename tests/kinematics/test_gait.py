import numpy as np
import pytest

import gftmocap as gm
from tests.kinematics.puppet import puppet, read, stored


def test_a_tilting_pelvis_does_not_reverse_the_hips_asymmetry(tmp_path):
    """The left hip moves less, but the pelvis rocks so that the left thigh swings further than the right."""
    walk = read(tmp_path, puppet(left_hip=19, tilt=-4)[0])
    gait, thighs = (gm.analyse_gait(walk, events="annotated", angles=a) for a in ("auto", "vertical"))
    assert thighs.summary["hip_range_si_pct"] > 10
    expected = {"left_hip_range_deg": 38, "right_hip_range_deg": 44, "hip_range_si_pct": -100 * 6 / 41}
    expected |= {"pelvis_tilt_deg": 12, "pelvis_tilt_range_deg": 8, "pelvis_obliquity_range_deg": 8}
    expected |= {"right_hip_extension_deg": 7, "hip_rotation_deg": 4, "ankle_plantarflexion_deg": 10}
    assert gait.summary[list(expected)].to_dict() == pytest.approx(expected, abs=0.5)
    for table in gait.cycles, gait.measures, gait.angles, gait.curves:
        assert set(table["angle_definition"]) == {"skin"}
    assert "from skin markers" in gm.plots.plot_gait_angles(gait).get_supxlabel()


def test_moments_count_only_in_cycles_that_load_the_foot(tmp_path):
    markers, truth = puppet()
    outputs = stored(truth)
    for label in "LAnkleMoment", "LAnklePower":
        outputs[label][125:] *= 0.02
        outputs[label][24:27] = np.nan
    gait = gm.analyse_gait(read(tmp_path, markers, outputs).crop(0.1), events="annotated")
    left = gait.cycles.query("side == 'left'")["ankle_moment_nm_kg"]
    np.testing.assert_allclose(left, [1.5, np.nan, np.nan], atol=1e-3)
    assert gait.summary["left_peak_ankle_moment_nm_kg"] == pytest.approx(1.5, abs=1e-3)
    np.testing.assert_allclose(
        gait.mean_curves["hip_flexion_deg"][0], truth["left_hip_flexion_deg"][25:126], atol=1e-3
    )
    assert gait.angle_definition.name == "file"


def test_stored_angles_that_cover_no_cycle_give_way_to_the_markers(tmp_path):
    markers, truth = puppet()
    outputs = {label: np.where(np.arange(401)[:, None] < 90, v, np.nan) for label, v in stored(truth).items()}
    gait = gm.analyse_gait(read(tmp_path, markers, outputs), events="annotated")
    assert gait.angle_definition.name == "skin"
    assert gait.summary["hip_range_deg"] == pytest.approx(44, abs=0.5)
