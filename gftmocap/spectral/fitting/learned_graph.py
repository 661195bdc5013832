"""A sparse graph learned from movements."""

from __future__ import annotations

from collections.abc import Sequence

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.spectral.fitting.training import training_moments, with_mirror_image
from gftmocap.spectral.moments import STILL

PENALTY = 0.03
MAX_LEARNED_JOINTS = 100
_NO_EDGE = 1e-4  # an edge's weight times its cost is the chance that a random spanning tree holds it


def learn_graph(
    motions: Sequence[Motion],
    *,
    groups: ArrayLike | None = None,
    joints: Sequence[str] | None = None,
    penalty: float = PENALTY,
    signal: str = "velocity",
    relative: bool = True,
    cutoff_hz: float | None = 6.0,
) -> nx.Graph:
    """A sparse, mirror-symmetric weighted graph on which these movements are smooth.

    Its combinatorial Laplacian L is the penalised maximum-likelihood precision matrix of a Gaussian model
    (the CGL problem of Egilmez, Pavez and Ortega, 2016), fitted to the movements and their mirror images.
    `fourier_basis` uses that Laplacian for it. The strongest edge has weight 1.

    Args:
        motions: The training recordings. Each counts equally, however long or vigorous. Those that
            `compare_bases` leaves out, such as a static trial, are left out and named here too.
        groups: Each one's subject, so that subjects count equally instead.
        joints: The nodes; by default the standard joints that all the motions have.
        penalty: The ℓ₁ penalty, as a share of the mean squared difference between two joints. More of it
            evens out the weights, and so gives more edges.
        signal, relative, cutoff_hz: As for `energy_spectrum`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> graph = gm.spectral.learn_graph(walks, groups=table["subject"])
        >>> graph.has_edge("left_elbow", "left_wrist"), graph.has_edge("left_wrist", "left_ankle")
        (True, False)
    """
    nodes, moments = training_moments(
        motions, groups, joints, signal=signal, relative=relative, cutoff_hz=cutoff_hz
    )
    return graph_from_moments(moments, nodes, penalty=penalty)


def graph_from_moments(moments: Array, joints: tuple[str, ...], *, penalty: float = PENALTY) -> nx.Graph:
    """`learn_graph` for second moments (joints, joints)."""
    if not 0 < penalty < np.inf:
        raise MotionError(f"The penalty must be a positive number, not {penalty}.")
    if len(joints) > MAX_LEARNED_JOINTS:
        raise MotionError(
            f"A graph can be learned on {MAX_LEARNED_JOINTS} joints at most, not {len(joints)}."
        )
    spread = _squared_differences(with_mirror_image(moments, joints))
    costs = spread / max(spread.sum() / (spread.size - len(spread)), STILL) + penalty
    weights = with_mirror_image(_likeliest_weights(costs), joints)
    weights[weights * costs < _NO_EDGE] = 0
    graph = nx.relabel_nodes(nx.from_numpy_array(weights / weights.max()), dict(enumerate(joints)))
    graph.graph.update(name="learned", laplacian="combinatorial")
    return graph


def _likeliest_weights(costs: Array) -> Array:
    """The weights w ≥ 0 that minimise Σ over edges of w · cost, less log det(L + 11ᵀ / n)."""
    from scipy.optimize import fmin_l_bfgs_b

    size = len(costs)
    pairs = np.triu_indices(size, 1)
    cost = costs[pairs]

    def weights(scaled: Array) -> Array:
        upper = np.zeros((size, size))
        upper[pairs] = scaled / cost
        return upper + upper.T

    def loss(scaled: Array) -> tuple[float, Array]:
        edges = weights(scaled)
        precision = np.diag(edges.sum(axis=1)) - edges + 1 / size
        resistance = _squared_differences(np.linalg.inv(precision))[pairs]
        return scaled.sum() - np.linalg.slogdet(precision)[1], 1 - resistance / cost

    start = (size - 1) * cost**-1 / np.sum(cost**-1)
    # The lower bound keeps every trial graph connected, and so its determinant above zero.
    best, _, _ = fmin_l_bfgs_b(loss, start, bounds=[(1e-9, 1.0)] * len(cost), factr=10, pgtol=1e-6)
    return weights(best)


def _squared_differences(moments: Array) -> Array:
    own = moments.diagonal()
    return own[:, None] + own - 2 * moments
