"""From recordings to the table that compares the bases."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from gftmocap.errors import MotionError
from gftmocap.labels import encoded
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Motion, motion_list
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.bases.graphs import GRAPH_NAMES
from gftmocap.spectral.bases.resolve import GraphLike, graph_name, named_basis, resolve_basis
from gftmocap.spectral.comparison.rivals import FITTED, SHUFFLED, shuffled_graphs
from gftmocap.spectral.comparison.scoring import TESTS, Scorer, moments_for_tests
from gftmocap.spectral.comparison.summary import comparison_means
from gftmocap.spectral.leaving_out import announced, each_motion, misfits, static_trials
from gftmocap.spectral.signals import SignalOptions
from gftmocap.spectral.subjects import subjects_from_build

_logger = logging.getLogger(__name__)


def compare_bases(
    motions: Sequence[Motion],
    *,
    groups: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    graphs: Sequence[GraphLike] = GRAPH_NAMES,
    tests: Sequence[str] = TESTS,
    n_modes: int | None = None,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
    per_subject: bool = False,
    random_state: int = 0,
) -> pd.DataFrame:
    """Compare graphs, a learned graph and three kinds of PCA at equal numbers of coefficients.

    Whatever is fitted, a graph's ranking of its modes included, is fitted without the subject it is tested
    on. A mode is three coefficients a frame, so "pose PCA" gets three components for each. The control,
    "shuffled", is the first graph with its joints in random places; see `comparison_differences`.

    Args:
        motions: The recordings. One that gives no signal is left out and named, as is, without `labels`, a
            static trial.
        groups: Each one's subject. Without them, subjects are guessed by `subjects_from_build`.
        labels: Each one's activity. "transfer" and "accuracy" are run only where there are two or more.
        graphs: The fixed graphs. Named ones adapt to the shared joints, or to those of a graph of your own.
        tests: Some of "variance", "reconstruction", "symm", "stability", "transfer", "noise",
            "few_subjects", "accuracy", "gaps" and "kinetic". "variance", "symm" and "stability" cost the
            least.
        n_modes: The modes for every test but the first two, which cover all numbers. By default a third
            of the joints: 5 for a full body, 2 for a lower body.
        signal, relative, cutoff_hz: As for `energy_spectrum`.
        per_subject: Give each subject's own value, for paired statistics, in place of means and intervals.
        random_state: The seed for the shuffles, the added noise and the small training sets.

    Returns:
        DataFrame(measure, condition, basis, ranking, n_modes, value, low, high, n_subjects, held_out): the
        mean over subjects and its 95% interval. `held_out` is "subject", "build" for guessed subjects, or
        "nothing" for one subject. `attrs` has the `joints`, each recording's entry in `subjects`, the
        `notes`, and the reasons for recordings `left_out`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> comparison = gm.compare_bases(walks, groups=table["subject"], tests=["variance"])
        >>> gm.spectral.comparison_summary(comparison).set_index("basis").loc[["natural", "PCA"]].round(2)
                 explained_variance
        basis
        natural                0.86
        PCA                    0.99
    """
    wanted = [tests] if isinstance(tests, str) else list(tests)
    if not wanted or not set(wanted) <= set(TESTS):
        raise MotionError(f"The tests must be some of {', '.join(TESTS)}, not {', '.join(wanted) or 'none'}.")
    motions, graphs = motion_list(motions), list(graphs) if isinstance(graphs, list | tuple) else [graphs]
    people, activities = _one_each(groups, motions, "subject"), _one_each(labels, motions, "label")

    # A graph of the user's own sets the joints, and the named ones follow it.
    leading = next((graph for graph in graphs if graph_name(graph) is None), "natural")
    unfit = misfits(motions, leading)
    fitting = [motion for i, motion in enumerate(motions) if i not in unfit]
    first = resolve_basis(leading, fitting)
    count = first.checked_count(round(len(first.joints) / 3) if n_modes is None else n_modes)
    bases, notes = _distinct_bases(graphs, first.joints, fitting)
    bases += shuffled_graphs(bases[0], random_state) if bases else []

    options = SignalOptions(signal=signal, relative=relative, cutoff_hz=cutoff_hz)
    moments, left_out = each_motion(
        moments_for_tests, motions, unfit, first.joints, options, wanted, random_state
    )
    if labels is None:  # with them, standing may be one of the activities
        left_out |= static_trials(motions, {i: each["signal"].trace() for i, each in moments.items()})
    kept = [i for i in moments if i not in left_out]
    used = [motions[i] for i in kept]
    filed = subjects_from_build(used) if groups is None else people[kept]
    who = Subjects.of(filed, used)
    if who.misfiled and groups is not None and not who.several:
        raise MotionError(f"All subjects have the same recordings, so none is unseen: {who.misfiled}.")
    names, subjects = encoded(who.names(filed), used, "subject")
    stacked = {key: np.array([moments[i][key] for i in kept]) for key in moments[kept[0]]}
    label_names, codes = encoded(activities[kept], used, "label")
    scores = Scorer(first.joints, bases, stacked, who, codes, label_names.tolist(), count, random_state).run(
        wanted
    )
    in_mm = scores["measure"].str.endswith("_mm") | scores["condition"].str.endswith(" mm")
    if in_mm.any() and any("scale" in motion.lacks for motion in used):
        scores = scores[~in_mm].reset_index(drop=True)
        notes.append("Some recordings have no scale, so the tests in millimetres are left out.")
    if scores.empty:
        raise MotionError(
            f"Nothing to measure for {', '.join(wanted)}: transfer and accuracy need two or more labels, and "
            "stability and few_subjects two or more subjects. Reconstruction, noise and gaps need a scale."
        )

    held_out, caveats = _held_out(len(names), guessed=groups is None)
    for note in (*notes, *caveats):
        _logger.warning(note)
    table = scores.assign(subject=np.array(names, dtype=object)[scores["subject"]], held_out=held_out)
    subject_of = {index: names.item(code) for index, code in zip(kept, subjects, strict=True)}
    table.attrs = {
        "signal": signal,
        "joints": first.joints,
        "n_modes": count,
        "subjects": tuple(map(subject_of.get, range(len(motions)))),
        "notes": (*first.notes, *notes, *caveats),
        "left_out": announced(left_out),
    }
    return table if per_subject else comparison_means(table)


def _one_each(names: ArrayLike | None, motions: list[Motion], what: str) -> NDArray[np.object_]:
    """Each motion's subject or label, checked before any work is done."""
    if names is None:
        return np.zeros(len(motions), dtype=object)
    distinct, codes = encoded(names, motions, what)
    return distinct.astype(object)[codes]


def _held_out(n_subjects: int, *, guessed: bool) -> tuple[str, list[str]]:
    """What the tests leave out of training, and what the user should know about it."""
    if n_subjects > 1:
        note = f"No subjects were named, so like limb lengths count as one person: {n_subjects} in all."
        return ("build", [note]) if guessed else ("subject", [])
    note = "so the result is in-sample: it flatters PCA and has no intervals."
    if guessed:
        return "nothing", [
            f"Limb lengths tell no two people apart here, {note} Name the subjects if there are several."
        ]
    return "nothing", [f"There is one subject, {note}"]


def _distinct_bases(
    graphs: Sequence[GraphLike], joints: tuple[str, ...], motions: list[Motion]
) -> tuple[list[Basis], list[str]]:
    bases: list[Basis] = []
    notes = []
    for graph in graphs:
        name = graph_name(graph)
        basis = named_basis(name, joints) if name else resolve_basis(graph, motions)
        if basis.joints != joints:
            odd = ", ".join(sorted(set(basis.joints) ^ set(joints)))
            raise MotionError(
                f"{basis.name}: the graphs to compare must have the same joints; they differ in {odd}."
            )
        if name and (twin := next((b for b in bases if np.array_equal(b.vectors, basis.vectors)), None)):
            notes.append(f"On these joints {basis.name} is the same graph as {twin.name}.")
            continue
        taken = basis.name in (*FITTED, SHUFFLED, *(other.name for other in bases))
        bases.append(replace(basis, name=f"{basis.name} {len(bases) + 1}") if taken else basis)
    return bases, notes
