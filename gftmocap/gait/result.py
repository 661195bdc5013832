"""GaitAnalysis: all that is measured on one trial."""

from __future__ import annotations

import html
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gftmocap.errors import MotionError
from gftmocap.gait import spectra
from gftmocap.gait.asymmetry import asymmetric_part, movement_of, weaker_side
from gftmocap.gait.cycles import N_POINTS, Cycles
from gftmocap.gait.kinetic import CycleKinetics
from gftmocap.gait.measures import CURVES, is_shown, measure_table, shown
from gftmocap.gait.spatiotemporal import ANGLES
from gftmocap.gait.spectra import FEATURE_PARTS, N_HARMONICS
from gftmocap.gait.summary import side_means
from gftmocap.gait.turns import Turn
from gftmocap.motion import Array, Event, event_table
from gftmocap.skeleton import SIDES
from gftmocap.spectral.signals import AXES

if TYPE_CHECKING:
    from gftmocap.kinematics.definitions import Definition
    from gftmocap.preprocess import Recipe
    from gftmocap.spectral import Basis


@dataclass(frozen=True, eq=False, repr=False)
class GaitAnalysis:
    """One trial's gait. Tables are built when they are first asked for.

    Without a valid cycle `reason` says why, the summary is NaN and the tables of spectra are empty. Axes
    are lateral (to the left), vertical and forward; positions are relative to the pelvis, in metres. Means
    are over the valid cycles, with equal weight for each side.

    Attributes:
        name: The motion's name.
        summary: The trial's scalar measures; `measure_table` names them.
        basis: The graph's Fourier basis, or None without legs.
        recipe: How the recording was prepared.
        lacks: What it does not show, in the words of `Motion.lacks`. All that needs one of them is NaN.
        cycle_curves: Each angle, moment and power of each cycle's own side, as (valid cycles, 101).
        angle_definition: How the angles were made; its `describe()` gives words.
        rate: The recording's, in Hz.
        treadmill: Whether the ground moved.
        reason: Why there is no valid cycle, or "".
        notes: What the analysis had to decide.
        event_sources, cycle_columns: What `events` and `cycles` hold, before they are tables.
        turning: The same analysis of the turning cycles, if there are any. This one is of the straight ones.
    """

    name: str
    summary: pd.Series
    basis: Basis | None
    recipe: Recipe
    lacks: frozenset[str]
    cycle_curves: Mapping[str, Array]
    angle_definition: Definition
    rate: float
    treadmill: bool
    reason: str
    notes: tuple[str, ...]
    event_sources: Mapping[Event, str]
    cycle_columns: Mapping[str, NDArray[Any]]
    _speeds: Array
    _sides: NDArray[np.int64]
    _whole: Cycles  # the valid cycles that show every joint of the graph
    _leg: float
    turning: GaitAnalysis | None = None
    _turns: tuple[Turn, ...] = ()

    @cached_property
    def events(self) -> pd.DataFrame:
        """DataFrame(time, side, kind, source), where the source is "annotated", "plate" or "detected"."""
        return event_table(self.event_sources).assign(
            source=[self.event_sources[e] for e in sorted(self.event_sources)]
        )

    @cached_property
    def cycles(self) -> pd.DataFrame:
        """A row per cycle of either foot. A flagged one has `valid` False, a `reason`, and no measures."""
        return pd.DataFrame(dict(self.cycle_columns))

    @property
    def turns(self) -> pd.DataFrame:
        """DataFrame(start_s, end_s, direction, angle_deg, duration_s, steps, inner_leg, outer_leg)."""
        return pd.DataFrame(self._turns, columns=Turn._fields)

    @property
    def measures(self) -> pd.DataFrame:
        """`summary` as a DataFrame(measure, name, value, unit, family, needs, angle_definition)."""
        table = measure_table()
        table.insert(2, "value", self.summary.to_numpy())
        return table.assign(angle_definition=self.angle_definition.name)

    def shows(self, column: str) -> bool:
        """Whether the recording has all that a measure, or a column of these tables, needs."""
        return is_shown(column, self.lacks)

    @property
    def n_cycles(self) -> int:
        """The number of valid cycles."""
        return len(self._sides)

    @property
    def has_spectrum(self) -> bool:
        """Whether some valid cycle shows every joint of the graph."""
        return bool(len(self._whole.side))

    @property
    def side(self) -> str:
        """The asymmetry's side: the one that moves less by a margin that the cycles support, or ""."""
        of_cycles = np.asarray(self.cycle_columns["amplitude_si_pct"])
        return str(weaker_side(np.array(self.summary["amplitude_si_pct"]), of_cycles, pooled=True))

    @property
    def ankle_speeds(self) -> Array:
        """(frames, 2): the left and the right ankle's speed over the ground, in m/s."""
        return self._speeds if self.shows("ankle_speeds") else self._speeds * np.nan

    @property
    def relative_ankle_speeds(self) -> Array:
        """`ankle_speeds` as shares of the highest, which every recording shows."""
        return self._speeds / np.nanmax(self._speeds, initial=1e-12)

    @property
    def mode_waveforms(self) -> Array:
        """(valid cycles, 101, modes, 3): each mode's coefficients, from that cycle's own strike."""
        return self._on_axes(coefficient_m=self._modes(self._whole.pose))["coefficient_m"]

    @property
    def mean_mode_waveforms(self) -> Array:
        """(101, modes, 3): the mean cycle in ten harmonics. It starts at the left strike, for both feet."""
        return self._on_axes(coefficient_m=spectra.waveform(self._mean_harmonics))["coefficient_m"]

    @property
    def angle_waveforms(self) -> Array:
        """(valid cycles, 101, 2): hip and knee flexion of each cycle's own leg, in degrees."""
        return np.stack([self.cycle_curves[f"{joint}_flexion_deg"] for joint in ANGLES], axis=-1)

    @cached_property
    def mean_curves(self) -> dict[str, Array]:
        """Those of `cycle_curves` that are shown, as (2 sides, 101): each side's mean from its own strike."""
        curves = self.cycle_curves.items()
        return {key: side_means(self._sides, values) for key, values in curves if not np.isnan(values).all()}

    @property
    def mean_angle_waveforms(self) -> Array:
        """(2 sides, 101, 2): each leg's mean hip and knee flexion from its own strike, or NaN."""
        return np.stack([side_means(self._sides, self.angle_waveforms[..., i]) for i in range(2)], axis=-1)

    @cached_property
    def waveforms(self) -> pd.DataFrame:
        """`mean_mode_waveforms` as a DataFrame(cycle_pct, mode, axis, coefficient_m)."""
        grid = {"cycle_pct": np.arange(N_POINTS), "mode": self._mode_numbers, "axis": AXES}
        return self._by_axis(grid, coefficient_m=self.mean_mode_waveforms)

    @cached_property
    def angles(self) -> pd.DataFrame:
        """`mean_angle_waveforms` as a DataFrame(side, cycle_pct, joint, flexion_deg, angle_definition)."""
        grid = {"side": SIDES, "cycle_pct": np.arange(N_POINTS), "joint": ANGLES}
        table = _tidy(grid, flexion_deg=self.mean_angle_waveforms).dropna(ignore_index=True)
        return table.assign(angle_definition=self.angle_definition.name)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """`mean_curves` as a DataFrame(side, cycle_pct, hip_flexion_deg, …, angle_definition)."""
        blank = np.full((2, N_POINTS), np.nan)
        columns = {key: self.mean_curves.get(key, blank) for key in CURVES}
        table = _tidy({"side": SIDES, "cycle_pct": np.arange(N_POINTS)}, **columns)
        return table.dropna(how="all", subset=list(CURVES), ignore_index=True).assign(
            angle_definition=self.angle_definition.name
        )

    @cached_property
    def spectrum(self) -> pd.DataFrame:
        """DataFrame(mode, harmonic, axis, energy_m2, share, asymmetry, phase_deg).

        `share` sums to 1 and `asymmetry` to the trial's; a forbidden cell's whole share is asymmetry. The
        ninth and tenth harmonics hold all higher odd and even ones too. `phase_deg` is the φ of
        cos(harmonic × 360° × cycle + φ) in the mean cycle.
        """
        grid = {"mode": self._mode_numbers, "harmonic": np.arange(1, N_HARMONICS + 1), "axis": AXES}
        return self._by_axis(grid, **self._cells)

    @property
    def harmonics(self) -> Array:
        """(modes, harmonics, 2): the `share` and the `asymmetry` of `spectrum`, summed over the axes."""
        cells = self._on_axes(share=self._cells["share"], asymmetry=self._cells["asymmetry"])
        values = np.stack(list(cells.values()), axis=-1)
        return np.where(self.has_spectrum & ~np.isnan(values).all(axis=2), np.nansum(values, axis=2), np.nan)

    @cached_property
    def kinetic(self) -> CycleKinetics | None:
        """The kinetic spectrum over whole cycles; None without one, or on a graph without masses."""
        if self.basis and self.has_spectrum:
            with suppress(MotionError):
                return CycleKinetics.of(self._whole, self.basis, self.lacks)
        return None

    @cached_property
    def asymmetry_by_joint(self) -> pd.DataFrame:
        """DataFrame(joint, axis, asymmetry), which sums to the trial's. Twins hold equal parts."""
        parts = self._whole.weighted(self._share_weights, lambda block: np.mean(_uneven(block) ** 2, axis=1))
        return self._by_axis({"joint": self._joints, "axis": AXES}, asymmetry=parts)

    @cached_property
    def asymmetry_split(self) -> pd.DataFrame:
        """DataFrame(by, part, asymmetry): the trial's asymmetry by mode, harmonic, axis and joint."""
        cells = self.spectrum
        tables = {"mode": cells, "harmonic": cells, "axis": cells, "joint": self.asymmetry_by_joint}
        rows = [
            (by, str(part), value)
            for by, table in tables.items()
            for part, value in table.groupby(by, sort=False)["asymmetry"].sum(min_count=1).items()
        ]
        return pd.DataFrame(rows, columns=["by", "part", "asymmetry"])

    @cached_property
    def features(self) -> pd.Series:
        """The gait spectrum as one vector, for `gait_deviation` and for classifiers; NaN without a cycle.

        Each mode and axis has six entries, named like ``mode4_forward_cos1``. Five are the mean cycle in leg
        lengths: its `mean`, and the RMS `cos` and `sin` parts of harmonics 1 and 2, timed from when the left
        leg is furthest ahead. The `level` is the logarithm of the RMS movement in all harmonics.
        """
        names = _feature_names(len(self._joints)).view()
        if not self.has_spectrum:
            return pd.Series(np.nan, names, float, self.name)
        values = spectra.feature_vector(self._whole, self._vectors, self._leg)
        values = self._on_axes(features=values.swapaxes(1, 2))["features"].swapaxes(1, 2)
        return pd.Series(values.ravel(), names, float, self.name)

    @property
    def _joints(self) -> tuple[str, ...]:
        return self.basis.joints if self.basis else ()

    @property
    def _mode_numbers(self) -> NDArray[np.int64]:
        return np.arange(1, len(self._joints) + 1)

    @property
    def _vectors(self) -> Array:
        return self.basis.vectors if self.basis else np.empty((0, 0))

    def _modes(self, values: Array) -> Array:
        return self.basis.transform(values) if self.basis else values

    @cached_property
    def _mean_harmonics(self) -> NDArray[np.complex128]:
        mean = self._vectors.T @ spectra.mean_harmonics(self._whole, spectra.left_strike_phase(self._whole))
        return mean if self.has_spectrum else np.full_like(mean, np.nan)

    @cached_property
    def _cells(self) -> dict[str, Array]:
        """The columns of `spectrum`, as (modes, harmonics, axes)."""
        cycles, weights = self._whole, np.array([spectra.side_weights(self._whole.side), self._share_weights])
        energy, share = cycles.weighted(
            weights, lambda b: spectra.harmonic_energy(self._modes(movement_of(b)))
        )
        uneven = cycles.weighted(weights[1], lambda b: spectra.harmonic_energy(self._modes(_uneven(b))))
        phase = np.degrees(np.angle(self._mean_harmonics[1:]))
        cells = {"energy_m2": energy, "share": share, "asymmetry": uneven, "phase_deg": phase}
        return {key: values.swapaxes(0, 1) for key, values in cells.items()}

    @cached_property
    def _share_weights(self) -> Array:
        """Weights that turn cycles' energies into the mean of their shares."""
        return spectra.side_weights(self._whole.side) * (N_POINTS - 1) / spectra.energies(self._whole)

    def _on_axes(self, **values: Array) -> dict[str, Array]:
        """Arrays (…, 3 axes), with NaN for what the recording does not show."""
        axes = [1.0 if self.shows(axis) else np.nan for axis in AXES]
        return shown({key: array * axes for key, array in values.items()}, self.lacks)

    def _by_axis(self, grid: Mapping[str, Any], **values: Array) -> pd.DataFrame:
        """A long table of the graph's results, which has no rows without a cycle."""
        table = _tidy(grid, **self._on_axes(**values))
        return table if self.has_spectrum else table.head(0)

    def __repr__(self) -> str:
        known = self.summary[["speed_m_s", "asymmetry"]].dropna()
        forms = {"speed_m_s": ", {:.2f} m/s", "asymmetry": ", asymmetry {:.3f}"}
        figures = "".join(forms[str(key)].format(value) for key, value in known.items())
        found = self.reason or f"{self.n_cycles} valid of {len(self.cycles)} cycles{figures}"
        return f"<GaitAnalysis {self.name!r}: {found}>"

    def _repr_html_(self) -> str:
        known = self.measures[["name", "value", "unit"]].dropna()
        table = known.to_html(index=False, float_format="{:.4g}".format)
        angles = f"; {self.angle_definition.describe()}" * bool(self.n_cycles)
        return f"<p>{html.escape(repr(self)[1:-1] + angles)}</p>{table}"


def _uneven(cycles: Cycles) -> Array:
    return asymmetric_part(movement_of(cycles), cycles.joints)


@cache
def _feature_names(n_modes: int) -> pd.Index:
    parts = product(range(1, n_modes + 1), AXES, FEATURE_PARTS)
    return pd.Index([f"mode{mode}_{axis}_{part}" for mode, axis, part in parts])


def _tidy(grid: Mapping[str, Any], **values: Array) -> pd.DataFrame:
    """Arrays over a grid as a long table."""
    labels = np.meshgrid(*map(np.asarray, grid.values()), indexing="ij")
    columns = dict(zip(grid, labels, strict=True)) | values
    return pd.DataFrame({key: array.ravel() for key, array in columns.items()})
