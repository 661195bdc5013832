import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.skeleton import LOWER_BODY_JOINTS
from gftmocap.synthetic import walk


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def saved(motion, folder):
    gm.write(motion, path := folder / "gång ü.npz")
    return path


def test_the_command_prints_and_writes_the_librarys_results(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(gm.plots, "save_figure", lambda figure, *paths: [path.touch() for path in paths])
    motion = walk(left_arm_scale=0.5, treadmill=True)
    result = cli("gait", saved(motion, tmp_path), "--json", "-o", "out").json
    assert result["summary"] == pytest.approx(
        gm.gait.analyse_gait(motion).summary.replace(np.nan, None).to_dict()
    )
    assert (result["treadmill"], result["asymmetry_side"], len(result["cycles"])) == (True, "left", 9)
    summary = pd.read_csv("out/summary.csv", index_col="measure")
    assert summary.loc["asymmetry_arms", "value"] == pytest.approx(0.1, abs=1e-3)
    assert pd.read_csv("out/spectrum.csv")["share"].sum() == pytest.approx(1)
    assert len(list((tmp_path / "out").glob("*.svg"))) == 6


def test_the_text_has_units_and_the_source_of_the_events(cli, tmp_path):
    run = cli("gait", saved(walk(), tmp_path), "--events", "detected", "--cutoff-hz", 0)
    assert run.status == 0
    for text in ("9 of 9 cycles are valid", "events: detected (22)", "1.182 m/s"):
        assert text in run.out


def test_flagged_cycles_are_written_and_what_is_not_gait_is_named(cli, tmp_path):
    run = cli("gait", saved(walk(turn_deg_s=40), tmp_path), "-o", "turn")
    assert (run.status, "turns, in 9 turning cycles" in run.out) == (0, True)
    assert list(pd.read_csv("turn/turns.csv")["direction"]) == ["left"]
    assert len(pd.read_csv("turn/turning_cycles.csv")) == 9
    assert set(pd.read_csv("turn/cycles.csv")["reason"]) == {"turn"}
    assert "1: turn" in (tmp_path / "turn/events.svg").read_text(encoding="utf-8")
    run = cli("gait", saved(gm.synthetic.exercise("squat"), tmp_path), "-o", "squat")
    assert (run.status, "no walking or running" in run.err) == (2, True)
    assert not (tmp_path / "squat").exists()
    assert "gftmocap study" in cli("gait", tmp_path).err


def test_figures_show_the_analysis_of_one_lower_body_cycle():
    analysis = gm.gait.analyse_gait(walk(duration_s=1.5, left_leg_scale=0.7).select(LOWER_BODY_JOINTS))
    for ax in gm.plots.plot_gait_asymmetry(analysis).axes:
        assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(analysis.summary["asymmetry"])
    knee = gm.plots.plot_gait_angles(analysis).axes[1].lines[-1].get_ydata()
    assert knee.max() == pytest.approx(analysis.summary["knee_flexion_deg"])
    forward = gm.plots.plot_gait_spectrum(analysis).axes[2].collections[0].get_array()
    top = analysis.spectrum.loc[analysis.spectrum["share"].idxmax()]
    assert forward[top["mode"] - 1, top["harmonic"] - 1] == pytest.approx(top["share"])
    assert len(gm.plots.plot_gait_modes(analysis, n_modes=4).axes) == 4
    strikes, _, speed = gm.plots.plot_gait_events(analysis).axes[0].lines
    np.testing.assert_allclose(strikes.get_xdata(), [0.275, 1.375])
    assert strikes.get_ydata().max() < 0.5 * speed.get_ydata().max()


def test_a_standing_ankle_has_no_speed_on_a_treadmill_either():
    overground, on_belt = (gm.analyse_gait(walk(treadmill=belt)).ankle_speeds for belt in (False, True))
    np.testing.assert_allclose(on_belt[20:-20], overground[20:-20], atol=0.01)
    assert np.quantile(on_belt, 0.1) < 0.02


def test_nothing_is_drawn_without_a_cycle():
    with pytest.raises(gm.MotionError, match="nothing to draw: no whole gait cycle"):
        gm.plots.plot_gait_spectrum(gm.gait.analyse_gait(walk(duration_s=1.2)))
