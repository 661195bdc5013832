"""Every maker's layout of one known walk reads as that walk, and says what it cannot show."""

import numpy as np
import pytest

import gftmocap as gm
from tests.io import exporters, layouts
from tests.io.exporters import LAYOUTS, LIMBS, save
from tests.io.laboratory import walker

BODY = walker()


def assert_is_the_walk(motion, lacks=(), body=BODY):
    """The same limbs about the hips, unturned and unmirrored; in a picture, the same but for size."""
    assert motion.stated_lacks == set(lacks)
    ours, truth = motion.select(LIMBS).positions, body.select(LIMBS).positions[: motion.n_frames]
    if "depth" in lacks:
        assert not np.nansum(np.abs(motion.positions[..., 2]))
        ours, truth = ours[..., :2], exporters.side_view(body, LIMBS)[: motion.n_frames]
    ours, truth = (points - points[:, 6:8].mean(axis=1, keepdims=True) for points in (ours, truth))
    if "scale" in lacks:
        ours = ours * truth.std() / ours.std()
    np.testing.assert_allclose(ours, truth, atol=1e-6)


@pytest.fixture
def read(tmp_path):
    return lambda content, name="walk", **options: gm.read(save(tmp_path, name, content), **options)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_known_by_its_content_and_gives_the_walk(read, name):
    content, options, lacks = LAYOUTS[name]
    motion = read(content(BODY), **options)
    assert (motion.rate, motion.n_frames) == (50, 1 if "one_frame" in name else BODY.n_frames)
    assert_is_the_walk(motion, lacks)
    if not lacks:
        assert np.ptp(motion.joint("left_hip"), axis=0) == pytest.approx(
            np.ptp(BODY.joint("left_hip"), axis=0), abs=1e-6
        )


@pytest.mark.parametrize("name", ["mediapipe_image.csv", "mediapipe_world.csv", "deeplabcut.csv"])
@pytest.mark.parametrize("suffix", ["csv", "trc", "npz"])
def test_what_is_lacking_survives_writing(read, tmp_path, name, suffix):
    content, options, lacks = LAYOUTS[name]
    for height in (None, 1.8):
        motion = read(content(BODY), height=height, **options)
        again = gm.read(gm.write(motion, tmp_path / f"again.{suffix}"))
        assert again.stated_lacks == motion.stated_lacks == set(lacks) - ({"scale"} if height else set())
        np.testing.assert_allclose(again.positions, motion.positions, atol=1e-9)
    gm.write(read(content(BODY), **options), tmp_path / f"again.{suffix}")
    later = gm.read(tmp_path / f"again.{suffix}", height=1.8)
    np.testing.assert_allclose(later.positions, motion.positions, atol=1e-7)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (exporters.motive(BODY, "Local"), {}, "world coordinates"),
        (exporters.motive(BODY)[:-9], {}, "cut off|values where"),
        (exporters.motive(BODY)[:300], {}, "lacks the row that starts with 'frame'"),
        (exporters.captury(BODY), {}, "--rate"),
        ("NO_OF_MARKERS\t2\nDATA_INCLUDED\t6D\n1\t2\t3\n", {}, "holds 6D data"),
        (exporters.mvnx(BODY)[:-20], {}, "cut-off XML"),
        (exporters.mvnx(BODY).replace("position>", "velocity>"), {}, "Position ticked"),
        (exporters.mvnx(BODY).replace("<mvnx", '<!DOCTYPE mvnx [<!ENTITY a "b">]>\n<mvnx'), {}, "entities"),
        (exporters.azure_json(BODY)[:-40], {}, "cut-off JSON"),
        ('{"people": 3}', {}, "known layout"),
        ('[{"x": 1, "y": 2}, {"x": 1, "y": 2}]', {"name": "walk.json"}, "known layout.*OpenPose"),
        ("frame,landmark,x,y,z\n0,0,1,2,3\n0,1,1,2,3\n", {"rate": 30}, "a row for each frame"),
        ("nose_x,nose_y,tail_x,tail_y\n10,20,30,40\n", {"rate": 30}, "--own-points"),
        ('{"people": []}', {"rate": 30}, "nobody is detected"),
        (exporters.alphapose(BODY), {}, "--rate"),
        ("x0,y0,z0,x1,y1,z1\n1,2,3,4,5,6\n", {"rate": 30}, "2 points are numbered, not named.*--joints"),
        (exporters.mediapipe(BODY.crop(0, 0.2)), {"rate": 50}, "--aspect"),
        (exporters.mediapipe(BODY.crop(0, 0.2)), {}, "--rate. Also, its points are fractions.*--aspect"),
        (exporters.mediapipe(BODY), {"rate": 50, "aspect": "wide"}, "width over a height"),
        (exporters.deeplabcut(BODY), {"rate": 50, "height": 68}, "172 cm or 68 in"),
        (exporters.deeplabcut(BODY), {"rate": 50, "unit": "ft"}, "must be m, cm"),
        (exporters.anipose(BODY), {"rate": 50, "unit": "m"}, "with --unit m, a leg is"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(gm.MotionError, match=message):
        read(content, **options)


def test_pythons_nan_in_json_is_a_gap_and_in_a_name_stays_text(read):
    text = '{"positions": {"1": {"NaNa": [1, 2, 3], "b": [NaN, NaN, NaN ]}, "2": {"b": [3, 2, 1]}}}'
    motion = read(text, rate=30, own_points=True)
    assert motion.joints == ("NaNa", "b")
    assert np.isnan(motion.positions[..., 0]).tolist() == [[False, True], [True, False]]


def test_the_limbs_that_a_suit_only_poses_are_lacking(read):
    motion = read(exporters.mvnx(BODY, "UpperBody"))
    assert motion.stated_lacks == {"legs"}
    assert len(gm.energy_spectrum(motion)) == 11  # the standard 15 less knees and ankles


def test_of_two_sheets_of_points_neither_is_guessed(read):
    rows = [
        ["time", *(f"{label}_{axis}" for label in "ab" for axis in "xyz")],
        [0, *range(6)],
        [0.1, 1, 2, 4, None, None, None],
    ]
    motion = read(exporters.workbook({"Notes": [["Ana"]], "Trial": rows}), own_points=True, unit="m")
    assert motion.rate == 10
    np.testing.assert_array_equal(motion.positions[1], [[1, 2, 4], [np.nan] * 3])
    with pytest.raises(gm.MotionError, match="'One' and 'Two' each hold"):
        read(exporters.workbook({"One": rows, "Two": rows}))


@pytest.mark.parametrize(("per_second", "word"), [(1e3, "milli"), (1e6, "micro"), (1e9, "nano"), (1e7, None)])
def test_a_clock_with_no_unit_is_known_by_its_step(read, per_second, word):
    heading = [["timestamp", *(f"{joint} ({axis})" for joint in LIMBS for axis in "xyz")]]
    text = exporters.table(heading, per_second * BODY.times, BODY.select(LIMBS).positions)
    if word is None:
        with pytest.raises(gm.MotionError, match="--rate"):
            read(text)
    else:
        assert read(text).rate == 50
        assert f"{word}seconds were assumed" in read(text).assumptions[0]


def test_the_unit_is_the_users_and_two_that_fit_are_both_named(read):
    heading = [["time", *(f"{joint}_{axis}" for joint in LIMBS for axis in "xyz")]]
    text = exporters.table(heading, BODY.times, BODY.select(LIMBS).positions / 0.0254)
    assert "Two units fit: with --unit in" in read(text).assumptions[0]
    assert_is_the_walk(read(text, unit="in"))
    assert_is_the_walk(read(text, unit="none"), ["scale"])


@pytest.mark.parametrize("claimed", ["", " (mm)", " (m)"])
def test_pixels_have_no_scale_whatever_they_claim(read, claimed):
    heading = [["time", *(f"{joint}_{axis}{claimed}" for joint in LIMBS for axis in "xy")]]
    text = exporters.table(heading, BODY.times, exporters.pixels(BODY, LIMBS))
    assert_is_the_walk(read(text), exporters.FLAT)


@pytest.mark.parametrize("axes", ["xy", "xz", "yz"])
def test_flat_metres_have_a_scale_only_if_they_say_so(read, axes):
    heading = [["time", *(f"{joint}_{axis}" for joint in LIMBS for axis in axes)]]
    text = exporters.table(heading, BODY.times, exporters.side_view(BODY, LIMBS))
    assert_is_the_walk(read(text), exporters.FLAT)
    assert_is_the_walk(read(text, unit="m"), ["depth"])


def test_a_depth_that_is_fixed_for_each_point_is_invented_unless_the_bones_are_rigid():
    depths = np.broadcast_to(np.tile([[-0.1], [0.1]], (6, 1)), (BODY.n_frames, 12, 1))
    slanting = gm.preprocess.rotate(BODY.select(LIMBS).positions, 0.6)[..., :2]
    for view, lacks in ((slanting, {"depth"}), (exporters.side_view(BODY, LIMBS), set())):
        assert gm.from_array(np.dstack([view, depths]), LIMBS, 50, unit="m").stated_lacks == lacks


@pytest.mark.parametrize(("over", "axes"), [(",{},", "XYZ"), (",,{}", "ZYX")])
def test_labels_that_stand_over_another_column_are_refused(read, over, axes):
    heading = [["time", *map(over.format, LIMBS)], ["", *(axes * len(LIMBS))]]
    with pytest.raises(gm.MotionError, match="must start with X"):
        read(exporters.table(heading, BODY.times, BODY.select(LIMBS).positions))


def test_steady_bones_show_a_pictures_aspect(read):
    motion = read(exporters.mediapipe(BODY), rate=50)
    assert_is_the_walk(motion, exporters.FLAT)
    assert any("16:9" in note for note in motion.assumptions)


def test_one_person_is_followed_through_a_folder_of_frames(tmp_path):
    walks = exporters.rated(exporters.pixels(BODY, exporters.BODY_25))
    walks[20, 4, 2], walks[21, 7] = 0.1, 0
    bystander, stray = walks[0] + [1200, 0, 0], np.where(np.arange(25)[:, None] < 4, walks[0], 0)
    (folder := tmp_path / "walk").mkdir()
    for number, person in enumerate(walks):
        people = [person, bystander, stray][:: 1 if number % 2 else -1]
        if number != 30:
            save(folder, f"walk_{number:012}_keypoints.json", exporters.openpose(*people))
    motion = gm.read(folder, rate=50)
    assert_is_the_walk(motion.crop(0, 0.38), exporters.FLAT)
    gaps = np.argwhere(np.isnan(motion.select(LIMBS).positions[..., 0])).tolist()
    assert gaps == [[20, 5], [21, 4], *([30, joint] for joint in range(12))]
    assert np.nanstd(gm.read(folder, rate=50, person=2).joint("left_ankle"), axis=0).max() < 1e-9

    files = sorted(folder.iterdir())
    assert gm.read(files[5], rate=50).n_frames == BODY.n_frames
    assert list(gm.io.find_recordings(tmp_path)["path"]) == [str(folder)]
    assert len(gm.io.find_recordings(files)) == 1
    save(tmp_path, "list.csv", "path,fps\nwalk,50\n")
    assert (
        len(gm.read_manifest(tmp_path / "list.csv")) == len(gm.read_many(tmp_path / "list.csv").motions) == 1
    )
    save(folder, "run_000000000000_keypoints.json", exporters.openpose(bystander))
    assert len(gm.io.find_recordings(folder)) == 2
    with pytest.raises(gm.MotionError, match="frames of 2 videos"):
        gm.read(folder, rate=50)


def test_a_manifest_says_how_to_read_each_file(tmp_path):
    for name in ("coco.npy", "mediapipe_image.csv", "anipose.csv"):
        save(tmp_path, name, LAYOUTS[name].content(BODY))
    rows = ["Path,FPS,Joints,Units,Height (cm),Aspect ratio", "coco.npy,50,COCO,,180,"]
    rows += ["mediapipe_image.csv,50,,,,1920x1080", "anipose.csv,50,,mm,150,"]
    found = gm.read_many(save(tmp_path, "list.csv", "\n".join(rows)))
    flat, fractions, solid = found.motions
    assert_is_the_walk(fractions, exporters.FLAT)
    assert_is_the_walk(solid)
    direct = gm.read(tmp_path / "coco.npy", rate=50, joints="coco", height=1.8)
    np.testing.assert_allclose(flat.positions, direct.positions)
    assert found.table["Height (cm)"][0] == 180
    assert (
        len(gm.io.find_recordings(tmp_path)) == len(gm.io.find_recordings(tmp_path, joints="coco")) - 1 == 2
    )


def test_info_takes_the_options_and_shows_what_is_lacking(tmp_path, capsys):
    from gftmocap.cli.app import main

    path = str(save(tmp_path, "walk.npy", LAYOUTS["coco.npy"].content(BODY)))
    for more, lacks in (
        ([], "depth, scale\n"),
        (["--height", "1.8", "--unit", "px", "--aspect", "4:3"], "depth\n"),
    ):
        with pytest.raises(SystemExit, match="0"):
            main(["info", path, "--joints", "coco", "--rate", "50", *more])
        assert f"lacks:    {lacks}" in capsys.readouterr().out


def test_numbered_columns_take_the_labels_above_them_or_a_kinects_order(read):
    numbered = [f"{axis}{number}" for number in range(1, 26) for axis in "XYZ"]
    heading = [["time", *(f"{joint},," for joint in LIMBS)], ["", *numbered[:36]]]
    assert_is_the_walk(read(exporters.table(heading, BODY.times, BODY.select(LIMBS).positions)))
    assert read(exporters.table([numbered], layouts.body())).format == "Kinect v2 table"
    openpose = exporters.table([numbered], exporters.paths(BODY, exporters.BODY_25))
    with pytest.raises(gm.MotionError, match=r"25 points are numbered, not named.*body25"):
        read(openpose, rate=50)
    assert_is_the_walk(read(openpose, rate=50, joints="body25"))


def test_a_table_with_a_heading_is_not_told_to_add_one(read):
    with pytest.raises(gm.MotionError, match=r"its heading \(time, knee_u"):
        read("time,knee_u,knee_w,hip_u,hip_w\n0,1,2,3,4\n0.1,1,2,3,4\n")
    with pytest.raises(gm.MotionError, match="not a recording"):
        read("Fix the box by day six, and try my way.\n")


def test_a_speed_is_no_confidence(read):
    heading = [["time", *(f"{joint}_{axis}" for joint in LIMBS for axis in "xyzv")]]
    values = exporters.rated(BODY.select(LIMBS).positions, 0.1)
    assert_is_the_walk(read(exporters.table(heading, BODY.times, values)))
