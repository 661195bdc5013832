"""Points whose edges leave their lengths."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from gftmocap.motion import runs
from gftmocap.preprocess.repairing.continuity import Mask, blocks
from gftmocap.preprocess.repairing.graph import LOOSE, TORN, Recording, spans


def strained(recording: Recording, known: Mask) -> Mask:
    """(frames, points): what is wrong by its edges, for however long. What is `known` to be strains none.

    An edge has two ends. To blame is the one whose break tore it, or all of whose edges are briefly torn.
    A length that drifts with the pose, as a depth camera's bones do, is no fault.
    """
    edges, paths = recording.edges, recording.paths
    wrong = np.zeros_like(known)
    strain = np.empty((len(paths), len(edges.usual)), dtype=np.float32)
    spread = edges.spread + 2 * recording.wobble.mean()
    for block in blocks(*strain.shape):
        strain[block] = np.abs(spans(paths[block], *edges.ends) - edges.usual) / spread
    strain[known[:, edges.ends[0]] | known[:, edges.ends[1]]] = np.nan
    for point in np.unique(edges.ends[:, (strain > TORN).any(axis=0)]).tolist():
        own = edges.own(point)
        # Bones decide where there are any, and otherwise the short edges: a real movement keeps those.
        weight = edges.bone[own] * 1.0 if edges.bone[own].any() else edges.usual[own] ** -2.0
        mine, weight = strain[:, own], weight / weight.sum()
        seen, torn = ~np.isnan(mine) @ weight, (mine > TORN) @ weight
        if not (suspect := 2 * torn >= np.maximum(seen, 0.5)).any():
            continue
        tears = recording.broken[:, point] & ((np.abs(np.diff(mine, axis=0)) > TORN) @ weight >= 0.25)
        for start, stop in runs(_pieces(recording, point, suspect | known[:, point])):
            wrong[start:stop, point] = tears[max(start - 1, 0) : stop].any() or known[start:stop, point].any()
        if (alone := (torn > 0.75) & ((mine > TORN).sum(axis=1) > 1)).any():
            for start, stop in _lone(recording, runs(2 * ((mine > LOOSE) @ weight) > seen)):
                wrong[start:stop, point] |= alone[start:stop].any()
    return wrong & ~np.isnan(paths[..., 0])


def _pieces(recording: Recording, point: int, suspect: Mask) -> Mask:
    """The pieces of a path, cut at breaks and gaps, that are mostly suspect, or a moment between two such."""
    cut = recording.broken[:, point] | np.isnan(recording.breaks[:, point])
    starts = np.flatnonzero(np.append(True, cut))
    counts = np.diff(starts, append=len(suspect))
    mostly = 2 * np.add.reduceat(suspect, starts, dtype=np.intp) > counts
    mostly[1:-1] |= mostly[:-2] & mostly[2:] & (counts[1:-1] <= recording.stride)
    return np.repeat(mostly, counts)


def _lone(recording: Recording, spells: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The brief spells of strain that stand alone, as a tremor's do not, each with a margin.

    A point can stray some way before its edges show it.
    """
    stops, starts = [-np.inf, *(stop for _, stop in spells)], [*(start for start, _ in spells), np.inf]
    for (start, stop), before, after in zip(spells, stops, starts[1:], strict=False):
        margin, calm = (stop - start) // 4, min(start - before, after - stop)
        inner = margin < start and stop + margin < len(recording.paths)
        if inner and stop - start <= recording.second and calm > recording.brief:
            yield start - margin, stop + margin
