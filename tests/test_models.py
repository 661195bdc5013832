"""The model file: stored ones answer as they did, and new ones have the newest layout and can be refitted."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.archive import read_archive
from gftmocap.models import FORMAT_VERSION
from gftmocap.skeleton import LOWER_BODY_JOINTS
from gftmocap.synthetic import exercise

DATA = Path(__file__).parents[1] / "data"
ACTIONS = ["squat", "knee_lift", "side_kick"]
DEPTHS = np.array([1, 0.95, 0.7, 0.6])


def legs(name, **options):
    return exercise(name, **options).select(LOWER_BODY_JOINTS)


def squats(depths):
    return [legs("squat", amplitude=depth, style_deg=2, random_state=i) for i, depth in enumerate(depths)]


def spotter():
    """It has every optional part of a recogniser: a locator, and a graph and a matcher of its own."""
    model = gm.ActionRecognizer(
        features="fourier",
        graph=gm.skeleton_graph("natural").subgraph(LOWER_BODY_JOINTS),
        matcher=gm.TripletMatcher(window=4, time_weight=0.25, shape_weight=0.0),
    )
    segments = pd.DataFrame({"path": "set", "label": "squat", "start_s": [0.0, 1.5], "end_s": [1.5, 3.0]})
    return model.fit_uncut({"set": legs("squat", repetitions=2, duration_s=1.5)}, segments)


FITS = {
    "model": lambda: gm.ActionRecognizer().fit([legs(name) for name in ACTIONS], ACTIONS),
    "model_uncut": spotter,
    "quality_classifier": lambda: gm.QualityClassifier().fit(squats(DEPTHS), DEPTHS > 0.8),
    "quality_scorer": lambda: gm.QualityScorer().fit(squats(DEPTHS), 10 * DEPTHS),
    "quality_preset": lambda: gm.QualityScorer(preset="celiktutan2013").fit(squats(DEPTHS), 10 * DEPTHS),
}


def answers(model):
    """The numbers that a model gives for new motions."""
    if not isinstance(model, gm.ActionRecognizer):
        return getattr(model, "decision_function", model.predict)(squats([0.97, 0.8, 0.65]))
    if model.locator_:
        return model.spot(legs("squat", repetitions=3, duration_s=1.5))["start_s"].to_numpy()
    motions = [legs(name, amplitude=0.8, duration_s=2, rate=60) for name in ACTIONS]
    return np.r_[model.recognize(motions)["distance"], np.log(model.predict_proba(motions)).ravel() / 10]


def layout(value):
    """A stored tree with each value replaced by its type."""
    if isinstance(value, dict):
        return {key: layout(part) for key, part in value.items()}
    if isinstance(value, list):
        return [layout(part) for part in value]
    return (value.dtype.name, value.ndim) if isinstance(value, np.ndarray) else type(value)


# Version 1 stored no recipe. These are small beside each model's distances, seconds, decisions or scores.
NEAR = {
    "model": 0.03,
    "model_uncut": 0.2,
    "quality_classifier": 0.15,
    "quality_scorer": 0.2,
    "quality_preset": 0.6,
}


@cache
def fitted(name):
    return FITS[name]()


def saved_again(model, folder):
    gm.save(model, folder / "model.npz")
    return gm.load(folder / "model.npz")


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", FITS)
def test_a_stored_file_answers_as_recorded_and_saves_again(name, version, tmp_path):
    recorded = json.loads((DATA / f"models_v{version}.json").read_text(encoding="utf-8"))
    model = gm.load(DATA / f"{name}_v{version}.npz")
    ours, theirs = answers(model), np.array(recorded[name])
    if (name, version) == ("model", 1):  # it is fitted again on opening, so compare the probabilities
        assert np.exp(10 * ours[3:]) == pytest.approx(np.exp(10 * theirs[3:]), abs=1e-4)
        ours, theirs = ours[:3], theirs[:3]
    assert ours == pytest.approx(theirs, abs=NEAR[name] / (1 if version == 1 else 3))
    np.testing.assert_allclose(answers(saved_again(model, tmp_path)), answers(model), rtol=1e-9)
    assert isinstance(model.recipe_, gm.preprocess.Recipe)
    if version == 1:
        with pytest.raises(gm.MotionError, match="without its examples"):
            model.refit()
    else:
        assert answers(model.refit()) == pytest.approx(recorded[name], abs=NEAR[name])


@pytest.mark.parametrize("name", FITS)
def test_a_new_file_has_the_newest_layout_and_answers_as_the_fitted_model(name, tmp_path):
    """To change what is stored, raise FORMAT_VERSION, keep reading the others, and add files to data/."""
    np.testing.assert_allclose(answers(saved_again(fitted(name), tmp_path)), answers(fitted(name)), rtol=1e-9)
    files = tmp_path / "model.npz", DATA / f"{name}_v{FORMAT_VERSION}.npz"
    new, stored = (read_archive(file, "model", FORMAT_VERSION)[1] for file in files)
    assert layout(new) == layout(stored)


@pytest.mark.parametrize("name", FITS)
def test_refitting_from_the_file_alone_gives_the_same_answers(name, tmp_path):
    """Not to the last digit, as the examples are stored in single precision."""
    model = saved_again(fitted(name), tmp_path)
    before = getattr(model, "method_", None) or model.models_[""]
    assert answers(model.refit()) == pytest.approx(answers(fitted(name)), abs=NEAR[name] / 5)
    assert (getattr(model, "method_", None) or model.models_[""]) is not before


def test_refitting_keeps_subjects_and_exercises_and_takes_new_parameters(tmp_path):
    motions, table = gm.synthetic.exercise_cohort(n_subjects=3, n_trials=2, exercises=["squat", "curl"])
    new = [exercise("squat", amplitude=0.8), exercise("curl", amplitude=0.8)]
    for kind, data, ask in (
        (gm.ActionRecognizer, (motions, table["label"]), lambda model: model.predict_proba(new)),
        (
            gm.QualityScorer,
            (list(zip(motions, table["label"], strict=True)), np.arange(12)),
            lambda model: model.predict_interval(new, exercises=["squat", "curl"], coverage=0.5),
        ),
    ):
        loaded = saved_again(kind().fit(*data, table["subject"]), tmp_path)
        wanted = ask(kind(graph="ipsilateral").fit(*data, table["subject"]))
        assert ask(loaded) != pytest.approx(wanted, rel=1e-3)
        assert ask(loaded.set_params(graph="ipsilateral").refit()) == pytest.approx(wanted, rel=1e-3)
        with pytest.raises(gm.MotionError, match="another preset"):
            loaded.set_params(preset="celiktutan2013").refit()


def test_a_model_prepares_by_its_own_recipe(tmp_path):
    state = fitted("model").to_state()
    state["method"]["recipe"]["trim"] = "empty"
    squat = legs("squat")
    late = squat.replace(positions=np.pad(squat.positions, ((150, 0), (0, 0), (0, 0)), mode="edge"))
    trimming, keeping = fitted("model"), gm.ActionRecognizer.from_state(state)
    assert trimming.recognize([late])["distance"][0] < 0.1 < keeping.recognize([late])["distance"][0]


def test_a_quality_model_depends_on_no_graph_file(tmp_path):
    gm.spectral.write_graph(gm.skeleton_graph(joints=LOWER_BODY_JOINTS), tmp_path / "legs.graphml")
    model = gm.QualityScorer(graph=tmp_path / "legs.graphml").fit(squats(DEPTHS), 10 * DEPTHS)
    loaded = saved_again(model, tmp_path)
    (tmp_path / "legs.graphml").unlink()
    assert answers(loaded.refit()) == pytest.approx(answers(model), abs=3e-3)
    assert answers(model) != pytest.approx(answers(fitted("quality_scorer")), abs=3e-3)


@pytest.mark.parametrize("name", ["model", "quality_classifier", "quality_scorer"])
def test_tables_say_how_much_was_repaired(name):
    squat = legs("squat", noise_m=0.001)
    positions = squat.positions.copy()
    positions[30:34, squat.joints.index("left_knee")] += 0.4
    model = fitted(name)
    table = (model.recognize if name == "model" else model.table)([squat, squat.replace(positions=positions)])
    assert table["repaired"].tolist() == pytest.approx([0, 4 / squat.positions[..., 0].size], abs=0.004)
