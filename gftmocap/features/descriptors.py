"""Descriptors of a pose, a row a frame: Çeliktutan's angles and distances, and graph Fourier coefficients."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from gftmocap.motion import Array, Motion
from gftmocap.preprocess import torso_basis
from gftmocap.skeleton import SIDES
from gftmocap.spectral import GraphLike, resolve_basis
from gftmocap.vectors import cross, unit

_TRIPLES = (
    ("head", "neck", "pelvis"),
    ("left_shoulder", "neck", "right_shoulder"),
    ("left_wrist", "pelvis", "right_wrist"),
    ("left_ankle", "pelvis", "right_ankle"),
    *(
        triple
        for side in SIDES
        for triple in (
            ("neck", f"{side}_shoulder", f"{side}_elbow"),
            (f"{side}_shoulder", f"{side}_elbow", f"{side}_wrist"),
            ("pelvis", f"{side}_hip", f"{side}_knee"),
            (f"{side}_hip", f"{side}_knee", f"{side}_ankle"),
            ("neck", "pelvis", f"{side}_wrist"),
        )
    ),
)


def angle_triples(joints: Iterable[str]) -> tuple[tuple[str, str, str], ...]:
    """Those of the paper's 14 (start, centre, end) triples that the joints allow: 5 on a lower body."""
    present = set(joints)
    return tuple(triple for triple in _TRIPLES if present.issuperset(triple))


def _bends(positions: Array, joints: tuple[str, ...]) -> tuple[Array, Array, Array]:
    """Each triple's first bone as a direction, the normal of its bend, and its inclination."""
    columns = [[joints.index(joint) for joint in triple] for triple in angle_triples(joints)]
    start, centre, end = (positions[:, own] for own in np.array(columns, dtype=int).reshape(-1, 3).T)
    inward, outward = unit(centre - start), unit(end - centre)
    normal = cross(inward, outward)
    sine = np.sqrt(np.einsum("ftk,ftk->ft", normal, normal))
    return inward, normal, np.arctan2(sine, np.einsum("ftk,ftk->ft", inward, outward))


def inclinations(motion: Motion) -> Array:
    """How far each of the `angle_triples` is bent from straight, in radians: (frames, triples)."""
    return _bends(motion.positions, motion.joints)[2]


def paper_angles(motion: Motion) -> Array:
    """The paper's (frames, 29) in radians: each triple's inclination and azimuth, then η.

    Inclination is 0 for a straight limb. Azimuth turns about the first bone from the torso's leftward axis;
    it jumps at ±π, and in a straight limb it is noise. η is the angle between the torso's forward axis and z,
    the sensor's axis.

    Args:
        motion: A body, usually from `prepare`.

    Examples:
        >>> squat = gm.features.prepare(gm.synthetic.exercise("squat"))
        >>> gm.features.paper_angles(squat).shape
        (76, 29)
    """
    basis = torso_basis(motion)
    inward, normal, inclination = _bends(motion.positions @ basis.transpose(0, 2, 1), motion.joints)
    azimuth = np.arctan2(-normal[..., 0], cross(normal, inward)[..., 0])
    pairs = np.stack([inclination, azimuth], axis=-1).reshape(motion.n_frames, -1)
    return np.column_stack([pairs, np.arccos(np.clip(basis[:, 2, 2], -1, 1))])


def angle_descriptors(motion: Motion) -> Array:
    """Angles that never jump and ignore the camera's heading: (frames, 4 · triples + 1).

    Each triple gives its inclination in radians and, for its azimuth, the normal of its plane in the torso
    basis, which shrinks to nothing as the limb straightens. Last comes the trunk's tilt from vertical.

    Args:
        motion: A body, usually from `prepare`.

    Examples:
        >>> squat = gm.features.prepare(gm.synthetic.exercise("squat"))
        >>> tilt = gm.features.angle_descriptors(squat)[:, -1]
        >>> round(np.degrees(tilt.max()))
        25
    """
    basis = torso_basis(motion)
    _, normal, inclination = _bends(motion.positions @ basis.transpose(0, 2, 1), motion.joints)
    triples = np.concatenate([inclination[..., None], normal], axis=-1).reshape(motion.n_frames, -1)
    return np.column_stack([triples, np.arccos(np.clip(basis[:, 1, 1], -1, 1))])


def distance_descriptors(motion: Motion) -> Array:
    """The distance of each pair of joints, times √2, in the order of `numpy.triu_indices`.

    The paper's 210 distances hold each pair twice. These 105 put any two poses equally far apart.

    Args:
        motion: A body, whose unit of length the distances have.

    Examples:
        >>> squat = gm.features.prepare(gm.synthetic.exercise("squat"))
        >>> gm.features.distance_descriptors(squat).shape
        (76, 105)
    """
    first, second = np.triu_indices(len(motion.joints), 1)
    axes = motion.positions.transpose(2, 0, 1)
    steps = axes[..., first] - axes[..., second]
    return np.asarray(np.sqrt(2 * np.einsum("kfp,kfp->fp", steps, steps)))


def fourier_descriptors(motion: Motion, graph: GraphLike = "bilateral", *, n_modes: int = 8) -> Array:
    """Each frame's coefficients of the `n_modes` smoothest modes, (frames, modes · 3).

    All the modes together would put poses exactly as far apart as their positions do.

    Args:
        motion: A body, usually from `prepare`.
        graph: A skeleton graph's name or file, a networkx graph or a `Basis`.
        n_modes: How many modes, from the lowest frequency up.

    Examples:
        >>> squat = gm.features.prepare(gm.synthetic.exercise("squat"))
        >>> gm.features.fourier_descriptors(squat, n_modes=4).shape
        (76, 12)
    """
    coefficients = resolve_basis(graph, motion).transform(motion)
    return np.reshape(coefficients[:, :n_modes], (motion.n_frames, -1))
