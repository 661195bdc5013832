"""What Python hands to the page."""

import numpy as np
import pytest

import gftmocap as gm
from gftmocap.player import thinning
from gftmocap.player.thinning import Thinning


def lanes(scene):
    return {lane.name: lane.marks for lane in scene.lanes}


def test_the_timeline_has_the_analysis_own_events_and_cycles(walk):
    marks, gait = lanes(gm.view(walk).scenes[0]), gm.analyse_gait(walk)
    for side in ("left", "right"):
        ticks = [(m.start, m.label) for m in marks[f"{side.title()} foot"] if m.start == m.end]
        assert ticks == list(gait.events.query("side == @side")[["time", "kind"]].itertuples(index=False))
        cycles = gait.cycles.query("side == @side")[["start_s", "end_s"]]
        np.testing.assert_allclose([m[:2] for m in marks[f"{side.title()} cycles"]], cycles)
    assert "Repetitions" not in marks


def test_a_repair_shows_beside_what_was_recorded(walk):
    positions, knee = walk.positions.copy(), walk.joints.index("left_knee")
    positions[100:110, knee] += 0.2
    positions[300:400] = np.nan
    scene = gm.view(walk.replace(positions=positions)).scenes[0]
    (repair,), (gap,) = lanes(scene)["Repairs"], lanes(scene)["Gaps"]
    assert (*repair[:2], *gap[:2]) == pytest.approx((0.995, 1.095, 2.995, 3.995))
    assert "left knee" in repair.text
    assert [moment.time for moment in scene.moments] == pytest.approx([1.045, 3.495])
    body, crosses = scene.figures
    assert np.flatnonzero(body.filled.values[:, knee]).tolist() == list(range(100, 110))
    np.testing.assert_allclose(body.positions.values[105, knee], walk.positions[105, knee], atol=0.02)
    assert crosses.points == ["left_knee"]
    np.testing.assert_array_equal(crosses.positions.values[100:110, 0], positions[100:110, knee])
    assert np.isnan(crosses.positions.values[:100]).all()


def test_the_spectra_are_the_librarys(walk):
    graphs = {graph.name: graph for graph in gm.view(walk).scenes[1].graphs}
    assert len(graphs) == 6
    np.testing.assert_allclose(
        graphs["linked"].shares, gm.energy_spectrum(walk, "linked")["share"], atol=1e-9
    )
    live = graphs["natural"].energy.values.mean(axis=0)
    np.testing.assert_allclose(live / live.sum(), graphs["natural"].shares, atol=0.01)
    first, *internal = graphs["natural, with masses"].shares
    assert first is None
    energy = gm.kinetic_spectrum(walk)["energy_j_kg"][1:]
    np.testing.assert_allclose(internal, energy / energy.sum(), atol=0.02)


@pytest.mark.parametrize("cut_s", [0.0, 1.0])
def test_the_reference_keeps_step_with_a_slower_attempt(squats, cut_s):
    attempt = gm.synthetic.exercise("squat", repetitions=3, duration_s=3)
    two, movement, _ = gm.view(attempt, squats[1], start_s=cut_s).scenes
    ours, theirs = (figure.positions.values for figure in two.figures)
    assert np.ptp(ours[:, 0, 1]) > 0.5  # the head goes down, in trunk lengths
    assert np.nanmax(np.abs(ours - theirs)) < 0.1
    assert np.isnan(theirs[:, 0, 0]).mean() < 0.25
    assert two.start == movement.start == cut_s
    assert lanes(movement)["Repetitions"] == lanes(two)["Repetitions"]


def test_a_result_is_shown_as_in_its_report(squats):
    result = gm.assess(*squats)
    assert gm.view(result).element() in gm.report.assessment_page(result).html()
    with pytest.raises(gm.MotionError, match="shown as it is"):
        gm.view(result, start_s=1)
    with pytest.raises(gm.MotionError, match="mean gait cycle"):
        gm.view(gm.run_study(gm.io.Recordings(*gm.synthetic.exercise_cohort(n_subjects=1, n_trials=1))))


def test_repetitions_are_found_without_a_reference_only_in_a_set(squats):
    found = lanes(gm.view(squats[1]).scenes[0])["Repetitions"]
    np.testing.assert_allclose([mark[:2] for mark in found], [(0, 2), (2, 4), (4, 6)], atol=0.2)
    assert "Repetitions" not in lanes(gm.view(gm.synthetic.exercise("squat")).scenes[0])


def test_thinning_keeps_slow_movement_and_invents_none():
    times = np.arange(3000) / 100
    slow, tremor = np.sin(2 * np.pi * 3 * times) + times, np.sin(2 * np.pi * 11.5 * times)
    assert np.ptp(tremor[::8]) > 1.9  # taking every eighth frame would show it at 1 Hz
    values = slow + tremor
    values[1000:1100] = np.nan
    thin = Thinning(100, 3000, 8).curve(values)
    np.testing.assert_array_equal(np.isnan(thin), np.isnan(values[::8]))
    np.testing.assert_allclose(thin[12:110], slow[::8][12:110], atol=0.005)


def test_a_long_recording_is_thinned_or_cut_and_the_page_says_so(walk, monkeypatch):
    assert "Thinned" not in gm.view(walk).html()
    monkeypatch.setattr(thinning, "MOST_NUMBERS", 20_000)
    player = gm.view(walk)
    assert "Thinned from 100 to 25 frames a second" in player.html()
    np.testing.assert_allclose(player.scenes[0].figures[0].positions.values, walk.positions[::4], atol=0.01)
    monkeypatch.setattr(thinning, "MOST_NUMBERS", 4_500)
    player = gm.view(walk)
    assert "Only the first 3 s of 5 s are here" in player.html()
    assert player.scenes[0].rate == 10


@pytest.mark.parametrize("rate", [100, 250, 1000])
def test_ten_seconds_are_under_500_kb(rate):
    assert len(gm.view(gm.synthetic.walk(duration_s=10, rate=rate, noise_m=0.003)).html().encode()) < 500_000


def test_a_laboratorys_file_has_its_markers_plates_and_forces(corpus):
    motion = gm.read(corpus / "gait_lab/children/HC002D06.c3d")
    scene = gm.view(motion).scenes[0]
    assert scene.figures[1].points == motion.markers.labels
    assert len(scene.stage.plates) == sum(name.endswith("_corners") for name in motion.signals) > 0
    (force,) = [panel for panel in scene.panels if panel.name == "vertical ground force"]
    assert 1 < np.nanmax(force.curves[0].line.values) < 1.6


def test_what_has_no_modes_is_still_shown_and_nothing_is_refused(walk):
    (scene,) = gm.view(walk.select(["head"])).scenes
    assert "There are no modes" in scene.notes[0]
    with pytest.raises(gm.MotionError, match="nothing to show"):
        gm.view(walk.replace(positions=walk.positions * np.nan))
    with pytest.raises(gm.MotionError, match="neither a file nor a named graph"):
        gm.view(walk, graph="natrual")
    with pytest.raises(TypeError, match="Expected a Motion"):
        gm.view("walk.c3d")


def test_the_commands(cli, tmp_path, squats):
    for name, motion in zip(("attempt", "reference"), squats, strict=True):
        gm.write(motion, tmp_path / f"{name}.npz")
    said = cli("view", "attempt.npz", "--json").json
    assert list(said["notes"]) == ["Movement", "Modes"]
    assert "attempt.npz" in (tmp_path / "gftmocap-view/view.html").read_text(encoding="utf-8")
    said = cli("view", "attempt.npz", "-r", "reference.npz", "-o", "both.html", "--end", 6, "--json").json
    assert said["notes"]["Movement"][0].startswith("181 frames")
    assert "Two bodies" in (tmp_path / "both.html").read_text(encoding="utf-8")
    late = cli("view", "attempt.npz", "--start", 60, "-o", "late")
    assert (late.status, "no frame from 60" in late.err, (tmp_path / "late").exists()) == (2, True, False)

    assert cli("assess", "attempt.npz", "-r", "reference.npz", "--no-movement").status == 0
    page = (tmp_path / "gftmocap-assess/report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "This page holds" not in page
