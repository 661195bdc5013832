"""The tests of `compare_bases`. They work on each recording's second moments, never on its frames."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Array, Motion
from gftmocap.parallel import tracked
from gftmocap.spectral.bases.basis import Basis
from gftmocap.spectral.comparison.rivals import SHUFFLED, Rival, fit_kinetic_rivals, fit_rivals
from gftmocap.spectral.kinetic.basis import kinetic_basis
from gftmocap.spectral.moments import STILL, over_joints, pooled_moments, pose_moments, require_movement
from gftmocap.spectral.signals import SignalOptions

Mask: TypeAlias = NDArray[np.bool_]

TESTS = (
    "variance",
    "reconstruction",
    "symm",
    "stability",
    "transfer",
    "noise",
    "few_subjects",
    "accuracy",
    "gaps",
    "kinetic",
)

_NOISE_MM = (100, 30, 10)
_FEW_SUBJECTS = (1, 2, 4)
_FLOOR = 1e-3  # of the mean energy, added to each so that a still coefficient is no certainty
_DRAWS = 8
_MOST_FOLDS = 20


class Score(NamedTuple):
    """One subject's result for one basis, which kept `n_modes`."""

    measure: str
    condition: str
    rival: Rival
    n_modes: int
    subject: int
    value: float


def moments_for_tests(
    motion: Motion, joints: tuple[str, ...], options: SignalOptions, tests: Sequence[str], seed: int
) -> dict[str, Array]:
    """The moments of one recording that these tests need."""
    moments = {"signal": pose_moments(motion, joints, **options)}
    require_movement(moments["signal"], motion)
    if {"reconstruction", "gaps"} & set(tests):
        moments["pose"] = pose_moments(motion, joints, **options | {"signal": "pose"})
    if "kinetic" in tests:
        moments["velocity"] = (
            moments["signal"]
            if options["signal"] == "velocity"
            else pose_moments(motion, joints, **options | {"signal": "velocity"})
        )
    if "noise" in tests:
        # Each recording has its own noise, whatever its place in the list and the last bits of its numbers.
        rng = np.random.default_rng([seed, motion.n_frames, round(1000 * float(np.nanstd(motion.positions)))])
        jitter = rng.standard_normal(motion.positions.shape) / 1000
        for size in _NOISE_MM:
            noisy = motion.replace(positions=motion.positions + size * jitter)
            moments[f"{size} mm"] = pose_moments(noisy, joints, **options)
    return moments


@dataclass(eq=False)
class Scorer:
    """Recordings as moments (recordings, 3 joints, 3 joints), with codes for subjects and activities."""

    joints: tuple[str, ...]
    graphs: list[Basis]
    moments: dict[str, Array]
    who: Subjects
    labels: NDArray[np.intp]
    label_names: list[Any]
    n_modes: int
    random_state: int
    _fitted: dict[tuple[str, bytes], list[Rival]] = field(default_factory=dict)

    @property
    def subjects(self) -> NDArray[np.intp]:
        """Each recording's person."""
        return self.who.people

    def run(self, tests: Sequence[str]) -> pd.DataFrame:
        """DataFrame(measure, condition, basis, ranking, n_modes, subject, value), from the tests' methods."""
        chosen = [test for test in TESTS if test in tests]
        rows = [
            (measure, condition, rival.name, rival.ranking, n_modes, subject, value)
            for test in tracked(chosen, len(chosen), "Comparing")
            for measure, condition, rival, n_modes, subject, value in getattr(self, test)()
        ]
        keys = ["measure", "condition", "basis", "ranking", "n_modes", "subject"]
        table = pd.DataFrame(rows, columns=[*keys, "value"]).astype({"value": float})
        # A subject has several scores under one key where it meets several training sets or shuffles.
        return table.groupby(keys, sort=False, as_index=False)[["value"]].mean()

    def variance(self) -> Iterator[Score]:
        """The share of an unseen subject's signal that the first modes hold."""
        for subject, own, training in self._turns():
            unseen = self._pooled(own)
            for rival in self._rivals(training):
                held = np.minimum(rival.energies(unseen).cumsum()[2::3], 1)
                for count, value in enumerate(held.tolist(), 1):
                    yield Score("explained_variance", "", rival, count, subject, value)

    def reconstruction(self) -> Iterator[Score]:
        """The root-mean-square error of the joints when poses are rebuilt from the first modes."""
        for subject, own, training in self._turns():
            poses = self.moments["pose"][own].mean(axis=0)
            for rival in self._rivals(training):
                held = rival.energies(poses).cumsum()[2::3]
                errors = 1000 * np.sqrt((held[-1] - held) / len(self.joints))
                for count, error in enumerate(errors.tolist(), 1):
                    yield Score("reconstruction_error_mm", "", rival, count, subject, error)

    def symm(self) -> Iterator[Score]:
        """Kao's symm of each basis over joints."""
        for subject, _, training in self._turns():
            for rival in self._rivals(training):
                if not np.isnan(rival.symm):
                    yield Score("symm", "", rival, len(self.joints), subject, rival.symm)

    def stability(self) -> Iterator[Score]:
        """The overlap of the first modes fitted to one subject with those fitted to the others."""
        if not self.subjects.max():
            return
        width = 3 * self.n_modes
        for subject, own, training in self._turns():
            for theirs, mine in zip(self._rivals(training), self._rivals(own), strict=True):
                overlap = np.sum((theirs.columns[:, :width].T @ mine.columns[:, :width]) ** 2) / width
                yield Score("stability", "", theirs, self.n_modes, subject, min(overlap, 1))

    def transfer(self) -> Iterator[Score]:
        """The variance explained in an unseen subject's other activities by a fit to one activity."""
        for label, name in enumerate(self.label_names):
            activity = self.labels == label
            for subject, own, training in self._turns():
                if (training & activity).any() and (own & ~activity).any():
                    for rival, held in self._explained(training & activity, own & ~activity):
                        yield Score("transfer", "", rival, self.n_modes, subject, held)
                        yield Score("transfer_from", str(name), rival, self.n_modes, subject, held)

    def noise(self) -> Iterator[Score]:
        """The variance explained in an unseen subject when the training positions have white noise."""
        for level in (f"{size} mm" for size in _NOISE_MM):
            for subject, own, training in self._turns():
                for rival, held in self._explained(training, own, level):
                    yield Score("noisy_training", level, rival, self.n_modes, subject, held)

    def few_subjects(self) -> Iterator[Score]:
        """The variance explained in every other subject by fits to 1, 2 and 4 subjects."""
        count, rng = int(self.subjects.max()) + 1, np.random.default_rng(self.random_state)
        for size in (size for size in _FEW_SUBJECTS if size < count):
            # Runs around a shuffled ring put every subject in training about equally often.
            ring = np.tile(rng.permutation(count), 2)
            for start in np.unique(np.linspace(0, count, _DRAWS, endpoint=False).astype(int)):
                training = np.isin(self.subjects, ring[start : start + size])
                for subject in np.unique(self.subjects[~training]).tolist():
                    for rival, held in self._explained(training, self.subjects == subject):
                        yield Score("few_subjects", str(size), rival, self.n_modes, subject, held)

    def accuracy(self) -> Iterator[Score]:
        """The share of an unseen subject's activities recognised from the first modes' log energies."""
        if len(self.label_names) < 2:
            return
        for tested, training in self._folds():
            for rival in self._rivals(training):
                energy = rival.energies(self.moments["signal"], self.n_modes)
                features = np.log(energy + _FLOOR * energy[training].mean() + STILL)
                right = _predicted(features[training], self.labels[training], features) == self.labels
                for subject in np.unique(self.subjects[tested]).tolist():
                    share = right[self.subjects == subject].mean()
                    yield Score("accuracy", "", rival, self.n_modes, subject, share)

    def gaps(self) -> Iterator[Score]:
        """The root-mean-square error of a hidden joint, when the other joints' poses predict it.

        A basis's coefficients are taken as independent, with their training energies, so all its modes help.
        """
        count = len(self.joints)
        for subject, own, training in self._turns():
            poses, trained = self.moments["pose"][own].mean(axis=0), self._pooled(training, "pose")
            moving = over_joints(trained).diagonal() > STILL  # the pelvis is the origin, and cannot be lost
            for rival in self._rivals(training, "pose"):
                energy = rival.energies(trained)
                precision = rival.columns / (energy + _FLOOR * energy.mean()) @ rival.columns.T
                rows = precision.reshape(count, 3, -1)
                errors = np.linalg.solve(
                    rows.reshape(count, 3, count, 3)[range(count), :, range(count)], rows
                )
                error = 1000 * np.sqrt(np.sum(errors @ poses * errors, axis=(1, 2))[moving].mean())
                yield Score("gap_error_mm", "", rival, count, subject, error)

    def kinetic(self) -> Iterator[Score]:
        """The share of an unseen subject's internal kinetic energy that the first modes hold."""
        try:
            first = kinetic_basis(self.graphs[0])
        except (IndexError, MotionError):  # there is no graph, or one of markers, whose masses are unknown
            return
        shuffled = [kinetic_basis(graph) for graph in self.graphs if graph.name == SHUFFLED]
        inner = first.weights[:, 1:]
        moments = inner.T @ over_joints(self.moments["velocity"]) @ inner
        for subject, own, training in self._turns():
            trained, unseen = (pooled_moments(moments[rows], self.subjects[rows]) for rows in (training, own))
            for rival in fit_kinetic_rivals(trained, first, shuffled):
                held = min(rival.energies(unseen)[: self.n_modes].sum(), 1)
                yield Score("kinetic_energy", "", rival, self.n_modes, subject, held)

    def _folds(self) -> Iterator[tuple[Mask, Mask]]:
        """The recordings to test and to train on. One subject is its own training set."""
        folds = self.who.folds(_MOST_FOLDS) if self.who.several else self.subjects
        for fold in range(folds.max() + 1):
            yield folds == fold, folds != fold if folds.max() else folds == fold

    def _turns(self) -> Iterator[tuple[int, Mask, Mask]]:
        """Each subject, their recordings, and those to train on."""
        for tested, training in self._folds():
            for subject in np.unique(self.subjects[tested]).tolist():
                yield subject, self.subjects == subject, training

    def _pooled(self, chosen: Mask, source: str = "signal") -> Array:
        return pooled_moments(self.moments[source][chosen], self.subjects[chosen])

    def _rivals(self, training: Mask, source: str = "signal") -> list[Rival]:
        key = (source, training.tobytes())
        if key not in self._fitted:
            self._fitted[key] = fit_rivals(self._pooled(training, source), self.joints, self.graphs)
        return self._fitted[key]

    def _explained(self, training: Mask, tested: Mask, source: str = "signal") -> list[tuple[Rival, float]]:
        unseen = self._pooled(tested)
        rivals = self._rivals(training, source)
        return [(rival, min(rival.energies(unseen, self.n_modes).sum(), 1)) for rival in rivals]


def _predicted(features: Array, labels: NDArray[np.intp], everyone: Array) -> NDArray[np.intp]:
    from sklearn.svm import SVC

    if len(set(labels)) == 1:
        return np.full(len(everyone), labels[0])
    centre, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    classifier = SVC(C=10).fit((features - centre) / spread, labels)
    return np.asarray(classifier.predict((everyone - centre) / spread))
