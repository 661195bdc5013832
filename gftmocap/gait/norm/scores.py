"""A person's trials against the controls': measures, curves, the Gait Profile Score and the spectrum."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gftmocap.gait.cycles import N_POINTS
from gftmocap.gait.deviation import balance
from gftmocap.gait.measures import MEASURES
from gftmocap.gait.norm.bands import Band, detectable_change, mean_of, spread_of
from gftmocap.gait.norm.trials import Trials, mode_of
from gftmocap.motion import Array
from gftmocap.skeleton import SIDES
from gftmocap.spectral import Basis

PROFILE = (
    *("pelvis_tilt", "pelvis_obliquity", "pelvis_rotation", "hip_flexion", "hip_adduction", "hip_rotation"),
    *("knee_flexion", "ankle_dorsiflexion", "foot_progression"),
)
"""The angles of the Gait Profile Score (Baker and others 2009)."""

_TINY = 1e-9  # keeps a logarithm finite, and rounding out of a band that has no width


class Scorer:
    """The bands of some controls, with or without a slope on speed, and all that is scored by them."""

    def __init__(self, controls: Trials, subjects: NDArray[np.intp], basis: Basis, *, matched: bool) -> None:
        self.sides, self.subjects, self.basis = (controls, controls.mirrored(basis)), subjects, basis
        self.speeds, self.matched = controls.speeds, matched
        self.curves = {
            name: self._band([side.curves[name][:, 0] for side in self.sides], matched)
            for name in controls.curves
        }
        self.features = self._band([side.features.to_numpy() for side in self.sides], matched)
        self.weights = balance(
            mean_of(self.features.left_out[0] ** 2 + self.features.left_out[1] ** 2), controls.features
        )
        self.modes = np.array([mode_of(name) for name in controls.features], dtype=int)

    def measures(self, names: Sequence[str], after: Trials, before: Trials | None) -> pd.DataFrame:
        """The table of these columns of `Trials.values`. Speed is never matched for itself."""
        sizes = np.array([_is_size(name) for name in names], dtype=bool)
        energies = np.array([name.startswith("kinetic_") for name in names], dtype=bool)
        matched = np.array([self.matched and not name.startswith("speed_") for name in names], dtype=bool)
        controls = [side.values[list(names)].to_numpy() for side in self.sides]
        now, earlier = after.values[list(names)], before.values[list(names)] if before else None
        return self._table(
            controls, now, earlier, after.speeds, matched, logs=sizes | energies, one_sided=sizes
        )

    def profile(self, after: Trials, before: Trials | None) -> pd.DataFrame:
        """The table of `profile_scores`, on the angles that both the person and the controls have."""
        errors = self._curve_errors(after)
        shown = _shown(errors)
        left_out = {name: self.curves[f"{name}_deg"].left_out.swapaxes(0, 1) for name in errors}
        controls = [_profile({n: e[:, ::way] for n, e in left_out.items()}, shown) for way in (1, -1)]
        earlier = before and _profile(self._curve_errors(before), shown)
        return self._sizes(controls, _profile(errors, shown), earlier, after.speeds)

    def profile_scores(self, trials: Trials) -> pd.DataFrame:
        """Each trial's `gps`, `left_gps` and `right_gps`, and its RMS difference in each side's angles."""
        errors = self._curve_errors(trials)
        return _profile(errors, _shown(errors))

    def spectrum(self, after: Trials, before: Trials | None) -> pd.DataFrame:
        """The table of the mean cycle's distance from the controls': `deviation`, and each mode's part."""

        def distances(trials: Trials) -> pd.DataFrame:
            return self._distances(trials.features.to_numpy() - self.features.expected(trials.speeds))

        controls = [self._distances(errors) for errors in self.features.left_out]
        return self._sizes(controls, distances(after), distances(before) if before else None, after.speeds)

    def bands(self, after: Trials, before: Trials | None) -> pd.DataFrame:
        """DataFrame(curve, side, cycle_pct, value, trial_sd, expected, low, high), and `before` if given."""
        parts = [
            pd.DataFrame(
                columns=["curve", "side", "cycle_pct", "value", "trial_sd", "expected", "low", "high"]
            )
        ]
        for name, band in self.curves.items():
            for side, trials in zip(SIDES, after.curves[name].swapaxes(0, 1), strict=True):
                expected, _, low, high = band.predict(~np.isnan(trials), after.speeds)
                columns = {"curve": name, "side": side, "cycle_pct": np.arange(N_POINTS)}
                columns |= {"value": mean_of(trials), "trial_sd": spread_of(trials)}
                columns |= {"expected": expected, "low": low, "high": high}
                if before:
                    columns["before"] = mean_of(before.curves[name][:, SIDES.index(side)])
                parts.append(pd.DataFrame(columns))
        return pd.concat(parts[1:] or parts).dropna(subset=["value", "expected"], ignore_index=True)

    def _band(self, values: Sequence[Array], matched: bool | NDArray[np.bool_]) -> Band:
        return Band(np.array(values), self.subjects, self.speeds, matched)

    def _curve_errors(self, trials: Trials) -> dict[str, Array]:
        keys = {name: key for name in PROFILE if (key := f"{name}_deg") in self.curves}
        return {
            n: trials.curves[k] - self.curves[k].expected(trials.speeds)[:, None] for n, k in keys.items()
        }

    def _distances(self, errors: Array) -> pd.DataFrame:
        squares = pd.DataFrame((errors**2 * self.weights).T).groupby(self.modes).sum(min_count=1).T
        by_mode = squares.rename(columns=dict(enumerate(self.basis.keys)))
        return pd.concat([by_mode.sum(axis=1, min_count=1).rename("deviation"), by_mode], axis=1) ** 0.5

    def _sizes(
        self,
        controls: Sequence[pd.DataFrame],
        after: pd.DataFrame,
        before: pd.DataFrame | None,
        speeds: Array,
    ) -> pd.DataFrame:
        every = np.ones(after.shape[1], dtype=bool)
        arrays = [table.to_numpy() for table in controls]
        return self._table(arrays, after, before, speeds, ~every, logs=every, one_sided=every)

    def _table(
        self,
        controls: Sequence[Array],
        after: pd.DataFrame,
        before: pd.DataFrame | None,
        speeds: Array,
        matched: NDArray[np.bool_],
        *,
        logs: NDArray[np.bool_],
        one_sided: NDArray[np.bool_],
    ) -> pd.DataFrame:
        """Skewed columns are compared as `logs`. Of a `one_sided` one, only too much is abnormal."""

        def there(values: Array) -> Array:
            return np.where(logs, np.log(np.abs(values) + _TINY), values)

        def back(values: Array) -> Array:
            return np.where(logs, np.maximum(np.exp(values * np.where(logs, 1, np.nan)) - _TINY, 0), values)

        trials = after.to_numpy(dtype=float)
        band = self._band([there(values) for values in controls], matched)
        expected, sd, low, high = band.predict(~np.isnan(trials), speeds, one_sided)
        value = mean_of(there(trials))
        columns = {
            "measure": list(after),
            "value": back(value),
            "z": (value - expected) / np.where(sd > _TINY, sd, np.nan),
            "outside": (value < low - _TINY) | (value > high + _TINY),
            "expected": back(expected),
            "low": back(low),
            "high": back(high),
            "trial_sd": spread_of(trials),
        }
        if before is not None:
            earlier = before.to_numpy(dtype=float)
            was = back(mean_of(there(earlier)))
            change, least = back(value) - was, detectable_change(earlier, trials)
            columns |= {"before": was, "change": change, "mdc": least, "changed": abs(change) > least + _TINY}
        return pd.DataFrame(columns).dropna(subset=["value", "expected"], ignore_index=True)


def _is_size(name: str) -> bool:
    """Whether a measure is the size of something that ideal gait has none of."""
    return name in MEASURES and (MEASURES[name].family == "variability" or "asymmetry" in name)


def _shown(errors: dict[str, Array]) -> dict[str, NDArray[np.bool_]]:
    """For each angle, whether any trial has it on the left and on the right."""
    return {name: np.asarray(~np.isnan(error).all(axis=(0, 2))) for name, error in errors.items()}


def _profile(errors: dict[str, Array], shown: dict[str, NDArray[np.bool_]]) -> pd.DataFrame:
    """From each angle's errors (trials, 2 sides, 101). The one pelvis counts half for each side."""
    squares = {
        (side, name): np.mean(error[:, i] ** 2, axis=1)
        for name, error in errors.items()
        for i, side in enumerate(SIDES)
        if shown[name][i]
    }
    scores = {}
    for label, sides in {"gps": SIDES, "left_gps": SIDES[:1], "right_gps": SIDES[1:]}.items():
        if own := {key: values for key, values in squares.items() if key[0] in sides}:
            values = np.array(list(own.values()))
            weights = np.array([[1 / len(sides) if "pelvis" in name else 1] for _, name in own])
            scores[label] = mean_of(values * weights) / mean_of(weights + 0 * values)
    return pd.DataFrame(scores | {"_".join(key): values for key, values in squares.items()}) ** 0.5
