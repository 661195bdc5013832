"""A whole exercise as fixed-length vectors. It needs no splitting and no reference."""

from __future__ import annotations

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.directions import emphasis, mirrored, stick_figure, trunk_angles
from gftmocap.features.performance import RATE, Performance
from gftmocap.motion import Array
from gftmocap.preprocess import sample_at
from gftmocap.preprocess.standard_body import REST
from gftmocap.skeleton import STANDARD_JOINTS
from gftmocap.spectral import GraphLike, resolve_basis
from gftmocap.vectors import degrees_between, length, unit

_CHANNELS, _INSTANTS = 157, 11
VIEW_SIZES = (4 * _CHANNELS, 4 * _CHANNELS, _INSTANTS * REST.size, len(REST))
"""The lengths of the views: how much things move, where they get to, in what order, and how they shake."""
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


def channels(performance: Performance, modes: Array) -> Array:
    """(frames, channels): directions, joint angles, asymmetry, coefficients of `modes`, positions."""
    pose = performance.directions
    angles = degrees_between(pose[:, 4::2], pose[:, 5::2]), degrees_between(pose, REST), trunk_angles(pose)
    asymmetry = length(pose - mirrored(pose))[:, _ONE_OF_EACH_PAIR]
    parts = pose, np.radians(np.hstack(angles)), asymmetry, modes @ stick_figure(pose), performance.positions
    return np.hstack([part.reshape(len(pose), -1) for part in parts])


def summarise(performance: Performance, modes: Array) -> Array:
    """The views of `VIEW_SIZES` end to end: a row for the performance, and one for its mirror image."""
    at = performance.paced(emphasis(performance.movement), _INSTANTS)
    return np.array([_views(side, modes, at) for side in (performance, performance.mirror())])


def _views(performance: Performance, modes: Array, instants: Array) -> Array:
    values = channels(performance, modes)
    low, lower, median, upper, high = sample_at(np.sort(values, axis=0), _QUANTILES * (len(values) - 1))
    velocity = np.diff(values, axis=0) * RATE
    roughness = np.abs(np.diff(velocity, axis=0)).mean(axis=0) * RATE / (np.abs(velocity).mean(axis=0) + 1e-3)
    ranges = np.log(np.concatenate([high - low, upper - lower, values.std(axis=0), roughness]) + 0.01)
    path = unit(sample_at(performance.directions, instants))
    extents = np.concatenate([low, median, high, upper - lower])
    shake = np.log(np.median(performance.shake, axis=0) + 1)
    return np.concatenate([ranges, extents, (path - path.mean(axis=0)).ravel(), shake])
