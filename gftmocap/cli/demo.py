"""``gftmocap demo``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.output import note
from gftmocap.cli.run import Run


def command(
    run: Run,
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCES", help="Your recordings, folders or manifest."),
    ] = None,
    output: options.Output = Path("gftmocap-demo"),
    movement: options.Movement = True,
    seed: options.Seed = 0,
) -> None:
    """Run the whole chain, on a synthetic cohort or on your files, and write a report.

    \b
    Examples:
      gftmocap demo
      gftmocap demo 105_29.amc 07_01.c3d -o first-look
    """
    recordings = run.read_many(sources) if sources else None
    if recordings is None:
        note("Generating synthetic walkers and exercisers, and analysing them.")
    with run.results(output) as folder:
        said = gm.report.write_demo(
            folder, recordings, movement=movement, random_state=seed, **run.report_options
        )
    report, warning = output / "report.html", [] if sources else [gm.report.SYNTHETIC]
    text = "\n".join([*warning, *said, f"Open {report}"])
    run.show({"synthetic": not sources, "report": report, "results": said}, text)
