"""One model against one scene, with the assignment."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.matching.allocating import Plan
from gftmocap.matching.chain import Chain
from gftmocap.matching.compiling import kernel
from gftmocap.matching.layout import Library, Stretch
from gftmocap.matching.programme import REAL, SKIPPED
from gftmocap.matching.solving import ANCHORED, FREE, solve_one
from gftmocap.matching.tables import Indices, Table, Weights
from gftmocap.matching.terms import Terms, split

MOST_BYTES = 1.5e9


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """The best assignment of a model's nodes to a scene's frames.

    Attributes:
        energy: The least energy; `inf` where no assignment exists.
        assignment: A scene index per model node, −1 for a dummy; all −1 where no assignment exists.
    """

    energy: float
    assignment: Indices
    _problem: tuple[Chain, Chain, Weights]

    @functools.cached_property
    def terms(self) -> Terms:
        """The energy split by term, node and joint."""
        if self.energy == math.inf:
            raise MotionError(
                "No assignment exists, so there are no terms. Allow dummies or widen the window."
            )
        model, scene, weights = self._problem
        return split(model, scene, self.assignment, weights)

    def __repr__(self) -> str:
        real = self.assignment[self.assignment >= 0]
        where = f" on frames {real[0]}–{real[-1]}" if real.size else ""
        return f"Match(energy {self.energy:.6g}, {real.size} of {len(self.assignment)} nodes{where})"


def align(library: Library, model: Chain, scene: Chain, *, anchored: bool) -> Match:
    """Match the library's only model."""
    nodes, problem = library.longest, (model, scene, library.weights)
    best, assignment = math.inf, np.empty(nodes, np.intp)
    assignment.fill(-1)
    if anchored and len(scene) - 1 > (nodes - 1) * library.window:
        return Match(best, assignment, problem)
    for start, stop in library.tiles(len(scene)):
        stretch = Stretch.reused(_plan(library, stop - start, len(scene)))
        stretch.load(library, scene, start, stop)
        energy = solve_one(library, stretch, ANCHORED if anchored else FREE, stretch.addresses)
        if energy < best:
            last = stretch.work.states[-1]
            best, address = energy, last[: (REAL if anchored else SKIPPED) + 1].argmin()
            real = last.item(address) <= energy  # else every node is a dummy
            _trace_back(stretch.tags, address if real else -1, start - stretch.margin, assignment)
    return Match(best, assignment, problem)


def _plan(library: Library, frames: int, of_all: int) -> Plan:
    for bounded in True, False:
        if (plan := library.plan(frames, bounded=bounded, traced=True)).bytes <= MOST_BYTES:
            return plan
    raise MotionError(
        f"Aligning {library.longest} nodes with {of_all} frames at a window of {library.window} needs too "
        "much memory. Resample the chains to fewer nodes, or ask `pairwise` for the energy alone."
    )


@kernel
def _trace_back(previous: Table, address: int, first_frame: int, assignment: Indices) -> None:
    width = previous.shape[2]
    for node in range(len(assignment) - 1, -1, -1):
        row, column = address // width, address % width
        assignment[node] = first_frame + column if address >= 0 and row != SKIPPED else -1
        if address >= 0:
            address = int(previous[node, row, column])
