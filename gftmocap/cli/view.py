"""``gftmocap view``."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated

import typer

import gftmocap as gm
from gftmocap.cli import grading, options
from gftmocap.cli.arguments import listing
from gftmocap.cli.run import Run


def arranged(words: list[str]) -> list[str]:
    """Let one --reference take many files, as a shell's wildcard gives them, once the recording is named."""
    return words if "".join(words[1:2]).startswith("-") else listing(words, "--reference", "-r")


def command(
    run: Run,
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A recording.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR|FILE", help="A folder for view.html, or an .html file."),
    ] = Path("gftmocap-view"),
    reference: Annotated[
        list[Path] | None,
        typer.Option("--reference", "-r", metavar="SOURCE...", help="Good performances to show in step."),
    ] = None,
    exercise: grading.Exercise = None,
    graph: options.Graph = "natural",
    start: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Show from this time on.")] = 0.0,
    end: Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Show up to this time.")] = None,
    own_points: Annotated[
        bool, typer.Option("--own-points", help="Show the file's own points, and make no joints.")
    ] = False,
) -> None:
    """Watch a recording and its modes: write a player, as one HTML file that needs no network.

    \b
    Examples:
      gftmocap view walk.c3d
      gftmocap view patient.csv --reference therapists/ -o patient.html
      gftmocap view horse.c3d --own-points --graph horse.edges
    """
    if path.is_dir():
        raise gm.MotionError(f"{path}: is a folder. Name one recording.")
    motion, good = run.read(path, own_points=own_points or graph == "markers"), None
    if reference:
        rows = gm.quality.reference_rows(gm.io.find_recordings(reference), exercise=exercise)
        good = run.read_many(rows).motions
    chosen = gm.spectral.marker_graph(motion) if graph == "markers" else graph
    player = gm.view(motion, good, graph=chosen, start_s=start, end_s=math.inf if end is None else end)
    if output.suffix.lower() in (".html", ".htm"):
        player.save(page := output)
    else:
        with run.results(output) as folder:
            player.save(folder / "view.html")
        page = output / "view.html"
    scenes = {scene.name: scene.notes for scene in player.scenes}
    run.show({"path": motion.name, "view": page, "notes": scenes}, f"Open {page}")
