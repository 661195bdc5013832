"""From whatever a user calls a graph to a basis on the joints that their recordings have."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Motion, motion_list
from gftmocap.preprocess.joints import seen_joints as seen_joints
from gftmocap.preprocess.joints import shared_joints, usable_joints
from gftmocap.skeleton import LOWER_BODY_JOINTS, STANDARD_JOINTS, standard_subset
from gftmocap.spectral.bases.basis import Basis, fourier_basis
from gftmocap.spectral.bases.graphs import GRAPH_NAMES, skeleton_graph

GraphLike: TypeAlias = str | os.PathLike[str] | nx.Graph | Basis


_logger = logging.getLogger(__name__)


def resolve_basis(
    graph: GraphLike,
    joints: Motion | Iterable[Motion] | Iterable[str] | None = None,
    *,
    laplacian: str | None = None,
) -> Basis:
    """The basis for a graph's name, a graph file, a networkx graph or a Basis.

    A named graph adapts to the standard joints that are there, and says so in the log and in the basis's
    `notes`. Any other graph is used as it is, and a MotionError names the joints that it lacks.

    Args:
        graph: See `skeleton_graph`, `read_graph` and `fourier_basis`.
        joints: Joint names, or the motions to analyse, of which a named graph takes the `well_seen_joints`.
            By default, the graph's own joints, or the standard ones for a name.
        laplacian: See `fourier_basis`. A Basis keeps its own.
    """
    name = graph_name(graph)
    if joints is None:
        return named_basis(name, STANDARD_JOINTS, laplacian) if name else _own_basis(graph, laplacian)
    items: list[Any] = [joints] if isinstance(joints, Motion | str | os.PathLike) else list(joints)
    if isinstance(joints, str) or not (items and all(isinstance(item, str) for item in items)):
        motions = motion_list(items)
    else:
        motions = [Motion(np.zeros((1, len(items), 3)), items, 1, name="the skeleton")]
    if name:
        return _adapted_basis(name, motions, laplacian)
    basis = _own_basis(graph, laplacian)
    for motion in motions:
        present = seen_joints(motion)
        if present != basis.joints and (absent := [joint for joint in basis.joints if joint not in present]):
            raise MotionError(
                f"{motion.name}: the graph {basis.name!r} needs {', '.join(absent)}, but there are only "
                f"{', '.join(present) or 'gaps'}. Name a graph, such as natural, to have it adapt."
            )
    return basis


def graph_name(graph: GraphLike) -> str | None:
    """The one of `GRAPH_NAMES` that is meant, if any."""
    name = graph.strip().lower() if isinstance(graph, str) else None
    return name if name in GRAPH_NAMES else None


def well_seen_joints(motion: Motion) -> tuple[str, ...]:
    """The joints that a named graph takes: `usable_joints` for an analysis that leaves gaps as they are."""
    return usable_joints(motion)


@lru_cache(maxsize=128)
def named_basis(name: str, joints: tuple[str, ...], laplacian: str | None = None) -> Basis:
    """A named graph's basis on these joints, with a note if standard ones are absent. Nothing is logged."""
    basis = fourier_basis(skeleton_graph(name, joints=joints), laplacian=laplacian)
    if not (absent := ", ".join(joint for joint in STANDARD_JOINTS if joint not in joints)):
        return basis
    part = "the lower-body sub-graph" if joints == LOWER_BODY_JOINTS else f"the sub-graph without {absent}"
    note = f"The analysis runs on {part} ({len(joints)} joints), whose modes are not the full body's."
    return replace(basis, notes=(note,))


def _adapted_basis(name: str, motions: list[Motion], laplacian: str | None) -> Basis:
    shared, why = shared_joints(motions)
    if len(shared) < 2:
        poorest = min(motions, key=lambda motion: len(standard_subset(well_seen_joints(motion))))
        raise MotionError(
            f"{poorest.name}: the {name} graph needs at least two standard joints, such as left_knee, in "
            f"every recording; here are {', '.join(well_seen_joints(poorest)) or 'none'}. "
            "Give a graph of your own."
        )
    basis = named_basis(name, shared, laplacian)
    if why:
        basis = replace(basis, notes=(*basis.notes, why))
    for note in basis.notes:
        _logger.warning(note)
    return basis


def _own_basis(graph: GraphLike, laplacian: str | None) -> Basis:
    if isinstance(graph, Basis):
        if laplacian not in (None, graph.laplacian):
            raise MotionError(f"{graph!r} is already solved. For the {laplacian} Laplacian give its graph.")
        return graph
    if isinstance(graph, str | os.PathLike):
        if not Path(graph).is_file():
            raise MotionError(f"{graph}: is neither a file nor a named graph ({', '.join(GRAPH_NAMES)}).")
        from gftmocap.spectral.bases.graph_files import read_graph

        graph = read_graph(graph)
    return fourier_basis(graph, laplacian=laplacian)
