"""Options that several commands share, so that they have one name and one meaning."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class FigureFormat(StrEnum):
    """What a figure can be saved as."""

    PNG, SVG, PDF = "png", "svg", "pdf"


Sources = Annotated[list[Path], typer.Argument(metavar="SOURCES", help="Recordings, folders or a manifest.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Folder for the results.")]
OptionalOutput = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="Write tables and figures here too.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seed for every random choice.")]
CutoffHz = Annotated[float, typer.Option(min=0, metavar="HZ", help="Low-pass cutoff; 0 for no filter.")]
Graph = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="A named skeleton graph, an edge list or GraphML.")
]
Events = Annotated[
    str,
    typer.Option(metavar="auto|annotated|plates|detected", help="Gait events; auto adds to a file's own."),
]

Angles = Annotated[
    str,
    typer.Option(
        metavar="auto|file|markers|skin|trunk|vertical", help="Joint angles; auto prefers a file's own."
    ),
]

Rate = Annotated[float | None, typer.Option(metavar="HZ", help="Frames a second, in place of the file's.")]
Static = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A standing trial that calibrates the markers.")
]
Skeleton = Annotated[Path | None, typer.Option(metavar="FILE", help="The ASF skeleton of AMC files.")]
Markers = Annotated[Path | None, typer.Option(metavar="FILE", help="Your own marker labels.")]
Person = Annotated[str | None, typer.Option(metavar="NAME", help="Whom to read from a file with several.")]
Up = Annotated[
    str | None, typer.Option(metavar="AXIS", help="The files' vertical axis, such as z, if in doubt.")
]
Joints = Annotated[
    str | None,
    typer.Option(
        metavar="ORDER", help="For points without names: an order, such as coco, or a list of names."
    ),
]
Unit = Annotated[
    str | None, typer.Option("--unit", metavar="UNIT", help="m, cm, mm, in or px, in place of the file's.")
]
Height = Annotated[
    str | None, typer.Option(metavar="METRES", help="The person's height, for files that have no scale.")
]
Aspect = Annotated[
    str | None, typer.Option(metavar="W:H", help="The video's shape, for points that are fractions of it.")
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Processes; -1 for all cores. By default as many as pay.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A running Dask scheduler to use.")]
Figures = Annotated[
    list[FigureFormat] | None,
    typer.Option(metavar="png|svg|pdf", case_sensitive=False, help="Write figures so; repeat for more."),
]
Movement = Annotated[bool, typer.Option(help="Put a player of the people's movement in the report.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
OwnPoints = Annotated[
    bool, typer.Option("--own-points", help="Use the file's own points, with a --graph that names them.")
]
