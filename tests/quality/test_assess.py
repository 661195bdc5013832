import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

import gftmocap as gm
from gftmocap.features.performance import Performance
from gftmocap.preprocess.standard_body import HIP_LINE
from gftmocap.quality.assessment.reference import RECIPE
from gftmocap.skeleton import LOWER_BODY_JOINTS, STANDARD_JOINTS
from gftmocap.synthetic import EXERCISES, exercise
from gftmocap.vectors import degrees_between, unit

SQUAT = exercise("squat")


def performance_of(motion, joints):
    return Performance.of(gm.preprocess.prepare(motion, RECIPE, joints))


def joined(*motions):
    return motions[0].replace(positions=np.concatenate([motion.positions for motion in motions]))


def hidden(motion, joints, frames=slice(None)):
    positions = motion.positions.copy()
    positions[frames, motion.indices(joints)] = np.nan
    return motion.replace(positions=positions)


def filmed(motion, yaw, pitch, scale=1.0):
    camera = Rotation.from_euler("yx", [yaw, pitch], degrees=True).as_matrix()
    return motion.replace(positions=scale * motion.positions @ camera.T + [3, 1, -2])


def people(name, count=8, **options):
    return [exercise(name, style_deg=3, noise_m=0.003, random_state=seed, **options) for seed in range(count)]


@pytest.mark.parametrize("name", EXERCISES)
def test_size_camera_and_rate_are_no_errors(name):
    rng = np.random.default_rng(len(name))
    motion = exercise(name, noise_m=0.003)
    itself = gm.assess(motion, motion)
    assert itself.total == pytest.approx(0, abs=1e-6)
    assert itself.feedback == []
    moved = filmed(motion, rng.uniform(0, 360), rng.uniform(-20, 20), rng.uniform(0.5, 2))
    assert gm.assess(moved, motion).total < 1e-4
    for rate in (15, 100):
        assert gm.assess(gm.preprocess.resample(motion, rate), motion).total < 4


def test_proportions_are_no_error():
    positions = SQUAT.positions.copy()
    for side in ("left", "right"):
        elbow, wrist = SQUAT.indices([f"{side}_elbow", f"{side}_wrist"])
        positions[:, wrist] += 0.3 * (positions[:, wrist] - positions[:, elbow])
    assert gm.assess(SQUAT.replace(positions=positions), SQUAT).total < 0.2  # its jitter grows too


def test_a_tilted_camera_is_no_error_when_seated():
    positions = exercise("curl").positions.copy()
    for side in ("left", "right"):
        hip, knee, ankle = SQUAT.indices([f"{side}_{part}" for part in ("hip", "knee", "ankle")])
        positions[:, knee] = positions[:, hip] + [0, 0, 0.43]
        positions[:, ankle] = positions[:, knee] - [0, 0.43, 0]
    seated = SQUAT.replace(positions=positions)
    assert gm.assess(filmed(seated, 0, 15), seated).total < 0.5
    assert gm.assess(gm.perturb(seated, lean_deg=15), seated).findings["amount"][0] == pytest.approx(
        15, abs=0.5
    )


@pytest.mark.parametrize("spread_deg", [20, 40, 55])
def test_a_wide_stance_gives_the_vertical_too(spread_deg):
    curl = exercise("curl")
    positions = curl.positions.copy()
    for side, sign in ("left", 1), ("right", -1):
        hip, knee, ankle = curl.indices([f"{side}_{part}" for part in ("hip", "knee", "ankle")])
        bone = 0.43 * Rotation.from_euler("z", sign * spread_deg, degrees=True).apply([0, -1, 0])
        positions[:, knee], positions[:, ankle] = positions[:, hip] + bone, positions[:, hip] + 2 * bone
    wide = curl.replace(positions=positions)
    leaning = filmed(gm.perturb(wide, lean_deg=12), 40, 15)
    found = gm.assess(leaning, wide).findings.iloc[0]
    assert (found["measure"], found["amount"]) == ("trunk_lean", pytest.approx(12, abs=0.5))
    live = gm.quality.LiveAssessor(wide)
    assert max(live.push(frame).deviation_deg for frame in filmed(wide, 40, 15).positions) < 15


def test_a_runners_slanting_legs_do_not_tilt_the_room(corpus):
    for trial in "16/16_52", "127/127_07", "127/127_08":
        (path,) = corpus.glob(f"cmu/**/{trial}.amc")
        run = gm.read(path)
        spine = performance_of(run, STANDARD_JOINTS).directions[:, 0]
        true = run.joint("left_shoulder") + run.joint("right_shoulder")
        true -= run.joint("left_hip") + run.joint("right_hip")
        assert spine[:, 1].mean() == pytest.approx(unit(true)[:, 1].mean(), abs=0.01)


@pytest.mark.parametrize("rate", [30, 120])
def test_a_stray_pose_at_either_end_is_no_error(rate):
    squat = exercise("squat", rate=rate)
    stray = exercise("arm_raise").positions[[37]]
    attempt = squat.replace(positions=np.concatenate([stray, squat.positions, stray]))
    result, clean = gm.assess(attempt, squat), gm.assess(squat, squat)
    assert result.total < 1e-6
    assert gm.assess(filmed(attempt, 0, 0, scale=0.01), squat).total < 1e-6
    assert result.repetitions["end_s"][0] == pytest.approx(clean.repetitions["end_s"][0] + 1 / rate)


def test_empty_frames_at_an_end_are_as_if_they_were_not_recorded():
    late = gm.assess(hidden(SQUAT, STANDARD_JOINTS, slice(0, 40)), SQUAT)
    assert late.total == pytest.approx(gm.assess(SQUAT.crop(40 / SQUAT.rate), SQUAT).total)
    assert late.total > 20


def test_a_turn_counts_less_by_degrees_as_a_person_travels():
    walk = gm.synthetic.walk(duration_s=4, rate=30)
    on_the_spot = gm.preprocess.centre(walk).positions
    turning = gm.preprocess.rotate(on_the_spot, np.linspace(0, np.pi / 2, walk.n_frames))
    turns = []
    for metres in np.linspace(0, 3, 61):
        path = np.linspace([0, 0, 0], [0, 0, metres], walk.n_frames)[:, None]
        hips = performance_of(walk.replace(positions=turning + path), STANDARD_JOINTS).directions[:, HIP_LINE]
        turns.append(degrees_between(hips[0], hips[-1]))
    assert turns[0] == pytest.approx(90, abs=10)
    assert turns[-1] < 90 / 5
    assert np.abs(np.diff(turns)).max() < 15


def test_lying_on_one_side_has_a_heading():
    lying = exercise("knee_lift")
    lying = lying.replace(positions=lying.positions @ Rotation.from_euler("z", 90, degrees=True).as_matrix())
    assert gm.assess(filmed(lying, 70, 0), lying).total < 1e-3


@pytest.mark.parametrize("name", EXERCISES)
def test_doing_less_or_stopping_early_never_scores_better(name):
    reference = gm.quality.Reference(exercise(name))
    less = [gm.assess(exercise(name, amplitude=share), reference).total for share in (1, 0.8, 0.5, 0.2, 0)]
    early = [gm.assess(exercise(name).crop(0, end), reference).total for end in (2.5, 2.1, 1.7, 1.2, 0.6)]
    assert (np.diff(less) > 0).all()
    assert (np.diff(early) > 0).all()


def test_a_wide_band_excuses_neither_stopping_nor_standing_still():
    depths = np.linspace(0.7, 1.2, 6)
    reference = gm.quality.Reference([exercise("squat", amplitude=depth) for depth in depths])
    attempts = [
        *(SQUAT.crop(0, end) for end in (2.5, 2.0, 1.7, 1.25, 0.9, 0.6)),
        exercise("squat", amplitude=0),
    ]
    results = [gm.assess(attempt, reference) for attempt in attempts]
    assert (np.diff([result.total for result in results]) > 0).all()
    assert results[0].feedback == []
    assert results[3].findings.set_index("measure")["amount"]["unfinished"] == pytest.approx(50, abs=4)


def test_the_stated_angle_and_time_are_the_faults():
    result = gm.assess(gm.perturb(SQUAT, limbs="left_leg", less_range=0.25), SQUAT)
    first = result.findings.iloc[0]
    assert first.amount == pytest.approx(-0.25 * 95, abs=1)
    # sin² is over half its peak in the middle half of the 2.5 s.
    assert (first.start_s, first.end_s) == pytest.approx((0.625, 1.875), abs=0.1)
    assert result.feedback[0].startswith("left knee 24° less bent than the reference, 0.")
    assert result.per_limb.idxmax() == "left_leg"
    assert result.per_limb.drop("left_leg").max() < result.total / 8
    assert result.per_joint.idxmax() in ("left_hip", "left_knee", "left_ankle")
    assert result.per_frame.idxmax() == pytest.approx(1.25, abs=0.15)
    assert result.angles["left_knee_flexion_deg"].min() == first.amount
    assert result.left_right.set_index("part")["difference_deg"]["leg"] == pytest.approx(
        result.total, rel=0.15
    )


@pytest.mark.parametrize(
    ("towards", "words"),
    [("forwards", "forwards"), ("backwards", "back"), ("left", "to the left"), ("right", "to the right")],
)
def test_a_lean_is_the_trunks_fault_alone(towards, words):
    curl = exercise("curl")
    leaning = gm.perturb(curl, lean_deg=10, lean_towards=towards)
    [sentence] = gm.assess(filmed(leaning, 100, -10), curl).feedback
    assert sentence.startswith(f"trunk leaning 10° further {words} than")


@pytest.mark.parametrize(("side", "axis", "words"), [("left", 0, "out"), ("right", 0, "in"), ("left", 1, "")])
def test_directions_are_named_from_the_persons_side(side, axis, words):
    positions = SQUAT.positions.copy()
    shoulder, *arm = SQUAT.indices([f"{side}_{part}" for part in ("shoulder", "elbow", "wrist")])
    turn = Rotation.from_euler("yx"[axis], (20, -20)[axis], degrees=True).as_matrix()
    positions[:, arm] = positions[:, [shoulder]] + (positions[:, arm] - positions[:, [shoulder]]) @ turn.T
    sentence = gm.assess(SQUAT.replace(positions=positions), SQUAT).feedback[0]
    assert sentence.startswith(f"{side} upper arm")
    assert (f"further {words}" if words else "20° more raised") in sentence


@pytest.mark.parametrize(("side", "outwards"), [("left", 1), ("right", -1)])
def test_a_knee_that_caves_in_is_named_so(side, outwards):
    def said(motion):
        positions = motion.positions.copy()
        positions[:, motion.joints.index(f"{side}_knee"), 0] -= outwards * 0.07
        return [
            line.partition(" than")[0]
            for line in gm.assess(motion.replace(positions=positions), motion, limbs="legs").feedback
        ]

    # 7 cm on bones of 43 cm is 9° for each.
    assert said(exercise("curl")) == [f"{side} knee 19° more bent inwards", f"{side} thigh 9° further in"]
    lowest = SQUAT.replace(positions=SQUAT.positions[[37] * 30])
    assert any(line.endswith("(knee in, ankle out)") for line in said(lowest))


def test_timing_is_apart_from_posture():
    slow = gm.assess(exercise("squat", duration_s=5), SQUAT)
    assert slow.posture < slow.timing / 5
    assert slow.total == pytest.approx(np.hypot(slow.posture, slow.timing))
    assert slow.findings["measure"].tolist() == ["tempo"]
    late = gm.assess(gm.perturb(SQUAT, limbs="right_leg", slower=0.3), SQUAT)
    assert late.per_limb.idxmax() == "right_leg"
    assert late.feedback[0].startswith("right leg 0.2")
    assert " s behind the left leg (" in late.feedback[0]
    kick = exercise("side_kick")
    assert "slower out" in gm.assess(gm.perturb(kick, slower=0.3), kick).feedback[0]


def test_pauses_before_and_after_do_not_count():
    still = exercise("squat", amplitude=0, duration_s=6)
    result = gm.assess(joined(still, SQUAT, still), SQUAT)
    assert result.total < 3
    assert result.feedback == []
    assert result.repetitions["start_s"][0] == pytest.approx(6.1, abs=0.2)
    assert len(result.per_frame) == len(result.joint_map) == 2 * still.n_frames + SQUAT.n_frames


def test_modes_hold_the_energy_of_the_difference_and_its_symmetry():
    result = gm.assess(exercise("arm_raise", amplitude=0.7), exercise("arm_raise"))
    attempt, reference = result.comparisons[0].poses
    modes = result.per_mode
    assert modes["energy"].sum() == pytest.approx(((attempt - reference) ** 2).sum(axis=(1, 2)).mean())
    lower = gm.assess(exercise("curl", amplitude=0.7), exercise("curl")).per_mode
    assert lower["share"][lower["parity"] == 1].sum() == pytest.approx(1)


def test_the_measure_grows_with_noise_and_names_the_shaking_limb():
    table = gm.quality.noise_response([SQUAT])
    assert table.attrs["spearman"] > 0.98
    assert table["fitted_deg"].corr(table["total_deg"]) > 0.98
    result = gm.assess(gm.perturb(SQUAT, limbs="right_arm", sigma=0.3), SQUAT)
    assert result.feedback[0].startswith("right arm shakes")


def test_a_band_tells_style_from_fault():
    def with_arms(motion, degrees):
        positions = motion.positions.copy()
        shoulder, *arm = motion.indices(["left_shoulder", "left_elbow", "left_wrist"])
        turn = Rotation.from_euler("z", degrees, degrees=True).as_matrix()
        positions[:, arm] = positions[:, [shoulder]] + (positions[:, arm] - positions[:, [shoulder]]) @ turn.T
        return motion.replace(positions=positions)

    references = [with_arms(motion, 6 * index) for index, motion in enumerate(people("knee_lift"))]
    styled = with_arms(exercise("knee_lift"), 45)
    assert gm.assess(styled, references[0]).per_limb.idxmax() == "left_arm"
    assert gm.assess(styled, references).feedback == []
    faulty = gm.assess(gm.perturb(styled, limbs="right_leg", less_range=0.25), references)
    assert faulty.per_limb.idxmax() == faulty.findings["limb"][0] == "right_leg"


def test_repetitions_are_split_and_each_is_assessed():
    shallow = exercise("squat", amplitude=0.7)
    result = gm.assess(joined(SQUAT, shallow, SQUAT, exercise("squat", amplitude=0.8)), SQUAT)
    table = result.repetitions
    assert table["start_s"].tolist() == pytest.approx([0.1, 2.6, 5.2, 7.7], abs=0.2)
    assert table["total_deg"].rank().tolist()[1::2] == [4, 3]
    assert result.feedback[0].endswith("; repetition 2; also 4)")


def test_too_few_repetitions_are_a_finding_and_no_deviation():
    five = exercise("squat", repetitions=5, noise_m=0.002)
    assert gm.assess(five, five).total < 1e-6
    three = gm.assess(five.crop(0, 8.4), five)
    assert (three.count, three.feedback) == (3, ["3 of 5 repetitions done (clear)"])
    assert three.total < 2
    assert gm.assess(five.crop(0, 8.8), five).count == 4
    assert gm.assess(five.crop(0, 8.4), five, repetitions=0).feedback == []
    assert gm.assess(five, SQUAT, repetitions=6).feedback == ["5 of 6 repetitions done (slight)"]
    with pytest.raises(gm.MotionError, match="whole number"):
        gm.assess(five, five, repetitions=2.5)


def test_both_halves_of_an_alternating_exercise_must_be_done():
    right = exercise("knee_lift")
    both = joined(right, gm.preprocess.mirror(right))
    assert gm.assess(both, both).total < 1e-6
    assert gm.assess(joined(right, right), both).grade == "marked"


def test_getting_ready_is_not_a_repetition():
    fidget = gm.perturb(exercise("arm_raise", amplitude=0.7), limbs="left_arm", less_range=0.5)
    result = gm.assess(joined(fidget, exercise("curl", repetitions=4)), exercise("curl"))
    assert len(result.repetitions) == 4
    assert result.feedback == []


def test_a_walk_that_turns_round_is_split_into_strides():
    walk = gm.synthetic.walk(duration_s=12, rate=30)
    pelvis = walk.joint("pelvis")[:, None]
    turn = np.interp(walk.times, [5, 7], [0, np.pi])
    turning = walk.replace(positions=pelvis + gm.preprocess.rotate(walk.positions - pelvis, turn))
    straight = gm.assess(gm.perturb(walk, limbs="left_leg", less_range=0.25), walk)
    assert straight.per_limb.idxmax() == "left_leg"
    result = gm.assess(turning, walk)
    assert len(result.repetitions) == len(straight.repetitions) >= 9
    assert result.total < straight.total / 2


def test_the_other_side_is_accepted_with_a_note_and_in_the_attempts_own_terms():
    references = people("knee_lift", 4)
    references[1] = gm.preprocess.mirror(references[1])
    left = gm.preprocess.mirror(exercise("knee_lift", amplitude=0.7))
    result = gm.assess(left, references)
    assert result.per_limb.idxmax() == "left_leg"
    assert "other side" in result.notes[0]
    assert gm.assess(left, references, either_side=False).total > 2 * result.total


def test_the_same_leg_movement_with_other_arms_is_the_same_exercise():
    kick, raised = exercise("side_kick", amplitude=0.7, noise_m=0.002), exercise("arm_raise")
    arms = kick.indices(f"{side}_{part}" for side in ("left", "right") for part in ("elbow", "wrist"))
    positions = kick.positions.copy()
    positions[:, arms] = raised.positions[:, arms] + (kick.joint("neck") - raised.joint("neck"))[:, None]
    assert gm.assess(kick.replace(positions=positions), kick).per_limb.idxmax().endswith("arm")


def test_a_long_walk_keeps_its_strides_against_a_faulty_copy(corpus):
    walk = gm.read(corpus / "cmu/subjects/105/105_29.amc")
    result = gm.assess(gm.perturb(walk, limbs="left_leg", less_range=0.25), walk)
    assert len(result.repetitions) == len(gm.assess(walk, walk).repetitions)
    assert result.per_limb.idxmax() == "left_leg"
    assert result.total < 30


@pytest.mark.parametrize("name", EXERCISES)
def test_only_the_exercise_itself_gets_a_score_however_faulty(name):
    reference = gm.quality.Reference(people(name, 4))
    others = gm.quality.assess_many([exercise(other) for other in EXERCISES if other != name], reference)
    scored = others["total_deg"].notna()
    assert others["note"][~scored].str.contains("another exercise").all()
    assert scored.sum() <= 1
    assert others["note"][scored].str.contains("similar exercise").all()
    own = exercise(name, noise_m=0.003)
    faults = {"limbs": "left", "less_range": 1}, {"lean_deg": 30}, {"sigma": 0.05}, {"less_range": 0.7}
    faulty = gm.quality.assess_many([gm.perturb(own, **fault) for fault in faults], reference)
    assert faulty["total_deg"].notna().all()


def test_an_arm_that_cannot_be_lifted_is_a_poor_attempt_and_no_other_exercise(corpus):
    table = gm.read_manifest(corpus / "ui_prmd/manifest.csv").query("label == 'm07' and correct == 1")
    motions = gm.read_many(table.groupby("subject").nth(1)).motions
    shrugs = [gm.perturb(motion, less_range=1) for motion in motions[::2]]
    assert (gm.quality.assess_many(shrugs, motions[1::2])["total_deg"] > 100).all()


def test_a_lunge_is_compared_with_the_same_foot_ahead(corpus):
    table = gm.read_manifest(corpus / "ui_prmd/manifest.csv").query("label == 'm03' and correct == 1")
    motions = gm.read_many(table.groupby("subject").nth(1)).motions
    reference = gm.quality.Reference(motions[1::2])
    for motion in motions[::2]:
        left, right = STANDARD_JOINTS.index("left_ankle"), STANDARD_JOINTS.index("right_ankle")
        ahead = [
            (pose[:, left, 2] - pose[:, right, 2]).mean()
            for pose in gm.assess(motion, reference).comparisons[0].poses
        ]
        assert ahead[0] * ahead[1] > 0


def test_two_movements_of_getting_ready_are_no_squats(corpus):
    table = gm.read_manifest(corpus / "kimore/manifest.csv").query("label == 'Es5'").set_index("subject")
    references = gm.read_many(list(table["path"][["E_ID1", "E_ID3", "E_ID4", "E_ID5", "E_ID6"]])).motions
    starts = gm.assess(gm.read(table["path"]["P_ID3"]), references).repetitions["start_s"]
    assert len(starts) == 5
    assert starts[0] > 5


def test_another_exercise_gets_no_score():
    with pytest.raises(gm.MotionError, match=r"synthetic arm_raise.*another exercise"):
        gm.assess(exercise("arm_raise"), SQUAT)
    reference = gm.quality.Reference([*people("curl", 4), exercise("side_kick")])
    assert "side_kick is left out" in reference.notes[0]
    assert "4 recordings" in repr(reference)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (SQUAT.crop(0, 0), "too short"),
        (hidden(SQUAT, STANDARD_JOINTS), "none are seen"),
        (hidden(SQUAT, STANDARD_JOINTS, slice(20, 55)), "too damaged"),
        (hidden(SQUAT, ["left_knee", "right_knee"]), "too damaged.*left_knee"),
        (SQUAT.replace(positions=np.zeros_like(SQUAT.positions)), "all in one place|flat"),
        (SQUAT.replace(positions=np.random.default_rng(0).normal(size=(76, 15, 3))), "jumps about"),
        (gm.Motion(np.ones((30, 2, 3)), ["LKNE", "RKNE"], 30), "standard joints"),
    ],
)
def test_what_is_too_damaged_gets_no_score(attempt, message):
    with pytest.raises(gm.MotionError, match=message):
        gm.assess(attempt, SQUAT)


def test_a_repetition_that_is_mostly_filled_is_left_out_and_not_counted_as_missed():
    three = exercise("squat", repetitions=3)
    result = gm.assess(hidden(three, ["left_knee"], slice(88, 138)), three)
    assert len(result.repetitions) == 2
    assert "left thigh rests mostly on filled data at 2." in result.notes[0].replace("shank", "thigh")
    assert result.repaired == pytest.approx(50 / three.n_frames / 15, rel=0.05)
    assert result.total < 1


def test_nothing_is_reported_from_inside_a_gap():
    result = gm.assess(hidden(SQUAT, ["left_knee"], slice(30, 46)), SQUAT)
    assert result.angles["left_knee_flexion_deg"].isna().sum() >= 3
    assert not result.findings["measure"].str.contains("knee").any()
    assert gm.assess(hidden(SQUAT, ["left_knee"], slice(20, 23)), SQUAT).total < 1


def test_a_lower_body_is_judged_on_what_it_has():
    legs = exercise("squat", amplitude=0.8).select(LOWER_BODY_JOINTS)
    result = gm.assess(legs, SQUAT)
    assert list(result.per_joint.index) == list(LOWER_BODY_JOINTS)
    assert list(result.per_limb.index) == ["left_leg", "right_leg", "trunk"]
    assert len(result.per_mode) == 7
    assert "left_wrist" in result.notes[0]
    with pytest.raises(gm.MotionError, match="which the exercise moves"):
        gm.assess(legs, exercise("curl"))


def test_a_held_pose_can_be_a_reference():
    still = exercise("squat", amplitude=0)
    assert gm.assess(still, still).total == pytest.approx(0, abs=1e-6)
    assert gm.assess(gm.perturb(still, lean_deg=12), still).per_limb.idxmax() == "trunk"


def test_a_reference_must_be_motions():
    with pytest.raises(gm.MotionError, match="No motions"):
        gm.assess(SQUAT, [])
    with pytest.raises(TypeError, match=r"gftmocap\.read"):
        gm.assess(SQUAT, "squat.csv")


def test_references_with_different_scores_get_a_note(caplog):
    gm.quality.reference_rows(pd.DataFrame({"path": ["a", "b"], "score": [50, 12]}))
    assert "different scores, but all 2 count" in caplog.text


def test_an_attempt_is_not_its_own_reference():
    faulty, others = exercise("squat", amplitude=0.6), people("squat", 3)
    result = gm.assess(faulty, [*others, faulty.replace(name="a copy")])
    assert result.total == pytest.approx(
        gm.assess(faulty, others).total, rel=0.07
    )  # it helps to place the nodes
    assert "among the references" in result.notes[0]


def test_the_usual_total_is_that_of_each_reference_against_the_rest():
    references = people("curl", 4)
    each = gm.quality.assess_many(references, references)["total_deg"]
    assert gm.assess(exercise("curl"), references).usual_total == pytest.approx(each.median(), rel=0.05)
    assert np.isnan(gm.assess(SQUAT, SQUAT).usual_total)


def test_a_range_is_rounded_once_on_the_page():
    from gftmocap.report.assessment import _readable

    page = gm.report.Page("")
    page.table(_readable(pd.DataFrame({"range_deg": [149.46, 24.46, 0.04]})))
    assert page.blocks[0]["rows"] == [["149"], ["24.5"], ["0"]]


def test_a_name_stays_text_in_a_notebook():
    assert "&lt;b&gt;é" in gm.assess(SQUAT.replace(name="<b>é"), SQUAT)._repr_html_()


def test_real_repetitions_against_other_peoples(corpus):
    table = gm.read_manifest(corpus / "ui_prmd/manifest.csv").query("label == 'm07' and correct == 1")
    *others, own = gm.read_many(table.groupby("subject").nth(2)).motions
    reference = gm.quality.Reference(others)
    short = gm.assess(gm.perturb(own, limbs="left_arm", less_range=0.25), reference)
    assert short.findings["limb"][0] == "left_arm"
    assert short.total > gm.assess(own, reference).total


def test_a_real_set_is_split_and_matches_itself(corpus):
    table = gm.read_manifest(corpus / "kimore/manifest.csv").query("subject == 'B_ID1' and label == 'Es1'")
    motion = gm.read(table["path"].iloc[0])
    result = gm.assess(motion, motion)
    assert len(result.repetitions) == 4
    assert result.total < 1e-6


def test_a_stray_first_frame_is_no_live_repetition():
    live = gm.quality.LiveAssessor(SQUAT, rate=SQUAT.rate)
    frames = [SQUAT.positions[SQUAT.n_frames // 2], *SQUAT.positions]
    assert [live.push(frame).repetitions for frame in frames][-1] == 1
