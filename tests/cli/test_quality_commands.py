import io
import json

import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.synthetic import exercise


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("clínica"), []
    for subject in range(4):
        for label in ("squat", "curl"):
            for trial, amplitude in enumerate((1, 0.97, 0.7, 0.6)):
                name = f"{label}_{subject}_{trial}.npz"
                options = {"amplitude": amplitude, "duration_s": 1.5, "style_deg": 1, "noise_m": 0.002}
                gm.write(exercise(label, random_state=len(rows), **options), folder / name)
                rows.append((name, f"s{subject}", label, int(amplitude > 0.9), 10 * amplitude))
    table = pd.DataFrame(rows, columns=["path", "subject", "label", "correct", "score"])
    table.to_csv(folder / "manifest.csv", index=False)
    faulty = gm.perturb(exercise("squat", duration_s=1.5), limbs="left_leg", less_range=0.3)
    gm.write(faulty, folder / "a&b é.csv")
    return folder


def test_assess_writes_feedback_tables_and_a_page(cli, clinic, tmp_path):
    run = cli("assess", clinic / "a&b é.csv", "--reference", clinic / "manifest.csv", "--exercise", "squat")
    assert run.status == 0
    assert "- left " in run.out
    page = (tmp_path / "gftmocap-assess/report.html").read_text(encoding="utf-8")
    assert "a&amp;b é.csv" in page
    assert "against 8 reference recordings" in page
    assert "not a medical device" in page
    assert pd.read_csv(tmp_path / "gftmocap-assess/findings.csv")["limb"][0] == "left_leg"
    assert b"left knee" in (tmp_path / "gftmocap-assess/assessment.svg").read_bytes()


def test_one_reference_option_takes_many_files_but_a_second_attempt_is_refused(cli, clinic):
    attempt, references = clinic / "a&b é.csv", sorted(clinic.glob("squat_?_0.npz"))
    printed = cli("assess", attempt, "--reference", *references, "--json").json
    assert printed["total_deg"] == gm.assess(gm.read(attempt), gm.read_many(references).motions).total
    assert cli("assess", attempt, references[1], "--reference", references[0]).status == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("curl_0_0.npz", "-r", "squat_0_0.npz"), "another exercise"),
        (("curl_0_0.npz", "-r", "manifest.csv"), "curl, squat. Choose one with --exercise"),
        (("curl_0_0.npz", "-r", "manifest.csv", "--exercise", "lunge"), "No recording has the label"),
        (("-r", "squat_0_0.npz"), "Name the recording"),
        (("squat_0_1.npz", "-r", "squat_0_0.npz", "--live", "--no-mirror"), "on either side"),
    ],
)
def test_assess_refuses_and_writes_nothing(cli, clinic, tmp_path, arguments, message):
    run = cli("assess", *(clinic / word if "." in word else word for word in arguments))
    assert (run.status, list(tmp_path.iterdir())) == (2, [])
    assert message in run.err


def test_training_on_one_exercise_without_a_task_is_refused(cli, clinic, tmp_path):
    gm.read_manifest(clinic / "manifest.csv").query("label == 'squat'").to_csv(tmp_path / "squats.csv")
    run = cli("train", "squats.csv")
    assert (run.status, (tmp_path / "gftmocap-train").exists()) == (2, False)
    assert "--task correct or --task score" in run.err


def test_a_manifest_of_attempts_gives_a_table_and_names_the_refused(cli, clinic, tmp_path):
    manifest = clinic / "manifest.csv"
    assert cli("assess", manifest, "-r", manifest, "--exercise", "squat", "-o", "out").status == 0
    table = pd.read_csv(tmp_path / "out/attempts.csv")
    assert len(table) == 16
    usual = table.query("correct == 1")["total_deg"].median()
    assert table["usual_total_deg"].tolist() == [pytest.approx(usual, rel=0.25)] * 16
    assert table.query("correct == 1")["total_deg"].max() < table.query("correct == 0")["total_deg"].min()
    assert table["note"].fillna("").str.contains("among the references").tolist() == list(
        table["correct"] == 1
    )
    mixed = cli("assess", clinic, "-r", clinic / "squat_0_0.npz", "--json")
    assert mixed.status == 2
    assert mixed.err.count("another exercise") + mixed.err.count("similar exercise") == 16


def test_live_reads_standard_input_as_it_replays_a_file(cli, clinic, monkeypatch):
    attempt, reference = clinic / "a&b é.csv", clinic / "squat_0_0.npz"
    replayed = pd.read_csv(io.StringIO(cli("assess", attempt, "--live", "-r", reference).out))
    monkeypatch.setattr("sys.stdin", io.StringIO(attempt.read_text(encoding="utf-8")))
    streamed = pd.DataFrame(
        map(json.loads, cli("assess", "--live", "-r", reference, "--json").out.splitlines())
    )
    assert replayed["repetitions"].iloc[-1] == 1
    assert streamed["deviation_deg"].to_numpy() == pytest.approx(replayed["deviation_deg"], abs=0.06)


@pytest.mark.parametrize(("task", "expected"), [("correct", [1, 0]), ("score", [10, 6])])
def test_train_and_recognize_with_a_model_for_each_exercise(cli, clinic, tmp_path, task, expected):
    assert cli("train", clinic / "manifest.csv", "--task", task, "--json").json["exercises"] == [
        "curl",
        "squat",
    ]
    files = clinic / "curl_0_0.npz", clinic / "curl_0_3.npz"
    rows = cli("recognize", "gftmocap-train", *files, "--exercise", "curl", "--json", "-o", "out").json
    assert [row["predicted"] for row in rows] == pytest.approx(expected, abs=0.5)
    assert len(pd.read_csv(tmp_path / "out/quality.csv")) == 2
    rows = cli("recognize", "gftmocap-train", clinic / "manifest.csv", "--json").json
    assert (len(rows), rows[-1]["subject"], rows[-1]["label"], rows[-1]["score"]) == (32, "s3", "curl", 6)
    for words, message in (
        (("--exercise", "squat"), "another exercise"),
        ((), "say which"),
        (("--uncut",), "neither"),
    ):
        refused = cli("recognize", "gftmocap-train", *files, *words)
        assert refused.status == 2
        assert message in refused.err
        assert "<NA>" not in refused.out


def test_recognize_takes_each_exercise_from_the_column_that_train_was_given(cli, clinic):
    table = gm.read_manifest(clinic / "manifest.csv")
    table["drill"] = table["label"].map({"squat": 1, "curl": 2})
    table.assign(label=3 - table["drill"]).to_csv("drills.csv", index=False)
    assert cli("train", "drills.csv", "--task", "score", "--label", "drill", "-o", "model").status == 0
    rows = pd.DataFrame(cli("recognize", "model", "drills.csv", "--json").json)
    assert rows["label"].tolist() == table["drill"].tolist()
    assert rows["predicted"].tolist() == pytest.approx(table["score"].tolist(), abs=0.5)
    chosen = pd.DataFrame(cli("recognize", "model", "drills.csv", "--exercise", "2", "--json").json)
    assert chosen["path"].tolist() == table.query("drill == 2")["path"].tolist()
    assert "column drill" in cli("recognize", "model", clinic / "manifest.csv").err


def test_a_note_says_when_a_manifest_marks_nothing_as_wrong(cli, clinic):
    gm.read_manifest(clinic / "manifest.csv").rename(columns={"correct": "ok"}).to_csv("ok.csv", index=False)
    assert "no column correct" in cli("train", "ok.csv", "--task", "correct").err


def test_plain_files_are_correct_examples(cli, clinic):
    assert cli("train", *clinic.glob("squat_?_[01].npz"), "--task", "correct").status == 0
    assert (
        cli("recognize", "gftmocap-train", clinic / "squat_0_3.npz", "--json").json[0]["predicted"] is False
    )


def test_evaluate_both_tasks(cli, clinic, tmp_path):
    manifest = clinic / "manifest.csv"
    assert cli("evaluate", manifest, "--task", "correct", "--split", "loso", "--json").json["accuracy"] == 1
    assert (
        cli("evaluate", manifest, "--task", "correct", "--correct-only", "--json").json["wrong_caught"] == 1
    )
    assert (
        "Mean Spearman 0." in cli("evaluate", manifest, "--task", "score", "--split", "odd", "-o", "out").out
    )
    assert len(pd.read_csv(tmp_path / "out/predictions.csv")) == 16
    for words in (("--correct-only",), ("--task", "score", "--uncut")):
        assert cli("evaluate", manifest, *words).status == 2


def test_the_papers_quality_experiments(cli, tmp_path):
    motions, table = gm.synthetic.exercise_cohort(n_subjects=2, n_trials=3, exercises=["squat"])
    (tmp_path / "ui_prmd").mkdir()
    for row, motion in enumerate(motions):
        gm.write(motion, tmp_path / f"ui_prmd/{row}.npz")
    table = table.assign(path=[f"{row}.npz" for row in table.index], correct=1)
    table.to_csv(tmp_path / "ui_prmd/manifest.csv", index=False)
    printed = cli("reproduce", "celiktutan2013", ".", "-o", "out", "--json").json
    assert [row["method"] for row in printed["table6"]] == ["published", "celiktutan2013", "default"]
    assert printed["figure5_spearman"] > 0.98
    assert len(pd.read_csv(tmp_path / "out/figure5.csv")) == 2 * 4 * 10
