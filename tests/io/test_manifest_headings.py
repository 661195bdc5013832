"""Manifests as laboratories type and save them: headings, verdicts, code pages and workbooks."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

import gftmocap as gm
from gftmocap.quality.manifests import verdicts
from tests.io.layouts import saved


@pytest.fixture
def lab(tmp_path):
    for seed, name in enumerate("ab"):
        gm.write(gm.synthetic.walk(duration_s=3, noise_m=0.001, random_state=seed), tmp_path / f"{name}.npz")
    return tmp_path


def sheet(lab, text):
    return gm.read_manifest(saved(lab, "m.csv", text))


def workbook(path, *rows, **others):
    book = Workbook()
    for title, content in {"Trials": rows, **others}.items():
        page = book.create_sheet(title)
        for row in content:
            page.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    ("headings", "cell", "column", "value"),
    [
        (
            "affected-side,AffectedSide,Side affected,Affected side (L/R),Side affected (L/R),Paretic leg",
            "R",
            "affected_side",
            "R",
        ),
        (
            "start,Start (sec),START_S,startTime,Start time [s],start in seconds,t_start",
            "1.5",
            "start_s",
            1.5,
        ),
        ("start_ms,Start (ms),Begin [msec]", "1100", "start_s", 1.1),
        ("End,end-s,Stop (s),EndTime,Finish (s)", "2", "end_s", 2),
        ("End (min)", "0.5", "end_s", 30),
        (
            "Rate (Hz),rate_hz,FPS,FrameRate,Frames per second,Rate (frames/sec),Sampling frequency (Hz)",
            "60",
            "rate",
            60,
        ),
        ("Rate (kHz)", "0.2", "rate", 200),
        ("SubjectID,Subject No.,participant_code,Subject #", "007", "subject", "007"),
        ("Correct?,is_correct,Correct (1/0)", "wrong", "correct", 0),
    ],
)
def test_headings_as_people_type_them(lab, headings, cell, column, value):
    for heading in headings.split(","):
        assert sheet(lab, f"File path,{heading}\na.npz,{cell}\n")[column].tolist() == [value], heading


def test_headings_that_only_look_alike_stay_as_they_are(lab):
    others = ["Heart rate", "Rate (%)", "start_date", "Start foot", "Stops", "side", "Score (pre)", "last"]
    assert list(sheet(lab, f"path,{','.join(others)}\na.npz{',1' * len(others)}\n")) == ["path", *others]


@pytest.mark.parametrize(
    ("headings", "cells", "cause"),
    [
        ("rate,Rate (Hz)", "30,60", "two columns are named rate: 'rate' and 'Rate .Hz.'"),
        ("start_s,start_ms", "1,1", "two columns are named start_s"),
        ("Participant,Patient ID", "a,b", "two columns are named subject"),
        ("start_frame,end_frame", "1,99", "'start_frame' is not in seconds"),
        ("End (frames)", "99", "not in seconds"),
        ("First frame", "9", "not in seconds"),
        ("Start,Duration (s)", "1,2", "'Duration .s.'.*end_s"),
        ("Start", "0:05", "Start is '0:05', not a number"),
    ],
)
def test_ambiguous_headings_are_refused(lab, headings, cells, cause):
    with pytest.raises(gm.MotionError, match=cause):
        sheet(lab, f"path,{headings}\na.npz,{cells}\n")


def test_frames_beside_seconds_are_only_a_remark(lab):
    table = sheet(lab, "path,start_frame,start_s\na.npz,100,1\n")
    assert (table["start_frame"][0], table["start_s"][0]) == (100, 1)


def test_clips_and_rates_take_effect_from_a_file_and_from_a_table(lab):
    manifest = saved(lab, "m.csv", f"Path,Start (ms),end,rate_hz\n{lab / 'a.npz'},500,2,50\n")
    expected = gm.read(lab / "a.npz").positions[25:101]
    for source in (manifest, pd.read_csv(manifest), gm.io.find_recordings(manifest)):
        np.testing.assert_array_equal(gm.read_many(source).motions[0].positions, expected)


def test_frame_numbers_under_a_heading_without_a_unit_are_not_taken_for_seconds(lab):
    manifest = saved(lab, "m.csv", "path,start,end\na.npz,1,200\n")
    for source in (manifest, gm.read_manifest(manifest)):
        assert "end of 200 is not in seconds" in gm.read_many(source).failures["reason"][0]


@pytest.mark.parametrize(
    "words", ["correct wrong", "Good Bad", "Y N", "1 -1", "1.0 0.0", "WAHR FALSCH", "right incorrect"]
)
def test_manifests_and_estimators_share_the_words_for_correct_and_wrong(lab, words):
    right, wrong = words.split()
    assert sheet(lab, f"path,correct\na.npz,{right}\nb.npz,{wrong}\n")["correct"].tolist() == [1, 0]
    assert verdicts([right, wrong]).tolist() == [True, False]


def test_cells_that_differ_never_become_one_number(lab, caplog):
    table = sheet(lab, "path,subject,dose,code,mass\na.npz,s01,1.1,1e3,70.50\nb.npz,s1,1.10,1000,81\n")
    assert table.drop(columns="path").to_numpy().tolist() == [
        ["s01", "1.1", "1e3", 70.5],
        ["s1", "1.10", "1000", 81],
    ]
    assert "only zeros tell 's1' from 's01'" in caplog.text


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        ("cp1250", "Łukasz Wiśniewski;chód;Małgorzata Dąbrowska;przysiad"),
        ("cp1250", "Jiří Dvořák;walk;Věra Černá;run"),
        ("cp1250", "Szűcs Gergő;járás;Erdős Pál;futás"),
        ("cp1251", "Иванов;walk;Петрова;run"),
        ("cp1251", "s01;ходьба;s02;бег"),
        ("cp1252", "Hélène Lefèvre;à droite;François Noël;côté"),
        ("cp1252", "José Muñoz;flexión;Begoña Ibáñez;marcha"),
        ("cp1252", "Søren Kjær;løb;Åse Møller;gang"),
        ("cp1252", "João Simões;flexão;Inês Gonçalves;marcha"),
        ("cp932", "山田太郎;歩行;佐藤花子;スクワット"),
        ("gbk", "张伟;步行;王芳;深蹲"),
        ("cp949", "김민준;보행;이서연;스쿼트"),
    ],
)
def test_names_keep_their_letters_in_each_code_page(lab, encoding, cells):
    text = "path;subject;label\r\na.npz;{};{}\r\nb.npz;{};{}\r\n".format(*cells.split(";"))
    table = gm.io.find_recordings(saved(lab, "m.csv", text, encoding))
    assert table[["subject", "label"]].to_numpy().ravel().tolist() == cells.split(";")


def test_a_workbook_gives_the_table_of_its_csv_file(lab):
    rows = [
        ["Spring study"],
        [],
        [None, "Path", "Subject", "Group", "Correct", "Start (ms)", "dose", "height", "note"],
        [None, "a.npz", 7, "Łódź", True, 250, 1.1, 1.625, "two\nlines"],
        [],
        [None, "b.npz", 12, None, False, "#N/A", 1.1, "1,7", None],
    ]
    book = workbook(lab / "m.xlsx", *rows, Notes=[["Ask about b"]])
    page = book["Trials"]
    page["C4"].number_format = page["C6"].number_format = "000"
    page["G6"].number_format = page["H4"].number_format = "0.00"
    page.merge_cells("D4:D6")
    page["B5"], page["C5"], page["F5"] = "a.npz", "x", 0
    book.save(lab / "m.xlsx")
    text = (
        'path,subject,group,correct,start_s,dose,height,note\na.npz,007,Łódź,1,0.25,1.1,1.625,"two\nlines"\n'
    )
    expected = sheet(lab, text + "a.npz,x,Łódź,,0\nb.npz,012,Łódź,0,,1.10,1.7\n")
    pd.testing.assert_frame_equal(gm.read_manifest(lab / "m.xlsx"), expected)


def test_commands_take_a_workbook_and_a_folder_search_passes_it_over(cli, lab):
    workbook(lab / "m.xlsx", ["path", "subject"], ["a.npz", "ann"])
    workbook(lab / "budget.xlsx", ["item", "cost"])
    assert cli("spectrum", "m.xlsx", "--json").json["summary"][0]["subject"] == "ann"
    assert len(cli("info", ".", "--json").json["recordings"]) == 2
    assert "is a manifest" in cli("gait", "m.xlsx").err
    mixed = gm.read_many([lab / "budget.xlsx", lab / "a.npz"])
    assert (len(mixed.motions), "column named path" in mixed.failures["reason"][0]) == (1, True)


@pytest.mark.parametrize(
    ("rows", "others", "cause"),
    [
        ([["file"], ["a.npz"]], {}, "no column named path"),
        ([["path"], ["a.npz"]], {"Old": [["path"], ["b.npz"]]}, "'Trials' and 'Old' each list"),
        ([["path", "rate"], ["a.npz", "=2*30"]], {}, "formula in B2"),
        ([[], ["path", "rate"], ["a.npz", "fast"]], {}, "line 3: rate is 'fast'"),
    ],
)
def test_a_workbook_that_cannot_serve_says_why(lab, rows, others, cause):
    workbook(lab / "m.xlsx", *rows, **others)
    with pytest.raises(gm.MotionError, match=cause):
        gm.read_manifest(lab / "m.xlsx")
