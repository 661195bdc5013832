"""Real walks, altered in ways that must not matter or whose effect is known."""

import numpy as np
import pytest

import gftmocap as gm
from gftmocap.gait import analyse_gait
from gftmocap.preprocess import mirror, pelvis_path, resample
from gftmocap.skeleton import STANDARD_JOINTS

MARKERS = ("cmu/subjects/16/16_15.amc", "c3d/c3dorg/s00_cgm24_walking.c3d", "exports/built/parkinson.trc")


@pytest.fixture(scope="module", params=MARKERS)
def walk(corpus, request):
    return gm.read(corpus / request.param).replace(events=())


@pytest.fixture(scope="module")
def kinect(corpus):
    return gm.read_many(gm.read_manifest(corpus / "pathological_gait/manifest.csv").iloc[::24]).motions


def stance(motion):
    return analyse_gait(motion).summary["stance_pct"]


def on_a_belt(motion):
    """The standard joints, less the pelvis's steady travel."""
    seen = ~np.isnan(pelvis_path(motion)[:, 0])
    velocity = np.polyfit(motion.times[seen], pelvis_path(motion)[seen], 1)[0]
    positions = motion.positions - np.outer(motion.times, velocity)[:, None]
    return motion.replace(positions=positions).select(j for j in STANDARD_JOINTS if j in motion.joints)


@pytest.mark.parametrize("name", ["gaitalytics/hbm2_treadmill", "btk/pig_lower", "gaitkit/pd_sub05_off"])
def test_annotations_are_trusted_only_while_they_fit_the_movement(corpus, name):
    motion = gm.read(corpus / f"c3d/{name}.c3d")
    assert set(analyse_gait(motion).events["source"]) == {"annotated"}
    for shift_s in (-0.15, -0.1, 0.1, 0.15, 0.3):
        analysis = analyse_gait(motion.replace(events=[(t + shift_s, *e) for t, *e in motion.annotations]))
        assert set(analysis.events["source"]) - {"plate"} == {"detected"}
        assert any("do not fit" in note for note in analysis.notes)


def test_early_events_give_the_twins_step_width(corpus):
    motion = gm.read(corpus / "exports/built/hbm_events_0.15s_early.c3d")
    assert analyse_gait(motion).summary["step_width_m"] == pytest.approx(0.094, abs=0.003)
    assert "force plates: they are about 0.16 s off" in " ".join(
        analyse_gait(motion, events="annotated").notes
    )


def swapped(words):
    return "_".join({"left": "right", "right": "left"}.get(word, word) for word in words.split("_"))


def test_mirroring_swaps_every_result(corpus, kinect):
    for motion in (gm.read(next(corpus.glob("pathological_gait/human4_steppage7_*"))), *kinect):
        one, other = analyse_gait(motion), analyse_gait(mirror(motion))
        summary = other.summary.rename(swapped)[one.summary.index]
        summary[summary.index.str.endswith("_si_pct")] *= -1
        np.testing.assert_allclose(summary, one.summary, atol=1e-6)
        np.testing.assert_allclose(other.events["time"], one.events["time"], atol=1e-9)
        np.testing.assert_allclose(other.spectrum["share"], one.spectrum["share"], atol=1e-9)
        assert other.side == swapped(one.side)


@pytest.mark.parametrize("times", [3, 5])
def test_a_much_slower_walk_keeps_its_cycles_and_stance(walk, times):
    usual, slow = analyse_gait(walk), analyse_gait(resample(walk.replace(rate=walk.rate / times), 50))
    assert slow.n_cycles == usual.n_cycles
    assert slow.summary["stance_pct"] == pytest.approx(usual.summary["stance_pct"], abs=0.7)


def test_markers_at_a_depth_cameras_rate_keep_their_stance(walk):
    assert stance(resample(walk, 30)) == pytest.approx(stance(walk), abs=0.7)


def test_a_depth_camera_at_a_marker_systems_rate_keeps_its_stance(kinect):
    changes = np.abs([stance(resample(motion, 60)) - stance(motion) for motion in kinect])
    assert np.median(changes) < 0.5
    assert np.quantile(changes, 0.9) < 3


def test_a_walk_in_reverse_has_its_events_in_reverse(walk):
    forwards, backwards = (gm.detect_events(m) for m in (walk, walk.replace(positions=walk.positions[::-1])))
    np.testing.assert_allclose(walk.duration - backwards["time"][::-1], forwards["time"], atol=0.002)
    assert (backwards["kind"][::-1].to_numpy() != forwards["kind"]).all()


def test_a_belt_read_from_ankles_is_right_or_blank_and_costs_no_walk(kinect):
    overground, belts = ([analyse_gait(m) for m in ms] for ms in (kinect, map(on_a_belt, kinect)))
    assert sum(not belt.n_cycles for belt in belts) <= 1
    ratios = [b.summary["speed_m_s"] / o.summary["speed_m_s"] for o, b in zip(overground, belts, strict=True)]
    assert not np.any(np.abs(np.subtract(ratios, 1)) > 0.07)


def test_a_runners_belt_from_ankles_is_right_or_blank(corpus):
    run = gm.read(corpus / "c3d/c3dviewer/pig_running.c3d")
    speed, without_toes = (analyse_gait(m).summary for m in (run, run.select(STANDARD_JOINTS)))
    assert not abs(without_toes["speed_m_s"] / speed["speed_m_s"] - 1) > 0.05
    assert without_toes["cadence_steps_min"] == pytest.approx(speed["cadence_steps_min"], rel=0.01)


@pytest.mark.parametrize("slope_deg", [10, -10])
def test_on_a_slope_the_hip_is_measured_from_the_vertical(corpus, slope_deg):
    level = gm.preprocess.face_forward(gm.read(corpus / MARKERS[0]))
    rise = np.tan(np.radians(slope_deg)) * pelvis_path(level)[:, 2]
    climb = level.replace(positions=level.positions + np.outer(rise, [0, 1, 0])[:, None])
    angles = ["hip_flexion_deg", "hip_extension_deg"]
    np.testing.assert_allclose(
        analyse_gait(climb).summary[angles], analyse_gait(level).summary[angles], atol=1
    )


def test_a_hip_centred_walk_is_no_treadmill_and_gives_its_twins_values_or_none(corpus):
    twin, centred = (
        analyse_gait(gm.read(corpus / f"exports/built/parkinson{end}.trc")) for end in ("", "_hip_centred")
    )
    assert not centred.treadmill
    needs = gm.gait.measure_table().set_index("measure")["needs"]
    assert list(centred.summary.isna()) == list(twin.summary.isna() | needs.str.contains("travel"))
    assert centred.cycles["speed_m_s"].isna().all()
    assert np.isnan(centred.ankle_speeds).all()
    kept = ["cadence_steps_min", "stance_pct", "knee_range_deg", "asymmetry_legs_root"]
    np.testing.assert_allclose(centred.summary[kept], twin.summary[kept], rtol=0.03)
