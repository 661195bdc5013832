"""The matcher's public face."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.matching import search
from gftmocap.matching.alignment import Match, align
from gftmocap.matching.chain import LARGEST, Chain
from gftmocap.matching.layout import Library, check_alike
from gftmocap.matching.scanning import Scan, Stream, scan_scene
from gftmocap.matching.spreading import over_scenes
from gftmocap.matching.tables import Indices, Wide

WIDEST_WINDOW = 64
_WORTH_A_SKETCH = 200  # pairs


@dataclass(frozen=True, kw_only=True)
class TripletMatcher:
    """Exact matching of a model chain into a scene chain (Çeliktutan et al. 2013).

    Model node `i` gets a scene frame `x[i]` or the dummy, so as to minimise the energy

        E = Σ ‖f[i] − g[x[i]]‖ + Σ over three successive nodes (time_weight · Dt + shape_weight · Dg)

    `f` and `g` are the descriptors. `Dt` sums the differences between the durations of the two steps in the
    model and in the scene. `Dg` sums, over joints, the distance between the interior angles of the triangles
    that the joint traces in each. The match may start and end anywhere in the scene. Energies and costs are
    in the descriptors' unit.

    Çeliktutan, Akgül, Wolf and Sankur (2013), "Graph-based analysis of physical exercise actions".

    Attributes:
        window: Successive nodes land 1 to `window` frames apart.
        time_weight: Cost per unit of time by which a step is stretched or squeezed.
        shape_weight: Cost per radian by which a joint's triangle is deformed.
        dummy_cost: Cost of leaving a node unmatched, in place of its distance; `inf` forbids it.
        gap_cost: Cost of a triplet that holds a dummy, in place of its time and shape terms.

    Examples:
        >>> scene = gm.features.to_chain(gm.synthetic.walk())
        >>> model = scene.take([30, 33, 35, 39])
        >>> found = gm.TripletMatcher().match(model, scene)
        >>> found.energy, found.assignment.tolist()
        (0.0, [30, 33, 35, 39])
    """

    window: int = 4
    time_weight: float = 1.0
    shape_weight: float = 0.05
    dummy_cost: float = math.inf
    gap_cost: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.window, Integral) or not 1 <= self.window <= WIDEST_WINDOW:
            raise MotionError(
                f"window must be a whole number from 1 to {WIDEST_WINDOW}, not {self.window!r}."
            )
        for name in "time_weight", "shape_weight", "dummy_cost", "gap_cost":
            value, may_forbid = getattr(self, name), name.endswith("cost")
            if not (0 <= value <= LARGEST or (may_forbid and value == math.inf)):
                raise MotionError(
                    f"{name} must be from 0 to {LARGEST:g}{', or inf' * may_forbid}, not {value!r}."
                )

    def match(self, model: Chain, scene: Chain, *, anchored: bool = False) -> Match:
        """The least energy and its assignment.

        Args:
            model: The chain to place.
            scene: The chain to place it in, with the same dimensions and joints.
            anchored: The first and last nodes must land on the scene's first and last frames.
        """
        return align(self._library([model], [scene]), model, scene, anchored=bool(anchored))

    def pairwise(
        self, models: Iterable[Chain], scenes: Iterable[Chain], *, threads: int | None = None
    ) -> Wide:
        """The least energies, (models, scenes).

        Args:
            models: Any number, of any lengths.
            scenes: Likewise.
            threads: For large jobs; by default `NUMBA_NUM_THREADS`, `OMP_NUM_THREADS` or every core.
                A Dask cluster that is joblib's active backend takes their place. The result is the same.
        """
        models, scenes = list(models), list(scenes)
        if not models:
            return np.empty((0, len(scenes)))
        return np.vstack(
            over_scenes(search.energies, scenes, self._library(models, scenes), threads=threads)
        ).T

    def nearest(
        self,
        models: Iterable[Chain],
        scenes: Iterable[Chain],
        *,
        k: int | None = None,
        threads: int | None = None,
    ) -> tuple[Indices, Wide]:
        """For each scene, the model with the least energy per node: its index, and that energy per node.

        The answers are those of `pairwise`, but most pairs are ruled out by lower bounds. The lower index
        wins a tie, also where no model fits and the energy is `inf`.

        Args:
            models: One or more.
            scenes: Any number.
            k: Give the `k` best in order, as (scenes, k) arrays.
            threads: As in `pairwise`.
        """
        models, scenes = list(models), list(scenes)
        count = 1 if k is None else k
        if not isinstance(count, Integral) or not 1 <= count <= len(models):
            raise MotionError(f"Cannot choose the {count!r} nearest of {len(models)} models.")
        library = self._library(models, scenes)
        worthwhile = len(models) > max(2 * count, 8) and len(models) * len(scenes) >= _WORTH_A_SKETCH
        parts = over_scenes(search.nearest, scenes, library, int(count), worthwhile, threads=threads)
        indices, energies = (np.vstack(columns) for columns in zip(*parts, strict=True))
        return (indices[:, 0], energies[:, 0]) if k is None else (indices, energies)

    def scan(self, model: Chain, scene: Chain) -> Scan:
        """The best match that ends at each frame of a long scene, in linear time. See `Scan.occurrences`."""
        return scan_scene(self._library([model], [scene]), scene)

    def stream(self, model: Chain) -> Stream:
        """A matcher for live frames. See `Stream.push`."""
        return Stream(self._library([model], []), model)

    def _library(self, models: list[Chain], scenes: list[Chain]) -> Library:
        check_alike(models, scenes, joints=self.shape_weight > 0)
        costs = self.time_weight, self.shape_weight, self.dummy_cost, self.gap_cost
        return Library.of(models, int(self.window), *map(float, costs))
