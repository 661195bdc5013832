"""One recording's scenes: how much of it fits, which bones it has, and which graphs."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Motion
from gftmocap.player.modes import modes_scene
from gftmocap.player.movement import fitted, movement_scene
from gftmocap.player.scene import Lane, Scene
from gftmocap.preprocess import repair
from gftmocap.preprocess.joints import usable_joints
from gftmocap.skeleton import is_standard, limb_of, standard_subset
from gftmocap.spectral import (
    GRAPH_NAMES,
    Basis,
    GraphLike,
    fourier_basis,
    graph_name,
    marker_graph,
    resolve_basis,
)
from gftmocap.spectral.bases.resolve import named_basis

IN_REPORTS_S = 30.0
"""A report shows no more of a recording, so that it stays quick to write."""


def recording_scenes(
    motion: Motion, graph: GraphLike = "natural", *, repetitions: Lane | None = None, most_s: float = math.inf
) -> list[Scene]:
    """The scenes "Movement" and, if the recording has any, "Modes", for as much of `most_s` as fits."""
    if np.isnan(motion.positions).all():
        raise MotionError(f"{motion.name}: no point is ever seen, so there is nothing to show.")
    whole, notes = motion, []
    if (kept_s := min((fitted(motion)[0].frames - 1) / motion.rate, most_s)) < motion.duration:
        motion = motion.crop(0, kept_s)
        notes.append(
            f"Only the first {kept_s:.0f} s of {whole.duration:.0f} s are here; view --start shows more."
        )
    thinning, markers = fitted(motion)
    mended = repair(motion)
    own = 2 * sum(limb_of(joint) is not None for joint in motion.joints) <= len(motion.joints)
    bases = [] if graph_name(graph) else [resolve_basis(graph, mended)]
    links, modes = None, []
    try:
        bases = bases or _named_or_found(mended, str(graph_name(graph)), own=own)
    except MotionError as error:
        notes.append(f"There are no modes. {error}")
    if bases and bases[0].edges and (own or not is_standard(bases[0].joints)):
        links = bases[0].edges
    scene = movement_scene(motion, mended, thinning, markers=markers, links=links, repetitions=repetitions)
    try:
        modes = [modes_scene(mended, bases, thinning, lanes=scene.lanes, links=links)] if bases else []
    except MotionError as error:  # what has no spectrum can still be watched
        notes.append(f"There are no modes. {error}")
    return [replace(each, notes=[*notes, *each.notes]) for each in (scene, *modes)]


def _named_or_found(motion: Motion, name: str, *, own: bool) -> list[Basis]:
    """Every named graph, this one first; for a user's `own` skeleton, the one that its points suggest."""
    if own:
        return [fourier_basis(marker_graph(motion))]
    joints = standard_subset(usable_joints(motion))
    bases = [named_basis(each, joints) for each in dict.fromkeys([name, *GRAPH_NAMES])]
    return [basis for i, basis in enumerate(bases) if all(basis.edges != b.edges for b in bases[:i])]
