"""What the commands that learn from labelled recordings share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli.output import note
from gftmocap.cli.run import Run

if TYPE_CHECKING:
    import pandas as pd

Manifests = Annotated[
    list[Path], typer.Argument(metavar="MANIFEST", help="Lists of recordings: path, label and subject.")
]
Label = Annotated[str, typer.Option(metavar="COLUMN", help="The manifest's column of actions or exercises.")]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="celiktutan2013, for that paper's method.")]
Graph = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE", help="The Fourier features' graph: bilateral for actions, else natural."
    ),
]
Mirror = Annotated[
    bool, typer.Option("--mirror/--no-mirror", help="Accept actions done with the other side.")
]
Uncut = Annotated[
    bool,
    typer.Option(
        "--uncut", help="Spotting: the manifest's start_s and end_s mark every action in its files."
    ),
]
LearnOrder = Annotated[
    bool,
    typer.Option("--learn-order/--no-learn-order", help="With --uncut: learn which action follows which."),
]


def with_graph(run: Run, estimator: Any) -> Any:
    """The estimator, on the graph of --graph if that is given."""
    if (graph := run.settings["graph"]) is None:
        return estimator
    if estimator.preset is not None:
        raise gm.MotionError("The preset uses no graph. Leave out --graph, or --preset.")
    return estimator.set_params(graph=graph)


def read_labelled(run: Run, sources: Sequence[Path], *columns: str) -> tuple[list[gm.Motion], pd.DataFrame]:
    """The usable recordings of manifests that have these columns, and their rows. The others are left out."""
    listed = gm.io.find_recordings(sources)
    if absent := [column for column in columns if column not in listed]:
        if len(sources) == 1 and sources[0].is_file() and len(listed.columns) == 1:
            gm.read_manifest(sources[0])  # if it is no manifest, this says why
        raise gm.MotionError(
            f"{', '.join(map(str, sources))}: needs a column named {' and one named '.join(absent)}, but has "
            f"only {', '.join(listed.columns)}. Give a manifest with the columns path, {', '.join(columns)}."
        )
    if "subject" not in listed:
        note("Note: there is no column subject, so probabilities and intervals may not hold for new people.")
    own = bool(run.settings.get("own_points"))
    recordings = run.read_many(sources, own_points=own)
    graph = gm.spectral.resolve_basis(run.settings.get("graph") or "natural")
    return usable(run, recordings.motions, recordings.table, graph.joints, *columns)


def usable(
    run: Run,
    motions: Sequence[gm.Motion],
    table: pd.DataFrame,
    joints: Sequence[str],
    *columns: str,
    recipe: Any = None,
) -> tuple[list[gm.Motion], pd.DataFrame]:
    """The motions that suit this skeleton and recipe and have a value in these columns, and their rows."""
    kept, blank = [], table[list(columns)].isna()
    for row, motion in enumerate(motions):
        try:
            if recipe is not None:
                gm.preprocess.check_kind(motion, recipe)
            if gm.skeleton.is_standard(joints):
                gm.features.check_comparable(motion)
            else:
                motion.indices(joints)
        except gm.MotionError as error:
            run.leave_out(str(error))
            continue
        if lacking := [column for column in columns if blank[column].iloc[row]]:
            run.leave_out(f"{motion.name}: has no {lacking[0]}.")
        else:
            kept.append(row)
    if not kept:
        raise gm.MotionError("No recording is left to work on.")
    return [motions[row] for row in kept], table.iloc[kept].reset_index(drop=True)


def labelled_by(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """A manifest whose column `label` is this column, and is absent if this one is."""
    if column not in table:
        return table.drop(columns="label", errors="ignore")
    return table if column == "label" else table.assign(label=table[column].convert_dtypes())


def whole_recordings(run: Run, segments: pd.DataFrame) -> dict[str, gm.Motion]:
    """The uncut recordings that a manifest's segments lie in, by path."""
    rows = segments.drop(columns=["start_s", "end_s"], errors="ignore").drop_duplicates("path")
    how = run.read_options | {"own_points": run.settings["own_points"]}
    return {row["path"]: gm.io.read_row(row, **how) for row in rows.to_dict("records")}
