"""The dynamic programme. Every kind of matching runs `sweep`, the only statement of the recurrence.

After each model node, a row per state holds the least energy so far at every scene frame:

    REAL        the node is on this frame
    SKIPPED     the node is a dummy, with a virtual frame that advances by 0 to `window`
    RESUMED     the node is on this frame, and is the first or follows a dummy
    PAIRED + b  the node is on this frame and the one before it `b` frames earlier. The step's time cost is
                already counted for the next triplet. `b` = 0 is the least over all steps.

Rows have margins: `inf`, or on the left what the last tile of a long scene left there.
A state may carry a tag, read from `tags` at the winning predecessor and written to `new_tags`. A match that
begins at frame x starts with the tag −1 − x.

The energy reads the same from either end. So the programme can first run backwards, with a cheap lower bound
in place of Dg. That tells the exact forward run which few triplets could be on a path within its limit.
"""

import math

import numpy as np

from gftmocap.matching.compiling import inlined, kernel
from gftmocap.matching.lanes import (
    LANES,
    Lanes,
    fetch,
    if_less,
    least,
    load,
    load_shorts,
    lowest,
    magnitude,
    multiply_add,
    spread,
    store,
    which_less,
)
from gftmocap.matching.tables import LANE_NUMBERS, Pair, Table, Wide, blocks_in
from gftmocap.matching.triangles import shape_distance

REAL, SKIPPED, RESUMED, PAIRED = range(4)
FORWARDS, BACKWARDS = np.intp(1), np.intp(-1)  # for plain numbers, numba would compile a sweep each
_HALF = LANES // 2
_ONE_HALF = np.repeat(
    np.array([0, np.inf, 0], np.float32), _HALF
)  # from 0 or `_HALF` on, it rules out the other half

Path = tuple[Lanes, Lanes]  # energies and tags


@kernel
def time_steps(times: Wide, start: int, out: Table) -> None:
    """Fill `Scene.steps` for the frames from `start`."""
    for b in range(1, len(out) + 1):
        for x in range(out.shape[1]):
            out[b - 1, x] = times[start + x] - times[start + x - b] if b <= start + x < len(times) else 0.0


@inlined
def _better(path: Path, other: Path, cost: Lanes) -> Path:
    """The better of `path`, and of `other` at a further cost. A tie keeps `path`."""
    energy = other[0] + cost
    return least(energy, path[0]), if_less(energy, path[0], other[1], path[1])


@inlined
def _path(states: Table, tags: Table | None, at: int, shift: int) -> Path:
    return load(states, at), load(tags, at - shift)


@inlined
def _keep(states: Table, tags: Table | None, at: int, path: Path) -> None:
    store(states, at, path[0])
    store(tags, at, path[1])


@inlined
def _bound_triplets(pair: Pair, node: int, band: range, old: int, new: int) -> None:
    """Going backwards, write to each row `PAIRED + b` the least over steps `a` of the last node's state and
    the bound of its triplet. `old` and `new` are frame 0 of the two nodes' rows `PAIRED`.
    """
    states, overlaps, starts = pair.work.bounds, pair.work.overlaps, pair.scene.starts
    window, width = len(pair.scene.steps), states.shape[2]
    offset, slope = spread(pair.weights.offset), spread(pair.weights.slope)
    for frame in band:
        for b in range(1, window + 1):
            floor, triplet = spread(math.inf), (node + 2) * overlaps.shape[1] + frame
            for a in range(1, window + 1):  # the steps come in the other order
                bound = load_shorts(overlaps, triplet + fetch(starts, (a - 1) * window + b - 1))
                floor = least(floor, multiply_add(bound, slope, load(states, old + a * width + frame + b)))
            store(states, new + b * width + frame, floor + offset)


@inlined
def _list_triplets(pair: Pair, node: int, band: range, old: int, new: int, limit: float) -> range:
    """Queue the half blocks of triplets that could be on a path under `limit`, and clear the rows for them.

    An entry has 8 bits for `a`, 8 for `b` and the frame above those. It is always written, and counted only
    if it is wanted, since a branch for each would mostly be mispredicted.
    """
    _, queue, states, _, rest, overlaps = pair.work
    window, width, starts = len(pair.scene.steps), states.shape[2], pair.scene.starts
    offset, slope, most = spread(pair.weights.offset), spread(pair.weights.slope), spread(limit)
    bounded, frames, steps = rest.size > 0, rest.shape[2], 0
    ahead = ((node - 1) * window - 1) * frames
    for frame in band:
        for b in range(1, window + 1):
            store(states, new + b * width + frame, spread(math.inf))
            room = most - load(rest, ahead + b * frames + frame - b) if bounded else most
            store(queue, steps, (frame << 16) + (b << 8))
            steps += which_less(load(states, old + frame - b), room) != 0
    triplets = steps
    for place in range(steps):
        step = fetch(queue, place)
        frame, b = step >> 16, step >> 8 & 255
        room = most - load(rest, ahead + b * frames + frame - b) - offset if bounded else most
        for a in range(1, window + 1):
            floor = load(states, old + a * width + frame - b)
            if bounded:
                at = node * overlaps.shape[1] + fetch(starts, (b - 1) * window + a - 1) + frame - a - b
                floor = multiply_add(load_shorts(overlaps, at), slope, floor)
            wanted = which_less(floor, room)
            store(queue, triplets, step + a)
            triplets += wanted & (1 << _HALF) - 1 != 0
            store(queue, triplets, step + a + (_HALF << 16))
            triplets += wanted >> _HALF != 0
    return range(steps, triplets)


@inlined
def sweep(
    pair: Pair, way: int, limit: float, states: Table, tags: Table | None, new_tags: Table | None
) -> float:
    """A pair's least energy. `states` holds the rows of the last two nodes or more, in rotation.

    `BACKWARDS` gives a lower bound and fills `Workspace.rest`. `FORWARDS` is exact if the energy is under
    `limit`, and else too high. `tags` has a table for each node, or one for all.
    """
    models, first, count, scene, frames, weights, slack, anchored, work = pair
    window, padded, (depth, rows, width) = len(scene.steps), work.unary.shape[1], states.shape
    shaped, backwards, margin = len(models.angles) > 0, way < 0, (width - padded) >> 1
    inf, nothing = spread(math.inf), spread(-0.0)  # adding −0 takes no instruction
    best, new, all_dummies = inf, -rows * width, 0.0
    for done in range(count):
        node = count - 1 - done if backwards else done
        old, new = new, new + rows * width
        if new == depth * rows * width:
            new = 0
        shift = old if tags is not None and len(tags) == 1 else 0
        gap = spread(weights.gap if done >= 2 else 0.0)
        step = spread(way * (models.times[first + node] - models.times[first + node - way]) if done else 0.0)
        # Two nodes of delay let `inf` reach both rotating copies of a block before the band leaves it.
        start, stop = blocks_in(slack, node - 1 - way, node + 1 - way, padded // LANES)
        band, paired_at = range(start * LANES, stop * LANES, LANES), PAIRED * width + margin

        # The shape term, into this node's rows `PAIRED + b`.
        bent = shaped and done >= 2
        if bent and backwards:
            _bound_triplets(pair, node, band, old + paired_at, new + paired_at)
        elif bent:
            for place in _list_triplets(pair, node, band, old + paired_at, new + paired_at, limit):
                triplet = fetch(work.queue, place)
                frame, b, a = triplet >> 16, triplet >> 8 & 255, triplet & 255
                cost = shape_distance(
                    models.triangles, first + node, scene.triangles, (b - 1) * window + a - 1, frame
                )
                cost, x = cost * weights.shape + load(_ONE_HALF, frame & _HALF), paired_at + (frame & -LANES)
                at, before = new + b * width + x, _path(states, tags, old + a * width + x - b, shift)
                _keep(states, new_tags, at, _better(_path(states, new_tags, at, 0 * at), before, cost))

        best = inf
        for frame in band:
            x, numbers = frame + margin, load(LANE_NUMBERS, 0) + spread(float(frame))
            here = load(work.unary, node * padded + frame)
            if anchored and (node == 0 or node == count - 1):
                here = if_less(magnitude(numbers - (frames - 1.0 if node else 0.0)), 1.0, here, inf)
            skipped, resumed = (inf, inf), (spread(all_dummies), -1.0 - numbers)
            if done > 0 and weights.dummy < math.inf:
                for back in range(window + 1):
                    at = old + x - way * back
                    dummy = _path(states, tags, at + SKIPPED * width, shift)
                    skipped = _better(skipped, _path(states, tags, at + REAL * width, shift), nothing)
                    skipped, resumed = (
                        _better(skipped, dummy, nothing),
                        _better(resumed, dummy, nothing if back else inf),
                    )
            skipped = skipped[0] + (gap + weights.dummy), skipped[1]
            resumed = resumed[0] + gap + here, resumed[1]

            real, paired = resumed, (inf, inf)
            for b in range(1, window + 1 if done else 1):
                taken = load(scene.steps, (b - 1) * scene.steps.shape[1] + frame + backwards * b)
                late = magnitude(taken - step) * weights.time
                at, to = old + x - way * b, new + (PAIRED + b) * width + x
                energy, tag = _path(states, tags, at + RESUMED * width, shift)
                before = (
                    _path(states, new_tags, to, 0 * to)
                    if bent
                    else _path(states, tags, at + PAIRED * width, shift)
                )
                energy, tag = _better((energy + gap, tag), before, late)
                arrived = energy + here, tag
                if shaped:
                    _keep(states, new_tags, to, (arrived[0] + late, tag))
                    if backwards:
                        store(work.rest, (node * window + b - 1) * padded + frame, energy + late)
                real, paired = _better(real, arrived, nothing), _better(paired, arrived, late)

            _keep(states, new_tags, new + REAL * width + x, real)
            _keep(states, new_tags, new + SKIPPED * width + x, skipped)
            _keep(states, new_tags, new + RESUMED * width + x, resumed)
            _keep(states, new_tags, new + PAIRED * width + x, paired)
            best = least(best, real[0] if anchored else least(real[0], skipped[0]))
        all_dummies += math.inf if anchored else weights.dummy + (weights.gap if done >= 2 else 0.0)
    return float(lowest(least(best, all_dummies)))
