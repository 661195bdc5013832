import tracemalloc
from functools import partial, reduce

import numpy as np
import pandas as pd
import pygsp
import pytest
from scipy import signal

import gftmocap as gm
from gftmocap import spectral
from gftmocap.skeleton import LOWER_BODY_JOINTS, STANDARD_JOINTS
from gftmocap.vectors import turned

BASIS = spectral.resolve_basis("natural")
WALK = gm.synthetic.walk(duration_s=4, rate=120, left_arm_scale=0.6, noise_m=0.001)
RAW = {"relative": False, "cutoff_hz": None}


def swinging(*parts, seconds=8.0):
    """A standing figure that swings in each (mode, axis, amplitude, Hz) of `parts`."""
    times = np.arange(round(100 * seconds) + 1) / 100
    coefficients = np.zeros((len(times), 15, 3))
    for mode, axis, amplitude, hz in parts:
        coefficients[:, mode - 1, axis] += amplitude * np.sin(2 * np.pi * hz * times)
    posture = gm.synthetic.walk(duration_s=1.1, treadmill=True).positions[:-1, :15].mean(axis=0)
    return gm.Motion(posture + BASIS.inverse(coefficients), STANDARD_JOINTS, 100)


def shares(motion, **options):
    return gm.energy_spectrum(motion, **options)["share"].to_numpy()


def hiding(motion, joint, frames=slice(None)):
    positions = motion.positions.copy()
    positions[frames, motion.joints.index(joint)] = np.nan
    return motion.replace(positions=positions)


@pytest.mark.parametrize(("name", "order"), [("pose", 0), ("velocity", 1), ("acceleration", 2)])
def test_a_swing_in_one_mode_has_its_closed_form_energy(name, order):
    spectrum = gm.energy_spectrum(swinging((4, 1, 0.1, 1.0), seconds=25), signal=name, cutoff_hz=None)
    assert list(spectrum) == ["mode", "eigenvalue", "parity", "energy", "share"]
    assert spectrum["energy"][3] == pytest.approx((0.1 * (2 * np.pi) ** order) ** 2 / 2, rel=2e-3)
    assert spectrum["share"][3] == pytest.approx(1)


@pytest.mark.parametrize(("frames", "rate"), [(3, 30), (10, 120), (31, 30), (700, 120), (900, 1000)])
def test_the_filter_is_scipys(frames, rate):
    values = np.random.default_rng(frames).normal(size=(frames, 2, 3)).cumsum(axis=0)
    padded = np.pad(values, ((2000, 2000), (0, 0), (0, 0)), mode="reflect", reflect_type="odd")
    expected = signal.filtfilt(*signal.butter(2, 6, fs=rate), padded, axis=0)[2000:-2000]
    np.testing.assert_allclose(gm.preprocess.lowpass_array(values, rate), expected, atol=3e-3)


def test_the_default_is_low_passed_velocity_relative_to_the_pelvis():
    relative = WALK.positions[:, :15] - WALK.joint("pelvis")[:, None]
    velocity = (
        np.diff(signal.filtfilt(*signal.butter(2, 6, fs=120), relative, axis=0, padlen=99), axis=0) * 120
    )
    expected = np.mean(np.sum((BASIS.vectors.T @ velocity) ** 2, axis=2), axis=0)
    np.testing.assert_allclose(gm.energy_spectrum(WALK)["energy"], expected, rtol=1e-4)


@pytest.mark.parametrize("name", spectral.SIGNALS)
def test_heading_origin_unit_and_joint_order_change_nothing(name):
    walk = hiding(WALK, "left_knee", slice(100, 120))
    moved = walk.replace(positions=1000 * gm.preprocess.rotate(walk.positions, 2.1) + [5e3, -7, 40])
    np.testing.assert_allclose(
        shares(moved.select(walk.joints[::-1]), signal=name), shares(walk, signal=name), atol=1e-9
    )


def test_treadmill_and_overground_agree_and_a_turn_is_no_change_of_pose():
    straight = gm.synthetic.walk()
    np.testing.assert_allclose(shares(gm.synthetic.walk(treadmill=True)), shares(straight), atol=1e-9)
    turning = gm.synthetic.walk(turn_deg_s=20)
    np.testing.assert_allclose(shares(turning, signal="pose"), shares(straight, signal="pose"), atol=0.01)
    by_axis = [spectral.energy_by(walk, by="axis")["share"] for walk in (turning, straight)]
    np.testing.assert_allclose(*by_axis, atol=0.03)


@pytest.mark.parametrize("wrong", [slice(0, 2), slice(200, 203), slice(300, None)])
def test_a_tracking_jump_does_not_rule_the_default_spectrum(wrong):
    positions = WALK.positions.copy()
    positions[wrong, 3:6] += 0.4
    sound = WALK if wrong.stop else WALK.crop(end_s=299 / WALK.rate)
    np.testing.assert_allclose(shares(WALK.replace(positions=positions)), shares(sound), atol=0.005)


def test_a_quick_real_movement_after_rest_is_no_jump():
    positions = swinging(seconds=4).positions.copy()
    angle = 1.5 * np.exp(-(((np.arange(401) / 100 - 2) / 0.06) ** 2))
    arm = positions[:, 4:6] - positions[:, 3:4]
    positions[:, 4:6] = positions[:, 3:4] + turned(arm, np.array([1.0, 0, 0]), angle[:, None, None])
    for step in (1, 3):
        punch = gm.Motion(positions[::step], STANDARD_JOINTS, 100 / step)
        spectrum = gm.energy_spectrum(punch)
        smooth = gm.energy_spectrum(gm.preprocess.lowpass(punch), cutoff_hz=None)
        assert spectrum.attrs["repaired"] == 0
        ours, whole = (table["energy"].sum() * table.attrs["n_frames"] for table in (spectrum, smooth))
        assert ours == pytest.approx(whole, rel=0.05)


def test_gaps_are_left_out_and_never_zeroed():
    spectrum = gm.energy_spectrum(hiding(swinging((4, 2, 0.1, 1.0)), "head", slice(101, 400)), **RAW)
    assert spectrum.attrs["n_frames"] == 500
    assert spectrum["energy"][3] == pytest.approx((0.2 * np.pi) ** 2 / 2, rel=1e-3)
    np.testing.assert_array_equal(shares(hiding(WALK, "left_toe")), shares(WALK))


def test_a_named_graph_adapts_to_the_joints_and_says_so(caplog):
    lower = gm.energy_spectrum(WALK.select(LOWER_BODY_JOINTS))
    assert len(lower) == 7
    assert "lower-body sub-graph" in lower.attrs["notes"][0]
    assert caplog.messages == list(lower.attrs["notes"])
    no_pelvis = gm.energy_spectrum(hiding(WALK, "pelvis"))
    assert "without pelvis" in no_pelvis.attrs["notes"][0]
    assert no_pelvis["energy"].sum() == pytest.approx(gm.energy_spectrum(WALK)["energy"].sum(), rel=0.01)
    with pytest.raises(gm.MotionError, match="needs head"):
        gm.energy_spectrum(hiding(WALK, "head"), gm.skeleton_graph())


def test_a_marker_that_fell_off_does_not_shrink_the_spectrum_to_a_moment():
    fallen = hiding(WALK, "left_wrist", slice(30, None)).replace(name="fallen")
    spectrum = gm.energy_spectrum(fallen)
    pd.testing.assert_frame_equal(spectrum, gm.energy_spectrum(hiding(WALK, "left_wrist")))
    assert spectrum.attrs["n_frames"] == WALK.n_frames - 1
    assert spectral.energy_spectra([WALK, fallen]).basis.notes[1] == "Not seen in fallen: left_wrist."
    assert gm.energy_spectrum(fallen, BASIS).attrs["n_frames"] == 29
    brief = WALK.replace(positions=np.where(WALK.times[:, None, None] < 0.5, WALK.positions, np.nan))
    assert len(gm.energy_spectrum(brief)) == 15


def test_joints_that_are_seldom_seen_together_do_not_shrink_the_spectrum_either():
    one = hiding(WALK, "left_wrist", slice(200))
    both = gm.energy_spectrum(hiding(one, "right_wrist", slice(210, None)))
    assert both.attrs["n_frames"] == WALK.n_frames - 201
    pd.testing.assert_frame_equal(both, gm.energy_spectrum(hiding(one, "right_wrist")))


@pytest.mark.parametrize("lost", [["pelvis"], ["pelvis", "left_hip", "right_hip"]])
def test_a_pelvis_that_was_lost_is_neither_the_origin_nor_the_heading(lost):
    walk = gm.synthetic.walk(turn_deg_s=20).select(LOWER_BODY_JOINTS)
    fallen = reduce(partial(hiding, frames=slice(30, None)), lost, walk)
    found = spectral.energy_by(fallen, by=["mode", "axis"])
    assert found.attrs["n_frames"] == walk.n_frames - 1
    pd.testing.assert_frame_equal(found, spectral.energy_by(reduce(hiding, lost, walk), by=["mode", "axis"]))


def test_the_axes_come_from_any_joints_on_both_sides_and_are_never_the_laboratorys():
    legs = hiding(hiding(WALK.select(LOWER_BODY_JOINTS), "left_hip"), "right_hip")
    turned = legs.replace(positions=gm.preprocess.rotate(legs.positions, np.pi / 2))
    by_axis = spectral.energy_by(turned, by="axis").set_index("axis")["share"]
    assert by_axis["forward"] > 0.7
    with pytest.raises(gm.MotionError, match="no joint is seen on both sides"):
        spectral.energy_by(WALK.select(LOWER_BODY_JOINTS[:4]), by="axis")


def test_a_constant_pose_has_no_shares_even_when_carried_along():
    still = swinging(seconds=1)
    carried = still.replace(positions=still.positions + 1.3 * still.times[:, None, None])
    assert np.isnan(shares(still)).all()
    assert np.isnan(shares(carried)).all()


@pytest.mark.parametrize(
    "measure",
    [
        gm.energy_spectrum,
        spectral.spectrogram,
        spectral.joint_spectrum,
        partial(spectral.energy_by, by="axis"),
    ],
)
def test_recordings_without_a_whole_sample_are_refused(measure):
    with pytest.raises(gm.MotionError, match="velocity needs 2 frames, but it has 1"):
        measure(WALK.crop(0, 0))
    with pytest.raises(gm.MotionError, match="head is missing in 58%"):
        measure(hiding(hiding(WALK, "head", slice(200, None)), "neck", slice(200)), BASIS)


def test_a_raw_spectrum_needs_next_to_no_memory():
    long = gm.Motion(np.resize(WALK.positions, (40_000, 19, 3)), WALK.joints, 120)
    tracemalloc.start()
    gm.energy_spectrum(long, **RAW)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < long.positions.nbytes / 5


def test_groups_curves_and_summaries_of_a_known_mixture():
    motion = swinging((4, 0, 0.1, 1.0), (15, 1, 0.1 * 3**0.5, 1.0))
    spectrum = gm.energy_spectrum(motion, **RAW)
    for key, expected in {
        "band": {"low": 0.25, "middle": 0, "high": 0.75},
        "parity": {1: 0.75, -1: 0.25},
        "axis": {"lateral": 0.25, "vertical": 0.75, "forward": 0},
    }.items():
        found = spectral.energy_by(motion, by=key, **RAW).set_index(key)["share"].to_dict()
        assert found == pytest.approx(expected, abs=1e-4)
    cells = spectral.energy_by(motion, by=["eigenspace", "axis"], **RAW)
    assert (len(cells), cells["energy"].sum()) == (33, pytest.approx(spectrum["energy"].sum()))
    assert spectral.cumulative_energy(spectrum)["cumulative"][[2, 3, 13, 14]].tolist() == pytest.approx(
        [0, 0.25, 0.25, 1]
    )
    assert spectral.cumulative_energy(spectrum, ranking="energy")["mode"][:2].tolist() == [15, 4]

    summary = spectral.spectral_summary(spectrum, BASIS)
    velocity = np.diff(motion.positions, axis=0) * 100
    laplacian = BASIS.to_pygsp().L.toarray()
    assert summary["smoothness"] == pytest.approx(np.sum(velocity * (laplacian @ velocity)) / len(velocity))
    assert summary["centroid"] == pytest.approx(0.25 * (1 - 3**0.5 / 2) + 0.75 * 2)
    assert summary["entropy"] == pytest.approx(-(0.25 * np.log(0.25) + 0.75 * np.log(0.75)) / np.log(15))
    assert summary[["odd_share", "high_share"]].tolist() == pytest.approx([0.25, 0.75])


def test_the_spectrogram_follows_a_change_of_mode_and_leaves_a_gap_blank():
    first, second = swinging((3, 2, 0.1, 2.0), seconds=3), swinging((8, 2, 0.1, 2.0), seconds=3)
    motion = first.replace(positions=np.concatenate([first.positions[:-1], second.positions]))
    table = spectral.spectrogram(hiding(motion, "head", slice(400, 500)), **RAW)
    grid = table.pivot(index="time", columns="mode", values="share")
    assert grid.index[0] == pytest.approx(0.25)
    np.testing.assert_allclose(grid.loc[:2.7, 3], 1)
    np.testing.assert_allclose(grid.loc[5.3:, 8], 1)
    assert grid.loc[4.1:4.9].isna().all(axis=None)
    assert table["energy"][2] == pytest.approx((0.4 * np.pi) ** 2 / 2, rel=2e-3)


def test_the_joint_spectrum_finds_each_modes_rhythm_and_keeps_its_energy():
    motion = swinging((4, 2, 0.1, 1.0), (2, 1, 0.02, 2.5), seconds=20)
    table = spectral.joint_spectrum(hiding(motion, "head", slice(50, 60)), **RAW)
    peaks = table.loc[table.groupby("mode")["energy"].idxmax()].set_index("mode")["frequency_hz"]
    assert peaks[[4, 2]].tolist() == [1.0, 2.5]
    np.testing.assert_allclose(
        table.groupby("mode")["energy"].sum(),
        gm.energy_spectrum(motion, **RAW)["energy"],
        rtol=0.02,
        atol=1e-9,
    )


@pytest.mark.parametrize("window_s", [2.0, 2.25])
def test_the_joint_spectrum_is_scipys_welch_where_its_windows_fit(window_s):
    width = round(120 * window_s)
    walk = WALK.replace(positions=WALK.positions[: width * 3 // 2])
    taper = signal.windows.cosine(width) ** 2
    density = signal.welch(BASIS.transform(walk), 120, taper, detrend=False, axis=0)[1]
    table = spectral.joint_spectrum(walk, window_s=window_s, signal="position", **RAW)
    np.testing.assert_allclose(table["energy"], density.sum(axis=2).ravel() / window_s, atol=1e-12)


@pytest.mark.parametrize(("first_s", "gap"), [(8.5, slice(0)), (4, slice(395, 405))])
def test_the_joint_spectrum_holds_the_end_of_a_recording_and_its_shorter_stretches(first_s, gap):
    first, second = swinging((3, 2, 0.1, 2.0), seconds=first_s), swinging((8, 2, 0.1, 2.0), seconds=3)
    motion = hiding(
        first.replace(positions=np.concatenate([first.positions[:-1], second.positions])), "head", gap
    )
    table = spectral.joint_spectrum(motion, **RAW)
    assert table.attrs["n_frames"] == gm.energy_spectrum(motion, **RAW).attrs["n_frames"]
    assert table.groupby("mode")["share"].sum()[8] > (0.4 if gap.start else 0.05)


def test_filters_keep_their_band_and_agree_with_pygsp():
    low, high = (4, 1, 0.1, 1.0), (13, 1, 0.05, 2.0)
    for band, kept in (({"high": 1}, [low]), ({"low": 1}, [high]), ({"low": 0.5, "high": 1}, [])):
        filtered = spectral.graph_filter(swinging(low, high), **band)
        np.testing.assert_allclose(filtered.positions, swinging(*kept).positions, atol=1e-9)
    heat = pygsp.filters.Heat(BASIS.to_pygsp(), scale=3)
    expected = heat.filter(WALK.positions[17, :15], method="exact")
    np.testing.assert_allclose(
        spectral.graph_filter(WALK, response=heat, keep_posture=False).positions[17], expected
    )


def test_reconstruction_reports_the_error_that_it_has():
    walk = hiding(WALK, "head", slice(5, 9))
    errors = []
    for count in (1, 3, 8, 15):
        rebuilt, modes, error_mm = spectral.reconstruct(walk, n_modes=count)
        distances = np.linalg.norm(rebuilt.positions - walk.positions[:, :15], axis=2)
        assert error_mm == pytest.approx(1000 * np.sqrt(np.nanmean(distances**2)), abs=1e-9)
        assert np.isnan(distances).any(axis=1).sum() == 4
        errors.append(error_mm)
    assert (modes[0], errors[-1]) == (4, 0)
    assert errors == sorted(errors, reverse=True)
    assert spectral.reconstruct(walk, n_modes=2, ranking="frequency").modes == (1, 2)


def test_many_spectra_share_one_basis_and_name_what_is_left_out():
    one_leg = WALK.select(LOWER_BODY_JOINTS[:4]).replace(name="one leg")
    motions = [WALK, one_leg, WALK.select(LOWER_BODY_JOINTS), swinging(seconds=1), WALK.crop(0, 0)]
    found = spectral.energy_spectra(motions, table=pd.DataFrame({"name": list("abcde")}))
    assert (found.kept, found.basis.joints) == ((0, 2), LOWER_BODY_JOINTS)
    assert [reason.split(": ")[1][:13] for reason in found.left_out] == [
        "lacks right_h",
        "nothing moves",
        "velocity need",
    ]
    assert found.table["recording_name"].unique().tolist() == ["a", "c"]
    np.testing.assert_allclose(found.mean["share"], shares(motions[2]))
    assert "2 recordings" in repr(found)
    assert "centroid" in found._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gm.energy_spectrum(WALK, signal="speed"), "one of position"),
        (lambda: spectral.energy_by(WALK, by="limb"), "by must be"),
        (lambda: spectral.energy_by(WALK, spectral.pca_basis([WALK]), by="band"), "no graph frequencies"),
        (lambda: spectral.spectrogram(WALK, window_s=0), "window_s"),
        (lambda: spectral.graph_filter(WALK, low=3), "run from 0 to 2"),
        (lambda: spectral.graph_filter(WALK, response=lambda frequencies: 1), "one finite gain"),
        (lambda: spectral.reconstruct(WALK, n_modes=16), "modes 1 to 15"),
        (lambda: spectral.reconstruct(WALK, ranking="size"), "ranking"),
        (lambda: spectral.cumulative_energy(spectral.energy_spectra([WALK, WALK]).table), "one recording"),
        (lambda: spectral.spectral_summary(np.ones(7), BASIS), "7 modes"),
        (lambda: spectral.energy_spectra([WALK], table=pd.DataFrame()), "0 rows"),
        (lambda: spectral.energy_spectra([]), "No motions"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(gm.MotionError, match=message):
        call()


def test_the_table_is_the_same_on_pandas_2(monkeypatch):
    walk = gm.synthetic.walk()
    table = gm.energy_spectrum(walk)
    assert list(table.dtypes.map(lambda dtype: dtype.kind)) == list("ififf")
    monkeypatch.setattr(pd.api, "internals", None, raising=False)
    pd.testing.assert_frame_equal(gm.energy_spectrum(walk), table)
