"""``gftmocap repair``."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run

_SHOWN = 20


def command(
    run: Run,
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A recording of markers or joints.")],
    output: options.Output = Path("gftmocap-repair"),
    to: Annotated[str, typer.Option(metavar="FORMAT", help="csv, trc or npz.")] = "csv",
    own_points: Annotated[
        bool, typer.Option("--own-points", help="Repair the file's own points, and make no joints.")
    ] = False,
) -> None:
    """Undo swaps, remove jumps and fill gaps; write the result, a list and a figure.

    Analyse the original or repaired.npz, which knows what was filled in. The other files are for other
    programs.

    \b
    Examples:
      gftmocap repair walk.c3d
      gftmocap repair dance.c3d --own-points --to trc -o dance-repaired
    """
    if path.is_dir():
        raise gm.MotionError(f"{path}: is a folder. Name one recording.")
    ending = to.lower().removeprefix(".")
    if ending not in ("csv", "trc", "npz"):
        raise gm.MotionError(f"Cannot write {to!r}. Choose from csv, trc, npz.")
    before = run.read(path, own_points=own_points)
    after = gm.repair(before)
    recordings = {"repaired": after}
    if before.markers:
        own = gm.read(path, **run.read_options, own_points=True)
        if own.markers:  # a converted recording has no other points than those it carries
            own = own.replace(positions=own.markers.positions, joints=own.markers.labels)
        before, after = own, gm.preprocess.repair_markers(own, after)
        recordings["markers"] = after
    table = after.repairs
    table["points"] = [", ".join(points) for points in table["points"]]
    endings = run.settings["figures"] or ("png", "svg")
    with run.results(output) as folder:
        for name, motion in recordings.items():
            if (target := output / f"{name}.{ending}").exists() and target.samefile(path):
                raise gm.MotionError(f"{target}: is the input, so it stays. Choose another folder with -o.")
            gm.write(motion, folder / target.name)
        if ending != "npz":  # a text file cannot say which of its positions were filled in
            gm.write(recordings["repaired"], folder / "repaired.npz")
        gm.files.write_table(table, folder / "repairs.csv")
        gm.plots.save_figure(gm.plots.plot_repair(before, after), *(folder / f"repair.{e}" for e in endings))
    counts = Counter(f"{repair.fault}, {repair.action}" for repair in after.repair_log.repairs)
    lines = [
        f"{before.name}: {'; '.join(f'{n} × {kind}' for kind, n in counts.items()) or 'nothing to repair'}"
    ]
    if 0 < len(table) <= _SHOWN:
        lines.append(
            as_text(table.assign(points=[p if len(p) < 40 else p[:37] + "…" for p in table["points"]]))
        )
    run.show({"path": before.name, "repairs": after.repairs}, "\n".join(lines))
