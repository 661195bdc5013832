"""``gftmocap spectrum``."""

from __future__ import annotations

from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap import wording
from gftmocap.cli import options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run

Signal = Annotated[str, typer.Option(metavar="NAME", help="velocity, acceleration, position or pose.")]
Relative = Annotated[
    bool, typer.Option("--relative/--absolute", help="Relative to the pelvis, or to the room.")
]


def command(
    run: Run,
    sources: options.Sources,
    output: options.OptionalOutput = None,
    graph: options.Graph = "natural",
    laplacian: Annotated[
        str | None, typer.Option(metavar="KIND", help="normalized or combinatorial.")
    ] = None,
    signal: Signal = "velocity",
    relative: Relative = True,
    cutoff_hz: options.CutoffHz = 6.0,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="A manifest column to draw by.")] = None,
    own_points: options.OwnPoints = False,
) -> None:
    """Show how each movement's energy is shared among a graph's modes.

    The named graphs are natural, bilateral, ipsilateral, contralateral and linked.

    \b
    Examples:
      gftmocap spectrum walk.c3d -o spectrum
      gftmocap spectrum manifest.csv --by label --graph bilateral -o spectrum
      gftmocap spectrum 105_29.amc --absolute --cutoff-hz 0
    """
    from gftmocap.gait.kinetic import kinetic_spectra

    recordings = run.read_many(sources, own_points=own_points or graph == "markers")
    motions = recordings.motions
    if by is not None:
        if (column := gm.io.find_column(recordings.table, by)) is None:
            raise gm.MotionError(f"There is no column {by!r} to draw by, only {', '.join(recordings.table)}.")
        by = column
    chosen = gm.spectral.marker_graph(motions[0]) if graph == "markers" else graph
    how: dict[str, Any] = {"signal": signal, "relative": relative, "cutoff_hz": cutoff_hz}
    spectra = gm.spectral.energy_spectra(motions, chosen, table=recordings.table, laplacian=laplacian, **how)
    run.left_out += len(spectra.left_out)
    kept = [motions[index] for index in spectra.kept]
    kinetic = kinetic_spectra(
        kept, spectra.basis, table=recordings.table.iloc[list(spectra.kept)], cutoff_hz=cutoff_hz
    )
    if output is not None:
        run.write(output, *_results(spectra, kinetic, kept, by, how))
    count, basis = len(spectra.kept), spectra.basis
    whose = spectra.summary["path"][0] if count == 1 else f"Mean of {count} recordings"
    result = {"graph": basis.name, "signal": signal, "joints": basis.joints, "notes": basis.notes}
    text = f"{whose}: {signal} on the {basis.name} graph\n{as_text(spectra.mean)}"
    if len(kinetic):
        text += f"\nKinetic energy, strongest modes:\n{as_text(strongest(kinetic))}"
    if cutoff_hz:
        text += f"\n{wording.repair_sentence(spectra.summary['repaired'].mean())}"
    run.show(result | {"spectrum": spectra.table, "summary": spectra.summary, "kinetic": kinetic}, text)


def strongest(kinetic: Any) -> Any:
    """The centre of mass and the five strongest internal modes, as means over recordings."""
    numbers = dict.fromkeys(("energy_j_kg", "internal_share"), "mean")
    usual = {"name": "first", "carried_by": lambda words: words.mode()[0]}
    modes = kinetic.groupby("mode", as_index=False).agg(numbers | usual)
    return modes.sort_values("internal_share", ascending=False, na_position="first").head(6)


def _results(
    spectra: gm.spectral.Spectra, kinetic: Any, motions: list[gm.Motion], by: str | None, how: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tables and the figures."""
    basis = spectra.basis
    tables = {"spectrum": spectra.table, "summary": spectra.summary, "modes": basis.modes}
    if f"recording_{by}" in spectra.table:  # the manifest's column has the name of a result, such as mode
        by = f"recording_{by}"
    unnamed = not all(map(gm.skeleton.limb_of, basis.joints))
    figures: dict[str, Any] = {
        "spectrum": gm.plots.plot_spectrum(spectra.table, by=by),
        "cumulative": gm.plots.plot_cumulative(spectra.table, by=by),
        "modes": gm.plots.plot_modes(basis, motion=motions[0] if unnamed else None),
    }
    if len(kinetic):
        tables["kinetic"], figures["kinetic"] = kinetic, gm.plots.plot_kinetic_spectrum(kinetic)
    if len(motions) == 1:
        tables["spectrogram"] = gm.spectral.spectrogram(motions[0], basis, **how)
        figures["spectrogram"] = gm.plots.plot_spectrogram(tables["spectrogram"])
    return tables, figures
