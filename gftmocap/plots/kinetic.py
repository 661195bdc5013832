"""The kinetic spectrum."""

from __future__ import annotations

import pandas as pd
from matplotlib.axes import Axes

from gftmocap.plots.spectra import plot_spectrum
from gftmocap.plots.style import styled


@styled
def plot_kinetic_spectrum(modes: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each mode's share of the internal kinetic energy, with the joints that carry the stronger ones.

    Args:
        modes: The table `modes` of `gait.kinetic_energy`, or several one below another.
        ax: The axes to draw on.

    Examples:
        >>> ax = gm.plots.plot_kinetic_spectrum(gm.gait.kinetic_energy(gm.synthetic.walk()).modes)
    """
    internal = modes[modes["mode"] > 1].assign(share=modes["internal_share"])
    ax = plot_spectrum(internal, ax=ax)
    by_mode = internal.groupby("mode")
    ends, means = by_mode["share"].max(), by_mode["share"].mean()
    for mode, words in (
        by_mode["carried_by"].agg(lambda words: words.mode()[0])[means.nlargest(5).index].items()
    ):
        ax.annotate(words, (ends[mode], mode), (4, 0), textcoords="offset points", va="center", fontsize=7.5)
    ax.set(xlabel="Share of the internal kinetic energy", xlim=(0, 1.6 * ends.fillna(1).max()))
    energy = modes.groupby("mode")["energy_j_kg"].mean()
    totals = {"Centre of mass": energy[1], "Internal": energy[1:].sum(min_count=1)}
    ax.set_title(
        "    ".join(f"{name} {value:.3g} J/kg" for name, value in totals.items() if value >= 0), fontsize=9
    )
    return ax
