import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.recognition import align, evaluate_spotting, match_segments, spotting_summary
from gftmocap.synthetic import exercise


def session(names, seed=0, rate=30):
    """Exercises with a second of standing before each, and their segments."""
    parts, rows, rng = [], [], np.random.default_rng(seed)
    for name in names:
        parts.append(exercise(amplitude=0, duration_s=1, rate=rate).positions)
        start = sum(map(len, parts)) / rate
        parts.append(exercise(name, duration_s=rng.uniform(1.6, 2.4), rate=rate).positions)
        rows.append((f"take{seed}", f"s{seed}", name, start, start + (len(parts[-1]) - 1) / rate))
    positions = np.concatenate(parts)
    motion = exercise(rate=rate).replace(positions=positions + rng.normal(0, 0.003, positions.shape))
    return motion, pd.DataFrame(rows, columns=["path", "subject", "label", "start_s", "end_s"])


@pytest.mark.parametrize("rate", [15, 100])
def test_actions_are_found_timed_and_counted(trained, rate):
    motion, truth = session(["squat", "curl", "squat", "side_kick"], rate=rate)
    found = trained.spot(motion)
    assert found[["label", "repetition"]].to_numpy().tolist() == [
        ["squat", 1],
        ["curl", 1],
        ["squat", 2],
        ["side_kick", 1],
    ]
    assert match_segments(found, truth, overlap=0.65)["outcome"].tolist() == ["hit"] * 4


@pytest.mark.parametrize("duration_s", [1.2, 5])
def test_one_example_counts_repetitions_at_another_pace_and_nothing_else(duration_s):
    model = gm.ActionRecognizer().fit([exercise("squat")], ["squat"])
    assert len(model.spot(exercise("squat", repetitions=4, duration_s=duration_s, noise_m=0.005))) == 4
    assert model.spot(exercise("knee_lift", repetitions=2, duration_s=duration_s)).empty


def test_someone_unlike_every_example_is_still_counted():
    taught, table = gm.synthetic.exercise_cohort(n_subjects=3, n_trials=1)
    model = gm.ActionRecognizer().fit(taught, table["label"], table["subject"])
    stooped = exercise("arm_raise", repetitions=3, amplitude=0.6, posture_deg=12, noise_m=0.01)
    assert model.spot(stooped)["label"].tolist() == ["arm_raise"] * 3


def test_nothing_is_found_in_stillness_one_frame_or_a_gap(trained):
    squats = exercise(repetitions=3)
    positions = squats.positions.copy()
    positions[76:150] = np.nan
    assert len(trained.spot(squats.replace(positions=positions))) == 2
    assert trained.spot(exercise(amplitude=0, noise_m=0.005)).empty
    assert trained.spot(squats.crop(0, 0)).empty


def test_uncut_training_learns_what_to_pass_over(tmp_path, caplog):
    takes = [session(np.roll(["squat", "side_bend", "curl"], seed), seed) for seed in range(3)]
    recordings = {f"take{seed}": motion for seed, (motion, _) in enumerate(takes)}
    segments = pd.concat([rows for _, rows in takes]).query("label != 'side_bend'")
    assert spotting_summary(evaluate_spotting(recordings, segments, split="even"))["f1"] == 1
    model = gm.ActionRecognizer().fit_uncut({"take0": takes[0][0]}, segments[:2].drop(columns="subject"))
    gm.save(model, tmp_path / "m.npz")
    assert gm.load(tmp_path / "m.npz").spot(takes[1][0]).equals(model.spot(takes[1][0]))
    assert model.spot(takes[1][0])["label"].tolist() == ["curl", "squat"]
    assert model.spot(takes[1][0].crop(0, 0)).empty
    model.spot(takes[1][0].select(gm.skeleton.LOWER_BODY_JOINTS))
    assert "as if trained on clips" in caplog.text
    with pytest.raises(gm.MotionError, match="needs its end_s"):
        model.fit_uncut(recordings, segments.drop(columns="end_s"))
    with pytest.raises(gm.MotionError, match="take0: has segments"):
        model.fit_uncut({}, segments)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"end_s": [3, 500]}, "lasts .* no segment runs from .* to 500 s"),
        ({"start_s": [-30, 4]}, "no segment runs from -30"),
        ({"subject": ["a", "b"]}, "take0: has segments of several subjects"),
    ],
)
def test_segments_that_would_mislead_are_refused(change, message):
    motion, segments = session(["squat", "curl"])
    with pytest.raises(gm.MotionError, match=message):
        evaluate_spotting({"take0": motion}, segments.assign(**change), split="loso")


def test_a_true_segment_is_hit_once_and_only_by_its_own_label():
    truth = pd.DataFrame({"label": ["a", "b"], "start_s": [0, 5], "end_s": [2, 7]})
    found = pd.DataFrame({"label": list("aaab"), "start_s": [0.5, 0, 5, 6.1], "end_s": [2, 2, 7, 7]})
    outcomes = match_segments(found, truth)
    assert outcomes["outcome"].tolist() == ["false", "hit", "false", "false", "missed"]
    summary = spotting_summary(outcomes.assign(subject="x"))
    assert (summary["precision"], summary["recall"], summary["f1"]) == (1 / 4, 1 / 2, 1 / 3)


def test_aligning_recovers_a_known_warp_whichever_is_given_first():
    scene, truth = session(["curl", "squat", "arm_raise"], rate=100)
    model = exercise("squat", height_m=1.3, rate=25)
    start, end = truth.loc[1, ["start_s", "end_s"]]
    table = align(scene, model).table[3:-3]
    np.testing.assert_allclose(
        table["scene_s"], start + table["model_s"] / model.duration * (end - start), atol=0.12
    )
    assert "squat at" in repr(align(model, scene))
    assert "energy_per_node" in align(model, scene)._repr_html_()
    with pytest.raises(gm.MotionError, match="no part of it"):
        align(model, scene, matcher=gm.TripletMatcher(dummy_cost=0))


def padded(motion):
    """With twice its length of empty frames at each end, as when someone enters and leaves a laboratory."""
    empty = np.full_like(motion.positions, np.nan).repeat(2, axis=0)
    return motion.replace(positions=np.concatenate([empty, motion.positions, empty]))


def test_empty_frames_at_the_ends_only_shift_the_clock(trained, cohort):
    clip = exercise("squat", amplitude=0.8)
    shift_s = 2 * clip.n_frames / clip.rate
    assert trained.recognize([padded(clip)]).equals(trained.recognize([clip]))
    plain, late = (trained.explain(motion).alignment["clip_s"] for motion in (clip, padded(clip)))
    np.testing.assert_allclose(late, plain + shift_s)
    model = gm.ActionRecognizer().fit(map(padded, cohort[0]), cohort[1]["label"], cohort[1]["subject"])
    squats = exercise("squat", repetitions=3)
    pd.testing.assert_frame_equal(model.spot(squats), trained.spot(squats))


def test_aligning_passes_over_empty_frames_at_the_ends():
    quick, slow = exercise("squat", duration_s=2), exercise("squat", duration_s=2.8)
    plain = align(quick, slow).table["scene_s"]
    np.testing.assert_allclose(align(padded(quick), slow).table["scene_s"], plain, atol=0.1)
    shift_s = 2 * slow.n_frames / slow.rate
    np.testing.assert_allclose(align(quick, padded(slow)).table["scene_s"], plain + shift_s, atol=0.1)


def test_a_set_is_counted_by_the_loop_on_real_repetitions(corpus):
    table = gm.read_manifest(corpus / "ui_prmd/manifest.csv").query(
        "correct == 1 and label in ['m02', 'm06']"
    )
    taught = gm.read_many(table.query("subject != 's01'").groupby(["label", "subject"]).nth(2))
    model = gm.ActionRecognizer().fit(taught.motions, taught.table["label"])
    five = gm.read_many(table.query("subject == 's01' and label == 'm06'").head(5)).motions
    found = model.spot(five[0].replace(positions=np.concatenate([motion.positions for motion in five])))
    middles = (found["start_s"] + found["end_s"]) / 2 * 30
    assert np.searchsorted(np.cumsum([motion.n_frames for motion in five]), middles).tolist() == [
        0,
        1,
        2,
        3,
        4,
    ]
