import itertools

import numpy as np
import pytest

import gftmocap as gm
from gftmocap.io import read_frames
from gftmocap.skeleton import KINECT_V1_JOINTS, KINECT_V2_JOINTS, STANDARD_JOINTS
from tests.io.layouts import OTHER_ORDERS, beside, body, rows, standard

MOTION = gm.synthetic.exercise().crop(0, 0.2)


def test_a_written_table_streams_back(tmp_path):
    gm.write(MOTION, tmp_path / "a.csv")
    joints, frames = read_frames((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines())
    positions, times = zip(*frames, strict=True)
    assert joints == STANDARD_JOINTS
    assert np.array(positions) == pytest.approx(MOTION.positions, abs=1e-8)
    assert times == pytest.approx(MOTION.times)


@pytest.mark.parametrize("joints", [STANDARD_JOINTS, KINECT_V1_JOINTS, KINECT_V2_JOINTS])
@pytest.mark.parametrize("time", [None, 0.5])
@pytest.mark.parametrize("separator", [",", " ", ";", "\t"])
def test_bare_lines_are_known_by_their_width(joints, time, separator):
    line = rows([[*[time] * (time is not None), *body(1, joints).ravel()]], separator, separator + "\r\n")
    lines = iter(["\n", line, "never read"])
    positions, seconds = next(read_frames(lines)[1])
    assert (positions.tolist(), seconds) == (standard(body(1))[0].tolist(), time)
    assert next(lines) == "never read"


@pytest.mark.parametrize("order", OTHER_ORDERS)
def test_a_stream_in_another_joint_order_gives_no_frame(order):
    lines = rows(body(40, OTHER_ORDERS[order]).reshape(40, -1)).splitlines()
    for stream in (lines, itertools.cycle(lines)):
        with pytest.raises(gm.MotionError, match="do not make a body"):
            next(read_frames(stream)[1])


def test_a_stream_that_starts_empty_and_then_badly_tracked_loses_no_frame():
    points = body(30)
    points[:3] = 0
    points[3:8] = points[3:8, ::-1]
    given = np.array(
        [positions for positions, _ in read_frames(rows(points.reshape(30, -1)).splitlines())[1]]
    )
    assert np.isnan(given[:3]).all()
    assert given[3:] == pytest.approx(standard(points[3:]))


def test_a_frame_comes_before_the_next_line_is_asked_for():
    lines = iter(["Time (ms);Left Knee X;Left Knee Y;Left Knee Z", "500;1,5;;3", "never read"])
    joints, frames = read_frames(lines)
    positions, time = next(frames)
    assert (joints, time, positions[0, 0]) == (("left_knee",), 0.5, 1.5)
    assert np.isnan(positions[0, 1])
    assert next(lines) == "never read"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "no frames"),
        (["1,2,3"], "3 values"),
        (["a_x,a_y,a_z"], "no standard joint"),
        (["0 " * 45, "0 " * 44], "line 2 has 44"),
        (["0 " * 44 + "two"], "line 1 has 'two'"),
        (
            [f"{frame} " + "1 " * 60 for frame in (188, 188, 190)],
            "rises by 2 at line 3, so it is not in seconds",
        ),
        (["time,head_x,head_y,head_z", "0,1,1,1", "33.3,1,1,1"], "rises by 33.3"),
        (["12.5 " + "".join(f"{joint} 0.1 0.2 0.3 " for joint in range(25))], "tracking state"),
    ],
)
def test_bad_lines_are_refused(lines, message):
    with pytest.raises(gm.MotionError, match=message):
        list(read_frames(lines)[1])


def test_a_headings_units_are_honoured_and_a_later_pause_is_no_fault():
    lines = ["Timestamp,head_x (mm),head_y (mm),head_z (mm)", *(f"{t},0,1700,20" for t in (0, 0.5, 9))]
    positions, times = zip(*read_frames(lines)[1], strict=True)
    assert times == (0, 0.5, 9)
    assert positions[0][0] == pytest.approx([0, 1.7, 0.02])


def test_a_joint_that_the_kinect_has_lost_is_a_gap():
    row = beside(body(1), 2.0).reshape(25, 4)
    row[3, :3] = row[20, 3] = 0  # the head at the origin, and the neck not tracked
    [(positions, _)] = read_frames([",".join(map(str, row.ravel()))])[1]
    assert np.isnan(positions).all(axis=1).tolist() == [True, True] + [False] * 13
    assert positions[2].tolist() == row[0, :3].tolist()
