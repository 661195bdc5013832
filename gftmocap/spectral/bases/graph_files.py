"""A user's graph as an edge list or GraphML."""

from __future__ import annotations

import re
import warnings
from pathlib import Path

import networkx as nx

from gftmocap.errors import MotionError
from gftmocap.files import PathLike, atomic_path
from gftmocap.io.limits import check_limit
from gftmocap.io.text import decode, find_delimiter, read_bytes, split_fields, to_number
from gftmocap.skeleton import limb_of
from gftmocap.spectral.bases.graphs import adjacency

MAX_GRAPH_BYTES = 20_000_000

_HEADING = re.compile(r"(source|target|from|to|start|end|parent|child|joint|node|marker)[ _]?[12ab]?", re.I)


def read_graph(path: PathLike) -> nx.Graph:
    r"""A graph from GraphML, or from an edge list: two joints and an optional weight on each line.

    An edge list may use commas, semicolons, tabs or spaces, and have a title, a header and # comments.
    Joint names may be spelled freely ("Left knee"); a file's own marker labels must be exact.

    Args:
        path: The file, of 20 MB at most.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("leg.csv").write_text("Left hip,Left knee,2\nLeft knee,Left ankle,1")
        >>> gm.spectral.read_graph("leg.csv").edges["left_hip", "left_knee"]
        {'weight': 2.0}
    """
    file = Path(path)
    data = read_bytes(file, MAX_GRAPH_BYTES + 1)
    check_limit(str(file), "bytes", file.stat().st_size, MAX_GRAPH_BYTES)
    text = decode(data, str(file))
    listed = _graphml(text, file) if text.lstrip().startswith("<") else _edge_list(text, file)
    listed = nx.relabel_nodes(listed, _joint)
    listed.name = str(file)
    joints, weights = adjacency(listed)
    graph = nx.relabel_nodes(nx.from_numpy_array(weights), dict(enumerate(joints)))
    graph.name = file.stem
    if "laplacian" in listed.graph:
        graph.graph["laplacian"] = listed.graph["laplacian"]
    return graph


def write_graph(graph: nx.Graph, path: PathLike) -> None:
    """Write a graph as GraphML, with its weights and its choice of Laplacian.

    Args:
        graph: Such as that of `learn_graph`.
        path: The file to write, for `read_graph`.

    Examples:
        >>> gm.spectral.write_graph(gm.skeleton_graph("linked"), "linked.graphml")
        >>> gm.spectral.read_graph("linked.graphml").number_of_edges()
        20
    """
    if not isinstance(graph, nx.Graph):
        raise TypeError(f"write_graph takes a networkx graph, not {graph!r}. Of a Basis, write the loadings.")
    with atomic_path(path) as scratch:
        nx.write_graphml(graph, scratch)


def _joint(label: str) -> str:
    name = re.sub(r"[ -]+", "_", label.strip().lower())
    return name if limb_of(name) else label


def _graphml(text: str, file: Path) -> nx.MultiGraph:
    try:
        # networkx warns of ports and of keys without a type. Neither changes the edges or their weights.
        with warnings.catch_warnings(action="ignore"):
            stored = nx.parse_graphml(text, force_multigraph=True)
    except Exception as error:  # networkx checks little, so a damaged file can raise anything
        raise MotionError(f"{file}: is not valid GraphML ({error}).") from error
    # Graph editors number the nodes and keep their names as an attribute.
    names = {node: str(own.get("label", own.get("name", node))) for node, own in stored.nodes(data=True)}
    default = _lowered(stored.graph.get("edge_default", {})).get("weight", 1.0)
    graph = nx.MultiGraph()
    graph.graph.update(_lowered(stored.graph))
    graph.add_nodes_from(names.values())
    for a, b, attributes in stored.edges(data=True):
        graph.add_edge(names[a], names[b], weight=_lowered(attributes).get("weight", default))
    return graph


def _lowered(attributes: dict[str, object]) -> dict[str, object]:
    return {key.lower(): value for key, value in attributes.items()}


def _edge_list(text: str, file: Path) -> nx.MultiGraph:
    # networkx ends each line with a dictionary of attributes.
    text = re.sub(r"\{(?:'weight': ([^{},\n]+))?\}", r"\1", text)
    lines = [line.partition("#")[0] for line in text.split("\n")]
    delimiter = find_delimiter(lines)
    graph = nx.MultiGraph()
    for number, line in enumerate(lines, 1):
        fields = split_fields(line, delimiter)
        while fields and not fields[-1]:
            fields.pop()
        if edge := _edge(fields):
            graph.add_weighted_edges_from([edge])
        elif fields and (graph or limb_of(_joint(fields[0]))):
            raise MotionError(
                f"{file}: line {number} must be two joints and perhaps a weight: {line[:60]!r}."
            )
    if not graph:
        raise MotionError(f"{file}: lists no edges. Give two joints and perhaps a weight on each line.")
    return graph


def _edge(fields: list[str]) -> tuple[str, str, float] | None:
    if len(fields) not in (2, 3) or not all(fields) or all(map(_HEADING.fullmatch, fields[:2])):
        return None
    try:
        return fields[0], fields[1], to_number(fields[2]) if fields[2:] else 1.0
    except ValueError:
        return None
