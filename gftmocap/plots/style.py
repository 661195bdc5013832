"""One look for every figure, and saving it."""

from __future__ import annotations

import io
import logging
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gftmocap.files import PathLike, atomic_path
from gftmocap.plots.fonts import add_fonts

P = ParamSpec("P")
T = TypeVar("T")

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's colour-blind-safe palette, with grey for their yellow."""

SIDE_COLOURS = {"left": COLOURS[0], "right": COLOURS[1]}
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # searching for a free place takes a tenth of a figure's time
    "font.size": 9,
    "image.cmap": SEQUENTIAL,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "gftmocap",
}
_HOW: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
_drawing: ContextVar[bool] = ContextVar("drawing")  # set while a styled function runs


def styled(draw: Callable[P, T]) -> Callable[P, T]:
    """Run a drawing function in gftmocap's style, leaving the user's own settings as they are."""

    @wraps(draw)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> T:
        token = _drawing.set(True)
        try:
            with mpl.rc_context(_STYLE):
                drawing = draw(*args, **kwargs)
                shown = getattr(drawing, "_fig", drawing)  # an animation's figure
                if token.old_value is not True and isinstance(shown, Figure | Axes):
                    add_fonts(_figure_of(shown))
                return drawing
        finally:
            _drawing.reset(token)

    return in_style


def new_figure(size: tuple[float, float] = (6.4, 3.6)) -> Figure:
    """An empty figure of this size in inches, which a notebook or ``plt.show()`` displays."""
    return plt.figure(figsize=size, layout="constrained")


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 3.6)) -> Axes:
    """The user's axes, or those of a new figure."""
    return new_figure(size).add_subplot() if ax is None else ax


def over_cycle(ax: Axes) -> None:
    """The limits and ticks of a small panel over the gait cycle. Ticks take most of a figure's time."""
    ax.set(xlim=(0, 100), xticks=[0, 50, 100])
    ax.locator_params("y", nbins=4)


def colour(index: int) -> str:
    """The palette's colour for the series with this index."""
    return COLOURS[index % len(COLOURS)]


def plain(label: object) -> str:
    """A user's text as matplotlib must get it: no maths between dollars, no hiding by an underscore."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(label)).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def wrapped(text: str, width: int) -> str:
    """`plain` text in lines of at most `width` letters."""
    return "\n".join(map(plain, textwrap.wrap(text, width)))


def _figure_of(drawing: Any) -> Figure:
    figure: Figure = np.ravel(drawing)[0].figure.figure
    return figure


@contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """Lay a figure out once for all that is saved in this block. `savefig` would draw it twice for each."""
    engine = figure.get_layout_engine()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # one note stands for all of these
        if engine is not None:
            engine.execute(figure)
        figure.set_layout_engine(None)
        try:
            yield
        finally:
            figure.set_layout_engine(engine)


@styled
def save_figure(drawing: Figure | Axes, *paths: PathLike) -> None:
    """Write a figure and close it.

    Args:
        drawing: A figure, or axes in it.
        *paths: Files that end in .png, .svg or .pdf.

    Examples:
        >>> gm.plots.save_figure(gm.plots.plot_graph("natural"), "graph.svg", "graph.png")
    """
    figure = _figure_of(drawing)
    try:
        # SVG holds text, which the viewer's own fonts draw.
        if any(Path(path).suffix.lower() != ".svg" for path in paths) and (boxes := add_fonts(figure)):
            logging.getLogger(__name__).warning(
                "No installed font has the letters %s, so they are boxes in PNG and PDF figures. Install "
                "one, such as Noto Sans CJK for Chinese, Japanese and Korean, or use the SVG figures.",
                boxes[:20],
            )
        with _laid_out(figure) if paths else nullcontext():
            for path in paths:
                ending = Path(path).suffix[1:].lower() or "png"
                with atomic_path(path) as scratch:
                    figure.savefig(scratch, format=ending, **_HOW.get(ending, {}))
    finally:
        plt.close(figure)


@styled
def svg_bytes(drawing: Figure | Axes) -> bytes:
    """A figure as SVG. The figure is closed, and can still be saved."""
    figure, buffer = _figure_of(drawing), io.BytesIO()
    with _laid_out(figure):
        figure.savefig(buffer, format="svg", **_HOW["svg"])
    plt.close(figure)
    return buffer.getvalue()
