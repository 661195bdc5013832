"""`view`: from a recording or a result to the scenes of its player."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from gftmocap.errors import MotionError
from gftmocap.motion import Motion, as_motion
from gftmocap.player.page import Player
from gftmocap.player.recording import recording_scenes
from gftmocap.player.timeline import repetition_lane

if TYPE_CHECKING:
    from gftmocap.gait import NormComparison
    from gftmocap.quality import Assessment, Reference
    from gftmocap.spectral import GraphLike
    from gftmocap.study import Study


def view(
    motion: Motion | Assessment | Study | NormComparison,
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
        motion: The recording. Or, with no other argument, what `assess`, `run_study` or `GaitNorm.compare`
            gave, for the player of its report.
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
    if not isinstance(motion, Motion) and (player := _of_result(motion)):
        if reference is not None or (graph, start_s, end_s) != ("natural", 0, math.inf):
            raise MotionError("A result is shown as it is. The other arguments are for a recording.")
        return player
    whole = as_motion(motion)
    motion = whole if (start_s, end_s) == (0, math.inf) else whole.crop(start_s, end_s)
    offset = max(math.ceil(start_s * whole.rate - 1e-3), 0) / whole.rate
    title, scenes, repetitions = PurePath(motion.name).name, [], None
    if reference is not None:
        from gftmocap.player.attempt import attempt_player
        from gftmocap.quality import assess

        assessment = assess(motion, reference)
        (scene,) = attempt_player(assessment).scenes
        notes = [note.replace(motion.name, title) for note in assessment.notes]
        notes += [f"Times in the findings' words count from {offset:g} s."] * (offset > 0)
        scenes.append(replace(scene, notes=[*scene.notes, *notes]))
        repetitions = repetition_lane(comparison.span for comparison in assessment.comparisons)
    scenes += recording_scenes(motion, graph, repetitions=repetitions)
    return Player(title, [replace(s, start=s.start + offset) for s in scenes])


def _of_result(result: object) -> Player | None:
    from gftmocap.gait import NormComparison
    from gftmocap.player.attempt import attempt_player
    from gftmocap.player.groups import study_player
    from gftmocap.player.person import person_player
    from gftmocap.quality import Assessment
    from gftmocap.study import Study

    if isinstance(result, Study):
        if not (player := study_player(result)):
            raise MotionError("No group of this study has a mean gait cycle to show. View its recordings.")
        return player
    if isinstance(result, NormComparison):
        return person_player(result)
    return attempt_player(result) if isinstance(result, Assessment) else None
