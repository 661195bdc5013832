"""Three views of a clip: its poses, its movement, and which of these occur together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gftmocap.features.clips import SAMPLES
from gftmocap.features.descriptors import angle_descriptors, distance_descriptors, inclinations
from gftmocap.motion import Array, Motion
from gftmocap.spectral import GraphLike, resolve_basis

_ENDS = ("head", "pelvis", "left_wrist", "right_wrist", "left_ankle", "right_ankle")

# The factors put each kind on about the scale of the joints' positions.
_SHAPES: dict[str, Callable[[Motion], Array]] = {
    "angles": lambda body: 0.6 * angle_descriptors(body),
    "distances": lambda body: 0.3 * distance_descriptors(body),
    "inclinations": lambda body: 0.5 * inclinations(body),
    "spans": lambda body: (
        0.3 * distance_descriptors(body.select([j for j in _ENDS if j in body.joints] or body.joints[:1]))
    ),
}
_LINEAR = ("fourier", "pca", "positions")

FEATURES = (*_LINEAR, *_SHAPES)
"""The names that `Views` takes."""

DEFAULT_FEATURES = ("fourier", "inclinations", "spans")
DEFAULT_GRAPH = "bilateral"

_STILL = 0.1  # trunk lengths, or these a second: a clip that moves less is not blown up to full size
_COVARIANCE_FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class Views:
    """Turns clips into descriptors.

    Attributes:
        joints: The clips' joints.
        features: Names from `FEATURES`. All describe the pose; the first also describes the movement.
        modes: (modes, joints): the weighted modes behind "fourier", "pca" or "positions".
    """

    joints: tuple[str, ...]
    features: tuple[str, ...]
    modes: Array

    def __post_init__(self) -> None:
        linear = set(self.features) & set(_LINEAR)
        if not self.features or not set(self.features) <= set(FEATURES) or len(linear) > 1:
            raise ValueError(
                f"features must be some of {', '.join(FEATURES)}, with at most one of the first three, "
                f"not {self.features!r}."
            )

    @classmethod
    def of(
        cls,
        joints: Sequence[str],
        features: Sequence[str] = DEFAULT_FEATURES,
        graph: GraphLike = DEFAULT_GRAPH,
        clips: Array | None = None,
    ) -> Views:
        """The views of these features. "fourier" uses the `graph`, and "pca" learns from the `clips`.

        A Fourier mode of frequency λ gets the weight √(λ + 0.2), and a principal one of variance v gets v^−¼.
        Both keep the large swings of whole limbs from drowning the finer modes.
        """
        modes = np.eye(len(joints))
        if "fourier" in features:
            basis = resolve_basis(graph, joints)
            columns = modes[[joints.index(joint) for joint in basis.joints]]
            modes = (basis.vectors * np.sqrt(basis.eigenvalues + 0.2)).T @ columns
        elif "pca" in features:
            if clips is None:
                raise ValueError('The "pca" features need clips to learn from.')
            poses = clips[:, :, 0, :-1] - clips[:, :, 0, :-1].mean(axis=(0, 1))
            variances, vectors = np.linalg.eigh(np.einsum("csjk,cslk->jl", poses, poses))
            weights = (variances + 0.01 * variances[-1] + 1e-12) ** -0.25
            modes = (vectors * weights).T[::-1]
        return cls(tuple(joints), tuple(features), modes / np.sqrt(np.mean(np.sum(modes**2, axis=1))))

    def pose(self, clips: Array) -> Array:
        """(clips, samples, dimensions): every feature of the pose, and last the travel's three."""
        poses = clips[:, :, 0, :-1]
        return np.concatenate(
            [*(self._values(name, poses) for name in self.features), _travel(clips)], axis=2
        )

    def movement(self, clips: Array) -> Array:
        """(clips, samples, dimensions): direction of movement, pose less the clip's mean, and travel.

        The first two are scaled by the clip's own range, so a timid and a sweeping performance agree.
        """
        values, directions = self._motion(clips)
        swing = _at_full_size(values - values.mean(axis=1, keepdims=True))
        return np.concatenate([directions, 0.6 * swing, _travel(clips)], axis=2)

    def rates(self, clips: Array) -> Array:
        """(clips, samples, dimensions): the first feature's velocity. Like `pose` it suits any length."""
        velocities = self._derived(clips)[1]
        return 0.6 * velocities / np.sqrt(_lengths(velocities) + 0.3)

    def covariance(self, clips: Array) -> Array:
        """(clips, dimensions): the matrix logarithm of the second moments of pose, direction and phase.

        It needs no alignment, so it holds where clips differ in their number of cycles or start mid-cycle.
        """
        values, directions = self._motion(clips)
        clock = np.column_stack([np.linspace(-0.5, 0.5, SAMPLES), np.full(SAMPLES, 0.3)])
        clocks = np.broadcast_to(clock, (len(clips), SAMPLES, 2))
        rows = np.concatenate([0.7 * values, 0.7 * directions, _travel(clips), clocks], axis=2) / SAMPLES**0.5
        # There are fewer samples than dimensions, so their Gram matrix is the cheaper one to solve.
        powers, mixtures = np.linalg.eigh(rows @ rows.transpose(0, 2, 1))
        powers = np.maximum(powers, 1e-12)
        gains = np.sqrt(np.log1p(powers / _COVARIANCE_FLOOR) / powers)
        roots = ((mixtures * gains[:, None]).transpose(0, 2, 1) @ rows).astype(np.float32)
        first, second = np.triu_indices(rows.shape[2])
        logarithms = (roots.transpose(0, 2, 1) @ roots).reshape(len(clips), -1)
        upper = logarithms.take(first * rows.shape[2] + second, axis=1)
        return np.asarray(upper * np.where(first == second, 1, 2**0.5))

    def _values(self, feature: str, poses: Array) -> Array:
        if feature in _LINEAR:
            return np.reshape(self.modes @ poses, (*poses.shape[:2], -1))
        body = Motion(poses.reshape(-1, len(self.joints), 3), self.joints, rate=1)
        return _SHAPES[feature](body).reshape(*poses.shape[:2], -1)

    def _derived(self, clips: Array) -> tuple[Array, Array]:
        """The first feature and its velocity."""
        poses, moment = clips[:, :, 0, :-1], 1e-3
        now, soon = (
            self._values(self.features[0], at) for at in (poses, poses + moment * clips[:, :, 1, :-1])
        )
        return now, (soon - now) / moment

    def _motion(self, clips: Array) -> tuple[Array, Array]:
        """The first feature, and its velocity with most of the speed taken out."""
        values, velocities = self._derived(clips)
        velocities = _at_full_size(velocities)
        return values, velocities / (_lengths(velocities) + 0.01) ** 0.7


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("csd,csd->cs", vectors, vectors))[..., None])


def _at_full_size(vectors: Array) -> Array:
    return np.asarray(vectors / (np.sqrt(np.mean(_lengths(vectors) ** 2, axis=1, keepdims=True)) + _STILL))


def _travel(clips: Array) -> Array:
    velocity = clips[:, :, 1, -1]
    return 0.3 * velocity / np.sqrt(_lengths(velocity) + 0.3)
