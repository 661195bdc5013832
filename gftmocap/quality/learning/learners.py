"""What the estimators learn from summaries. All of it is plain arrays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gftmocap.features.summaries import ROUGHNESS, VIEW_SIZES
from gftmocap.labels import Codes
from gftmocap.learning.ridge import Ridge
from gftmocap.learning.stored import checked
from gftmocap.motion import Array

_SIZE = sum(VIEW_SIZES)
_ENDS = np.cumsum(VIEW_SIZES)[:-1]
_LEAST_SCALE = 0.02

_MIXES = np.array([[0.75, 0, 0.25, 0], [0, 1, 0, 0], [0.4, 0.4, 0.2, 0], [0.3, 0.1, 0, 0.6]])
BY_RANGE, BY_EXTENT = 0, 1
_FAVOUR = 30.0
_RIDGE = 0.3
_NEIGHBOURS = 3
_HARDLY_MOVING = np.log(0.1)  # a range of about 5°
_NOVELTY_MIX = np.array([0.85, 0.15, 0, 0])


@dataclass(frozen=True, eq=False)
class Space:
    """Training examples on a common scale, on which no single wild value can rule a distance.

    Attributes:
        centre, scale: (features,), which turn a summary into the argument of tanh.
        examples: (examples × sides, features), so scaled.
        widths: (views,), the mean squared distance between examples in each view.
    """

    centre: Array
    scale: Array
    examples: Array
    widths: Array

    @classmethod
    def of(cls, views: Array, *, reach: float) -> Space:
        """From (examples, sides, features). Values flatten out at `reach` mean deviations."""
        rows = views.reshape(-1, _SIZE).astype(np.float64)
        centre = np.median(rows, axis=0)
        scale = reach * np.hypot(np.abs(rows - centre).mean(axis=0), _LEAST_SCALE)
        examples = np.tanh((rows - centre) / scale).astype(np.float32).astype(np.float64)
        widths = [2 * view.var(axis=0).sum() + 1e-3 for view in np.split(examples, _ENDS, axis=1)]
        return cls(centre, scale, examples, np.array(widths))

    def distances(self, views: Array | None = None) -> Array:
        """(views, motions × sides, examples × sides): squared distances in widths, by default its own."""
        rows = (
            self.examples if views is None else np.tanh((views.reshape(-1, _SIZE) - self.centre) / self.scale)
        )
        pairs = zip(np.split(rows, _ENDS, axis=1), np.split(self.examples, _ENDS, axis=1), strict=True)
        squares = np.array(
            [(a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T for a, b in pairs]
        )
        scaled: Array = np.maximum(squares, 0) / self.widths[:, None, None]
        return scaled

    def to_state(self) -> dict[str, Any]:
        """The arrays to store."""
        return vars(self) | {"examples": self.examples.astype(np.float32)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Space:
        """Check and rebuild."""
        shapes = {
            "centre": (_SIZE,),
            "scale": (_SIZE,),
            "examples": (None, _SIZE),
            "widths": (len(VIEW_SIZES),),
        }
        space = cls(**{key: checked(state[key], "f", *shape) for key, shape in shapes.items()})
        if min(space.scale.min(), space.widths.min()) < 1e-6:
            raise ValueError("a scale is not positive")
        return space


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Kernel ridge regression with a Gaussian kernel on each view.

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
        space, sides = Space.of(views, reach=2.5), views.shape[1]
        kernels = np.exp(-space.distances() / 2)
        wanted, folds = np.repeat(targets, sides)[:, None], np.repeat(subjects, sides)
        duals, held_out = np.empty((2, len(_MIXES), len(wanted)))
        for index, mix in enumerate(_MIXES):
            kernel = np.tensordot(mix, kernels, 1) + 1  # the constant gives an intercept
            ridge = Ridge(kernel, wanted, _RIDGE * kernel, np.repeat(weights, sides))
            duals[index], held_out[index] = ridge.coefficients[:, 0], ridge.held_out(folds)[:, 0]
        held_out = held_out.reshape(len(_MIXES), -1, sides).mean(axis=2)
        errors = (held_out - targets) ** 2 @ weights + 1e-12
        # The likelihood of each blend, if every subject were one observation.
        trust = (errors.min() / errors) ** (len(set(subjects)) / 2)
        trust[favourite] *= _FAVOUR
        trust /= trust.sum()
        model = cls(space, _MIXES.T * trust @ duals, float(trust @ duals.sum(axis=1)))
        return model, trust @ held_out

    def predict(self, views: Array) -> Array:
        """A value for each of (motions, sides, features)."""
        values = np.einsum("vme,ve->m", np.exp(-self.space.distances(views) / 2), self.duals) + self.intercept
        mean: Array = values.reshape(len(views), -1).mean(axis=1)
        return mean

    def to_state(self) -> dict[str, Any]:
        """The arrays to store."""
        return vars(self) | {"space": self.space.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> KernelRidge:
        """Check and rebuild."""
        space = Space.from_state(state["space"])
        duals = checked(state["duals"], "f", len(VIEW_SIZES), len(space.examples))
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
        distances = _novel_distances(space, views)
        distances[subjects[:, None] == np.repeat(subjects, views.shape[1])] = np.nan
        return cls(space, max(float(np.quantile(_nearest(distances), 0.9)), 1e-3))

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
    floor = np.full(_SIZE, -np.inf)
    floor[: ROUGHNESS.start] = np.minimum(space.centre[: ROUGHNESS.start], _HARDLY_MOVING)
    floor[ROUGHNESS] = space.centre[ROUGHNESS]
    examples = np.maximum(space.examples, np.tanh((floor - space.centre) / space.scale))
    distances = replace(space, examples=examples).distances(np.maximum(views[:, 0], floor))
    return np.tensordot(_NOVELTY_MIX, distances, 1)


def _nearest(distances: Array) -> Array:
    mean: Array = np.nanmean(np.sort(distances, axis=1)[:, :_NEIGHBOURS], axis=1)
    return mean
