"""The graph Fourier basis and its transform."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.spectral.bases.canonical import canonical, clusters, is_mirrored
from gftmocap.spectral.bases.graphs import GRAPH_NAMES, adjacency, skeleton_graph
from gftmocap.spectral.bases.keys import mode_keys
from gftmocap.spectral.bases.names import mode_limbs, mode_name
from gftmocap.spectral.bases.symmetry import mode_symmetry

if TYPE_CHECKING:
    import pandas as pd

LAPLACIANS = ("normalized", "combinatorial")


@dataclass(frozen=True, eq=False, repr=False)
class Basis:
    """Orthonormal modes over joints: a graph's Fourier basis, or PCA's.

    Attributes:
        joints: The rows' joints: the standard ones in their order, then others alphabetically.
        eigenvalues: Each mode's graph frequency, ascending. For PCA, its variance, descending.
        vectors: (joints, modes), a mode per column.
        parity: +1 for a mode that equals its mirror image, −1 for one that changes sign, 0 for neither.
        name: The graph's name.
        laplacian: "normalized" or "combinatorial"; None for PCA.
        weights: The graph's edge weights, (joints, joints); None for PCA.
        notes: How the graph was adapted to the recording's joints.
    """

    joints: tuple[str, ...]
    eigenvalues: Array
    vectors: Array
    parity: NDArray[np.int64]
    name: str = "graph"
    laplacian: str | None = None
    weights: Array | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for array in (self.eigenvalues, self.vectors, self.parity, self.weights):
            if array is not None:
                array.flags.writeable = False

    def transform(self, values: ArrayLike | Motion) -> Array:
        """The coefficients (…, modes, 3) of an array (…, joints, 3), or of a Motion's positions.

        A frame with a missing joint has no coefficients: they are all NaN.
        """
        array = values.select(self.joints).positions if isinstance(values, Motion) else values
        return mix_joints(self.vectors, self._checked(array, "joints"))

    def inverse(self, coefficients: ArrayLike) -> Array:
        """The array (…, joints, 3) that has these coefficients (…, modes, 3)."""
        return mix_joints(self.vectors.T, self._checked(coefficients, "modes"))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A plain name for each mode, such as "legs against each other"."""
        return tuple(mode_name(vector, self.joints) for vector in self.vectors.T)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """A key for each mode. A named graph's are the same on a marker set with fewer joints."""
        named = self.name in GRAPH_NAMES and self.laplacian
        whole = fourier_basis(skeleton_graph(self.name), laplacian=self.laplacian) if named else self
        return mode_keys(self, self.names, whole, whole.names)

    @property
    def frequencies(self) -> Array:
        """The eigenvalues, for work that needs graph frequencies: a MotionError refuses PCA."""
        if self.laplacian is None:
            raise MotionError(f"{self.name}: is not a graph's basis, so it has no graph frequencies.")
        return self.eigenvalues

    @property
    def eigenspaces(self) -> NDArray[np.int64]:
        """For each mode, the number of its eigenspace, from 1. Modes of equal frequency share one."""
        return clusters(self.eigenvalues, float(self.eigenvalues.max())) + 1

    @property
    def edges(self) -> tuple[tuple[str, str], ...]:
        """The graph's edges; none for PCA."""
        pairs = () if self.weights is None else np.argwhere(np.triu(self.weights))
        return tuple((self.joints[i], self.joints[j]) for i, j in pairs)

    @property
    def modes(self) -> pd.DataFrame:
        """DataFrame(mode, eigenvalue, parity, symm, limbs, name, key); modes count from 1."""
        import pandas as pd

        return pd.DataFrame(
            {
                "mode": np.arange(1, len(self.joints) + 1),
                "eigenvalue": self.eigenvalues,
                "parity": self.parity,
                "symm": mode_symmetry(self.vectors, self.joints),
                "limbs": [", ".join(mode_limbs(vector, self.joints)) for vector in self.vectors.T],
                "name": self.names,
                "key": self.keys,
            }
        )

    @property
    def loadings(self) -> pd.DataFrame:
        """`vectors` as a table: the column `joint`, then `mode1`, `mode2` and so on."""
        import pandas as pd

        modes = {f"mode{number}": vector for number, vector in enumerate(self.vectors.T, 1)}
        return pd.DataFrame({"joint": self.joints, **modes})

    def to_pygsp(self) -> Any:
        """The graph as a `pygsp.graphs.Graph` on `joints`, for PyGSP's filters."""
        if self.weights is None or self.laplacian is None:
            raise MotionError(f"{self.name}: is not a graph's basis.")
        from pygsp.graphs import Graph

        graph = Graph(self.weights, lap_type=self.laplacian)
        graph.compute_fourier_basis()
        return graph

    def checked_count(self, n_modes: int) -> int:
        """`n_modes`, if the basis has so many."""
        if n_modes not in range(1, len(self.joints) + 1):
            raise MotionError(
                f"{self.name}: has modes 1 to {len(self.joints)}, so {n_modes} is out of range."
            )
        return int(n_modes)

    def _checked(self, values: ArrayLike, rows: str) -> Array:
        array = np.asarray(values, dtype=np.float64)
        if array.ndim < 2 or array.shape[-2] != len(self.joints):
            raise MotionError(f"{self.name}: needs (…, {len(self.joints)} {rows}, 3), not {array.shape}.")
        return array

    def __repr__(self) -> str:
        kind = f", {self.laplacian}" if self.laplacian else ""
        return f"<Basis {self.name!r}: {len(self.joints)} modes{kind}>"

    def _repr_html_(self) -> str:
        return str(self.modes.to_html(index=False, float_format="{:.3f}".format))


def fourier_basis(graph: nx.Graph, *, laplacian: str | None = None) -> Basis:
    """The eigenvectors of a graph's Laplacian, in rising frequency (Kao 2014, section 2.1).

    With L = U Λ Uᵀ, a signal x on the joints has the coefficients Uᵀ x.

    Where frequencies repeat, a solver's modes are arbitrary. Here each such eigenspace is split by the
    left–right mirror (odd before even) and then by where on the body the modes lie, and each mode's first
    entry that is not zero is positive. Bases are cached, so asking again is cheap.

    Args:
        graph: A connected graph whose nodes are joint names. Edges may have a `weight`.
        laplacian: "normalized", I − D^−½ A D^−½, or "combinatorial", D − A. The default is the graph's own
            attribute `laplacian`, which learned graphs have, or else "normalized".

    Examples:
        >>> basis = gm.fourier_basis(gm.skeleton_graph("natural"))
        >>> print(basis.eigenvalues[:4].round(3))
        [0.    0.076 0.134 0.134]
        >>> basis.names[1]
        'arms against legs'
        >>> walk = gm.synthetic.walk()
        >>> np.allclose(basis.inverse(basis.transform(walk)), walk.select(basis.joints).positions)
        True
    """
    if not isinstance(graph, nx.Graph):
        raise TypeError(f"fourier_basis takes a networkx graph, such as skeleton_graph(), not {graph!r}.")
    kind = laplacian or graph.graph.get("laplacian", "normalized")
    if kind not in LAPLACIANS:
        raise MotionError(f"The Laplacian must be {' or '.join(LAPLACIANS)}, not {kind!r}.")
    edges = tuple(graph.edges(data="weight", default=1.0))
    return _solved(str(graph.name), tuple(graph), edges, kind)


@lru_cache(maxsize=128)
def _solved(name: str, nodes: tuple[str, ...], edges: tuple[Any, ...], laplacian: str) -> Basis:
    graph = nx.MultiGraph(name=name)
    graph.add_nodes_from(nodes)
    graph.add_weighted_edges_from(edges)
    joints, weights = adjacency(graph)
    degrees = weights.sum(axis=1)
    matrix = np.diag(degrees) - weights
    if laplacian == "normalized":
        matrix /= np.sqrt(np.outer(degrees, degrees))
    eigenvalues, vectors = np.linalg.eigh(matrix)
    eigenvalues[0] = 0  # as in every connected graph, but for rounding
    vectors, parity = canonical(eigenvalues, vectors, joints, mirrored=is_mirrored(matrix, joints))
    return Basis(joints, eigenvalues, vectors, parity, name or "graph", laplacian, weights)


def for_poses(vectors: Array, axes: int = 3) -> Array:
    """Columns over joints as columns over flattened poses: each one once for each axis."""
    return (vectors[:, None, :, None] * np.eye(axes)[:, None]).reshape(axes * len(vectors), -1)


def mix_joints(matrix: Array, values: Array) -> Array:
    """`matrix.T @ values` for (…, joints, axes), as one large product and not a tiny one for each frame."""
    rows = values.reshape(-1, values.shape[-2] * values.shape[-1])
    return (rows @ for_poses(matrix, values.shape[-1])).reshape(values.shape)
