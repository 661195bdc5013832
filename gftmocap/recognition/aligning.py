"""Aligning two recordings in time."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.features.bodies import CLIP_RECIPE, shared_joints
from gftmocap.features.chains import to_chain
from gftmocap.features.views import DEFAULT_GRAPH
from gftmocap.matching import Chain, Match, TripletMatcher
from gftmocap.motion import Motion
from gftmocap.preprocess import Body, prepare
from gftmocap.preprocess.kinds import for_kind_of
from gftmocap.spectral import GraphLike

ALIGNER = TripletMatcher(window=8, time_weight=1.0, shape_weight=0.004)
"""With a model node for every third scene frame, it allows a third of the model's time to 2⅔ times it."""

_FRAMES_PER_NODE = 3
_SCENE_RATE, _MOST_NODES = 30.0, 400


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """One recording placed inside another.

    Attributes:
        model_name: The recording that was placed.
        scene_name: The recording that it was placed in.
        joints: The joints that were compared.
        model: The model's chain. Its positions are on the standard body, facing +z.
        scene: The scene's chain.
        match: The matcher's result for the two chains.
    """

    model_name: str
    scene_name: str
    joints: tuple[str, ...]
    model: Chain
    scene: Chain
    match: Match

    @property
    def table(self) -> pd.DataFrame:
        """DataFrame(model_s, scene_s, distance), a row for each model node; NaN for a dummy."""
        frames = self.match.assignment
        placed = {"scene_s": self.scene.times[frames], "distance": self.match.terms.descriptor}
        columns = {name: np.where(frames < 0, np.nan, values) for name, values in placed.items()}
        return pd.DataFrame({"model_s": self.model.times} | columns)

    @property
    def summary(self) -> dict[str, Any]:
        """The names, where the model lies in the scene, the energy and its terms."""
        times, nodes = self.table["scene_s"], len(self.model)
        return {
            "model": self.model_name,
            "scene": self.scene_name,
            "start_s": float(times.min()),
            "end_s": float(times.max()),
            "nodes": nodes,
            "dummies": int(times.isna().sum()),
            "energy": self.match.energy,
            "energy_per_node": self.match.energy / nodes,
        } | {f"{name}_energy": total for name, total in self.match.terms.totals.items()}

    def __repr__(self) -> str:
        return "<Alignment: {model} at {start_s:.2f}–{end_s:.2f} s of {scene}>".format(**self.summary)

    def _repr_html_(self) -> str:
        return str(pd.DataFrame([self.summary]).to_html(index=False, float_format="{:.3f}".format))


def align(
    model: Motion, scene: Motion, *, matcher: TripletMatcher = ALIGNER, graph: GraphLike = DEFAULT_GRAPH
) -> Alignment:
    """Place all of `model` in `scene`, whatever their rates, sensors, headings and body sizes.

    Standing before and after the model's movement is left out. If the model lasts over 1.5 times as long
    as the scene, the two swap roles, and a note says so.

    Args:
        model: The movement to place.
        scene: The recording to place it in.
        matcher: The window and the weights of the energy's terms.
        graph: The skeleton graph of the Fourier features. It may be a skeleton of your own.

    Examples:
        >>> quick, slow = (gm.synthetic.exercise("squat", duration_s=seconds) for seconds in (2, 3))
        >>> table = gm.recognition.align(quick, slow).table
        >>> round(float(np.polyfit(table["model_s"], table["scene_s"], 1)[0]), 1)
        1.5
    """
    joints = shared_joints([model, scene], graph)
    recipe = for_kind_of([model, scene], CLIP_RECIPE, "depth", "travel")
    moving, other = (prepare(motion, recipe, joints) for motion in (model, scene))
    if moving.rough.duration > 1.5 * other.rough.duration:
        logging.getLogger(__name__).warning("%s is much the shorter, so it is the model.", scene.name)
        model, scene, moving = scene, model, other
    rate = min(_SCENE_RATE, _MOST_NODES * _FRAMES_PER_NODE / max(moving.rough.duration, 1.0))
    whole = prepare(scene, replace(recipe, trim="empty"), joints)
    chains = _chain(moving, rate / _FRAMES_PER_NODE, graph), _chain(whole, rate, graph)
    match = matcher.match(*chains)
    if (match.assignment < 0).all():
        raise MotionError(f"{scene.name}: no part of it can hold {model.name}. Change the cost of a dummy.")
    return Alignment(model.name, scene.name, joints, *chains, match)


def _chain(body: Body, rate: float, graph: GraphLike) -> Chain:
    return to_chain(body, graph=graph, n_nodes=round(body.rough.duration * rate) + 1)
