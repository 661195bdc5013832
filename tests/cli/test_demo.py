import re

import pandas as pd

import gftmocap as gm


def test_the_demo_finds_what_was_planted_and_says_that_it_is_synthetic(cli, tmp_path):
    run = cli("demo")
    assert run.status == 0
    assert run.out.startswith("Everyone here is synthetic")
    assert "limp against control (8 and 8 subjects)" in run.out
    assert re.search(r"less range in the (\w+ \w+) deviates by .*, most in the \1", run.out)
    assert "gftmocap-demo" in run.out
    folder = tmp_path / "gftmocap-demo"
    assert "Everyone here is synthetic" in (folder / "report.html").read_text("utf-8")
    assert (folder / "report.html").read_text("utf-8").count("This page holds") == 3
    answers = pd.read_csv(folder / "recognition.csv")
    assert (answers.label == answers.predicted).mean() > 0.95
    assert {"spectra.svg", "confusion.svg", "assessment.svg", "subjects.csv"} <= {
        p.name for p in folder.iterdir()
    }


def test_the_demo_takes_the_users_files(cli, tmp_path):
    gm.write(gm.synthetic.exercise("squat"), "a.trc")
    gm.write(gm.synthetic.exercise("curl"), "b.trc")
    gm.write(gm.synthetic.exercise("squat", height_m=1.5, duration_s=2), "c.trc")
    result = cli("demo", "a.trc", "b.trc", "c.trc", "--no-movement", "--json").json
    assert "<script" not in (tmp_path / "gftmocap-demo/report.html").read_text("utf-8")
    assert not result["synthetic"]
    assert "a.trc was aligned with c.trc, the most like it of 2." in result["results"]
    refused = cli("demo", "absent.c3d")
    assert (refused.status, "absent.c3d" in refused.err) == (2, True)
