"""``gftmocap gait``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.arguments import listing
from gftmocap.cli.norm import against_norm
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run
from gftmocap.cli.spectrum import strongest

_SHOWN = ("spatiotemporal", "angles", "asymmetry", "symmetry index", "circular", "variability")


def arranged(words: list[str]) -> list[str]:
    """Let one --before take many files. Otherwise all but the first would pass for today's trials."""
    parts = [
        part for word in words for part in (word.split("=", 1) if word.startswith("--before=") else [word])
    ]
    return listing(parts, "--before")


def command(
    run: Run,
    path: Annotated[
        list[Path],
        typer.Argument(
            metavar="TRIALS", help="A walk or run; with --norm, one person's files, folder or manifest."
        ),
    ],
    output: options.OptionalOutput = None,
    norm: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page against this norm.")] = None,
    before: Annotated[
        list[Path] | None,
        typer.Option(metavar="TRIALS", help="With --norm: the same person's earlier trials."),
    ] = None,
    movement: options.Movement = True,
    graph: options.Graph = "natural",
    events: options.Events = "auto",
    angles: options.Angles = "auto",
    cutoff_hz: options.CutoffHz = 6.0,
) -> None:
    """Measure one trial's gait: events, cycles, turns, spectra and asymmetry.

    With --norm, one person's trials give a page against your controls. For many people, use study.

    \b
    Examples:
      gftmocap gait walk.c3d
      gftmocap gait walk.c3d --events detected -o walk-gait
      gftmocap gait june/*.c3d --norm norm.npz --before march/*.c3d -o patient
    """
    if norm is not None:
        against_norm(run, path, norm, before or (), output or Path("gftmocap-gait"))
        return
    if before:
        raise gm.MotionError("--before needs --norm. Build one with `gftmocap norm`.")
    if len(path) > 1 or path[0].is_dir():
        what = "is a folder" if path[0].is_dir() else "is one of several trials"
        raise gm.MotionError(f"{path[0]}: {what}. Name one recording, add --norm, or use `gftmocap study`.")
    analysis = gm.gait.analyse_gait(
        run.read(path[0]), graph=graph, events=events, angles=angles, cutoff_hz=cutoff_hz
    )
    if analysis.reason and not analysis.turning:
        run.leave_out(f"{analysis.name}: {analysis.reason}.")
    if output is not None and len(analysis.events):
        _write(run, output, analysis)
    result = {"path": analysis.name, "treadmill": analysis.treadmill, "asymmetry_side": analysis.side}
    result["preparation"] = analysis.recipe.describe()
    result["angles"] = analysis.angle_definition.describe() if analysis.n_cycles else ""
    for name in ("reason", "notes", "summary", "events", "cycles", "turns"):
        result[name] = getattr(analysis, name)
    result["kinetic"] = analysis.kinetic and analysis.kinetic.modes
    result["turning"] = analysis.turning and analysis.turning.summary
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
    if turning := analysis.turning:
        lines += [f"turns, in {turning.n_cycles} turning cycles:", as_text(analysis.turns)]
        shown = turning.measures[turning.measures["measure"].str.match("inner|outer")].dropna()
        lines += [f"  {row.name:<36}{row.value:>10.4g} {row.unit}" for row in shown.itertuples()]
    return "\n".join(lines)


def _write(run: Run, output: Path, analysis: gm.gait.GaitAnalysis) -> None:
    tables = {"events": analysis.events, "cycles": analysis.cycles}
    figures: dict[str, Any] = {"events": gm.plots.plot_gait_events}
    if turning := analysis.turning:
        tables |= {"turns": analysis.turns, "turning_summary": turning.measures}
        tables |= {"turning_cycles": turning.cycles.query("valid"), "turning_curves": turning.curves}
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
