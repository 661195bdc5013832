import numpy as np
import pandas as pd
import pytest

import gftmocap as gm


def write_set(folder, motions, table):
    folder.mkdir()
    table = table.assign(path=[f"{row}.npz" for row in range(len(motions))])
    for motion, path in zip(motions, table["path"], strict=True):
        gm.write(motion, folder / path)
    table.to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    cohort = gm.synthetic.exercise_cohort(n_subjects=4, n_trials=1, exercises=["squat", "curl", "knee_lift"])
    return write_set(tmp_path_factory.mktemp("set") / "übungen", *cohort)


def test_train_then_name_explain_and_count(cli, manifest, tmp_path):
    assert cli("train", manifest, "-o", "model", "--json").json["classes"] == ["curl", "knee_lift", "squat"]
    gm.write(gm.synthetic.walk(), "walk.npz")
    gm.write(gm.synthetic.exercise("curl"), "curl.npz")
    gm.write(gm.synthetic.exercise("squat", repetitions=3), "squats.npz")
    named = cli("recognize", "model", "curl.npz", "walk.npz", "--json").json
    assert [row["label"] for row in named] == ["curl", "unknown"]
    listed = cli("recognize", "model", manifest, "--json").json[0]
    assert (listed["subject"], listed["true_label"], listed["label"]) == ("s01", "squat", "squat")
    assert "is for quality models" in cli("recognize", "model", "curl.npz", "--exercise", "curl").err
    assert "runner_up" in cli("recognize", "model", "curl.npz", "--explain", "-o", "why").out
    counts = cli("recognize", "model/model.npz", "squats.npz", "--uncut", "-o", "spotted", "--json").json[
        "counts"
    ]
    assert [(row["label"], row["count"]) for row in counts] == [("squat", 3)]
    assert (tmp_path / "why/explanation_1.png").exists()
    assert (tmp_path / "spotted/spotting_1.png").exists()


def test_recognize_reads_the_column_that_train_was_given(cli, manifest):
    table = gm.read_manifest(manifest)
    table["limb"] = ["arm" if label == "curl" else "leg" for label in table["label"]]
    table.to_csv("limbs.csv", index=False)
    assert cli("train", "limbs.csv", "--label", "limb", "-o", "model").status == 0
    rows = pd.DataFrame(cli("recognize", "model", "limbs.csv", "--json").json)
    assert rows["true_label"].tolist() == rows["label"].tolist() == table["limb"].tolist()
    assert "true_label" not in cli("recognize", "model", manifest, "--json").json[0]


def test_a_recording_without_any_action_is_counted_as_zero(cli, manifest, tmp_path):
    cli("train", manifest, "-o", "model")
    gm.write(gm.synthetic.exercise("squat", amplitude=0), "still.npz")
    gm.write(gm.synthetic.exercise("squat", repetitions=2), "squats.npz")
    for files, expected in (["still.npz"], [0]), (["still.npz", "squats.npz"], [0, 2]):
        counts = cli("recognize", "model", *files, "--uncut", "--json").json["counts"]
        assert [row["count"] for row in counts] == expected
    (tmp_path / "empty").mkdir()
    assert "empty: no recordings" in cli("recognize", "model", "empty").err


def test_train_replaces_a_model_but_no_other_file(cli, manifest, tmp_path):
    assert cli("train", manifest, "-o", "m.npz").status == cli("train", manifest, "-o", "m.npz").status == 0
    gm.write(gm.synthetic.walk(), "walk.npz")
    assert "is not a model" in cli("train", manifest, "-o", "walk.npz").err
    assert gm.read(tmp_path / "walk.npz").n_frames > 1


def test_evaluate_reports_and_compares(cli, manifest, tmp_path):
    assert "Accuracy 100.0%" in cli("evaluate", manifest, "--split", "odd", "-o", "out").out
    assert set(pd.read_csv(tmp_path / "out/predictions.csv")["subject"]) == {"s02", "s04"}
    assert (tmp_path / "out/confusion.png").exists()
    compared = cli(
        "evaluate", manifest, "--train-subjects", "1,2", "--features", "natural,pca", "--json"
    ).json
    assert [(row["features"], row["accuracy"]) for row in compared] == [("natural", 1), ("pca", 1)]


def test_an_unusable_recording_is_left_out_and_named(cli, tmp_path):
    motions, table = gm.synthetic.exercise_cohort(
        n_subjects=2, n_trials=1, exercises=["squat", "curl", "curl"]
    )
    motions[2] = motions[2].select(["head", "neck", "pelvis"])
    table.loc[5, "label"] = None
    run = cli("evaluate", write_set(tmp_path / "set", motions, table), "--split", "loso")
    assert run.status == 2
    assert "2.npz: at least 5 standard joints" in run.err
    assert "5.npz: has no label" in run.err
    assert "on 4 clips" in run.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--label", "action"], "column named action, but has only"),
        (["--features", "colour"], "No features are called"),
        (["--features", "pca", "--preset", "celiktutan2013"], "features of its own"),
        (["--uncut"], "needs its start_s and end_s"),
    ],
)
def test_evaluate_refuses(cli, manifest, arguments, words):
    run = cli("evaluate", manifest, *arguments)
    assert run.status == 2
    assert words in run.err


def test_a_sheet_that_is_no_manifest_is_refused_for_that_reason(cli, tmp_path):
    (tmp_path / "sheet.csv").write_text("Take,label\na.c3d,squat\n")
    assert "no column named path" in cli("train", "sheet.csv").err


def test_train_notes_that_subjects_are_missing_and_keeps_its_options(cli, tmp_path):
    motions, table = gm.synthetic.exercise_cohort(n_subjects=1, n_trials=1, exercises=["squat", "curl"])
    run = cli(
        "train", write_set(tmp_path / "set", motions, table[["label"]]), "--no-learn-order", "-o", "m.npz"
    )
    assert "no column subject" in run.err
    assert gm.load(tmp_path / "m.npz").learn_order is False


def test_a_recording_matches_itself_exactly(cli, manifest, tmp_path):
    clip = manifest.parent / "0.npz"
    rows = pd.DataFrame(cli("match", clip, clip, "--dummy-cost", "1.5", "--json").json["alignment"])
    assert (rows["model_s"] - rows["scene_s"]).abs().max() < 0.02
    assert (tmp_path / "gftmocap-match/alignment.png").exists()


def test_an_amc_walk_aligns_with_a_c3d_walk_step_for_step(cli, corpus):
    paths = corpus / "cmu/subjects/105/105_29.amc", corpus / "c3d/cmu/07_01.c3d"
    rows = pd.DataFrame(cli("match", *paths, "--json").json["alignment"])
    leads = []
    for path, times in zip(paths, (rows["scene_s"], rows["model_s"]), strict=True):
        walk = gm.read(path)
        apart = walk.joint("left_ankle") - walk.joint("right_ankle")
        ahead = gm.preprocess.rotate(apart, -gm.preprocess.heading(walk))[:, 2]
        leads.append(pd.Series(gm.preprocess.sample_at(ahead, times * walk.rate)))
    assert leads[0].corr(leads[1]) > 0.95


def test_the_papers_tables_come_beside_the_published_ones(cli, tmp_path):
    poses = [gm.synthetic.exercise("curl", style_deg=25, random_state=seed, rate=10) for seed in range(20)]
    rng = np.random.default_rng(0)
    poses += [m.replace(positions=rng.normal(m.positions, 0.001)) for m in poses]
    table = pd.DataFrame(
        {"label": [f"a{n:02}" for n in range(1, 21)] * 2, "subject": ["s1"] * 20 + ["s2"] * 20}
    )
    write_set(tmp_path / "msr_action3d", poses, table)
    rows = cli("reproduce", "celiktutan2013", ".", "--repeats", "1", "--json").json["recognition"]
    assert [row["published"] for row in rows] == [71.8, 72.9, 84.5, 85.0, 72.2, 80.5]
    assert {row["reproduced"] for row in rows} == {100}
    assert "holds neither" in cli("reproduce", "celiktutan2013", "nowhere").err


def test_table_3_tests_the_noisy_copies():
    motions, table = gm.synthetic.exercise_cohort(n_subjects=2, n_trials=1, exercises=["squat", "curl"])
    result = gm.recognition.reproduce_workout(motions, table, {1.0: motions[::-1]})
    assert result["default"].tolist() == [100, 100, 0, 0]
    assert result["published"].tolist() == [94.9, 99.5, 75.7, 87.8]


def test_every_task_takes_a_graph(cli, tmp_path):
    motions, table = gm.synthetic.exercise_cohort(n_subjects=3, n_trials=1, exercises=["squat", "curl"])
    manifest = write_set(tmp_path / "set", motions, table.assign(score=range(6)))
    for task in "action", "correct", "score":
        assert cli("train", manifest, "--task", task, "--graph", "linked", "-o", task).status == 0
        assert gm.load(tmp_path / task / "model.npz").graph == "linked"
    assert "uses no graph" in cli("evaluate", manifest, "--graph", "linked", "--preset", "celiktutan2013").err
    assert "neither a file" in cli("evaluate", manifest, "--task", "score", "--graph", "none").err
