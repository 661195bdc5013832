"""Who is who in a study, and that one poor file costs only itself."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.report.methods import methods_paragraph
from gftmocap.study.cohort import assemble_cohort


def recordings(motions, **columns):
    return gm.io.Recordings(
        motions, pd.DataFrame({"path": [f"{i}.c3d" for i in range(len(motions))], **columns})
    )


def walks(heights):
    return [
        gm.synthetic.walk(
            height_m=height,
            stride_length_m=0.7 * height,
            duration_s=3,
            rate=50,
            noise_m=0.002,
            random_state=seed,
        )
        for seed, height in enumerate(heights)
    ]


HEIGHTS = np.array([1.62, 1.85, 1.7, 1.91, 1.55, 1.78])
NUMBERED = {"subject": [*"123456"] * 2, "group": [*"aaaaaabbbbbb"]}


@pytest.fixture(scope="module")
def people():
    return walks([*HEIGHTS, *HEIGHTS[::-1] - 0.02])


def test_two_groups_that_are_numbered_alike_are_not_paired(people):
    study = gm.run_study(recordings(people, **NUMBERED), by="group")
    assert (set(study.tests["design"]), study.subjects["subject"].nunique()) == ({"independent"}, 12)
    assert "count as different people" in study.caveats[0]


@pytest.mark.parametrize(
    ("later", "n_people"),
    [(HEIGHTS - 0.35, 12), (HEIGHTS, 6), (1.05 * HEIGHTS, 6), ([1.2, *HEIGHTS[1:]], 7)],
    ids=["children", "the same", "grown", "one stranger"],
)
def test_a_name_stands_for_one_body(later, n_people):
    cohort = assemble_cohort(recordings(walks([*HEIGHTS, *later]), **NUMBERED), "group", "natural")
    assert cohort.table["subject"].nunique() == n_people


def test_real_people_are_paired_with_themselves_and_not_with_others(corpus):
    table = gm.read_manifest(corpus / "gait_lab" / "pace" / "manifest.csv")
    found = gm.read_many(table[table["subject"].isin(table["subject"].unique()[:6])])
    assert assemble_cohort(found, "pace", "natural").table["subject"].nunique() == 6
    numbers = found.table["subject"].factorize()[0] + found.table["pace"].factorize()[0]
    mixed = gm.io.Recordings(found.motions, found.table.assign(subject=numbers % 6))
    assert assemble_cohort(mixed, "pace", "natural").table["subject"].nunique() > 6


def test_a_recording_under_two_subjects_is_tested_once_or_not_at_all(people, tmp_path):
    copy = gm.read(gm.write(people[0], tmp_path / "copy.trc"))
    columns = {"subject": [*"abcdefghijklmn"], "group": [*"xxxxxxyyyyyyxy"]}
    study = gm.run_study(recordings([*people, copy, people[1]], **columns), by="group")
    assert study.tests[["n_baseline", "n_group"]].max().tolist() == [5, 6]
    assert "another subject or group: b (x), m (x), n (y)" in study.caveats[0]


def test_groups_that_hold_the_same_recordings_are_not_tested(people):
    study = gm.run_study(recordings(people[:6] * 2, **NUMBERED), by="group", reference="a")
    assert study.tests.empty
    assert "That leaves nobody in a, b." in study.caveats


@pytest.mark.parametrize("lost", ["elbow wrist", "left_wrist"])
def test_one_poor_file_changes_nobody_elses_measures(people, lost, monkeypatch):
    columns = {"subject": [*"abcd"], "group": [*"xxyy"]}
    poor = people[3].select(joint for joint in people[3].joints if not joint.endswith(tuple(lost.split())))
    sound = gm.run_study(recordings(people[:4], **columns), by="group")
    study = gm.run_study(recordings([*people[:3], poor], **columns), by="group")
    pd.testing.assert_frame_equal(study.trials[:3], sound.trials[:3])
    own = study.trials.iloc[3]
    assert own[["mode2_share", "asymmetry"]].isna().all()
    assert own["asymmetry_legs"] == pytest.approx(sound.trials["asymmetry_legs"][3], rel=0.1)
    assert "Nothing needed repair" in methods_paragraph(study)
    assert "whole-body measures are blank" in study.caveats[0]
    if lost == "elbow wrist":
        assert own[["asymmetry_arms", "arm_leg_phase_deg"]].isna().all()
        monkeypatch.setattr("gftmocap.report.page.svg_bytes", lambda _: plt.close("all") or b"")
        assert "gave no whole-body measures" in gm.report.study_page(study).html()


def test_a_group_that_was_recorded_without_arms_is_compared_on_the_lower_body(people):
    motions = [*people[:3], *(motion.select(gm.skeleton.LOWER_BODY_JOINTS) for motion in people[3:5])]
    study = gm.run_study(recordings(motions, subject=[*"abcde"], group=[*"xxxyy"]), by="group")
    assert study.basis.joints == gm.skeleton.LOWER_BODY_JOINTS
    assert study.trials["mode2_share"].notna().all()
    assert "leave out head" in study.caveats[0]


def test_sides_under_any_heading_mirror_people_or_are_named(people):
    def cohort(heading, by=None):
        return assemble_cohort(recordings(people[:2], **{heading: ["L", "Right."]}), by, "natural")

    for heading in ("affected-side", "AffectedSide", "Paretic leg (L/R)"):
        assert list(cohort(heading, heading).table["mirrored"]) == [False, True]
    with pytest.raises(gm.MotionError, match="'Side' may hold the affected sides"):
        cohort("Side")
    assert not cohort("Side", "side").table["mirrored"].any()
    assert "Nobody is mirrored" in cohort("lesion side").caveats[0]


def test_doses_that_are_typed_differently_are_different_groups(people, tmp_path):
    for name, motion in zip("ab", people, strict=False):
        gm.write(motion, tmp_path / f"{name}.npz")
    (tmp_path / "m.csv").write_text("path,subject,Dose (mg)\na.npz,01,1.1\nb.npz,1,1.10\n")
    table = assemble_cohort(gm.read_many(tmp_path / "m.csv"), "dose_mg", "natural").table
    assert table[["subject", "group"]].to_numpy().tolist() == [["01", "1.1"], ["1", "1.10"]]
