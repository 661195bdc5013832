"""A whole exercise as fixed-length vectors. It needs no splitting and no reference."""

from __future__ import annotations

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.directions import TWINS, emphasis, mirrored, stick_figure, trunk_angles
from gftmocap.features.performance import RATE, Performance
from gftmocap.motion import Array
from gftmocap.preprocess import mirroring, sample_at
from gftmocap.preprocess.standard_body import LENGTHS, REST
from gftmocap.skeleton import STANDARD_JOINTS
from gftmocap.spectral import GraphLike, resolve_basis
from gftmocap.vectors import degrees_between, length, unit

_CHANNELS, _INSTANTS = 157, 11
VIEW_SIZES = (4 * _CHANNELS, 4 * _CHANNELS, _INSTANTS * REST.size, len(REST), 5)
"""The lengths of the views: how much things move, where they get to, in what order, shake and pace."""
ROUGHNESS = slice(3 * _CHANNELS, 4 * _CHANNELS)

_QUANTILES = np.array([0.03, 0.25, 0.5, 0.75, 0.97])
_ONE_OF_EACH_PAIR = [0, 1, 2, 3, 4, 5, 8, 9]


def figure_modes(graph: GraphLike) -> Array:
    """A graph's modes as rows on the 15 standard joints. One with fewer joints leaves rows of zeros."""
    basis = resolve_basis(graph)
    if foreign := [joint for joint in basis.joints if joint not in STANDARD_JOINTS]:
        raise MotionError(
            f"{basis.name}: exercises are judged on standard joints, not on {', '.join(foreign)}."
        )
    modes = np.zeros((len(STANDARD_JOINTS),) * 2)
    modes[: len(basis.joints), [STANDARD_JOINTS.index(joint) for joint in basis.joints]] = basis.vectors.T
    return modes


def channels(pose: Array, positions: Array, modes: Array) -> Array:
    """(…, channels): directions, joint angles, asymmetry, coefficients of `modes`, positions."""
    bends = degrees_between(pose[..., 4::2, :], pose[..., 5::2, :])
    angles = np.concatenate([bends, degrees_between(pose, REST), trunk_angles(pose)], axis=-1)
    asymmetry = length(pose - mirrored(pose))[..., _ONE_OF_EACH_PAIR]
    parts = pose, np.radians(angles), asymmetry, modes @ stick_figure(pose), positions
    return np.concatenate([part.reshape(*pose.shape[:-2], -1) for part in parts], axis=-1)


def summarise(performance: Performance, modes: Array) -> Array:
    """The views of `VIEW_SIZES` end to end: a row for the performance, and one for its mirror image."""
    pose, positions = performance.directions, performance.positions
    poses = np.stack([pose, mirrored(pose)], axis=1)
    values = channels(poses, np.stack([positions, mirroring.mirrored(positions, STANDARD_JOINTS)], 1), modes)

    low, lower, median, upper, high = _quantiles(values)
    velocity = np.diff(values, axis=0) * RATE
    roughness = np.abs(np.diff(velocity, axis=0)).mean(axis=0) * RATE / (np.abs(velocity).mean(axis=0) + 1e-3)
    ranges = np.log(np.hstack([high - low, upper - lower, values.std(axis=0), roughness]) + 0.01)
    path = unit(sample_at(poses, performance.paced(emphasis(performance.movement), _INSTANTS)))
    path = (path - path.mean(axis=0)).swapaxes(0, 1).reshape(2, -1)
    shake, pace = np.log(_quantiles(performance.shake)[2] + 1), _pace(performance)
    return np.hstack([ranges, low, median, high, upper - lower, path, [shake, shake[TWINS]], [pace, pace]])


def _quantiles(values: Array) -> Array:
    return sample_at(np.sort(values, axis=0), _QUANTILES * (len(values) - 1))


def _pace(performance: Performance) -> Array:
    """The logarithms of the duration, of the way moved, and of the mean, a low and a high speed."""
    steps = length(np.diff(performance.directions, axis=0)) @ LENGTHS + 1e-3
    return np.log([performance.duration, steps.sum(), steps.mean(), *_quantiles(steps)[[1, -1]]])
