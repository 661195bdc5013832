"""The kernel behind every call: models against one stretch of a scene, pruned by lower bounds."""

import math

import numpy as np

from gftmocap.matching.compiling import kernel
from gftmocap.matching.descriptors import distances
from gftmocap.matching.lanes import fetch
from gftmocap.matching.layout import Library, Stretch
from gftmocap.matching.programme import BACKWARDS, FORWARDS, sweep
from gftmocap.matching.tables import ANYWHERE, Indices, Models, Pair, Scene, Table, Weights, Wide, Workspace
from gftmocap.matching.triangles import overlap

FREE, ANCHORED, UNFINISHED = range(3)
"""A match's ends: anywhere, on the first and last frames, or perhaps outside this stretch."""

_FIRST_EXCESS = 0.06  # radians a joint by which Dg typically exceeds its bound
_MEMORY = 0.8  # how much of the mean excess is remembered after each pair
_CAUTION = 1.5  # a guessed limit allows that excess for each node, and this much for chance
_ONLY_MODEL = np.zeros(1, np.intp), np.zeros(1), np.empty(0)  # its `order`, `floors` and `best`


@kernel
def solve(
    models: Models,
    weights: Weights,
    scene: Scene,
    work: Workspace,
    frames: int,
    ends: int,
    tags: Table | None,
    new_tags: Table | None,
    order: Indices,
    floors: Wide,
    best: Wide,
    out: Wide,
) -> None:
    """Lower `out[model]` to the model's energy, unless it cannot be among the `len(best)` least per node.

    Models go in the `order` of their `floors`, lower bounds per node. `best` starts as `inf` and is kept
    ascending; if it is empty, every energy is wanted.
    """
    excess = _FIRST_EXCESS * len(models.angles) / 3 * weights.shape
    rounding = 1 + 1e-6 * (len(work.unary) + models.descriptors.shape[1] + 10)
    for model in order:
        first = fetch(models.starts, model)
        count = fetch(models.starts, model + 1) - first
        wanted = best[-1] * rounding if len(best) else math.inf
        if floors[model] > wanted:
            break
        wanted *= count
        slack = ANYWHERE if weights.dummy < math.inf or ends == UNFINISHED else frames - count
        if slack < 0:
            continue
        distances(models.descriptors, first, count, scene.descriptors, slack, work.unary)
        pair = Pair(models, first, count, scene, frames, weights, slack, ends == ANCHORED, work)
        if len(models.angles) == 0:
            energy = sweep(pair, FORWARDS, math.inf, work.states, tags, new_tags)
        else:
            floor, allowance = 0.0, math.inf
            if work.overlaps.size:
                overlap(models.angles, first, count, scene.angles, scene.starts[-1], work.overlaps)
                floor = sweep(pair, BACKWARDS, math.inf, work.bounds, tags, new_tags)
                allowance = excess * (count + _CAUTION * math.sqrt(count))
            if floor > wanted or floor == math.inf:
                continue
            # The limit is a guess from the pairs so far. A result above it is only an upper bound: try again.
            ceiling = energy = wanted
            for guess in floor + allowance, floor + 1.5 * allowance, floor + 4 * allowance, math.inf:
                limit = guess if guess < ceiling else ceiling
                safe = (limit if limit > 0 else 0.0) * rounding + 1e-30
                energy = sweep(pair, FORWARDS, safe, work.states, tags, new_tags)
                if energy <= limit or limit == ceiling:
                    break
                ceiling = energy if energy < ceiling else ceiling
            if energy > wanted or energy == math.inf:
                continue
            excess += (1 - _MEMORY) * ((energy - floor) / count - excess)
        if energy < out[model]:
            out[model] = energy
        per_node = energy / count
        for rank in range(len(best)):
            if per_node < best[rank]:
                best[rank], per_node = per_node, best[rank]


def solve_one(library: Library, stretch: Stretch, ends: int, tags: Table) -> float:
    """The energy of the library's only model. The states stay in `stretch.work`, and their tags beside it."""
    out = np.array([math.inf])
    problem = library.models, library.weights, stretch.scene, stretch.work, stretch.frames, ends
    solve(*problem, tags, stretch.tags, *_ONLY_MODEL, out)
    return float(out[0])
