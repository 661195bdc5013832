"""The paper's chains, and their quantisation to key poses (Çeliktutan 2013, section 2.1)."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np

from gftmocap.features.bodies import PAPER_RECIPE
from gftmocap.features.chains import build_chain
from gftmocap.features.descriptors import distance_descriptors, paper_angles
from gftmocap.matching import Chain
from gftmocap.motion import Motion
from gftmocap.preprocess import Body, Recipe, prepare, rescale_bones, vector_median

_FRAMES = 32


def paper_chain(motion: Motion | Body, joints: Sequence[str], recipe: Recipe = PAPER_RECIPE) -> Chain:
    """The paper's 29 angles and its distances at 32 evenly spaced times, which are counted in those steps.

    Each azimuth is a point on a circle as wide as the sine of its inclination, so that angles are compared
    as the directions that they stand for. The body is not turned to face forwards. One length for all keeps
    short models from winning every match.
    """
    body = vector_median(rescale_bones(prepare(motion, recipe, joints).motion, midpoints=False))
    angles = paper_angles(body)
    bends, azimuths = angles[:, :-1:2], angles[:, 1::2]
    circles = np.sin(bends) * np.cos(azimuths), np.sin(bends) * np.sin(azimuths)
    descriptors = np.hstack([bends, *circles, angles[:, -1:], distance_descriptors(body)])
    chain = build_chain(body, descriptors, n_nodes=_FRAMES)
    steps = (chain.times - chain.times[0]) * (_FRAMES - 1) / max(np.ptp(chain.times), 1e-9)
    return Chain(chain.descriptors, chain.positions, steps)


def quantise(chains: Sequence[Chain], *, n_key_poses: int = 512, random_state: int = 0) -> list[Chain]:
    """The chains as models: every second node, with its K-means centre in place of its descriptor."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    models = [chain.take(slice(min(1, len(chain) - 1), None, 2)) for chain in chains]
    poses = np.vstack([model.descriptors for model in models]).astype(np.float32)
    if len({pose.tobytes() for pose in poses}) <= n_key_poses:
        return models  # each is its own key pose; with centres to spare, K-means can lose them to rounding
    means = KMeans(n_key_poses, init="random", n_init=1, max_iter=20, random_state=random_state)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # centres that coincide
        keys = means.fit_predict(poses)
    centres = np.split(means.cluster_centers_[keys], np.cumsum([len(model) for model in models])[:-1])
    return [Chain(rows, model.positions, model.times) for rows, model in zip(centres, models, strict=True)]
