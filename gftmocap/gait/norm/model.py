"""GaitNorm: the estimator."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from gftmocap.errors import MotionError
from gftmocap.gait.cycles import N_POINTS
from gftmocap.gait.deviation import MIN_REFERENCE_SUBJECTS
from gftmocap.gait.measures import MEASURES
from gftmocap.gait.norm.comparison import NormComparison
from gftmocap.gait.norm.scores import Scorer
from gftmocap.gait.norm.systems import System
from gftmocap.gait.norm.trials import Trial, Trials, compared_measures, measure_trial
from gftmocap.kinematics.definitions import Definition, shared_source
from gftmocap.learning.subjects import Subjects
from gftmocap.motion import Motion, motion_list
from gftmocap.parallel import parallel_map
from gftmocap.preprocess import Recipe
from gftmocap.preprocess.joints import shared_joints, without_lone
from gftmocap.spectral import Basis, graph_name
from gftmocap.spectral.bases.resolve import named_basis
from gftmocap.spectral.kinetic.basis import kinetic_basis
from gftmocap.wording import listed

_logger = logging.getLogger(__name__)

MIN_MATCHED = 10
"""The fewest controls on whom a norm is matched for speed."""

_COVERED = {
    "speed_scaled": ("walks slower", "walks faster"),
    "leg_length_m": ("has shorter legs", "has longer legs"),
}


class GaitNorm(BaseEstimator):
    """The gait of a laboratory's own controls, to hold one person against.

    Each measure and curve gets the band in which 95% of new healthy people are expected. Left and right are
    pooled, and only straight cycles count. `gftmocap.save` stores the controls' measures and mean curves,
    without their names.

    Args:
        match_speed: Follow each measure's line on speed, scaled by leg length, if there are ten controls.
        graph: The name of a skeleton graph.
        events, angles, cutoff_hz: As for `analyse_gait`. All controls get one definition of the angles.

    Attributes:
        n_subjects_: The controls who have a valid cycle.
        matched_: Whether the norm is matched for speed.
        left_out_: Each recording that was not used, and why.

    Examples:
        >>> motions, table = gm.synthetic.walking_cohort(n_subjects=5, n_trials=1, limp=0.4)
        >>> norm = gm.GaitNorm().fit(motions[:5], groups=table["subject"][:5])
        >>> bool(norm.compare(motions[5]).measures.set_index("measure").loc["asymmetry", "outside"])
        True
    """

    def __init__(
        self,
        *,
        match_speed: bool = True,
        graph: str = "natural",
        events: str = "auto",
        angles: str = "auto",
        cutoff_hz: float | None = 6.0,
    ) -> None:
        self.match_speed = match_speed
        self.graph = graph
        self.events = events
        self.angles = angles
        self.cutoff_hz = cutoff_hz

    def fit(self, controls: Iterable[Motion], y: None = None, *, groups: ArrayLike | None = None) -> GaitNorm:
        """Learn from the controls' walks. `groups` has each one's subject; by default each is a person."""
        motions = motion_list(controls)
        if y is not None:
            raise MotionError(
                "A norm has no labels. Give the subjects by name: fit(controls, groups=subjects)."
            )
        subjects = Subjects.of(np.arange(len(motions)) if groups is None else groups, motions).people
        basis = self._basis(without_lone(shared_joints(motions, quorum=0.5).joints))
        trials = self._measure(motions, basis, self.angles)
        definitions = [trial.definition for trial in trials if not trial.reason]
        if len({definition.name for definition in definitions}) > 1:
            trials = self._measure(motions, basis, shared_source(definitions))
            shared = next(trial.definition for trial in trials if not trial.reason).describe()
            _logger.warning("The controls' own angles have different definitions, so all have %s.", shared)
        return self._learn(trials, subjects, basis)

    def compare(
        self, trials: Motion | Iterable[Motion], *, before: Motion | Iterable[Motion] | None = None
    ) -> NormComparison:
        """One person's trials against the norm, and against the same person's trials `before`.

        A MotionError refuses trials whose angles cannot be defined as the controls' were.
        """
        check_is_fitted(self)
        sessions = {"now": trials} if before is None else {"now": trials, "before": before}
        (name,) = self.system_.facts["definition"]
        source = self.angles if name == "file" else shared_source([Definition(name, (), (name,))])
        motions = {key: motion_list(given) for key, given in sessions.items()}
        measured = {key: self._measure(own, self.basis_, source) for key, own in motions.items()}
        used = [m for m, trial in zip(motions["now"], measured["now"], strict=True) if not trial.reason]
        return replace(self._compare(measured), motions=tuple(used))

    def describe(self) -> str:
        """The norm in a sentence."""
        check_is_fitted(self)
        speeds = self.controls_.values["speed_m_s"].dropna()
        pace = f" at {speeds.min():.2f} to {speeds.max():.2f} m/s" if len(speeds) else ""
        return (
            f"The norm is of {self.n_subjects_} controls in {len(self.subjects_)} trials{pace}, and is "
            f"{'' if self.matched_ else 'not '}matched for speed."
        )

    def to_state(self) -> dict[str, Any]:
        """The parameters and the controls' measures, for `gftmocap.save`."""
        check_is_fitted(self)
        tables = {"values": self.controls_.values, "features": self.controls_.features}
        return {
            "parameters": self.get_params(),
            "joints": self.basis_.joints,
            "subjects": self.subjects_,
            "system": asdict(self.system_),
            "recipe": asdict(self.recipe_),
            "curves": self.controls_.curves,
            **{name: {"columns": list(t), "data": t.to_numpy(dtype=float)} for name, t in tables.items()},
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> GaitNorm:
        """Check and rebuild what `to_state` gave."""
        norm, subjects = cls(**state["parameters"]), np.asarray(state["subjects"])
        values, features = (
            pd.DataFrame(
                state[name]["data"], range(len(subjects)), list(map(str, state[name]["columns"])), float
            )
            for name in ("values", "features")
        )
        shape = (len(subjects), 2, N_POINTS)
        curves = {name: np.asarray(c, dtype=float).reshape(shape) for name, c in state["curves"].items()}
        system, recipe = System.from_state(state["system"]), Recipe.from_state(state["recipe"])
        norm._keep(Trials(values, features, curves), subjects, norm._basis(state["joints"]), system, recipe)
        norm._scorer(matched=False)  # which tries every part
        return norm

    def _basis(self, joints: Sequence[str]) -> Basis:
        if not (name := graph_name(self.graph)):
            raise MotionError(f"A norm takes a graph by its name, such as natural, and not {self.graph!r}.")
        return named_basis(name, tuple(joints))

    def _measure(self, motions: Sequence[Motion], basis: Basis, angles: str) -> list[Trial]:
        options = {"events": self.events, "angles": angles, "cutoff_hz": self.cutoff_hz}
        return parallel_map(measure_trial, motions, basis, options, description="Gait")

    def _learn(self, trials: Sequence[Trial], subjects: ArrayLike, basis: Basis) -> GaitNorm:
        used = [trial for trial in trials if not trial.reason]
        subjects = np.asarray(subjects)[[not trial.reason for trial in trials]]
        if (count := len(set(subjects))) < MIN_REFERENCE_SUBJECTS:
            raise MotionError(
                f"A norm needs at least {MIN_REFERENCE_SUBJECTS} people with a valid cycle, not {count}. "
                + " ".join(_left_out(trials)[:3])
            )
        self._keep(Trials.of(used), subjects, basis, System.of(used), used[0].recipe)
        self.left_out_ = _left_out(trials)
        for reason in self.left_out_:
            _logger.warning("Left out: %s", reason)
        return self

    def _keep(
        self, controls: Trials, subjects: ArrayLike, basis: Basis, system: System, recipe: Recipe
    ) -> None:
        self.controls_, self.basis_, self.system_, self.recipe_ = controls, basis, system, recipe
        self.subjects_ = np.unique(np.asarray(subjects), return_inverse=True)[1]
        self.n_subjects_ = int(self.subjects_.max()) + 1
        enough = self.n_subjects_ >= MIN_MATCHED and not np.isnan(controls.speeds).any()
        self.matched_, self.left_out_ = bool(self.match_speed and enough), ()

    def _scorer(self, *, matched: bool) -> Scorer:
        return Scorer(self.controls_, self.subjects_, self.basis_, matched=matched)

    def _compare(self, sessions: dict[str, list[Trial]]) -> NormComparison:
        left_out = _left_out([trial for trials in sessions.values() for trial in trials])
        used = {name: [trial for trial in trials if not trial.reason] for name, trials in sessions.items()}
        if not all(used.values()):
            which = "earlier " * bool(used["now"])
            raise MotionError(f"None of the {which}trials has a valid gait cycle. {' '.join(left_out[:3])}")
        every = [trial for trials in used.values() for trial in trials]
        stacks = {name: Trials.of(trials, like=self.controls_) for name, trials in used.items()}
        now, before = stacks["now"], stacks.get("before")
        has_speed = not any(np.isnan(stack.speeds).any() for stack in stacks.values())
        scorer = self._scorer(matched=self.matched_ and has_speed)
        warnings = [*self.system_.check(every), *self._outside_the_controls(now, has_speed)]
        for message in (*warnings, *(f"Left out: {reason}" for reason in left_out)):
            _logger.warning(message)

        measures = scorer.measures([m for m in compared_measures() if m in now.values], now, before)
        profile, spectrum = scorer.profile(now, before), scorer.spectrum(now, before)
        kinetic = scorer.measures([name for name in now.values if name.startswith("kinetic_")], now, before)
        kinetic["measure"] = [name.removeprefix("kinetic_") for name in kinetic["measure"]]
        energies = kinetic_basis(self.basis_) if len(kinetic) else self.basis_
        words = dict(zip(self.basis_.keys, self.basis_.names, strict=True)) | {"deviation": "all modes"}
        squares = spectrum["value"] ** 2
        trials = [
            pd.DataFrame(
                {"trial": [PurePath(trial.name).name for trial in used[name]], "session": name}
            ).assign(
                cycles=stack.values["n_cycles"].astype(int),
                speed_m_s=stack.values["speed_m_s"],
                gps_deg=scorer.profile_scores(stack).get("gps", np.nan),
            )
            for name, stack in stacks.items()
        ]
        return NormComparison(
            measures=_named(
                measures,
                {k: m.name for k, m in MEASURES.items()},
                [MEASURES[m].unit for m in measures["measure"]],
            ),
            profile=_named(
                profile,
                {m: m.replace("_", " ").replace("gps", "Gait Profile Score") for m in profile["measure"]},
                "°",
            ),
            kinetic=_named(kinetic, dict(zip(energies.keys, energies.names, strict=True)), "J/kg"),
            spectrum=_named(spectrum, words, "leg lengths").assign(
                share=(squares / squares[1:].sum()).where(squares.index > 0, 1.0)
            ),
            curves=scorer.bands(now, before),
            trials=pd.concat(trials, ignore_index=True),
            trial_curves=now.curves,
            warnings=tuple(warnings),
            notes=tuple(f"{PurePath(trial.name).name}: {note}" for trial in every for note in trial.notes),
            left_out=left_out,
            description=self.describe(),
            angles=listed((trial.system["angles"] for trial in every), 2),
            preparation=self.recipe_.describe(),
            basis=self.basis_,
            features=pd.DataFrame(
                {"controls": scorer.features.expected(now.speeds).mean(axis=0)}
                | {name: stack.features.mean() for name, stack in stacks.items()},
                now.features.columns,
            ),
        )

    def _outside_the_controls(self, person: Trials, has_speed: bool) -> list[str]:
        """Warnings on a speed or a size that lies beyond all the controls' by half their spread or more."""
        warnings = ["A trial shows no speed, so the norm is not matched for it."] * (
            self.matched_ and not has_speed
        )
        for key, (less, more) in _COVERED.items():
            own, theirs = person.values[key].mean(), self.controls_.values[key]
            if abs(np.clip(own, theirs.min(), theirs.max()) - own) > theirs.std() / 2:
                how = less if own < theirs.min() else more
                warnings.append(
                    f"The person {how} than every control, which alone can explain some differences."
                )
        return warnings


def _named(table: pd.DataFrame, names: dict[str, str], unit: str | list[str]) -> pd.DataFrame:
    return table.assign(name=[names[key] for key in table["measure"]], unit=unit)


def _left_out(trials: Sequence[Trial]) -> tuple[str, ...]:
    return tuple(f"{trial.name}: {trial.reason}." for trial in trials if trial.reason)
