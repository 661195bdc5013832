"""The whole chain in one report: a study, then recognition and an assessment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from gftmocap import plots, synthetic
from gftmocap.errors import MotionError
from gftmocap.files import PathLike
from gftmocap.io.recordings import Recordings
from gftmocap.motion import Motion
from gftmocap.player.page import Player
from gftmocap.player.recording import IN_REPORTS_S, recording_scenes
from gftmocap.quality import assess, perturb
from gftmocap.recognition import align, evaluate, rank_clips
from gftmocap.report.assessment import add_attempt
from gftmocap.report.page import Page
from gftmocap.report.study import add_methods, results_page
from gftmocap.study import run_study

SYNTHETIC = "Everyone here is synthetic: this shows what gftmocap does, and says nothing about real people."


def write_demo(
    folder: PathLike,
    recordings: Recordings | None = None,
    *,
    settings: str = "",
    figures: Sequence[str] = ("svg",),
    movement: bool = True,
    random_state: int = 0,
) -> list[str]:
    """Write ``report.html`` with its tables and figures, and return its main results as sentences.

    Without `recordings`, generated walkers are studied, and generated exercises recognised and assessed.
    With `movement` the page has players, and so holds the movement of the first recording and of the groups.
    """
    generated = recordings is None
    cohort = recordings or Recordings(*synthetic.walking_cohort(random_state=random_state))
    by = "group" if "group" in cohort.table else None
    events = "detected" if generated else "auto"
    study = run_study(cohort, by=by, events=events, random_state=random_state)
    page = results_page(study, SYNTHETIC if generated else "", movement=movement)
    tables = study.tables()
    if movement:
        first = [block["kind"] for block in page.blocks].index("heading")
        name, scenes = _name(cohort.motions[0]), recording_scenes(cohort.motions[0], most_s=IN_REPORTS_S)
        page.player(Player(name, scenes), f"the movement in {name}")
        page.blocks.insert(first, page.blocks.pop())
    modes = study.subjects.filter(regex=r"^mode\d+_share$").mean().to_numpy()
    said = [
        f"The strongest mode is {modes.argmax() + 1} ({study.basis.names[modes.argmax()]}), with "
        f"{modes.max():.0%} of the energy. Valid gait cycles: {study.cycles['valid'].sum()}.",
        *study.findings,
    ]
    clips = recordings or Recordings(*synthetic.exercise_cohort(random_state=random_state))
    sections: dict[str, Callable[..., str]] = {
        "Recognition": _recognition,
        "Quality": partial(_quality, movement=movement),
    }
    for title, section in sections.items():
        page.heading(title)
        try:
            said.append(section(page, tables, clips, generated))
        except MotionError as error:
            said.append(f"{title} was skipped. {error}")
            page.text(said[-1], warning=True)
    add_methods(page, study, settings)
    page.write_folder(folder, tables, figures)
    return said


def _name(motion: Motion) -> str:
    return Path(motion.name).name


def _recognition(page: Page, tables: dict[str, pd.DataFrame], clips: Recordings, generated: bool) -> str:
    """Accuracy where there are labelled subjects; else the first recording against the others."""
    table, (first, *others) = clips.table, clips.motions
    if all(column in table and table[column].nunique() > 1 for column in ("label", "subject")):
        result = evaluate(clips.motions, table["label"], table["subject"])
        tables["recognition"] = result.predictions
        said = (
            f"{result.accuracy:.0%} of {len(table)} {'generated exercises' if generated else 'recordings'} "
            "were recognised, each after training on other people."
        )
        page.text(said)
        page.figure("confusion", plots.plot_confusion(result.confusion), "What each action was taken for.")
        return said
    others = others or [_with_a_fault(first)]
    tables["recognition"] = ranking = rank_clips(first, others)
    nearest = others[ranking.index[0]]
    among = f", the most like it of {len(others)}" if len(others) > 1 else ""
    said = f"{_name(first)} was aligned with {_name(nearest)}{among}."
    page.text(f"{said} To recognise actions by name, give a manifest with the columns label and subject.")
    page.figure("alignment", plots.plot_alignment(align(first, nearest)), "The two, aligned by the matcher.")
    return said


def _with_a_fault(motion: Motion) -> Motion:
    """A copy in which the busiest arm or leg moves less."""
    limb = assess(motion, motion).limbs.set_index("limb")["range_deg"].drop("trunk", errors="ignore").idxmax()
    faulty = perturb(motion, limbs=limb, less_range=0.25)
    return faulty.replace(
        name=f"a copy of {_name(motion)} with 25% less range in the {limb.replace('_', ' ')}"
    )


def _quality(
    page: Page, tables: dict[str, pd.DataFrame], clips: Recordings, generated: bool, *, movement: bool
) -> str:
    """The first recording with a planted fault, against other people's squats or against itself."""
    first, table = clips.motions[0], clips.table
    references = [first]
    if generated:
        alike = (table["label"] == table["label"][0]) & (table["subject"] != table["subject"][0])
        references = [clips.motions[row] for row in table.index[alike]]
    attempt = _with_a_fault(first)
    result = assess(attempt, references)
    tables["quality"] = result.limbs
    said = (
        f"Against {'other people' if generated else 'the original'}, {attempt.name} deviates by "
        f"{result.total:.1f}°, most in the {result.per_limb.idxmax().replace('_', ' ')}."
    )
    page.text(said)
    page.bullets(result.feedback[:5])
    if movement:
        add_attempt(page, result)
    page.figure("assessment", plots.plot_assessment(result), "Where and when the attempt differs.")
    return said
