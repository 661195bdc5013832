import networkx as nx
import numpy as np
import pytest

import gftmocap as gm
from gftmocap.skeleton import KINECT_V2_JOINTS, LOWER_BODY_JOINTS, SIDES, STANDARD_JOINTS
from gftmocap.spectral.kinetic.basis import kinetic_basis

WALK = gm.synthetic.walk(left_leg_scale=0.8)
RODS = {  # de Leva's mass, centre and radius of gyration
    ("shoulder", "elbow"): (0.0271, 0.5772, 0.269),
    ("elbow", "wrist"): (0.0162, 0.4574, 0.265),
    ("hip", "knee"): (0.1416, 0.4095, 0.329),
    ("knee", "ankle"): (0.0433, 0.4459, 0.249),
}


def segment_energy(motion):
    """The mean kinetic energy in all and that of the centre of mass, a segment at a time."""
    v = dict(zip(motion.joints, np.diff(motion.positions, axis=0).swapaxes(0, 1) * motion.rate, strict=True))
    ends = [
        np.array([v[middle], v[f"left_{part}"], v[f"right_{part}"]])
        for middle, part in (("neck", "shoulder"), ("pelvis", "hip"))
    ]
    rods = [
        (ends[0].mean(axis=0), ends[1].mean(axis=0), 0.4346, 0.4486, 0.347),
        (v["head"], v["head"], 0.0694, 0, 0),
    ]
    for side in SIDES:
        rods += [(v[f"{side}_{a}"], v[f"{side}_{b}"], *rest) for (a, b), rest in RODS.items()]
        rods += [
            (*[v[f"{side}_{end}"]] * 2, mass, 0, 0) for end, mass in (("wrist", 0.0061), ("ankle", 0.0137))
        ]
    total = 0.4346 * 0.113 * sum(np.sum((end - end.mean(axis=0)) ** 2) for end in ends)
    total += sum(m * np.sum((p + c * (d - p)) ** 2 + (r * (d - p)) ** 2) for p, d, m, c, r in rods)
    centre = sum(m * (p + c * (d - p)) for p, d, m, c, _ in rods)
    return np.array([total, np.sum(centre**2)]) / (2 * (motion.n_frames - 1))


@pytest.mark.parametrize("graph", gm.spectral.GRAPH_NAMES)
def test_the_modes_sum_to_the_segments_energy_and_the_first_is_the_centre_of_mass(graph):
    spectrum = gm.kinetic_spectrum(WALK, graph, cutoff_hz=None)
    assert list(spectrum) == ["mode", "eigenvalue", "parity", "energy_j_kg", "share"]
    energy = spectrum["energy_j_kg"]
    np.testing.assert_allclose([energy.sum(), energy[0]], segment_energy(WALK), rtol=1e-10)
    assert sorted(spectrum["parity"]) == [-1] * 6 + [1] * 9


def test_a_body_carried_rigidly_has_only_mode_1():
    carried = WALK.replace(positions=WALK.positions[0] + WALK.times[:, None, None] * [1.2, 0, 1.6])
    np.testing.assert_allclose(
        gm.kinetic_spectrum(carried)["energy_j_kg"], [2] + [0] * 14, rtol=1e-5, atol=1e-12
    )


def test_the_order_of_nodes_and_joints_changes_nothing():
    natural, backwards = gm.skeleton_graph("natural"), nx.Graph(name="natural")
    backwards.add_edges_from(list(natural.edges)[::-1])
    np.testing.assert_allclose(
        gm.kinetic_spectrum(WALK.select(WALK.joints[::-1]), backwards), gm.kinetic_spectrum(WALK), atol=1e-12
    )


@pytest.mark.parametrize(("joints", "mass"), [(KINECT_V2_JOINTS, 1), (LOWER_BODY_JOINTS, 0.5089)])
def test_any_skeleton_has_modes_that_are_orthonormal_under_its_mass(joints, mass):
    basis = kinetic_basis(gm.skeleton_graph("natural", joints=joints))
    np.testing.assert_allclose(basis.vectors.T @ basis.mass @ basis.vectors, np.eye(len(joints)), atol=1e-9)
    assert basis.mass.sum() == pytest.approx(mass)
    assert any("thighs, shanks, feet, pelvis alone (51%" in note for note in basis.weighted.notes) == (
        mass < 1
    )


def test_markers_have_no_known_mass():
    with pytest.raises(gm.MotionError, match="no mass is known for LKNE"):
        kinetic_basis(nx.Graph([("LKNE", "left_ankle")]))


def test_a_treadmills_belt_is_added_and_a_hip_centred_walk_has_no_first_mode():
    overground, belt = (gm.synthetic.walk(treadmill=on) for on in (False, True))
    expected = gm.kinetic_spectrum(overground)["energy_j_kg"]
    np.testing.assert_allclose(gm.kinetic_spectrum(belt)["energy_j_kg"], expected, rtol=0.02, atol=1e-9)
    centred = gm.kinetic_spectrum(gm.preprocess.centre(overground))["energy_j_kg"]
    np.testing.assert_allclose(centred, [np.nan, *expected[1:]], atol=1e-9)
    assert gm.kinetic_spectrum(overground.replace(lacks="scale"))["energy_j_kg"].isna().all()


def test_keys_survive_a_change_of_marker_set():
    for solve, numbers in (kinetic_basis, [3, 2]), (gm.fourier_basis, [4, 2]):
        bases = [solve(gm.skeleton_graph(joints=joints)) for joints in (STANDARD_JOINTS, LOWER_BODY_JOINTS)]
        assert [basis.keys.index("legs_against_each_other") + 1 for basis in bases] == numbers
        assert all(len(set(basis.keys)) == len(basis.joints) for basis in bases)


def test_freezing_a_modes_carriers_removes_the_stated_share():
    energy = gm.gait.kinetic_energy(WALK, cutoff_hz=None)
    relative, checked = gm.preprocess.centre(WALK).positions, 0
    for mode, (joints, share) in enumerate(energy.basis.carriers(energy.moments)):
        if joints:
            frozen, columns = WALK.positions.copy(), WALK.indices(joints)
            frozen[:, columns] += relative[0, columns] - relative[:, columns]
            left = gm.kinetic_spectrum(WALK.replace(positions=frozen), cutoff_hz=None)["energy_j_kg"][mode]
            assert left == pytest.approx((1 - share) * energy.modes["energy_j_kg"][mode], abs=1e-9)
            checked += share > 0.5
    assert checked > 10
    assert energy.modes.set_index("key").loc["legs_against_each_other", "carried_by"] == "knees"


def test_whole_cycles_do_not_depend_on_the_cut_and_every_split_adds_up():
    kinetic = gm.analyse_gait(WALK).kinetic
    energy = kinetic.modes["energy_j_kg"]
    np.testing.assert_allclose(
        gm.analyse_gait(WALK.crop(0.4, 3.3)).kinetic.modes["energy_j_kg"], energy, rtol=0.01
    )
    np.testing.assert_allclose(gm.kinetic_spectrum(WALK)["energy_j_kg"][[0, 2]], energy[[0, 2]], rtol=0.05)
    for table in kinetic.by_axis, kinetic.by_harmonic:
        np.testing.assert_allclose(table.groupby("mode")["energy_j_kg"].sum(), energy)
    np.testing.assert_allclose(kinetic.waveforms[:-1].mean(axis=0), energy)
    assert kinetic.by_harmonic["energy_j_kg"][0] == pytest.approx(
        gm.analyse_gait(WALK).summary["speed_m_s"] ** 2 / 2, rel=0.01
    )


@pytest.mark.parametrize("folder", ["cmu", "gait_lab/pace"])
def test_five_modes_hold_most_of_the_internal_energy_of_real_walks(corpus, folder):
    table = gm.read_manifest(corpus / folder / "manifest.csv")
    walks = gm.read_many(table[table["label"] == "walk"] if "label" in table else table).motions
    shares = np.mean([gm.gait.kinetic_energy(walk).modes["internal_share"][1:] for walk in walks], axis=0)
    assert np.sort(shares)[-5:].sum() >= 0.87
