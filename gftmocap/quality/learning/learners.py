"""What the estimators learn from summaries. All of it is plain arrays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from gftmocap.features.summaries import ROUGHNESS, VIEW_SIZES
from gftmocap.labels import Codes
from gftmocap.learning.batches import batches
from gftmocap.learning.ridge import Ridge
from gftmocap.learning.stored import checked
from gftmocap.motion import Array

_EDGES = np.cumsum([0, *VIEW_SIZES])
_LEAST_SCALE = 0.02

_MIXES = np.array([[0.5, 0, 0.5, 0, 0], [0, 0.8, 0, 0.1, 0.1], [0.4, 0.4, 0.2, 0, 0], [0.3, 0.1, 0, 0.6, 0]])
BY_RANGE, BY_EXTENT = 0, 1
_FAVOUR = 30.0
_RIDGE = 0.3
_LANDMARKS = 500  # the most examples that carry a coefficient
_NEIGHBOURS = 3
_HARDLY_MOVING = np.log(0.1)  # a range of about 5°
_NOVELTY_MIX = np.array([0.85, 0.15])


@dataclass(frozen=True, eq=False)
class Space:
    """Training examples on a common scale, on which no single wild value can rule a distance.

    Attributes:
        centre, scale: (features,), which turn a summary into the argument of tanh.
        examples: (examples × sides, features), so scaled, in single precision.
        widths: (views,), the mean squared distance between examples in each view. Older models have
            only the first few views.
    """

    centre: Array
    scale: Array
    examples: Array
    widths: Array

    @classmethod
    def of(cls, views: Array, *, reach: float) -> Space:
        """From (examples, sides, features). Values flatten out at `reach` mean deviations."""
        rows = views.reshape(-1, _EDGES[-1])
        centre = np.median(rows, axis=0)
        scale = reach * np.hypot(np.abs(rows - centre).mean(axis=0), _LEAST_SCALE)
        examples = np.tanh((rows - centre) / scale).astype(np.float32, copy=False)
        widths = 2 * np.add.reduceat(examples.var(axis=0), _EDGES[:-1]) + 1e-3
        return cls(centre.astype(float), scale.astype(float), examples, widths.astype(float))

    def scaled(self, views: Array) -> Array:
        """(motions × sides, features), as the `examples` are."""
        return np.tanh((views.reshape(-1, _EDGES[-1])[:, : len(self.centre)] - self.centre) / self.scale)

    def distances(self, rows: Array, view: int) -> Array:
        """(rows, examples × sides): the squared distances of `scaled` rows in one view, in its width."""
        a, b = (both[:, _EDGES[view] : _EDGES[view + 1]].astype(np.float64) for both in (rows, self.examples))
        squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
        return np.asarray(np.maximum(squares, 0) / self.widths[view])

    def kernel(self, rows: Array, view: int) -> Array:
        """The Gaussian of the `distances`."""
        return np.exp(-self.distances(rows, view) / 2)

    def to_state(self) -> dict[str, Any]:
        """The arrays to store."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Space:
        """Check and rebuild."""
        widths = checked(state["widths"], "f", None)
        if not len(_NOVELTY_MIX) <= len(widths) <= len(VIEW_SIZES):
            raise ValueError(f"expected up to {len(VIEW_SIZES)} views")
        size = _EDGES[len(widths)]
        centre, scale = (checked(state[key], "f", size) for key in ("centre", "scale"))
        if min(scale.min(), widths.min()) < 1e-6:
            raise ValueError("a scale is not positive")
        return cls(centre, scale, checked(state["examples"], "f", None, size).astype(np.float32), widths)


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Kernel ridge regression with a Gaussian kernel on each view, averaged over both motions' sides.

    Four blends of the views are fitted, and averaged by how well each predicts left-out subjects. Few
    subjects say little about that, so one blend starts as the favourite.
    """

    space: Space
    duals: Array
    intercept: float

    @classmethod
    def fit(
        cls, views: Array, targets: Array, subjects: Codes, weights: Array, favourite: int
    ) -> tuple[KernelRidge, Array]:
        """The model, and each example's prediction by a model that has not seen its subject."""
        space, (count, sides) = Space.of(views, reach=2.5), views.shape[:2]
        own = space.examples.reshape(views.shape)
        landmarks = np.linspace(0, count - 1, min(count, _LANDMARKS)).round().astype(int)
        space = replace(space, examples=np.concatenate(own[landmarks]))
        kernels = np.empty((len(VIEW_SIZES), count, len(landmarks)))
        for view, rows in product(range(len(kernels)), batches(np.arange(count))):
            kernel = np.mean([space.kernel(own[rows, side], view) for side in range(sides)], axis=0)
            kernels[view, rows] = kernel.reshape(len(kernel), -1, sides).mean(axis=2)

        def fitted(mix: Array) -> tuple[Array, Array]:
            kernel = np.tensordot(mix, kernels, 1) + 1  # the constant gives an intercept
            ridge = Ridge(kernel, targets[:, None], _RIDGE / sides * kernel[landmarks], weights)
            return ridge.coefficients[:, 0], ridge.held_out(subjects)[:, 0]

        duals, held_out = (np.array(part) for part in zip(*map(fitted, _MIXES), strict=True))
        errors = (held_out - targets) ** 2 @ weights + 1e-12
        # The likelihood of each blend, if every subject were one observation.
        trust = (errors.min() / errors) ** (len(set(subjects)) / 2)
        trust[favourite] *= _FAVOUR
        trust /= trust.sum()
        by_view = np.repeat(_MIXES.T * trust @ duals / sides, sides, axis=1)
        return cls(space, by_view, float(trust @ duals.sum(axis=1))), trust @ held_out

    def predict(self, views: Array) -> Array:
        """A value for each of (motions, sides, features)."""
        rows = self.space.scaled(views)
        values = sum(self.space.kernel(rows, view) @ duals for view, duals in enumerate(self.duals))
        return np.asarray(np.reshape(values, (len(views), -1)).mean(axis=1) + self.intercept)

    def to_state(self) -> dict[str, Any]:
        """The arrays to store."""
        return vars(self) | {"space": self.space.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> KernelRidge:
        """Check and rebuild."""
        space = Space.from_state(state["space"])
        duals = checked(state["duals"], "f", len(space.widths), len(space.examples))
        return cls(space, duals, float(checked(state["intercept"], "f")))


@dataclass(frozen=True, eq=False)
class Novelty:
    """How far a motion is from the nearest correct examples; a tenth of unseen subjects lie beyond 1."""

    space: Space
    usual: float

    @classmethod
    def fit(cls, views: Array, subjects: Codes) -> Novelty:
        """Learn from correct examples, of at least two `subjects`."""
        space = Space.of(views, reach=7.5)
        owners, nearest = np.repeat(subjects, views.shape[1]), []
        for rows in batches(np.arange(len(views))):
            distances = _novel_distances(space, views[rows])
            nearest.append(_nearest(np.where(subjects[rows, None] == owners, np.nan, distances)))
        return cls(space, max(float(np.quantile(np.concatenate(nearest), 0.9)), 1e-3))

    def predict(self, views: Array) -> Array:
        """A value for each of (motions, sides, features)."""
        return _nearest(_novel_distances(self.space, views)) / self.usual

    def to_state(self) -> dict[str, Any]:
        """The arrays to store."""
        return vars(self) | {"space": self.space.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Novelty:
        """Check and rebuild."""
        return cls(Space.from_state(state["space"]), max(float(checked(state["usual"], "f")), 1e-3))


def _novel_distances(space: Space, views: Array) -> Array:
    """(motions, examples × sides). To be smoother, or stiller in what hardly moves, is no novelty."""
    floor = np.full(len(space.centre), -np.inf)
    floor[: ROUGHNESS.start] = np.minimum(space.centre[: ROUGHNESS.start], _HARDLY_MOVING)
    floor[ROUGHNESS] = space.centre[ROUGHNESS]
    least = np.tanh((floor - space.centre) / space.scale).astype(np.float32)
    floored, rows = replace(space, examples=np.maximum(space.examples, least)), space.scaled(views[:, 0])
    parts = (
        share * floored.distances(np.maximum(rows, least), view) for view, share in enumerate(_NOVELTY_MIX)
    )
    return np.asarray(sum(parts))


def _nearest(distances: Array) -> Array:
    mean: Array = np.nanmean(np.sort(distances, axis=1)[:, :_NEIGHBOURS], axis=1)
    return mean
