"""Views of a clip: its poses, its movement, and which of these occur together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.clips import SAMPLES, mirror_clips
from gftmocap.features.descriptors import angle_descriptors, distance_descriptors, inclinations
from gftmocap.features.hands import without_hands
from gftmocap.motion import Array, Motion
from gftmocap.spectral import GraphLike, resolve_basis
from gftmocap.vectors import length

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

DEFAULT_FEATURES = ("fourier", "spans")
DEFAULT_GRAPH = "bilateral"

_STILL = 0.1  # trunk lengths, or these a second: a clip that moves less is not blown up to full size
_FLOOR = 0.02  # a second moment below this is noise
_CLOCK = np.column_stack([np.linspace(-0.5, 0.5, SAMPLES), np.full(SAMPLES, 0.3)])


@dataclass(frozen=True, eq=False)
class Views:
    """Turns clips into descriptors.

    Attributes:
        joints: The clips' joints.
        features: Names from `FEATURES`. All describe the pose; the first also describes the movement.
        modes: (modes, joints without hands): the weighted modes behind "fourier", "pca" or "positions".
        limbs: Whether each limb has a covariance of its own.
    """

    joints: tuple[str, ...]
    features: tuple[str, ...]
    modes: Array
    limbs: bool = True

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
        *,
        limbs: bool = True,
    ) -> Views:
        """The views of these features. "fourier" uses the `graph`, and "pca" learns from the `clips`.

        A Fourier mode of frequency λ gets the weight √(λ + 0.2), and a principal one of variance v gets v^−¼.
        Both keep the large swings of whole limbs from drowning the finer modes.
        """
        body = without_hands(joints)
        modes = np.eye(len(body))
        if "fourier" in features:
            basis = resolve_basis(graph, body)
            columns = modes[[body.index(joint) for joint in basis.joints]]
            modes = (basis.vectors * np.sqrt(basis.eigenvalues + 0.2)).T @ columns
        elif "pca" in features:
            if clips is None:
                raise ValueError('The "pca" features need clips to learn from.')
            # With their mirror images, so that a pair of clips is as far apart in a mirror.
            poses = np.concatenate([clips, mirror_clips(clips, joints)])[:, :, 0, : len(body)]
            poses = poses - poses.mean(axis=(0, 1))
            variances, vectors = np.linalg.eigh(np.einsum("csjk,cslk->jl", poses, poses))
            weights = (variances + 0.01 * variances[-1] + 1e-12) ** -0.25
            modes = (vectors * weights).T[::-1]
        return cls(tuple(joints), tuple(features), modes / np.sqrt(np.mean(np.sum(modes**2, axis=1))), limbs)

    def pose(self, clips: Array) -> Array:
        """(clips, samples, dimensions): every feature of the pose, and last the travel's three."""
        poses = clips[:, :, 0, : self.modes.shape[1]]
        return np.concatenate([*(self._values(name, poses) for name in self.features), travel(clips)], axis=2)

    def movement(self, clips: Array) -> Array:
        """(clips, samples, dimensions): direction of movement, pose less the clip's mean, and travel.

        The first two are scaled by the clip's own range, so a timid and a sweeping performance agree.
        """
        values, velocities = self.with_velocity(self.features[0], clips)
        swing = at_full_size(values - values.mean(axis=1, keepdims=True))
        return np.concatenate([directions(velocities), 0.6 * swing, travel(clips)], axis=2)

    def rates(self, clips: Array) -> Array:
        """(clips, samples, dimensions): the first feature's velocity. Like `pose` it suits any length."""
        velocities = self.with_velocity(self.features[0], clips)[1]
        return 0.6 * velocities / np.sqrt(lengths(velocities) + 0.3)

    def covariance(self, clips: Array) -> NDArray[np.float32]:
        """(clips, dimensions): the `log_covariance` of the first feature and the travel."""
        return log_covariance(*self.with_velocity(self.features[0], clips), travel(clips))

    def with_velocity(self, feature: str, clips: Array) -> tuple[Array, Array]:
        """A feature and its velocity, each (clips, samples, dimensions)."""
        poses, velocities = np.moveaxis(clips[:, :, :, : self.modes.shape[1]], 2, 0)
        now, moment = self._values(feature, poses), 1e-3
        if feature in _LINEAR:
            return now, self._values(feature, velocities)
        return now, (self._values(feature, poses + moment * velocities) - now) / moment

    def _values(self, feature: str, poses: Array) -> Array:
        if feature in _LINEAR:
            return np.reshape(self.modes @ poses, (*poses.shape[:2], -1))
        joints = self.joints[: self.modes.shape[1]]
        body = Motion(poses.reshape(-1, len(joints), 3), joints, rate=1)
        return _SHAPES[feature](body).reshape(*poses.shape[:2], -1)


def log_covariance(values: Array, velocities: Array, *more: Array) -> NDArray[np.float32]:
    """The matrix logarithm of the second moments of values, their `directions`, more channels and the phase.

    It needs no alignment, so it holds where clips differ in their number of cycles or start mid-cycle. The
    arguments are (clips, samples, channels). The result is (clips, dimensions), whose rows are as far apart
    as the matrices are by the Frobenius norm.
    """
    clock = np.broadcast_to(_CLOCK, (len(values), *_CLOCK.shape))
    rows = np.dstack([0.7 * values, 0.7 * directions(velocities), *more, clock]) / np.sqrt(SAMPLES * _FLOOR)
    size = rows.shape[2]
    if size > SAMPLES:  # then the samples' Gram matrix is the smaller one to solve
        powers, mixtures = np.linalg.eigh(rows @ rows.transpose(0, 2, 1))
        axes = rows.transpose(0, 2, 1) @ mixtures / np.sqrt(np.maximum(powers, 1e-9))[:, None]
    else:
        powers, axes = np.linalg.eigh(rows.transpose(0, 2, 1) @ rows)
    roots = (axes * np.sqrt(np.log1p(np.maximum(powers, 0)))[:, None]).astype(np.float32)
    first, second = np.triu_indices(size)
    upper = (roots @ roots.transpose(0, 2, 1)).reshape(len(rows), -1).take(first * size + second, axis=1)
    return np.asarray(upper * np.where(first == second, 1, 2**0.5).astype(np.float32))


def lengths(vectors: Array) -> Array:
    """The lengths along the last axis, which stays."""
    return length(vectors)[..., None]


def at_full_size(vectors: Array) -> Array:
    """Each clip's vectors (clips, samples, dimensions) over their root mean square length."""
    return np.asarray(vectors / (np.sqrt(np.mean(lengths(vectors) ** 2, axis=1, keepdims=True)) + _STILL))


def directions(velocities: Array) -> Array:
    """Velocities (clips, samples, dimensions) with most of the speed taken out."""
    velocities = at_full_size(velocities)
    return np.asarray(velocities / (lengths(velocities) + 0.01) ** 0.7)


def travel(clips: Array) -> Array:
    """(clips, samples, 3): the pelvis's velocity, with about the root of its speed."""
    velocity = clips[:, :, 1, -1]
    return 0.3 * velocity / np.sqrt(lengths(velocity) + 0.3)
