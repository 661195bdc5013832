"""The pages of an assessment and of a person's progress."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from gftmocap.files import PathLike
from gftmocap.player.attempt import attempt_player
from gftmocap.plots.angles import plot_angle_curves, plot_progress
from gftmocap.plots.assessment import plot_assessment
from gftmocap.report.page import Page
from gftmocap.wording import number_of, repair_sentence, set_sentence

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.quality import Assessment, Progress

_CAPTION = (
    "Top: the attempt over the reference, both on a standard body and held at the pelvis, and each limb's "
    "deviation. Middle: each joint's deviation over time; white is not part of a repetition. Bottom: how far "
    "the reference had got at each moment. A flatter line is a slower attempt."
)
_CURVES = (
    "Each line is a repetition, laid along the references' movement. Elevation is from hanging down, "
    "and flexion from straight. A line is broken where its limb was not tracked well."
)
_PROGRESS = "Each point is the median of a visit's recordings or repetitions."


def assessment_page(assessment: Assessment, *, settings: str = "", movement: bool = True) -> Page:
    """The feedback, player, figures and tables of an assessment. See `write_assessment`."""
    count, done, usual = assessment.n_references, assessment.count, assessment.usual_total
    page = Page(
        f"Assessment of {PurePath(assessment.name).name}",
        f"{number_of(done, 'repetition')} against {number_of(count, 'reference recording')}",
    )
    for note in assessment.notes:
        page.text(note, warning=True)
    page.heading("What differs")
    if assessment.feedback:
        page.bullets(line[0].upper() + line[1:] for line in assessment.feedback)
    else:
        page.text("Nothing lies outside the references' variation and the tracker's noise.")
    page.text(
        f"The typical repetition deviates by {assessment.total:.1f}° in all: {assessment.posture:.1f}° in "
        f"posture and {assessment.timing:.1f}° in timing, added as squares. 0° is a perfect match. "
        + (f"The references score about {usual:.1f}° against each other. " if usual >= 0 else "")
        + (
            "These are weighted degrees: whatever the references differ in counts less. The sentences above "
            "give plain angles, graded against the references' own variation."
            if count > 1
            else "With one reference every difference counts, personal style too; several people's "
            "references tell style from fault."
        )
    )
    if (assessment.typical.watched & ~assessment.typical.judged).any():
        page.text("The exercise does not move the legs, so only their shaking counts.")
    if said := set_sentence(assessment.consistency, assessment.fatigue):
        page.text(said)
    if movement:
        add_attempt(page, assessment)
    tables = {name: _readable(table) for name, table in assessment.tables().items()}
    page.heading("Joint angles")
    page.figure("curves", plot_angle_curves(assessment), _CURVES)
    ranges = assessment.ranges.drop(columns="repetition").groupby("angle", sort=False).median().reset_index()
    page.table(
        _readable(ranges), "Range of motion, as the median of the repetitions, beside the references' band"
    )
    page.heading("Where and when")
    page.figure("assessment", plot_assessment(assessment), _CAPTION)
    page.heading("Tables")
    page.table(
        tables["limbs"], "By limb. Range is the angle between a limb's two poses that are furthest apart."
    )
    page.table(tables["repetitions"], "By repetition", folded=done <= 1)
    if len(assessment.findings):
        page.table(tables["findings"][["repetition", "grade", "text"]], "Every finding", folded=True)
    page.table(tables["joints"], "By joint", folded=True)
    page.table(tables["left_right"], "Left against right", folded=True)
    page.table(tables["modes"], "By Fourier mode of the skeleton", folded=True)
    page.heading("Preparation")
    page.text(f"{assessment.recipe.describe()} {repair_sentence(assessment.repaired)}")
    if settings:
        page.heading("Settings")
        page.code(settings)
    return page


def add_attempt(page: Page, assessment: Assessment) -> None:
    """A player of the attempt in step with the reference."""
    page.player(attempt_player(assessment), "the person's movement, and the references' mean movement")


def write_assessment(
    assessment: Assessment,
    folder: PathLike,
    *,
    settings: str = "",
    figures: Sequence[str] = ("svg",),
    movement: bool = True,
) -> None:
    """Write ``report.html``, every table as CSV, and every figure into a folder.

    Args:
        assessment: What `assess` gave.
        folder: Where to write. It is made if need be.
        settings: Text to show at the end, such as the command's settings.
        figures: The formats in which to write each figure: "svg", "png" or "pdf".
        movement: Whether the page has a player, and so holds the person's movement.

    Examples:
        >>> squat = gm.synthetic.exercise("squat")
        >>> gm.report.write_assessment(gm.assess(gm.perturb(squat, less_range=0.3), squat), "assessment")
        >>> pd.read_csv("assessment/repetitions.csv")["repetition"].tolist()
        [1]
    """
    page = assessment_page(assessment, settings=settings, movement=movement)
    page.write_folder(folder, assessment.tables(), figures)


def progress_page(progress: Progress, *, settings: str = "") -> Page:
    """One person's visits: the trend, and what was found at each. `settings` is shown at the end."""
    visits = progress.visits
    page = Page(
        "Progress", f"{number_of(len(visits), 'visit')}, {number_of(visits['recordings'].sum(), 'recording')}"
    )
    for note in progress.notes:
        page.text(note, warning=True)
    first, last = visits.iloc[0], visits.iloc[-1]
    usual = progress.usual_total
    page.text(
        f"The typical repetition deviates by {first['total_deg']:.1f}° at the first visit, and "
        f"by {last['total_deg']:.1f}° at the last. 0° is a perfect match."
        + f" The references score about {usual:.1f}° against each other."
        * (usual >= 0)
    )
    page.figure("progress", plot_progress(progress), _PROGRESS)
    page.heading("What differs")
    page.bullets(
        f"{row.visit}: {row.feedback or 'nothing outside the normal variation'}"
        for row in visits.itertuples()
    )
    page.heading("Tables")
    page.table(_readable(visits.drop(columns="feedback")), "By visit")
    page.table(_readable(progress.ranges), "Range of motion by visit", folded=True)
    if settings:
        page.heading("Settings")
        page.code(settings)
    return page


def write_progress(
    progress: Progress, folder: PathLike, *, settings: str = "", figures: Sequence[str] = ("svg",)
) -> None:
    """Write ``report.html``, both tables as CSV, and the figure into a folder.

    Args:
        progress: What `quality.progress` gave.
        folder: Where to write. It is made if need be.
        settings: Text to show at the end, such as the command's settings.
        figures: The formats in which to write each figure: "svg", "png" or "pdf".

    Examples:
        >>> squat = gm.synthetic.exercise("squat")
        >>> visits = [gm.assess(gm.perturb(squat, less_range=less), squat) for less in (0.4, 0.1)]
        >>> gm.report.write_progress(gm.quality.progress(visits), "progress")
        >>> len(pd.read_csv("progress/visits.csv"))
        2
    """
    progress_page(progress, settings=settings).write_folder(folder, progress.tables(), figures)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Degrees and seconds to a tenth, with the unit in brackets, and names without underscores."""
    units = {c: f"{c.removesuffix('_deg')} (°)" for c in table if c.endswith("_deg")}
    units |= {c: f"{c.removesuffix('_s')} (s)" for c in table if c.endswith("_s")}
    units |= {c: f"{c.removesuffix('_percent')} (%)" for c in table if c.endswith("_percent")}
    names = {
        c: table[c].str.replace("_", " ") for c in ("limb", "worst_limb", "joint", "angle") if c in table
    }
    # The page shows three digits, so a larger value that was rounded here would be rounded twice.
    tenths = {c: table[c].where(table[c].abs() >= 10, table[c].round(1)) for c in units}
    shares = {c: table[c].round(4) for c in ("eigenvalue", "energy", "share") if c in table}
    return table.assign(**tenths, **shares, **names).rename(columns=units)
