import csv
import json
import os
import re
import shutil
import subprocess
import threading
import time
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.io import Recordings
from gftmocap.report.methods import methods_paragraph
from gftmocap.study import run_study

HOSTILE = '=1+1 <img src="x.png" onerror="document.title=1"> $\\frac{$'


@pytest.fixture(scope="module")
def cohort():
    return gm.synthetic.walking_cohort(n_subjects=7, limp=0.25)


@pytest.fixture(scope="module")
def study(cohort):
    motions, table = cohort
    table = table.assign(group=table.group.replace("limp", HOSTILE), path=HOSTILE + table.path)
    return run_study(Recordings(motions, table), by="group")


@pytest.fixture(scope="module")
def report(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("résultats")
    gm.report.write_study(study, folder)
    return folder


@pytest.fixture
def unrendered(monkeypatch):
    """Figures are built but not laid out and saved, which takes most of a report's time."""
    monkeypatch.setattr("gftmocap.report.page.svg_bytes", lambda _: plt.close("all") or b"")


def small(motions, by=None, options=None, **columns):
    table = pd.DataFrame({"path": [f"{i}.c3d" for i in range(len(motions))], **columns})
    return run_study(Recordings(motions, table), by=by, **(options or {}))


def test_the_planted_limp_is_found_and_nothing_about_pace(study):
    tests = study.tests.set_index("measure")
    assert tests.significant[["asymmetry_legs_root", "amplitude_legs_si_pct"]].all()
    assert tests.difference["amplitude_legs_si_pct"] < 0
    assert not tests.significant[["cadence_steps_min", "step_width_m"]].any()
    assert set(tests.n_group) == {7}
    limpers = study.subjects[study.subjects.group == HOSTILE]
    assert limpers.asymmetry_legs.mean() == pytest.approx(0.25**2 / (2 * (1 + 0.75**2)), rel=0.25)
    assert any("against control (7 and 7 subjects)" in finding for finding in study.findings)
    assert "left_hip_flexion_deg" in set(study.spans.waveform)


def test_subjects_tables_agree_with_the_single_trial_functions(study, cohort):
    own = cohort[0][-2:]
    row = study.subjects.iloc[-1]
    gaits = [gm.gait.analyse_gait(motion) for motion in own]
    assert row.speed_m_s == pytest.approx(np.mean([gait.summary.speed_m_s for gait in gaits]))
    assert row.mode4_share == pytest.approx(np.mean([gm.energy_spectrum(m).share[3] for m in own]))
    assert study.harmonics[study.harmonics.subject == row.subject].asymmetry.sum() == pytest.approx(
        row.asymmetry
    )
    knee = study.waveforms.query("subject == @row.subject and waveform == 'right_knee_flexion_deg'").value
    np.testing.assert_allclose(knee, np.mean([gait.mean_angle_waveforms[1, :, 1] for gait in gaits], axis=0))
    assert study.subjects.query("group == 'control'").deviation_index.mean() == pytest.approx(100)


def test_a_mode_is_tested_by_its_energy_over_whole_cycles_and_names_what_carries_it(study, cohort):
    kinetics = [gm.analyse_gait(motion).kinetic for motion in cohort[0]]
    assert study.subjects.kinetic3_j_kg.iloc[-1] == pytest.approx(
        np.mean([kinetic.modes.energy_j_kg[2] for kinetic in kinetics[-2:]])
    )
    found = study.ranked_findings.query("kind == 'mode' and measure != 'kinetic1_j_kg' and joints != ''")
    assert len(found)
    for row in found.itertuples():
        mode, free = int(row.measure[7:-5]) - 1, ~np.isin(study.basis.joints, row.joints.split())[:, None]
        whole, left = (
            sum((k.basis.transform(k.velocities * kept)[..., mode, :] ** 2).mean() for k in kinetics)
            for kept in (1, free)
        )
        assert left < whole / 2
        assert "carried by the" in row.finding
        assert "of the internal energy" in row.finding


def test_the_limp_is_placed_on_the_left_leg(study):
    places = study.body_tests.query("significant").joint.value_counts()
    assert places.index[0] in ("left_knee", "left_ankle")
    assert not places.index.str.endswith(("wrist", "elbow")).any()


def test_every_measure_has_a_name_and_unit(study):
    unnamed = set(study.subjects) - set(study.measures.measure)
    assert unnamed == {"subject", "group", "n_trials"}


def test_left_and_right_sided_patients_do_not_cancel():
    left = gm.synthetic.walk(left_leg_scale=0.7)
    motions = [left, gm.preprocess.mirror(left), gm.preprocess.mirror(left)]
    result = small(motions, subject=["ann", "bo", "BO"], **{"Affected side": ["Left", "R", None]})
    assert list(result.trials.mirrored) == [False, True, True]
    assert list(result.subjects.n_trials) == [1, 2]
    assert (result.subjects.amplitude_legs_si_pct < -20).all()
    assert any("counts more than once" in note for note in result.caveats)
    with pytest.raises(gm.MotionError, match="not 'links'"):
        small([left], affected_side=["links"])


@pytest.mark.usefixtures("unrendered")
def test_a_mixed_folder_is_compared_on_the_usual_joints_and_all_left_out_is_named():
    walk, squat = gm.synthetic.walk(), gm.synthetic.exercise()
    still = walk.replace(positions=np.repeat(walk.positions[:1], 50, axis=0), events=[], name="still")
    one_leg = walk.select(["pelvis", "left_hip", "left_knee", "left_ankle"]).replace(name="one leg")
    motions = [walk, walk.select(gm.skeleton.LOWER_BODY_JOINTS), squat, squat, still, one_leg, walk]
    result = small(motions, "kind", subject="s", kind=["Walk", "walk", "walk", "squat", "walk", "walk", None])
    assert result.basis.joints == gm.skeleton.STANDARD_JOINTS
    assert result.groups == ("walk", "squat")
    reasons = dict(result.left_out.to_numpy())
    assert "nothing moves" in reasons["4.c3d"]
    assert "lacks right_hip" in reasons["5.c3d"]
    assert "has no kind" in reasons["6.c3d"]
    assert list(result.trials.counted) == [True, True, False, True]
    assert list(result.trials.mode2_share.notna()) == [True, False, True, True]
    assert result.subjects.mode2_share[0] == pytest.approx(result.trials.mode2_share[0])
    html = gm.report.study_page(result).html()
    assert all(f"<td>{i}.c3d</td>" in html for i in (2, 3, 4, 5, 6))
    assert "Described but not tested" in html


def test_one_failed_walk_does_not_let_static_trials_into_a_group():
    walk, squat = gm.synthetic.walk(), gm.synthetic.exercise()
    motions = [walk, squat, walk, squat, walk, squat, squat]
    result = small(motions, "group", subject=list("aabbccd"), group=list("xxyyyyy"))
    assert list(result.trials.counted) == [motion is walk for motion in motions]
    assert result.subjects.mode4_share.nunique() == 1
    assert any("(4) are in no mean" in caveat and "nothing of d (y)" in caveat for caveat in result.caveats)
    assert "(4) were left out of all means" in methods_paragraph(result)


def test_different_activities_are_not_repeats_of_each_other():
    motions, table = gm.synthetic.exercise_cohort(
        n_subjects=3, n_trials=2, exercises=gm.synthetic.EXERCISES[:2]
    )
    result = run_study(Recordings(motions, table))
    first = table.label[0]
    alone = gm.study.reliability(result.trials[result.trials.label == first], ["mode2_share"])
    row = result.reliability.query("label == @first and measure == 'mode2_share'")
    assert row.icc.item() == pytest.approx(alone.icc.item())
    assert any("different labels" in caveat for caveat in result.caveats)


def test_groups_that_were_recorded_differently_are_named():
    walk = gm.synthetic.walk()
    other = gm.synthetic.walk(rate=60, treadmill=True).replace(events=())
    odd_one = gm.synthetic.walk(rate=60, treadmill=True, stance=0.6)
    result = small([walk, odd_one, other], "group", subject=list("abc"), group=list("xxX"))
    assert result.groups == ("x", "X")
    for caveat, cause in zip(result.caveats, ("format or rate", "treadmill"), strict=True):
        assert cause in caveat
    assert not result.conclusions  # nothing was within reach, so "no difference" would mislead


def test_annotations_in_one_group_only_do_not_pass_for_a_difference():
    walk = gm.synthetic.walk()
    late = walk.replace(events=[e._replace(time=e.time + 0.04 * (e.kind == "off")) for e in walk.annotations])
    bare = walk.replace(events=())
    result = small([late, late, bare, bare], "group", subject=list("abcd"), group=list("xxxy"))
    assert result.subjects.stance_pct.nunique() == 1
    assert any("detected in every recording" in note for note in result.notes)
    squat = gm.synthetic.exercise()
    assert small([late, squat], "group", subject=["a", "b"], group=["x", "y"]).trials.events[0] == "annotated"


def test_speeds_that_differ_are_named_and_so_are_pairs_without_a_finding():
    lengths = np.add.outer([1.3, 0.8, 1.305], np.linspace(0, 0.1, 5)).ravel()
    motions = [gm.synthetic.walk(stride_length_m=length, duration_s=3, rate=50) for length in lengths]
    columns = {"subject": range(15), "group": np.repeat(["control", "slow", "same"], 5)}
    plain = small(motions, "group", {"reference": "control"}, **columns)
    assert "differ in walking speed" in plain.caveats[0]
    assert plain.conclusions[-1].startswith("No tested difference of same against control passes")
    speed, cadence = gm.plots.plot_study_measures(plain, ["speed_m_s", "cadence_steps_min"]).axes
    stars = [[text.xy[0] for text in ax.texts if text.get_text() == "★"] for ax in (speed, cadence)]
    assert stars == [[pytest.approx(speed.lines[plain.groups.index("slow")].get_xdata().mean())], []]
    adjusted = small(motions, "group", {"reference": "control", "adjust_for_speed": True}, **columns)
    assert "hardly overlap in slow against control, so" in adjusted.caveats[0]


def test_a_difference_in_speed_is_named_even_if_it_does_not_pass_the_correction():
    lengths = np.add.outer([1.3, 1.235], np.linspace(0, 0.1, 5)).ravel()
    motions = [
        gm.synthetic.walk(stride_length_m=length, duration_s=3, rate=50, noise_m=0.002, random_state=seed)
        for seed, length in enumerate(lengths)
    ]
    result = small(motions, "group", subject=range(10), group=np.repeat(["control", "slow"], 5))
    speed = result.tests.set_index("measure").loc["speed_m_s"]
    assert speed["p"] < 0.05 < speed["p_adjusted"]
    assert "differ in walking speed" in result.caveats[0]


def test_a_misspelt_name_in_a_figure_is_refused(study):
    with pytest.raises(gm.MotionError, match="no measure speed"):
        gm.plots.plot_study_measures(study, ["stance_pct", "speed"])
    with pytest.raises(gm.MotionError, match="no waveform mode2"):
        gm.plots.plot_study_waveforms(study, ["mode2"])


def test_the_methods_count_only_what_was_tested(cohort):
    squats = gm.synthetic.exercise_cohort(n_subjects=9, n_trials=1, exercises=gm.synthetic.EXERCISES[:1])[0][
        :9
    ]
    result = small([*squats, cohort[0][0]], "group", subject=list("abcdefghij"), group=list("xxxxxyyyyz"))
    assert "15 measures, their spreads (Brown and Forsythe); 2 of the 3 effects" in methods_paragraph(result)
    assert "waveforms" not in methods_paragraph(result)


def test_without_subjects_nothing_is_tested(cohort):
    result = small(cohort[0][9:19], "group", group=["a"] * 5 + ["b"] * 5)
    assert result.tests.empty
    assert "no subject column" in result.test_notes[0]
    assert "subjects" not in methods_paragraph(result)


@pytest.mark.usefixtures("unrendered")
def test_a_cohort_without_gait_gets_spectra_and_paired_tests():
    motions, table = gm.synthetic.exercise_cohort(
        n_subjects=8, n_trials=1, exercises=gm.synthetic.EXERCISES[:3]
    )
    result = run_study(Recordings(motions, table), by="label", reference="Curl", adjust_for_speed=True)
    assert set(result.tests.design) == {"paired"}
    assert set(result.tests.baseline) == {"curl"}
    assert "Energy of" in result.findings[0]
    page = gm.report.study_page(result)
    assert set(page.figures) == {"kinetic", "spectra", "modes", "comparison", "effects"}
    assert "Foot strikes" not in page.html()


def test_unknown_columns_and_groups_are_refused(cohort):
    with pytest.raises(gm.MotionError, match="no column 'arm'"):
        run_study(Recordings(*cohort), by="arm")
    with pytest.raises(gm.MotionError, match="no group 'x'"):
        small(cohort[0][:1], options={"reference": "x"})
    assert small(cohort[0][:2], "dose", {"reference": 0}, dose=[2.5, 0]).groups == ("0", "2.5")


def test_labels_stay_text_in_tables_and_figures(report):
    for table in report.glob("*.csv"):
        with table.open(encoding="utf-8", newline="") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]
    assert HOSTILE in "".join(ElementTree.parse(report / "spectra.svg").getroot().itertext())


def test_the_report_opens_in_a_browser_and_asks_for_nothing(report, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    flags = [
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-sync",
    ]
    flags += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", f"--log-net-log={tmp_path / 'net.json'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    flags += ["--enable-logging=stderr", "--dump-dom", (report / "report.html").as_uri()]
    shown = subprocess.run([browser, *flags], capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert re.findall("<h2[^>]*>(.*?)</h2>", shown.stdout)[:3] == ["Findings", "Participants", "Data quality"]
    assert "<title>Movement study by group</title>" in shown.stdout
    assert shown.stdout.count("<img alt=") == shown.stdout.count("<img ")
    assert shown.stdout.count("<figure>") == len(list(report.glob("*.svg")))
    assert 0 < shown.stdout.count('class="picture"') <= 10
    assert "Content Security Policy" not in shown.stderr  # the page's policy reports whatever it had to block
    events = json.loads((tmp_path / "net.json").read_text(encoding="utf-8"))["events"]
    initiators = {event.get("params", {}).get("initiator") for event in events}
    assert initiators <= {None, "not an origin"}  # the browser's own errands have no origin


@pytest.fixture
def manifest(cohort, tmp_path):
    motions, table = cohort
    for motion in motions[::2]:
        gm.write(motion, tmp_path / f"{motion.name}.npz")
    (tmp_path / "empty.c3d").touch()
    rows = [*table[::2].assign(path=table.path + ".npz").to_numpy(), ("empty.c3d", "s99", "limp")]
    pd.DataFrame(rows, columns=table.columns).to_csv(tmp_path / "manifest.csv", index=False)
    return tmp_path / "manifest.csv"


@pytest.mark.usefixtures("unrendered")
def test_the_command_names_bad_files_and_its_settings_repeat_the_run(cli, manifest, tmp_path):
    first = cli("study", "manifest.csv", "--by", "group", "--seed", 3, "--cutoff-hz", 5, "-o", "a", "--json")
    assert first.json["n_trials"] == 14
    assert "empty.c3d" in first.json["left_out"][0]["reason"]
    assert "Left out" in first.err
    assert cli("study", "--config", "a/settings.toml", "-o", "b").status == 0
    for name in ("tests.csv", "subjects.csv", "report.html"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_study_on_a_cluster_equals_the_local_one_though_a_worker_stops(manifest, cluster):
    local = run_study(manifest, by="group")
    scheduler, victim = cluster.scheduler, next(iter(cluster.workers.values()))

    def stop_a_worker_midway():
        deadline = time.monotonic() + 60
        while sum(task.state == "processing" for task in list(scheduler.tasks.values())) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.005)
        cluster.sync(victim.close)

    stopper = threading.Thread(target=stop_a_worker_midway)
    with gm.parallel.workers(scheduler=cluster.scheduler_address):
        stopper.start()
        remote = run_study(manifest, by="group")
    stopper.join()
    assert len(scheduler.workers) == 1
    for name, table in local.tables().items():
        pd.testing.assert_frame_equal(remote.tables()[name], table)


def test_modes_tell_the_pathological_gaits_apart(corpus):
    table = gm.read_manifest(corpus / "pathological_gait" / "manifest.csv")
    two = table[table.label.isin(["normal", "lurch"])].groupby(["subject", "label"]).head(2)
    result = run_study(two, by="label")
    assert result.groups == ("normal", "lurch")
    assert {"mode", "body"} <= set(result.ranked_findings.kind)
