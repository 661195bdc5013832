"""Ranking a library of clips by their likeness to a query."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gftmocap.features.bodies import CLIP_RECIPE, shared_joints
from gftmocap.features.clips import mirror_clips, sample_clips
from gftmocap.features.views import DEFAULT_GRAPH, Views
from gftmocap.motion import Motion, motion_list
from gftmocap.preprocess import for_kind_of
from gftmocap.recognition.classifying.comparing import DEFAULT_MATCHER, Comparer, overall
from gftmocap.spectral import GraphLike


def rank_clips(
    query: Motion, library: Iterable[Motion], *, mirror: bool = False, graph: GraphLike = DEFAULT_GRAPH
) -> pd.DataFrame:
    """The library from most to least like the query: DataFrame(rank, path, distance), indexed by its order.

    The distance is the recogniser's, and needs no training. With `mirror`, the query's mirror image counts
    where it is nearer. The `graph` may be a skeleton of your own.
    """
    motions = motion_list(library)
    joints = shared_joints([query, *motions], graph)
    recipe = for_kind_of([query, *motions], CLIP_RECIPE, "depth", "travel")
    queries = sample_clips([query], joints, recipe)
    if mirror:
        queries = np.concatenate([queries, mirror_clips(queries, joints)])
    comparer = Comparer(Views.of(joints, graph=graph), DEFAULT_MATCHER)
    distances = overall(comparer.distances(sample_clips(motions, joints, recipe), queries)).min(axis=1)
    table = pd.DataFrame({"path": [motion.name for motion in motions], "distance": distances})
    table = table.sort_values("distance", kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table
