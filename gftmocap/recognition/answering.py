"""Answering for motions, each by a method that suits the joints that it has."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.features.clips import sample_clip
from gftmocap.features.examples import described
from gftmocap.features.hands import joints_to_judge
from gftmocap.features.key_poses import paper_chain
from gftmocap.labels import Codes
from gftmocap.learning.batches import batches
from gftmocap.learning.calibration import Answers
from gftmocap.motion import Motion
from gftmocap.preprocess import Body
from gftmocap.recognition.classifying.paper_method import PAPER, PaperMethod
from gftmocap.recognition.classifying.spectral_method import SpectralMethod
from gftmocap.spectral import GraphLike

Method: TypeAlias = PaperMethod | SpectralMethod


class Batch(NamedTuple):
    """The rows of some motions, their bodies, the method that judged them, and its answers."""

    rows: Codes
    bodies: list[Body]
    method: Method
    answers: Answers


@dataclass(eq=False)
class Predictor:
    """A fitted method with its graph and its examples' bodies, and its latest version on fewer joints."""

    method: Method
    graph: GraphLike
    bodies: Sequence[Body]
    _latest: SpectralMethod | None = None

    def answers(self, motions: Sequence[Motion], *, mirror: bool) -> Iterator[Batch]:
        """The motions' answers, some at a time and in no order."""
        whole = self.method
        if isinstance(whole, PaperMethod):
            bodies, scenes = described(paper_chain, motions, whole.joints, whole.recipe)
            yield Batch(np.arange(len(motions)), bodies, whole, whole.answer(scenes))
            return
        alike: dict[tuple[str, ...], list[int]] = {}
        for row, motion in enumerate(motions):
            alike.setdefault(joints_to_judge(motion, whole.joints, whole.recipe), []).append(row)
        for joints, rows in alike.items():
            method = self.spectral(motions[rows[0]], "recognize")
            for batch in batches(np.array(rows)):
                bodies, clips = described(sample_clip, [motions[row] for row in batch], joints, whole.recipe)
                yield Batch(batch, bodies, method, method.answer(np.array(clips), mirror=mirror))

    def whole(self, purpose: str) -> SpectralMethod:
        """The default method, which alone can serve this purpose."""
        if isinstance(self.method, PaperMethod):
            raise MotionError(f"The preset {PAPER} cannot {purpose}. Train without a preset.")
        return self.method

    def spectral(self, motion: Motion, purpose: str) -> SpectralMethod:
        """The default method; for a motion that lacks joints, learned again without them."""
        method = self.whole(purpose)
        joints = joints_to_judge(motion, method.joints, method.recipe)
        if joints == method.joints:
            return method
        if self._latest is None or self._latest.joints != joints:
            try:
                self._latest = method.restricted(joints, self.graph, self.bodies)
            except MotionError as error:
                raise MotionError(f"{motion.name}: cannot be judged on its joints alone; {error}") from None
        logging.getLogger(__name__).warning(
            "Recordings that lack %s are judged without them; actions that differ only there look the same.",
            self.lacking(joints),
        )
        return self._latest

    def lacking(self, joints: tuple[str, ...]) -> str:
        """The method's joints that are not among these."""
        return ", ".join(joint for joint in self.method.joints if joint not in joints)
