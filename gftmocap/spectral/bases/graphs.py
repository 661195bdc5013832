"""Skeleton graphs: the named ones on any joints, and the checks that every graph must pass."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Mapping

import networkx as nx
import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.skeleton import (
    SIDES,
    STANDARD_JOINTS,
    bones,
    limb_of,
    mirror_indices,
    mirror_pairs,
    standard_order,
)

GRAPH_NAMES = ("natural", "bilateral", "ipsilateral", "contralateral", "linked")
MAX_JOINTS = 500
_MAX_WEIGHT = 1e50

_logger = logging.getLogger(__name__)


def skeleton_graph(
    name: str = "natural",
    *,
    joints: Iterable[str] = STANDARD_JOINTS,
    weights: Mapping[tuple[str, str], float] | None = None,
) -> nx.Graph:
    """A named graph on any of the skeleton's joints.

    `natural` is the tree of bones, in which a joint whose parent is absent hangs from its nearest ancestor.
    The others add edges to it, wherever both ends are among `joints`: `bilateral` joins each shoulder to
    its hip (Kao's Fig. 5a), `ipsilateral` each elbow to its knee (a reconstruction of Fig. 5b),
    `contralateral` each elbow to the other side's knee, and `linked` each joint to its twin.

    Args:
        name: One of `GRAPH_NAMES`.
        joints: Joint names, such as `skeleton.LOWER_BODY_JOINTS` or `skeleton.KINECT_V2_JOINTS`. For a
            file's own markers see `marker_graph`.
        weights: Edge weights in place of 1. A new pair adds an edge, and a weight of 0 removes one.

    Examples:
        >>> gm.skeleton_graph("natural").number_of_edges()
        14
        >>> gm.skeleton_graph("contralateral").has_edge("left_elbow", "right_knee")
        True
    """
    kind = name.strip().lower()
    if kind not in GRAPH_NAMES:
        raise MotionError(f"There is no graph named {name!r}. The named graphs are {', '.join(GRAPH_NAMES)}.")
    nodes = standard_order(joints)
    reweighted = weights or {}
    if unknown := [joint for joint in nodes if limb_of(joint) is None]:
        raise MotionError(
            f"The {kind} graph has no place for {', '.join(unknown)}. Use joint names such as left_knee, "
            "or marker_graph for a file's own markers."
        )
    if absent := sorted({joint for edge in reweighted for joint in edge} - set(nodes)):
        raise MotionError(f"The weights name {', '.join(absent)}, but the joints are {', '.join(nodes)}.")
    graph = nx.Graph(name=kind)
    graph.add_nodes_from(nodes)
    graph.add_edges_from(bones(nodes))
    graph.add_edges_from(edge for edge in _added_edges(kind, nodes) if set(edge) <= set(nodes))
    graph.add_weighted_edges_from((a, b, weight) for (a, b), weight in reweighted.items())
    graph.remove_edges_from(edge for edge, weight in reweighted.items() if weight == 0)
    return graph


def _added_edges(kind: str, joints: tuple[str, ...]) -> Iterable[tuple[str, str]]:
    return {
        "natural": (),
        "bilateral": [(f"{side}_shoulder", f"{side}_hip") for side in SIDES],
        "ipsilateral": [(f"{side}_elbow", f"{side}_knee") for side in SIDES],
        "contralateral": [(f"{a}_elbow", f"{b}_knee") for a, b in (SIDES, SIDES[::-1])],
        "linked": mirror_pairs(joints),
    }[kind]


def marker_graph(motion: Motion) -> nx.Graph:
    """A graph on a file's own markers, which links those that lie close and keep their distance.

    It is the minimum spanning tree under the cost "mean distance + 5 standard deviations", together with
    its mirror image, so that labels such as LKNE and RKNE give even and odd modes. A spectrum needs frames
    with every marker, so the rarest markers are left out until half of a typical one's frames are whole.

    Args:
        motion: A recording whose joints are the markers, from `read(path, own_points=True)`.

    Examples:
        >>> leg = gm.synthetic.walk().select(["left_hip", "left_knee", "left_ankle"])
        >>> markers = leg.replace(joints=["LASI", "LKNE", "LANK"])
        >>> sorted(gm.spectral.marker_graph(markers).edges)
        [('LANK', 'LKNE'), ('LASI', 'LKNE')]
    """
    seen = ~np.isnan(motion.positions[..., 0])
    counts = seen.sum(axis=0)
    commonest = np.lexsort((motion.joints, -counts))
    whole = np.logical_and.accumulate(seen[:, commonest], axis=1)
    size = np.count_nonzero(2 * whole.sum(axis=0) >= (np.median(counts[counts > 0]) if counts.any() else 1))
    markers = standard_order(motion.joints[column] for column in commonest[:size])
    if not 2 <= len(markers) <= MAX_JOINTS:
        raise MotionError(f"{motion.name}: a graph needs 2 to {MAX_JOINTS} markers, not {len(markers)}.")
    if rare := [marker for marker in motion.joints if marker not in markers]:
        _logger.warning("%s: too rarely seen for the graph: %s.", motion.name, ", ".join(rare))
    frames = np.flatnonzero(whole[:, size - 1])
    points = motion.positions[frames[:: 1 + len(frames) // 500]][:, motion.indices(markers)]
    distances = (np.linalg.norm(points - points[:, row, None], axis=-1) for row in range(size))
    costs = np.array([each.mean(axis=0) + 5 * each.std(axis=0) for each in distances])
    twins = mirror_indices(markers)
    costs = np.fmax(costs, costs[np.ix_(twins, twins)])
    graph = nx.Graph(name="markers")
    graph.add_nodes_from(markers)
    for i, j in nx.minimum_spanning_edges(nx.from_numpy_array(costs + 1), data=False):
        graph.add_edges_from([(markers[i], markers[j]), (markers[twins[i]], markers[twins[j]])])
    return graph


def adjacency(graph: nx.Graph) -> tuple[tuple[str, ...], Array]:
    """A graph's joints in standard order, and its matrix of edge weights.

    An edge has no direction and counts once, however often it is listed. A MotionError refuses a graph that
    has no one Fourier basis.
    """
    where = graph.name or "graph"
    if odd := [node for node in graph if not isinstance(node, str)]:
        raise MotionError(f"{where}: the nodes must be joint names, not {odd[0]!r}. See nx.relabel_nodes.")
    if not 2 <= len(graph) <= MAX_JOINTS:
        raise MotionError(f"{where}: a graph needs 2 to {MAX_JOINTS} joints, not {len(graph)}.")
    joints = standard_order(graph)
    index = {joint: i for i, joint in enumerate(joints)}
    weights = np.zeros((len(joints), len(joints)))
    for a, b, stated in graph.edges(data="weight", default=1.0):
        weight, i, j = _weight(stated), index[a], index[b]
        if not (weight == 0 or 1 / _MAX_WEIGHT <= weight <= _MAX_WEIGHT):
            raise MotionError(
                f"{where}: the weight of {a}–{b} must be 0 or a number from {1 / _MAX_WEIGHT:g} to "
                f"{_MAX_WEIGHT:g}, not {stated!r:.40}."
            )
        if i == j:
            raise MotionError(f"{where}: an edge joins {a} to itself. Remove it.")
        if weights[i, j] not in (0, weight):
            raise MotionError(f"{where}: {a}–{b} has two weights, {weights[i, j]:g} and {weight:g}.")
        weights[i, j] = weights[j, i] = weight
    parts = sorted(nx.connected_components(nx.from_numpy_array(weights)), key=len)
    if len(parts) > 1:
        apart = ", ".join(joints[i] for i in sorted(parts[0]))
        raise MotionError(
            f"{where}: the graph falls into {len(parts)} parts; nothing joins {apart} to the rest. "
            "Add an edge, or analyse each part by itself."
        )
    return joints, weights


def _weight(stated: object) -> float:
    try:
        return float(stated)  # type: ignore[arg-type]
    except (OverflowError, TypeError, ValueError):
        return math.nan
