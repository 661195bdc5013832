"""``gftmocap recognize``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import grading, learning, options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run

_MOST_FIGURES = 20


def command(
    run: Run,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The folder or file that train wrote.")],
    sources: options.Sources,
    output: options.OptionalOutput = None,
    uncut: Annotated[bool, typer.Option("--uncut", help="Find, time and count the actions in each.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the joints and modes that decided.")
    ] = False,
    exercise: grading.Exercise = None,
    own_points: options.OwnPoints = False,
) -> None:
    """Name the action in each recording with a saved model, or find all the actions in uncut ones.

    A movement unlike any that the model knows is answered with "unknown". With -o, --explain and --uncut
    draw the first 20 recordings. A quality model answers 1 (correct) or 0, or a score with its 90% interval.

    \b
    Examples:
      gftmocap recognize model clip1.c3d clip2.c3d
      gftmocap recognize model clip.c3d --explain -o why
      gftmocap recognize model session.csv --uncut -o spotted
      gftmocap recognize checker attempt.csv --exercise squat
    """
    if uncut and explain:
        raise gm.MotionError("--explain is for clips of one action. Leave out --uncut, or --explain.")
    estimator = gm.load(model / "model.npz" if model.is_dir() else model)
    if type(estimator).__name__ == "GaitNorm":
        raise gm.MotionError(f"{model}: is a gait norm. Give it to `gftmocap gait --norm`.")
    listed = learning.labelled_by(gm.io.find_recordings(sources), estimator.label_column_)
    if listed.empty:
        raise gm.MotionError(f"{', '.join(map(str, sources))}: no recordings.")
    if not isinstance(estimator, gm.ActionRecognizer):
        if uncut or explain:
            raise gm.MotionError(f"{model}: is a quality model, so it takes neither --uncut nor --explain.")
        grading.judge(run, estimator, listed, exercise, output)
        return
    if exercise is not None:
        raise gm.MotionError(f"{model}: names the action itself. --exercise is for quality models.")
    recordings = run.read_many(
        listed, own_points=own_points or not gm.skeleton.is_standard(estimator.joints_)
    )
    motions, listed = learning.usable(
        run, recordings.motions, recordings.table, estimator.joints_, recipe=estimator.recipe_
    )
    if uncut:
        _spot(run, estimator, motions, output)
    else:
        _name(run, estimator, motions, listed, output, explain)


def _name(
    run: Run, recognizer: Any, motions: list[gm.Motion], listed: Any, output: Path | None, explain: bool
) -> None:
    table = recognizer.recognize(motions).rename(columns={"label": "likeliest"})
    table.insert(1, "label", table["likeliest"].astype(object).where(table["known"], "unknown"))
    for column, name in ("label", "true_label"), ("subject", "subject"):
        if column in listed:
            table.insert(1, name, listed[column])
    reasons = [recognizer.explain(motion) for motion in motions if explain]
    if explain:
        table["runner_up"] = [reason.runner_up for reason in reasons]
        table["joints"] = [", ".join(reason.joints["joint"][:3]) for reason in reasons]
        table["modes"] = [", ".join(map(str, reason.modes["mode"][:3])) for reason in reasons]
    if output is not None:
        first = enumerate(reasons[:_MOST_FIGURES], 1)
        figures = {f"explanation_{number}": gm.plots.plot_explanation(reason) for number, reason in first}
        run.write(output, {"actions": table}, figures)
    hidden = ["known", "nearest"] if any(table["without"]) else ["known", "nearest", "without"]
    run.show(table, as_text(table.drop(columns=hidden)))


def _spot(run: Run, recognizer: Any, motions: list[gm.Motion], output: Path | None) -> None:
    import pandas as pd

    found = [recognizer.spot(motion) for motion in gm.parallel.tracked(motions, len(motions), "Spotting")]
    table = pd.concat(found, keys=[motion.name for motion in motions], names=["path"]).reset_index("path")
    counts = table.groupby(["path", "label"]).size().reset_index(name="count").astype({"label": object})
    everyone = pd.DataFrame({"path": [motion.name for motion in motions]}).drop_duplicates()
    counts = everyone.merge(counts, how="left").fillna({"count": 0}).astype({"count": int})
    result = {"actions": table, "counts": counts}
    if output is not None:
        first = enumerate(found[:_MOST_FIGURES], 1)
        run.write(output, result, {f"spotting_{n}": gm.plots.plot_spotting(rows) for n, rows in first})
    run.show(result)
