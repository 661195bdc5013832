"""The list of repairs and a file's markers: how they follow a motion, its files and the command."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.archive import read_archive, write_archive
from gftmocap.vectors import length

WALK = gm.synthetic.walk(duration_s=3, noise_m=0.0005)
mirror = gm.preprocess.mirror


def marker_walk():
    """Markers on the generated walker's pelvis and legs, as a laboratory labels them."""
    across = WALK.joint("left_hip") - WALK.joint("right_hip")
    across /= length(across)[:, None]
    ahead, paths = np.cross(across, [0, 1, 0]), {}
    for side, letter, sign in (("left", "L", 1), ("right", "R", -1)):
        top = WALK.joint("pelvis") + np.array([0, 0.08, 0])
        paths[f"{letter}ASI"] = top + 0.12 * sign * across + 0.06 * ahead
        paths[f"{letter}PSI"] = top + 0.04 * sign * across - 0.11 * ahead
        for label, part, out in (
            ("KNE", "knee", 0.05),
            ("ANK", "ankle", 0.04),
            ("HEE", "heel", 0),
            ("TOE", "toe", 0),
        ):
            paths[letter + label] = WALK.joint(f"{side}_{part}") + out * sign * across
    return gm.Motion(np.stack(list(paths.values()), axis=1), paths, WALK.rate)


def marker_file(path, lost=None):
    motion = marker_walk()
    positions = motion.positions.copy()
    if lost:
        positions[100:140, motion.joints.index(lost)] = np.nan
    columns = [f"{label}_{axis}" for label in motion.joints for axis in "xyz"]
    table = pd.DataFrame(positions.reshape(len(positions), -1), columns=columns, index=motion.times)
    table.to_csv(path, index_label="time")
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markers")
    return marker_file(folder / "whole.csv"), marker_file(folder / "lost.csv", "LKNE")


@pytest.fixture(scope="module")
def repaired():
    positions = WALK.positions.copy()
    positions[100:150, WALK.joints.index("left_knee")] = np.nan
    return gm.repair(WALK.replace(positions=positions))


def filled(motion):
    frames, columns = np.nonzero(motion.filled)
    return (frames.min(), frames.max(), *{motion.joints[column] for column in columns}) if len(frames) else ()


def test_the_record_follows_the_motion(repaired):
    cases = [
        (repaired, (100, 149, "left_knee"), (1, 1.49)),
        (repaired.crop(1.2, 2), (0, 29, "left_knee"), (0, 0.29)),
        (repaired.select(["head", "left_knee"]), (100, 149, "left_knee"), (1, 1.49)),
        (mirror(repaired), (100, 149, "right_knee"), (1, 1.49)),
        (mirror(repaired.select(["head", "left_knee"])), (100, 149, "right_knee"), (1, 1.49)),
        (repaired.replace(rate=50), (100, 149, "left_knee"), (2, 2.98)),
        (gm.preprocess.resample(repaired, 20), (20, 29, "left_knee"), (1, 1.49)),
        (gm.preprocess.lowpass(repaired), (100, 149, "left_knee"), (1, 1.49)),
    ]
    for motion, mask, times in cases:
        assert filled(motion) == mask
        (row,) = motion.repairs.itertuples()
        assert ((row.start_s, row.end_s), row.points) == (pytest.approx(times), mask[2:])
    for motion in (
        repaired.crop(2),
        repaired.select(["head"]),
        repaired.replace(positions=WALK.positions[50:]),
    ):
        assert (filled(motion), len(motion.repairs)) == ((), 0)


def test_only_new_positions_are_repaired_again(repaired, tmp_path):
    stored = gm.read(gm.write(repaired, tmp_path / "walk.npz"))
    for motion in (repaired, repaired.crop(1), repaired.select(["head"]), mirror(repaired), stored):
        assert gm.repair(motion) is motion
    positions = repaired.positions.copy()
    positions[200:205, 0] += 0.3
    assert list(gm.repair(repaired.replace(positions=positions)).repairs["fault"]) == ["gap", "jump"]


def test_markers_are_repaired_before_joints_are_made(files):
    whole, lost = map(gm.read, files)
    assert np.isnan(lost.joint("left_knee")[100:140]).all()
    repaired = gm.repair(lost)
    assert list(repaired.repairs["points"]) == [("LKNE",)]
    assert filled(repaired) == (100, 139, "left_knee")
    assert length(repaired.positions - whole.positions).max() < 0.01
    assert length(repaired.markers.positions - whole.markers.positions).max() < 0.01


def test_markers_follow_what_keeps_the_joints_true_to_them(files):
    motion = gm.read(files[1])
    repaired = gm.repair(motion)
    for change in (mirror, lambda m: m.select(["left_knee"])):
        first, last = gm.repair(change(motion)), change(repaired)
        np.testing.assert_allclose(first.positions, last.positions, atol=1e-12)
        np.testing.assert_array_equal(first.filled, last.filled)
        pd.testing.assert_frame_equal(first.repairs, last.repairs)
    assert filled(gm.repair(motion.crop(0.5))) == (50, 89, "left_knee")
    assert motion.replace(rate=50).markers is motion.markers
    scaled = gm.repair(motion.replace(positions=2 * motion.positions))
    assert (scaled.markers, ("left_knee",) in list(scaled.repairs["points"])) == (None, True)


def test_markers_that_the_user_named_make_the_same_joints_again(files):
    motion = gm.read(files[1], markers={"LHEE": "left_toe", "LTOE": "left_toe"})
    np.testing.assert_allclose(gm.repair(motion).joint("left_toe"), motion.joint("left_toe"), atol=1e-12)


def test_a_converted_recording_keeps_all_of_it(files, tmp_path):
    motion = gm.read(files[1]).replace(lacks=["scale"])
    for saved in (motion, gm.repair(motion)):
        stored = gm.repair(gm.read(gm.write(saved, tmp_path / "walk.npz")))
        np.testing.assert_array_equal(stored.positions, gm.repair(motion).positions)
        pd.testing.assert_frame_equal(stored.repairs, gm.repair(motion).repairs)
        assert (filled(stored), stored.stated_lacks) == ((100, 139, "left_knee"), {"scale"})


def test_format_version_2_always_opens():
    motion = gm.read(Path(__file__).parents[2] / "data" / "motion_v2.npz")
    assert (motion.n_frames, motion.stated_lacks, filled(motion)) == (3, {"scale"}, (1, 2, "left_knee"))
    assert motion.repairs.iloc[0, 2:5].tolist() == [("LKNE",), "gap", "filled"]
    assert motion.markers.labels[motion.markers.landmarks["left_knee_lateral"][0]] == "LKNE"
    assert gm.repair(motion) is motion


@pytest.mark.parametrize("damage", [{"landmarks": {"left_asis": [99]}}, {"positions": np.zeros((1, 12, 3))}])
def test_damaged_markers_are_refused(files, tmp_path, damage):
    _, state = read_archive(path := gm.write(gm.read(files[0]), tmp_path / "walk.npz"), "motion", 2)
    write_archive(path, "motion", 2, state | {"markers": state["markers"] | damage})
    with pytest.raises(gm.MotionError, match="markers"):
        gm.read(path)


def test_the_command_writes_the_recording_its_markers_the_list_and_a_figure(cli, files):
    (row,) = cli("repair", files[1], "-o", "out", "--json", "--figures", "svg").json["repairs"]
    assert (row["points"], row["start_s"], row["action"]) == (["LKNE"], pytest.approx(1), "filled")
    expected = gm.repair(gm.read(files[1]))
    np.testing.assert_allclose(gm.read("out/repaired.csv").positions, expected.positions, atol=1e-8)
    markers = gm.read("out/markers.csv", own_points=True)
    np.testing.assert_allclose(markers.positions, expected.markers.positions, atol=1e-8)
    assert pd.read_csv("out/repairs.csv")["points"].tolist() == ["LKNE"]
    assert "LKNE: gap, filled" in Path("out/repair.svg").read_text(encoding="utf-8")
    again = cli("repair", "out/repaired.csv", "-o", "out")
    assert (again.status, "is the input" in again.err) == (2, True)


def test_the_command_says_when_nothing_needs_repair(cli):
    run = cli("repair", gm.write(WALK, "walk.npz"), "--to", "trc", "--figures", "svg")
    assert (run.status, run.out) == (0, "walk.npz: nothing to repair\n")
    assert Path("gftmocap-repair/repaired.trc").exists()


def test_a_recipe_that_takes_one_sides_marker_is_mirrored_too(corpus):
    motion = gm.read(corpus / "c3d/motonms/unipd_ior.c3d")
    there_and_back = mirror(gm.repair(mirror(motion)))
    np.testing.assert_allclose(there_and_back.positions, gm.repair(motion).positions, atol=1e-9)
