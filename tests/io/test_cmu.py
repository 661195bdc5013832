"""CMU's trials at 60 Hz, whose BVH conversions state 120."""

import re

import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.io.animation.cmu import listed_rate
from tests.io.layouts import bvh, saved

OTHER = bvh()[0]
CONVERSION = re.sub(r"OFFSET 0 -4[12] -?[23]", "OFFSET 14.36485 -39.46709 0", OTHER)  # legs at 20°


@pytest.mark.parametrize(
    ("name", "rate"),
    [
        ("79_01", 60),
        ("cmu_079_01-mb", 60),
        ("136_19", 60),
        ("136_18", 120),
        ("179_01", 120),
        ("01_79_01", 120),
    ],
)
def test_a_conversion_runs_at_the_rate_that_cmu_lists(tmp_path, name, rate):
    path = saved(tmp_path, f"{name}.bvh", CONVERSION)
    motion = gm.read(path)
    assert motion.rate == rate
    assert any("60 Hz, as CMU lists" in note for note in motion.assumptions) == (rate == 60)
    assert gm.read(path, rate=120).rate == 120


@pytest.mark.parametrize(("text", "rate"), [(OTHER, 120), (CONVERSION.replace("0.008333", "0.033333"), 30)])
def test_another_skeleton_or_another_stated_rate_is_believed_under_such_a_name(tmp_path, text, rate):
    motion = gm.read(saved(tmp_path, "79_01.bvh", text))
    assert motion.rate == rate
    assert "CMU" not in str(motion.assumptions)


def test_a_renamed_conversion_is_in_doubt(tmp_path):
    motion = gm.read(saved(tmp_path, "salsa.bvh", CONVERSION))
    assert motion.rate == 120
    assert "give --rate" in motion.assumptions[0]


def test_every_trial_has_the_rate_of_cmus_index(corpus):
    index = pd.read_csv(corpus / "cmu/index.csv")
    assert [listed_rate(trial) for trial in index["trial"]] == index["fps"].tolist()


def test_of_real_files_under_such_a_name_only_cmus_are_slowed(corpus, tmp_path):
    for path in [*corpus.glob("bvh/*/*.bvh"), *corpus.glob("cmu/crossformat/*/*.bvh")]:
        text = re.sub(r"(Frame Time:\s*)\S+", r"\1.0083333", path.read_text())
        rate = gm.read(saved(tmp_path, "79_01.bvh", text)).rate
        assert rate == (60 if "cmu" in path.relative_to(corpus).as_posix() else 120), path
