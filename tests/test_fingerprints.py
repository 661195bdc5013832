import numpy as np
import pytest

import gftmocap as gm
from gftmocap.fingerprints import fingerprint, first_copies, first_linked, shared_pairs


def both(*motions):
    prints = [fingerprint(motion) for motion in motions]
    return first_copies(prints).tolist(), first_linked(len(prints), shared_pairs(prints)).tolist()


@pytest.mark.parametrize("suffix", ["csv", "trc", "npz"])
def test_a_converted_copy_is_recognised(tmp_path, suffix):
    walk, other = gm.synthetic.walk(), gm.synthetic.walk(height_m=1.6)
    positions = walk.positions.copy()
    positions[20:30, 4] = np.nan
    walk = walk.replace(positions=positions)
    assert both(other, walk, gm.read(gm.write(walk, tmp_path / f"copy.{suffix}"))) == ([0, 1, 1], [0, 1, 1])


def test_clips_are_one_recording_only_where_they_overlap():
    walk = gm.synthetic.walk(noise_m=0.002)
    clips = walk.crop(0, 1), walk.crop(1, 2), walk.crop(1.5, 3), walk.crop(2.5, 3.5)
    assert both(*clips) == ([0, 1, 2, 3], [0, 1, 1, 1])


def test_a_turned_mirrored_or_rounded_version_overlaps_but_is_no_copy():
    walk = gm.synthetic.walk(noise_m=0.002)
    turned = walk.replace(positions=walk.positions[..., [2, 1, 0]] * [1, 1, -1] + 3)
    versions = turned, gm.preprocess.mirror(walk), walk.replace(positions=walk.positions.round(5))
    assert both(walk, *versions) == ([0, 1, 2, 3], [0, 0, 0, 0])


def test_copies_need_no_named_joints_and_no_movement():
    still = gm.Motion(np.ones((3, 2, 3)), "ab", 30)
    assert both(still, still.replace(positions=np.zeros((3, 2, 3))), still.replace(name="x"))[1] == [0, 1, 0]
    assert both() == ([], [])


def test_generated_people_are_told_apart():
    assert both(*(gm.synthetic.walk(stride_length_m=m) for m in (1.3, 1.25, 0.8)))[1] == [0, 1, 2]
    for motions, _ in gm.synthetic.exercise_cohort(), gm.synthetic.walking_cohort():
        assert both(*motions)[1] == list(range(len(motions)))


def test_real_takes_that_repeat_frames_are_found(corpus):
    paths = sorted((corpus / "msr_action3d").rglob("a05_s0[12]_*"))
    assert both(*map(gm.read, paths))[1] == [0, 0, 2, 3, 4, 5]  # the first file is the start of the second
