"""The side of ``train``, ``evaluate`` and ``recognize`` that deals with quality models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import learning
from gftmocap.cli.output import as_text, note
from gftmocap.cli.run import Run


class Task(StrEnum):
    """What to learn. The last two are also the manifest's columns to learn it from."""

    ACTION = "action"
    CORRECT = "correct"
    SCORE = "score"


TaskOption = Annotated[
    Task,
    typer.Option(
        case_sensitive=False, help="Learn the action, or each exercise's column correct (1 or 0) or score."
    ),
]
Exercise = Annotated[
    str | None, typer.Option(metavar="NAME", help="The exercise, if a manifest or a model holds several.")
]

_SCORE_COLUMNS = "mean_error is absolute. coverage is the share of true scores within their 90% intervals.\n"


def _estimator(run: Run) -> Any:
    settings = run.settings
    if settings["uncut"] or settings["own_points"] or settings["features"] != "default":
        raise gm.MotionError("--uncut, --own-points and --features are for --task action.")
    kind = gm.QualityClassifier if settings["task"] == Task.CORRECT else gm.QualityScorer
    estimator = kind(preset=settings["preset"], either_side=settings["mirror"], random_state=settings["seed"])
    return learning.with_graph(run, estimator)


def _read(run: Run, sources: Sequence[Path], *needed: str) -> tuple[list[gm.Motion], Any, Any]:
    """The recordings, their rows and their exercises. A column of labels is needed only if one is named."""
    label = run.settings["label"]
    listed = gm.io.find_recordings(sources)
    optional = [column for column in (label, "subject", str(run.settings["task"])) if column in listed]
    columns = dict.fromkeys([*needed, *optional, *[label] * (label != "label")])
    motions, table = learning.read_labelled(run, sources, *columns)
    if label not in table and len(table.columns) > 1:
        note(f"Note: there is no column {label}, so all are one exercise. --label names another column.")
    return motions, table, learning.labelled_by(table, label).get("label")


def train(run: Run, sources: Sequence[Path]) -> tuple[Any, dict[str, Any]]:
    """The fitted estimator, and what to say of it. Without a column `correct`, all recordings are."""
    estimator, task = _estimator(run), str(run.settings["task"])
    motions, table, exercises = _read(run, sources, *[task] * (task == Task.SCORE))
    if task not in table and len(table.columns) > 1:
        note("Note: there is no column correct, so every recording is learned as a correct one.")
    estimator.fit(motions, table.get(task), table.get("subject"), exercises=exercises)
    return estimator, {"clips": len(motions), "exercises": [name for name in estimator.models_ if name]}


def evaluate(run: Run, sources: Sequence[Path], output: Path | None, **how: Any) -> None:
    """Test on unseen subjects, and show and write the result."""
    estimator, task = _estimator(run), str(run.settings["task"])
    motions, table, exercises = _read(run, sources, task, "subject")
    result = gm.quality.evaluate_quality(
        estimator, motions, table[task], table["subject"], exercises=exercises, **how
    )
    if output is not None:
        run.write(output, result.tables())
    summary = result.summary
    measure = (
        f"Accuracy {summary['accuracy']:.3f}"
        if task == Task.CORRECT
        else f"Mean Spearman {summary['spearman']:.3f}"
    )
    rest = (
        " (95% interval {low:.3f} to {high:.3f}) on {test_subjects} unseen subject(s), in {splits} split(s)."
    )
    key = "" if task == Task.CORRECT else _SCORE_COLUMNS
    text = f"{as_text(result.per_exercise.round(3))}\n{key}\n{measure}{rest.format(**summary)}"
    run.show(summary | {"per_exercise": result.per_exercise}, text)


def judge(run: Run, estimator: Any, listed: Any, exercise: str | None, output: Path | None) -> None:
    """Show and write a quality model's answers. A recording that it refuses shows in the exit status."""
    if exercise is not None:
        listed = gm.quality.exercise_rows(listed, exercise=exercise).assign(label=exercise)
    recordings = run.read_many(listed)
    listed = recordings.table.reset_index(drop=True)
    table = estimator.table(recordings.motions, exercises=listed.get("label"))
    for column in ("score", "correct", "label", "subject"):
        if column in listed:
            table.insert(1, column, listed[column])
    run.left_out += int((table["note"] != "").sum())
    if output is not None:
        run.write(output, {"quality": table})
    shown = table.drop(columns="note").assign(
        predicted=table["predicted"].to_numpy(object, na_value=math.nan)
    )
    run.show(table, as_text(shown))
