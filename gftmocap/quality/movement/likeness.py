"""Is it the same exercise? The answer needs no splitting and no alignment."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gftmocap.features.directions import TWINS, mirrored
from gftmocap.learning.batches import batches
from gftmocap.motion import Array
from gftmocap.preprocess.standard_body import ARMS, LENGTHS, REST, SHANKS, THIGHS
from gftmocap.vectors import dot, unit

# Arms swing far and as people like, the trunk moves little and to a purpose, and heads are badly tracked.
_SCALES = np.sqrt(LENGTHS) * [1.5, 0.45, 1.5, 1.5, 0.5, 0.5, 0.5, 0.5, 1, 1, 1, 1]
_LIMBS = ARMS + THIGHS + SHANKS
_UPPER = np.triu_indices(REST.size)
_TWICE_OFF_DIAGONAL = np.where(np.equal(*_UPPER), 1, np.sqrt(2))
_ENDS = np.cumsum([len(_UPPER[0]), REST.size])
SIGNATURE_SIZE = int(_ENDS[-1]) + len(REST)

_POSE_WEIGHT = 0.3
LEAST_FOR_ONE, _LEAST_FOR_MANY, _DOUBTED_FOR_ONE = 0.2, 0.36, 0.45
_REFUSED_SHARE, _DOUBTED_SHARE = 0.45, 0.65  # of the examples' likeness to each other


def signatures(paths: Iterable[Array]) -> Array:
    """(paths, 2, SIGNATURE_SIZE): what tells each path's exercise, as done and on the other side."""
    return np.array([_both_sides(path) for path in paths])


def _both_sides(directions: Array) -> Array:
    """Which segments move together and which way, the mean pose, and how much each segment moves.

    The first is the square root of the velocities' second moments. Each frame counts by the distance moved
    in it, so that neither speed nor pauses do, and the root gives the lesser movements a say.
    """
    steps = (np.diff(directions, axis=0) * _SCALES[:, None]).reshape(-1, REST.size)
    values, vectors = np.linalg.eigh(steps.T / (np.sqrt(dot(steps, steps)) + 1e-9) @ steps)
    factor = (vectors * np.maximum(values, 0) ** 0.25).T.reshape(-1, *REST.shape)
    factors = np.array([factor, mirrored(factor)]).reshape(2, REST.size, REST.size)
    patterns = unit((factors.swapaxes(1, 2) @ factors)[:, *_UPPER] * _TWICE_OFF_DIAGONAL)
    pose, extents = directions.mean(axis=0), np.sqrt(LENGTHS * directions.var(axis=0).sum(axis=-1))
    return np.hstack([patterns, [pose.ravel(), mirrored(pose).ravel()], [extents, extents[TWINS]]])


def checked_signatures(stored: Array) -> Array:
    """Signatures from a file, if their values are possible."""
    if np.abs(stored).max() > 1.01 or stored[..., _ENDS[-1] :].min() < 0:
        raise ValueError("expected signatures from -1 to 1, whose extents are not negative")
    return stored.astype(np.float32)


def likeness(these: Array, those: Array) -> Array:
    """(these, those), from `signatures`: 1 for the same movement, and about 0 for nothing in common.

    It is the cosine of the patterns of movement, less the distance between the mean poses of the segments
    that both move, on the side that fits better. Range, speed and order do not count.
    """
    ours, theirs = (np.split(rows, _ENDS, axis=-1) for rows in (these, those[:, 0]))
    (pattern, pose, extents), (other_pattern, other_pose, other_extents) = ours, theirs

    def moments(pose: Array, extents: Array) -> tuple[Array, Array]:
        """The weighted directions, and their weighted squares."""
        weighted = pose * np.repeat(extents, 3, axis=-1)
        return weighted, (weighted * pose).reshape(*extents.shape, 3).sum(axis=-1)

    (a, aa), (b, bb) = moments(pose, extents), moments(other_pose, other_extents)
    squares = (aa @ other_extents.T + extents @ bb.T - 2 * a @ b.T) / (extents @ other_extents.T + 1e-12)
    table: Array = pattern @ other_pattern.T - _POSE_WEIGHT * np.sqrt(np.maximum(squares, 0))
    return np.asarray(table.max(axis=1))


def usual_extents(examples: Array) -> Array:
    """How much each segment or its twin typically moves in some signatures."""
    return _either_side(np.median(examples[:, 0, _ENDS[-1] :], axis=0))


def _either_side(extents: Array) -> Array:
    return np.maximum(extents, extents[..., TWINS])


def effort(signed: Array, usual: Array) -> Array:
    """How far signatures (…, 2, size) move what the exercise moves, as a share of its `usual_extents`."""
    return np.asarray(_either_side(signed[..., 0, _ENDS[-1] :]) @ usual**2 / ((usual**3).sum() + 1e-12))


def hardly_tried(signature: Array, usual: Array) -> bool:
    """Whether what the exercise moves stays nearly still, and nothing else moves in its place.

    That is a poor attempt, such as a shrug for an arm lift, however unlike the examples it is.
    """
    ours = _either_side(signature[0, _ENDS[-1] :])
    reach, limbs, instead = (
        np.linalg.norm(extents) for extents in (usual, ours[_LIMBS], np.maximum(ours - 1.5 * usual, 0))
    )
    return bool(effort(signature, usual) < 0.3 and limbs < 0.3 * reach and instead < 0.12 * reach)


class Bars(NamedTuple):
    """The mean likeness to an exercise's examples under which a recording is refused, or is in doubt."""

    refused: float
    doubted: float

    @classmethod
    def of(cls, examples: Array, groups: NDArray[np.intp]) -> Bars:
        """The bars rise with the number of `groups` among the examples, and with how well they agree.

        They stop short of the agreement of one person's recordings, since nobody else would reach that.
        """
        return cls.among(np.vstack([likeness(part, examples) for part in batches(examples)]), groups)

    @classmethod
    def among(cls, table: Array, groups: NDArray[np.intp]) -> Bars:
        """The same, from the examples' likenesses to each other."""
        apart, trust = groups[:, None] != groups, 1 - 1 / len(set(groups))
        agreement = np.median(table.mean(axis=1, where=apart)) if trust else 0.0
        refused = min(_REFUSED_SHARE * agreement, _LEAST_FOR_MANY)
        return cls(
            float(trust * refused + (1 - trust) * LEAST_FOR_ONE),
            float(trust * _DOUBTED_SHARE * agreement + (1 - trust) * _DOUBTED_FOR_ONE),
        )


def another_exercise(name: str, found: float, least: float) -> str:
    """The refusal of a recording whose likeness is too low."""
    return (
        f"{name}: gets no score, as it looks like another exercise (its likeness to the examples is "
        f"{max(found, 0):.2f}, under {least:.2f}). Check that the files belong together."
    )
