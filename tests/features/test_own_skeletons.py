import networkx as nx
import numpy as np
import pytest

import gftmocap as gm

FINGERS = ("thumb", "index", "middle", "ring", "little")
HAND = nx.Graph(
    [(a, b) for f in FINGERS for a, b in [("root", f"{f}1"), (f"{f}1", f"{f}2"), (f"{f}2", f"{f}3")]]
)
GESTURES = {"fist": FINGERS, "point": FINGERS[:1] + FINGERS[2:], "pinch": FINGERS[:2], "tap": FINGERS[1:2]}

# Some of a dog's points have a person's names.
LEGS = {
    f"{side}_{end}": (x, z)
    for side, x in (("left", 0.1), ("right", -0.1))
    for end, z in (("shoulder", 0.3), ("hip", -0.3))
}
DOG = nx.Graph(
    [("head", "neck"), ("neck", "croup")]
    + [
        edge
        for leg, (_, z) in LEGS.items()
        for edge in [("neck" if z > 0 else "croup", leg), (leg, f"{leg}_paw")]
    ]
)
GAITS = {"trot": (0, 0.5, 0.5, 0), "pace": (0, 0, 0.5, 0.5), "bound": (0, 0.5, 0, 0.5)}


def dog(gait, seed):
    """A dog of any size, pace and heading, whose legs swing with the gait's lags."""
    rng = np.random.default_rng(seed)
    cycles = rng.random() + rng.uniform(1.3, 2) * np.arange(rng.integers(50, 80)) / 30
    path = np.outer(cycles, [0, 0, 0.6])
    trunk = {"head": (0, 0.7, 0.5), "neck": (0, 0.55, 0.3), "croup": (0, 0.55, -0.3)}
    points = {name: path + place for name, place in trunk.items()}
    for (leg, (x, z)), lag in zip(LEGS.items(), GAITS[gait], strict=True):
        swing = rng.uniform(0.3, 0.5) * np.sin(2 * np.pi * (cycles - lag))
        points[leg] = path + np.array([x, 0.5, z])
        points[f"{leg}_paw"] = points[leg] + 0.5 * np.column_stack([0 * swing, -np.cos(swing), np.sin(swing)])
    positions = rng.normal(np.stack(list(points.values()), axis=1), 0.003) * rng.uniform(0.6, 1.4)
    return gm.Motion(gm.preprocess.rotate(positions, rng.uniform(0, 7)), points, 30, name=gait)


def gesture(name, seed):
    """A hand of any size and heading that bends some fingers, at its own pace and with noise."""
    rng = np.random.default_rng(seed)
    bend = rng.uniform(0.7, 1.1) * np.sin(np.linspace(0, np.pi, rng.integers(40, 90))) ** 2
    points = {"root": np.zeros((len(bend), 3))}
    for place, finger in enumerate(FINGERS):
        angle = bend * (finger in GESTURES[name])
        points[f"{finger}1"] = points["root"] + [0.02 * (place - 2), 0, 0.08]
        for k in (2, 3):
            bone = np.column_stack([0 * angle, -np.sin(k * angle), np.cos(k * angle)])
            points[f"{finger}{k}"] = points[f"{finger}{k - 1}"] + 0.035 * bone
    positions = np.stack(list(points.values()), axis=1) + rng.normal(0, 0.001, (len(bend), 16, 3))
    positions = gm.preprocess.rotate(positions, rng.uniform(0, 7)) * rng.uniform(0.7, 1.3) + rng.normal(
        size=3
    )
    return gm.Motion(positions, points, 30, name=name)


def test_a_hand_is_searched_on_its_own_graph():
    library = [gesture(name, seed) for seed, name in enumerate(2 * list(GESTURES))]
    for seed, name in enumerate(GESTURES, 20):
        assert gm.recognition.rank_clips(gesture(name, seed), library, graph=HAND)["path"].iloc[0] == name


def test_a_hands_chain_ignores_place_size_heading_and_the_order_of_its_points():
    fist = gesture("fist", 0)
    moved = fist.replace(positions=3 * gm.preprocess.rotate(fist.positions, 2.0) + 1).select(
        fist.joints[::-1]
    )
    ours, theirs = (gm.features.to_chain(motion, graph=HAND) for motion in (fist, moved))
    assert ours.positions.shape == (fist.n_frames, 16, 3)
    np.testing.assert_allclose(ours.descriptors, theirs.descriptors, atol=1e-5)


def test_a_point_of_the_graph_that_a_recording_lacks_is_named():
    fist = gesture("fist", 0)
    with pytest.raises(gm.MotionError, match="fist: needs little3"):
        gm.features.to_chain(fist.select(fist.joints[:-1]), graph=HAND)


def test_a_dogs_gaits_are_learned_searched_and_chained():
    names = 3 * list(GAITS)
    taught, new = ([dog(gait, seed) for seed, gait in enumerate(names, first)] for first in (0, 20))
    assert gm.ActionRecognizer(graph=DOG).fit(taught, names).predict(new).tolist() == names
    assert [gm.recognition.rank_clips(one, taught, graph=DOG)["path"].iloc[0] for one in new[:3]] == names[:3]
    turned = new[0].replace(positions=2 * gm.preprocess.rotate(new[0].positions, 2.0))
    ours, theirs = (gm.features.to_chain(motion, graph=DOG) for motion in (new[0], turned))
    assert ours.positions.shape == (turned.n_frames, 11, 3)
    np.testing.assert_allclose(ours.descriptors, theirs.descriptors, atol=1e-5)


def test_an_upper_body_needs_no_hips():
    upper = [joint for joint in gm.skeleton.STANDARD_JOINTS[:9] if joint != "pelvis"]
    library = [gm.synthetic.exercise(name).select(upper) for name in ("curl", "arm_raise")]
    query = gm.synthetic.exercise("arm_raise", height_m=1.3, style_deg=4, rate=50).select(upper)
    assert gm.recognition.rank_clips(query, library).index[0] == 1
    assert gm.recognition.align(query, library[1]).summary["end_s"] == pytest.approx(2.5, abs=0.2)
    assert gm.ActionRecognizer().fit(library, ["curl", "raise"]).predict([query]).tolist() == ["raise"]
    assert gm.features.to_chain(query).positions.shape == (query.n_frames, len(upper), 3)


def test_a_hand_is_learned_saved_and_spotted(tmp_path):
    names = 3 * list(GESTURES)
    motions, subjects = [gesture(name, seed) for seed, name in enumerate(names)], np.arange(12) // 4
    gm.save(gm.ActionRecognizer(graph=HAND).fit(motions, names, subjects), tmp_path / "hand.npz")
    model, new = gm.load(tmp_path / "hand.npz"), [gesture(name, 20) for name in GESTURES]
    assert model.predict(new).tolist() == model.refit().predict(new).tolist() == list(GESTURES)
    assert model.explain(new[3]).label == "tap"
    session = new[0].replace(positions=np.concatenate([new[0].positions, new[2].positions]))
    assert model.spot(session)["label"].tolist() == ["fist", "pinch"]
    assert gm.recognition.evaluate(motions, names, subjects, recognizer=model).accuracy == 1


def test_the_commands_learn_a_hand(cli, tmp_path):
    gm.spectral.write_graph(HAND, tmp_path / "hand.graphml")
    rows = ["path,label,subject"]
    for seed, name in enumerate(2 * list(GESTURES)):
        rows.append(f"{gm.write(gesture(name, seed), tmp_path / f'{seed}.csv').name},{name},{seed // 4}")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    own = "manifest.csv", "--graph", "hand.graphml", "--own-points"
    assert cli("evaluate", *own, "--json").json["accuracy"] == 1
    assert cli("train", *own, "-o", "model").status == 0
    assert cli("recognize", "model", "2.csv", "--json").json[0]["label"] == "pinch"
