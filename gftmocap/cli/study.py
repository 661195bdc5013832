"""``gftmocap study``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.run import Run


def command(
    run: Run,
    sources: options.Sources,
    output: options.Output = Path("gftmocap-study"),
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="The manifest's column of groups. Give two for their interaction."
        ),
    ] = None,
    covariate: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column or measure to hold constant. May be repeated."),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A number, such as age or a score, to regress on.")
    ] = None,
    primary: Annotated[
        list[str] | None,
        typer.Option(metavar="MEASURE", help="Test only this measure or waveform. May be repeated."),
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="GROUP", help="Compare each group with this one, not with every other."),
    ] = None,
    adjust_for_speed: Annotated[
        bool, typer.Option("--adjust-for-speed", help="Compare the groups at equal walking speed.")
    ] = False,
    graph: options.Graph = "natural",
    events: options.Events = "auto",
    angles: options.Angles = "auto",
    cutoff_hz: options.CutoffHz = 6.0,
    movement: options.Movement = True,
    seed: options.Seed = 0,
) -> None:
    """Analyse a cohort: spectra, gait, asymmetry and statistics, as tables, figures and report.html.

    The manifest (CSV or .xlsx) has the columns path, subject and your groups. An affected_side column
    mirrors people, so that left is the affected side for all. The report names every file left out.

    \b
    Examples:
      gftmocap study manifest.csv --by group -o results
      gftmocap study manifest.csv --by condition --reference barefoot --adjust-for-speed
      gftmocap study manifest.csv --by group --by visit --covariate age --primary speed_m_s
      gftmocap study manifest.csv --against updrs --covariate sex
    """
    study = gm.study.run_study(
        gm.read_many(sources, **run.read_options),
        by=by,
        covariate=covariate,
        against=against,
        primary=primary,
        reference=reference,
        adjust_for_speed=adjust_for_speed,
        graph=graph,
        events=events,
        angles=angles,
        cutoff_hz=cutoff_hz,
        random_state=seed,
    )
    with run.results(output) as folder:
        gm.report.write_study(study, folder, movement=movement, **run.report_options)
    result = {
        "report": output / "report.html",
        "n_trials": len(study.trials),
        "n_subjects": study.subjects["subject"].nunique(),
        "n_cycles": study.cycles["valid"].sum(),
        "findings": study.findings,
        "notes": study.test_notes + study.caveats + study.notes,
        "left_out": study.left_out,
    }
    lines = [*study.conclusions, *study.test_notes, *study.caveats, f"Report: {result['report']}"]
    run.show(result, "\n".join(lines))
