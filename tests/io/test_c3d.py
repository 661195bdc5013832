import os
import sys
import tempfile

import ezc3d
import numpy as np
import pytest

import gftmocap as gm
from tests.io.laboratory import (
    DEC,
    INTEL,
    LEGS,
    MIPS,
    error,
    event_parameters,
    skin_markers,
    walker,
    write_c3d,
    z_up_mm,
)

BODY = walker()
MARKERS = skin_markers(BODY, medial=True)
STORED = z_up_mm(MARKERS)
TRUTH = np.stack(list(MARKERS.values()), axis=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pas à pas 歩.c3d"


def own_points(path, **options):
    return gm.read(path, own_points=True, **options).positions


@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
@pytest.mark.parametrize("scale", [-0.1, 0.1])
def test_every_byte_order_and_number_type_gives_the_same_points(path, processor, scale):
    stored = STORED | {"LTOE": STORED["LTOE"].copy()}
    stored["LTOE"][5:9] = np.nan
    expected = TRUTH.copy()
    expected[5:9, list(STORED).index("LTOE")] = np.nan
    motion = gm.read(write_c3d(path, stored, processor=processor, scale=scale, analog=5), own_points=True)
    assert (motion.joints, motion.rate, motion.assumptions) == (tuple(STORED), 50, ())
    np.testing.assert_allclose(motion.positions, expected, atol=1e-6 if scale < 0 else 6e-5)


def test_a_file_that_ezc3d_wrote(tmp_path):
    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [50]
    file["parameters"]["POINT"]["LABELS"]["value"] = list(STORED)
    file["data"]["points"] = np.stack(list(STORED.values()), axis=1).T
    file.add_event([0, 0.5], context="Left", label="Foot Strike")
    file.write(str(tmp_path / "walk.c3d"))
    motion = gm.read(tmp_path / "walk.c3d")
    assert error(motion, BODY) < 0.015
    assert motion.annotations == ((0.5, "left", "strike"),)


@pytest.mark.parametrize(
    "fault",
    [
        {"parameters": {"POINT:USED": len(STORED) + 1}},
        {"header": {2: len(STORED) - 1}},
        {"header": {3: 0}},
        {"header": {5: 20}},
        {"header": {9: 0}},
        {"header": {7: 0.0, 11: 0.0}},
        {"parameters": {"POINT:FRAMES": 20}},
        {"parameters": {"POINT:FRAMES": 999, "POINT:DATA_START": 0}},
        {"parameters": dict.fromkeys(["POINT:RATE", "POINT:FRAMES", "POINT:SCALE", "ANALOG:USED"])},
        {"parameters": {"POINT:RATE": 60.0, "ANALOG:RATE": 50.0}},
    ],
)
def test_the_size_settles_a_disagreement_between_header_and_parameters(path, fault):
    motion = gm.read(write_c3d(path, STORED, analog=6, **fault), own_points=True)
    assert motion.rate == 50
    np.testing.assert_allclose(motion.positions, TRUTH, atol=1e-6)


def test_two_scales_are_noted(path):
    motion = gm.read(write_c3d(path, STORED, scale=0.1, parameters={"POINT:SCALE": 0.04}))
    assert error(motion, BODY) < 0.015
    assert "scale" in motion.assumptions[0]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"parameters": {"POINT:RATE": 60.0}}, "two frame rates, 60 and 50"),
        ({"rate": 0.0}, "no usable frame rate"),
    ],
)
def test_a_doubtful_rate_must_be_given(path, fault, cause):
    with pytest.raises(gm.MotionError, match=f"{cause}.*--rate"):
        gm.read(write_c3d(path, STORED, **fault))
    assert gm.read(path, rate=50).rate == 50


def test_bytes_after_the_frames_are_ignored_only_if_the_count_is_certain(path):
    path.write_bytes(write_c3d(path, STORED).read_bytes() + bytes(5000))
    assert gm.read(path).n_frames == BODY.n_frames
    assert "bytes after the last frame" in gm.read(path).assumptions[0]
    write_c3d(path, STORED, header={5: 20}, parameters={"POINT:FRAMES": None})
    with pytest.raises(gm.MotionError, match="does not match its size"):
        gm.read(path)


@pytest.mark.parametrize(
    "count",
    [
        {},
        {"header": {5: 65535}, "parameters": {"POINT:FRAMES": 65535}},
        {"header": {5: 65535}, "parameters": {"POINT:FRAMES": 70_001.0}},
        {"parameters": {"TRIAL:ACTUAL_START_FIELD": [1, 0], "TRIAL:ACTUAL_END_FIELD": [4465, 1]}},
    ],
)
def test_more_frames_than_the_header_can_count(path, count):
    ramp = np.arange(1.0, 70_002)[:, None] * [0.01, 0.01, 0.01]
    np.testing.assert_allclose(own_points(write_c3d(path, {"tip": ramp}, **count))[:, 0], ramp / 1000, 1e-6)


def test_a_long_file_cut_off_is_not_taken_for_a_short_one(path):
    ramp = np.ones((70_016, 3))
    content = write_c3d(path, {"tip": ramp}, parameters={"POINT:LONG_FRAMES": 70_016.0}).read_bytes()
    for frames in (4480, 65_535, 69_000):  # 4,480 is the count that wraps round into the header
        path.write_bytes(content[: 23 * 512 + 16 * frames])
        with pytest.raises(gm.MotionError, match="cut off"):
            own_points(path)


def test_labels_go_on_past_255_and_model_outputs_are_no_points(path):
    outputs = {f"Angle{i}": STORED["LTHI"] for i in range(250)} | {"LKnee": STORED["LTHI"] / 50}
    write_c3d(path, outputs | STORED, parameters={"POINT:ANGLES": list(outputs)})
    assert gm.read(path, own_points=True).joints == tuple(STORED)
    with pytest.raises(gm.MotionError, match="only angles or forces"):
        gm.read(write_c3d(path, outputs, parameters={"POINT:ANGLES": list(outputs)}))


def test_labels_cut_to_four_letters(path):
    whole = {"KNM": "Knee.Medial", "KNE": "Knee", "MED": "Ankle.Medial", "ANK": "Ankle"}
    names = [f"{label[0]}.{whole.get(label[1:], label[1:])}" for label in STORED]
    cut = [name.replace(".", "").upper()[:4] for name in names]
    points = np.stack(list(STORED.values()), axis=1)
    described = gm.read(write_c3d(path, points, labels=cut, parameters={"POINT:DESCRIPTIONS": names}))
    assert described.joint_sources["left_knee"] == "midpoint of L.Knee, L.Knee.Medial"
    bare = gm.read(write_c3d(path, points, labels=cut))
    assert error(bare, BODY, ["left_knee", "right_ankle"]) < 1e-6
    assert "LKNE#2" in gm.read(path, own_points=True).joints


@pytest.mark.parametrize("filler", [0.0, 9999999.0, 1e30])
def test_a_gap_stored_as_a_position_is_a_gap(path, filler):
    stored = STORED | {"LHEE": STORED["LHEE"].copy(), "RHEE": np.full_like(STORED["RHEE"], filler)}
    stored["LHEE"][10:20] = filler
    motion = gm.read(write_c3d(path, stored))
    assert np.flatnonzero(np.isnan(motion.joint("left_heel")[:, 0])).tolist() == list(range(10, 20))
    assert "right_heel" not in motion.joints


@pytest.mark.parametrize("points", [{}, {"plate corner": STORED["LTHI"]}])
def test_segment_poses(path, points):
    segments = {"thigh": "hip", "shank": "knee", "foot": "ankle"}
    poses = {
        f"{side[0]}_{segment}_4X4": BODY.joint(f"{side}_{joint}")
        for side in ("left", "right")
        for segment, joint in segments.items()
    }
    write_c3d(path, points or np.empty((BODY.n_frames, 0, 3)), labels=[], poses=z_up_mm(poses))
    assert error(gm.read(path), BODY) < 1e-6


@pytest.mark.parametrize("separator", [":", "_"])
def test_choice_of_person(path, separator):
    def person(name, shift):
        return {f"{name}{separator}{label}": points + shift for label, points in STORED.items()}

    stored = (
        person("Absent", np.nan) | person("Ana", 0) | person("Bo", [1000, 0, 0]) | {"Bat:tip": STORED["LTHI"]}
    )
    events = event_parameters(("Foot Off", "Left", 0.2, "Ana"), ("Foot Off", "Right", 0.4, "Bo"))
    first = gm.read(write_c3d(path, stored, parameters=events))
    assert error(first, BODY) < 0.015
    assert first.annotations == ((0.2, "left", "off"),)
    assert "Ana was read" in first.assumptions[0]
    for name in ("bo", "Bo:", 3):
        second = gm.read(path, person=name)
        np.testing.assert_allclose(second.positions - [0, 0, 1], first.positions, atol=1e-5)
        assert (second.annotations, second.assumptions) == (((0.4, "right", "off"),), ())
    with pytest.raises(gm.MotionError, match=r"nobody called 'Cy'\. It holds Absent, Ana, Bo"):
        gm.read(path, person="Cy")


def test_labels_without_a_prefix_are_model_outputs_or_another_person(path):
    named = {f"Ana:{label}": points for label, points in STORED.items()}
    centres = z_up_mm({"LHJC": BODY.joint("left_hip"), "RHJC": BODY.joint("right_hip")})
    assert gm.read(write_c3d(path, named | centres)).joint_sources["left_hip"] == "LHJC"
    write_c3d(path, named | {label: np.add(points, [1000, 0, 0]) for label, points in STORED.items()})
    assert gm.read(path, person="unnamed").joint("head")[0, 2] - gm.read(path).joint("head")[0, 2] > 0.99


@pytest.mark.parametrize(
    ("strike", "off"),
    [
        (("Foot Strike", "Left"), ("Foot Off", "Right")),
        (("foot strike", "left"), ("foot off", "right")),
        (("LHS", ""), ("RTO", "")),
        (("", "LHS"), ("", "RTO")),
        (("L_HS", "General"), ("TO_R", "General")),
        (("Left Heel Strike", "Left"), ("Toe-off right", "")),
        (("Initial Contact", "L"), ("eRTO", "")),
        (("LON", ""), ("ROFF", "")),
        (("Foot Strike", "Left foot"), ("Last Contact", "Right Leg")),
        (("Left Foot On", ""), ("RightFootToeOff", "")),
        (("LIC", ""), ("RFC", "")),
        (("LFC", ""), ("RFO", "")),
    ],
)
def test_event_dialects(path, strike, off):
    events = event_parameters(
        (*off, 0.7), ("Left-FP", "General", 0.1), (*strike, 0.3), ("Event", "Left", 0.9)
    )
    motion = gm.read(write_c3d(path, STORED, parameters=events))
    assert motion.annotations == ((0.3, "left", "strike"), (0.7, "right", "off"))


def test_events_under_unknown_labels_are_noted_and_can_be_named(path, tmp_path):
    marks = [("Aufsetzen", "Left", 0.2), ("Aufsetzen", "Right", 0.7), ("EVT1", "", 0.4), ("EVT2", "", 0.9)]
    motion = gm.read(write_c3d(path, STORED, parameters=event_parameters(*marks)))
    assert motion.annotations == ()
    assert '"Left Aufsetzen", "Right Aufsetzen", "EVT1", "EVT2" were passed over' in motion.assumptions[0]
    advice = tmp_path / "lab.toml"
    advice.write_text(motion.assumptions[0].partition("as in ")[2].removesuffix("."))
    assert gm.read(path, markers=advice).annotations == ((0.2, "left", "strike"),)

    names = {"left_strike": "Aufsetzen", "right_strike": "aufsetzen", "EVT1": "right_off", "Left Off": "EVT2"}
    named = gm.read(path, markers=names)
    assert [event[1:] for event in named.annotations] == [
        *(("left", "strike"), ("right", "off"), ("right", "strike"), ("left", "off"))
    ]
    assert named.assumptions == ()
    np.testing.assert_array_equal(named.positions, motion.positions)


def test_the_users_name_for_an_event_comes_first_in_the_header_too(path):
    write_c3d(path, STORED, header_events=[("LTC", 0.3)])
    assert gm.read(path, markers={"left_strike": "LTC"}).annotations == ((0.3, "left", "strike"),)


def test_an_event_with_no_side_is_given_none(path):
    write_c3d(path, STORED, parameters=event_parameters(("Foot Strike", "General", 0.2)))
    assert gm.read(path).annotations == ()
    assert '"Foot Strike" name no side' in gm.read(path).assumptions[0]
    with pytest.raises(gm.MotionError, match="cannot be both left_strike and right_strike"):
        gm.read(path, markers={"left_strike": "Foot Strike", "right_strike": "Foot Strike"})


def test_a_temporary_folder_that_ezc3d_cannot_open_is_no_obstacle(path, tmp_path, monkeypatch):
    def as_on_windows(name, opener=ezc3d.ezc3d.c3d):
        return opener(name.encode().decode("cp1252"))  # its stream takes the UTF-8 bytes for the code page's

    write_c3d(path, STORED)
    usual, system = tmp_path / "Müller" / "Temp", tmp_path / "Windows" / "Temp"
    usual.mkdir(parents=True)
    monkeypatch.setattr(ezc3d.ezc3d, "c3d", as_on_windows)
    monkeypatch.setattr(tempfile, "tempdir", str(usual))
    monkeypatch.setenv("SYSTEMROOT", str(system.parent))
    with pytest.raises(gm.MotionError, match=r"Müller.*cannot open.*Windows.*TMPDIR"):
        gm.read(path)
    system.mkdir(parents=True)
    np.testing.assert_allclose(own_points(path), TRUTH, atol=1e-6)
    assert not [*usual.iterdir(), *system.iterdir()]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_nor_is_one_whose_name_is_not_utf8(path, tmp_path, monkeypatch):
    (folder := tmp_path / os.fsdecode(b"M\xfcller")).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    np.testing.assert_allclose(own_points(write_c3d(path, STORED)), TRUTH, atol=1e-6)


def test_header_events_count_only_where_there_are_no_others(path):
    header = [("LSC", 0.1), ("LTO", 0.7), ("LEC", 1.1), ("EVT1", 0.5)]
    assert gm.read(write_c3d(path, STORED, processor=DEC, header_events=header)).annotations == (
        (0.1, "left", "strike"),
        (0.7, "left", "off"),
        (1.1, "left", "strike"),
    )
    write_c3d(path, STORED, header_events=header, parameters=event_parameters(("LHS", "", 0.12)))
    assert gm.read(path).annotations == ((0.12, "left", "strike"),)


def test_an_event_marked_twice_counts_once(path):
    events = event_parameters(("LHS", "", 0.3), ("LON", "", 0.4), ("Foot Strike", "Left", 0.31))
    assert gm.read(write_c3d(path, STORED, parameters=events)).annotations == ((0.3, "left", "strike"),)


def test_events_are_on_the_clock_of_the_stored_frames(path):
    events = event_parameters(("LHS", "", 130.5), ("RHS", "", 129.0), ("RTO", "", 130.0))
    motion = gm.read(write_c3d(path, STORED, first=6501, parameters=events))
    assert motion.annotations == ((0, "right", "off"), (0.5, "left", "strike"))
    assert motion.assumptions == ("1 of 3 events lie outside the frames; left out.",)
    assert gm.read(path, rate=200).annotations[1].time == 0.125


def test_events_that_count_from_the_first_stored_frame(path):
    events = event_parameters(("LHS", "", 0.5), ("RHS", "", 1.0))
    motion = gm.read(write_c3d(path, STORED, first=900, parameters=events))
    assert motion.events["time"].tolist() == [0.5, 1.0]
    assert "first stored frame" in motion.assumptions[0]


def test_one_frame(path):
    motion = gm.read(write_c3d(path, {label: points[:1] for label, points in STORED.items()}))
    np.testing.assert_allclose(motion.select(LEGS).positions, BODY.select(LEGS).positions[:1], atol=0.015)


def test_a_cut_off_file_is_refused_wherever_it_ends(path):
    content = write_c3d(path, STORED, analog=4).read_bytes()
    for size in np.linspace(0, len(content) - 513, 200).astype(int):
        path.write_bytes(content[:size])
        with pytest.raises(gm.MotionError, match=r"pas à pas.*(cut off|empty|does not start)"):
            gm.read(path)


def test_changed_bytes_give_a_refusal_or_every_frame(path):
    events = event_parameters(("LHS", "", 0.5))
    content = write_c3d(path, STORED, analog=4, parameters=events).read_bytes()
    places = [*range(24), *range(512, 1000), *range(23 * 512, 24 * 512)]
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(200):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[[random.integers(24), *random.choice(places, 2)]] = random.integers(256, size=3)
        path.write_bytes(damaged.tobytes())
        try:
            outcomes.add(gm.read(path).n_frames)
        except gm.MotionError:
            outcomes.add("refused")
    assert outcomes == {BODY.n_frames, "refused"}


def test_a_file_with_no_points(path):
    with pytest.raises(gm.MotionError, match="holds no points"):
        gm.read(write_c3d(path, np.empty((9, 0, 3)), labels=[], analog=6))


def test_two_people_under_the_same_labels_are_not_blended(path):
    one = np.stack(list(STORED.values()), axis=1)
    both = np.concatenate([one, one + np.array([0, 900, 0])], axis=1)
    both[:30, list(STORED).index("LKNM")] = np.nan
    write_c3d(path, both, labels=2 * list(STORED))
    knees = [gm.read(path, person=person).joint("left_knee") for person in (None, 2)]
    np.testing.assert_allclose(knees[0], BODY.joint("left_knee"), atol=0.02)
    np.testing.assert_allclose(knees[1], BODY.joint("left_knee") + np.array([0.9, 0, 0]), atol=1e-5)


def test_a_file_that_ezc3d_wrote_from_the_middle_of_a_capture(path):
    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [50]
    file["parameters"]["POINT"]["LABELS"]["value"] = list(STORED)
    file["data"]["points"] = np.stack(list(STORED.values()), axis=1).T
    file["header"]["points"]["first_frame"] = 150
    file.add_event([0, 3.5], context="Left", label="Foot Strike")
    file.write(str(path))
    motion = gm.read(path)
    np.testing.assert_allclose(motion.joint("left_knee"), BODY.joint("left_knee"), atol=1e-5)
    assert motion.annotations == ((0.5, "left", "strike"),)


def test_events_follow_the_trials_first_frame_where_the_header_forgot_it(path):
    events = event_parameters(("Foot Strike", "Left", 1.1), ("Foot Off", "Left", 1.9))
    trial = {"TRIAL:ACTUAL_START_FIELD": [51, 0], "TRIAL:ACTUAL_END_FIELD": [50 + BODY.n_frames, 0]}
    motion = gm.read(write_c3d(path, STORED, parameters=events | trial))
    assert motion.events["time"].tolist() == pytest.approx([0.1, 0.9], abs=1e-5)
