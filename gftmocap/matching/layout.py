"""Lays chains out as the tables that the kernels read."""

import functools
import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.matching.allocating import Form, Plan, round_up
from gftmocap.matching.chain import Chain
from gftmocap.matching.descriptors import interleave
from gftmocap.matching.lanes import LANES, MOST_LANES
from gftmocap.matching.programme import PAIRED, time_steps
from gftmocap.matching.sketch import Sketch, sketch_models
from gftmocap.matching.tables import NODES_AT_ONCE, Models, Scene, Table, Weights, Wide, Workspace
from gftmocap.matching.triangles import MOST_JOINTS, bound_line, per_radian, tabulate

TILE = 256  # frames whose tables stay in cache
_KEPT_BYTES = 1e7  # of tables that outlive a call
_TWICE = np.array(0x10001, np.uint32)  # times a uint16, it gives two of them
_latest = threading.local()


def _fixed(array: Wide) -> Wide:
    """Read-only, as a chain's arrays are, so that numba compiles one version for both."""
    array.flags.writeable = False
    return array


def _joined(arrays: list[Wide]) -> Wide:
    return arrays[0] if len(arrays) == 1 else _fixed(np.concatenate(arrays))


def _triangle_forms(width: int, joints: int, window: int) -> list[Form]:
    """The tables of `tabulate`, for frames padded to `width`."""
    # The last vector has room to overrun. Rows of an odd number of cache lines do not evict each other.
    triplets = round_up(width * window**2 + 2 * MOST_LANES, 4 * MOST_LANES) + 2 * MOST_LANES
    reach, shaped = width + round_up(window, MOST_LANES), joints > 0
    return [
        Form((window**2, round_up(joints, 2), 2 * width)),
        Form((3 * joints, triplets), dtype=np.uint16),
        Form(((window**2 + 1) * shaped,), dtype=np.intp),
        Form((3 * shaped, 2 * window + reach), 0, np.float64),
        Form((2 * window * shaped, 3, reach), 0),
    ]


@functools.lru_cache
def _library_plan(nodes: int, pairs: int, joints: int) -> Plan:
    descriptors = Form((nodes + NODES_AT_ONCE, pairs, 2), 0)
    return Plan(descriptors, *_triangle_forms(round_up(nodes, MOST_LANES), joints, window=1))


@functools.lru_cache
def _stretch_plan(
    nodes: int, blocks: int, pairs: int, joints: int, window: int, bounded: bool, traced: bool
) -> Plan:
    width, margin = blocks * LANES, round_up(window, LANES)
    triangles, rows = _triangle_forms(width, joints, window), (PAIRED + 1 + window, width + 2 * margin)
    padded = nodes + NODES_AT_ONCE
    return Plan(
        Form((blocks, pairs, 2 * LANES), 0),
        Form((window, width + margin)),
        *triangles,
        Form((padded, width), math.inf),
        Form((blocks * window * (2 * window + 1) + 1 if joints else 0,), dtype=np.intp),
        Form((nodes if traced else 2, *rows), math.inf),
        Form((2 * bounded, *rows), math.inf),
        Form((nodes * bounded, window, width), math.inf),
        Form((padded * bounded, triangles[1].shape[1]), dtype=np.uint16),
        Form((nodes * traced, *rows)),
    )


@dataclass(eq=False)
class Library:
    """Models ready for the kernels, with the settings that scenes are laid out by."""

    models: Models
    centre: Wide  # subtracted from descriptors before they are rounded to float32
    joints: int  # 0 without a shape term
    window: int
    weights: Weights
    longest: int

    @classmethod
    def of(
        cls, chains: Sequence[Chain], window: int, time: float, shape: float, dummy: float, gap: float
    ) -> "Library":
        joints = chains[0].positions.shape[1] if shape else 0
        if joints > MOST_JOINTS:
            raise MotionError(f"The shape term takes at most {MOST_JOINTS} joints, not {joints}.")
        centre = chains[0].descriptors[0]
        if len(chains) > 2:
            middle = len(chains) // 2
            centre = _fixed(np.partition([chain.descriptors[0] for chain in chains], middle, axis=0)[middle])
        lengths = [len(chain.times) for chain in chains]
        starts = list(accumulate(lengths, initial=0))
        descriptors, *tables = _library_plan(starts[-1], max((len(centre) + 1) // 2, 1), joints).allocate()
        for chain, start, count in zip(chains, starts, lengths, strict=False):
            interleave(chain.descriptors, centre, descriptors[start : start + count])
        if joints:
            tabulate(
                _joined([chain.positions for chain in chains]), 0, starts[-1], per_radian(joints), *tables
            )
        models = Models(
            descriptors.reshape(len(descriptors), -1),
            _joined([chain.times for chain in chains]),
            tables[0][0],
            tables[1] * _TWICE,
            np.array(starts, np.intp),
        )
        weights = Weights(time, shape, dummy, gap, *bound_line(joints, shape))
        return cls(models, centre, joints, window, weights, max(lengths))

    def __len__(self) -> int:
        return len(self.models.starts) - 1

    @functools.cached_property
    def sketch(self) -> Sketch:
        """Made where it is first used and never sent on, since its layout depends on the processor."""
        return sketch_models(self.models, self.weights.dummy)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "sketch"}

    def only(self, model: int) -> "Library":
        starts = self.models.starts[model : model + 2]
        return replace(self, models=self.models._replace(starts=starts), longest=int(starts[1] - starts[0]))

    def dummy_costs(self) -> Wide:
        """What each node of the longest model adds as a dummy, with the triplet that ends there."""
        return self.weights.dummy + np.where(np.arange(self.longest) >= 2, self.weights.gap, 0)

    def tiles(self, frames: int) -> Iterator[tuple[int, int]]:
        """Stretches of a scene that overlap so far that every possible match lies inside one."""
        overlap = (self.longest - 1) * self.window
        advance = max(TILE, 4 * overlap)
        for start in range(0, max(frames - overlap, 1), advance):
            yield start, min(start + advance + overlap, frames)

    def plan(self, frames: int, *, bounded: bool, traced: bool) -> Plan:
        """A `Stretch`'s tables. `bounded` adds those of the lower bound, `traced` every node's states."""
        blocks, pairs = -(-frames // LANES), self.models.descriptors.shape[1] // 2
        bounded = bounded and self.joints > 0
        return _stretch_plan(self.longest, blocks, pairs, self.joints, self.window, bounded, traced)


class Stretch:
    """Some frames of a scene as tables, with the room to match them. One stretch serves many in turn."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.frames = plan, 0
        *tables, self.tags = plan.allocate()
        self.scene, self._triangles, self.work = Scene(*tables[:5]), tables[2:7], Workspace(*tables[7:])
        self.margin = round_up(len(self.scene.steps), LANES)  # the columns before frame 0 in a row of states

    @classmethod
    def reused(cls, plan: Plan) -> "Stretch":
        """This thread's latest stretch, if it has this plan: making one takes as long as a short match."""
        stretch: Stretch | None = getattr(_latest, "stretch", None)
        if stretch is None or stretch.plan is not plan:
            stretch = cls(plan)
            _latest.stretch = stretch if plan.bytes <= _KEPT_BYTES else None
        return stretch

    @functools.cached_property
    def addresses(self) -> Table:
        """Tags by which a state tells its successor where it came from."""
        states = self.work.states[-1:]
        return np.arange(states.size, dtype=np.float32).reshape(states.shape)

    def load(self, library: Library, chain: Chain, start: int, stop: int) -> None:
        self.frames = stop - start
        interleave(chain.descriptors[start:stop], library.centre, self.scene.descriptors)
        time_steps(chain.times, start, self.scene.steps)
        if library.joints:
            tabulate(chain.positions, start, self.frames, per_radian(library.joints), *self._triangles)


def check_alike(models: Sequence[Chain], scenes: Sequence[Chain], *, joints: bool) -> None:
    """Refuse chains that cannot be compared with the first model."""
    for role, chains in ("model", models), ("scene", scenes):
        for index, chain in enumerate(chains):
            if not isinstance(chain, Chain):
                raise TypeError(f"The matcher takes chains, but {role} {index} is a {type(chain).__name__}.")
            first = (models or scenes)[0]
            if chain.descriptors.shape[1] != first.descriptors.shape[1] or (
                joints and chain.positions.shape[1] != first.positions.shape[1]
            ):
                raise MotionError(
                    f"Cannot match {first} with {role} {index}, {chain}. "
                    "Build all chains with the same features and joints."
                )
