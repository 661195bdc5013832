import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import gftmocap as gm
from gftmocap.gait import analyse_gait
from gftmocap.synthetic import walk


def drawn(seed):
    rng = np.random.default_rng(seed)
    height = rng.uniform(1.1, 1.9)
    return {
        "height_m": height,
        "stride_time_s": rng.uniform(0.9, 1.4),
        "stride_length_m": height * rng.uniform(0.5, 0.8),
        "step_width_m": rng.uniform(0.05, 0.2),
        "stance": rng.uniform(0.58, 0.68),
    }


@pytest.mark.parametrize("events", ["annotated", "detected"])
@pytest.mark.parametrize("treadmill", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_spatiotemporal_measures_are_the_walkers_parameters(seed, treadmill, events):
    given = drawn(seed)
    analysis = analyse_gait(walk(treadmill=treadmill, **given), events=events)
    time, length, leg = given["stride_time_s"], given["stride_length_m"], 0.491 * given["height_m"]
    expected = {
        "speed_m_s": length / time,
        "cadence_steps_min": 120 / time,
        "stride_time_s": time,
        "step_time_s": time / 2,
        "stride_length_m": length,
        "step_length_m": length / 2,
        "step_width_m": given["step_width_m"],
        "leg_length_m": leg,
        "stride_length_scaled": length / leg,
        "speed_scaled": length / time / np.sqrt(9.81 * leg),
        "cadence_scaled": 2 / time * np.sqrt(leg / 9.81),
    }
    summary, slack = analysis.summary, 1e-6 if events == "annotated" else 1.5
    assert summary[list(expected)].to_dict() == pytest.approx(expected, rel=0.003)
    assert summary["stance_pct"] == pytest.approx(100 * given["stance"], abs=slack)
    assert summary["swing_pct"] == pytest.approx(100 - 100 * given["stance"], abs=slack)
    assert summary["double_support_pct"] == pytest.approx(200 * given["stance"] - 100, abs=2 * slack)
    assert summary["flight_pct"] == 0
    assert summary.filter(regex="_si_pct|_cv_pct").abs().max() < 0.5
    assert analysis.treadmill == treadmill
    assert analysis.cycles["valid"].all()


def test_running_has_flight_and_no_double_support():
    summary = analyse_gait(walk(stride_length_m=2, stride_time_s=0.7, stance=0.35)).summary
    assert summary[["stance_pct", "double_support_pct", "flight_pct"]].tolist() == pytest.approx([35, 0, 30])


def test_a_late_left_strike_shows_in_the_symmetry_index_and_not_as_variability():
    motion = walk()
    late = [
        (time + 0.05 * ((side, kind) == ("left", "strike")), side, kind)
        for time, side, kind in motion.annotations
    ]
    summary = analyse_gait(motion.replace(events=late)).summary
    assert summary[["left_step_time_s", "right_step_time_s"]].tolist() == pytest.approx([0.6, 0.5])
    assert summary["step_time_si_pct"] == pytest.approx(100 * 0.1 / 0.55)
    assert summary["step_time_cv_pct"] == pytest.approx(0, abs=1e-9)


def test_variability_is_the_pooled_spread_about_each_sides_mean():
    motion = walk(duration_s=12)
    rng = np.random.default_rng(1)
    analysis = analyse_gait(
        motion.replace(events=[(t + rng.normal(0, 0.01), *e) for t, *e in motion.annotations])
    )
    times = analysis.cycles.groupby("side")["stride_time_s"]
    pooled = np.sqrt((times.var() * (times.count() - 1)).sum() / (times.count() - 1).sum())
    assert analysis.summary["stride_time_cv_pct"] == pytest.approx(100 * pooled / times.mean().mean())
    assert analysis.summary["waveform_variability_pct"] > 2


def test_one_cycle_has_measures_but_no_variability_or_side_to_side_index():
    analysis = analyse_gait(walk(duration_s=1.5))
    assert analysis.n_cycles == 1
    assert analysis.summary["speed_m_s"] == pytest.approx(1.3 / 1.1, rel=0.003)
    assert (
        analysis.summary[["stride_time_cv_pct", "waveform_variability_pct", "step_time_si_pct"]].isna().all()
    )
    assert set(analysis.angles["side"]) == {"left"}


def test_angles_match_the_law_of_cosines():
    motion = walk(stride_time_s=1.0, step_width_m=2 * 0.052 * 1.75)
    hip, knee, ankle = (motion.joint(f"left_{part}")[25:126] for part in ("hip", "knee", "ankle"))
    thigh, shank, whole = (np.linalg.norm(v[:, 1:], axis=1) for v in (knee - hip, ankle - knee, ankle - hip))
    flexion = 180 - np.degrees(np.arccos((thigh**2 + shank**2 - whole**2) / (2 * thigh * shank)))
    analysis = analyse_gait(motion, cutoff_hz=None)
    np.testing.assert_allclose(analysis.angle_waveforms[0, :, 1], flexion, atol=0.1)
    np.testing.assert_allclose(
        analysis.angle_waveforms[0, :, 0], np.degrees(np.arcsin((knee - hip)[:, 2] / thigh)), atol=0.1
    )
    assert analysis.summary["knee_range_deg"] == pytest.approx(np.ptp(flexion), abs=0.1)


@pytest.mark.parametrize("treadmill", [False, True])
@pytest.mark.parametrize("heading_deg", [0, 90, 215])
def test_a_tilted_sensor_changes_no_measure(heading_deg, treadmill):
    motion = walk(left_arm_scale=0.5, treadmill=treadmill)
    turn = Rotation.from_euler("yx", [heading_deg, 18], degrees=True).as_matrix()
    tilted, level = analyse_gait(motion.replace(positions=motion.positions @ turn.T)), analyse_gait(motion)
    measures = ["speed_m_s", "step_width_m", "hip_flexion_deg", "asymmetry", "postural_asymmetry_m"]
    assert tilted.summary[measures].tolist() == pytest.approx(
        level.summary[measures].tolist(), rel=0.01, abs=1e-3
    )
    assert "lean" in tilted.notes[0]
    assert not level.notes


@pytest.mark.parametrize("heading", [0.7, 2.0, 4.4])
def test_the_way_that_a_treadmill_faces_changes_no_measure(heading):
    motion = walk(treadmill=True, noise_m=0.003, left_leg_scale=0.9)
    turned = motion.replace(positions=gm.preprocess.rotate(motion.positions, heading))
    measures = ["speed_m_s", "stride_length_m", "step_length_m", "step_width_m"]
    expected = analyse_gait(motion).cycles[measures]
    np.testing.assert_allclose(analyse_gait(turned).cycles[measures], expected, atol=1e-9)


def test_every_measure_has_a_name_and_the_cycles_columns_are_among_them():
    analysis, table = analyse_gait(walk()), gm.gait.measure_table()
    assert list(table["measure"]) == list(analysis.summary.index)
    assert table["name"].is_unique
    assert list(analysis.summary.isna()) == list(table["needs"].str.contains("pelvis|kinetics|plates|turns"))
    assert set(analysis.cycles.loc[:, "speed_m_s":"arm_leg_phase_deg"]) <= {
        measure.removeprefix("left_mean_") for measure in table["measure"]
    }
