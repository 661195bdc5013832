"""A page built from headings, text, tables and figures. All text is escaped, and nothing is fetched."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from gftmocap.files import PathLike, atomic_path, write_table
from gftmocap.player.page import Player, assets, policy
from gftmocap.plots.style import save_figure, svg_bytes

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("gftmocap.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass
class Page:
    """One self-contained HTML page. `figures` keeps each named figure and its SVG, to be saved beside it."""

    title: str
    subtitle: str = ""
    blocks: list[dict[str, Any]] = field(default_factory=list)
    figures: dict[str, tuple[Any, bytes]] = field(default_factory=dict)
    compact: bool = False  # in print

    def heading(self, text: str) -> None:
        """Start a section."""
        self.blocks.append({"kind": "heading", "text": text})

    def text(self, text: str, *, warning: bool = False) -> None:
        """Add a paragraph, set off in a box if it is a warning."""
        self.blocks.append({"kind": "warning" if warning else "text", "text": text})

    def code(self, text: str) -> None:
        """Add text that keeps its line breaks."""
        self.blocks.append({"kind": "code", "text": text})

    def bullets(self, items: Iterable[str]) -> None:
        """Add a list."""
        self.blocks.append({"kind": "bullets", "lines": list(items)})

    def table(
        self,
        table: pd.DataFrame,
        caption: str = "",
        *,
        folded: bool = False,
        verbatim: bool = False,
        pictures: Sequence[bytes] = (),
    ) -> None:
        """Add a table without its index. A folded one opens on a click on its caption.

        Underscores in the column names become spaces, unless the names are to stay `verbatim`. `pictures`
        holds an SVG image to start each row with, or nothing.
        """
        self.blocks.append(
            {
                "kind": "table",
                "caption": caption,
                "folded": folded,
                "pictures": [base64.b64encode(svg).decode() for svg in pictures],
                "columns": [name if verbatim else str(name).replace("_", " ") for name in table.columns],
                "numeric": [dtype.kind in "iuf" for dtype in table.dtypes],
                "rows": [[_cell(value) for value in row] for row in table.itertuples(index=False)],
            }
        )

    def figure(self, name: str, drawing: Any, caption: str) -> None:
        """Add a matplotlib figure, or the figure of some axes, as a vector image."""
        svg = svg_bytes(drawing)
        self.figures[name], data = (drawing, svg), base64.b64encode(svg).decode()
        self.blocks.append({"kind": "figure", "data": data, "caption": caption})

    def player(self, player: Player, holds: str) -> None:
        """Add a player, which is not printed, and say what movement the page then `holds`."""
        notice = (
            f"This page holds {holds}. To share it without, write it with --no-movement, or movement=False."
        )
        self.blocks.append({"kind": "player", "element": player.element(), "notice": notice})

    def html(self) -> str:
        """The page as text."""
        plays = any(block["kind"] == "player" for block in self.blocks)
        return _TEMPLATES.get_template("page.html").render(
            page=self,
            version=version("gftmocap"),
            policy=policy(script=plays),
            assets=assets() if plays else "",
        )

    def write(self, path: PathLike) -> None:
        """Write the page, atomically."""
        _write(Path(path), self.html().encode(errors="replace"))

    def write_folder(
        self, folder: PathLike, tables: Mapping[str, pd.DataFrame], figures: Sequence[str] = ("svg",)
    ) -> None:
        """Write ``report.html``, and beside it each table as CSV and each figure in the formats `figures`."""
        for name, table in tables.items():
            write_table(table, Path(folder, f"{name}.csv"))
        for name, (drawing, svg) in self.figures.items():
            if "svg" in figures:
                _write(Path(folder, f"{name}.svg"), svg)
            save_figure(drawing, *(Path(folder, f"{name}.{ending}") for ending in figures if ending != "svg"))
        self.write(Path(folder, "report.html"))


def _write(path: Path, data: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)


def _cell(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_float(value):
        return (f"{value:.0f}" if abs(value) >= 999.5 else f"{value:.3g}").replace("-", "−")
    return str(value)
