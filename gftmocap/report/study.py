"""A study's report, and the folder of tables and figures around it."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from gftmocap import plots
from gftmocap.files import PathLike
from gftmocap.player.groups import study_player
from gftmocap.report.findings import add_findings
from gftmocap.report.methods import methods_paragraph
from gftmocap.report.page import Page
from gftmocap.skeleton import is_standard
from gftmocap.spectral import comparison_caption, comparison_summary
from gftmocap.study.effects import CONTRAST
from gftmocap.study.measures import INTERNAL, TESTED_GAIT, mode_shares, tested_modes, with_masses
from gftmocap.wording import listed

if TYPE_CHECKING:
    from gftmocap.study.result import Study

_ASYMMETRY = ("asymmetry_legs_root", "asymmetry_arms_root", "postural_asymmetry_m", "amplitude_si_pct")
_LIBRARIES = ("gftmocap", "numpy", "scipy", "pandas", "pygsp", "networkx", "ezc3d", "matplotlib")
_MOST_ROWS = 15  # of a list that is not folded
_MOST_TESTS = 500


def write_study(
    study: Study,
    folder: PathLike,
    *,
    settings: str = "",
    figures: Sequence[str] = ("svg",),
    movement: bool = True,
) -> None:
    """Write ``report.html``, every table as CSV, and every figure into a folder.

    Inside ``with gm.files.results_folder(path) as folder``, they arrive together or not at all.

    Args:
        study: What `run_study` gave.
        folder: Where to write. It is made if need be.
        settings: Text to show at the end, such as the command's settings.
        figures: The formats in which to write each figure: "svg", "png" or "pdf".
        movement: Whether the page has a player, and so holds each group's mean cycle.

    Examples:
        >>> walks = gm.io.Recordings(*gm.synthetic.walking_cohort(n_subjects=1, n_trials=1))
        >>> gm.report.write_study(gm.run_study(walks), "results")
        >>> len(pd.read_csv("results/trials.csv"))
        2
    """
    study_page(study, settings=settings, movement=movement).write_folder(folder, study.tables(), figures)


def study_page(study: Study, *, settings: str = "", movement: bool = True) -> Page:
    """The report. It shows the text `settings`, if given, in place of the study's own list."""
    page = results_page(study, movement=movement)
    add_methods(page, study, settings)
    return page


def results_page(study: Study, warning: str = "", *, movement: bool = True) -> Page:
    """The report from its findings to its statistics."""
    people = study.trials["subject"].nunique() if study.subjects_known else "not named"
    cycles = study.cycles["valid"].sum()
    factors, against = " and ".join(study.design.factors), study.design.against
    page = Page(
        "Movement study"
        + f" by {factors}" * bool(factors)
        + ("" if against is None else f" against {against.name}"),
        f"Recordings: {len(study.trials)} · subjects: {people} · valid gait cycles: {cycles}",
    )
    if warning:
        page.text(warning, warning=True)
    add_findings(page, study)
    if movement and (player := study_player(study)):
        page.player(
            player,
            "each group's mean movement, which in a group of one is that person's",
        )
    _data_quality(page, study)
    _spectra(page, study)
    if cycles:
        _gait(page, study)
    _comparison(page, study)
    _statistics(page, study)
    return page


def _unit(study: Study) -> str:
    return "subject" if study.subjects_known else "recording"


def _dots(study: Study) -> str:
    return f"A dot is a {_unit(study)} and a bar the group's mean."


def _data_quality(page: Page, study: Study) -> None:
    page.heading("Data quality")
    trials = study.trials.assign(no_gait=study.trials["reason"] != "")
    counts = trials.groupby("group").agg(
        subjects=("subject", "nunique"),
        recordings=("path", "size"),
        without_gait=("no_gait", "sum"),
        valid_cycles=("n_cycles", "sum"),
        median_duration_s=("duration_s", "median"),
        missing_pct=("missing_pct", "mean"),
    )
    flagged = study.cycles[~study.cycles["valid"].astype(bool)]
    counts.insert(4, "flagged_cycles", flagged["group"].value_counts().reindex(counts.index, fill_value=0))
    unknown = [] if study.subjects_known else ["subjects"]
    counts = counts.loc[list(study.groups)].drop(columns=unknown)
    units = {"median_duration_s": "median duration (s)", "missing_pct": "missing (%)"}
    page.table(counts.rename(columns=units).reset_index(), "What each group contributes.")
    notes = list(study.notes)
    if len(flagged):
        reasons = ", ".join(f"{reason} ({n})" for reason, n in flagged["reason"].value_counts().items())
        notes.append(f"Cycles were flagged for: {reasons}.")
    page.bullets(notes[:10])
    if notes[10:]:
        page.table(pd.DataFrame({"note": notes[10:]}), "More notes.", folded=True)
    if len(study.left_out):
        rows = study.left_out.itertuples(index=False)
        causes = [reason.replace(f"{path}: ", "").replace(path, Path(path).name) for path, reason in rows]
        page.table(_short(study.left_out.assign(reason=causes), study), "Left out of everything.")
    if len(no_gait := trials[trials["no_gait"]]):
        page.table(
            _short(no_gait[["path", "subject", "group", "reason", "counted"]], study),
            f"Without a valid gait cycle: {len(no_gait)}. Their spectra are in trials.csv, and are counted "
            "only in a group that mostly does not walk.",
            folded=len(no_gait) > _MOST_ROWS,
        )


def _spectra(page: Page, study: Study) -> None:
    page.heading("Spectra")
    basis, columns = study.basis, mode_shares(study.basis)
    if (kinetic := with_masses(basis)) and len(study.kinetic_modes):
        basis, columns = kinetic.weighted, tested_modes(basis, study.subjects)
        page.figure(
            "kinetic",
            plots.plot_study_kinetic(study),
            "The kinetic spectrum. Mode 1 is the centre of mass, and the others split the internal kinetic "
            "energy, with their mean shares in brackets. Most of a mode's energy would go if the joints that "
            "carry it kept still on the pelvis.",
        )
    first = len(basis.joints) - len(columns) + 1
    found = study.ranked_findings.query("kind == 'mode'")["measure"]
    strongest = study.subjects[columns].mean().sort_values(ascending=False).index
    modes = dict.fromkeys(columns.index(c) + first for c in [*found, *strongest] if c in columns)
    which = "lead the findings, and the strongest others" if len(found) else "hold the most energy"
    page.figure(
        "modes",
        plots.plot_modes(basis, sorted([mode for mode in modes if mode > 1][:5])),
        f"The shapes of the modes that {which}. Joints of one colour move together, and against the others. "
        "A mode's name describes its shape, and not which joints carry it in these data.",
    )
    page.figure(
        "spectra",
        plots.plot_study_spectra(study),
        f"Without masses: how the joints' velocity relative to the pelvis is shared among the modes of the "
        f"{study.basis.name} graph, which are numbered on their own. {_dots(study)}",
    )


def _gait(page: Page, study: Study) -> None:
    page.heading("Gait")
    index = f" The deviation index is 100 ± 10 in {study.reference}, and lower further from it."
    page.figure(
        "measures",
        plots.plot_study_measures(study),
        f"A dot is a {_unit(study)}, and a grey line joins one person's."
        + index * ("deviation_index" in study.subjects),
    )
    page.figure(
        "waveforms",
        plots.plot_study_waveforms(study),
        f"Mean ± standard deviation over {_unit(study)}s. Each leg's curves start at its own foot strike. "
        f"They are {listed(filter(None, study.trials['angles']), 2)}.",
    )
    if study.body_tests["significant"].any() and is_standard(study.basis.joints):
        page.figure(
            "body",
            plots.plot_study_body(study),
            "Where and when the joints move differently, relative to the pelvis and to the leg's length. A "
            "dot stands for the joint, its neighbours in the graph, and the steps of the cycle on either "
            "side.",
        )
    if len(study.harmonics):
        page.figure(
            "harmonics",
            plots.plot_study_harmonics(study),
            "The gait spectrum: the cycle's energy by mode and by harmonic of the stride frequency.",
        )
    if study.harmonics["asymmetry"].notna().any():
        _asymmetry(page, study)


def _asymmetry(page: Page, study: Study) -> None:
    page.heading("Asymmetry")
    page.figure(
        "asymmetry",
        plots.plot_study_measures(study, _ASYMMETRY),
        "Symmetric gait equals its mirror image half a cycle later. The root of the asymmetry is 0 then, and "
        "0.05 when one side moves 10% less. Sensor noise raises it, much so with a depth camera, so judge a "
        "group against the others and not against 0. A negative symmetry index means that the left moves "
        "less.",
    )
    page.figure(
        "asymmetry_by_mode",
        plots.plot_study_harmonics(study, value="asymmetry"),
        "Where the asymmetry lies. With the higher harmonics, a group's cells add up to its asymmetry.",
    )


def _comparison(page: Page, study: Study) -> None:
    page.heading("Graphs against PCA")
    caption = f"{comparison_caption(study.comparison)}."
    page.figure("comparison", plots.plot_comparison(study.comparison, measure="explained_variance"), caption)
    page.table(
        comparison_summary(study.comparison),
        f"With the {study.comparison.attrs['n_modes']} strongest modes. symm is Kao's left–right "
        "symmetry of a basis, and stability how far different subjects agree on those modes.",
    )


def _statistics(page: Page, study: Study) -> None:
    page.heading("Statistics")
    about = study.measures.set_index("measure")
    names = about["name"] + about["unit"].map(lambda unit: f" ({unit})" if unit else "")
    described = study.descriptions
    sizes = study.subjects["group"].value_counts()
    cells = [_mean_and_sd(r.mean, r.sd, r.n, sizes[r.group]) for r in described.itertuples()]
    wide = described.assign(cell=cells).pivot(index="measure", columns="group", values="cell")
    main = [
        m
        for m in (*TESTED_GAIT, INTERNAL, "deviation_index", "odd_share", "centroid", "entropy")
        if m in wide.index
    ]
    table = wide.reindex(index=main, columns=list(study.groups)).set_axis(names[main])
    page.table(
        table.reset_index(names="measure", allow_duplicates=True),
        f"Mean ± standard deviation over {_unit(study)}s. n is given where some lack the measure. "
        "descriptions.csv has every measure.",
        verbatim=True,
    )
    if study.tests["hedges_g"].notna().any():
        mark = "A filled dot" if study.tests.groupby(CONTRAST).ngroups == 1 else "A ring"
        caption = f"Every tested measure. {mark} is a difference that passes the correction."
        page.figure("effects", plots.plot_study_effects(study), caption)
        shown = [
            "effect",
            "group",
            "baseline",
            "difference",
            "hedges_g",
            "g_low",
            "g_high",
            "p",
            "p_adjusted",
        ]
        tests = study.tests.dropna(subset="p")[["measure", *shown]]
        tests = tests.assign(measure=tests["measure"].map(names))
        if len(tests) > _MOST_TESTS:
            tests = tests.sort_values(["p_adjusted", "p"])[:_MOST_TESTS]
        page.table(tests, f"{len(tests)} tests of measures. tests.csv has all.", folded=True)
    if len(spreads := study.spread_tests.sort_values("p")[:_MOST_ROWS]):
        shown = ["measure", "effect", "group", "baseline", "spread_ratio", "p", "p_adjusted"]
        page.table(
            spreads[shown].assign(measure=spreads["measure"].map(names)),
            "The clearest differences in spread, the mean distance from a group's median. spread_tests.csv "
            "has all.",
            folded=True,
        )
    if len(study.spans):
        spans = study.spans.assign(waveform=study.spans["waveform"].map(names))
        spans = spans.drop(columns=["difference_low", "difference_high", "g_low", "g_high"])
        page.table(spans, "Where in the cycle the waveforms differ.", folded=True)
    if len(repeated := study.reliability[study.reliability["measure"].isin(main)]):
        page.table(
            repeated.assign(measure=repeated["measure"].map(names)),
            "Reliability of one trial: ICC(1,1) with its 95% interval, and the minimal detectable change.",
            folded=True,
        )


def _mean_and_sd(mean: float, sd: float, n: int, group_size: int) -> str:
    text = f"{mean:.3g} ±\xa0{sd:.2g}" if n > 1 else f"{mean:.3g}"
    return text.replace("-", "−") + (f" (n\xa0=\xa0{n})" if n < group_size else "")


def add_methods(page: Page, study: Study, settings: str) -> None:
    """End a report with all that it takes to describe and repeat the study."""
    page.heading("Methods")
    page.text(methods_paragraph(study))
    page.heading("Versions, settings and inputs")
    versions = [f"{name} {version(name)}" for name in _LIBRARIES]
    page.text(", ".join([*versions, f"Python {platform.python_version()}"]))
    page.code(settings or "\n".join(f"{key} = {value!r}" for key, value in study.settings.items()))
    page.table(
        _short(study.trials[["path", "subject", "group", "format", "file_sha256"]], study),
        "The input files and their SHA-256 checksums.",
        folded=True,
    )


def _short(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Paths without the folders that all files share, and no subjects if none are named."""
    parts = [Path(path).parent.parts for path in (*study.trials["path"], *study.left_out["path"])]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*parts, strict=False))))
    table = table.drop(columns=[] if study.subjects_known else ["subject"], errors="ignore")
    return table.assign(path=[Path(*Path(path).parts[shared:]).as_posix() for path in table["path"]])
