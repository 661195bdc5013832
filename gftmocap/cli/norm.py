"""``gftmocap norm``, and the half of ``gftmocap gait`` that uses a norm."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import gftmocap as gm
from gftmocap import wording
from gftmocap.cli import options
from gftmocap.cli.output import as_text, note
from gftmocap.cli.run import Run
from gftmocap.cli.train import save_model


def command(
    run: Run,
    sources: options.Sources,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR|FILE", help="A folder for norm.npz, or the file itself."),
    ] = Path("gftmocap-norm"),
    match_speed: Annotated[bool, typer.Option(help="Match for speed, if there are ten controls.")] = True,
    graph: Annotated[str, typer.Option(metavar="NAME", help="A named skeleton graph.")] = "natural",
    events: options.Events = "auto",
    angles: options.Angles = "auto",
    cutoff_hz: options.CutoffHz = 6.0,
) -> None:
    """Build a norm from your laboratory's healthy controls, for gait --norm.

    The manifest has the columns path and subject, and may have static. Every row is taken for a control.

    \b
    Examples:
      gftmocap norm controls.csv -o norm.npz
      gftmocap gait patient/*.c3d --norm norm.npz -o patient-gait
    """
    recordings = run.read_many(sources)
    if (subjects := recordings.table.get("subject")) is None:
        note("Note: there is no subject column, so each recording is taken for another person.")
    if (groups := recordings.table.get("group")) is not None and groups.nunique() > 1:
        raise gm.MotionError(
            f"{sources[0]}: lists the groups {wording.listed(groups)}, but a norm is of controls alone. "
            "Keep only their rows, or if all are controls, remove the column group."
        )
    norm = gm.GaitNorm(
        match_speed=match_speed, graph=graph, events=events, angles=angles, cutoff_hz=cutoff_hz
    )
    norm.fit(recordings.motions, groups=subjects)
    run.left_out += len(norm.left_out_)
    path = save_model(run, norm, output, "norm")
    result = {"norm": path, "n_subjects": norm.n_subjects_, "n_trials": len(norm.subjects_)}
    result |= {"matched_for_speed": norm.matched_, "left_out": norm.left_out_}
    run.show(result, norm.describe())


def against_norm(run: Run, trials: Sequence[Path], path: Path, before: Sequence[Path], output: Path) -> None:
    """Compare one person's trials with a saved norm, and write the page."""
    norm = gm.load(path / "norm.npz" if path.is_dir() else path)
    if not isinstance(norm, gm.GaitNorm):
        raise gm.MotionError(f"{path}: is a model, not a norm. Build one with `gftmocap norm`.")
    defaults = gm.GaitNorm().get_params()
    for key, value in norm.get_params().items():
        if run.settings.get(key, value) not in (value, defaults[key]):
            raise gm.MotionError(
                f"{path}: was built with --{key.replace('_', '-')} {value}, and trials are measured as its "
                "controls were. Leave that option out, or give it to `gftmocap norm`."
            )
    sessions = [run.read_many(sources) for sources in (trials, before) if sources]
    if len(people := {name for one in sessions for name in one.table.get("subject", ())}) > 1:
        raise gm.MotionError(
            f"The page is for one person, but these are {wording.listed(sorted(map(str, people)))}."
        )
    if before and (both := set(sessions[0].table["path"]) & set(sessions[1].table["path"])):
        raise gm.MotionError(f"{wording.listed(both)}: is among both the trials and those before.")
    comparison = norm.compare(sessions[0].motions, before=sessions[1].motions if before else None)
    run.left_out += len(comparison.left_out)
    alone = sum(len(one.motions) for one in sessions) == 1
    for line in comparison.notes:  # the log says each thing once
        logging.getLogger("gftmocap").warning(line.removeprefix(f"{comparison.trials['trial'][0]}: " * alone))
    with run.results(output) as folder:
        gm.report.write_norm_page(
            comparison, folder, figures=run.report_options["figures"], movement=run.settings["movement"]
        )
    result = {"report": output / "report.html", "gps_deg": comparison.gps}
    for name in (
        "deviation_index",
        "warnings",
        "left_out",
        "measures",
        "profile",
        "kinetic",
        "spectrum",
        "trials",
    ):
        result[name] = getattr(comparison, name)
    outside = comparison.measures.query("outside")[["name", "value", "low", "high", "unit", "z"]]
    table = [as_text(outside)] if len(outside) else []
    run.show(result, "\n".join([*comparison.findings, *table, f"Report: {result['report']}"]))
