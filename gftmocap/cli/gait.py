"""``gftmocap gait``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run
from gftmocap.cli.spectrum import strongest

_SHOWN = ("spatiotemporal", "angles", "asymmetry", "symmetry index", "circular", "variability")


def command(
    run: Run,
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A recording of walking or running.")],
    output: options.OptionalOutput = None,
    graph: options.Graph = "natural",
    events: options.Events = "auto",
    angles: options.Angles = "auto",
    cutoff_hz: options.CutoffHz = 6.0,
) -> None:
    """Measure one trial's gait: events, cycles, spectra and asymmetry.

    For many trials, use the command study.

    \b
    Examples:
      gftmocap gait walk.c3d
      gftmocap gait walk.c3d --events detected -o walk-gait
    """
    if path.is_dir():
        raise gm.MotionError(f"{path}: is a folder. Name one recording, or use `gftmocap study`.")
    analysis = gm.gait.analyse_gait(
        run.read(path), graph=graph, events=events, angles=angles, cutoff_hz=cutoff_hz
    )
    if analysis.reason:
        run.leave_out(f"{analysis.name}: {analysis.reason}.")
    if output is not None and len(analysis.events):
        _write(run, output, analysis)
    result = {"path": analysis.name, "treadmill": analysis.treadmill, "asymmetry_side": analysis.side}
    result["preparation"] = analysis.recipe.describe()
    result["angles"] = analysis.angle_definition.describe() if analysis.n_cycles else ""
    for name in ("reason", "notes", "summary", "events", "cycles"):
        result[name] = getattr(analysis, name)
    result["kinetic"] = analysis.kinetic and analysis.kinetic.modes
    run.show(result, _text(analysis))


def _text(analysis: gm.gait.GaitAnalysis) -> str:
    cycles, measures = analysis.cycles, analysis.measures
    where = " on a treadmill" if analysis.treadmill else ""
    lines = [f"{analysis.name}: {analysis.n_cycles} of {len(cycles)} cycles are valid{where}"]
    if analysis.n_cycles:
        counts = {"events": analysis.events["source"], "flagged": cycles["reason"][~cycles["valid"]]}
        for title, column in counts.items():
            if len(column):
                lines.append(
                    f"{title}: {as_text([f'{key} ({n})' for key, n in column.value_counts().items()])}"
                )
        if analysis.summary["repaired_pct"]:
            lines.append(f"repaired: {analysis.summary['repaired_pct']:.2g}% of the positions")
        lines.append(f"definition: {analysis.angle_definition.describe()}")
        if analysis.side:
            less = abs(analysis.summary["amplitude_si_pct"])
            lines.append(f"side that moves less: {analysis.side}, by {less:.1f}%")
        shown = measures[measures["family"].isin(_SHOWN)].dropna()
        lines += [f"  {row.name:<36}{row.value:>10.4g} {row.unit}".rstrip() for row in shown.itertuples()]
        if analysis.kinetic:
            lines += ["kinetic energy, strongest modes:", as_text(strongest(analysis.kinetic.modes))]
    return "\n".join(lines)


def _write(run: Run, output: Path, analysis: gm.gait.GaitAnalysis) -> None:
    tables = {"events": analysis.events, "cycles": analysis.cycles}
    figures: dict[str, Any] = {"events": gm.plots.plot_gait_events}
    if analysis.n_cycles:
        tables |= {
            "summary": analysis.measures,
            "angles": analysis.angles,
            "curves": analysis.curves,
            "waveforms": analysis.waveforms,
            "spectrum": analysis.spectrum,
            "asymmetry": analysis.asymmetry_split,
        }
        if kinetic := analysis.kinetic:
            splits = ("by_axis", "by_harmonic", "over_cycle")
            tables |= {"kinetic": kinetic.modes} | {
                f"kinetic_{name}": getattr(kinetic, name) for name in splits
            }
            figures["kinetic"] = lambda _: gm.plots.plot_kinetic_spectrum(kinetic.modes)
        figures["spectrum"] = gm.plots.plot_gait_spectrum
        if analysis.mean_curves:
            figures["angles"] = gm.plots.plot_gait_angles
        if analysis.shows("coefficient_m"):
            figures["waveforms"] = gm.plots.plot_gait_modes
        if analysis.shows("asymmetry"):
            figures["asymmetry"] = gm.plots.plot_gait_asymmetry
    run.write(output, tables, {name: draw(analysis) for name, draw in figures.items()})
