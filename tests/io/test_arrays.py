"""Bare arrays, in memory and in files."""

import struct
from itertools import permutations

import numpy as np
import pytest
from scipy.io import savemat

import gftmocap as gm
from tests.io import exporters
from tests.io.exporters import COCO, LIMBS, from_camera, paths, rated, save, stored
from tests.io.test_layouts import BODY, assert_is_the_walk

ORDERS = {
    "COCO": COCO,
    "Halpe": exporters.HALPE,
    "BODY_25": exporters.BODY_25,
    "openpose": [joint for joint in exporters.BODY_25[:19] if joint != "pelvis"],
    "Human3.6M": exporters.H36M,
    "smpl": exporters.SMPL,
    "mediapipe": exporters.MEDIAPIPE,
    "azure_kinect": exporters.AZURE,
}


@pytest.mark.parametrize("order", ORDERS)
def test_each_order_in_metres_millimetres_and_pixels(order):
    assert_is_the_walk(gm.from_array(paths(BODY, ORDERS[order]), joints=order, rate=50))
    assert_is_the_walk(gm.from_array(1000 * from_camera(BODY, ORDERS[order]), joints=order, rate=50))
    assert_is_the_walk(gm.from_array(exporters.pixels(BODY, ORDERS[order]), order, 50), exporters.FLAT)


@pytest.mark.parametrize("axes", list(permutations(range(3))))
def test_axes_come_in_any_order(axes):
    assert_is_the_walk(gm.from_array(paths(BODY, COCO).transpose(axes)[None], "coco", 50))


def test_rows_columns_and_lists_of_names():
    table = paths(BODY, LIMBS).reshape(BODY.n_frames, -1)
    names = [joint.title().replace("_", " ") for joint in LIMBS]
    assert_is_the_walk(gm.from_array(table.tolist(), np.array(names), 50))
    assert_is_the_walk(gm.from_array(table.T, ", ".join(names), 50))


def test_frames_are_told_from_another_count_of_the_same_order():
    points = paths(BODY, exporters.SMPL)[:24]
    for array in (points, points.swapaxes(0, 1)):
        assert gm.from_array(array, "smpl", 50).n_frames == 24


@pytest.mark.parametrize(
    ("array", "joints", "message"),
    [
        (paths(BODY, COCO)[:17], "coco", "cannot be told apart"),
        (paths(BODY, COCO)[:3], "coco", "cannot be told apart"),
        (paths(BODY, COCO), "smpl", r"holds \(\d+, 17, 3\), but --joints calls for"),
        (paths(BODY, COCO), "cocoa", "no joint order is called"),
        (paths(BODY, COCO), "h36m", "do not make a body|make a thigh"),
        (paths(BODY, exporters.H36M), "coco", "do not make a body|make a thigh"),
        (exporters.pixels(BODY, COCO), "h36m", "do not make a body.*They fit coco"),
        (exporters.pixels(BODY, exporters.H36M), "coco", "do not make a body.*They fit h36m"),
        (np.stack(2 * [paths(BODY, COCO)]), "coco", "of one person"),
        (paths(BODY, COCO) + np.inf, "coco", "infinite"),
        ([[1, 2], [3]], "coco", "not an array"),
    ],
)
def test_what_does_not_fit_is_refused(array, joints, message):
    with pytest.raises(gm.MotionError, match=message):
        gm.from_array(array, joints, 50)


@pytest.mark.parametrize(("above_floor", "unit"), [(0.0, None), (0.7, "m")])
def test_a_small_body_in_metres_keeps_its_third_coordinate(above_floor, unit):
    mouse = np.random.default_rng(0).uniform(0.01, 0.1, (10, 5, 3)) + np.array([0.2, 0.3, above_floor])
    motion = gm.from_array(mouse, ["snout", "nape", "back", "rump", "tail"], 30, unit=unit)
    np.testing.assert_array_equal(motion.positions, mouse)


def test_a_right_order_stands_however_the_picture_foreshortens_the_body():
    from_above = paths(BODY, COCO)[..., :2] * [400, -100] + 1000
    assert gm.from_array(from_above, "coco", 50).stated_lacks == set(exporters.FLAT)


@pytest.mark.parametrize("points", [exporters.pixels(BODY, COCO), paths(BODY, COCO)])
def test_low_confidence_zeros_and_masks_are_gaps(points):
    values = np.ma.array(rated(points))
    values[3, 9, -1], values[4, 9], values[5, 9] = 0.2, 0, np.ma.masked
    wrist = gm.from_array(values, "coco", 50).joint("left_wrist")
    assert np.flatnonzero(np.isnan(wrist[:, 0])).tolist() == [3, 4, 5]


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_is_a_gap():
    points = paths(BODY, COCO)
    points.view(np.uint64)[2, 9, 0] = 0x7FF0000000000001
    assert np.isnan(gm.from_array(points, "coco", 50).joint("left_wrist")[2]).all()


def test_someone_whose_feet_are_out_of_the_picture_keeps_the_rest():
    values = rated(exporters.pixels(BODY, COCO))
    values[:, 15:, 2] = 0.05
    motion = gm.from_array(values, "coco", 50)
    assert "legs" in motion.lacks
    assert {"left_knee", "right_wrist"} <= set(motion.joints)


def test_someone_who_lies_in_a_picture_keeps_its_axes():
    lying = exporters.pixels(BODY, COCO)[..., ::-1]
    ours = gm.from_array(lying, "coco", 50).joint("left_wrist")
    assert np.corrcoef(ours[:, 1], lying[:, 9, 1])[0, 1] == pytest.approx(-1)
    turned = gm.from_array(lying * [1, -1] + [0, 2000], "coco", 50, up="-x")
    assert_is_the_walk(turned, exporters.FLAT)


def test_names_that_are_no_persons_stay_as_they_are():
    points = np.random.default_rng(0).uniform(100, 500, (9, 5, 2))
    names = ("snout", "left_ear", "right_ear", "back", "tail_base")
    mouse = gm.from_array(points, names, 30)
    assert (mouse.joints, mouse.stated_lacks) == (names, {"depth", "scale"})
    ratio = mouse.positions[..., :2] / points
    np.testing.assert_allclose(ratio / ratio[0, 0, 0], np.broadcast_to([1, -1], ratio.shape))


def test_a_height_gives_metres():
    tall, short = (gm.from_array(exporters.pixels(BODY, COCO), "coco", 50, height=h) for h in ("2 m", 100))
    assert tall.stated_lacks == {"depth"}
    np.testing.assert_allclose(tall.positions, 2 * short.positions)
    chain = tall.select(["left_ankle", "left_knee", "left_hip", "left_shoulder"]).positions
    assert np.linalg.norm(np.diff(chain, axis=1), axis=2).sum(axis=1).mean() == pytest.approx(1.48, rel=0.01)


@pytest.mark.parametrize("store", [np.savez_compressed, lambda file, **named: savemat(file, named)])
def test_names_rate_and_confidences_may_be_stored_beside_the_points(tmp_path, store):
    scores = np.ones((BODY.n_frames, len(LIMBS)))
    scores[-1] = 0
    content = stored(store, xyz=paths(BODY, LIMBS), joint_names=LIMBS, frame_rate=50, scores=scores)
    motion = gm.read(save(tmp_path, "walk", content))
    assert_is_the_walk(motion.crop(0, 1))
    assert np.isnan(motion.positions[-1]).all()


def wrongly_typed():
    """A MATLAB file whose numbers have a type that does not exist, which crashes SciPy."""
    sound = stored(savemat, {"x": paths(BODY, COCO)})
    tag = struct.pack("<II", 9, paths(BODY, COCO).nbytes)
    return sound.replace(tag, struct.pack("<I", 14) + tag[4:])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (stored(np.save, np.array([{}], dtype=object)), "pickled"),
        (stored(np.savez, poses=np.array([{}], dtype=object)), "pickled"),
        (stored(np.save, paths(BODY, COCO))[:-8], "cut-off"),
        (stored(np.savez, a=paths(BODY, COCO), b=paths(BODY, COCO)), "could each be the positions"),
        (b"MATLAB 7.3 MAT-file".ljust(600), "-v7"),
        (wrongly_typed(), "damaged"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, content, message):
    with pytest.raises(gm.MotionError, match=message):
        gm.read(save(tmp_path, "walk", content), joints="coco", rate=50)


@pytest.mark.parametrize("axes", [[1, 1, 1], [1, -1, -1], [300, 300], [300, -300]])
@pytest.mark.parametrize("raised", [False, True])
def test_an_upper_body_is_upright_by_its_head_wherever_its_arms_are(axes, raised):
    names = ["head", *(f"{s}_{part}" for part in ("shoulder", "elbow", "wrist") for s in ("left", "right"))]
    points = gm.synthetic.walk(duration_s=1, treadmill=True).select(names).positions.copy()
    if raised:
        points[:, 3:, 1] = 2 * points[:, 1:2, 1] - points[:, 3:, 1]
    motion = gm.from_array(points[..., : len(axes)] * axes + 2 * np.abs(axes), names, 100)
    above_shoulder = (motion.joint("left_wrist") - motion.joint("left_shoulder"))[:, 1]
    assert (above_shoulder > 0.3).all() if raised else (above_shoulder < -0.3).all()
