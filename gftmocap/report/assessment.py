"""The page of an assessment."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from gftmocap.files import PathLike
from gftmocap.plots.assessment import plot_assessment
from gftmocap.report.page import Page
from gftmocap.wording import repair_sentence

if TYPE_CHECKING:
    import pandas as pd

    from gftmocap.quality import Assessment

_CAPTION = (
    "Top: the attempt over the reference, both on a standard body and held at the pelvis, and each limb's "
    "deviation. Middle: each joint's deviation over time; white is not part of a repetition. Bottom: how far "
    "the reference had got at each moment. A flatter line is a slower attempt."
)


def assessment_page(assessment: Assessment, *, settings: str = "") -> Page:
    """The feedback, figure and tables of an assessment. `settings` is shown at the end, if given."""
    count, done, usual = assessment.n_references, len(assessment.comparisons), assessment.usual_total
    page = Page(
        f"Assessment of {PurePath(assessment.name).name}",
        f"{done} repetition{'s' * (done > 1)} against {count} reference recording{'s' * (count > 1)}",
    )
    for note in assessment.notes:
        page.text(note, warning=True)
    page.heading("What differs")
    if assessment.feedback:
        page.bullets(line[0].upper() + line[1:] for line in assessment.feedback)
    else:
        page.text("Nothing lies outside the references' variation and the tracker's noise.")
    page.text(
        f"The deviation is {assessment.total:.1f}° in all: {assessment.posture:.1f}° in posture and "
        f"{assessment.timing:.1f}° in timing, added as squares. 0° is a perfect match. "
        + (f"The references score about {usual:.1f}° against each other. " if usual >= 0 else "")
        + (
            "These are weighted degrees: missing range counts more, and whatever the references differ in "
            "counts less. The sentences above give plain angles."
            if count > 1
            else "With one reference every difference counts, personal style too; several people's "
            "references tell style from fault."
        )
    )
    page.figure("assessment", plot_assessment(assessment), _CAPTION)
    page.heading("Tables")
    tables = {name: _readable(table) for name, table in assessment.tables().items()}
    page.table(tables["limbs"], "By limb. Range is how far a limb turns from where it starts.")
    page.table(tables["repetitions"], "By repetition", folded=done == 1)
    page.table(tables["joints"], "By joint", folded=True)
    page.table(tables["left_right"], "Left against right", folded=True)
    page.table(tables["modes"], "By Fourier mode of the skeleton", folded=True)
    page.heading("Preparation")
    page.text(f"{assessment.recipe.describe()} {repair_sentence(assessment.repaired)}")
    if settings:
        page.heading("Settings")
        page.code(settings)
    return page


def write_assessment(
    assessment: Assessment, folder: PathLike, *, settings: str = "", figures: Sequence[str] = ("svg",)
) -> None:
    """Write ``report.html``, every table, and its figure in the formats `figures` into a folder."""
    assessment_page(assessment, settings=settings).write_folder(folder, assessment.tables(), figures)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Degrees and seconds to a tenth, with the unit in brackets, and names without underscores."""
    units = {c: f"{c.removesuffix('_deg')} (°)" for c in table if c.endswith("_deg")}
    units |= {c: f"{c.removesuffix('_s')} (s)" for c in table if c.endswith("_s")}
    names = {c: table[c].str.replace("_", " ") for c in ("limb", "worst_limb", "joint") if c in table}
    # The page shows three digits, so a larger value that was rounded here would be rounded twice.
    tenths = {c: table[c].where(table[c].abs() >= 10, table[c].round(1)) for c in units}
    shares = {c: table[c].round(4) for c in ("eigenvalue", "energy", "share") if c in table}
    return table.assign(**tenths, **shares, **names).rename(columns=units)
