import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.gait import analyse_gait
from gftmocap.skeleton import LOWER_BODY_JOINTS
from gftmocap.synthetic import walk

TABLES = ("cycles", "waveforms", "angles", "spectrum", "asymmetry_by_joint", "asymmetry_split")


def hidden(motion, joints, frames):
    positions = motion.positions.copy()
    positions[frames, motion.indices(joints)] = np.nan
    return motion.replace(positions=positions)


def backwards(motion):
    return motion.replace(positions=motion.positions[::-1], events=())


def chained(*motions):
    """One after the other, each starting where the last ended."""
    parts = [motions[0].positions]
    for motion in motions[1:]:
        parts.append(motion.positions[1:] + parts[-1][-1, 2] - motion.positions[0, 2])
    return motions[0].replace(positions=np.concatenate(parts), events=())


def test_just_the_cycles_that_hold_a_gap_beyond_repair_are_flagged():
    cycles = analyse_gait(hidden(walk(), walk().joints, slice(255, 355))).cycles
    holds = (cycles["start_s"] < 3.55) & (cycles["end_s"] > 2.55)
    assert list(cycles["reason"]) == list(np.where(holds, "gap", ""))
    assert list(cycles["asymmetry"].isna()) == list(holds)


@pytest.mark.parametrize("joint", ["left_knee", "right_elbow", "pelvis"])
def test_just_the_cycles_that_rest_mostly_on_filled_data_are_flagged(joint):
    analysis = analyse_gait(hidden(walk(duration_s=12), [joint], slice(255, 335)))
    cycles = analysis.cycles
    filled_s = np.minimum(cycles["end_s"], 3.35) - np.maximum(cycles["start_s"], 2.55)
    assert list(cycles["reason"]) == list(np.where(filled_s > 0.55, "mostly filled", ""))
    assert analysis.summary["repaired_pct"] == pytest.approx(100 * 80 / 1201 / 19)
    assert "0.35% of the positions were repaired" in analysis.notes[0]
    assert analysis.recipe.repair


def test_short_gaps_and_spikes_are_repaired():
    motion = hidden(walk(), ["left_knee"], slice(255, 262))
    positions = motion.positions.copy()
    positions[400] += 3
    analysis = analyse_gait(motion.replace(positions=positions))
    assert analysis.n_cycles == 9
    assert analysis.summary["asymmetry"] < 1e-4


def test_a_patchy_joint_leaves_a_named_graph_with_its_twin_but_not_a_given_graph():
    motion = hidden(walk(), ["left_wrist"], slice(50, 550))
    analysis = analyse_gait(motion)
    assert analysis.n_cycles == 9
    assert not {"left_wrist", "right_wrist"} & set(analysis.basis.joints)
    assert analysis.notes
    assert analyse_gait(motion, graph=gm.skeleton_graph()).reason == "every gait cycle is flagged: gap (9)"


def test_turns_are_flagged_with_their_angle():
    cycles = analyse_gait(walk(turn_deg_s=40)).cycles
    assert set(cycles["reason"]) == {"turn"}
    np.testing.assert_allclose(cycles["turn_deg"], 44, atol=0.5)
    assert analyse_gait(walk(turn_deg_s=-10)).n_cycles == 9


@pytest.mark.parametrize("treadmill", [False, True])
def test_walking_backwards(treadmill):
    analysis = analyse_gait(backwards(walk(treadmill=treadmill)))
    assert set(analysis.cycles["direction"]) == {"backward"}
    assert "moves backwards" in analysis.notes[0]
    measures = analysis.summary[["speed_m_s", "step_length_m", "step_width_m", "asymmetry"]]
    assert measures.tolist() == pytest.approx([1.3 / 1.1, 0.65, 0.12, 0], abs=0.005)
    assert analysis.summary["knee_flexion_deg"] > 50


def test_forward_and_backward_cycles_are_not_averaged():
    there = walk()
    analysis = analyse_gait(chained(there, backwards(there)))
    cycles = analysis.cycles
    assert not analysis.notes
    assert set(cycles.query("valid")["direction"]) == {"forward"}
    assert (cycles["reason"] == "backwards among forward cycles").sum() >= 7


def test_walking_to_and_fro_is_one_gait():
    there = walk(duration_s=4.4, left_arm_scale=0.5)
    bend = walk(duration_s=2.2, left_arm_scale=0.5, turn_deg_s=180 / 2.2)
    back = there.replace(positions=gm.preprocess.rotate(there.positions, np.pi))
    analysis = analyse_gait(chained(there, bend, back))
    assert set(analysis.cycles["reason"]) == {"", "turn"}
    assert analysis.cycles.query("valid and start_s > 6").shape[0] >= 5
    assert analysis.summary["asymmetry_arms"] == pytest.approx(0.1, abs=0.005)


def test_a_pause_is_no_cycle():
    motion = walk()
    frames = np.r_[0:255, np.full(200, 255), 255:600]
    cycles = analyse_gait(motion.replace(positions=motion.positions[frames], events=())).cycles
    assert set(cycles.query("start_s < 2.6 and end_s > 4.4")["reason"]) == {"implausible timing"}
    np.testing.assert_allclose(cycles.query("valid")["stride_time_s"], 1.1, atol=0.05)


def test_annotations_are_kept_completed_and_counted_once():
    motion = walk()
    strikes = [
        (time + 0.03, *rest) for time, *rest in motion.annotations if rest[1] == "strike" and 1 < time < 4
    ]
    analysis = analyse_gait(
        motion.replace(events=strikes + [(time + 0.01, *rest) for time, *rest in strikes])
    )
    assert list(analysis.cycles["start_s"]) == [time for time, *_ in strikes[:-2]]
    assert analysis.cycles["valid"].all()
    assert set(analysis.events.groupby(["kind", "source"]).groups) == {
        ("strike", "annotated"),
        ("off", "detected"),
    }


def test_annotations_without_a_whole_cycle_do_not_hide_the_others():
    motion = walk()
    analysis = analyse_gait(motion.replace(events=motion.annotations[4:6]))
    assert analysis.n_cycles == 9
    assert (analysis.events["source"] == "annotated").sum() == 2


def test_annotations_with_swapped_sides_are_set_aside():
    motion = walk()
    analysis = analyse_gait(motion.replace(events=gm.preprocess.mirror(motion).annotations))
    assert set(analysis.events["source"]) == {"detected"}
    assert "do not fit" in analysis.notes[0]


def test_annotations_on_someone_standing_make_no_valid_cycle():
    motion = walk()
    analysis = analyse_gait(
        motion.replace(positions=np.repeat(motion.positions[:1], motion.n_frames, axis=0))
    )
    assert analysis.reason == "every gait cycle is flagged: no progress (9)"


def test_lower_body_data_has_all_but_the_arms():
    analysis = analyse_gait(walk(left_leg_scale=0.8).select(LOWER_BODY_JOINTS))
    assert analysis.summary["asymmetry"] == pytest.approx(0.04 / 3.28, rel=0.01)
    assert (
        analysis.measures.query("value.isna()")["needs"]
        .str.contains("arms|trunk|pelvis|feet|kinetics|plates|turns")
        .all()
    )
    assert len(analysis.features) == 7 * 18


@pytest.mark.parametrize(
    ("motion", "options", "reason"),
    [
        (gm.synthetic.exercise("squat"), {}, "no walking or running"),
        (walk().crop(0, 0), {}, "no walking or running"),
        (walk(duration_s=1.2), {}, "no whole gait cycle"),
        (walk().replace(events=()), {"events": "annotated"}, "no annotated events"),
        (walk().select(["head", "neck"]), {}, "needs both legs"),
        (hidden(walk(), ["left_ankle"], slice(None)), {}, "there is no left_ankle"),
        (walk().replace(positions=np.zeros((50, 19, 3))), {}, "no length"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_is_not_gait_has_a_reason_and_empty_tables(motion, options, reason):
    analysis, full = analyse_gait(motion, **options), analyse_gait(walk())
    assert reason in analysis.reason
    assert reason in repr(analysis)
    assert analysis.side == ""
    assert analysis.summary.iloc[2:].isna().all()
    assert analysis.features.isna().all()
    for name in TABLES:
        assert getattr(analysis, name).empty
        assert list(getattr(analysis, name)) == list(getattr(full, name))


def test_an_analysis_survives_pickling_and_shows_in_a_notebook():
    analysis = analyse_gait(walk())
    copy = pickle.loads(pickle.dumps(analysis))
    assert all(getattr(copy, name).equals(getattr(analysis, name)) for name in TABLES)
    assert "9 valid of 9 cycles, 1.18 m/s" in repr(copy)
    assert "stride length" in copy._repr_html_()


def test_mistakes_are_named():
    with pytest.raises(gm.MotionError, match="events must be"):
        analyse_gait(walk(), events="force")
    with pytest.raises(gm.MotionError, match="left_knee has no twin"):
        analyse_gait(walk(), graph=nx.Graph([("pelvis", "left_knee")]))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.filterwarnings("error")
def test_damaged_walks_give_the_right_stride_or_none(seed):
    rng = np.random.default_rng(seed)
    motion = walk(
        rate=rng.choice([3, 15, 30, 60, 250]),
        duration_s=rng.uniform(0.5, 8),
        treadmill=rng.random() < 0.5,
        noise_m=rng.choice([0, 0.002]),
        random_state=rng,
    )
    positions = motion.positions.copy()
    for _ in range(rng.integers(6)):
        start, joints = rng.integers(motion.n_frames), rng.random(len(motion.joints)) < rng.random()
        positions[start : start + int(rng.exponential(0.3) * motion.rate), joints] = np.nan
    analysis = analyse_gait(motion.replace(positions=positions), events="detected")
    assert bool(analysis.reason) == analysis.spectrum.empty
    np.testing.assert_allclose(analysis.cycles.query("valid")["stride_time_s"], 1.1, rtol=0.1)
    np.testing.assert_allclose(analysis.cycles.query("valid")["speed_m_s"], 1.3 / 1.1, rtol=0.1)


def test_a_lone_fit_cycle_among_many_irregular_ones_is_a_fluke():
    motion = walk(duration_s=12)
    start = motion.events.query("side == 'left' and kind == 'strike'").time.to_numpy()[4:6]
    events = motion.events.query("kind == 'strike' or @start[0] < time < @start[1]")
    analysis = analyse_gait(motion.replace(events=events), events="annotated")
    assert "alone among irregular steps (1)" in analysis.reason
    assert analyse_gait(
        motion.replace(events=events).crop(start[0] - 1, start[1] + 1), events="annotated"
    ).n_cycles


def test_a_long_walk_is_measured_in_blocks_as_it_would_be_whole(monkeypatch):
    walk = gm.synthetic.walk(duration_s=40, treadmill=True, noise_m=0.002, left_leg_scale=0.8)
    whole = gm.analyse_gait(walk)
    names = ("cycles", "spectrum", "waveforms", "asymmetry_by_joint", "curves")
    tables = [getattr(whole, name) for name in names] + [whole.kinetic.over_cycle, whole.kinetic.by_harmonic]
    features = whole.features
    for module in ("poses", "cycles", "curves"):
        monkeypatch.setattr(f"gftmocap.gait.{module}.BLOCK", 16)
    parts = gm.analyse_gait(walk)
    assert parts.n_cycles > 3 * 16
    found = [getattr(parts, name) for name in names] + [parts.kinetic.over_cycle, parts.kinetic.by_harmonic]
    for name, table, expected in zip((*names, "over_cycle", "by_harmonic"), found, tables, strict=True):
        # Angles are against the line of progression, which each block finds for itself.
        angles = list(table.filter(regex="_deg$"))
        pd.testing.assert_frame_equal(table.drop(columns=angles), expected.drop(columns=angles), obj=name)
        pd.testing.assert_frame_equal(table[angles], expected[angles], atol=0.2, obj=name)
    pd.testing.assert_series_equal(parts.features, features)
    assert parts.summary["waveform_variability_pct"] == pytest.approx(
        whole.summary["waveform_variability_pct"]
    )
