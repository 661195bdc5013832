"""Çeliktutan's support vector machines on the energies of matching each good example to a motion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC, SVR

from gftmocap.features.examples import described
from gftmocap.features.key_poses import paper_chain
from gftmocap.learning.stored import checked
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion
from gftmocap.preprocess import Body
from gftmocap.recognition.classifying.paper_method import PaperMethod

_MOST_MODELS = 40


@dataclass(frozen=True, eq=False)
class PaperMachine:
    """A polynomial machine on standardised energies: of degree 1 to classify, and of degree 3 to score."""

    library: PaperMethod
    centre: Array
    scale: Array
    supports: Array
    duals: Array
    intercept: float
    degree: int

    @classmethod
    def fit(
        cls,
        bodies: Sequence[Body],
        targets: Array,
        subjects: Subjects,
        *,
        classify: bool,
        random_state: int,
    ) -> tuple[PaperMachine, Array]:
        """The machine and, for scores, its predictions of left-out subjects. High targets are good."""
        recipe, joints = bodies[0].recipe, bodies[0].rough.joints
        scenes = described(paper_chain, bodies, joints, recipe)[1]
        # The costs come from pairs of models. A single one matches itself for nothing, so dummies are free.
        least = min(np.median(targets), np.sort(targets)[-2])
        good = np.flatnonzero(targets > 0 if classify else targets >= least)
        good = np.sort(np.random.default_rng(random_state).permutation(good)[:_MOST_MODELS])
        alike = np.zeros(len(good), dtype=np.intp)
        library, _ = PaperMethod.fit(
            [scenes[row] for row in good],
            recipe,
            joints,
            alike,
            subjects[good],
            mining=False,
            matcher=None,
            random_state=random_state,
        )
        energies = library.distances(scenes)
        # A new person never meets their own models, so in training those get the mean energy of the others.
        units = subjects.folds(None)
        own = (units[:, None] == units[good]) & (len(set(units[good])) > 1)
        energies = np.where(own, energies.mean(axis=1, where=~own, keepdims=True), energies)
        centre, scale = energies.mean(axis=0), (energies.std(axis=0) + 1e-6) * np.sqrt(len(good))
        features = (energies - centre) / scale
        kernel = {"kernel": "poly", "gamma": 1.0, "coef0": 1.0}
        if classify:
            machine, held_out = SVC(degree=1, C=len(good), class_weight="balanced", **kernel), targets
        else:
            machine = SVR(degree=3, C=0.3, epsilon=min(0.05, targets.std() / 2), **kernel)
            held_out = cross_val_predict(machine, features, targets, cv=PredefinedSplit(subjects.folds()))
        machine.fit(features, targets)
        learned = (
            machine.support_vectors_,
            machine.dual_coef_[0],
            float(machine.intercept_[0]),
            machine.degree,
        )
        return cls(library, centre, scale, *learned), held_out

    def predict(self, motions: Sequence[Motion]) -> Array:
        """A value for each motion."""
        scenes = described(paper_chain, motions, self.library.joints, self.library.recipe)[1]
        features = (self.library.distances(scenes) - self.centre) / self.scale
        return (features @ self.supports.T + 1) ** self.degree @ self.duals + self.intercept

    def to_state(self) -> dict[str, Any]:
        """The arrays to store."""
        return vars(self) | {"library": self.library.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> PaperMachine:
        """Check and rebuild."""
        supports = checked(state["supports"], "f", None, None)
        count = supports.shape[1]
        centre, scale = (checked(state[key], "f", count) for key in ("centre", "scale"))
        if state["degree"] not in (1, 3) or scale.min() < 1e-6:
            raise ValueError("the machine's degree or scale is impossible")
        return cls(
            PaperMethod.from_state(state["library"], count, 1),
            centre,
            scale,
            supports,
            checked(state["duals"], "f", len(supports)),
            float(checked(state["intercept"], "f")),
            state["degree"],
        )
