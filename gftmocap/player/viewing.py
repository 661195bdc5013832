"""`view`: from a recording or a result to the scenes of its player."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.motion import Motion, as_motion
from gftmocap.player.modes import modes_scene
from gftmocap.player.page import Player
from gftmocap.player.recording import fitted, movement_scene
from gftmocap.player.scene import Lane, Scene
from gftmocap.player.timeline import repetition_lane
from gftmocap.preprocess import repair, usable_joints
from gftmocap.skeleton import is_standard, limb_of, standard_subset
from gftmocap.spectral import GRAPH_NAMES, Basis, fourier_basis, graph_name, marker_graph, resolve_basis
from gftmocap.spectral.bases.resolve import named_basis

if TYPE_CHECKING:
    from gftmocap.quality import Reference
    from gftmocap.spectral import GraphLike


def view(
    motion: Motion,
    reference: Motion | Iterable[Motion] | Reference | None = None,
    *,
    graph: GraphLike = "natural",
    start_s: float = 0.0,
    end_s: float = math.inf,
) -> Player:
    """A player that shows in a notebook, and whose `save(path)` writes one offline HTML file.

    It shows the repaired recording with its events, cycles, gaps, repairs and joint angles, and rebuilds the
    body from any of its modes. A long recording is thinned, and the page says so.

    Args:
        motion: The recording.
        reference: Good performances of the same exercise, as for `assess`. They are shown in step with the
            recording, whose joints are coloured by their deviation.
        graph: The modes' graph: a name, a file, a networkx graph or a Basis. For a skeleton of your own it
            gives the bones too; without it, points that keep their distance are linked.
        start_s: Show from this time on, in seconds.
        end_s: Show up to this time, in seconds.

    Examples:
        >>> player = gm.view(gm.synthetic.walk())
        >>> player
        <Player of 'synthetic walk': Movement, Modes>
        >>> player.save("walk.html")
    """
    whole = as_motion(motion)
    motion = whole if (start_s, end_s) == (0, math.inf) else whole.crop(start_s, end_s)
    offset = max(math.ceil(start_s * whole.rate - 1e-3), 0) / whole.rate
    title, scenes, repetitions = PurePath(motion.name).name, [], None
    if reference is not None:
        from gftmocap.player.attempt import attempt_scene
        from gftmocap.quality import assess

        assessment = assess(motion, reference)
        scene = attempt_scene(assessment)
        notes = [note.replace(motion.name, title) for note in assessment.notes]
        notes += [f"Times in the findings' words count from {offset:g} s."] * (offset > 0)
        scenes.append(replace(scene, notes=[*scene.notes, *notes]))
        repetitions = repetition_lane(comparison.span for comparison in assessment.comparisons)
    scenes += recording_scenes(motion, graph, repetitions=repetitions)
    return Player(title, [replace(s, start=s.start + offset) for s in scenes])


def recording_scenes(
    motion: Motion, graph: GraphLike = "natural", *, repetitions: Lane | None = None
) -> list[Scene]:
    """The scenes "Movement" and, if the recording has any, "Modes"."""
    if np.isnan(motion.positions).all():
        raise MotionError(f"{motion.name}: no point is ever seen, so there is nothing to show.")
    (thinning, markers), notes = fitted(motion), []
    if thinning.frames < motion.n_frames:
        kept_s = (thinning.frames - 1) / motion.rate
        notes.append(
            f"Only the first {kept_s:.0f} s of {motion.duration:.0f} s fit. Give a later start for more."
        )
        motion = motion.crop(0, kept_s)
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
