"""What a recording cannot show is blank, and what it shows does not depend on the company that it keeps."""

import numpy as np
import pytest

import gftmocap as gm
from gftmocap.gait import analyse_gait
from gftmocap.gait.analysis import measure_gait
from gftmocap.skeleton import LOWER_BODY_JOINTS
from gftmocap.synthetic import walk

NEEDS = gm.gait.measure_table().set_index("measure")["needs"]


def flat(motion, heading_deg):
    positions = gm.preprocess.rotate(motion.positions, np.radians(heading_deg))
    return motion.replace(positions=positions * [300, 300, 0], lacks=["scale"])


def test_shoulders_alone_are_no_arms():
    motion = walk(noise_m=0.003)
    analysis = analyse_gait(motion.select(j for j in motion.joints if not j.endswith(("elbow", "wrist"))))
    assert list(analysis.summary.isna()) == list(NEEDS.str.contains("arms|pelvis|kinetics|plates|turns"))
    assert analysis.cycles.filter(like="arm").isna().all(axis=None)


@pytest.mark.parametrize(
    "joints", [LOWER_BODY_JOINTS, (*LOWER_BODY_JOINTS, "left_shoulder", "right_shoulder")]
)
def test_arms_and_legs_are_measured_alike_on_any_shared_graph(joints):
    motion = walk(left_arm_scale=0.6, left_leg_scale=0.9, noise_m=0.002)
    shared = measure_gait(motion, graph=gm.skeleton_graph(joints=joints), events="auto", cutoff_hz=6)
    alone = analyse_gait(motion).summary.filter(regex="arm|leg|knee|speed")
    assert shared.summary[alone.index].equals(alone)


def test_a_shared_graph_costs_a_trial_no_cycle():
    motion = walk(left_leg_scale=0.9)
    positions = motion.positions.copy()
    positions[:500, motion.indices(["left_elbow", "left_wrist"])] = np.nan
    patchy = motion.replace(positions=positions)
    shared = measure_gait(patchy, graph=gm.skeleton_graph(), events="auto", cutoff_hz=6)
    assert shared.summary["asymmetry_legs"] == analyse_gait(patchy).summary["asymmetry_legs"]
    assert (shared.n_cycles, len(shared.spectrum), shared.side) == (9, 0, "")


def test_a_side_is_named_only_on_a_margin_that_the_cycles_support():
    slight = analyse_gait(walk(left_leg_scale=0.99))
    assert 0.5 < -slight.summary["amplitude_si_pct"] < 1.5
    assert {slight.side, *slight.cycles["asymmetry_side"]} == {""}
    assert analyse_gait(walk(left_leg_scale=0.95)).side == "left"
    assert analyse_gait(walk(left_leg_scale=0.95, duration_s=1.5)).side == ""


def test_a_side_view_in_pixels_has_times_and_angles_and_a_front_view_has_none(cli, tmp_path, monkeypatch):
    motion = walk(left_leg_scale=0.9)
    side, whole = analyse_gait(flat(motion, 90)), analyse_gait(motion)
    assert list(side.summary.isna()) == list(NEEDS.str.contains("depth|scale|pelvis|kinetics|plates|turns"))
    kept = ["cadence_steps_min", "stance_pct", "knee_range_deg", "stride_length_scaled"]
    np.testing.assert_allclose(side.summary[kept], whole.summary[kept], rtol=0.01)
    assert side.spectrum["share"].sum() == pytest.approx(1)
    assert side.spectrum.query("axis == 'lateral'")["share"].isna().all()
    for column in (
        side.spectrum["energy_m2"],
        side.waveforms["coefficient_m"],
        side.asymmetry_split["asymmetry"],
    ):
        assert column.isna().all()
    assert analyse_gait(flat(motion, 3)).summary.filter(like="_deg").isna().all()

    monkeypatch.setattr(gm.plots, "save_figure", lambda figure, *paths: [path.touch() for path in paths])
    gm.write(flat(motion, 90), "side.npz")
    run = cli("gait", "side.npz", "-o", "out")
    assert (run.status, "m/s" in run.out, "lacks a third dimension" in run.err) == (0, False, True)
    drawn = {path.stem for path in (tmp_path / "out").glob("*.svg")}
    assert drawn >= {"events", "angles", "spectrum"}
    assert drawn.isdisjoint({"waveforms", "asymmetry"})


def test_a_hip_centred_walk_keeps_its_events_however_its_pelvis_surges_and_bobs():
    motion = walk(stride_length_m=0.7, duration_s=4)
    phase = 4 * np.pi * motion.times / analyse_gait(motion).summary["stride_time_s"]
    surge = np.column_stack([0 * phase, 0.02 * np.cos(phase), 0.02 * np.sin(phase)])
    origin = motion.joint("pelvis") + surge
    centred = motion.replace(positions=motion.positions - origin[:, None], lacks=["travel"])
    np.testing.assert_allclose(gm.detect_events(centred)["time"], gm.detect_events(motion)["time"], atol=0.01)


def test_a_split_belt_gives_each_foot_its_stance():
    motion = walk(treadmill=True, left_leg_scale=0.4)
    cycles = analyse_gait(motion, events="detected").cycles
    assert len(cycles) == 9
    np.testing.assert_allclose(cycles["stance_pct"], 62, atol=2)


def test_an_exact_side_view_in_which_the_hips_coincide_is_a_side_view():
    whole = walk()
    pixels = gm.from_array(whole.positions[..., [2, 1]] * [300, -300] + 1000, whole.joints, whole.rate)
    seen, expected = analyse_gait(pixels), analyse_gait(whole)
    assert seen.n_cycles == expected.n_cycles
    assert seen.summary["knee_range_deg"] == pytest.approx(expected.summary["knee_range_deg"], abs=1)


def test_a_hip_centred_run_has_a_cadence_and_no_phases(corpus):
    run = gm.read(corpus / "cmu/subjects/09/09_01.amc")
    centred, expected = (analyse_gait(motion).summary for motion in (gm.preprocess.centre(run), run))
    assert expected["flight_pct"] > 0
    assert centred["cadence_steps_min"] == pytest.approx(expected["cadence_steps_min"], rel=0.03)
    assert centred[["stance_pct", "flight_pct", "swing_time_s"]].isna().all()
