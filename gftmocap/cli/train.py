"""``gftmocap train``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gftmocap as gm
from gftmocap.cli import grading, learning, options
from gftmocap.cli.output import note
from gftmocap.cli.run import Run

if TYPE_CHECKING:
    from gftmocap.models import Storable


def command(
    run: Run,
    sources: learning.Manifests,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="DIR|FILE", help="A folder for model.npz, or the file itself."
        ),
    ] = Path("gftmocap-train"),
    task: grading.TaskOption = grading.Task.ACTION,
    label: learning.Label = "label",
    preset: learning.Preset = None,
    features: Annotated[
        str, typer.Option(metavar="NAME", help="A graph, angles, distances, positions or pca.")
    ] = "default",
    graph: learning.Graph = None,
    own_points: options.OwnPoints = False,
    mirror: learning.Mirror = True,
    uncut: learning.Uncut = False,
    learn_order: learning.LearnOrder = True,
    seed: options.Seed = 0,
) -> None:
    """Learn actions, or the quality of exercises, from labelled recordings, and save the model.

    One example of each action is enough. With a subject column, probabilities are calibrated for new people.
    A quality model holds one for each exercise, and --task correct can learn from correct recordings alone.

    \b
    Examples:
      gftmocap train manifest.csv -o model
      gftmocap train actionLabel.txt --uncut -o spotter.npz
      gftmocap train manifest.csv --task correct -o checker
    """
    if task != grading.Task.ACTION:
        estimator, summary = grading.train(run, sources)
        estimator.label_column_ = label
        run.show({"model": save_model(run, estimator, output)} | summary)
        return
    recognizer = gm.ActionRecognizer(preset=preset, mirror=mirror, learn_order=learn_order, random_state=seed)
    recognizer = gm.recognition.with_features(learning.with_graph(run, recognizer), features)
    motions, table = learning.read_labelled(run, sources, label)
    table = learning.labelled_by(table, label)
    if uncut:
        recognizer.fit_uncut(learning.whole_recordings(run, table), table)
    elif table["label"].nunique() == 1 and (meant := [key for key in ("correct", "score") if key in table]):
        raise gm.MotionError(
            f"{sources[0]}: every recording has the same {label}, so there are no actions to tell apart. "
            f"To learn how well it is done, add --task {' or --task '.join(meant)}."
        )
    else:
        recognizer.fit(motions, table["label"], table.get("subject"))
    recognizer.label_column_ = label
    learned = {"clips": len(motions), "classes": recognizer.classes_.tolist(), "joints": recognizer.joints_}
    run.show({"model": save_model(run, recognizer, output)} | learned)


def save_model(run: Run, estimator: Storable, output: Path, kind: str = "model") -> Path:
    """Write an estimator into a folder, or to a file that is new or holds one of its `kind`."""
    if output.is_dir() or not output.suffix:
        with run.results(output) as folder:
            gm.save(estimator, folder / f"{kind}.npz")
        return output / f"{kind}.npz"
    if output.exists():
        try:
            alike = (type(gm.load(output)).__name__ == "GaitNorm") == (kind == "norm")
        except gm.MotionError:
            alike = False
        if not alike:
            raise gm.MotionError(f"{output}: exists and is not a {kind}. Choose another name with -o.")
    gm.save(estimator, output)
    note(f"The {kind} is in {output}")
    return output
