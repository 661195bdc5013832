import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.skeleton import KINECT_V1_JOINTS
from tests.io.layouts import acclaim, body, bvh, kinect_texts, rows, saved

CLEAN = "path,subject,label,score,steps,correct\nwalks/a.bvh,007,côté,41.5,1250,1\nwalks/b.bvh,012,run,,3,0\n"


@pytest.fixture
def lab(tmp_path):
    for seed, name in enumerate("ab"):
        saved(tmp_path, f"walks/{name}.bvh", bvh(frames=13, seed=seed)[0])
    return tmp_path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (f"```csv\n{CLEAN}```\n", "utf-8"),
        (CLEAN.replace(",", ";").replace("41.5", "41,5").replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", ";").replace("41.5", "41,5").replace("1250", "1.250"), "cp1252"),
        (CLEAN.replace(",", "\t").replace("/", "\\"), "utf-16"),
        (CLEAN.replace("1250", '"1,250"').replace("007", '"007"'), "utf-8"),
        (CLEAN.replace(",", ", ").replace("1250", "1\u00a0250"), "utf-8"),
        ("Gait study; spring,,\n,,\n" + CLEAN.replace("\n", ",,\n\n"), "utf-8"),
        (CLEAN.replace("path,subject,label,score", "Path,SUBJECT,Label,Score"), "utf-8"),
        (CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",no\n").replace(",,", ",N/A,"), "utf-8"),
    ],
)
def test_a_manifest_as_a_spreadsheet_saves_it_gives_the_same_table(lab, text, encoding):
    expected = {
        "path": [str(lab / "walks" / name) for name in ("a.bvh", "b.bvh")],
        "subject": ["007", "012"],
        "label": ["côté", "run"],
        "score": [41.5, np.nan],
        "steps": [1250, 3],
        "correct": [1, 0],
    }
    pd.testing.assert_frame_equal(
        gm.read_manifest(saved(lab, "m.csv", text, encoding)), pd.DataFrame(expected)
    )


def test_identifiers_and_words_stay_text(lab):
    text = "path,subject,Site,side\nwalks/a.bvh,NA,01,left\nwalks/b.bvh,7,12,1\n"
    table = gm.read_manifest(saved(lab, "m.csv", text))
    assert table.drop(columns="path").to_numpy().tolist() == [["NA", "01", "left"], ["7", "12", "1"]]


def test_one_subject_in_two_spellings_is_one_subject(lab, caplog):
    table = gm.read_manifest(
        saved(lab, "m.csv", "path,subject,label\nwalks/a.bvh,S01,a\nwalks/b.bvh,s01,A\n")
    )
    assert (list(table["subject"]), list(table["label"])) == (["S01", "S01"], ["a", "A"])
    assert "read 's01' as 'S01'" in caplog.text


def test_all_faults_are_reported_together_with_their_lines(lab):
    lines = [
        "path,rate,start_s,end_s,correct,Rate",
        "walks/a.bvh,fast",
        "walks/c.bvh,-1",
        ",30",
        "walks/b.bvh,30,2,1,maybe",
        "./walks/a.bvh,,,,,,left",
    ]
    with pytest.raises(gm.MotionError) as refusal:
        gm.read_manifest(saved(lab, "m.csv", "\n".join(lines)))
    for fault in (
        "1: two columns are named rate",
        "2: rate is 'fast', not a number",
        "3: no such file: walks/c.bvh",
        "3: rate is -1",
        "4: the path is blank",
        "5: correct is 'maybe'",
        "5: start_s is 2 and end_s is 1",
        "6: repeats the recording of line 2",
        "6: 7 fields under 6 names",
    ):
        assert f"\n  line {fault}" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,subject\nwalks/a.bvh,1\n", "no column named path.*'file,subject'"),
        ("path,subject\n", "lists no recordings"),
        pytest.param("path" + ",c" * 5000 + "\na" * 5000, "cells, and the limit", id="too many cells"),
        ('path,note\nwalks/a.bvh,"limp\nwalks/b.bvh,fine\n', "line 2 .*Check its quotes"),
        ("PK\x03\x04\0\0xl/workbook.xml", "Save the sheet as CSV"),
    ],
)
def test_what_is_no_manifest_is_refused(lab, text, message):
    with pytest.raises(gm.MotionError, match=f"m.csv: .*{message}"):
        gm.read_manifest(saved(lab, "m.csv", text))


def test_rows_set_their_own_rate_skeleton_and_clip(lab):
    asf, amc, _ = acclaim()
    saved(lab, "bones/anna.asf", asf), saved(lab, "c.amc", amc)
    text = "path,rate,skeleton,start_s,end_s\nwalks/a.bvh,10,,0.2,0.5\nwalks/a.bvh,10,,1,\n"
    text += "c.amc,,bones/anna.asf\n"
    manifest = saved(lab, "m.csv", text + "walks/b.bvh,,,9,10\nwalks/gone.bvh\n")
    found = gm.read_many(manifest, rate=50)
    whole = gm.read(lab / "walks/a.bvh").positions
    assert [motion.rate for motion in found.motions] == [10, 10, 50]
    assert np.array_equal(found.motions[0].positions, whole[2:6])
    assert np.array_equal(gm.io.read_row(found.table.iloc[1]).positions, whole[10:])
    assert found.motions[1].name.endswith("a.bvh [1.00–1.20 s]")
    assert [reason.split(": ")[1][:12] for reason in found.failures["reason"]] == [
        "no frame fro",
        "no such file",
    ]
    assert len(gm.read_many(found.table).motions) == 3


def test_a_folder_gives_its_recordings_and_lists_the_bad_ones(lab, caplog):
    asf, amc, _ = acclaim()
    files = {
        "07.asf": asf,
        "07_01.amc": amc,
        "deep/er/JointPosition1.csv": kinect_texts()["kimore"][0],
        "deep/er/JointOrientation1.csv": "0.1,0.2,0.3,0.4\n",
        "renamed.dat": bvh()[0],
        "<b>cut.bvh": bvh()[0][:-99],
        "empty.csv": "",
        "m.csv": CLEAN,
        "README.txt": "Walks of two people.\n",
        "plot.png": "\x89PNG\0\0",
        ".hidden/a.bvh": "",
        "._a.bvh": "",
    }
    for name, text in files.items():
        saved(lab, name.replace("<b>", "&"), text)
    found = gm.read_many([lab, lab / "walks/a.bvh"])
    names = ["07_01.amc", "renamed.dat", "deep/er/JointPosition1.csv", "walks/a.bvh", "walks/b.bvh"]
    assert list(found.table["path"]) == [str(lab / name) for name in names] == [m.name for m in found.motions]
    assert list(found.failures["path"]) == [str(lab / "&cut.bvh"), str(lab / "empty.csv")]
    assert "README.txt" in caplog.text
    assert repr(found) == "<Recordings: 5 read, 2 failed>"
    assert "&amp;cut" in found._repr_html_()


def test_files_and_manifests_mix_and_nothing_is_fine(lab):
    extra = saved(lab, "c.bvh", bvh()[0])
    table = gm.io.find_recordings([extra, saved(lab, "m.csv", CLEAN)])
    assert table["subject"].fillna("").tolist() == ["", "007", "012"]
    assert repr(gm.read_many([])) == "<Recordings: 0 read, 0 failed>"
    with pytest.raises(gm.MotionError, match="needs a column named path"):
        gm.read_many(pd.DataFrame({"file": [extra]}))


def test_a_list_of_segments_in_frame_numbers_is_a_manifest(tmp_path, caplog):
    points = body(20, KINECT_V1_JOINTS)
    saved(
        tmp_path,
        "joints/joints_s01_e02.txt",
        rows(np.column_stack([190 + 2 * np.arange(20), points.reshape(20, -1)])),
    )
    labels = saved(tmp_path, "labels.txt", "s01_e02\nwalk: 196 202 \ncarry:  NaN NaN\npush: 220 228\n")
    found = gm.read_many(labels)
    assert found.table[["subject", "label"]].to_numpy().tolist() == [["s01", "walk"], ["s01", "push"]]
    assert np.allclose(found.motions[0].joint("head"), points[3:7, 3])
    assert "carry of s01_e02 has no frames" in caplog.text
    with pytest.raises(gm.MotionError, match="Use it as a manifest"):
        gm.read(labels)
    with pytest.raises(gm.MotionError, match=r"line 2: no such file: joints_s09_e01.txt"):
        gm.read_manifest(saved(tmp_path, "labels.txt", "s09_e01\nwalk: 1 2\n"))
    with pytest.raises(gm.MotionError, match="line 3 is neither"):
        gm.read_manifest(saved(tmp_path, "labels.txt", "s01_e02\nwalk: 1 2\nrun: 4\n"))


def test_a_path_with_a_null_character_is_a_failure_like_any_other(lab):
    found = gm.read_many(saved(lab, "m.csv", "path\nwalks/a.bvh\nwal\0ks/b.bvh\n"))
    assert (len(found.motions), found.failures["reason"][0][-13:]) == (1, "no such file.")


@pytest.mark.parametrize("padding", ["", "x"])
def test_a_long_manifest_is_known_wherever_its_first_block_ends(lab, padding):
    manifest = saved(lab, "m.csv", f"path,note\nwalks/a.bvh,{padding}{'é' * 9000}\n", "utf-8-sig")
    assert len(gm.read_many(manifest).motions) == 1


def test_a_name_like_a_twins_hides_no_recording(tmp_path):
    for name in "TimeStamped.csv", "camera_angles.csv":
        saved(tmp_path, name, kinect_texts()["v2"][0])
    assert len(gm.read_many(tmp_path).motions) == 2


def test_results_among_the_recordings_are_not_taken_for_some(lab):
    with gm.files.results_folder(lab / "walks") as results:
        (results / "modes.csv").write_text("mode,eigenvalue,share\n1,0.0,0.4\n2,0.1,0.6\n")
    found = gm.read_many(lab / "walks")
    assert (len(found.motions), len(found.failures)) == (2, 0)


def test_linked_folders_are_searched_once(lab):
    (lab / "study").mkdir()
    try:
        (lab / "study/linked").symlink_to(lab / "walks")
        (lab / "study/loop").symlink_to(lab / "study")
    except OSError:
        pytest.skip("needs symbolic links")
    assert len(gm.io.find_recordings(lab / "study")) == 2


def test_a_sheet_from_another_locale(lab):
    text = 'path;subject;correct;Start (s);End s;Rate (%)\nwalks/a.bvh;="007";WAHR;0,025;0,05;80\n'
    row = gm.read_manifest(saved(lab, "m.csv", text)).drop(columns="path").iloc[0].to_dict()
    assert row == {"subject": "007", "correct": 1, "start_s": 0.025, "end_s": 0.05, "Rate (%)": 80}


def test_a_participant_is_a_subject_and_an_exercise_a_label_unless_the_sheet_has_those(lab, caplog):
    sheet = "Path;Participant;Exercise\nwalks/a.bvh;7;squat\nwalks/b.bvh;12;lunge\n"
    table = gm.read_manifest(saved(lab, "m.csv", sheet))
    assert table[["subject", "label"]].to_numpy().tolist() == [["7", "squat"], ["12", "lunge"]]
    assert list(table["Exercise"]) == ["squat", "lunge"]
    assert "Participant serves as subject" in caplog.text
    table = gm.read_manifest(saved(lab, "m.csv", sheet.replace("Exercise", "subject")))
    assert list(table["subject"]) == ["squat", "lunge"]


def test_a_script_hears_of_the_files_that_could_not_be_read(lab, caplog):
    saved(lab, "walks/c.bvh", "HIERARCHY\n")
    assert len(gm.read_many(lab / "walks").motions) == 2
    assert "1 of 3 recordings could not be read" in caplog.text
