"""The start of a study's report: what was found, and in whom."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from gftmocap.plots.study_body import body_picture
from gftmocap.plots.style import svg_bytes
from gftmocap.report.page import Page
from gftmocap.skeleton import is_standard
from gftmocap.study.contrasts import contrast_name
from gftmocap.study.findings import effect_size
from gftmocap.wording import listed

if TYPE_CHECKING:
    from gftmocap.study.result import Study

_SHORT = 10


def add_findings(page: Page, study: Study) -> None:
    """The findings as a ranked table, and beside them all that a reader must know to trust them."""
    page.heading("Findings")
    if len(study.ranked_findings):
        _ranked(page, study)
    for sentence in study.conclusions[len(study.findings) :]:
        page.text(sentence)
    for note in study.test_notes[:2]:
        page.text(note, warning=len(study.groups) > 1 or study.design.against is not None)
    if rest := study.test_notes[2:]:
        page.table(pd.DataFrame({"note": rest}), "More notes on who is in each test.", folded=True)
    if len(study.left_out):
        page.text(
            f"Recordings left out: {len(study.left_out)}. Each is named under Data quality.", warning=True
        )
    for caveat in study.caveats:
        page.text(caveat, warning=True)
    if study.subjects_known:
        page.heading("Participants")
        page.table(study.participants, "Mean ± standard deviation (range), or counts.", verbatim=True)


def _ranked(page: Page, study: Study) -> None:
    found, joints = study.ranked_findings, study.basis.joints
    rows = [
        (
            contrast_name(r.effect, r.baseline, r.group),
            r.finding[0].upper() + r.finding[1:],
            effect_size(r).replace(" ", "\xa0"),
        )
        for r in found.itertuples()
    ]
    table = pd.DataFrame(rows, columns=["Effect", "Finding", "g [95% interval]"])
    table["Corrected p"] = found["p_adjusted"].map("{:.2g}".format)
    title = "The first findings" if len(found) > _SHORT else "The findings"
    if table["Effect"].nunique() == 1:
        title += f", all of {table.pop('Effect')[0]}"
    marked = found["joints"][:_SHORT] if is_standard(joints) else []
    drawn = {own: svg_bytes(body_picture(joints, own.split())) for own in set(marked)}
    page.table(table[:_SHORT], f"{title}.", pictures=[drawn[own] for own in marked])
    if len(rest := table[_SHORT:]):
        page.table(rest, f"The other {len(rest)}, as in findings.csv.", folded=True)
    held = study.design.covariates.columns
    equal = f"Differences are at equal {listed(held)}, except in those themselves. " * bool(len(held))
    tests = study.tests[study.tests["significant"]]
    at_floor = tests["p_floor"][tests["p_adjusted"] <= tests["p_floor"]]
    floor = f" So few subjects allow no corrected p under {at_floor.min():.2g}." if len(at_floor) else ""
    page.text(
        f"{equal}Each finding claims that the typical subject differs, or that a spread does. The chance "
        f"that any of them is false is about 5% or less.{floor} The effects that pass a test tend to be "
        "overestimated."
    )
