from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.archive import write_archive
from tests.io.laboratory import error, skin_markers, walker

BODY = walker()
SUFFIXES = [".csv", ".trc", ".npz"]


def random_motion(seed):
    random = np.random.default_rng(seed)
    joints = random.permutation([*BODY.joints, "spine", "=A1", "Ana:LKNE", "膝, é"])[: random.integers(1, 23)]
    positions = random.normal(size=(random.integers(1, 30), len(joints), 3)) * 10.0 ** random.integers(-2, 3)
    positions[random.random(positions.shape[:2]) < 0.2] = np.nan
    rate = random.choice([15, 59.94, 120, 1000 / 3])
    return gm.Motion(
        positions, joints, rate, events=[(random.random() * (len(positions) - 1) / rate, "left", "off")]
    )


MOTIONS = {
    "walk": BODY,
    "legs": BODY.select(["left_hip", "left_knee", "left_ankle", "right_hip", "right_knee", "right_ankle"]),
    "one frame": BODY.crop(end_s=0.001),
    "strike at the start": BODY.replace(events=[(0, "left", "strike")]),
    "upside down and mirrored": BODY.replace(positions=-BODY.positions),
    "zeros": BODY.replace(positions=0 * BODY.positions),
    "all missing": BODY.replace(positions=np.nan * BODY.positions),
    **{f"random {seed}": random_motion(seed) for seed in range(12)},
}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("name", MOTIONS)
def test_what_is_written_reads_back_the_same(tmp_path, name, suffix):
    motion = MOTIONS[name]
    again = gm.read(gm.write(motion, tmp_path / f"écrit{suffix}"))
    assert again.joints == motion.joints
    assert again.rate == pytest.approx(motion.rate, rel=1e-8)
    np.testing.assert_allclose(
        again.positions, motion.positions, rtol=0, atol=0 if suffix == ".npz" else 1e-9
    )
    pd.testing.assert_frame_equal(again.events, motion.events, atol=1e-9)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_written_markers_give_their_joints_when_asked(tmp_path, suffix):
    markers = skin_markers(BODY, medial=True)
    own = gm.Motion(np.stack(list(markers.values()), 1), markers, BODY.rate, events=BODY.annotations)
    path = gm.write(own, tmp_path / f"markers{suffix}")
    assert gm.read(path).joints == gm.read(path, joints="standard", own_points=True).joints == own.joints
    assert suffix == ".npz" or "--joints standard" in gm.read(path).assumptions[0]
    made = gm.read(path, joints="standard")
    assert error(made, BODY, ["left_knee", "right_ankle"]) < 1e-8
    assert (len(made.annotations), made.assumptions) == (len(BODY.annotations), ())


def test_the_csv_of_an_ordinary_motion_is_a_plain_table(tmp_path):
    table = pd.read_csv(gm.write(BODY.replace(events=()), tmp_path / "walk.CSV"))
    assert list(table) == ["time", *(f"{joint}_{axis}" for joint in BODY.joints for axis in "xyz")]
    np.testing.assert_allclose(table["left_knee_y"], BODY.joint("left_knee")[:, 1], atol=1e-9)


def test_a_trc_file_has_nan_in_its_gaps_as_opensim_needs_and_blanks_still_read(tmp_path):
    positions = BODY.positions.copy()
    positions[5:9, -1] = np.nan
    path = gm.write(BODY.replace(positions=positions), tmp_path / "walk.trc")
    rows = [line.split("\t") for line in path.read_text().splitlines()[6:]]
    assert all(len(row) == 2 + 3 * len(BODY.joints) and all(row) for row in rows)
    assert rows[5][-3:] == ["NaN"] * 3
    path.write_text(path.read_text().replace("NaN", ""))
    np.testing.assert_allclose(gm.read(path).positions, positions, atol=1e-9)


def test_a_label_is_never_a_formula(tmp_path):
    path = gm.write(gm.Motion(np.ones((2, 1, 3)), ["=A1"], 30), tmp_path / "walk.csv")
    assert pd.read_csv(path).columns[1] == "'=A1_x"


def test_npz_keeps_the_history(tmp_path):
    motion = BODY.replace(step="cropped", assumptions=["mm"], joint_sources={"head": "HEAD"})
    again = gm.read(gm.write(motion, tmp_path / "walk.npz"), rate=100)
    assert (again.steps, again.assumptions, again.joint_sources) == (motion.steps, ("mm",), {"head": "HEAD"})
    np.testing.assert_allclose(again.events["time"], motion.events["time"] / 2)


def test_format_version_1_always_opens():
    motion = gm.read(Path(__file__).parents[2] / "data" / "motion_v1.npz")
    assert (motion.joints, motion.rate) == (("left_hip", "left_knee", "left_ankle"), 50)
    assert motion.annotations == ((0.02, "left", "strike"),)
    np.testing.assert_array_equal(motion.joint("left_knee"), [[0.1, 0.5, 0.0], [np.nan] * 3])


@pytest.mark.parametrize(
    ("version", "message"), [(1, "is damaged"), (2, "is damaged"), (3, "Upgrade gftmocap")]
)
def test_a_damaged_or_newer_npz(tmp_path, version, message):
    write_archive(tmp_path / "walk.npz", "motion", version, {"rate": "fast"})
    with pytest.raises(gm.MotionError, match=message):
        gm.read(tmp_path / "walk.npz")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_input_is_never_replaced(tmp_path, suffix):
    path = gm.write(BODY, tmp_path / f"walk{suffix}")
    before = path.read_bytes()
    with pytest.raises(gm.MotionError, match="was read from"):
        gm.write(gm.read(path).crop(end_s=0.5), tmp_path / "." / path.name)
    assert path.read_bytes() == before
    assert gm.read(gm.write(BODY.crop(end_s=0.5), path)).n_frames == 26


def test_refusals_leave_nothing_behind(tmp_path):
    with pytest.raises(gm.MotionError, match=r"only \.csv, \.trc or \.npz"):
        gm.write(BODY, tmp_path / "walk.c3d")
    with pytest.raises(gm.MotionError, match="cannot hold the label"):
        gm.write(gm.Motion(np.ones((2, 1, 3)), ["a\tb"], 30), tmp_path / "walk.trc")
    assert not list(tmp_path.iterdir())
