from dataclasses import asdict, replace

import numpy as np
import pytest

import gftmocap as gm
from gftmocap import preprocess
from gftmocap.features.bodies import CLIP_RECIPE, EXERCISE_RECIPE
from gftmocap.preprocess import Recipe, prepare
from gftmocap.preprocess.bridging import bridge
from gftmocap.preprocess.joints import shared_joints, usable_joints
from gftmocap.preprocess.kinds import for_kind_of
from gftmocap.preprocess.pace import paced_frames
from gftmocap.preprocess.standard_body import FIGURE, segment_vectors
from gftmocap.skeleton import STANDARD_JOINTS
from gftmocap.vectors import unit

WALK = gm.synthetic.walk(duration_s=4, rate=60)


def hiding(motion, **frames):
    positions = motion.positions.copy()
    for joint, hidden in frames.items():
        positions[hidden, motion.joints.index(joint)] = np.nan
    return motion.replace(positions=positions)


def flat(motion):
    return motion.replace(positions=motion.positions * [1, 1, 0])


def test_the_default_recipe_leaves_a_recording_as_it_is():
    gappy = hiding(WALK, head=slice(5, 8))
    body = prepare(gappy, Recipe())
    np.testing.assert_array_equal(body.motion.positions, gappy.positions)
    assert (body.start_s, body.repaired, (~body.seen).sum()) == (0, 0, 3)
    assert prepare(body, CLIP_RECIPE) is body


def test_a_body_says_what_was_repaired_on_its_own_clock():
    positions = WALK.positions.copy()
    knee = WALK.joints.index("left_knee")
    positions[120:132, knee] += 0.3
    late = np.concatenate([np.full((60, *positions.shape[1:]), np.nan), positions])
    body = prepare(WALK.replace(positions=late), CLIP_RECIPE)
    assert (body.start_s, body.rough.rate) == (1, 30)
    assert body.repaired == pytest.approx(12 / WALK.n_frames / 15)
    assert np.argwhere(body.filled).tolist() == [[frame, knee] for frame in range(60, 66)]


@pytest.mark.parametrize("recipe", [Recipe(), CLIP_RECIPE, EXERCISE_RECIPE])
def test_a_recipe_survives_storage_and_says_what_it_does(recipe):
    assert Recipe.from_state(asdict(recipe)) == recipe
    assert ("repaired" in recipe.describe()) == recipe.repair


@pytest.mark.parametrize("change", [{"rate": 1e9}, {"up": "sideways"}, {"blur_s": float("nan")}, {"trim": 1}])
def test_an_impossible_stored_recipe_is_refused(change):
    with pytest.raises(ValueError, match="recipe"):
        Recipe.from_state(asdict(CLIP_RECIPE) | change)


def test_usable_joints_follow_the_recipe():
    gappy = hiding(WALK, left_wrist=slice(0, 150))  # seen in 38%
    assert "left_wrist" in usable_joints(gappy)
    assert set(STANDARD_JOINTS) - set(usable_joints(gappy, CLIP_RECIPE)) == {"left_wrist"}
    paired = usable_joints(gappy, replace(CLIP_RECIPE, paired=True))
    assert set(STANDARD_JOINTS) - set(paired) == {"left_wrist", "right_wrist"}


def test_neither_side_is_favoured_when_twins_are_never_seen_together():
    gappy = hiding(WALK.crop(0, 239 / 60), left_wrist=slice(0, 120), right_wrist=slice(120, None))
    assert not {"left_wrist", "right_wrist"} & set(usable_joints(gappy))


def test_shared_joints_name_who_lacks_the_rest_and_heed_a_quorum():
    motions = [WALK] * 4 + [hiding(WALK, head=slice(None)).replace(name="headless")]
    assert shared_joints(motions) == (STANDARD_JOINTS[1:], "Not seen in headless: head.")
    assert shared_joints(motions, quorum=0.8) == (STANDARD_JOINTS, "")


def test_a_bridged_joint_travels_with_its_parent():
    lost = bridge(hiding(WALK, left_wrist=slice(100, None), pelvis=slice(200, None)))
    forearm = lost.joint("left_wrist") - lost.joint("left_elbow")
    np.testing.assert_allclose(forearm[100:], np.broadcast_to(forearm[99], forearm[100:].shape))
    assert np.abs(lost.joint("pelvis") - WALK.joint("pelvis")).max() < 0.06


def test_the_pace_clock_runs_from_time_to_distance():
    steps = np.array([0.0, 0, 0, 4])
    np.testing.assert_allclose(paced_frames(steps, 5, share=0), [0, 1, 2, 3, 4])
    np.testing.assert_allclose(paced_frames(steps, 5, share=1), [0, 3.25, 3.5, 3.75, 4], atol=1e-6)


def test_segments_and_bones_make_the_same_standard_body():
    squat = gm.synthetic.exercise("squat", style_deg=5)
    directions = unit(segment_vectors(squat.positions, squat.joints)[0])
    np.testing.assert_allclose(FIGURE @ directions, preprocess.rescale_bones(squat).positions, atol=1e-12)


@pytest.mark.parametrize("turn", [np.pi / 2, -np.pi / 2, 0, np.pi])
@pytest.mark.parametrize("joints", [WALK.joints, STANDARD_JOINTS])
def test_a_flat_recording_faces_the_right_way_from_any_side(turn, joints):
    seen = WALK.select(joints).replace(positions=preprocess.rotate(WALK.select(joints).positions, turn))
    assert np.cos(preprocess.mean_heading(flat(seen)) - turn) == pytest.approx(1)


def test_flat_and_solid_recordings_are_never_mixed(caplog):
    side = flat(WALK.replace(positions=preprocess.rotate(WALK.positions, np.pi / 2), name="phone"))
    with pytest.raises(gm.MotionError, match="phone: is flat, and the others are 3D"):
        gm.recognition.rank_clips(side, [WALK, WALK])
    with pytest.raises(gm.MotionError, match="phone: is flat, and the examples are 3D"):
        prepare(side, for_kind_of([WALK], Recipe(), "depth"))
    assert gm.spectral.energy_spectra([WALK, side, WALK]).kept == (0, 2)
    assert "phone: is flat" in caplog.text
    assert gm.spectral.energy_by(side, by="axis")["share"].isna().all()


def test_a_recording_without_scale_has_shares_but_no_energy():
    pixels = WALK.replace(positions=400 * WALK.positions, lacks="scale")
    for table in gm.energy_spectrum(pixels), gm.spectral.energy_spectra([pixels]).table:
        assert table["energy"].isna().all()
        np.testing.assert_allclose(table["share"], gm.energy_spectrum(WALK)["share"], atol=1e-9)


@pytest.mark.parametrize("run", ["c3d/c3dviewer/pig_running.c3d", "cmu/subjects/16/16_53.amc"])
def test_a_runners_lean_is_no_tilt_of_the_laboratory(corpus, run):
    assert not prepare(gm.read(corpus / run), Recipe(up="checked")).levelled


def test_repair_keeps_a_files_own_centres(corpus):
    walk = gm.read(corpus / "c3d/c3dorg/s09_plugin.c3d")
    mended = gm.repair(walk)
    assert mended.filled.any()
    assert [mended.joint_sources[joint] for joint in ("left_hip", "right_ankle")] == ["LFEP", "RTIO"]
    assert np.nanmax(np.abs(mended.joint("left_hip") - walk.joint("left_hip"))) == 0


def test_joints_that_are_only_made_again_do_not_count_as_repaired(corpus):
    walk = gm.read(corpus / "c3d/c3dorg/s14_analog_out_of_sync.c3d")
    assert prepare(walk, Recipe(repair=True)).repaired == pytest.approx(
        gm.repair(walk).filled.mean(), abs=0.02
    )


@pytest.mark.parametrize("change", [preprocess.normalise, preprocess.rescale_bones])
def test_a_body_of_standard_size_gives_no_lengths(change):
    body = change(WALK)
    assert gm.kinetic_spectrum(body)["energy_j_kg"].isna().all()
    assert np.isnan(gm.spectral.reconstruct(body, n_modes=5).error_mm)
    measured = gm.compare_bases([body], tests=["variance", "reconstruction", "noise", "gaps"])["measure"]
    assert set(measured) == {"explained_variance"}
