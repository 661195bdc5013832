"""scikit-learn transformers from a list of motions to a table of named features."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from gftmocap.errors import MotionError
from gftmocap.labels import subject_codes
from gftmocap.motion import Array, Motion, motion_list
from gftmocap.preprocess import Body, sample_at
from gftmocap.preprocess.resampling import bridged
from gftmocap.spectral.bases.basis import Basis, for_poses, fourier_basis
from gftmocap.spectral.bases.resolve import GraphLike, resolve_basis
from gftmocap.spectral.energy.summaries import SUMMARY, summaries
from gftmocap.spectral.fitting.learned_graph import learn_graph
from gftmocap.spectral.fitting.pca import pca_from_moments, principal_axes
from gftmocap.spectral.moments import (
    joint_moments,
    mode_energies,
    mode_order,
    over_joints,
    pooled_moments,
    pose_moments,
    shares,
)
from gftmocap.spectral.signals import AXES, SignalOptions, graph_signal, no_whole_sample, signal_body


class _SignalTransformer(TransformerMixin, BaseEstimator):
    signal: str
    relative: bool
    cutoff_hz: float | None

    @property
    def _options(self) -> SignalOptions:
        return SignalOptions(signal=self.signal, relative=self.relative, cutoff_hz=self.cutoff_hz)

    def _basis(self, graph: GraphLike, motions: Sequence[Motion], groups: ArrayLike | None) -> Basis:
        if isinstance(graph, str) and graph == "learned":
            return fourier_basis(learn_graph(motions, groups=groups, **self._options))
        return resolve_basis(graph, motion_list(motions))


class _Coefficients(_SignalTransformer):
    n_frames: int
    joints_: tuple[str, ...]
    components_: Array
    descriptor_names_: list[str]

    def descriptors(self, motion: Motion) -> Array:
        """The coefficients of each frame, (frames, `descriptor_names_`), for a `Chain`. A gap is NaN."""
        check_is_fitted(self)
        return self._descriptors(signal_body(motion, self.joints_, self.cutoff_hz, axes=True, trim=False))

    def _descriptors(self, body: Body) -> Array:
        values = graph_signal(body, self.joints_, body_axes=True, **self._options)
        rows, count = values.reshape(len(values), -1) @ self.components_.T, body.rough.n_frames
        return sample_at(rows, np.arange(count) - (count - len(rows)) / 2)  # a derivative lies between frames

    def transform(self, motions: Sequence[Motion]) -> Array:
        """A row for each motion: its `descriptors` at `n_frames` even times of its movement, gaps bridged."""
        check_is_fitted(self)
        table = []
        for motion in motion_list(motions):
            rows = self._descriptors(signal_body(motion, self.joints_, self.cutoff_hz, axes=True))
            known = np.flatnonzero(~np.isnan(rows[:, 0]))
            if not len(known):
                raise no_whole_sample(motion, self.joints_, self.signal)
            table.append(sample_at(bridged(rows), np.linspace(known[0], known[-1], self.n_frames)).ravel())
        return np.array(table)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Names such as mode3_forward_t07."""
        check_is_fitted(self)
        names = [f"{name}_t{frame:02}" for frame in range(self.n_frames) for name in self.descriptor_names_]
        return np.array(names, dtype=object)

    def _moments(self, motions: Sequence[Motion], groups: ArrayLike | None) -> Array:
        motions = motion_list(motions)
        moments = np.array([pose_moments(motion, self.joints_, **self._options) for motion in motions])
        return pooled_moments(moments, subject_codes(groups, motions))

    def _keep(self, vectors: Array, modes: Sequence[int], word: str) -> None:
        self.components_ = for_poses(vectors[:, modes]).T
        self.descriptor_names_ = [f"{word}{mode + 1}_{axis}" for mode in modes for axis in AXES]


class FourierCoefficients(_Coefficients):
    """The graph Fourier coefficients of a movement over time, in the body's own axes.

    Args:
        graph: As for `resolve_basis`, or "learned" to fit one to the training motions.
        n_modes: How many modes to keep; None for all.
        ranking: Keep the modes with the most training "energy", or those of the lowest "frequency".
        n_frames: The samples in time that `transform` gives for each motion.
        signal, relative, cutoff_hz: As for `energy_spectrum`.

    Attributes:
        basis_: The basis.
        components_: (3 modes, 3 joints), from a flattened pose to its coefficients.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> gm.spectral.FourierCoefficients("natural", n_modes=4, n_frames=10).fit_transform(walks).shape
        (4, 120)
    """

    def __init__(
        self,
        graph: GraphLike = "natural",
        *,
        n_modes: int | None = None,
        ranking: str = "energy",
        n_frames: int = 16,
        signal: str = "velocity",
        relative: bool = True,
        cutoff_hz: float | None = 6.0,
    ) -> None:
        self.graph = graph
        self.n_modes = n_modes
        self.ranking = ranking
        self.n_frames = n_frames
        self.signal = signal
        self.relative = relative
        self.cutoff_hz = cutoff_hz

    def fit(self, motions: Sequence[Motion], y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Choose the basis and its modes. With `groups`, every subject counts equally."""
        self.basis_ = self._basis(self.graph, motions, groups)
        self.joints_ = self.basis_.joints
        modes = np.arange(len(self.joints_))
        if self.n_modes is not None:
            energy = mode_energies(over_joints(self._moments(motions, groups)), self.basis_.vectors)
            modes = mode_order(energy, self.ranking)[: self.basis_.checked_count(self.n_modes)]
        self._keep(self.basis_.vectors, sorted(modes), "mode")
        return self


class PCACoefficients(_Coefficients):
    """PCA on the same terms as `FourierCoefficients`: the same signal, and three coefficients a mode.

    Args:
        kind: "joints" for one weight a joint, "symmetric" for the same with even and odd modes only, or
            "pose" for PCA over all coordinates, with three components for each mode.
        n_modes, n_frames, signal, relative, cutoff_hz: As for `FourierCoefficients`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> gm.spectral.PCACoefficients(n_modes=4, n_frames=10).fit_transform(walks).shape
        (4, 120)
    """

    def __init__(
        self,
        kind: str = "joints",
        *,
        n_modes: int | None = None,
        n_frames: int = 16,
        signal: str = "velocity",
        relative: bool = True,
        cutoff_hz: float | None = 6.0,
    ) -> None:
        self.kind = kind
        self.n_modes = n_modes
        self.n_frames = n_frames
        self.signal = signal
        self.relative = relative
        self.cutoff_hz = cutoff_hz

    def fit(self, motions: Sequence[Motion], y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Fit the components. With `groups`, every subject counts equally."""
        if self.kind not in ("joints", "symmetric", "pose"):
            raise MotionError(f"kind must be joints, symmetric or pose, not {self.kind!r}.")
        self.joints_ = self._basis("natural", motions, groups).joints
        moments = self._moments(motions, groups)
        basis = pca_from_moments(over_joints(moments), self.joints_, symmetric=self.kind == "symmetric")
        count = len(self.joints_) if self.n_modes is None else basis.checked_count(self.n_modes)
        if self.kind == "pose":
            self.components_ = principal_axes(moments)[1][:, : 3 * count].T
            self.descriptor_names_ = [f"pc{number + 1}" for number in range(3 * count)]
        else:
            self._keep(basis.vectors, range(count), "pc")
        return self


class SpectralSummary(_SignalTransformer):
    """Each mode's share of a movement's energy, then the numbers of `spectral_summary`.

    A motion in which nothing moves has NaN shares.

    Args:
        graph, signal, relative, cutoff_hz: As for `FourierCoefficients`.

    Examples:
        >>> walks, table = gm.synthetic.walking_cohort(n_subjects=2, n_trials=1)
        >>> gm.spectral.SpectralSummary().fit_transform(walks).shape
        (4, 23)
    """

    def __init__(
        self,
        graph: GraphLike = "natural",
        *,
        signal: str = "velocity",
        relative: bool = True,
        cutoff_hz: float | None = 6.0,
    ) -> None:
        self.graph = graph
        self.signal = signal
        self.relative = relative
        self.cutoff_hz = cutoff_hz

    def fit(self, motions: Sequence[Motion], y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Choose the basis."""
        self.basis_ = self._basis(self.graph, motions, groups)
        return self

    def transform(self, motions: Sequence[Motion]) -> Array:
        """A row for each motion."""
        kept, motions = self._summaries(), motion_list(motions)
        moments = np.array([joint_moments(m, self.basis_.joints, **self._options)[0] for m in motions])
        energy = mode_energies(moments, self.basis_.vectors)
        return np.hstack([shares(energy), summaries(energy, self.basis_)[:, kept]])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """mode1_share and so on, then energy, smoothness, centroid, entropy and the groups' shares."""
        kept = self._summaries()
        modes = [f"mode{mode}_share" for mode in range(1, len(self.basis_.joints) + 1)]
        return np.array([*modes, *np.array(SUMMARY)[kept].tolist()], dtype=object)

    def _summaries(self) -> list[bool]:
        check_is_fitted(self)
        return [name != "odd_share" or bool(self.basis_.parity.all()) for name in SUMMARY]
