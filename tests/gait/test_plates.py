import numpy as np
import pytest

import gftmocap as gm
from gftmocap.gait.events import find_steps
from gftmocap.gait.plates import find_contacts
from gftmocap.signals import Signal

WEIGHT_N = 700


def rectangle(left, right, back, front):
    return np.array([[left, 0, front], [right, 0, front], [right, 0, back], [left, 0, back]], dtype=float)


def on_plates(walk, plates, *, offset_n=40, noise_n=0, late_s=0):
    """The walk without its events, and plates that are loaded while an ankle stands on them."""
    times, rng = np.arange(0, walk.duration, 0.001), np.random.default_rng(0)
    events, signals = walk.events, {}
    for number, corners in enumerate(plates, 1):
        load = np.zeros_like(times)
        for side, own in events.groupby("side"):
            strikes, offs = (own["time"][own["kind"] == kind].to_numpy() for kind in ("strike", "off"))
            stance = (offs[offs > strikes[0]][0] - strikes[0]).item()
            for strike in [strikes[0] - np.diff(strikes)[0], *strikes]:
                x, _, z = walk.joint(f"{side}_ankle")[np.clip(round(strike * walk.rate), 0, None)]
                if corners[2, 0] < x < corners[0, 0] and corners[2, 2] - 0.2 < z < corners[0, 2]:
                    inside = np.minimum(times - late_s - strike, strike + stance - times + late_s)
                    load += np.clip(20 + 6000 * inside, 0, WEIGHT_N)
        force = np.outer(-load + offset_n + noise_n * rng.normal(size=len(times)), [0, 1, 0])
        signals[f"plate{number}_force"] = Signal(force, 1000, "N", "vector")
        signals[f"plate{number}_corners"] = Signal(corners[None], 0, "m", "point")
    return walk.replace(events=[], signals=signals)


def under(walk, side, number, back=0.15, front=0.3):
    """A plate around one footprint, and the true events of that stance."""
    own = walk.events[walk.events["side"] == side]
    strike = own["time"][own["kind"] == "strike"].iloc[number]
    z = walk.joint(f"{side}_ankle")[round((strike + 0.2) * walk.rate), 2]
    return rectangle(0.3, -0.3, z - back, z + front), (side, strike, own["time"][own["time"] > strike].min())


def contacts_of(motion):
    contacts, notes = find_contacts(motion, find_steps(motion).ground.velocity, 0.85)
    return [contact[:3] for contact in contacts], notes


@pytest.mark.parametrize(("noise_n", "within_s"), [(0, 1e-4), (15, 0.004)])
def test_a_clean_contact_has_its_foot_and_its_times(noise_n, within_s):
    walk = gm.synthetic.walk()
    plates, true = zip(under(walk, "left", 1), under(walk, "right", 2), strict=True)
    motion = on_plates(walk, plates, noise_n=noise_n)
    found, notes = contacts_of(motion)
    assert not notes
    assert found == [pytest.approx(contact, abs=within_s) for contact in true]
    in_mirror = contacts_of(gm.preprocess.mirror(motion))[0]
    assert in_mirror == [("right", *found[0][1:]), ("left", *found[1][1:])]


@pytest.mark.parametrize("edges", [{"front": 0.08}, {"back": -0.05}, {"front": 0.8}, {"back": 0.8}])
def test_a_foot_on_the_edge_or_a_second_foot_spoils_a_contact(edges):
    walk = gm.synthetic.walk()
    assert contacts_of(on_plates(walk, [under(walk, "left", 2, **edges)[0]])) == ([], [])


def test_split_belts_give_every_step_and_one_belt_none():
    walk = gm.synthetic.walk(treadmill=True, step_width_m=0.16)
    found = contacts_of(on_plates(walk, [rectangle(0.5, 0, -1, 1), rectangle(0, -0.5, -1, 1)]))[0]
    times = np.sort(np.ravel([contact[1:] for contact in found]))
    np.testing.assert_allclose(times[~np.isnan(times)], walk.events["time"], atol=1e-4)
    assert contacts_of(on_plates(walk, [rectangle(0.5, -0.5, -1, 1)]))[0] == []


def test_a_dead_plate_is_named_and_passed_over():
    walk = gm.synthetic.walk()
    motion = on_plates(walk, [under(walk, "left", 1)[0], under(walk, "right", 2)[0]])
    dead = Signal(np.full((6000, 3), 55.0), 1000, "N", "vector")
    found, notes = contacts_of(motion.replace(signals=motion.signals | {"plate1_force": dead}))
    assert [contact[0] for contact in found] == ["right"]
    assert notes == ["Force plate 1 was passed over: its load does not follow the feet on it."]


def plated_walk(**how):
    walk = gm.synthetic.walk()
    return walk, on_plates(walk, [under(walk, "left", 1)[0], under(walk, "right", 2)[0]], **how)


def sources(motion, events="auto"):
    analysis = gm.analyse_gait(motion, events=events)
    return analysis.events["source"].value_counts().to_dict(), " ".join(analysis.notes)


def test_events_come_from_the_file_then_from_plates_then_from_the_movement():
    walk, motion = plated_walk()
    count = len(walk.annotations)
    assert sources(motion) == ({"plate": 4, "detected": count - 4}, "")
    annotated = motion.replace(events=walk.annotations)
    assert sources(annotated) == ({"annotated": count}, "")
    assert sources(annotated, "plates") == sources(motion)
    assert sources(annotated, "detected") == ({"detected": count}, "")
    assert "No force plate has a clean contact" in sources(walk, "plates")[1]


def test_plates_catch_annotations_that_the_detector_would_let_pass():
    walk, motion = plated_walk()
    late = [(time + 0.045, side, kind) for time, side, kind in walk.annotations]
    assert "annotated" in sources(walk.replace(events=late))[0]
    used, notes = sources(motion.replace(events=late))
    assert set(used) == {"plate", "detected"}
    assert "do not fit the force plates" in notes


def test_plates_on_another_clock_are_passed_over():
    used, notes = sources(plated_walk(late_s=0.09)[1])
    assert set(used) == {"detected"}
    assert "their contacts come 0.09 s after the movement" in notes


def test_forces_are_in_body_weights_and_only_in_cycles_on_a_plate(corpus):
    table = gm.read_manifest(corpus / "gait_lab/pace/manifest.csv")[:2]
    for motion, mass in zip(gm.read_many(table).motions, table["mass_kg"].astype(float), strict=True):
        analysis = gm.analyse_gait(motion, events="plates")
        newtons = max(np.abs(s.values[:, 1]).max() for name, s in motion.signals.items() if "_force" in name)
        assert analysis.cycles["vertical_force_bw"].max() == pytest.approx(newtons / mass / 9.81, rel=0.05)
        forward = np.nanmean(analysis.mean_curves["forward_force_bw"], axis=0)
        assert forward[:25].mean() < -0.05 < 0.05 < forward[35:60].mean()
        strikes = analysis.events.query("source == 'plate'")["time"]
        loaded = analysis.cycles.dropna(subset="vertical_force_bw")
        assert loaded["start_s"].isin(strikes).all()


@pytest.mark.parametrize("with_plates", [True, False])
def test_annotations_that_are_off_in_part_of_a_trial_are_replaced_there(corpus, with_plates):
    motion = gm.read(corpus / "c3d/gaitalytics/hbm2_treadmill.c3d")
    motion = motion if with_plates else motion.replace(signals={})
    late = 0.6 * motion.duration
    spoilt = motion.replace(events=[(t - 0.15 * (t > late), *rest) for t, *rest in motion.annotations])
    right, analysis = gm.analyse_gait(motion), gm.analyse_gait(spoilt)
    assert set(right.events["source"]) == {"annotated"}
    assert with_plates or set(analysis.events.query(f"time < {late - 0.2}")["source"]) == {"annotated"}
    assert "annotated" not in set(analysis.events.query(f"time > {late}")["source"])
    assert analysis.summary["step_width_m"] == pytest.approx(right.summary["step_width_m"], abs=0.003)


def test_without_a_filter_nothing_is_repaired():
    positions = (walk := gm.synthetic.walk()).positions.copy()
    positions[300, walk.joints.index("left_knee")] += 0.4
    spiked = walk.replace(positions=positions)
    assert gm.analyse_gait(spiked).summary["repaired_pct"] > 0
    assert gm.analyse_gait(spiked, cutoff_hz=None).summary["repaired_pct"] == 0


def test_a_belt_that_the_other_heel_overhangs_gives_no_late_off(corpus):
    motion = gm.read(corpus / "c3d/gaitalytics/hbm2_treadmill.c3d")
    stances = gm.analyse_gait(motion, events="plates").cycles["stance_time_s"]
    assert stances.max() - stances.min() < 0.12


@pytest.mark.parametrize("rate", [60, 120])
def test_a_laboratorys_moments_survive_another_rate(corpus, rate):
    walk = gm.read(corpus / "gait_lab/children/HC002D06.c3d")
    peaks = [
        gm.analyse_gait(m).summary["ankle_moment_nm_kg"] for m in (walk, gm.preprocess.resample(walk, rate))
    ]
    assert peaks[1] == pytest.approx(peaks[0], rel=0.01)
