import re

import numpy as np
import pytest

import gftmocap as gm
from gftmocap.io.body.assemble import to_motion
from gftmocap.io.c3d.parameters import Parameters
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.markers.labels import landmark_of, match_labels, tables
from gftmocap.skeleton import LOWER_BODY_JOINTS, STANDARD_JOINTS
from tests.io.laboratory import error, skin_markers, walker

BODY = walker(turn_deg_s=60)
MARKERS = skin_markers(BODY)
MEDIAL = skin_markers(BODY, medial=True)


def joints_from(points, **options):
    paths = np.stack(list(points.values()), axis=1)
    stated = {"metres_per_unit": 1.0, "up": "+y"}
    capture = Capture(name="walk03.c3d", format="", points=paths, labels=tuple(points), rate=50, **stated)
    return to_motion(capture, ReadOptions(**options))


def without(points, *endings):
    return {label: path for label, path in points.items() if not label.endswith(endings)}


def renamed(points, **names):
    return {names.get(label, label): path for label, path in points.items()}


def with_gap(path, frames):
    holed = path.copy()
    holed[frames] = np.nan
    return holed


@pytest.mark.parametrize(
    ("landmark", "labels"),
    {
        "left_asis": "LASI L.ASIS L_IAS l-asis LASIS ASIS_L LeftASIS L.ASIS_study pLeftASI LxASIS LtASIS",
        "right_knee_lateral": "RKNE R.Knee.Lat R_FLE RLFC RLEK r_knee_study RKneeOut Lat_Knee_R RLKNEE",
        "left_ankle_medial": "LMED L_TAM LMM MM_L L.Ankle.Medial L_mankle_study pLeftMedMalleolus",
        "right_hip_centre": "RHJC V_R.Hip_JC RHJC_CGM_2.4 RFEP r_thigh_4X4",
        "left_hip_lateral": "LTRO LTROC L.GTR L_FTC",
        "left_waist_front": "LFWT WaistLFront",
        "right_knee": "right_knee RKnee KneeRight KNEE_RIGHT knee_r KNEER",
        "sacrum": "SACR V.Sacral VSAC pSacrum",
        None: "HEEL MALL LUPA LKneeAngles *12 RBAK LA LFEL RFEL LWRISTR",
    }.items(),
)
def test_labels(landmark, labels):
    assert {label: (landmark_of(label) or (0, None))[1] for label in labels.split()} == dict.fromkeys(
        labels.split(), landmark
    )


def test_no_alias_has_two_meanings_and_every_recipe_can_be_met():
    for table in ("midline", "sided"):
        aliases = " ".join(tables()[table].values()).split()
        assert len(aliases) == len(set(aliases))
    known = {*tables()["midline"], *(p + name for p in ("", "left_", "right_") for name in tables()["sided"])}
    recipes = [recipe for ways in tables()["joints"].values() for recipe in ways if isinstance(recipe, list)]
    in_sets = [landmark for members in tables()["sets"].values() for landmark in members.values() if landmark]
    assert {*in_sets, *(landmark for recipe in recipes for landmark in recipe)} <= known


@pytest.mark.parametrize("height_m", [1.0, 1.75, 2.0])
def test_joint_centres_from_lateral_markers(height_m):
    body = walker(height_m=height_m, stride_length_m=0.7 * height_m, turn_deg_s=60)
    motion = joints_from(skin_markers(body))
    assert motion.joints == (*STANDARD_JOINTS, "left_heel", "right_heel", "left_toe", "right_toe")
    assert error(motion, body, [j for j in motion.joints if j not in ("neck", "pelvis")]) < 0.02
    np.testing.assert_allclose(
        2 * motion.joint("pelvis"), motion.joint("left_hip") + motion.joint("right_hip")
    )
    assert motion.assumptions == ()


def test_harrington_by_hand():
    """Width 240 mm, depth 160 mm between the bones: 48.3 mm back, 82.9 down and 86.5 out."""
    points = {"LASI": (120, 1000, 7), "RASI": (-120, 1000, 7), "SACR": (0, 1000, -167)}
    for letter, x in (("L", 140), ("R", -140)):
        points |= {f"{letter}KNE": (x, 500, 0), f"{letter}ANK": (x, 80, -20)}
    motion = joints_from({label: np.array([point]) / 1000 for label, point in points.items()})
    np.testing.assert_allclose(motion.joint("right_hip")[0] * 1000, [-86.5, 917.1, -48.3], atol=1e-9)
    assert motion.joint_sources["right_hip"] == "Harrington's regression on LASI, RASI, SACR"


def test_own_centres_come_first_then_midpoints():
    centres = {f"{side[0].upper()}KJC": BODY.joint(f"{side}_knee") + 0.001 for side in ("left", "right")}
    assert joints_from(MEDIAL).joint_sources["left_knee"] == "midpoint of LKNE, LKNM"
    assert joints_from(MEDIAL | centres).joint_sources["left_knee"] == "LKJC"


KNEES = {"LKJC": BODY.joint("left_knee"), "RKJC": BODY.joint("right_knee")}
SIDEWAYS = 1.5 * (BODY.joint("left_hip") - BODY.joint("right_hip"))


@pytest.mark.parametrize(
    ("points", "joint", "source", "note"),
    [
        (MARKERS | KNEES | {"LKNE": KNEES["LKJC"] + SIDEWAYS}, "left_knee", "LKJC", "LKNE was not taken"),
        (MARKERS | KNEES | {"LKNE": MARKERS["LANK"]}, "left_knee", "LKJC", "LKNE was not taken"),
        (MEDIAL | {k: path + 0.5 for k, path in KNEES.items()}, "left_knee", "LKNM", "LKJC was not taken"),
        (MARKERS | {"LHUP": BODY.joint("left_elbow")}, "left_shoulder", "below LSHO", "LHUP was not taken"),
        (MEDIAL | {"LMED": MARKERS["LKNE"]}, "left_ankle", "inside LANK", "LMED was not taken"),
        (MARKERS | without(KNEES, "RKJC"), "left_knee", "inside LKNE", "own centres LKJC, which"),
        (
            MARKERS | {label: with_gap(path, slice(30)) for label, path in KNEES.items()},
            "left_knee",
            "inside LKNE",
            'own centres LKJC, RKJC, .* left_knee_centre = "LKJC"',
        ),
    ],
)
def test_no_centre_or_marker_is_overruled_in_silence(points, joint, source, note):
    motion = joints_from(points)
    assert motion.joint_sources[joint].endswith(source)
    assert error(motion, BODY, [joint]) < 0.02
    assert re.search(note, motion.assumptions[0])


def test_a_centre_that_was_overruled_is_kept_once_it_is_named():
    motion = joints_from(MARKERS | without(KNEES, "RKJC"), markers={"left_knee_centre": "LKJC"})
    assert (motion.joint_sources["left_knee"], motion.assumptions) == ("LKJC", ())


def meanings(*labels):
    """Each label's rank and landmark in a file that has these labels."""
    found = {match.column: (match.rank, match.landmark) for match in match_labels(labels, ReadOptions())}
    return [found.get(column) for column in range(len(labels))]


def assert_mirrored(left, right):
    on_left, on_right = meanings(left, right)
    if on_left or on_right:
        assert on_left, left
        assert on_left[1].startswith("left_"), left
        assert on_right == (on_left[0], on_left[1].replace("left_", "right_")), right


@pytest.mark.parametrize("form", ["{S}{A}", "{S}_{A}", "{s}.{a}", "{Side}{T}", "{A}_{S}", "{T}{S}", "{A}{S}"])
def test_every_alias_resolves_alike_on_both_sides(form):
    for landmark, aliases in tables()["sided"].items():
        for alias in aliases.split():
            if len(alias) < 3 and form == "{A}{S}":  # too short to tell a last letter from
                continue
            spelled = {"a": alias, "A": alias.upper(), "T": alias.title()}
            pair = [form.format(s=s[0].lower(), S=s[0], Side=s, **spelled) for s in ("Left", "Right")]
            assert_mirrored(*pair)
            assert meanings(*pair)[0][1] == f"left_{landmark}", pair


def test_what_follows_a_first_letter_for_the_side_never_changes_the_side():
    aliases = " ".join([*tables()["sided"].values(), *tables()["midline"].values()]).upper().split()
    for stem in {*aliases, *(alias[1:] for alias in aliases)}:
        for ending in ("", "L", "R"):
            assert_mirrored(f"L{stem}{ending}", f"R{stem}{ending}")


def test_the_labels_of_real_files_resolve_alike_on_both_sides(corpus):
    heads = (path.read_bytes() for path in corpus.glob("c3d/*/*.c3d"))
    labels = {label for head in heads for label in Parameters(head, "").texts("POINT:LABELS")}
    stems = {label[1:] for whole in labels if (label := whole.rpartition(":")[2]).startswith(("L", "R"))}
    assert len(stems) > 300
    for stem in stems:
        assert_mirrored(f"L{stem}", f"R{stem}")


def test_calibration_markers_that_were_taken_off_are_not_used():
    removed = {label: with_gap(MEDIAL[label], slice(5, None)) for label in ("LKNM", "RKNM")}
    motion = joints_from(MEDIAL | removed)
    assert motion.joint_sources["left_knee"].endswith("mm inside LKNE")
    assert not np.isnan(motion.positions).any()


def test_both_sides_are_made_in_the_same_way():
    sources = joints_from(without(MEDIAL, "RKNM")).joint_sources
    assert "inside" in sources["left_knee"]
    assert "inside" in sources["right_knee"]


def test_a_gap_stays_a_gap_and_does_not_spread_up_the_leg():
    motion = joints_from(MARKERS | {"LANK": with_gap(MARKERS["LANK"], slice(10, 40))})
    missing = np.isnan(motion.positions[..., 0])
    assert missing.sum() == missing[10:40, motion.joints.index("left_ankle")].sum() == 30


@pytest.mark.parametrize(
    ("removed", "source", "tolerance"),
    [
        (("RPSI",), "LASI, RASI, LPSI", 0.015),
        (("PSI",), "level pelvis", 0.015),
        (("PSI", "ASI"), "quarter", 1e-9),
    ],
)
def test_hips_from_fewer_markers(removed, source, tolerance):
    left, right = BODY.joint("left_hip"), BODY.joint("right_hip")
    trochanters = {"LGTR": 1.5 * left - 0.5 * right, "RGTR": 1.5 * right - 0.5 * left}
    motion = joints_from(without(MARKERS, *removed) | (trochanters if "ASI" in removed else {}))
    assert source in motion.joint_sources["left_hip"]
    assert error(motion, BODY, ["left_hip", "right_hip"]) < tolerance


def test_bare_names_are_centres_among_keypoints_and_skin_among_markers():
    keypoints = {joint.title().replace("_", ""): BODY.joint(joint) for joint in STANDARD_JOINTS}
    np.testing.assert_array_equal(joints_from(keypoints).positions, BODY.select(STANDARD_JOINTS).positions)
    skin = renamed(MARKERS, LKNE="L.Knee", RKNE="R.Knee") | {"Neck": MARKERS["LBHD"]}
    np.testing.assert_array_equal(joints_from(skin).positions, joints_from(MARKERS).positions)


def test_bare_names_as_far_apart_as_trochanters_are_skin():
    left, right = BODY.joint("left_hip"), BODY.joint("right_hip")
    points = {"L.Hip": 1.5 * left - 0.5 * right, "R.Hip": 1.5 * right - 0.5 * left}
    points |= {f"{s}.{name}": MARKERS[s + name[:3].upper()] for s in "LR" for name in ("Knee", "Ankle")}
    assert error(joints_from(points), BODY) < 0.02


def test_a_set_applies_only_whole():
    french = {"SHO": "E", "ASI": "B", "KNE": "G", "ANK": "C", "TOE": "P"}
    points = {french[k[1:]] + "GD"[k[0] == "R"]: path for k, path in MARKERS.items() if k[1:] in french}
    with pytest.raises(gm.MotionError, match="no marker for left_hip"):
        joints_from(points)
    assert error(joints_from(points | {"SS": (MARKERS["LPSI"] + MARKERS["RPSI"]) / 2}), BODY) < 0.02


def test_no_joint_is_invented():
    lower = joints_from(without(skin_markers(BODY, arms=False), "HEE", "TOE"))
    assert lower.joints == LOWER_BODY_JOINTS
    assert "head" not in joints_from(without(MARKERS, "FHD")).joints
    one_leg = joints_from(without(MARKERS, "LKNE", "LANK", "LHEE", "LTOE"))
    assert [joint for joint in one_leg.joints if "knee" in joint] == ["right_knee"]
    one_arm = joints_from({label: MARKERS[label] for label in ("RSHO", "RELB", "RWRA")})
    assert one_arm.joint_sources == {
        "right_shoulder": "the skin at RSHO",
        "right_elbow": "the skin at RELB",
        "right_wrist": "RWRA",
    }
    no_legs = joints_from(without(MARKERS, "KNE", "ANK"))
    assert "no marker for left_knee, left_ankle, right_knee" in no_legs.assumptions[0]


def test_a_label_that_means_something_else_makes_no_joint():
    motion = joints_from(MARKERS | {"LFIN": MARKERS["LTOE"]})
    assert "left_hand" not in motion.joints
    assert "too far from the wrist" in motion.assumptions[0]


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (
            without(MARKERS, "LKNE"),
            r"walk03.c3d: no marker for left_knee \(found .*LTHI.*Name it with --markers",
        ),
        (MARKERS | {"RANK": np.nan * MARKERS["RANK"]}, "right_ankle.*never seen: RANK"),
        (without(MARKERS, "ASI"), "no marker for left_hip, right_hip"),
        (renamed(MARKERS, LKNE="LANK", LANK="LKNE"), "a thigh of 0.8. m.*inside LKNE"),
        (
            MARKERS
            | {
                "LKNE": with_gap(MARKERS["LKNE"], slice(30)),
                "LANK": with_gap(MARKERS["LANK"], slice(30, None)),
            },
            "never seen in the same frame",
        ),
    ],
)
def test_refusals(points, message):
    with pytest.raises(gm.MotionError, match=message):
        joints_from(points)


OWN = renamed(MARKERS, LKNE="genou g", RKNE="膝R", LASI="EIA1")


@pytest.mark.parametrize(
    "text",
    [
        '# ours\n[markers]\nleft_knee = "genou g"  # lateral\nright_knee = "膝R"\nleft_asis = \'EIA1\'\n',
        "\ufeffMarker list\r\nLandmark;Label;Notes\r\n\r\n"
        "Left Knee;genou g;tape\r\nRKNE;膝R;tape\r\nLASI;eia1;\r\n",
        'label,joint\n"genou g",left_knee\n膝R,right_knee_lateral\nAna:EIA1,left_asis',
        '{\n "left_knee": "genou g",\n "right_knee": "膝R",\n "left_asis": "EIA1"\n}',
        "left_asis EIA1\nleft_knee: genou g\nright_knee\t膝R\n",
    ],
)
def test_a_markers_file_as_people_write_it(tmp_path, text):
    (tmp_path / "lab.txt").write_bytes(text.encode())
    motion = joints_from(OWN, markers=tmp_path / "lab.txt")
    np.testing.assert_array_equal(motion.positions, joints_from(MARKERS).positions)
    assert motion.assumptions == ()


def test_what_the_user_names_comes_first(tmp_path):
    motion = joints_from(MEDIAL | {"A": BODY.joint("left_knee") + 0.01}, markers={"left_knee_centre": "A"})
    assert (motion.joint_sources["left_knee"], motion.joint_sources["right_knee"]) == (
        "A",
        "midpoint of RKNE, RKNM",
    )
    (tmp_path / "lab.toml").write_text('left_knee = ["out", "in"]\nleft_hand = "glove"')
    motion = joints_from(renamed(MEDIAL, LKNE="out", LKNM="in"), markers=tmp_path / "lab.toml")
    assert error(motion, BODY, ["left_knee"]) < 1e-12
    assert motion.assumptions == ("The file has no glove, named with --markers.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('left_kne_e = "A"\nleft_shin = "B"', "line 2: neither 'left_shin' nor 'B'"),
        ("left_knee = A\nright_knee = A", "A cannot be both left_knee and right_knee"),
        ("left_knee = A\nright_knee =", "line 2 is not a landmark and its label"),
        ("landmark,label\n", "names no markers"),
    ],
)
def test_a_faulty_markers_file(tmp_path, text, message):
    (tmp_path / "lab.toml").write_text(text)
    with pytest.raises(gm.MotionError, match=f"lab.toml.*{message}"):
        joints_from(MARKERS, markers=tmp_path / "lab.toml")


@pytest.mark.parametrize(
    ("name", "landmark"),
    [
        ("KNEL", "knee_lateral"),
        ("EPIL", "knee_lateral"),
        ("LatCondyle", "knee_lateral"),
        ("KNE_MED", "knee_medial"),
        ("ANKL", "ankle_lateral"),
        ("MAL_INT", "ankle_medial"),
    ],
)
def test_a_site_and_an_aspect_name_a_landmark_on_both_sides(name, landmark):
    assert [landmark_of(side + name)[1] for side in "LR"] == [f"left_{landmark}", f"right_{landmark}"]
