"""``gftmocap compare``."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run
from gftmocap.cli.spectrum import Relative, Signal

_COLUMNS = {
    "symm": "Kao's left-right symmetry of the modes, from 0 to {most:g}",
    "stability": "the overlap of modes fitted to different people, from 0 to 1",
    "transfer": "the variance explained in other activities than the one fitted to",
    "noisy_training": "the variance explained after a fit to positions with 100 mm of noise",
    "few_subjects": "the variance explained after a fit to one person",
    "gap_error_mm": "the error of a hidden joint, predicted from the others",
    "kinetic_energy": "the share of the internal kinetic energy that is held",
}


def command(
    run: Run,
    sources: options.Sources,
    output: options.Output = Path("gftmocap-compare"),
    subjects: Annotated[
        str | None,
        typer.Option(
            metavar="HOW",
            help="Where the subjects are, without a manifest: 'folder', 'file', or a regular expression for "
            "the file's name. By default they are guessed from limb lengths.",
        ),
    ] = None,
    graph: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="A graph to compare; repeat for more.")
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Run only this test; repeat for more: variance, reconstruction, symm, stability, transfer, "
            "noise, few_subjects, accuracy, gaps, kinetic.",
        ),
    ] = None,
    n_modes: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Modes to keep; by default a third of them.")
    ] = None,
    signal: Signal = "velocity",
    relative: Relative = True,
    cutoff_hz: options.CutoffHz = 6.0,
    seed: options.Seed = 0,
) -> None:
    """Compare skeleton graphs with PCA, on subjects that neither has seen.

    A manifest's subject column says who is who, and its label column adds transfer and accuracy.

    \b
    Examples:
      gftmocap compare manifest.csv -o comparison
      gftmocap compare walks --subjects "^(.+?)_" -o comparison
    """
    import pandas as pd

    recordings = run.read_many(sources)
    table = recordings.table
    groups = gm.spectral.subjects_from_paths(table["path"], subjects) if subjects else table.get("subject")
    per_subject = gm.compare_bases(
        recordings.motions,
        groups=groups,
        labels=table.get("label"),
        graphs=graph or gm.spectral.GRAPH_NAMES,
        tests=test or gm.spectral.TESTS,
        n_modes=n_modes,
        signal=signal,
        relative=relative,
        cutoff_hz=cutoff_hz,
        per_subject=True,
        random_state=seed,
    )
    comparison, about = gm.spectral.comparison_means(per_subject), per_subject.attrs
    summary = gm.spectral.comparison_summary(comparison)
    differences = gm.spectral.comparison_differences(per_subject)
    run.left_out += len(about["left_out"])
    subjects_used = table[["path"]].assign(subject=about["subjects"])
    used = subjects_used["subject"].notna()
    unused = table.loc[~used, ["path"]].assign(reason=about["left_out"])
    tables = {
        "summary": summary.assign(signal=signal, n_joints=len(about["joints"]), n_modes=about["n_modes"]),
        "comparison": comparison,
        "differences": differences,
        "per_subject": per_subject,
        "subjects": subjects_used[used],
        "left_out": pd.concat([recordings.failures, unused]),
    }
    run.write(output, tables, {"comparison": gm.plots.plot_comparison(comparison)})
    title = f"At {about['n_modes']} modes. {gm.spectral.comparison_caption(comparison)}."
    most = (len(about["joints"]) - 1) / 2
    legend = [f"{column}: {text.format(most=most)}" for column, text in _COLUMNS.items() if column in summary]
    result = {key: about[key] for key in ("signal", "joints", "n_modes", "notes")}
    text = "\n".join([title, as_text(summary.round(3)), *legend, *_anatomy(differences)])
    run.show(result | {"summary": summary, "comparison": comparison, "differences": differences}, text)


def _anatomy(differences: Any) -> list[str]:
    """The first graph against itself with shuffled joints, in each measure."""
    rows = list(differences.dropna().drop_duplicates("measure").itertuples())
    lines = [f"  {r.measure}: {r.basis} {r.difference:+.3g} ({r.low:+.3g} to {r.high:+.3g})" for r in rows]
    return [
        "Does anatomy matter? Against the same graph with shuffled joints (95% interval):",
        *lines,
    ] * bool(rows)
