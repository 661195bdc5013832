"""Why the recogniser answered as it did."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gftmocap.features.clips import SAMPLES, clip_times, mirror_clips, sample_clips
from gftmocap.features.views import Views
from gftmocap.motion import Array, Motion
from gftmocap.recognition.classifying.spectral_method import SpectralMethod
from gftmocap.skeleton import mirror_indices

_SHOWN = 5
_NODES = np.arange(1, SAMPLES, 2)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """A clip beside the nearest example of its class and that of the runner-up.

    Attributes:
        label: The answer.
        runner_up: The next likeliest class; None if there is only one.
        probability: The answer's probability.
        mirrored: Whether the clip was done with the other side. The joints are still the clip's own.
        nearest: DataFrame(path, label, distance) of the five nearest examples.
        alignment: DataFrame(example_s, clip_s): where the answer's nearest example lies in the clip.
        joints: DataFrame(joint, evidence), the most deciding first. Evidence is the joint's squared distance
            from the runner-up's example less that from the answer's, after alignment, as a share of all the
            joints' together. A negative one speaks for the runner-up.
        modes: DataFrame(mode, evidence): the same by Fourier mode, counted from 1.
    """

    label: Any
    runner_up: Any
    probability: float
    mirrored: bool
    nearest: pd.DataFrame
    alignment: pd.DataFrame
    joints: pd.DataFrame
    modes: pd.DataFrame

    def __repr__(self) -> str:
        deciding = ", ".join(self.joints["joint"][:3])
        return f"<Explanation: {self.label} ({self.probability:.0%}), not {self.runner_up}, by {deciding}>"

    def _repr_html_(self) -> str:
        tables = self.nearest, self.joints.head(_SHOWN), self.modes.head(_SHOWN)
        return "".join(table.to_html(index=False, float_format="{:.3f}".format) for table in tables)


def explain(method: SpectralMethod, motion: Motion, examples: pd.DataFrame, *, mirror: bool) -> Explanation:
    """Explain the answer for one motion; `examples` names the method's."""
    clips = sample_clips([motion], method.joints, method.recipe)
    answers = method.answer(clips, mirror=mirror)
    distances, mirrored = answers.distances[0], bool(answers.mirrored[0])
    clip = (mirror_clips(clips, method.joints) if mirrored else clips)[0]
    leaders = np.argsort(-answers.scores[0], kind="stable")[:2]
    rows = [int(np.where(method.labels == label, distances, np.inf).argmin()) for label in leaders]
    frames, answer = _differences(method, method.clips[rows[0]], clip)
    rival = _differences(method, method.clips[rows[-1]], clip)[1]
    modes, labels = method.metric.views.modes, examples["label"].iloc[rows].tolist()
    joints = np.array(method.joints)[mirror_indices(method.joints) if mirrored else slice(None)]
    by_mode = (modes @ rows[:, : modes.shape[1]] for rows in (answer, rival))
    return Explanation(
        label=labels[0],
        runner_up=labels[1] if len(labels) > 1 else None,
        probability=float(method.calibration.probabilities(answers.scores).max()),
        mirrored=mirrored,
        nearest=examples.assign(distance=distances).nsmallest(_SHOWN, "distance").reset_index(drop=True),
        alignment=pd.DataFrame(
            {"example_s": clip_times(method.clips[rows[0]])[_NODES], "clip_s": clip_times(clip)[frames]}
        ),
        joints=_evidence("joint", joints, answer, rival),
        modes=_evidence("mode", np.arange(1, len(modes) + 1), *by_mode),
    )


def _differences(method: SpectralMethod, example: Array, clip: Array) -> tuple[Any, Array]:
    """The clip's sample for each of the example's nodes, and (rows, joints, 3) by which they differ.

    The rows are those of the pose, the direction and the swing, after the movements are aligned.
    """
    pair, count = np.stack([example, clip]), len(method.joints)
    models, scenes = method.metric.chains(pair)
    assignment = method.metric.matcher.match(models[0], scenes[1]).assignment
    frames = np.where(assignment < 0, _NODES, assignment)
    plain = Views(method.joints, ("positions",), np.eye(count))
    theirs, ours = np.concatenate([plain.pose(pair)[..., :-3], plain.movement(pair)[..., :-3]], axis=2)
    return frames, (ours[frames] - theirs[_NODES]).reshape(-1, count, 3)


def _evidence(column: str, names: Any, answer: Array, rival: Array) -> pd.DataFrame:
    margins = (rival**2).sum(axis=(0, 2)) - (answer**2).sum(axis=(0, 2))
    table = pd.DataFrame({column: names, "evidence": margins / max(np.abs(margins).sum(), 1e-12)})
    return table.sort_values("evidence", ascending=False, kind="stable", ignore_index=True)
