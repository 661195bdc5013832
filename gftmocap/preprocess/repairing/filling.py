"""Filling each gap in the way that errs least, or leaving it."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from gftmocap.motion import Array
from gftmocap.preprocess.repairing.graph import Recording
from gftmocap.preprocess.repairing.interpolating import bridges, frames_of, gaps_of
from gftmocap.preprocess.repairing.predicting import predict
from gftmocap.vectors import length

Path: TypeAlias = tuple[Array, float]
"""Positions that may go into a gap, and their usual error."""

Guides: TypeAlias = dict[tuple[int, int, int], Path]
"""A jumped point's own path less its offset, by the gap's start, stop and point."""

_NINE_IN_TEN = 1.5  # times the usual error, as measured on markers


class Gap(NamedTuple):
    """The frames from `start` up to `stop` in which a point was missing, and its fill's error or NaN."""

    start: int
    stop: int
    point: int
    error: float


def fill(recording: Recording, guides: Guides, longest: float | None) -> list[Gap]:
    """Fill the gaps in place: all but the guesses, or else the inner ones of up to `longest` frames."""
    paths = recording.paths
    starts, stops, points = gaps_of(np.isnan(paths[..., 0]))
    if not len(starts):
        return []
    clock, noise, counts = recording.clock, recording.noise[points], stops - starts
    limit = 2 * (recording.slack + noise) / _NINE_IN_TEN + 1e-300
    at_end = (starts == 0) | (stops == len(paths))
    if longest is None:
        # No stretch longer than all that is seen of a point can be hidden to try a fill.
        known = len(paths) - np.bincount(points, counts)[points]
        wanted = np.where(at_end, clock[stops - 1] - clock[starts] < recording.brief, counts <= known) & (
            known > 0
        )
    else:
        wanted, limit = (counts <= longest) & ~at_end, np.full(len(starts), np.inf)

    errors = np.full(len(starts), np.inf)
    short = np.flatnonzero(wanted & ~at_end & (counts <= (longest or 2 * recording.brief)))
    bridged, errors[short] = bridges(paths, starts[short], stops[short], points[short])
    if longest is None:  # empty frames get a whole body or none
        _, alike, members = np.unique(starts * len(paths) + stops, return_inverse=True, return_counts=True)
        whole = (members == paths.shape[1] - np.count_nonzero(counts == len(paths)))[alike]
        limit[whole] = np.where(np.bincount(alike, errors / limit) < members, np.inf, 0.0)[alike[whole]]
    frames, gap = frames_of(starts[short], stops[short])
    good = (errors < limit)[short[gap]]
    paths[frames[good], points[short[gap[good]]]] = bridged[good]
    # A fill whose error is near the point's own jitter cannot be bettered.
    enough = 2 * recording.jitter[points] + recording.slack / 20
    near = (errors <= enough) & (2 * counts <= recording.brief)
    settled = (errors < limit) & (near | (counts <= recording.stride))

    gaps = list(zip(starts.tolist(), stops.tolist(), points.tolist(), strict=True))
    seen = ~np.isnan(paths[..., 0])
    unsettled = np.flatnonzero(wanted & ~settled)
    frames, gap = frames_of(starts[unsettled], stops[unsettled])
    seen[frames, points[unsettled[gap]]] = False
    for i in unsettled.tolist():
        start, stop, point = gaps[i]
        found = guides.get(gaps[i])
        if found is None or found[1] > enough[i]:
            found = _combined(found, predict(recording, seen, start, stop, point), enough[i])
        if found and found[1] < min(errors[i], limit[i]):
            paths[start:stop, point], errors[i] = found
    stated = np.where(errors < limit, _NINE_IN_TEN * errors, np.nan)
    return [Gap(*where, error) for where, error in zip(gaps, stated.tolist(), strict=True)]


def _combined(guide: Path | None, predicted: Path | None, jitter: float) -> Path | None:
    """A guide has the point's own detail, but only a rough offset, which a prediction helps to settle."""
    if guide is None or predicted is None:
        return guide or predicted
    share = guide[1] ** 2 / (guide[1] ** 2 + predicted[1] ** 2)
    apart = predicted[0] - guide[0]
    detail = length(apart - apart.mean(axis=0)).mean()
    if detail > 2 * predicted[1] + jitter:  # too much to be the point's own
        return min(guide, predicted, key=lambda rival: rival[1])
    return guide[0] + share * apart.mean(axis=0), min(guide[1], predicted[1])
