"""A generated walk, its four strongest graph modes one by one, and the walk rebuilt from those four.

It writes modes.gif here.
"""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation

import gftmocap as gm

RATE, STRIDE_S = 20, 1.2
basis = gm.fourier_basis(gm.skeleton_graph("natural"))
walk = gm.synthetic.walk(rate=RATE, stride_time_s=STRIDE_S, treadmill=True)
spectrum = gm.energy_spectrum(walk, basis).set_index("mode")
strongest = spectrum["share"].nlargest(4)


def only(modes):
    """The walk's mean posture, moved by these modes alone."""
    return gm.spectral.graph_filter(walk, basis, response=lambda _: np.isin(spectrum.index, modes))


panels = {"A walk": walk.select(basis.joints)}
for mode, share in strongest.items():
    panels[f"Mode {mode}: {share:.0%}\n{textwrap.fill(basis.names[mode - 1], 22)}"] = only([mode])
panels[f"These four: {strongest.sum():.0%}\nof the energy"] = only(strongest.index)

figure, ax = plt.subplots(figsize=(8, 2.6))
ax.set(position=(0, 0, 1, 1), xlim=(-0.7, 7.2), ylim=(-0.62, 1.9))
for place, title in enumerate(panels):
    ax.text(1.3 * place, -0.12, title, ha="center", va="top", fontsize=8)


def draw(frame):
    for drawn in ax.collections[:]:
        drawn.remove()
    for place, motion in enumerate(panels.values()):
        gm.plots.plot_pose(
            motion.positions[frame], motion.joints, view="side", offset=(1.3 * place, 0), ax=ax
        )


stride = FuncAnimation(figure, draw, frames=round(RATE * STRIDE_S), interval=1000 / RATE)
gm.plots.save_animation(stride, "modes.gif")
