"""``gftmocap match``."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run


def _cost(text: str) -> typer.models.OptionInfo:
    return typer.Option(min=0, metavar="X", help=text)  # type: ignore[no-any-return]


def command(
    run: Run,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The movement to look for.")],
    scene: Annotated[Path, typer.Argument(metavar="SCENE", help="The recording to place it in.")],
    output: options.Output = Path("gftmocap-match"),
    window: Annotated[
        int | None, typer.Option(metavar="N", help="Most frames between nodes; 3 is the model's own pace.")
    ] = None,
    time_weight: Annotated[float | None, _cost("Cost per second of stretching.")] = None,
    shape_weight: Annotated[float | None, _cost("Cost per radian of deforming a joint's path.")] = None,
    dummy_cost: Annotated[float | None, _cost("Allow unmatched nodes at this cost; try 1.5.")] = None,
    graph: options.Graph = "bilateral",
    own_points: options.OwnPoints = False,
) -> None:
    """Align one recording with another, and draw the alignment.

    The two may differ in format, rate, heading and body size.

    \b
    Examples:
      gftmocap match 07_01.c3d 105_29.amc -o match
      gftmocap match squat.csv session.csv --dummy-cost 1.5
    """
    given: dict[str, Any] = {
        "window": window,
        "time_weight": time_weight,
        "shape_weight": shape_weight,
        "dummy_cost": dummy_cost,
    }
    matcher = replace(
        gm.recognition.ALIGNER, **{key: value for key, value in given.items() if value is not None}
    )
    both = (run.read(path, own_points=own_points) for path in (model, scene))
    alignment = gm.recognition.align(*both, matcher=matcher, graph=graph)
    run.write(output, {"alignment": alignment.table}, {"alignment": gm.plots.plot_alignment(alignment)})
    run.show(alignment.summary | {"alignment": alignment.table}, as_text(alignment.summary))
