"""Many models against one scene: all their energies, or only the best few."""

import numpy as np

from gftmocap.matching.chain import Chain
from gftmocap.matching.layout import Library, Stretch
from gftmocap.matching.scanning import scan_scene
from gftmocap.matching.solving import FREE, solve
from gftmocap.matching.tables import Indices, Wide

MOST_BYTES = 2e8  # of one thread's tables


def energies(scenes: list[Chain], library: Library, k: int = 0, sketched: bool = False) -> Wide:
    """(scenes, models). With `k`, only each scene's `k` least per node are right, and the others no lower."""
    out = np.full((len(scenes), len(library)), np.inf)
    order, floors = np.arange(len(library)), np.zeros(len(library))
    stretch = None
    for scene, row in zip(scenes, out, strict=True):
        for start, stop in library.tiles(len(scene)):
            plan = library.plan(stop - start, bounded=True, traced=False)
            if plan.bytes > MOST_BYTES:
                row[:] = [_scanned(library.only(model), scene) for model in range(len(library))]
                break
            if not stretch or stretch.plan is not plan:
                stretch = Stretch.reused(plan)
            stretch.load(library, scene, start, stop)
            if sketched:
                floors = library.sketch.floors(scene.descriptors[start:stop] - library.centre)
                order = floors.argsort()
            problem = library.models, library.weights, stretch.scene, stretch.work, stretch.frames, FREE
            solve(*problem, None, None, order, floors, np.full(k, np.inf), row)
    return out


def nearest(scenes: list[Chain], library: Library, k: int, sketched: bool) -> tuple[Indices, Wide]:
    """The `k` best models of each scene and their energies per node; the lower index wins a tie."""
    table = energies(scenes, library, k, sketched) / np.diff(library.models.starts)
    ranked = table.argmin(axis=1)[:, None] if k == 1 else table.argsort(axis=1, kind="stable")[:, :k].copy()
    return ranked, np.take_along_axis(table, ranked, axis=1)


def _scanned(library: Library, scene: Chain) -> float:
    """The energy of the library's only model, more slowly but in memory that does not grow with the scene."""
    return min(float(scan_scene(library, scene).energies.min()), float(library.dummy_costs().sum()))
