"""Ranking a library of clips by their likeness to a query."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gftmocap.features.bodies import CLIP_RECIPE, shared_joints
from gftmocap.features.clips import sample_clips
from gftmocap.features.views import DEFAULT_GRAPH, Views
from gftmocap.motion import Motion, motion_list
from gftmocap.preprocess.kinds import for_kind_of
from gftmocap.recognition.classifying.comparing import DEFAULT_MATCHER, Metric, Templates
from gftmocap.spectral import GraphLike


def rank_clips(
    query: Motion, library: Iterable[Motion], *, mirror: bool = False, graph: GraphLike = DEFAULT_GRAPH
) -> pd.DataFrame:
    """The library from most to least like the query: DataFrame(rank, path, distance), indexed by its order.

    The distance is the recogniser's, and needs no training. Different movements are mostly 1 or more apart.

    Args:
        query: The clip to look for.
        library: The clips to rank.
        mirror: Whether the query's mirror image counts where it is nearer.
        graph: The skeleton graph of the Fourier features. It may be a skeleton of your own.

    Examples:
        >>> library = [gm.synthetic.exercise(name) for name in ("squat", "curl")]
        >>> gm.recognition.rank_clips(gm.synthetic.exercise("curl", duration_s=4), library)["path"].tolist()
        ['synthetic curl', 'synthetic squat']
    """
    motions = motion_list(library)
    joints = shared_joints([query, *motions], graph)
    recipe = for_kind_of([query, *motions], CLIP_RECIPE, "depth", "travel")
    metric = Metric(Views.of(joints, graph=graph), DEFAULT_MATCHER)
    asked, clips = (
        Templates(metric, sample_clips([query], joints, recipe)),
        sample_clips(motions, joints, recipe),
    )
    distances = metric.overall(asked.distances(clips, mirror=mirror)).min(axis=(0, 2))
    table = pd.DataFrame({"path": [motion.name for motion in motions], "distance": distances})
    table = table.sort_values("distance", kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table
