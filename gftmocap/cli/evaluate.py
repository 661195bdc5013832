"""``gftmocap evaluate``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import grading, learning, options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run


def command(
    run: Run,
    sources: learning.Manifests,
    output: options.OptionalOutput = None,
    split: Annotated[
        str,
        typer.Option(
            "--split",
            "--train-subjects",
            metavar="HOW",
            help="kfold[:K], loso, random[:N], or who trains: odd, even, or subjects such as s01,s03.",
        ),
    ] = "kfold",
    task: grading.TaskOption = grading.Task.ACTION,
    label: learning.Label = "label",
    preset: learning.Preset = None,
    features: Annotated[
        str,
        typer.Option(metavar="NAMES", help="Compare, with commas: graphs, angles, distances, pca; or all."),
    ] = "default",
    graph: learning.Graph = None,
    own_points: options.OwnPoints = False,
    mirror: learning.Mirror = True,
    uncut: learning.Uncut = False,
    learn_order: learning.LearnOrder = True,
    correct_only: Annotated[
        bool, typer.Option("--correct-only", help="With --task correct: train without the wrong examples.")
    ] = False,
    seed: options.Seed = 0,
) -> None:
    """Test recognition, or a quality model, on subjects that it was not trained on.

    \b
    Examples:
      gftmocap evaluate manifest.csv --split odd -o evaluation
      gftmocap evaluate manifest.csv --split random:100 --features angles,natural,pca
      gftmocap evaluate actionLabel.txt --split loso --uncut
      gftmocap evaluate manifest.csv --task score
    """
    if correct_only and task != grading.Task.CORRECT:
        raise gm.MotionError("--correct-only needs --task correct.")
    if task != grading.Task.ACTION:
        grading.evaluate(run, sources, output, split=split, correct_only=correct_only, random_state=seed)
        return
    recognizer = gm.ActionRecognizer(preset=preset, mirror=mirror, learn_order=learn_order, random_state=seed)
    recognizer = learning.with_graph(run, recognizer)
    variants = gm.recognition.feature_variants(recognizer, [name.strip() for name in features.split(",")])
    if uncut and len(variants) > 1:
        raise gm.MotionError("--uncut tests one set of features at a time.")
    motions, table = learning.read_labelled(run, sources, label, "subject")
    table = learning.labelled_by(table, label)
    how: dict[str, Any] = {"split": split, "random_state": seed}
    if uncut:
        wholes = learning.whole_recordings(run, table)
        outcomes = gm.recognition.evaluate_spotting(wholes, table, recognizer=variants.popitem()[1], **how)
        _write(run, output, {"segments": outcomes})
        run.show(gm.recognition.spotting_summary(outcomes))
        return
    results = {
        name: gm.recognition.evaluate(motions, table["label"], table["subject"], recognizer=variant, **how)
        for name, variant in variants.items()
    }
    first, summary = next(iter(results.values())), gm.recognition.comparison_table(results)
    details = {name: getattr(first, name) for name in ("per_class", "per_subject")}
    _write(run, output, {"summary": summary, "predictions": first.predictions} | details, first.confusion)
    if len(results) > 1:
        run.show(summary)
    else:
        run.show(first.summary | details, f"{as_text(first.per_class)}\n\n{_headline(first.summary)}")


def _headline(summary: dict[str, Any]) -> str:
    interval = " (95% interval {low:.1%} to {high:.1%})" if summary["test_subjects"] > 1 else ""
    test = "{test_clips} clips of {test_subjects} unseen subject(s), in {splits} split(s)"
    return f"Accuracy {{accuracy:.1%}}{interval} on {test}.".format(**summary)


def _write(run: Run, output: Path | None, tables: dict[str, Any], confusion: Any = None) -> None:
    if output is None:
        return
    figures = {}
    if confusion is not None:
        tables["confusion"] = confusion.reset_index(allow_duplicates=True)
        figures["confusion"] = gm.plots.plot_confusion(confusion)
    run.write(output, tables, figures)
