"""From a Motion to the matcher's Chain."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.bodies import UNCUT_RECIPE, shared_joints
from gftmocap.features.uncut import Uncut, facing_forwards, frame_descriptors
from gftmocap.features.views import DEFAULT_GRAPH, Views
from gftmocap.matching import Chain
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Body, prepare, sample_at
from gftmocap.spectral import GraphLike


def build_chain(body: Motion, descriptors: Array, *, n_nodes: int | None = None) -> Chain:
    """A chain of a body's frames, or of `n_nodes` evenly spaced times, with `descriptors` a row a frame.

    Times are seconds on the recording's clock. Nodes that touch a gap are left out.
    """
    whole = np.flatnonzero(~np.isnan(descriptors.sum(axis=1) + body.positions.sum(axis=(1, 2))))
    if not len(whole):
        raise MotionError(f"{body.name}: no frame holds all of {', '.join(body.joints)}.")
    frames = whole if n_nodes is None else np.linspace(whole[0], whole[-1], n_nodes)
    rows, positions = sample_at(descriptors, frames), sample_at(body.positions, frames)
    kept = ~np.isnan(rows.sum(axis=1) + positions.sum(axis=(1, 2)))
    return Chain(rows[kept], positions[kept], frames[kept] / body.rate)


def to_chain(
    motion: Motion | Body,
    *,
    joints: Sequence[str] | None = None,
    features: str | Sequence[str] = ("fourier", "inclinations", "spans"),
    graph: GraphLike = DEFAULT_GRAPH,
    n_nodes: int | None = None,
) -> Chain:
    """A motion's pose and velocity as `gftmocap match` aligns them.

    Positions are on the standard body, facing +z. Frames in which a joint is missing even after repair are
    left out. Chains to be matched need the same `joints`, `features` and `graph`.

    Args:
        motion: The recording, or a body that is prepared for `Uncut`.
        joints: By default the `usable_joints`, or those of a `graph` that is a skeleton of your own.
        features: Names from `FEATURES`. All describe the pose, and the first its velocity too.
        graph: The skeleton graph of the "fourier" features.
        n_nodes: So many evenly spaced times, in place of the recording's frames.

    Examples:
        >>> gm.features.to_chain(gm.synthetic.exercise("squat"), n_nodes=20)
        Chain(20 nodes, 122 dimensions, 15 joints)
    """
    if joints is None and isinstance(motion, Motion):
        joints = shared_joints([motion], graph)
    body = prepare(motion, UNCUT_RECIPE, joints)
    views = Views.of(body.rough.joints, [features] if isinstance(features, str) else features, graph)
    recording, clock = Uncut.of(body, views.joints), motion if isinstance(motion, Motion) else body.rough
    descriptors = np.where(recording.seen[:, None] == 1, frame_descriptors(views, recording.frames), np.nan)
    poses = facing_forwards(recording.frames, views.joints)[:, 0, :-1]
    rows, poses = (sample_at(values, clock.times * recording.rate) for values in (descriptors, poses))
    chain = build_chain(Motion(poses, views.joints, clock.rate, name=clock.name), rows, n_nodes=n_nodes)
    return Chain(chain.descriptors, chain.positions, chain.times + body.start_s)
