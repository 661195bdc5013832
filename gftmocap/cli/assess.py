"""``gftmocap assess``."""

from __future__ import annotations

import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

import gftmocap as gm
from gftmocap.cli import grading, learning, options
from gftmocap.cli.output import as_text
from gftmocap.cli.run import Run

Attempt = Annotated[
    Path | None,
    typer.Argument(
        metavar="ATTEMPT",
        help="A recording, or a folder or manifest of many. With --live, - or none is standard input.",
    ),
]
References = Annotated[
    list[Path],
    typer.Option(
        "--reference", "-r", metavar="SOURCE...", help="Good performances: files, folders, manifests."
    ),
]
Live = Annotated[bool, typer.Option("--live", help="Print phase, count and deviation for each frame.")]


def arranged(words: list[str]) -> list[str]:
    """Let one --reference take many files, as a shell's wildcard gives them, once the attempt is named."""
    named = [word for word in words[1:] if word != "--live"][:1]
    if named and named[0].startswith("-") and named != ["-"]:
        return words
    result, listing = words[:1], False
    for before, word in pairwise(words):
        listing = before in ("--reference", "-r") or (listing and not word.startswith("-"))
        result += ["--reference", word] if listing and before not in ("--reference", "-r") else [word]
    return result


def command(
    run: Run,
    reference: References,
    attempt: Attempt = None,
    output: options.Output = Path("gftmocap-assess"),
    exercise: grading.Exercise = None,
    mirror: learning.Mirror = True,
    live: Live = False,
) -> None:
    """Say how far, where and when an attempt differs from good performances.

    Several references, best of several people, tell style from fault. Of a manifest with a column
    "correct", only the correct rows are used. One attempt gets a report, and many get a table.
    This is a research tool, not a medical device.

    \b
    Examples:
      gftmocap assess patient.csv --reference therapist.csv -o assessment
      gftmocap assess patient.csv --reference manifest.csv --exercise squat
      gftmocap assess patients/ --reference therapists/ -o scores
      tracker | gftmocap assess --live --reference squats/ --json
    """
    if live and not mirror:
        raise gm.MotionError("--live follows an exercise on either side. Leave out --no-mirror, or --live.")
    if attempt is None or attempt == Path("-"):
        if not live:
            raise gm.MotionError("Name the recording to judge first, or add --live to read standard input.")
        _follow(run, None, _reference(run))
    elif live:
        _follow(run, run.read(attempt), _reference(run))
    elif list(map(Path, (listed := gm.io.find_recordings([attempt]))["path"])) == [attempt]:
        _report(run, gm.assess(run.read(attempt), _reference(run), either_side=mirror), output)
    else:
        _tabulate(run, run.read_many(gm.quality.exercise_rows(listed, exercise=exercise)), output)


def _reference(run: Run) -> gm.quality.Reference:
    listed = gm.io.find_recordings(run.settings["reference"])
    rows = gm.quality.reference_rows(listed, exercise=run.settings["exercise"])
    return gm.quality.Reference(run.read_many(rows).motions)


def _report(run: Run, result: gm.quality.Assessment, output: Path) -> None:
    with run.results(output) as folder:
        gm.report.write_assessment(result, folder, **run.report_options)
    usual = f"; the references score about {result.usual_total:.1f}°" if result.usual_total >= 0 else ""
    lines = [
        f"Deviation {result.total:.1f}° (posture {result.posture:.1f}°, timing {result.timing:.1f}°){usual}",
        as_text(result.limbs.round(1)),
        *(f"- {line}" for line in result.feedback or ["nothing outside the normal variation"]),
        gm.wording.repair_sentence(result.repaired),
    ]
    run.show(result.summary(), "\n".join(lines))


def _tabulate(run: Run, attempts: gm.io.Recordings, output: Path) -> None:
    reference = _reference(run)
    table = gm.quality.assess_many(attempts.motions, reference, either_side=run.settings["mirror"])
    table.insert(2, "usual_total_deg", usual := gm.quality.usual_total(reference))
    for reason in table["note"][table["total_deg"].isna()]:
        run.leave_out(reason)
    shown = table[["path", "total_deg", "posture_deg", "timing_deg", "repetitions"]].round(1)
    table = table.join(attempts.table.drop(columns=table.columns, errors="ignore").reset_index(drop=True))
    run.write(output, {"attempts": table})
    run.show(table, as_text(shown) + f"\nThe references score about {usual:.1f}°" * (usual >= 0))


def _follow(run: Run, motion: gm.Motion | None, reference: gm.quality.Reference) -> None:
    if motion is None:
        joints, frames = gm.io.read_frames(sys.stdin, "standard input")
    else:
        joints, frames = motion.joints, zip(motion.positions, motion.times, strict=True)
    assessor = gm.quality.LiveAssessor(reference, joints=joints, rate=run.settings["rate"] or 30.0)
    if not run.json:
        typer.echo(",".join(gm.quality.Reading._fields))
    for frame in frames:
        reading = assessor.push(*frame)
        run.show(reading._asdict(), "{:.3f},{:.2f},{},{:.1f},{}".format(*reading))
