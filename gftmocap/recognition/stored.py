"""Joints and graphs in a model file."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from gftmocap.learning.stored import checked
from gftmocap.skeleton import standard_subset
from gftmocap.spectral import Basis, GraphLike, graph_name, resolve_basis


def checked_joints(value: Any) -> tuple[str, ...]:
    """Standard joints in their order, with both hips."""
    if tuple(value) != standard_subset(value) or not {"left_hip", "right_hip"} <= set(value):
        raise ValueError("the joints are not standard ones")
    return tuple(value)


def graph_to_state(graph: GraphLike) -> Any:
    """A graph's name, or else its basis, so that a model depends on no other file."""
    return str(graph) if graph_name(graph) else asdict(resolve_basis(graph))


def graph_from_state(state: Any) -> GraphLike:
    """Check and rebuild what `graph_to_state` gave."""
    if isinstance(state, str):
        if not graph_name(state):
            raise ValueError("its graph is not a named one")
        return state
    joints, eigenvalues = tuple(state["joints"]), checked(state["eigenvalues"], "f", None)
    fields: dict[str, Any] = {
        "joints": joints,
        "notes": tuple(state["notes"]),
        "eigenvalues": eigenvalues,
        "vectors": checked(state["vectors"], "f", len(joints), len(eigenvalues)),
        "parity": checked(state["parity"], "i", len(eigenvalues)),
        "weights": None if state["weights"] is None else checked(state["weights"], "f", *[len(joints)] * 2),
    }
    return Basis(**state | fields)
