import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import gftmocap as gm
from gftmocap.skeleton import KINECT_V1_JOINTS, KINECT_V2_JOINTS
from tests.io.layouts import (
    OTHER_ORDERS,
    beside,
    body,
    kinect_texts,
    named_text,
    ntu_text,
    rows,
    saved,
    standard,
    timed_text,
)

TEXTS = kinect_texts()
BODY = body()
FLAT = BODY.reshape(12, -1)


def read(folder, text, name="recording.dat", **options):
    return gm.read(saved(folder, name, text), **options)


def lost_frames(motion):
    return np.flatnonzero(np.isnan(motion.positions).all(axis=(1, 2))).tolist()


@pytest.mark.parametrize("frames", [1, 12])
@pytest.mark.parametrize("layout", TEXTS)
def test_each_layout_gives_the_body_that_was_written(tmp_path, layout, frames):
    text, rate, truth = kinect_texts(frames)[layout]
    motion = read(tmp_path, text)
    assert_allclose(motion.positions[:, :15], truth, atol=1e-9)
    assert motion.rate == rate
    assert read(tmp_path, text, rate=25).rate == 25
    own = read(tmp_path, text, own_points=True).joints
    assert own == (KINECT_V1_JOINTS if layout in ("msr", "v1", "utkinect") else KINECT_V2_JOINTS)


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace(".", ","), "utf-8-sig"),
        (lambda text: text.replace(",", " ").replace(".", ","), "ascii"),
        (lambda text: text.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (lambda text: text.replace(",", ", ").replace("-", "−"), "utf-8"),
        (lambda text: "Übung 3, März\n\n" + text + ",,,\n", "cp1252"),
        (lambda text: text.replace("\n", ",,\n"), "ascii"),
        (lambda text: ",".join(map(str, range(75))) + "\n" + text, "ascii"),
    ],
)
@pytest.mark.parametrize("layout", ["v2", "kimore"])
def test_a_table_as_people_save_it_gives_the_same_body(tmp_path, layout, change, encoding):
    text, _, truth = TEXTS[layout]
    assert_allclose(gm.read(saved(tmp_path, "a.csv", change(text), encoding)).positions[:, :15], truth)


def test_a_table_in_millimetres_is_read_in_metres(tmp_path):
    motion = read(tmp_path, rows(FLAT * 1000))
    assert_allclose(motion.positions[:, :15], standard(BODY))
    assert any("mm was assumed" in note for note in motion.assumptions)


@pytest.mark.parametrize("order", OTHER_ORDERS)
@pytest.mark.parametrize("counted", [False, True])
def test_a_table_in_another_joint_order_is_refused(tmp_path, order, counted):
    table = np.column_stack([np.arange(12), body(12, OTHER_ORDERS[order]).reshape(12, -1)])
    table[:, 16:19] = np.nan  # a joint that is never seen does not stop the check
    with pytest.raises(gm.MotionError, match=r"(do not make a body|no known layout).*Give .* a header"):
        read(tmp_path, rows(table if counted else table[:, 1:]))


def test_a_body_that_is_badly_tracked_in_most_frames_is_read(tmp_path):
    points = BODY.copy()
    points[4:] += np.random.default_rng(0).normal(0, 0.3, points[4:].shape).round(5)
    assert_allclose(read(tmp_path, rows(points.reshape(12, -1))).joint("pelvis"), points[:, 0], atol=1e-9)


def test_lost_tracking_is_a_gap_and_never_a_position(tmp_path):
    points = BODY.copy()
    points[3], points[5, 6] = 0, 0
    table = beside(points, 1.0)
    table[7, 4 * 13 + 3] = 0
    motion = read(tmp_path, rows(table, ","))
    lost = np.isnan(motion.positions[..., 0])
    assert lost_frames(motion) == [3]
    assert [motion.joints[j] for j in np.nonzero(lost[4:])[1]] == ["left_wrist", "left_knee"]
    untracked = named_text(BODY, 33 * np.arange(12)).replace("Head,Tracked", "Head,NotTracked", 1)
    assert np.isnan(read(tmp_path, untracked).joint("head")[:, 0]).tolist() == [True] + [False] * 11


def test_a_row_of_uninitialised_memory_is_a_gap(tmp_path):
    lines = timed_text(BODY, np.arange(12) / 30).splitlines()
    lines[4] = "0.133\t" + "\t".join(f"{j}\t{0.133 * (j == 18)}\t6.9e-310\t2.4e-323" for j in range(25))
    assert lost_frames(read(tmp_path, "\n".join(lines))) == [4]


def test_a_table_centred_on_the_pelvis_keeps_it(tmp_path):
    centred = BODY - BODY[:, :1]
    assert_allclose(
        read(tmp_path, rows(centred.reshape(12, -1))).positions[:, :15], standard(centred), atol=1e-9
    )


def test_a_dropped_frame_is_a_gap_but_a_late_stamp_is_not(tmp_path):
    kept = np.delete(np.arange(12), [4, 5])
    times = (59.8 + kept / 30 + 0.025 * (kept == 8)) % 60
    motion = read(tmp_path, timed_text(BODY[kept], times))
    assert lost_frames(motion) == [4, 5]
    assert_allclose(motion.positions[kept, :15], standard(BODY)[kept])


def test_uneven_frame_numbers_are_interpolated_but_not_across_a_pause(tmp_path):
    numbers = np.array([0, 4, 6, 6, 10, 16, 20, 24, 100, 104])
    pose = body(1, KINECT_V1_JOINTS)
    moving = pose + numbers[:, None, None] * np.array([0.01, 0, 0])
    motion = read(tmp_path, rows(np.column_stack([numbers + 190, moving.reshape(10, -1)])))
    assert lost_frames(motion) == list(range(13, 50))
    assert_allclose(motion.joint("pelvis")[:13, 0], pose[0, 0, 0] + 0.6 * motion.times[:13])


def test_a_repeated_frame_number_is_no_new_frame(tmp_path):
    flat = body(5, KINECT_V1_JOINTS).reshape(5, -1)
    assert lost_frames(read(tmp_path, rows(np.column_stack([[114, 114, 118, 120, 122], flat])))) == [1]


def test_time_stamps_in_a_twin_file_are_honoured(tmp_path):
    ticks = [30260388517245 + frame * 333333 for frame in range(13) if frame != 6]
    saved(tmp_path, "TimeStamp01.csv", "\n\n" + "".join(f"{tick},\n" for tick in ticks))
    motion = read(tmp_path, TEXTS["kimore"][0], "JointPosition01.csv")
    assert (motion.n_frames, lost_frames(motion), motion.assumptions) == (13, [6], ())
    with pytest.raises(gm.MotionError, match=r"has 5 rows, but TimeStamp01.csv has 12"):
        read(tmp_path, kinect_texts(5)["kimore"][0], "JointPosition01.csv")


def _kimore_text(frames):
    return "".join(rows([beside(np.array(bodies), 2.0).ravel()], ",", ",\n") for bodies in frames if bodies)


@pytest.mark.parametrize("write", [ntu_text, _kimore_text])
def test_one_person_is_followed_among_bodies_in_changing_order(tmp_path, write):
    other = BODY[0] + np.array([1.2, 0, 0.4])
    frames = [[BODY[i], other][:: (-1) ** i] if 2 <= i < 9 else [BODY[i]] for i in range(12)]
    frames[6] = [other]
    motion = read(tmp_path, write(frames))
    assert lost_frames(motion) == [6]
    assert_allclose(np.delete(motion.positions[:, :15], 6, 0), np.delete(standard(BODY), 6, 0))
    assert "Person 1 of 2 was followed, who is seen in 11 of 12 frames." in motion.assumptions
    assert lost_frames(read(tmp_path, write(frames), person=2)) == [0, 1, 9, 10, 11]
    with pytest.raises(gm.MotionError, match=r"no person '3'. Choose --person 1 or 2"):
        read(tmp_path, write(frames), person=3)


def test_of_two_people_seen_throughout_the_one_who_moves_is_followed(tmp_path):
    still = BODY[0] + np.array([1.2, 0, 0])
    motion = read(tmp_path, ntu_text([[], [], *([still, frame] for frame in BODY)]))
    assert lost_frames(motion) == [0, 1]
    assert_allclose(motion.positions[2:, :15], standard(BODY))


def test_offsets_are_turned_by_the_angles_in_their_twin(tmp_path):
    parents = [-1, 0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20]
    rng = np.random.default_rng(0)
    offsets, angles = rng.uniform(-20, 20, (4, 22, 3)).round(1), rng.uniform(-90, 90, (4, 22, 3)).round(1)
    places, turns = {-1: np.zeros(3)}, {-1: Rotation.identity()}
    for joint, parent in enumerate(parents):
        places[joint] = places[parent] + turns[parent].apply(offsets[:, joint])
        turns[joint] = turns[parent] * Rotation.from_euler("yxz", angles[:, joint, [1, 0, 2]], degrees=True)
    path = saved(tmp_path, "Positions/m01_positions_inc.txt", rows(offsets.reshape(4, -1), ","))
    with pytest.raises(gm.MotionError, match="need the joint angles"):
        gm.read(path)
    twin = saved(tmp_path, "Angles/m01_angles_inc.txt", rows(angles.reshape(4, -1), ","))
    truth = np.stack([places[j] for j in (4, 2, 0, 7, 8, 9, 11, 12, 13, 14, 15, 16, 18, 19, 20)], axis=1)
    assert_allclose(gm.read(path).positions[:, :15], truth / 100, atol=1e-12)
    assert list(gm.io.find_recordings(tmp_path)["path"]) == [str(path)]
    with pytest.raises(gm.MotionError, match="holds only joint angles"):
        gm.read(twin)
    for table, message in (
        (angles[:3], "its twin m01_angles_inc.txt has 3"),
        (angles[:, :9], "twin cannot be"),
    ):
        twin.write_text(rows(table.reshape(len(table), -1), ","))
        with pytest.raises(gm.MotionError, match=message):
            gm.read(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(FLAT[:, :70]), "no known layout has 70 columns"),
        (rows(np.random.default_rng(0).normal(size=(30, 75))), "do not make a body"),
        (rows(FLAT * 0), "nobody is tracked"),
        (rows(FLAT)[:-50], "line 12 has .* cut off"),
        (rows(FLAT).replace(" ", " inf ", 1), "line 1 has 76 values"),
        (rows(np.full((2, 75), np.inf)), "not a recording"),
        (rows(np.ones((30, 4)) / 3), "30 rows, but a frame takes 20"),
        (rows(np.tile([120, 80, 669, 1], (40, 1))), "screen coordinates"),
        (rows(beside(BODY, 0.7)), "tracking state"),
        (rows(np.ones((3, 101))), "each joint's index"),
        (timed_text(BODY, np.arange(12)[::-1] / 30), "time runs backwards at row 2"),
        (TEXTS["named"][0][:-30], "line 13 lacks ThumbRight"),
        (TEXTS["ntu"][0][:-200], "states 12 frames but seems to be cut off"),
        ("13" + TEXTS["ntu"][0][2:], "ends before its last frame"),
        ("11" + TEXTS["ntu"][0][2:], "goes on after them"),
        ("9" * 12 + TEXTS["ntu"][0][2:], "the limit is 10,000,000"),
        (ntu_text([[BODY[0]], [BODY[0, :20]]]), "'2[.0-9]*.* where the number of|cut off"),
        (ntu_text([[BODY[0]]] + [[]] * 20_000), "all but 1 of its 20001 frames"),
        (ntu_text([[], []]), "nobody is tracked"),
        (_kimore_text([list(BODY[:7])]), "more than 6 bodies"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_sound_recording_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(gm.MotionError, match=f"recording.dat: .*({message})"):
        read(tmp_path, text)


@pytest.mark.parametrize(("rate", "per_second"), [(15, 1), (100, 1), (60, 1000)])
def test_a_timed_table_keeps_a_rate_that_is_not_the_sensors(tmp_path, rate, per_second):
    motion = read(tmp_path, rows(np.column_stack([np.arange(12) * per_second / rate, FLAT])))
    assert motion.rate == rate
    assert_allclose(motion.joint("pelvis"), BODY[:, 0])


def test_a_person_who_enters_after_another_has_left_is_someone_else(tmp_path):
    other = BODY + np.array([2.0, 0, 0])
    text = ntu_text([*([frame] for frame in BODY[:8]), *([frame] for frame in other[8:])])
    text = "42".join(text.rsplit("72057594037931101", 4))
    assert lost_frames(read(tmp_path, text)) == [8, 9, 10, 11]
    assert_allclose(read(tmp_path, text, person=2).joint("pelvis")[8:], other[8:, 0])
