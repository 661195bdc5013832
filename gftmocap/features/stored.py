"""Joints, graphs, recipes and prepared bodies in a model file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from gftmocap.features.performance import RATE
from gftmocap.learning.stored import checked
from gftmocap.motion import Motion
from gftmocap.preprocess import Body, Recipe
from gftmocap.skeleton import is_standard, standard_subset
from gftmocap.spectral import Basis, GraphLike, graph_name, resolve_basis


def checked_joints(value: Any, *, own: bool = False) -> tuple[str, ...]:
    """Standard joints in their order, or with `own` also the distinct names of another skeleton."""
    joints = tuple(value)
    named = own and not is_standard(joints) and len({j for j in joints if isinstance(j, str)}) == len(joints)
    if len(joints) < 2 or not (named or joints == standard_subset(joints)):
        raise ValueError("the joints are not those of a skeleton")
    return joints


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


def checked_recipe(state: dict[str, Any]) -> Recipe:
    """A recipe whose bodies have every frame, one rate and one size, as clips and summaries need."""
    recipe = Recipe.from_state(state)
    if not (recipe.bridge and recipe.scaled and recipe.rate == RATE):
        raise ValueError("its recipe does not suit its method")
    return recipe


def bodies_to_state(bodies: Sequence[Body]) -> dict[str, Any]:
    """Bodies of one recipe and the same joints, end to end and before smoothing."""
    motions = [body.rough for body in bodies]
    return {
        "names": [motion.name for motion in motions],
        "lacks": [sorted(motion.stated_lacks) for motion in motions],
        "lengths": np.array([motion.n_frames for motion in motions]),
        "rates": np.array([motion.rate for motion in motions]),
        "positions": np.nan_to_num(np.concatenate([m.positions for m in motions], dtype=np.float32)),
        **{key: np.concatenate([getattr(body, key) for body in bodies]) for key in ("seen", "filled")},
        **{
            key: np.array([getattr(body, key) for body in bodies])
            for key in ("start_s", "repaired", "levelled")
        },
    }


def bodies_from_state(state: dict[str, Any], recipe: Recipe, joints: tuple[str, ...]) -> list[Body]:
    """Check and rebuild what `bodies_to_state` gave."""
    count = len(state["names"])
    ends = np.cumsum(checked(state["lengths"], "i", count))
    positions = checked(state["positions"], "f", ends[-1], len(joints), 3)
    seen, filled = (checked(state[key], "b", ends[-1], len(joints)) for key in ("seen", "filled"))
    rates, starts, repaired = (
        checked(state[k], "f", count).tolist() for k in ("rates", "start_s", "repaired")
    )
    levelled = checked(state["levelled"], "b", count).tolist()
    if recipe.rate and not np.allclose(rates, recipe.rate):
        raise ValueError("expected examples at the rate of their recipe")
    if not recipe.bridge:
        positions[~seen] = np.nan
    bodies = []
    for row, frames in enumerate(map(slice, np.r_[0, ends], ends)):
        name, lacks = str(state["names"][row]), state["lacks"][row]
        rough = Motion(positions[frames], joints, rates[row], name=name, lacks=lacks)
        bodies.append(
            Body(recipe, rough, starts[row], seen[frames], filled[frames], repaired[row], levelled[row])
        )
    return bodies
