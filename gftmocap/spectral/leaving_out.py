"""Which of many recordings an analysis goes on without, and why."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Motion
from gftmocap.parallel import parallel_map
from gftmocap.preprocess.joints import misfit_reasons
from gftmocap.spectral.bases.resolve import GraphLike, graph_name, resolve_basis

T = TypeVar("T")

_STATIC = 0.005  # of the median recording's energy

_logger = logging.getLogger(__name__)


def misfits(motions: Sequence[Motion], graph: GraphLike = "natural") -> dict[int, str]:
    """The motions that cannot share one basis with the rest, by index, each with the reason.

    They lack joints of an explicit graph. Under a named one, they lack some of the lower body that most of
    the others have, so that one recording of one leg does not shrink the graph for all.
    """
    return misfit_reasons(motions, None if graph_name(graph) else resolve_basis(graph).joints)


def each_motion(
    function: Callable[..., T], motions: Sequence[Motion], unfit: Mapping[int, str], *shared: Any
) -> tuple[dict[int, T], dict[int, str]]:
    """By index, `function(motion, *shared)`, and the reasons of the `unfit` and of those that it refuses."""
    tried = [i for i in range(len(motions)) if i not in unfit]
    attempts = parallel_map(_attempt, [motions[i] for i in tried], function, shared, description="Spectra")
    outcomes = sorted({**unfit, **dict(zip(tried, attempts, strict=True))}.items())
    results = {i: outcome for i, outcome in outcomes if not isinstance(outcome, str)}
    reasons = {i: outcome for i, outcome in outcomes if isinstance(outcome, str)}
    if not results:
        raise MotionError("\n".join(dict.fromkeys(reasons.values())))
    return results, reasons


def static_trials(motions: Sequence[Motion], energies: Mapping[int, float]) -> dict[int, str]:
    """The recordings that hardly move, by index. A fit would scale their noise up to a whole movement."""
    typical = np.median(list(energies.values()))
    return {
        i: f"{motions[i].name}: hardly moves, like a static trial: under {_STATIC:.1%} of the median energy."
        for i, energy in energies.items()
        if energy < _STATIC * typical
    }


def announced(reasons: Mapping[int, str]) -> tuple[str, ...]:
    """The reasons in the order of their recordings, each of them logged."""
    ordered = tuple(reasons[i] for i in sorted(reasons))
    for reason in ordered:
        _logger.warning("Left out: %s", reason)
    return ordered


def _attempt(motion: Motion, function: Callable[..., T], shared: tuple[Any, ...]) -> T | str:
    try:
        return function(motion, *shared)
    except MotionError as error:
        return str(error)
