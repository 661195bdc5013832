"""Whole sets, patients, and what a therapist can ask for."""

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.quality import Reference
from gftmocap.quality.assessment.form import excess, form_squares
from gftmocap.synthetic import exercise

SQUAT, CURL = exercise("squat"), exercise("curl")


def joined(*motions):
    return motions[0].replace(positions=np.concatenate([motion.positions for motion in motions]))


def seated(motion):
    positions = motion.positions.copy()
    for side in ("left", "right"):
        hip, knee, ankle = motion.indices([f"{side}_{part}" for part in ("hip", "knee", "ankle")])
        positions[:, knee] = positions[:, hip] + [0, 0, 0.43]
        positions[:, ankle] = positions[:, knee] - [0, 0.43, 0]
    return motion.replace(positions=positions)


@pytest.fixture(scope="module")
def squats():
    return Reference([exercise("squat", style_deg=2, noise_m=0.002, random_state=seed) for seed in range(5)])


def test_the_total_is_the_typical_repetitions_wherever_the_set_begins(squats):
    one, poor = gm.assess(SQUAT, squats), exercise("squat", amplitude=0.6)
    result = gm.assess(joined(SQUAT.crop(0.7), SQUAT, poor, SQUAT, SQUAT), squats)
    assert result.count == 5
    assert result.total == pytest.approx(one.total, rel=0.15)
    assert result.repetitions["total_deg"][2] > 3 * one.total
    assert result.grade == "slight"


def test_consistency_and_fatigue_are_results_of_their_own(squats):
    steady = gm.assess(joined(SQUAT, SQUAT, SQUAT), squats)
    tiring = gm.assess(joined(*(exercise("squat", amplitude=depth) for depth in (1, 0.9, 0.8, 0.7))), squats)
    assert (steady.consistency, steady.fatigue) == pytest.approx((0, 0), abs=0.5)
    assert tiring.fatigue == pytest.approx(30, abs=2)
    assert tiring.consistency > 1.5
    assert np.isnan([gm.assess(SQUAT, squats).consistency, gm.assess(SQUAT, squats).fatigue]).all()


def test_findings_are_graded_and_at_most_three_are_told(squats):
    results = [gm.assess(exercise("squat", amplitude=depth), squats) for depth in (1, 0.89, 0.7, 0.3)]
    assert [result.grade for result in results] == ["", "slight", "clear", "marked"]
    assert len(results[-1].feedback) == 3 < len(results[-1].findings)


def test_someone_who_sits_for_an_arm_exercise_is_not_told_about_their_legs():
    result = gm.assess(seated(CURL), CURL)
    assert (result.feedback, result.total) == ([], pytest.approx(0, abs=0.5))
    assert not result.ranges["angle"].str.contains("knee").any()
    assert "knee" in " ".join(gm.assess(seated(CURL), CURL, limbs="legs").feedback)


def test_only_the_limbs_that_are_asked_for_are_judged():
    attempt = gm.perturb(SQUAT, limbs="left", less_range=0.3)
    result = gm.assess(attempt, SQUAT, limbs="Left arm, trunk")
    assert result.per_limb.to_dict() == gm.assess(attempt, SQUAT).per_limb[["left_arm", "trunk"]].to_dict()
    assert set(result.findings["limb"]) == {"left_arm"}
    with pytest.raises(gm.MotionError, match="No limb 'elbow'"):
        gm.quality.assess_many([attempt], SQUAT, limbs=["elbow"])


def test_a_limb_whose_bones_change_length_is_badly_tracked_and_still_counts():
    positions = SQUAT.positions.copy()
    drift = 0.2 * np.sin(2 * np.pi * SQUAT.times / 2.5)[:, None] * [0.5, 1, 0]
    positions[:, SQUAT.joints.index("right_knee")] += drift
    result = gm.assess(SQUAT.replace(positions=positions), SQUAT)
    assert result.findings.query("limb == 'right_leg'")["measure"].tolist() == ["tracking"]
    assert result.per_limb.idxmax() == "right_leg"
    assert result.ranges.set_index("angle")["range_deg"].isna()[
        ["right_knee_flexion", "left_knee_flexion"]
    ].tolist() == [True, False]


@pytest.mark.parametrize("depth", [1, 0.6])
def test_a_tremor_never_improves_a_score(squats, depth):
    motion, totals = exercise("squat", amplitude=depth, noise_m=0.002), []
    for size in 0, 0.01, 0.02, 0.04:
        positions = motion.positions.copy()
        wave = size * np.sin(2 * np.pi * 6 * motion.times)
        positions[:, motion.indices(["left_wrist", "left_elbow"]), 1] += wave[:, None] * [1, 0.5]
        totals.append(gm.assess(motion.replace(positions=positions), squats).total)
    assert (np.diff(totals) > 0).all()


def test_plain_angles_are_those_of_the_joints(squats):
    motion = joined(SQUAT, exercise("squat", amplitude=0.8))
    hip, knee, ankle = (motion.joint(f"left_{part}") for part in ("hip", "knee", "ankle"))
    true = gm.vectors.degrees_between(gm.vectors.unit(knee - hip), gm.vectors.unit(ankle - knee))
    result = gm.assess(motion, squats)
    ranges, curve = (table.query("angle == 'left_knee_flexion'") for table in (result.ranges, result.curves))
    assert ranges["range_deg"].tolist() == pytest.approx([np.ptp(true[:76]), np.ptp(true[76:])], abs=1.5)
    assert curve["angle_deg"].to_numpy() == pytest.approx(
        np.interp(curve["time_s"], motion.times, true), abs=1.5
    )
    assert (ranges["range_deg"] > ranges["reference_low_deg"]).tolist() == [True, False]


@pytest.mark.parametrize(
    "text", ["start_s,end_s\n5,7.5\n0,2.5\n", "\ufeffNo;Start (s);End (s)\r\n1;0;2,5\r\n2;5;7,5\r\n;;\r\n"]
)
def test_corrected_cuts_are_the_repetitions(tmp_path, text):
    (tmp_path / "cuts.csv").write_text(text, encoding="utf-8", newline="")
    motion = joined(SQUAT.crop(0, 2.47), exercise("squat", amplitude=0.5).crop(0, 2.47), SQUAT)
    result = gm.assess(motion, SQUAT, cuts=tmp_path / "cuts.csv")
    assert result.repetitions[["start_s", "end_s"]].to_numpy().ravel() == pytest.approx([0, 2.5, 5, 7.5])
    assert result.total < 2
    assert gm.assess(motion, SQUAT, cuts=result.repetitions).total == result.total


@pytest.mark.parametrize(
    ("cuts", "message"),
    [
        ([(0, 75)], "outside the 0.0–2.5 s"),
        ([(2, 1)], "must end at least"),
        ([(0, 2), (1, 2.5)], "overlaps"),
        ([], "a start and an end"),
        (pd.DataFrame({"first frame": [0], "last frame": [75]}), "needs one column start_s"),
    ],
)
def test_impossible_cuts_are_refused(cuts, message):
    with pytest.raises(gm.MotionError, match=message):
        gm.assess(SQUAT, SQUAT, cuts=cuts)


def test_a_flat_recording_is_judged_only_against_flat_ones():
    def flat(motion):
        return motion.replace(positions=motion.positions * [1, 1, 0])

    raised = exercise("arm_raise", noise_m=0.002)
    with pytest.raises(gm.MotionError, match="is flat"):
        gm.assess(flat(raised), raised)
    result = gm.assess(flat(gm.perturb(raised, limbs="left_arm", less_range=0.3, lean_deg=15)), flat(raised))
    assert result.findings["limb"][0] == "left_arm"
    assert not result.findings["text"].str.contains("forwards|back|turned").any()


def filmed(motion, degrees):
    across = motion.positions[..., ::2] @ [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]
    return gm.from_array(np.stack([across, -motion.positions[..., 1]], -1), joints=motion.joints, rate=30)


@pytest.mark.parametrize("degrees", [90, 80, -85])
def test_a_flat_side_view_gives_the_angles_in_its_plane_and_no_others(degrees):
    result = gm.assess(filmed(gm.perturb(SQUAT, limbs="legs", less_range=0.3), degrees), filmed(SQUAT, 90))
    assert result.findings.set_index("measure")["amount"]["left_knee_flexion"] == pytest.approx(
        -28.5, abs=1.5
    )
    assert set(result.findings["limb"]) == {"left_leg", "right_leg"}
    assert not result.ranges["angle"].str.contains("turn|tilt|side_lean").any()


def test_a_flat_view_must_show_the_movement_and_be_the_references():
    with pytest.raises(gm.MotionError, match=r"away from the camera.*from the side"):
        Reference(filmed(SQUAT, 0))
    with pytest.raises(gm.MotionError, match=r"is filmed from the front, and .* from the side"):
        gm.assess(filmed(SQUAT, 50), filmed(SQUAT, 90))
    with pytest.raises(gm.MotionError, match="side view"):
        gm.quality.LiveAssessor(filmed(SQUAT, 90))


def test_a_whole_repetition_that_begins_a_little_late_has_its_ranges():
    ranges = gm.assess(SQUAT.crop(0.45), SQUAT).ranges.set_index("angle")["range_deg"]
    assert ranges["left_knee_flexion"] == pytest.approx(95, abs=3)


def test_the_form_is_what_no_change_of_pose_or_range_explains():
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)[:, None, None]
    theirs, wobble = 30 * np.cos(turn) * np.eye(3)[:2], 4 * np.sin(turn) * [[0, 0, 1], [0, 0, 0]]
    assert form_squares(theirs * [[0.7], [1.1]], theirs, np.array([0, 1])) == pytest.approx(0, abs=1e-9)
    # A sine's mean square is half of 4², and the movement is enlarged to twice its size.
    assert form_squares(theirs / 2 + wobble, theirs, np.array([0, 1])) == pytest.approx([32, 0], rel=0.15)


def test_an_excess_is_a_swing_beyond_the_references_along_any_axis():
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)[:, None, None]
    theirs, weights = 40 * np.sqrt(2) * np.cos(turn) * [[1, 0, 0], [0, 0, 0]], np.array([1, 0])
    swayed = theirs + 10 * np.sqrt(2) * np.cos(turn) * [[0, 0, 0], [0, 1, 0]]
    reaches = np.array([[40, 0, 0], [0, 0, 0]])
    assert excess(theirs, reaches, weights, np.zeros(2)) == pytest.approx(0)
    assert excess(swayed, reaches, weights, np.zeros(2)) == pytest.approx([0, np.log(11 / 1.1)])


def test_visits_give_a_progress_page(cli, tmp_path):
    rows = [("2025-06-01", 0.9), ("2025-04-01", 0.5), ("2025-04-01", 0.6), ("2025-04-01", 0.7)]
    for number, (_, depth) in enumerate(rows):
        gm.write(exercise("squat", amplitude=depth), tmp_path / f"{number}.npz")
    gm.write(SQUAT, tmp_path / "good.npz")
    table = pd.DataFrame({"path": [f"{n}.npz" for n in range(4)], "Date": [date for date, _ in rows]})
    table.to_csv(tmp_path / "visits.csv", index=False)
    printed = cli("assess", "visits.csv", "-r", "good.npz", "--progress", "--json", "-o", "out").json
    assert [(row["visit"], row["recordings"]) for row in printed] == [("2025-04-01", 3), ("2025-06-01", 1)]
    knee = pd.read_csv(tmp_path / "out/ranges.csv").query("angle == 'left_knee_flexion'")
    assert (knee["range_deg"] / knee["reference_range_deg"]).tolist() == pytest.approx([0.6, 0.9], abs=0.02)
    assert "2 visits, 4 recordings" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    table.assign(subject=list("abab")).to_csv(tmp_path / "visits.csv", index=False)
    assert "one person's" in cli("assess", "visits.csv", "-r", "good.npz", "--progress").err


def test_patients_sets_keep_their_score_under_a_crop_and_are_not_told_about_their_legs(corpus):
    table = gm.read_manifest(corpus / "kimore/manifest.csv").query("label == 'Es1'").set_index("subject")
    reference = Reference(gm.read_many(list(table["path"][[f"E_ID{n}" for n in (1, 3, 4, 5, 6)]])).motions)
    cropped, best = (gm.read(table["path"][subject]) for subject in ("P_ID4", "P_ID6"))
    assert gm.assess(cropped.crop(0.2), reference).total == pytest.approx(
        gm.assess(cropped, reference).total, rel=0.1
    )
    result = gm.assess(best, reference)
    assert not result.findings["limb"].str.endswith("leg").any()
    assert result.total < 3 * result.usual_total
