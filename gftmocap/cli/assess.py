"""``gftmocap assess``."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap import wording
from gftmocap.cli import grading, learning, options
from gftmocap.cli.arguments import listing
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
Limbs = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="Judge only these: left_arm,trunk or arms, legs, left, right."),
]
Repetitions = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="The prescribed number; 0 for none. By default the references'."),
]
Cuts = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A CSV of each repetition's start_s and end_s, as in repetitions.csv."),
]
Progress = Annotated[
    bool, typer.Option("--progress", help="The attempts are one person's visits: write a progress page.")
]


def arranged(words: list[str]) -> list[str]:
    """Let one --reference take many files, as a shell's wildcard gives them, once the attempt is named."""
    named = [word for word in words[1:] if word not in ("--live", "--progress", "--no-movement")][:1]
    if named and named[0].startswith("-") and named != ["-"]:
        return words
    return listing(words, "--reference", "-r")


def command(
    run: Run,
    reference: References,
    attempt: Attempt = None,
    output: options.Output = Path("gftmocap-assess"),
    exercise: grading.Exercise = None,
    mirror: learning.Mirror = True,
    limbs: Limbs = None,
    repetitions: Repetitions = None,
    cuts: Cuts = None,
    progress: Progress = False,
    live: Live = False,
    movement: options.Movement = True,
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
      gftmocap assess visits.csv --reference therapists/ --limbs left_arm --progress
      tracker | gftmocap assess --live --reference squats/ --json
    """
    if live and not mirror:
        raise gm.MotionError("--live follows an exercise on either side. Leave out --no-mirror, or --live.")
    if live and (cuts or progress or repetitions is not None):
        raise gm.MotionError("--cuts, --repetitions and --progress are for whole recordings, not for --live.")
    controls: dict[str, Any] = {"either_side": mirror, "limbs": limbs, "repetitions": repetitions}
    if attempt is None or attempt == Path("-"):
        if not live:
            raise gm.MotionError("Name the recording to judge first, or add --live to read standard input.")
        _follow(run, None, _reference(run))
    elif live:
        _follow(run, run.read(attempt), _reference(run))
    elif list(map(Path, (listed := gm.io.find_recordings([attempt]))["path"])) == [attempt]:
        if progress:
            raise gm.MotionError("--progress needs a folder or a manifest of one person's visits.")
        _report(run, gm.assess(run.read(attempt), _reference(run), cuts=cuts, **controls), output)
    elif cuts:
        raise gm.MotionError(f"--cuts are those of one recording, but {attempt} is a folder or a manifest.")
    else:
        from gftmocap.quality.manifests import visit_rows

        rows = gm.quality.exercise_rows(listed, exercise=exercise)
        attempts = run.read_many(visit_rows(rows) if progress else rows)
        (_progress if progress else _tabulate)(run, attempts, output, controls)


def _reference(run: Run) -> gm.quality.Reference:
    listed = gm.io.find_recordings(run.settings["reference"])
    rows = gm.quality.reference_rows(listed, exercise=run.settings["exercise"])
    return gm.quality.Reference(run.read_many(rows).motions)


def _report(run: Run, result: gm.quality.Assessment, output: Path) -> None:
    with run.results(output) as folder:
        gm.report.write_assessment(result, folder, movement=run.settings["movement"], **run.report_options)
    usual = f"; the references score about {result.usual_total:.1f}°" if result.usual_total >= 0 else ""
    lines = [
        f"Deviation {result.total:.1f}° (posture {result.posture:.1f}°, timing {result.timing:.1f}°){usual}",
        as_text(result.limbs.round(1)),
        *(f"- {line}" for line in result.feedback or ["nothing outside the normal variation"]),
        f"Repetitions: {result.count}. {wording.set_sentence(result.consistency, result.fatigue)}".strip(),
        wording.repair_sentence(result.repaired),
    ]
    run.show(result.summary(), "\n".join(lines))


def _progress(run: Run, attempts: gm.io.Recordings, output: Path, controls: dict[str, Any]) -> None:
    reference, results = _reference(run), {}
    for row, motion in enumerate(attempts.motions):
        try:
            results[row] = gm.assess(motion, reference, **controls)
        except gm.MotionError as error:
            run.leave_out(str(error))
    visits = list(attempts.table["visit"].iloc[list(results)]) if "visit" in attempts.table else None
    found = gm.quality.progress(results.values(), visits)
    with run.results(output) as folder:
        gm.report.write_progress(found, folder, **run.report_options)
    run.show(found.visits, as_text(found.visits[["visit", "repetitions", "total_deg", "grade"]].round(1)))


def _tabulate(run: Run, attempts: gm.io.Recordings, output: Path, controls: dict[str, Any]) -> None:
    reference = _reference(run)
    table = gm.quality.assess_many(attempts.motions, reference, **controls)
    table.insert(2, "usual_total_deg", usual := gm.quality.usual_total(reference, limbs=controls["limbs"]))
    for reason in table["note"][table["total_deg"].isna()]:
        run.leave_out(reason)
    shown = table[["path", "total_deg", "posture_deg", "timing_deg", "repetitions", "grade"]].round(1)
    table = table.join(attempts.table.drop(columns=table.columns, errors="ignore").reset_index(drop=True))
    run.write(output, {"attempts": table})
    run.show(table, as_text(shown) + f"\nThe references score about {usual:.1f}°" * (usual >= 0))


def _follow(run: Run, motion: gm.Motion | None, reference: gm.quality.Reference) -> None:
    if motion is None:
        joints, frames = gm.io.read_frames(sys.stdin, "standard input")
    else:
        joints, frames = motion.joints, zip(motion.positions, motion.times, strict=True)
    assessor = gm.quality.LiveAssessor(
        reference, joints=joints, rate=run.settings["rate"] or 30.0, limbs=run.settings["limbs"]
    )
    if not run.json:
        typer.echo(",".join(gm.quality.Reading._fields))
    for frame in frames:
        reading = assessor.push(*frame)
        run.show(reading._asdict(), "{:.3f},{:.2f},{},{:.1f},{}".format(*reading))
